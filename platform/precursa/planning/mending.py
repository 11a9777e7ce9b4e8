"""Reaches the routes whose oxygen must be exact, by mending the sets that the network likes.

Mined recipes hardly ever have two sources of one element, so no network proposes Bi2O3 + Bi + Cu + Se. It does propose
Bi2O3 + Cu + Se. A set that cannot work passes its weight on to the sets that put its fault right.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator, Mapping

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
from precursa.procedure.workability import judge

_MOST_JUDGED = 400
_PLAIN_SHARE = 0.1  # of the first failure's weight, for each of the two plainest sets
_SOLID_OXYGEN_SHARE = 0.2
_MINOR = 0.03  # an element with a smaller share of the atoms cannot put the oxygen right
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
        self._judged: dict[_Set, Atmospheres | Obstacle] = {}
        self._seconds = [
            (one, held, _oxygen(one)) for one in self._liking if (held := one.elements - {"O"}) <= self._major
        ]

    def mended(self, proposed: Iterable[Route], permits: Callable[[Reagent], bool]) -> Iterator[Route]:
        """The sets that can work, the weightiest first. A set's weight is the same whatever `permits` rules out."""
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
            found = self._judge(reagents)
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

    def _judge(self, reagents: _Set) -> Atmospheres | Obstacle:
        if reagents not in self._judged:
            listed = by_name(reagents)
            self._judged[reagents] = judge(self.target, listed) if is_feasible(self.target, listed) else _UNBALANCED
        return self._judged[reagents]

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


_UNBALANCED = Obstacle(Fault.OTHER, "it does not balance")


def _oxygen(one: Reagent) -> float:
    """For each other atom."""
    oxygen = one.amounts.get("O", 0)
    return oxygen / (sum(one.amounts.values()) - oxygen or 1)


def _entry(weight: float, reagents: _Set, closed: bool) -> tuple[float, list[str], bool, _Set]:
    """For the heap. `closed` says that the oxygen has been put right once, which is as often as is tried."""
    return -weight, sorted([one.key for one in reagents]), closed, reagents
