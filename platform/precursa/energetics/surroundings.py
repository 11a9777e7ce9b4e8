"""The known phases around a target as it is fired, from which both impurities and intermediates are chosen."""

from functools import lru_cache

import numpy as np

from precursa.chemistry.elements import HALOGENS, STATES, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.energetics.hull import hull
from precursa.energetics.stability import placed
from precursa.energetics.table import table

# One temperature for all routes: the order of phases changes less with it than the energies are uncertain.
FIRING_K = 1000
OXYGEN_BAR = 1e-3  # less than air has, as the table makes high oxidation states too stable
_DOUBTFUL_EV = 0.2  # a reported formula that lies higher mostly lacks atoms that were not located
_UNBURNT = HALOGENS | {"O", "Ag", "Au", "Pt", "Pd", "Ir", "Rh"}
_PEROXIDISED = 0.21  # charge per atom beyond the highest states in air; LaNiO3 has 0.2


class Surroundings:
    """In air, compositions and energies leave oxygen out, since the furnace gives and takes it freely."""

    def __init__(self, formula: Formula, in_air: bool) -> None:
        self.place = placed(formula)
        near = self.place.system
        self.in_air = in_air and "O" in formula.amounts and len(formula.amounts) > 1
        self.hull = hull(near.elements, FIRING_K, OXYGEN_BAR if self.in_air else None)
        self.elements = [element for element in near.elements if not (self.in_air and element == "O")]
        counted = near.fractions[[near.elements.index(element) for element in self.elements]]
        self.counted = np.maximum(counted.sum(0), 1e-9)  # the share of each phase's atoms that are counted
        self.fractions = counted / self.counted
        wanted = np.array([formula.amounts[element] for element in self.elements])
        self.wanted = wanted / wanted.sum()

        # The target itself, the end members of its solid solution, and in air their forms with other oxygen.
        own = [self.wanted, *(self.fractions[:, near.rows == host.row].sum(1) for host in self.place.hosts)]
        same = (abs(self.fractions - np.array(own)[:, :, None]).sum(1) < 0.004).any(0)
        # Air does not keep what charge balance puts beyond the usual states, however low the table has it.
        highest = np.array([STATES[element].in_air[-1] for element in near.elements]) @ near.fractions
        left_out = same | (self.in_air & (highest < -_PEROXIDISED))
        # The plane of what the target competes with, and how far each phase is above it, per atom.
        self.facet = self.hull.at(formula.amounts, left_out & (near.fractions.max(0) < 1))
        self.heights_ev = self.facet.tableau[-1] * self.counted
        solid = np.array([element not in VOLATILE or element == "C" for element in near.elements]) @ near.fractions > 0
        solid &= (table().above_hull_ev[near.rows] < _DOUBTFUL_EV) & (table().gas[near.rows] < 0)
        if self.in_air:  # which leaves no base metal
            solid &= np.array([element in _UNBURNT for element in near.elements]) @ near.fractions > 0
        self.others = solid & ~left_out


@lru_cache(maxsize=16)  # the routes to one target come together
def surroundings(formula: Formula, in_air: bool) -> Surroundings:
    """`formula` is anhydrous, and the table covers its elements."""
    return Surroundings(formula, in_air)
