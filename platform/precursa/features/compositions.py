"""Many formulas as padded arrays, which every vectorised feature starts from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from precursa.features.frozen import CLASSES, INDEX, SYMBOLS

NO_ELEMENT = len(SYMBOLS)
IS_GAS_FORMING = np.array([symbol in CLASSES.gas_forming for symbol in SYMBOLS] + [True])


def padded_elements(amounts: Sequence[dict[str, float]]) -> NDArray[np.int64]:
    """[rows, slots]: each row's elements in the order given, padded with NO_ELEMENT."""
    counts = np.fromiter(map(len, amounts), np.int64, len(amounts))
    filled = np.arange(counts.max(initial=1)) < counts[:, None]
    elements = np.full(filled.shape, NO_ELEMENT)
    elements[filled] = [INDEX[symbol] for row in amounts for symbol in row]
    return elements


class Compositions(NamedTuple):
    """Each row lists its elements in one canonical order: the gas-forming last, and the most abundant first."""

    elements: NDArray[np.int64]  # [rows, slots], padded with NO_ELEMENT
    fractions: NDArray[np.float64]  # [rows, slots], atomic fractions, padded with 0

    @classmethod
    def of(cls, amounts: Sequence[dict[str, float]]) -> "Compositions":
        elements = padded_elements(amounts)
        fractions = np.zeros(elements.shape)
        fractions[elements != NO_ELEMENT] = [amount for row in amounts for amount in row.values()]
        fractions /= fractions.sum(1, keepdims=True)
        order = np.lexsort((elements, -fractions.round(9), IS_GAS_FORMING[elements]))
        return cls(np.take_along_axis(elements, order, 1), np.take_along_axis(fractions, order, 1))

    @classmethod
    def from_dense(cls, dense: NDArray[np.float64]) -> "Compositions":
        order = np.argsort(dense == 0, axis=1, kind="stable")[:, : np.count_nonzero(dense, axis=1).max(initial=1)]
        fractions = np.take_along_axis(dense, order, 1)
        return cls(np.where(fractions > 0, order, NO_ELEMENT), fractions)

    def dense(self) -> NDArray[np.float64]:
        """[rows, 103] atomic fractions."""
        dense = np.zeros((len(self.elements), NO_ELEMENT + 1))
        np.put_along_axis(dense, self.elements, self.fractions, 1)
        return dense[:, :NO_ELEMENT]
