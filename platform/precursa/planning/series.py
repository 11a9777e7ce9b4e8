"""One route for all the members of a series, so that they differ in their composition and in nothing else."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby
from math import log

from precursa.chemistry.parser import parse_target
from precursa.chemistry.reactions.feasibility import kept_elements
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.errors import InputError
from precursa.planning.options import Options
from precursa.planning.results import Result, Route
from precursa.planning.series_stock import with_series_stock

_ReagentSet = frozenset[Reagent]
_Member = dict[_ReagentSet, float]  # the probability of each of its sets, the best first
SeriesRoutes = tuple[_ReagentSet, ...]  # for each route, the reagents of all the members together

DEPTH = 20  # a route must be among so many for every member
ALIGNED = "Routes are ranked for the series as a whole, so each number is the same route for every member."
NOT_ALIGNED = "No one route serves every member of the series, so each member is ranked by itself."
_SEED_MEMBERS = 3
_NEVER = 1e-300  # in place of a probability of 0, which has no logarithm


def by_options(members: Sequence[str], options: Options) -> list[tuple[Options, list[str]]]:
    """The members in order, grouped by their options: one with none of a dopant is not required to use its reagent."""
    options = with_series_stock(options, members)
    if not options.require:
        return [(options, list(members))]
    held = {member: _held(member) for member in members}
    every = frozenset[str]().union(*held.values())

    def required(member: str) -> tuple[str, ...]:
        return tuple(text for text in options.require if reagent(text).elements.isdisjoint(every - held[member]))

    groups = []
    for texts, group in groupby(members, key=required):
        groups.append((options.model_copy(update={"require": texts}), list(group)))
    return groups


def deep(options: Options) -> Options:
    """For the ranking of each member that `series_routes` needs."""
    return options.model_copy(update={"top": DEPTH, "grams": None})


def series_routes(results: Sequence[Result], top: int) -> SeriesRoutes:
    """The best first, by what a group's runs say of them, then by the product of the members' probabilities."""
    members = []
    for result in results:
        if result.routes:
            members.append({frozenset(route.reagents): route.probability for route in result.routes})

    log_probabilities: dict[_ReagentSet, float] = {}
    for seed in _seeds(members):
        used = _set_of_each_member(_grown(seed, members), members)
        if used is None or any(_switches(first, second) for first, second in combinations(set(used), 2)):
            continue
        probabilities = [member[reagents] for member, reagents in zip(members, used, strict=True)]
        log_probability = sum(log(max(probability, _NEVER)) for probability in probabilities)
        log_probabilities.setdefault(frozenset[Reagent]().union(*used), log_probability)

    judged_by_runs = [route for result in results for route in result.routes if route.standing]

    def order(together: _ReagentSet) -> tuple[float, float]:
        standing = sum(route.standing for route in judged_by_runs if together.issuperset(route.reagents))
        return standing, -log_probabilities[together]

    return tuple(sorted(log_probabilities, key=order)[:top])


def kept_to(routes: Sequence[Route], series: SeriesRoutes) -> Iterator[Route]:
    """A member's part of each route. Two that differ only in a dopant's reagent are the same for one with no dopant."""
    for together in series:
        for route in routes:
            if together.issuperset(route.reagents):
                yield route
                break


def _seeds(members: list[_Member]) -> list[_ReagentSet]:
    """The sets of the members with the most elements, from which the routes of the series are grown."""

    def element_count(member: _Member) -> int:
        first_set = next(iter(member))
        return len(_elements(first_set))

    fullest = sorted(members, key=element_count, reverse=True)[:_SEED_MEMBERS]
    return list(dict.fromkeys(reagents for member in fullest for reagents in member))


def _grown(together: _ReagentSet, members: list[_Member]) -> _ReagentSet:
    """With a reagent for each element that only other members have, and no second one for any element."""
    for member in members:
        if any(reagents <= together for reagents in member):
            continue
        supplied = _elements(together)
        for reagents in member:
            if all(_elements([new]) - supplied for new in reagents - together):
                together |= reagents
                break
    return together


def _set_of_each_member(together: _ReagentSet, members: list[_Member]) -> list[_ReagentSet] | None:
    """Each member's likeliest set among these reagents, or None if one has none."""
    used = []
    for member in members:
        within = [reagents for reagents in member if reagents <= together]
        if not within:
            return None
        used.append(within[0])
    return used


def _switches(first: _ReagentSet, second: _ReagentSet) -> bool:
    """Whether two members take an element from different reagents, though either would suit both."""
    shared = _elements(first) & _elements(second)
    from_the_first_only = _elements(one for one in first - second if _elements([one]) <= shared)
    from_the_second_only = _elements(one for one in second - first if _elements([one]) <= shared)
    return not from_the_first_only.isdisjoint(from_the_second_only)


def _elements(reagents: Iterable[Reagent]) -> frozenset[str]:
    return frozenset[str]().union(*(one.target_must_hold for one in reagents)) - {"O"}


def _held(member: str) -> frozenset[str]:
    try:
        return kept_elements(parse_target(member))
    except InputError:
        return frozenset()
