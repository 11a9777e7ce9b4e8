"""The whole path from recipes to a registered model: featurize, train, score, register."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import mlflow
import numpy as np
import ray
from ray.train import ScalingConfig

from precursa.corpus.splits import Split
from precursa.errors import InputError
from precursa.evaluation.score import headline
from precursa.evaluation.systems import held_out_ids
from precursa.model.bundle import Bundle
from precursa.model.calibration import Calibration
from precursa.model.config import Config
from precursa.pipelines import Say, registry
from precursa.pipelines.cluster import ray_session
from precursa.pipelines.featurize import featurize
from precursa.pipelines.tracking import tracked_run
from precursa.pipelines.workers import checkpoint_storage, scaling_for, train_network
from precursa.training.fit import finish, prepare

_PROGRESS_LINES = 25  # at most, however many epochs there are


def train_and_register(
    split: Split,
    config: Config,
    *,
    workers: int = 1,
    storage: str | None = None,
    out: Path | None = None,
    final: bool = False,
    say: Say,
) -> None:
    """With `final`, what is registered is a second fit on every row; its metrics stay those of the held-out fit."""
    with tracked_run("train") as run_id, ray_session():
        scaling, storage, structures = scaling_for(workers), checkpoint_storage(storage), None
        if config.structure_encoder:
            from precursa.pipelines.embed import embed_split

            say(f"Embedding crystal structures with {config.structure_encoder}")
            split, structures = embed_split(split, config.structure_encoder)
        run = _Run(run_id, config, scaling, storage, structures, say)
        rows = {f"{part}_rows": len(getattr(split, part)) for part in ("train", "validation", "test")}
        mlflow.log_params({**asdict(config), **rows, "split": split.rule, "workers": workers, "final": final})
        mlflow.log_dict(split.checksums, "checksums.json")
        say(f"{len(split.train):,} recipes train, {len(split.validation):,} validate and {len(split.test):,} test")
        say(f"Split {split.rule}")

        bundle = run.fit(split)
        metrics = run.score(bundle, split)
        if final:
            everything = [*split.train, *split.validation, *split.test, *split.undated]
            say(f"Fitting again on all {len(everything):,} recipes; the scores above are those of the first fit")
            bundle = run.fit(Split(everything, [], [], checksums=split.checksums), bundle.calibration, prefix="final_")
            metrics["final_fit_rows"] = len(everything)
        bundle.metrics.update(metrics)
        mlflow.log_metrics(metrics)

        try:
            registry.register_trained(bundle, say)
        finally:  # if either destination fails, the other still has the model
            if out:
                bundle.save(out)
                say(f"Saved the bundle in {out}")


@dataclass(frozen=True)
class _Run:
    run_id: str
    config: Config
    scaling: ScalingConfig
    storage: str
    structures: Mapping[str, np.ndarray] | None
    say: Say

    def fit(self, split: Split, calibration: Calibration | None = None, prefix: str = "") -> Bundle:
        busy = ray.available_resources().get("CPU", 0) < 1
        self.say("Featurizing and indexing" + (", once other work on the cluster frees a CPU" if busy else ""))
        prepared = prepare(
            split.train,
            split.validation,
            self.config,
            featurize=featurize,
            structures=self.structures,
            held_out_ids=held_out_ids(split),
        )
        rows, epochs = len(prepared.arrays.train["labels"]), self.config.epochs
        each = "1 GPU" if self.scaling.use_gpu else f"{self.scaling.resources_per_worker['CPU']} CPU"
        self.say(f"Training on {rows:,} usable recipes; workers: {self.scaling.num_workers} x {each}")

        def on_epoch(number: int, metrics: dict[str, float]) -> None:
            if number in (1, epochs) or number % -(-epochs // _PROGRESS_LINES) == 0:
                losses = ", ".join(f"{name.replace('_', ' ')} {value:.3f}" for name, value in metrics.items())
                self.say(f"  epoch {number}/{epochs}: {losses}")
            mlflow.log_metrics({prefix + name: value for name, value in metrics.items()}, number, run_id=self.run_id)

        weights = train_network(prepared.arrays, self.config, self.scaling, self.storage, on_epoch)
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise InputError(f"training diverged at learning_rate {self.config.learning_rate}: try a lower one")
        return finish(prepared, weights, checksums=split.checksums, calibration=calibration)

    def score(self, bundle: Bundle, split: Split) -> dict[str, float]:
        """The test figures under `headline`'s names, and the same for the validation rows, to choose versions by."""
        validation = headline(bundle, replace(split, test=split.validation, unreadable=0), self.structures)
        test = headline(bundle, split, self.structures)
        self.say(f"{'Strict match':<42}{'top-1':>7}{'top-5':>8}")
        for part, scores in (("validation", validation), ("test", test)):
            if scores:
                self.say(f"  {part}, {scores['test_rows']:,.0f} rows")
                for label, key in (("model", "top"), ("commonest precursor per element", "commonest_top")):
                    self.say(f"    {label:<38}{scores[f'{key}1']:>7.1%}{scores[f'{key}5']:>8.1%}")
        return test | {f"validation_{name.removeprefix('test_')}": value for name, value in validation.items()}
