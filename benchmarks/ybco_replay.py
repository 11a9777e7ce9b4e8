"""Replays the YBCO firings of Szymanski et al. 2023. Run `python benchmarks/ybco_replay.py` with PRECURSA_DATA set.

A strategy may only ask for a firing that is in the file, and sees its phases afterwards. Nothing is fitted to them.
"""

import os
import random
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from precursa import Predictor, Route
from precursa.corpus.cases import ReagentSet
from precursa.corpus.outcomes import target_share
from precursa.corpus.recipe import Recipe
from precursa.corpus.recipe_files import read_runs
from precursa.planning.advice.history import History
from precursa.planning.evidence import EvidenceSource
from precursa.planning.limits import Limits

GOAL = 0.95
SHUFFLES = 40

predictor = Predictor.load()
RUNS, problems = read_runs(Path(os.environ["PRECURSA_DATA"]) / "outside" / "ybco_runs.csv", target="YBa2Cu3O7")
TARGET = RUNS[0].target
SETS = sorted({frozenset(run.precursors) for run in RUNS}, key=lambda each: sorted(map(str, each)))


def is_hit(run: Recipe) -> bool:
    return (target_share(run) or 0) >= GOAL


def probability(reagents: ReagentSet) -> float:
    [routes] = predictor.ranker.rank([TARGET], top=1, limits=Limits(stock=reagents, require=reagents))
    return routes[0].probability if routes else 0.0


def replay(order: Sequence[ReagentSet], *, learn: bool) -> int:
    """Firings up to the first hit. Each is of the first set with one left, at the temperature nearest the advised one.

    Without learning, every set gets one firing before any gets a second.
    """
    done: list[Recipe] = []
    while not (done and is_hit(done[-1])):
        history = History(TARGET, done, EvidenceSource(predictor.bundle))
        if learn:
            ranked = [frozenset(route.reagents) for route in history.ordered(Route(tuple(each), 0) for each in order)]
        else:
            ranked = sorted(order, key=lambda each: len(history.tried.get(each, ())))
        left = [run for run in RUNS if run not in done]
        chosen = next(each for each in ranked if any(frozenset(run.precursors) == each for run in left))
        advised = history.next_firing(chosen) if learn else None
        wanted_c = (advised and advised[0].temperature_c) or history.usual(chosen).hottest_c
        firings = [run for run in left if frozenset(run.precursors) == chosen]
        done.append(min(firings, key=lambda run: abs(run.temperature_c - wanted_c)))
    return len(done)


if __name__ == "__main__":
    hits = sum(map(is_hit, RUNS))
    print(f"{len(RUNS)} firings of {len(SETS)} sets, {len(problems)} rows not read; {hits} reach {GOAL:.0%}")
    print(f"Firings in random order, on average: {(len(RUNS) + 1) / (hits + 1):.1f}")
    by_literature = sorted(SETS, key=lambda each: -probability(each))
    print(f"Sets in the literature's order: {replay(by_literature, learn=False)}")
    print(f"  with the runs so far: {replay(by_literature, learn=True)}")
    orders = [random.Random(seed).sample(SETS, len(SETS)) for seed in range(SHUFFLES)]
    print(f"Sets in random order, mean of {SHUFFLES}: {mean(replay(each, learn=False) for each in orders):.1f}")
    print(f"  with the runs so far: {mean(replay(each, learn=True) for each in orders):.1f}")
