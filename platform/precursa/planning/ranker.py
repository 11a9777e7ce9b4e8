"""Ranks routes for targets in a row of stages: search, keep what can work, calibrate."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import torch

from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import is_feasible, needed
from precursa.model.bundle import Bundle
from precursa.model.calibration import Calibration
from precursa.model.inputs import Structures
from precursa.planning.limits import NO_LIMITS, Limits
from precursa.planning.results import Route
from precursa.planning.search import SetSearch

_CHUNK_ROWS = 4096  # featurized and sorted by length together
_SPARE_SETS = 1  # found beyond those asked for, in case one is infeasible
# A target short of sets is searched again with this many times the beams. The last is for one with none, or limits.
_WIDENINGS = (1, 4, 16)


class Ranker:
    def __init__(self, bundle: Bundle, device: str = "cpu") -> None:
        self.bundle = bundle
        self._search_within = lru_cache(maxsize=16)(SetSearch.of(bundle, torch.device(device)).within)

    def rank(
        self,
        targets: Sequence[Formula],
        *,
        top: int = 5,
        limits: Limits = NO_LIMITS,
        structures: Structures | None = None,
        feasible_only: bool = True,
    ) -> list[list[Route]]:
        """Up to `top` routes for each target, best first. Under limits, probabilities are shares of what they allow.

        `feasible_only=False` is for scoring the paper's free search as it was published.
        """
        ranked = []
        for start in range(0, len(targets), _CHUNK_ROWS):
            chunk = slice(start, start + _CHUNK_ROWS)
            dry = [target.anhydrous() for target in targets[chunk]]
            found = self._widening_search(dry, structures[chunk] if structures else None, top, limits, feasible_only)
            ranked += [calibrated(routes, self.bundle.calibration, limits != NO_LIMITS)[:top] for routes in found]
        return ranked

    def unsourced(self, target: Formula, limits: Limits = NO_LIMITS) -> list[str]:
        """The target's elements that no usable reagent supplies."""
        inputs = self._search_within(limits).inputs
        usable = (one for one, allowed in zip(inputs.vocabulary, inputs.allowed([target])[0], strict=True) if allowed)
        supplied = {element for reagent in usable if limits.permits(reagent) for element in reagent.amounts}
        return [element for element in target.amounts if element in needed(target) and element not in supplied]

    def _widening_search(
        self, targets: list[Formula], structures: Structures | None, top: int, limits: Limits, feasible_only: bool
    ) -> list[list[Route]]:
        search, width, limited = self._search_within(limits), self.bundle.config.beam_width, limits != NO_LIMITS
        # Under limits the shares are taken over a fixed number of sets, so that they do not depend on `top`.
        wanted = max(top, width) if limited else top
        rows, short = search.read(targets, structures)
        kept: list[list[Route]] = [[] for _ in targets]
        for widening in _WIDENINGS if feasible_only else (1,):
            keep = (wanted + len(limits.failed) + _SPARE_SETS) * widening
            enough, pending, short = top if limited or widening == 1 else 1, short, []
            found = search.likeliest(rows, pending, max(width * widening, keep), keep)
            for row, (routes, may_be_more) in zip(pending, found, strict=True):
                routes = allowed(routes, limits) if limited else routes
                kept[row] = list(islice(workable(targets[row], routes) if feasible_only else routes, wanted))
                if len(kept[row]) < enough and (limited or may_be_more):
                    short.append(row)
        return kept


def allowed(routes: Iterator[Route], limits: Limits) -> Iterator[Route]:
    return (
        one for one in routes if frozenset(one.reagents) not in limits.failed and limits.require.issubset(one.reagents)
    )


def workable(target: Formula, routes: Iterator[Route]) -> Iterator[Route]:
    return (route for route in routes if is_feasible(target, route.reagents))


def calibrated(routes: list[Route], calibration: Calibration, as_shares: bool) -> list[Route]:
    shown = [calibration.ceiling * route.probability**calibration.power for route in routes]
    if as_shares and (total := sum(shown)):
        shown = [calibration.ceiling * each / total for each in shown]
    return [Route(route.reagents, probability) for route, probability in zip(routes, shown, strict=True)]
