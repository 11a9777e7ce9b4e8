"""`precursa screen`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from precursa.cli.destinations import file_destination
from precursa.cli.options import Excess, Exclude, Model, RunsFile, StockFile, Top, read_runs, weighing_options

app = typer.Typer()


@app.command()
def screen(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A table with a formula column, or a plain list.")],
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A .csv, .tsv, .xlsx, .parquet or .jsonl file.")],
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column with the formulas. [default: chosen by its content]")
    ] = None,
    top: Top = 5,
    model: Model = None,
    stock: StockFile = None,
    exclude: Exclude = None,
    runs: RunsFile = None,
    details: Annotated[
        bool, typer.Option("--details", help="Add firing, driving force, impurities and cautions. Slower.")
    ] = False,
    grams: Annotated[float | None, typer.Option(metavar="G", help="Add those, and the masses for this much.")] = None,
    excess: Excess = None,
    gpus: Annotated[int, typer.Option(min=0, metavar="N", help="GPUs to rank on; 0 uses every CPU instead.")] = 0,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace OUT if it exists.")] = False,
) -> None:
    """Rank routes for every row of a table. If it is interrupted, the same command carries on."""
    from tqdm import tqdm

    from precursa.pipelines.screen import screen as screen_table
    from precursa.planning.options import ScreenOptions

    out = file_destination(out)
    search = {"top": top, "exclude": exclude or (), "runs": read_runs(runs, None)}
    options = ScreenOptions.read(
        {"details": details, "grams": grams, **search, **weighing_options(stock, excess=excess)}
    )
    redraw_s = 0.5 if sys.stderr.isatty() else 15  # a job's log keeps every redraw
    with tqdm(desc="Screening", unit=" rows", delay=redraw_s, mininterval=redraw_s, smoothing=0.1) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)
            if done == total and bar.format_dict["elapsed"] > redraw_s:
                bar.set_description(f"Writing {out.name}")  # which for a large workbook takes as long again

        summary = screen_table(
            source, out, options, model=model, column=column, gpus=gpus, overwrite=overwrite, on_progress=show
        )
    resumed = f", {summary.resumed:,} kept from an interrupted run" if summary.resumed else ""
    for sentence in summary.skipped:
        typer.echo(sentence, err=True)
    if summary.column not in (None, "formula", "target", column):
        typer.echo(f"Read the targets from the column {summary.column!r}; --column names another.", err=True)
    typer.echo(f"Wrote {out}: {summary.rows:,} rows, {summary.errors:,} with an error{resumed}.")
