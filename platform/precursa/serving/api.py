"""The HTTP API and the page. It needs no Ray: a replica serves it, and so can any ASGI server."""

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from precursa.errors import InputError
from precursa.planning.results import PROBABILITY_MEANING
from precursa.serving.batching import Overloaded
from precursa.serving.endpoints import plots, routes, runs, status, weighing
from precursa.serving.endpoints.common import Service
from precursa.serving.gate import Gate, overloaded, refusal
from precursa.serving.manual.page import add_manual
from precursa.serving.metrics import Metrics
from precursa.serving.served import ServedModel
from precursa.version import __version__

_STATIC = Path(__file__).with_name("static")


def create_app(served: ServedModel, token: str | None = None) -> FastAPI:
    app = FastAPI(
        title="precursa",
        version=__version__,
        description=f"Which precursors to weigh out for a solid-state synthesis. {PROBABILITY_MEANING}",
        docs_url=None,  # FastAPI's own pages load scripts from other hosts
        redoc_url=None,
    )
    service, metrics = Service(served), Metrics()
    for job in (routes, weighing, runs):
        job.add_endpoints(app, service)
    plots.add_endpoints(app)
    status.add_endpoints(app, served, metrics)
    # The manual needs no token, so its sample answers must not come from a group's own model.
    add_manual(app, lambda: create_app(served if served.source is None else ServedModel(None)))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_STATIC / "index.html")

    app.mount("/static", StaticFiles(directory=_STATIC))
    for kind in (InputError, Overloaded, ClientDisconnect, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Gate, token=token, metrics=metrics, paths={getattr(route, "path", "") for route in app.routes})
    return app


async def _refuse(_: Request, error: Exception) -> Response:
    match error:
        case Overloaded():
            return overloaded()
        case ClientDisconnect():
            return refusal(499, "the client went away")
        case HTTPException():
            return refusal(error.status_code, error.detail, dict(error.headers or {}))
        case RequestValidationError():
            return refusal(422, "send the table as a multipart file named 'file', and any options as text")
    return refusal(422, str(error))
