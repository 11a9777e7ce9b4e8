"""The simplex method, for the cheapest mixture of some phases that has a given composition.

The problems are so small and so many that a general solver would spend nearly all its time on setting them up.
"""

import math

import numpy as np

from precursa.chemistry.elements import SYMBOLS

TOLERANCE = 1e-9
# A composition that lies exactly on a tie line would let the simplex method cycle, so it is moved off it by this much.
_NUDGE = [1e-13 * math.sqrt(place + 2 + math.pi) for place in range(len(SYMBOLS))]


def cheapest_mixture(fractions: np.ndarray, costs: np.ndarray, wanted: list[float]) -> np.ndarray:
    """How much of each column gives the `wanted` amount of each row. The first columns must be the pure rows."""
    tableau, corners = new_tableau(fractions), list(range(len(fractions)))
    total = set_composition(tableau, wanted)
    tableau[-1, :-2] = costs
    tableau[-1] -= costs[corners] @ tableau[:-1]
    minimise(tableau, corners)
    amounts = np.zeros(len(costs))
    amounts[corners] = total * np.maximum(tableau[:-1, -2], 0)
    return amounts


def new_tableau(fractions: np.ndarray) -> np.ndarray:
    """A simplex tableau, with a last row for energies, and two last columns: the composition, and the same nudged."""
    tableau = np.zeros((len(fractions) + 1, fractions.shape[1] + 2))
    tableau[:-1, :-2] = fractions
    return tableau


def set_composition(tableau: np.ndarray, wanted: list[float]) -> float:
    """Fills in the composition, as shares of its atoms, and gives their number."""
    atoms = sum(wanted) or 1.0
    for row, amount in enumerate(wanted):
        share = amount / atoms
        tableau[row, -2] = share
        tableau[row, -1] = share + _NUDGE[row]
    return atoms


def minimise(tableau: np.ndarray, corners: list[int]) -> list[int]:
    """The simplex method, in place. While a phase lies under the plane of the corners, it replaces one of them."""
    # Ranking spends its hull time here. The ratio test is in plain Python, which beats NumPy on so few rows.
    heights, shares = tableau[-1, :-2], tableau[:-1, -1]
    while True:
        entering = int(heights.argmin())
        if heights.item(entering) >= -TOLERANCE:
            return corners
        column = tableau[:, entering]
        steps = column.tolist()
        leaving, least_ratio = 0, math.inf
        for row, share in enumerate(shares.tolist()):
            if steps[row] > TOLERANCE and share / steps[row] < least_ratio:
                leaving, least_ratio = row, share / steps[row]
        pivot = tableau[leaving] / steps[leaving]
        tableau -= column[:, None].dot(pivot[None])
        tableau[leaving] = pivot
        corners[leaving] = entering
