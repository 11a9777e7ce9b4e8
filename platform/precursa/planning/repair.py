"""Routes to targets whose oxygen content must be exact, found by repairing the sets that the network proposes.

Mined recipes hardly ever have two sources of one element, so no network proposes Bi2O3 + Bi + Cu + Se. It does propose
Bi2O3 + Cu + Se. An infeasible set passes its weight on to the sets that correct its fault.
"""

import heapq
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import is_feasible, needed
from precursa.chemistry.reagents.identity import Reagent, by_name
from precursa.energetics.heat import thermite
from precursa.energetics.plausibility import is_implausible
from precursa.knowledge.gases import Atmosphere
from precursa.planning.candidates import Candidate
from precursa.planning.exclusions import KINDS
from precursa.procedure.check import first_danger
from precursa.procedure.profile.route import Profile
from precursa.procedure.profile.target import target_profile
from precursa.procedure.rules import atmosphere, by_products, energy, mixture

_MOST_TRIED = 400  # sets, for one target
_SIMPLE_SET_SHARE = 0.1  # of the first infeasible set's weight, for each of the two simplest sets
_LAST_RESORT_SHARE = 0.2  # of its weight, for a set that needs Ag2O in the tube or a calcination before it is sealed
_MINOR_FRACTION = 0.03  # an element with a smaller share of the atoms cannot correct the oxygen content

ReagentSet = frozenset[Reagent]


class Verdict(Enum):
    """What `check` says of a set, as far as that bears on how to repair it."""

    FEASIBLE = auto()
    FEASIBLE_WITH_SOLID_OXYGEN = auto()
    FEASIBLE_IF_CALCINED_FIRST = auto()
    THERMITE = auto()
    SHORT_OF_OXYGEN = auto()
    SPARE_OXYGEN = auto()
    BEYOND_REPAIR = auto()


# The rules whose objection may go away once the reagents hold just the oxygen of the target.
_OXYGEN_RULES = {
    rule.id
    for rule in (
        atmosphere.burns_in_oxygen,
        atmosphere.is_short_of_oxygen,
        atmosphere.has_oxygen_to_spare,
        atmosphere.boils_a_toxic_reagent_away,
        atmosphere.boils_a_reagent_away,
        atmosphere.seals_gas_in,
        by_products.decomposes_before_it_is_oxidised,
    )
}


def needs_exact_oxygen(target: Formula) -> bool:
    """Whether no gas can give the target oxygen, and none, or only a strong one, can take it."""
    if "O" not in target.amounts or "O" in target.unknown or is_implausible(target):
        return False
    tolerance = target_profile(target).tolerance
    if tolerance.reducing_gas is None:
        return True
    is_kept_from_air = tolerance.atmospheres[:2] == (Atmosphere.INERT, Atmosphere.SEALED)
    return is_kept_from_air and not tolerance.anions and not tolerance.survives_oxygen


class _OxygenSource(NamedTuple):
    reagent: Reagent
    other_elements: frozenset[str]
    oxygen_per_atom: float  # of the other elements


@dataclass(frozen=True, slots=True)
class Sources:
    """The reagents with which the sets for one target may be repaired."""

    target: Formula
    weights: dict[Reagent, float]  # the square root of the number of papers, the commonest first
    in_vocabulary: set[Reagent]
    major_elements: frozenset[str]  # oxygen aside
    of_major_elements: list[_OxygenSource]
    verdicts: dict[ReagentSet, Verdict] = field(default_factory=dict)  # shared by every repair for this target


def sources_for(target: Formula, usable: Sequence[Reagent], papers: Mapping[Reagent, int]) -> Sources:
    """`usable` has the reagents that a route could hold, the commonest first. `papers` is the model's vocabulary."""
    # Only a reagent that gives off no gas has an oxygen content that can be weighed exactly.
    gas_free = [one for one in usable if one.elements <= target.amounts.keys()]
    least = _MINOR_FRACTION * sum(target.amounts.values())
    major = frozenset(element for element, amount in target.amounts.items() if amount > least) - {"O"}
    return Sources(
        target,
        weights={one: (papers.get(one, 0) + 1) ** 0.5 for one in gas_free},
        in_vocabulary={one for one in gas_free if one in papers},
        major_elements=major,
        of_major_elements=[_oxygen_source(one) for one in gas_free if one.elements - {"O"} <= major],
    )


class Request(NamedTuple):
    sources: Sources
    proposed: Sequence[Candidate]  # by the network
    wanted: int  # routes
    permits: Callable[[Reagent], bool]  # a set's weight is the same whatever this rules out
    accepts: Callable[[Collection[Reagent]], bool] | None = None  # the user's limits on whole sets


class _Entry(NamedTuple):
    """An entry of the heap, on which the heaviest set comes first."""

    negative_weight: float
    keys: list[str]  # of the reagents, to break ties
    is_corrected: bool  # its oxygen has been corrected once, which is as often as is tried
    reagents: ReagentSet


@dataclass(slots=True)
class _Progress:
    """The state of the best-first search for one request."""

    request: Request
    heap: list[_Entry] = field(default_factory=list)
    tried: set[tuple[ReagentSet, bool]] = field(default_factory=set)  # each with its `is_corrected`
    settled: set[ReagentSet] = field(default_factory=set)  # feasible, and in one of the three lists below
    deferred: set[ReagentSet] = field(default_factory=set)  # feasible with Ag2O, and back on the heap with less weight
    routes: list[Candidate] = field(default_factory=list)
    with_solid_oxygen: list[Candidate] = field(default_factory=list)
    calcined_first: list[Candidate] = field(default_factory=list)
    has_simple_sets: bool = False
    has_permitted_route: bool = False


def repaired_routes(request: Request) -> list[Candidate]:
    """The feasible sets, the heaviest first, with their weights as probabilities."""
    search = _Progress(request)
    for route in request.proposed:
        _push(search, route.probability, frozenset(route.reagents), is_corrected=False)
    verdicts = request.sources.verdicts
    while search.heap and len(search.tried) < _MOST_TRIED and len(search.routes) < request.wanted:
        entry = heapq.heappop(search.heap)
        attempt = (entry.reagents, entry.is_corrected)
        if attempt in search.tried or entry.reagents in search.settled:
            continue
        search.tried.add(attempt)
        if entry.reagents not in verdicts:
            verdicts[entry.reagents] = _verdict(request.sources.target, by_name(entry.reagents))
        _apply_verdict(search, entry, verdicts[entry.reagents])
    return _final_routes(search)


def _verdict(target: Formula, reagents: Sequence[Reagent]) -> Verdict:
    if not is_feasible(target, reagents):
        return Verdict.BEYOND_REPAIR
    profile = Profile(target, reagents)
    danger = first_danger(profile)
    if danger is None:
        if profile.exchange.calcined_first:
            return Verdict.FEASIBLE_IF_CALCINED_FIRST
        return Verdict.FEASIBLE_WITH_SOLID_OXYGEN if profile.exchange.oxygen_from_solid else Verdict.FEASIBLE
    if danger.rule == mixture.is_a_thermite.id:
        return Verdict.THERMITE
    if danger.rule in _OXYGEN_RULES and profile.exchange.oxygen:
        return Verdict.SPARE_OXYGEN if profile.exchange.oxygen > 0 else Verdict.SHORT_OF_OXYGEN
    if danger.rule == energy.is_uphill.id and profile.released.get("O2", 0) > 0:
        return Verdict.SPARE_OXYGEN
    return Verdict.BEYOND_REPAIR


def _apply_verdict(search: _Progress, entry: _Entry, verdict: Verdict) -> None:
    reagents, weight = entry.reagents, -entry.negative_weight
    if verdict is Verdict.FEASIBLE:
        _add_route(search, reagents, weight)
    elif verdict is Verdict.FEASIBLE_IF_CALCINED_FIRST:  # a set with no gas leaves nothing to burst the tube
        search.settled.add(reagents)
        search.calcined_first.append(Candidate(tuple(by_name(reagents)), weight * _LAST_RESORT_SHARE))
        _pass_weight_on(search, entry, Verdict.BEYOND_REPAIR, share=0)
    elif verdict is not Verdict.FEASIBLE_WITH_SOLID_OXYGEN:
        _pass_weight_on(search, entry, verdict, share=1)
    elif not entry.is_corrected:  # feasible, but a set that needs no Ag2O beside it is simpler
        search.deferred.add(reagents)
        search.tried.discard((reagents, True))
        _push(search, weight * _LAST_RESORT_SHARE, reagents, is_corrected=True)
        _pass_weight_on(search, entry, Verdict.SHORT_OF_OXYGEN, share=1 - _LAST_RESORT_SHARE)
    elif reagents in search.deferred and "Os" in search.request.sources.target.amounts:
        _add_route(search, reagents, weight)  # a source of oxygen in the tube is usual only for Os
    elif reagents in search.deferred:
        search.settled.add(reagents)
        search.with_solid_oxygen.append(Candidate(tuple(by_name(reagents)), weight))


def _add_route(search: _Progress, reagents: ReagentSet, weight: float) -> None:
    request, route = search.request, Candidate(tuple(by_name(reagents)), weight)
    search.settled.add(reagents)
    if all(map(request.permits, reagents)):
        search.has_permitted_route = True
    if request.accepts is None or request.accepts(route.reagents):
        search.routes.append(route)


def _final_routes(search: _Progress) -> list[Candidate]:
    """The routes found, and the last resorts if the permitted reagents give no other."""
    request = search.request
    if search.has_permitted_route:
        return search.routes
    permitted = [route for route in search.with_solid_oxygen if all(map(request.permits, route.reagents))]
    last_resorts = permitted or search.calcined_first
    accepted = [route for route in last_resorts if request.accepts is None or request.accepts(route.reagents)]
    return (search.routes + accepted)[: request.wanted]


def _pass_weight_on(search: _Progress, entry: _Entry, fault: Verdict, share: float) -> None:
    """Divide a `share` of a set's weight among its repairs. The first set to do so also feeds the simplest sets."""
    sources, weight = search.request.sources, -entry.negative_weight
    if not search.has_simple_sets:
        search.has_simple_sets = True
        for simple in _simplest_sets(sources):
            _push(search, weight * _SIMPLE_SET_SHARE, simple, is_corrected=False)
        share -= 2 * _SIMPLE_SET_SHARE
    if fault is Verdict.THERMITE:
        repairs = _with_fuel_prereacted(sources, entry.reagents)
    elif fault is Verdict.BEYOND_REPAIR or entry.is_corrected:
        return
    else:
        repairs = _with_oxygen_corrected(sources, entry.reagents, needs_more=fault is Verdict.SHORT_OF_OXYGEN)
    total = sum(sources.weights[added] for added in {added for _, added in repairs} & sources.in_vocabulary)
    is_corrected = entry.is_corrected or fault is not Verdict.THERMITE
    for repaired, added in repairs:
        if search.request.permits(added):
            fraction = sources.weights[added] / max(total, sources.weights[added])
            _push(search, weight * share * fraction, repaired, is_corrected)


def _push(search: _Progress, weight: float, reagents: ReagentSet, is_corrected: bool) -> None:
    heapq.heappush(search.heap, _Entry(-weight, sorted([one.key for one in reagents]), is_corrected, reagents))


def _simplest_sets(sources: Sources) -> tuple[ReagentSet, ReagentSet]:
    """The simplest and commonest source of each element: first without oxygen, then with the cations as oxides."""
    known = [one for one in sources.weights if one in sources.in_vocabulary and not KINDS["peroxide"](one)]
    known.sort(key=lambda one: (len(one.elements - {"O"}), not one.elements - GAS_FORMING <= sources.major_elements))
    without_oxygen, as_oxides = set(), set()
    for element in needed(sources.target):
        holders = [one for one in known if element in one.elements]
        if not holders:
            continue
        oxygen_free = next((one for one in holders if "O" not in one.elements), holders[0])
        oxide = next((one for one in holders if "O" in one.elements), holders[0])
        without_oxygen.add(oxygen_free)
        as_oxides.add(oxygen_free if element in GAS_FORMING else oxide)
    return frozenset(without_oxygen), frozenset(as_oxides)


def _with_oxygen_corrected(
    sources: Sources, reagents: ReagentSet, needs_more: bool
) -> list[tuple[ReagentSet, Reagent]]:
    """Sets with a source richer or poorer in oxygen, beside the present one or in its place, each with that source."""
    present = [_oxygen_source(one) for one in reagents]
    has_room = len(reagents) < len(sources.target.amounts)  # with more reagents, no balance could fix the amounts
    repairs = []
    for added, elements, oxygen in sources.of_major_elements:
        if added in reagents:
            continue
        rivals = [one.oxygen_per_atom for one in present if not one.other_elements.isdisjoint(elements)]
        if not rivals or (oxygen <= min(rivals) if needs_more else oxygen >= max(rivals)):
            continue
        if has_room:
            repairs.append((reagents | {added}, added))
        if replaced := {one.reagent for one in present if one.other_elements <= elements}:
            repairs.append((reagents - replaced | {added}, added))
    return repairs


def _with_fuel_prereacted(sources: Sources, reagents: ReagentSet) -> list[tuple[ReagentSet, Reagent]]:
    """Sets with a thermite's fuel in a compound (LaAs for La and As), each with that compound."""
    fire = thermite(sources.target, by_name(reagents))
    if fire is None:
        return []
    repairs = []
    for added in sources.weights:
        if len(added.elements) == 2 and fire.fuel.elements < added.elements:
            parts = {one for one in reagents if one.elements < added.elements}
            if len(parts) == 2:
                repairs.append((reagents - parts | {added}, added))
    return repairs


@lru_cache(maxsize=4096)
def _oxygen_source(one: Reagent) -> _OxygenSource:
    oxygen = one.amounts.get("O", 0)
    other_atoms = sum(one.amounts.values()) - oxygen
    return _OxygenSource(one, one.elements - {"O"}, oxygen / (other_atoms or 1))
