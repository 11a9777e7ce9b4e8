"""The temperatures and the time of a firing: the model's, held within what the chemistry allows, or as wished."""

from dataclasses import replace
from functools import lru_cache
from statistics import median

from precursa.knowledge.gases import Gas
from precursa.knowledge.temperatures import Limit, Window
from precursa.knowledge.thresholds import threshold
from precursa.procedure.choose.gas import choose_gas
from precursa.procedure.choose.methods import choose_method
from precursa.procedure.choose.tubes import precalcination_c, vapour_holds
from precursa.procedure.firing import Conditions, Method, Span
from precursa.procedure.profile.route import Profile
from precursa.procedure.types import NO_WISH, Evidence, Quantiles, Wish

_MODEL_WORTH = threshold("reports_that_the_model_is_worth")
_NOTED_SHIFT_C = threshold("noted_shift_c")
_UNNOTED_CUT_C = threshold("unnoted_cut_c")
_LOW_END = threshold("low_end_of_a_held_range_share")
_STAGES_APART_C = threshold("stages_apart_c")
_LEAST_TUBE_H = threshold("tube_shortest_h"), threshold("tube_usual_h"), threshold("tube_longest_h")
_SHORTEST_FIRST_H = threshold("first_firing_shortest_h")
_LONGEST_FIRST_H = threshold("first_firing_longest_h")
_LONGEST_FIRST_IN_A_TUBE_H = threshold("first_firing_in_a_tube_longest_h")

_span = lru_cache(maxsize=8192)(Span)  # they are rounded, so they recur


def choose_conditions(profile: Profile, evidence: Evidence, wish: Wish = NO_WISH) -> Conditions:
    """With no model behind the evidence, there is a gas and a method but no temperature."""
    gas, gas_reason = choose_gas(profile, evidence, wish)
    hottest_c, moved_note = _towards_reports(evidence)
    method, bounds = choose_method(profile, gas, hottest_c[1] if hottest_c else None)
    if isinstance(bounds, Window):
        conditions = _by_window(gas, gas_reason, method, bounds)
    elif not bounds.temperature_c:
        return Conditions(gas, gas_reason, note=f"No temperature is given: {bounds.reason}.")
    else:
        calcination, sintering, held_note = _under_limit(bounds, evidence.calcination_c, hottest_c)
        time_h = evidence.time_h
        if method is Method.TUBE:
            calcination = _first_firing_of_a_tube(profile, calcination, sintering)
            time_h = time_h and [max(pair) for pair in zip(time_h, _LEAST_TUBE_H, strict=True)]
        time = _span(*map(_rounded_hours, time_h)) if time_h else None
        conditions = Conditions(gas, gas_reason, method, calcination, sintering, time, held_note or moved_note)
    return conditions if wish is NO_WISH else _as_wished(conditions, wish)


def first_firing_hours(conditions: Conditions) -> float:
    """The dwell of the stage that makes the powder."""
    longest_h = _LONGEST_FIRST_IN_A_TUBE_H if conditions.gas.is_sealed_in else _LONGEST_FIRST_H
    return min(max(conditions.hours or 0, _SHORTEST_FIRST_H), longest_h)


def stays_solid(usual: Conditions, temperature_c: float | None) -> bool:
    """Whether a charge that is usually melted is fired under its melting point."""
    if usual.method is not Method.MELT or usual.sintering_c is None or temperature_c is None:
        return False
    return temperature_c < usual.sintering_c.low - _STAGES_APART_C


def _towards_reports(evidence: Evidence) -> tuple[Quantiles | None, str | None]:
    """The model's hottest range, moved towards what is on record for the compound, and a note if it moved much."""
    if not evidence.hottest_c or not evidence.reported_c:
        return evidence.hottest_c, None
    count, reported_c = len(evidence.reported_c), median(evidence.reported_c)
    shift_c = (reported_c - evidence.hottest_c[1]) * count / (count + _MODEL_WORTH)
    moved_c = [value + shift_c for value in evidence.hottest_c]
    if abs(shift_c) < _NOTED_SHIFT_C:
        return moved_c, None
    reports = "1 report" if count == 1 else f"{count} reports"
    return moved_c, f"Moved towards the {reported_c:.0f} °C of {reports} of this compound."


def _by_window(gas: Gas, gas_reason: str, method: Method, window: Window) -> Conditions:
    note = f"Set by a rule, not by data: {window.reason}."
    hottest, time = _rounded(window.temperature_c), Span(*window.hours)
    return Conditions(gas, gas_reason, method, None, hottest, time, note, window.pressure_bar)


def _under_limit(
    limit: Limit, calcination_c: Quantiles | None, hottest_c: Quantiles | None
) -> tuple[Span | None, Span | None, str | None]:
    """Both ranges within the limit, and a note if that changed them."""
    most_median_c = 5 * (limit.firing_c // 5)
    most_high_c = max(5 * ((limit.temperature_c - 5) // 5), most_median_c)
    note, top_c = None, hottest_c or calcination_c
    if top_c and (top_c[1] > most_median_c or top_c[2] > most_high_c + _UNNOTED_CUT_C):
        note = f"Held below about {limit.temperature_c:.0f} °C by a rule, not by data: {limit.reason}."

    if hottest_c:
        hottest_c = _at_most(hottest_c, (_LOW_END * most_median_c, most_median_c, most_high_c))
        most_median_c -= _STAGES_APART_C  # so that the powder does not sinter before it is ground
    if calcination_c:
        calcination_c = _at_most(calcination_c, (_LOW_END * most_median_c, most_median_c, most_high_c))
        calcination_c = _at_most(calcination_c, hottest_c or calcination_c)
    calcination = _rounded(calcination_c) if calcination_c else None
    return calcination, _rounded(hottest_c) if hottest_c else None, note


def _first_firing_of_a_tube(profile: Profile, first: Span | None, hottest: Span | None) -> Span | None:
    """None if the tube is fired only once, or if both firings have to be as hot as the second."""
    if hottest is None:
        return first
    if profile.target.is_toxic_oxide:
        return Span.exactly(precalcination_c(profile.target)) if profile.exchange.calcined_first else None
    if first and any(first.median <= hold.temperature_c for hold in vapour_holds(profile, hottest.median)):
        return None
    return first


def _as_wished(usual: Conditions, wish: Wish) -> Conditions:
    conditions = usual
    if stays_solid(usual, wish.temperature_c):
        conditions = replace(conditions, method=Method.TUBE if usual.gas.is_sealed_in else Method.POWDER)
    if wish.temperature_c is not None:
        first = usual.calcination_c
        if first and first.median <= wish.temperature_c - _STAGES_APART_C:
            first = replace(first, high=min(first.high, wish.temperature_c))
        else:
            first = None
        hottest = Span.exactly(wish.temperature_c)
        conditions = replace(conditions, calcination_c=first, sintering_c=hottest, note=wish.temperature_note)
    if wish.time_h is not None:
        conditions = replace(conditions, time_h=Span.exactly(wish.time_h))
    if wish.powder_only and conditions.method is Method.POWDER and conditions.calcination_c:
        conditions = replace(conditions, sintering_c=None, time_h=Span.exactly(first_firing_hours(conditions)))
    return conditions


def _at_most(values: Quantiles, bounds: Quantiles) -> Quantiles:
    return min(values[0], bounds[0]), min(values[1], bounds[1]), min(values[2], bounds[2])


def _rounded(temperatures_c: Quantiles) -> Span:
    low, usual, high = temperatures_c
    return _span(5.0 * round(low / 5), 5.0 * round(usual / 5), 5.0 * round(high / 5))


def _rounded_hours(hours: float) -> float:
    return float(round(hours)) if hours >= 2 else float(f"{hours:.1g}")
