"""The temperatures, time and atmosphere in the heating steps that text miners recorded."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

# Below is drying; above is a misreading, such as 1200130014001500 for a list of four.
_FIRING_RANGE_C = (300.0, 2000.0)
_DWELL_RANGE_H = (0.01, 1000.0)
HOURS_IN = {"h": 1.0, "m": 1 / 60, "s": 1 / 3600, "d": 24.0, "w": 168.0}  # by the unit's first letter
_SINTERING = re.compile(r"(?!pre).*sinter")
_CALCINATION = re.compile(r"pre(?!ss)|(?!post).*(?:calcin|heat|fir|react|anneal|decompos|decarbonat)")
# In this order, since nitrogen with hydrogen reduces and nitrogen with oxygen does not protect.
_ATMOSPHERES = {
    "sealed": re.compile(r"seal|evacuat|ampo?ule", re.IGNORECASE),
    "reducing": re.compile(r"(?i:hydrogen|monoxide|thermal carbon|reduc|ammonia|forming)|(?<![A-Za-z])(?:H2|CO|NH3)\b"),
    "oxygen": re.compile(r"(?i:oxygen)|(?<![A-Za-z])O2\b"),
    "inert": re.compile(r"(?i:argon|nitrogen|helium|inert|vacuum)|(?<![A-Za-z])(?:Ar|N2|He)\b"),
    "air": re.compile(r"\bair\b|ambient", re.IGNORECASE),
}


class Step(NamedTuple):
    verb: str  # "calcined"
    temperatures: list[dict[str, Any]]  # each has `units`, and `values` or the ends of a range
    times: list[dict[str, Any]]
    gases: str
    is_mention: bool = False  # refers to another step, as in "after calcination"


def firing_fields(steps: Sequence[Step]) -> dict[str, Any]:
    """The `Recipe` fields that these steps fill."""
    fired = [(temperature_c, step) for step in steps if (temperature_c := _temperature_c(step))]
    # A mention counts only for a temperature at which no step is described.
    described = {temperature_c for temperature_c, step in fired if not step.is_mention}
    fired = [(step_c, step) for step_c, step in fired if not (step.is_mention and step_c in described)]
    if not fired:
        return {"atmosphere": _atmosphere(steps[::-1])}
    temperature_c, hottest = max(reversed(fired), key=lambda pair: pair[0])
    sintering_c = calcination_c = None
    for step_c, step in fired:
        if _SINTERING.match(step.verb.lower()):
            sintering_c = step_c
        elif sintering_c is None and _CALCINATION.match(step.verb.lower()):  # heating after sintering is annealing
            calcination_c = step_c
    return {
        "temperature_c": temperature_c,
        "calcination_c": calcination_c,
        "sintering_c": sintering_c,
        "time_h": _time_h(hottest),
        "atmosphere": _atmosphere([hottest, *steps[::-1]]),
    }


def _temperature_c(step: Step) -> float | None:
    values = [value - 273.15 * ("K" in unit) for unit, value in _values(step.temperatures)]
    return _largest(values, *_FIRING_RANGE_C)


def _time_h(step: Step) -> float | None:
    values = [value * HOURS_IN.get(unit[:1].lower(), 0) for unit, value in _values(step.times)]
    return _largest(values, *_DWELL_RANGE_H)


def _values(quantities: list[dict[str, Any]]) -> list[tuple[str, float]]:
    """Each listed value with its unit. A range stands for its middle."""
    found = []
    for quantity in quantities:
        ends = [end for key in ("min", "max", "min_value", "max_value") if (end := quantity.get(key)) is not None]
        values = quantity.get("values") or ([sum(ends) / len(ends)] if ends else [])
        found += [(quantity.get("units") or "", value) for value in values]
    return found


def _largest(values: list[float], low: float, high: float) -> float | None:
    return max((round(float(value), 2) for value in values if low <= value <= high), default=None)


def _atmosphere(steps: Sequence[Step]) -> str | None:
    """That of the first step that names one."""
    return next(filter(None, (atmosphere_named(step.gases) for step in steps if step.gases)), None)


def atmosphere_named(text: str) -> str | None:
    return next((name for name, words in _ATMOSPHERES.items() if words.search(text)), None)
