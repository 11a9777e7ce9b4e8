from dataclasses import replace

import pytest

from precursa import Predictor
from precursa.chemistry.reagents.identity import reagent
from precursa.evaluation.comparison import Comparison
from precursa.model.bundle import BUNDLED, Bundle

OUTSIDE = "Y3Fe5O12 NiFe2O4 CoFe2O4 BaFe12O19 NiMn2O4 CoTiO3 MgTiO3 Na2Ti3O7 YMnO3 Ca3Co4O9 NaNbO3".split()


@pytest.mark.parametrize("target", OUTSIDE)
def test_a_target_that_only_shares_elements_gets_the_bases_route_and_firing(cathode_model, target):
    tuned, base = (Predictor(each).predict(target).routes for each in (cathode_model, cathode_model.base))
    assert (tuned[0].precursors, tuned[0].temperature) == (base[0].precursors, base[0].temperature)
    if not any(reagent("FeOOH") in route.reagents for route in base):
        assert not any(reagent("FeOOH") in route.reagents for route in tuned)


def test_advice_outside_the_families_is_the_bases(cathode_model):
    asked = "Y3Fe5O12", ["Y2O3", "Fe2O3"], ["YFeO3", "Fe2O3"]
    tuned, base = (
        Predictor(each).troubleshoot(*asked, temperature_c=1000) for each in (cathode_model, cathode_model.base)
    )
    assert [each.route.temperature for each in tuned] == [each.route.temperature for each in base] != []


def test_a_new_member_of_the_family_gets_the_groups_route_and_firing(cathode_model):
    first = Predictor(cathode_model).predict("Na0.7Mn0.6Ni0.2Co0.2O2").routes[0]
    assert set(first.reagents) == set(map(reagent, ["CH3COONa", "Mn(CH3COO)2", "Ni(CH3COO)2", "Co(CH3COO)2"]))
    assert first.temperature.hottest_c == pytest.approx(700, abs=50)


def test_promotion_objects_to_top_1_lost_outside_the_families(cathode_model):
    too_wide = replace(cathode_model, families=None)  # as a stored model has it
    comparison = Comparison.of({"new": cathode_model, "old": too_wide, "bundled": Bundle.load(BUNDLED)})
    assert comparison.objection("new", "bundled") is None
    assert comparison.objection("old", "bundled").startswith("top-1 on the bundled model's routes outside your")
