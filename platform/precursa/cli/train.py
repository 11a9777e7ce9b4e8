"""`precursa train` and `precursa promote`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precursa.cli.destinations import bundle_destination
from precursa.cli.options import Recipes, Settings, Validation
from precursa.errors import InputError
from precursa.home import read_yaml

if TYPE_CHECKING:
    from precursa.model.config import Config

app = typer.Typer()


@app.command()
def train(
    recipes: Recipes = None,
    validation: Validation = None,
    preset: Annotated[
        str, typer.Option(metavar="NAME", help="default, bundled, paper, paper-narrow or tiny.")
    ] = "default",
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="YAML settings that change the preset.")] = None,
    settings: Settings = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also save the bundle in this folder.")] = None,
    final: Annotated[
        bool, typer.Option("--final", help="After scoring, fit again on every row and register that model.")
    ] = False,
    workers: Annotated[int, typer.Option(min=1, metavar="N", help="Training workers, each on a GPU if any.")] = 1,
    storage: Annotated[
        str | None,
        typer.Option(metavar="URI", envvar="PRECURSA_STORAGE", help="Where every node can reach the checkpoints."),
    ] = None,
) -> None:
    """Train a model, score it on held-out recipes and register it in MLflow."""
    chosen = chosen_config(preset, config, settings or [])
    out = bundle_destination(out) if out else None

    from precursa.corpus.load import load_split
    from precursa.pipelines.train import train_and_register

    split = load_split(recipes or [], validation)
    typer.echo(f"Recipes from {', '.join(split.checksums)}")
    train_and_register(split, chosen, workers=workers, storage=storage, out=out, final=final, say=typer.echo)


@app.command()
def promote(
    version: Annotated[
        str, typer.Argument(help="A version number, `challenger`, or `previous` to roll back.")
    ] = "challenger",
) -> None:
    """Make a registered version the champion. Servers of the champion switch to it while they run."""
    from precursa.pipelines import registry

    registry.promote(version)
    for alias, number in sorted(registry.aliases().items()):
        typer.echo(f"{alias}: version {number}")


def chosen_config(preset: str, file: Path | None, settings: list[str]) -> "Config":
    """The preset, changed by the file and then by each NAME=VALUE."""
    from precursa.model.config import preset_named

    chosen, changes = preset_named(preset), read_yaml(file) if file else {}
    if not isinstance(changes, dict):
        raise InputError(f"{file} should hold one `name: value` a line, such as `epochs: 10`")
    for setting in settings:
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, such as epochs=10, not {setting!r}")
        changes[name] = None if value.lower() in ("none", "null") else value
    return chosen.updated(changes)
