"""The HTTP API and the page. It needs no Ray: a replica serves it, and so can any ASGI server."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import FastAPI, Form, Request, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, Response
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from precursa import __version__
from precursa.chemistry.parser import expand_series
from precursa.corpus.lists import read_stock, read_typed_stock
from precursa.errors import InputError
from precursa.planning.options import Options, ScreenOptions, Trouble
from precursa.planning.results import PROBABILITY_MEANING, Result
from precursa.planning.run_files import load_runs, runs_csv
from precursa.planning.screening import screen_upload
from precursa.planning.sheets import SheetWithCautions, series_sheets, weighing_sheet
from precursa.planning.worksheet import Worksheet, worksheet_of_results, worksheet_of_sheets
from precursa.serving import messages
from precursa.serving.batching import Batcher, Overloaded, Question
from precursa.serving.gate import Gate, overloaded, refusal
from precursa.serving.manual import render_manual
from precursa.serving.messages import (
    MAX_TARGETS,
    Predictions,
    PredictRequest,
    WeighRequest,
    WorksheetRequest,
    read_request,
)
from precursa.serving.metrics import Metrics
from precursa.serving.series import answer_series
from precursa.serving.served import ServedModel

MAX_UPLOADS_IN_PROGRESS = 3

_Asked = TypeVar("_Asked", bound=Options)
_STATIC = Path(__file__).with_name("static")
_RESULTS = TypeAdapter(list[Result])
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": messages.Refusal, "description": meaning}
    for status, meaning in {
        400: "The upload is malformed",
        401: "The service has a token, and the request lacks it",
        403: "The service has no token, and was not addressed as localhost",
        413: "The body is too large",
        422: "A bad option, or too many targets",
        503: "At capacity: try again after Retry-After",
    }.items()
}


def create_app(served: ServedModel, token: str | None = None) -> FastAPI:
    app = FastAPI(
        title="precursa",
        version=__version__,
        description=f"Which precursors to weigh out for a solid-state synthesis. {PROBABILITY_MEANING}",
        docs_url=None,  # FastAPI's own pages load scripts from other hosts
        redoc_url=None,
    )
    batcher = Batcher()
    metrics = Metrics()
    upload_thread = ThreadPoolExecutor(1, "upload")
    upload_slots = asyncio.Semaphore(MAX_UPLOADS_IN_PROGRESS)

    @app.post("/v1/predict", response_model=Predictions, responses=_REFUSALS, openapi_extra=_body(PredictRequest))
    async def predict(request: Request) -> Response:
        """Rank sets of precursors. Results come in the order of the targets; a bad target has `error` and no routes."""
        asked = await _read(PredictRequest, request)
        # Reading a CIF or expanding series takes too long for the event loop; the rest, less than a hop to a thread.
        groups, crystal = await asyncio.to_thread(_groups, asked) if asked.series or asked.cif else _groups(asked)
        predictor = served.current.predictor
        encoded: list[bytes] = []

        async def deliver(results: list[Result]) -> None:
            if encoded and await request.is_disconnected():
                raise ClientDisconnect
            encoded.append(_RESULTS.dump_json(results)[1:-1])

        question = Question(predictor, asked.options(), asked.details)
        for is_series, targets in groups:
            if is_series:
                await answer_series(batcher, question, targets, crystal, deliver)
            else:
                await batcher.answer(question, [(target, crystal) for target in targets], deliver)
        body = b'{"model":%b,"results":[%b]}' % (to_json(predictor.name), b",".join(encoded))
        return Response(body, media_type="application/json")

    @app.post("/v1/weigh", responses=_REFUSALS, openapi_extra=_body(WeighRequest))
    async def weigh(request: Request) -> SheetWithCautions:
        """The balanced reaction, the masses and the cautions for a set that you pick."""
        asked = read_request(WeighRequest, await request.body())
        return await asyncio.to_thread(weighing_sheet, asked.target, asked.precursors, asked)

    @app.post("/v1/troubleshoot", responses=_REFUSALS, openapi_extra=_body(Trouble))
    async def troubleshoot(request: Request) -> messages.Troubleshooting:
        """What to change after a firing that went wrong, best first, each with a route that has the change applied."""
        asked = await _read(Trouble, request)
        predictor = served.current.predictor
        return messages.Troubleshooting(predictor.name, await batcher.alone(predictor.advise, asked))

    @app.post("/v1/runs", responses=_REFUSALS)
    async def runs(
        file: UploadFile, target: Annotated[str, Form(description="For a file with no column of targets.")] = ""
    ) -> messages.RunList:
        """Upload a recipe file and get it back as the `runs` option."""
        if upload_slots.locked():
            raise Overloaded
        async with upload_slots:
            job = partial(load_runs, await file.read(), name=file.filename, target=target or None)
            return messages.RunList(*await asyncio.get_running_loop().run_in_executor(upload_thread, job))

    @app.post(
        "/v1/runs.csv", response_class=_Csv, responses=_json_refusals(), openapi_extra=_body(messages.RunsRequest)
    )
    async def runs_file(request: Request) -> Response:
        """Runs as a recipe file, for `--runs` and `precursa train`."""
        asked = await _read(messages.RunsRequest, request)
        content = await asyncio.get_running_loop().run_in_executor(upload_thread, runs_csv, asked.runs)
        return _Csv(content, headers={"Content-Disposition": 'attachment; filename="runs.csv"'})

    @app.post("/v1/worksheet", responses=_REFUSALS, openapi_extra=_body(WorksheetRequest))
    async def worksheet(request: Request) -> Worksheet:
        """The masses of a target or a whole series in one matrix, with lots, and totals against the shelf."""
        asked = await _read(WorksheetRequest, request)
        if asked.precursors is not None:
            sheets = await asyncio.to_thread(series_sheets, asked.target, asked.precursors, asked)
            return worksheet_of_sheets(asked.target, sheets)
        results: list[Result] = []

        async def keep(answered: list[Result]) -> None:
            results.extend(answered)

        question = Question(served.current.predictor, asked.options())
        await answer_series(batcher, question, expand_series(asked.target), None, keep)
        return worksheet_of_results(results, asked.route)

    @app.post(
        "/v1/worksheet.xlsx", response_class=_Xlsx, responses=_json_refusals(), openapi_extra=_body(WorksheetRequest)
    )
    async def worksheet_file(request: Request) -> Response:
        """The same as a workbook, with empty columns for what was weighed."""
        content = await asyncio.get_running_loop().run_in_executor(upload_thread, (await worksheet(request)).to_xlsx)
        return _Xlsx(content, headers={"Content-Disposition": 'attachment; filename="worksheet.xlsx"'})

    @app.post("/v1/screen", response_class=_Csv, responses=_json_refusals())
    async def screen(
        file: UploadFile,
        options: Annotated[str, Form(description="Options of `/v1/predict` and `details`, as JSON.")] = "{}",
        column: Annotated[str, Form(description="The column with the formulas; else it is chosen by content.")] = "",
    ) -> Response:
        """Upload a list of targets and get it back as CSV, with the columns that `precursa screen` adds."""
        chosen = await asyncio.to_thread(read_request, ScreenOptions, options)
        if upload_slots.locked():
            raise Overloaded
        async with upload_slots:
            job = served.current.predictor, await file.read(), file.filename or "the upload", chosen, MAX_TARGETS
            table = await asyncio.get_running_loop().run_in_executor(upload_thread, screen_upload, *job, column or None)
        return _Csv(table, headers={"Content-Disposition": 'attachment; filename="routes.csv"'})

    @app.post("/v1/stock", responses=_REFUSALS, response_model_exclude_defaults=True)
    async def stock(
        file: UploadFile | None = None,
        text: Annotated[str, Form(description="In place of a file: labels, typed or pasted.")] = "",
    ) -> messages.StockList:
        """Upload a stock list and get it back as the `stock` option."""
        if file is None and not text:
            raise InputError("send the stock list as a multipart file named 'file', or as a field named 'text'")
        return await asyncio.to_thread(
            _stock_list, await file.read() if file else text, file.filename if file else None
        )

    @app.get("/v1/model", responses={status: _REFUSALS[status] for status in (401, 403)})
    async def model() -> messages.ModelReport:
        """The model in service, and why it was not replaced if the champion has moved."""
        current = served.current
        state = {"source": served.source, "version": current.version, "last_error": served.last_error}
        return messages.ModelReport.model_validate(current.predictor.describe() | state)

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """Answers whenever a model is in service. Needs no token."""
        return {"status": "ok"}

    @app.get("/metrics", include_in_schema=False)
    async def exposition() -> Response:
        current = served.current
        text = metrics.exposition(current.version or current.predictor.name, served.last_error is not None)
        return Response(text, media_type=CONTENT_TYPE_LATEST)

    @app.get("/docs", include_in_schema=False)
    def manual() -> Response:
        return HTMLResponse(render_manual(app.openapi()))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_STATIC / "index.html")

    app.mount("/static", StaticFiles(directory=_STATIC))
    for kind in (InputError, Overloaded, ClientDisconnect, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Gate, token=token, metrics=metrics, paths={getattr(route, "path", "") for route in app.routes})
    return app


class _Csv(Response):
    media_type = "text/csv"


class _Xlsx(Response):
    media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


async def _read(kind: type[_Asked], request: Request) -> _Asked:
    """Runs are parsed as they are read, which takes too long for the event loop."""
    body = await request.body()
    return await asyncio.to_thread(read_request, kind, body) if b'"runs"' in body else read_request(kind, body)


def _json_refusals() -> dict[int | str, dict[str, Any]]:
    """FastAPI would describe the refusals of an endpoint for a file as such files."""
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
    return {status: {"description": each["description"], "content": content} for status, each in _REFUSALS.items()}


def _body(kind: type[BaseModel]) -> dict[str, Any]:
    schema = kind.model_json_schema(ref_template="#/components/schemas/{model}")
    schema["properties"] = dict(
        sorted(schema["properties"].items(), key=lambda field: field[0] in Options.model_fields)
    )
    del schema["$defs"]  # a Bottle and a Run, which the answers of /v1/stock and /v1/runs put among the components
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


def _stock_list(content: bytes | str, name: str | None) -> messages.StockList:
    if isinstance(content, str):
        shelf = read_typed_stock(content)
    else:
        shelf = read_stock(content, name=name, on_bad_row=lambda _: None, on_note=lambda _: None)
    return messages.StockList(shelf.bottles, list(shelf.skipped), list(shelf.notes), "\n".join(map(str, shelf.bottles)))


def _groups(asked: PredictRequest) -> tuple[list[tuple[bool, list[str]]], object]:
    """Each series and each run of other targets, with whether it is a series; and the structure of them all."""
    if not asked.cif and "targets" not in asked.model_fields_set:
        raise InputError("the request needs targets, or a cif")
    groups = _expanded(asked.targets) if asked.series else [(False, asked.targets)]
    if not asked.cif:
        if asked.phase is not None:
            raise InputError("a phase is chosen from a CIF, and none was given")
        return groups, None

    from precursa.structures.crystal import parse_cif

    return groups if asked.targets else [(False, [""])], parse_cif(asked.cif, asked.phase)


def _expanded(targets: list[str]) -> list[tuple[bool, list[str]]]:
    groups: list[tuple[bool, list[str]]] = []
    count = 0
    for members in map(expand_series, targets):
        if (count := count + len(members)) > MAX_TARGETS:
            raise messages.too_many("targets")
        if len(members) == 1 and groups and not groups[-1][0]:
            groups[-1][1].extend(members)
        else:
            groups.append((len(members) > 1, members))
    return groups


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
