"""The one reader of users' tables, whatever their format. It streams, and cells stay text."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from precursa.errors import InputError, failing_as
from precursa.tables.headers import Column, Wanted
from precursa.tables.table import FORMATS, MAX_CELL_CHARACTERS, MAX_COLUMNS, Allowance, Row, Table
from precursa.tables.text import text_rows
from precursa.tables.workbook import workbook_sheets

SAMPLE_ROWS = 100


class Book(NamedTuple):
    name: str
    tables: list[Table]  # one for each sheet that has the columns, or the only one
    skipped: list[str]  # a sentence for each other sheet, which the user must be shown


@contextmanager
def open_tables(
    source: Path | bytes,
    required: Sequence[Column],
    *,
    name: str | None = None,
    holds: Callable[[str], bool] | None = None,
    or_list: bool = True,
) -> Iterator[Book]:
    """Open a file, or an upload and its name. With `or_list`, a bare list will do for one required column.

    `holds` tells whether a cell is an entry. With it, a table of entries is found whatever its headings.
    """
    name = name or (source.name if isinstance(source, Path) else "the file")
    wanted = Wanted(required, holds and lru_cache(maxsize=None)(holds), or_list)
    with ExitStack() as stack:
        with failing_as(f"cannot open {name if isinstance(source, bytes) else source}"):
            file: IO[bytes] = stack.enter_context(source.open("rb")) if isinstance(source, Path) else io.BytesIO(source)
        if not file.seekable():  # a pipe
            file = io.BytesIO(file.read())
        magic = file.read(4)
        allowance = Allowance.of(name, file.seek(0, io.SEEK_END), is_upload=isinstance(source, bytes))
        file.seek(0)
        skipped: list[str] = []
        with _as_damage(name):
            if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
                sheets, skipped = workbook_sheets(file, stack, wanted, allowance)
            elif magic == b"PAR1":
                from precursa.tables.parquet import parquet_rows  # a shelf in CSV should not wait for Arrow

                sheets = {"": parquet_rows(file, allowance)}
            else:
                sheets = {"": text_rows(file, wanted, allowance)}
            tables = [_table(rows, title, wanted, allowance) for title, rows in sheets.items()]
        yield Book(name, tables, skipped)


@contextmanager
def _as_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # the spreadsheet and Parquet libraries have no one error for a damaged file
        cause = next(iter(str(error).splitlines()), type(error).__name__)
        raise InputError(f"{name} is damaged, or is not {FORMATS}: {cause}") from error


def _table(rows: Iterator[Row], sheet: str, wanted: Wanted, allowance: Allowance) -> Table:
    header = next(rows).cells
    if "".join(header[MAX_COLUMNS:]).strip():
        raise InputError(f"{allowance.name} has more than {MAX_COLUMNS:,} columns")
    if max(map(len, header), default=0) > MAX_CELL_CHARACTERS:
        raise allowance.long_cell("header")
    header = header[:MAX_COLUMNS]
    rows = _checked(rows, len(header), allowance)
    sample = list(islice(rows, SAMPLE_ROWS))
    if not (wanted.is_header(header) or wanted.has_entry(sample)):
        raise wanted.not_found(allowance.name, [Row(0, header)])
    return Table(allowance.name, header, chain(sample, rows), sample, sheet)


def _checked(rows: Iterator[Row], width: int, allowance: Allowance) -> Iterator[Row]:
    """The rows, each as long as the header and within the limits."""
    with _as_damage(allowance.name):
        for row in rows:
            number, cells, problem = row
            text = "".join(cells)
            if len(text) > MAX_CELL_CHARACTERS and max(map(len, cells)) > MAX_CELL_CHARACTERS:
                raise allowance.long_cell(f"row {number}")
            allowance.used += len(text) + width
            if allowance.used > allowance.characters:
                raise allowance.exceeded()
            if "\ufffd" in text:
                problem = "it has a character that could not be decoded: save the file as UTF-8"
            if len(cells) > width and "".join(cells[width:]).strip():
                advice = "put quotes around a cell that holds the separator"
                problem = f"it has {len(cells)} cells under {width} headings: {advice}"
            if len(cells) != width or problem:
                row = Row(number, cells[:width] + [""] * (width - len(cells)), problem)
            yield row
