"""What to do differently, from the difference between two firings. So advice cannot disagree with its steps."""

from collections.abc import Mapping

from precursa.chemistry.wording import listed
from precursa.procedure.firing import Care, Conditions, Firing, Method
from precursa.procedure.render.bench import tube_size
from precursa.procedure.render.words import in_gas


def changes_in_words(before: Firing, after: Firing) -> dict[str, str]:
    """A sentence for each difference, by its kind: excess, atmosphere, temperature, powder bed or regrind."""
    old, new = before.conditions, after.conditions
    changes = {}
    old_excess = before.weighing.excess
    if excess := {each: share for each, share in after.weighing.excess.items() if share != old_excess.get(each)}:
        changes["excess"] = f"Weigh {excess_in_words(excess)}."
    if new.gas != old.gas:
        changes["atmosphere"] = f"Fire {'it' if new.gas.is_sealed_in else 'and cool'} {in_gas(new.gas)}."
    if new.hottest_c and new.hottest_c != old.hottest_c:
        changes["temperature"] = f"{'Melt' if new.method is Method.MELT else 'Fire'} at {new.hottest_c:g} °C."
    sealing = None if new.method is Method.HYDRIDE_REDUCTION else after.sealing
    if changes and sealing and sealing.holds_gas:  # the tube of the run may not stand these changes
        last = list(changes)[-1]
        changes[last] += f" {tube_size(sealing)}"
    if _has_powder_bed(after) and not _has_powder_bed(before):
        changes["powder bed"] = "Bury the pellet in a powder bed of its own mixture, under a lid."

    if after.has_extra_regrind and not before.has_extra_regrind:
        changes["regrind"] = _regrinding_in_words(new)
    elif new.method is old.method and new.hours and new.hours != old.hours:
        changes["regrind"] = f"Hold for {new.hours:g} h."
    return changes


def excess_in_words(excess: Mapping[str, float]) -> str:
    return listed([f"{100 * share:.3g}% excess {element}" for element, share in excess.items()])


def _has_powder_bed(firing: Firing) -> bool:
    return any(precaution.care is Care.POWDER_BED for stage in firing.stages for precaution in stage.precautions)


def _regrinding_in_words(conditions: Conditions) -> str:
    if conditions.method is Method.MELT:
        return "Grind the ingot, press it and anneal it again as a solid."
    dwell = f" for {conditions.hours:g} h" if conditions.hours else ""
    return f"Regrind finely, press a pellet and fire again{dwell}, until the pattern stops changing."
