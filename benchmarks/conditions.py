"""Firing conditions against the literature: the SyntMTE year split, and Kononova's times and atmospheres.

    python benchmarks/conditions.py [--part validation]

It scores what a user is shown, maximum temperatures and rounding included.
"""

import argparse
import time
from collections import Counter

import numpy as np

from precursa.corpus.load import load_corpus
from precursa.corpus.recipe import ATMOSPHERES
from precursa.corpus.sources.benchmarks import load_benchmark
from precursa.corpus.splits import split_corpus
from precursa.planning.evidence import estimated
from precursa.procedure.choose.conditions import choose_conditions
from precursa.procedure.firing import Span
from precursa.procedure.profile.route import Profile
from precursa.training.conditions import fit_conditions


def fit_and_plan(name, train, scored):
    shared = {one.doi for one in train} & {one.doi for one in scored}
    started = time.process_time()
    model = fit_conditions(train)
    cpu_s = time.process_time() - started
    size_mb = sum(tensor.nbytes for tensor in vars(model).values()) / 1e6
    print(f"\n{name}: {len(train)} rows, {len(shared)} scored DOIs among them; {cpu_s:.0f} CPU-s, {size_mb:.1f} MB")
    routes = [(one.target, one.precursors) for one in scored]
    return [
        choose_conditions(Profile(*route), each) for route, each in zip(routes, estimated(model, routes), strict=True)
    ]


def report(quantity, train, scored, plans):
    """A row that gets no estimate is scored as the training median, with a range that holds nothing."""
    median = np.median([getattr(one, quantity) for one in train if getattr(one, quantity)])
    pairs = [
        (getattr(one, quantity), getattr(plan, quantity) or Span(median, median, median))
        for one, plan in zip(scored, plans, strict=True)
        if getattr(one, quantity)
    ]
    true, low, middle, high = np.array([(value, span.low, span.median, span.high) for value, span in pairs]).T
    errors = np.abs(middle - true)
    print(
        f"  {quantity:14} {len(true):5} rows  mean error {errors.mean():5.1f} ± {errors.std() / len(true) ** 0.5:.1f}"
        f"  (training median {np.abs(median - true).mean():5.1f})"
        f"  coverage {((low <= true) & (true <= high)).mean():.1%}  median width {np.median(high - low):.0f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=("validation", "test"), default="test")
    part = parser.parse_args().part

    split, corpus = load_benchmark("syntmte"), load_corpus(["kononova"])
    scored = getattr(split, part)

    def with_kononova(rows, later):
        dois, last_year = {one.doi for one in later}, max(one.year for one in rows)
        extra = [one for one in corpus.recipes if one.year and one.year <= last_year and dois.isdisjoint(one.dois)]
        return f"With Kononova, to {last_year}", rows + extra

    trainings = [("SyntMTE alone", split.train), with_kononova(split.train, split.validation + split.test)]
    if part == "test":  # the validation rows have done their job
        trainings.append(with_kononova(split.train + split.validation, split.test))
    print(f"SyntMTE {part} part: {len(scored)} rows, and {split.unreadable} unreadable test rows")
    for name, train in trainings:
        plans = fit_and_plan(name, train, scored)
        for quantity in ("calcination_c", "sintering_c"):
            report(quantity, split.train, scored, plans)

    split = split_corpus(corpus)
    scored = list({one.doi: one for one in getattr(split, part)}.values())
    plans = fit_and_plan(f"Kononova, one row a paper of its {part} part ({split.rule})", split.train, scored)
    for quantity in ("calcination_c", "sintering_c", "time_h"):
        report(quantity, split.train, scored, plans)
    counts = Counter((one.atmosphere, plan.atmosphere) for one, plan in zip(scored, plans, strict=True))
    print("  reported \\ advised" + "".join(f"{name:>10}" for name in ATMOSPHERES))
    for reported in ATMOSPHERES:
        print(f"  {reported:18}" + "".join(f"{counts[reported, advised]:10}" for advised in ATMOSPHERES))


if __name__ == "__main__":
    main()
