"""`precursa fetch` and `precursa prepare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precursa.cli.destinations import file_destination
from precursa.cli.options import Recipes
from precursa.errors import InputError

if TYPE_CHECKING:
    from precursa.corpus.curation import Corpus

app = typer.Typer()


@app.command()
def fetch(
    energies: Annotated[
        bool,
        typer.Option("--energies", help="Fetch the Materials Project's current energies instead. Needs MP_API_KEY."),
    ] = False,
) -> None:
    """Download the public recipes and their years, so that answers cite papers and `train` needs no network."""
    if energies:
        from precursa.energetics.fetching import fetch_energies
        from precursa.energetics.table import fetched_path

        typer.echo("Asking the Materials Project, which takes some minutes...", err=True)
        typer.echo(
            f"{fetch_energies():,} phases are in {fetched_path()}. Remove that file to go back to the shipped ones."
        )
        return

    from precursa.corpus.load import load_corpus
    from precursa.corpus.sources.mined import KONONOVA, LEE
    from precursa.corpus.store import write_recipes
    from precursa.home import citations_path

    typer.echo(f"kononova: {KONONOVA.fetch()}")
    sources = ["kononova"]
    try:
        typer.echo(f"lee: {LEE.fetch()}")
        sources.append("lee")
    except InputError as error:
        typer.echo(f"Going on without lee: {error}", err=True)
    typer.echo("Curating...", err=True)
    corpus = load_corpus(sources)
    write_recipes(corpus.recipes, citations_path())  # now, as Crossref takes minutes and may be interrupted
    if _asked_crossref(corpus):
        corpus = load_corpus(sources)
        write_recipes(corpus.recipes, citations_path())
    typer.echo(f"{len(corpus.recipes):,} recipes from {' and '.join(sources)} are in {citations_path()}")
    typer.echo("Years: " + ", ".join(f"{count:,} {origin}" for origin, count in corpus.report.year_origins.items()))


@app.command()
def prepare(
    recipes: Recipes = None,
    out: Annotated[
        Path | None, typer.Option(help="The Parquet file to write. [default: corpus/prepared.parquet in PRECURSA_HOME]")
    ] = None,
    crossref: Annotated[bool, typer.Option("--crossref", help="Ask Crossref for the years of the papers.")] = False,
) -> None:
    """Curate recipes, write them as Parquet, and report what was kept, what was dropped and why."""
    from precursa.corpus.load import load_corpus
    from precursa.corpus.report import curation_report
    from precursa.corpus.store import is_prepared, write_recipes
    from precursa.home import home

    out = file_destination(out or home() / "corpus" / "prepared.parquet")
    if out.exists() and not is_prepared(out):
        raise InputError(f"{out} exists and is not a prepared corpus: choose another --out")
    corpus = load_corpus(recipes or ())
    if crossref and _asked_crossref(corpus):
        corpus = load_corpus(recipes or ())
    typer.echo(curation_report(corpus))
    write_recipes(corpus.recipes, out)
    typer.echo(f"\nWrote {out}")


def _asked_crossref(corpus: "Corpus") -> bool:
    """Whether Crossref answered for any paper. Without it the years at hand still do."""
    from rich.console import Console
    from rich.progress import Progress

    from precursa.corpus.crossref import look_up_years

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Years from Crossref", total=None)
        try:
            look_up_years(
                corpus.report.unsure_dois, lambda done, total: progress.update(task, completed=done, total=total)
            )
        except InputError as error:
            typer.echo(f"Going on with the years at hand: {error}", err=True)
        return progress.tasks[0].completed > 0
