"""One route for all the members of a series, so that they differ in their composition and in nothing else."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, groupby
from math import log

from precursa.chemistry.parser import parse_target
from precursa.chemistry.reactions.feasibility import kept_elements
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.errors import InputError
from precursa.planning.options import Options
from precursa.planning.results import Result, Route
from precursa.planning.series_stock import with_series_stock

# For each route of a series, the reagents of all its members together.
SeriesRoutes = tuple[frozenset[Reagent], ...]

DEPTH = 20  # a route must be among so many for every member
ALIGNED = "Routes are ranked for the series as a whole, so each number is the same route for every member."
NOT_ALIGNED = "No one route serves every member of the series, so each member is ranked by itself."
_SEED_MEMBERS = 3


def by_options(members: Sequence[str], options: Options) -> list[tuple[Options, list[str]]]:
    """Runs of members with their options: one that has none of a dopant cannot be required to use its reagent."""
    options = with_series_stock(options, members)
    if not options.require:
        return [(options, list(members))]
    held = {member: _held(member) for member in members}
    every = frozenset[str]().union(*held.values())

    def required(member: str) -> tuple[str, ...]:
        return tuple(text for text in options.require if reagent(text).elements.isdisjoint(every - held[member]))

    return [(options.model_copy(update={"require": texts}), list(run)) for texts, run in groupby(members, required)]


def deep(options: Options) -> Options:
    """For the ranking of each member that `series_routes` needs."""
    return options.model_copy(update={"top": DEPTH, "grams": None})


def series_routes(results: Sequence[Result], top: int) -> SeriesRoutes:
    """The best first, by what a group's runs say of them, then by the product of the members' probabilities."""
    ranked = [{frozenset(route.reagents): route.probability for route in one.routes} for one in results if one.routes]
    fullest = sorted(ranked, key=lambda sets: -len(_elements(next(iter(sets)))))[:_SEED_MEMBERS]
    scores: dict[frozenset[Reagent], float] = {}
    for seed in dict.fromkeys(reagents for sets in fullest for reagents in sets):
        together = _grown(seed, ranked)
        used = [next((one for one in sets if one <= together), frozenset[Reagent]()) for sets in ranked]
        if all(used) and not any(_switches(*pair) for pair in combinations(set(used), 2)):
            score = sum(log(max(sets[reagents], 1e-300)) for sets, reagents in zip(ranked, used, strict=True))
            scores.setdefault(frozenset[Reagent]().union(*used), score)
    judged = [route for one in results for route in one.routes if route.standing]
    standings = {each: sum(route.standing for route in judged if each.issuperset(route.reagents)) for each in scores}
    return tuple(sorted(scores, key=lambda together: (standings[together], -scores[together]))[:top])


def kept_to(routes: Sequence[Route], series: SeriesRoutes) -> Iterator[Route]:
    """A member's part of each route. Two that differ only in a dopant's reagent are the same for one with no dopant."""
    for together in series:
        if route := next((route for route in routes if together.issuperset(route.reagents)), None):
            yield replace(route)


def _grown(together: frozenset[Reagent], ranked: list[dict[frozenset[Reagent], float]]) -> frozenset[Reagent]:
    """With a reagent for each element that only other members have, and no second one for any element."""
    for sets in ranked:
        if any(reagents <= together for reagents in sets):
            continue
        supplied = _elements(together)
        fitting = (one for one in sets if all(_elements([new]) - supplied for new in one - together))
        together |= next(fitting, together)
    return together


def _switches(first: frozenset[Reagent], second: frozenset[Reagent]) -> bool:
    """Whether two members take an element from different reagents, though either would suit both."""
    shared = _elements(first) & _elements(second)
    own = [_elements(one for one in side if _elements([one]) <= shared) for side in (first - second, second - first)]
    return not own[0].isdisjoint(own[1])


def _elements(reagents: Iterable[Reagent]) -> frozenset[str]:
    return frozenset[str]().union(*(one.target_must_hold for one in reagents)) - {"O"}


def _held(member: str) -> frozenset[str]:
    try:
        return kept_elements(parse_target(member))
    except InputError:
        return frozenset()
