"""The splits that `evaluate` and `tune` are asked for, by name."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from precursa.corpus.load import load_corpus, load_split
from precursa.corpus.sources.benchmarks import BENCHMARKS, load_benchmark
from precursa.corpus.splits import Split, unsplit
from precursa.errors import InputError

FOLDED = "synthgpt"


def named_splits(recipes: Sequence[str], benchmark: str | None, validation: Path | None = None) -> dict[str, Split]:
    """A benchmark's published split, or all five folds of "synthgpt"; else `recipes`, split as training splits them."""
    if benchmark is None:
        split = load_split(recipes, validation)
        return {" + ".join(split.checksums): split}
    if recipes or validation:
        raise InputError("a benchmark brings its own rows: give --benchmark or your recipes, not both")
    if benchmark not in (*BENCHMARKS, FOLDED):
        raise InputError(f"there is no benchmark {benchmark!r}; choose from {', '.join(sorted([*BENCHMARKS, FOLDED]))}")
    return {name: load_benchmark(name) for name in BENCHMARKS if name.startswith(benchmark)}


def for_scoring(splits: dict[str, Split]) -> dict[str, Split]:
    """The folds publish no validation part. Theirs is cut from the training part to choose by, and goes back now."""
    return {
        name: replace(split, train=split.train + split.validation, validation=[], rule=f"the published {name} split")
        if name in BENCHMARKS and name.startswith(FOLDED)
        else split
        for name, split in splits.items()
    }


def all_rows(recipes: Sequence[str]) -> dict[str, Split]:
    """Every recipe of these sources as a test part."""
    corpus = load_corpus(recipes)
    rule = "every distinct recipe is scored"
    if dropped := sum(tally.entries - tally.kept for tally in corpus.report.tallies):
        rule += f"; {dropped:,} unusable or repeated entries are not (`precursa prepare` lists them)"
    whole = unsplit(corpus)
    if whole.setbacks:
        rule += f"; {len(whole.setbacks):,} runs that gave no pure product are not"
    distinct = list({recipe.key: recipe for recipe in whole.train}.values())
    return {" + ".join(corpus.checksums): Split([], [], distinct, checksums=corpus.checksums, rule=rule)}
