"""Oxides that a furnace cannot give, as they need more oxygen than it has or lose theirs only to a hydride."""

import re
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from precursa.chemistry.elements import BASIC_METALS, GAS_FORMING
from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import states_in_air
from precursa.chemistry.parser import host_text
from precursa.energetics.charges import bottled_charge, imbalance
from precursa.energetics.hull import hull, oxygen_ev, phase_ev, system
from precursa.energetics.placing import placed
from precursa.energetics.table import NEAR_HULL_EV, NOISE_EV, ON_HULL_EV, Phase, table
from precursa.knowledge.elements import element_class
from precursa.knowledge.gases import OXYGEN
from precursa.knowledge.thresholds import threshold

_COOLEST_FIRING_K = int(threshold("coolest_oxide_firing_k"))
_COOLEST_WITHOUT_A_BASE_K = int(threshold("coolest_firing_without_base_k"))
_HOTTEST_OXYGEN_LOSS_K = int(threshold("hottest_oxygen_loss_k"))
_OVER_REDUCED = threshold("over_reduced_charge_per_atom")
_OVER_OXIDISED = threshold("over_oxidised_charge_per_atom")
_SLIGHT_GAIN_EV = threshold("slight_oxygen_loss_ev_per_atom")
_MOST_PARENT_OXYGEN = threshold("parent_oxygen_per_cation")
_ALKALINE_EARTH_FERRITE = element_class("heavy_alkaline_earths") | {"Fe", "O"}
_STEP_K = 100
_CHARGE_TOLERANCE = 1e-6
_OXYGEN_TOLERANCE = 0.01  # a smaller change per atom is no change
_OPEN_OXYGEN = re.compile(r"[-+±][δdxyzε]\)?$")  # O3-δ: whatever the furnace gives


@lru_cache(maxsize=2048)
def beyond_a_furnace(formula: Formula) -> str | None:
    """Why firing at up to 1 bar of oxygen cannot give this oxide as written, if it cannot."""
    if not _has_exact_oxygen(formula):
        return None
    parent = converted_from(formula)
    if parent:
        return (
            "Firing does not give it. It is reached only by a low-temperature conversion: "
            f"make {parent}, then reduce that with CaH2."
        )
    if _needs_oxygen_pressure(formula):
        return (
            "It needs more oxygen pressure than a furnace has: even in pure O2 it comes out short of oxygen. "
            "Use high pressure, or oxidise it at low temperature."
        )
    return None


def converted_from(formula: Formula) -> str | None:
    """The parent, in words, of an oxide that is reached only by taking oxygen out of that at a low temperature."""
    if _has_iron_ii_beside_a_base(formula.amounts):
        metastable_ev = ON_HULL_EV
    elif _under_oxidation(formula.amounts) >= _OVER_REDUCED:
        metastable_ev = NEAR_HULL_EV
    else:
        return None
    if not _has_exact_oxygen(formula):
        return None
    place = placed(formula)
    host = place.closest_host
    if host is None or host.above_hull_ev <= metastable_ev:
        return None
    parent = _oxidised_parent(host)
    if parent is None:
        return None
    return parent.formula if host == place.listed else f"the analogue of {parent.formula}"


def loses_oxygen_k(formula: Formula) -> int | None:
    """The temperature from which an oxide with a cation above its state in air, such as LaNiO3, loses oxygen in O2."""
    if _over_oxidation(formula.amounts) <= _OVER_OXIDISED:
        return None
    if not _has_exact_oxygen(formula) or beyond_a_furnace(formula):
        return None
    host = _oxidised_host(formula)
    if host is None:
        return None
    for temperature_k in range(_COOLEST_FIRING_K, _HOTTEST_OXYGEN_LOSS_K, _STEP_K):
        if _gain_by_losing_oxygen_ev(host, temperature_k) > _SLIGHT_GAIN_EV:
            return temperature_k
    return None


def _needs_oxygen_pressure(formula: Formula) -> bool:
    """Whether it loses oxygen to pure O2 even in the coolest firing that could form it."""
    host = _oxidised_host(formula)
    if host is None:
        return False
    if _over_oxidation(formula.amounts) <= _OVER_OXIDISED:
        return _gain_by_losing_oxygen_ev(host, _COOLEST_FIRING_K) > NOISE_EV
    coolest_k = _COOLEST_WITHOUT_A_BASE_K if BASIC_METALS.isdisjoint(host.amounts) else _COOLEST_FIRING_K
    return _gain_by_losing_oxygen_ev(host, coolest_k) > _SLIGHT_GAIN_EV


def _has_exact_oxygen(formula: Formula) -> bool:
    """Whether it is a plain oxide that the table covers, and its oxygen is not left to the furnace."""
    if GAS_FORMING.intersection(formula.amounts) != {"O"} or table().lacks(formula.amounts):
        return False
    return "O" not in formula.unknown and not _OPEN_OXYGEN.search(host_text(formula.text))


def _oxidised_host(formula: Formula) -> Phase | None:
    """The phase that it is or derives from, if it has all the oxygen that air gives, and no less than that phase."""
    over_oxidation = _over_oxidation(formula.amounts)
    if over_oxidation < -_CHARGE_TOLERANCE:
        return None
    host = placed(formula).closest_host
    if host is None or "O" not in host.amounts or over_oxidation < _over_oxidation(host.amounts) - _CHARGE_TOLERANCE:
        return None
    has_nominal_oxygen = imbalance(formula.amounts).share > 0  # no state of the cations could bind it
    return None if has_nominal_oxygen else host


def _has_iron_ii_beside_a_base(amounts: Mapping[str, float]) -> bool:
    """Whether it is like SrFeO2, which turns to Fe(III) and the metal when hot, however low the table puts it."""
    if "Fe" not in amounts or len(amounts) < 3 or not _ALKALINE_EARTH_FERRITE.issuperset(amounts):
        return False
    return bottled_charge(amounts, "O") > -_CHARGE_TOLERANCE


def _over_oxidation(amounts: Mapping[str, float]) -> float:
    """Charge per atom that the oxygen asks for beyond the highest states that survive in air."""
    return -sum(amount * states_in_air(each, amounts)[1] for each, amount in amounts.items()) / sum(amounts.values())


def _under_oxidation(amounts: Mapping[str, float]) -> float:
    """Charge per atom by which the cations are below the lowest states that keep in a bottle."""
    return bottled_charge(amounts, "O") / sum(amounts.values())


def _oxidised_parent(phase: Phase) -> Phase | None:
    """The easiest known phase to make with the same cations and up to one more oxygen for each two of them."""
    if "O" not in phase.amounts or len(phase.amounts) < 3:
        return None
    phases = system(phase.amounts)
    is_cation = np.array([element != "O" for element in phases.elements])
    cations = phases.vector(phase.amounts)[is_cation]
    # Every phase of the system, scaled to as many cations as this one has.
    scaled = phases.fractions * cations.sum() / np.maximum(phases.fractions[is_cation].sum(0), 1e-9)
    has_same_cations = np.isclose(scaled[is_cation], cations[:, None]).all(0)
    extra_oxygen = (scaled[phases.elements.index("O")] - phase.amounts["O"]) / cations.sum()
    has_more_oxygen = (extra_oxygen > _OXYGEN_TOLERANCE) & (extra_oxygen < _MOST_PARENT_OXYGEN)
    parents = phases.phases(has_same_cations & has_more_oxygen & table().known[phases.rows])
    return min((parent for parent in parents if parent.above_hull_ev < NOISE_EV), key=_difficulty, default=None)


def _difficulty(phase: Phase) -> tuple[bool, float]:
    return beyond_a_furnace(Formula.of(phase.amounts)) is not None, phase.above_hull_ev


@lru_cache(maxsize=4096)
def _gain_by_losing_oxygen_ev(phase: Phase, temperature_k: int) -> float:
    """The energy per atom that a phase gains by losing oxygen to pure O2, or 0 if it loses none."""
    atoms, oxygen = sum(phase.amounts.values()), phase.amounts["O"]
    fired = hull(phase.amounts, temperature_k, OXYGEN.oxygen_bar).at(phase.amounts)
    if fired.oxygen_atoms > oxygen - _OXYGEN_TOLERANCE * atoms:
        return 0.0
    fired_ev = (oxygen * oxygen_ev(temperature_k, OXYGEN.oxygen_bar) + fired.energy_ev) / atoms
    return phase_ev(phase, temperature_k) - fired_ev - phase.above_hull_ev
