import json

import pytest

from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.recipe import Recipe, ordered
from precursa.features.families import Families


def recipe(target, precursors=""):
    return Recipe(parse_target(target), ordered(map(reagent, precursors.split())))


CATHODES = Families.of(
    [
        recipe("NaFe0.5Mn0.5O2", "Na2CO3 FeOOH MnCO3"),
        recipe("NaNi0.5Mn0.5O2", "Na2CO3 NiO MnCO3"),
        recipe("Na0.67MnO2", "Na2CO3 MnCO3"),
        recipe("Na0.67Co0.9Ti0.1O2", "Na2CO3 Co3O4 TiO2"),
        recipe("Na0.67Mn0.99Y0.01O2", "Na2CO3 MnCO3 Y2O3"),
        recipe("LiCoO2", "LiOH Co3O4"),
        recipe("LiMn2O4", "LiOH MnCO3"),
        recipe("LiMnPO4", "LiOH MnCO3 NH4H2PO4"),
    ]
)


@pytest.mark.parametrize(
    "target", "NaFeO2 NaCoO2 LiNi0.8Co0.1Mn0.1O2 Na0.7Mn0.9Mg0.1O2 LiNi0.5Mn1.5O4 LiFePO4 NaMnO1.95F0.05".split()
)
def test_like_compounds_are_in_a_groups_families(target):
    assert CATHODES.includes(parse_target(target))


@pytest.mark.parametrize(
    "target",
    """Y3Fe5O12 YMnO3 NiFe2O4 MnCo2O4 Fe3O4 BaFe12O19 LaMnO3 BiFeO3 CoTiO3 Na2Ti3O7 NaNbO3 Na0.5Bi0.5TiO3 Li2TiO3
    LiAlO2 FePO4 Mn2P2O7 Li3PO4 Li7La3Zr2O12 NaFeS2 NaMnF3 LiFeAs FeNi C3N4 KFeO2""".split(),
)
def test_sharing_elements_is_not_enough(target):
    assert not CATHODES.includes(parse_target(target))


def test_a_reagent_reaches_other_families_once_it_is_used_in_three_systems():
    layered, phosphate = parse_target("NaFeO2"), parse_target("LiFePO4")
    assert CATHODES.may_offer(reagent("FeOOH"), layered)
    assert not CATHODES.may_offer(reagent("FeOOH"), phosphate)
    assert CATHODES.may_offer(reagent("Na2CO3"), phosphate)


def test_repeating_one_recipe_earns_no_reach():
    once, often = (Families.of([recipe("NaFeO2", "Na2CO3 FeOOH")] * count) for count in (1, 50))
    assert once == often


def test_more_systems_reach_further():
    target = parse_target("Na0.44MnO2")
    layered = [recipe(f"NaMn0.9{metal}0.1O2") for metal in ("Fe", "Co", "Ni", "Cu")]
    assert [Families.of(layered[:count]).includes(target) for count in (1, 4)] == [False, True]


def test_families_are_stored_whole_and_joining_them_again_changes_nothing():
    vocabulary = sorted({each for family in CATHODES.members for each in family.reagents}, key=str)
    assert Families.from_json(json.loads(json.dumps(CATHODES.to_json(vocabulary))), vocabulary) == CATHODES
    assert CATHODES.joined(CATHODES) == CATHODES


def test_stored_families_keep_their_meaning():
    """Never change this record: it stands for what users have stored."""
    stored = {
        "members": [["O", [0.1, 0.15, 0.05, 0.2, 0, 0.25, 0, 0.05, 0, 0, 0, 0, 0.2, 0, 0], 1, [1]]],
        "largest_shares": {"O": {"Na": 0.1, "Ba": 0.15, "La": 0.05, "Fe": 0.2, "Ti": 0.25, "W": 0.05, "P": 0.2}},
        "habits": [0],
        "is_pooled": False,
    }
    families = Families.from_json(stored, [reagent("BaO2"), reagent("FeOOH")])
    assert families.habits == {reagent("BaO2")}
    assert families.may_offer(reagent("FeOOH"), parse_target("Na2Ba3LaFe4Ti5WP4O35"))
    assert not families.includes(parse_target("BaTiO3"))
