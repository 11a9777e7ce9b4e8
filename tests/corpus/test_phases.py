import pytest

from precursa.chemistry.parser import parse_target
from precursa.corpus.outcomes import judged, read_phases, target_share
from precursa.corpus.recipe import Recipe


def run_that_gave(target, found):
    return judged(Recipe(parse_target(target), (), found=read_phases(found)))[0]


def pairs(text):
    return [tuple(pair.strip().split(" ", 1)) for pair in text.replace("\n", "|").split("|") if pair.strip()]


@pytest.mark.parametrize(
    ("target", "phase"),
    pairs("""
    Ba2Ti9O20 BaTi4O9 | BaTi4O9 Ba2Ti9O20 | BaTi4O9 BaTi5O11 | BaTi4.5O10 BaTi4O9 | Ba4Ti13O30 Ba6Ti17O40
    Ti4O7 Ti5O9 | TiO1.75 TiO1.8 | TiO1.75 Ti5O9 | TiO2 Ti9O17 | TiO2-δ Ti4O7 | V6O13 V3O7 | VO2 V6O13 | WO3 WO2.9
    W18O49 W20O58 | Mo4O11 Mo8O23 | Fe3O4 Fe2O3 | FeO Fe3O4 | Pr6O11 Pr7O12 | Fe7S8 FeS | Cu2S Cu1.8S
    La4Ni3O10 La3Ni2O7 | La4Ni3O10-δ La4Ni3O8 | Sr4Ti3O10 Sr3Ti2O7 | TiNb2O7 Ti2Nb10O29 | Na2Ti6O13 Na2Ti7O15
    Bi2Sr2Ca2Cu3O10+δ Bi2Sr2CaCu2O8 | YBa2Cu3O7-δ YBa2Cu4O8 | Y2Ba4Cu7O15 YBa2Cu3O7 | YBa2Cu3O7 Y211
    SrFeO3 Sr2Fe2O5 | SrFeO3-δ SrFeO2.5 | Sm2Co17 SmCo7 | Li7P3S11 Li4P2S7 | Nb16W5O55 Nb14W3O44 | Li15Si4 Li13Si4
    Ba2Ti8.9Zr0.1O20 BaTi4O9 | Ti3.9V0.1O7 Ti5O9 | Na0.44MnO2 MnO2 | Na0.3WO3 WO3
    Na0.44MnO2 Na0.67MnO2 | Li6PS5Cl Li7PS6 | Y2O3:Eu Eu2O3 | Y2O3:Eu unreacted Y2O3 | LiFePO4 FePO4
    Li7La3Zr2O12 pyrochlore | PbMg1/3Nb2/3O3 pyrochlore | LiNiO2 rock salt | LiCoO2 spinel | LiFePO4 spinel
    YAlO3 garnet | Y3Al5O12 perovskite | SrFe12O19 spinel | BiFeO3 mullite | Li7La3Zr2O12 scheelite
    Li2MnCl4 rock salt | BaTiO3 amorphous | BaTiO3 Ba2TiO4_14_(icsd_2625) | ZnO NiO_225 | BaTiO3 unknown
    """),
)
def test_another_phase_is_not_the_target(target, phase):
    run = run_that_gave(target, f"{phase} 85%")
    assert (run.outcome, target_share(run)) == ("failed", 0.15)


@pytest.mark.parametrize(
    ("target", "phase"),
    pairs("""
    Ba2Ti9O20 BaTi4.5O10 | Ti4O7 TiO1.75 | Li7La3Zr2O12 Li56La24Zr16O96 | LiNi1/3Mn1/3Co1/3O2 LiNi0.33Mn0.33Co0.33O2
    YBa2Cu3O7 YBa2Cu3O6.9 | YBa2Cu3O7-δ Ba2YCu3O6.5 | La2NiO4+δ La2NiO4.18 | LaMnO3 LaMnO3.15 | FeO Fe0.95O
    CeO2 CeO1.95 | Na0.67MnO2 Na0.7MnO2 | Li1.05Mn1.95O4 LiMn2O4 | Y2O3:Eu Y2O3 | Y2O3:Eu Y1.9Eu0.1O3
    Y2.94Ce0.06Al5O12 Y3Al5O12 | Y2.94Ce0.06Al5O12 YAG | Li6.4La3Zr1.4Ta0.6O12 Li7La3Zr2O12 | Ce0.8Gd0.2O1.9 CeO2
    Li6.25Al0.25La3Zr2O12 LLZO | Li1.3Al0.3Ti1.7(PO4)3 LiTi2(PO4)3 | La0.8Sr0.2MnO3 LaMnO3 | LiFePO4/C LiFePO4
    LaFeAsO0.9F0.1 LaFeAsO | PbZr0.3Ti0.7O3 PZT | Fe2O3 hematite | Zn0.98Al0.02O ZnO
    Li2MnCl4 spinel | Li2MnCl4 spinel (Fd-3m) | Li1.5Co0.7V0.2Nb0.1Cl4 inverse spinel | Li4Ti5O12 Spinel
    Li1.8Fe0.8Y0.2Cl4 spinel | Li1.45Mg0.6Mn0.15Bi0.1Ta0.15Cl4 spinel | CoFe1.8Gd0.2O4 spinel
    CdCr2S4 thiospinel | Li6.4La3Zr1.4Ta0.6O12 cubic garnet | Li6PS5Br argyrodite | LiMnPO4 olivine
    Na3Zr2Si2PO12 NASICON | Li1.3Al0.3Ti1.7(PO4)3 NASICON | BaCeO3 perovskite | Sr2FeMoO6 double perovskite
    CsPbBr3 perovskite | Na0.67Ni0.33Mn0.67O2 P2 | NaNi0.5Mn0.5O2 O3-type | LiNi0.8Mn0.1Co0.1O2 layered (R-3m)
    Li1.2Mn0.4Ti0.4O2 DRX | Li1.2Mn0.4Ti0.4O2 disordered rock-salt | Mg0.2Co0.2Ni0.2Cu0.2Zn0.2O rocksalt
    Gd2Ti2O7 pyrochlore | Zr0.84Y0.16O1.92 fluorite | TiO2 rutile | BaTiO3 target phase | Ca2Fe2O5 brownmillerite
    BaTiO3 BaTiO3_99_(icsd_12345) | BaTiO3 BaTiO3_P4mm | BaTiO3 BaTiO3_99 | NiO NiO_225 | BaTiO3 BaTiO3.cif
    BaTiO3 BaTiO3 (ICSD 67520) | BaTiO3 BaTiO3 PDF 00-005-0626 | BaTiO3 mp-5020_BaTiO3 | BaTiO3 icsd_67520_BaTiO3
    BaTiO3 BaTiO3 (P4mm) | BaTiO3 t-BaTiO3 | BaTiO3 Ba1 Ti1 O3 | Y3Al5O12 Y_3Al_5O_12 | BaTiO3 perovskite (BaTiO3)
    Li3V2(PO4)3 Li3V2(PO4)3_14_(icsd_96962)-0 | LiMn2O4 spinel LiMn2O4 | BaTiO3 BaTiO3 [P4mm] | BaTiO3 BaTiO3_tet
    """),
)
def test_the_target_is_known_by_its_other_names(target, phase):
    run = run_that_gave(target, f"{phase} 97%; SiO2 3%")
    assert (run.outcome, target_share(run)) == ("pure", 0.97)


@pytest.mark.parametrize(
    ("target", "found", "outcome"),
    [
        ("Ba2Ti9O20", "BaTi4O9 85%; Ba2Ti9O20 10%; TiO2 5%", "failed"),
        ("Ba0.9Sr0.1TiO3", "BaTiO3 60%; Ba0.9Sr0.1TiO3 40%", "failed"),
        ("Ba0.5Sr0.5TiO3", "BaTiO3 55%; SrTiO3 45%", "failed"),
        ("Ba0.5Sr0.5TiO3", "BaTiO3 97%; TiO2 3%", "unclear"),
        ("LiNi0.8Mn0.1Co0.1O2", "LiNi1/3Mn1/3Co1/3O2 100%", "unclear"),
        ("Y2.9Ce0.1Al5O12", "Y3Al5O12 98%; CeO2 2%", "pure"),
        ("Y1.9Eu0.1O3", "Y2O3 93%; Eu2O3 7%", "unclear"),
        ("Li2CoCl4", "spinel 91%; Li2CoCl4 (Cmmm) 9%", "unclear"),
        ("LiMn2O4", "LiMn2O4 80%; spinel 20%", "impure"),
        ("BaTiO3", "phase A 97%; BaCO3 3%", "unclear"),
        ("BaTiO3", "P4mm 97%; BaCO3 3%", "unclear"),
        ("BaTiO3", "BaTiO3 97%; phase B 3%", "pure"),
        ("BaTiO3", "BaTiO3 ICSD 67520", "pure"),
        ("BaTiO3", "no BaTiO3", "unclear"),
        ("BaTiO3", "BaTiO3?", "unclear"),
        ("BaTiO3", "BaTiO3 with Ba2TiO4", "unclear"),
        ("BaTiO3", "BaTiO3 with some unknown peaks", "impure"),
        ("TiNiSn", "half-Heusler 97%; Sn 3%", "unclear"),
    ],
)
def test_the_other_phases_bear_on_which_is_the_target(target, found, outcome):
    assert run_that_gave(target, found).outcome == outcome
