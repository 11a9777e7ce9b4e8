"""Which elements a firing loses. All of this is model-labelled."""

from precursa.chemistry.elements import ALKALI, number_table

# Free metals that leave an open vessel, and those that leave an alloy too.
VOLATILE_METALS = ALKALI | {"Mg", "Ca", "Sr", "Ba", "Eu", "Yb", "Zn", "Cd"}
LOST_FROM_ALLOYS = VOLATILE_METALS | {"Hg", "Tl", "Sb", "Bi", "Pb"}
# What an ordinary ceramic loses, so that its pellets are buried in powder; and what any oxide may be left short of.
LOST_FROM_CERAMICS = ALKALI | {"Pb", "Bi"}
LOST_FROM_OXIDES = LOST_FROM_CERAMICS | {"Tl", "Hg", "Zn", "Cd"}

# The temperature from which a firing of some hours loses the element, from an oxide and from the rest.
OXIDE_ONSET_C = number_table(
    "Li 800 Na 850 K 800 Rb 700 Cs 700 Pb 780 Bi 780 Tl 600 Hg 400 Cd 850 Zn 1150 Mo 900 Te 750 Sb 1000 B 1000 "
    "P 1200 Ru 1000 Re 500 Os 400 Ge 1250 Ga 1400 In 1350 Ba 1550"
)
OTHER_ONSET_C = number_table(
    "S 400 Se 450 Te 550 P 400 As 500 Sb 550 Hg 200 Zn 500 Cd 450 Mg 600 Li 650 Na 500 K 400 Ca 800 Sr 750 Yb 600 "
    "Eu 700 Sm 900 Mn 1100 Al 1250"
)
