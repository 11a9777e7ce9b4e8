"""How to fire a route: the model's temperatures and time, held within what the chemistry allows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import median

from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import balance_charges
from precursa.chemistry.reactions.balancing import Reaction
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.recipe import ATMOSPHERES
from precursa.energetics.reach import beyond_a_furnace, converted_from
from precursa.model.conditions import ConditionsModel
from precursa.procedure.atmosphere import Atmospheres, Obstacle, atmospheres, calcined_first
from precursa.procedure.bench import Plan, first_hours
from precursa.procedure.closed_firing import calcining_c, is_fired_once
from precursa.procedure.conversion import HYDRIDE_GAS, converting_hydride, regime
from precursa.procedure.demands import demand_of
from precursa.procedure.excess import suggested_excess
from precursa.procedure.handling import GASES
from precursa.procedure.hazards import oxidiser_and_fuel
from precursa.procedure.methods import Method, Regime, plan_method
from precursa.procedure.temperature_limits import Ceiling, ceiling
from precursa.procedure.tubes import is_within_a_hold
from precursa.procedure.workability import trial

_VERBS: dict[Method | None, str] = {
    Method.MELT: "melt", Method.ARC: "anneal", Method.AMMONOLYSIS: "fire", Method.HYDRIDING: "fire",
    Method.CONVERSION: "reduce",
}  # fmt: skip
_NO_FIRING = Ceiling(0, "no single firing gives this target")
_GREAT_SURPLUS = 0.4  # charge per oxygen beyond the states in air, as in K2FeO4, which no hot oxygen gives
_LOW_END = 0.85  # of the median, at most, for a range that a ceiling holds down
_LEAST_TUBE_H = (2, 12, 24)  # a charge that was only blended needs time
_MODEL_WORTH = 3  # reports of the very compound: single papers scatter more than the model errs
_NOTED_SHIFT_C = 25
_UNREMARKED_C = 100  # by which the high end of a range may be cut with no note
_CALCINE_UNDER_C = 50  # so that a powder under a ceiling does not sinter before it is ground


@dataclass(frozen=True, slots=True)
class Span:
    """A median, and the range that holds 80% of published values."""

    low: float
    median: float
    high: float

    def __str__(self) -> str:
        return f"{self.median:g}" + f" ({self.low:g}–{self.high:g})" * (self.low != self.high)


_span = lru_cache(maxsize=8192)(Span)  # rounded, so they recur


@dataclass(slots=True, unsafe_hash=True)
class Firing:
    calcination_c: Span | None  # the firing that makes the powder
    sintering_c: Span | None  # the firing that densifies it; the hottest one, if the training recipes name no step
    time_h: Span | None  # dwell of the hottest firing
    atmosphere: str  # air, oxygen, inert, reducing or sealed
    atmosphere_reason: str
    note: str | None = None  # why a temperature is held down or left out
    gas: str | None = None  # exactly: air, O2, Ar, N2, NH3, H2, 5% H2 in Ar and so on; None in a tube with none
    method: Method | None = None  # the kind of procedure; None if no furnace procedure gives the target

    @property
    def hottest_c(self) -> float | None:
        return span.median if (span := self.sintering_c or self.calcination_c) else None

    @property
    def verb(self) -> str:
        """What is done at `sintering_c`."""
        return _VERBS.get(self.method, "sinter")

    def __str__(self) -> str:
        hottest = f"{self.verb} at {{}} °C"
        spans = [("calcine at {} °C", self.calcination_c), (hottest, self.sintering_c), ("{} h", self.time_h)]
        parts = [form.format(span) for form, span in spans if span]
        line = ", ".join([*parts, f"atmosphere: {self.atmosphere} ({self.atmosphere_reason})"])
        return f"{line}. {self.note}" if self.note else line


def plan_firing(
    model: ConditionsModel | None,
    items: Sequence[tuple[Formula, Sequence[Reagent], Reaction | None]],
    fired_c: Callable[[Formula], Sequence[float]] | None = None,
) -> list[Firing]:
    """One plan for each (target, reagents, reaction). With no model, a plan has only its atmosphere.

    `fired_c` gives the temperatures on record for the very compound, which steer the model's.
    """
    if not items:
        return []
    estimates = model.predict([item[0] for item in items], [item[1] for item in items]) if model else None
    targets = dict.fromkeys([item[0] for item in items])
    facts = (
        list(map(ceiling, targets)),
        list(map(_indirect, targets)),
        [fired_c(each) if fired_c else () for each in targets],
    )
    by_target = dict(zip(targets, zip(*facts, strict=True), strict=True))
    spans = {name: values.tolist() for name, values in estimates.spans.items()} if estimates else {}
    missing = [None] * len(items)
    hottest = spans.get("sintering_c") or spans.get("temperature_c") or missing
    rows = zip(items, spans.get("calcination_c", missing), hottest, spans.get("time_h", missing), strict=True)
    favourites = (
        None if estimates is None or estimates.atmospheres is None else estimates.atmospheres.argmax(1).tolist()
    )
    possible = [indirect[0] if (indirect := by_target[item[0]][1]) else _found(*item) for item in items]
    plans = []
    for row, ((target, reagents, _), calcination_c, hottest_c, time_h) in enumerate(rows):
        limit, indirect, reported_c = by_target[target]
        if converting := _conversion(target, reagents, indirect):
            plans.append(converting)
            continue
        hottest_c, steered = _steered(hottest_c, reported_c)
        found, limit = possible[row], (indirect and indirect[1]) or limit
        atmosphere = next(iter(found.gases))
        # Text miners record a sealed tube as argon or vacuum, so the model has no say for or against one.
        if favourites and atmosphere != "sealed":
            favourite = ATMOSPHERES[favourites[row]]
            atmosphere = favourite if favourite in found.gases and favourite != "sealed" else atmosphere
        bare = Firing(None, None, None, atmosphere, found.reason, steered, found.gases[atmosphere])
        plans.append(_with_temperatures(bare, target, reagents, limit, calcination_c, hottest_c, time_h))
    return plans


def _with_temperatures(
    bare: Firing,
    target: Formula,
    reagents: Sequence[Reagent],
    limit: Ceiling,
    calcination_c: Sequence[float] | None,
    hottest_c: Sequence[float] | None,
    time_h: Sequence[float] | None,
) -> Firing:
    """The model's ranges, as the method and its limits leave them. A method may also narrow the gas."""
    atmosphere, gas, reason = bare.atmosphere, bare.gas, bare.atmosphere_reason
    if gas is None and atmosphere != "sealed":
        return Firing(None, None, None, atmosphere, reason)
    if atmosphere not in ("air", "oxygen") and (fed := [one.name for one in reagents if one.name in GASES]):
        atmosphere, gas, reason = "inert", f"{fed[0]} in Ar", f"{fed[0]} is a gas, so it flows over the rest"
    flowing = None if atmosphere == "sealed" else gas
    method, bounds = plan_method(target, reagents, flowing, limit, hottest_c[1] if hottest_c else None)
    if method is Method.HYDRIDING:
        atmosphere, gas = "reducing", "H2"
    elif method is Method.ARC and flowing:
        atmosphere, gas = "inert", "Ar"

    if isinstance(bounds, Regime):
        return _by_rule(bounds, atmosphere, reason, gas, method)
    if not bounds.temperature_c:
        return Firing(None, None, None, atmosphere, reason, f"No temperature is given: {bounds.reason}.", gas)
    first, hot, held = _under(bounds, calcination_c, hottest_c)
    if method is Method.TUBE and hot and is_fired_once(target):
        first = _rounded([calcining_c(target)] * 3) if calcined_first(target, reagents) else None
    elif method is Method.TUBE and first and hot and is_within_a_hold(target, reagents, first.median, hot.median):
        first = None
    if time_h and method is Method.TUBE:
        time_h = list(map(max, time_h, _LEAST_TUBE_H))
    time = _span(*map(_hours, time_h)) if time_h else None
    return Firing(first, hot, time, atmosphere, reason, held or bare.note, gas, method)


def _by_rule(rule: Regime, atmosphere: str, reason: str, gas: str | None, method: Method) -> Firing:
    note = f"Set by a rule, not by data: {rule.reason}."
    return Firing(None, _rounded(rule.temperature_c), Span(*rule.hours), atmosphere, reason, note, gas, method)


def _conversion(
    target: Formula, reagents: Sequence[Reagent], indirect: tuple[Atmospheres, Ceiling | None] | None
) -> Firing | None:
    """Of a parent oxide that is in the set beside a hydride, or that the set has to give first."""
    if hydride := converting_hydride(target, reagents):
        reason = f"{hydride} takes oxygen from the parent oxide, in a tube with room for the H2"
    elif indirect and "reducing" in indirect[0].gases:
        hydride, reason = "CaH2", indirect[0].reason
    else:
        return None
    return _by_rule(regime(target, hydride), "reducing", reason, HYDRIDE_GAS.format(hydride), Method.CONVERSION)


def unsintered(firing: Firing) -> Firing:
    """For a powder that only goes on into another reaction."""
    if firing.method is not Method.POWDER or not firing.calcination_c:
        return firing
    hours = first_hours(firing.time_h.median if firing.time_h else None, sealed=False)
    return replace(firing, sintering_c=None, time_h=Span(hours, hours, hours))


def bench_plan(
    target: Formula, reagents: Sequence[Reagent], firing: Firing, released: Mapping[str, float], runs_away: bool
) -> Plan | None:
    """What the steps follow from, but for what only the caller knows, such as masses. None if there are no steps."""
    if firing.method is None:
        return None
    return Plan(
        target,
        reagents,
        firing.method,
        firing.gas,
        firing.atmosphere == "sealed",
        firing.calcination_c.median if firing.calcination_c else None,
        firing.hottest_c,
        firing.time_h.median if firing.time_h else None,
        released,
        runs_away or oxidiser_and_fuel(reagents) is not None,
        powder_only=bool(firing.calcination_c and not firing.sintering_c),
        parent=converted_from(target.anhydrous()) if firing.method is Method.CONVERSION else None,
    )


def excess_for(target: Formula, firing: Firing) -> dict[str, float]:
    """Nothing leaves a sealed tube or an autoclave."""
    if firing.method not in (Method.POWDER, Method.AMMONOLYSIS) or not firing.hottest_c:
        return {}
    return suggested_excess(target, firing.hottest_c, firing.time_h.median if firing.time_h else 10)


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
    if converted_from(target.anhydrous()):
        return Atmospheres({"reducing": None}, reason), None
    limit = _NO_FIRING if charges.surplus > _GREAT_SURPLUS * target.amounts["O"] else None
    return Atmospheres({"oxygen": "O2 under pressure"}, reason), limit


def _steered(span_c: list[float] | None, reported_c: Sequence[float]) -> tuple[list[float] | None, str | None]:
    """The range moved towards what is on record for the compound, and a note if that moved it much."""
    if not span_c or not reported_c:
        return span_c, None
    count, usual_c = len(reported_c), median(reported_c)
    shift_c = (usual_c - span_c[1]) * count / (count + _MODEL_WORTH)
    note = f"Moved towards the {usual_c:.0f} °C of {count} report{'s' * (count > 1)} of this compound."
    return [value + shift_c for value in span_c], note if abs(shift_c) >= _NOTED_SHIFT_C else None


def _under(
    limit: Ceiling, calcination_c: Sequence[float] | None, hottest_c: Sequence[float] | None
) -> tuple[Span | None, Span | None, str | None]:
    """Both ranges within the limit, and a note if that changed them."""
    note, most_c = None, 5 * (limit.firing_c // 5)
    top_c = max(5 * ((limit.temperature_c - 5) // 5), most_c)
    if (span := hottest_c or calcination_c) and (span[1] > most_c or span[2] > top_c + _UNREMARKED_C):
        note = f"Held below about {limit.temperature_c:.0f} °C by a rule, not by data: {limit.reason}."
    if hottest_c:
        hottest_c = list(map(min, hottest_c, (_LOW_END * most_c, most_c, top_c)))
    if calcination_c:
        first_c = most_c - _CALCINE_UNDER_C * bool(hottest_c)
        bounds_c = _LOW_END * first_c, first_c, top_c
        calcination_c = list(map(min, calcination_c, hottest_c or bounds_c, bounds_c))
    return _rounded(calcination_c) if calcination_c else None, _rounded(hottest_c) if hottest_c else None, note


def _rounded(temperatures_c: Sequence[float]) -> Span:
    low, usual, high = temperatures_c
    return _span(5.0 * round(low / 5), 5.0 * round(usual / 5), 5.0 * round(high / 5))


def _hours(hours: float) -> float:
    return float(round(hours) if hours >= 2 else f"{hours:.1g}")
