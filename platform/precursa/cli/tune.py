"""`precursa tune`."""

from pathlib import Path
from typing import Annotated

import typer

from precursa.cli.destinations import report_destination
from precursa.cli.options import Gpus, Recipes, Validation
from precursa.errors import InputError

app = typer.Typer()


@app.command()
def tune(
    file: Annotated[Path, typer.Argument(help="The search space, as YAML.")],
    recipes: Recipes = None,
    validation: Validation = None,
    benchmark: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use a benchmark's own parts: retro, ceder or synthgpt1 to 5.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Keep the trials that an earlier run of this sweep on this data finished.")
    ] = False,
    register: Annotated[bool, typer.Option("--register", help="Register the best model in MLflow.")] = False,
    gpus: Gpus = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write the table and the plot here.")] = None,
) -> None:
    """Search settings with Ray Tune, choosing by strict match on the validation rows."""
    from precursa.pipelines.sweep_file import read_sweep

    sweep = read_sweep(file)

    from precursa.corpus.splits import with_undated
    from precursa.evaluation.data import FOLDED, named_splits
    from precursa.pipelines.tune import run_sweep

    if benchmark == FOLDED:
        raise InputError(f"a sweep takes one fold, such as {FOLDED}1")
    out = report_destination(out) if out else None
    [(data, split)] = named_splits(recipes or [], benchmark, validation).items()
    run_sweep(sweep, with_undated(split), data, resume=resume, register=register, gpus=gpus, out=out, say=typer.echo)
