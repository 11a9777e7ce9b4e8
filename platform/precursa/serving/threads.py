"""A thread for slow calls that can tell when it is stuck in one."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

STUCK_S = 30  # no call is let in that is expected to take even a second

_Made = TypeVar("_Made")


class WatchedThread:
    def __init__(self, name: str) -> None:
        self._name = name
        self._executor = ThreadPoolExecutor(1, name)
        self._call_began: float | None = None
        self.cpu_s = 0.0  # as of the end of the last call

    def run(self, job: Callable[..., _Made], *arguments: object) -> asyncio.Future[_Made]:
        return asyncio.get_running_loop().run_in_executor(self._executor, self._timed, job, arguments)

    def fault(self) -> str | None:
        """A sentence if the present call has gone on for too long. A long queue of short calls is no fault."""
        began = self._call_began
        if began is None or time.monotonic() - began <= STUCK_S:
            return None
        return f"the {self._name} thread has been stuck in one call for {time.monotonic() - began:.0f} s"

    def _timed(self, job: Callable[..., _Made], arguments: tuple[object, ...]) -> _Made:
        self._call_began = time.monotonic()
        try:
            return job(*arguments)
        finally:
            self._call_began = None
            self.cpu_s = time.thread_time()
