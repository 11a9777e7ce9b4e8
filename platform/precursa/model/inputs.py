"""Turns targets and reagents into the arrays that `Network` reads, the same way in training and in prediction."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import is_feasible, needed
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.recipe import Recipe
from precursa.features.candidates import ReagentTable, is_within_mask
from precursa.features.compositions import IS_GAS_FORMING, NO_ELEMENT, Compositions
from precursa.features.frozen import CLASSES, INDEX
from precursa.features.magpie import element_properties, magpie
from precursa.features.oxidation import oxidation_states
from precursa.features.retrieval import RecipeLibrary, Rows, Vectors
from precursa.model.arrays import Arrays
from precursa.model.config import Config

Featurizer = Callable[[NDArray[np.float64]], NDArray[np.float64]]
Vocabulary = Mapping[Reagent, int]  # papers that use each reagent, in token order
Structures = Sequence[NDArray[np.floating] | None]

_BLOCK_ROWS = 256  # keeps the [slots, rows, reagents] intermediates in cache
_NEEDED_ALONE = np.array([*(symbol not in CLASSES.atmospheric for symbol in INDEX), False])


@dataclass(frozen=True)
class Scales:
    """Mean and spread, [2, features], of the training rows."""

    composition: Vectors
    structure: Vectors  # no features if the model ignores structures


@dataclass(frozen=True)
class Inputs:
    config: Config
    vocabulary: Vocabulary
    scales: Scales
    library: RecipeLibrary | None
    named_support: ClassVar[int] = 3  # a reagent from fewer papers is known by its composition alone
    exact_retrieval: ClassVar[bool] = False
    context_has_magpie: ClassVar[bool] = False

    @staticmethod
    def can_learn(recipe: Recipe, vocabulary: Vocabulary) -> bool:
        """The masked search can learn only sets that it could give."""
        target, reagents = recipe.target, recipe.precursors
        is_named = all(one in vocabulary for one in reagents)
        return is_named and is_feasible(target, reagents) and is_within_mask(target, reagents)

    def tables(self) -> Arrays:
        compositions = Compositions.of([reagent.amounts for reagent in self.vocabulary])
        support = np.array(list(self.vocabulary.values()))
        named = support >= self.named_support
        return {
            "element_features": _element_features(),
            "reagent_features": np.pad(_reagent_features(compositions, support), ((1, 0), (0, 0))),
            "reagent_element": np.pad(compositions.elements[:, 0], (1, 0), constant_values=NO_ELEMENT),
            "reagent_state": np.pad(oxidation_states(compositions)[:, 0], (1, 0)),
            "reagent_identity": np.pad(named.cumsum() * named, (1, 0)),
            "reagent_contains": np.pad(compositions.dense().T > 0, ((0, 1), (1, 0))),
            "library_reagents": self.library.reagents if self.library else np.zeros((1, 1), np.int16),
        }

    def rows(
        self,
        targets: Sequence[Formula],
        structures: Structures | None = None,
        *,
        featurize: Featurizer = magpie,
        families: Rows | None = None,
    ) -> Arrays:
        """`families` is for the library's own rows: see `RecipeLibrary.neighbours`."""
        compositions = Compositions.of([target.amounts for target in targets])
        composition = np.zeros((len(targets), 0), np.float32)
        if self.library or self.context_has_magpie:
            composition = standardised(featurize(compositions.dense()), self.scales.composition)
        structure, has_structure = stacked(structures or [None] * len(targets), self.scales.structure.shape[1])
        neighbours, closeness = np.zeros((len(targets), 0), np.int64), np.zeros((len(targets), 0), np.float32)
        if self.library:
            query = composition if self.config.composition else None
            neighbours, closeness = self.library.neighbours(
                self.config.neighbours, query, structure, has_structure, families
            )
        unknown = _marked(compositions.elements, [target.unknown for target in targets])
        states = oxidation_states(compositions)
        return {
            "elements": compositions.elements.astype(np.uint8),
            "needed": _needed(compositions, targets),
            "amounts": _amounts(compositions, states, unknown),
            "states": states,
            "context": self.context(composition, structure, has_structure),
            "candidates": self.candidates(targets),
            "neighbours": neighbours.astype(np.int32),
            "closeness": closeness,
        }

    def allowed(self, targets: Sequence[Formula]) -> NDArray[np.bool_]:
        """[targets, reagents]: what a feasible set for each target could hold."""
        return self._table.allowed(targets)

    @cached_property
    def _table(self) -> ReagentTable:
        return ReagentTable(list(self.vocabulary))

    def candidates(self, targets: Sequence[Formula]) -> NDArray[np.int16]:
        size = len(self.vocabulary)
        starts = range(0, len(targets), _BLOCK_ROWS)
        found = [np.flatnonzero(self.allowed(targets[at : at + _BLOCK_ROWS])) + at * size for at in starts]
        rows, reagents = np.divmod(np.concatenate([np.zeros(0, np.int64), *found]), size)
        counts = np.bincount(rows, minlength=len(targets))
        candidates = np.zeros((len(targets), counts.max(initial=0) + 1), np.int16)
        candidates[:, 1:][np.arange(candidates.shape[1] - 1) < counts[:, None]] = reagents + 1
        return candidates

    def context(self, composition: Vectors, structure: Vectors, has_structure: NDArray[np.bool_]) -> Vectors:
        """A missing structure is zeros with its flag off. Magpie features would only help to learn rows by heart."""
        present = has_structure[:, None]
        parts = [standardised(structure, self.scales.structure) * present, present]
        return np.concatenate(parts, axis=1, dtype=np.float32).clip(-6, 6)


def scale_of(features: NDArray[np.floating]) -> Vectors:
    spread = features.std(0)
    return np.stack([features.mean(0), np.where(spread > 1e-9, spread, 1)]).astype(np.float32)


def standardised(features: NDArray[np.floating], scale: Vectors) -> Vectors:
    result: Vectors = (features.astype(np.float32) - scale[0]) / scale[1]
    return result


def stacked(structures: Structures, width: int) -> tuple[Vectors, NDArray[np.bool_]]:
    """[rows, width] structure vectors, zero where there is none, and which rows have one."""
    present = np.array([width > 0 and vector is not None for vector in structures], bool)
    vectors = np.zeros((len(structures), width), np.float32)
    for row in np.flatnonzero(present).tolist():
        vectors[row] = structures[row]
    return vectors, present


def _marked(elements: NDArray[np.int64], symbols: Sequence[frozenset[str]]) -> NDArray[np.bool_]:
    """[rows, slots]: whether each slot's element is among its row's `symbols`."""
    marks = np.zeros((len(symbols), NO_ELEMENT + 1), bool)
    marks.flat[[row * marks.shape[1] + INDEX[symbol] for row, each in enumerate(symbols) for symbol in each]] = True
    return np.take_along_axis(marks, elements, 1)


def _needed(compositions: Compositions, targets: Sequence[Formula]) -> NDArray[np.bool_]:
    """[rows, slots]: what a reagent must supply. Only hydrogen makes that depend on the other elements."""
    marks = _NEEDED_ALONE[compositions.elements]
    rows = np.flatnonzero((compositions.elements == INDEX["H"]).any(1))
    marks[rows] = _marked(compositions.elements[rows], [needed(targets[row], CLASSES) for row in rows.tolist()])
    return marks


def _amounts(compositions: Compositions, states: Vectors, unknown: NDArray[np.bool_]) -> Vectors:
    """[rows, slots, 6], each of about unit range and 0 for padding."""
    fraction = compositions.fractions
    # A share among the elements that stay does not depend on the oxygen content, which is often only nominal.
    fixed = fraction * ~IS_GAS_FORMING[compositions.elements]
    share = fixed / fixed.sum(1, keepdims=True).clip(1e-12)
    logs = [np.log(values + 1e-4) / 6 + 0.5 for values in (fraction, share)]
    features = np.stack([fraction, share, *logs, states / 5, unknown], axis=2)
    return (features * (fraction > 0)[:, :, None]).astype(np.float32)


def _element_features() -> Vectors:
    properties = element_properties()
    return np.pad(standardised(properties, scale_of(properties)).clip(-3, 3), ((0, 1), (0, 0)))


def _reagent_features(compositions: Compositions, support: NDArray[np.int64]) -> Vectors:
    """Which elements a reagent has, what its main ones are like, their oxidation state, and what comes with them."""
    dense, fraction = compositions.dense(), compositions.fractions
    main = fraction * ~IS_GAS_FORMING[compositions.elements]
    atoms = main.sum(1, keepdims=True)
    main = main / atoms.clip(1e-12)
    state = (main * oxidation_states(compositions)).sum(1, keepdims=True)
    kinds = np.count_nonzero(main, axis=1)[:, None]
    parts = [
        dense > 0,
        np.einsum("rs,rsp->rp", main, _element_features()[compositions.elements]) / 2,
        np.exp(-2 * (state - np.arange(8)) ** 2),
        np.log1p(dense[:, IS_GAS_FORMING[:-1]] / atoms.clip(0.02)),
        kinds.clip(max=3) == np.arange(4),
        np.log(support[:, None] + 0.5) / 2,
    ]
    return np.concatenate(parts, axis=1, dtype=np.float32)
