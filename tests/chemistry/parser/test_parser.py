import json
from pathlib import Path

import pytest

from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import expand_series, parse_formula, parse_target
from precursa.errors import InputError

CASES = [json.loads(line) for line in Path(__file__).with_name("formulas.jsonl").read_text("utf-8").splitlines()]
MISREAD = [json.loads(line) for line in Path(__file__).with_name("misreads.jsonl").read_text("utf-8").splitlines()]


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


@pytest.mark.parametrize("case", MISREAD, ids=lambda case: case["input"])
def test_formulas_from_real_tables(case):
    if case["expect"] != "error":
        assert parse_target(case["input"]).amounts == pytest.approx(case["expect"])
        return
    with pytest.raises(InputError):
        parse_formula(case["input"])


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
Ca5(PO4)3(OH) => Ca5(PO4)3(OH)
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
Li3O(BF4) => Li3O(BF4)
K (SCN) => KSCN
0.5BN-0.5SiC => B0.5N0.5Si0.5C0.5
Fe(II,III)3O4 | Fe_3O_4 => Fe3O4
NaYF4:Yb/Er (18/2 mol%) => NaYF4:Er,Yb
Na3V2(PO4)3 | Na₃V₂(PO₄)₃ | Na3 V2 (PO4)3 | α-Na3V2(PO4)3 => Na3V2(PO4)3
Co(NO3)2.6H2O | Co(NO3)2 hexahydrate => Co(NO3)2·6H2O
Y(NO3)3·nH2O => Y(NO3)3·xH2O
K3[Fe(C2O4)3] => K3[Fe(C2O4)3]
Pb(Mg1/3Nb2/3)O3 => Pb(Mg1/3Nb2/3)O3
YBa2Cu3O7-Z | Y1Ba2Cu3O7-Y | YBa2Cu3O7+X | YBa2Cu3O7-D | YBa2Cu3O(7-Y) | YBa~2~Cu~3~O~7-\d~ => YBa2Cu3O7
YBa2Cu3O7-Y (Y=0.1) | YBa2Cu3OZ (Z=6.9) | YBa2Cu3O7-x (x=1e-1) => YBa2Cu3O6.9
Bi2Sr2Ca1Cu2OY | Bi2Sr2CaCu2OX | Bi2Sr2CaCu2OZ | Bi2Sr2CaCu2OY (Bi2212) => Bi2Sr2CaCu2O~10.5
La2-XSrXCuO4-Y | La2-YSrYCuO4 => La2CuO4:Sr
Bi2Sr2Ca1-XYXCu2OY => Bi2Sr2CaCu2O~10.5:Y
Fe1+YTe => Fe~1Te
ClOY => ClYO
Ba2Cu3O7Y => Ba2Cu3YO7
BaTiO3-YMnO3 => Ba~1Ti~1Y~1Mn~1O~6
YBa2Cu2.4Ni0.6S0.6Oz => YBa2Cu2.4Ni0.6S0.6O~9.9
CaF2:Eu3+ | CaF2:5%Eu3+ => Ca0.97F2.03:Eu
0.25(PbF0.67W0.33O3) => Pb0.25F0.1675W0.0825O0.75
NaYF4:Yb3+,Er3+ => NaYF4:Er,Yb
CaF2Ox | CaF2:O => CaF2:O
ZnO USP | ZnO-USP | ZnO (USP) | ZnO, ACS | ZnO 4N | ZnO 500C | ZnO-500C | ZnO 500 °C 2 h => ZnO
red P | black P => P
La2O2 S => La2O2S
(Ba.Sr)TiO3 | (Ba;Sr)TiO3 => Ba~0.5Sr~0.5TiO3
Li3xLa2/3-xTiO3 (x=1/6) | Li(3x)La0.5TiO3 (x=1/6) => Li0.5La0.5TiO3
Na1+xZr2SixP3-xO12 (x=1,5) => Na2.5Zr2Si1.5P1.5O12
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
BaTiO3_1200C | ZnO_500C | ZnO_S1 | TiO2_anatase | ZnO_01 => sample number or name
ZnO500C => temperature
Super P | Super-P | Super C65 | Super P Li | Vitamin C | Zeolite Y | Degussa P25 => trade name
Y2O3 Eu | Si3N4 SPS | ZnS HIP | BaTiO3 No.1 | BaTiO3 S1 | TiO2 H2 | ZnO 325 => may be a label
ZnO 99.9 | Ba0.6 Sr0.4 TiO3 SPS | S1 BaTiO3 | O3 NaFeO2 | CP Ti => may be a label
0.94NaNbO30.06BaTiO3 => did you mean 0.94NaNbO3-0.06BaTiO3?
(1-x)BaTiO3xBiFeO3 (x=0.1) => did you mean (1-x)BaTiO3-xBiFeO3 (x=0.1)?
Carbon black => a word
Cu 4N => purity or nitrogen
PbZr.TiO3 => full stop
CO3.2Li | CH2O3.Ba | Ba.2NO3 | MoO4.2Na | HNO3.1/2Sr => parts of a salt
La1xSrxMnO3 | La1 xSrxMnO3 | La1·xSrxMnO3 | La2xSrxCuO4 (x=0.15) | SrFeO3δ | (1x)BaTiO3-xBiFeO3 => sign seems to be lost
SrAl2O4:Eu2+,0.02Dy3 => did you mean SrAl2O4:Eu2+,0.02Dy3+?
Ba1-xLaxTiO3 (x=0,1) | (100-x)TeO2-xZnO (x=0,10) => ambiguous
Ba1-xLaxTiO3 (x=1%, 0.02, 3%) => only some values
Ba1-xLaxTiO3 (x=1 wt%) => by weight
BiOX => placeholder
NaYF4:0.9Yb3+,0.2Er3+ => more Y than the host has
Ca10(P04)6(OH)2 => did you mean Ca10(PO4)6(OH)2?
ybco => did you mean YBa2Cu3O7?
Y3Al5012:Ce | YAG:Ce => did you mean Y3Al5O12:Ce?
Fe00.1 => did you mean Fe0.1?
LaCo0.9Fe00.1O3 => did you mean LaCo0.9Fe0.1O3?
La00.55Li0.35Ti03 => did you mean La0.55Li0.35TiO3?
Fe(N03)3·9H20 => did you mean Fe(NO3)3·9H2O?
La1-xSrxMn03 (x=0.3) => did you mean La1-xSrxMnO3 (x=0.3)?
0.7BiFe03-0.3BaTiO3 | 0.7BFO-0.3BT => did you mean 0.7BiFeO3-0.3BaTiO3?
3YSZ => did you mean (ZrO2)0.97(Y2O3)0.03?
0.9BNT-0.1BZ => BNT is often Bi0.5Na0.5TiO3
"""


@pytest.mark.parametrize(("text", "cause"), table(MISTAKES))
def test_a_mistake_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError) as raised:
        parse_target(text)
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("text", "meant"),
    [("SIO2", "SiO2"), ("SIO2:0.01Eu", "SiO2:0.01Eu"), ("NaCI", "NaCl"), ("CO3O4", "Co3O4"), ("IN2O3", "In2O3")],
)
def test_a_likely_slip_of_case_is_read_as_written_with_a_warning(text, meant):
    assert f"did you mean {meant}?" in parse_formula(text).notes[-1]


@pytest.mark.parametrize(
    "oxygen", ["Oz+0.8", "Oy-0.2", "O0.8+z", "O(z+0.8)", "OZ+0.8", "OX+1", "Oz + 0.8", "Oz+0.8-δ", "Oy+30", "Oδ+0.5"]
)
def test_an_offset_from_an_unknown_oxygen_content_is_not_the_content(oxygen):
    target = parse_target(f"Ho0.8Ca0.2Sr2Cu2.8P0.2{oxygen}")
    assert (target.amounts, target.unknown) == (parse_target("Ho0.8Ca0.2Sr2Cu2.8P0.2Oz").amounts, {"O"})
    with pytest.raises(InputError, match="has no value"):
        parse_formula(target.text)


@pytest.mark.parametrize("text", ["YBa2Cu2.8(PO4)0.2Oy", "Sr2CuOz(CO3)0.5", "0.9YBa2Cu3Oy-0.1ZrO2", "YBa2Cu3Oy·H2O"])
def test_oxygen_elsewhere_in_a_formula_does_not_give_the_amount_of_oy(text):
    target = parse_target(text)
    assert target.unknown == {"O"}
    assert target.amounts["O"] > sum(target.amounts.values()) / 2


def test_a_dopant_does_not_replace_another_dopant():
    assert parse_target("CaF2:Mn4+,Yb").amounts == pytest.approx({"Ca": 0.94, "Mn": 0.03, "Yb": 0.03, "F": 2.09})


def test_a_range_may_start_with_a_decimal_comma():
    assert parse_target("La1-xSrxMnO3 (x=0,1-1)").reading == "LaMnO3:Sr"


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


@pytest.mark.parametrize(
    "values",
    ["(x = 0.1, 0.3, 0.5 mol%)", "(x=0.1%, 0.3, 0.5)", "x (mol%) = 0.1, 0.3, 0.5", "(x=0.1, 0.3 and 0.5) (at%)"],
)
def test_a_unit_written_once_holds_for_the_whole_series(values):
    lanthanum = [parse_formula(each).amounts["La"] for each in expand_series(f"Ba1-xLaxTiO3 {values}")]
    assert lanthanum == pytest.approx([0.001, 0.003, 0.005])


def test_an_ambiguous_value_stays_so_within_a_series():
    for member in expand_series("La1-xAxMnO3 (A=Ca, Sr; x=0,1)"):
        with pytest.raises(InputError, match="ambiguous"):
            parse_target(member)


DOPED = """
NaYF4:0.18Yb3+,0.02Er3+ | NaYF4:Yb3+0.18,Er3+0.02 | NaYF4:0.18Yb,0.02Er | NaY0.8F4:0.18Yb,0.02Er => NaY0.8Yb0.18Er0.02F4
CaF2:0.05Eu3+ | CaF2:0.05Eu(III) | 0.05Eu³⁺:CaF2 | Ca0.95F2:0.05Eu3+ | Ca1-xF2:xEu3+ (x=0.05) => Ca0.95Eu0.05F2.05
CaF2:0.05Eu2+ => Ca0.95Eu0.05F2
Ca0.925F2:0.05Eu3+ => Ca0.925Eu0.05F2
CaF2:0.01Eu2+,0.02Eu3+ => Ca0.97Eu0.03F2.02
K2SiF6:0.05Mn4+ => K2Si0.95Mn0.05F6
Y3Al5O12:0.06Ce³⁺ => Y2.94Ce0.06Al5O12
Y2.94Al5O12:0.01Cr3+,0.06Ce3+ => Y2.94Al4.99Cr0.01Ce0.06O12
Sr2MgSi2O7:0.01Eu2+,0.02Dy3+ => Sr1.97Eu0.01Dy0.02MgSi2O7.01
BaMgAl10O17:0.1Eu2+,0.1Mn2+ => Ba0.9Eu0.1Mg0.9Mn0.1Al10O17
CaWO4:0.05Eu3+,0.05Li+ => Ca0.9Eu0.05Li0.05WO4
Y2O2S:0.05Eu3+ => Y1.95Eu0.05O2S
PbSO4:0.01Eu2+ => Pb0.99Eu0.01SO4
CaAlSiN3:0.02Eu2+ => Ca0.98Eu0.02AlSiN3
SnO2:0.1F- => SnO1.95F0.1
Ca0.98TiO3:0.02Pr3+ => Ca0.98TiPr0.02O3
Y2O3:0.05Eu => Y2Eu0.05O3
"""


@pytest.mark.parametrize(("text", "reading"), table(DOPED))
def test_an_ion_takes_the_site_nearest_in_size_and_charge(text, reading):
    formula = parse_formula(text)
    assert formula.reading == reading
    assert formula.notes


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


LOOK_ALIKES = """
CeO2 NCs | CeO2-NBs => CeO2
TiO2-P25 => TiO2
3Y-ZrO2 | 8Y2O3-ZrO2 => ZrO2:Y
4TaC-HfC => Ta4HfC5
Ca0.995Yb0.005F2.005 => CaF2:0.005Yb3+
MgxAl2xLi0.5(1-x)Fe2.5(1-x)O4 (x=0.2) => Mg0.2Al0.4Li0.4Fe2O4
(Ba/Sr)TiO3 => Ba~0.5Sr~0.5TiO3
K0.8Fe2-YSe2 | K0.8Fe2-XSe2 => K0.8Fe~2Se2
Y2-xCaxO3-xF2x (x=0.1) => Y1.9Ca0.1O2.9F0.2
Sr1-3xLa2xTiO3 (x=0.1) => Sr0.7La0.2TiO3
Mg2Si0.6Sn0.4Sb0.005 => Mg2Si0.6Sn0.4Sb0.005
Fe0.5Co0.398Ni0.102 => Fe0.5Co0.398Ni0.102
Li7La3Zr2O12:0.2Al3+ | Li6.4La3Zr2O12:0.2Al3+ => Li6.4Al0.2La3Zr2O12
Li7La3Zr2O12:0.5Ta5+ => Li6.5La3Zr1.5Ta0.5O12
YBa2Cu3Ox+6 => YBa2Cu3O6
YBa2Cu3Oz+0.8 (z=6) => YBa2Cu3O6.8
YBa2Cu3Oz+0.8F0.2 => YBa2Cu3OzF0.2
LaFeAsO0.8+x => LaFeAsO0.8
Ba3 Ti2 O6 F10 | Ba3Ti2O6 F10 | Ba3 Ti2 O6 F10 powder | Ba₃ Ti₂ O₆ F₁₀ => Ba3Ti2O6F10
La20 O1 S29 | La20 O1 S29 (mp-1) => La20OS29
BaTiO3 S10 => BaTiO3
KMnH2OF4 => KMnF4(H2O)1.0
FePO4nH2O => FePO4·xH2O
Li3YCl6:0.2Zr4+ => Li2.8Y0.8Zr0.2Cl6
"""
DAMAGED = """
Li1+xAlxTi2x(PO4)3 (x=0.3) | Li7-xLa3Zr2xTaxO12 (x=0.5) | Li1+xMn2xO4 (x=0.05) => a sign seems to be lost in 2x
LiNi0.8Co0.1Mn0.102 => did you mean LiNi0.8Co0.1Mn0.1O2?
LiNi0.5Mn1.504 => did you mean LiNi0.5Mn1.5O4?
La0:7Sr0:3MnO3 => did you mean La0.7Sr0.3MnO3?
Y3A15O12:Ce => did you mean Y3Al5O12:Ce?
Li4 Ti5012 => did you mean Li4Ti5O12?
NiCl26H20 | K4Fe(CN)6.3H20 => a zero stands
A12O3 => did you mean Al2O3?
KB | CB | SP => did you mean C?
SiO2 MSs => may be a label
"""


@pytest.mark.parametrize(("text", "meant"), table(LOOK_ALIKES))
def test_what_only_looks_like_another_formula(text, meant):
    assert parse_target(text).amounts == pytest.approx(parse_target(meant).amounts)
    assert parse_target(text).unknown == parse_target(meant).unknown


@pytest.mark.parametrize(("text", "cause"), table(DAMAGED))
def test_damage_that_would_still_parse_is_refused(text, cause):
    with pytest.raises(InputError) as refusal:
        parse_target(text)
    assert cause in str(refusal.value)
