"""How far downhill a reaction runs as it is fired: at its temperature, with each gas at its pressure in the furnace."""

from collections.abc import Mapping
from functools import lru_cache

from precursa.chemistry.elements import VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import ammonium, nitrate
from precursa.energetics.hull import energy_ev, oxygen_ev, substance
from precursa.energetics.table import ZERO_C_K, table

# Argon holds some oxygen, and hydrogen some water. A sealed tube exchanges none, so its entry hardly counts.
OXYGEN_BAR = {"oxygen": 1.0, "air": 0.21, "inert": 1e-5, "sealed": 1e-5, "reducing": 1e-18}
SWEPT_BAR = 4e-4  # of a gas that is given off: the CO2 of air, and as little of any other
_POOR_EV = 0.3  # per atom: a real phase that is listed so far above the hull was computed with a wrong structure
_STEP_K = 25  # temperatures are rounded to this, so that hulls and the energies of reagents can be reused


def driving_force_ev(
    target: Formula,
    moles: Mapping[Reagent, float],
    released: Mapping[str, float],
    temperature_c: float,
    atmosphere: str,
) -> float | None:
    """The Gibbs energy of the reaction for each atom of the target, negative if downhill; None if it is not known.

    `moles` and `released` are per mole of the target. One with no sound energy in the table takes the hull's.
    """
    temperature_k = _STEP_K * round((temperature_c + ZERO_C_K) / _STEP_K)
    start_ev = starting_energy_ev(moles, released, temperature_k, OXYGEN_BAR[atmosphere])
    end_ev = _target_ev(target.anhydrous(), temperature_k)
    return None if start_ev is None or end_ev is None else (end_ev - start_ev) / sum(target.amounts.values())


def starting_energy_ev(
    moles: Mapping[Reagent, float], released: Mapping[str, float], temperature_k: float, oxygen_bar: float
) -> float | None:
    """The reagents and the gases that they take up, less the gases that they give off."""
    total_ev = 0.0
    for one, amount in moles.items():
        if (its_ev := reagent_ev(one, temperature_k)) is None:
            return None
        total_ev += amount * its_ev
    for gas, amount in released.items():
        if (its_ev := _gas_ev(gas, amount > 0, temperature_k, oxygen_bar)) is None:
            return None
        if amount > 0 and gas == "NH3" and "NO2" in released and any(map(_burns_itself, moles)):
            water_ev = table().gas_ev("H2O", temperature_k, SWEPT_BAR) or 0.0
            its_ev = min(its_ev, 1.5 * (water_ev - oxygen_ev(temperature_k, oxygen_bar)))
        total_ev -= amount * its_ev
    return total_ev


def _burns_itself(one: Reagent) -> bool:
    """Whether its nitrate takes its ammonium to N2 and water, as in (NH4)2Ce(NO3)6."""
    return bool(ammonium(one.amounts) and nitrate(one.amounts))


@lru_cache(maxsize=4096)
def _gas_ev(gas: str, leaves: bool, temperature_k: float, oxygen_bar: float) -> float | None:
    pressure_bar = oxygen_bar if gas == "O2" else SWEPT_BAR if leaves and gas != "S" else 1.0
    its_ev = table().gas_ev(gas, temperature_k, pressure_bar)
    if its_ev is not None and leaves and gas in ("NO2", "NH3"):  # when hot, they fall apart into their elements
        return min(its_ev, 2 * oxygen_ev(temperature_k, oxygen_bar) if gas == "NO2" else 0)
    return its_ev


@lru_cache(maxsize=16384)
def reagent_ev(one: Reagent, temperature_k: float) -> float | None:
    """Of one formula unit. A reagent that would fall apart before it got so hot counts as what it falls into."""
    if (own_ev := energy_ev(one.amounts, temperature_k)) is None or VOLATILE.isdisjoint(one.elements - {"O"}):
        return own_ev
    return min(own_ev, substance(one.amounts).lowest_ev(temperature_k))


@lru_cache(maxsize=1024)
def _target_ev(target: Formula, temperature_k: float) -> float | None:
    own_ev = energy_ev(target.amounts, temperature_k)
    listed = None if own_ev is None else substance(target.amounts).listed
    if listed and listed.known and listed.above_hull_ev > _POOR_EV:
        return substance(target.amounts).lowest_ev(temperature_k)
    return own_ev
