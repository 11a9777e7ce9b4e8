"""Remedies for too much heat, and for a reaction that has not gone to the end."""

from collections.abc import Iterator
from dataclasses import replace

from precursa.chemistry.reactions.feasibility import kept_elements
from precursa.chemistry.reagents.choosing import HYGROSCOPIC
from precursa.chemistry.wording import listed
from precursa.corpus.phases import Sign
from precursa.knowledge.thresholds import threshold
from precursa.planning.advice.case import Case, Remedy, named
from precursa.planning.advice.dead_ends import MOSTLY_SPENT, force_spent
from precursa.planning.advice.findings import Finding, main_elements, shares
from precursa.procedure.firing import Method

OFF_SHARE = threshold("off_composition_share")

_STEP_C = threshold("advised_step_c")
_LEAST_STEP_C = threshold("least_advised_step_c")
_SHORTEST_REFIRING_H = threshold("shortest_refiring_h")
_LONGEST_REFIRING_H = threshold("longest_refiring_h")


def overheated(case: Case) -> Iterator[Remedy]:
    fired_c, has_melted = case.run.temperature_c, case.shows(Sign.MELTED)
    cooler_c = cooler_firing_c(case, 2 * _STEP_C if has_melted else _STEP_C)
    if cooler_c is None:
        return
    wish = replace(case.as_run, temperature_c=cooler_c)
    usual = f" Published firings are near {case.usual.hottest_c:g} °C." if fired_c and case.usual.hottest_c else ""
    if has_melted:
        cause = "The batch melted, and what freezes from a melt is seldom the target alone."
        yield Remedy("temperature", 1.4, cause + usual, wish)
    elif fired_c and fired_c > case.limit.temperature_c:
        cause = f"{fired_c:g} °C is above about {case.limit.temperature_c:.0f} °C: {case.limit.reason}."
        yield Remedy("temperature", 1.35, cause + usual, wish)
    elif fired_c and case.is_hot and (phases := _left_by_heat(case)):
        span = case.usual.hottest_span
        is_likely = (span is not None and fired_c > span.high) or _could_react(case, case.solid_state_phases)
        cause = f"At {fired_c:g} °C the target may have formed and then decomposed, leaving {named(phases)}."
        yield Remedy("temperature", 1.15 if is_likely else 0.85, cause + usual, wish)
    elif case.reduced and not case.oxidised:
        yield Remedy("temperature", 0.8, f"Heat drives oxygen out, which leaves {named(case.reduced)}.", wish)


def _left_by_heat(case: Case) -> list[Finding]:
    """The phases that the target could decompose to. Heat gives it no oxygen, so a cooler firing takes none away."""
    if case.oxidised and not case.reduced:
        return [phase for phase in case.solid_state_phases if phase not in case.oxidised]
    return case.phases


def unfinished(case: Case) -> Iterator[Remedy]:
    """Reagents and intermediates that would react if they met, or had the heat."""
    is_melted_on_purpose = case.usual.method is Method.MELT
    if case.shows(Sign.MELTED) and not is_melted_on_purpose:
        return
    phases = case.solid_state_phases
    is_seen = bool(phases) or case.shows(Sign.UNREACTED)
    if not (is_seen or case.shows(Sign.UNIDENTIFIED) or not case.findings or case.is_cold):
        return
    if _could_react(case, phases):
        weight = 0.95
    else:
        weight = 0.8 if is_seen else 0.4
    cause = _why_unfinished(case, phases)

    hotter_c = _hotter_firing_c(case)
    if hotter_c and not case.is_hot and (is_seen or case.is_cold or not case.phases):
        wish = replace(case.as_run, temperature_c=hotter_c)
        fired_c, usual_c = case.run.temperature_c, case.usual.hottest_c
        if fired_c is not None and usual_c and fired_c < usual_c - _STEP_C:
            usual = f"Published firings are near {usual_c:g} °C."
            yield Remedy("temperature", 1.2 if case.is_cold else weight + 0.02, f"{cause} {usual}", wish)
        else:
            yield Remedy("temperature", 1.2 if case.is_cold else weight - 0.15, cause, wish)

    wish = replace(case.as_run, extra_regrind=True)
    if is_melted_on_purpose:
        cause += " What freezes from a melt is uneven."
    else:
        wish = replace(wish, time_h=_refiring_hours(case))
    yield Remedy("regrind", weight - 0.3 if case.is_hot else weight, cause, wish, _tip_on_damp_reagents(case, phases))


def is_unreacted(case: Case, phase: Finding) -> bool:
    """Whether the phase is a reagent, or what one leaves when it is heated alone."""
    kept = kept_elements(case.target)
    held = kept.intersection(phase.amounts)
    if "O" in case.target.amounts and len(held) == 1:
        return any(one.elements & kept == held for one in case.run.precursors)
    return any(shares(one.amounts) == shares(phase.amounts) for one in case.run.precursors)


def cooler_firing_c(case: Case, by_c: float = _STEP_C) -> float | None:
    fired_c = case.temperature_c
    if not fired_c or fired_c <= 2 * by_c or case.usual.method is Method.MELT:
        return None
    return 10 * (min(fired_c - by_c, case.usual.hottest_c or fired_c, case.highest_c) // 10)


def _hotter_firing_c(case: Case) -> float | None:
    """Halfway to the usual hottest firing, and at least to where the powder is usually made."""
    fired_c = case.temperature_c
    if not fired_c or case.usual.method is Method.MELT:
        return None
    halfway_c = (fired_c + (case.usual.hottest_c or 0)) / 2
    wanted_c = max(fired_c + _STEP_C, halfway_c, case.usual.forming_c or 0)
    hotter_c = 10 * (min(wanted_c + 5, case.highest_c) // 10)
    return hotter_c if hotter_c >= fired_c + _LEAST_STEP_C else None


def _refiring_hours(case: Case) -> float:
    """Twice as long as before, within bounds, but no shorter."""
    before_h = case.run.time_h or case.usual.hours or _SHORTEST_REFIRING_H / 2
    doubled_h = min(max(2 * before_h, _SHORTEST_REFIRING_H), _LONGEST_REFIRING_H)
    return round(max(before_h, doubled_h))


def _why_unfinished(case: Case, phases: list[Finding]) -> str:
    unreacted = [phase for phase in phases if is_unreacted(case, phase)]
    intermediates = [phase for phase in phases if phase not in unreacted]
    facts = []
    if unreacted:
        facts.append(f"{named(unreacted)} did not react to the end")
    if intermediates:
        facts.append(f"{named(intermediates)} formed on the way and did not go on")
    if not facts:
        return "The reaction may not have gone to the end."
    cause = f"{', and '.join(facts)}."
    spent = force_spent(intermediates[0], case.target, case.run.precursors) if intermediates else None
    if spent and spent >= MOSTLY_SPENT:
        most = "nearly all" if spent > 0.9 else "most"
        cause += f" Forming {intermediates[0].name} uses up {most} of the driving force, so the last step is slow."
    return cause


def _tip_on_damp_reagents(case: Case, phases: list[Finding]) -> str:
    damp = [one.name for one in case.run.precursors if one.name in HYGROSCOPIC and _lack(case, phases, one.elements)]
    if not damp:
        return ""
    return f"If it stays, the batch is short of {listed(damp)}, which takes up water: dry it just before weighing."


def _could_react(case: Case, phases: list[Finding]) -> bool:
    """Whether the phases hold enough of every element to give the target between them."""
    if len(phases) < 2:
        return False
    kept = sorted(kept_elements(case.target))
    own, theirs = shares(case.target.amounts, kept), [shares(phase.amounts, kept) for phase in phases]
    main = main_elements(case.target.amounts) & own.keys()
    return all(max(each[element] for each in theirs) > (1 - OFF_SHARE) * own[element] for element in main)


def _lack(case: Case, phases: list[Finding], elements: frozenset[str]) -> bool:
    """Whether there are phases, and all are poorer in these elements than the target."""
    kept = sorted(kept_elements(case.target))
    own, theirs = shares(case.target.amounts, kept), [shares(phase.amounts, kept) for phase in phases]
    counted = elements & own.keys()
    return bool(theirs) and all(
        each[element] < (1 - OFF_SHARE) * own[element] for each in theirs for element in counted
    )
