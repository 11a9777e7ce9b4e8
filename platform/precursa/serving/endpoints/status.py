"""The state of the service itself."""

from fastapi import FastAPI, HTTPException
from fastapi.responses import Response
from prometheus_client import CONTENT_TYPE_LATEST

from precursa.serving.endpoints.common import REFUSALS, Service
from precursa.serving.messages import ModelReport, Refusal
from precursa.serving.metrics import Metrics


def add_endpoints(app: FastAPI, service: Service, metrics: Metrics) -> None:
    served = service.served

    @app.get("/v1/model", responses={status: REFUSALS[status] | {"model": Refusal} for status in (401, 403)})
    async def model() -> ModelReport:
        """The model in service, and why it was not replaced if the champion has moved."""
        current = served.current
        state = {"source": served.source, "version": current.version, "last_error": served.last_error}
        return ModelReport.model_validate(current.predictor.describe() | state)

    @app.get("/healthz", responses={503: REFUSALS[503]})
    async def health() -> dict[str, str]:
        """Whether a model is in service and is not stuck in a call. Needs no token."""
        if fault := service.fault():
            raise HTTPException(503, fault)
        return {"status": "ok"}

    @app.get("/metrics", include_in_schema=False)
    async def exposition() -> Response:
        current = served.current
        text = metrics.exposition(current.version or current.predictor.name, served.last_error is not None)
        return Response(text, media_type=CONTENT_TYPE_LATEST)
