import json
from pathlib import Path

import pytest

from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import expand_series, parse_formula, parse_target
from precursa.errors import InputError

CASES = [json.loads(line) for line in Path(__file__).with_name("formulas.jsonl").read_text("utf-8").splitlines()]


def table(text):
    """Rows of `left => right`; several lefts are separated by ` | `."""
    rows = (line.rsplit(" => ", 1) for line in text.strip().splitlines())
    return [(each, right) for left, right in rows for each in left.split(" | ")]


@pytest.mark.parametrize("case", [case for case in CASES if case["expect"] != "error"], ids=lambda case: case["input"])
def test_labelled_formulas(case):
    formula = parse_formula(case["input"])
    assert formula.amounts == pytest.approx(case["expect"], abs=1e-9)
    assert formula.water == case.get("hydrate_water", 0)
    assert parse_formula(formula.reading).amounts == pytest.approx(case["expect"], abs=1e-6)
    if "suggest" in case or "nominal" in case:
        assert case.get("suggest", "nominal") in formula.notes[0]


@pytest.mark.parametrize("case", [case for case in CASES if case["expect"] == "error"], ids=lambda case: case["input"])
def test_labelled_mistakes(case):
    with pytest.raises(InputError) as raised:
        parse_formula(case["input"])
    assert case.get("suggest", "") in str(raised.value)
    if "elements" in case:
        target = parse_target(case["input"])
        assert set(target.amounts) == set(case["elements"])
        assert "No masses" in target.notes[0]
        again = parse_target(target.reading)
        assert (again.amounts, again.unknown) == (pytest.approx(target.amounts), target.unknown)
    elif not case.get("recoverable"):
        with pytest.raises(InputError):
            parse_target(case["input"])


READINGS = r"""
CaSO4.0.5H2O | CaSO4·0,5H2O | CaSO4.1/2H2O | CaSO4.½H2O | CaSO4 hemihydrate => CaSO4·0.5H2O
K2CO3·1½H2O | K2CO3.1.5H2O => K2CO3·1.5H2O
MgSO4 7H2O | MgSO4 x 7H2O | MgSO4×7H2O | MgSO4. 7 H2O | MgSO4,7H2O | MgSO4:7H2O | MgSO4-7H2O => MgSO4·7H2O
CuSO4(H2O)5 | CuSO4·5(H2O) | CuSO₄5H₂O | \ce{CuSO4.5H2O} | CuSO$_4\cdot$5H$_2$O | CuSO4·xH2O (x=5) => CuSO4·5H2O
FePO4.xH2O | FePO4 x H2O | FePO4·2-3H2O | FePO4 hydrate => FePO4·xH2O
4MgCO3-Mg(OH)2·5H2O | (MgCO3)4.Mg(OH)2.5H2O => Mg5C4O14H2·5H2O
Zn(OAc)2·2H2O | Zn(Ac)2.2H2O => ZnC4H6O4·2H2O
CH3COOLi·2H2O => C2H3LiO2·2H2O
3Al2O3.2SiO2 | 3Al2O3 * 2SiO2 => Al6Si2O13
BaO.6Fe2O3 => BaFe12O19
Ba.6Sr.4TiO3 | Ba 0.6 Sr 0.4 Ti O 3 | (Ba0.6,Sr0.4)TiO3 | Ba1-0.4Sr0.4TiO3 | Ba0·6Sr0·4TiO3 => Ba0.6Sr0.4TiO3
La2O3(4N) | La2O3 (99.99%) | La2O3 99.9% | La2O3(99.9) => La2O3
La2O3 powder | hexagonal La2O3 | "La2O3" | La2O3 (P-3m1) => La2O3
YBa2Cu3O7 (YBCO) | YBa2Cu3O7(123) | YBa2Cu3O7-d | YBa2Cu3O7-x | YBa2Cu3O7±δ | YBa$_2$Cu$_3$O$_{7-\delta}$ => YBa2Cu3O7
YBa2Cu3O6.9(2) | YBa2Cu3O6·9 | YBa2Cu3O7-0.1 | YBa2Cu3O6+x (x=0.9) => YBa2Cu3O6.9
TiO2(B) | anatase TiO2 | beta-TiO2 | β″-TiO2 | HT-TiO2 | 1T'-TiO2 | P2/O3-TiO2 | n-type TiO2 | {\rm TiO}_2 => TiO2
Fe^2+Fe^3+2O4 | FeIIFeIII2O4 | Fe(II)Fe(III)2O4 | Fe<sup>2+</sup>Fe<sup>3+</sup><sub>2</sub>O<sub>4</sub> => Fe3O4
MgCO3-4Mg(OH)2·4H2O => Mg5CO11H8·4H2O
Ni1/3Co2/3OOH => Ni1/3Co2/3O2H
9LiFePO4·Li3PO4/C => Li12Fe9P10O40:C
TiO2 (P25) | TiO2 P25 | TiO2(O3) => TiO2
Pb(I)2 => PbI2
Ca5(PO4)3(OH) => Ca5P3O13H
KTi(Nb)TaO5 => KTiNbTaO5
Na2OLi2O => Na2Li2O2
La1-xSrxMnO3 x=0.3 | La1-xSrxMnO3 with x = 0,3 | La(1-x)Sr(x)MnO3 [x=3/10] | La₁₋ₓSrₓMnO₃, x=30% => La0.7Sr0.3MnO3
La1-XSrXMnO3 (X=0.3) | Ln1-xAxMnO3 (Ln=La; A=Sr; x=.3) | La1-xSr(2*y)MnO3 (x=0.3 and y=0.15) => La0.7Sr0.3MnO3
LiNi1-x-yCoxMnyO2 (x=y=0.1) | Li[Ni1-(x+y)CoxMny]O2 (x=0.1,y=0.1) => LiNi0.8Co0.1Mn0.1O2
Srn+1TinO3n+1 (n=2) => Sr3Ti2O7
LaO1-xFxBiS2 (x=0.5) => LaBiO0.5F0.5S2
Ca10(PO4)6-x(SiO4)x(OH)2-x (x=1) => Ca10P5SiO25H
0.7BiFeO3+0.3BaTiO3 | xBiFeO3-(1-x)BaTiO3 (x=0.7) | 70mol%BiFeO3–30 mol% BaTiO3 => Bi0.7Fe0.7Ba0.3Ti0.3O3
0,7BiFeO3/0,3BaTiO3 | 1-xBiFeO3-xBaTiO3 (x=0.3) | 0.7[BiFeO3-δ]-0.3(BaTiO3) => Bi0.7Fe0.7Ba0.3Ti0.3O3
Sr0.97Al2O4:0.01Eu2+/0.02Dy3+ | Sr0.97Al2O4:Eu2+0.01,Dy3+0.02 | Sr0.97Al2O4:Eu0.01Dy0.02 => Sr0.97Al2Eu0.01Dy0.02O4
Y2O3:Eu | Y2O3: 5 mol% Eu3+ | Y2O3:Eu3+ (5 at.%) | Y2O3:5Eu | Eu:Y2O3 | Y2O3(Eu) | Y2O3 doped with Eu => Y2O3:Eu
Y2-xEuxO3 | Y2-xEuxO3 (0≤x≤0.5) | Y2-xEuxO3 (x=0.1-0.3) | Y2O3 + 1 wt% Eu2O3 | 5% Eu3+-doped Y2O3 => Y2O3:Eu
NaYF4:20%Yb,2%Er | Yb/Er co-doped NaYF4 | Er,Yb:NaYF4 => NaYF4:Er,Yb
Bi2Sr2CaCu2Oy => Bi2Sr2CaCu2O~10.5
Si6-zAlzOzN8-z => Si6N8:Al,O
Fe1-xO => Fe~1O
(Ba,Sr)TiO3 => Ba~0.5Sr~0.5TiO3
Ti-6Al-4V => Ti:Al,V
Ca10-x(HPO4)x(PO4)6-x(OH)2-x (x=1) => Ca9H2P6O25
La9+x(SiO4)6-xO2 (x=1) => La10Si5O22
0.9KNbO3 (KN)-0.1BaTiO3 (BT) | 0.9KNbO3(KN)-0.1BaTiO3 | 0.9KNbO3-0.1BaTiO3 (BTO) => K0.9Nb0.9Ba0.1Ti0.1O3
Na2O-3SiO2 (NS3)-NaAlSi3O8 => Na3Si6AlO15
NiCo2O4 (NCO) | NiCo2O4 NPs | NiCo2O4-NW | NiCo2O4 (2) | NiCo2O4 [12] | NiCo2O4 (300 K) => NiCo2O4
Li2CO3 (Aldrich, 99+%) | Li2CO3(99.99 | Li2CO3(4 N => Li2CO3
Li(OOCH)·H2O => LiCO2H·H2O
Li3O(BF4) => Li3BOF4
K (SCN) => KSCN
0.5BN-0.5SiC => B0.5N0.5Si0.5C0.5
Fe(II,III)3O4 | Fe_3O_4 => Fe3O4
NaYF4:Yb/Er (18/2 mol%) => NaYF4:Er,Yb
"""


@pytest.mark.parametrize(("text", "reading"), table(READINGS))
def test_other_ways_to_write_a_formula(text, reading):
    assert parse_target(text).reading == reading


@pytest.mark.parametrize("text", ["KOH", "HF", "BN", "KSCN", "PH6NO4", "LiHO", "H4NCl", "BaCrO", "YB66", "VI3", "NaN"])
def test_a_true_formula_is_not_taken_for_a_mistake(text):
    formula = parse_formula(text)
    assert (formula.reading, formula.notes) == (text, ())


MISTAKES = """
BaTi03 | batio3 | BATIO3 | BaTio3 | ΒaTiO3 | BTO => did you mean BaTiO3?
Fe203 | Fe2o3 => did you mean Fe2O3?
AI2O3 => did you mean Al2O3?
Li0H => did you mean LiOH?
MgSO47H2O | MgSO4·7H20 => did you mean MgSO4·7H2O?
LaO.7SrO.3MnO3 => did you mean La0.7Sr0.3MnO3?
NCM622 => did you mean LiNi0.6Co0.2Mn0.2O2?
BSCCO | KNN | BCY10 | Bi-2223 | Hg1223 | GdBCO | LiPON | 0.94BNT-0.06BT | Nd:YAG | c-LLZO | Ni-YSZ => acronym
LnFeO3 | MFe2O4 | A2BB'O6 | R2Fe14B | LiTMO2 | MeO | Ti3C2Tx => placeholder
Fe3+ | NH4+ | SO42- | PO₄³⁻ | [Fe(CN)6]4- | Fe(II) => an ion
LiFe2+PO4 | Fe2+Fe3+2O4 => a charge or a sum
BaTiO³ | ⁷Li2CO3 => superscript
BaTiO3 SrTiO3 => two formulas
BaTiO3; SrTiO3 | BaTiO3 and SrTiO3 => several targets
perovskite | Li acetate => a word
12047-27-7 | ICSD 12345 => identifier
BaTiO3 (x=0.1) => not in the formula
LaFe-1O3 | LiFePO4-1 | La1-xSrxMnO3 (x=-0.1) => negative
La2NiO4±δ (δ=0.1) => sign open
70SiO2-30Na2O (wt%) => by weight
Ba(Ti]O3 => closed by
Ba2 3O => two numbers
CP Cu3Mo6S8 => abbreviation
La0.Sr0.3MnO3 | Li1.MnO2 => no digits
D2O => deuterium
0.7BF-0.3BaTiO3 | 0.9BaTiO3-0.1(BNT) | 0.9BaTiO3-0.1(KNN) => acronym
LiCoO2_1 => sample number
4MgCO3 Mg(OH)2 5H2O => did you mean 4MgCO3·Mg(OH)2·5H2O?
H3PO4 (85%) => purity
"""


@pytest.mark.parametrize(("text", "cause"), table(MISTAKES))
def test_a_mistake_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError) as raised:
        parse_target(text)
    assert cause in str(raised.value)


@pytest.mark.parametrize(("text", "meant"), [("SIO2", "SiO2"), ("NaCI", "NaCl"), ("CO3O4", "Co3O4")])
def test_a_likely_slip_of_case_is_read_as_written_with_a_warning(text, meant):
    assert f"did you mean {meant}?" in parse_formula(text).notes[0]


@pytest.mark.parametrize(("text", "meant"), [("Pb(ZrTi)O3", "(Zr1/2Ti1/2)"), ("(CoFeNi)3O4", "(Co1/3Fe1/3Ni1/3)")])
def test_metals_in_brackets_with_no_amounts_may_share_a_site(text, meant):
    assert meant in parse_formula(text).notes[0]


def test_limits():
    assert parse_formula("(" * 10 + "NaCl" + ")" * 10).amounts == {"Na": 1, "Cl": 1}
    assert parse_formula("Fe" * 250).amounts == {"Fe": 250}
    refused = {"(" * 11 + "NaCl" + ")" * 11: "10 deep", "Fe" * 251: "500", "NaCl" + "9" * 400: "over", None: "text"}
    for text, cause in refused.items():
        with pytest.raises(InputError, match=cause):
            parse_target(text)


def test_a_series_gives_one_target_for_each_value():
    def readings(text):
        return [parse_formula(each).reading for each in expand_series(text)]

    assert readings("La1-xCaxMnO3 (x = 0, 0.1 and 0.2)") == ["LaMnO3", "La0.9Ca0.1MnO3", "La0.8Ca0.2MnO3"]
    assert readings("Fe1-xO (x=0,1; 0,2)") == ["Fe0.9O", "Fe0.8O"]
    assert readings("LixMO2 (M=Co, Ni; x=1,2)") == ["LiCoO2", "Li2CoO2", "LiNiO2", "Li2NiO2"]
    for text in ("BaTiO3", "Fe1-xO (x=0.1)", "Fe1-xO (x=0-0.1)", "Fe1-xO (x=a, b)", "((="):
        assert expand_series(text) == [text]


def test_stated_charges_are_kept():
    assert parse_target("SrAl2O4:Eu²⁺,Dy3+").charges == {"Eu": 2, "Dy": 3}


def test_an_amount_that_is_not_given_has_one_encoding():
    built = Formula.of({"Sr": 1, "Ti": 1, "O": 3}, frozenset({"La"}))
    assert {parse_target(text).key for text in ("SrTiO3:La", "Sr1-xLaxTiO3", "La-doped SrTiO3")} == {built.key}
    assert built.key != parse_formula("SrTiO3La0.05").key


def test_the_key_keeps_a_trace_and_forgets_rounding():
    assert parse_formula("Sr0.99996Eu0.00004F2").key != parse_formula("Sr0.99995Eu0.00005F2").key
    assert parse_formula("LiNi1/3Co2/3O2").key == parse_formula("LiNi0.33333Co0.66667O2").key


@pytest.mark.parametrize("text", ["Y(NO3)3·6H2O", "Y(NO3)3·xH2O", "Y(NO3)3"])
def test_anhydrous(text):
    dry = parse_target(text).anhydrous()
    assert (dry.amounts, dry.unknown, dry.water) == ({"Y": 1, "N": 3, "O": 9}, frozenset(), 0)
