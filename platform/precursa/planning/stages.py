"""Takes a chunk of targets through the stages: read, rank, apply a group's runs, fill in the details."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from precursa.chemistry.formula import Formula
from precursa.energetics.placing import place_together
from precursa.energetics.plausibility import why_implausible
from precursa.energetics.stability import stability
from precursa.errors import InputError
from precursa.planning.collector import collector_paused
from precursa.planning.details import with_details
from precursa.planning.evidence import EvidenceSource
from precursa.planning.limits import Limits
from precursa.planning.no_route import why_no_route
from precursa.planning.options import Options
from precursa.planning.plans import batch_of
from precursa.planning.ranker import Ranker
from precursa.planning.results import Result, Route
from precursa.planning.series import ALIGNED, DEPTH, NOT_ALIGNED, SeriesRoutes, kept_to
from precursa.planning.targets import Target, read_target, typed_text
from precursa.planning.two_step import TwoStepPlanner

if TYPE_CHECKING:  # only runs need these
    from precursa.planning.advice.group_runs import GroupRuns
    from precursa.planning.advice.history import History

STRUCTURE_UNUSED = "This model does not use crystal structure: the routes come from the composition alone."


@dataclass(slots=True)
class _Question:
    """A target that can be ranked, on its way through the stages."""

    result: Result
    formula: Formula
    structure: np.ndarray | None
    routes: list[Route] = field(default_factory=list)
    history: "History | None" = None


class Stages:
    def __init__(self, ranker: Ranker) -> None:
        self.ranker = ranker
        self.evidence = EvidenceSource(ranker.bundle, ranker.group)
        self._bundle = ranker.bundle
        self._two_steps = TwoStepPlanner(ranker, self.evidence)

    @cached_property
    def runs(self) -> "GroupRuns":
        from precursa.planning.advice.group_runs import GroupRuns

        return GroupRuns(self.ranker, self.evidence)

    @collector_paused()
    def answer(
        self,
        chunk: list[tuple[object, object]],
        options: Options,
        limits: Limits,
        details: bool,
        series: SeriesRoutes | None = None,
    ) -> list[Result]:
        """One result for each pair of a formula and a structure. `series` has the routes to keep to."""
        results = [Result(typed_text(formula)) for formula, _ in chunk]
        questions = self._read(results, [structure for _, structure in chunk], options)
        if not questions:
            return results
        formulas = [question.formula for question in questions]
        if details:
            place_together(formulas)

        self._rank(questions, DEPTH if series else options.top, options, limits)
        for question, is_unfamiliar in zip(questions, self._bundle.familiarity.unfamiliar(formulas), strict=True):
            result = question.result
            result.unfamiliar = is_unfamiliar
            if series:
                question.routes = list(kept_to(question.routes, series))
            if not question.routes:
                result.error = why_no_route(question.formula, self.ranker.usable(question.formula, limits), limits)
            elif series is not None:
                result.notes += (ALIGNED if series else NOT_ALIGNED,)
            if question.history:
                result.notes += question.history.left_out(question.routes)
            result.routes = tuple(question.routes)
        if details:
            self._add_details(questions, options, limits)
        return results

    def _read(self, results: list[Result], structures: list[object], options: Options) -> list[_Question]:
        """The targets that can be ranked. Every other result gets its error."""
        parsed, questions = [], []
        for result, structure in zip(results, structures, strict=True):
            try:
                target = read_target(result.target, structure)
                parsed.append((result, target, why_implausible(target.formula)))
            except InputError as error:
                result.error = str(error)
        # All at once, since each such question goes through all the runs.
        implausible = [target.formula for _, target, why in parsed if why]
        made = self.runs.already_made(implausible, options.runs) if self._has_runs(options) else ()

        for result, target, why in parsed:
            if why and target.formula not in made:
                result.reading, result.stability, result.error = target.reading, stability(target.formula), why
                continue
            if why:
                target.notes += (f"Answered because a run of yours made it. Check the formula: {why}",)
            try:
                vector = self._embed(target) if target.crystal else None
            except InputError as error:
                result.error = str(error)
                continue
            result.reading, result.notes, result.formula = target.reading, target.notes, target.formula
            if target.crystal:
                result.target = result.target.strip() or target.reading
            questions.append(_Question(result, target.formula, vector))
        return questions

    def _rank(self, questions: list[_Question], top: int, options: Options, limits: Limits) -> None:
        formulas = [question.formula for question in questions]
        structures = [question.structure for question in questions]
        ranked = self.ranker.rank(formulas, top=top, limits=limits, structures=structures)
        for question, routes in zip(questions, ranked, strict=True):
            question.routes = routes
        if not self._has_runs(options):
            return
        histories = self.runs.histories(formulas, options.runs)
        for row, routes in self.runs.reranked(histories, structures, top, limits):
            questions[row].routes, questions[row].history = routes, histories[row]

    def _add_details(self, questions: list[_Question], options: Options, limits: Limits) -> None:
        batch, asked = batch_of(options), []
        for question in questions:
            question.result.stability = stability(question.formula)
            routes = question.history.with_wishes(question.routes) if question.history else question.routes
            asked += [(question.formula, route, batch) for route in routes]
        detailed = iter(with_details(asked, options.ratio, self.evidence))
        for question in questions:
            question.result.routes = tuple([next(detailed) for _ in question.routes])

        answered = [question for question in questions if question.routes]
        direct = [(question.formula, question.result.routes) for question in answered]
        for question, two_step in zip(
            answered, self._two_steps.plan(direct, batch, options.ratio, limits), strict=True
        ):
            if question.history:
                two_step = question.history.two_steps(two_step, question.routes)
            question.result.two_step = two_step

    def _has_runs(self, options: Options) -> bool:
        """Whether any are given now, or were learnt by fine-tuning."""
        return bool(options.runs or self._bundle.base)

    def _embed(self, target: Target) -> np.ndarray | None:
        """The vector of the target's structure, or None and a note on why the model cannot use it."""
        assert target.crystal
        encoder = self._bundle.config.structure_encoder
        if encoder is None:
            target.notes += (STRUCTURE_UNUSED,)
            return None

        from precursa.structures.encoders import check_weights, embed, foreign_elements

        check_weights(self._bundle.checksums, encoder)
        if foreign := ", ".join(sorted(foreign_elements(target.crystal, encoder))):
            target.notes += (f"The {encoder} encoder does not know {foreign}: routes come from the composition alone.",)
            return None
        vector: np.ndarray = embed([target.crystal], encoder)[0]
        return vector
