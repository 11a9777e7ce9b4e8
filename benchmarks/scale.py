"""Times curating, preparing and one epoch on a generated corpus, and again on ten times as many recipes.

Run as `python benchmarks/scale.py [--rows N]`. It uses one core and no Ray, whose start-up would flatter the ratio.
"""

import argparse
import csv
import random
import resource
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import faiss
import torch
from workload import ALKALI, ALKALINE, DIVALENT, PENTAVALENT, RARE_EARTH, TETRAVALENT, TRIVALENT, stream_targets

from precursa import parse_formula
from precursa.corpus.load import load_corpus
from precursa.model.config import PRESETS
from precursa.training.fit import prepare
from precursa.training.loop import train

FACTOR = 10
GOAL = 12
ROWS_PER_PAPER = 3
REAGENTS = {
    element: [pattern.format(element) for pattern in patterns]
    for elements, patterns in (
        (ALKALI, ["{}2CO3", "{}NO3"]),
        (f"{ALKALINE} {DIVALENT} Pb", ["{}CO3", "{}O", "{}(NO3)2"]),
        (f"{RARE_EARTH} {TRIVALENT} Bi", ["{}2O3", "{}(NO3)3"]),
        (f"{TETRAVALENT} Si Te", ["{}O2"]),
        (PENTAVALENT, ["{}2O5"]),
        ("Mo W", ["{}O3"]),
        ("P", ["NH4H2{}O4", "(NH4)2H{}O4"]),
    )
    for element in elements.split()
}


def recipes(seed: int) -> Iterator[tuple[str, str]]:
    """Distinct oxides, each with a random ordinary source of every element."""
    generator = random.Random(seed)
    for target in stream_targets(seed):
        elements = parse_formula(target).amounts
        if "O" in elements:
            yield target, "; ".join(generator.choice(REAGENTS[element]) for element in elements if element != "O")


def measure(rows: int, seed: int) -> dict[str, float]:
    """CPU seconds by stage. Each seed has targets of its own, so that no stage is answered from a cache."""
    config = PRESETS["default"].updated({"epochs": 1})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "recipes.csv")
        with path.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["target", "precursors", "doi", "year"])
            for row, recipe in enumerate(islice(recipes(seed), rows)):
                writer.writerow([*recipe, f"10.5555/generated.{row // ROWS_PER_PAPER}", 2020])
        start = time.process_time()
        corpus = load_corpus([str(path)])
    curated = time.process_time()
    arrays = prepare(corpus.recipes, [], config).arrays
    prepared = time.process_time()
    train(arrays, config)
    trained = time.process_time()
    assert len(arrays.train["labels"]) > 0.95 * rows, "too few of the generated recipes were usable"
    return {
        "curate": curated - start,
        "featurize, index, search": prepared - curated,
        "one epoch": trained - prepared,
        "all": trained - start,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000, help="recipes in the smaller corpus")
    rows = parser.parse_args().rows
    torch.set_num_threads(1)
    faiss.omp_set_num_threads(1)
    measure(300, seed=0)  # imports and tables would otherwise be charged to the smaller corpus
    small, large = measure(rows, seed=1), measure(FACTOR * rows, seed=2)
    print(f"{'CPU seconds':<26}{rows:>10,}{FACTOR * rows:>10,}{'ratio':>8}  (goal: at most {GOAL})")
    for stage in small:
        print(f"{stage:<26}{small[stage]:>10.1f}{large[stage]:>10.1f}{large[stage] / small[stage]:>8.1f}")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB")


if __name__ == "__main__":
    main()
