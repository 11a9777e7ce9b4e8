import random

import numpy as np
import pytest
from matminer.featurizers.composition import ElementProperty
from pymatgen.core import Composition

from precursa.chemistry.elements import SYMBOLS
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_formula
from precursa.features.compositions import Compositions
from precursa.features.magpie import fractions, magpie
from precursa.features.oxidation import oxidation_states


def features(*texts):
    return magpie(fractions([parse_formula(text) for text in texts]))


def test_equal_to_matminer():
    draw = random.Random(0)
    amounts = [{symbol: 1.0} for symbol in SYMBOLS] + [
        {symbol: draw.choice([0.00004, 0.3, 1, 1, 2, 12]) for symbol in draw.sample(SYMBOLS, draw.randint(2, 9))}
        for _ in range(200)
    ]
    featurizer = ElementProperty.from_preset("magpie")
    expected = [featurizer.featurize(Composition(each)) for each in amounts]
    np.testing.assert_allclose(magpie(fractions([Formula.of(each) for each in amounts])), expected, rtol=0, atol=1e-6)


def test_order_and_scale_do_not_matter():
    first, *others = features("FeNiAl", "AlNiFe", "Al2Fe2Ni2")
    assert all(np.array_equal(first, other) for other in others)


def test_rare_elements_are_finite():
    assert np.isfinite(features("XeF2", "RaSO4", "Cf2O3")).all()


@pytest.mark.parametrize(
    ("text", "element", "state"),
    [
        ("BaTiO3", "Ti", 4),
        ("LaTiO3", "Ti", 3),
        ("LiFePO4", "Fe", 2),
        ("La0.7Sr0.3MnO3", "Mn", 3.3),
        ("Fe3O4", "Fe", 8 / 3),
        ("SrNbO3", "Nb", 4),
        ("CuAlO2", "Cu", 1),
        ("Co(NO3)2", "Co", 2),
        ("Li3PS4", "P", 5),
        ("NiAl", "Ni", 0),
    ],
)
def test_oxidation_states(text, element, state):
    compositions = Compositions.of([parse_formula(text).amounts])
    slot = list(compositions.elements[0]).index(SYMBOLS.index(element))
    assert oxidation_states(compositions)[0, slot] == pytest.approx(state, abs=1e-4)
