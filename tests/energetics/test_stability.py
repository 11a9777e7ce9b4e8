import json
import random
from pathlib import Path

import pytest

from precursa import Predictor
from precursa.chemistry.parser import parse_target
from precursa.energetics.impurities import likely_impurities
from precursa.energetics.plausibility import why_implausible
from precursa.energetics.reach import beyond_a_furnace
from precursa.energetics.stability import stability, statuses

REAL = """
BaO2 Na2O2 KO2 CsO3 Ba0.5Sr0.5O2 K3CrO8 K2S2O8 Cs11O3 Rb9O2 Ti3O Ti4Ni2O B6O SiO NbO Ca12Al14O32 Ca3SnO La2O2Bi
Sr2VO3FeAs NaTl Mg2Si Ca2N Li2C2 NaN3 CsI3 FeS2 Na2S5 Cu2S SmS Gd2Cl3 ZrCl Ag2F LaH3 PdH0.6 LaNi5H6 Mg2FeH6 NaBH4 C3N4
Fe16N2 KC8 CoCrFeMnNi Fe80B20 Ge10Se90 CuSO4·5H2O 0.7Al2O3-0.3Ni LiFePO4/C BaInO3 Ce0.5Gd0.5O2 La0.8Sr0.2Ga0.8Mg0.2O3
NaxWO3 YBa2Cu3Ox Y2O3:Eu NdNiO2 Li3OCl CaSi2O2N2 Ti3C2O2 YbO Fe
LaPbBiS3O SrLa0.9Ce0.1Ga3S6O CeCoPO Sr2.9La0.1SnO Zr5Sn3O Ti2AlN Ba3N Ga15Se81Ag4 NaAl11O17 Na2HPO3 Cu22Sn10S32 ZnS2 VS4
""".split()
SLIPS = """
NaCl3 NaCl  Na3V2(PO4)33 Na3V2(PO4)3
BaTiO33 BaTiO3  BaTiO4 BaTiO3  LaAl3O9 LaAlO3  Li7La3Zr2O21 Li7La3Zr2O12  Li7La3Zr2O7 Li7La3Zr2O12  NaCl2 NaCl
TiO3 TiO2  Ca2O3 CaO  AlO3 Al2O3  K3O K2O  MoS22 MoS2  Li5S Li2S  Si3N44 Si3N4  MgH22 MgH2  CsPbI33 CsPbI3
Ba11TiO3 BaTiO3  Y2O33:Eu Y2O3:Eu  La0.7Sr0.3MnO33 La0.7Sr0.3MnO3  La7Sr0.3MnO3 La0.7Sr0.3MnO3
La0.7Ca0.3MnO La0.7Ca0.3MnO3  YBa2Cu3O70 YBa2Cu3O7  RaO5 RaO
MgAl22O4 MgAl2O4  Li11FePO4 LiFePO4  CsPb11Br3 CsPbBr3  Cu22ZnSnS4 Cu2ZnSnS4  Li3PS44 Li3PS4  Li6PS55Cl Li6PS5Cl
Li33N Li3N  Si33N4 Si3N4  Zn5S ZnS  ZnS4 ZnS  GaN3 GaN  Bi2Te33 Bi2Te3  LiFeP4O4 LiFePO4  LiP5O7 LiP5O13
Y3Al5O13 Y3Al5O12  KNbO5 KNbO3  NaCa4BO3 NaCa4BO6
SrBi4Ti4O SrBi4Ti4O15  Na3Zr2Si2PO Na3Zr2Si2PO12  Bi2Sr2CaCu2O Bi2Sr2CaCu2O8
""".split()


def read(text):
    return parse_target(text).anhydrous()


@pytest.mark.parametrize("text", REAL)
def test_a_real_compound_is_plausible(text):
    assert stability(read(text)).status != "implausible"


@pytest.mark.parametrize(("typed", "meant"), list(zip(SLIPS[::2], SLIPS[1::2], strict=True)))
def test_an_absurd_formula_is_told_its_slip(typed, meant):
    assert meant in why_implausible(read(typed)).partition("Did you mean ")[2].rstrip("?").split(" or ")


@pytest.mark.parametrize("text", ["YBa2Cu3O", "Bi1.7Pb0.4Sr1.3Gd0.7Ca1.1Cu2.1O1", "Nd3.5Sm0.5Ni2.7Cu0.3O"])
def test_oxygen_that_lost_its_number_is_told_how_to_leave_it_open(text):
    assert "write Ox" in why_implausible(read(text))
    assert why_implausible(read(text.rstrip("1") + "x")) is None


@pytest.mark.parametrize(
    ("text", "status", "above_hull_ev", "words"),
    [
        ("BaTiO3", "known", 0, "stable against BaTi2O5 + Ba2TiO4"),
        ("YBa2Cu3O7", "known", 0.03138, "31 meV/atom"),
        ("BaMgO2", "computed", 0.03772, "BaO + MgO"),
        ("La0.7Sr0.3MnO3", "near known", None, "LaMnO3"),
        ("Li6.4La3Zr1.4Ta0.6O12", "near known", None, "Li7La3Zr2O12"),
        ("Sr4Al14O25:Eu", "near known", None, "Sr4Al14O25"),
        ("Zr0.84Y0.16O1.92", "near known", None, "ZrO2"),
        ("Mg3Sb1.5Bi0.5", "near known", None, "Mg3Sb2"),
        ("Li6PS5Cl", "known", 0.08291, "83 meV/atom"),
        ("PbMg1/3Nb2/3O3", "known", 0.01294, "A known phase"),
        ("Li5.5PS4.5Cl1.5", "unknown", None, "Neither"),
        ("Ce0.8Gd0.2O2", "near known", None, "expect less O"),
        ("Zn2SiO5", "known", 0.4265, "hydrogen was not located"),
        ("Yb2O3", "near known", 0, "Lu stands in"),
        ("Ba3Ti5O13", "unknown", None, "more stable than BaTi2O5 + BaTiO3"),
        ("RaTiO3", "unknown", None, "Not checked: the table of energies lacks Ra"),
        ("NdNiO2", "known", 0.3837, "low-temperature conversion: make NdNiO3"),
        ("Nd0.8Sr0.2NiO2", "near known", None, "low-temperature conversion"),
        ("SrFeO2", "known", 0.01364, "low-temperature conversion: make SrFeO3"),
        ("SmNiO3", "known", 0, "more oxygen pressure than a furnace has"),
        ("K2FeO4", "known", 0, "more oxygen pressure than a furnace has"),
    ],
)
def test_stability_is_said_in_words(text, status, above_hull_ev, words):
    found = stability(read(text))
    assert (found.status, found.above_hull_ev) == (status, above_hull_ev)
    assert words in found.reason


@pytest.mark.parametrize(
    "text", "LiNiO2 LaNiO3 YBa2Cu3O7 SrCoO3-δ Pr6O11 BaO2 NaNO3 Ca3SnO La0.8Sr0.2GaO3 SrVO3 CaFe3O5".split()
)
def test_what_a_furnace_makes_is_not_called_beyond_it(text):
    assert beyond_a_furnace(read(text)) is None


def test_the_usual_impurity_is_mostly_among_five():
    cases = list(map(json.loads, Path(__file__).with_name("impurities.jsonl").read_text().splitlines()))
    hits = 0
    for case in cases:
        found = likely_impurities(read(case["target"]), in_air=case["target"] != "Sr2FeMoO6")
        hits += not {read(name).key for name in found}.isdisjoint(read(name).key for name in case["impurities"])
    assert hits >= 8


@pytest.mark.parametrize(
    ("text", "in_air", "absent"), [("MgO", True, "Mg"), ("NaCl", False, "NaCl3"), ("C", False, "C")]
)
def test_an_impurity_is_something_that_the_firing_can_leave(text, in_air, absent):
    assert absent not in likely_impurities(read(text), in_air=in_air)


def test_an_end_member_of_a_solid_solution_is_no_impurity():
    found = likely_impurities(read("Ba0.6Sr0.4TiO3"), in_air=True)
    assert "Ba2TiO4" in found
    assert {"BaTiO3", "SrTiO3"}.isdisjoint(found)


def test_the_quick_statuses_are_those_of_stability():
    generator = random.Random(0)
    texts = ["Fe", "Y2O3:Eu", "YBa2Cu3O7-δ", "PoO2", "YbFeO3", "BaMgO2", "Mg0.2Co0.2Ni0.2Cu0.1Zn0.1Fe0.1Mn0.1O"]
    for _ in range(200):
        first, second, third = generator.sample("Li K Ca Ba La Bi Pb Mg Al Ti Mn Fe Nb Sb P".split(), 3)
        level, rest = generator.choice([0.02, 0.1, 0.3, 0.5]), generator.choice(["O2", "O3", "O4", "S2", "Te"])
        texts.append(f"{first}{1 - level:g}{second}{level}{third}{rest}")
    formulas = [one for one in map(parse_target, texts) if not why_implausible(one)]
    assert statuses(formulas) == [(each.status, each.above_hull_ev) for each in map(stability, formulas)]
    assert {status for status, _ in statuses(formulas)} == {"known", "near known", "computed", "unknown"}


def test_a_carbonate_that_the_firing_does_not_break_up_is_an_impurity():
    def impurities(target, *reagents):
        return Predictor.load().predict(target, 1, require=reagents).routes[0].energetics.impurities

    assert impurities("YBa2Cu3O7", "BaCO3")[0] == "BaCO3"
    assert "BaCO3" not in impurities("YBa2Cu3O7", "BaO2")
    assert "CaCO3" not in impurities("CaTiO3", "CaCO3")


@pytest.mark.parametrize("text", ["Li6.4La3Zr1.4Ta0.6O12", "Li6.4La3Zr1.4Nb0.6O12", "Li6.1Ga0.1La3Zr1.7W0.3O12"])
def test_a_doped_target_keeps_the_phase_that_its_host_leaves_when_an_element_evaporates(text):
    assert "La2Zr2O7" in likely_impurities(parse_target(text), in_air=True)
