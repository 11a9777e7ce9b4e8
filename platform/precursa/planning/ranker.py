"""Ranks routes for targets in a row of stages: search, keep what can work, calibrate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import groupby, islice

import torch

from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.reagents.identity import Reagent
from precursa.model.arrays import Tensors
from precursa.model.bundle import Bundle
from precursa.model.calibration import Calibration
from precursa.model.inputs import Structures
from precursa.planning.house import House
from precursa.planning.limits import NO_LIMITS, Limits, Sets
from precursa.planning.results import Route
from precursa.planning.search import SetSearch

_CHUNK_ROWS = 4096  # featurized and sorted by length together
# A wider search finds other sets. So that `top` changes no answer, the list grows by these fixed pages, each from a
# search of its own, and `top` only says how many pages are needed.
_PAGE_ENDS = (5, 10, 20, 50)
_SPARE_SETS = 1  # found beyond those wanted, in case one is infeasible
# A target short of sets is searched again with this many times the beams. The last is for one with none, or limits.
_WIDENINGS = (1, 4, 16)
_UNSEEN_TAIL = 3  # the sets after a full page are together taken to weigh this many times its last


@dataclass(slots=True)
class _Ranking:
    """One target on its way through the stages."""

    row: int
    target: Formula
    failed: Sets
    limited: bool
    routes: list[Route] = field(default_factory=list)


class Ranker:
    def __init__(self, bundle: Bundle, device: str = "cpu") -> None:
        self.bundle = bundle
        self._search_within = lru_cache(maxsize=16)(SetSearch.of(bundle, torch.device(device)).within)
        self._base = Ranker(bundle.base, device) if bundle.base else None

    def rank(
        self,
        targets: Sequence[Formula],
        *,
        top: int = 5,
        limits: Limits = NO_LIMITS,
        structures: Structures | None = None,
        feasible_only: bool = True,
    ) -> list[list[Route]]:
        """Up to `top` routes for each target, best first. Limits choose among routes and change no probability.

        `feasible_only=False` is for scoring the paper's free search as it was published.
        """
        ranked = []
        for start in range(0, len(targets), _CHUNK_ROWS):
            chunk = slice(start, start + _CHUNK_ROWS)
            dry = [target.anhydrous() for target in targets[chunk]]
            rank_chunk = self._rank_with_base if self._base else self._rank_chunk
            ranked += rank_chunk(dry, structures[chunk] if structures else None, top, limits, feasible_only)
        return ranked

    def usable(self, target: Formula, limits: Limits = NO_LIMITS) -> list[Reagent]:
        """The known and the stocked reagents that a route to the target could hold, the commonest first."""
        inputs = self._search_within(limits.on_reagents).inputs
        reagents = list(inputs.vocabulary)
        return [reagents[column] for column in inputs.allowed([target])[0].nonzero()[0].tolist()]

    def _rank_with_base(
        self, targets: list[Formula], structures: Structures | None, top: int, limits: Limits, feasible_only: bool
    ) -> list[list[Route]]:
        assert self._base
        rank_base = partial(self._base.rank, targets, structures=structures, feasible_only=feasible_only)
        known, end = self._base.bundle.vocabulary, _page_ends(top)[-1]
        shelf = frozenset(one for one, papers in self.bundle.vocabulary.items() if papers > known.get(one, 0))
        ranked = rank_base(top=end, limits=limits)
        usual = ranked if limits == NO_LIMITS else rank_base(top=1)
        own = self._rank_chunk(targets, None, _PAGE_ENDS[0], NO_LIMITS, feasible_only)
        for row, target in enumerate(targets):
            permitted = allowed(iter(own[row]), limits.failed_for(target), limits.require)
            within = [one for one in permitted if all(map(limits.permits, one.reagents))]
            ranked[row] = House.of(own[row], usual[row], shelf).before(ranked[row], within)[:end]
            if limits.on_reagents != NO_LIMITS or limits.failed_for(target):
                share_out(ranked[row])
        return [routes[:top] for routes in ranked]

    def _rank_chunk(
        self, targets: list[Formula], structures: Structures | None, top: int, limits: Limits, feasible_only: bool
    ) -> list[list[Route]]:
        search, limited = self._search_within(limits.on_reagents), limits.on_reagents != NO_LIMITS
        rows, order = search.read(targets, structures)
        if not feasible_only:
            found = search.likeliest(rows, order, max(self.bundle.config.beam_width, top + 1), top + 1)
            as_found = {row: list(islice(routes, top)) for row, (routes, _) in zip(order, found, strict=True)}
            return [calibrated(as_found[row], self.bundle.calibration) for row in range(len(targets))]

        failed = [limits.failed_for(target) if limits.failed else limits.failed for target in targets]
        rankings = [_Ranking(row, targets[row], failed[row], limited or bool(failed[row])) for row in range(len(order))]
        growing = [rankings[row] for row in order]
        for end in _page_ends(top):
            self._add_page(search, rows, growing, end, limits)
            growing = [ranking for ranking in growing if len(ranking.routes) == end]
        for ranking in rankings:
            calibrated(ranking.routes, self.bundle.calibration)
            if ranking.limited:
                share_out(ranking.routes)
        return [ranking.routes[:top] for ranking in rankings]

    def _add_page(self, search: SetSearch, rows: Tensors, rankings: list[_Ranking], end: int, limits: Limits) -> None:
        """Lengthen each list to `end` routes, searching more widely for those that fall short."""
        earlier = {ranking.row: ranking.routes for ranking in rankings}
        for widening in _WIDENINGS:
            pending, rankings = sorted(rankings, key=_failures), []
            for failures, group in groupby(pending, _failures):
                alike, keep = list(group), (end + _SPARE_SETS) * widening + failures
                beams = max(self.bundle.config.beam_width * widening, keep)
                found = search.likeliest(rows, [ranking.row for ranking in alike], beams, keep)
                for ranking, (routes, may_be_more) in zip(alike, found, strict=True):
                    before = earlier[ranking.row]
                    routes = allowed(routes, ranking.failed, limits.require) if ranking.limited else routes
                    routes = workable(ranking.target, after(before, routes) if before else routes)
                    ranking.routes = before + list(islice(routes, end - len(before)))
                    enough = end if widening == 1 or (ranking.limited and not before) else 1
                    if len(ranking.routes) < enough and (may_be_more or limits.require):
                        rankings.append(ranking)


def allowed(routes: Iterator[Route], failed: Sets, required: frozenset[Reagent]) -> Iterator[Route]:
    return (one for one in routes if frozenset(one.reagents) not in failed and required.issubset(one.reagents))


def after(earlier: list[Route], routes: Iterator[Route]) -> Iterator[Route]:
    """The routes that can follow the earlier pages. The rare one that belonged among them is passed over."""
    given, least = {frozenset(route.reagents) for route in earlier}, earlier[-1].probability
    return (route for route in routes if route.probability <= least and frozenset(route.reagents) not in given)


def workable(target: Formula, routes: Iterator[Route]) -> Iterator[Route]:
    return (route for route in routes if is_feasible(target, route.reagents))


def calibrated(routes: list[Route], calibration: Calibration) -> list[Route]:
    for route in routes:
        route.probability = route.share = calibration.ceiling * route.probability**calibration.power
    return routes


def share_out(routes: list[Route]) -> None:
    """Shares in proportion to the probabilities. A full page leaves some over for the next, asked for or not."""
    left, scale, start = 1.0, float("inf"), 0
    for end in _page_ends(len(routes)):
        page = [route.probability for route in routes[start:end]]
        if not sum(page):
            return
        scale = min(scale, left / (sum(page) + (_UNSEEN_TAIL * page[-1] if len(routes) >= end else 0)))
        for route in routes[start:end]:
            route.share = scale * route.probability
        left, start = left - scale * sum(page), end


def _page_ends(top: int) -> list[int]:
    ends = [end for end in _PAGE_ENDS if end < top]
    return [*ends, next((end for end in _PAGE_ENDS if end >= top), top)]


def _failures(ranking: _Ranking) -> int:
    return len(ranking.failed)
