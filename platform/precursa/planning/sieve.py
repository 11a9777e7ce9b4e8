"""Adds up the traits of all the sets of a search at once, so that only those that concern a rule are checked.

It uses the bounds of `procedure/rules/traits.py`, on arrays. It also marks the sets that are sure to balance: those of
an ordinary oxide or an alloy whose reagents each bring one element, since the search gives each element a source.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.equations import GASEOUS
from precursa.features.compositions import NO_ELEMENT, padded_elements
from precursa.features.frozen import INDEX
from precursa.procedure.profile.reagent import reagent_profile
from precursa.procedure.rules.traits import (
    MAY_BE_UPHILL,
    MAY_TAKE_UP_GAS,
    NO_BOUND_HOLDS,
    TargetBounds,
    reagent_bounds,
)

_NOT_YET_READ = -1


class Sifted(NamedTuple):
    traits: NDArray[np.int64]  # [rows, sets]
    balances: NDArray[np.bool_]  # True where the set is sure to


class Sieve:
    def __init__(
        self, targets: Sequence[Formula], bounds: Sequence[TargetBounds], by_token: NDArray[np.object_]
    ) -> None:
        """`by_token` has the reagent of each token of the search, and None for token 0, which pads a set."""
        amounts = [target.amounts for target in targets]
        self._elements = padded_elements(amounts)
        self._amounts = np.zeros(self._elements.shape)
        self._amounts[self._elements != NO_ELEMENT] = [amount for row in amounts for amount in row.values()]
        self._target_traits = np.array([each.traits for each in bounds])
        self._spare_energy_ev = np.array([each.spare_energy_ev for each in bounds])
        self._spare_charge = np.array([each.spare_charge for each in bounds])
        self._upset_by = np.array([each.upset_by for each in bounds])

        # The same of each reagent, filled in as it first comes up.
        self._by_token = by_token
        self._element = np.full(len(by_token), _NOT_YET_READ)
        self._element[0] = NO_ELEMENT
        self._traits = np.zeros(len(by_token), dtype=np.int64)
        self._brings_one_element = np.ones(len(by_token), dtype=bool)
        self._energy_ev, self._charge = np.zeros(len(by_token)), np.zeros(len(by_token))

    def sift(self, rows: NDArray[np.int64], paths: NDArray[np.int64]) -> Sifted:
        """`paths` is [rows, sets, steps] tokens."""
        paths = paths[:, :, : max(paths.any((0, 1)).sum(), 1)]
        for token in np.flatnonzero(np.bincount(paths[self._element.take(paths) == _NOT_YET_READ])).tolist():
            self._read(token)

        by_element = np.ones((len(rows), NO_ELEMENT + 1))
        np.put_along_axis(by_element, self._elements[rows], self._amounts[rows], axis=1)
        atoms = by_element[np.arange(len(rows))[:, None, None], self._element.take(paths)]
        cost_ev = (atoms * self._energy_ev.take(paths)).sum(2)
        cost_charge = (atoms * self._charge.take(paths)).sum(2)

        traits = np.bitwise_or.reduce(self._traits.take(paths), axis=2) | self._target_traits[rows, None]
        traits[traits & self._upset_by[rows, None] > 0] |= NO_BOUND_HOLDS
        balances = (traits & NO_BOUND_HOLDS == 0) & self._brings_one_element.take(paths).all(2) & (paths[:, :, 0] > 0)
        traits[cost_ev > self._spare_energy_ev[rows, None]] |= MAY_BE_UPHILL
        traits[cost_charge > self._spare_charge[rows, None]] |= MAY_TAKE_UP_GAS
        return Sifted(traits, balances)

    def _read(self, token: int) -> None:
        one = self._by_token[token]
        bounds = reagent_bounds(reagent_profile(one))
        self._traits[token], self._element[token] = bounds.traits, INDEX[bounds.element]
        self._energy_ev[token], self._charge[token] = bounds.energy_ev, bounds.charge
        self._brings_one_element[token] = len(one.elements - GASEOUS) == 1
