import pytest
from pymatgen.core import Element

from precursa import Predictor
from precursa.chemistry.elements import SYMBOLS
from precursa.chemistry.reactions import weighing
from precursa.chemistry.reactions.balancing import balance_moles, forms_by_reagent, known_target
from precursa.chemistry.reagents.bottles import VARIABLE_WATER, Bottle, Stock, usual_hydrate
from precursa.chemistry.reagents.catalogue import ordinary_reagents
from precursa.chemistry.reagents.identity import reagent
from precursa.errors import InputError

# Expected masses come from catalogue molar masses, in g/mol.
LICOO2, LI2CO3, CO3O4, COBALT_NITRATE, HEXAHYDRATE = 97.87, 73.89, 240.80, 182.94, 291.03


def weigh(target, precursors, grams, ratio=None, **options):
    """Texts are forms that the user spelled out; a `Reagent` is the model's."""
    forms = forms_by_reagent(precursors)
    spelled = {
        one: form for (one, form), given in zip(forms.items(), precursors, strict=True) if isinstance(given, str)
    }
    return weighing.weigh(balance_moles(known_target(target), list(forms), ratio), grams, forms=spelled, **options)


def near(value):
    return pytest.approx(value, rel=2e-4)


def test_a_purity_written_in_the_form_counts():
    sheet = weigh("LiCoO2", ["Li2CO3 (99%, Aldrich)", "Co(NO3)2 (50% solution)"], LICOO2)
    assert list(sheet.grams.values()) == near([LI2CO3 / 2 / 0.99, COBALT_NITRATE / 0.5])
    assert Bottle("Li2CO3 (99%)", 0.98).purity == 0.98
    assert Bottle("TiO2 (20% rutile)").purity == 1


def test_a_sheet_says_what_was_assumed_in_reading_the_target():
    assert "δ is taken as 0" in Predictor.weigh("SrFeO3-δ", ["SrCO3", "Fe2O3"], 1).notes[0]


def test_masses_and_loss():
    sheet = weigh("BaTiO3", ["BaCO3", "TiO2"], 10)
    assert sheet.grams == near({"BaCO3": 10 * 197.34 / 233.19, "TiO2": 10 * 79.866 / 233.19})
    assert sheet.mass_loss_g == near(10 * 44.01 / 233.19)
    assert sheet.mass_loss_percent == near(100 * 44.01 / (197.34 + 79.866))
    assert sheet.notes == ()


def test_oxygen_uptake_is_a_negative_loss():
    assert weigh("CuO", ["Cu"], 79.545).mass_loss_g == near(-15.999)


def test_purity_and_excess_touch_only_their_reagent():
    sheet = weigh("LiCoO2", ["Li2CO3", "Co3O4"], LICOO2, excess={"Li": 0.05}, purity={"O4Co3": 0.98})
    assert sheet.grams == near({"Li2CO3": 1.05 * LI2CO3 / 2, "Co3O4": CO3O4 / 3 / 0.98})


def test_excess_goes_on_the_source_that_brings_nothing_else():
    fluoride, carbonate, _ = weigh("Li2FePO4F", ["LiF", "Li2CO3", "FePO4"], 1, excess={"Li": 0.05}).lines
    assert (fluoride.excess, carbonate.excess) == near((0, 0.1))
    assert "also adds P" in weigh("LiFePO4", ["LiH2PO4", "Fe2O3"], 1, excess={"Li": 0.05}).notes[0]


@pytest.mark.parametrize(
    ("given", "shelf", "form", "mass_g", "remark"),
    [
        (reagent("Co(NO3)2"), None, "Co(NO3)2·6H2O", HEXAHYDRATE, "assumed"),
        (reagent("Co(NO3)2"), Bottle("Co(NO3)2.6H2O", 0.98), "Co(NO3)2.6H2O", HEXAHYDRATE / 0.98, ""),
        (reagent("Co(NO3)2"), Bottle("Co(NO3)2"), "Co(NO3)2", COBALT_NITRATE, "anhydrous"),
        ("Co(NO3)2", None, "Co(NO3)2", COBALT_NITRATE, "Co(NO3)2·6H2O, take 291.0"),
        ("Co(NO3)2", Bottle("Co(NO3)2·6H2O", 0.98), "Co(NO3)2·6H2O", HEXAHYDRATE / 0.98, ""),
        ("Co(NO3)2*6H2O", Bottle("Co(NO3)2·6H2O", 0.98), "Co(NO3)2*6H2O", HEXAHYDRATE / 0.98, ""),
        ("Co(NO3)2·4H2O", Bottle("Co(NO3)2·6H2O", 0.98), "Co(NO3)2·4H2O", HEXAHYDRATE - 36.03, "the shelf has"),
        ("CoN2H12O12", None, "CoN2H12O12", HEXAHYDRATE, ""),
    ],
)
def test_each_line_names_the_form_it_weighs(given, shelf, form, mass_g, remark):
    sheet = weigh("LiCoO2", ["Li2CO3", given], LICOO2, stock=shelf and Stock([shelf]))
    line = sheet.lines[1]
    assert (line.reagent, line.form, sheet.grams[form]) == ("Co(NO3)2", form, near(mass_g))
    assert remark in line.remark
    assert (bool(line.remark), line.assumed) == (bool(remark), remark == "assumed")


@pytest.mark.parametrize(
    ("typed", "options", "form", "purity", "lot"),
    [
        ("LiOH", {}, "LiOH·H2O", 0.98, "A"),
        ("LiOH 99.99%", {}, "LiOH·H2O", 0.9999, "A"),
        ("LiOH 100%", {}, "LiOH·H2O", 1, "A"),
        ("LiOH (99%)", {"purity": {"lithium hydroxide": "100%"}}, "LiOH·H2O", 1, "A"),
        ("LiOH, lot B", {}, "LiOH·H2O", 0.95, "B"),
        ("LiOH (anhydrous)", {}, "LiOH", 1, ""),
        ("anhydrous lithium hydroxide, 3N", {}, "LiOH", 0.999, ""),
    ],
)
def test_what_is_typed_beats_the_shelf(typed, options, form, purity, lot):
    stock = ["LiOH·xH2O", "LiOH·H2O 98%, lot A", "LiOH·H2O 95%, lot B"]
    line = Predictor.weigh("LiCoO2", [typed, "Co3O4"], LICOO2, stock=stock, **options).lines[0]
    assert (line.form, line.purity, line.lot) == (form, purity, lot)
    assert line.mass_g == near((41.96 if lot else 23.95) / purity)
    assert f"lot {lot}" in line.remark


def test_a_purity_that_is_given_beats_that_on_the_label():
    assert Bottle("Li2CO3 (99%)", 1.0).purity == 1


def test_a_bottle_that_holds_too_little_is_marked():
    sheet = Predictor.weigh("BaTiO3", ["BaCO3", "TiO2"], 10, stock=["BaCO3, 5 g", "TiO2, 5 g"])
    assert [line.remark for line in sheet.lines] == ["the bottle has only 5 g", ""]


def test_no_hydrated_nitrate_is_left_unmarked():
    anhydrous = {"Li", "Na", "K", "Rb", "Cs", "Ag", "Tl", "Sr", "Ba", "Pb"}
    nitrates = [one for one in ordinary_reagents() if "NO3" in one.name and not one.amounts.keys() & anhydrous]
    assert len(nitrates) > 30
    assert all(usual_hydrate(one) or one.name in VARIABLE_WATER for one in nitrates)


def test_a_trace_dopant_keeps_its_mass_and_warns_of_the_balance():
    line = weigh("Sr0.99996Eu0.00004TiO3", ["SrCO3", "Eu2O3", "TiO2"], 1).lines[1]
    assert line.mass_g == near(2e-5 * 351.93 / 183.49)
    assert "under 5 mg" in line.remark


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"grams": 0}, "positive"),
        ({"grams": float("nan")}, "positive"),
        ({"purity": {"Li2CO3": 99}}, "to 100%"),
        ({"purity": {"LiOH": 0.9}}, "not one of the precursors"),
        ({"excess": {"Na": 0.05}}, "Co, Li, not of 'Na'"),
        ({"excess": {"Li": -0.05}}, "zero or more"),
        ({"stock": Stock([Bottle("Co3O4·xH2O")])}, "how much water"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        weigh("LiCoO2", ["Li2CO3", "Co3O4"], **{"grams": 1} | options)


def test_every_element_has_a_weight():
    assert tuple(Element.from_Z(number).symbol for number in range(1, 104)) == SYMBOLS
