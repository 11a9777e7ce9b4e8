"""Which elements a firing loses."""

from precursa.knowledge.elements import element_class
from precursa.knowledge.files import numbers

VOLATILE_METALS = element_class("volatile_metals")
LOST_FROM_ALLOYS = element_class("lost_from_alloys")
LOST_FROM_CERAMICS = element_class("lost_from_ceramics")
LOST_FROM_OXIDES = element_class("lost_from_oxides")

# The temperature from which a firing of some hours loses the element, from an oxide and from the rest.
OXIDE_ONSET_C = numbers("evaporation.csv", "from_oxides_c")
OTHER_ONSET_C = numbers("evaporation.csv", "from_other_solids_c")
