"""Accuracy on recipes from outside the text-mined corpora, as `predict` answers.

    python benchmarks/outside.py --train BUNDLE        # split, train the bundled preset, save it, score validation rows
    python benchmarks/outside.py BUNDLE --part test

Temperature and atmosphere are those of the first route, with no precedents to steer them.
"""

import argparse
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from precursa import Predictor
from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.load import load_corpus
from precursa.corpus.outside_split import outside_split
from precursa.corpus.recipe import OUTSIDE, TERNARY_OXIDES, TEXTBOOK, THERMOELECTRICS, Recipe
from precursa.evaluation.statistics import estimate
from precursa.model.config import preset_named
from precursa.planning.results import Route
from precursa.training.fit import fit

OPEN, AIRLESS = ("air", "oxygen"), ("inert", "reducing", "sealed")
_ATMOSPHERE_ROWS = (
    ("air for a synthesis that had none", AIRLESS, OPEN),
    ("no air for one in air or oxygen", OPEN, AIRLESS),
    ("no air for one that states nothing", (None,), AIRLESS),
)


def show(name: str, rows: Iterable[tuple[str, float]]) -> None:
    table = pd.DataFrame(rows, columns=["group", "value"])
    mean, low, high = estimate(table["value"], table["group"])
    print(f"{name:<56}{len(table):>5}{mean:>8.1f} ({low:.1f} to {high:.1f})")


def answers(predictor: Predictor, targets: Sequence[str]) -> list[tuple[Route, ...]]:
    return [result.routes for result in predictor.predict_many(targets, details=True)]


def score(predictor: Predictor, recipes: Sequence[Recipe]) -> None:
    for source in OUTSIDE:
        own = [one for one in recipes if one.source == source]
        routes = answers(predictor, [one.target.text for one in own])
        rows = [(one.doi or one.system, one, found) for one, found in zip(own, routes, strict=True)]
        show(f"{source}: answered, %", [(paper, 100 * bool(found)) for paper, _, found in rows])
        for top in (1, 5):
            hits = [
                (paper, 100 * any(set(route.reagents) == set(one.precursors) for route in found[:top]))
                for paper, one, found in rows
            ]
            show(f"  top-{top}, %", hits)
        fired = [(paper, one, found[0].temperature) for paper, one, found in rows if found and one.temperature_c]
        errors = [(paper, abs(plan.hottest_c - one.temperature_c)) for paper, one, plan in fired if plan.hottest_c]
        show("  hottest step, mean error in °C", errors)
        if source == TERNARY_OXIDES:
            for name, reported, wrong in _ATMOSPHERE_ROWS:
                given = [(paper, plan.atmosphere) for paper, one, plan in fired if one.atmosphere in reported]
                show(f"  {name}, %", [(paper, 100 * (atmosphere in wrong)) for paper, atmosphere in given])


def score_cases(predictor: Predictor, path: Path) -> None:
    """Each line has a `target`, its usual `routes`, a range `temperature_c` and the right `atmosphere`s."""
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    marks = np.zeros((len(cases), 4), bool)
    for row, (case, found) in enumerate(zip(cases, answers(predictor, [one["target"] for one in cases]), strict=True)):
        usual = [set(map(reagent, names)) for names in case["routes"]]
        if found:
            route = next((one for one in found if set(one.reagents) in usual), found[0])
            low, high = case["temperature_c"]
            plan = route.temperature
            right = set(route.reagents) in usual, low <= (plan.hottest_c or 0) <= high
            marks[row] = *right, plan.atmosphere in case["atmosphere"], route is found[0]
    columns = {
        "a usual set among five": marks[:, 0],
        "its temperature": marks[:, 1],
        "its atmosphere": marks[:, 2],
        "all three": marks[:, :3].all(1),
        "all three, and that set first": marks.all(1),
    }
    for name, values in columns.items():
        show(f"{path.stem}: {name}, %", [(str(row), 100 * value) for row, value in enumerate(values)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("--train", action="store_true", help="train the bundle on the split's training part first")
    parser.add_argument("--part", choices=("validation", "test"), default="validation")
    parser.add_argument("--cases", type=Path, help="score this file of textbook targets instead")
    arguments = parser.parse_args()
    if arguments.train:
        split = outside_split(load_corpus(["kononova", "ceder", TERNARY_OXIDES, THERMOELECTRICS, TEXTBOOK]))
        bundle = fit(split.train, split.validation, preset_named("bundled"), checksums=split.checksums)
        bundle.without_recipes().save(arguments.bundle)
    predictor = Predictor.load(arguments.bundle)
    predictor.precedents = None
    if arguments.cases:
        score_cases(predictor, arguments.cases)
    else:
        score(predictor, getattr(outside_split(load_corpus(OUTSIDE)), arguments.part))


main()
