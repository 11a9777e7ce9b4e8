"""The guard on every change to features, networks, training and search."""

from dataclasses import replace

from precursa.corpus.sources.benchmarks import load_benchmark
from precursa.evaluation.score import headline
from precursa.model.config import PRESETS
from precursa.training.fit import fit


def test_a_small_model_beats_the_commonest_precursors_on_held_out_rows(real_data):
    split = load_benchmark("retro")
    split = replace(split, train=split.train[::4], test=split.validation, unreadable=0)
    scores = headline(fit(split.train, [], PRESETS["tiny"], conditions=False), split)
    assert scores["top1"] > scores["commonest_top1"] + 0.02
    assert scores["top5"] > scores["commonest_top5"] + 0.02
