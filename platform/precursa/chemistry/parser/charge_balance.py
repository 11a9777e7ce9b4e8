"""A rough charge balance, for choosing between two readings of one text."""

from collections.abc import Mapping

from precursa.chemistry.elements import CHALCOGENS, HALOGENS, STATES
from precursa.knowledge.elements import element_class
from precursa.knowledge.files import numbers
from precursa.knowledge.thresholds import threshold

# The most electronegative first.
ANION_CHARGE = {element: int(charge) for element, charge in numbers("anion_charges.csv", "charge").items()}
# Limits on `charge_misfit`.
NEUTRAL = threshold("neutral_charge_misfit")
NEARLY_NEUTRAL = threshold("nearly_neutral_charge_misfit")
_THIOANION_CENTRES = element_class("thioanion_centres")
_LEAST_LIGANDS = threshold("oxoanion_least_ligands")


def charge_misfit(amounts: Mapping[str, float], *, in_air: bool) -> float:
    """The least charge that is left over, as a share of the anions' charge. It is infinite if there is no anion.

    Args:
        amounts: Moles of each element.
        in_air: Allow no oxidation state below those that survive firing in air.
    """
    negative = lowest = highest = 0.0
    is_cyanide = amounts.get("C") == amounts.get("N") and amounts.get("C", 0) > 2
    if is_cyanide:  # Prussian blue and its analogues, but not the carbonitride TiC0.5N0.5
        negative = amounts["C"]
    for element, amount in amounts.items():
        if is_cyanide and element in ("C", "N"):
            continue
        if _is_anion(element, amounts):
            negative -= amount * ANION_CHARGE[element]
            continue
        states = STATES[element].in_air + STATES[element].bottled
        lowest += amount * min(STATES[element].in_air if in_air else states)
        highest += amount * max(states)
    if not negative:
        return float("inf")
    return max(lowest - negative, negative - highest, 0) / negative


def _is_anion(element: str, amounts: Mapping[str, float]) -> bool:
    """The S of Y2O2S is an anion. That of BaSO4 is not, and nor is the P of FePS3."""
    if element == "O" or element in HALOGENS:
        return True
    if element not in ANION_CHARGE:
        return False
    ligands = amounts.get("O", 0)
    if element in _THIOANION_CENTRES:
        ligands += sum(amounts.get(chalcogen, 0) for chalcogen in CHALCOGENS)
    return ligands < _LEAST_LIGANDS * amounts[element]
