"""`precursa screen`."""

from pathlib import Path
from typing import Annotated

import typer

from precursa.cli.predict import Exclude, Model, StockFile, Top, listed, weighing_options

app = typer.Typer()


@app.command()
def screen(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A table with a formula column, or a plain list.")],
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A .csv, .tsv, .xlsx, .parquet or .jsonl file.")],
    top: Top = 5,
    model: Model = None,
    stock: StockFile = None,
    exclude: Exclude = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace OUT if it exists.")] = False,
) -> None:
    """Rank routes for every row of a table. If it is interrupted, the same command carries on."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from precursa.pipelines.screen import screen as screen_table
    from precursa.planning.options import Options

    options = Options.read({"top": top, "exclude": listed(exclude), **weighing_options(stock)})
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Screening", total=None)
        summary = screen_table(
            source,
            out,
            options,
            model=model,
            overwrite=overwrite,
            on_progress=lambda done, total: progress.update(task, completed=done, total=total),
        )
    resumed = f", {summary.resumed:,} kept from an interrupted run" if summary.resumed else ""
    typer.echo(f"Wrote {out}: {summary.rows:,} rows, {summary.errors:,} with an error{resumed}.")
