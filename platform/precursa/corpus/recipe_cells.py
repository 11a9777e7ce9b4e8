"""The optional columns of a recipe file, and how each cell is read."""

import re
from collections.abc import Callable
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import unquote

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.reagents.identity import reagent
from precursa.chemistry.reagents.lists import split_reagents
from precursa.corpus.outcomes import NOTHING
from precursa.corpus.sources.firings import HOURS_IN, atmosphere_named
from precursa.corpus.years import plausible_year
from precursa.energetics.table import ZERO_C_K
from precursa.tables.table import Row

_LONGEST_CELL = 1000  # characters of an optional cell that are read
_NUMBER = r"\d+(?:[.,]\d+)?"
_DURATION = rf"({_NUMBER})\s*(h|hrs?|hours?|mins?|minutes?|s|sec|d|days?|weeks?)\b\.?\s*"


def cell_at(row: Row, at: int) -> str:
    return normalize("NFKC", row.cells[at][:_LONGEST_CELL]).strip()


def heading_words(heading: str) -> list[str]:
    """In lower case, whether they are joined by spaces, signs or capitals."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", normalize("NFKC", heading[:100].replace("º", "°")))
    return re.findall(r"[^\W\d_]+", spaced.casefold())


def is_in_percent(heading: str) -> bool:
    return bool(re.search(r"(?i)[%％]|per ?cent|pct", heading))


def _doi(text: str) -> str | None:
    found = re.search(r"10\.\d+/\S+", unquote(text))
    return found[0].rstrip(".,;").lower() if found else None


def _year(text: str) -> int | None:
    """The year of `2019`, `2,019`, `2019.0` or a date."""
    found = re.search(r"(?<!\d)([12])[,.'\s]?(\d{3})(?!\d)", text)
    return plausible_year(int(found[1] + found[2])) if found else None


def _mp_id(text: str) -> str | None:
    return text.lower() if re.fullmatch(r"(mp|mvc)-[0-9a-z]+", text.lower()) else None


def read_temperature_c(text: str, unit: str | None = "C") -> float | None:
    """In °C, from a number in its own unit or else in `unit`: C, K or F.

    No furnace runs at 1.2 °C, so `1,200` and `1.200` can only be thousands.
    """
    text = re.sub(r"^(\d)[,.'’\s](\d{3})(?![\deE])", r"\1\2", text.lstrip("~≈+ "))
    found = re.fullmatch(r"(\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?)\s*(?:(?:[°ºo]|deg\.?)?\s*([CKFckf]))?", text)
    if not found or not (unit := found[2] or unit):
        return None
    value = float(found[1].replace(",", "."))
    temperature_c = {"C": value, "K": value - ZERO_C_K, "F": (value - 32) / 1.8}[unit.upper()]
    return round(temperature_c, 2) if 20 <= temperature_c <= 3500 else None


def _time_h(text: str) -> float | None:
    """`12`, `12 h`, `2 days` or `1 h 30 min`."""
    text = text.lower().lstrip("~≈ ")
    text += " h" if re.fullmatch(_NUMBER, text) else ""
    parts = re.findall(_DURATION, text) if re.fullmatch(f"(?:{_DURATION}){{1,3}}", text) else []
    hours = sum(float(number.replace(",", ".")) * HOURS_IN[unit[0]] for number, unit in parts)
    return hours if 0 < hours <= 10_000 else None


def _atmosphere(text: str) -> str | None:
    text = re.sub(r"(?i)\b(?:oxygen|o2|air)[- ]free|\b(?:no|without) (?:oxygen|o2|air)\b", "inert", text)
    return atmosphere_named(re.sub(r"(?i)(?<![a-z])(?:ar|he|[hno]2)\b", lambda gas: gas[0].capitalize(), text))


def _excess(text: str) -> tuple[tuple[str, float], ...] | None:
    """`Li=10%; Pb 0.05` or `10 mol% Li2CO3`. From 1 up, a bare number is a percentage."""
    shares = {}
    for part in () if NOTHING.fullmatch(text) or re.fullmatch(r"0\s*%?", text) else split_reagents(text):
        amount = re.search(rf"(?<![\w.)])({_NUMBER})\s*((?:mol|wt|at)?\.?\s*%)?(?![\w.])", part)
        if amount is None:
            return None
        name = re.sub(r"(?i)\b(?:excess|extra|of)\b|\(\s*\)|[=:]", " ", part[: amount.start()] + part[amount.end() :])
        try:
            (element,) = (held := reagent(name.strip()).elements) - GAS_FORMING or held
        except ValueError:  # no reagent, or one with several metals
            return None
        share = float(amount[1].replace(",", "."))
        shares[element] = round(share / 100, 8) if amount[2] or share >= 1 else share
    return tuple(shares.items())


def with_percent_signs(text: str) -> str:
    """A cell under a heading that says %, with the sign after each number that stands alone."""
    return re.sub(rf"(?<![\w.,)])({_NUMBER}|\.\d+)(?=\s*(?:$|[;)]|,\s)|\s+[A-Z])", r"\1%", text)


class OptionalColumn(NamedTuple):
    read: Callable[[str], object]  # gives None for a cell that it cannot read
    holds: str
    other_headings: tuple[str, ...] = ()


OPTIONAL = {
    "doi": OptionalColumn(_doi, "a DOI such as 10.1000/abc"),
    "year": OptionalColumn(_year, "a year", ("publication year",)),
    "mp_id": OptionalColumn(_mp_id, "a Materials Project id such as mp-5020", ("material id",)),
    "temperature_c": OptionalColumn(read_temperature_c, "one temperature from 20 to 3500 °C"),
    "time_h": OptionalColumn(
        _time_h, "one time, such as 12 or 30 min", ("hours", "time hours", "dwell h", "dwell time h", "duration h")
    ),
    "atmosphere": OptionalColumn(_atmosphere, "air, oxygen, inert, reducing, sealed or a gas such as Ar", ("gas",)),
    "excess": OptionalColumn(_excess, "an element and its excess, such as Li=10%"),
}
