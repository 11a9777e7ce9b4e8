"""One thread runs the model for every client: short requests together, long ones a slice at a time.

A call to the model has a fixed cost of many targets' worth, so whatever arrived during one call shares the next.
Nothing waits on a timer, and a lone request starts at once.
"""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from precursa.errors import InputError
from precursa.planning.options import Options
from precursa.planning.predictor import Predictor
from precursa.planning.results import Result
from precursa.planning.series import SeriesRoutes
from precursa.serving.cost import MAX_SPENT_S, overspent
from precursa.serving.threads import WatchedThread

# Work is counted in targets ranked to five routes without details.
SHORT_WORK = 32
SLICE_WORK = 1024  # smaller slices rank more slowly
BUSY_SLICE_WORK = 192  # while short requests are about, as each waits for a slice to end
_UNSHARED_ROUTES = 5000
_BUSY_FOR_S = 10
_DETAILS_WORK = 8
_LIMITS_WORK = 4  # limits make the search widen more often
_RUNS_WORK = 8  # a target that has a history is searched to the greatest depth
_NAMES_PER_WORK = 100  # every further reagent or failed set is more to choose among
# Targets differ a hundredfold in cost as well, so slices start small, grow, and are held to about this long.
_WORK_S = 0.0005
_GROWTH = 4
_TURNS_TO_ARRIVE = 3  # of the event loop, from a readable socket to the queue

logger = logging.getLogger(__name__)

Entry = tuple[str, object]  # a target as typed, and its structure or None
_Asked = TypeVar("_Asked")
_Answer = TypeVar("_Answer")


@dataclass(frozen=True, slots=True)
class Question:
    """What is asked of each target. Targets can share a call to the model when this is equal."""

    predictor: Predictor
    options: Options
    details: bool = False
    series: SeriesRoutes | None = None

    @property
    def work(self) -> int:
        options = self.options
        names = len(options.stock or ()) + len(options.exclude) + len(options.require) + len(options.failed)
        work = math.ceil(options.top / 5) * (_DETAILS_WORK if self.details or options.grams is not None else 1)
        work *= _RUNS_WORK + len(options.runs) // _NAMES_PER_WORK if options.runs else 1
        return work * (_LIMITS_WORK + names // _NAMES_PER_WORK if names else 1)

    def answer(self, entries: Sequence[Entry]) -> list[Result]:
        targets, structures = zip(*entries, strict=True)
        return self.predictor.answer(
            targets, self.options, details=self.details, structures=structures, series=self.series
        )


@dataclass(frozen=True, slots=True)
class _Part:
    question: Question
    entries: Sequence[Entry]
    results: asyncio.Future[list[Result]]
    is_slice: bool


class Batcher:
    """With `is_shared` false there is one client, and slices serve only to bound the memory."""

    def __init__(self, thread: WatchedThread, *, is_shared: bool) -> None:
        self._thread = thread
        self._is_shared = is_shared
        self._waiting: list[_Part] = []
        self._draining: asyncio.Task[None] | None = None
        self._long_turn = asyncio.Lock()  # fair, so long requests take turns, and only one slice is ever in the way
        self._busy_until = -math.inf

    async def answer(
        self, question: Question, entries: Sequence[Entry], deliver: Callable[[list[Result]], Awaitable[None]]
    ) -> None:
        """Hand `deliver` the results in order, a slice at a time, so that it can encode them or give up by raising."""
        if not entries:
            return
        if len(entries) == 1 or len(entries) * question.work <= SHORT_WORK:
            self._busy_until = time.monotonic() + _BUSY_FOR_S
            await deliver(await self._submit(question, entries, is_slice=False))
            return
        done, spent_s = 0, 0.0
        affordable = SHORT_WORK // question.work
        while done < len(entries):
            if spent_s > MAX_SPENT_S:
                raise overspent(f"{MAX_SPENT_S} s of work")
            async with self._long_turn:
                started, cpu_before_s = time.monotonic(), self._thread.cpu_s
                work = BUSY_SLICE_WORK if started < self._busy_until else SLICE_WORK
                size = max(1, min(work // question.work, affordable))
                if not self._is_shared:  # each call reads the stock and the runs again
                    size = _UNSHARED_ROUTES // question.options.top
                results = await self._submit(question, entries[done : done + size], is_slice=True)
                affordable = int(size * work * _WORK_S / max(time.monotonic() - started, work * _WORK_S / _GROWTH))
                spent_s += self._thread.cpu_s - cpu_before_s
            done += size
            await deliver(results)

    async def alone(self, work: Callable[[_Asked], _Answer], asked: _Asked) -> _Answer:
        """For what needs the model's thread and cannot share a call. It takes turns with the long requests."""
        async with self._long_turn:
            return await self._thread.run(work, asked)

    def _submit(self, question: Question, entries: Sequence[Entry], *, is_slice: bool) -> asyncio.Future[list[Result]]:
        part = _Part(question, entries, asyncio.get_running_loop().create_future(), is_slice)
        self._waiting.append(part)
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return part.results

    async def _drain(self) -> None:
        while self._waiting:
            await self._let_requests_arrive()
            first, waiting, self._waiting = self._waiting[0], self._waiting, []
            alike: list[_Part] = []
            room = SLICE_WORK // first.question.work
            for part in waiting:
                joins = part is first or (
                    room > 0 and (part.is_slice, part.question) == (first.is_slice, first.question)
                )
                room -= joins * len(part.entries)
                (alike if joins else self._waiting).append(part)
            outcomes = await self._thread.run(_answer_together, alike)
            for part, outcome in zip(alike, outcomes, strict=True):
                if part.results.cancelled():
                    continue
                if isinstance(outcome, InputError):
                    part.results.set_exception(outcome)
                else:
                    part.results.set_result(outcome)

    async def _let_requests_arrive(self) -> None:
        """Clients that were just answered ask again at once, and would otherwise just miss the next call."""
        seen = 0
        while len(self._waiting) > seen:
            seen = len(self._waiting)
            for _ in range(_TURNS_TO_ARRIVE):
                await asyncio.sleep(0)


def _answer_together(parts: Sequence[_Part]) -> list[list[Result] | InputError]:
    try:
        results = iter(parts[0].question.answer([entry for part in parts for entry in part.entries]))
    except Exception:  # whatever one target does, the others in the call must get their answers
        return [_answer_singly(part) for part in parts]
    return [[next(results) for _ in part.entries] for part in parts]


def _answer_singly(part: _Part) -> list[Result] | InputError:
    results = []
    for entry in part.entries:
        try:
            results += part.question.answer([entry])
        except InputError as error:  # a bad option: a bad target comes back as a result
            return error
        except Exception:
            logger.exception("failed on the target %.500r", entry[0])
            results.append(Result(entry[0], error="the service failed on this target; its log has the cause"))
    return results
