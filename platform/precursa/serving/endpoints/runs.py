"""What a group has tried: advice after a firing, and runs to and from a recipe file."""

from itertools import islice
from typing import Annotated

from fastapi import FastAPI, File, Form, Request, UploadFile
from fastapi.responses import Response

from precursa.corpus.recipe_layouts import PRECURSOR_HEADINGS
from precursa.errors import InputError
from precursa.planning.options import Trouble
from precursa.planning.run_files import load_runs, runs_csv
from precursa.planning.runs import MAX_RUNS
from precursa.serving.cost import cost_of_routes
from precursa.serving.endpoints.common import REFUSALS, Csv, Service, attachment, read_options, takes
from precursa.serving.messages import RunList, RunsRequest, Troubleshooting
from precursa.tables.formula_column import is_compound
from precursa.tables.reading import open_tables

_MAX_ROWS = 5 * MAX_RUNS  # a file may have a row for each reagent of a run


def add_endpoints(app: FastAPI, service: Service) -> None:
    @app.post("/v1/troubleshoot", **takes(Trouble))
    async def troubleshoot(request: Request) -> Troubleshooting:
        """What to change after a firing that went wrong, best first, each with a route that has the change applied."""
        asked = await read_options(Trouble, request)
        predictor = service.served.current.predictor
        with service.admitted(cost_of_routes([asked.target], asked, details=True), in_slices=False):
            return Troubleshooting(predictor.name, await service.batcher.alone(predictor.advise, asked))

    @app.post("/v1/runs", responses=REFUSALS)
    async def runs(
        file: Annotated[UploadFile, File(description="A recipe file, with one run in each row.")],
        target: Annotated[str, Form(description="For a file with no column of targets.")] = "",
    ) -> RunList:
        """Upload a recipe file and get it back as the `runs` option."""
        return await service.aside(_run_list, await file.read(), file.filename or "the file", target or None)

    @app.post("/v1/runs.csv", response_class=Csv, **takes(RunsRequest))
    async def runs_file(request: Request) -> Response:
        """Runs as a recipe file, for `--runs` and `precursa train`."""
        asked = await read_options(RunsRequest, request)
        return Csv(await service.aside(runs_csv, asked.runs), headers=attachment("runs.csv"))


def _run_list(content: bytes, name: str, target: str | None) -> RunList:
    if _has_too_many_rows(content, name):
        raise InputError(f"{name} has over {_MAX_ROWS:,} rows, and at most {MAX_RUNS:,} runs can be used: split it")
    return RunList(*load_runs(content, name=name, target=target))


def _has_too_many_rows(content: bytes, name: str) -> bool:
    """Rows are far quicker to count than to read as runs."""
    try:
        with open_tables(content, [PRECURSOR_HEADINGS], name=name, holds=is_compound, or_list=False) as book:
            rows = (row for table in book.tables for row in table.rows if row.filled)
            return next(islice(rows, _MAX_ROWS, None), None) is not None
    except InputError:  # the reader of runs names the cause better
        return False
