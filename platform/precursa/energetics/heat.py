"""Whether a mixture is a thermite: one reagent takes another's oxygen with enough heat to keep itself going.

The measure is the heat of that transfer alone. Elements that combine, as Li does with S, give off as much, but as fast
as the ramp allows, and are ordinary practice.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from precursa.chemistry.elements import NON_METALS, STATES, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.energetics.hull import energy_ev, hull
from precursa.energetics.table import KJ_MOL_EV, table

_ROOM_K = 300
# For each oxygen that moves. Al takes that of Fe2O3 with 2.9 eV and of CuO with 4.2; LaAs that of Fe2O3 with 1.3.
_VIOLENT_EV = 2.3
_DILUTE_EV = 0.12  # for each atom of the mixture: less warms it by under 500 K
_SEVERAL_STATES = frozenset(element for element, states in STATES.items() if len(states.bottled) > 1) - VOLATILE
_NO_FUELS = NON_METALS - {"B", "Si", "P"}


class Thermite(NamedTuple):
    fuel: Reagent
    oxidiser: Reagent
    heat_ev: float  # for a formula unit of the target

    def __str__(self) -> str:
        heat = f"{KJ_MOL_EV * self.heat_ev:.0f} kJ for each mole of the target"
        return f"{self.fuel} and {self.oxidiser} can ignite as a thermite does, with {heat}"


def thermite(
    target: Formula, reagents: Sequence[Reagent], moles: Mapping[Reagent, float] | None = None
) -> Thermite | None:
    """The pair that would ignite, if there is enough of it: by `moles`, or else by what the target has room for."""
    for fuel in reagents:
        if "O" in fuel.elements or not (burning := _burning(fuel)):
            continue
        for oxidiser in reagents:
            # A metal of several states with its own oxide (V + V2O5) stops at a lower oxide, which is far milder.
            if "O" not in oxidiser.elements or not _SEVERAL_STATES.isdisjoint(fuel.elements & oxidiser.elements):
                continue
            if (per_oxygen_ev := burning[0] - _release_ev(oxidiser)) > _VIOLENT_EV:
                of_fuel, of_oxidiser = (moles[one] if moles else _most(one, target) for one in (fuel, oxidiser))
                heat_ev = per_oxygen_ev * min(of_fuel * burning[1], of_oxidiser * oxidiser.amounts["O"])
                if heat_ev > _DILUTE_EV * sum(target.amounts.values()):
                    return Thermite(fuel, oxidiser, heat_ev)
    return None


def _most(one: Reagent, target: Formula) -> float:
    """The moles of a reagent for which the target has room."""
    room = (target.amounts.get(element, 0) / one.amounts[element] for element in one.elements - VOLATILE)
    return min(room, default=0)


@lru_cache(maxsize=4096)
def _burning(fuel: Reagent) -> tuple[float, float] | None:
    """The heat for each oxygen that a reagent takes, and how many a formula unit takes: for its keenest element."""
    found = []
    for element in () if table().lacks(fuel.elements) else fuel.elements - _NO_FUELS:
        oxygen = fuel.amounts[element] * min(STATES[element].in_air[0], 4) / 2
        burnt = {**fuel.amounts, "O": oxygen}
        heat_ev = (energy_ev(fuel.amounts, _ROOM_K) or 0.0) - hull(burnt, _ROOM_K).at(burnt).energy_ev
        found.append((heat_ev / oxygen, oxygen))
    return max(found, default=None)


@lru_cache(maxsize=4096)
def _release_ev(oxidiser: Reagent) -> float:
    """What it costs, for each atom, to take half of a reagent's oxygen. Carbonates and hydroxides feed no fire."""
    amounts = oxidiser.amounts
    if table().lacks(amounts) or "C" in amounts or ("H" in amounts and "N" not in amounts):
        return float("inf")
    reduced = {**amounts, "O": amounts["O"] / 2}
    return (hull(reduced, _ROOM_K).at(reduced).energy_ev - (energy_ev(amounts, _ROOM_K) or 0.0)) / reduced["O"]
