"""A group's own recipes, in any table format."""

import logging
import re
from collections.abc import Callable, Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote

from precursa.chemistry.parser import expand_series, parse_target
from precursa.corpus.curation import MALFORMED, UNREADABLE_PRECURSOR, UNREADABLE_TARGET, Dropped, Record
from precursa.corpus.recipe import Recipe, ordered
from precursa.corpus.recipe_layouts import PRECURSOR_HEADINGS, precursor_columns, read_precursor, recipe_entries
from precursa.corpus.years import plausible_year
from precursa.errors import InputError
from precursa.tables.formula_column import TARGET_HEADINGS, formula_column, is_compound
from precursa.tables.headers import Wanted
from precursa.tables.reading import open_tables
from precursa.tables.table import Row, Table

STARTER = Path(str(files("precursa.corpus") / "starter.csv"))
_REQUIRED = (TARGET_HEADINGS, PRECURSOR_HEADINGS)

logger = logging.getLogger(__name__)


def recipe_records(path: Path, source: str) -> Iterator[Record]:
    """The recipes of every sheet that has them."""
    with open_tables(path, _REQUIRED, holds=is_compound) as book:
        layouts = [(table, precursor_columns(table)) for table in book.tables]
        targets = [formula_column(table, others=columns) if columns else None for table, columns in layouts]
        if all(target is None for target in targets):
            raise Wanted(_REQUIRED).not_found(book.name, [Row(0, book.tables[0].header)])
        for sentence in book.skipped:
            logger.warning(sentence)
        for (table, precursors), target in zip(layouts, targets, strict=True):
            if target is None:
                logger.warning("%s: sheet %r was not read, as it lacks targets or precursors", book.name, table.sheet)
            else:
                yield from _table_records(table, target, precursors, source)


def _table_records(table: Table, target: int, precursors: list[int], source: str) -> Iterator[Record]:
    optional = {name: at for name, (_, _, *also) in _OPTIONAL.items() if (at := table.column(name, *also)) is not None}
    used = {target, *precursors, *optional.values()}
    if unused := [text for index, text in enumerate(table.header) if text.strip() and index not in used]:
        logger.warning("%s: columns not used: %s", table.name, ", ".join(map(repr, unused)))
    for entry in recipe_entries(table, target, precursors, list(optional.values())):
        number, cells, problem = entry.row
        if problem:
            yield Record(number, [Dropped(MALFORMED, problem)], sheet=table.sheet)
            continue
        fields: dict[str, Any] = {}
        remarks = []
        for name, index in optional.items():
            if text := normalize("NFKC", cells[index]).strip():
                fields[name] = _OPTIONAL[name][0](text)
                if fields[name] is None:
                    remarks.append(f"kept without its {name}, as {text[:60]!r} is not {_OPTIONAL[name][1]}")
        yield Record(number, _recipes(cells[target], entry.precursors, source, fields), tuple(remarks), table.sheet)


def _recipes(target: str, precursors: list[str], source: str, fields: dict[str, Any]) -> list[Recipe | Dropped]:
    try:
        targets = [parse_target(text) for text in expand_series(target.strip())]
    except InputError as error:
        return [Dropped(UNREADABLE_TARGET, str(error))]
    try:
        reagents = ordered(map(read_precursor, precursors))
    except InputError as error:
        return [Dropped(UNREADABLE_PRECURSOR, str(error))]
    dois = (fields["doi"],) if fields.get("doi") else ()
    return [Recipe(formula, reagents, dois=dois, source=source, **fields) for formula in targets]


def _doi(text: str) -> str | None:
    found = re.search(r"10\.\d+/\S+", unquote(text))
    return found[0].rstrip(".,;").lower() if found else None


def _year(text: str) -> int | None:
    """The year of `2019`, `2,019`, `2019.0` or a date."""
    found = re.search(r"(?<!\d)([12])[,.'\s]?(\d{3})(?!\d)", text)
    return plausible_year(int(found[1] + found[2])) if found else None


def _mp_id(text: str) -> str | None:
    return text.lower() if re.fullmatch(r"(mp|mvc)-[0-9a-z]+", text.lower()) else None


def _temperature_c(text: str) -> float | None:
    """No furnace runs at 1.2 °C, so `1,200` and `1.200` can only be thousands."""
    text = re.sub(r"^(\d)[,.'’\s](\d{3})(?![\deE])", r"\1\2", text.lstrip("~≈+ "))
    found = re.fullmatch(r"(\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?)\s*(?:[°o]?\s*C)?", text)
    value = float(found[1].replace(",", ".")) if found else 0.0
    return value if 20 <= value <= 3500 else None


# For each optional column: how to read a cell, what it should hold, then its other headings.
_OPTIONAL: dict[str, tuple[Callable[[str], object], str, *tuple[str, ...]]] = {
    "doi": (_doi, "a DOI such as 10.1000/abc"),
    "year": (_year, "a year", "publication year"),
    "mp_id": (_mp_id, "a Materials Project id such as mp-5020", "material id"),
    "temperature_c": (_temperature_c, "one temperature from 20 to 3500 °C", "temp c", "T c", "firing temperature c"),
}
