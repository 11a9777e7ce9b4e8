"""Whether a formula can be a compound at all."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from precursa.chemistry.elements import ALKALI, CHALCOGENS
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import host_text
from precursa.energetics.analogues import end_members, with_one_element_exchanged
from precursa.energetics.charges import (
    INTERSTITIAL_SHARE,
    Imbalance,
    imbalance,
    usual_anion,
    usual_charge,
    usual_imbalance,
)
from precursa.energetics.dopants import amounts_of_host, elements_in
from precursa.energetics.hosts import hosts, is_whole
from precursa.energetics.hull import system
from precursa.energetics.table import DOUBTFUL_EV, NEAR_HULL_EV, Phase, table
from precursa.energetics.typing_errors import likely_corrections
from precursa.knowledge.elements import element_class
from precursa.knowledge.thresholds import threshold

_WHOLE_SLACK = threshold("unbalanced_charge_share")
_NOMINAL_SLACK = threshold("unbalanced_nominal_charge_share")
_WHOLE_OXYGEN_SLACK = threshold("unbalanced_whole_oxygen_share")
_STRAINED_SHARE = threshold("strained_charge_share")
_MOST_SUBOXIDE_ELEMENTS = threshold("suboxide_most_elements")
_METAL_RICH_OXYGEN_SHARE = threshold("metal_rich_oxygen_share")
_OZONIDE_OXYGEN_SHARE = threshold("ozonide_oxygen_share")
_SIMILAR_ANION_SHARE = threshold("precedent_anion_share")
_SIMILAR_IMBALANCE = threshold("precedent_imbalance_share")
_EXPLAINED_SHARE = threshold("precedent_cation_share")
_EXPLAINED_SHARE_IF_WHOLE = threshold("precedent_whole_cation_share")
_SOFT_ANIONS = element_class("soft_anions")
_DISSOLVE_OXYGEN = element_class("dissolve_oxygen")
_BETWEEN_COMPONENTS = re.compile(r"[|@]")
_DOUBLED_DIGITS = frozenset(range(11, 100, 11))


def why_implausible(formula: Formula) -> str | None:
    """A sentence that names the likely typing error, if neither charge balance nor the table supports a formula.

    It takes microseconds where the charges can balance. `formula` is anhydrous.
    """
    return _refusal(formula) if is_implausible(formula) else None


def is_implausible(formula: Formula) -> bool:
    """Whether `why_implausible` has a reason. It is far quicker, as it does not guess at what was meant."""
    amounts = formula.amounts
    if imbalance(amounts).share <= _WHOLE_OXYGEN_SLACK and not _may_be_mistyped(amounts):
        return False
    return _unexplained_imbalance(formula) is not None


def _may_be_mistyped(amounts: Mapping[str, float]) -> bool:
    """Whether it has a single O, which may have lost its number, or a count with a doubled digit."""
    return amounts.get("O") == 1 or not _DOUBLED_DIGITS.isdisjoint(amounts.values())


@lru_cache(maxsize=4096)
def _unexplained_imbalance(formula: Formula) -> Imbalance | None:
    amounts = amounts_of_host(formula)
    if not formula.unknown.isdisjoint(amounts):
        return None  # the x of NaxWO3 can be large
    is_composite = _may_hold_free_metal(formula)
    left_over = _unprecedented_imbalance(amounts, is_composite)
    if left_over is None and not is_composite:
        left_over = _imbalance_from_typing(amounts)
    if left_over is None or _has_known_analogue(amounts, left_over):
        return None
    return left_over


@lru_cache(maxsize=256)
def _refusal(formula: Formula) -> str:
    left_over = _unexplained_imbalance(formula)
    assert left_over
    too = "too much" if left_over.charge < 0 else "too little"
    sentences = [
        f"{formula.reading} is implausible: it has {too} {left_over.anion} for its charges to balance, "
        "and no known phase is like it."
    ]
    if left_over.anion == "O" and left_over.charge > 0 and formula.amounts["O"] == 1:
        sentences.append("The O may have lost its number; write Ox if that is not known.")
    corrections = likely_corrections(formula, left_over.anion)
    sentences.append(f"Did you mean {' or '.join(corrections)}?" if corrections else "Check each amount.")
    return " ".join(sentences)


def _may_hold_free_metal(formula: Formula) -> bool:
    """Whether it is written as a composite, and one of its components lacks an anion that another holds."""
    components = _BETWEEN_COMPONENTS.split(host_text(formula.text))
    if len(components) == 1:
        return False
    anion = usual_anion(formula.amounts)
    return any(anion not in elements_in(component) for component in components)


def _unprecedented_imbalance(amounts: dict[str, float], is_composite: bool) -> Imbalance | None:
    """What is left over in the most favourable states, if that is too much and no known phase has as much."""
    left_over = imbalance(amounts, mixture=is_composite)
    if not left_over.share:
        return None
    if not is_whole(amounts):
        slack = _NOMINAL_SLACK
    elif left_over.anion == "O" and left_over.charge <= -2:
        slack = _WHOLE_OXYGEN_SLACK
    else:
        slack = _WHOLE_SLACK
    if left_over.share <= slack or _has_precedent(amounts, left_over):
        return None
    return left_over


def _imbalance_from_typing(amounts: dict[str, float]) -> Imbalance | None:
    """What the usual states leave over, if the formula is like no phase but one typing error from an ordinary one.

    Metal-rich compounds can have almost any ratio, so MgAl22O4 and SrBi4Ti4O pass by their charges alone.
    """
    left_over = usual_imbalance(amounts)
    if left_over.share < _STRAINED_SHARE or table().lacks(amounts) or _is_real(amounts):
        return None
    if any(left_over.anion in host.amounts and len(host.amounts) > 1 for host in hosts(amounts, computed=True)):
        return None
    lacks_oxygen = amounts.get("O") == 1 and left_over.charge > 0 and len(amounts) > 2
    if (lacks_oxygen and _is_an_oxide_with_more(amounts)) or _has_a_digit_typed_twice(amounts):
        return left_over
    return None


def _has_a_digit_typed_twice(amounts: dict[str, float]) -> bool:
    """Whether it becomes a real phase when a count such as 22 is read as 2."""
    if not is_whole(amounts):
        return False
    doubled = [element for element, amount in amounts.items() if amount in _DOUBLED_DIGITS]
    return any(_is_real(amounts | {element: amounts[element] / 11}) for element in doubled)


def _has_known_analogue(amounts: dict[str, float], left_over: Imbalance) -> bool:
    """Whether it is a known phase but for like elements, as BaTi2Sb1.6Bi0.4O and Zr4Rh2O are.

    A whole element may be exchanged only in a metal-rich compound of three or more. How much of an anion an element can
    bind is its own property, and so are its binary compounds: Cs3O exists, but K3O does not.
    """
    if left_over.anion == "N" and left_over.charge < 0:
        return False  # an azide, which no firing gives
    members = list(end_members(amounts))
    main = members[0]
    is_solid_solution = len(main) < len(amounts)
    if is_solid_solution and any(_is_known_and_near_hull(member) for member in members):
        return True
    is_metal_rich = left_over.charge >= 0 and amounts.get("O", 0) <= _METAL_RICH_OXYGEN_SHARE * sum(amounts.values())
    if not is_metal_rich or len(main) < 3:
        return False
    analogues = list(with_one_element_exchanged(main))
    if is_solid_solution:
        analogues += [host.amounts for host in hosts(main) if left_over.anion in host.amounts]
    return any(_is_known_and_near_hull(analogue) for analogue in analogues)


def _is_known_and_near_hull(amounts: Mapping[str, float]) -> bool:
    """Whether it is a reported phase that is stable enough for a variant of it to exist too."""
    phase = table().find(amounts)
    return phase is not None and phase.known and phase.above_hull_ev < NEAR_HULL_EV and not is_artefact(phase)


def _is_an_oxide_with_more(amounts: dict[str, float]) -> bool:
    """Whether the cations are those of an ordinary oxide. One O beside another anion is common, as in LaPbBiS3O."""
    oxides = [amounts | {"O": round(1 + charge / 2)} for charge in usual_charge(amounts, "O") if charge > 0]
    is_listed = any(_is_real(oxide) for oxide in oxides)
    if not _SOFT_ANIONS.isdisjoint(amounts):
        return CHALCOGENS.isdisjoint(amounts) and is_listed
    is_listed_as_written = any(_is_real(oxide) and _is_in_lowest_terms(oxide) for oxide in oxides)
    if not is_listed_as_written and _is_filled_intermetallic(amounts):
        return False
    return len(amounts) > _MOST_SUBOXIDE_ELEMENTS or any(hosts(oxide, computed=True) for oxide in oxides)


def _is_in_lowest_terms(amounts: dict[str, float]) -> bool:
    """Nobody writes CoTi2O5 as Ti4Co2O10."""
    return not is_whole(amounts) or math.gcd(*map(round, amounts.values())) == 1


def _is_filled_intermetallic(amounts: dict[str, float]) -> bool:
    """Whether it is a known intermetallic compound of metals that dissolve oxygen, with some in its voids: Zr5Pt3O."""
    metals = {element: amount for element, amount in amounts.items() if element != "O"}
    dissolving = sum(amount for element, amount in metals.items() if element in _DISSOLVE_OXYGEN)
    if amounts["O"] >= INTERSTITIAL_SHARE * sum(amounts.values()) or 2 * dissolving < sum(metals.values()):
        return False
    return any(not _DISSOLVE_OXYGEN.issuperset(host.amounts) for host in hosts(metals))


def _is_real(amounts: Mapping[str, float]) -> bool:
    """Whether it is a listed phase that has been reported, or is computed to lie near the hull."""
    phase = table().find(amounts)
    return phase is not None and (phase.known or phase.above_hull_ev < NEAR_HULL_EV)


@lru_cache(maxsize=16384)
def is_artefact(phase: Phase) -> bool:
    """Whether it is a binary that is listed, but is not on any shelf.

    Some exist only under pressure (NaCl3), and some are hydrates whose hydrogen was not located (AlO3, BaO10).
    """
    amounts = phase.amounts
    if len(amounts) != 2:
        return False
    left_over = imbalance(amounts)
    if left_over.share <= _WHOLE_SLACK:
        return False
    is_alkali_halide = left_over.anion in ("F", "Cl") and not ALKALI.isdisjoint(amounts)
    is_beyond_ozonide = left_over.anion == "O" and amounts["O"] > _OZONIDE_OXYGEN_SHARE * sum(amounts.values())
    return is_alkali_halide or is_beyond_ozonide or phase.above_hull_ev > DOUBTFUL_EV


def _has_precedent(amounts: Mapping[str, float], left_over: Imbalance) -> bool:
    """Whether it is a listed phase, such as BaO2 or Cs11O3, or a solid solution of phases as far from neutral."""
    if table().lacks(amounts):
        return False
    listed = table().find(amounts)
    if listed and listed.known and not is_artefact(listed):
        return True
    if len(amounts) == 2 and is_whole(amounts):
        return False  # no solid solution

    phases = system(amounts)
    atoms = sum(amounts.values())
    wanted = phases.vector(amounts) / atoms
    anion = phases.elements.index(left_over.anion)
    is_candidate = table().known[phases.rows] & (table().above_hull_ev[phases.rows] < NEAR_HULL_EV)
    is_candidate &= abs(phases.fractions[anion] - wanted[anion]) < _SIMILAR_ANION_SHARE
    explained = np.zeros(len(wanted))  # the largest share that each element has in a phase as far from neutral
    for fractions in phases.fractions.T[is_candidate].tolist():
        composition = {element: share for element, share in zip(phases.elements, fractions, strict=True) if share}
        if abs(imbalance(composition).charge * atoms / left_over.charge - 1) < _SIMILAR_IMBALANCE:
            explained = np.maximum(explained, fractions)
    wanted[anion] = 0  # only the cations count
    needed_share = _EXPLAINED_SHARE_IF_WHOLE if is_whole(amounts) else _EXPLAINED_SHARE
    return bool(np.minimum(explained, wanted).sum() >= needed_share * wanted.sum())
