"""Routes for a target to which the network finds none: direct reaction of binary compounds and elements.

Such a reaction exchanges no gas, so the sets follow from the balance of the elements alone.
"""

import heapq
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from precursa.chemistry.elements import GAS_FORMING, HALOGENS, NON_METALS
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.equations import ROUNDING
from precursa.chemistry.reagents.halides import less_common_halides
from precursa.chemistry.reagents.identity import Reagent, by_name
from precursa.energetics.charges import usual_imbalance
from precursa.energetics.hull import substance
from precursa.energetics.plausibility import is_implausible
from precursa.energetics.simplex import cheapest_mixture
from precursa.energetics.table import table
from precursa.model.search import MAX_REAGENTS
from precursa.planning.candidates import Candidate
from precursa.planning.limits import Limits
from precursa.procedure.check import can_be_offered
from precursa.procedure.profile.reagent import reagent_profile

_MOST_ROUTES = 5
_MOST_BALANCES = 40  # solved for one target
_ROOM_K = 300
_OFFSET_EV = 6.0  # beyond any energy of formation per atom, so that every cost is positive
_RARITY_EV = 0.1  # the most by which a reagent that few papers use is set back
_LOW_STATE_EV = 0.15  # for a halide that air oxidises, such as VCl2
_IMBALANCE_EV = 1e3


class _Mixture(NamedTuple):
    cost: float
    columns: tuple[int, ...]  # of the reagents that it uses
    left_out: tuple[int, ...]  # the columns that it was not allowed


def can_react_directly(target: Formula) -> bool:
    """Whether it is a compound of a metal with no molecular ion.

    Hydrates, organic salts, cyanides, nitrates and azides balance from their elements too, but do not form so.
    """
    elements = target.amounts.keys()
    if "H" in elements or elements <= NON_METALS:
        return False
    if ("C" in elements or "N" in elements) and len(elements & GAS_FORMING) > 1:
        return False
    return not is_implausible(target)


def direct_routes(
    target: Formula,
    usable: Sequence[Reagent],
    papers: Mapping[Reagent, int],
    limits: Limits,
) -> list[Candidate]:
    """The feasible sets, the most stable mixture first. The network gives them no probability.

    `usable` has the known and the stocked reagents that a route could hold, and `papers` is the model's vocabulary.
    """
    reagents = _candidates(target, usable, limits)
    if not target.amounts.keys() <= frozenset().union(*[one.elements for one in reagents]):
        return []
    # Each reagent's column is the share of each of the target's elements that one of its atoms brings.
    shares = np.array(
        [[one.amounts.get(each, 0) / total for one in reagents] for each, total in target.amounts.items()]
    )
    shares *= sum(target.amounts.values()) / np.array([sum(one.amounts.values()) for one in reagents])
    costs = np.array([0 if one in limits.require else _cost_ev(one, papers.get(one, 0)) for one in reagents])

    routes: list[Candidate] = []
    for columns in _balanced_sets(shares, costs):
        route = Candidate(tuple(by_name(reagents[column] for column in columns)), 0.0)
        if routes and _free_elements(route.reagents) > _free_elements(routes[0].reagents):
            continue
        if limits.allows(target, route.reagents) and _is_workable(target, route.reagents):
            routes.append(route)
        if len(routes) == _MOST_ROUTES:
            break
    return routes


def _candidates(target: Formula, usable: Sequence[Reagent], limits: Limits) -> list[Reagent]:
    """The elements and binary compounds, and any of the user's own reagents, that bring no other element."""
    elements, own = frozenset(target.amounts), (limits.stock or frozenset()) | limits.require
    within = dict.fromkeys(one for one in (*usable, *less_common_halides()) if one.elements <= elements)
    return [
        one
        for one in within
        if (len(one.elements) <= 2 or one in own) and _is_a_quiet_solid(one) and limits.permits(one)
        if one.key != target.key
    ]


def _is_a_quiet_solid(one: Reagent) -> bool:
    profile = reagent_profile(one)
    return not (profile.is_oxidiser or profile.is_gas or profile.is_liquid)


def _cost_ev(one: Reagent, papers: int) -> float:
    """Per atom. The most stable mixture gives off the least heat, and its reagents do not oxidise one another."""
    cost_ev = _OFFSET_EV + _RARITY_EV / math.sqrt(papers + 1)
    if not table().lacks(one.elements):
        cost_ev += substance(one.amounts).lowest_ev(_ROOM_K) / sum(one.amounts.values())
    if usual_imbalance(one.amounts).charge > 0 and not one.elements.isdisjoint(HALOGENS):
        cost_ev += _LOW_STATE_EV
    return cost_ev


def _balanced_sets(shares: np.ndarray, costs: np.ndarray) -> list[tuple[int, ...]]:
    """The columns of sets that balance, the cheapest first. Each set leads to those that lack one of its reagents."""
    first = _mixture_without(shares, costs, ())
    heap = [first] if first else []
    found: list[tuple[int, ...]] = []
    solved: set[tuple[int, ...]] = set()
    while heap:
        mixture = heapq.heappop(heap)
        if mixture.columns in found:
            continue
        found.append(mixture.columns)
        for column in mixture.columns:
            left_out = tuple(sorted((*mixture.left_out, column)))
            if len(solved) < _MOST_BALANCES and left_out not in solved:
                solved.add(left_out)
                if other := _mixture_without(shares, costs, left_out):
                    heapq.heappush(heap, other)
    return found


def _mixture_without(shares: np.ndarray, costs: np.ndarray, left_out: tuple[int, ...]) -> _Mixture | None:
    """So that a rounded formula balances too, an element may be short or spare, at a price above any reagent's."""
    elements, kept = np.eye(len(shares)), [column for column in range(len(costs)) if column not in left_out]
    prices = np.concatenate([np.full(2 * len(shares), _IMBALANCE_EV), costs[kept]])
    amounts = cheapest_mixture(np.hstack([elements, -elements, shares[:, kept]]), prices, [1.0] * len(shares))
    atom_fractions = np.zeros(len(costs))
    atom_fractions[kept] = amounts[2 * len(shares) :]
    supplied = shares * atom_fractions
    if abs(supplied.sum(1) - 1).max() > ROUNDING:
        return None
    columns = np.flatnonzero(supplied.max(0) > ROUNDING)  # any less only makes up for rounding
    return _Mixture(round(float(costs @ atom_fractions), 6), tuple(columns.tolist()), left_out)


def _is_workable(target: Formula, reagents: Sequence[Reagent]) -> bool:
    if len(reagents) > max(MAX_REAGENTS, len(target.amounts)):
        return False
    return can_be_offered(target, reagents)


def _free_elements(reagents: Sequence[Reagent]) -> int:
    return sum(len(one.elements) == 1 for one in reagents)
