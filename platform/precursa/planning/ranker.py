"""Ranks routes for targets in a row of stages: search, keep what can work (repairing what nearly can), calibrate."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import islice

import torch

from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.reagents.identity import Reagent
from precursa.model.bundle import Bundle
from precursa.model.inputs import Structures
from precursa.planning.candidates import Candidate
from precursa.planning.direct_reaction import can_react_directly, direct_routes
from precursa.planning.group_model import GroupModel
from precursa.planning.limits import NO_LIMITS, Limits
from precursa.planning.pages import FIRST_PAGE, page_ends, shares_among, with_tail
from precursa.planning.repair import Request, needs_exact_oxygen, repaired_routes, sources_for
from precursa.planning.results import Route
from precursa.planning.search import WORTH_SIEVING, Read, SetSearch
from precursa.planning.sieve import Sieve
from precursa.procedure.check import concerns_no_rule, meets_no_danger
from precursa.procedure.rules.traits import target_bounds

_CHUNK_ROWS = 8192  # featurized and sorted by length together
_SPARE_SETS = 1  # found beyond those wanted, in case one is infeasible
# A target short of sets is searched again with this many times the beams. The last is for one with none, or limits.
_WIDENINGS = (1, 4, 16)
_PROPOSALS = 24  # sets from the network that are repaired, where the oxygen must be exact


@dataclass(slots=True)
class _Ranking:
    """One target on its way through the stages."""

    row: int
    target: Formula
    failed_sets: int
    is_limited: bool
    found: list[Candidate] = field(default_factory=list)
    verdicts: dict[tuple[Reagent, ...], bool] = field(default_factory=dict)  # so that a wider search need not ask again


class Ranker:
    def __init__(self, bundle: Bundle, device: str = "cpu") -> None:
        self.bundle = bundle
        self.group = GroupModel(bundle, bundle.base) if bundle.base else None
        self._search_within = lru_cache(maxsize=16)(SetSearch.of(bundle, torch.device(device)).within)
        self._base = Ranker(bundle.base, device) if bundle.base else None
        self._trained_on = {one.name for one, papers in bundle.vocabulary.items() if papers}

    def rank(
        self,
        targets: Sequence[Formula],
        *,
        top: int = 5,
        limits: Limits = NO_LIMITS,
        structures: Structures | None = None,
        feasible_only: bool = True,
    ) -> list[list[Route]]:
        """Up to `top` routes for each target, best first, without their details.

        Args:
            targets: the formulas. Hydrate water is left out.
            top: the most routes for a target. It changes no route, and only cuts the list.
            limits: they choose among routes, and change no probability.
            structures: a vector or None for each target.
            feasible_only: False is for scoring the paper's free search as it was published.
        """
        ranked = []
        rank_chunk = self._rank_with_base if self._base else self._rank_chunk
        for start in range(0, len(targets), _CHUNK_ROWS):
            chunk = slice(start, start + _CHUNK_ROWS)
            anhydrous = [target.anhydrous() for target in targets[chunk]]
            found = rank_chunk(anhydrous, structures[chunk] if structures else None, top, limits, feasible_only)
            is_limited = limits.on_reagents != NO_LIMITS
            for target, candidates in zip(anhydrous, found, strict=True):
                has_shares = feasible_only and (is_limited or bool(limits.failed and limits.failed_for(target)))
                ranked.append(self._routes(candidates, top, has_shares))
        return ranked

    def route(self, target: Formula, reagents: frozenset[Reagent]) -> Route:
        """A set of the user's own, with the literature's probability, which is 0 if the search cannot reach it."""
        [found] = self.rank([target], top=1, limits=Limits(stock=reagents, require=reagents))
        [route] = self._routes([Candidate(tuple(reagents), found[0].probability if found else 0.0)], 1, False)
        return route

    def usable(self, target: Formula, limits: Limits = NO_LIMITS) -> list[Reagent]:
        """The known and the stocked reagents that a route to the target could hold, the commonest first."""
        return next(self._search_within(limits.on_reagents).usable([target]))

    def _routes(self, candidates: list[Candidate], top: int, has_shares: bool) -> list[Route]:
        shares = [candidate.probability for candidate in candidates]
        if has_shares:
            shares = shares_among(shares)
        routes = []
        for candidate, share in zip(candidates[:top], shares, strict=False):
            unseen: tuple[str, ...] = ()
            for one in candidate.reagents:
                if one.name not in self._trained_on:
                    unseen = tuple(sorted([*unseen, one.name]))
            routes.append(Route.ranked(candidate.reagents, candidate.probability, share, unseen))
        return routes

    def _rank_with_base(
        self, targets: list[Formula], structures: Structures | None, top: int, limits: Limits, feasible_only: bool
    ) -> list[list[Candidate]]:
        assert self._base
        assert self.group
        end = page_ends(top)[-1]
        ranked = self._base._rank_chunk(targets, structures, end, limits, feasible_only)
        usual = ranked
        if limits != NO_LIMITS:
            usual = self._base._rank_chunk(targets, structures, 1, NO_LIMITS, feasible_only)
        own = self._rank_chunk(targets, None, FIRST_PAGE, NO_LIMITS, feasible_only)
        merged = []
        for row, target in enumerate(targets):
            change = self.group.change(target, own[row], usual[row])
            merged.append(change.before(ranked[row], partial(limits.allows, target))[:end])
        return merged

    def _rank_chunk(
        self, targets: list[Formula], structures: Structures | None, top: int, limits: Limits, feasible_only: bool
    ) -> list[list[Candidate]]:
        """Whole pages of sets for each target, with calibrated probabilities."""
        search = self._search_within(limits.on_reagents)
        read = search.read(targets, structures)
        if not feasible_only:
            found = search.likeliest(read, read.order, max(self.bundle.config.beam_width, top + 1), top + 1)
            by_row = {row: list(islice(each.candidates, top)) for row, each in zip(read.order, found, strict=True)}
            return [self._calibrated(by_row[row]) for row in range(len(targets))]

        rankings, is_limited = [], limits.on_reagents != NO_LIMITS
        for row, target in enumerate(targets):
            failed_sets = len(limits.failed_for(target)) if limits.failed else 0
            rankings.append(_Ranking(row, target, failed_sets, is_limited or failed_sets > 0))

        growing, to_repair = [], []
        bounds = [target_bounds(target) for target in targets]
        is_suppliable = search.suppliable(read.rows)
        for row in read.order:
            if not is_suppliable[row]:
                continue
            if bounds[row].traits and needs_exact_oxygen(targets[row]):
                to_repair.append(rankings[row])
            else:
                growing.append(rankings[row])
        if to_repair:
            self._repair(search, read, to_repair, page_ends(top)[-1], limits)
        sieve = Sieve(targets, bounds, search.by_token) if len(targets) >= WORTH_SIEVING else None
        for end in page_ends(top):
            self._add_page(search, read, sieve, growing, end, limits)
            growing = [ranking for ranking in growing if len(ranking.found) == end]
        if not self._base:  # a fine-tuned model gets these from its base
            self._add_direct_routes(search, [ranking for ranking in rankings if not ranking.found], limits)
        return [self._calibrated(ranking.found) for ranking in rankings]

    def _add_page(
        self, search: SetSearch, read: Read, sieve: Sieve | None, rankings: list[_Ranking], end: int, limits: Limits
    ) -> None:
        """Lengthen each list to `end` routes, searching more widely for those that fall short."""
        earlier = {ranking.row: ranking.found for ranking in rankings}
        limits_sets = bool(limits.failed or limits.require or limits.wet)
        for widening in _WIDENINGS:
            by_failed_sets = defaultdict(list)
            for ranking in rankings:
                by_failed_sets[ranking.failed_sets].append(ranking)

            rankings = []
            for failed_sets, alike in by_failed_sets.items():
                keep = (end + _SPARE_SETS) * widening + failed_sets
                beams = max(self.bundle.config.beam_width * widening, keep)
                # All the searches come before any checking, which keeps the code of each in the CPU's cache.
                proposals = list(search.likeliest(read, [ranking.row for ranking in alike], beams, keep, sieve))
                for ranking, (candidates, may_be_more) in zip(alike, proposals, strict=True):
                    before = earlier[ranking.row]
                    if limits_sets:
                        candidates = _within(limits, ranking.target, candidates)
                    if before:
                        candidates = _after(before, candidates)
                    ranking.found = before + _first_feasible(ranking, candidates, end - len(before))
                    wants_all = widening == 1 or (ranking.is_limited and not before)
                    if may_be_more and len(ranking.found) < (end if wants_all else 1):
                        rankings.append(ranking)

    def _repair(self, search: SetSearch, read: Read, rankings: list[_Ranking], end: int, limits: Limits) -> None:
        """Most of what the network proposes for these targets cannot work, so its probability goes to what can."""
        rows, vocabulary = [ranking.row for ranking in rankings], self.bundle.vocabulary
        free = [list(each.candidates) for each in search.unlimited().likeliest(read, rows, _PROPOSALS, _PROPOSALS)]
        within: list[list[Candidate]] = [[] for _ in rows]
        if search.permitted is not None:
            within = [list(each.candidates) for each in search.likeliest(read, rows, 2 * _PROPOSALS, 2 * _PROPOSALS)]
        usable = search.usable([ranking.target for ranking in rankings])

        for ranking, reagents, proposed, permitted in zip(rankings, usable, free, within, strict=True):
            sources = sources_for(ranking.target, reagents, vocabulary)
            wanted = FIRST_PAGE if ranking.is_limited else end
            found = repaired_routes(Request(sources, proposed, wanted, vocabulary.__contains__))
            # The scale comes from the first page with no limits, so that they change no probability.
            first_page = [candidate.probability for candidate in found[:FIRST_PAGE]]
            kept = with_tail(first_page, is_full=len(first_page) == FIRST_PAGE)
            scale = max(sum(candidate.probability for candidate in proposed) / kept, 1) if kept else 1
            if ranking.is_limited:
                allows = partial(limits.allows, ranking.target)
                found = repaired_routes(Request(sources, proposed + permitted, end, limits.permits, allows))
            ranking.found = [Candidate(each.reagents, min(scale * each.probability, 1)) for each in found]

    def _add_direct_routes(self, search: SetSearch, rankings: list[_Ranking], limits: Limits) -> None:
        """Give the targets that have no route those that follow from the balance of their elements."""
        rankings = [ranking for ranking in rankings if can_react_directly(ranking.target)]
        if not rankings:
            return
        for ranking, usable in zip(rankings, search.usable([each.target for each in rankings]), strict=True):
            ranking.found = direct_routes(ranking.target, usable, self.bundle.vocabulary, limits)

    def _calibrated(self, candidates: list[Candidate]) -> list[Candidate]:
        """The same candidates, which nothing else holds, with their probabilities calibrated."""
        ceiling, power = self.bundle.calibration.ceiling, self.bundle.calibration.power
        for candidate in candidates:
            candidate.probability = ceiling * candidate.probability**power
        return candidates


def _first_feasible(ranking: _Ranking, candidates: Iterator[Candidate], count: int) -> list[Candidate]:
    found = []
    for candidate in candidates:
        is_cleared = candidate.balances and concerns_no_rule(candidate.traits)
        if not is_cleared and not _can_be_offered(ranking, candidate):
            continue
        found.append(candidate)
        if len(found) == count:
            break
    return found


def _can_be_offered(ranking: _Ranking, candidate: Candidate) -> bool:
    target, reagents = ranking.target, candidate.reagents
    verdict = ranking.verdicts.get(reagents)
    if verdict is None:
        balances = candidate.balances or is_feasible(target, reagents)
        verdict = ranking.verdicts[reagents] = balances and meets_no_danger(target, reagents, candidate.traits)
    return verdict


def _within(limits: Limits, target: Formula, candidates: Iterator[Candidate]) -> Iterator[Candidate]:
    return (candidate for candidate in candidates if limits.allows_set(target, candidate.reagents))


def _after(earlier: list[Candidate], candidates: Iterator[Candidate]) -> Iterator[Candidate]:
    """The sets that can follow the earlier pages. The rare one that belonged among them is passed over."""
    given, least = {frozenset(candidate.reagents) for candidate in earlier}, earlier[-1].probability
    return (each for each in candidates if each.probability <= least and frozenset(each.reagents) not in given)
