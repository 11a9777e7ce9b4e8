"""`precursa evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from precursa.cli.destinations import report_destination
from precursa.cli.options import Gpus, Model, Settings
from precursa.cli.train import chosen_config
from precursa.errors import InputError

app = typer.Typer()


@app.command()
def evaluate(
    recipes: Annotated[
        list[str] | None,
        typer.Option(metavar="SOURCE", help="A recipe file, or a source that `train` takes. Repeat to mix."),
    ] = None,
    benchmark: Annotated[
        str | None, typer.Option(metavar="NAME", help="retro, ceder, syntmte, synthgpt (five folds) or synthgpt1 to 5.")
    ] = None,
    model: Model = None,
    test_part: Annotated[
        bool, typer.Option("--test-part", help="Score only the rows of --recipes that `train` holds out for testing.")
    ] = False,
    preset: Annotated[
        str | None, typer.Option(metavar="NAME", help="Train this preset on the training part, and score that.")
    ] = None,
    system: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Train a system of the paper, built on --preset (paper), or all. Repeatable."
        ),
    ] = None,
    settings: Settings = None,
    seeds: Annotated[int, typer.Option(min=1, metavar="N", help="Train each system this many times.")] = 1,
    gpus: Gpus = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write the report and predictions here.")] = None,
) -> None:
    """Score a model on recipes or a benchmark, or train and compare the paper's systems."""
    trains = bool(preset or system)
    if not recipes and not benchmark:
        raise InputError("name the rows to score: --recipes FILE, or --benchmark retro, ceder or synthgpt")
    if trains and model:
        raise InputError("--model scores a trained model and --preset or --system trains one: give one or the other")
    if not trains and (settings or seeds > 1):
        raise InputError("--set and --seeds apply to training: add --preset or --system")
    preset = preset or "paper"
    config = chosen_config(preset, None, settings or [])

    from precursa.evaluation.data import all_rows, for_scoring, named_splits
    from precursa.evaluation.systems import NEED_STRUCTURES, choose_systems
    from precursa.pipelines.evaluate import evaluate_model, evaluate_training
    from precursa.planning.predictor import Predictor

    systems = choose_systems(system or [], with_structures=config.structure_encoder is not None)
    out = report_destination(out) if out else None
    splits = named_splits(recipes or [], benchmark) if trains or benchmark or test_part else all_rows(recipes or [])
    if not trains:
        evaluate_model(Predictor.load(model), splits, gpus=gpus, out=out, say=typer.echo)
        return
    if "all" in (system or ()) and config.structure_encoder is None:
        typer.echo(f"Left out without --set structure_encoder=sevennet-0: {', '.join(sorted(NEED_STRUCTURES))}")
    evaluate_training(preset, config, systems, for_scoring(splits), seeds=seeds, gpus=gpus, out=out, say=typer.echo)
