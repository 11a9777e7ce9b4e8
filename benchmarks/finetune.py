"""What fine-tuning gains inside a group's families, and what it changes outside them.

    python benchmarks/finetune.py [--base FOLDER] [--seed N] [--export] [GROUP ...]

A made-up group takes up to 200 oxides of one field from the training part of `ceder`. It makes them in its own furnace,
from one bottle for each element: its own reagent or else the commonest. One row in twelve is left as published.
`ternaries` and `thermoelectrics` are 200 real rows of outside/ under PRECURSA_DATA.

Inside are the group's held-out rows. Outside are the oxides of `ceder` that are not of its field, although over half of
their cations are elements that it has used. A field is defined here by formula, and not by the model's own families.
The reach was chosen on the CHOSEN_ON groups and the validation part; the other groups are scored on the test part.
"""

import argparse
import os
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from precursa.chemistry.elements import GAS_FORMING, RARE_EARTHS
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
from precursa.features.families import cation_shares
from precursa.model.bundle import BUNDLED, Bundle
from precursa.model.config import tuning_config
from precursa.planning.group_model import GroupModel
from precursa.training.finetune import fine_tune
from precursa.training.sharing import shareable

ROWS = 200
LN = " ".join(sorted(RARE_EARTHS))
CATHODE_METALS = "V Cr Mn Fe Co Ni Cu"
ACETATES = "CH3COOLi CH3COONa Mn(CH3COO)2 Co(CH3COO)2 Ni(CH3COO)2 FeC2O4 (NH4)2HPO4 NH4VO3"
NITRATES = "La(NO3)3 Sr(NO3)2 Ba(NO3)2 Ca(NO3)2 Fe(NO3)3 Co(NO3)2 Mn(NO3)2 Ni(NO3)2 Pr(NO3)3 Nd(NO3)3 Bi(NO3)3"
UNUSUAL = "BaC2O4 Sr(HCOO)2 TiO(OH)2 ZrO(NO3)2 Ca(OH)2 NaHCO3 KHCO3 Pb3O4"


def field(*sites):
    """Each site is (elements, least share of the cations, most)."""

    def includes(target):
        shares = cation_shares(target)
        return all(low <= sum(shares.get(each, 0) for each in names.split()) <= high for names, low, high in sites)

    return includes


@dataclass(frozen=True)
class Group:
    is_in_field: Callable
    reagents: str
    furnace_c: int


CHOSEN_ON = {
    "cathodes": Group(field(("Li Na", 0.25, 0.7), (CATHODE_METALS, 0.2, 0.75)), ACETATES, 700),
    "manganites": Group(field((f"Ca Sr Ba {LN}", 0.4, 0.65), ("Mn", 0.25, 0.6)), NITRATES, 950),
    "any Ti or Zr": Group(field(("Ti Zr", 1e-9, 1)), UNUSUAL, 1400),
}
UNSEEN = {
    "sodium cathodes": Group(
        field(("Na", 0.25, 0.7), (CATHODE_METALS, 0.2, 0.75)), "NaOH FeOOH MnCO3 Ni(OH)2 Co(OH)2 TiO(OH)2", 750
    ),
    "ferrites": Group(
        field(("Fe", 0.45, 0.75), ("Mg Mn Co Ni Cu Zn", 0.22, 0.5)), "FeC2O4 Ni(NO3)2 Zn(NO3)2 Co(NO3)2 MnCO3", 900
    ),
    "titanates": Group(field(("Ca Sr Ba", 0.35, 0.6), ("Ti Zr", 0.35, 0.6)), UNUSUAL, 1100),
    "niobates": Group(field(("Li Na K", 0.35, 0.6), ("Nb Ta", 0.35, 0.6)), "NaHCO3 KHCO3 LiOH Bi(NO3)3", 950),
    "cuprates": Group(
        field(("Cu", 0.2, 0.6), ("Ca Sr Ba", 0.15, 0.6)), "BaO2 Sr(NO3)2 Ca(OH)2 Cu(NO3)2 Y(NO3)3 La(OH)3", 850
    ),
    "any oxide": Group(field(), "Ba(NO3)2 Sr(NO3)2 LiOH Mn(CH3COO)2 FeC2O4 Al(OH)3 La(OH)3 Ca(HCOO)2", 1050),
}
GROUPS = CHOSEN_ON | UNSEEN
COLLECTIONS = {"ternaries": "ternary_oxides.csv", "thermoelectrics": "thermoelectrics.csv"}


def is_oxide(target):
    return GAS_FORMING & target.amounts.keys() == {"O"}


def rows_of(name, published, seed):
    draw = random.Random(seed)
    if name in COLLECTIONS:
        rows = load_corpus([str(Path(os.environ["PRECURSA_DATA"], "outside", COLLECTIONS[name]))]).recipes
        return draw.sample([row for row in rows if is_feasible(row.target, row.precursors)], ROWS)
    group = GROUPS[name]
    commonest = reversed(build_vocabulary(published))
    bottles = {one.elements - GAS_FORMING: one for one in (*commonest, *map(reagent, group.reagents.split()))}
    rows = {}
    for row in draw.sample(published, len(published)):
        if not is_oxide(row.target) or not group.is_in_field(row.target):
            continue
        habitual = ordered(bottles[frozenset({element})] for element in row.target.amounts.keys() - GAS_FORMING)
        precursors = habitual if draw.random() > 1 / 12 else row.precursors
        if is_feasible(row.target, precursors) and all(is_real(one, LEAST_SUPPORT) for one in precursors):
            firing = {"temperature_c": group.furnace_c + draw.choice([-50, 0, 0, 50]), "time_h": 30.0}
            rows[row.target.key] = replace(
                row, precursors=precursors, doi=None, dois=(), year=None, source=name, **firing
            )
        if len(rows) == ROWS:
            break
    return list(rows.values())


def outside(name, train, literature):
    """For a collection, which has no one field, this is all of the literature."""
    if name in COLLECTIONS:
        return literature
    used = {element for row in train for element in row.target.amounts}
    others = [row for row in literature if is_oxide(row.target) and not GROUPS[name].is_in_field(row.target)]
    return [row for row in others if sum(cation_shares(row.target).get(element, 0) for element in used) > 0.5]


def scores(bundle, recipes):
    cases = cases_of(recipes)
    match = strict_match(cases, rank_cases(bundle, cases, top=5))
    return f"{100 * match['top1']:5.1f} /{100 * match['top5']:5.1f}"


def hottest_c(bundle, recipes):
    spans = bundle.conditions.predict([r.target for r in recipes], [r.precursors for r in recipes]).spans["sintering_c"]
    if bundle.base is None:
        return spans
    group = GroupModel(bundle, bundle.base)
    return np.where([[group.is_near(r.target)] for r in recipes], spans, hottest_c(bundle.base, recipes))


def firing(bundle, recipes):
    recipes = [recipe for recipe in recipes if recipe.temperature_c]
    (low, median, high), real = hottest_c(bundle, recipes).T, np.array([recipe.temperature_c for recipe in recipes])
    return f"{np.abs(median - real).mean():3.0f} °C, {np.mean((low <= real) & (real <= high)):.0%} in range"


def timed(function, *arguments):
    started = time.process_time()
    return function(*arguments), time.process_time() - started


def report(base, tuned, held, others):
    print(f"  {len(held):4} inside   {scores(base, held)} -> {scores(tuned, held)}", end="; ")
    print(f"firing error {firing(base, held)} -> {firing(tuned, held)}")
    if others:
        before, after = scores(base, others), scores(tuned, others)
        base_s, tuned_s = (min(timed(scores, each, others)[1] for _ in range(3)) for each in (base, tuned))
        moved_c = np.abs(hottest_c(tuned, others) - hottest_c(base, others))[:, 1]
        print(f"  {len(others):4} outside  {before} -> {after}", end="; ")
        print(f"firing moved {moved_c.mean():.1f} °C, by over 10 °C for {np.mean(moved_c > 10):.1%}", end="; ")
        print(f"ranked in {tuned_s / base_s:.1f} times the base's time")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=[*GROUPS, *COLLECTIONS])
    parser.add_argument("--base", type=Path, default=BUNDLED)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--export", action="store_true", help="also score what `precursa export` writes")
    arguments = parser.parse_args()
    base, ceder = Bundle.load(arguments.base), load_benchmark("ceder")
    print("Top-1 / top-5 in %, base -> fine-tuned")
    for name in arguments.groups:
        split = split_corpus(Corpus(rows_of(name, ceder.train, arguments.seed)))
        held = split.validation + split.test
        others = outside(name, split.train, ceder.validation if name in CHOSEN_ON else ceder.test)
        tuned, seconds = timed(fine_tune, base, split.train, tuning_config(base.config))
        print(f"{name}: {len(split.train)} rows train in {seconds:.0f} s; split {split.rule}")
        report(base, tuned, held, others)
        if arguments.export:
            print("  exported")
            report(base, shareable(tuned).bundle, held, others)


if __name__ == "__main__":
    main()
