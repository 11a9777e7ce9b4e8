"""Remedies for too much heat, and for a reaction that has not gone to the end."""

from collections.abc import Iterator
from dataclasses import replace

from precursa.chemistry.reactions.feasibility import kept_elements
from precursa.chemistry.reagents.choosing import HYGROSCOPIC
from precursa.chemistry.wording import listed
from precursa.planning.advice.case import Case, Remedy, named
from precursa.planning.advice.dead_ends import MOSTLY_SPENT, force_spent
from precursa.planning.advice.findings import Finding, Sign, main_elements, shares
from precursa.planning.advice.gases import reduced, solid_state_phases
from precursa.procedure.methods import Method

OFF = 0.06  # relative difference in an element's share that makes a phase rich or poor in it


def overheated(case: Case) -> Iterator[Remedy]:
    fired_c, phases = case.run.temperature_c, solid_state_phases(case)
    if not (cooler_c := cooler_firing_c(case, 100 if case.shows(Sign.MELTED) else 50)):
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


def unfinished(case: Case) -> Iterator[Remedy]:
    """Reagents and intermediates that would react if they met, or had the heat."""
    if case.shows(Sign.MELTED) and case.usual.method is not Method.MELT:
        return
    phases = solid_state_phases(case)
    left = [each for each in phases if is_unreacted(case, each)]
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
            f" If it stays, the batch is short of {listed(damp)}, which takes up water: dry it just before weighing."
        )
    yield Remedy(
        "regrind",
        weight - 0.3 * case.is_hot,
        f"{reason} {advice}",
        replace(case.as_run, time_h=hours or case.run.time_h, regrind=True),
    )


def is_unreacted(case: Case, phase: Finding) -> bool:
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
    return len(theirs) > 1 and all(max(each[element] for each in theirs) > (1 - OFF) * own[element] for element in main)


def _lacks(case: Case, phases: list[Finding], elements: frozenset[str]) -> bool:
    own = shares(case.target.amounts, kept := sorted(kept_elements(case.target)))
    return bool(phases) and all(
        shares(each.amounts, kept)[element] < (1 - OFF) * own[element]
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


def cooler_firing_c(case: Case, by_c: float = 50) -> float | None:
    if not (fired_c := case.temperature_c) or case.usual.method is Method.MELT:
        return None
    usual_c = case.usual.hottest_c or fired_c
    return 10 * (min(fired_c - by_c, usual_c, case.highest_c) // 10) if fired_c > 2 * by_c else None
