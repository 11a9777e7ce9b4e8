"""What charge balance says about an oxide, measured against the oxidation states that survive firing in air."""

from collections.abc import Mapping
from typing import NamedTuple

from precursa.chemistry.elements import ALKALI, BASIC_METALS, HALOGENS, STATES
from precursa.chemistry.formula import TRACE_PER_ATOM, Formula
from precursa.knowledge.elements import element_class
from precursa.knowledge.files import numbers

NETWORK_FORMERS = element_class("network_formers")
REDUCIBLE = element_class("reducible")

# Each element that can be an anion beside oxygen instead of the centre of an oxoanion, the readiest first.
_AS_ANION = numbers("anions_in_oxides.csv", "charge")
_LEAST_PER_OXYGEN = numbers("anions_in_oxides.csv", "least_per_oxygen")
_STABILISE_CERIUM_III = element_class("stabilise_cerium_iii")
_OXIDISED_BEFORE_RARE_EARTHS = element_class("need_oxygen_above_two")
_IN_AIR = {element: (states.in_air[0], states.in_air[-1]) for element, states in STATES.items()}
_DEPEND_ON_THE_HOST = frozenset({"Cr", "Mn", "Pr", "Tb", "Ce"})
_NO_ANIONS = frozenset[str]()


class Charges(NamedTuple):
    anions: frozenset[str]  # the elements read as anions, oxygen aside
    deficit: float  # positive charge left over with every cation at its lowest state in air
    surplus: float  # negative charge left over with every cation at its highest
    free_carbon: bool  # too little oxygen for its carbon to be carbonate, as in LiFePO4/C
    amounts: Mapping[str, float]  # as they were counted: without free carbon, or a dopant of unknown amount

    @property
    def reducible(self) -> dict[str, float]:
        """The cations that have a lower state, each with its lowest state in air."""
        ions = [element for element in self.amounts if element in REDUCIBLE and element not in self.anions]
        return {element: states_in_air(element, self.amounts)[0] for element in ions}


def balance_charges(oxide: Formula) -> Charges:
    """Read each element that could be either as a cation or an anion, whichever comes closer to neutral."""
    amounts = _without_unknown_dopants(oxide) if oxide.unknown else oxide.amounts
    free_carbon = "C" in oxide.amounts and ("C" not in amounts or _has_free_carbon(amounts))
    if free_carbon:
        amounts = {element: amount for element, amount in amounts.items() if element != "C"}

    lowest = highest = 0.0
    for element, amount in amounts.items():
        low, high = states_in_air(element, amounts) if element in _DEPEND_ON_THE_HOST else _IN_AIR[element]
        lowest += amount * low
        highest += amount * high
    anions = frozenset("F") if "F" in amounts else _NO_ANIONS
    best = Charges(anions, lowest, -highest, free_carbon, amounts)
    if _AS_ANION.keys().isdisjoint(amounts):
        return best

    for element, charge in _AS_ANION.items():
        if amounts.get(element, 0) > _LEAST_PER_OXYGEN[element] * amounts["O"]:
            low, high = _IN_AIR[element]
            lowest += amounts[element] * (charge - low)
            highest += amounts[element] * (charge - high)
            anions |= {element}
            if max(lowest, -highest, 0) < max(best.deficit, best.surplus, 0) - 1e-12:
                best = Charges(anions, lowest, -highest, free_carbon, amounts)
    return best


def states_in_air(element: str, amounts: Mapping[str, float]) -> tuple[float, float]:
    """The lowest and the highest mean state that the element is sure to keep when this oxide is fired in air."""
    if element == "Cr" and len(amounts) > 2 and amounts.keys() - BASIC_METALS == {"Cr", "O"}:
        return 5, 6  # NaCrO2 burns to Na2CrO4
    if element == "Mn" and amounts.get("Li", 0) >= 0.9 * amounts["Mn"] and NETWORK_FORMERS.isdisjoint(amounts):
        return 3.8, 4  # as in Li2MnO3
    if element == "Mn" and amounts.get("Ba", 0) + amounts.get("Sr", 0) >= 0.45 * amounts["Mn"]:
        return 3, 4  # so that NdBaMn2O5 is seen to be reduced
    if element in ("Pr", "Tb") and not _OXIDISED_BEFORE_RARE_EARTHS.isdisjoint(amounts):
        return 3, 3  # as in PrNiO3
    if element == "Ce" and not _STABILISE_CERIUM_III.isdisjoint(amounts):
        return 3, 4
    return _IN_AIR[element]


def _without_unknown_dopants(oxide: Formula) -> dict[str, float]:
    """A dopant's nominal amount says nothing about the host's charges. But the x of LixFePO4 runs up to one."""
    amounts = dict(oxide.amounts)
    trace = 2 * TRACE_PER_ATOM * sum(amounts.values())
    is_alkali_phosphate = "P" in amounts and ALKALI.isdisjoint(amounts.keys() - oxide.unknown)
    for element in oxide.unknown - {"O"}:
        if element in ALKALI and is_alkali_phosphate:
            amounts[element] = max(amounts[element], 1)
        elif element not in HALOGENS and element != "N" and amounts[element] < trace:
            del amounts[element]
    return amounts


def _has_free_carbon(amounts: Mapping[str, float]) -> bool:
    """Whether phosphate and silicate leave too little oxygen for the carbon to be bound."""
    return amounts["O"] < 2 * amounts["C"] + 3.5 * amounts.get("P", 0) + 3 * amounts.get("Si", 0)
