"""Pairs of phases that react to give a target and nothing else, after Chen et al. 2024.

Two phases meet at every interface of a powder. If the target lies on the line between them, no third is needed, and
all the energy that they hold is left to drive the last step.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from precursa.chemistry.elements import GAS_FORMING, STATES
from precursa.chemistry.formula import Formula
from precursa.energetics.hosts import hosts, is_whole
from precursa.energetics.placing import placed
from precursa.energetics.surroundings import Surroundings, surroundings
from precursa.energetics.table import Phase, table
from precursa.knowledge.elements import element_class
from precursa.knowledge.thresholds import threshold

WEIGHED_AS_SALTS = element_class("oxides_weighed_as_salts")
_MOST_ABOVE_HULL_EV = threshold("intermediate_above_hull_ev_per_atom")
_UNREPORTED_EV = threshold("intermediate_unreported_ev_per_atom")
_CHARGE_SLACK = threshold("intermediate_charge_per_atom")
_MOST_SIMPLE_CATIONS = threshold("simple_ratio_cations")
_MOST_PAIRS = 8
_OPPOSITE_COSINE = 1e-7 - 1
_RATIO_TOLERANCE = 0.01


class Pair(NamedTuple):
    """Two phases with the target on the line between them."""

    phases: tuple[Phase, Phase]
    intermediates: tuple[Phase, ...]  # those that are not bought, as an element or its oxide, halide or sulfide is


def reacting_pairs(formula: Formula, *, in_air: bool) -> tuple[Pair, ...]:
    """The pairs with an intermediate, by fewest firings and then most energy left. A doped target has its host's.

    Args:
        formula: The anhydrous target.
        in_air: Whether the firing gives and takes oxygen freely.
    """
    if not _can_have_intermediate(formula.amounts) or table().lacks(formula.amounts):
        return ()
    undoped = _undoped(formula)
    if undoped is None or not _can_have_intermediate(undoped.amounts):
        return ()
    return _ranked_pairs(undoped, in_air)


def _can_have_intermediate(amounts: Mapping[str, float]) -> bool:
    """Whether it has three elements besides oxygen. With two, an intermediate would only use up the driving force."""
    return len(amounts.keys() - {"O"}) >= 3


def _undoped(formula: Formula) -> Formula | None:
    """The compound that a target derives from, such as Pb3MgNb2O9 for PMN-PT. PbZn1/3Nb2/3O3 is its own."""
    cations = [amount for element, amount in formula.amounts.items() if element != "O"]
    place = placed(formula)
    found = place.hosts
    is_solid_solution = len(found) >= 2
    if _are_in_simple_ratio(cations) and not is_solid_solution:
        return formula
    has_useful_host = bool(found) and _can_have_intermediate(found[0].amounts)
    if len(cations) > 3 and not has_useful_host:
        found = hosts(formula.amounts, computed=True)
    if found:
        return Formula(found[0].formula, found[0].amounts)
    return formula if is_whole(formula.amounts) else None


def _are_in_simple_ratio(amounts: list[float]) -> bool:
    counts = [amount / min(amounts) for amount in amounts]
    return sum(counts) < _MOST_SIMPLE_CATIONS and all(abs(count - round(count)) < _RATIO_TOLERANCE for count in counts)


@lru_cache(maxsize=4096)
def _ranked_pairs(formula: Formula, in_air: bool) -> tuple[Pair, ...]:
    around = surroundings(formula, in_air)
    columns = _usable_columns(around)
    offsets = around.fractions[:, columns] - around.target_fractions[:, None]
    distances = np.sqrt((offsets * offsets).sum(0))
    directions = offsets / distances
    are_opposite = np.triu(directions.T @ directions < _OPPOSITE_COSINE)

    costs_ev: dict[Pair, float] = {}
    for first, second in np.argwhere(are_opposite).tolist():
        phases = around.system.phase(columns[first]), around.system.phase(columns[second])
        intermediates = tuple(phase for phase in phases if len(phase.amounts.keys() - GAS_FORMING) > 1)
        if not intermediates:
            continue
        shares = distances[[second, first]] / (distances[first] + distances[second])  # the lever rule
        is_spent = ["O" in formula.amounts and _is_weighed_as_salt(phase) for phase in phases]
        heights_ev = np.where(is_spent, 0, around.counted_heights_ev[columns[[first, second]]])
        unreported = [phase for phase in intermediates if not phase.known]
        costs_ev[Pair(phases, intermediates)] = _UNREPORTED_EV * len(unreported) - float(heights_ev @ shares)
    ranked = sorted(costs_ev, key=lambda pair: (len(pair.intermediates), costs_ev[pair]))
    return tuple(ranked[:_MOST_PAIRS])


def _is_weighed_as_salt(phase: Phase) -> bool:
    cations = phase.amounts.keys() - {"O"}
    return len(cations) == 1 and cations <= WEIGHED_AS_SALTS


def _usable_columns(around: Surroundings) -> np.ndarray:
    """The columns of phases that a firing can make, and that lack an element of the target."""
    phases = around.system
    is_cation = [element != "O" for element in phases.elements]
    is_usable = around.is_competitor & (phases.fractions[is_cation] == 0).any(0)
    is_usable &= table().above_hull_ev[phases.rows] < _MOST_ABOVE_HULL_EV
    if not around.in_air:
        return np.flatnonzero(is_usable)

    states_in_air = np.array([(STATES[each].in_air[0], STATES[each].in_air[-1]) for each in phases.elements])
    least_charge, most_charge = states_in_air.T @ phases.fractions
    columns = np.flatnonzero(is_usable & (least_charge < _CHARGE_SLACK) & (most_charge > -_CHARGE_SLACK))
    # Of the oxides of one set of cations, air leaves the lowest.
    highest_first = columns[(-around.counted_heights_ev[columns]).argsort()].tolist()
    lowest = {around.composition_key(column): column for column in highest_first}
    return np.array(sorted(lowest.values()), int)
