from dataclasses import replace

import pytest

from precursa import InputError
from precursa.corpus.curation import Corpus
from precursa.corpus.load import load_corpus
from precursa.corpus.outside_split import outside_split
from precursa.corpus.splits import assert_no_leakage

OXIDES = """target,precursors,doi,year,mp_id,temperature_c,atmosphere,pressure_gpa,firings,cooling
BaTiO3,BaCO3; TiO2,10.5555/A,1990,mp-1,1200,,,1,
LaTiO3,La2O3; Ti; TiO2,10.5555/b,1991,mp-2,1100,vacuum,,1,
SrVO3,SrCO3; V2O5,,,mp-3,1150,"H2/N2,air",,2,
BiAlO3,Bi2O3; Al2O3,10.5555/d,2006,mp-4,1000,O2,6,1,quench
CaWO4,CaCO3; MoO3,10.5555/e,2006,mp-5,900,,,1,
"""
THERMOELECTRICS = """target,precursors,doi,temperature_c,steps
PbTe,Pb; Te,https://doi.org/10.5555/F,1000,heat 400 C 4 h; heat 1000 C 10 h; cool rapid; heat 600 C 72 h
Mg3Sb2,Mg; Sb,10.5555/g,,grind ball-mill; densify SPS 50 MPa 750 C 3 min
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PRECURSA_DATA", str(tmp_path))
    (tmp_path / "outside").mkdir()
    return tmp_path / "outside"


def test_a_blank_is_unstated_vacuum_is_a_tube_and_a_press_is_no_firing(folder):
    (folder / "ternary_oxides.csv").write_text(OXIDES, encoding="utf-8-sig")
    recipes = load_corpus(["ternary_oxides"]).recipes
    assert {one.target.text: (one.temperature_c, one.atmosphere) for one in recipes} == {
        "BaTiO3": (1200, None),
        "LaTiO3": (1100, "sealed"),
        "SrVO3": (1150, "reducing"),
        "BiAlO3": (None, None),
    }


def test_the_steps_of_a_thermoelectric(folder):
    (folder / "thermoelectrics.csv").write_text(THERMOELECTRICS)
    melted, milled = load_corpus(["thermoelectrics"]).recipes
    assert (melted.doi, melted.calcination_c, melted.temperature_c, melted.time_h) == ("10.5555/f", 400, 1000, 10)
    assert milled.temperature_c is None


def test_a_missing_or_wrong_file_is_named(folder):
    with pytest.raises(InputError, match=r"outside/thermoelectrics\.csv .* PRECURSA_DATA"):
        load_corpus(["thermoelectrics"])
    (folder / "ternary_oxides.csv").write_text(THERMOELECTRICS)
    with pytest.raises(InputError, match="is not the ternary_oxides table"):
        load_corpus(["ternary_oxides"])


def test_every_textbook_row_is_usable_and_none_has_a_paper():
    corpus = load_corpus(["textbook"])
    assert corpus.report.tallies[0].dropped == {}
    assert all(one.temperature_c and one.atmosphere and not one.doi for one in corpus.recipes)


def test_the_split_keeps_held_out_systems_and_papers_from_every_source(starter):
    outside = [
        replace(one, source="ternary_oxides", doi=f"10.1/{row // 2}", dois=(f"10.1/{row // 2}",))
        for row, one in enumerate(starter)
    ]
    same_system = [replace(one, source="kononova") for one in starter]
    same_paper = [replace(outside[0], source="kononova", dois=("10.1/first", one.doi)) for one in outside]
    split = outside_split(Corpus(outside + same_system + same_paper))
    assert_no_leakage(split)
    held = split.validation + split.test
    assert min(len(split.validation), len(split.test)) > 0.15 * len(outside)
    assert {one.source for one in held} == {"ternary_oxides"}
    assert {one.system for one in held}.isdisjoint(one.system for one in split.train)
    assert {one.doi for one in held}.isdisjoint(doi for one in split.train for doi in one.dois)
