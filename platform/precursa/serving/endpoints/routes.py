"""Routes to targets, given in the request or in an uploaded list."""

import asyncio
from typing import Annotated

from fastapi import FastAPI, File, Form, Request, UploadFile
from fastapi.responses import Response
from pydantic import TypeAdapter
from pydantic_core import to_json
from starlette.requests import ClientDisconnect

from precursa.chemistry.parser import expand_series
from precursa.errors import InputError
from precursa.planning.options import ScreenOptions
from precursa.planning.results import Result
from precursa.planning.screening import screen_upload
from precursa.serving.batching import Question
from precursa.serving.endpoints.common import REFUSALS, Csv, Service, attachment, read_options, takes
from precursa.serving.messages import MAX_TARGETS, Predictions, PredictRequest, read_request, too_many
from precursa.serving.series import answer_series

_RESULTS = TypeAdapter(list[Result])


def add_endpoints(app: FastAPI, service: Service) -> None:
    async def predict(request: Request) -> Response:
        """Rank sets of precursors. Results come in the order of the targets; a bad target has `error` and no routes."""
        asked = await read_options(PredictRequest, request)
        # Reading a CIF or expanding series takes too long for the event loop; the rest, less than a hop to a thread.
        groups, crystal = await asyncio.to_thread(_groups, asked) if asked.series or asked.cif else _groups(asked)
        predictor = service.served.current.predictor
        encoded: list[bytes] = []

        async def deliver(results: list[Result]) -> None:
            if encoded and await request.is_disconnected():
                raise ClientDisconnect
            encoded.append(_RESULTS.dump_json(results)[1:-1])

        question = Question(predictor, asked.options(), asked.details)
        for is_series, targets in groups:
            if is_series:
                await answer_series(service.batcher, question, targets, crystal, deliver)
            else:
                await service.batcher.answer(question, [(target, crystal) for target in targets], deliver)
        body = b'{"model":%b,"results":[%b]}' % (to_json(predictor.name), b",".join(encoded))
        return Response(body, media_type="application/json")

    # The bare route answers, without FastAPI's work on parameters, which it has none of. The second describes it.
    app.add_route("/v1/predict", predict, ["POST"])
    app.post("/v1/predict", response_model=Predictions, **takes(PredictRequest))(predict)

    @app.post("/v1/screen", response_class=Csv, responses=REFUSALS)
    async def screen(
        file: Annotated[UploadFile, File(description="A table, or one formula on each line.")],
        options: Annotated[str, Form(description="Options of `/v1/predict` and `details`, as JSON.")] = "{}",
        column: Annotated[str, Form(description="The column with the formulas; else it is chosen by content.")] = "",
    ) -> Response:
        """Upload a list of targets and get it back as CSV, with the columns that `precursa screen` adds."""
        chosen = await asyncio.to_thread(read_request, ScreenOptions, options)
        predictor, name = service.served.current.predictor, file.filename or "the upload"
        table = await service.read(
            file, lambda content: screen_upload(predictor, content, name, chosen, MAX_TARGETS, column or None)
        )
        return Csv(table, headers=attachment("routes.csv"))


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
            raise too_many("targets")
        if len(members) == 1 and groups and not groups[-1][0]:
            groups[-1][1].extend(members)
        else:
            groups.append((len(members) > 1, members))
    return groups
