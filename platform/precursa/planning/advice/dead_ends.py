"""Phases that two reagents form first, and that do not go on to the target. After ARROWS3 (Szymanski et al. 2023)."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.recipe import Recipe
from precursa.corpus.same_phase import is_same_phase
from precursa.energetics.hull import energy_ev, hull
from precursa.energetics.surroundings import FIRING_K, FIRING_OXYGEN_BAR
from precursa.energetics.table import table
from precursa.knowledge.thresholds import threshold
from precursa.planning.advice.case import is_cold
from precursa.planning.advice.findings import Finding, main_elements, read_findings
from precursa.procedure.firing import Conditions

MOSTLY_SPENT = threshold("mostly_spent_share")
_TRACE = threshold("dead_end_trace_share")
_ALIKE = threshold("like_pair_share")
_LEAST_FORCE_EV = threshold("least_driving_force_ev_per_atom")


@dataclass(frozen=True, slots=True)
class DeadEnd:
    pair: frozenset[Reagent]
    phase: Finding

    def risk(self, reagents: Collection[Reagent]) -> float:
        """The share of the product that the phase took, if these reagents can form it in the same way."""
        if self.pair.issubset(reagents):
            return self.phase.share
        is_alike = {one.elements - GAS_FORMING for one in self.pair} <= {one.elements - GAS_FORMING for one in reagents}
        return _ALIKE * self.phase.share if is_alike and pairs_forming(self.phase, reagents) else 0.0


def pairs_forming(phase: Finding, reagents: Iterable[Reagent]) -> list[frozenset[Reagent]]:
    """Those that hold its elements only together. What one reagent gives alone is merely unreacted."""
    wanted = main_elements(phase.amounts)
    sources = [one for one in reagents if wanted & one.elements]
    if not wanted or any(wanted <= one.elements for one in sources):
        return []
    return [frozenset(pair) for pair in combinations(sources, 2) if wanted <= pair[0].elements | pair[1].elements]


def dead_ends(target: Formula, runs: Sequence[Recipe], usual: Conditions) -> list[DeadEnd]:
    """From runs for any target. A pair is judged by its hottest runs, and cleared by one that gave this target."""
    hottest: dict[frozenset[Reagent], float] = {}
    cleared = set[frozenset[Reagent]]()
    for run in runs:
        made_it = run.worked and is_same_phase(run.target, target)
        for pair in map(frozenset, combinations(run.precursors, 2)):
            if made_it:
                cleared.add(pair)
            elif run.found and run.temperature_c:
                hottest[pair] = max(hottest.get(pair, 0), run.temperature_c)
    worst: dict[tuple[frozenset[Reagent], frozenset[str]], DeadEnd] = {}
    for run in runs:
        for end in _seen_in(run, target, usual):
            is_hottest = not run.temperature_c or run.temperature_c >= hottest.get(end.pair, 0)
            key = end.pair, end.phase.cations
            is_worst = key not in worst or end.phase.share > worst[key].phase.share
            if is_hottest and is_worst and end.pair not in cleared:
                worst[key] = end
    return list(worst.values())


def risk(ends: Iterable[DeadEnd], reagents: Collection[Reagent]) -> float:
    """A phase counts once, however many pairs were seen to form it."""
    by_phase: dict[frozenset[str], float] = {}
    for end in ends:
        by_phase[end.phase.cations] = max(by_phase.get(end.phase.cations, 0), end.risk(reagents))
    return sum(by_phase.values())


def _seen_in(run: Recipe, target: Formula, usual: Conditions) -> Iterator[DeadEnd]:
    """A cold firing also shows phases that are only on the way, unless they leave too little force to go on."""
    if run.worked:
        return
    for phase in read_findings(run.found, run.target)[0]:
        if phase.share < _TRACE or not phase.cations or not phase.cations <= target.amounts.keys():
            continue
        if is_same_phase(Formula.of(phase.amounts), target):
            continue
        if not is_cold(run, usual) or (force_spent(phase, target, run.precursors) or 0) >= MOSTLY_SPENT:
            yield from (DeadEnd(pair, phase) for pair in pairs_forming(phase, run.precursors))


def force_spent(phase: Finding, target: Formula, reagents: Sequence[Reagent]) -> float | None:
    """The share of the driving force that is gone once as much of the phase has formed as the batch allows.

    For an oxide it is counted from the calcined reagents, with oxygen free to come and go. None if it is not known.
    """
    is_oxide = "O" in target.amounts
    elements = [each for each in target.amounts if not (is_oxide and each == "O")]
    if table().lacks(target.amounts) or not phase.amounts.keys() <= target.amounts.keys():
        return None
    solids = [target.amounts, phase.amounts, *(one.amounts for one in reagents)]
    counts = np.array([[amounts.get(element, 0) for element in elements] for amounts in solids])
    if not counts.any(1).all():
        return None
    held = [{element: amount for element, amount in zip(elements, row, strict=True) if amount} for row in counts]
    energies_ev = [
        hull(each, FIRING_K, FIRING_OXYGEN_BAR).at(each).energy_ev if is_oxide else energy_ev(each, FIRING_K)
        for each in held
    ]
    mixes = np.linalg.lstsq(counts[2:].T, counts[:2].T, rcond=None)[0]
    target_ev, phase_ev = np.array(energies_ev[:2]) - np.array(energies_ev[2:]) @ mixes
    reachable = np.allclose(counts[2:].T @ mixes, counts[:2].T, atol=1e-3)
    if not reachable or target_ev > -_LEAST_FORCE_EV * sum(target.amounts.values()):
        return None
    most = min(target.amounts[element] / amount for element, amount in held[1].items())
    return float(np.clip(most * phase_ev / target_ev, 0, 1))
