"""Takes profiles through `choose` and `check`. Suggested routes and sets of the user's own both come through here."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from precursa.chemistry.reagents.identity import Reagent
from precursa.energetics.impurities import likely_impurities, with_leftovers
from precursa.energetics.reaction import driving_force_ev
from precursa.planning.options import WeighOptions
from precursa.planning.results import Energetics
from precursa.procedure.check import check, dangers
from precursa.procedure.choose.firing import choose
from precursa.procedure.firing import Conditions, Firing, Method
from precursa.procedure.profile.route import Profile
from precursa.procedure.types import Batch, Evidence, Objection, Wish


class Plan(NamedTuple):
    profile: Profile
    firing: Firing
    objections: tuple[Objection, ...]
    energetics: Energetics

    @property
    def may_go_ahead(self) -> bool:
        """Whether its steps may be written."""
        return not dangers(self.objections)


def plan_each(profiles: Sequence[Profile], evidence: Sequence[Evidence], wishes: Sequence[Wish]) -> list[Plan]:
    """Each stage goes through all the routes before the next begins, which keeps its code in the CPU's cache."""
    firings = list(map(choose, profiles, evidence, wishes))
    objections = list(map(check, profiles, firings))
    energetics = [_energetics(profile, firing.conditions) for profile, firing in zip(profiles, firings, strict=True)]
    return list(map(Plan, profiles, firings, objections, energetics))


def batch_of(options: WeighOptions, own_forms: Mapping[Reagent, str] | None = None) -> Batch:
    return Batch(
        options.grams,
        options.bottles(),
        own_forms,
        options.required(),
        options.purity,
        options.excess,
        options.auto_excess,
        options.additives,
    )


def _energetics(profile: Profile, conditions: Conditions) -> Energetics:
    target, balance, hottest_c = profile.target.formula, profile.balance, conditions.hottest_c
    impurities = likely_impurities(target, in_air=conditions.gas.is_oxidising)
    # No step runs the equation of a hydride reduction, so its energy says nothing.
    if not balance or not hottest_c or conditions.method is Method.HYDRIDE_REDUCTION:
        return Energetics(None, impurities)
    force_ev = driving_force_ev(
        target, balance.moles, balance.reaction().released, hottest_c, conditions.gas.atmosphere
    )
    if force_ev is None:
        return Energetics(None, impurities)
    return Energetics(round(force_ev, 4), with_leftovers(impurities, target, balance.moles, hottest_c, force_ev))
