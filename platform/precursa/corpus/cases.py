"""Recipes as rows to learn from and to score."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.recipe import Recipe

ReagentSet = frozenset[Reagent]


@dataclass(frozen=True, slots=True)
class Case:
    """A target and the sets that count as right for it."""

    target: Formula
    reported: tuple[ReagentSet, ...]
    doi: str | None = None
    mp_id: str | None = None

    def rank_in(self, predicted: Iterable[Iterable[Reagent]]) -> float:
        """Strict match: the place, from 1, of the first predicted set that is exactly a reported one, or infinity."""
        return next((place for place, found in enumerate(predicted, 1) if frozenset(found) in self.reported), inf)


def cases_of(recipes: Sequence[Recipe], *, any_set: bool = False) -> list[Case]:
    """One case a recipe or, with `any_set`, one case a target, right if any of its sets is found."""
    groups: defaultdict[str | int, list[Recipe]] = defaultdict(list)
    for row, recipe in enumerate(recipes):
        groups[recipe.target.text if any_set else row].append(recipe)
    return [
        Case(group[0].target, tuple(frozenset(recipe.precursors) for recipe in group), group[0].doi, group[0].mp_id)
        for group in groups.values()
    ]


def families(recipes: Sequence[Recipe]) -> np.ndarray:
    """[2, rows]: a number for each target, and one for each paper."""
    targets = [recipe.target.key for recipe in recipes]
    papers = [recipe.doi or f"row {row}" for row, recipe in enumerate(recipes)]
    numbers = {name: number for number, name in enumerate(targets + papers)}
    return np.array([[numbers[name] for name in names] for names in (targets, papers)])
