"""The program of a worker process: jobs come from its replica on standard input, and replies go to standard output."""

import asyncio
import os
import pickle
import sys
import threading
import traceback
from functools import lru_cache
from pathlib import Path
from queue import SimpleQueue
from urllib.parse import quote

import httpx
from fastapi import FastAPI

from precursa.serving.endpoints.common import Service
from precursa.serving.endpoints.work import add_work
from precursa.serving.handover import Job, Reply
from precursa.serving.served import ServedModel


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not get among the replies
    jobs: SimpleQueue[Job] = SimpleQueue()
    threading.Thread(target=_read_jobs, args=[jobs], daemon=True).start()
    with asyncio.Runner() as runner:
        while True:
            pickle.dump(runner.run(_reply(jobs.get())), replies)
            replies.flush()


def _read_jobs(jobs: SimpleQueue[Job]) -> None:
    """The pipe closes when the replica ends, however it ends, and this process follows even in the middle of a job."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


async def _reply(job: Job) -> Reply:
    transport = httpx.ASGITransport(_application(job.model_folder, job.model_name))
    headers = {b"content-type": job.content_type}
    response = await transport.handle_async_request(
        httpx.Request("POST", httpx.URL("http://worker", path=quote(job.path)), headers=headers, content=job.body)
    )
    return Reply(response.status_code, dict(response.headers), await response.aread())


@lru_cache(maxsize=1)
def _application(model_folder: Path, model_name: str) -> FastAPI:
    served = ServedModel(str(model_folder), is_fixed=True)
    served.current.predictor.name = model_name
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    add_work(app, Service(served, is_worker=True))
    return app


if __name__ == "__main__":
    try:
        main()
    except Exception:
        traceback.print_exc()
        os._exit(1)  # an ordinary exit would wait for the thread that reads standard input
