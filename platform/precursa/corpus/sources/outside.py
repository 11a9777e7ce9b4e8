"""Recipes from outside the text-mined corpora: two curated sets, and the package's own textbook rows."""

import csv
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from precursa.corpus.curation import Dropped, Record, read_entry
from precursa.corpus.recipe import TERNARY_OXIDES, TEXTBOOK, THERMOELECTRICS, Recipe
from precursa.corpus.sources.firings import atmosphere_named
from precursa.downloads import find_data
from precursa.errors import InputError

_TEXTBOOK_FILE = Path(__file__).with_name("textbook.csv")
_FURNACE_GPA = 0.0002  # two bar; more needs an autoclave or a press
_HEATING = re.compile(r"heat (\d+) C(?: ([\d.]+) h)?")
_AIRLESS = ("sealed", "inert", "reducing")

_Row = dict[str, str]


def find_curated(source: str) -> Path | None:
    """The outside sets have no address, so they are never downloaded."""
    return _TEXTBOOK_FILE if source == TEXTBOOK else find_data(f"outside/{source}.csv")


def curated_file(source: str) -> Path:
    if (path := find_curated(source)) is None:
        raise InputError(f"{source} cannot be downloaded: put outside/{source}.csv in the folder of PRECURSA_DATA")
    return path


def curated_records(source: str) -> Iterator[Record]:
    path = curated_file(source)
    try:
        with path.open(encoding="utf-8-sig", newline="") as lines:
            rows = csv.DictReader((line for line in lines if not line.startswith("#")), restval="")
            for number, row in enumerate(rows, start=1):
                yield Record(number, [_recipe(row, source, CURATED[source](row))])
    except (OSError, csv.Error, KeyError, ValueError) as error:
        raise InputError(f"{path} is not the {source} table: {type(error).__name__}: {error}") from None


def _recipe(row: _Row, source: str, fields: dict[str, Any]) -> Recipe | Dropped:
    precursors = filter(None, map(str.strip, row["precursors"].split(";")))
    found = re.search(r"10\.\d+/\S+", row.get("doi", "").lower())
    dois = (found[0],) if found else ()
    return read_entry(row["target"], precursors, source, doi=next(iter(dois), None), dois=dois, **fields)


def _number(cell: str) -> float | None:
    return float(cell) if cell.strip() else None


def _ternary_oxide(row: _Row) -> dict[str, Any]:
    """Under pressure, the reagents still say what is weighed, but the conditions say nothing about a furnace."""
    fields: dict[str, Any] = {"year": int(row["year"]) if row["year"] else None, "mp_id": row["mp_id"] or None}
    if (_number(row["pressure_gpa"]) or 0) > _FURNACE_GPA:
        return fields
    return fields | {"temperature_c": _number(row["temperature_c"]), "atmosphere": _atmosphere(row["atmosphere"])}


def _atmosphere(cell: str) -> str | None:
    """A cell lists the gases of all the firings. One that kept air out is what the compound needed."""
    cell = re.sub(r"protective gas|cover gas", "inert", cell.replace("vacuum", "sealed"))
    named = [name for part in re.split("[,;]", cell) if (name := atmosphere_named(part))]
    return next((name for name in reversed(named) if name in _AIRLESS), named[-1] if named else None)


def _thermoelectric(row: _Row) -> dict[str, Any]:
    """Hot pressing and arc melting are not furnace firings, so a row with only those has no temperature."""
    hottest_c = _number(row["temperature_c"])
    heatings = [(float(step_c), _number(hours)) for step_c, hours in _HEATING.findall(row["steps"])]
    first_c = heatings[0][0] if heatings else None
    return {
        "temperature_c": hottest_c,
        "calcination_c": first_c if first_c and hottest_c and first_c < hottest_c else None,
        "time_h": next((hours for step_c, hours in reversed(heatings) if step_c == hottest_c), None),
    }


def _textbook(row: _Row) -> dict[str, Any]:
    numbers = {name: _number(row[name]) for name in ("temperature_c", "calcination_c", "time_h")}
    return {**numbers, "atmosphere": row["atmosphere"]}


CURATED: dict[str, Callable[[_Row], dict[str, Any]]] = {
    TERNARY_OXIDES: _ternary_oxide,
    THERMOELECTRICS: _thermoelectric,
    TEXTBOOK: _textbook,
}
