"""Pairs of phases that react to give a target and nothing else, after Chen et al. 2024.

Two phases meet at every interface of a powder. If the target lies on the line between them, no third is needed, and
all the energy that they hold is left to drive the last step.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from precursa.chemistry.elements import ALKALI, STATES, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.energetics.hosts import hosts, is_whole
from precursa.energetics.placing import placed
from precursa.energetics.surroundings import Surroundings, surroundings
from precursa.energetics.table import Phase, table

_MOST_ABOVE_HULL_EV = 0.06  # of an intermediate, which has to be made by firing
_UNREPORTED_EV = 0.05
_CHARGE_SLACK = 0.02  # per atom
# Their oxides are weighed as carbonates or ammonium salts, which have spent the energy that the oxides hold.
WEIGHED_AS_SALTS = ALKALI | {"Ca", "Sr", "Ba", "P"}
_MOST_PAIRS = 8
_MOST_SIMPLE_CATIONS = 6.5


class Pair(NamedTuple):
    phases: tuple[Phase, Phase]
    intermediates: tuple[Phase, ...]  # those that are not bought, as an element or its oxide, halide or sulfide is


def reacting_pairs(formula: Formula, *, in_air: bool) -> tuple[Pair, ...]:
    """Pairs with an intermediate, by fewest firings and then most energy left. A doped target has its host's."""
    if len(formula.amounts.keys() - {"O"}) < 3 or table().lacks(formula.amounts):
        return ()  # an intermediate would hold all the elements, and only use up the driving force
    parent = _undoped(formula)
    return _pairs(parent, in_air) if parent and len(parent.amounts.keys() - {"O"}) >= 3 else ()


def _undoped(formula: Formula) -> Formula | None:
    """Pb3MgNb2O9 for PMN-PT. A formula in simple proportions, such as PbZn1/3Nb2/3O3, is its own."""
    cations = [amount for element, amount in formula.amounts.items() if element != "O"]
    counts = [amount / min(cations) for amount in cations]
    place = placed(formula)
    found = place.hosts
    simple = sum(counts) < _MOST_SIMPLE_CATIONS and all(abs(count - round(count)) < 0.01 for count in counts)
    if simple and len(found) < 2:  # with two end members, it is a solid solution all the same
        return formula
    if len(cations) > 3 and not (found and len(found[0].amounts.keys() - {"O"}) >= 3):
        found = hosts(formula.amounts, place.system, computed=True)
    return Formula(found[0].formula, found[0].amounts) if found else formula if is_whole(formula.amounts) else None


@lru_cache(maxsize=4096)
def _pairs(formula: Formula, in_air: bool) -> tuple[Pair, ...]:
    around = surroundings(formula, in_air)
    columns = _usable(around)
    rows, away = around.place.system.rows[columns], around.fractions[:, columns] - around.wanted[:, None]
    distances = np.sqrt((away * away).sum(0))
    away /= distances
    heights_ev = around.facet.tableau[-1, columns]
    ranked = []
    for first, second in np.argwhere(np.triu(away.T @ away < 1e-7 - 1)).tolist():
        phases = table().phase(int(rows[first])), table().phase(int(rows[second]))
        held = [phase.amounts.keys() - {"O"} for phase in phases]
        shares = distances[[second, first]] / (distances[first] + distances[second])
        spent = ["O" in formula.amounts and len(elements) == 1 and elements <= WEIGHED_AS_SALTS for elements in held]
        kept_ev = float(np.where(spent, 0, heights_ev[[first, second]]) @ shares)
        made = tuple(phase for phase, elements in zip(phases, held, strict=True) if len(elements - VOLATILE) > 1)
        ranked.append((_UNREPORTED_EV * sum(not phase.known for phase in made) - kept_ev, Pair(phases, made)))
    ranked.sort(key=lambda each: (len(each[1].intermediates), each[0]))
    return tuple(pair for _, pair in ranked if pair.intermediates)[:_MOST_PAIRS]


def _usable(around: Surroundings) -> np.ndarray:
    """The columns of phases that a firing can make, and that lack an element of the target."""
    near = around.place.system
    counted = [element != "O" for element in near.elements]
    usable = around.others & (near.fractions[counted] == 0).any(0)
    usable &= table().above_hull_ev[near.rows] < _MOST_ABOVE_HULL_EV
    if not around.in_air:
        return np.flatnonzero(usable)
    low, high = (
        np.array([(STATES[each].in_air[0], STATES[each].in_air[-1]) for each in near.elements]).T @ near.fractions
    )
    columns = np.flatnonzero(usable & (low < _CHARGE_SLACK) & (high > -_CHARGE_SLACK))
    # Of the oxides of one set of cations, air leaves the lowest.
    highest_first = columns[(-around.facet.tableau[-1, columns]).argsort()].tolist()
    lowest = {around.fractions[:, column].astype(np.float32).tobytes(): column for column in highest_first}
    return np.array(sorted(lowest.values()), int)
