import pytest

from precursa.chemistry.parser import parse_formula
from precursa.chemistry.reagents.catalogue import ordinary_reagents
from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.recipe import Recipe, ordered
from precursa.training.reduced_oxides import reduced_oxide_examples


@pytest.mark.parametrize(
    ("target", "reported", "expected"),
    [
        ("LaTiO3", "La2O3 TiO2", {"La2O3 Ti2O3", "La2O3 Ti TiO2"}),
        ("Na0.5WO3", "Na2CO3 WO3", {"Na2CO3 WO2 WO3", "Na2CO3 W WO3"}),
        ("SrTiO3", "SrCO3 TiO2", set()),
        ("Sr0.99La0.01TiO3", "SrCO3 La2O3 TiO2", set()),
        ("LiFePO4", "Li2CO3 Fe2O3 NH4H2PO4", {"FeO Li2CO3 NH4H2PO4", "Fe Fe2O3 Li2CO3 NH4H2PO4"}),
        ("TiS2", "Ti S", set()),
    ],
)
def test_only_reduced_oxides_get_examples(target, reported, expected):
    recipe = Recipe(parse_formula(target), ordered(map(reagent, reported.split())))
    examples = reduced_oxide_examples([recipe], dict.fromkeys(ordinary_reagents(), 0))
    assert {" ".join(sorted(map(str, example.precursors))) for _, example in examples} == expected


def test_cerium_vanadate_is_not_a_reduced_oxide():
    recipe = Recipe(parse_formula("CeVO4"), ordered(map(reagent, ["CeO2", "V2O5"])))
    assert list(reduced_oxide_examples([recipe], dict.fromkeys(ordinary_reagents(), 1))) == []
