"""The known phases around a target as it is fired, from which both impurities and intermediates are chosen."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from precursa.chemistry.elements import HALOGENS, STATES, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.energetics.hull import hull
from precursa.energetics.placing import placed
from precursa.energetics.table import table

# One temperature for all routes: the order of phases changes less with it than the energies are uncertain.
FIRING_K = 1000
FIRING_OXYGEN_BAR = 1e-3  # less than air has, as the table makes high oxidation states too stable
_DOUBTFUL_EV = 0.2  # a reported formula that lies higher mostly lacks atoms that were not located
_UNBURNT = HALOGENS | {"O", "Ag", "Au", "Pt", "Pd", "Ir", "Rh"}
_PEROXIDISED = 0.21  # charge per atom beyond the highest states in air; LaNiO3 has 0.2
# Of each element: its highest state in air, whether it makes a solid, and whether air leaves a phase that has it.
_TRAITS = {
    element: (states.in_air[-1], element not in VOLATILE or element == "C", element in _UNBURNT)
    for element, states in STATES.items()
}


class Surroundings:
    """In air, compositions and energies leave oxygen out, since the furnace gives and takes it freely."""

    def __init__(self, formula: Formula, in_air: bool) -> None:
        self.place = placed(formula)
        near = self.place.system
        self.in_air = in_air and "O" in formula.amounts and len(formula.amounts) > 1
        self.hull = hull(near.elements, FIRING_K, FIRING_OXYGEN_BAR if self.in_air else None)
        self.elements = [element for element in near.elements if not (self.in_air and element == "O")]
        counted = near.fractions.take([near.elements.index(element) for element in self.elements], 0)
        self.counted = np.maximum(counted.sum(0), 1e-9)  # the share of each phase's atoms that are counted
        self.fractions = counted / self.counted

        # The target itself, the end members of its solid solution, and in air their forms with other oxygen.
        own = np.array([self._shares(formula.amounts), *(self._shares(host.amounts) for host in self.place.hosts)])
        self.wanted = own[0]
        left_out = abs(self.fractions - own[:, :, None]).sum(1).min(0) < 0.004
        highest, solid, unburnt = np.array([_TRAITS[element] for element in near.elements]).T @ near.fractions
        if self.in_air:
            # Air does not keep what charge balance puts beyond the usual states, however low the table has it.
            left_out |= highest < -_PEROXIDISED
            solid *= unburnt  # nor a base metal
        real = (table().above_hull_ev.take(near.rows) < _DOUBTFUL_EV) & (table().gas.take(near.rows) < 0)
        self.others = (solid > 0) & real & ~left_out
        # The plane of what the target competes with, and how far each phase is above it, per atom.
        left_out[: len(near.elements)] = False
        self.facet = self.hull.at(formula.amounts, left_out)
        self.heights_ev = self.facet.tableau[-1] * self.counted

    def _shares(self, amounts: Mapping[str, float]) -> list[float]:
        held = [amounts.get(element, 0) for element in self.elements]
        atoms = sum(held) or 1
        return [amount / atoms for amount in held]


@lru_cache(maxsize=16)  # the routes to one target come together
def surroundings(formula: Formula, in_air: bool) -> Surroundings:
    """`formula` is anhydrous, and the table covers its elements."""
    return Surroundings(formula, in_air)
