"""What keeps a sealed tube whole: waiting for vapours to react, and room for the gas that is left."""

from collections import defaultdict
from math import ceil, exp
from typing import NamedTuple

from precursa.chemistry.elements import ALKALI, BASIC_METALS, molar_mass_g_mol
from precursa.chemistry.formula import Formula
from precursa.energetics.table import ZERO_C_K
from precursa.knowledge.files import numbers
from precursa.knowledge.thresholds import threshold
from precursa.procedure.firing import Care, Precaution
from precursa.procedure.profile.composition import atoms_among
from precursa.procedure.profile.max_temperature import max_temperature
from precursa.procedure.profile.reagent import ReagentProfile
from precursa.procedure.profile.route import Profile
from precursa.procedure.profile.target import TargetProfile
from precursa.procedure.profile.tolerance import TOXIC_VOLATILE_OXIDES

MOST_BAR = threshold("tube_pressure_bar")
LEAST_ML_G = threshold("tube_least_ml_g")

_GAS_FROM_OXIDE = numbers("element_hazards.csv", "gas_per_atom_from_its_oxide")
_MARGIN_C = threshold("vapour_margin_c")
_TRACE = threshold("vapour_trace_share")
_NOTED_BAR = threshold("vapour_noted_bar")
_HOLD_H = {
    Care.VAPOUR_REACTS: threshold("vapour_hold_h"),
    Care.VAPOUR_PRESSURE: threshold("vapour_hold_under_pressure_h"),
    Care.VAPOUR_CAN_BURST_TUBE: threshold("vapour_hold_near_bursting_h"),
}
_TROUTON = 10.6  # the entropy of boiling over R, which is much the same for all liquids
_GAS_CONSTANT_ML_BAR = 83.145


class Hold(NamedTuple):
    temperature_c: float
    hours: float
    precaution: Precaution


def vapour_holds(profile: Profile, hottest_c: float) -> list[Hold]:
    """The coolest first. Each vapour is taken up at about a bar, before the tube is hot enough for it to matter."""
    target, waiting = profile.target, defaultdict(list)
    for one in profile.reagents:
        if one.boils_c and one.vapour_reacts_c and hottest_c > max(one.boils_c - _MARGIN_C, one.vapour_reacts_c):
            brought = max(target.amounts.get(element, 0) for element in one.elements)
            if brought >= _TRACE * target.atoms:
                waiting[one.vapour_reacts_c].append((one.boils_c, one.name))

    holds = []
    for temperature_c, vapours in sorted(waiting.items()):
        lowest_boiling_c, _ = min(vapours)
        pressure_bar = _vapour_bar(lowest_boiling_c, hottest_c)
        if pressure_bar > MOST_BAR:
            care = Care.VAPOUR_CAN_BURST_TUBE
        elif pressure_bar > _NOTED_BAR:
            care = Care.VAPOUR_PRESSURE
        else:
            care = Care.VAPOUR_REACTS
        names = tuple(name for _, name in vapours)
        precaution = Precaution(care, names, temperature_c=hottest_c, pressure_bar=pressure_bar)
        holds.append(Hold(temperature_c, _HOLD_H[care], precaution))
    return holds


def room_ml_g(profile: Profile, added_moles: float, hottest_c: float) -> float:
    """The room for each gram of target that holds all the gas that could form, and `added_moles` of any other."""
    amounts, gas_moles = profile.target.amounts, added_moles
    if "O" in amounts:  # in case a toxic oxide breaks up or evaporates before it reacts
        gas_moles += sum(gas * amounts.get(element, 0) for element, gas in _GAS_FROM_OXIDE.items())
    for one in profile.reagents:
        if gas := _gas_from_decomposing(one):
            own = one.reagent.amounts
            gas_moles += gas * min(amounts.get(metal, 0) / own[metal] for metal in one.elements - {"O", "H", "N"})
    return volume_ml_g(profile.target, gas_moles, hottest_c)


def volume_ml_g(target: TargetProfile, gas_moles: float, hottest_c: float) -> float:
    """The room for each gram of target that keeps these moles of gas, for each mole of it, at a safe pressure."""
    volume_ml = gas_moles * _GAS_CONSTANT_ML_BAR * (hottest_c + ZERO_C_K) / MOST_BAR / molar_mass_g_mol(target.amounts)
    return max(5 * ceil(volume_ml / 5), LEAST_ML_G)


def silver_oxide_g(target: TargetProfile, oxygen_moles: float) -> float:
    """The Ag2O for each gram of charge that gives these moles of O2 for each mole of the target."""
    charge_g = molar_mass_g_mol(target.amounts) - molar_mass_g_mol({"O": 2 * oxygen_moles})
    return molar_mass_g_mol({"Ag": 4 * oxygen_moles, "O": 2 * oxygen_moles}) / charge_g


def without_toxic_oxides(target: TargetProfile) -> dict[str, float]:
    return {element: amount for element, amount in target.amounts.items() if element not in TOXIC_VOLATILE_OXIDES}


def precalcination_c(target: TargetProfile) -> float:
    """For the reagents that lose their gas in the open, before a toxic oxide joins them."""
    most_c = max_temperature(Formula.of(without_toxic_oxides(target))).firing_c
    return 25 * (min(threshold("precalcination_c"), most_c) // 25)


def _vapour_bar(boils_c: float, temperature_c: float) -> float:
    """The pressure over the liquid, by Trouton's rule."""
    return exp(_TROUTON * (1 - (boils_c + ZERO_C_K) / (temperature_c + ZERO_C_K)))


def _gas_from_decomposing(one: ReagentProfile) -> float:
    """The molecules that a formula unit of a peroxide, a hydride, an azide or Ag2O can give off by itself."""
    amounts, metals = one.reagent.amounts, one.elements - {"O", "H", "N"}
    if not metals or len(one.elements - metals) != 1:
        return 0
    metal_atoms = atoms_among(amounts, metals)
    if "H" in amounts or amounts.get("N", 0) >= 3 * metal_atoms:
        return atoms_among(amounts, ("H", "N")) / 2
    if metals <= BASIC_METALS:
        oxygen_of_the_oxide = metal_atoms / 2 if metals <= ALKALI else metal_atoms
        return max(amounts.get("O", 0) - oxygen_of_the_oxide, 0) / 2
    return 0.5 if metals == {"Ag"} else 0
