"""`precursa predict` and `precursa weigh`."""

import gc
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from precursa.errors import InputError

app = typer.Typer()


def _repeatable(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{text} Repeatable.", show_default=False)


Top = Annotated[int, typer.Option(metavar="N", help="The most routes to give for a target.")]
Model = Annotated[
    str | None,
    typer.Option(metavar="URI", help="A bundle's folder, or models:/precursa@champion. Default: the bundled model."),
]
StockFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Use only these reagents: one on each line, or a table with purity.")
]
Exclude = Annotated[
    list[str] | None,
    _repeatable("--exclude", "X", "Leave out a reagent, or every reagent with an element (Cl), or only 'Fe metal'."),
]
Purity = Annotated[list[str] | None, _repeatable("--purity", "REAGENT=P", "As in Li2CO3=99.5%.")]
Excess = Annotated[list[str] | None, _repeatable("--excess", "ELEMENT=P", "As in Li=5%.")]
Ratio = Annotated[
    list[str] | None, _repeatable("--ratio", "REAGENT=N", "Relative moles, where two reagents supply one element.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@app.command()
def predict(
    formula: Annotated[str | None, typer.Argument(help="The target. May be left out with --cif or --mp-id.")] = None,
    top: Top = 5,
    as_json: AsJson = False,
    model: Model = None,
    cif: Annotated[Path | None, typer.Option(metavar="FILE", help="The target's crystal structure.")] = None,
    mp_id: Annotated[str | None, typer.Option(metavar="ID", help="The same, from the Materials Project.")] = None,
    stock: StockFile = None,
    exclude: Exclude = None,
    require: Annotated[list[str] | None, _repeatable("--require", "X", "A reagent that every route must use.")] = None,
    failed: Annotated[list[str] | None, _repeatable("--failed", "'A + B'", "A set not to offer again.")] = None,
    grams: Annotated[float | None, typer.Option(metavar="G", help="Give the masses for this much target.")] = None,
    purity: Purity = None,
    excess: Excess = None,
    ratio: Ratio = None,
) -> None:
    """Rank sets of precursors for a target, with reactions, masses, firing and precedents."""
    from precursa.chemistry.parser import expand_series
    from precursa.planning.options import Options

    if formula is None and cif is None and mp_id is None:
        raise InputError("give a formula, --cif or --mp-id")
    search = {"exclude": listed(exclude), "require": listed(require), "failed": [listed([one]) for one in failed or ()]}
    options = Options.read({"top": top, "grams": grams, **search, **weighing_options(stock, purity, excess, ratio)})
    formulas = [""] if formula is None else expand_series(formula)
    structure = _structure(cif, mp_id)

    # Importing torch makes many objects and no garbage. Collecting among them, now and at exit, is a fifth of the run.
    gc.disable()
    try:
        from precursa.planning.predictor import Predictor
    finally:
        gc.freeze()
        gc.enable()

    predictor = Predictor.load(model)
    results = predictor.answer(formulas, options, details=True, structures=[structure] * len(formulas))
    if as_json:
        for result in results:
            typer.echo(result.to_json())
    else:
        from precursa.cli.display import show_results

        show_results([result for result in results if result.routes], has_precedents=predictor.precedents is not None)
    if errors := [result for result in results if result.error]:
        raise InputError("; ".join(f"{one.target}: " * (len(results) > 1) + str(one.error) for one in errors))


@app.command()
def weigh(
    formula: Annotated[str, typer.Argument(help="The target.")],
    precursors: Annotated[list[str], _repeatable("--from", "REAGENT", "A reagent, in the form that you will weigh.")],
    grams: Annotated[float, typer.Option(metavar="G", help="How much target to make.")],
    as_json: AsJson = False,
    stock: Annotated[Path | None, typer.Option(metavar="FILE", help="Take forms and purities from this stock.")] = None,
    purity: Purity = None,
    excess: Excess = None,
    ratio: Ratio = None,
) -> None:
    """Work out the masses for a set of precursors of your own choice."""
    from pydantic_core import to_json

    from precursa.chemistry.parser import expand_series
    from precursa.cli.display import show_sheets
    from precursa.planning.options import WeighOptions
    from precursa.planning.sheets import weighing_sheet

    options = WeighOptions.read({"grams": grams, **weighing_options(stock, purity, excess, ratio)})
    sheets = [weighing_sheet(target, listed(precursors), options) for target in expand_series(formula)]
    if as_json:
        for sheet in sheets:
            typer.echo(to_json(sheet))
    else:
        show_sheets(sheets)


def listed(values: list[str] | None) -> list[str]:
    """One value may name several reagents. A comma before a digit is a decimal comma."""
    parts = (part.strip() for value in values or () for part in re.split(r"\s\+\s|;|,(?!\d)", value))
    return [part for part in parts if part]


def weighing_options(
    stock: Path | None, purity: list[str] | None = None, excess: list[str] | None = None, ratio: list[str] | None = None
) -> dict[str, object]:
    values: dict[str, object] = {
        "purity": _pairs("--purity", purity, "Li2CO3=99.5%"),
        "excess": _pairs("--excess", excess, "Li=5%"),
        "ratio": _pairs("--ratio", ratio, "SrCO3=2"),
    }
    if stock is not None:
        from precursa.corpus.lists import read_stock

        values["stock"] = read_stock(stock).bottles
    return values


def _pairs(flag: str, values: list[str] | None, example: str) -> dict[str, str]:
    pairs = {}
    for text in listed(values):
        name, _, value = text.rpartition("=")
        if not name.strip():
            raise InputError(f"{flag} {text!r} needs a name and a value, as in {flag} {example}")
        pairs[name.strip()] = value.strip()
    return pairs


def _structure(cif: Path | None, mp_id: str | None) -> object:
    if mp_id is None:
        return cif
    if cif is not None:
        raise InputError("give --cif or --mp-id, not both")

    from precursa.corpus.materials_project import fetch_cif
    from precursa.planning.targets import CifText

    return CifText(fetch_cif(mp_id))
