"""How far downhill a reaction runs as it is fired: at its temperature, with each gas at its pressure in the furnace."""

from collections.abc import Mapping
from functools import lru_cache

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import ammonium, nitrate
from precursa.energetics.hull import oxygen_ev, substance
from precursa.energetics.table import ZERO_C_K, table
from precursa.knowledge.gases import USUAL_GAS
from precursa.knowledge.thresholds import threshold

OXYGEN_BAR = {atmosphere.value: gas.oxygen_bar for atmosphere, gas in USUAL_GAS.items()}
SWEPT_BAR = threshold("swept_gas_bar")
_WRONG_STRUCTURE_EV = threshold("wrong_structure_ev_per_atom")
_STEP_K = 25  # temperatures are rounded to this, so that hulls and the energies of reagents can be reused


def driving_force_ev(
    target: Formula,
    moles: Mapping[Reagent, float],
    released: Mapping[str, float],
    temperature_c: float,
    atmosphere: str,
) -> float | None:
    """The Gibbs energy of the reaction in eV per atom of the target, negative if downhill; None if it is not known.

    Args:
        target: The product. If the table has no sound energy for it, it takes that of the convex hull.
        moles: Of each reagent, per mole of the target.
        released: The moles of each gas that is given off, per mole of the target; negative if it is taken up.
        temperature_c: The temperature of the firing.
        atmosphere: Air, oxygen, inert, reducing or sealed.
    """
    temperature_k = _STEP_K * round((temperature_c + ZERO_C_K) / _STEP_K)
    start_ev = starting_energy_ev(moles, released, temperature_k, OXYGEN_BAR[atmosphere])
    end_ev = _target_ev(target.anhydrous(), temperature_k)
    if start_ev is None or end_ev is None:
        return None
    return (end_ev - start_ev) / sum(target.amounts.values())


def starting_energy_ev(
    moles: Mapping[Reagent, float], released: Mapping[str, float], temperature_k: float, oxygen_bar: float
) -> float | None:
    """The Gibbs energy of the reagents and the gases taken up, less that of the gases given off.

    `moles` and `released` are as for `driving_force_ev`. The result is None if any energy is not known.
    """
    total_ev = 0.0
    for reagent, amount in moles.items():
        unit_ev = reagent_ev(reagent, temperature_k)
        if unit_ev is None:
            return None
        total_ev += amount * unit_ev
    for gas, amount in released.items():
        is_given_off = amount > 0
        molecule_ev = _gas_ev(gas, is_given_off, temperature_k, oxygen_bar)
        if molecule_ev is None:
            return None
        if is_given_off and gas == "NH3" and "NO2" in released and any(_is_ammonium_nitrate(one) for one in moles):
            molecule_ev = min(molecule_ev, _burnt_ammonia_ev(temperature_k, oxygen_bar))
        total_ev -= amount * molecule_ev
    return total_ev


@lru_cache(maxsize=16384)
def reagent_ev(reagent: Reagent, temperature_k: float) -> float | None:
    """The Gibbs energy of a formula unit. A reagent that decomposes below this temperature counts as its products."""
    if table().lacks(reagent.amounts):
        return None
    energies = substance(reagent.amounts)
    own_ev = energies.energy_ev(temperature_k)
    if GAS_FORMING.isdisjoint(reagent.elements - {"O"}):
        return own_ev
    return min(own_ev, energies.lowest_ev(temperature_k))


def _is_ammonium_nitrate(reagent: Reagent) -> bool:
    """Whether its nitrate takes its ammonium to N2 and water, as in (NH4)2Ce(NO3)6."""
    return bool(ammonium(reagent.amounts) and nitrate(reagent.amounts))


def _burnt_ammonia_ev(temperature_k: float, oxygen_bar: float) -> float:
    """The chemical potential of NH3 that leaves as N2 and water."""
    water_ev = table().gas_ev("H2O", temperature_k, SWEPT_BAR) or 0.0
    return 1.5 * (water_ev - oxygen_ev(temperature_k, oxygen_bar))


@lru_cache(maxsize=4096)
def _gas_ev(gas: str, is_given_off: bool, temperature_k: float, oxygen_bar: float) -> float | None:
    """The chemical potential of one molecule in the furnace."""
    if gas == "O2":
        return table().gas_ev(gas, temperature_k, oxygen_bar)
    if not is_given_off or gas == "S":
        return table().gas_ev(gas, temperature_k)
    molecule_ev = table().gas_ev(gas, temperature_k, SWEPT_BAR)
    if molecule_ev is None:
        return None
    # When hot, these two decompose into their elements.
    if gas == "NO2":
        return min(molecule_ev, 2 * oxygen_ev(temperature_k, oxygen_bar))
    if gas == "NH3":
        return min(molecule_ev, 0)
    return molecule_ev


@lru_cache(maxsize=1024)
def _target_ev(target: Formula, temperature_k: float) -> float | None:
    if table().lacks(target.amounts):
        return None
    energies = substance(target.amounts)
    listed = energies.listed
    if listed and listed.known and listed.above_hull_ev > _WRONG_STRUCTURE_EV:
        return energies.lowest_ev(temperature_k)
    return energies.energy_ev(temperature_k)
