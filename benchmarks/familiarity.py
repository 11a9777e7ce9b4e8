"""Accuracy on the targets that a bundle marks as unfamiliar, beside the rest.

    python benchmarks/familiarity.py BUNDLE_FOLDER retro

The bundle must have been trained on that benchmark's training part alone. `kononova` is that corpus's year split.
"""

import argparse
import time
from pathlib import Path

import pandas as pd

from precursa.corpus.cases import cases_of
from precursa.corpus.load import load_split
from precursa.corpus.sources.benchmarks import load_benchmark
from precursa.evaluation.score import rank_cases
from precursa.evaluation.statistics import estimate
from precursa.model.bundle import Bundle


def score(bundle, cases):
    targets = [case.target for case in cases]
    rankings = rank_cases(bundle, cases, top=5)
    places = [
        case.rank_in([frozenset(found.reagents) for found in ranking])
        for case, ranking in zip(cases, rankings, strict=True)
    ]
    started = time.process_time()
    unfamiliar = bundle.familiarity.unfamiliar(targets)
    print(f"  marking takes {(time.process_time() - started) / len(targets) * 1e6:.1f} µs a target")
    return pd.DataFrame(
        {
            "paper": [case.doi or case.target.text for case in cases],
            "support": [bundle.familiarity.support(target) for target in targets],
            "mark": ["unfamiliar" if far else "familiar" for far in unfamiliar],
            "top-1": [100.0 * (place == 1) for place in places],
            "top-5": [100.0 * (place <= 5) for place in places],
        }
    )


def report(rows, groups):
    for name, group in rows.groupby(groups, observed=True):
        scores = [(top, *estimate(group[top], group["paper"])) for top in ("top-1", "top-5")]
        shown = "  ".join(f"{top} {mean:.1f} ({low:.1f}-{high:.1f})" for top, mean, low, high in scores)
        print(f"  {name!s:16} {len(group):5} rows {len(group) / len(rows):6.1%}  {shown}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("benchmark")
    arguments = parser.parse_args()
    bundle = Bundle.load(arguments.bundle)
    split = load_split(["kononova"]) if arguments.benchmark == "kononova" else load_benchmark(arguments.benchmark)

    print("Validation rows, by the training papers that hold the rarest element in a target of the same family")
    rows = score(bundle, cases_of(split.validation, any_set=split.any_set))
    report(rows, pd.cut(rows["support"], [0, 1, 3, 10, 30, float("inf")], right=False))
    report(rows, "mark")
    print("Test rows")
    report(score(bundle, cases_of(split.test, any_set=split.any_set)), "mark")


if __name__ == "__main__":
    main()
