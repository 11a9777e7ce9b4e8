"""What keeps a sealed tube whole: room for all of its gas, or a cool end, and holds for its vapours to react."""

from bisect import bisect_left
from collections import defaultdict
from math import ceil, floor, log10
from typing import NamedTuple

from precursa.chemistry.elements import molar_mass_g_mol
from precursa.chemistry.formula import Formula
from precursa.energetics.table import ZERO_C_K
from precursa.knowledge.thresholds import threshold
from precursa.knowledge.vessels import PLATINUM_TUBE, Vessel
from precursa.procedure.choose.vapours import GAS_CONSTANT_ML_BAR, Contents, molecules_of, pressure_bar, saturated_bar
from precursa.procedure.firing import Care, Precaution
from precursa.procedure.profile.max_temperature import max_temperature
from precursa.procedure.profile.route import Profile
from precursa.procedure.profile.target import TargetProfile
from precursa.procedure.profile.tolerance import TOXIC_VOLATILE_OXIDES

MOST_BAR = threshold("tube_pressure_bar")
LEAST_ML_G = threshold("tube_least_ml_g")

_MARGIN_C = threshold("vapour_margin_c")
_TRACE = threshold("vapour_trace_share")
_NOTED_BAR = threshold("vapour_noted_bar")
_STEP_ML_G = 5
_STEP_C = 25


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
                waiting[one.vapour_reacts_c].append(one)

    holds = []
    for temperature_c, reagents in sorted(waiting.items()):
        most_bar = max(saturated_bar(molecules_of(one), hottest_c) for one in reagents)
        if most_bar > MOST_BAR:
            care, hours = Care.VAPOUR_PRESSURE, threshold("vapour_hold_near_bursting_h")
        elif most_bar > _NOTED_BAR:
            care, hours = Care.VAPOUR_PRESSURE, threshold("vapour_hold_under_pressure_h")
        else:
            care, hours = Care.VAPOUR_REACTS, threshold("vapour_hold_h")
        holds.append(Hold(temperature_c, hours, Precaution(care, tuple(one.name for one in reagents))))
    return holds


def room_and_cool_end(contents: Contents, vessel: Vessel, hottest_c: float) -> tuple[float, float | None]:
    """The mL for each gram that keep the pressure safe, and the °C of a cool end if that room would be impractical."""
    room = _room_ml_g(contents, hottest_c)
    if room > threshold("tube_cool_end_above_ml_g") and not has_metal_tube(vessel):
        coolest_c, margin_c = threshold("tube_cool_end_least_c"), threshold("tube_cool_end_margin_c")
        for cool_end_c in reversed(range(int(coolest_c), int(hottest_c), _STEP_C)):
            if pressure_bar(contents, LEAST_ML_G, hottest_c, cool_end_c + margin_c) <= MOST_BAR:
                return LEAST_ML_G, cool_end_c
    return room, None


def largest_charge_g(vessel: Vessel, room_ml_g: float, is_hazardous: bool) -> float:
    """The most for one tube, rounded down to two figures."""
    tube_ml = threshold("tube_largest_metal_ml" if has_metal_tube(vessel) else "tube_largest_ml")
    most_g = min(tube_ml / room_ml_g, threshold("tube_hazardous_charge_g" if is_hazardous else "tube_charge_g"))
    scale = 10 ** (1 - floor(log10(most_g)))
    return float(floor(most_g * scale + 1e-9) / scale)


def has_metal_tube(vessel: Vessel) -> bool:
    """Whether the charge is shut in a metal tube, which is too short to have a cool end."""
    return vessel.is_welded or vessel.liner == PLATINUM_TUBE


def volume_ml_g(target: TargetProfile, gas_moles: float, hottest_c: float) -> float:
    """The room for each gram of target that keeps these moles of gas, for each mole of it, at a safe pressure."""
    return _room_ml_g(Contents(gas_moles / molar_mass_g_mol(target.amounts), ()), hottest_c)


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


def _room_ml_g(contents: Contents, hottest_c: float) -> float:
    """The least room for each gram that is safe with the whole tube at this temperature."""
    most_moles_g = contents.gas_moles_g + sum(vapour.moles_g for vapour in contents.vapours)
    enough_ml_g = most_moles_g * GAS_CONSTANT_ML_BAR * (hottest_c + ZERO_C_K) / MOST_BAR
    rooms = range(int(LEAST_ML_G), ceil(LEAST_ML_G + enough_ml_g) + _STEP_ML_G, _STEP_ML_G)
    return rooms[bisect_left(rooms, True, key=lambda room: pressure_bar(contents, room, hottest_c) <= MOST_BAR)]
