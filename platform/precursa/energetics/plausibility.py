"""Whether a formula can be a compound at all."""

import re
from collections.abc import Mapping

import numpy as np

from precursa.chemistry.elements import ALKALI
from precursa.chemistry.formula import Formula
from precursa.energetics.charges import Imbalance, imbalance
from precursa.energetics.hull import system
from precursa.energetics.slips import meant
from precursa.energetics.table import NEAR_HULL_EV, Phase, table

# How much of the charge may be left over. Doped formulas are written with nominal oxygen, as Ce0.5Gd0.5O2 is.
_WHOLE_SLACK, _NOMINAL_SLACK = 0.17, 0.21
_MIXED = re.compile(r"[-–—+/@%]")
_SAME_IMBALANCE = 0.25  # as a share of the formula's own, per atom
_EXPLAINED = 0.75  # the share of a formula's cations that like phases must account for


def why_implausible(formula: Formula) -> str | None:
    """A sentence that names the likely slip, if neither charge balance nor the table of phases supports `formula`.

    It takes microseconds where the charges can balance. `formula` is anhydrous.
    """
    amounts = formula.amounts
    left = imbalance(amounts)
    if left.share <= _WHOLE_SLACK:
        return None
    if formula.unknown:
        # The x of NaxWO3 can be large, but not the dopant of Y2O3:Eu.
        if ":" not in formula.text or left.anion in formula.unknown:
            return None
        amounts = {element: amount for element, amount in amounts.items() if element not in formula.unknown}
    left = imbalance(amounts, mixture=bool(_MIXED.search(formula.text)))
    if left.share <= (_WHOLE_SLACK if is_whole(amounts) else _NOMINAL_SLACK):
        return None
    if not table().lacks(amounts) and _has_precedent(amounts, left):
        return None
    much = "much" if left.charge < 0 else "little"
    reason = f"{formula.reading} is implausible: it has too {much} {left.anion} for its charges to balance"
    guesses = meant(formula, left.anion)
    advice = f"Did you mean {' or '.join(guesses)}?" if guesses else "Check each amount."
    return f"{reason}, and no known phase is like it. {advice}"


def is_whole(amounts: Mapping[str, float]) -> bool:
    """Whether it is written as a compound, and not as a solid solution or in percent."""
    return all(amount == round(amount) for amount in amounts.values()) and sum(amounts.values()) != 100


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
    return bool(np.minimum(reach, wanted).sum() >= _EXPLAINED * wanted.sum())
