"""How many real recipes the definition of feasibility rejects, and what a check costs.

Run `python benchmarks/feasibility.py`; add `--show` to list the rejected recipes.
"""

import re
import sys
import time
from collections import Counter

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.reactions.feasibility import is_feasible, needed, solve
from precursa.corpus.load import load_corpus
from precursa.corpus.recipe import Recipe
from precursa.corpus.sources.benchmarks import load_benchmark
from precursa.corpus.vocabulary import build_vocabulary
from precursa.features.candidates import ReagentTable


def has_right_elements(recipe: Recipe) -> bool:
    supplied = {element for precursor in recipe.precursors for element in precursor.amounts}
    return needed(recipe.target) <= supplied <= recipe.target.amounts.keys() | GAS_FORMING


def report(name: str, everything: list[Recipe], show: bool) -> None:
    recipes = [recipe for recipe in everything if has_right_elements(recipe)]
    started = time.process_time()
    rejected = [recipe for recipe in recipes if not is_feasible(recipe.target, recipe.precursors)]
    check_us = 1e6 * (time.process_time() - started) / len(recipes)

    vocabulary = list(build_vocabulary(recipes))
    table = ReagentTable(vocabulary)
    targets = [recipe.target for recipe in recipes]
    started = time.process_time()
    allowed = sum(int(table.allowed(targets[start : start + 128]).sum()) for start in range(0, len(targets), 128))
    mask_us = 1e6 * (time.process_time() - started) / len(targets)

    print(f"{name}: rejects {len(rejected)} of {len(recipes)} ({len(rejected) / len(recipes):.2%})")
    print(f"  {check_us:.1f} us a check; the mask takes {mask_us:.1f} us a target", end=" ")
    print(f"and leaves {allowed / len(targets):.0f} of {len(vocabulary)} reagents")
    outcomes = (solve(recipe.target, recipe.precursors) for recipe in rejected)
    reasons = [each if isinstance(each, str) else "it reduces an oxide, which is not offered" for each in outcomes]
    for reason, count in Counter(re.sub(r"\S*[A-Z][^\s,]*(, [A-Z]\w*)*", "X", each) for each in reasons).most_common():
        print(f"  {count:5}  {reason}")
    if show:
        for recipe, reason in zip(rejected, reasons, strict=True):
            print(f"    {recipe.target.reading} from {' + '.join(map(str, recipe.precursors))}: {reason}")


if __name__ == "__main__":
    report("kononova", load_corpus(["kononova"]).recipes, "--show" in sys.argv)
    for benchmark in ("retro", "ceder", "synthgpt1"):
        report(f"{benchmark} training rows", load_benchmark(benchmark).train, "--show" in sys.argv)
