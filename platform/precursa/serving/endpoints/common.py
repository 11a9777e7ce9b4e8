"""What the endpoints share: the model, the threads that do the work, and how requests and refusals are described."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from fastapi import HTTPException, Request
from fastapi.responses import Response
from pydantic import BaseModel

from precursa.planning.options import Options
from precursa.serving.batching import Batcher
from precursa.serving.cost import Cost
from precursa.serving.gate import Overloaded
from precursa.serving.handover import Heavy
from precursa.serving.messages import Refusal, read_request
from precursa.serving.served import ServedModel
from precursa.serving.threads import WatchedThread

# In expected CPU seconds.
MAX_BACKLOG_S = 30  # of the requests in progress in a replica; it bounds their answers' memory too
_SHORT_S = 0.05  # such a request is let in whatever the backlog
_MAX_SHARED_S = 3  # of one request in a replica
_MAX_UNBROKEN_S = 0.2  # for which it may keep other clients waiting

_Asked = TypeVar("_Asked", bound=Options)
_Made = TypeVar("_Made")

# With their media type spelt out, as FastAPI would describe the refusals of an endpoint for a file as such files.
REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {
        "description": meaning,
        "content": {"application/json": {"schema": {"$ref": f"#/components/schemas/{Refusal.__name__}"}}},
    }
    for status, meaning in {
        400: "The upload is malformed",
        401: "The service has a token, and the request lacks it",
        403: "The service has no token and was not addressed as localhost, or a page of another site sent the request",
        413: "The body is too large",
        422: "A bad option or file, or a request that costs too much: the error says what to reduce",
        503: "At capacity, or stuck: try again after Retry-After",
    }.items()
}


class Service:
    """The model and its threads, in a replica or, with `is_worker`, in a process that answers one request at a time."""

    def __init__(self, served: ServedModel, *, is_worker: bool = False) -> None:
        self.served = served
        self._is_worker = is_worker
        self._model_thread = WatchedThread("model")
        self._file_thread = WatchedThread("file")
        self.batcher = Batcher(self._model_thread, is_shared=not is_worker)
        self._backlog_s = 0.0

    def fault(self) -> str | None:
        """Why the service can no longer answer, if it cannot."""
        return self._model_thread.fault() or self._file_thread.fault()

    def hand_over(self) -> None:
        """Leave the request to a worker process, unless this is one."""
        if not self._is_worker:
            raise Heavy

    @contextmanager
    def admitted(self, cost: Cost, *, in_slices: bool) -> Iterator[None]:
        """Refuse a request, hand it over, or count it among those in progress for the length of the block."""
        cost.check()
        expected_s = cost.seconds
        unbroken_s = cost.slice_s if in_slices else expected_s
        if expected_s > _MAX_SHARED_S or unbroken_s > _MAX_UNBROKEN_S:
            self.hand_over()
        if expected_s > _SHORT_S and self._backlog_s > MAX_BACKLOG_S:
            raise Overloaded
        if not self._is_worker and (fault := self._model_thread.fault()):
            raise HTTPException(503, fault, {"Retry-After": "30"})
        self._backlog_s += expected_s
        try:
            yield
        finally:
            self._backlog_s -= expected_s

    async def aside(self, job: Callable[..., _Made], *arguments: object) -> _Made:
        """Files are read and written one at a time, off the model's thread."""
        return await self._file_thread.run(job, *arguments)


class Csv(Response):
    media_type = "text/csv"


class Xlsx(Response):
    media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


async def read_options(kind: type[_Asked], request: Request) -> _Asked:
    """Runs are parsed as they are read, which takes too long for the event loop."""
    body = await request.body()
    return await asyncio.to_thread(read_request, kind, body) if b'"runs"' in body else read_request(kind, body)


def takes(kind: type[BaseModel]) -> dict[str, Any]:
    """The keywords that describe an endpoint which reads its JSON body itself."""
    schema = kind.model_json_schema(ref_template="#/components/schemas/{model}")
    schema["properties"] = dict(
        sorted(schema["properties"].items(), key=lambda field: field[0] in Options.model_fields)
    )
    schema.pop("$defs", None)  # the answers of other endpoints put the same types among the components
    body = {"required": True, "content": {"application/json": {"schema": schema}}}
    return {"responses": REFUSALS, "openapi_extra": {"requestBody": body}}
