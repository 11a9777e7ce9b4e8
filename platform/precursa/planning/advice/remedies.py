"""From the phases that a firing left to the changes that could remove them, with the same reagents."""

import re
from dataclasses import replace
from typing import NamedTuple

from precursa.planning.advice.case import Case, Change, Remedy, named
from precursa.planning.advice.composition import contamination, off_composition
from precursa.planning.advice.gases import gas_remedies
from precursa.planning.advice.heat import overheated, unfinished
from precursa.planning.advice.wishes import Granted, granted
from precursa.procedure.render.changes import changes_in_words
from precursa.procedure.types import NO_WISH, Wish

_DIAGNOSES = (gas_remedies, contamination, off_composition, overheated, unfinished)


class NextFiring(NamedTuple):
    """A remedy that `check` lets through, in words that are rendered from its firing."""

    change: Change
    weight: float
    reason: str
    wish: Wish


def next_firings(case: Case) -> list[NextFiring]:
    """The best of each kind, best first. There are none for reagents that cannot work in any firing."""
    if why := case.profile.target.beyond_a_furnace:
        remedies = [Remedy("atmosphere", 1.6, why, NO_WISH, tip="Follow the procedure that is given.")]
    else:
        remedies = [remedy for diagnosis in _DIAGNOSES for remedy in diagnosis(case)]
    best: dict[Change, NextFiring] = {}
    for remedy in sorted(remedies, key=lambda remedy: -remedy.weight):
        if remedy.change not in best and (found := _checked(case, remedy)):
            best[remedy.change] = found
    if best:
        return list(best.values())

    cause = f"No rule explains {named(case.findings) if case.findings else 'this'}."
    tip = "Check the pattern, and start from fresh reagents."
    last_resort = _checked(case, Remedy("regrind", 0.2, cause, replace(case.as_run, extra_regrind=True), tip))
    return [last_resort] if last_resort else []


def _checked(case: Case, remedy: Remedy) -> NextFiring | None:
    """None if no firing can be had, if the remedy's own gas is refused, or if nothing of it is left to do."""
    found = granted(case.profile, case.evidence, remedy.wish)
    if not isinstance(found, Granted) or remedy.wish.gas not in (None, found.firing.conditions.gas):
        return None
    changes = changes_in_words(case.as_fired, found.firing)
    if remedy.change not in changes and not remedy.tip:
        return None
    main_first = sorted(changes, key=lambda kind: kind != remedy.change)
    sentences = [_capitalised(remedy.cause), *(changes[kind] for kind in main_first), remedy.tip]
    return NextFiring(remedy.change, remedy.weight, " ".join(filter(None, sentences)), found.wish)


def _capitalised(cause: str) -> str:
    """It may begin with a word of the user's, such as pyrochlore, but γ-Al2O3 stays as it is."""
    return re.sub(r"^[a-z](?=[a-z]{2})", lambda first: first[0].upper(), cause)
