"""Oxides that would take up oxygen from air. Charge balance says which to ask about, and the convex hull answers."""

from collections.abc import Mapping
from math import exp
from typing import NamedTuple

from precursa.chemistry.elements import ALKALI
from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import NETWORK_FORMERS, Charges
from precursa.energetics.oxygen import oxygen_gain_ev, oxygen_held
from precursa.energetics.reach import beyond_a_furnace
from precursa.energetics.table import BOLTZMANN_EV_K, table
from precursa.knowledge.elements import element_class
from precursa.knowledge.gases import AIR, ARGON, HYDROGEN_IN_ARGON, MOIST_HYDROGEN, Atmosphere, Gas
from precursa.knowledge.thresholds import threshold
from precursa.procedure.profile.composition import DOPANT_SHARE, atoms_among, cation_share
from precursa.procedure.profile.max_temperature import reacting_temperature_k
from precursa.procedure.profile.phosphors import ACTIVATORS
from precursa.procedure.profile.survival import GasTolerance

REAL_SHIFT = threshold("real_shift_of_state")
REAL_DEFICIT = threshold("real_deficit_per_oxygen")
NEARLY_AIR_BAR = threshold("nearly_air_bar")

_NEVER_LOW_IN_AIR = element_class("never_low_in_air")
_ONE_STATE_LOW_IN_AIR = element_class("one_state_low_in_air")
_METAL_RICH = threshold("metal_rich_deficit_per_oxygen")
_SAME_OXYGEN = threshold("same_oxygen_share")
_MARGIN_IN_AIR_K = threshold("margin_in_air_k")
_ALKALI_RICH = threshold("alkali_rich_share")
_ARGON_REACHES_EV = threshold("argon_reaches_ev_per_atom")
_HYDROGEN_REACHES_EV = threshold("hydrogen_reaches_ev_per_atom")
_NOMINAL_REACHES_EV = threshold("hydrogen_reaches_nominal_ev_per_atom")
_WATER_IN_DRY_HYDROGEN = threshold("water_in_dry_hydrogen")
_MOIST_HYDROGEN_BAR = (
    threshold("moistest_hydrogen_oxygen_bar"),
    MOIST_HYDROGEN.oxygen_bar,
    threshold("driest_moist_hydrogen_oxygen_bar"),
)


class LowState(NamedTuple):
    """What charge balance says of a reduced oxide."""

    cause: str
    is_metal_rich: bool = False  # no oxidation state is low enough for it


def low_state(oxide: Formula, charges: Charges) -> LowState | None:
    """None unless the oxide really has less oxygen than air would give it, and is not just written carelessly."""
    amounts, deficit = oxide.amounts, charges.deficit
    if deficit <= 1e-9 or deficit <= atoms_among(amounts, _ONE_STATE_LOW_IN_AIR) + 1e-9:
        return None
    has_exact_oxygen = not NETWORK_FORMERS.isdisjoint(amounts)
    if "O" in oxide.unknown and not has_exact_oxygen:
        return None

    ions = [ion for ion in charges.reducible if ion not in ACTIVATORS or cation_share(oxide, ion) >= DOPANT_SHARE]
    if deficit > sum((charges.reducible[ion] - 0.9) * amounts[ion] for ion in ions):  # more than all of them at +1
        if deficit < _METAL_RICH * amounts["O"]:
            return None
        return LowState("it is richer in metal than an ordinary oxide", is_metal_rich=True)

    ion_atoms = atoms_among(amounts, ions)
    if deficit < REAL_SHIFT * ion_atoms:
        return None
    if not has_exact_oxygen:
        are_dopants = sum(cation_share(oxide, ion) for ion in ions) < DOPANT_SHARE
        if are_dopants or deficit < REAL_DEFICIT * amounts["O"]:
            return None
    if len(ions) == 1 and not oxide.unknown:
        state = charges.reducible[ions[0]] - deficit / ion_atoms
        return LowState(f"charge balance puts {ions[0]} at +{round(state, 1):g}")
    return LowState(f"charge balance needs {' or '.join(ions)} in a low state")


def of_a_reduced_oxide(oxide: Formula, charges: Charges) -> GasTolerance | None:
    low = low_state(oxide, charges)
    if low is None:
        return None
    reason, amounts = f"{low.cause}, which air would oxidise", charges.amounts
    airless = Atmosphere.INERT, Atmosphere.SEALED
    is_reactive = is_alkali_rich(oxide) or low.is_metal_rich
    out_of_reach = GasTolerance(airless, reason, reducing_gas=None, reacts_with_co2_and_steam=is_reactive)
    if table().lacks(amounts) or not amounts.keys().isdisjoint(table().stand_ins):  # so energies cannot say
        if low.is_metal_rich or charges.reducible.keys() <= table().stand_ins.keys():
            return out_of_reach
        return GasTolerance((*airless, Atmosphere.REDUCING), reason, reducing_gas=HYDROGEN_IN_ARGON)

    temperature_k = reacting_temperature_k(oxide)
    if _survives_air(charges, temperature_k):
        reason = f"{low.cause}, which only just survives air at the firing temperature"
        return GasTolerance((Atmosphere.AIR, Atmosphere.INERT, Atmosphere.OXYGEN), reason)
    gas = _mildest_reducing_gas(oxide, amounts, temperature_k)
    if gas is None:
        return out_of_reach
    return GasTolerance(airless if gas == ARGON else (*airless, Atmosphere.REDUCING), reason, reducing_gas=gas)


def may_resist_hydrogen(oxide: Formula) -> bool:
    """Whether a reduced oxide may be one that no gas takes its reagents to. Any phosphate can be reached."""
    if "P" in oxide.amounts:
        return False
    if is_alkali_rich(oxide):
        return True
    phase = table().find(oxide.amounts)
    return phase is not None and phase.known


def is_alkali_rich(oxide: Formula) -> bool:
    """Whether most of the cations that bind oxygen, as gold does not, are alkali metals."""
    amounts = oxide.amounts
    if "P" in amounts or ALKALI.isdisjoint(amounts):
        return False
    alkali = sum(cation_share(oxide, element) for element in ALKALI.intersection(amounts))
    return alkali > _ALKALI_RICH * (1 - cation_share(oxide, "Au"))


def _survives_air(charges: Charges, temperature_k: int) -> bool:
    amounts = charges.amounts
    low_ions = charges.reducible.keys() - {"Cr"}  # which the others leave at +3
    if charges.free_carbon or (low_ions and low_ions <= _NEVER_LOW_IN_AIR):
        return False
    if "Mn" in amounts:  # the computed energies favour its high oxides
        held = oxygen_held(amounts, temperature_k, NEARLY_AIR_BAR)
    else:
        held = oxygen_held(amounts, temperature_k - _MARGIN_IN_AIR_K, AIR.oxygen_bar)
    return held <= amounts["O"] * (1 + _SAME_OXYGEN)


def _mildest_reducing_gas(oxide: Formula, amounts: Mapping[str, float], temperature_k: int) -> Gas | None:
    def is_reached(pressures_bar: tuple[float, ...], within_ev: float) -> bool:
        return any(oxygen_gain_ev(amounts, temperature_k, bar) < within_ev for bar in pressures_bar)

    # The computed energies favour Eu(II) too much. In truth it takes hydrogen, and a partner as in EuTiO3.
    if cation_share(oxide, "Eu") > 0.9:
        return None
    if "Eu" not in amounts and is_reached((ARGON.oxygen_bar,), _ARGON_REACHES_EV):
        return ARGON
    if is_alkali_rich(oxide):
        return None  # the water that hydrogen makes would give the hydroxide
    dry_bar = HYDROGEN_IN_ARGON.oxygen_bar, _oxygen_in_dry_hydrogen_bar(temperature_k)
    if is_reached(dry_bar, _HYDROGEN_REACHES_EV):
        return HYDROGEN_IN_ARGON
    if is_reached(_MOIST_HYDROGEN_BAR, _HYDROGEN_REACHES_EV):
        return MOIST_HYDROGEN

    # No gas holds it. If it is not a known phase either, its oxygen may be nominal, so it is allowed more.
    if may_resist_hydrogen(oxide):
        resists = True
    else:
        resists = "P" not in amounts and not is_reached((*dry_bar, *_MOIST_HYDROGEN_BAR), _NOMINAL_REACHES_EV)
    return None if resists and not beyond_a_furnace(oxide) else HYDROGEN_IN_ARGON


def _oxygen_in_dry_hydrogen_bar(temperature_k: int) -> float:
    """The pressure falls steeply as the gas cools: it is 1e-18 bar at 1450 K, and 1e-22 at 1200."""
    water_ev = table().gas_ev("H2O", temperature_k, _WATER_IN_DRY_HYDROGEN) or 0.0
    return exp(2 * water_ev / (BOLTZMANN_EV_K * temperature_k))
