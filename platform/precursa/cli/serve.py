"""`precursa serve`."""

import io
import logging
import threading
from contextlib import ExitStack, redirect_stdout, suppress
from typing import Annotated

import typer

from precursa.cli.options import Model

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=1, max=65535, help="Port to listen on.")] = 8000,
    model: Model = None,
    host: Annotated[str, typer.Option(help="Address to listen on; beyond loopback, set PRECURSA_TOKEN.")] = "127.0.0.1",
) -> None:
    """Serve the page and the HTTP API until Ctrl-C."""
    with suppress(KeyboardInterrupt, SystemExit), ExitStack() as stopping:  # Ray turns SIGTERM into SystemExit
        from precursa.serving.deployment import running

        logging.getLogger("ray.serve").addFilter(lambda record: record.levelno >= logging.ERROR)
        with running(model, host, port):
            typer.echo(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port} (Ctrl-C stops it)")
            try:
                threading.Event().wait()
            finally:  # Ray reports the ordinary end of Serve's controller as a failure
                stopping.enter_context(redirect_stdout(io.StringIO()))
