"""Finds the runs that bear on each target, among those that are given and those that a fine-tuned model learnt."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.formula import Formula
from precursa.corpus.recipe import UNCLEAR, Recipe
from precursa.energetics.plausibility import is_implausible
from precursa.planning.advice.dead_ends import pairs_forming
from precursa.planning.advice.findings import read_findings
from precursa.planning.advice.history import History
from precursa.planning.evidence import EvidenceSource
from precursa.planning.limits import Limits
from precursa.planning.options import MAX_TOP
from precursa.planning.ranker import Ranker
from precursa.planning.results import Route
from precursa.planning.runs import Run, recipes


class GroupRuns:
    def __init__(self, ranker: Ranker, source: EvidenceSource) -> None:
        self._ranker, self._source = ranker, source

    def histories(self, targets: Sequence[Formula], runs: Sequence[Run]) -> dict[int, History]:
        """By position, for each target that was tried, or could form a phase that was a dead end in another's run."""
        if not targets or not (runs or self._learnt):
            return {}
        given = recipes(runs)
        index, given_again = RunIndex(given), set(map(_identity, given))
        histories = {}
        for row, target in enumerate(targets):
            learnt = self._learnt.get(target.key, ()) if self._learnt else ()
            related = index.related_to(target)
            if not learnt and not related:
                continue
            earlier = [run for run in learnt if _identity(run) not in given_again]
            history = History(target, [*earlier, *(given[place] for place in related)], self._source)
            if history.tried or history.unclear or index.warns_of_a_dead_end(target, related):
                histories[row] = history
        return histories

    def already_made(self, targets: Sequence[Formula], runs: Sequence[Run]) -> set[Formula]:
        return {history.target for history in self.histories(targets, runs).values() if any(history.successes())}

    def reranked(
        self, histories: dict[int, History], structures: Sequence[np.ndarray | None], top: int, limits: Limits
    ) -> Iterator[tuple[int, list[Route]]]:
        """By position: the model's routes and the group's own, in the order that its runs suggest."""
        targets = [history.target for history in histories.values()]
        deep = self._ranker.rank(targets, top=MAX_TOP, limits=limits, structures=[structures[row] for row in histories])
        for (row, history), ranked in zip(histories.items(), deep, strict=True):
            target = history.target
            if is_implausible(target):  # ranking could judge no set for it, and only a run vouches for one
                ranked = []
            known = {frozenset(route.reagents) for route in ranked}
            allowed = (reagents for reagents in history.worked if limits.allows(target, reagents))
            shown = islice(filter(history.success, allowed), top)
            own = [self._ranker.route(target, reagents) for reagents in shown if reagents not in known]
            yield row, history.ordered([*ranked, *own])[:top]

    @cached_property
    def _learnt(self) -> dict[str, list[Recipe]]:
        """A fine-tuned model's runs by target. Its network only comes close to them."""
        bundle = self._ranker.bundle
        runs = defaultdict(list)
        for run in bundle.all_recipes() if bundle.base else ():
            if run.own and run.outcome != UNCLEAR:
                runs[run.target.anhydrous().key].append(run)
        return dict(runs)


class RunIndex:
    """The runs by their cations, so that a long list of targets looks each up at once."""

    def __init__(self, runs: Sequence[Recipe]) -> None:
        self._runs = runs
        self._by_cation: dict[str, list[int]] = defaultdict(list)
        self._formed: dict[int, list[frozenset[str]]] = {}  # the cations of each phase that a pair of reagents formed
        for place, run in enumerate(runs):
            for element in run.target.amounts.keys() - GAS_FORMING:
                self._by_cation[element].append(place)

    def related_to(self, target: Formula) -> list[int]:
        """The places of the runs that share two cations with the target, or its only one."""
        cations = target.amounts.keys() - GAS_FORMING
        places = sorted({place for element in cations for place in self._by_cation.get(element, ())})
        least = min(2, len(cations))
        return [place for place in places if len(cations & self._runs[place].target.amounts.keys()) >= least]

    def warns_of_a_dead_end(self, target: Formula, places: Iterable[int]) -> bool:
        return any(cations <= target.amounts.keys() for place in places for cations in self._formed_in(place))

    def _formed_in(self, place: int) -> list[frozenset[str]]:
        if place not in self._formed:
            run = self._runs[place]
            phases = [] if run.worked or run.outcome == UNCLEAR else read_findings(run.found, run.target)[0]
            self._formed[place] = [phase.cations for phase in phases if pairs_forming(phase, run.precursors)]
        return self._formed[place]


def _identity(run: Recipe) -> object:
    """Equal for a run that was trained on and is given again, perhaps with its outcome corrected."""
    return run.key, run.temperature_c, run.time_h, run.atmosphere
