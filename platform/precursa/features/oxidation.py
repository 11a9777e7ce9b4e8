"""Oxidation states by charge balance, for many compositions at once.

Every element climbs a ladder of states as conditions grow more oxidising. A composition sits at the potential where its
charges sum to zero, so in LiFePO4 iron is 2+ while phosphorus stays 5+.
"""

from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from precursa.chemistry.elements import INDEX
from precursa.features.compositions import NO_ELEMENT, Compositions

# Model-labelled. "Fe: 0 -0.6 2 0.4 3" reads: state 0, then 2 above -0.6 V, then 3 above 0.4 V. The potentials only
# order the steps as they occur in solids; they are not electrode potentials.
_LADDERS = """
Li Na K Rb Cs Fr: 0 -3 1; Be Mg Ca Sr Ba Ra: 0 -2.8 2; Sc Y La Nd Pm Gd Dy Ho Er Tm Lu Ac: 0 -2.6 3
Sm Yb: 0 -2.8 2 -1.6 3; Eu: 0 -2.8 2 -0.6 3; Ce: 0 -2.6 3 0.6 4; Pr Tb: 0 -2.6 3 1.6 4
Th: 0 -2.4 4; Pa U Np: 0 -2 3 -1.6 4 0.2 6; Pu: 0 -2 3 0 4; Am Cm Bk Cf Es Fm Md No Lr: 0 -2.2 3 1.8 4
Ti: 0 -2 2 -1.6 3 -0.8 4; Zr Hf: 0 -2 4; V: 0 -1.6 2 -1 3 0 4 0.6 5; Nb: 0 -1.6 2 -1.2 4 -0.6 5; Ta: 0 -1.4 5
Cr: 0 -1.4 2 -1 3 1.6 6; Mo: 0 -0.8 4 0 6; W: 0 -0.6 4 -0.2 6; Mn: 0 -1.4 2 0.8 3 1.2 4 2.2 7; Tc Re: 0 -0.2 4 0.4 7
Fe: 0 -0.6 2 0.4 3 1.8 4; Co: 0 -0.4 2 1.2 3 1.8 4; Ni: 0 -0.4 2 1.6 3 2 4; Cu: 0 -0.2 1 0.6 2 1.8 3
Ru Ir: 0 0.2 3 0.6 4 1.4 5 2 6; Os: 0 0.2 4 1 6 1.6 8; Rh: 0 0.4 3 1.4 4; Pd: 0 0.4 2 1.8 4; Pt: 0 0.6 2 1.2 4
Ag: 0 0 1 2.2 3; Au: 0 0.8 1 1.4 3; Zn Cd: 0 -1.2 2; Hg: 0 0 2; Al: 0 -2.2 3; Ga In: 0 -1 3; Tl: 0 -0.8 1 1.2 3
B: 0 -1.4 3; Si: 0 -1.4 4; Ge: 0 -0.6 4; Sn: 0 -0.6 2 0 4; Pb: 0 -0.6 2 1.6 4; Bi: 0 -0.2 3 2 5; Po: 0 0.4 4
H: -1 -1.8 1; C: -4 -1.8 0 0 4; N: -3 0.4 0 1 5; P: -3 -1 0 -0.6 5; As Sb: -3 -1.4 0 -0.2 3 0.8 5
O: -2 2.4 -1 2.8 0; S: -2 0.2 0 0.4 6; Se: -2 0 0 0.4 4 1.6 6; Te: -2 -0.2 0 0.2 4 1.2 6
F: -1; Cl: -1 2 7; Br: -1 1.8 5; I At: -1 0.8 5 1.8 7; He Ne Ar Kr Rn: 0; Xe: 0 2.4 6
"""
_POTENTIALS_V = np.arange(-3.1, 3, 0.2)


@cache
def _states() -> NDArray[np.float32]:
    """[104, potentials]: the state of each element at each potential."""
    table = np.zeros((NO_ELEMENT + 1, len(_POTENTIALS_V)), np.float32)
    for entry in _LADDERS.strip().replace("\n", ";").split(";"):
        symbols, ladder = entry.split(":")
        numbers = [float(number) for number in ladder.split()]
        rises = [high - low for low, high in pairwise(numbers[::2])]
        climbed = _POTENTIALS_V[:, None] > np.array(numbers[1::2])
        table[[INDEX[symbol] for symbol in symbols.split()]] = numbers[0] + climbed @ np.array(rises)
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
