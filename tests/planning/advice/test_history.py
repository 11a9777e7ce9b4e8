from pathlib import Path
from unittest.mock import patch

import pytest

from precursa import InputError, Options, Predictor
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.planning.advice.group_runs import RunIndex
from precursa.planning.run_files import load_runs, runs_csv

RUNS = Path(__file__).parents[2] / "corpus" / "formats" / "runs.csv"
YBCO = "YBa2Cu3O7"


@pytest.fixture(scope="module")
def predictor():
    return Predictor.load()


def run(target, precursors, **rest):
    return {"target": target, "precursors": precursors, **rest}


def sets(result):
    return [route.precursors for route in result.routes]


def test_a_route_that_worked_comes_first_with_its_own_conditions(predictor):
    first = predictor.predict("Li7La3Zr2O12", runs=RUNS, grams=2).routes[0]
    hottest = [step for step in first.procedure if step.action == "fire"][-1]
    assert first.precursors == ("La2O3", "LiOH", "ZrO2")
    assert (hottest.temperature_c, hottest.hours, hottest.gas) == (1250, 0.5, "O2")
    assert [line.excess for line in first.sheet.lines if line.reagent == "LiOH"] == pytest.approx([0.1])
    assert first.history[0].startswith("Worked at 1250 °C")


def test_a_set_that_the_model_would_not_reach_comes_first_within_the_limits(predictor):
    runs = [run("BaTiO3", "BaTi2O5 + Ba2TiO4", outcome="pure")]
    assert sets(predictor.predict("BaTiO3", runs=runs))[0] == ("Ba2TiO4", "BaTi2O5")
    result = predictor.predict("BaTiO3", runs=runs, stock=["BaCO3", "TiO2"])
    assert sets(result) == [("BaCO3", "TiO2")]
    assert "Ba2TiO4 + BaTi2O5" in result.notes[0]


def test_runs_change_no_probability_and_no_other_target(predictor):
    targets = ["BaTiO3", "LiCoO2"]
    plain = predictor.predict_many(targets)
    told = predictor.predict_many(targets, runs=[run("BaTiO3", plain[0].routes[2].precursors)])
    assert told[0].routes[0].probability == pytest.approx(plain[0].routes[2].probability, rel=1e-4)
    assert told[1] == plain[1]


def test_a_set_that_failed_goes_last_unless_it_was_only_too_cold(predictor):
    usual = ("BaCO3", "TiO2")
    result = predictor.predict("BaTiO3", runs=[run("BaTiO3", usual, temperature_c=1250, outcome="failed")])
    assert usual not in sets(result)
    assert "BaCO3 + TiO2" in result.notes[0]
    first = predictor.predict("BaTiO3", runs=[run("BaTiO3", usual, temperature_c=700, outcome="failed")]).routes[0]
    assert first.precursors == usual
    assert first.temperature.hottest_c > 950


def test_a_pair_that_formed_a_dead_end_is_avoided_for_other_targets_too(predictor):
    runs = [run("PbZn1/3Nb2/3O3", "PbO; ZnO; Nb2O5", temperature_c=1000, found="Pb3Nb4O13 80%")]
    assert not {"PbO", "Nb2O5"} <= set(sets(predictor.predict("PbMg1/3Nb2/3O3", runs=runs))[0])


def test_a_pair_is_cleared_by_a_run_that_worked(predictor):
    failure = run(YBCO, "BaO2; CuO; Y2O3", temperature_c=950, found="Y2Cu2O5 60%")
    assert not {"CuO", "Y2O3"} <= set(sets(predictor.predict(YBCO, runs=[failure]))[0])
    result = predictor.predict(YBCO, 50, runs=[failure, run(YBCO, "BaCO3; CuO; Y2O3")])
    assert not any("Y2Cu2O5 in your runs" in text for route in result.routes for text in route.history)


def test_a_series_follows_what_worked_for_a_member(predictor):
    runs = [run("Ba0.7Sr0.3TiO3", "BaO; SrO; TiO2")]
    first = [sets(each)[0] for each in predictor.predict_series("Ba1-xSrxTiO3 (x = 0, 0.3)", runs=runs)]
    assert first == [("BaO", "TiO2"), ("BaO", "SrO", "TiO2")]


def test_a_tube_is_not_sealed_on_a_carbonate_whatever_the_record_says(predictor):
    runs = [run("BaTiO3", "BaCO3; TiO2", atmosphere="sealed")]
    first = predictor.predict("BaTiO3", runs=runs).routes[0]
    assert (first.temperature.atmosphere, "are changed" in first.history[-1]) == ("air", True)


def test_a_run_keeps_its_tube_where_that_is_unusual_but_no_gas_forms(predictor):
    runs = [run("Li2PO2N", "Li2O; P2O5; P3N5", temperature_c=950, atmosphere="sealed")]
    assert predictor.predict("Li2PO2N", runs=runs).routes[0].temperature.atmosphere == "sealed"


def test_a_silica_tube_is_not_taken_past_its_limit_whatever_the_record_says(predictor):
    runs = [run("CoSb3", "Co; Sb", temperature_c=1400, atmosphere="sealed")]
    [route] = predictor.predict("CoSb3", 1, runs=runs).routes
    assert max(step.temperature_c or 0 for step in route.procedure) == 1150
    assert "silica" in route.temperature.note


def test_troubleshooting_goes_back_to_what_worked(predictor):
    asked = "Li7La3Zr2O12", ["LiOH", "La2O3", "ZrO2"], ["La2Zr2O7"]
    best = predictor.troubleshoot(*asked, temperature_c=1000, atmosphere="O2", runs=RUNS)[0]
    assert (best.change, best.route.temperature.hottest_c) == ("temperature", 1250)


def test_the_runs_are_indexed_once_for_all_the_implausible_targets_of_a_list(predictor):
    with patch("precursa.planning.advice.group_runs.RunIndex", wraps=RunIndex) as indexing:
        *refused, made = predictor.predict_many(["ZnO9"] * 20 + ["LiCoO5"], runs=[run("LiCoO5", "Li2CO3; Co3O4")])
    assert all("implausible" in each.error for each in refused)
    assert sets(made)[0] == ("Co3O4", "Li2CO3")
    assert indexing.call_count == 2  # once more for those that are ranked


def test_runs_survive_a_recipe_file_and_json():
    runs, problems = load_runs(RUNS)
    again, _ = load_runs(runs_csv(runs), name="runs.csv")
    sent = Options.read({"runs": [each.model_dump(mode="json") for each in runs]}).runs
    assert (len(runs), len(problems)) == (5, 1)
    for copy in (again, sent):
        assert [each.model_dump() for each in copy] == [each.model_dump() for each in runs]


@pytest.mark.parametrize(
    ("runs", "cause"),
    [
        (str(RUNS), "not the name of a file"),
        ([{"target": "BaTiO3"}], "'precursors' of run 1"),
        ([run("BaTiO3", "BaCO3; TiO2", colour="red")], "'colour' of run 1"),
        ([run("BaTi03", "BaCO3; TiO2")], "zero"),
        ([run("BaTiO3", "BaCO3; TiO2", excess={"Xx": 0.1})], "Xx"),
        ([3], "give a list of runs"),
    ],
)
def test_options_refuse_a_path_and_bad_runs(runs, cause):
    with pytest.raises(InputError, match=cause):
        Options.read({"runs": runs})


def test_a_run_is_offered_with_the_bottle_that_it_named(predictor):
    runs = [run("BaTiO3", "Ba(HCOO)2; TiO2")]
    assert predictor.predict("BaTiO3", runs=runs).routes[0].precursors == ("Ba(HCOO)2", "TiO2")


def test_a_run_for_a_neighbouring_line_compound_says_nothing(predictor):
    runs = [run("BaTi4O9", "BaO2; TiO2", temperature_c=1111, outcome="pure")]
    assert predictor.predict("Ba2Ti9O20", runs=runs) == predictor.predict("Ba2Ti9O20")


def test_a_neighbouring_line_compound_is_a_phase_to_put_right(predictor):
    assert "BaTi4O9" in predictor.troubleshoot("Ba2Ti9O20", ["BaCO3", "TiO2"], ["BaTi4O9 85%"])[0].reason
    assert predictor.troubleshoot("Li2MnCl4", ["LiCl", "MnCl2"], ["spinel (Fd-3m)"]) == []
    assert predictor.troubleshoot("BaTiO3", ["BaCO3", "TiO2"], ["BaTiO3_99_(icsd_12345)"]) == []


@pytest.mark.parametrize("blank", [{}, {"outcome": None}, {"outcome": ""}, {"outcome": float("nan")}])
def test_a_record_with_no_outcome_among_others_is_queried(predictor, blank):
    runs = [run("BaTiO3", "BaO; TiO2", **blank), run("BaTiO3", "BaO2; TiO2", outcome=0.95)]
    result = predictor.predict("BaTiO3", runs=runs)
    assert sets(result)[:2] == [("BaO2", "TiO2"), ("BaCO3", "TiO2")]
    assert "Check your run of BaO + TiO2" in result.notes[0]


def test_a_measured_run_beats_one_that_is_only_on_record(predictor):
    runs = [run("BaTiO3", "BaO; TiO2"), run("BaTiO3", "BaO2; TiO2", found="BaTiO3 95%")]
    assert sets(predictor.predict("BaTiO3", runs=runs))[:2] == [("BaO2", "TiO2"), ("BaO", "TiO2")]
    again, _ = load_runs(runs_csv(Options.read({"runs": runs}).runs))
    assert [each.recipe.worked for each in again] == [True, True]


def test_a_run_that_could_not_have_worked_is_queried_and_not_followed(predictor):
    runs = [run("Li7La3Zr2O12", "LiOH; La2O3; ZrO2", temperature_c=120, outcome="pure")]
    result = predictor.predict("Li7La3Zr2O12", runs=runs)
    assert result.routes == predictor.predict("Li7La3Zr2O12").routes
    assert "120 °C is too cold" in result.notes[0]


def test_a_record_takes_an_equation_and_a_temperature_with_its_unit():
    [read] = Options.read({"runs": [run("SrTiO3", "SrCO3 + TiO2 -> SrTiO3 + CO2", temperature_c="1373.15 K")]}).runs
    assert (read.precursors, read.temperature_c) == (("SrCO3", "TiO2"), 1100)


def test_only_the_sets_that_can_be_shown_are_judged(predictor):
    runs = [run("BaTiO3", ["BaCO3", f"TiO{1 + row / 500:g}"]) for row in range(500)]
    with patch("precursa.planning.advice.history.is_feasible", wraps=is_feasible) as judging:
        result = predictor.predict("BaTiO3", 3, runs=runs)
    assert [route.history[0] for route in result.routes] == ["Worked."] * 3
    assert judging.call_count < 10


@pytest.mark.parametrize("temperature_c", [1650, 1750, 1900])
def test_a_run_is_repeated_as_it_was_or_the_change_is_told(predictor, temperature_c):
    runs = [run("SrZrO3", "SrCO3 + ZrO2", temperature_c=temperature_c)]
    first = predictor.predict("SrZrO3", runs=runs).routes[0]
    assert (first.temperature.hottest_c != temperature_c) == ("changed" in first.history[-1])


def test_a_run_that_should_not_have_worked_is_followed_and_queried(predictor):
    runs = [run("LiFePO4", "Li2CO3 + FeC2O4 + NH4H2PO4", atmosphere="air")]
    first = predictor.predict("LiFePO4", runs=runs).routes[0]
    [doubt] = [each for each in first.objections if each.rule == "target-oxidises"]
    assert first.temperature.gas == "air"
    assert doubt.reason in first.history[-1]


def test_a_hydride_that_was_made_in_a_tube_is_said_to_get_hydrogen(predictor):
    first = predictor.predict("MgH2", runs=[run("MgH2", "Mg", atmosphere="sealed")]).routes[0]
    assert first.temperature.gas == "H2"
    assert "changed to H2" in first.history[-1]
