"""Which elements a firing loses. Lids, powder beds, sealed tubes, excess and advice all follow from one table."""

from collections.abc import Iterable

from precursa.chemistry.elements import NON_METALS
from precursa.knowledge.files import numbers
from precursa.knowledge.thresholds import threshold

# The temperature from which a firing of some hours loses the element, from an oxide and from the rest.
OXIDE_ONSET_C = numbers("evaporation.csv", "from_oxides_c")
OTHER_ONSET_C = numbers("evaporation.csv", "from_other_solids_c")


def lost_from_an_oxide(elements: Iterable[str], temperature_c: float) -> list[str]:
    """Those of the elements that an oxide loses at that temperature."""
    return [element for element in elements if element in OXIDE_ONSET_C and OXIDE_ONSET_C[element] <= temperature_c]


def _metals_lost_from_an_alloy(temperature_c: float) -> frozenset[str]:
    return frozenset(element for element, onset_c in OTHER_ONSET_C.items() if onset_c <= temperature_c) - NON_METALS


# For the choices that are made before a temperature is.
LOST_FROM_OXIDES = frozenset(lost_from_an_oxide(OXIDE_ONSET_C, threshold("any_oxide_firing_reaches_c"))) - NON_METALS
LOST_FROM_ALLOYS = _metals_lost_from_an_alloy(threshold("any_annealing_reaches_c"))
LOST_IN_THE_ARC = _metals_lost_from_an_alloy(threshold("lost_in_the_arc_up_to_c"))
