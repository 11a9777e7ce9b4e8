"""Masses: for a set that the user picks, for a series, and the shelf that they are weighed from."""

import asyncio
from typing import Annotated

from fastapi import FastAPI, File, Form, Request, UploadFile
from fastapi.responses import Response

from precursa.chemistry.parser import expand_series
from precursa.corpus.lists import read_stock, read_typed_stock
from precursa.errors import InputError
from precursa.planning.results import Result
from precursa.planning.sheets import SheetWithCautions, bearing_on, series_sheets, weighing_sheet
from precursa.planning.worksheet import Worksheet, worksheet_of_results, worksheet_of_sheets
from precursa.serving.batching import Question
from precursa.serving.cost import cost_of_routes, cost_of_sheets
from precursa.serving.endpoints.common import REFUSALS, Service, Xlsx, attachment, read_options, takes
from precursa.serving.messages import StockList, WeighRequest, WorksheetRequest, read_request
from precursa.serving.series import answer_series


def add_endpoints(app: FastAPI, service: Service) -> None:
    @app.post("/v1/weigh", **takes(WeighRequest))
    async def weigh(request: Request) -> SheetWithCautions:
        """The balanced reaction, the masses and the cautions for a set that you pick."""
        return await asyncio.to_thread(_own_sheet, read_request(WeighRequest, await request.body()))

    @app.post("/v1/worksheet", **takes(WorksheetRequest))
    async def worksheet(request: Request) -> Worksheet:
        """The masses of a target or a whole series in one matrix, with lots, and totals against the shelf."""
        asked = await read_options(WorksheetRequest, request)
        members = expand_series(asked.target)
        if asked.precursors is not None:
            with service.admitted(cost_of_sheets(len(members), asked), in_slices=False):
                return await asyncio.to_thread(_own_worksheet, asked, asked.precursors)
        results: list[Result] = []

        async def keep(answered: list[Result]) -> None:
            results.extend(answered)

        question = Question(service.served.current.predictor, asked.options())
        series = [len(members)] if len(members) > 1 else []
        with service.admitted(cost_of_routes(members, question.options, details=True, series=series), in_slices=True):
            await answer_series(service.batcher, question, members, None, keep)
        return worksheet_of_results(results, asked.route)

    @app.post("/v1/worksheet.xlsx", response_class=Xlsx, **takes(WorksheetRequest))
    async def worksheet_file(request: Request) -> Response:
        """The same as a workbook, with empty columns for what was weighed."""
        return Xlsx(await service.aside((await worksheet(request)).to_xlsx), headers=attachment("worksheet.xlsx"))

    @app.post("/v1/stock", responses=REFUSALS, response_model_exclude_defaults=True)
    async def stock(
        file: Annotated[UploadFile | None, File(description="A table of bottles, or one label on each line.")] = None,
        text: Annotated[str, Form(description="In place of a file: labels, typed or pasted.")] = "",
    ) -> StockList:
        """Upload a stock list and get it back as the `stock` option."""
        if file is None and not text:
            raise InputError("send the stock list as a multipart file named 'file', or as a field named 'text'")
        if file is None:
            return await asyncio.to_thread(_stock_list, text, None)
        return await service.aside(_stock_list, await file.read(), file.filename)


def _own_sheet(asked: WeighRequest) -> SheetWithCautions:
    options = bearing_on(asked, [asked.target], asked.precursors) if asked.skip_unused else asked
    return weighing_sheet(asked.target, asked.precursors, options)


def _own_worksheet(asked: WorksheetRequest, precursors: tuple[str, ...]) -> Worksheet:
    options = bearing_on(asked, expand_series(asked.target), precursors) if asked.skip_unused else asked
    return worksheet_of_sheets(asked.target, series_sheets(asked.target, precursors, options))


def _stock_list(content: bytes | str, name: str | None) -> StockList:
    if isinstance(content, str):
        shelf = read_typed_stock(content)
    else:
        shelf = read_stock(content, name=name, on_bad_row=lambda _: None, on_note=lambda _: None)
    return StockList(shelf.bottles, list(shelf.skipped), list(shelf.notes), "\n".join(map(str, shelf.bottles)))
