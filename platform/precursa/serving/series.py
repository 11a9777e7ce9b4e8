"""A series through the batcher, in slices like any long request."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from precursa.planning.results import Result
from precursa.planning.series import by_options, deep, series_routes
from precursa.serving.batching import Batcher, Question


async def answer_series(
    batcher: Batcher,
    question: Question,
    members: Sequence[str],
    structure: object,
    deliver: Callable[[list[Result]], Awaitable[None]],
) -> None:
    """As `Predictor.answer_series`."""
    if len(members) == 1:
        await batcher.answer(question, [(members[0], structure)], deliver)
        return
    runs = await asyncio.to_thread(by_options, members, question.options)  # it reads every label of the stock
    parts = [(options, [(member, structure) for member in run]) for options, run in runs]
    ranked: list[Result] = []

    async def keep(results: list[Result]) -> None:
        ranked.extend(results)

    for options, entries in parts:
        await batcher.answer(Question(question.predictor, deep(options)), entries, keep)
    routes = series_routes(ranked, question.options.top)
    for options, entries in parts:
        await batcher.answer(replace(question, options=options, series=routes), entries, deliver)
