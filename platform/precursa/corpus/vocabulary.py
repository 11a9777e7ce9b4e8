"""The reagents that a model may name."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.recipe import Recipe

PAPER_VOCABULARY_SIZE = 150


class Coverage(NamedTuple):
    tokens: float  # share of precursor mentions that are in the vocabulary
    recipes: float  # share of recipes with every precursor in it


def build_vocabulary(recipes: Iterable[Recipe], size: int | None = None) -> dict[Reagent, int]:
    """The `size` commonest reagents, or all, each with its number of papers. A row with no DOI counts as a paper."""
    papers: defaultdict[Reagent, set[str | int]] = defaultdict(set)
    for row, recipe in enumerate(recipes):
        for precursor in recipe.precursors:
            papers[precursor].update(recipe.dois or (recipe.doi or row,))
    ranked = sorted(papers, key=lambda precursor: (-len(papers[precursor]), precursor.key))
    return {precursor: len(papers[precursor]) for precursor in ranked[:size]}


def coverage(vocabulary: Mapping[Reagent, int], recipes: Sequence[Recipe]) -> Coverage:
    known = [[precursor in vocabulary for precursor in recipe.precursors] for recipe in recipes]
    return Coverage(tokens=sum(map(sum, known)) / sum(map(len, known)), recipes=sum(map(all, known)) / len(known))
