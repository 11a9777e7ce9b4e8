"""Reads the tables of this folder."""

import csv
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent

Row = dict[str, str]
Entry = dict[str, Any]


class KnowledgeError(ValueError):
    """A table of this folder was edited so that it cannot be used."""


@cache
def rows(name: str) -> tuple[Row, ...]:
    """The rows of a CSV file, each by its column headings."""
    with (FOLDER / name).open(encoding="utf-8-sig", newline="") as file:
        found = tuple(csv.DictReader(file))
    for line, row in enumerate(found, start=2):
        if None in row or not row.get("source"):
            raise KnowledgeError(f"{name}, line {line}: a row needs one cell for each heading, and a source")
    return found


@cache
def entries(name: str) -> dict[str, Entry]:
    """The sections of a TOML file. One that names no source has that of the file."""
    try:
        document = tomllib.loads((FOLDER / name).read_text(encoding="utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        raise KnowledgeError(f"{name}: {error}") from None
    source = document.pop("source")
    return {key: {"source": source, **entry} for key, entry in document.items()}


def files_in(folder: str) -> Iterator[str]:
    """The names of the tables in a subfolder, as `rows` and `entries` take them."""
    for path in sorted((FOLDER / folder).iterdir()):
        if path.suffix in (".csv", ".toml"):
            yield f"{folder}/{path.name}"


def texts(name: str, column: str) -> dict[str, str]:
    """One column of a CSV file, by the first cell of each row, without the blanks."""
    found = {}
    for row in rows(name):
        key = next(iter(row.values()))
        if key in found:
            raise KnowledgeError(f"{name}: {key} has two rows")
        found[key] = row[column].strip()
    return {key: cell for key, cell in found.items() if cell}


def numbers(name: str, column: str) -> dict[str, float]:
    """One column of numbers of a CSV file, by the first cell of each row, without the blanks."""
    return {key: _number(cell, name, key) for key, cell in texts(name, column).items()}


def number_lists(name: str, column: str) -> dict[str, tuple[float, ...]]:
    """As `numbers`, for cells that hold several, with spaces between them."""
    cells = texts(name, column)
    return {key: tuple(_number(word, name, key) for word in cell.split()) for key, cell in cells.items()}


def _number(cell: str, name: str, key: str) -> float:
    try:
        return float(cell)
    except ValueError:
        raise KnowledgeError(f"{name}, row {key}: {cell!r} is not a number") from None
