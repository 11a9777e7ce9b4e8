"""What a group has tried: advice after a firing, and runs to and from a recipe file."""

from typing import Annotated

from fastapi import FastAPI, File, Form, Request, UploadFile
from fastapi.responses import Response

from precursa.planning.options import Trouble
from precursa.planning.run_files import load_runs, runs_csv
from precursa.serving.endpoints.common import REFUSALS, Csv, Service, attachment, read_options, takes
from precursa.serving.messages import RunList, RunsRequest, Troubleshooting


def add_endpoints(app: FastAPI, service: Service) -> None:
    @app.post("/v1/troubleshoot", **takes(Trouble))
    async def troubleshoot(request: Request) -> Troubleshooting:
        """What to change after a firing that went wrong, best first, each with a route that has the change applied."""
        asked = await read_options(Trouble, request)
        predictor = service.served.current.predictor
        return Troubleshooting(predictor.name, await service.batcher.alone(predictor.advise, asked))

    @app.post("/v1/runs", responses=REFUSALS)
    async def runs(
        file: Annotated[UploadFile, File(description="A recipe file, with one run in each row.")],
        target: Annotated[str, Form(description="For a file with no column of targets.")] = "",
    ) -> RunList:
        """Upload a recipe file and get it back as the `runs` option."""
        return await service.read(
            file, lambda content: RunList(*load_runs(content, name=file.filename, target=target or None))
        )

    @app.post("/v1/runs.csv", response_class=Csv, **takes(RunsRequest))
    async def runs_file(request: Request) -> Response:
        """Runs as a recipe file, for `--runs` and `precursa train`."""
        asked = await read_options(RunsRequest, request)
        return Csv(await service.aside(lambda: runs_csv(asked.runs)), headers=attachment("runs.csv"))
