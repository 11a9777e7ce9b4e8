"""Scoring a bundle, or training and scoring several systems, with the results recorded in MLflow."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import mlflow

from precursa.corpus.splits import Split
from precursa.errors import InputError
from precursa.evaluation.bundles import run_bundle, training_recipes
from precursa.evaluation.comparison import rows_name
from precursa.evaluation.report import FIGURES, PREDICTIONS, REPORT, write_report
from precursa.evaluation.runs import Run
from precursa.evaluation.score import Structures
from precursa.evaluation.systems import UNSEEDED, run_system
from precursa.evaluation.tables import as_text, by_system, mean_summary, overlap_note, summary_tables
from precursa.model.config import Config
from precursa.pipelines import Say
from precursa.pipelines.gpus import gpu_session, on_gpus
from precursa.pipelines.tracking import tracked_run
from precursa.planning.predictor import Predictor


def evaluate_model(
    predictor: Predictor, splits: dict[str, Split], *, gpus: int | None = None, out: Path | None, say: Say
) -> None:
    """Score a trained model on each test part."""
    bundle = predictor.bundle
    with tracked_run(f"evaluate {predictor.name} on {', '.join(splits)}"), gpu_session(gpus) as usable:
        mlflow.log_params({"model": predictor.name, **asdict(bundle.config)})
        # A GPU's machine may have neither the bundle's folder nor the public data.
        sent, jobs = replace(bundle, recipes=training_recipes(bundle), recipes_path=None), []
        for data, split in splits.items():
            tested, structures = with_structures(
                replace(split, train=[], validation=[]), bundle.config.structure_encoder, usable and gpus
            )
            jobs.append(partial(run_bundle, sent, tested, data=data, structures=structures))
        runs = [run for some in on_gpus(usable, jobs) for run in some]
        note, held_out = overlap_note(runs)
        notes = [note]
        if not held_out:
            sources = ", ".join(bundle.checksums) or "recipes that it does not name"
            notes.append(f"It was trained on {sources}. `--preset default` trains on this data's training part alone.")
        _publish(f"Model {predictor.name}", runs, splits, notes, out, say)


def evaluate_training(
    preset: str,
    config: Config,
    systems: Sequence[str],
    splits: dict[str, Split],
    *,
    seeds: int = 1,
    gpus: int | None = None,
    out: Path | None,
    say: Say,
) -> None:
    """Train on each training part and score on its test part: `systems` built on `config` or, with none, `config`."""
    with tracked_run(f"evaluate {preset} on {', '.join(splits)}"), gpu_session(gpus) as usable:
        mlflow.log_params({"preset": preset, "seeds": seeds, **asdict(config)})
        runs = []
        for run in on_gpus(usable, list(_trainings(preset, config, systems, splits, seeds, usable and gpus))):
            name = f"{run['system']} on {run['data']}, seed {run['seed']}"
            say(f"{name}: top-1 {run['summary']['top1']:.1%}, top-5 {run['summary']['top5']:.1%}")
            # Recorded at once, so that a failure hours later does not take it along.
            with tracked_run(name, nested=True):
                mlflow.log_params({**run["config"], "system": run["system"], "data": run["data"], "seed": run["seed"]})
                rows = rows_name(f"{run['data']} test", splits[run["data"]].test)
                mlflow.log_metrics({f"{rows}/{name}": value for name, value in run["summary"].items()})
            runs.append(run)
        note, held_out = overlap_note(runs)
        notes = [note if held_out else f"{note} That overlap is in the published split; nothing else was trained on."]
        _publish(f"Preset {preset}, trained", runs, splits, notes, out, say)


def with_structures(split: Split, encoder: str | None, gpus: int | None) -> tuple[Split, Structures]:
    """The split, less the ids that contradict their targets, and a vector for each id. Without an encoder, none."""
    if encoder is None or not any(recipe.mp_id for recipe in (*split.train, *split.validation, *split.test)):
        return split, {}
    from precursa.pipelines.embed import embed_split

    return embed_split(replace(split, undated=[]), encoder, gpus)


def _trainings(
    preset: str, config: Config, systems: Sequence[str], splits: dict[str, Split], seeds: int, gpus: int | None
) -> Iterator[Callable[..., Run]]:
    for data in splits:
        split, structures = with_structures(splits[data], config.structure_encoder, gpus)
        if config.structure_encoder and not structures:
            raise InputError(f"structure_encoder is set, but no recipe of {data} has an mp_id with a known structure")
        run = partial(run_system, split=split, base=config, structures=structures, data=data)
        for seed in range(config.seed, config.seed + seeds):
            if not systems:
                yield partial(run, preset, config=config, seed=seed)
            for system in systems or ["commonest"]:
                if seed == config.seed or system not in UNSEEDED:
                    yield partial(run, system, seed=seed)


def _publish(
    subject: str, runs: list[Run], splits: dict[str, Split], notes: list[str], out: Path | None, say: Say
) -> None:
    title = f"{subject} on {', '.join(splits)}"
    rules = [f"{data}: {split.rule}." for data, split in splits.items()]
    if unreadable := sum(split.unreadable for split in splits.values()):
        rules.append(f"{unreadable} test rows could not be read, and count as misses.")
    say("\n".join([title, *rules, *notes, "", as_text(summary_tables(runs)), ""]))
    with tempfile.TemporaryDirectory() as scratch:
        write_report(runs, out or Path(scratch), title=title, notes=[*notes, *rules])
        for name in (REPORT, PREDICTIONS, FIGURES):
            mlflow.log_artifact(str((out or Path(scratch)) / name))
    mlflow.log_param("data", ", ".join(splits))
    mlflow.log_dict({data: split.checksums for data, split in splits.items()}, "checksums.json")
    mlflow.set_tag("overlap", notes[0])
    rows = rows_name(f"{' '.join(splits)} test", (recipe for split in splits.values() for recipe in split.test))
    for system, its in by_system(runs).items():
        mlflow.log_metrics({f"{rows}/{system}/{name}": value for name, value in mean_summary(its).items()})
    say(f"Report: {out / REPORT if out else mlflow.get_artifact_uri(REPORT)}")
