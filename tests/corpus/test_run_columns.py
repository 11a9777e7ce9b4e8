import csv
import io
import json
from dataclasses import replace
from pathlib import Path

import pytest

from precursa.corpus.load import load_corpus
from precursa.corpus.outcomes import target_share
from precursa.corpus.plausible_runs import why_impossible
from precursa.corpus.recipe import Phase
from precursa.corpus.recipe_files import read_runs
from precursa.corpus.splits import unsplit
from precursa.corpus.store import write_recipes

MISREADS = [json.loads(line) for line in Path(__file__).with_name("run_misreads.jsonl").read_text("utf-8").splitlines()]


def runs_with(headings, *rows, target="BaTiO3", precursors="BaCO3; TiO2"):
    """Headings and cells are parted by `|`."""
    text = io.StringIO()
    lines = [["target", "precursors", *headings.split("|")], *([target, precursors, *row.split("|")] for row in rows)]
    csv.writer(text).writerows(lines)
    return read_runs(text.getvalue().encode())


def outcomes(headings, *rows, **recipe):
    return [run.outcome for run in runs_with(headings, *rows, **recipe)[0]]


@pytest.mark.parametrize("case", MISREADS, ids=lambda case: case["class"])
def test_files_that_were_once_misread(case):
    runs, _ = read_runs(case["input"].encode())
    for run, expected in zip(runs, case["expect"], strict=True):
        target, precursors = expected if case["kind"] == "recipes" else (expected["target"], expected["precursors"])
        assert (run.target.text, {one.name for one in run.precursors}) == (target, set(precursors))
        if case["kind"] == "runs":
            assert run.temperature_c == expected["temperature_c"]
            assert run.outcome == expected["outcome"] or (expected["outcome"], run.outcome) == (None, "pure")


@pytest.mark.parametrize(
    ("heading", "good", "bad"),
    [
        ("pure_phase", "1", "0"),
        ("is_pure", "TRUE", "FALSE"),
        ("Single phase?", "Y", "N"),
        ("Phase pure (Y/N)", "y", "n"),
        ("Did it work?", "yes", "no"),
        ("Target obtained", "✓", "✗"),
        ("Failed", "no", "yes"),
        ("failure", "0", "1"),
        ("Impure?", "no", "yes"),
        ("has_impurities", "False", "True"),
        ("Secondary phases", "none", "Ba2TiO4"),
        ("Impurities", "not detected", "Ba2TiO4"),
        ("Impurities", "", "Ba2TiO4"),
        ("Impurity (wt%)", "0.9", "40"),
        ("XRD", "single phase", "multiphase"),
        ("XRD", "BaTiO3", "BaCO3 + TiO2"),
        ("PXRD result", "BaTiO3", "Ba2TiO4"),
        ("Rietveld", "BaTiO3 98%; TiO2 2%", "Ba2TiO4 70%; BaTiO3 30%"),
        ("Main phase", "BaTiO3", "Ba2TiO4"),
        ("XRD phase ID", "BaTiO3", "Ba2TiO4"),
        ("Observed", "BaTiO3", "Ba2TiO4"),
        ("Expected phase obtained", "yes", "no"),
        ("Target mass %", "98", "20"),
        ("Purity by mass", "98%", "20%"),
        ("BaTiO3 purity", "98%", "20%"),
        ("Purity", "98", "40"),
        ("Phase purity (%)", "98", "1"),
        ("Target wt%", "98", "0.9"),
        ("wt% target", "98", "0.9"),
        ("BaTiO3 (wt%)", "98", "0.9"),
        ("Unreacted precursors", "none", "TiO2"),
        ("Impurities|Impurity wt%", "TiO2|2", "TiO2|40"),
        ("Phases (wt%)", "BaTiO3 99; TiO2 1", "BaTiO3 0.9"),
        ("phases|wt%", "BaTiO3|99", "BaTiO3|0.9"),
        ("Success|Phase purity", "yes|95", "yes|60"),
        ("Failed|phases", "no|BaTiO3", "no|Ba2TiO4"),
        ("Outcome|XRD", "pure|scan1.xy", "failed|scan2.xy"),
    ],
)
def test_outcomes_are_read_under_their_usual_headings(heading, good, bad):
    first, second = outcomes(heading, good, bad)
    assert (first, second in ("impure", "failed")) == ("pure", True)


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("XRD", ["yes", "no"]),
        ("XRD", ["A", "B"]),
        ("Yield (%)", ["95", "20"]),
        ("perovskite %", ["97", "20"]),
        ("Erfolg", ["1", "0"]),
        ("Result as expected", ["yes", "no"]),
        ("Amorphous (%)", ["0", "80"]),
        ("Reacted", ["no", "no"]),
        ("Erfolg", ["ja", "nein"]),
        ("Résultat", ["pur", "échec"]),
        ("结果", ["成功", "失败"]),
        ("Sample quality", ["++", "+"]),
        ("Outcome", ["4", "1"]),
        ("Phase purity (%)", ["0.99", "0.95", "0.4"]),
        ("Status", ["in furnace", "planned"]),
    ],
)
def test_a_column_that_may_hold_outcomes_and_is_not_understood_stops_its_rows(heading, cells):
    runs, problems = runs_with(heading, *cells)
    assert {run.outcome for run in runs} == {"unclear"}
    assert len(problems) == len(cells)
    assert all(heading in problem for problem in problems)


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Outcome", ["", ""]),
        ("Pelletised", ["yes", "no"]),
        ("BaCO3 purity", ["99.9", "80"]),
        ("Obtained weight", ["4.5", "0.8"]),
        ("Ar purity", ["5N", "4N"]),
        ("Product colour", ["white", "grey"]),
        ("Dopant fraction", ["0.1", "0.2"]),
        ("Label", ["BT-01", "BT-02"]),
        ("Unnamed: 0", ["0", "1"]),
        ("Notes", ["impurity-free", "no sign of secondary phases"]),
        ("Notes", ["without impurities", "no extra peaks"]),
        ("Quality factor", ["1000", "2000"]),
        ("Quantum yield (%)", ["45", "80"]),
        ("XRD file", ["a.xy", "b.xy"]),
        ("Precursor purity", ["99.9", "4N"]),
        ("Notes", ["mixed in a mortar", "no impurities"]),
        ("Operator", ["NO", "Y"]),
    ],
)
def test_other_columns_leave_recipes_as_they_are(heading, cells):
    assert outcomes(heading, *cells) == [None, None]


@pytest.mark.parametrize("blank", ["", " ", "-", "n/a", "NaN"])
@pytest.mark.parametrize(("heading", "cell"), [("outcome", "95%"), ("phases", "BaTiO3"), ("Impurities", "none")])
def test_a_blank_among_outcomes_is_no_success(heading, cell, blank):
    runs, [problem] = runs_with(heading, cell, blank)
    assert [run.outcome for run in runs] == ["pure", "unclear"]
    assert problem.startswith("row 3: kept but not learnt")


def test_a_letter_grade_may_be_an_outcome():
    assert outcomes("Grade", "A", "F") == ["unclear", "unclear"]
    assert outcomes("Grade", "ACS", "reagent") == [None, None]


def test_a_failure_is_seen_in_a_note_however_late_it_comes():
    *good, bad = outcomes("Notes", *["white powder"] * 150, "did not form, crucible cracked")
    assert (set(good), bad) == ({None}, "unclear")


@pytest.mark.parametrize(
    "note",
    [
        "mostly starting materials",
        "tube exploded",
        "furnace tripped",
        "run aborted",
        "no BaTiO3",
        "grey lump, no sign of BaTiO3.",
        "incomplete reaction",
        "got Ba2TiO4 instead",
        "only 40% BaTiO3",
        "extra peaks in XRD",
        "not successful",
        "target not obtained",
        "reacted with the crucible",
        "glassy lump, melted",
        "no impurity peaks, but amorphous",
    ],
)
def test_a_mishap_in_a_note_is_no_success(note):
    assert outcomes("Notes", "white powder", note) == [None, "unclear"]


@pytest.mark.parametrize("heading", ["found", "XRD"])
@pytest.mark.parametrize("cell", ["BaTiO3 (trace)", "BaTiO3 (minor)", "traces of BaTiO3"])
def test_a_trace_of_the_target_is_no_success(heading, cell):
    assert outcomes(heading, "BaTiO3", cell) in (["pure", "unclear"], ["pure", "impure"])


def test_a_prepared_success_that_cannot_have_been_one_is_kept_but_not_learnt(tmp_path):
    [good], _ = runs_with("temperature_c", "1200")
    too_cold = replace(good, temperature_c=120)
    another_phase = replace(good, outcome="pure", found=(Phase("Ba2TiO4", 0.85),))
    write_recipes([good, too_cold, another_phase], tmp_path / "prepared.parquet")
    corpus = load_corpus([str(tmp_path / "prepared.parquet")])
    assert [run.outcome for run in corpus.recipes] == [None, "unclear", "unclear"]
    assert "too cold" in corpus.report.tallies[0].problems[0]


def test_a_number_that_may_be_a_fraction_or_a_percentage_is_queried():
    assert outcomes("Purity", "85", "0.9") == ["impure", "unclear"]


def test_an_outcome_that_its_phases_contradict_is_queried():
    assert outcomes("outcome|found", "pure|Ba2TiO4 80%") == ["unclear"]


def test_a_type_in_a_column_of_impurities_is_not_the_target():
    runs, _ = runs_with("Impurities", "spinel", "spinel 4%", target="LiMn2O4", precursors="Li2CO3; MnO2")
    assert [(run.outcome, target_share(run)) for run in runs] == [("impure", None), ("pure", 0.96)]


def test_an_excess_under_a_percent_heading_is_a_percentage():
    assert runs_with("Excess (%)", "Ba=0.5")[0][0].excess == (("Ba", 0.005),)


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        *(
            (heading, "1100")
            for heading in ("T (°C)", "T (oC)", "T/°C", "T [C]", "Temp. (ºC)", "TempC", "Temperature ℃", "Tmax")
        ),
        *((heading, "1100") for heading in ("Sintering temperature", "firing_temp", "Reaction T (deg C)", "T_sinter")),
        *((heading, "1373.15") for heading in ("T (K)", "T/K", "T_K", "temperature_K", "Synthesis temp in kelvin")),
        *((heading, "2012") for heading in ("Temperature (°F)", "temp_f", "Firing temperature, Fahrenheit")),
        *(("Temperature", cell) for cell in ("1100 °C", "1373.15 K", "2012°F")),
        ("temperature_c", "1373.15 K"),
        ("Calcination (°C)|Sintering (°C)", "900|1100"),
        ("Calcination (°C)|Sintering (°C)", "1100|-"),
        ("T1 (°C)|T2 (°C)", "1100|900"),
        ("Sintering temperature (°C)|Temperature (K)", "1100|1500"),
        ("T (°C)|t", "1100|1200"),
        ("Tc|Temperature (°C)", "1200|1100"),
    ],
)
def test_a_temperature_is_read_in_its_unit(heading, cell):
    [run], problems = runs_with(heading, cell)
    assert (run.temperature_c, problems) == (1100, [])


@pytest.mark.parametrize(
    "heading",
    ["Tc", "TC", "T_c", "Tc (K)", "Tc (°C)", "Tg (°C)", "Curie temperature (°C)", "Melting temp (K)", "Drying T (°C)"],
)
def test_other_temperatures_are_not_the_firing(heading):
    assert runs_with(heading, "920")[0][0].temperature_c is None


@pytest.mark.parametrize(("heading", "cell"), [("temperature", "1373"), ("T", "1100"), ("Synthesis temp", "1373.15")])
def test_a_temperature_that_may_be_in_kelvin_is_reported(heading, cell):
    [run], [problem] = runs_with(heading, cell)
    assert (run.temperature_c, "has no unit" in problem) == (None, True)


@pytest.mark.parametrize(
    ("target", "precursors", "temperature_c", "outcome"),
    [
        ("Li7La3Zr2O12", "LiOH; La2O3; ZrO2", 120, "unclear"),
        ("Y3Al5O12", "Y(NO3)3; Al2O3", 160, "unclear"),
        ("Y3Al5O12", "Y2O3; Al2O3", 160, "unclear"),
        ("YBa2Cu3O7", "Y2O3; BaCO3; CuO", 92, "unclear"),
        ("BaTiO3", "BaCO3; TiO2", 300, "unclear"),
        ("TiC", "Ti; C", 200, "unclear"),
        ("LiCoO2", "Li2CO3; Co3O4", 1900, "unclear"),
        ("LiCoO2", "Li2CO3; CoCO3", 400, "pure"),
        ("CsPbBr3", "CsBr; PbBr2", 120, "pure"),
        ("ZnO", "Zn(OH)2", 150, "pure"),
        ("ZnFe2O4", "Zn(NO3)2; Fe(NO3)3", 350, "pure"),
        ("NiAl", "Ni; Al", 3000, "pure"),
    ],
)
def test_a_success_at_an_impossible_temperature_is_queried(target, precursors, temperature_c, outcome):
    [run], problems = runs_with("temperature_c|outcome", f"{temperature_c}|pure", target=target, precursors=precursors)
    assert (run.outcome, bool(problems)) == (outcome, outcome == "unclear")


def test_no_textbook_recipe_is_taken_for_impossible():
    assert [reason for each in load_corpus(["textbook"]).recipes if (reason := why_impossible(each))] == []


def test_training_learns_none_of_the_doubtful_runs(tmp_path):
    rows = ["BaTiO3,BaCO3; TiO2,1200,95%", "BaTiO3,BaO; TiO2,1200,", "BaTiO3,BaO2; TiO2,120,pure"]
    (tmp_path / "runs.csv").write_text("\n".join(["target,precursors,temperature_c,outcome", *rows]))
    split = unsplit(load_corpus([str(tmp_path / "runs.csv")]))
    assert ([run.row for run in split.train], [run.row for run in split.setbacks]) == ([2], [3, 4])


@pytest.mark.parametrize("headings", ["target,rxn", "target,precursors", "target,Balanced equation", "Reaction"])
@pytest.mark.parametrize(
    "equation",
    [
        "0.5 Li2CO3 + 0.3333 Co3O4 + 0.0833 O2 -> LiCoO2 + 0.5 CO2",
        "6Li2CO3+4Co3O4+O2→12LiCoO2+6CO2",
        "1/2 Li2CO3(s) + 1/3 Co3O4(s) = 1/2 CO2(g) + LiCoO2(s)",
        "0.5 Li2CO3 + 0.333 Co3O4 + 0.083 O2 == 1 LiCoO2 + 0.5 CO2",
        "Li2CO3 + Co3O4 => LiCoO2",
        "Li2CO3 + Co3O4 --850C--> LiCoO2",
    ],
)
def test_a_recipe_may_be_an_equation(headings, equation):
    row = f"LiCoO2,{equation}" if "," in headings else equation
    runs, problems = read_runs(f"{headings}\n{row}\n{row}\n".encode())
    read = [(run.target.text, {one.name for one in run.precursors}) for run in runs]
    assert (read, problems) == ([("LiCoO2", {"Li2CO3", "Co3O4"})] * 2, [])


def test_an_equation_for_another_product_is_reported():
    runs, [problem] = read_runs(b"target,rxn\nBaTiO3,2 BaCO3 + TiO2 -> Ba2TiO4 + 2 CO2\n")
    assert (runs, problem) == ([], "row 2: skipped, the equation does not give the target")


def test_the_equation_of_a_series_may_have_variable_coefficients():
    text = 'target,rxn\n"Ba1-xSrxTiO3 (x = 0.2, 0.3)",(1-x) BaCO3 + xSrCO3 + TiO2 -> Ba1-xSrxTiO3 + CO2\n'
    runs, problems = read_runs(text.encode())
    assert ([{one.name for one in run.precursors} for run in runs], problems) == ([{"BaCO3", "SrCO3", "TiO2"}] * 2, [])
