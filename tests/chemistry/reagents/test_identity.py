import pytest

from precursa.chemistry.elements import INDEX
from precursa.chemistry.reagents.catalogue import is_real, ordinary_reagents
from precursa.chemistry.reagents.identity import reagent, stored_reagent
from precursa.errors import InputError


@pytest.mark.parametrize(
    ("written", "usual"),
    [
        ("PH6NO4", "NH4H2PO4"),
        ("PH9(NO2)2", "(NH4)2HPO4"),
        ("LiHO", "LiOH"),
        ("LiOH·H2O", "LiOH"),
        ("B(HO)3", "H3BO3"),
        ("Fe(CO2)2", "FeC2O4"),
        ("MnH6(CO)4", "Mn(CH3COO)2"),
        ("NaP(HO2)2", "NaH2PO4"),
        ("Mo7H24(NO4)6", "(NH4)6Mo7O24"),
        ("4MgCO3·Mg(OH)2·5H2O", "Mg5(CO3)4(OH)2"),
        ("CoN2H12O12", "Co(NO3)2"),
        ("Y(NO3)3·xH2O", "Y(NO3)3"),
        ("MnHO2", "MnOOH"),
        ("P4O10", "P2O5"),
        ("NaO", "Na2O2"),
        ("O2Ti", "TiO2"),
        ("BaTiO3", "BaTiO3"),
    ],
)
def test_any_spelling_gives_the_usual_name(written, usual):
    assert reagent(written).name == usual
    assert reagent(written) == reagent(usual)
    assert hash(reagent(written)) == hash(reagent(usual))


@pytest.mark.parametrize(("first", "second"), [("H3BO3", "B2O3"), ("Ca(OH)2", "CaO"), ("NaH2PO4", "NaPO3")])
def test_water_that_is_not_hydrate_water_stays(first, second):
    assert reagent(first) != reagent(second)


def test_a_reagent_needs_its_amounts():
    with pytest.raises(InputError, match="amount of Eu"):
        reagent("Y2O3:Eu")


def test_names_and_stored_amounts_give_the_reagent_back():
    for one in ordinary_reagents():
        assert reagent(one.name).name == one.name
        stored = stored_reagent(one.name, one.amounts)
        assert (stored, stored.target_must_hold, stored.target_must_hold_one_of) == (
            one,
            one.target_must_hold,
            one.target_must_hold_one_of,
        )


@pytest.mark.parametrize(
    "error", ["Ca2O3", "Sr2CO3", "La(NO3)2", "NH4", "LiCO3", "HoO", "Mn2(CO3)7", "Mn2O7", "BaCo3", "Co(NO3)3", "Cl2"]
)
def test_text_mining_errors_go_however_often_they_are_made(error):
    assert not is_real(reagent(error), 100)


@pytest.mark.parametrize("name", ["Pr6O11", "Tb4O7", "Fe3O4", "BaO2", "Co2O3", "Fe", "S", "Se", "C", "I2", "Na", "Lu"])
def test_mixed_valence_oxides_and_elements_stay(name):
    assert is_real(reagent(name), 1)


@pytest.mark.parametrize("name", ["BaTiO3", "LiMn2O4", "Ca3(PO4)2", "La2(C2O4)3", "SiC", "FeAs"])
def test_other_compounds_need_a_second_paper(name):
    assert is_real(reagent(name), 2)
    assert not is_real(reagent(name), 1)


def test_every_stable_solid_element_has_an_ordinary_oxide_and_is_sold_itself():
    gases = {"H", "He", "N", "O", "F", "Ne", "Cl", "Ar", "Br", "Kr", "Xe"}
    solids = {element for element in INDEX if INDEX[element] <= INDEX["Bi"]} - gases - {"Tc", "Pm"}
    held = [one.amounts.keys() for one in ordinary_reagents()]
    assert not {element for element in solids if {element} not in held}
    assert not {
        element
        for element in solids - {"C", "S", "I"}
        if {element, "O"} not in held and {element, "C", "O"} not in held
    }
    assert {"V2O3", "NbO2", "Ti2O3", "Eu(NO3)3", "Ni(OH)2", "PbI2", "Li3N"} <= {one.name for one in ordinary_reagents()}
