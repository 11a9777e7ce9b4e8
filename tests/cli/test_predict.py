import json
import sys

import pytest

from precursa.cli.main import main


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["precursa", *words])
        try:
            main()
            status = 0
        except SystemExit as stop:
            status = stop.code or 0
        return (status, *capsys.readouterr())

    return run


def test_the_table_has_everything_and_keeps_brackets(run):
    status, out, _ = run("predict", "Pb[Zr0.5Ti0.5]O3", "--grams", "5", "--top", "2", "--excess", "Pb=3%")
    assert status == 0
    for text in (
        "Pb[Zr0.5Ti0.5]O3",
        "→",
        " g PbO, 3% excess",
        "°C",
        "Atmosphere",
        "Caution",
        "not whether the synthesis",
    ):
        assert text in out


def test_json_is_one_result(run, tmp_path):
    (tmp_path / "stock.csv").write_text("formula,purity\nBaCO3,99%\nBaO,\nTiO2,\n")
    status, out, _ = run("predict", "BaTiO3", "--json", "--stock", "stock.csv", "--exclude", "BaO,SrO", "--grams", "10")
    result = json.loads(out)
    assert (status, result["target"], result["error"]) == (0, "BaTiO3", None)
    [route] = result["routes"]
    assert route["precursors"] == ["BaCO3", "TiO2"]
    assert route["grams"]["BaCO3"] == pytest.approx(8.4624 / 0.99, abs=1e-3)


def test_a_series_gives_one_result_for_each_value(run):
    _, out, _ = run("predict", "La1-xSrxMnO3 (x = 0, 0.3)", "--json", "--top", "1")
    assert [json.loads(line)["reading"] for line in out.splitlines()] == ["LaMnO3", "La0.7Sr0.3MnO3"]


def test_weigh(run, tmp_path):
    words = ("weigh", "BaTiO3", "--from", "BaCO3", "--from", "TiO2", "--grams", "10")
    assert json.loads(run(*words, "--json")[1])["grams"] == pytest.approx({"BaCO3": 8.4624, "TiO2": 3.4249}, abs=1e-3)
    (tmp_path / "stock.csv").write_text("formula,purity\nBaCO3,50%\nFe2O3,99%\n")
    assert "16.92" in run(*words, "--stock", "stock.csv")[1]
    assert "NO2, which is toxic" in run("weigh", "PbTiO3", "--from", "Pb(NO3)2,TiO2", "--grams", "1")[1]


def test_the_end_of_a_series_is_weighed_without_its_dopant(run):
    options = ("--grams", "5", "--purity", "Ta2O5=99%", "--excess", "Ta=1%", "--json")
    _, out, _ = run("weigh", "Li7-xLa3Zr2-xTaxO12 (x=0, 0.6)", "--from", "Li2CO3 + La2O3 + ZrO2 + Ta2O5", *options)
    pure, doped = (json.loads(line)["grams"] for line in out.splitlines())
    assert (list(pure), list(doped)) == (["Li2CO3", "La2O3", "ZrO2"], ["Li2CO3", "La2O3", "ZrO2", "Ta2O5"])
    assert doped["Ta2O5"] == pytest.approx(0.7453 * 1.01 / 0.99, abs=1e-3)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["predict"], "give a formula"),
        (["predict", "Ba(TiO3"], "Ba(TiO3"),
        (["predict", "BaTiO3", "--top", "0"], "top"),
        (["predict", "BaTiO3", "--stock", "none.txt"], "none.txt"),
        (["predict", "BaTiO3", "--model", "nowhere"], "nowhere"),
        (["predict", "BaTiO3", "--model", "~old-model"], "~old-model"),
        (["predict", "BaTiO3", "--excess", "5%"], "Li=5%"),
        (["predict", "--cif", "a.cif", "--mp-id", "mp-1"], "not both"),
        (["weigh", "SrTiO3", "--from", "SrCO3 + SrO + TiO2", "--grams", "1"], "ratio"),
        (["weigh", "BaTiO3", "--from", "TiO2", "--grams", "1"], "Ba"),
        (["weigh", "Ba1-xSrxTiO3 (x=0, 1)", "--from", "BaO + SrO + TiO2 + PbO", "--grams", "1"], "Pb"),
        (["screen", "none.csv", "out.csv"], "none.csv"),
        (["screen", "none.csv", "working_dir_files/upload/out.csv"], "give an absolute path"),
        (["prepare", "--recipes", "starter", "--out", "working_dir_files/upload/out.parquet"], "give an absolute path"),
    ],
)
def test_bad_input_is_one_line(run, words, cause):
    status, out, error = run(*words)
    assert status != 0
    assert out == ""
    assert len(error.splitlines()) == 1
    assert cause in error


@pytest.mark.parametrize("command", [("predict",), ("weigh", "--from", "BaCO3, SrCO3, TiO2")])
def test_the_worksheet_is_written_but_never_over_an_input(run, tmp_path, command):
    (tmp_path / "shelf.xlsx").write_text("BaCO3, 1 g\nSrCO3\nTiO2\nNaCl\n")
    words = (*command, "Ba1-xSrxTiO3 (x=0, 0.2)", "--grams", "2", "--additive", "NaCl=5%", "--stock", "shelf.xlsx")
    status, out, _ = run(*words, "--out", "sheet.xlsx")
    assert (status, "g short of BaCO3" in out, "0.2000" in out) == (0, True, True)
    assert (tmp_path / "sheet.xlsx").read_bytes().startswith(b"PK")
    assert run(*words, "--out", "shelf.xlsx")[0] == 1
    assert (tmp_path / "shelf.xlsx").read_text().startswith("BaCO3")


def test_troubleshoot_prints_the_change_and_its_procedure(run):
    words = "troubleshoot", "Pb(Mg1/3Nb2/3)O3", "--from", "PbO + MgO", "--from", "Nb2O5", "--found", "pyrochlore"
    status, out, _ = run(*words, "--temperature", "900")
    assert status == 0
    for text in ("1. Route.", "Procedure for advice 1: MgO + Nb2O5", "Procedure for advice 1: MgNb2O6 + PbO"):
        assert text in out
    assert json.loads(run(*words, "--json")[1].splitlines()[0])["route"]["made_from"]


def test_runs_put_what_worked_first_and_name_a_bad_row(run, tmp_path):
    (tmp_path / "runs.csv").write_text("target,precursors,temperature_c\nBaTiO3,BaO2; TiO2,1000\nBaTi03,BaO; TiO2,\n")
    status, out, err = run("predict", "BaTiO3", "--runs", "runs.csv")
    assert (status, "1. BaO2 + TiO2" in out, "Worked at 1000 °C" in out, "runs.csv row 3" in err) == (0, *[True] * 3)


@pytest.mark.parametrize(("flags", "shown"), [((), [1]), (("--route", "2"), [2]), (("--procedures",), [1, 2])])
def test_one_procedure_is_shown_unless_all_are_asked_for(run, flags, shown):
    out = run("predict", "BaTiO3", "--top", "2", *flags)[1]
    assert [rank for rank in (1, 2) if f"Procedure for route {rank}" in out] == shown
    assert "alumina crucible" in out


@pytest.mark.parametrize("command", [("predict",), ("weigh", "--from", "Li2CO3", "--from", "Co3O4")])
def test_excess_auto(run, command):
    answer = json.loads(run(*command, "LiCoO2", "--grams", "1", "--excess", "auto", "--json")[1])
    lines = answer["lines"] if "lines" in answer else answer["routes"][0]["sheet"]["lines"]
    assert [line["reagent"] for line in lines if line["excess"]] == ["Li2CO3"]
