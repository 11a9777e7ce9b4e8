"""Whether the target can form, and whether the reaction runs downhill."""

from functools import lru_cache

from precursa.chemistry.oxidation import balance_charges
from precursa.chemistry.reactions.practice import Practice
from precursa.energetics.charges import imbalance
from precursa.energetics.hull import substance
from precursa.energetics.plausibility import why_implausible
from precursa.energetics.reaction import starting_energy_ev
from precursa.energetics.table import ZERO_C_K, table
from precursa.knowledge.gases import AIR, USUAL_GAS, Atmosphere
from precursa.knowledge.thresholds import threshold
from precursa.procedure.firing import Firing
from precursa.procedure.profile.max_temperature import reacting_temperature_k
from precursa.procedure.profile.route import Profile
from precursa.procedure.profile.target import TargetProfile
from precursa.procedure.rules.rule import Kind, firing_rule, set_rule
from precursa.procedure.rules.traits import HOT_ENOUGH_K, UPHILL_EV, Trait

_OWN_HEIGHT_EV = threshold("own_height_ev_per_atom")
_COOLEST_K = 500  # of the table of energies


@firing_rule("implausible-formula", Kind.INFEASIBLE)
def is_an_implausible_formula(profile: Profile, firing: Firing) -> str | None:
    """The formula cannot be a compound, and is likelier a typing error: BaTiO33."""
    return why_implausible(profile.target.formula)


@set_rule("too-much-oxygen", Kind.INFEASIBLE, Trait.GASES_MATTER)
def cannot_bind_its_oxygen(profile: Profile) -> str | None:
    """The target is unreported, has more oxygen than its cations can bind, and is far above the hull: LaMgO3.

    The gas of a reagent could hide that in the energy of the reaction.
    """
    if _sheds_oxygen(profile.target):
        return "the target has more oxygen than its cations can bind, and no firing keeps it"
    return None


@set_rule("uphill", Kind.INFEASIBLE, Trait.MAY_BE_UPHILL)
def is_uphill(profile: Profile) -> str | None:
    """The reaction is far uphill in its usual gas, as hot as the target allows: BaCO3 for BaO2."""
    target = profile.target
    # With no gas, the reagents are themselves a mixture that lies on or above the hull.
    if not profile.released or not profile.moles or isinstance(profile.balance, Practice) or not _has_energies(target):
        return None
    if profile.exchange.flows.keys() == {"H2"} and not target.has_oxygen and "H" not in target.amounts:
        return None  # a hydride gives its H2 to a stream of argon, or to the arc, whatever the target melts at
    temperature_k, end_ev = _as_hot_as_may_be(target)
    oxygen_bar = USUAL_GAS[profile.usual_gas.atmosphere].oxygen_bar
    if profile.exchange.takes_up_oxygen:  # out of air it only burns an organic part, which in truth chars
        oxygen_bar = max(oxygen_bar, AIR.oxygen_bar)
    start_ev = starting_energy_ev(profile.moles, profile.released, temperature_k, oxygen_bar)
    if start_ev is None:
        return None
    uphill_ev = (end_ev - start_ev) / target.atoms
    return f"the reaction is uphill by {uphill_ev:.2f} eV for each atom" if uphill_ev > UPHILL_EV else None


@lru_cache(maxsize=4096)
def _sheds_oxygen(target: TargetProfile) -> bool:
    amounts = target.amounts
    if not target.has_oxygen or imbalance(amounts).charge >= 0 or table().lacks(amounts):
        return False
    listed = table().find(amounts)
    return listed is not None and not listed.known and listed.above_hull_ev > UPHILL_EV


def _has_energies(target: TargetProfile) -> bool:
    """Lu stands in for Yb in the table, but has nothing like Yb(II)."""
    if table().lacks(target.amounts):
        return False
    has_stand_in = not target.amounts.keys().isdisjoint(table().stand_ins)
    return not has_stand_in or Atmosphere.AIR in target.tolerance.atmospheres


@lru_cache(maxsize=4096)
def _as_hot_as_may_be(target: TargetProfile) -> tuple[float, float]:
    """The temperature in kelvin at which routes are judged, and the energy of the target there.

    How far a target lies above the hull is the same for every route, and is for its `stability` to say. So only a
    little of it counts, lest a poor energy for a real phase leave it with no route.
    """
    hottest_k = max(reacting_temperature_k(target.formula), HOT_ENOUGH_K)
    hottest_k = min(hottest_k, target.max_temperature.temperature_c + ZERO_C_K)
    temperature_k = max(100 * round(hottest_k / 100), _COOLEST_K)

    made = substance(target.amounts)
    on_hull_ev = made.lowest_ev(temperature_k)
    if not made.listed or target.beyond_a_furnace:
        return temperature_k, on_hull_ev
    own_ev = made.energy_ev(temperature_k)
    if target.has_oxygen and balance_charges(target.formula).surplus > 0:
        return temperature_k, own_ev  # the hull would hide the cost of its extra oxygen by giving it off again
    return temperature_k, min(own_ev, on_hull_ev + _OWN_HEIGHT_EV * target.atoms)
