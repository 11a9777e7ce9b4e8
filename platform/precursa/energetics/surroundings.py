"""The known phases around a target as it is fired, from which both impurities and intermediates are chosen."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from precursa.chemistry.elements import GAS_FORMING, STATES
from precursa.chemistry.formula import Formula
from precursa.energetics.hull import hull
from precursa.energetics.placing import placed
from precursa.energetics.table import DOUBTFUL_EV, table
from precursa.knowledge.elements import element_class
from precursa.knowledge.thresholds import threshold

FIRING_K = threshold("competing_phases_k")
FIRING_OXYGEN_BAR = threshold("competing_phases_oxygen_bar")
_PEROXIDE_CHARGE = threshold("peroxide_charge_per_atom")
_SURVIVE_AIR = element_class("phases_that_survive_air")
_ONLY_IN_GASES = GAS_FORMING - {"C"}
_SAME_COMPOSITION = 0.004  # the sum of the differences in atomic fractions


class Surroundings:
    """The phases that a target competes with. Each array has a column for each phase of `system`.

    In air, compositions and energies leave oxygen out, since the furnace gives and takes it freely.

    Attributes:
        elements: Those that are counted.
        fractions: (elements, phases), the share of each phase's counted atoms that are each element.
        target_fractions: The same for the target.
        is_competitor: Whether a phase is a real solid other than the target, and can survive the firing.
        counted_heights_ev: How far a phase is above those that the target decomposes into, per counted atom.
        heights_ev: The same, per atom.
    """

    def __init__(self, formula: Formula, in_air: bool) -> None:
        place = placed(formula)
        self.system = place.system
        self.in_air = in_air and "O" in formula.amounts and len(formula.amounts) > 1
        self.elements = [element for element in self.system.elements if not (self.in_air and element == "O")]
        counted = self.system.fractions.take([self.system.elements.index(element) for element in self.elements], 0)
        counted_share = np.maximum(counted.sum(0), 1e-9)
        self.fractions = counted / counted_share

        # The target itself, the end members of its solid solution, and in air their forms with other oxygen.
        own_amounts = [formula.amounts, *(host.amounts for host in place.hosts)]
        own = np.array([self._fractions_of(amounts) for amounts in own_amounts])
        self.target_fractions = own[0]
        is_left_out = abs(self.fractions - own[:, :, None]).sum(1).min(0) < _SAME_COMPOSITION

        rows = self.system.rows
        traits = [_traits(element) for element in self.system.elements]
        highest_charge, solid_share, unburnt_share = np.array(traits).T @ self.system.fractions
        is_real_solid = (table().above_hull_ev.take(rows) < DOUBTFUL_EV) & (table().gas.take(rows) < 0)
        is_real_solid &= solid_share > 0
        if self.in_air:
            # Air does not keep what charge balance puts beyond the usual states, however low the table has it.
            is_left_out |= highest_charge < -_PEROXIDE_CHARGE
            is_real_solid &= unburnt_share > 0  # nor a base metal
        self.is_competitor = is_real_solid & ~is_left_out

        is_left_out[: len(self.system.elements)] = False  # a hull needs its elements
        fired = hull(self.system.elements, FIRING_K, FIRING_OXYGEN_BAR if self.in_air else None)
        self.counted_heights_ev = fired.at(formula.amounts, is_left_out).tableau[-1]
        self.heights_ev = self.counted_heights_ev * counted_share

    def composition_key(self, column: int) -> bytes:
        """A value that is equal for phases of one composition: in air, for all the oxides of the same cations."""
        return bytes(self.fractions[:, column].astype(np.float32).data)

    def _fractions_of(self, amounts: Mapping[str, float]) -> list[float]:
        counted = [amounts.get(element, 0) for element in self.elements]
        atoms = sum(counted) or 1
        return [amount / atoms for amount in counted]


def _traits(element: str) -> tuple[float, bool, bool]:
    """An element's highest state in air, whether it makes a solid, and whether air leaves a phase that has it."""
    return STATES[element].in_air[-1], element not in _ONLY_IN_GASES, element in _SURVIVE_AIR


@lru_cache(maxsize=16)  # the routes to one target come together
def surroundings(formula: Formula, in_air: bool) -> Surroundings:
    """The surroundings of an anhydrous formula whose elements the table covers."""
    return Surroundings(formula, in_air)
