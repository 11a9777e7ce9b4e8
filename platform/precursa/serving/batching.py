"""One thread runs the model for every client: short requests together, long ones a slice at a time.

A call to the model has a fixed cost of several targets' worth, so whatever arrived during one call shares the next.
Nothing waits on a timer, and a lone request starts at once.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from precursa.errors import InputError
from precursa.planning.options import Options
from precursa.planning.predictor import Predictor
from precursa.planning.results import Result

# Work is counted in targets ranked to five routes without details.
SHORT_WORK = 32
SLICE_WORK = 256
MAX_BACKLOG_TARGETS = 30_000
_DETAILS_WORK = 8

logger = logging.getLogger(__name__)

Entry = tuple[str, object]  # a target as typed, and its structure or None


class Overloaded(Exception):
    """More is waiting than can be answered in reasonable time."""


@dataclass(frozen=True, slots=True)
class Question:
    """What is asked of each target. Targets can share a call to the model when this is equal."""

    predictor: Predictor
    options: Options
    details: bool = False

    @property
    def work(self) -> int:
        detailed = self.details or self.options.grams is not None
        return max(1, self.options.top // 5) * (_DETAILS_WORK if detailed else 1)

    def answer(self, entries: Sequence[Entry]) -> list[Result]:
        targets, structures = zip(*entries, strict=True)
        return self.predictor.answer(targets, self.options, details=self.details, structures=structures)


@dataclass(frozen=True, slots=True)
class _Part:
    question: Question
    entries: Sequence[Entry]
    results: asyncio.Future[list[Result]]


class Batcher:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "model")
        self._waiting: list[_Part] = []
        self._draining: asyncio.Task[None] | None = None
        self._long_turn = asyncio.Lock()  # fair, so long requests take turns, and only one slice is ever in the way
        self._backlog = 0

    async def answer(
        self, question: Question, entries: Sequence[Entry], deliver: Callable[[list[Result]], Awaitable[None]]
    ) -> None:
        """Hand `deliver` the results in order, a slice at a time, so that it can encode them or give up by raising."""
        if not entries:
            return
        if len(entries) == 1 or len(entries) * question.work <= SHORT_WORK:
            await deliver(await self._submit(question, entries))
            return
        if self._backlog + len(entries) > MAX_BACKLOG_TARGETS:
            raise Overloaded
        self._backlog += len(entries)
        try:
            size = max(1, SLICE_WORK // question.work)
            for start in range(0, len(entries), size):
                async with self._long_turn:
                    results = await self._submit(question, entries[start : start + size])
                await deliver(results)
        finally:
            self._backlog -= len(entries)

    def _submit(self, question: Question, entries: Sequence[Entry]) -> asyncio.Future[list[Result]]:
        part = _Part(question, entries, asyncio.get_running_loop().create_future())
        self._waiting.append(part)
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return part.results

    async def _drain(self) -> None:
        while self._waiting:
            question, waiting, self._waiting = self._waiting[0].question, self._waiting, []
            alike: list[_Part] = []
            for part in waiting:
                (alike if part.question == question else self._waiting).append(part)
            outcomes = await asyncio.get_running_loop().run_in_executor(self._thread, _answer_together, alike)
            for part, outcome in zip(alike, outcomes, strict=True):
                if part.results.cancelled():
                    continue
                if isinstance(outcome, InputError):
                    part.results.set_exception(outcome)
                else:
                    part.results.set_result(outcome)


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
