"""What fine-tuning gains on a group's held-out rows, and what it costs on the literature.

    python benchmarks/finetune.py [--base FOLDER] [--part validation] [--seed N] [GROUP ...]

A made-up group takes 200 targets of one field from the training part of `ceder`, and makes them from one bottle for
each element, its house reagent or else the commonest, with one row in twelve left as published, in its own furnace.
`ternaries` and `thermoelectrics` are 200 real rows of
outside/ under PRECURSA_DATA. The literature is the test part of `ceder`, which the bundled model has seen.
"""

import argparse
import os
import random
import time
from dataclasses import replace
from itertools import repeat
from pathlib import Path

import numpy as np

from precursa.chemistry.elements import VOLATILE
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.reagents.catalogue import LEAST_SUPPORT, is_real
from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.cases import cases_of
from precursa.corpus.curation import Corpus
from precursa.corpus.load import load_corpus
from precursa.corpus.recipe import ordered
from precursa.corpus.sources.benchmarks import load_benchmark
from precursa.corpus.splits import split_corpus
from precursa.corpus.vocabulary import build_vocabulary
from precursa.evaluation.score import rank_cases, strict_match
from precursa.model.bundle import BUNDLED, Bundle
from precursa.model.config import tuning_config
from precursa.planning.house import House
from precursa.training.finetune import fine_tune

ROWS = 200
# The elements that mark a field, the house reagents, and the furnace in °C.
HOUSES = {
    "nitrates": (
        "Mn Co Fe",
        "La(NO3)3 Sr(NO3)2 Ba(NO3)2 Ca(NO3)2 Fe(NO3)3 Co(NO3)2 Mn(NO3)2 Ni(NO3)2 Pr(NO3)3 Nd(NO3)3 Bi(NO3)3",
        950,
    ),
    "acetates": ("Li Na", "CH3COOLi CH3COONa Mn(CH3COO)2 Co(CH3COO)2 Ni(CH3COO)2 FeC2O4 (NH4)2HPO4 NH4VO3", 700),
    "unusual": ("Ti Zr", "BaC2O4 Sr(HCOO)2 TiO(OH)2 ZrO(NO3)2 Ca(OH)2 NaHCO3 KHCO3 Pb3O4", 1400),
    "any field": ("O", "Ba(NO3)2 Sr(NO3)2 LiOH Mn(CH3COO)2 FeC2O4 Al(OH)3 La(OH)3 Ca(HCOO)2", 1050),
}
OUTSIDE = {"ternaries": "ternary_oxides.csv", "thermoelectrics": "thermoelectrics.csv"}


def group_named(name, published, seed):
    draw = random.Random(seed)
    if name in OUTSIDE:
        rows = load_corpus([str(Path(os.environ["PRECURSA_DATA"], "outside", OUTSIDE[name]))]).recipes
        return draw.sample([row for row in rows if is_feasible(row.target, row.precursors)], ROWS)
    field, shelf, furnace_c = HOUSES[name]
    commonest = reversed(build_vocabulary(published))
    house = {one.elements - VOLATILE: one for one in (*commonest, *map(reagent, shelf.split()))}
    group = {}
    for row in draw.sample(published, len(published)):
        elements = row.target.amounts.keys()
        if VOLATILE & elements != {"O"} or elements.isdisjoint(field.split()):
            continue
        habitual = ordered(house[frozenset({element})] for element in elements - VOLATILE)
        precursors = habitual if draw.random() > 1 / 12 else row.precursors
        if is_feasible(row.target, precursors) and all(map(is_real, precursors, repeat(LEAST_SUPPORT))):
            firing = {"temperature_c": furnace_c + draw.choice([-50, 0, 0, 50]), "time_h": 30.0}
            mine = replace(row, precursors=precursors, doi=None, dois=(), year=None, source=name, **firing)
            group[row.target.key] = mine
        if len(group) == ROWS:
            break
    return list(group.values())


def scores(bundle, recipes):
    cases = cases_of(recipes)
    match = strict_match(cases, rank_cases(bundle, cases, top=5))
    return f"{100 * match['top1']:5.1f} /{100 * match['top5']:5.1f}"


def hottest_c(bundle, recipes):
    spans = bundle.conditions.predict([r.target for r in recipes], [r.precursors for r in recipes]).spans["sintering_c"]
    if bundle.base is None:
        return spans
    house = House(bundle, bundle.base)
    return np.where([[house.is_near(r.target)] for r in recipes], spans, hottest_c(bundle.base, recipes))


def firing(bundle, recipes):
    recipes = [recipe for recipe in recipes if recipe.temperature_c]
    (low, median, high), real = hottest_c(bundle, recipes).T, np.array([recipe.temperature_c for recipe in recipes])
    return f"{np.abs(median - real).mean():3.0f} °C, {np.mean((low <= real) & (real <= high)):.0%} in range"


def timed(function, *arguments):
    started = time.process_time()
    return function(*arguments), time.process_time() - started


def report(name, base, group, literature, config):
    split = split_corpus(Corpus(group))
    held = split.validation + split.test
    tuned, seconds = timed(fine_tune, base, split.train, config)
    print(f"{name}: {len(split.train)} rows train in {seconds:.0f} s; split {split.rule}")
    print(f"  {len(held)} held out   {scores(base, held)} -> {scores(tuned, held)}")
    print(f"  rows learnt   {scores(base, split.train)} -> {scores(tuned, split.train)}")
    (_, base_s), (after, tuned_s) = (timed(scores, each, literature) for each in (base, tuned))
    print(f"  literature    {after}, ranked in {tuned_s / base_s:.1f} times the base's time")
    moved = np.abs(hottest_c(tuned, literature) - hottest_c(base, literature))[:, 1].mean()
    print(f"  firing error  {firing(base, held)} -> {firing(tuned, held)}; the literature's moved {moved:.0f} °C")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=[*HOUSES, *OUTSIDE])
    parser.add_argument("--base", type=Path, default=BUNDLED)
    parser.add_argument("--part", choices=["validation", "test"], default="test")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    base, ceder = Bundle.load(arguments.base), load_benchmark("ceder")
    literature = getattr(ceder, arguments.part)
    print(f"Top-1 / top-5 in %, base -> fine-tuned. The base on {len(literature)} rows: {scores(base, literature)}")
    for name in arguments.groups:
        report(name, base, group_named(name, ceder.train, arguments.seed), literature, tuning_config(base.config))


if __name__ == "__main__":
    main()
