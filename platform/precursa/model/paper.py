"""The design as the paper prints it: one target token, neighbours as tokens, shuffled order and a free search."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from precursa.chemistry.formula import Formula
from precursa.corpus.recipe import Recipe
from precursa.features.retrieval import Vectors
from precursa.model.arrays import Arrays, Tensors
from precursa.model.inputs import Inputs, Vocabulary
from precursa.model.network import Member, Network, Sets


class PaperInputs(Inputs):
    named_support, exact_retrieval, context_has_magpie = 1, True, True

    @staticmethod
    def can_learn(recipe: Recipe, vocabulary: Vocabulary) -> bool:
        """Rare reagents are stripped from a recipe."""
        return any(reagent in vocabulary for reagent in recipe.precursors)

    def tables(self) -> Arrays:
        if not (library := self.library):
            none = (np.zeros((1, scale.shape[1]), np.float32) for scale in vars(self.scales).values())
            return super().tables() | {"library_context": self.context(next(none), next(none), np.zeros(1, bool))}
        structure = np.zeros((len(library.composition), library.structure.shape[1]), np.float32)
        structure[library.structure_rows] = library.structure
        has_structure = np.isin(np.arange(len(structure)), library.structure_rows)
        return super().tables() | {"library_context": self.context(library.composition, structure, has_structure)}

    def candidates(self, targets: Sequence[Formula]) -> NDArray[np.int16]:
        return np.tile(np.arange(len(self.vocabulary) + 1, dtype=np.int16), (len(targets), 1))

    def context(self, composition: Vectors, structure: Vectors, has_structure: NDArray[np.bool_]) -> Vectors:
        magpie = (composition * self.config.composition).clip(-6, 6)
        return np.concatenate([super().context(composition, structure, has_structure), magpie], axis=1)


class PaperNetwork(Network):
    ordered, embedding_spread = False, 0.5

    def add_input_layers(self, width: int) -> None:
        if self.config.neighbours:
            self.recipe = nn.Linear(self.sizes["identities"], width)

    def tokens(self, rows: Tensors, tables: Tensors, recipes: Tensor, closeness: Tensor) -> tuple[Tensor, Tensor]:
        if not self.config.neighbours:
            return closeness.new_zeros(len(closeness), 0, self.config.width), closeness > 0
        used = closeness.new_zeros(*closeness.shape, self.sizes["identities"]).scatter_(2, recipes, 1.0)
        return self.context(tables["library_context"][rows["neighbours"].long()]) + self.recipe(used), closeness > 0

    def distinct(self, sequences: Sets[Member]) -> Sets[Member]:
        merged: dict[frozenset[Member], float] = {}
        first: dict[frozenset[Member], tuple[Member, ...]] = {}
        for members, probability in sequences:
            first.setdefault(key := frozenset(members), members)
            merged[key] = merged.get(key, 0.0) + probability
        return super().distinct([(first[key], merged[key]) for key in sorted(merged, key=lambda key: -merged[key])])
