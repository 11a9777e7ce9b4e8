"""Reaches the routes whose oxygen must be exact, by mending the sets that the network likes.

Mined recipes hardly ever have two sources of one element, so no network proposes Bi2O3 + Bi + Cu + Se. It does propose
Bi2O3 + Cu + Se. A set that cannot work passes its weight on to the sets that put its fault right.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from precursa.chemistry.elements import VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import is_feasible, needed
from precursa.chemistry.reagents.identity import Reagent, by_name
from precursa.energetics.heat import thermite
from precursa.energetics.plausibility import why_implausible
from precursa.planning.exclusions import KINDS
from precursa.planning.results import Route
from precursa.procedure.atmosphere import SOLID_OXYGEN, Atmospheres, Fault, Obstacle
from precursa.procedure.demands import demand_of
from precursa.procedure.workability import Question, judge_each

_MOST_JUDGED = 400
_PLAIN_SHARE = 0.1  # of the first failure's weight, for each of the two plainest sets
_SOLID_OXYGEN_SHARE = 0.2
_MINOR = 0.03  # an element with a smaller share of the atoms cannot put the oxygen right
_UNBALANCED = Obstacle(Fault.OTHER, "it does not balance")
_Set = frozenset[Reagent]


def needs_exact_oxygen(target: Formula) -> bool:
    """Whether no gas can give the target oxygen, and none, or only a strong one, can take it."""
    if "O" not in target.amounts or "O" in target.unknown or why_implausible(target):
        return False
    demand = demand_of(target)
    return demand.reducer is None or (
        demand.choices[:2] == ("inert", "sealed") and not demand.anions and not demand.takes_oxygen
    )


class Mender:
    def __init__(self, target: Formula, papers: Mapping[Reagent, int]) -> None:
        """`papers` has the reagents that a route could hold, the commonest first; -1 for one that the model lacks."""
        self.target = target
        # Only what gives off no gas has an oxygen content that can be weighed exactly.
        self._liking = {
            one: (max(n, 0) + 1) ** 0.5 for one, n in papers.items() if one.elements <= target.amounts.keys()
        }
        self._known = {one for one in self._liking if papers[one] >= 0}
        least = _MINOR * sum(target.amounts.values())
        self._major = frozenset(element for element, amount in target.amounts.items() if amount > least) - {"O"}
        self.judged: dict[_Set, Atmospheres | Obstacle] = {}
        self._seconds = [
            (one, held, _oxygen(one)) for one in self._liking if (held := one.elements - {"O"}) <= self._major
        ]

    def mended(self, proposed: Iterable[Route], permits: Callable[[Reagent], bool]) -> Iterator[Route | _Set]:
        """The sets that can work, the weightiest first. A set's weight is the same whatever `permits` rules out.

        Between those routes come bare sets, whose verdicts `gathered` puts in `judged` before it asks for more.
        """
        heap = [_entry(route.probability, frozenset(route.reagents), closed=False) for route in proposed]
        heapq.heapify(heap)
        seen, put_off, given = set[tuple[_Set, bool]](), set[_Set](), set[_Set]()
        plain, is_solved = list(self._plain_sets()), False
        last_resorts, staged = list[Route](), list[Route]()
        while heap and len(seen) < _MOST_JUDGED:
            cost, _, closed, reagents = heapq.heappop(heap)
            if (reagents, closed) in seen or reagents in given:
                continue
            seen.add((reagents, closed))
            if reagents not in self.judged:
                yield reagents
            found = self.judged[reagents]
            if isinstance(found, Obstacle):
                fault, weight = found.fault, -cost * (1 - _PLAIN_SHARE * len(plain))
            elif found.is_staged:  # a set with no gas needs one firing less, and leaves nothing to burst the tube
                given.add(reagents)
                staged.append(Route(tuple(sorted(reagents, key=str)), -cost * _SOLID_OXYGEN_SHARE))
                fault, weight = Fault.OTHER, 0
            elif (closed and reagents in put_off) or SOLID_OXYGEN not in found.gases.values():
                given.add(reagents)
                route = Route(tuple(by_name(reagents)), -cost)
                if reagents in put_off and "Os" not in self.target.amounts:
                    last_resorts.append(route)  # a source of oxygen in the tube is usual only for Os
                else:
                    is_solved = is_solved or all(map(permits, reagents))
                    yield route
                continue
            elif closed:
                continue  # the second source did not close the oxygen
            else:  # it can work, but a set that needs no source of oxygen beside it is simpler
                put_off.add(reagents)
                seen.discard((reagents, True))
                heapq.heappush(heap, _entry(-cost * _SOLID_OXYGEN_SHARE, reagents, closed=True))
                fault, weight = Fault.SHORT_OF_OXYGEN, -cost * (1 - _SOLID_OXYGEN_SHARE - _PLAIN_SHARE * len(plain))
            while plain:
                heapq.heappush(heap, _entry(-cost * _PLAIN_SHARE, plain.pop(), closed=False))
            for better, share, added in self._remedies(reagents, fault, closed):
                if permits(added):
                    heapq.heappush(heap, _entry(weight * share, better, closed or fault is not Fault.THERMITE))
        if not is_solved:
            yield from [route for route in last_resorts if all(map(permits, route.reagents))] or staged

    def _plain_sets(self) -> Iterator[_Set]:
        """For each element its simplest and commonest source without oxygen; then the same with, for the cations."""
        known = [one for one in self._liking if one in self._known and not KINDS["peroxide"](one)]
        known.sort(key=lambda one: (len(one.elements - {"O"}), not one.elements - VOLATILE <= self._major))
        for as_oxides in (False, True):
            chosen: set[Reagent] = set()
            for element in needed(self.target):
                sources = [one for one in known if element in one.elements]
                with_oxygen = as_oxides and element not in VOLATILE
                chosen.update(sorted(sources, key=lambda one: ("O" in one.elements) != with_oxygen)[:1])
            yield frozenset(chosen)

    def _remedies(self, reagents: _Set, fault: Fault, closed: bool) -> Iterator[tuple[_Set, float, Reagent]]:
        """Sets with one reagent more, or one changed, each with its share of the weight and the new reagent."""
        if fault is Fault.THERMITE:
            options = list(self._tamed(reagents))
        elif fault is not Fault.OTHER and not closed:
            options = list(self._closed(reagents, 1 if fault is Fault.SHORT_OF_OXYGEN else -1))
        else:
            return
        total = sum(self._liking[added] for added in {added for _, added in options} & self._known)
        for better, added in options:
            yield better, self._liking[added] / max(total, self._liking[added]), added

    def _closed(self, reagents: _Set, more: int) -> Iterator[tuple[_Set, Reagent]]:
        """A second source of an element, with `more` oxygen or less; or that source in place of the first."""
        present = [(one, one.elements - {"O"}, _oxygen(one)) for one in reagents]
        for added, elements, oxygen in self._seconds:
            for _, held, its in present:
                if more * (oxygen - its) > 0 and not held.isdisjoint(elements) and added not in reagents:
                    break
            else:
                continue
            if len(reagents) < len(self.target.amounts):  # or else no balance could fix the amounts
                yield reagents | {added}, added
            if replaced := {one for one, held, _ in present if held <= elements}:
                yield reagents - replaced | {added}, added

    def _tamed(self, reagents: _Set) -> Iterator[tuple[_Set, Reagent]]:
        """The fuel combined beforehand with another element of the set: LaAs for La and As."""
        fire = thermite(self.target, by_name(reagents))
        for added in self._liking if fire else ():
            parts = {one for one in reagents if one.elements < added.elements}
            if fire and fire.fuel in parts and len(parts) == len(added.elements) == 2:
                yield reagents - parts | {added}, added


class Order(NamedTuple):
    mender: Mender
    steps: Iterator[Route | _Set]  # from its `mended`
    wanted: int
    takes: Callable[[Route], bool] | None = None


def gathered(orders: Sequence[Order]) -> list[list[Route]]:
    """The first routes of each order. All advance in step, so that the sets that they wait on are judged together."""
    found: list[list[Route]] = [[] for _ in orders]
    active = list(zip(orders, found, strict=True))
    while waiting := [
        (order, routes, asked) for order, routes in active if (asked := _advance(order, routes)) is not None
    ]:
        balanced = []
        for order, _, reagents in waiting:
            order.mender.judged[reagents] = _UNBALANCED
            if is_feasible(order.mender.target, listed := by_name(reagents)):
                balanced.append((order.mender, reagents, Question(order.mender.target, listed)))
        for (mender, reagents, _), verdict in zip(balanced, judge_each([each[2] for each in balanced]), strict=True):
            mender.judged[reagents] = verdict
        active = [(order, routes) for order, routes, _ in waiting]
    return found


def _advance(order: Order, routes: list[Route]) -> _Set | None:
    """Adds to `routes` until there are enough, or a set has to be judged."""
    for step in order.steps:
        if not isinstance(step, Route):
            return step
        if order.takes is None or order.takes(step):
            routes.append(step)
        if len(routes) == order.wanted:
            break
    return None


def _oxygen(one: Reagent) -> float:
    """For each other atom."""
    oxygen = one.amounts.get("O", 0)
    return oxygen / (sum(one.amounts.values()) - oxygen or 1)


def _entry(weight: float, reagents: _Set, closed: bool) -> tuple[float, list[str], bool, _Set]:
    """For the heap. `closed` says that the oxygen has been put right once, which is as often as is tried."""
    return -weight, sorted([one.key for one in reagents]), closed, reagents
