import pytest

from precursa.chemistry.parser import parse_formula, parse_target
from precursa.errors import InputError

SHARED = {
    "(CoCrFeMnNi)3O4": "Co0.6Cr0.6Fe0.6Mn0.6Ni0.6O4",
    "[CoCrFeMnNi]₃O₄ (HEO)": "Co0.6Cr0.6Fe0.6Mn0.6Ni0.6O4",
    "(Co,Cr,Fe,Mn,Ni)3O4": "Co0.6Cr0.6Fe0.6Mn0.6Ni0.6O4",
    "(Al0.5CoCrFeNi)3O4": "Al1/3Co2/3Cr2/3Fe2/3Ni2/3O4",
    "Sm2(TiZrHfSn)2O7": "Sm2Ti0.5Zr0.5Hf0.5Sn0.5O7",
    "(LaNdSm)2(TiZrHf)2O7": "La2/3Nd2/3Sm2/3Ti2/3Zr2/3Hf2/3O7",
    "(LaPrNd)(CoFe)O3": "La1/3Pr1/3Nd1/3Co0.5Fe0.5O3",
    "(BiNa)0.5(TiZrHfSnNb)O3": "Bi0.5Na0.5Ti0.2Zr0.2Hf0.2Sn0.2Nb0.2O3",
    "(MgCoNiCuZn)1-xLixO (x=0.1)": "Mg0.18Co0.18Ni0.18Cu0.18Zn0.18Li0.1O",
    "(CeLaPrSmY)O2-δ": "Ce0.2La0.2Pr0.2Sm0.2Y0.2O2",
    "(CaSrBaLaPb)Fe12O19": "Ca0.2Sr0.2Ba0.2La0.2Pb0.2Fe12O19",
    "(YGdDyHoEr)Ba2Cu3O7": "Y0.2Gd0.2Dy0.2Ho0.2Er0.2Ba2Cu3O7",
    "(YHoErYb)2SiO5": "Y0.5Ho0.5Er0.5Yb0.5SiO5",
    "Li(FeMnCoNi)PO4": "LiFe0.25Mn0.25Co0.25Ni0.25PO4",
    "K(MgMnFeCoNi)F3": "KMg0.2Mn0.2Fe0.2Co0.2Ni0.2F3",
    "CsPb(ClBrI)3": "CsPbClBrI",
    "Na2(MnCoNiCu)[Fe(CN)6]": "Na2Mn0.25Co0.25Ni0.25Cu0.25FeC6N6",
    "(MnFeCoNiZn)C2O4·2H2O": "Mn0.2Fe0.2Co0.2Ni0.2Zn0.2C2O4·2H2O",
    "0.9BaTiO3-0.1Bi(MgZnTiZr)O3": "Ba0.9Ti0.925Bi0.1Mg0.025Zn0.025Zr0.025O3",
    "(HfZrTiTaNb)C": "Hf0.2Zr0.2Ti0.2Ta0.2Nb0.2C",
    "(Hf, Zr, Ti, Ta, Nb)C": "Hf0.2Zr0.2Ti0.2Ta0.2Nb0.2C",
    "(Hf-Ta-Zr-Nb)C": "Hf0.25Ta0.25Zr0.25Nb0.25C",
    "(TiZrHfNb)0.8W0.2C": "Ti0.2Zr0.2Hf0.2Nb0.2W0.2C",
    "(TiZrHfNbTa)(CN)": "Ti0.2Zr0.2Hf0.2Nb0.2Ta0.2C0.5N0.5",
    "(HfZrTiTaNb)B2": "Hf0.2Zr0.2Ti0.2Ta0.2Nb0.2B2",
    "(LaCePrNdSm)B6": "La0.2Ce0.2Pr0.2Nd0.2Sm0.2B6",
    "(MoNbTaVW)Si2": "Mo0.2Nb0.2Ta0.2V0.2W0.2Si2",
    "(AlCrTiVSi)N": "Al0.2Cr0.2Ti0.2V0.2Si0.2N",
    "(TiVCrMo)4AlC3": "TiVCrMoAlC3",
    "(FeMnNiCoZn)PS3": "Fe0.2Mn0.2Ni0.2Co0.2Zn0.2PS3",
    "(GdTbDyHoEr)Al2": "Gd0.2Tb0.2Dy0.2Ho0.2Er0.2Al2",
    "(CoCrFeNi)94Al6": "Co23.5Cr23.5Fe23.5Ni23.5Al6",
    "(FeCoNi)84(AlTi)16": "Fe28Co28Ni28Al8Ti8",
    "(TaNb)0.67(HfZrTi)0.33": "Ta0.335Nb0.335Hf0.11Zr0.11Ti0.11",
    "(FeCo)0.8B0.2": "Fe0.4Co0.4B0.2",
    "Fe80(SiB)20": "Fe80Si10B10",
}
AS_WRITTEN = {
    "Ca3(PO4)2": "Ca3P2O8",
    "(NH4)2SO4": "N2H8SO4",
    "Sr2(FeMo)O6": "Sr2FeMoO6",
    "Na3(VCr)(PO4)3": "Na3VCrP3O12",
    "Ba(CoTi)1.2Fe9.6O19": "BaCo1.2Ti1.2Fe9.6O19",
    "(LaSr)VO4": "LaSrVO4",
    "BaFe7(MnTi)2.5O19": "BaFe7Mn2.5Ti2.5O19",
    "(NaBi)0.5MoO4": "Na0.5Bi0.5MoO4",
    "(MgCoNiCuZn)O5": "MgCoNiCuZnO5",
    "Na(NiCoFeTi)1/4O2": "NaNi0.25Co0.25Fe0.25Ti0.25O2",
    "(HfZrTiTaNb)0.2C": "Hf0.2Zr0.2Ti0.2Ta0.2Nb0.2C",
    "(CoCrFeNi)23.5Al6": "Co23.5Cr23.5Fe23.5Ni23.5Al6",
    "Sm(GeRh)2": "SmGe2Rh2",
}


@pytest.mark.parametrize(("text", "meant"), SHARED.items())
def test_elements_share_a_site_where_one_of_each_is_implausible(text, meant):
    formula = parse_formula(text)
    assert formula.amounts == pytest.approx(parse_formula(meant).amounts)
    assert any("is read as sharing one site" in note for note in formula.notes)
    assert parse_formula(formula.reading).amounts == pytest.approx(formula.amounts)


@pytest.mark.parametrize(("text", "meant"), AS_WRITTEN.items())
def test_a_group_that_is_plausible_as_written_stays_so(text, meant):
    formula = parse_formula(text)
    assert (formula.amounts, formula.notes) == (pytest.approx(parse_formula(meant).amounts), ())


@pytest.mark.parametrize("text", ["Al0.3(CoCrFeNi)", "(CoCrFeNi)C0.1", "(TiVNbMo)AlC3", "(HfZrTiTaNb)C5"])
def test_where_nothing_tells_there_is_one_atom_of_each_and_a_warning(text):
    formula = parse_formula(text)
    assert formula.amounts == parse_formula(text.replace("(", "").replace(")", "")).amounts
    assert "is read as one atom of each" in formula.notes[0]


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Pb(ZrTi)O3", "PbZr~0.5Ti~0.5O3"),
        ("(BaSr)TiO3", "Ba~0.5Sr~0.5TiO3"),
        ("(BiSb)2Te3", "Bi~1Sb~1Te3"),
        ("(Nd,Eu,Gd)Ba2Cu3O7", "Nd~1/3Eu~1/3Gd~1/3Ba2Cu3O7"),
    ],
)
def test_a_solid_solution_with_no_ratio_has_only_nominal_amounts(text, reading):
    assert parse_target(text).reading == reading
    with pytest.raises(InputError, match="on their site is not given"):
        parse_formula(text)
