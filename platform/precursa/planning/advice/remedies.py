"""From the phases that a firing left to the changes that could remove them, with the same reagents."""

import re
from dataclasses import replace

from precursa.chemistry.wording import listed
from precursa.energetics.reach import beyond_a_furnace
from precursa.planning.advice.case import Case, Remedy, named
from precursa.planning.advice.composition import contamination, off_composition
from precursa.planning.advice.gases import gas_remedies
from precursa.planning.advice.heat import overheated, unfinished
from precursa.planning.conditions import Conditions


def remedies(case: Case) -> list[Remedy]:
    """The best of each kind, best first."""
    if why := beyond_a_furnace(case.target):
        return [Remedy("atmosphere", 1.6, why, Conditions())]
    rules = (gas_remedies, contamination, off_composition, overheated, unfinished)
    best: dict[str, Remedy] = {}
    for remedy in sorted((each for rule in rules for each in rule(case)), key=lambda each: -each.weight):
        best.setdefault(remedy.change, remedy)
    if not best:
        reason = f"No rule explains {named(case.findings) or 'this'}. Check the pattern, then start from fresh reagents"
        best["regrind"] = Remedy("regrind", 0.2, f"{reason} and regrind once more.", replace(case.as_run, regrind=True))
    return [replace(each, reason=_opening(each.reason) + _also(case, each)) for each in best.values()]


def _opening(reason: str) -> str:
    """It may begin with a word of the user's, such as pyrochlore, but γ-Al2O3 stays as it is."""
    return re.sub(r"^[a-z](?=[a-z]{2})", lambda first: first[0].upper(), reason)


def _also(case: Case, remedy: Remedy) -> str:
    """What else differs from the run, since it could not have worked."""
    run, new = case.run, remedy.conditions
    changed = ["temperature"] * bool(run.temperature_c and not new.temperature_c)
    changed += ["atmosphere"] * bool(run.atmosphere and not new.atmosphere and remedy.change != "atmosphere")
    return f" Use the usual {listed(changed)} as well." if changed else ""
