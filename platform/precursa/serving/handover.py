"""Heavy requests go to worker processes.

A thread cannot be stopped, and holds Python's lock against every other client. A process does neither, so whatever a
request turns out to cost there, it ends at the limits of time and memory, or as soon as its client has gone.
"""

import asyncio
import os
import pickle
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, LifoQueue

import psutil
from pydantic_core import from_json, to_json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from precursa.serving.cost import MAX_SPENT_S, overspent
from precursa.serving.gate import REFUSED, Overloaded, refuse
from precursa.serving.served import ServedModel

MAX_WORKERS = 3
MAX_WAIT_S = 10  # for a free worker
MAX_HELD_BYTES = 64_000_000  # of the bodies of heavy requests, waiting or in progress
MAX_EXTRA_MEMORY_MB = 1500  # of a worker beyond its replica, which holds the same model
_MAX_WALL_S = 4 * MAX_SPENT_S  # a worker that hangs uses no CPU
_WATCH_EVERY_S = 0.1
_LIGHT_BYTES = 32_000  # about 200 runs or 700 bottles; reading takes time in proportion
_PLAIN_LIST_BYTES = 400_000  # room for the most targets that a request may hold


class Heavy(Exception):
    """Raised by an endpoint, before it does any of the work, for a worker to answer the request."""


@dataclass(frozen=True, slots=True)
class Job:
    model_folder: Path
    model_name: str
    path: str
    content_type: bytes
    body: bytes


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: dict[str, str]
    body: bytes


class Worker:
    """One process, which runs `precursa.serving.worker` and ends when this one does."""

    def __init__(self) -> None:
        self._popen = subprocess.Popen(
            [sys.executable, "-P", "-m", "precursa.serving.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"},
            start_new_session=True,  # out of reach of the terminal's Ctrl-C
        )
        self._process = psutil.Process(self._popen.pid)
        self._pipe_thread = ThreadPoolExecutor(1, "worker")

    def is_alive(self) -> bool:
        return self._popen.poll() is None

    async def answer(self, job: Job, request: Request) -> Reply:
        """If this raises, the worker may still be at work, and must be stopped."""
        cpu_limit_s = self._cpu_s() + MAX_SPENT_S
        memory_limit_bytes = psutil.Process().memory_info().rss + MAX_EXTRA_MEMORY_MB * 10**6
        deadline = time.monotonic() + _MAX_WALL_S
        reply = asyncio.get_running_loop().run_in_executor(self._pipe_thread, self._exchange, job)
        while True:
            await asyncio.wait([reply], timeout=_WATCH_EVERY_S)
            if reply.done():
                break
            if await request.is_disconnected():
                raise ClientDisconnect
            if self._cpu_s() > cpu_limit_s or time.monotonic() > deadline:
                raise overspent(f"{MAX_SPENT_S} s of work")
            if self._process.memory_info().rss > memory_limit_bytes:
                raise overspent(f"{MAX_EXTRA_MEMORY_MB:,} MB of memory")
        answered = reply.result()
        if answered is None:
            raise HTTPException(500, "the service failed on this request; its log has the cause")
        return answered

    def stop(self) -> None:
        with suppress(psutil.NoSuchProcess):
            for reader in self._process.children():  # of a workbook
                reader.kill()
        self._popen.kill()
        self._pipe_thread.submit(self._popen.communicate)  # closes the pipes and reaps it
        self._pipe_thread.shutdown(wait=False)

    def _cpu_s(self) -> float:
        times = self._process.cpu_times()
        return float(times.user + times.system)

    def _exchange(self, job: Job) -> Reply | None:
        """None if the process ends without a reply."""
        assert self._popen.stdin is not None
        assert self._popen.stdout is not None
        try:
            pickle.dump(job, self._popen.stdin)
            self._popen.stdin.flush()
            reply: Reply = pickle.load(self._popen.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        return reply


# A worker takes a second or two to start, so it is kept. It serves any application of this process.
_idle_workers: LifoQueue[Worker] = LifoQueue()


class Handover:
    """Middleware that has a worker answer a request which is large, or for which its endpoint raises `Heavy`."""

    def __init__(self, app: ASGIApp, *, served: ServedModel) -> None:
        self._app = app
        self._served = served
        self._free_workers = asyncio.Semaphore(MAX_WORKERS)
        self._held_bytes = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            await self._app(scope, receive, send)
            return
        request = Request(scope, receive)
        try:
            body = await request.body()
            if _is_light(scope["path"], body):
                with suppress(Heavy):
                    await self._app(scope, _replaying(body, receive), send)
                    return
            response = await self._from_a_worker(request, body)
        except REFUSED as error:
            response = await refuse(request, error)
        await response(scope, receive, send)

    async def _from_a_worker(self, request: Request, body: bytes) -> Response:
        if self._held_bytes + len(body) > MAX_HELD_BYTES:
            raise Overloaded
        loaded = self._served.current
        path = request.scope["path"].removeprefix(request.scope.get("root_path", ""))
        content_type = request.headers.get("content-type", "").encode("latin-1")
        self._held_bytes += len(body)
        try:
            reply = await self._in_turn(Job(loaded.folder, loaded.predictor.name, path, content_type, body), request)
        finally:
            self._held_bytes -= len(body)
        return Response(reply.body, reply.status, reply.headers)

    async def _in_turn(self, job: Job, request: Request) -> Reply:
        try:
            async with asyncio.timeout(MAX_WAIT_S):
                await self._free_workers.acquire()
        except TimeoutError:
            raise Overloaded from None
        try:
            return await _answer(job, request)
        finally:
            self._free_workers.release()


async def _answer(job: Job, request: Request) -> Reply:
    worker = _idle_worker() or Worker()
    try:
        reply = await worker.answer(job, request)
    except BaseException:  # cancellation too
        worker.stop()
        raise
    _idle_workers.put(worker)
    return reply


def _idle_worker() -> Worker | None:
    while True:
        try:
            worker = _idle_workers.get_nowait()
        except Empty:
            return None
        if worker.is_alive():
            return worker
        worker.stop()


def _is_light(path: str, body: bytes) -> bool:
    """Whether the request is sure to be quick to read. Its endpoint then works out what the rest will cost."""
    if len(body) <= _LIGHT_BYTES:
        return b"\0" not in body  # a workbook or Parquet may unpack to far more
    if len(body) > _PLAIN_LIST_BYTES or not path.endswith("/v1/predict"):
        return False
    try:
        values = from_json(body)
    except ValueError:
        return True
    return not isinstance(values, dict) or len(to_json(values | {"targets": []})) <= _LIGHT_BYTES


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
