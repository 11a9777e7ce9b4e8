"""How far a formula is from neutral with its elements in the most obliging states that solids show. Model-labelled."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from precursa.chemistry.elements import ALKALI, CHALCOGENS, HALOGENS, RARE_EARTHS, STATES, number_table

HARD_ANIONS = HALOGENS | {"O"}
_S_BLOCK = ALKALI | {"Mg", "Ca", "Sr", "Ba", "Ra"}
_ELECTROPOSITIVE = _S_BLOCK | RARE_EARTHS | {"Th", "U"}
_GLASS_FORMERS = CHALCOGENS | frozenset("B C Si P Ge As Sb Ga In Sn Tl Pb Bi Ag I".split())
# Each element's states run between the ends of its ladder, but for these.
_HIGHEST = {element: states.ladder[-1] for element, states in STATES.items()}
_HIGHEST |= number_table("O -2 Fe 6 Co 4.5 Ru 7 Rh 5 Pt 6 Ir 7 Br 7 Np 7 Pu 7 Am 6 Kr 2 Xe 8")
_LOWEST = {element: states.ladder[0] or states.ladder[:3][-1] for element, states in STATES.items()}
_LOWEST |= number_table(
    "Ni 1 Co 1 Ru 2 Rh 2 Ir 3 Re 3 Mo 2 W 3 Ta 3 Tm 2 In 1 Ga 2 Si 2 Ge 2 Sb 3 Ag 0 Au -1 Pt 0 Pd 0 Xe 2"
)
# Ferrates, permanganates and the like need an alkali or an alkaline earth.
_WITHOUT_A_BASE = _HIGHEST | number_table("Fe 4 Mn 4 Co 4 Ag 2 Rh 4 Pt 4")
_IN_ANY_OXIDE = {each: (low, _WITHOUT_A_BASE[each]) for each, low in (_LOWEST | {"P": 4}).items()}
_CLUSTERED = RARE_EARTHS | set("Zr Hf Nb Ta Mo W Bi".split())  # near +1 in subhalides such as ZrCl and Bi6Cl7
# Beside an electropositive metal these can be anions, as in Ca3SnO.
_AS_ZINTL = number_table("B -3 Si -4 Ge -4 Sn -4 Pb -4 Sb -3 Bi -3 Pt -2")
# The most electronegative element cannot be a cation. These are its highest mean states, as in Na2S5, SrN2 and CaH2.
_AS_LEADING_ANION = number_table("F -1 O -2 Cl -1 N -1 Br -1 I -0.5 S -0.4 Se -0.4 Te -0.3 C 4 P 5 As 5 H -1")
# Only beside an alkali or an alkaline earth do anions chain up so far. Beside others they are as in FeS2 and GaN.
_WITHOUT_CHAINS = number_table("N -3 S -1 Se -1")
_SALT_FORMERS = ALKALI | set("Be Mg Al Ga Si Zn Cd".split())  # alone, they form no metal-rich nitride or sulfide
_BOTTLED = {element: min(states.bottled, default=0) for element, states in STATES.items()}
_TRACE = 0.05  # an anion with a smaller share of the atoms is a dopant
INTERSTITIAL = 0.18  # with a smaller share of oxygen and halogens a solid may be a metal, as Ti4Ni2O is


class Imbalance(NamedTuple):
    anion: str  # the most electronegative element
    charge: float  # left over per formula unit at best: negative with too much of the anion, positive with too little
    share: float  # of the larger of the positive and the negative charge


BALANCED = Imbalance("", 0.0, 0.0)


def imbalance(amounts: Mapping[str, float], *, mixture: bool = False) -> Imbalance:
    """A `mixture` may hold free metal, as a cermet does. An alloy is always balanced."""
    atoms = sum(amounts.values())
    if amounts.get("O", 0) > INTERSTITIAL * atoms:
        if _charges_span_zero(amounts):
            return BALANCED
        anion, metallic = "O", False
    else:
        anion = next((each for each in _AS_LEADING_ANION if amounts.get(each, 0) > _TRACE * atoms), "")
        metallic = sum(amounts.get(each, 0) for each in HARD_ANIONS) < INTERSTITIAL * atoms
        if not anion or len(amounts) == 1:
            return BALANCED
    salt = anion not in HARD_ANIONS and all(each == anion or each in _SALT_FORMERS for each in amounts)
    is_phosphate = anion == "O" and "P" in amounts and _leaves_oxygen_to_phosphorus(amounts)
    lowest, highest = _states(tuple(amounts), anion, metallic and not salt, is_phosphate)
    high = low = 0.0
    for amount, bottom, top in zip(amounts.values(), lowest, highest, strict=True):
        low += amount * bottom
        high += amount * top
    if high < 0:
        return _left_over(anion, high, amounts, highest)
    if low > 0 and not mixture and (anion in HARD_ANIONS or anion in CHALCOGENS or (salt and anion == "N")):
        return _left_over(anion, low, amounts, lowest)
    return BALANCED


def _charges_span_zero(oxide: Mapping[str, float]) -> bool:
    """With the states that each element can have in any oxide, whatever is beside it. Most oxides need no more."""
    high = low = 0.0
    for element, amount in oxide.items():
        bottom, top = _IN_ANY_OXIDE[element]
        low += amount * bottom
        high += amount * top
    return low <= 0 <= high


def usual_imbalance(amounts: Mapping[str, float]) -> Imbalance:
    """The same with only the states that keep in a bottle or in air, and a simple anion."""
    anion = next((each for each in ("O", *_AS_LEADING_ANION) if each in amounts), "")
    if not anion or len(amounts) == 1:
        return BALANCED
    negative = -amounts[anion] * STATES[anion].ladder[0]
    if (low := bottled_charge(amounts, anion)) > 0:
        return Imbalance(anion, low, low / (low + negative))
    high = usual_charge(amounts, anion)[1]
    return Imbalance(anion, high, -high / negative) if high < 0 else BALANCED


def _leaves_oxygen_to_phosphorus(amounts: Mapping[str, float]) -> bool:
    """Whether the others are too few to bind the oxygen, so that P is no anion. With H it may be a phosphite."""
    others = sum(amount * _HIGHEST[each] for each, amount in amounts.items() if each != "P")
    return others < 0 and "H" not in amounts


def usual_charge(amounts: Mapping[str, float], anion: str) -> tuple[float, float]:
    """The least and the most charge left over with each cation as it is in air, and `anion` as a simple ion."""
    states = {each: STATES[each].in_air for each in amounts} | {anion: STATES[anion].ladder[:1]}
    low, high = (sum(amount * states[each][end] for each, amount in amounts.items()) for end in (0, -1))
    return low, high


def bottled_charge(amounts: Mapping[str, float], anion: str) -> float:
    """The charge left over with each cation in the lowest state that keeps in a bottle."""
    ion = STATES[anion].ladder[0]
    return sum([amount * (ion if each == anion else _BOTTLED[each]) for each, amount in amounts.items()])


def _left_over(anion: str, charge: float, amounts: Mapping[str, float], states: list[float]) -> Imbalance:
    both = sum(abs(amount * state) for amount, state in zip(amounts.values(), states, strict=True))
    return Imbalance(anion, charge, 2 * abs(charge) / (both + abs(charge)))


@lru_cache(maxsize=16384)
def _states(
    elements: tuple[str, ...], anion: str, metallic: bool, is_phosphate: bool
) -> tuple[list[float], list[float]]:
    lowest = [4 if is_phosphate and element == "P" else _LOWEST[element] for element in elements]
    if metallic and (anion not in HARD_ANIONS or (_S_BLOCK - {"Mg"}).isdisjoint(elements)):
        lowest = [state if each in _S_BLOCK else min(state, 0) for each, state in zip(elements, lowest, strict=True)]
    if not _ELECTROPOSITIVE.isdisjoint(elements):
        lowest = [_AS_ZINTL.get(element, state) for element, state in zip(elements, lowest, strict=True)]
    if anion == "O" and not metallic:
        lowest = [3 if each == "B" else state for each, state in zip(elements, lowest, strict=True)]  # a borate
    if anion in ("Cl", "Br", "I"):
        lowest = [min(state, 1) if each in _CLUSTERED else state for each, state in zip(elements, lowest, strict=True)]
    highest = [(_WITHOUT_A_BASE if _S_BLOCK.isdisjoint(elements) else _HIGHEST)[element] for element in elements]
    if not (anion in CHALCOGENS and _GLASS_FORMERS.issuperset(elements)):  # such a glass takes any amount of selenium
        chained = anion not in _WITHOUT_CHAINS or not (_S_BLOCK | {"H", "C"}).isdisjoint(elements)
        highest[elements.index(anion)] = (_AS_LEADING_ANION if chained else _WITHOUT_CHAINS)[anion]
    return lowest, highest
