"""Which columns of a recipe file hold firing temperatures, and in which unit."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from precursa.corpus.recipe_cells import OPTIONAL, cell_at, heading_words, read_temperature_c
from precursa.tables.table import Row

_UNITS = {
    "c": "C", "oc": "C", "degc": "C", "celsius": "C", "centigrade": "C",
    "k": "K", "degk": "K", "kelvin": "K", "f": "F", "degf": "F", "fahrenheit": "F",
}  # fmt: skip
_TEMPERATURE = re.compile(r"t|temp|temperature?s?")
_FIRING = re.compile(
    r"t?(?:fir(?:e|ed|ing)|syn(?:th|thesis)?|reaction|rxn|furnace|heat(?:ing)?|treatment|hold(?:ing)?|dwell|soak(?:ing)?"
    r"|max(?:imum)?|peak|highest|hottest|sint(?:er|ered|ering)?|calc(?:ine|ined|ining|ination)?|anneal(?:ed|ing)?"
    r"|growth|process(?:ing)?|prep(?:aration)?)"
)
_FILLER = re.compile(r"of|in|at|deg|degrees?|step|stage|first|second|third|final|st|nd|rd|target|set|point|setpoint")
_CRITICAL = re.compile(r"(?i)\s*T_?\{?[cf]\}?\s*(?:$|[(\[/_, ])")  # Tc is a critical or a Curie temperature
_LIKE_KELVIN = re.compile(r"\d*[27]3(?:[.,](?:0|15|2))?|\d+[.,]15")  # a round number of °C, converted


class TemperatureColumn(NamedTuple):
    at: int
    heading: str
    unit: str | None  # C, K or F; None if only a cell can say


def temperature_columns(header: Sequence[str], rows: Sequence[Row]) -> list[TemperatureColumn]:
    """A heading with any word that is not about firing, as in `Melting temperature`, names something else."""
    of_firing: list[TemperatureColumn] = []
    unqualified: list[TemperatureColumn] = []
    for at, heading in enumerate(header):
        words = heading_words(re.sub(r"(?i)^(temp(?:erature)?)([ckf])$", r"\1 \2", heading.strip()).replace("oC", "°C"))
        units = [_UNITS[word] for word in words if word in _UNITS]
        rest = [word for word in words if word not in _UNITS and not _FILLER.fullmatch(word)]
        firing = [word for word in rest if _FIRING.fullmatch(word)]
        temperature = [word for word in rest if _TEMPERATURE.fullmatch(word)]
        is_symbol = any(re.fullmatch("t(?:max|syn|sint|calc).*", word) for word in firing)
        if not rest or len(firing) + len(temperature) < len(rest) or not (temperature or units or is_symbol):
            continue
        if _CRITICAL.match(heading) or heading.strip() == "t":
            continue
        cells = [text for row in rows if (text := cell_at(row, at))]
        if units:
            unit: str | None = units[0]
        elif firing and 2 * sum(bool(_LIKE_KELVIN.fullmatch(text)) for text in cells) <= len(cells):
            unit = "C"
        else:
            unit = None
        is_own_heading = words == ["temperature", "c"]
        (of_firing if firing or is_own_heading else unqualified).append(TemperatureColumn(at, heading, unit))
    # Beside a firing temperature, a plain `Temperature` is most likely that of a measurement.
    return of_firing or [column for column in unqualified if column.unit] or unqualified


def hottest_c(row: Row, columns: Sequence[TemperatureColumn]) -> tuple[float | None, str | None]:
    """The hottest firing of a row, or the reason why one of its cells cannot be read."""
    temperatures_c = []
    for at, heading, unit in columns:
        text = cell_at(row, at)
        if not text or (len(columns) > 1 and re.fullmatch(r"(?i)[-–—0]+|n/?a|none", text)):
            continue
        if (temperature_c := read_temperature_c(text, unit)) is not None:
            temperatures_c.append(temperature_c)
        elif unit is None and read_temperature_c(text) is not None:
            return None, f"{text!r} has no unit: add (°C) or (K) to the heading {heading[:60]!r}"
        else:
            return None, f"{text[:60]!r} is not {OPTIONAL['temperature_c'].holds}"
    return max(temperatures_c, default=None), None
