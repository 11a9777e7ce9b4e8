"""How many of the exact nearest recipes a bundle's index finds, and whether the rest change its answers.

python benchmarks/retrieval.py BUNDLE
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from workload import make_targets

from precursa.chemistry.parser import parse_target
from precursa.model.bundle import Bundle
from precursa.model.inputs import Inputs
from precursa.planning.ranker import Ranker


def main() -> None:
    bundle = Bundle.load(Path(sys.argv[1]))
    exact = replace(bundle, library=replace(bundle.library, centroids=bundle.library.centroids[:0]))
    targets = [parse_target(text) for text in make_targets(3000, seed=0)]
    found, wanted = (
        Inputs(each.config, each.vocabulary, each.scales, each.library).rows(targets)["neighbours"]
        for each in (bundle, exact)
    )
    recall = np.mean([np.isin(a, b).mean() for a, b in zip(wanted, found, strict=True)])
    firsts = [[sets[0].reagents if sets else () for sets in Ranker(each).rank(targets)] for each in (bundle, exact)]
    same = np.mean([a == b for a, b in zip(*firsts, strict=True)])
    print(f"{len(bundle.library.composition):,} rows: recall {recall:.1%}, the same first set for {same:.1%}")


if __name__ == "__main__":
    main()
