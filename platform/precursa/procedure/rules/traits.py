"""Which rules can have anything against a route. Most routes concern none, and need no balance and no convex hull.

A route has the traits of its target and of its reagents, and two more if a sum over its reagents passes a bound. Each
rule names the traits that it needs. Traits are bits, so that ranking can combine them for many sets at once, on arrays.
Nothing is refused here.

The bound on energy: a target's hull lies at or under any mixture of its composition. The reagents, once each has lost
its gas, are such a mixture. So a route is no more uphill than that loss, plus the cost of any oxygen that has to go.
The bound on oxygen: a reaction takes none up if its reagents are no further below their states in air than its target.
"""

from collections.abc import Mapping
from enum import IntFlag, auto
from functools import lru_cache
from math import inf
from typing import NamedTuple

from precursa.chemistry.elements import GAS_FORMING, HALOGENS, STATES
from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import Charges, balance_charges
from precursa.chemistry.reactions.byproducts import LEAK, byproducts
from precursa.chemistry.reactions.equations import oxygen_kept
from precursa.energetics.hull import energy_ev
from precursa.energetics.reaction import starting_energy_ev
from precursa.energetics.table import table
from precursa.knowledge.elements import element_class
from precursa.knowledge.gases import AIR
from precursa.knowledge.thresholds import threshold
from precursa.procedure.profile.composition import atoms_among
from precursa.procedure.profile.hydrolysis import TOXIC_HYDRIDE
from precursa.procedure.profile.phosphors import of_a_low_dopant
from precursa.procedure.profile.reagent import ReagentProfile
from precursa.procedure.profile.reduced_oxides import low_state, may_resist_hydrogen
from precursa.procedure.profile.route import Profile
from precursa.procedure.profile.target import HEAVY_ALKALI, TargetProfile, target_profile
from precursa.procedure.profile.tolerance import TOXIC_VOLATILE_OXIDES, of_other_anions

UPHILL_EV = threshold("uphill_ev_per_atom")
HOT_ENOUGH_K = threshold("usual_reacting_k")
GETTERS = element_class("getters")
NOBLE_OXIDISERS = element_class("oxidising_oxides_and_fluorides")

_OXYGEN_EV = 3.5  # to take an atom of oxygen from the most stable oxides, in air at that temperature
_DEEP_DEFICIT = 0.3  # charge for each oxygen, from which hydrogen may be too weak
_DEEP_DEFICIT_OF_A_PHOSPHATE = 0.4
_SURPLUS = 0.1  # charge for each oxygen, from which the own energy of a listed target, such as a peroxide, counts
_NOT_IN_ORDINARY_OXIDES = TOXIC_VOLATILE_OXIDES | {"C", "H", "N"}
_NOT_IN_A_STREAM_OF_H2 = TOXIC_VOLATILE_OXIDES | TOXIC_HYDRIDE.keys() | element_class("toxic_as_vapour")
_STATE_IN_AIR = {element: -1 if element in HALOGENS else states.in_air[0] for element, states in STATES.items()}


class Trait(IntFlag):
    # Of the target.
    NOT_AN_OXIDE = auto()
    # Of any reagent.
    UNFIT = auto()  # for a procedure
    HOLDS_OXYGEN = auto()
    OXYGEN_FREE = auto()
    CAN_IGNITE = auto()
    FEEDS_A_FIRE = auto()
    OXIDISER = auto()
    NITRATE_OR_OXIDISER = auto()
    BURNS_WITH_NITRATES = auto()
    PYROPHORIC = auto()
    BOILS = auto()
    GIVES_H2 = auto()
    GIVES_OTHER_GAS = auto()
    # Of either, or from a bound.
    GASES_MATTER = auto()
    MAY_BE_UPHILL = auto()
    MAY_TAKE_UP_GAS = auto()  # and if it does, its gases matter


ALL_TRAITS = int(~Trait(0))
GASES_MATTER = int(Trait.GASES_MATTER)  # as plain integers, which are combined twenty times as fast
MAY_BE_UPHILL = int(Trait.MAY_BE_UPHILL)
MAY_TAKE_UP_GAS = int(Trait.MAY_TAKE_UP_GAS)
NO_BOUND_HOLDS = GASES_MATTER | MAY_BE_UPHILL
_BOILS = int(Trait.BOILS)
_OF_A_HAZARDOUS_MIXTURE = int(
    Trait.UNFIT | Trait.CAN_IGNITE | Trait.FEEDS_A_FIRE | Trait.NITRATE_OR_OXIDISER | Trait.BURNS_WITH_NITRATES
)


class TargetBounds(NamedTuple):
    traits: int
    spare_energy_ev: float = 0.0  # what the reagents may cost before the route can be too far uphill
    spare_charge: float = inf  # how far below their states in air they may be, if the target may not survive oxygen
    upset_by: int = int(Trait.PYROPHORIC | Trait.BOILS)  # with a reagent that has any of these traits, no bound holds


class ReagentBounds(NamedTuple):
    """The costs are for each atom of `element`, the reagent's first cation."""

    traits: int
    element: str = "O"
    energy_ev: float = 0.0  # to lose its CO2, water and the like
    charge: float = 0.0  # by which it is below its states in air


_UNUSUAL_OXIDE = TargetBounds(NO_BOUND_HOLDS)


def traits_of(profile: Profile) -> int:
    """The traits of a route."""
    traits = _by_the_bounds(profile)
    if profile.batch.additives or profile.solid_by_products:  # which ranking never sees
        traits |= _OF_A_HAZARDOUS_MIXTURE
    if profile.balance and not profile.is_direct_reaction:
        return traits & ~NO_BOUND_HOLDS  # the rules on gases and energies do not cover it
    return narrowed(profile, traits)


def narrowed(profile: Profile, traits: int) -> int:
    """The traits that the bounds gave, with those that they left open settled by the gases of the reaction."""
    if not profile.target.has_oxygen:
        return traits if traits & NO_BOUND_HOLDS and _may_involve_gas(profile, traits) else traits & ~NO_BOUND_HOLDS
    if traits & MAY_TAKE_UP_GAS and _takes_up_gas(profile):
        return traits | GASES_MATTER
    return traits


def _by_the_bounds(profile: Profile) -> int:
    """`planning/sieve.py` adds up the same bounds on arrays."""
    target = profile.target
    traits, spare_energy_ev, spare_charge, upset_by = _bounds_of_a_profile(target)
    cost_ev = cost_charge = 0.0
    for one in profile.reagents:
        bounds = reagent_bounds(one)
        traits |= bounds.traits
        atoms = target.amounts.get(bounds.element, 1.0)
        cost_ev += atoms * bounds.energy_ev
        cost_charge += atoms * bounds.charge
    if traits & upset_by:
        traits |= NO_BOUND_HOLDS
    if cost_ev > spare_energy_ev:
        traits |= MAY_BE_UPHILL
    if cost_charge > spare_charge:
        traits |= MAY_TAKE_UP_GAS
    return traits


def target_bounds(formula: Formula) -> TargetBounds:
    """`formula` is anhydrous."""
    amounts = formula.amounts
    if "O" not in amounts:
        return _non_oxide_bounds(formula)
    if not _NOT_IN_ORDINARY_OXIDES.isdisjoint(amounts):
        return _UNUSUAL_OXIDE
    charges, oxygen = balance_charges(formula), amounts["O"]
    if _is_unusual(formula, charges):
        return _UNUSUAL_OXIDE

    spare_energy_ev, deficit = UPHILL_EV * sum(amounts.values()), max(charges.deficit, 0)
    is_reduced = deficit > 0 and low_state(formula, charges) is not None
    deep = _DEEP_DEFICIT_OF_A_PHOSPHATE if is_reduced and "P" in amounts else _DEEP_DEFICIT
    if deficit >= deep * oxygen or (is_reduced and may_resist_hydrogen(formula)):
        return _UNUSUAL_OXIDE
    if not is_reduced:
        spare_energy_ev -= deficit / 2 * _OXYGEN_EV
    elif "P" not in amounts:  # its gas takes oxygen more readily than air, and that of a phosphate at no cost
        spare_energy_ev -= deficit / 2 * _OXYGEN_EV / 2
    if is_reduced or of_a_low_dopant(formula, charges):
        return TargetBounds(0, spare_energy_ev, max(_charge_in_air(charges.amounts), 0) + 2 * LEAK * oxygen)
    return TargetBounds(0, spare_energy_ev)


@lru_cache(maxsize=256)
def _bounds_of_a_profile(target: TargetProfile) -> TargetBounds:
    return target_bounds(target.formula)


@lru_cache(maxsize=8192)
def reagent_bounds(one: ReagentProfile) -> ReagentBounds:
    traits = Trait.HOLDS_OXYGEN if "O" in one.elements else Trait.OXYGEN_FREE
    is_noble_compound = not one.is_element and not one.elements.isdisjoint(NOBLE_OXIDISERS)
    is_reducing = one.is_fuel or one.is_electropositive or one.name in GETTERS
    if is_reducing or one.is_strong_oxidiser or (is_noble_compound and "F" in one.elements):
        traits |= Trait.CAN_IGNITE
    can_oxidise = one.is_oxidiser or one.is_nitrate or is_noble_compound or not one.elements.isdisjoint(HALOGENS)
    if can_oxidise or one.is_acidic or one.is_organic:
        traits |= Trait.FEEDS_A_FIRE
    if one.is_too_hazardous or not one.is_known:
        traits |= Trait.UNFIT
    if one.is_nitrate or one.is_oxidiser:
        traits |= Trait.NITRATE_OR_OXIDISER
    if one.burns_with_nitrates:
        traits |= Trait.BURNS_WITH_NITRATES
    if one.is_oxidiser:
        traits |= Trait.OXIDISER
    if one.is_pyrophoric or one.is_hydride or (one.is_gas and one.is_fuel):
        traits |= Trait.PYROPHORIC
    if one.boils_away or one.is_fuming:
        traits |= Trait.BOILS
    if one.elements != one.cations:
        traits |= Trait.GIVES_H2 if one.is_hydride else Trait.GIVES_OTHER_GAS
    if one.is_gas or not one.cations:
        return ReagentBounds(int(traits) | NO_BOUND_HOLDS)

    cations = {element: amount for element, amount in one.reagent.amounts.items() if element in one.cations}
    element, atoms = next(iter(cations.items()))
    cost_ev, cost_charge = _decomposition_ev(one, cations), _charge_below_air(one, cations)
    return ReagentBounds(int(traits), element, max(cost_ev, 0) / atoms, max(cost_charge, 0) / atoms)


def _non_oxide_bounds(target: Formula) -> TargetBounds:
    """An alloy can spare any energy: its reagents give off nothing but H2, which a stream of argon takes away."""
    if not GAS_FORMING.isdisjoint(target.amounts):
        return TargetBounds(int(Trait.NOT_AN_OXIDE) | NO_BOUND_HOLDS)
    upset_by = Trait.GIVES_OTHER_GAS
    if not _NOT_IN_A_STREAM_OF_H2.isdisjoint(target.amounts):
        upset_by |= Trait.GIVES_H2
    return TargetBounds(int(Trait.NOT_AN_OXIDE), spare_energy_ev=inf, upset_by=int(upset_by))


def _may_involve_gas(profile: Profile, traits: int) -> bool:
    """With no gas to come or go, a compound that is not an oxide is sealed or kept under argon, and that is all."""
    elements = profile.target.amounts.keys()
    if "H" in elements or any(one.is_gas or not one.elements <= elements for one in profile.reagents):
        return True
    # A little spare sulfur or halogen is all that can leave, unless the target takes up nitrogen.
    needs_a_tube = traits & _BOILS or not TOXIC_VOLATILE_OXIDES.isdisjoint(elements)
    return bool((needs_a_tube or "N" in elements) and profile.released)


def _takes_up_gas(profile: Profile) -> bool:
    """Two sources of an element can pass the bound on oxygen, and yet be weighed to need none: Fe + Fe2O3."""
    return min(profile.released.values(), default=0) < -LEAK * profile.target.amounts["O"] / 2


def _is_unusual(oxide: Formula, charges: Charges) -> bool:
    """Whether an oxide is of a kind that a rule on gases or energies singles out."""
    amounts = oxide.amounts
    if charges.anions and of_other_anions(oxide, charges.anions):
        return True
    if charges.surplus >= _SURPLUS * amounts["O"] and table().find(amounts):
        return True
    if len(amounts) > 2 and HEAVY_ALKALI.isdisjoint(amounts):
        return False
    target = target_profile(oxide)
    return target.is_caustic or target.is_alkali_oxide or target.is_fragile_higher_oxide


def _charge_in_air(amounts: Mapping[str, float]) -> float:
    return sum([amount * _STATE_IN_AIR[element] for element, amount in amounts.items()])


def _charge_below_air(one: ReagentProfile, cations: Mapping[str, float]) -> float:
    """The charge that a formula unit would make up with oxygen in air."""
    amounts = one.reagent.amounts
    if "Cl" in amounts:
        return 1e9  # it may need the moisture of air, which no bound covers
    if one.is_nitrate or one.is_organic:
        return 0.0  # the one brings its own oxygen, and the other chars where the equation burns it
    oxygen = oxygen_kept(amounts)
    if "C2O4" in one.name:
        oxygen += amounts["C"] / 2  # an oxalate gives CO
    return _charge_in_air(cations) - 2 * oxygen - atoms_among(amounts, HALOGENS)


def _decomposition_ev(one: ReagentProfile, cations: Mapping[str, float]) -> float:
    """The cost of driving off the gases of a formula unit in air."""
    if one.elements - one.cations <= {"O", "F", "Br", "I"}:
        return 0.0
    oxide, moles = Formula.of({**cations, "O": _charge_in_air(cations) / 2}), {one.reagent: 1.0}
    start_ev = starting_energy_ev(moles, byproducts(oxide, moles, 0), HOT_ENOUGH_K, AIR.oxygen_bar)
    end_ev = energy_ev(oxide.amounts, HOT_ENOUGH_K)
    return 0.0 if start_ev is None or end_ev is None else end_ev - start_ev
