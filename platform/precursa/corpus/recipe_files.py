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
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.chemistry.reagents.lists import split_reagents
from precursa.corpus.curation import MALFORMED, UNREADABLE_PRECURSOR, UNREADABLE_TARGET, Dropped, Record
from precursa.corpus.lists import TARGET_COLUMN
from precursa.corpus.recipe import Recipe, ordered
from precursa.corpus.years import plausible_year
from precursa.errors import InputError
from precursa.tables.reading import open_table

STARTER = Path(str(files("precursa.corpus") / "starter.csv"))
_PRECURSORS_COLUMN = ("precursors", "precursor", "reagents", "reactants", "starting materials", "precursor formulas")

logger = logging.getLogger(__name__)


def recipe_records(path: Path, source: str) -> Iterator[Record]:
    with open_table(path, [TARGET_COLUMN, _PRECURSORS_COLUMN]) as table:
        target, precursors = table.column(*TARGET_COLUMN), table.column(*_PRECURSORS_COLUMN)
        assert target is not None
        assert precursors is not None
        optional = {
            name: at for name, (_, _, *also) in _OPTIONAL.items() if (at := table.column(name, *also)) is not None
        }
        used = {target, precursors, *optional.values()}
        if unused := [text for index, text in enumerate(table.header) if text.strip() and index not in used]:
            logger.warning("%s: columns not used: %s", table.name, ", ".join(map(repr, unused)))
        for number, cells, problem in table.rows:
            if problem:
                yield Record(number, [Dropped(MALFORMED, problem)])
                continue
            if not "".join(cells).strip():
                continue
            fields: dict[str, Any] = {}
            remarks = []
            for name, index in optional.items():
                if text := normalize("NFKC", cells[index]).strip():
                    fields[name] = _OPTIONAL[name][0](text)
                    if fields[name] is None:
                        remarks.append(f"kept without its {name}, as {text[:60]!r} is not {_OPTIONAL[name][1]}")
            yield Record(number, _recipes(cells[target], cells[precursors], source, fields), tuple(remarks))


def _recipes(target: str, precursors: str, source: str, fields: dict[str, Any]) -> list[Recipe | Dropped]:
    try:
        targets = [parse_target(text) for text in expand_series(target.strip())]
    except InputError as error:
        return [Dropped(UNREADABLE_TARGET, str(error))]
    try:
        reagents = _reagents(precursors)
    except InputError as error:
        return [Dropped(UNREADABLE_PRECURSOR, str(error))]
    dois = (fields["doi"],) if fields.get("doi") else ()
    return [Recipe(formula, reagents, dois=dois, source=source, **fields) for formula in targets]


def _reagents(cell: str) -> tuple[Reagent, ...]:
    names = split_reagents(cell)
    # The grammar forgives stray spaces, so it would read `BaCO3 TiO2` as one compound.
    if len(names) == 1 and re.search(r"[\w)]\s+[A-Z(]", names[0]):
        raise InputError(f"put `;` or ` + ` between the precursors of {names[0][:60]!r}")
    return ordered(map(reagent, names))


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
