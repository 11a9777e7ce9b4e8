"""The phases that are likeliest to turn up beside a target."""

import math
from collections.abc import Mapping, Sequence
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
from precursa.knowledge.thresholds import threshold

SHOWN = 5
_ALWAYS_KEPT = 2  # of those shown, the first never give way to a reagent
_STEP_K = 50  # temperatures are rounded to this, so that hulls can be reused
_MOST_HEIGHT_EV = threshold("impurity_above_hull_ev_per_atom")
_SCARCITY_EV = threshold("impurity_scarcity_ev_per_atom")
_COMPLEXITY_EV = threshold("impurity_complexity_ev_per_atom")
_EVAPORATION_EV = threshold("impurity_evaporation_ev_per_atom")
_UNREPORTED_EV = threshold("impurity_unreported_ev_per_atom")


@lru_cache(maxsize=4096)
def likely_impurities(formula: Formula, *, in_air: bool) -> tuple[str, ...]:
    """Up to five phases, likeliest first: those that cost least energy to form, and can take up most of the batch.

    Args:
        formula: The anhydrous target.
        in_air: Whether the firing gives and takes oxygen freely.
    """
    if table().lacks(formula.amounts):
        return ()
    names = [phase.formula for phase in _ranked_impurities(formula, in_air)]
    place = placed(formula)
    host = place.closest_host
    if place.is_compound or host is None or len(host.amounts) < 3:
        return tuple(names)
    # A dopant brings many phases, which would crowd out those of the host.
    for rank, name in _host_impurities(host, in_air):
        if name not in names:
            names.insert(rank, name)
    return tuple(names[:SHOWN])


@lru_cache(maxsize=4096)
def _host_impurities(host: Phase, in_air: bool) -> list[tuple[int, str]]:
    """The rank and formula of a host's likeliest impurity, and of the likeliest that evaporation would leave."""
    ranked = _ranked_impurities(Formula(host.formula, host.amounts), in_air)
    evaporating = LOST_FROM_OXIDES.intersection(host.amounts)
    residues = [phase for phase in ranked if evaporating.isdisjoint(phase.amounts)]
    return [(ranked.index(phase), phase.formula) for phase in ranked[:1] + residues[:1]]


def _ranked_impurities(formula: Formula, in_air: bool) -> list[Phase]:
    around = surroundings(formula, in_air)
    columns = np.flatnonzero(around.is_competitor & (around.heights_ev < _MOST_HEIGHT_EV))
    rows, fractions = around.system.rows.take(columns), around.fractions.take(columns, 1)
    costs_ev = around.heights_ev.take(columns) + _intrinsic_costs_ev(table()).take(rows)
    costs_ev += _SCARCITY_EV * np.log((fractions / around.target_fractions[:, None]).max(0))
    if not LOST_FROM_OXIDES.isdisjoint(around.elements):
        evaporation_ev = [_EVAPORATION_EV if element in LOST_FROM_OXIDES else 0.0 for element in around.elements]
        costs_ev += np.array(evaporation_ev) @ fractions

    by_composition: dict[bytes, Phase] = {}  # air leaves only one oxide of the same cations
    for column in columns[costs_ev.argsort()].tolist():
        phase = around.system.phase(column)
        if not is_artefact(phase):
            by_composition.setdefault(around.composition_key(column), phase)
        if len(by_composition) == SHOWN:
            break
    return list(by_composition.values())


@lru_cache(maxsize=1)
def _intrinsic_costs_ev(phases: PhaseTable) -> np.ndarray:
    """The part of each phase's cost that is the same beside any target."""
    costs_ev: np.ndarray = _COMPLEXITY_EV * np.log(phases.atoms) + np.where(phases.known, 0, _UNREPORTED_EV)
    return costs_ev


def with_leftovers(
    impurities: tuple[str, ...], target: Formula, moles: Mapping[Reagent, float], temperature_c: float, force_ev: float
) -> tuple[str, ...]:
    """The impurities, with a carbonate among the reagents if that does not decompose by itself in this firing.

    Inside a powder its CO2 is near 1 bar. If that takes the driving force away, the carbonate comes first. Otherwise
    it comes last, unless it is an alkali's, which melts and then reacts at once.

    Args:
        impurities: From `likely_impurities`.
        target: The anhydrous target.
        moles: Of each reagent, per mole of the target.
        temperature_c: The temperature of the firing.
        force_ev: The driving force per atom of the target, with the gases swept away.
    """
    if "C" in target.amounts:
        return impurities
    temperature_k = _STEP_K * round((temperature_c + ZERO_C_K) / _STEP_K)
    carbonates = [one for one in moles if "C" in one.elements and _is_stable_carbonate(one, temperature_k)]
    if not carbonates:
        return impurities
    co2_moles = sum(moles[one] * one.amounts["C"] for one in carbonates)
    back_pressure_ev = -BOLTZMANN_EV_K * temperature_k * math.log(SWEPT_BAR) * co2_moles
    is_held_back = force_ev + back_pressure_ev / sum(target.amounts.values()) > -NOISE_EV

    leftover = min(carbonates, key=lambda one: (_has_alkali(one), -moles[one]))
    if is_held_back:
        return (leftover.name, *_with_room_for(leftover, impurities))
    if _has_alkali(leftover):
        return impurities
    return (*_with_room_for(leftover, impurities), leftover.name)


def _has_alkali(reagent: Reagent) -> bool:
    return not ALKALI.isdisjoint(reagent.elements)


def _with_room_for(carbonate: Reagent, impurities: Sequence[str]) -> list[str]:
    """A full list loses the phase that is richest in the carbonate's cation, which is not free to form it."""
    kept = list(impurities)
    if len(kept) == SHOWN:
        cation = min(carbonate.elements - {"C", "O"})
        kept.remove(max(reversed(kept[_ALWAYS_KEPT:]), key=lambda name: _cation_share(name, cation)))
    return kept


@lru_cache(maxsize=4096)
def _cation_share(phase: str, cation: str) -> float:
    amounts = parse_formula(phase).amounts
    return amounts.get(cation, 0) / (sum(amounts.values()) - amounts.get("O", 0))


@lru_cache(maxsize=4096)
def _is_stable_carbonate(reagent: Reagent, temperature_k: float) -> bool:
    """Whether a reagent that holds carbon is a simple carbonate that does not decompose under 1 bar of CO2."""
    amounts = reagent.amounts
    if len(amounts) != 3 or amounts.get("O", 0) < 3 * amounts["C"] or table().lacks(amounts):
        return False
    return len(hull(amounts, temperature_k).at(amounts).phases) == 1
