"""Whether a formula can be a compound at all, and if not, what was probably meant."""

import math
import re
from collections.abc import Iterator, Mapping

import numpy as np

from precursa.chemistry.elements import STATES
from precursa.chemistry.formula import Formula
from precursa.energetics.charges import Imbalance, imbalance, usual_charge
from precursa.energetics.hull import system
from precursa.energetics.table import table

# How much of the charge may be left over. Doped formulas are written with nominal oxygen, as Ce0.5Gd0.5O2 is.
_WHOLE_SLACK, _NOMINAL_SLACK = 0.17, 0.21
NEAR_HULL_EV = 0.1  # nine in ten reported phases lie lower than this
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
    guesses = " or ".join(_meant(amounts, left))
    return f"{reason}, and no known phase is like it. " + (
        f"Did you mean {guesses}?" if guesses else "Check each amount."
    )


def is_whole(amounts: Mapping[str, float]) -> bool:
    """Whether it is written as a compound, and not as a solid solution or in percent."""
    return all(amount == round(amount) for amount in amounts.values()) and sum(amounts.values()) != 100


def _has_precedent(amounts: Mapping[str, float], left: Imbalance) -> bool:
    """Whether it is a listed phase, such as BaO2 or Cs11O3, or a solid solution of phases as far from neutral."""
    listed = table().find(amounts)
    # A reported binary far above the hull is mostly a hydroxide whose hydrogen was not located, as AlO3 is.
    if listed and listed.known and (len(amounts) > 2 or listed.above_hull_ev < 2 * NEAR_HULL_EV):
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


def _meant(amounts: Mapping[str, float], left: Imbalance) -> list[str]:
    """Up to two formulas that differ in one amount. Known phases and slips of the finger are the likeliest."""
    slips = [(element, amount) for element in amounts for amount in _mistyped(amounts[element])]
    neutral = round(amounts[left.anion] - usual_charge(amounts, left.anion)[0] / STATES[left.anion].ladder[0], 3)
    neutrals = float(math.ceil(neutral)), neutral
    guesses: dict[str, tuple[bool, bool, bool, bool, int]] = {}
    changes = [*slips, *_completing(amounts), *((left.anion, each) for each in neutrals if each > 0)]
    for place, (element, amount) in enumerate(changes):
        changed = {**amounts, element: amount}
        listed = table().find(changed)
        known = listed if listed and listed.known and listed.above_hull_ev < NEAR_HULL_EV else None
        low, high = usual_charge(changed, left.anion)
        usual = max(low, -high) <= 0.1 * changed[left.anion]
        if (usual or known) and not imbalance(changed).share > _WHOLE_SLACK:
            if known:
                changed = {each: known.amounts[each] for each in changed}
            rank = (not known, (element, amount) not in slips, not usual, element != left.anion, place)
            text = Formula.of(changed).reading
            guesses[text] = min(rank, guesses.get(text, rank))
    best = sorted(guesses, key=guesses.__getitem__)[:2]
    return [text for text in best if guesses[text][:3] == guesses[best[0]][:3]]


def _mistyped(amount: float) -> list[float]:
    """With a digit dropped, two digits swapped, or the decimal point moved."""
    text = f"{amount:.10f}".rstrip("0").rstrip(".")
    typed = [text[:at] + text[at + 1 :] for at in range(len(text))]
    typed += [text[:at] + text[at + 1] + text[at] + text[at + 2 :] for at in range(len(text) - 1)]
    values = [float(each) for each in typed if each.strip(".")] + [round(amount / 10, 10), amount * 10]
    return [value for value in values if value and value != amount]


def _completing(amounts: Mapping[str, float]) -> Iterator[tuple[str, float]]:
    """Each single amount that would make it a known phase."""
    if table().lacks(amounts):
        return
    near = system(amounts)
    for row in near.rows[near.fractions.all(0) & table().known[near.rows]].tolist():
        theirs = table().phase(row).amounts
        for element in amounts:
            scales = [amounts[other] / theirs[other] for other in amounts if other != element]
            amount = round(theirs[element] * scales[0], 6)
            if max(scales) < 1.001 * min(scales) and amount == round(amount):
                yield element, amount
