"""Oxides that a furnace cannot give, as they need more oxygen than it has or lose theirs only to a hydride."""

import re
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from precursa.chemistry.elements import BASIC_METALS, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import states_in_air
from precursa.chemistry.parser import host_text
from precursa.energetics.charges import bottled_charge, imbalance
from precursa.energetics.hull import hull, oxygen_ev, phase_ev, system
from precursa.energetics.placing import placed
from precursa.energetics.table import NEAR_HULL_EV, NOISE_EV, ON_HULL_EV, Phase, table

_COOLEST_FIRING_K, _COOLEST_WITHOUT_A_BASE_K = 800, 1000  # the oxide of a rare earth is slower to react than soda
_HOTTEST_OXIDISED_K = 1400
_STARVED, _OVER_OXIDISED = 0.02, 0.05  # charge per atom beyond the usual states
_SLIGHT_GAIN_EV = 0.012  # from losing oxygen; enough where charge balance says the same, as the table favours oxygen
_OPEN_OXYGEN = re.compile(r"[-+±][δdxyzε]\)?$")  # O3-δ: whatever the furnace gives


@lru_cache(maxsize=2048)
def beyond_a_furnace(formula: Formula) -> str | None:
    """Why firing at up to 1 bar of oxygen cannot give this oxide as written, if it cannot."""
    amounts = formula.amounts
    if not _has_exact_oxygen(formula):
        return None
    if parent := converted_from(formula):
        return (
            "Firing does not give it. It is reached only by a low-temperature conversion: "
            f"make {parent}, then reduce that with CaH2."
        )
    if not (host := _oxidised_host(formula)):
        return None
    coolest_k = _COOLEST_WITHOUT_A_BASE_K if BASIC_METALS.isdisjoint(host.amounts) else _COOLEST_FIRING_K
    if _oxidised(amounts) <= _OVER_OXIDISED:
        loses = _gain_by_losing_oxygen_ev(host, _COOLEST_FIRING_K) > NOISE_EV
    else:
        loses = _gain_by_losing_oxygen_ev(host, coolest_k) > _SLIGHT_GAIN_EV
    if loses:
        return (
            "It needs more oxygen pressure than a furnace has: even in pure O2 it comes out short of oxygen. "
            "Use high pressure, or oxidise it at low temperature."
        )
    return None


def converted_from(formula: Formula) -> str | None:
    """The parent, in words, of an oxide that is reached only by taking oxygen out of that at a low temperature."""
    least_ev = ON_HULL_EV if _has_iron_ii_beside_a_base(formula.amounts) else NEAR_HULL_EV
    if (least_ev < NEAR_HULL_EV or _starved(formula.amounts) >= _STARVED) and _has_exact_oxygen(formula):
        host = next(iter(placed(formula).hosts), None)
        if host and host.above_hull_ev > least_ev and (parent := _parent(host)):
            return "the analogue of " * (host != placed(formula).listed) + parent.formula
    return None


def loses_oxygen_k(formula: Formula) -> int | None:
    """From where an oxide with a cation above its state in air, such as LaNiO3, gives up oxygen even to pure O2."""
    if _oxidised(formula.amounts) <= _OVER_OXIDISED or not _has_exact_oxygen(formula) or beyond_a_furnace(formula):
        return None
    host, ladder_k = _oxidised_host(formula), range(_COOLEST_FIRING_K, _HOTTEST_OXIDISED_K, 100)
    return next((each for each in ladder_k if host and _gain_by_losing_oxygen_ev(host, each) > _SLIGHT_GAIN_EV), None)


def _has_exact_oxygen(formula: Formula) -> bool:
    """Whether it is a plain oxide that the table covers, and its oxygen is not left to the furnace."""
    if VOLATILE.intersection(formula.amounts) != {"O"} or table().lacks(formula.amounts):
        return False
    return "O" not in formula.unknown and not _OPEN_OXYGEN.search(host_text(formula.text))


def _oxidised_host(formula: Formula) -> Phase | None:
    """The phase that it is or derives from, if it has all the oxygen that air gives, and no less than that phase."""
    oxidised = _oxidised(formula.amounts)
    if oxidised < -1e-6 or not (found := placed(formula).hosts) or "O" not in found[0].amounts:
        return None
    # Oxygen that no state of the cations could bind is only nominal.
    return None if oxidised < _oxidised(found[0].amounts) - 1e-6 or imbalance(formula.amounts).share else found[0]


def _has_iron_ii_beside_a_base(amounts: Mapping[str, float]) -> bool:
    """When hot, it turns to Fe(III) and the metal, however little above the hull the table puts SrFeO2."""
    if "Fe" not in amounts or len(amounts) < 3 or not amounts.keys() <= {"Ca", "Sr", "Ba", "Fe", "O"}:
        return False
    return bottled_charge(amounts, "O") > -1e-6


def _oxidised(amounts: Mapping[str, float]) -> float:
    """Charge per atom that the oxygen asks for beyond the highest states that survive in air."""
    return -sum(amount * states_in_air(each, amounts)[1] for each, amount in amounts.items()) / sum(amounts.values())


def _starved(amounts: Mapping[str, float]) -> float:
    """Charge per atom by which the cations are below the lowest states that keep in a bottle."""
    return bottled_charge(amounts, "O") / sum(amounts.values())


def _parent(phase: Phase) -> Phase | None:
    """The easiest known phase to make with the same cations and one more oxygen, or less, for each two of them."""
    near = system(phase.amounts)
    if "O" not in phase.amounts or len(near.elements) < 3:
        return None
    cations = np.array([element != "O" for element in near.elements])
    own = near.vector(phase.amounts)
    scaled = near.fractions * own[cations].sum() / np.maximum(near.fractions[cations].sum(0), 1e-9)
    gained = (scaled[~cations][0] - phase.amounts["O"]) / own[cations].sum()
    same = np.isclose(scaled[cations], own[cations, None]).all(0) & (gained > 0.01) & (gained < 0.51)
    parents = [table().phase(row) for row in near.rows[same & table().known[near.rows]].tolist()]
    return min((each for each in parents if each.above_hull_ev < NOISE_EV), key=_difficulty, default=None)


def _difficulty(phase: Phase) -> tuple[bool, float]:
    return beyond_a_furnace(Formula.of(phase.amounts)) is not None, phase.above_hull_ev


@lru_cache(maxsize=4096)
def _gain_by_losing_oxygen_ev(phase: Phase, temperature_k: int) -> float:
    """Per atom, in 1 bar of O2; 0 if it does not lose oxygen."""
    amounts, atoms = phase.amounts, sum(phase.amounts.values())
    fired = hull(amounts, temperature_k, 1.0).at(amounts)
    kept = sum(
        share * each.amounts.get("O", 0) / (sum(each.amounts.values()) - each.amounts.get("O", 0))
        for each, share in fired.phases
    )
    if kept * (atoms - amounts["O"]) > amounts["O"] - 0.01 * atoms:
        return 0.0
    own_ev = phase_ev(phase, temperature_k)
    return own_ev - (amounts["O"] * oxygen_ev(temperature_k, 1.0) + fired.energy_ev) / atoms - phase.above_hull_ev
