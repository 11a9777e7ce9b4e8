"""Remedies for a batch that lost an element, kept too much of one, or gained one from its vessel."""

from collections.abc import Iterator
from dataclasses import replace

from precursa.chemistry.elements import ALKALI, VOLATILE
from precursa.chemistry.evaporation import OTHER_ONSET_C, OXIDE_ONSET_C
from precursa.chemistry.reactions.feasibility import kept_elements
from precursa.chemistry.wording import listed
from precursa.planning.advice.case import Case, Remedy, excess_in_words, named
from precursa.planning.advice.findings import shares
from precursa.planning.advice.gases import reduced, solid_state_phases
from precursa.planning.advice.heat import OFF, cooler_firing_c, is_unreacted
from precursa.procedure.excess import suggested_excess

_NAMES = {"Li": "lithium", "Na": "sodium", "K": "potassium", "Pb": "lead", "Bi": "bismuth", "P": "phosphorus"}
_WELL_ABOVE_C = 200
_MOST_EXCESS = 0.3  # if that much is lost, the firing is at fault
_SOURCES = {  # of an element that nobody weighed
    "Al": "an alumina crucible", "Si": "an agate mortar", "Zr": "zirconia milling balls", "Mg": "a magnesia crucible",
    "Pt": "a platinum crucible", "Au": "a gold crucible", "Ni": "a nickel crucible", "Ta": "a tantalum tube",
    "Nb": "a niobium tube", "W": "a tungsten carbide mill", "Fe": "a steel mill or die", "Cr": "a steel mill or die",
}  # fmt: skip


def volatile(case: Case) -> dict[str, float]:
    """The target's elements that can evaporate, each with the temperature from which it does."""
    onsets = OXIDE_ONSET_C if "O" in case.target.amounts else OTHER_ONSET_C
    return {element: onsets[element] for element in case.target.amounts if element in onsets}


def contamination(case: Case) -> Iterator[Remedy]:
    own = case.target.amounts.keys()
    if not (phases := [each for each in case.findings if each.cations - own]):
        return
    foreign = sorted({element for each in phases for element in each.cations - own})
    source = next(
        (_SOURCES[element] for element in foreign if element in _SOURCES), "a dirty mortar or an impure reagent"
    )
    source = "the silica tube" if "Si" in foreign and case.atmosphere == "sealed" else source
    reason = f"No reagent holds the {listed(foreign)} of {named(phases)}: it most likely came from {source}."
    if "crucible" not in source and "tube" not in source:
        advice = "Start again with clean tools of another material, and grind for less long."
        yield Remedy("regrind", 1.2, f"{reason} {advice}", case.as_run)
        return
    advice = "Keep the pellet off the vessel, on a bed of its own powder, or use a vessel of another material"
    cooler_c = None if case.is_cold else cooler_firing_c(case)
    conditions = replace(case.as_run, powder_bed=True, temperature_c=cooler_c or case.as_run.temperature_c)
    advice += f", and fire at {cooler_c:g} °C, where it is attacked less." if cooler_c else "."
    yield Remedy("temperature", 1.2, f"{reason} {advice}", conditions)
    if taken := sorted({element for each in phases for element in each.cations & volatile(case).keys()}):
        yield _more(case, taken, 0.8, f"The vessel took {listed(taken)} from the batch, as {named(phases)}.")


def off_composition(case: Case) -> Iterator[Remedy]:
    """If all second phases lie to one side of the target, the batch does too. On both sides, they have yet to react."""
    onsets, used, kept = volatile(case), dict(case.run.excess), sorted(kept_elements(case.target))
    # An oxide such as NiO is left by a lack of lithium as well as by one of oxygen.
    phases = solid_state_phases(case) or (case.phases if case.atmosphere in ("air", "oxygen") and reduced(case) else [])
    own = shares(case.target.amounts, kept)
    short, level, spare = list[str](), list[str](), list[str]()
    for element in {**onsets, **used}.keys() & own.keys() if phases else ():
        # The alkalis replace one another, so they are counted together.
        group = own.keys() & ALKALI if element in ALKALI else {element}
        ratios = [
            sum(map(shares(each.amounts, kept).__getitem__, group)) / sum(map(own.__getitem__, group))
            for each in phases
        ]
        if max(ratios) < 1 + OFF and element in onsets and _has_own_source(case, element):
            (short if min(ratios) < 1 - OFF else level).append(element)
        elif min(ratios) > 1 + OFF and used.get(element):
            spare.append(element)
    if spare:
        less = {element: round(used[element] / 2, 3) for element in sorted(spare)}
        reason = f"The excess was more than was lost, and is left as {named(phases)}. Weigh {excess_in_words(less)}."
        yield Remedy("excess", 0.7 if case.is_cold else 1.1, reason, replace(case.as_run, excess=used | less))
    fired_c = case.temperature_c or 0
    lost = sorted(element for element in short if fired_c >= onsets[element] and not case.is_cold)
    hold = f"{named(phases)} {'hold' if len(phases) > 1 else 'holds'}" if phases else ""
    if not lost:
        if damp := sorted(ALKALI.intersection(short)):
            reason = f"{hold} less {listed(damp)} than the target. Little evaporates in such a firing, so its source "
            yield _more(case, damp, 0.55 if case.is_cold else 0.7, f"{reason}may be damp or under its assay.")
        elif maybe := sorted(element for element in level if fired_c >= onsets[element] + _WELL_ABOVE_C):
            reason = f"At {fired_c:g} °C some {_names(maybe)} evaporates, which can leave {named(phases)}."
            yield _more(case, maybe, 0.85, reason)
        return
    reason = f"{hold} less {listed(lost)} than the target, so some {_names(lost)} evaporated."
    is_shut = case.atmosphere == "sealed"
    weight = 0.75 if is_shut and all(is_unreacted(case, each) for each in phases) else 1.0
    if max(used.get(element, 0) for element in lost) < _MOST_EXCESS:
        yield _more(case, lost, weight if solid_state_phases(case) else 0.9, reason)
    if (cooler_c := cooler_firing_c(case)) and cooler_c >= (case.forming_c or 0):
        conditions = replace(case.as_run, temperature_c=cooler_c, powder_bed=not is_shut)
        yield Remedy(
            "temperature",
            0.88 if case.is_hot else 0.72,
            f"{reason} Fire at {cooler_c:g} °C, where less of it leaves.",
            conditions,
        )


def _names(elements: list[str]) -> str:
    return listed([_NAMES.get(element, element) for element in elements])


def _has_own_source(case: Case, element: str) -> bool:
    """An excess of sulfur cannot be weighed as Li2S and P2S5."""
    sources = [one for one in case.run.precursors if element in one.elements]
    cations = [one.elements - VOLATILE for one in sources]
    return any(held <= {element} for held in cations)


def _more(case: Case, elements: list[str], weight: float, reason: str) -> Remedy:
    used, is_shut = dict(case.run.excess), case.atmosphere == "sealed"
    is_hot = (case.temperature_c or 0) >= 1000
    steps = {each: 0.02 if is_shut else (0.1 if is_hot else 0.05) if each == "Li" else 0.03 for each in elements}
    usual = {} if is_shut else suggested_excess(case.target, case.temperature_c or 0, case.run.time_h or 10)
    more = {each: round(max(used.get(each, 0) + step, usual.get(each, 0)), 3) for each, step in steps.items()}
    keep = (
        "keep the tube short, with no cool end"
        if is_shut
        else "bury the pellet in a powder bed of its own mixture, under a lid"
    )
    conditions = replace(case.as_run, excess=used | more, powder_bed=not is_shut)
    return Remedy("excess", weight, f"{reason} Weigh {excess_in_words(more)}, and {keep}.", conditions)
