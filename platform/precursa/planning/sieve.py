"""Passes the plain sets of a whole search at once: those of oxides and salts of one cation each, to an ordinary oxide.

Such a set balances, since the search gives each element a source. What is left of `Sight.passes` is then two sums.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import inf

import numpy as np
from numpy.typing import NDArray

from precursa.chemistry.elements import INDEX
from precursa.chemistry.reactions.feasibility import GASEOUS
from precursa.chemistry.reagents.identity import Reagent
from precursa.features.compositions import NO_ELEMENT, padded_elements
from precursa.procedure.at_sight import Sight, bounds_of

_NEVER = 1e30  # finite, so that an amount of 0 gives no NaN


class Sieve:
    def __init__(self, sights: Sequence[Sight], by_token: NDArray[np.object_]) -> None:
        self._by_token = by_token
        self._element, self._costs = np.full(len(by_token), -1), np.zeros((2, len(by_token)))  # filled as they come up
        self._element[0] = NO_ELEMENT
        amounts = [sight.target.amounts for sight in sights]
        self._elements = padded_elements(amounts)
        self._amounts = np.zeros(self._elements.shape)
        self._amounts[self._elements != NO_ELEMENT] = [amount for row in amounts for amount in row.values()]
        self._allowance_ev = np.array([sight.allowance_ev if sight.ordinary else 0 for sight in sights])
        self._deficit = np.array([inf if sight.deficit is None else sight.deficit for sight in sights])

    def leading(self, rows: NDArray[np.int64], paths: NDArray[np.int64]) -> NDArray[np.int64]:
        """How many of each row's first sets are sure to work. `paths` is [rows, sets, steps] tokens, padded with 0."""
        paths = paths[:, :, : max(paths.any((0, 1)).sum(), 1)] * (self._allowance_ev[rows] > 0)[:, None, None]
        if len(new := np.flatnonzero(np.bincount(paths[self._element.take(paths) < 0]))):
            found = zip(*map(_costs, self._by_token[new]), strict=True)
            self._element[new], self._costs[0, new], self._costs[1, new] = found
        dense = np.zeros((len(rows), NO_ELEMENT + 1))
        np.put_along_axis(dense, self._elements[rows], self._amounts[rows], 1)
        places = self._element.take(paths) + np.arange(0, dense.size, dense.shape[1])[:, None, None]
        gas_ev, deficit = np.einsum("crks,rks->crk", self._costs.take(paths, 1), dense.take(places))

        count, most_deficit = np.count_nonzero(paths, axis=2), self._deficit[rows, None]
        one_each = count == np.count_nonzero(self._amounts[rows], axis=1, keepdims=True) - 1
        sure = (count > 0) & (gas_ev < self._allowance_ev[rows, None])
        sure &= (most_deficit == inf) | (one_each & (deficit < most_deficit))
        passed: NDArray[np.int64] = np.logical_and.accumulate(sure, 1).sum(1)
        return passed


@lru_cache(maxsize=8192)
def _costs(one: Reagent) -> tuple[int, float, float]:
    """An element, and for each atom of it in the target the energy and the charge that the reagent costs."""
    bounds = bounds_of(one)
    if len(one.elements - GASEOUS) != 1 or not (bounds.oxidic and bounds.calm):
        return INDEX["O"], _NEVER, 0.0
    return INDEX[bounds.element], min(bounds.gas_ev, _NEVER), bounds.deficit
