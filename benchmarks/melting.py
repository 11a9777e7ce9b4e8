"""The estimate of melting points on held-out compounds, and how often a published firing is above its limit.

python benchmarks/melting.py
"""

import csv
import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from precursa import InputError
from precursa.chemistry.parser import parse_target
from precursa.corpus.load import load_corpus
from precursa.energetics.melting import listed_points
from precursa.procedure.profile.max_temperature import max_temperature, melting_point_of
from precursa.procedure.profile.melting import KINDS, MeltingModel, recalled_points_c, usable_points

FOLDS = 10
SOLID_C = 300


def held_out(kind):
    """Errors on measured points. Every compound of the same elements is held out too, the recalled ones included."""
    measured = list(usable_points(kind, {formula: points.melting_c for formula, points in listed_points().items()}))
    points = [*measured, *usable_points(kind, recalled_points_c())]
    systems = sorted({tuple(sorted(amounts)) for amounts, _ in points})
    fold = dict(zip(systems, np.random.default_rng(0).permutation(len(systems)) % FOLDS, strict=True))
    errors = []
    for number in range(FOLDS):
        melts = MeltingModel(
            kind, [each for each in points if fold[tuple(sorted(each[0]))] != number or len(each[0]) == 1]
        )
        errors += [
            melts.of(amounts).temperature_c - point_c
            for amounts, point_c in measured
            if fold[tuple(sorted(amounts))] == number and len(amounts) > 1 + ("O" in kind) and point_c > SOLID_C
        ]
    return np.array(errors)


def outside(name):
    with (Path(os.environ["PRECURSA_DATA"]) / "outside" / name).open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            with suppress(InputError, ValueError):
                if not row.get("pressure_gpa"):
                    yield parse_target(row["target"]), float(row["temperature_c"]), row["doi"]


def above(name, firings):
    """One firing for each paper, as a series would otherwise count many times."""
    papers = {doi: (target, fired_c) for target, fired_c, doi in firings if max_temperature(target).temperature_c}
    for label, listed in (("listed", True), ("estimated", False)):
        rows = [
            (max_temperature(target), at_c)
            for target, at_c in papers.values()
            if melting_point_of(target).is_listed == listed
        ]
        over = np.mean([(at_c > limit.temperature_c, at_c > limit.firing_c) for limit, at_c in rows], 0)
        print(f"{name:16} {label:10} {len(rows):6} papers: {over[0]:5.1%} above it, {over[1]:5.1%} above the advice")


def main():
    for kind in (*KINDS, frozenset()):
        errors = held_out(kind)
        print(
            f"{' '.join(sorted(kind)) or 'no anion':10} {len(errors):4} compounds: median error "
            f"{np.median(abs(errors)):4.0f} °C, mean {abs(errors).mean():4.0f}; {np.mean(errors > 100):.0%} over by 100"
        )
    recipes = load_corpus(["kononova"]).recipes
    above("Kononova", [(one.target, one.temperature_c, one.doi) for one in recipes if one.temperature_c])
    above("ternary oxides", outside("ternary_oxides.csv"))
    above("thermoelectrics", outside("thermoelectrics.csv"))


if __name__ == "__main__":
    main()
