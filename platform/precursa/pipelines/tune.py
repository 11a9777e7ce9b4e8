"""A sweep from start to end: its trials, their nested MLflow runs, the choice, and the registered winner."""

import tempfile
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import mlflow

from precursa.corpus.cases import cases_of
from precursa.corpus.splits import Split
from precursa.errors import InputError
from precursa.evaluation.comparison import rows_name
from precursa.evaluation.score import Structures, headline
from precursa.evaluation.systems import held_out_ids
from precursa.evaluation.tuning.ledger import Ledger
from precursa.evaluation.tuning.sweep_report import Scored, best_of, scored_configs, sweep_plot, sweep_table
from precursa.evaluation.tuning.trial import QUARTERS, Outcome, Sweep
from precursa.model.arrays import Arrays
from precursa.model.bundle import Bundle
from precursa.model.config import Config
from precursa.pipelines import Say, promotion
from precursa.pipelines.cluster import ray_session
from precursa.pipelines.evaluate import with_structures
from precursa.pipelines.gpus import gpu_session, run_on_gpu
from precursa.pipelines.reproduction import Score
from precursa.pipelines.tracking import tracked_run
from precursa.pipelines.trials import run_trials
from precursa.training.fit import finish, fit, prepare


def run_sweep(
    sweep: Sweep,
    split: Split,
    data: str,
    *,
    resume: bool = False,
    register: bool = False,
    gpus: int | None = None,
    out: Path | None = None,
    say: Say,
) -> None:
    """Choose on the validation rows. The test rows are scored only for a model that is registered."""
    if out:
        _check_replaceable(out / f"{sweep.name}.csv")
    rows = rows_name(f"{data} validation", split.validation)
    ledger = Ledger.open(sweep, split, resume=resume)
    outcomes, failed = ledger.outcomes(), {}
    with tracked_run(f"tune {sweep.name} on {data}"):
        mlflow.log_params({"preset": sweep.preset, "swept": ", ".join(sweep.swept), "data": data, **sweep.settings})
        mlflow.log_dict(split.checksums, "checksums.json")
        say(f"{len(split.train):,} recipes train and {len(split.validation):,} validate; split {split.rule}")
        say(f"Trials: {len(sweep.trials)}" + (f", of which {len(outcomes)} finished earlier" if resume else ""))
        for each in scored_configs(sweep, outcomes):
            _log(sweep, each, rows)

        def on_trial(number: int, outcome: Outcome | str, weights: Arrays | None) -> None:
            if isinstance(outcome, str):
                failed[number] = outcome
                say(f"  trial {number} failed: {outcome}")
                return
            if weights is not None:
                ledger.keep_weights(number, weights)
            ledger.record(number, outcome)
            outcomes[number] = outcome
            for beaten in outcomes.keys() - {best_of(scored_configs(sweep, outcomes)).trial}:
                ledger.drop_weights(beaten)
            scored = scored_configs(sweep, {number: outcome})
            for each in scored:
                _log(sweep, each, rows)
            ending = "" if outcome.quarter == QUARTERS else ", stopped early"
            say(f"  trial {number}: top-1 {best_of(scored).figures['top1']:.1%}{ending}")

        encoder = next(filter(None, (configs[0].structure_encoder for configs in sweep.trials)), None)
        split, structures = with_structures(split, encoder, gpus)
        if pending := [number for number in range(len(sweep.trials)) if number not in outcomes]:
            with ray_session():
                run_trials(sweep, pending, split, structures, on_trial, gpus)
        if left := len(sweep.trials) - len(outcomes) - len(failed):
            raise InputError(f"interrupted with {left} trials to go: run the same command with --resume")
        if not any(outcome.quarter == QUARTERS for outcome in outcomes.values()):
            raise InputError(f"no trial finished: {next(iter(failed.values()))}")

        scored = scored_configs(sweep, outcomes)
        best = best_of(scored)
        _publish(sweep, scored, data, out, say)
        if failed:
            say(f"{len(failed)} failed trials are left out; --resume tries them again")
        chosen = {name: getattr(best.config, name) for name in sweep.swept}
        mlflow.log_params({f"best_{name}": value for name, value in chosen.items()})
        mlflow.log_metrics({f"{rows}/{name}": value for name, value in best.figures.items()})
        settings = " ".join(f"--set {name}={value}" for name, value in {**sweep.settings, **chosen}.items())
        say(f"Best: trial {best.trial}, with --preset {sweep.preset} {settings}")
        if register:
            _register(best, ledger.weights(best.trial), split, data, structures, gpus, say)


def _check_replaceable(table: Path) -> None:
    """The table of ours.yaml is ours.csv, which may well be the recipes."""
    if table.exists() and not (table.is_file() and table.read_bytes().startswith(b"Trial,")):
        raise InputError(f"{table} exists and is not a sweep's table: choose another --out")


def _log(sweep: Sweep, scored: Scored, rows: str) -> None:
    name = ", ".join(f"{name}={getattr(scored.config, name)}" for name in sweep.swept)
    with tracked_run(name, nested=True):
        mlflow.log_params({**asdict(scored.config), "trial": scored.trial, "stopped_early": scored.quarter < QUARTERS})
        mlflow.log_metrics({f"{rows}/{name}": value for name, value in scored.figures.items()})


def _publish(sweep: Sweep, scored: list[Scored], data: str, out: Path | None, say: Say) -> None:
    table = sweep_table(sweep, scored)
    say(f"\nValidation rows, %\n{table.to_string(index=False)}\n")
    with tempfile.TemporaryDirectory() as scratch:
        csv, png = ((out or Path(scratch)) / f"{sweep.name}.{suffix}" for suffix in ("csv", "png"))
        table.to_csv(csv, index=False)
        sweep_plot(sweep, scored, data).savefig(png, dpi=100)
        for path in (csv, png):
            mlflow.log_artifact(str(path))
    say(f"Plot: {png if out else mlflow.get_artifact_uri(png.name)}")


def _register(
    best: Scored, weights: Arrays, split: Split, data: str, structures: Structures | None, gpus: int | None, say: Say
) -> None:
    """Make a bundle of the winner, fit it again if the user's own rows were held out, and register it."""
    refits = bool(split.test) and any(recipe.own for recipe in (*split.validation, *split.test))
    if not refits and not best.config.distilling_steps:
        gpus = 0  # nothing is left to train
    elif gpus:
        gpus = 1  # one model is trained, so no other machine need be started
    with gpu_session(gpus) as usable:
        if best.config.distilling_steps:
            say(f"Distilling it into a narrow network, in {best.config.distilling_steps:,} steps")
        bundle = run_on_gpu(partial(_finish_winner, best.config, weights, split, structures), usable > 0)
        bundle = replace(bundle, metrics=_held_out_metrics(bundle, split, data, structures, say))
        if refits:
            everything = [*split.train, *split.validation, *split.test]
            say(f"Fitting again on all {len(everything):,} recipes, so that every one of yours is learnt")
            refitting = partial(fit, everything, [], best.config, structures=structures, checksums=split.checksums)
            bundle = replace(run_on_gpu(refitting, usable > 0), calibration=bundle.calibration, metrics=bundle.metrics)
        bundle = replace(bundle, recipes=[*bundle.recipes, *split.setbacks])
        score = Score.on_split(bundle, split, structures)
    promotion.register_trained(bundle, say, score=score)


def _finish_winner(config: Config, weights: Arrays, split: Split, structures: Structures | None, device: str) -> Bundle:
    prepared = prepare(split.train, split.validation, config, structures=structures, held_out_ids=held_out_ids(split))
    return finish(prepared, weights, checksums=split.checksums, device=device)


def _held_out_metrics(
    bundle: Bundle, split: Split, data: str, structures: Structures | None, say: Say
) -> dict[str, float]:
    """The bundle's own scores. Those of its trial are not, since a trial is scored before it is distilled."""
    validation = Score.on_cases(bundle, cases_of(split.validation, any_set=split.any_set), structures)
    test = headline(bundle, split, structures)
    if test:
        rows = rows_name(f"{data} test", split.test)
        mlflow.log_metrics({f"{rows}/{name.removeprefix('test_')}": value for name, value in test.items()})
        say(f"On the {test['test_rows']:,} test rows: top-1 {test['top1']:.1%}, top-5 {test['top5']:.1%}")
    return test | {"validation_top1": validation.top1, "validation_top5": validation.top5}
