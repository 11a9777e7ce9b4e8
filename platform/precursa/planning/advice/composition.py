"""Remedies for a batch that lost an element, kept too much of one, or gained one from its vessel."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from precursa.chemistry.elements import ALKALI, GAS_FORMING
from precursa.chemistry.evaporation import OTHER_ONSET_C, OXIDE_ONSET_C
from precursa.chemistry.reactions.feasibility import kept_elements
from precursa.chemistry.wording import listed
from precursa.knowledge.files import texts
from precursa.knowledge.thresholds import threshold
from precursa.planning.advice.case import Case, Remedy, named
from precursa.planning.advice.findings import Finding, shares
from precursa.planning.advice.heat import OFF_SHARE, cooler_firing_c, is_unreacted
from precursa.procedure.choose.excess import suggested_excess
from precursa.procedure.profile.composition import atoms_among

_NAMES = {"Li": "lithium", "Na": "sodium", "K": "potassium", "Pb": "lead", "Bi": "bismuth", "P": "phosphorus"}
_LIKELY_SOURCE = texts("contaminants.csv", "likely_source")
_FROM_A_VESSEL = {element for element, answer in texts("contaminants.csv", "is_vessel").items() if answer == "yes"}
_WELL_ABOVE_ONSET_C = threshold("well_above_onset_c")
_MOST_EXCESS = threshold("most_advised_excess")


class _Imbalance(NamedTuple):
    """The elements that can evaporate or were in excess, by how much of each all the second phases hold."""

    short: list[str]
    level: list[str]
    spare: list[str]


def volatile_elements(case: Case) -> dict[str, float]:
    """The target's elements that can evaporate, each with the temperature from which it does."""
    onsets_c = OXIDE_ONSET_C if "O" in case.target.amounts else OTHER_ONSET_C
    return {element: onsets_c[element] for element in case.target.amounts if element in onsets_c}


def contamination(case: Case) -> Iterator[Remedy]:
    own = case.target.amounts.keys()
    phases = [phase for phase in case.findings if phase.cations - own]
    if not phases:
        return
    foreign = sorted({element for phase in phases for element in phase.cations - own})
    traced = next((element for element in foreign if element in _LIKELY_SOURCE), "")
    source, is_vessel = _LIKELY_SOURCE.get(traced, "a dirty mortar or an impure reagent"), traced in _FROM_A_VESSEL
    if "Si" in foreign and case.gas.is_sealed_in:
        source, is_vessel = "the silica tube", True
    cause = f"No reagent holds the {listed(foreign)} of {named(phases)}: it most likely came from {source}."
    if not is_vessel:
        tip = "Start again with clean tools of another material, and grind for less long."
        yield Remedy("regrind", 1.2, cause, case.as_run, tip)
        return

    wish = replace(case.as_run, powder_bed=True)
    if not case.is_cold and (cooler_c := cooler_firing_c(case)):  # where the vessel is attacked less
        wish = replace(wish, temperature_c=cooler_c)
    yield Remedy("temperature", 1.2, cause, wish, "Keep the pellet off the vessel, or use one of another material.")
    if taken := sorted({element for phase in phases for element in phase.cations & volatile_elements(case).keys()}):
        yield _more_excess(case, taken, 0.8, f"The vessel took {listed(taken)} from the batch, as {named(phases)}.")


def off_composition(case: Case) -> Iterator[Remedy]:
    """If all second phases lie to one side of the target, the batch does too. On both sides, they have yet to react."""
    phases = case.solid_state_phases
    if not phases and case.gas.is_oxidising and case.reduced:
        phases = case.phases  # an oxide such as NiO is left by a lack of lithium as well as by one of oxygen
    if not phases:
        return
    found, used = _imbalance(case, phases), dict(case.run.excess)
    if found.spare:
        halved = {element: round(used[element] / 2, 3) for element in found.spare}
        cause = f"The excess was more than was lost, and is left as {named(phases)}."
        yield Remedy("excess", 0.7 if case.is_cold else 1.1, cause, replace(case.as_run, excess=used | halved))

    fired_c, onsets_c = case.temperature_c or 0, volatile_elements(case)
    hold_less = f"{named(phases)} {'hold' if len(phases) > 1 else 'holds'} less"
    lost = [element for element in found.short if fired_c >= onsets_c[element] and not case.is_cold]
    alkali = [element for element in found.short if element in ALKALI]
    may_be_lost = [element for element in found.level if fired_c >= onsets_c[element] + _WELL_ABOVE_ONSET_C]
    if lost:
        cause = f"{hold_less} {listed(lost)} than the target, so some {_names(lost)} evaporated."
        yield from _for_evaporation(case, phases, lost, cause)
    elif alkali:
        cause = (
            f"{hold_less} {listed(alkali)} than the target. Little evaporates in such a firing, so its source may be "
            "damp or under its assay."
        )
        yield _more_excess(case, alkali, 0.55 if case.is_cold else 0.7, cause)
    elif may_be_lost:
        cause = f"At {fired_c:g} °C some {_names(may_be_lost)} evaporates, which can leave {named(phases)}."
        yield _more_excess(case, may_be_lost, 0.85, cause)


def _imbalance(case: Case, phases: list[Finding]) -> _Imbalance:
    onsets_c, used, kept = volatile_elements(case), dict(case.run.excess), sorted(kept_elements(case.target))
    own = shares(case.target.amounts, kept)
    found = _Imbalance([], [], [])
    for element in sorted((onsets_c.keys() | used.keys()) & own.keys()):
        group = ALKALI if element in ALKALI else {element}  # the alkalis replace one another
        ratios = [atoms_among(shares(phase.amounts, kept), group) / atoms_among(own, group) for phase in phases]
        if max(ratios) < 1 + OFF_SHARE and element in onsets_c and _has_its_own_source(case, element):
            (found.short if min(ratios) < 1 - OFF_SHARE else found.level).append(element)
        elif min(ratios) > 1 + OFF_SHARE and used.get(element):
            found.spare.append(element)
    return found


def _for_evaporation(case: Case, phases: list[Finding], lost: list[str], cause: str) -> Iterator[Remedy]:
    used = dict(case.run.excess)
    if max(used.get(element, 0) for element in lost) < _MOST_EXCESS:
        if not case.solid_state_phases:
            weight = 0.9
        elif case.gas.is_sealed_in and all(is_unreacted(case, phase) for phase in phases):
            weight = 0.75
        else:
            weight = 1.0
        yield _more_excess(case, lost, weight, cause)
    cooler_c = cooler_firing_c(case)
    if cooler_c and cooler_c >= (case.usual.forming_c or 0):
        wish = replace(case.as_run, temperature_c=cooler_c, powder_bed=True)
        yield Remedy("temperature", 0.88 if case.is_hot else 0.72, f"{cause} A cooler firing loses less.", wish)


def _more_excess(case: Case, elements: list[str], weight: float, cause: str) -> Remedy:
    used, fired_c = dict(case.run.excess), case.temperature_c or 0
    is_sealed = case.next_gas.is_sealed_in
    usual = {} if is_sealed else suggested_excess(case.target, fired_c, case.run.time_h)
    more = {}
    for element in elements:
        stepped = used.get(element, 0) + _excess_step(element, fired_c, is_sealed)
        more[element] = round(max(stepped, usual.get(element, 0)), 3)
    wish = replace(case.as_run, excess=used | more, powder_bed=True)
    return Remedy("excess", weight, cause, wish, "Keep the tube short, with no cool end." if is_sealed else "")


def _excess_step(element: str, fired_c: float, is_sealed: bool) -> float:
    if is_sealed:
        return threshold("excess_step_in_a_tube")
    if element != "Li":
        return threshold("excess_step")
    is_hot = fired_c >= threshold("lithium_lost_fast_c")
    return threshold("excess_step_of_hot_lithium" if is_hot else "excess_step_of_lithium")


def _has_its_own_source(case: Case, element: str) -> bool:
    """An excess of sulfur cannot be weighed as Li2S and P2S5."""
    return any(element in one.elements and one.elements - GAS_FORMING <= {element} for one in case.run.precursors)


def _names(elements: list[str]) -> str:
    return listed([_NAMES.get(element, element) for element in elements])
