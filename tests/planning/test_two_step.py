"""What energies add to an answer."""

import json

import pytest

from precursa import InputError, Predictor
from precursa.cli.display import show_results


@pytest.fixture(scope="module")
def predictor():
    return Predictor.load()


def step_through(result, intermediate):
    return next(step for step in result.two_step if intermediate in step.made_from)


@pytest.mark.parametrize(
    ("target", "precursors"),
    [
        ("Pb3MgNb2O9", ("MgNb2O6", "PbO")),
        ("Pb(Mg0.3Nb0.6Ti0.1)O3", ("MgNb2O6", "PbO", "TiO2")),
        ("LiZnPO4", ("LiPO3", "ZnO")),
        ("LaFeAsO", ("Fe", "Fe2O3", "LaAs")),
        ("YBa2Cu3O7", ("BaCuO2", "Y2Cu2O5")),
        ("Ba3ZnTa2O9", ("BaCO3", "ZnTa2O6")),
    ],
)
def test_the_usual_intermediate_comes_first(predictor, target, precursors):
    assert predictor.predict(target).two_step[0].precursors == precursors


@pytest.mark.parametrize("target", ["BaTiO3", "La0.7Sr0.3MnO3", "K0.5Na0.5NbO3"])
def test_a_simple_oxide_needs_no_intermediate(predictor, target):
    assert predictor.predict(target).two_step == ()


@pytest.mark.parametrize("target", ["K0.5Bi0.5TiO3", "Na0.5Bi0.5TiO3"])
def test_two_steps_need_no_glovebox_where_one_needs_none(predictor, target):
    routes = [
        route for step in predictor.predict(target, grams=3).two_step for route in (step, *step.made_from.values())
    ]
    assert routes
    assert not [step.text for route in routes for step in route.procedure if "glovebox" in step.text]


def test_the_first_step_makes_what_the_second_weighs(predictor):
    for grams in (5, 50):
        step = step_through(predictor.predict("Pb3MgNb2O9", grams=grams, excess={"Pb": 0.03, "Mg": 0.02}), "MgNb2O6")
        first = step.made_from["MgNb2O6"].sheet
        assert first.target_g == step.grams["MgNb2O6"] == pytest.approx(grams * 306.11 / 975.71, rel=1e-4)
        excess = {line.reagent: line.excess for line in (*first.lines, *step.sheet.lines)}
        assert excess == pytest.approx({"MgO": 0.02, "Nb2O5": 0, "MgNb2O6": 0, "PbO": 0.03})


def test_limits_hold_for_all_that_is_bought(predictor):
    stock = ["LiOH", "(NH4)2HPO4", "ZnO"]
    result = predictor.predict("LiZnPO4", stock=stock)
    assert step_through(result, "LiPO3").made_from["LiPO3"].precursors == ("(NH4)2HPO4", "LiOH")
    for step in result.two_step:
        assert set(step.precursors) - step.made_from.keys() <= set(stock)
    for limit in ({"exclude": ["LiPO3"]}, {"failed": [["LiPO3", "ZnO"]]}):
        assert all("LiPO3" not in step.precursors for step in predictor.predict("LiZnPO4", **limit).two_step)


def test_a_route_has_its_driving_force_as_fired(predictor):
    [route] = predictor.predict("MgAl2O4", 1, stock=["MgO", "Al2O3"]).routes
    assert route.energetics.driving_force_ev == pytest.approx(-0.055, abs=0.04)  # measured: 37 kJ/mol at 1700 K
    assert predictor.predict("Y2O3:Eu").routes[0].energetics.driving_force_ev is None


def test_an_implausible_formula_gets_no_masses(predictor):
    with pytest.raises(InputError, match=r"Did you mean BaTiO3\?"):
        predictor.predict("BaTiO33", grams=5)
    absurd, real = predictor.predict_many(["LaAl3O9", "LaAlO3"])
    assert (absurd.routes, absurd.stability.status, real.error) == ((), "implausible", None)
    assert "Did you mean BaTiO3" in Predictor.weigh("BaTiO4", ["BaCO3", "TiO2"], 5).cautions[0]


def test_it_all_reaches_json_and_the_terminal(predictor, capsys):
    result = predictor.predict("LiZnPO4", 1, grams=5)
    answer = json.loads(result.to_json())
    assert answer["stability"]["status"] == "known"
    assert "Li3PO4" in answer["routes"][0]["energetics"]["impurities"]
    assert answer["two_step"][0]["probability"] is None
    assert answer["two_step"][0]["made_from"]["LiPO3"]["grams"]
    show_results([result], has_precedents=True)
    shown = capsys.readouterr().out
    assert all(words in shown for words in ("A known phase", "Look for", "In two steps, through LiPO3"))


def test_a_route_in_two_steps_is_left_out_if_an_additive_makes_it_dangerous(predictor):
    assert predictor.predict("LaFeAsO").two_step
    assert not predictor.predict("LaFeAsO", additives={"NH4Cl": "3%"}).two_step


def test_the_last_step_says_that_its_intermediates_carry_the_excess(predictor):
    with_excess = step_through(predictor.predict("Li7La3Zr2O12", grams=2, excess={"Li": "10%"}), "Li2ZrO3")
    without = step_through(predictor.predict("Li7La3Zr2O12", grams=2), "Li2ZrO3")
    assert any("Li2ZrO3 is made with 10% excess Li" in note for note in with_excess.notes)
    assert not any("excess" in note for note in without.notes)
