"""`precursa stock`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def stock(file: Annotated[Path, typer.Argument(help="A stock list or an inventory's export.")]) -> None:
    """Show each bottle of a stock list as it is read, and every row that is skipped."""
    from precursa.corpus.lists import read_stock

    for bottle in read_stock(file).bottles:
        typer.echo(str(bottle))
