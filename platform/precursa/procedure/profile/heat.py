"""Whether a mixture holds the heat to keep itself going."""

from collections.abc import Mapping
from functools import lru_cache

from precursa.chemistry.elements import molar_mass_g_mol
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.energetics.hull import energy_ev
from precursa.energetics.table import KJ_MOL_EV
from precursa.knowledge.thresholds import threshold
from precursa.procedure.profile.reagent import reagent_profile

_RUNAWAY_EV = threshold("runaway_ev_per_atom")
_PACING_GAS = threshold("runaway_gas_per_atom")


def runaway_heat_kj_g(
    target: Formula, moles: Mapping[Reagent, float], released: Mapping[str, float], solids: Mapping[Reagent, float]
) -> float | None:
    """The heat for each gram of the target, if the reaction can run away. `solids` are made beside the target."""
    if all("O" in one.elements and not reagent_profile(one).water_hazard for one in moles):
        return None
    atoms = sum(amount * sum(one.amounts.values()) for one, amount in moles.items())
    gas_moles = sum(abs(amount) for gas, amount in released.items() if gas != "S")  # sulfur condenses
    target_ev = _energy_ev(target)
    if gas_moles > _PACING_GAS * atoms or target_ev is None:
        return None
    heat_ev = _total_ev(moles) - (target_ev + _total_ev(solids))
    if heat_ev < _RUNAWAY_EV * atoms:
        return None
    return KJ_MOL_EV * heat_ev / molar_mass_g_mol(target.amounts)


def _total_ev(moles: Mapping[Reagent, float]) -> float:
    return sum(amount * (_energy_ev(one) or 0) for one, amount in moles.items())


@lru_cache(maxsize=4096)
def _energy_ev(solid: Formula | Reagent) -> float | None:
    return energy_ev(solid.amounts)
