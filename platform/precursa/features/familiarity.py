"""A summary of the chemistry that a model was trained on, to tell a target that lies far from all of it.

The choice of a reagent depends on the element and on the family of the target (oxide, sulfide, oxynitride, alloy),
and little on the other cations. So a target is unfamiliar if one of its elements is rare in its family.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from precursa.chemistry.formula import Formula
from precursa.corpus.recipe import Recipe
from precursa.features.frozen import ANION_GROUPS, INDEX

FEWEST_PAPERS = 3  # chosen on validation rows: see docs/conditions.md
_GROUP_BIT = dict.fromkeys(INDEX, 0)
_GROUP_BIT |= {element: 1 << bit for bit, group in enumerate(ANION_GROUPS) for element in group}


@dataclass(frozen=True, eq=False)
class Familiarity:
    papers: np.ndarray  # [families, elements]; a recipe with no DOI counts as a paper

    @classmethod
    def of(cls, recipes: Sequence[Recipe]) -> "Familiarity":
        papers = np.zeros((2 ** len(ANION_GROUPS), len(INDEX)), np.int32)
        reports = {
            (one.doi or row, _family(one.target), element)
            for row, one in enumerate(recipes)
            for element in one.target.amounts
        }
        for _, family, element in reports:
            papers[family, INDEX[element]] += 1
        return cls(papers)

    def unfamiliar(self, targets: Sequence[Formula]) -> list[bool]:
        """Whether each target holds an element that is rare in its family."""
        return [not self._rare[_family(target)].isdisjoint(target.amounts) for target in targets]

    @cached_property
    def _rare(self) -> list[frozenset[str]]:
        return [frozenset(compress(INDEX, row)) for row in (self.papers < FEWEST_PAPERS).tolist()]

    def known(self, target: Formula) -> set[str]:
        """The elements of the target that any training paper has in a target of this family."""
        family = _family(target)
        return {element for element in target.amounts if self.papers.item(family, INDEX[element]) > 0}

    def support(self, target: Formula) -> int:
        """How many training papers made a target of this family with the rarest of its elements."""
        family = _family(target)
        return int(min(self.papers.item(family, INDEX[element]) for element in target.amounts))


def anion_groups(family: int) -> list[list[str]]:
    """The groups of which a target of this family holds an element each."""
    return [list(group) for bit, group in enumerate(ANION_GROUPS) if family >> bit & 1]


def _family(target: Formula) -> int:
    """One bit for each group of anion-forming elements that the target holds."""
    family = 0
    for element in target.amounts:
        family |= _GROUP_BIT[element]
    return family
