import pytest
from pydantic import TypeAdapter

from precursa import Predictor, parse_formula
from precursa.chemistry.reagents.identity import reagent
from precursa.model.bundle import BUNDLED, Bundle
from precursa.planning.evidence import estimated
from precursa.procedure.choose.conditions import choose_conditions
from precursa.procedure.profile.route import Profile
from precursa.procedure.render.summary import FiringSummary, summary


@pytest.fixture(scope="module")
def model():
    return Bundle.load(BUNDLED).conditions


def plan(model, target, precursors):
    route = parse_formula(target), [reagent(name) for name in precursors.split()]
    [evidence] = estimated(model, [route])
    return summary(choose_conditions(Profile(*route), evidence))


def test_the_bundled_model_knows_barium_titanate(model):
    firing = plan(model, "BaTiO3", "BaCO3 TiO2")
    assert 950 <= firing.calcination_c.median <= 1250
    assert 1200 <= firing.sintering_c.median <= 1450
    assert firing.time_h.low < firing.time_h.median < firing.time_h.high
    assert (firing.atmosphere, firing.note) == ("air", None)
    assert TypeAdapter(FiringSummary).validate_json(TypeAdapter(FiringSummary).dump_json(firing)) == firing


def test_lithium_iron_phosphate_is_cool_and_protected(model):
    firing = plan(model, "LiFePO4", "Li2CO3 FeC2O4 NH4H2PO4")
    assert firing.calcination_c.median <= firing.sintering_c.median <= 850
    assert firing.atmosphere in {"inert", "reducing"}
    assert f"atmosphere: {firing.atmosphere} (charge balance" in str(firing)


def test_a_low_melting_target_is_held_down_and_says_so(model):
    firing = plan(model, "B2O3", "H3BO3")
    assert firing.calcination_c.low < firing.calcination_c.high <= 450
    assert firing.sintering_c.high <= 450
    assert "Held below about 450 °C" in firing.note


def test_a_sealed_tube_is_not_taken_past_softening(model):
    firing = plan(model, "BaZrS3", "BaS ZrS2")
    assert firing.atmosphere == "sealed"
    assert firing.sintering_c.high <= 1150


def test_volatile_elements_stay_sealed_whatever_the_model_prefers(model):
    assert plan(model, "ZnS", "Zn S").atmosphere == "sealed"


def test_a_molecule_gets_no_temperature(model):
    firing = plan(model, "TiCl4", "Ti NH4Cl")
    assert (firing.calcination_c, firing.sintering_c, firing.time_h) == (None, None, None)
    assert "molecular" in firing.note


def test_without_a_model_the_atmosphere_is_still_given():
    firing = plan(None, "TiC", "C Ti")
    assert (firing.sintering_c, firing.atmosphere) == (None, "inert")


def test_recipes_that_name_no_step_give_the_hottest_firing(tiny_bundle):
    firing = plan(Bundle.load(tiny_bundle).conditions, "BaTiO3", "BaCO3 TiO2")
    assert firing.calcination_c is None
    assert 1000 <= firing.sintering_c.median <= 1450


@pytest.mark.parametrize(
    ("target", "first", "atmosphere", "range_c"),
    [
        ("BaCu(PO3)4", "BaCO3 CuO NH4H2PO4", "air", (600, 900)),
        ("Li2.5Y0.5Hf0.5Cl6", "HfCl4 LiCl YCl3", "sealed", (300, 600)),
        ("Zr2AlC", "Al C Zr", "inert", (1300, 1650)),
    ],
)
def test_the_bundled_model_knows_more_than_ordinary_oxides(target, first, atmosphere, range_c):
    route = Predictor.load().predict(target).routes[0]
    assert (route.precursors, route.temperature.atmosphere) == (tuple(first.split()), atmosphere)
    assert range_c[0] <= route.temperature.hottest_c <= range_c[1]
