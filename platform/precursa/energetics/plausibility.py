"""Whether a formula can be a compound at all."""

import re
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from precursa.chemistry.elements import ALKALI, CHALCOGENS
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import host_text
from precursa.chemistry.parser.mistakes import ELEMENT
from precursa.energetics.analogues import end_members, with_one_element_exchanged
from precursa.energetics.charges import INTERSTITIAL, Imbalance, imbalance, usual_charge, usual_imbalance
from precursa.energetics.hosts import hosts, is_whole
from precursa.energetics.hull import system
from precursa.energetics.slips import meant
from precursa.energetics.table import NEAR_HULL_EV, Phase, table
from precursa.knowledge.elements import element_class

# How much of the charge may be left over. Doped formulas are written with nominal oxygen, as Ce0.5Gd0.5O2 is.
_WHOLE_SLACK, _NOMINAL_SLACK = 0.17, 0.21
_SLACK_OF_A_WHOLE_OXYGEN = 0.05  # rounding explains half an oxygen too many, as in BaInO3, but not the one of Y3Al5O13
_BETWEEN_COMPONENTS = re.compile(r"[|@]")
_SYMBOL = re.compile(ELEMENT)
_DOUBLED_DIGITS = frozenset(range(11, 100, 11))
_STRAINED = 0.4  # of the charge, left over in the usual states
_MOST_IN_A_SUBOXIDE = 5  # elements; one with more is taken to be an oxide, unless it derives from a known phase
_MOST_OXYGEN_IF_METAL_RICH = 0.201  # of the atoms, as in Ca3SnO; LiFeO is a slip although KAgO exists
_OTHER_ANIONS = CHALCOGENS | {"P", "As", "N", "H", "C"}
_DISSOLVE_OXYGEN = element_class("dissolve_oxygen")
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
        and _DOUBLED_DIGITS.isdisjoint(amounts.values())
    ):
        return False
    return _left_over(formula) is not None


@lru_cache(maxsize=4096)
def _left_over(formula: Formula) -> Imbalance | None:
    amounts = _amounts_of_host(formula)
    if not formula.unknown.isdisjoint(amounts):
        return None  # the x of NaxWO3 can be large
    is_composite = _may_hold_free_metal(formula)
    left = _unsupported(amounts, is_composite)
    if left is None and not is_composite:
        left = _mistyped(amounts)
    return None if left is None or _has_known_analogue(amounts, left) else left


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


def _amounts_of_host(formula: Formula) -> dict[str, float]:
    """The amounts without the dopants of unknown amount, such as the Eu of Y2O3:Eu."""
    if not formula.unknown:
        return formula.amounts
    dopants = formula.unknown.difference(_SYMBOL.findall(host_text(formula.text)))
    return {element: amount for element, amount in formula.amounts.items() if element not in dopants}


def _may_hold_free_metal(formula: Formula) -> bool:
    """Whether it is written as a composite, and one of its components lacks an anion that another holds."""
    components = [set(_SYMBOL.findall(part)) for part in _BETWEEN_COMPONENTS.split(host_text(formula.text))]
    anion = usual_imbalance(formula.amounts).anion
    return len(components) > 1 and any(anion not in elements for elements in components)


def _unsupported(amounts: dict[str, float], is_composite: bool) -> Imbalance | None:
    """What is left over in the most obliging states, if that is too much and no known phase has as much."""
    left = imbalance(amounts, mixture=is_composite)
    slack = _SLACK_OF_A_WHOLE_OXYGEN if left.anion == "O" and left.charge <= -2 else _WHOLE_SLACK
    if left.share <= (slack if is_whole(amounts) else _NOMINAL_SLACK):
        return None
    return left if table().lacks(amounts) or not _has_precedent(amounts, left) else None


def _mistyped(amounts: dict[str, float]) -> Imbalance | None:
    """For a formula that only rare states balance and that is like no phase, but is one slip from an ordinary one.

    Metal-rich compounds can have almost any ratio, so MgAl22O4 and SrBi4Ti4O pass by their charges alone.
    """
    left = usual_imbalance(amounts)
    if left.share < _STRAINED or table().lacks(amounts) or _is_real(table().find(amounts)):
        return None
    if any({left.anion} < host.amounts.keys() for host in hosts(amounts, system(amounts), computed=True)):
        return None
    if amounts.get("O") == 1 and left.charge > 0 and len(amounts) > 2 and _is_an_oxide_with_more(amounts):
        return left
    if is_whole(amounts):
        for element, amount in amounts.items():
            if amount in _DOUBLED_DIGITS and _is_real(table().find(amounts | {element: amount / 11})):
                return left
    return None


def _has_known_analogue(amounts: dict[str, float], left: Imbalance) -> bool:
    """Whether it is a known phase but for like elements, as BaTi2Sb1.6Bi0.4O and Zr4Rh2O are.

    A whole element may be exchanged only in a metal-rich compound of three or more. How much of an anion an element can
    bind is its own property, and so are its binary compounds: Cs3O exists, but K3O does not.
    """
    if left.anion == "N" and left.charge < 0:
        return False  # an azide, which no firing gives
    members = list(end_members(amounts))
    main = members[0]
    is_solid_solution = len(main) < len(amounts)
    if is_solid_solution and any(map(_is_made_and_near_hull, members)):
        return True
    if left.charge < 0 or len(main) < 3 or amounts.get("O", 0) > _MOST_OXYGEN_IF_METAL_RICH * sum(amounts.values()):
        return False
    analogues = list(with_one_element_exchanged(main))
    if is_solid_solution:
        analogues += [host.amounts for host in hosts(main, system(main)) if left.anion in host.amounts]
    return any(map(_is_made_and_near_hull, analogues))


def _is_made_and_near_hull(amounts: Mapping[str, float]) -> bool:
    """Whether it is a reported phase that is stable enough for a variant of it to exist too."""
    phase = table().find(amounts)
    return phase is not None and phase.known and phase.above_hull_ev < NEAR_HULL_EV and not is_artefact(phase)


def _is_an_oxide_with_more(amounts: dict[str, float]) -> bool:
    """Whether the cations are those of an ordinary oxide. One O beside another anion is common, as in LaPbBiS3O."""
    filled = [amounts | {"O": round(1 + charge / 2)} for charge in usual_charge(amounts, "O") if charge > 0]
    is_listed = any(_is_real(table().find(oxide)) for oxide in filled)
    if not _OTHER_ANIONS.isdisjoint(amounts):
        return CHALCOGENS.isdisjoint(amounts) and is_listed
    if not is_listed and _is_filled_intermetallic(amounts):
        return False
    return len(amounts) > _MOST_IN_A_SUBOXIDE or any(hosts(oxide, system(oxide), computed=True) for oxide in filled)


def _is_filled_intermetallic(amounts: dict[str, float]) -> bool:
    """Whether it is a known intermetallic compound of metals that dissolve oxygen, with some in its voids: Zr5Pt3O."""
    metals = {element: amount for element, amount in amounts.items() if element != "O"}
    dissolving = sum(amount for element, amount in metals.items() if element in _DISSOLVE_OXYGEN)
    if amounts["O"] >= INTERSTITIAL * sum(amounts.values()) or 2 * dissolving < sum(metals.values()):
        return False
    return any(not _DISSOLVE_OXYGEN.issuperset(host.amounts) for host in hosts(metals, system(metals)))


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
