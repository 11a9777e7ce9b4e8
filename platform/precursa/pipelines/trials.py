"""Running a sweep's trials with Ray Tune."""

import logging
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from ray import tune
from ray.tune.schedulers import ASHAScheduler
from ray.util.queue import Queue

from precursa.corpus.splits import Split
from precursa.evaluation.score import Structures
from precursa.evaluation.tuning.trial import QUARTERS, Outcome, Sweep, run_trial
from precursa.model.arrays import Arrays
from precursa.pipelines.cluster import exported
from precursa.pipelines.gpus import reserved_device, usable_gpus

# Called in the driver with a trial's number, then its outcome or why it failed, then its weights if it ran to the end.
OnTrial = Callable[[int, Outcome | str, Arrays | None], None]


def run_trials(
    sweep: Sweep,
    numbers: Sequence[int],
    split: Split,
    structures: Structures | None,
    on_trial: OnTrial,
    gpus: int | None = None,
) -> None:
    """Each trial takes one CPU, and one of the `gpus` if there are any. Needs a Ray session."""
    gpus = usable_gpus(gpus)
    # Weights come back through Ray's object store, so that the nodes need no shared disk.
    queue = Queue(actor_options={"num_cpus": 0})
    trainable = tune.with_parameters(_trainable, sweep=sweep, split=split, structures=structures, queue=queue)
    scheduler = ASHAScheduler(time_attr="quarter", max_t=QUARTERS, reduction_factor=2) if sweep.early_stopping else None
    logging.getLogger("ray.tune").setLevel(logging.CRITICAL)
    quiet = exported(TUNE_DISABLE_AUTO_CALLBACK_LOGGERS="1", RAY_AIR_NEW_OUTPUT="0")
    # Tune's own records are pickles. They go to a folder that is deleted, and are never read: the ledger resumes.
    with tempfile.TemporaryDirectory() as scratch, quiet:
        try:
            tune.Tuner(
                tune.with_resources(trainable, {"cpu": 1, "gpu": min(gpus, 1)}),
                param_space={"trial": tune.grid_search(list(numbers))},
                tune_config=tune.TuneConfig(
                    metric="top1",
                    mode="max",
                    scheduler=scheduler,
                    reuse_actors=True,
                    max_concurrent_trials=gpus or None,
                ),
                run_config=tune.RunConfig(storage_path=scratch, callbacks=[_Relay(queue, on_trial)], verbose=0),
            ).fit()
        finally:
            queue.shutdown(force=True)


def _trainable(
    config: dict[str, int], *, sweep: Sweep, split: Split, structures: Structures | None, queue: Queue
) -> None:
    def report(outcome: Outcome) -> None:
        tune.report({**asdict(outcome), "top1": outcome.figures[0]["top1"]})

    torch.set_num_threads(1)
    outcome, weights = run_trial(
        sweep.trials[config["trial"]],
        split,
        structures=structures,
        device=reserved_device(),
        on_progress=report if sweep.early_stopping else None,
    )
    queue.put((config["trial"], weights))
    report(outcome)


class _Relay(tune.Callback):  # type: ignore[misc]
    def __init__(self, queue: Queue, on_trial: OnTrial) -> None:
        self._queue, self._on_trial = queue, on_trial
        self._weights: dict[int, Arrays] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {}  # Tune stores its callbacks, and this one holds the caller's output stream

    def on_trial_complete(self, iteration: int, trials: list[Any], trial: Any, **info: Any) -> None:
        self._weights.update(self._queue.get_nowait_batch(self._queue.qsize()))
        number, result = trial.config["trial"], trial.last_result
        self._on_trial(number, Outcome(result["quarter"], result["figures"]), self._weights.pop(number, None))

    def on_trial_error(self, iteration: int, trials: list[Any], trial: Any, **info: Any) -> None:
        last_line = Path(trial.error_file).read_text().strip().splitlines()[-1]
        self._on_trial(trial.config["trial"], last_line.removeprefix("precursa.errors.InputError: "), None)
