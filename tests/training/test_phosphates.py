import pytest

from precursa import parse_formula
from precursa.chemistry.reagents.catalogue import ordinary_reagents
from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.recipe import Recipe, ordered
from precursa.model.config import PRESETS
from precursa.training.fit import prepare
from precursa.training.phosphates import phosphate_examples


def recipe(target, reagents):
    return Recipe(parse_formula(target), ordered(map(reagent, reagents.split())), source="kononova")


GLASS = recipe("BaZn(PO3)4", "BaO ZnO P2O5")


def test_only_a_plain_phosphate_is_weighed_as_ammonium_phosphate():
    recipes = [
        recipe("Li3PS3O", "Li2S P2S5 P2O5"),
        GLASS,
        recipe("TiPO4", "Ti TiO2 P2O5"),
        recipe("BaTiO3", "BaO TiO2"),
    ]
    examples = list(phosphate_examples(recipes, dict.fromkeys(ordinary_reagents(), 1)))
    assert examples == [(1, recipe("BaZn(PO3)4", "BaCO3 ZnO NH4H2PO4"))]


def test_the_two_routes_share_the_rows_weight():
    prepared = prepare([GLASS, recipe("BaTiO3", "BaCO3 TiO2")], [], PRESETS["bundled"].updated({"neighbours": 0}))
    assert prepared.arrays.train["weight"] == pytest.approx([0.2, 1, 0.8])
