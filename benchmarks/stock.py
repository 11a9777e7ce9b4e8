"""How well does the model do when the commonest reagent for an element is not on the shelf?

    python benchmarks/stock.py BUNDLE retro

The bundle must have been trained on that benchmark's training part alone. For each element, its commonest reagent in
the training rows is excluded, and the test rows with that element that did not use the reagent are scored by strict
match. The baselines are no exclusion, and striking the reagent's sets from the five best afterwards.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.cases import cases_of
from precursa.corpus.recipe import Recipe
from precursa.corpus.sources.benchmarks import load_benchmark
from precursa.model.bundle import Bundle
from precursa.planning.limits import Limits
from precursa.planning.ranker import Ranker
from precursa.planning.results import Route

METHODS = ("no exclusion", "filtered afterwards", "enforced in the search")


def commonest_reagents(recipes: list[Recipe]) -> dict[str, Reagent]:
    uses: dict[str, Counter[Reagent]] = defaultdict(Counter)
    for recipe in recipes:
        for precursor in recipe.precursors:
            for element in precursor.amounts.keys() - GAS_FORMING:
                uses[element][precursor] += 1
    return {element: counts.most_common(1)[0][0] for element, counts in uses.items()}


def hits(recipe: Recipe, sets: list[Route]) -> tuple[bool, bool]:
    place = cases_of([recipe])[0].rank_in(each.reagents for each in sets)
    return place == 1, place <= 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("benchmark", choices=["retro", "ceder"])
    arguments = parser.parse_args()
    ranker, split = Ranker(Bundle.load(arguments.bundle)), load_benchmark(arguments.benchmark)

    scores: dict[str, list[tuple[bool, bool]]] = {method: [] for method in METHODS}
    for element, removed in commonest_reagents(split.train).items():
        rows = [row for row in split.test if element in row.target.amounts and removed not in row.precursors]
        targets = [row.target for row in rows]
        free = ranker.rank(targets)
        filtered = [[each for each in sets if removed not in each.reagents] for sets in free]
        enforced = ranker.rank(targets, limits=Limits(exclude=frozenset({removed})))
        for method, ranked in zip(METHODS, (free, filtered, enforced), strict=True):
            scores[method] += map(hits, rows, ranked)

    print(f"{len(scores[METHODS[0]]):,} pairs of a test row and an element whose commonest reagent it did not use")
    for method, pairs in scores.items():
        top1, top5 = (sum(column) / len(pairs) for column in zip(*pairs, strict=True))
        print(f"{method:<24} top-1 {top1:6.1%}   top-5 {top5:6.1%}")


if __name__ == "__main__":
    main()
