"""The optional columns of a recipe file, and how each cell is read."""

import re
from collections.abc import Callable
from urllib.parse import unquote

from precursa.chemistry.elements import VOLATILE
from precursa.chemistry.reagents.identity import reagent
from precursa.chemistry.reagents.lists import split_reagents
from precursa.corpus.outcomes import NOTHING
from precursa.corpus.sources.firings import HOURS_IN, atmosphere_named
from precursa.corpus.years import plausible_year

_NUMBER = r"\d+(?:[.,]\d+)?"
_DURATION = rf"({_NUMBER})\s*(h|hrs?|hours?|mins?|minutes?|s|sec|d|days?|weeks?)\b\.?\s*"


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
            (element,) = (held := reagent(name.strip()).elements) - VOLATILE or held
        except ValueError:  # no reagent, or one with several metals
            return None
        share = float(amount[1].replace(",", "."))
        shares[element] = round(share / 100, 8) if amount[2] or share >= 1 else share
    return tuple(shares.items())


# For each optional column: how to read a cell, what it should hold, then its other headings.
OPTIONAL: dict[str, tuple[Callable[[str], object], str, *tuple[str, ...]]] = {
    "doi": (_doi, "a DOI such as 10.1000/abc"),
    "year": (_year, "a year", "publication year"),
    "mp_id": (_mp_id, "a Materials Project id such as mp-5020", "material id"),
    "temperature_c": (_temperature_c, "one temperature from 20 to 3500 °C", "temp c", "T c", "firing temperature c"),
    "time_h": (
        _time_h,
        "one time, such as 12 or 30 min",
        "hours",
        "time hours",
        "dwell h",
        "dwell time h",
        "duration h",
    ),
    "atmosphere": (_atmosphere, "air, oxygen, inert, reducing, sealed or a gas such as Ar", "gas"),
    "excess": (_excess, "an element and its excess, such as Li=10%"),
}
