"""How to fire a route: the model's temperatures and time, held within what the chemistry allows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.balancing import Reaction
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.recipe import ATMOSPHERES
from precursa.model.conditions import ConditionsModel
from precursa.procedure.atmosphere import required_atmosphere
from precursa.procedure.temperature_limits import Ceiling, ceiling

_SILICA_TUBE = Ceiling(1150, "a sealed silica tube softens")
# A range that reaches a ceiling keeps its low end, median and high end under these shares of it.
_UNDER_CEILING = np.array([0.65, 0.9, 1.0])


@dataclass(frozen=True, slots=True)
class Span:
    """A median, and the range that holds 80% of published values."""

    low: float
    median: float
    high: float

    def __str__(self) -> str:
        return f"{self.median:g} ({self.low:g}–{self.high:g})"


@dataclass(frozen=True, slots=True)
class Firing:
    calcination_c: Span | None  # the firing that makes the powder
    sintering_c: Span | None  # the firing that densifies it; the hottest one, if the training recipes name no step
    time_h: Span | None  # dwell of the hottest firing
    atmosphere: str  # air, oxygen, inert, reducing or sealed
    atmosphere_reason: str
    note: str | None = None  # why a temperature is held down or left out

    def __str__(self) -> str:
        spans = [("calcine at {} °C", self.calcination_c), ("sinter at {} °C", self.sintering_c), ("{} h", self.time_h)]
        parts = [form.format(span) for form, span in spans if span]
        line = ", ".join([*parts, f"atmosphere: {self.atmosphere} ({self.atmosphere_reason})"])
        return f"{line}. {self.note}" if self.note else line


def plan_firing(
    model: ConditionsModel | None, items: Sequence[tuple[Formula, Sequence[Reagent], Reaction | None]]
) -> list[Firing]:
    """One plan for each (target, reagents, reaction). With no model, a plan has only its atmosphere."""
    if not items:
        return []
    estimates = model.predict([item[0] for item in items], [item[1] for item in items]) if model else None
    ceilings = {target: ceiling(target) for target in {item[0] for item in items}}
    plans = []
    for row, (target, reagents, reaction) in enumerate(items):
        demand = required_atmosphere(target, reagents, reaction.released if reaction else None)
        atmosphere = demand.choices[0]
        # Text miners record a sealed tube as argon or vacuum, so the model has no say against one.
        if estimates and estimates.atmospheres is not None and atmosphere != "sealed":
            favourite = ATMOSPHERES[estimates.atmospheres[row].argmax()]
            atmosphere = favourite if favourite in demand.choices else atmosphere
        limit = ceilings[target]
        if atmosphere == "sealed" and limit.temperature_c > _SILICA_TUBE.temperature_c:
            limit = _SILICA_TUBE
        spans = {name: values[row] for name, values in estimates.spans.items()} if estimates else {}
        plans.append(_plan(spans, limit, atmosphere, demand.reason))
    return plans


def _plan(spans: dict[str, np.ndarray], limit: Ceiling, atmosphere: str, reason: str) -> Firing:
    if not limit.temperature_c:
        return Firing(None, None, None, atmosphere, reason, f"No temperature is given: {limit.reason}.")
    steps = [spans.get("calcination_c"), spans.get("sintering_c", spans.get("temperature_c"))]
    if steps[0] is not None and steps[1] is not None:
        steps[0] = np.minimum(steps[0], steps[1])
    note = None
    for index, step in enumerate(steps):
        if step is not None and step[-1] > limit.temperature_c:
            steps[index] = np.minimum(step, _UNDER_CEILING * limit.temperature_c)
            note = f"Held below about {limit.temperature_c:.0f} °C by a rule, not by data: {limit.reason}."
    calcination, sintering = (None if step is None else Span(*(5 * np.round(step / 5)).tolist()) for step in steps)
    time = Span(*(float(f"{hours:.2g}") for hours in spans["time_h"])) if "time_h" in spans else None
    return Firing(calcination, sintering, time, atmosphere, reason, note)
