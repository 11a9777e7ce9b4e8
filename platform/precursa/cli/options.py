"""The options that several commands share, and how their text is read."""

from pathlib import Path
from typing import Annotated, Any

import typer

from precursa.errors import InputError

_REPORTS_SHOWN = 20  # a whole laboratory's inventory has hundreds of rows that are no precursors


def repeatable(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{text} Repeatable.", show_default=False)


Top = Annotated[int, typer.Option(metavar="N", help="The most routes to give for a target.")]
Model = Annotated[
    str | None,
    typer.Option(metavar="URI", help="A bundle's folder, or models:/precursa@champion. [default: the bundled model]"),
]
StockFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Use only these reagents: one on each line, or an inventory.")
]
Exclude = Annotated[
    list[str] | None,
    repeatable("--exclude", "X", "Leave out a reagent, all with an element (Cl), a kind (nitrates), or 'Fe metal'."),
]
RunsFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Your earlier firings: a recipe file with outcomes or phases found.")
]
Purity = Annotated[list[str] | None, repeatable("--purity", "REAGENT=P", "As in Li2CO3=99.5%.")]
Excess = Annotated[
    list[str] | None, repeatable("--excess", "ELEMENT=P", "As in Li=5%; or auto, for the suggested excess.")
]
Ratio = Annotated[
    list[str] | None, repeatable("--ratio", "REAGENT=N", "Relative moles, where two reagents supply one element.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Recipes = Annotated[
    list[str] | None,
    typer.Option(
        metavar="SOURCE",
        help="A recipe file, or kononova, lee, ceder, retro, ternary_oxides, thermoelectrics, textbook or starter. "
        "Repeat to mix. "
        "[default: kononova, and lee once fetched]",
    ),
]
Validation = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Recipes to validate on; all of --recipes then trains.")
]
Gpus = Annotated[
    int | None,
    typer.Option(
        min=0, metavar="N", help="GPUs to work on; 0 forces the CPU. [default: those that the cluster has or can start]"
    ),
]
Settings = Annotated[list[str] | None, repeatable("--set", "NAME=VALUE", "One setting, over the preset and any file.")]


def weighing_options(
    stock: Path | None,
    purity: list[str] | None = None,
    excess: list[str] | None = None,
    ratio: list[str] | None = None,
    additives: list[str] | None = None,
) -> dict[str, object]:
    from precursa.chemistry.reagents.lists import split_reagents

    excess = split_reagents("\n".join(excess or ()))
    values: dict[str, object] = {
        "purity": _pairs("--purity", purity, "Li2CO3=99.5%"),
        "excess": _pairs("--excess", [each for each in excess if each.lower() != "auto"], "Li=5%"),
        "auto_excess": "auto" in map(str.lower, excess),
        "ratio": _pairs("--ratio", ratio, "SrCO3=2"),
        "additives": _pairs("--additive", additives, "BaF2=3%"),
    }
    if stock is not None:
        from precursa.corpus.lists import read_stock

        reports: list[str] = []
        values["stock"] = read_stock(stock, on_bad_row=reports.append, on_note=reports.append)
        _show_first(reports, f": `precursa stock {stock}` shows all")
    return values


def read_runs(file: Path | None, target: str | None) -> object:
    if file is None:
        return ()
    from precursa.planning.run_files import load_runs

    runs, problems = load_runs(file, target=target)
    _show_first(problems)
    return runs


def _show_first(reports: list[str], for_the_rest: str = "") -> None:
    more = len(reports) - _REPORTS_SHOWN
    for report in reports[:_REPORTS_SHOWN] + [f"and {more:,} more{for_the_rest}"] * (more > 0):
        typer.echo(report, err=True)


def _pairs(flag: str, values: list[str] | None, example: str) -> dict[str, str]:
    from precursa.chemistry.reagents.lists import split_reagents

    pairs = {}
    for text in split_reagents("\n".join(values or ())):
        name, _, value = text.rpartition("=")
        if not name.strip():
            raise InputError(f"{flag} {text!r} needs a name and a value, as in {flag} {example}")
        pairs[name.strip()] = value.strip()
    return pairs
