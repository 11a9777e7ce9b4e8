"""What the endpoints share: the model, the threads that do the work, and how requests and refusals are described."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from fastapi import Request, UploadFile
from fastapi.responses import Response
from pydantic import BaseModel

from precursa.planning.options import Options
from precursa.serving.batching import Batcher, Overloaded
from precursa.serving.messages import Refusal, read_request
from precursa.serving.served import ServedModel

MAX_UPLOADS_IN_PROGRESS = 3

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
        422: "A bad option or file, or too many targets",
        503: "At capacity: try again after Retry-After",
    }.items()
}


class Service:
    def __init__(self, served: ServedModel) -> None:
        self.served = served
        self.batcher = Batcher()
        self._file_thread = ThreadPoolExecutor(1, "upload")
        self._upload_slots = asyncio.Semaphore(MAX_UPLOADS_IN_PROGRESS)

    async def aside(self, job: Callable[[], _Made]) -> _Made:
        """Files are read and written one at a time, off the model's thread."""
        return await asyncio.get_running_loop().run_in_executor(self._file_thread, job)

    async def read(self, file: UploadFile, job: Callable[[bytes], _Made]) -> _Made:
        if self._upload_slots.locked():
            raise Overloaded
        async with self._upload_slots:
            content = await file.read()
            return await self.aside(lambda: job(content))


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
