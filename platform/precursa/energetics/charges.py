"""Charge balance: how far a formula is from neutral in the most favourable oxidation states that solids show."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from precursa.chemistry.elements import CHALCOGENS, STATES
from precursa.knowledge.elements import element_class
from precursa.knowledge.files import numbers
from precursa.knowledge.thresholds import threshold

HARD_ANIONS = element_class("hard_anions")
INTERSTITIAL_SHARE = threshold("interstitial_anion_share")
_DOPANT_ANION_SHARE = threshold("dopant_anion_share")
_BASES = element_class("alkali_and_alkaline_earth_metals")
_STRONG_BASES = _BASES - {"Mg"}
_ZINTL_CATIONS = element_class("zintl_cations")
_GLASS_FORMERS = element_class("chalcogenide_glass_formers")
_CLUSTER_FORMERS = element_class("cluster_halide_formers")
_SALT_FORMERS = element_class("form_only_salts")
_STABILISE_CHAINS = element_class("stabilise_anion_chains")
_HEAVY_HALOGENS = element_class("halogens") - {"F"}


def _lowest_combined_state(element: str) -> float:
    """The lowest oxidation state other than that of the free element, if there is another."""
    states = STATES[element].ladder[::2]
    return states[1] if states[0] == 0 and len(states) > 1 else states[0]


# An element's states are those of oxidation_states.csv, except where this table gives another limit.
_EXTREMES = "extreme_oxidation_states.csv"
_LOWEST = {element: _lowest_combined_state(element) for element in STATES} | numbers(_EXTREMES, "lowest")
_HIGHEST = {element: states.ladder[-1] for element, states in STATES.items()} | numbers(_EXTREMES, "highest")
# Ferrates, permanganates and the like need an alkali or an alkaline earth.
_HIGHEST_WITHOUT_A_BASE = _HIGHEST | numbers(_EXTREMES, "highest_without_a_base")
_AS_ZINTL_ANION = numbers(_EXTREMES, "as_zintl_anion")
_LOWEST_IN_OXOANION = numbers(_EXTREMES, "lowest_in_oxoanion")
_RANGE_IN_ANY_OXIDE = {
    element: (_LOWEST_IN_OXOANION.get(element, lowest), _HIGHEST_WITHOUT_A_BASE[element])
    for element, lowest in _LOWEST.items()
}
_LOWEST_BOTTLED = {element: min(states.bottled, default=0) for element, states in STATES.items()}

# The most electronegative element cannot be a cation. The rows of this table are in order of precedence as the anion.
_HIGHEST_AS_ANION = numbers("anion_limits.csv", "highest_state")
_HIGHEST_WITHOUT_CHAINS = _HIGHEST_AS_ANION | numbers("anion_limits.csv", "highest_without_chains")
_OXYGEN_THEN_OTHER_ANIONS = ("O", *_HIGHEST_AS_ANION)


class Imbalance(NamedTuple):
    """The charge that a formula cannot balance."""

    anion: str  # the most electronegative element
    charge: float  # left over per formula unit at best: negative with too much of the anion, positive with too little
    share: float  # of the larger of the positive and the negative charge


BALANCED = Imbalance("", 0.0, 0.0)


def imbalance(amounts: Mapping[str, float], *, mixture: bool = False) -> Imbalance:
    """The least charge left over with any oxidation states that solids show. An alloy is always balanced.

    Args:
        amounts: The atoms of each element in a formula unit.
        mixture: Whether the solid may hold free metal, as a cermet does.
    """
    atoms = sum(amounts.values())
    if amounts.get("O", 0) > INTERSTITIAL_SHARE * atoms:
        if _balances_as_any_oxide(amounts):
            return BALANCED
        anion, is_metallic = "O", False
    else:
        anion = _main_anion(amounts, atoms)
        if not anion or len(amounts) == 1:
            return BALANCED
        is_metallic = sum([amounts.get(each, 0) for each in HARD_ANIONS]) < INTERSTITIAL_SHARE * atoms

    is_salt = anion not in HARD_ANIONS and _SALT_FORMERS.issuperset(amounts.keys() - {anion})
    is_phosphate = anion == "O" and _is_phosphate(amounts)
    lowest, highest = _state_limits(tuple(amounts), anion, is_metallic and not is_salt, is_phosphate)
    least_charge = most_charge = 0.0
    for amount, low, high in zip(amounts.values(), lowest, highest, strict=True):
        least_charge += amount * low
        most_charge += amount * high

    if most_charge < 0:
        return _left_over(anion, most_charge, amounts, highest)
    may_be_metal_rich = mixture or not (anion in HARD_ANIONS or anion in CHALCOGENS or (is_salt and anion == "N"))
    if least_charge > 0 and not may_be_metal_rich:
        return _left_over(anion, least_charge, amounts, lowest)
    return BALANCED


def usual_anion(amounts: Mapping[str, float]) -> str:
    """Oxygen if there is any, else the most electronegative element. An alloy has the empty string."""
    for element in _OXYGEN_THEN_OTHER_ANIONS:
        if element in amounts:
            return element
    return ""


def usual_imbalance(amounts: Mapping[str, float]) -> Imbalance:
    """The least charge left over with a simple anion, and cations in states that keep in a bottle or in air."""
    anion = usual_anion(amounts)
    if not anion or len(amounts) == 1:
        return BALANCED
    anion_charge = -amounts[anion] * simple_ion_charge(anion)
    least_charge = bottled_charge(amounts, anion)
    if least_charge > 0:
        return Imbalance(anion, least_charge, least_charge / (least_charge + anion_charge))
    _, most_charge = usual_charge(amounts, anion)
    if most_charge < 0:
        return Imbalance(anion, most_charge, -most_charge / anion_charge)
    return BALANCED


def simple_ion_charge(anion: str) -> float:
    """The charge of an element's simple anion, such as -2 for sulfur."""
    return STATES[anion].ladder[0]


def usual_charge(amounts: Mapping[str, float], anion: str) -> tuple[float, float]:
    """The least and the most charge left over with each cation as it is in air, and `anion` as a simple ion."""
    least, most = [], []
    for element, amount in amounts.items():
        states = (simple_ion_charge(anion),) if element == anion else STATES[element].in_air
        least.append(amount * states[0])
        most.append(amount * states[-1])
    return sum(least), sum(most)


def bottled_charge(amounts: Mapping[str, float], anion: str) -> float:
    """The charge left over with each cation in the lowest state that keeps in a bottle."""
    ion = simple_ion_charge(anion)
    return sum([amount * (ion if each == anion else _LOWEST_BOTTLED[each]) for each, amount in amounts.items()])


def _main_anion(amounts: Mapping[str, float], atoms: float) -> str:
    """The most electronegative element that is more than a dopant. An alloy has the empty string."""
    for element in _HIGHEST_AS_ANION:
        if element in amounts and amounts[element] > _DOPANT_ANION_SHARE * atoms:
            return element
    return ""


def _balances_as_any_oxide(amounts: Mapping[str, float]) -> bool:
    """Whether it balances with states that the elements can have in any oxide. This settles most targets quickly."""
    least_charge = most_charge = 0.0
    for element, amount in amounts.items():
        low, high = _RANGE_IN_ANY_OXIDE[element]
        least_charge += amount * low
        most_charge += amount * high
    return least_charge <= 0 <= most_charge


def _is_phosphate(amounts: Mapping[str, float]) -> bool:
    """Whether the others are too few to bind the oxygen, so that P is no anion. With H it may be a phosphite."""
    if "P" not in amounts or "H" in amounts:
        return False
    return sum(amount * _HIGHEST[each] for each, amount in amounts.items() if each != "P") < 0


def _left_over(anion: str, charge: float, amounts: Mapping[str, float], states: Sequence[float]) -> Imbalance:
    both_signs = sum(abs(amount * state) for amount, state in zip(amounts.values(), states, strict=True))
    return Imbalance(anion, charge, 2 * abs(charge) / (both_signs + abs(charge)))


@lru_cache(maxsize=16384)
def _state_limits(
    elements: tuple[str, ...], anion: str, is_metallic: bool, is_phosphate: bool
) -> tuple[list[float], list[float]]:
    """The lowest and the highest oxidation state that each element can have beside the others."""
    return _lowest_states(elements, anion, is_metallic, is_phosphate), _highest_states(elements, anion)


def _lowest_states(elements: tuple[str, ...], anion: str, is_metallic: bool, is_phosphate: bool) -> list[float]:
    has_neutral_metals = is_metallic and (anion not in HARD_ANIONS or _STRONG_BASES.isdisjoint(elements))
    has_zintl_cation = not _ZINTL_CATIONS.isdisjoint(elements)
    is_borate = anion == "O" and not is_metallic
    states = []
    for element in elements:
        state = _LOWEST[element]
        if is_phosphate and element == "P":
            state = _LOWEST_IN_OXOANION["P"]
        if has_neutral_metals and element not in _BASES:
            state = min(state, 0)
        if has_zintl_cation:
            state = _AS_ZINTL_ANION.get(element, state)
        if is_borate and element == "B":
            state = _LOWEST_IN_OXOANION["B"]
        if anion in _HEAVY_HALOGENS and element in _CLUSTER_FORMERS:
            state = min(state, 1)
        states.append(state)
    return states


def _highest_states(elements: tuple[str, ...], anion: str) -> list[float]:
    highest = _HIGHEST_WITHOUT_A_BASE if _BASES.isdisjoint(elements) else _HIGHEST
    states = [highest[element] for element in elements]
    is_glass = anion in CHALCOGENS and _GLASS_FORMERS.issuperset(elements)
    if not is_glass:
        as_anion = _HIGHEST_WITHOUT_CHAINS if _STABILISE_CHAINS.isdisjoint(elements) else _HIGHEST_AS_ANION
        states[elements.index(anion)] = as_anion[anion]
    return states
