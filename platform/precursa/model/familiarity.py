"""A summary of the chemistry that a model was trained on, to tell a target that lies far from all of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from precursa.chemistry.elements import INDEX
from precursa.chemistry.formula import Formula
from precursa.corpus.recipe import Recipe

FEWEST_SYSTEMS = 1


@dataclass(frozen=True, eq=False)
class Familiarity:
    # [2, elements, elements]: how many chemical systems held both elements, without oxygen and with it.
    pairs: np.ndarray

    @classmethod
    def of(cls, recipes: Sequence[Recipe]) -> "Familiarity":
        pairs = np.zeros((2, len(INDEX), len(INDEX)), np.int32)
        for system in {frozenset(one.target.amounts) for one in recipes}:
            columns = [INDEX[element] for element in system]
            pairs[int("O" in system)][np.ix_(columns, columns)] += 1
        return cls(pairs)

    def unfamiliar(self, targets: Sequence[Formula]) -> list[bool]:
        return [self.support(target) < FEWEST_SYSTEMS for target in targets]

    def support(self, target: Formula) -> int:
        """How many training systems held the target's rarest pair of elements."""
        columns = [INDEX[element] for element in target.amounts]
        pairs = self.pairs[int("O" in target.amounts)]
        return int(min(pairs.item(a, b) for a in columns for b in columns if a <= b))

    def tensors(self) -> dict[str, np.ndarray]:
        return {"pairs": self.pairs}

    @classmethod
    def from_tensors(cls, tensors: Mapping[str, np.ndarray]) -> "Familiarity":
        return cls(tensors["pairs"])
