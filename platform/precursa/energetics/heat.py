"""Whether a mixture is a thermite: one reagent takes another's oxygen with enough heat to keep itself going.

The measure is the heat of that transfer alone. Elements that combine, as Li does with S, give off as much, but as fast
as the ramp allows, and are ordinary practice.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from precursa.chemistry.elements import GAS_FORMING, STATES
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.energetics.hull import hull, substance
from precursa.energetics.table import KJ_MOL_EV, table
from precursa.knowledge.elements import element_class
from precursa.knowledge.thresholds import threshold

_ROOM_K = 300
_VIOLENT_EV_PER_OXYGEN = threshold("thermite_ev_per_oxygen")
_LEAST_HEAT_EV_PER_ATOM = threshold("thermite_ev_per_atom")
_HIGHEST_STATE = threshold("thermite_highest_state")
_NEVER_FUELS = element_class("never_thermite_fuels")
_MULTIVALENT = frozenset(element for element, states in STATES.items() if len(states.bottled) > 1) - GAS_FORMING


class Thermite(NamedTuple):
    """Two reagents that can ignite together."""

    fuel: Reagent
    oxidiser: Reagent
    heat_ev: float  # for a formula unit of the target

    def __str__(self) -> str:
        heat = f"{KJ_MOL_EV * self.heat_ev:.0f} kJ for each mole of the target"
        return f"{self.fuel} and {self.oxidiser} can ignite as a thermite does, with {heat}"


@dataclass(frozen=True, slots=True, order=True)
class _Combustion:
    heat_ev_per_oxygen: float
    oxygen_atoms: float  # that a formula unit of the fuel takes


def thermite(
    target: Formula, reagents: Sequence[Reagent], moles: Mapping[Reagent, float] | None = None
) -> Thermite | None:
    """The first pair of reagents that would ignite, if there is enough of it.

    Args:
        target: The anhydrous target.
        reagents: The mixture.
        moles: Of each reagent, per mole of the target. Without them, each is as plentiful as the target allows.
    """
    for fuel in reagents:
        if "O" in fuel.elements or fuel.elements <= _NEVER_FUELS:
            continue
        for oxidiser in reagents:
            if "O" not in oxidiser.elements:
                continue
            heat_ev = _transfer_heat_ev(fuel, oxidiser, target, moles)
            if heat_ev > 0 and heat_ev > _LEAST_HEAT_EV_PER_ATOM * sum(target.amounts.values()):
                return Thermite(fuel, oxidiser, heat_ev)
    return None


def _transfer_heat_ev(
    fuel: Reagent, oxidiser: Reagent, target: Formula, moles: Mapping[Reagent, float] | None
) -> float:
    """The heat per formula unit of the target as the fuel takes the oxidiser's oxygen, or 0 if that is not violent."""
    # A multivalent metal with its own oxide (V + V2O5) stops at a lower oxide, which is far milder.
    if not _MULTIVALENT.isdisjoint(fuel.elements & oxidiser.elements):
        return 0.0
    combustion = _combustion(fuel)
    if combustion is None:
        return 0.0
    heat_ev_per_oxygen = combustion.heat_ev_per_oxygen - _reduction_ev_per_oxygen(oxidiser)
    if heat_ev_per_oxygen <= _VIOLENT_EV_PER_OXYGEN:
        return 0.0
    if not moles:
        moles = {fuel: _most_moles(fuel, target), oxidiser: _most_moles(oxidiser, target)}
    oxygen_atoms = min(moles[fuel] * combustion.oxygen_atoms, moles[oxidiser] * oxidiser.amounts["O"])
    return heat_ev_per_oxygen * oxygen_atoms


def _most_moles(reagent: Reagent, target: Formula) -> float:
    """The moles of a reagent for which a mole of the target has room."""
    limits = [target.amounts.get(element, 0) / reagent.amounts[element] for element in reagent.elements - GAS_FORMING]
    return min(limits, default=0)


@lru_cache(maxsize=4096)
def _combustion(fuel: Reagent) -> _Combustion | None:
    """How the most reducing element of a reagent burns. None if it has none that burns, or no energies."""
    if table().lacks(fuel.elements):
        return None
    combustions = []
    for element in fuel.elements - _NEVER_FUELS:
        oxygen_atoms = fuel.amounts[element] * min(STATES[element].in_air[0], _HIGHEST_STATE) / 2
        burnt = {**fuel.amounts, "O": oxygen_atoms}
        heat_ev = substance(fuel.amounts).energy_ev(_ROOM_K) - hull(burnt, _ROOM_K).at(burnt).energy_ev
        combustions.append(_Combustion(heat_ev / oxygen_atoms, oxygen_atoms))
    return max(combustions, default=None)


@lru_cache(maxsize=4096)
def _reduction_ev_per_oxygen(oxidiser: Reagent) -> float:
    """What it costs, for each atom, to take half of a reagent's oxygen. Carbonates and hydroxides feed no fire."""
    amounts = oxidiser.amounts
    is_hydroxide = "H" in amounts and "N" not in amounts
    if table().lacks(amounts) or "C" in amounts or is_hydroxide:
        return math.inf
    reduced = {**amounts, "O": amounts["O"] / 2}
    cost_ev = hull(reduced, _ROOM_K).at(reduced).energy_ev - substance(amounts).energy_ev(_ROOM_K)
    return cost_ev / reduced["O"]
