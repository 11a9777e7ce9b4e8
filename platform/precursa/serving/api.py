"""The HTTP API and the page. It needs no Ray: a replica serves it, and so can any ASGI server."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse, Response
from fastapi.staticfiles import StaticFiles

from precursa.planning.results import PROBABILITY_MEANING
from precursa.serving.endpoints import status
from precursa.serving.endpoints.common import Service
from precursa.serving.endpoints.work import add_work
from precursa.serving.gate import Gate
from precursa.serving.handover import Handover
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
    app.state.service = service
    add_work(app, service)
    status.add_endpoints(app, service, metrics)
    # The manual needs no token, so its sample answers must not come from a group's own model.
    add_manual(app, lambda: create_app(served if served.source is None else ServedModel(None)))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_STATIC / "index.html")

    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_middleware(Handover, served=served)
    app.add_middleware(Gate, token=token, metrics=metrics, paths={getattr(route, "path", "") for route in app.routes})
    return app
