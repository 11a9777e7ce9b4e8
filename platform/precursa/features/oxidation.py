"""Oxidation states by charge balance, for many compositions at once.

Every element climbs a ladder of states as conditions grow more oxidising. A composition sits at the potential where its
charges sum to zero, so in LiFePO4 iron is 2+ while phosphorus stays 5+.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from precursa.features.compositions import NO_ELEMENT, Compositions
from precursa.features.frozen import ELEMENTS

_POTENTIALS_V = np.arange(-3.1, 3, 0.2)


@cache
def _states() -> NDArray[np.float32]:
    """[104, potentials]: the state of each element at each potential."""
    table = np.zeros((NO_ELEMENT + 1, len(_POTENTIALS_V)), np.float32)
    for row, element in enumerate(ELEMENTS.values()):
        climbed = _POTENTIALS_V[:, None] > np.array(element.steps_v)
        table[row] = element.states[0] + climbed @ np.diff(element.states)
    return table


def oxidation_states(compositions: Compositions) -> NDArray[np.float32]:
    """[rows, slots] mean oxidation state of each element; fractional where the valence is mixed."""
    states = _states()[compositions.elements]
    charge = (compositions.fractions[:, None, :] @ states)[:, 0]
    rows = np.arange(len(charge))
    above = (charge < -1e-9).sum(1).clip(1, len(_POTENTIALS_V) - 1)
    low, high = charge[rows, above - 1], charge[rows, above]
    share = (-low / np.maximum(high - low, 1e-12)).clip(0, 1).astype(np.float32)[:, None]
    result: NDArray[np.float32] = states[rows, :, above - 1] * (1 - share) + states[rows, :, above] * share
    return result
