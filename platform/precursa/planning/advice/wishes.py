"""A run or a remedy is only a wish. This finds how much of one `check` lets through."""

from dataclasses import replace
from typing import NamedTuple

from precursa.corpus.recipe import Recipe
from precursa.knowledge.gases import Atmosphere
from precursa.procedure.check import check, dangers
from precursa.procedure.choose.firing import choose
from precursa.procedure.choose.limits import vessel_limits_passed
from precursa.procedure.firing import Firing
from precursa.procedure.profile.route import Profile
from precursa.procedure.types import Evidence, Objection, Wish


class Granted(NamedTuple):
    wish: Wish
    firing: Firing
    overruled_by: Objection | None  # the danger of the wish as it was, if some of it had to go


def wish_of(run: Recipe) -> Wish:
    """The conditions of a run, as they are on record."""
    atmosphere = Atmosphere(run.atmosphere) if run.atmosphere else None
    return Wish(run.temperature_c, run.time_h, atmosphere, excess=dict(run.excess), has_worked=run.worked)


def granted(profile: Profile, evidence: Evidence, wish: Wish) -> Granted | Objection:
    """The nearest wish whose firing meets no danger, or else the danger that even the usual firing meets.

    The temperature is first lowered to what the vessel stands. Then the gas is given up, and last all the conditions.
    """
    in_usual_gas = replace(wish, atmosphere=None, gas=None)
    overruled_by = None
    for attempt in (wish, in_usual_gas, replace(in_usual_gas, temperature_c=None, time_h=None)):
        firing = choose(profile, evidence, attempt)
        found = dangers(check(profile, firing))
        overruled_by = overruled_by or next(iter(found), None)
        passed = [limit for _, limit in vessel_limits_passed(profile.target, firing)]
        limit = min(passed, key=lambda limit: limit.firing_c, default=None)
        if limit and attempt.temperature_c and attempt.temperature_c > limit.firing_c:
            note = f"Held at {limit.firing_c:g} °C: {limit.reason}. Go hotter only in a vessel that is made for it."
            attempt = replace(attempt, temperature_c=limit.firing_c, temperature_note=note)
            firing = choose(profile, evidence, attempt)
            found = dangers(check(profile, firing))
        if not found:
            return Granted(attempt, firing, overruled_by)
    return found[0]
