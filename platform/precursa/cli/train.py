"""`precursa train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precursa.cli.destinations import bundle_destination
from precursa.cli.options import Gpus, Recipes, Settings, Validation
from precursa.errors import InputError
from precursa.home import read_yaml

if TYPE_CHECKING:
    from precursa.model.config import Config

app = typer.Typer()


@app.command()
def train(
    recipes: Recipes = None,
    validation: Validation = None,
    base: Annotated[
        str | None,
        typer.Option(
            metavar="URI",
            help="The model to fine-tune: bundled, a folder or models:/precursa@champion; none trains from nothing. "
            "[default: bundled for your own files and no preset, else none]",
        ),
    ] = None,
    preset: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Train from nothing: default, bundled, paper, paper-narrow or tiny."),
    ] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="YAML settings that change the preset.")] = None,
    settings: Settings = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also save the bundle in this folder.")] = None,
    final: Annotated[
        bool, typer.Option("--final", help="After scoring, fit again on the held-out public rows too.")
    ] = False,
    workers: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Training workers, each on a GPU if any. [default: --gpus, or 1]"),
    ] = None,
    gpus: Gpus = None,
    storage: Annotated[
        str | None,
        typer.Option(metavar="URI", envvar="PRECURSA_STORAGE", help="Where every node can reach the checkpoints."),
    ] = None,
) -> None:
    """Train or fine-tune a model, score it on held-out recipes and register it in MLflow."""
    if preset and base not in (None, "none"):
        raise InputError("--preset trains from nothing and --base fine-tunes a model: give one or the other")
    changes = _changes(config, settings or [])
    from precursa.model.config import preset_named, tuning_config

    chosen = preset_named(preset or "default")
    if base in (None, "none"):
        chosen = chosen.updated(changes)
    out = bundle_destination(out) if out else None
    try:
        from precursa.corpus.load import load_and_warn, split_with
        from precursa.corpus.splits import Split, TooFewRecipes, unsplit
        from precursa.model.bundle import Bundle
        from precursa.planning.predictor import model_folder

        corpus = load_and_warn(recipes or [])
        base = base or ("none" if preset or not all(recipe.own for recipe in corpus.recipes) else "bundled")
        model = None if base == "none" else Bundle.load(model_folder(base))
        chosen = tuning_config((model.base or model).config, changes) if model else chosen
        try:
            if model and model.base and not any(recipe.worked for recipe in corpus.recipes):
                # Failures alone can be added to the runs that the model holds.
                split = Split([], [], [], checksums=corpus.checksums, rule="of failures only", setbacks=corpus.recipes)
            else:
                split = split_with(corpus, validation)
        except TooFewRecipes:
            if model is None:
                raise
            split = unsplit(corpus)
        typer.echo(f"Recipes from {', '.join(split.checksums)}")
        if model:
            typer.echo(f"Fine-tuning {base}; `--base none` trains from nothing")

        from precursa.pipelines.train import Start, train_and_register

        start = Start(base, model) if model else Start(preset or "default")
        # A group's rows are there to be learnt, unless it gave them as a validation file.
        final = final or (validation is None and any(each.own for each in (*split.validation, *split.test)))
        train_and_register(
            split, chosen, start, workers=workers, gpus=gpus, storage=storage, out=out, final=final, say=typer.echo
        )
    except KeyboardInterrupt:
        typer.echo("Interrupted", err=True)
        raise typer.Exit(130) from None


def chosen_config(preset: str, file: Path | None, settings: list[str]) -> "Config":
    """The preset, changed by the file and then by each NAME=VALUE."""
    from precursa.model.config import preset_named

    return preset_named(preset).updated(_changes(file, settings))


def _changes(file: Path | None, settings: list[str]) -> dict[str, object]:
    changes = read_yaml(file) if file else {}
    if not isinstance(changes, dict):
        raise InputError(f"{file} should hold one `name: value` a line, such as `epochs: 10`")
    for setting in settings:
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, such as epochs=10, not {setting!r}")
        changes[name] = None if value.lower() in ("none", "null") else value
    return changes
