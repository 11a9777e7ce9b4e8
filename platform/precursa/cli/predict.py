"""`precursa predict` and `precursa weigh`."""

import gc
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precursa.cli.destinations import file_destination
from precursa.cli.options import (
    AsJson,
    Excess,
    Exclude,
    Model,
    Purity,
    Ratio,
    RunsFile,
    StockFile,
    Top,
    read_runs,
    repeatable,
    weighing_options,
)
from precursa.errors import InputError

if TYPE_CHECKING:
    from precursa.planning.worksheet import Worksheet

app = typer.Typer()

# One answer needs no plug-ins, which are found by reading every installed package, and no pool of huge pages.
_FOR_A_SHORT_RUN = {
    "PYDANTIC_DISABLE_PLUGINS": "1",
    "TORCH_DEVICE_BACKEND_AUTOLOAD": "0",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}

Additive = Annotated[
    list[str] | None, repeatable("--additive", "REAGENT=P", "A flux or carbon source by the target's mass: BaF2=3%.")
]
Out = Annotated[Path | None, typer.Option(metavar="FILE.xlsx", help="Write a worksheet to print or fill in.")]


@app.command()
def predict(
    formula: Annotated[str | None, typer.Argument(help="The target. May be left out with --cif or --mp-id.")] = None,
    top: Top = 5,
    as_json: AsJson = False,
    model: Model = None,
    cif: Annotated[Path | None, typer.Option(metavar="FILE", help="Its structure, as a CIF or POSCAR.")] = None,
    phase: Annotated[str | None, typer.Option(metavar="N", help="Which of the CIF's phases: number or name.")] = None,
    mp_id: Annotated[str | None, typer.Option(metavar="ID", help="The same, from the Materials Project.")] = None,
    stock: StockFile = None,
    exclude: Exclude = None,
    require: Annotated[list[str] | None, repeatable("--require", "X", "A reagent that every route must use.")] = None,
    failed: Annotated[list[str] | None, repeatable("--failed", "'A + B'", "A set not to offer again.")] = None,
    runs: RunsFile = None,
    grams: Annotated[float | None, typer.Option(metavar="G", help="Give the masses for this much target.")] = None,
    purity: Purity = None,
    excess: Excess = None,
    ratio: Ratio = None,
    additive: Additive = None,
    out: Out = None,
    route: Annotated[
        int, typer.Option(metavar="N", min=1, help="Which route the procedure and worksheet are for.")
    ] = 1,
    procedures: Annotated[bool, typer.Option("--procedures", help="Show the procedure of every route.")] = False,
) -> None:
    """Rank sets of precursors for a target, with reactions, masses, procedures and precedents."""
    for name, value in _FOR_A_SHORT_RUN.items():
        os.environ.setdefault(name, value)

    from precursa.chemistry.parser import expand_series
    from precursa.planning.options import Options
    from precursa.planning.targets import with_phase

    if formula is None and cif is None and mp_id is None:
        raise InputError("give a formula, --cif or --mp-id")
    if out is not None and grams is None:
        raise InputError("a worksheet needs --grams, the mass to make")
    out = _worksheet_destination(out)
    search = {
        "exclude": exclude or (),
        "require": require or (),
        "failed": failed or (),
        "runs": read_runs(runs, formula),
    }
    options = Options.read(
        {"top": top, "grams": grams, **search, **weighing_options(stock, purity, excess, ratio, additive)}
    )
    formulas = [""] if formula is None else expand_series(formula)
    structure = with_phase(_structure(cif, mp_id), phase)

    # Importing torch makes many objects and no garbage. Collecting among them, now and at exit, is a fifth of the run.
    gc.disable()
    try:
        from precursa.planning.predictor import Predictor
    finally:
        gc.freeze()
        gc.enable()

    predictor = Predictor.load(model)
    results = predictor.answer_series(formulas, options, structure)
    if as_json:
        for result in results:
            typer.echo(result.to_json())
    else:
        from precursa.cli.display import show_results

        answered = [result for result in results if result.routes]
        show_results(
            answered,
            has_precedents=predictor.precedents is not None,
            is_fine_tuned=predictor.bundle.base is not None,
            procedure=None if procedures else route,
        )
    weighed = any(one.sheet for result in results for one in result.routes[route - 1 : route])
    if (len(results) > 1 and weighed) or (out and any(result.routes for result in results)):
        from precursa.planning.worksheet import worksheet_of_results

        _hand_over(worksheet_of_results(results, route), f"Worksheet for route {route}", out, as_json)
    if errors := [result for result in results if result.error]:
        raise InputError("; ".join(f"{one.target}: " * (len(results) > 1) + str(one.error) for one in errors))


@app.command()
def weigh(
    formula: Annotated[str, typer.Argument(help="The target, or a listed series.")],
    precursors: Annotated[
        list[str],
        repeatable("--from", "REAGENT", "A reagent, in the form that you will weigh, or a flux: 'BaF2 3 wt%'."),
    ],
    grams: Annotated[float, typer.Option(metavar="G", help="How much target to make.")],
    as_json: AsJson = False,
    stock: Annotated[Path | None, typer.Option(metavar="FILE", help="Take forms and purities from this stock.")] = None,
    purity: Purity = None,
    excess: Excess = None,
    ratio: Ratio = None,
    additive: Additive = None,
    out: Out = None,
) -> None:
    """Work out the masses for a set of precursors of your own choice."""
    from precursa.chemistry.reagents.lists import split_reagents
    from precursa.cli.display import show_sheets
    from precursa.planning.options import WeighOptions
    from precursa.planning.sheets import series_sheets
    from precursa.planning.worksheet import worksheet_of_sheets

    out = _worksheet_destination(out)
    options = WeighOptions.read({"grams": grams, **weighing_options(stock, purity, excess, ratio, additive)})
    sheets = series_sheets(formula, split_reagents("\n".join(precursors)), options)
    if as_json:
        for sheet in sheets:
            typer.echo(sheet.to_json())
    else:
        show_sheets(sheets)
    _hand_over(worksheet_of_sheets(formula, sheets), "Worksheet", out, as_json)


def _worksheet_destination(out: Path | None) -> Path | None:
    if out is None:
        return None
    from precursa.tables.forms import check_form_destination

    out = file_destination(out)
    check_form_destination(out)
    return out


def _hand_over(worksheet: "Worksheet", title: str, out: Path | None, as_json: bool) -> None:
    if len(worksheet.samples) > 1 and not as_json:
        from precursa.cli.display import show_worksheet

        show_worksheet(worksheet, title)
    if out is not None:
        worksheet.save(out)
        typer.echo(f"Wrote {out}", err=True)


def _structure(cif: Path | None, mp_id: str | None) -> object:
    if mp_id is None:
        return cif
    if cif is not None:
        raise InputError("give --cif or --mp-id, not both")

    from precursa.planning.targets import CifText
    from precursa.structures.materials_project import fetch_cif

    return CifText(fetch_cif(mp_id))
