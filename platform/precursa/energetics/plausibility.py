"""Whether a formula can be a compound at all."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

import numpy as np

from precursa.chemistry.elements import ALKALI, CHALCOGENS
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_target
from precursa.energetics.charges import Imbalance, imbalance, usual_charge, usual_imbalance
from precursa.energetics.hosts import hosts, is_whole
from precursa.energetics.hull import system
from precursa.energetics.slips import meant
from precursa.energetics.table import NEAR_HULL_EV, Phase, table
from precursa.errors import InputError

# How much of the charge may be left over. Doped formulas are written with nominal oxygen, as Ce0.5Gd0.5O2 is.
_WHOLE_SLACK, _NOMINAL_SLACK = 0.17, 0.21
_SLACK_OF_A_WHOLE_OXYGEN = 0.05  # rounding explains half an oxygen too many, as in BaInO3, but not the one of Y3Al5O13
_MIXED = re.compile(r"[-–—+/@%]")
_DOUBLED = re.compile(r"(?<![\d.])([1-9])\1(?![\d.])")  # a count that is one digit twice
_STRAINED = 0.4  # of the charge, left over in the usual states
_MOST_IN_A_SUBOXIDE = 5  # elements; one with more is taken to be an oxide, unless it derives from a known phase
_OTHER_ANIONS = CHALCOGENS | {"P", "As", "N", "H", "C"}
_SAME_IMBALANCE = 0.25  # as a share of the formula's own, per atom
_EXPLAINED, _EXPLAINED_IF_WHOLE = 0.75, 0.9  # the share of a formula's cations that like phases must account for


def why_implausible(formula: Formula) -> str | None:
    """A sentence that names the likely slip, if neither charge balance nor the table of phases supports `formula`.

    It takes microseconds where the charges can balance. `formula` is anhydrous.
    """
    return _refusal(formula) if is_implausible(formula) else None


def is_implausible(formula: Formula) -> bool:
    """For a caller that needs no guess at what was meant, which takes far longer."""
    amounts = formula.amounts
    if (
        imbalance(amounts).share <= _SLACK_OF_A_WHOLE_OXYGEN
        and amounts.get("O") != 1
        and not _DOUBLED.search(formula.text)
    ):
        return False
    return _left_over(formula) is not None


@lru_cache(maxsize=4096)
def _left_over(formula: Formula) -> Imbalance | None:
    return _unsupported(formula) or _mistyped(formula)


@lru_cache(maxsize=256)
def _refusal(formula: Formula) -> str:
    left = _left_over(formula)
    assert left
    much = "much" if left.charge < 0 else "little"
    reason = f"{formula.reading} is implausible: it has too {much} {left.anion} for its charges to balance"
    lost = left.anion == "O" and left.charge > 0 and formula.amounts["O"] == 1
    guesses = meant(formula, left.anion)
    advice = "The O may have lost its number; write Ox if that is not known. " * lost
    advice += f"Did you mean {' or '.join(guesses)}?" if guesses else "Check each amount."
    return f"{reason}, and no known phase is like it. {advice}"


def _unsupported(formula: Formula) -> Imbalance | None:
    """What is left over in the most obliging states, if that is too much and no known phase has as much."""
    amounts = formula.amounts
    if formula.unknown:
        # The x of NaxWO3 can be large, but not the dopant of Y2O3:Eu.
        left = imbalance(amounts)
        if left.share <= _WHOLE_SLACK or ":" not in formula.text or left.anion in formula.unknown:
            return None
        amounts = {element: amount for element, amount in amounts.items() if element not in formula.unknown}
    left = imbalance(amounts, mixture=bool(_MIXED.search(formula.text)))
    slack = _SLACK_OF_A_WHOLE_OXYGEN if left.anion == "O" and left.charge <= -2 else _WHOLE_SLACK
    if left.share <= (slack if is_whole(amounts) else _NOMINAL_SLACK):
        return None
    return left if table().lacks(amounts) or not _has_precedent(amounts, left) else None


def _mistyped(formula: Formula) -> Imbalance | None:
    """For a formula that only rare states balance and that is like no phase, but is one slip from an ordinary one.

    Metal-rich compounds can have almost any ratio, so MgAl22O4 and SrBi4Ti4O pass by their charges alone.
    """
    amounts = formula.amounts
    if formula.unknown or (left := usual_imbalance(amounts)).share < _STRAINED or table().lacks(amounts):
        return None
    if _MIXED.search(formula.text) or _is_real(table().find(amounts)):
        return None
    near = system(amounts)
    if any({left.anion} < host.amounts.keys() for host in hosts(amounts, near, computed=True)):
        return None
    if amounts.get("O") == 1 and left.charge > 0 and len(amounts) > 2 and _is_an_oxide_with_more(amounts):
        return left
    with suppress(InputError):
        if is_whole(amounts) and (once := _DOUBLED.sub(r"\1", formula.text, count=1)) != formula.text:
            return left if _is_real(table().find(parse_target(once).anhydrous().amounts)) else None
    return None


def _is_an_oxide_with_more(amounts: dict[str, float]) -> bool:
    """Whether the cations are those of an ordinary oxide. One O beside another anion is common, as in LaPbBiS3O."""
    filled = [amounts | {"O": round(1 + charge / 2)} for charge in usual_charge(amounts, "O")]
    if not _OTHER_ANIONS.isdisjoint(amounts):
        return CHALCOGENS.isdisjoint(amounts) and any(_is_real(table().find(oxide)) for oxide in filled)
    return len(amounts) > _MOST_IN_A_SUBOXIDE or any(hosts(oxide, system(oxide), computed=True) for oxide in filled)


def _is_real(phase: Phase | None) -> bool:
    return phase is not None and (phase.known or phase.above_hull_ev < NEAR_HULL_EV)


@lru_cache(maxsize=16384)
def is_artefact(phase: Phase) -> bool:
    """A binary that is listed, but is not on any shelf.

    Some exist only under pressure (NaCl3), and some are hydrates whose hydrogen was not located (AlO3, BaO10).
    """
    if len(phase.amounts) != 2 or (left := imbalance(phase.amounts)).share <= _WHOLE_SLACK:
        return False
    alkali_halide = left.anion in ("F", "Cl") and not ALKALI.isdisjoint(phase.amounts)
    beyond_ozonide = left.anion == "O" and phase.amounts["O"] > 0.76 * sum(phase.amounts.values())
    return alkali_halide or beyond_ozonide or phase.above_hull_ev > 2 * NEAR_HULL_EV


def _has_precedent(amounts: Mapping[str, float], left: Imbalance) -> bool:
    """Whether it is a listed phase, such as BaO2 or Cs11O3, or a solid solution of phases as far from neutral."""
    listed = table().find(amounts)
    if listed and listed.known and not is_artefact(listed):
        return True
    if len(amounts) == 2 and is_whole(amounts):
        return False  # no solid solution
    near = system(amounts)
    atoms = sum(amounts.values())
    wanted, anion = near.vector(amounts) / atoms, near.elements.index(left.anion)
    reach = np.zeros(len(wanted))
    real = table().known[near.rows] & (table().above_hull_ev[near.rows] < NEAR_HULL_EV)
    for column in np.flatnonzero(real & (abs(near.fractions[anion] - wanted[anion]) < 0.05)).tolist():
        shares = near.fractions[:, column]
        theirs = imbalance({each: share for each, share in zip(near.elements, shares.tolist(), strict=True) if share})
        if abs(theirs.charge * atoms / left.charge - 1) < _SAME_IMBALANCE:
            reach = np.maximum(reach, shares)
    reach[anion] = wanted[anion] = 0
    return bool(
        np.minimum(reach, wanted).sum() >= (_EXPLAINED_IF_WHOLE if is_whole(amounts) else _EXPLAINED) * wanted.sum()
    )
