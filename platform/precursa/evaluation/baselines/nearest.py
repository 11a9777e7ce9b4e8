"""The paper's k-NN baseline, taken literally: cosine on unscaled Magpie features, recipes copied whole."""

import math
from collections.abc import Sequence

import numpy as np

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.recipe import Recipe
from precursa.features.magpie import fractions, magpie
from precursa.planning.results import Route

BATCH_SIZE = 256


class Nearest:
    """Returns the distinct sets of the nearest training rows. They carry no probability."""

    def __init__(self, train: Sequence[Recipe]) -> None:
        by_set: dict[tuple[Reagent, ...], list[Formula]] = {}
        for recipe in train:
            by_set.setdefault(recipe.precursors, []).append(recipe.target)
        self._sets = list(by_set)
        self._keys = _directions([target for targets in by_set.values() for target in targets])
        self._starts = np.cumsum([0, *map(len, by_set.values())])[:-1]

    def rank(self, targets: Sequence[Formula], *, top: int = 5) -> list[list[Route]]:
        rankings = []
        for start in range(0, len(targets), BATCH_SIZE):
            similarity = _directions(targets[start : start + BATCH_SIZE]) @ self._keys.T
            by_set = np.maximum.reduceat(similarity, self._starts, axis=1)
            # Rounded and stable, so that of several sets for one target the first in the corpus always wins.
            for order in np.argsort(-by_set.round(13), axis=1, kind="stable")[:, :top]:
                rankings.append([Route(self._sets[index], math.nan) for index in order])
        return rankings


def _directions(targets: Sequence[Formula]) -> np.ndarray:
    # Melting points dominate the norm, so near neighbours differ in digits that single precision lacks.
    features = magpie(fractions(targets)).astype(np.float64)
    directions: np.ndarray = features / np.linalg.norm(features, axis=1, keepdims=True)
    return directions
