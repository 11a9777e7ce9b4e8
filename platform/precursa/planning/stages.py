"""Takes a chunk of targets through the stages: read, rank, apply a group's runs, fill in the details."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from precursa.energetics.placing import place_together
from precursa.energetics.plausibility import why_implausible
from precursa.energetics.stability import stability
from precursa.errors import InputError
from precursa.planning.collector import collector_paused
from precursa.planning.limits import Limits
from precursa.planning.no_route import why_no_route
from precursa.planning.options import Options
from precursa.planning.ranker import Ranker
from precursa.planning.results import Result
from precursa.planning.series import ALIGNED, DEPTH, NOT_ALIGNED, SeriesRoutes, kept_to
from precursa.planning.targets import Target, read_target, typed_text
from precursa.planning.two_step import Fill, TwoStepPlanner

if TYPE_CHECKING:
    from precursa.planning.advice.advisor import Advisor

STRUCTURE_UNUSED = "This model does not use crystal structure: the routes come from the composition alone."


class Stages:
    def __init__(self, ranker: Ranker, fill_details: Fill) -> None:
        self._ranker, self._bundle, self._fill_details = ranker, ranker.bundle, fill_details
        self._two_steps = TwoStepPlanner(ranker, fill_details)
        self._seen = {reagent.name for reagent, papers in ranker.bundle.vocabulary.items() if papers}

    @cached_property
    def advisor(self) -> "Advisor":
        from precursa.planning.advice.advisor import Advisor  # only runs need it

        return Advisor(self._ranker, self._fill_details)

    @collector_paused()
    def answer(
        self,
        chunk: list[tuple[object, object]],
        options: Options,
        limits: Limits,
        details: bool,
        series: SeriesRoutes | None,
    ) -> list[Result]:
        results = [Result(typed_text(formula)) for formula, _ in chunk]
        readable = self._read(results, [structure for _, structure in chunk], options)
        if not readable:
            return results

        formulas = [target.formula for _, target, _ in readable]
        vectors = [vector for _, _, vector in readable]
        if details:
            place_together(formulas)
        top = DEPTH if series else options.top
        ranked = self._ranker.rank(formulas, top=top, limits=limits, structures=vectors)
        histories = self.advisor.histories(formulas, options) if self._has_runs(options) else {}
        for row, reranked in self.advisor.reranked(histories, vectors, top, limits) if histories else ():
            ranked[row] = reranked
        ranked = [list(kept_to(routes, series)) for routes in ranked] if series else ranked
        unfamiliar, seen = self._bundle.familiarity.unfamiliar(formulas), self._seen
        for (result, target, _), sets, is_unfamiliar in zip(readable, ranked, unfamiliar, strict=True):
            result.reading, result.notes, result.unfamiliar = target.reading, target.notes, is_unfamiliar
            result.formula = target.formula
            if target.crystal:
                result.target = result.target.strip() or target.reading
                result.notes += (STRUCTURE_UNUSED,) if self._bundle.config.structure_encoder is None else ()
            result.stability = stability(target.formula) if details else None
            if not sets:
                result.error = why_no_route(target.formula, self._ranker.usable(target.formula, limits), limits)
                continue
            for route in sets:
                for one in route.reagents:
                    if one.name not in seen:
                        route.unseen = tuple(sorted({*route.unseen, one.name}))
            result.routes = tuple(sets)
            if series is not None:
                result.notes += (ALIGNED if series else NOT_ALIGNED,)
        for row, history in histories.items():
            readable[row][0].notes += history.left_out(ranked[row])
            history.set_conditions(ranked[row] if details else ())
        if details:
            routes = [(formula, route) for formula, sets in zip(formulas, ranked, strict=True) for route in sets]
            self._fill_details(routes, [options] * len(routes))
            answered = [(target.formula, result) for result, target, _ in readable if result.routes]
            self._two_steps.plan(answered, options, limits)
            for row, history in histories.items():
                readable[row][0].two_step = history.two_steps(readable[row][0])
        return results

    def _read(
        self, results: list[Result], structures: list[object], options: Options
    ) -> list[tuple[Result, Target, np.ndarray | None]]:
        """The targets that can be ranked, each with its structure's vector. Every other result gets its error."""
        parsed, readable = [], []
        for result, structure in zip(results, structures, strict=True):
            try:
                target = read_target(result.target, structure)
                parsed.append((result, target, why_implausible(target.formula)))
            except InputError as error:
                result.error = str(error)
        # All at once, since each such question goes through all the runs.
        doubtful = [target.formula for _, target, slip in parsed if slip]
        made = self.advisor.already_made(doubtful, options) if self._has_runs(options) else ()
        for result, target, slip in parsed:
            if slip and target.formula not in made:
                result.reading, result.stability, result.error = target.reading, stability(target.formula), slip
                continue
            if slip:
                target.notes += (f"Answered because a run of yours made it. Check the formula: {slip}",)
            try:
                readable.append((result, target, self._embed(target)))
            except InputError as error:
                result.error = str(error)
        return readable

    def _has_runs(self, options: Options) -> bool:
        """Given now, or learnt by fine-tuning."""
        return bool(options.runs or self._bundle.base)

    def _embed(self, target: Target) -> np.ndarray | None:
        encoder = self._bundle.config.structure_encoder
        if target.crystal is None or encoder is None:
            return None

        from precursa.structures.encoders import check_weights, embed, foreign_elements

        check_weights(self._bundle.checksums, encoder)
        if foreign := ", ".join(sorted(foreign_elements(target.crystal, encoder))):
            target.notes += (f"The {encoder} encoder does not know {foreign}: routes come from the composition alone.",)
            return None
        vector: np.ndarray = embed([target.crystal], encoder)[0]
        return vector
