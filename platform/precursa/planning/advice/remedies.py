"""From the phases that a firing left to the changes that could remove them, with the same reagents."""

import re
from collections.abc import Iterator
from dataclasses import replace

from precursa.chemistry.elements import ALKALI, VOLATILE, number_table
from precursa.chemistry.reactions.feasibility import kept_elements
from precursa.chemistry.reactions.weighing import HYGROSCOPIC
from precursa.energetics.stability import beyond_a_furnace, listing
from precursa.planning.advice.case import Case, Remedy, excess_in_words, named
from precursa.planning.advice.dead_ends import MOSTLY_SPENT, force_spent
from precursa.planning.advice.findings import Finding, Sign, main_elements, shares
from precursa.planning.advice.gases import gas_remedies, oxidised, reduced
from precursa.planning.conditions import Conditions
from precursa.procedure.excess import suggested_excess
from precursa.procedure.methods import Method

# Model-labelled: the temperature from which a firing of some hours loses the element, from an oxide and from the rest.
_LOST_FROM_OXIDE_C = number_table(
    "Li 800 Na 850 K 800 Rb 700 Cs 700 Pb 780 Bi 780 Tl 600 Hg 400 Cd 850 Zn 1150 Mo 900 Te 750 Sb 1000 B 1000 "
    "P 1200 Ru 1000 Re 500 Os 400 Ge 1250 Ga 1400 In 1350 Ba 1550"
)
_LOST_OTHERWISE_C = number_table(
    "S 400 Se 450 Te 550 P 400 As 500 Sb 550 Hg 200 Zn 500 Cd 450 Mg 600 Li 650 Na 500 K 400 Ca 800 Sr 750 Yb 600 "
    "Eu 700 Sm 900 Mn 1100 Al 1250"
)
_OFF = 0.06  # relative difference in an element's share that makes a phase rich or poor in it
_NAMES = {"Li": "lithium", "Na": "sodium", "K": "potassium", "Pb": "lead", "Bi": "bismuth", "P": "phosphorus"}
_WELL_ABOVE_C = 200
_MOST_EXCESS = 0.3  # if that much is lost, the firing is at fault
_SOURCES = {  # of an element that nobody weighed
    "Al": "an alumina crucible", "Si": "an agate mortar", "Zr": "zirconia milling balls", "Mg": "a magnesia crucible",
    "Pt": "a platinum crucible", "Au": "a gold crucible", "Ni": "a nickel crucible", "Ta": "a tantalum tube",
    "Nb": "a niobium tube", "W": "a tungsten carbide mill", "Fe": "a steel mill or die", "Cr": "a steel mill or die",
}  # fmt: skip


def remedies(case: Case) -> list[Remedy]:
    """The best of each kind, best first."""
    if why := beyond_a_furnace(case.target):
        return [Remedy("atmosphere", 1.6, why, Conditions())]
    rules = (gas_remedies, _contamination, _off_composition, _overheated, _unfinished)
    best: dict[str, Remedy] = {}
    for remedy in sorted((each for rule in rules for each in rule(case)), key=lambda each: -each.weight):
        best.setdefault(remedy.change, remedy)
    return [replace(each, reason=_opening(each.reason) + _also(case, each)) for each in best.values()]


def _opening(reason: str) -> str:
    """It may begin with a word of the user's, such as pyrochlore, but γ-Al2O3 stays as it is."""
    return re.sub(r"^[a-z](?=[a-z]{2})", lambda first: first[0].upper(), reason)


def _also(case: Case, remedy: Remedy) -> str:
    """What else differs from the run, since it could not have worked."""
    run, new = case.run, remedy.conditions
    changed = ["temperature"] * bool(run.temperature_c and not new.temperature_c)
    changed += ["atmosphere"] * bool(run.atmosphere and not new.atmosphere and remedy.change != "atmosphere")
    return f" Use the usual {listing(changed)} as well." if changed else ""


def volatile(case: Case) -> dict[str, float]:
    """The target's elements that can evaporate, each with the temperature from which it does."""
    onsets = _LOST_FROM_OXIDE_C if "O" in case.target.amounts else _LOST_OTHERWISE_C
    return {element: onsets[element] for element in case.target.amounts if element in onsets}


def solid_state_phases(case: Case) -> list[Finding]:
    """Those that the gas does not explain. It also explains what is left when it takes one cation away."""
    if "O" not in case.target.amounts:
        return [each for each in case.phases if each not in oxidised(case)]
    return [] if oxidised(case) or reduced(case) else case.phases


def _contamination(case: Case) -> Iterator[Remedy]:
    own = case.target.amounts.keys()
    if not (phases := [each for each in case.findings if each.cations - own]):
        return
    foreign = sorted({element for each in phases for element in each.cations - own})
    source = next(
        (_SOURCES[element] for element in foreign if element in _SOURCES), "a dirty mortar or an impure reagent"
    )
    source = "the silica tube" if "Si" in foreign and case.atmosphere == "sealed" else source
    reason = f"No reagent holds the {listing(foreign)} of {named(phases)}: it most likely came from {source}."
    if "crucible" not in source and "tube" not in source:
        advice = "Start again with clean tools of another material, and grind for less long."
        yield Remedy("regrind", 1.2, f"{reason} {advice}", case.as_run)
        return
    advice = "Keep the pellet off the vessel, on a bed of its own powder, or use a vessel of another material"
    cooler_c = None if case.is_cold else _cooler_c(case)
    conditions = replace(case.as_run, powder_bed=True, temperature_c=cooler_c or case.as_run.temperature_c)
    advice += f", and fire at {cooler_c:g} °C, where it is attacked less." if cooler_c else "."
    yield Remedy("temperature", 1.2, f"{reason} {advice}", conditions)
    if taken := sorted({element for each in phases for element in each.cations & volatile(case).keys()}):
        yield _more(case, taken, 0.8, f"The vessel took {listing(taken)} from the batch, as {named(phases)}.")


def _off_composition(case: Case) -> Iterator[Remedy]:
    """If all second phases lie to one side of the target, the batch does too. On both sides, they have yet to react."""
    onsets, used, kept = volatile(case), dict(case.run.excess), sorted(kept_elements(case.target))
    # An oxide such as NiO is left by a lack of lithium as well as by one of oxygen.
    phases = solid_state_phases(case) or (case.phases if case.atmosphere in ("air", "oxygen") and reduced(case) else [])
    own = shares(case.target.amounts, kept)
    short, level, spare = [], [], []
    for element in {**onsets, **used}.keys() & own.keys() if phases else ():
        # The alkalis replace one another, so they are counted together.
        group = own.keys() & ALKALI if element in ALKALI else {element}
        ratios = [
            sum(map(shares(each.amounts, kept).__getitem__, group)) / sum(map(own.__getitem__, group))
            for each in phases
        ]
        if max(ratios) < 1 + _OFF and element in onsets and _has_own_source(case, element):
            (short if min(ratios) < 1 - _OFF else level).append(element)
        elif min(ratios) > 1 + _OFF and used.get(element):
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
            reason = f"{hold} less {listing(damp)} than the target. Little evaporates in such a firing, so its source "
            yield _more(case, damp, 0.55 if case.is_cold else 0.7, f"{reason}may be damp or under its assay.")
        elif maybe := sorted(element for element in level if fired_c >= onsets[element] + _WELL_ABOVE_C):
            reason = f"At {fired_c:g} °C some {_names(maybe)} evaporates, which can leave {named(phases)}."
            yield _more(case, maybe, 0.85, reason)
        return
    reason = f"{hold} less {listing(lost)} than the target, so some {_names(lost)} evaporated."
    is_shut = case.atmosphere == "sealed"
    weight = 0.75 if is_shut and all(_is_unreacted(case, each) for each in phases) else 1.0
    if max(used.get(element, 0) for element in lost) < _MOST_EXCESS:
        yield _more(case, lost, weight if solid_state_phases(case) else 0.9, reason)
    if (cooler_c := _cooler_c(case)) and cooler_c >= (case.forming_c or 0):
        conditions = replace(case.as_run, temperature_c=cooler_c, powder_bed=not is_shut)
        yield Remedy(
            "temperature",
            0.88 if case.is_hot else 0.72,
            f"{reason} Fire at {cooler_c:g} °C, where less of it leaves.",
            conditions,
        )


def _names(elements: list[str]) -> str:
    return listing([_NAMES.get(element, element) for element in elements])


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


def _overheated(case: Case) -> Iterator[Remedy]:
    fired_c, phases = case.run.temperature_c, solid_state_phases(case)
    if not (cooler_c := _cooler_c(case, 100 if case.shows(Sign.MELTED) else 50)):
        return
    usual = f"Published firings are near {case.usual.hottest_c:g} °C. " if fired_c and case.usual.hottest_c else ""
    if case.shows(Sign.MELTED):
        weight, reason = 1.4, "The batch melted, and what freezes from a melt is seldom the target alone."
    elif fired_c and fired_c > case.limit.temperature_c:
        weight, reason = 1.35, f"{fired_c:g} °C is above about {case.limit.temperature_c:.0f} °C: {case.limit.reason}."
    elif case.is_hot and case.phases:
        span = case.usual.sintering_c or case.usual.calcination_c
        beyond = fired_c and span and fired_c > span.high
        weight = 1.15 if beyond or _could_react(case, phases) else 0.85
        reason = f"At {fired_c:g} °C the target may have formed and then decomposed, leaving {named(case.phases)}."
    elif low := reduced(case):
        weight, reason, usual = 0.8, f"Heat drives oxygen out, which leaves {named(low)}.", ""
    else:
        return
    yield Remedy(
        "temperature", weight, f"{reason} {usual}Fire at {cooler_c:g} °C.", replace(case.as_run, temperature_c=cooler_c)
    )


def _unfinished(case: Case) -> Iterator[Remedy]:
    """Reagents and intermediates that would react if they met, or had the heat."""
    if case.shows(Sign.MELTED) and case.usual.method is not Method.MELT:
        return
    phases = solid_state_phases(case)
    left = [each for each in phases if _is_unreacted(case, each)]
    between = [each for each in phases if each not in left]
    facts = [f"{named(left)} did not react to the end"] if left else []
    facts += [f"{named(between)} formed on the way and did not go on"] if between else []
    reason = (", and ".join(facts) or "The reaction may not have gone to the end") + "."
    if between and (spent := force_spent(between[0], case.target, case.run.precursors) or 0) >= MOSTLY_SPENT:
        most = "nearly all" if spent > 0.9 else "most"
        reason += f" Forming {between[0].name} uses up {most} of the driving force, so the last step is slow."
    sure = bool(phases) or case.shows(Sign.UNREACTED)
    if not (sure or case.shows(Sign.UNIDENTIFIED) or not case.findings or case.is_cold):
        return
    weight = 0.95 if _could_react(case, phases) else 0.8 if sure else 0.4
    hotter_c = _hotter_c(case)
    if hotter_c and not case.is_hot and (sure or case.is_cold or not case.phases):
        below = case.run.temperature_c is not None and case.run.temperature_c < (case.usual.hottest_c or 0) - 50
        usual = f" Published firings are near {case.usual.hottest_c:g} °C." if below else ""
        its = 1.2 if case.is_cold else weight + 0.02 if below else weight - 0.15
        yield Remedy(
            "temperature",
            its,
            f"{reason}{usual} Fire at {hotter_c:g} °C.",
            replace(case.as_run, temperature_c=hotter_c),
        )
    before_h = case.run.time_h or (case.usual.time_h.median if case.usual.time_h else 6)
    hours: float | None = round(max(before_h, min(max(2 * before_h, 12), 96)))
    advice = f"Regrind finely, press a pellet and fire again for {hours} h, until the pattern stops changing."
    if case.usual.method is Method.MELT:
        advice, hours = "What freezes from a melt is uneven: grind it, press it and anneal it again as a solid.", None
    if damp := [
        one.name for one in case.run.precursors if one.name in HYGROSCOPIC and _lacks(case, phases, one.elements)
    ]:
        advice += (
            f" If it stays, the batch is short of {listing(damp)}, which takes up water: dry it just before weighing."
        )
    yield Remedy(
        "regrind",
        weight - 0.3 * case.is_hot,
        f"{reason} {advice}",
        replace(case.as_run, time_h=hours or case.run.time_h, regrind=True),
    )


def _is_unreacted(case: Case, phase: Finding) -> bool:
    """A reagent, or what it leaves when heated alone."""
    held = phase.amounts.keys() & kept_elements(case.target)
    if "O" in case.target.amounts and len(held) == 1:
        return any(one.elements & kept_elements(case.target) == held for one in case.run.precursors)
    return any(shares(one.amounts) == shares(phase.amounts) for one in case.run.precursors)


def _could_react(case: Case, phases: list[Finding]) -> bool:
    """Whether they hold enough of every element to give the target between them."""
    own = shares(case.target.amounts, kept := sorted(kept_elements(case.target)))
    theirs = [shares(each.amounts, kept) for each in phases]
    main = main_elements(case.target.amounts) & own.keys()
    return len(theirs) > 1 and all(
        max(each[element] for each in theirs) > (1 - _OFF) * own[element] for element in main
    )


def _lacks(case: Case, phases: list[Finding], elements: frozenset[str]) -> bool:
    own = shares(case.target.amounts, kept := sorted(kept_elements(case.target)))
    return bool(phases) and all(
        shares(each.amounts, kept)[element] < (1 - _OFF) * own[element]
        for each in phases
        for element in elements & own.keys()
    )


def _hotter_c(case: Case) -> float | None:
    """Halfway to the usual hottest firing, and at least to where the powder is usually made."""
    if not (fired_c := case.temperature_c) or case.usual.method is Method.MELT:
        return None
    wanted_c = max(fired_c + 50, (fired_c + (case.usual.hottest_c or 0)) / 2, case.forming_c or 0)
    hotter_c = 10 * (min(wanted_c + 5, case.highest_c) // 10)
    return hotter_c if hotter_c >= fired_c + 20 else None


def _cooler_c(case: Case, by_c: float = 50) -> float | None:
    if not (fired_c := case.temperature_c) or case.usual.method is Method.MELT:
        return None
    usual_c = case.usual.hottest_c or fired_c
    return 10 * (min(fired_c - by_c, usual_c, case.highest_c) // 10) if fired_c > 2 * by_c else None
