"""`precursa models`, `precursa promote` and `precursa export`."""

from pathlib import Path
from typing import Annotated

import typer

from precursa.cli.destinations import bundle_destination
from precursa.errors import InputError

app = typer.Typer()


@app.command()
def models() -> None:
    """List the registered versions with their aliases, sources and held-out scores."""
    from itertools import zip_longest

    from precursa.pipelines.listing import HEADINGS, model_rows

    rows = (zip_longest(*(cell.split("\n") for cell in row), fillvalue="") for row in (HEADINGS, *model_rows()))
    lines = [line for row in rows for line in row]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        typer.echo("  ".join(map(str.ljust, line, widths)).rstrip())


@app.command()
def promote(
    version: Annotated[
        str, typer.Argument(help="A version number or `challenger`; or `previous` or `bundled` to roll back.")
    ] = "challenger",
    force: Annotated[bool, typer.Option("--force", help="Promote it even if it is clearly worse.")] = False,
) -> None:
    """Compare a version with the champion and make it champion. Servers of the champion switch while they run."""
    from precursa.pipelines import promotion, registry

    promotion.promote(version, force=force, say=typer.echo)
    for alias, number in sorted(registry.roles().items()):
        typer.echo(f"{alias}: " + ("the bundled model" if number == registry.BUNDLED else f"version {number}"))


@app.command()
def export(
    model: Annotated[str, typer.Argument(metavar="URI", help="models:/precursa@champion, or a bundle's folder.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write.")],
    with_recipes: Annotated[bool, typer.Option("--with-recipes", help="Write it whole, with its recipes.")] = False,
    as_trained: Annotated[
        bool, typer.Option("--as-trained", help="Keep the networks, from which your recipes can partly be told.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a model that is in DIR.")] = False,
) -> None:
    """Write a model as a folder to share. By default it keeps your group's habits, and no single recipe."""
    from precursa.model.bundle import MANIFEST, Bundle
    from precursa.planning.predictor import model_folder
    from precursa.training import sharing

    folder, source = bundle_destination(folder), model_folder(model)
    if source.resolve().is_relative_to(folder.resolve()) or folder.resolve().is_relative_to(source.resolve()):
        raise InputError(f"writing {folder} would change the model itself: name another folder")
    if (folder.resolve().parent / MANIFEST).exists() and (folder.resolve().parent / "weights.safetensors").exists():
        raise InputError(f"{folder} is inside another model: name another folder")
    if (folder / MANIFEST).exists() and not overwrite:
        raise InputError(f"{folder} already holds a model: name another folder, or add --overwrite to replace it")
    bundle = Bundle.load(source)
    if with_recipes:
        export = sharing.whole(bundle)
    elif as_trained:
        export = sharing.as_trained(bundle)
    else:
        export = sharing.shareable(bundle)
    export.bundle.save(folder)
    typer.echo("\n".join([f"Wrote {folder}.", *export.notes]))
