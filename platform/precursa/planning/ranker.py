"""Ranks routes for targets in a row of stages: search, keep what can work (repairing what nearly can), calibrate."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import compress, groupby, islice

import torch

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.model.bundle import Bundle
from precursa.model.calibration import Calibration
from precursa.model.conditions import ConditionsModel
from precursa.model.inputs import Structures
from precursa.planning.direct_reaction import can_react_directly, direct_routes
from precursa.planning.group_model import GroupModel
from precursa.planning.limits import NO_LIMITS, Limits, Sets
from precursa.planning.repair import Request, needs_exact_oxygen, repaired_routes, sources_for
from precursa.planning.results import Route
from precursa.planning.search import WORTH_SIEVING, Leading, Read, SetSearch
from precursa.planning.sieve import Sieve
from precursa.procedure.at_sight import Sight
from precursa.procedure.workability import each_works

_CHUNK_ROWS = 8192  # featurized and sorted by length together
# A wider search finds other sets. So that `top` changes no answer, the list grows by these fixed pages, each from a
# search of its own, and `top` only says how many pages are needed.
_PAGE_ENDS = (5, 10, 20, 50)
_SPARE_SETS = 1  # found beyond those wanted, in case one is infeasible
# A target short of sets is searched again with this many times the beams. The last is for one with none, or limits.
_WIDENINGS = (1, 4, 16)
_PROPOSALS = 24  # sets from the network that are repaired, where the oxygen must be exact
_UNSEEN_TAIL = 3  # the sets after a full page are together taken to weigh this many times its last


@dataclass(slots=True)
class _Ranking:
    """One target on its way through the stages."""

    row: int
    sight: Sight
    failed: Sets
    limited: bool
    routes: list[Route] = field(default_factory=list)


class Ranker:
    def __init__(self, bundle: Bundle, device: str = "cpu") -> None:
        self.bundle = bundle
        self._search_within = lru_cache(maxsize=16)(SetSearch.of(bundle, torch.device(device)).within)
        self._base = Ranker(bundle.base, device) if bundle.base else None
        self.group = GroupModel(bundle, bundle.base) if bundle.base else None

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
        return next(self._search_within(limits.on_reagents).usable([target]))

    def conditions_for(self, target: Formula) -> ConditionsModel | None:
        """A group's furnace says nothing of compounds outside its families, which are fired as the base would."""
        if self._base and self.group and not self.group.is_near(target):
            return self._base.bundle.conditions
        return self.bundle.conditions

    def _rank_with_base(
        self, targets: list[Formula], structures: Structures | None, top: int, limits: Limits, feasible_only: bool
    ) -> list[list[Route]]:
        assert self._base
        assert self.group
        rank_base = partial(self._base.rank, targets, structures=structures, feasible_only=feasible_only)
        end = _page_ends(top)[-1]
        ranked = rank_base(top=end, limits=limits)
        usual = ranked if limits == NO_LIMITS else rank_base(top=1)
        own = self._rank_chunk(targets, None, _PAGE_ENDS[0], NO_LIMITS, feasible_only)
        for row, target in enumerate(targets):
            within = [one for one in own[row] if _is_within(target, limits, one)]
            ranked[row] = self.group.change(target, own[row], usual[row]).before(ranked[row], within)[:end]
            if limits.on_reagents != NO_LIMITS or limits.failed_for(target):
                share_out(ranked[row])
        return [routes[:top] for routes in ranked]

    def _rank_chunk(
        self, targets: list[Formula], structures: Structures | None, top: int, limits: Limits, feasible_only: bool
    ) -> list[list[Route]]:
        search, limited = self._search_within(limits.on_reagents), limits.on_reagents != NO_LIMITS
        read = search.read(targets, structures)
        if not feasible_only:
            found = search.likeliest(read, read.order, max(self.bundle.config.beam_width, top + 1), top + 1)
            as_found = {row: list(islice(routes, top)) for row, (routes, _, _) in zip(read.order, found, strict=True)}
            return [calibrated(as_found[row], self.bundle.calibration) for row in range(len(targets))]

        failed = [limits.failed_for(target) if limits.failed else limits.failed for target in targets]
        sights = list(map(Sight, targets))
        rankings = [_Ranking(row, sight, failed[row], limited or bool(failed[row])) for row, sight in enumerate(sights)]
        growing, exact = list[_Ranking](), list[_Ranking]()
        is_suppliable = search.suppliable(read.rows)
        for ranking in [rankings[row] for row in read.order if is_suppliable[row]]:
            is_exact = not ranking.sight.ordinary and needs_exact_oxygen(ranking.sight.target)
            (exact if is_exact else growing).append(ranking)
        if exact:
            self._repair(search, read, exact, _page_ends(top)[-1], limits)
        sieve = Sieve(sights, search.by_token).leading if len(sights) >= WORTH_SIEVING else None
        for end in _page_ends(top):
            self._add_page(search, read, sieve, growing, end, limits)
            growing = [ranking for ranking in growing if len(ranking.routes) == end]
        if not self._base:  # a fine-tuned model gets these from its base
            self._add_direct_routes(search, [ranking for ranking in rankings if not ranking.routes], limits)
        for ranking in rankings:
            calibrated(ranking.routes, self.bundle.calibration)
            if ranking.limited:
                share_out(ranking.routes)
        return [ranking.routes[:top] for ranking in rankings]

    def _add_page(
        self,
        search: SetSearch,
        read: Read,
        sieve: Leading | None,
        rankings: list[_Ranking],
        end: int,
        limits: Limits,
    ) -> None:
        """Lengthen each list to `end` routes, searching more widely for those that fall short."""
        earlier = {ranking.row: ranking.routes for ranking in rankings}
        on_sets = bool(limits.failed or limits.require or limits.wet)

        def offered(ranking: _Ranking, routes: Iterator[Route]) -> Iterator[Route]:
            routes = allowed(routes, ranking.sight.target, limits) if on_sets else routes
            return after(before, routes) if (before := earlier[ranking.row]) else routes

        for widening in _WIDENINGS:
            short: list[tuple[_Ranking, Iterator[Route], bool]] = []
            for failures, group in groupby(sorted(rankings, key=_failures), _failures):
                alike, keep = list(group), (end + _SPARE_SETS) * widening + failures
                beams = max(self.bundle.config.beam_width * widening, keep)
                found = search.likeliest(read, [ranking.row for ranking in alike], beams, keep, sieve)
                for ranking, (routes, sure, may_be_more) in zip(alike, found, strict=True):
                    before = earlier[ranking.row]
                    ranking.routes = [*before, *islice(offered(ranking, islice(routes, sure)), end - len(before))]
                    if len(ranking.routes) < end:
                        short.append((ranking, offered(ranking, routes), may_be_more))
            _add_what_works([(ranking, routes) for ranking, routes, _ in short], end)
            rankings = []
            for ranking, _, may_be_more in short:
                enough = end if widening == 1 or (ranking.limited and not earlier[ranking.row]) else 1
                if len(ranking.routes) < enough and may_be_more:
                    rankings.append(ranking)

    def _add_direct_routes(self, search: SetSearch, rankings: list[_Ranking], limits: Limits) -> None:
        """Give the targets that have no route those that follow from the balance of their elements."""
        rankings = [ranking for ranking in rankings if can_react_directly(ranking.sight.target)]
        if not rankings:
            return
        for ranking, usable in zip(rankings, search.usable([each.sight.target for each in rankings]), strict=True):
            target = ranking.sight.target
            accepts = partial(_is_within, target, limits)
            ranking.routes = direct_routes(target, usable, self.bundle.vocabulary, limits, accepts)

    def _repair(self, search: SetSearch, read: Read, rankings: list[_Ranking], end: int, limits: Limits) -> None:
        """Most of what the network proposes for these targets cannot work, so its probability goes to what can."""
        pending, vocabulary = [ranking.row for ranking in rankings], self.bundle.vocabulary
        proposals = [list(each.routes) for each in search.unlimited().likeliest(read, pending, _PROPOSALS, _PROPOSALS)]
        within = None if search.permitted is None else search.likeliest(read, pending, 2 * _PROPOSALS, 2 * _PROPOSALS)
        free, limited = [], []
        usable = search.usable([ranking.sight.target for ranking in rankings])
        for ranking, reagents, proposed in zip(rankings, usable, proposals, strict=True):
            target = ranking.sight.target
            sources = sources_for(target, reagents, vocabulary)
            count = _PAGE_ENDS[0] if ranking.limited else end
            free.append(Request(sources, proposed, count, vocabulary.__contains__))
            if ranking.limited:
                starts = [*proposed, *(next(within).routes if within else ())]
                limited.append(Request(sources, starts, end, limits.permits, partial(_is_within, target, limits)))
        under_limits = iter(repaired_routes(limited))
        for ranking, proposed, unlimited in zip(rankings, proposals, repaired_routes(free), strict=True):
            # The scale comes from the first page with no limits, so that they change no probability.
            first = [route.probability for route in unlimited[: _PAGE_ENDS[0]]]
            kept = _with_tail(first, len(first) == _PAGE_ENDS[0])
            scale = max(sum(route.probability for route in proposed) / kept, 1) if kept else 1
            found = next(under_limits) if ranking.limited else unlimited
            ranking.routes = [Route(route.reagents, min(scale * route.probability, 1)) for route in found]


def _add_what_works(short: list[tuple[_Ranking, Iterator[Route]]], end: int) -> None:
    """In rounds, each of which asks about just as many sets as every list still lacks."""
    while short:
        asked = [list(islice(routes, end - len(ranking.routes))) for ranking, routes in short]
        flat = [(ranking, route) for (ranking, _), its in zip(short, asked, strict=True) for route in its]
        for ranking, route in compress(flat, each_works([(ranking.sight, route.reagents) for ranking, route in flat])):
            ranking.routes.append(route)
        short = [each for each in compress(short, asked) if len(each[0].routes) < end]


def _is_within(target: Formula, limits: Limits, route: Route) -> bool:
    return all(map(limits.permits, route.reagents)) and any(allowed([route], target, limits))


def allowed(routes: Iterable[Route], target: Formula, limits: Limits) -> Iterator[Route]:
    """By the limits that the search cannot apply, as they are on whole sets or depend on the target."""
    failed, wet = limits.failed_for(target), limits.too_wet_for(target)
    for route in routes:
        if (reagents := frozenset(route.reagents)) not in failed and limits.require <= reagents and not reagents & wet:
            yield route


def after(earlier: list[Route], routes: Iterator[Route]) -> Iterator[Route]:
    """The routes that can follow the earlier pages. The rare one that belonged among them is passed over."""
    given, least = {frozenset(route.reagents) for route in earlier}, earlier[-1].probability
    return (route for route in routes if route.probability <= least and frozenset(route.reagents) not in given)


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
        scale = min(scale, left / _with_tail(page, len(routes) >= end))
        for route in routes[start:end]:
            route.share = scale * route.probability
        left, start = left - scale * sum(page), end


def _with_tail(page: list[float], is_full: bool) -> float:
    return sum(page) + (_UNSEEN_TAIL * page[-1] if is_full else 0)


def _page_ends(top: int) -> list[int]:
    ends = [end for end in _PAGE_ENDS if end < top]
    return [*ends, next((end for end in _PAGE_ENDS if end >= top), top)]


def _failures(ranking: _Ranking) -> int:
    return len(ranking.failed)
