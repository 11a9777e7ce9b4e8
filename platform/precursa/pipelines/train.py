"""The whole path from recipes to a registered model: featurize, train or fine-tune, score, register."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import mlflow
import numpy as np
import ray
from mlflow.exceptions import MlflowException
from ray.train import ScalingConfig

from precursa.corpus.recipe import Recipe
from precursa.corpus.splits import Split, with_undated
from precursa.errors import InputError
from precursa.evaluation import accounts
from precursa.evaluation.baselines.commonest import Commonest
from precursa.evaluation.comparison import Contender, Scores, as_served, contender, score_table
from precursa.evaluation.systems import held_out_ids
from precursa.model.arrays import Arrays
from precursa.model.bundle import INPUTS, Bundle
from precursa.model.calibration import Calibration
from precursa.model.config import Config
from precursa.pipelines import Say, promotion
from precursa.pipelines.cluster import ray_session
from precursa.pipelines.gpus import run_on_gpu
from precursa.pipelines.reproduction import Score
from precursa.pipelines.tracking import tracked_run
from precursa.pipelines.workers import checkpoint_storage, scaling_for, train_network
from precursa.training.earlier_runs import with_earlier_runs
from precursa.training.finetune import finish_tuning, prepare_tuning
from precursa.training.fit import finish, prepare
from precursa.training.loop import TrainingArrays

_PROGRESS_LINES = 25  # at most, however many epochs there are


@dataclass(frozen=True)
class Start:
    """What a training starts from: the name of a preset, or a base model and the name that the user gave it."""

    name: str
    base: Bundle | None = None


def train_and_register(
    split: Split,
    config: Config,
    start: Start,
    *,
    workers: int | None = None,
    gpus: int | None = None,
    storage: str | None = None,
    out: Path | None = None,
    final: bool = False,
    say: Say,
) -> None:
    """With `final`, what is registered is a second fit on every row; its metrics stay those of the held-out fit."""
    base = start.base
    split = with_undated(with_earlier_runs(split, base) if base else split)
    with tracked_run(f"{'fine-tune' if base else 'train'} {start.name} on {' + '.join(split.checksums)}") as run_id:
        rows = {f"{part}_rows": len(getattr(split, part)) for part in ("train", "validation", "test")}
        options = {"base": start.name if base else "none", "split": split.rule, "final": final}
        mlflow.log_params({**asdict(config), **rows, **options})
        mlflow.log_dict(split.checksums, "checksums.json")
        say(f"{len(split.train):,} recipes train, {len(split.validation):,} validate and {len(split.test):,} test")
        say("\n".join([f"Split {split.rule}", *accounts.rows_by_source(split)]))
        rivals = _rivals(start, say)

        with ray_session():
            scaling, storage, structures = scaling_for(workers, gpus), checkpoint_storage(storage), None
            gpus = scaling.num_workers * scaling.use_gpu
            mlflow.log_params({"workers": scaling.num_workers, "gpus": gpus})
            if config.structure_encoder and not base:
                from precursa.pipelines.embed import embed_split

                say(f"Embedding crystal structures with {config.structure_encoder}")
                split, structures = embed_split(split, config.structure_encoder, gpus)
            run = _Run(run_id, config, base, scaling, storage, structures, say)
            bundle = run.fit(split)
            metrics, unused = run.score(bundle, split, rivals), [*split.validation, *split.test]
            if final and unused:
                everything, unused = replace(split, train=[*split.train, *unused], validation=[], test=[]), []
                say(f"Fitting again on all {len(everything.train):,} recipes; the scores above are the first fit's")
                bundle = run.fit(everything, bundle.calibration, prefix="final_")
                metrics["final_fit_rows"] = len(everything.train)
            bundle = replace(bundle, recipes=[*bundle.recipes, *split.setbacks], metrics=metrics)
            score = Score.on_split(bundle, split, structures)

        _name_unlearnt(bundle, unused, say)
        promotion.register_trained(bundle, say, rivals=rivals, out=out, score=score)


def _rivals(start: Start, say: Say) -> dict[str, Bundle]:
    """The base and then the champion, or one entry if they are the same model."""
    name, champion = promotion.champion(say)
    if start.base is None:
        return {name: champion}
    weights = start.base.weights
    if all(np.array_equal(weights.get(key, ()), values) for key, values in champion.weights.items()):
        return {f"base and {name}": champion}
    return {f"base ({start.name})": start.base, name: champion}


def _name_unlearnt(bundle: Bundle, unused: Sequence[Recipe], say: Say) -> None:
    reasons = accounts.left_out(bundle, unused)
    mlflow.log_text("\n".join(accounts.named_rows("Left out", reasons, None)), "left_out.txt")
    for line in accounts.named_rows("Left out", reasons):
        say(line)
    can_learn = INPUTS[bundle.config.design].can_learn
    if own := [each for each in bundle.recipes if each.own and each.worked and can_learn(each, bundle.vocabulary)]:
        scores = Scores.of("", own, {"": as_served(bundle)})
        missed = [each for each, place in zip(scores.recipes, scores.places[""], strict=True) if place > 5]
        for line in accounts.named_rows(
            "Trained on but not in the first five:", {"the set is rare or is judged unable to work": missed}
        ):
            say(line)


@dataclass(frozen=True)
class _Run:
    run_id: str
    config: Config
    base: Bundle | None
    scaling: ScalingConfig
    storage: str
    structures: Mapping[str, np.ndarray] | None
    say: Say

    def fit(self, split: Split, calibration: Calibration | None = None, prefix: str = "") -> Bundle:
        if self.base:
            tuning = prepare_tuning(self.base, split.train, split.validation, self.config)
            weights = self._train(tuning.arrays, f"{len(split.train):,} recipes and variations on them", prefix)
            return finish_tuning(tuning, weights, checksums=split.checksums, calibration=calibration)

        from precursa.pipelines.featurize import featurize  # Ray Data takes seconds to import

        busy = ray.available_resources().get("CPU", 0) < 1
        self.say("Featurizing and indexing" + (", once other work on the cluster frees a CPU" if busy else ""))
        preparing = partial(
            prepare,
            split.train,
            split.validation,
            self.config,
            featurize=featurize,
            structures=self.structures,
            held_out_ids=held_out_ids(split),
        )
        prepared = run_on_gpu(lambda device: preparing(), self.scaling.use_gpu)  # for its neighbour search
        weights = self._train(prepared.arrays, f"{len(prepared.arrays.train['labels']):,} usable recipes", prefix)
        finishing = partial(finish, prepared, weights, checksums=split.checksums, calibration=calibration)
        if not self.config.distilling_steps:
            return finishing()
        self.say(f"Distilling it into a narrow network, in {self.config.distilling_steps:,} steps")
        return run_on_gpu(finishing, self.scaling.use_gpu)

    def score(self, bundle: Bundle, split: Split, rivals: Mapping[str, Bundle]) -> dict[str, float]:
        """MLflow gets only the metrics that are named for their rows. The bundle also keeps them pooled."""
        commonest = Commonest(split.train)
        models: dict[str, Contender] = {accounts.MODEL: contender(bundle, self.structures)}
        models |= {name: contender(rival) for name, rival in rivals.items()}
        models[accounts.COMMONEST] = lambda cases: commonest.rank([case.target for case in cases])
        scores, metrics = accounts.held_out_scores(split, models)
        if scores:
            self.say("\n".join(score_table("Held out", scores)))
            self.say("A base or a champion may have been trained on these rows.")
        mlflow.log_metrics(metrics)
        return accounts.pooled(scores) | metrics

    def _train(self, arrays: TrainingArrays, what: str, prefix: str) -> Arrays:
        epochs = self.config.epochs
        each = "1 GPU" if self.scaling.use_gpu else f"{self.scaling.resources_per_worker['CPU']} CPU"
        self.say(f"Training on {what}; workers: {self.scaling.num_workers} x {each}")

        def on_epoch(number: int, metrics: dict[str, float]) -> None:
            if number in (1, epochs) or number % -(-epochs // _PROGRESS_LINES) == 0:
                losses = ", ".join(f"{name.replace('_', ' ')} {value:.3f}" for name, value in metrics.items())
                self.say(f"  epoch {number}/{epochs}: {losses}")
            with suppress(MlflowException):  # this is another thread; the main one reports a store that stays down
                mlflow.log_metrics({prefix + name: each for name, each in metrics.items()}, number, run_id=self.run_id)

        weights = train_network(arrays, self.config, self.scaling, self.storage, on_epoch)
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise InputError(f"training diverged at learning_rate {self.config.learning_rate}: try a lower one")
        return weights
