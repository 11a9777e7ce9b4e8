"""Routes to targets, given in the request or in an uploaded list."""

import asyncio
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from fastapi import FastAPI, File, Form, Request, UploadFile
from fastapi.responses import Response
from pydantic import TypeAdapter
from pydantic_core import to_json
from starlette.requests import ClientDisconnect

from precursa.chemistry.parser import expand_series
from precursa.errors import InputError
from precursa.planning.options import Options, ScreenOptions
from precursa.planning.results import Result
from precursa.planning.screening import screen_upload
from precursa.planning.target_lists import open_targets
from precursa.serving.batching import Question
from precursa.serving.cost import MAX_ANSWER_MB, Cost, cost_of_routes, overspent
from precursa.serving.endpoints.common import REFUSALS, Csv, Service, attachment, read_options, takes
from precursa.serving.messages import MAX_TARGETS, Predictions, PredictRequest, read_request, too_many
from precursa.serving.series import answer_series

if TYPE_CHECKING:
    from precursa.structures.crystal import Crystal

_RESULTS = TypeAdapter(list[Result])
_ONE_TARGET = cost_of_routes([""], Options(), details=False)  # the commonest request need not wait for an estimate
_MAX_ANSWER_BYTES = 3 * MAX_ANSWER_MB * 10**6 // 2  # routes to many elements are longer than was expected


def add_endpoints(app: FastAPI, service: Service) -> None:
    async def predict(request: Request) -> Response:
        """Rank sets of precursors. Results come in the order of the targets; a bad target has `error` and no routes."""
        asked = await read_options(PredictRequest, request)
        # Reading a CIF or expanding series takes too long for the event loop; the rest, less than a hop to a thread.
        groups, crystal = await asyncio.to_thread(_groups, asked) if asked.series or asked.cif else _groups(asked)
        predictor = service.served.current.predictor
        encoded: list[bytes] = []
        answer_bytes = 0

        async def deliver(results: list[Result]) -> None:
            nonlocal answer_bytes
            if encoded and await request.is_disconnected():
                raise ClientDisconnect
            encoded.append(_RESULTS.dump_json(results)[1:-1])
            answer_bytes += len(encoded[-1])
            if answer_bytes > _MAX_ANSWER_BYTES:
                raise overspent(f"an answer of {_MAX_ANSWER_BYTES // 10**6} MB")

        question = Question(predictor, asked.options(), asked.details)
        is_one_target = len(asked.targets) == 1 and asked.model_fields_set == {"targets"}
        with service.admitted(_ONE_TARGET if is_one_target else _cost(question, groups, crystal), in_slices=True):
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
        content = await file.read()
        cost = await service.aside(_cost_of_screen, content, name, column or None, chosen)
        if predictor.bundle.config.structure_encoder:  # the table may hold structures of any size
            cost.check()
            service.hand_over()
        with service.admitted(cost, in_slices=False):
            table = await service.aside(screen_upload, predictor, content, name, chosen, MAX_TARGETS, column or None)
        return Csv(table, headers=attachment("routes.csv"))


def _cost(question: Question, groups: list[tuple[bool, list[str]]], crystal: "Crystal | None") -> Cost:
    is_encoded = crystal is not None and question.predictor.bundle.config.structure_encoder is not None
    return cost_of_routes(
        [target for _, targets in groups for target in targets],
        question.options,
        details=question.details,
        series=[len(members) for is_series, members in groups if is_series],
        encoded_sites=len(crystal.sites.contents) if crystal and is_encoded else 0,
    )


def _cost_of_screen(content: bytes, name: str, column: str | None, options: ScreenOptions) -> Cost:
    with open_targets(content, name=name, column=column) as table:
        at = table.columns.formula
        targets = ["" if at is None else row.cells[at] for row in islice(table.rows, MAX_TARGETS + 1)]
    if len(targets) > MAX_TARGETS:
        raise too_many("targets")
    return cost_of_routes(targets, options, details=options.details, as_json=False)


def _groups(asked: PredictRequest) -> "tuple[list[tuple[bool, list[str]]], Crystal | None]":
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
