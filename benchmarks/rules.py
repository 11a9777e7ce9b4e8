"""Count how often each rule of `check` fires, and whether skipping rules by their traits ever changes a verdict.

    python benchmarks/rules.py             # on the published recipes, and on the sets that the bundled model proposes
    python benchmarks/rules.py --show 5    # with examples

A rule that fires for a compound or two should be generalised or deleted. One that often refuses published recipes is
wrong. It needs the public data.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterable

from precursa import Predictor
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.reagents.identity import Reagent, by_name
from precursa.corpus.load import load_corpus
from precursa.corpus.sources.benchmarks import load_benchmark
from precursa.corpus.sources.outside import CURATED
from precursa.energetics.plausibility import is_implausible
from precursa.procedure.check import first_danger, rules_on_routes
from precursa.procedure.profile.route import Profile
from precursa.procedure.rules.traits import ALL_TRAITS

Pair = tuple[Formula, tuple[Reagent, ...]]
_PROPOSED = 20  # sets for each target


def judged(pairs: Iterable[Pair]) -> list[Pair]:
    """The distinct sets that get as far as `check`."""
    distinct = dict.fromkeys((target.anhydrous(), tuple(by_name(reagents))) for target, reagents in pairs)
    return [pair for pair in distinct if not is_implausible(pair[0]) and is_feasible(*pair)]


def count(pairs: list[Pair]) -> dict[str, list[Pair]]:
    """The sets by the rule that refuses them first."""
    found = defaultdict(list)
    for pair in pairs:
        with_traits, without = first_danger(Profile(*pair)), first_danger(Profile(*pair), ALL_TRAITS)
        if with_traits:
            found[with_traits.rule].append(pair)
        elif without:
            found[f"only with no rule skipped: {without.rule}"].append(pair)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--show", type=int, default=0)
    parser.add_argument("--targets", type=int, default=3000, help="mined ones, beside all the curated, to propose for")
    arguments = parser.parse_args()

    mined, curated = load_benchmark("ceder").train, load_corpus(list(CURATED)).recipes
    published = judged((recipe.target, recipe.precursors) for recipe in (*mined, *curated))
    sample = random.Random(0).sample(sorted({recipe.target for recipe in mined}, key=str), arguments.targets)
    targets = list(dict.fromkeys([*sample, *(recipe.target for recipe in curated)]))
    ranked = Predictor.load().ranker.rank(targets, top=_PROPOSED, feasible_only=False)
    proposed = judged(
        (target, route.reagents) for target, routes in zip(targets, ranked, strict=True) for route in routes
    )

    counts = count(published), count(proposed)
    print(f"{'Rule':<48}{f'Of {len(published):,} published':>22}{f'Of {len(proposed):,} proposed':>22}{'Targets':>9}")
    for rule in dict.fromkeys([*(rule.id for rule in rules_on_routes(ALL_TRAITS)), *counts[0], *counts[1]]):
        of_published, of_proposed = counts[0].get(rule, []), counts[1].get(rule, [])
        refused_targets = {target for target, _ in (*of_published, *of_proposed)}
        print(f"{rule:<48}{len(of_published):>22,}{len(of_proposed):>22,}{len(refused_targets):>9,}")
        for target, reagents in (*of_published[: arguments.show], *of_proposed[: arguments.show]):
            print(f"    {target.text} from {' + '.join(map(str, reagents))}")


if __name__ == "__main__":
    main()
