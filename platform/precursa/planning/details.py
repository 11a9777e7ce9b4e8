"""What turns a ranked set into something to act on: reaction, masses, firing, energetics, precedents, objections."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.balancing import Balance, balance_moles
from precursa.chemistry.reagents.identity import Reagent, by_name, reagent
from precursa.energetics.table import table
from precursa.errors import InputError
from precursa.planning.evidence import EvidenceSource
from precursa.planning.plans import Plan, plan_each
from precursa.planning.results import Precedent, Route
from precursa.procedure.check import dangers
from precursa.procedure.firing import Conditions, Method
from precursa.procedure.profile.route import Profile
from precursa.procedure.render.summary import summary
from precursa.procedure.types import Batch

NET_EQUATION = "The equation is the net change of what is weighed. In the reduction, CaH2 takes the oxygen, as CaO."

AnyRoute = TypeVar("AnyRoute", bound=Route)
Ratio = Mapping[Reagent, tuple[str, float]]  # the relative moles of reagents, each with the label that it was given by


class Balanced(NamedTuple):
    balance: Balance | None
    why_not: str | None = None


def with_details(
    routes: Sequence[tuple[Formula, AnyRoute, Batch]], ratio: Mapping[str, float], source: EvidenceSource
) -> list[AnyRoute]:
    """Each route with all its details, for its target and its batch. `ratio` is the option of that name."""
    ratios = by_reagent(ratio)
    sets = [(target, by_name(route.reagents)) for target, route, _ in routes]
    balanced = [balance_of(target, reagents, ratios) for target, reagents in sets]
    profiles = []
    for (target, reagents), (_, _, batch), (balance, _) in zip(sets, routes, balanced, strict=True):
        profiles.append(Profile(target, reagents, balance, batch))
    plans = plan_each(profiles, source.about(sets), [route.wish for _, route, _ in routes])

    detailed, precedents = [], source.precedents
    for (target, route, _), plan, (_, why_no_masses) in zip(routes, plans, balanced, strict=True):
        cited = precedents.nearest(target, plan.profile.plain_reagents) if precedents else ()
        detailed.append(_detailed(route, plan, why_no_masses, cited))
    return detailed


def by_reagent(ratio: Mapping[str, float]) -> Ratio:
    return {reagent(label): (label, share) for label, share in ratio.items()}


def balance_of(target: Formula, reagents: Sequence[Reagent], ratios: Ratio) -> Balanced:
    if target.unknown:
        return Balanced(None, f"the amount of {', '.join(sorted(target.unknown))} is not given")
    shares = dict(ratios[one] for one in reagents if one in ratios) if ratios else {}
    if len(shares) == 1:  # it is meant for another route
        shares = {}
    try:
        return Balanced(balance_moles(target, reagents, shares))
    except InputError as error:
        return Balanced(None, str(error))


def _detailed(route: AnyRoute, plan: Plan, why_no_masses: str | None, precedents: tuple[Precedent, ...]) -> AnyRoute:
    profile, firing = plan.profile, plan.firing
    conditions, sheet, notes = firing.conditions, firing.weighing.sheet, firing.weighing.notes
    # Ranking has removed every set with a danger, so one that is found now comes from the user's ratio or additives.
    found = dangers(plan.objections)
    if found:
        conditions = Conditions(conditions.gas, conditions.gas_reason, note=f"No temperature is given. {found[0].text}")
        if sheet and (unsafe := [danger for danger in found if danger.is_unsafe]):
            sheet, why_no_masses = None, unsafe[0].reason
    if why_no_masses:
        notes = (f"No masses: {why_no_masses}.",)
    if lacking := table().lacks(profile.target.amounts):
        notes += (f"Not checked by energy: the table has no phases of {', '.join(lacking)}.",)
    if profile.balance and conditions.method is Method.HYDRIDE_REDUCTION:
        notes += (NET_EQUATION,)
    return replace(
        route,
        reagents=tuple(profile.plain_reagents),
        reaction=profile.balance.reaction() if profile.balance else None,
        sheet=sheet,
        temperature=summary(conditions),
        suggested_excess=firing.weighing.suggested_excess,
        energetics=plan.energetics,
        precedents=precedents,
        objections=plan.objections,
        notes=notes,
        firing=None if found else firing,
    )
