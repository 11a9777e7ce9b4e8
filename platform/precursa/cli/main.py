"""The `precursa` command."""

import atexit
import gc
import sys

import typer

from precursa.cli import corpus, evaluate, models, predict, screen, serve, stock, train, troubleshoot, tune
from precursa.errors import InputError

app = typer.Typer(
    help="Which precursors to weigh out for a solid-state synthesis.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (predict, troubleshoot, stock, screen, serve, corpus, train, models, tune, evaluate):
    app.add_typer(module.app)


def main() -> None:
    # Walks over PyTorch's objects, as it is imported and again on exit, would be a sixth of a short command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        sys.exit(app(standalone_mode=False))
    except typer.Abort:
        sys.exit(130)
    except typer.TyperException as error:
        typer.echo(f"error: {error.format_message()}" if sys.argv[1:] else error.format_message(), err=True)
        sys.exit(error.exit_code)
    except InputError as error:
        typer.echo(f"error: {error}", err=True)
        sys.exit(1)
