"""The phases that are likeliest to turn up beside a target."""

import math
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from precursa.chemistry.elements import ALKALI
from precursa.chemistry.evaporation import LOST_FROM_OXIDES
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.energetics.hull import hull
from precursa.energetics.placing import placed
from precursa.energetics.plausibility import is_artefact
from precursa.energetics.reaction import SWEPT_BAR
from precursa.energetics.surroundings import surroundings
from precursa.energetics.table import BOLTZMANN_EV_K, NOISE_EV, ZERO_C_K, Phase, PhaseTable, table

SHOWN = 5
_SURE = 2  # of those, the first never give way to a reagent
_MOST_HEIGHT_EV = 0.3
# What each of these counts for beside a phase's height, in eV per atom. Chosen on benchmarks/usual_impurities.csv.
_SCARCE_EV = 0.06  # for each factor of e by which it can take up less of the batch
_INTRICATE_EV = 0.01  # for each factor of e in the atoms of its formula
_EVAPORATING_EV = 0.05  # times its share of the elements that are lost on firing
_UNREPORTED_EV = 0.03


@lru_cache(maxsize=4096)
def likely_impurities(formula: Formula, *, in_air: bool) -> tuple[str, ...]:
    """Up to five, likeliest first: those that cost least energy to form instead, and can take up most of the batch.

    `formula` is anhydrous. `in_air` is for a firing that gives and takes oxygen freely.
    """
    if table().lacks(formula.amounts):
        return ()
    own, place = [phase.formula for phase in _cheapest(formula, in_air)], placed(formula)
    if place.is_compound or not place.hosts or len(place.hosts[0].amounts) < 3:
        return tuple(own)
    # A dopant brings many phases, which would crowd out the host's likeliest, and what its loss of an element leaves.
    for place_among_its_own, name in _of_host(place.hosts[0], in_air):
        if name not in own:
            own.insert(place_among_its_own, name)
    return tuple(own[:SHOWN])


@lru_cache(maxsize=4096)
def _of_host(host: Phase, in_air: bool) -> list[tuple[int, str]]:
    usual, lost = _cheapest(Formula(host.formula, host.amounts), in_air), LOST_FROM_OXIDES.intersection(host.amounts)
    left = [phase for phase in usual if lost.isdisjoint(phase.amounts)]
    return [(usual.index(phase), phase.formula) for phase in (*usual[:1], *left[:1])]


def _cheapest(formula: Formula, in_air: bool) -> tuple[Phase, ...]:
    around = surroundings(formula, in_air)
    columns = np.flatnonzero(around.others & (around.heights_ev < _MOST_HEIGHT_EV))
    rows, fractions = around.place.system.rows.take(columns), around.fractions.take(columns, 1)
    costs_ev = around.heights_ev.take(columns) + _own_costs_ev(table()).take(rows)
    costs_ev += _SCARCE_EV * np.log((fractions / around.wanted[:, None]).max(0))
    if not LOST_FROM_OXIDES.isdisjoint(around.elements):
        costs_ev += np.array([_EVAPORATING_EV * (each in LOST_FROM_OXIDES) for each in around.elements]) @ fractions
    chosen, cations = dict[bytes, Phase](), fractions.T.astype(np.float32, order="C")
    for column in costs_ev.argsort().tolist():
        if not is_artefact(phase := table().phase(rows.item(column))):
            chosen.setdefault(cations[column].tobytes(), phase)  # in air, only one oxide of these is left
        if len(chosen) == SHOWN:
            break
    return tuple(chosen.values())


@lru_cache(maxsize=1)
def _own_costs_ev(phases: PhaseTable) -> np.ndarray:
    costs_ev: np.ndarray = _INTRICATE_EV * np.log(phases.atoms) + _UNREPORTED_EV * ~phases.known
    return costs_ev


def with_leftovers(
    impurities: tuple[str, ...], target: Formula, moles: Mapping[Reagent, float], temperature_c: float, force_ev: float
) -> tuple[str, ...]:
    """With a carbonate among the reagents that does not decompose by itself in this firing, so has to meet the others.

    Inside a powder its CO2 is near 1 bar. If that takes the driving force away, the carbonate comes first. Otherwise
    it comes last, unless it is an alkali's, which melts and then reacts at once.
    """
    temperature_k = 50 * round((temperature_c + ZERO_C_K) / 50)
    if "C" in target.amounts or not (
        left := [one for one in moles if "C" in one.elements and _keeps_its_co2(one, temperature_k)]
    ):
        return impurities
    held_back_ev = (
        -BOLTZMANN_EV_K * temperature_k * math.log(SWEPT_BAR) * sum(moles[one] * one.amounts["C"] for one in left)
    )
    left.sort(key=lambda one: (not ALKALI.isdisjoint(one.elements), -moles[one]))
    is_held_back = force_ev + held_back_ev / sum(target.amounts.values()) > -NOISE_EV
    if not (is_held_back or ALKALI.isdisjoint(left[0].elements)):
        return impurities
    others, cation = list(impurities), min(left[0].elements - {"C", "O"})
    if len(others) == SHOWN:  # what stays a carbonate is not free to form the phases that are rich in its cation
        others.remove(max(reversed(others[_SURE:]), key=lambda name: _share(name, cation)))
    return (left[0].name, *others) if is_held_back else (*others, left[0].name)


@lru_cache(maxsize=4096)
def _share(phase: str, cation: str) -> float:
    amounts = parse_formula(phase).amounts
    return amounts.get(cation, 0) / (sum(amounts.values()) - amounts.get("O", 0))


@lru_cache(maxsize=4096)
def _keeps_its_co2(one: Reagent, temperature_k: float) -> bool:
    if one.amounts.get("O", 0) < 3 * one.amounts.get("C", math.inf) or len(one.elements) != 3:
        return False
    return not table().lacks(one.elements) and len(hull(one.elements, temperature_k).at(one.amounts).phases) == 1
