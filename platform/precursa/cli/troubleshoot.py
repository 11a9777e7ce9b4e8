"""`precursa troubleshoot`."""

from typing import Annotated

import typer

from precursa.cli.options import (
    AsJson,
    Exclude,
    Model,
    Purity,
    Ratio,
    RunsFile,
    StockFile,
    read_runs,
    repeatable,
    weighing_options,
)

app = typer.Typer()


@app.command()
def troubleshoot(
    formula: Annotated[str, typer.Argument(help="The target that was aimed at.")],
    precursors: Annotated[list[str], repeatable("--from", "REAGENT", "A reagent, in the form that was weighed.")],
    found: Annotated[
        list[str] | None, repeatable("--found", "PHASE", "As in La2Zr2O7, 'La2Zr2O7 15%', pyrochlore or melted.")
    ] = None,
    temperature: Annotated[
        str | None, typer.Option(metavar="C", help="Of the hottest firing. [default: the usual one]")
    ] = None,
    time: Annotated[str | None, typer.Option(metavar="H", help="How long that firing was, in hours.")] = None,
    atmosphere: Annotated[str | None, typer.Option(metavar="GAS", help="As in air, O2, Ar, 5% H2 or sealed.")] = None,
    excess: Annotated[list[str] | None, repeatable("--excess", "ELEMENT=P", "What the batch had, as in Li=5%.")] = None,
    runs: RunsFile = None,
    grams: Annotated[float | None, typer.Option(metavar="G", help="The next batch. [default: 5]")] = None,
    stock: StockFile = None,
    exclude: Exclude = None,
    purity: Purity = None,
    ratio: Ratio = None,
    route: Annotated[int, typer.Option(metavar="N", min=1, help="Which advice the procedure is for.")] = 1,
    model: Model = None,
    as_json: AsJson = False,
) -> None:
    """Say what to change after a firing that did not give the target, from the phases that it gave."""
    from precursa.planning.options import Trouble

    run = {"found": found or (), "temperature_c": temperature, "time_h": time, "atmosphere": atmosphere}
    options = {"grams": grams, "exclude": exclude or (), **weighing_options(stock, purity, excess, ratio)}
    asked = Trouble.read(
        {"target": formula, "precursors": precursors, "runs": read_runs(runs, formula), **run, **options}
    )

    from precursa.cli.display import show_advice
    from precursa.planning.predictor import Predictor

    advice = Predictor.load(model).advise(asked)
    if as_json:
        for each in advice:
            typer.echo(each.to_json())
    elif advice:
        show_advice(advice, route)
    else:
        typer.echo("Only the target was found, so there is nothing to put right.")
