"""How to fire a route: the model's temperatures and time, held within what the chemistry allows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import balance_charges
from precursa.chemistry.reactions.balancing import Reaction
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.recipe import ATMOSPHERES
from precursa.energetics.stability import beyond_a_furnace
from precursa.model.conditions import ConditionsModel
from precursa.procedure.atmosphere import Atmospheres, Obstacle, atmospheres
from precursa.procedure.demands import demand_of
from precursa.procedure.temperature_limits import Ceiling, ceiling
from precursa.procedure.workability import trial

_SILICA_TUBE = Ceiling(1150, "a sealed silica tube softens")
_AMMONIA = Ceiling(1050, "NH3 cracks before it reaches the powder")
_NO_FIRING = Ceiling(0, "no single firing gives this target")
_GREAT_SURPLUS = 0.4  # charge per oxygen beyond the states in air, as in K2FeO4, which no hot oxygen gives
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
    gas: str | None = None  # exactly: air, O2, Ar, N2, NH3, H2, 5% H2 in Ar and so on; None in a tube with none

    @property
    def hottest_c(self) -> float | None:
        return span.median if (span := self.sintering_c or self.calcination_c) else None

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
    by_target = {target: (ceiling(target), _indirect(target)) for target in {item[0] for item in items}}
    plans = []
    for row, (target, reagents, reaction) in enumerate(items):
        limit, indirect = by_target[target]
        found, limit = (indirect[0], indirect[1] or limit) if indirect else (_found(target, reagents, reaction), limit)
        atmosphere = next(iter(found.gases))
        # Text miners record a sealed tube as argon or vacuum, so the model has no say for or against one.
        if estimates and estimates.atmospheres is not None and atmosphere != "sealed":
            favourite = ATMOSPHERES[estimates.atmospheres[row].argmax()]
            atmosphere = favourite if favourite in found.gases and favourite != "sealed" else atmosphere
        gas = found.gases[atmosphere]
        vessel = _SILICA_TUBE if atmosphere == "sealed" else _AMMONIA if gas == "NH3" else limit
        limit = vessel if vessel.temperature_c < limit.temperature_c else limit
        spans = {name: values[row] for name, values in estimates.spans.items()} if estimates else {}
        plans.append(_plan(spans, limit, atmosphere, found.reason, gas))
    return plans


def _found(target: Formula, reagents: Sequence[Reagent], reaction: Reaction | None) -> Atmospheres:
    """Only a ratio of the user's own can leave a route that was offered with no atmosphere. The reason then says so."""
    target = target.anhydrous()
    found = atmospheres(target, reagents, reaction.released if reaction else trial(target, reagents)[1])
    if isinstance(found, Obstacle):
        usual = next((choice for choice in demand_of(target).choices if choice != "sealed"), "oxygen")
        return Atmospheres({usual: None}, f"as weighed this cannot work: {found.reason}")
    return found


def _indirect(target: Formula) -> tuple[Atmospheres, Ceiling | None] | None:
    """For an oxide that has more oxygen than a furnace can give, or is only reached by taking some out gently."""
    if not (why := beyond_a_furnace(target.anhydrous())):
        return None
    charges, reason = balance_charges(target), why[0].lower() + why[1:].rstrip(".")
    if "conversion" in why:
        return Atmospheres({"reducing": "H2 from CaH2"}, reason), _NO_FIRING
    limit = _NO_FIRING if charges.surplus > _GREAT_SURPLUS * target.amounts["O"] else None
    return Atmospheres({"oxygen": "O2 under pressure"}, reason), limit


def _plan(spans: dict[str, np.ndarray], limit: Ceiling, atmosphere: str, reason: str, gas: str | None) -> Firing:
    if not limit.temperature_c:
        return Firing(None, None, None, atmosphere, reason, f"No temperature is given: {limit.reason}.", gas)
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
    return Firing(calcination, sintering, time, atmosphere, reason, note, gas)
