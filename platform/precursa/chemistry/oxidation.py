"""What charge balance says about an oxide, measured against the oxidation states that survive firing in air."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from precursa.chemistry.elements import ALKALI, BASIC_METALS, HALOGENS, STATES
from precursa.chemistry.formula import TRACE_PER_ATOM, Formula

# The groups here are model-labelled.
# Oxoanions of these hold their neighbours in low states, and their formulas are written with exact oxygen.
NETWORK_FORMERS = frozenset({"P", "Si", "B"})

REDUCIBLE = frozenset("Ti V Cr Mn Fe Co Ni Cu Nb Mo Ru Sn Sb Ce Eu W Re U".split())
# Each element that can be an anion beside oxygen instead of the centre of an oxoanion, the readiest first.
_AS_ANION = {"Cl": -1, "N": -3, "Br": -1, "I": -1, "S": -2, "Se": -2, "H": -1, "Te": -2, "P": -3, "As": -3, "Sb": -3}
# Ce3+ is stable in air beside these (CePO4), though the computed energies say otherwise.
_HOLD_CE3 = {"P", "V", "Nb", "Ta", "Mo", "W"}


@dataclass(frozen=True, slots=True)
class Charges:
    anions: frozenset[str]  # the elements read as anions, oxygen aside
    reducible: dict[str, float]  # the cations that have a lower state, each with its lowest state in air
    deficit: float  # positive charge left over with every cation at its lowest state in air
    surplus: float  # negative charge left over with every cation at its highest
    free_carbon: bool  # too little oxygen for its carbon to be carbonate, as in LiFePO4/C
    amounts: dict[str, float]  # as they were counted: without free carbon, or a dopant of unknown amount


@lru_cache(maxsize=1024)
def balance_charges(oxide: Formula) -> Charges:
    """Read each element that could be either as a cation or an anion, whichever comes closer to neutral."""
    amounts = dict(oxide.amounts)
    for element in oxide.unknown - {"O"}:
        if element in ALKALI and "P" in amounts and ALKALI.isdisjoint(amounts.keys() - oxide.unknown):
            amounts[element] = max(amounts[element], 1)  # the x of LixFePO4 runs up to one
        elif element not in HALOGENS | {"N"} and amounts[element] < 2 * TRACE_PER_ATOM * sum(oxide.amounts.values()):
            amounts[element] = 0  # a dopant's nominal amount says nothing about the host's charges
    if "C" in amounts and amounts["O"] < 2 * amounts["C"] + 3.5 * amounts.get("P", 0) + 3 * amounts.get("Si", 0):
        amounts["C"] = 0
    states = {element: states_in_air(element, amounts) for element in amounts}
    # A trace moves the balance too little to tell, and is a cation unless it is a usual dopant of oxygen sites.
    either = [
        element
        for element in _AS_ANION
        if amounts.get(element, 0) > (0 if element in HALOGENS | {"N"} else 0.05 * amounts["O"])
    ]
    readings, counted = [], {element: amount for element, amount in amounts.items() if amount}
    for count in range(len(either) + 1):
        anions = {element: (_AS_ANION[element],) * 2 for element in either[:count]}
        read = states | anions
        low, high = (sum(amount * read[element][end] for element, amount in amounts.items()) for end in (0, 1))
        ions = {element: read[element][0] for element in amounts if element in REDUCIBLE and amounts[element]}
        reducible = {element: state for element, state in ions.items() if state > 0}
        negative = frozenset(anions.keys() | ({"F"} & amounts.keys()))
        readings.append(Charges(negative, reducible, low, -high, amounts.get("C") == 0, counted))
    return min(readings, key=lambda charges: max(charges.deficit, charges.surplus, 0))


def states_in_air(element: str, amounts: Mapping[str, float]) -> tuple[float, float]:
    """The lowest and the highest mean state that the element is sure to keep when this oxide is fired in air."""
    if element == "Cr" and amounts.keys() - BASIC_METALS == {"Cr", "O"} and len(amounts) > 2:
        return 5, 6  # NaCrO2 burns to Na2CrO4
    if element == "Mn" and amounts.get("Li", 0) >= 0.9 * amounts["Mn"] and NETWORK_FORMERS.isdisjoint(amounts):
        return 3.8, 4  # as in Li2MnO3
    if element == "Mn" and amounts.get("Ba", 0) + amounts.get("Sr", 0) >= 0.45 * amounts["Mn"]:
        return 3, 4  # so that NdBaMn2O5 is seen to be reduced
    if element in ("Pr", "Tb") and ("Ni" in amounts or "Cu" in amounts):
        return 3, 3  # these are oxidised first, as in PrNiO3
    if element == "Ce" and not _HOLD_CE3.isdisjoint(amounts):
        return 3, 4
    return STATES[element].in_air[0], STATES[element].in_air[-1]
