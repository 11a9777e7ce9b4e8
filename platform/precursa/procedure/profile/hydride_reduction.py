"""Tells a set in which a hydride takes a little oxygen out of an oxide, too cool for its cations to move."""

from collections.abc import Sequence
from math import isclose

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.reactions.equations import ROUNDING
from precursa.knowledge.elements import element_class
from precursa.knowledge.thresholds import threshold
from precursa.procedure.profile.reagent import ReagentProfile
from precursa.procedure.profile.target import TargetProfile
from precursa.procedure.profile.tolerance import TOXIC_VOLATILE_OXIDES

EASILY_REDUCED = element_class("easily_reduced_by_hydrides")
REDUCED_BY_HYDRIDES = element_class("reduced_by_hydrides")
_LEAST_OXYGEN_KEPT = threshold("oxygen_kept_in_hydride_reduction")


def reducing_hydride(target: TargetProfile, reagents: Sequence[ReagentProfile]) -> ReagentProfile | None:
    """The hydride, if the set is one of those and a parent oxide of the target."""
    if len(reagents) != 2:
        return None
    for hydride, parent in (reagents, reversed(reagents)):
        if hydride.is_reducing_hydride and is_parent_oxide(parent, target):
            return hydride
    return None


def is_parent_oxide(one: ReagentProfile, target: TargetProfile) -> bool:
    """Whether the reagent has the target's cations, and a little more oxygen that a hydride can take."""
    cations = one.elements - {"O"}
    if not target.has_oxygen or "O" not in one.elements or cations != target.amounts.keys() - {"O", "H"}:
        return False
    if cations & (GAS_FORMING | TOXIC_VOLATILE_OXIDES) or cations.isdisjoint(REDUCED_BY_HYDRIDES):
        return False
    if cations <= EASILY_REDUCED:
        return False  # with no other cation to hold it together, such an oxide goes straight to the metal
    parent = one.reagent.amounts
    scales = [parent[cation] / target.amounts[cation] for cation in sorted(cations)]
    oxygen_kept = target.amounts["O"] / parent["O"] * scales[0]
    return isclose(min(scales), max(scales), rel_tol=ROUNDING) and _LEAST_OXYGEN_KEPT <= oxygen_kept < 1
