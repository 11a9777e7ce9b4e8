"""One trial of a sweep: train once, and score on the validation rows under each decoding setting."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from precursa.corpus.cases import cases_of
from precursa.corpus.splits import Split
from precursa.corpus.vocabulary import coverage
from precursa.evaluation.measures import Reference, measure_rows, summarise
from precursa.evaluation.score import Structures, rank_cases
from precursa.evaluation.systems import filters_sets, held_out_ids
from precursa.model.arrays import Arrays
from precursa.model.calibration import Calibration
from precursa.model.config import Config
from precursa.training.fit import finish, prepare
from precursa.training.loop import Epoch, train

QUARTERS = 4
_CHECKPOINTS = (1, 2)  # the quarters of training after which a trial may be stopped
_MEASURES = ("top1", "top5", "stripped_top1", "stripped_top5", "oov_rows", "oov_tokens")

Figures = dict[str, float]


@dataclass(frozen=True)
class Sweep:
    name: str
    preset: str
    settings: dict[str, Any]  # fixed changes to the preset
    swept: tuple[str, ...]
    # A trial trains one model and scores it under each of its configurations, which differ in decoding alone.
    trials: list[list[Config]]
    early_stopping: bool


@dataclass(frozen=True)
class Outcome:
    quarter: int  # how far training got, out of QUARTERS
    figures: list[Figures]  # for each configuration of the trial; only for the first if it stopped early


def run_trial(
    configs: Sequence[Config],
    split: Split,
    *,
    structures: Structures | None = None,
    device: str = "cpu",
    on_progress: Callable[[Outcome], None] | None = None,
) -> tuple[Outcome, Arrays]:
    """The outcome and the weights. `on_progress` gets earlier outcomes, and stops the trial by raising."""
    first = replace(configs[0], distilling_steps=0)  # only the winner is distilled
    prepared = prepare(split.train, split.validation, first, structures=structures, held_out_ids=held_out_ids(split))
    cases = cases_of(split.validation, any_set=split.any_set)
    reference = Reference.of(split.train, first.vocabulary_size)
    train_coverage = coverage(reference.tokens, split.train).tokens

    def score(weights: Arrays, config: Config) -> Figures:
        bundle = replace(finish(prepared, weights, conditions=False, calibration=Calibration()), config=config)
        start = time.process_time()
        rankings = rank_cases(
            bundle, cases, top=5, structures=structures, device=device, feasible_only=filters_sets(config)
        )
        cpu_ms = 1000 * (time.process_time() - start) / len(cases)
        summary = summarise(measure_rows(cases, rankings, reference))
        figures = {name: summary.get(name, 0.0) for name in _MEASURES}
        return figures | {"reagents": len(reference.tokens), "train_coverage": train_coverage, "cpu_ms": cpu_ms}

    # Losses do not compare across vocabularies or focal exponents, so early stopping goes by strict match too.
    quarters = {first.epochs * quarter // QUARTERS: quarter for quarter in _CHECKPOINTS}

    def on_epoch(epoch: Epoch) -> None:
        if on_progress and epoch.number in quarters:
            on_progress(Outcome(quarters[epoch.number], [score(epoch.trainer.weights(), first)]))

    weights = train(prepared.arrays, first, device=device, on_epoch=on_epoch if on_progress else None)
    return Outcome(QUARTERS, [score(weights, config) for config in configs]), weights
