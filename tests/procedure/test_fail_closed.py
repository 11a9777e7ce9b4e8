import pytest

from precursa import InputError, Predictor
from precursa.chemistry.reagents.identity import reagent
from precursa.model.bundle import BUNDLED, Bundle
from precursa.procedure.profile.reagent import reagent_profile

UNFAMILIAR = """
Co2(CO)8 Mo(CO)6 Mn(ClO4)2 NH4ClO4 Pb(N3)2 AgN3 Hg(CNO)2 Ag2C2 Cu2C2 Ag2C2O4 KCN K4Fe(CN)6 NaSCN PH3 AsH3 SbH3 B2H6
B10H14 TiCl4 SiCl4 PCl3 POCl3 VOCl3 CrO2Cl2 WF6 UF6 AsCl3 BBr3 RuO4 Mn2O7 XeF2 XeO3 S2Br2 SOCl2 Zn(CH3)2
Pb(C2H5)4 NH4MnO4
Cu(NH3)4(NO3)2 KH2PO2 Na2HPO3 KBrO3 NaClO2 N2H4 S4N4 Se4N4 SbF5 Ag3N K2S2O8 K3CrO8 Fe(C5H5)2 AgF2 Pb(C6HN3O8) BeH2
""".split()
FAMILIAR = """
Sc2(C2O4)3 Ba(HCOO)2 Ta(OC2H5)5 Zr0.8Y0.2O2 LiNi0.5Co0.2Mn0.3O2 Bi2O2Se K2TiF6 ZrOCl2 NH4NbO(C2O4)2 Li6PS5Cl TiC0.5N0.5
Al2(SO4)3 Na2B4O7 HoH2 Ni3Al Ca5(PO4)3F
""".split()


@pytest.fixture(scope="module")
def predictor():
    return Predictor.load()


def dangers(sheet):
    return [objection.rule for objection in sheet.objections if objection.severity == "danger"]


@pytest.mark.parametrize("formula", UNFAMILIAR)
def test_what_no_table_or_class_covers_is_not_known(formula):
    assert not reagent_profile(reagent(formula)).is_known


@pytest.mark.parametrize("formula", FAMILIAR)
def test_an_ordinary_compound_is_known_by_its_class(formula):
    assert reagent_profile(reagent(formula)).is_known


def test_every_reagent_of_the_bundled_model_is_known():
    assert [one.name for one in Bundle.load(BUNDLED).vocabulary if not reagent_profile(one).is_known] == []


@pytest.mark.parametrize(
    ("target", "precursors", "additives", "rule"),
    [
        ("NiO", "Ni(CO)4", {}, "too-hazardous"),
        ("Cr2O3", "(NH4)2Cr2O7", {}, "too-hazardous"),
        ("Ni2P", "NiCl2 NaH2PO2", {}, "too-hazardous"),
        ("MnO2", "Mn(ClO4)2", {}, "hazards-not-known"),
        ("CrSBr", "Cr S2Br2", {}, "hazards-not-known"),
        ("LiAlCl2.5O0.75", "Al(NO3)3 LiNO3 NH4Cl", {}, "nitrate-with-fuel"),
        ("BaTiO3", "BaCO3 TiO2", {"NH4NO3": 0.5}, "too-hazardous"),
        ("BaTiO3", "BaCO3 TiO2", {"KCN": 0.05}, "hazards-not-known"),
        ("LaFeO3", "La(NO3)3 Fe(NO3)3", {"glycine": 0.9}, "nitrate-with-fuel"),
        ("KNbO3", "KNO3 Nb2O5", {"C": 0.1}, "ignites-on-mixing"),
    ],
)
def test_such_a_set_gets_masses_and_no_steps(target, precursors, additives, rule):
    sheet = Predictor.weigh(target, precursors.split(), 5, additives=additives)
    assert rule in dangers(sheet)
    assert sheet.grams
    assert not sheet.procedure


def test_an_unknown_reagent_is_never_suggested(predictor):
    with pytest.raises(InputError, match="hazards not known"):
        predictor.predict("LiMn2O4", stock=["Li2CO3", "Mn(ClO4)2"])


@pytest.mark.parametrize("target", ["U0.8Pu0.2O2", "Am2Zr2O7", "RaTiO3"])
def test_a_strongly_radioactive_element_gets_no_procedure(predictor, target):
    assert not any(route.procedure for route in predictor.predict(target, grams=1).routes)


@pytest.mark.parametrize(
    ("target", "place"),
    [("U3Si2", "glovebox"), ("Be12Ti", "glovebox"), ("SrCrO4", "fume hood"), ("PbTiO3", "fume hood")],
)
def test_all_open_work_on_a_toxic_charge_is_enclosed(predictor, target, place):
    steps = predictor.predict(target, grams=5).routes[0].procedure
    open_work = [step for step in steps if step.action in ("weigh", "mix", "press", "regrind")]
    assert len(open_work) >= 3
    assert all(place in step.text for step in open_work)


def test_a_toxic_additive_is_enclosed_too():
    sheet = Predictor.weigh("Y3Al5O12", ["Y2O3", "Al2O3"], 5, additives={"PbF2": 0.9})
    assert all("fume hood" in step.text for step in sheet.procedure if step.action in ("weigh", "mix", "regrind"))


def test_a_large_batch_is_told_the_mass_of_its_toxic_gas():
    def caution(grams):
        sheet = Predictor.weigh("LaFeO3", ["La(NO3)3", "Fe(NO3)3"], grams)
        return next(objection.text for objection in sheet.objections if objection.rule == "hazardous-gas")

    assert "1,100 g of NO2" in caution(1000)  # 6 moles for each mole
    assert " g " not in caution(5)
