from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from precursa.chemistry.reagents.bottles import Bottle, Stock, usual_hydrate
from precursa.chemistry.reagents.cas import forms_by_cas, has_right_check_digit
from precursa.chemistry.reagents.catalogue import ordinary_reagents
from precursa.chemistry.reagents.choosing import choose_bottle
from precursa.chemistry.reagents.identity import reagent, reagent_of_formula
from precursa.chemistry.reagents.lists import split_reagents
from precursa.errors import InputError

NAMES = """
cobalt(II) nitrate hexahydrate = Co(NO3)2·6H2O; Cobalt (II) Nitrate, 6-Hydrate = Co(NO3)2·6H2O; Sr nitrate = Sr(NO3)2;
COBALTOUS NITRATE HEXAHYDRATE = Co(NO3)2·6H2O; cobalt nitrate 6H2O = Co(NO3)2·6H2O; Co(NO3)2 x 6H2O = Co(NO3)2·6H2O;
Iron (II, III) oxide = Fe3O4; iron oxide (III) = Fe2O3; iron III oxide = Fe2O3; Iron oxide (Fe2O3) = Fe2O3;
iron chloride hexahydrate = FeCl3·6H2O; ferric sulphate = Fe2(SO4)3; IRON = Fe; TIN = Sn; red phosphorus = P;
Sulphur, sublimed = S; caesium iodide = CsI; aluminium hydroxide = Al(OH)3; alpha-alumina = Al2O3; rutile = TiO2;
vanadium pentoxide = V2O5; antimony trioxide = Sb2O3; chromium trioxide = CrO3; tricobalt tetraoxide = Co3O4;
phosphorus pentasulfide = P2S5; boron carbide = B4C; lanthanum hexaboride = LaB6; boric acid = H3BO3;
di-Ammonium hydrogen orthophosphate = (NH4)2HPO4; Potassium phosphate, monobasic = KH2PO4; barium peroxide = BaO2;
ammonium molybdate tetrahydrate = (NH4)6Mo7O24·4H2O; Copper(II) carbonate, basic = Cu2CO3(OH)2; barium oxide = BaO;
Zirconium(IV) oxynitrate hydrate = ZrO(NO3)2·xH2O; Praseodymium(III,IV) oxide = Pr6O11; D-(+)-Glucose = C6H12O6;
copper nitrate hemi(pentahydrate) = Cu(NO3)2·2.5H2O; borax = Na2B4O7·10H2O; borax, anhydrous = Na2B4O7;
titanium(IV) isopropoxide = Ti(OC3H7)4; 554-13-2 = Li2CO3; CAS 10026-22-9 = Co(NO3)2·6H2O; Super P = C;
Ti(OiPr)4 = Ti(OiPr)4; Ca5(PO4)3(OH) = Ca5(PO4)3(OH); TiN = TiN;
Co(NO3)2 hydrate = Co(NO3)2·xH2O; phosphoric acid H3PO4 = H3PO4; (K0.5Na0.5)NbO3 powder = (K0.5Na0.5)NbO3;
disodium orthophosphate = Na2HPO4; boric acid anhydride = B2O3; white lead = Pb3(CO3)2(OH)2;
cobalt chloride-6-water = CoCl2·6H2O; CoCl2, hexahyd. = CoCl2·6H2O; Na2CO3 (10 aq) = Na2CO3·10H2O; acetylene black = C;
CoCl2 (hydrous) = CoCl2·xH2O; MgCO3 (basic) = MgCO3·xH2O; Al plate = Al; Ti foil, 25 mm wide = Ti; Cu, oxide-free = Cu;
cobalt nitrate = Co(NO3)2·6H2O; iron(II) oxalate = FeC2O4·2H2O; cobalt nitrate, anhydrous = Co(NO3)2;
Co(NO3)2, ACS = Co(NO3)2; manganese nitrate solution = Mn(NO3)2; lithium hydroxide = LiOH; oxalic acid = H2C2O4;
cobalt acetate [Co(CH3COO)2·4H2O] = Co(CH3COO)2·4H2O; copper nitrate (Cu(NO3)2.2.5H2O) = Cu(NO3)2·2.5H2O;
lithium hydroxide (LiOH · H2O) = LiOH·H2O; yttrium nitrate, Y(NO3)3·xH2O = Y(NO3)3·xH2O;
cobalt chloride (CoCl₂⋅6H₂O, 98%) = CoCl2·6H2O; CoCl2 [7791-13-1] = CoCl2·6H2O; H3PO4 (Soluble in H2O) = H3PO4
"""


@pytest.mark.parametrize(("text", "form"), [pair.strip().split(" = ") for pair in NAMES.split(";")])
def test_names(text, form):
    assert (Bottle(text).form, reagent(text)) == (form, reagent(form))


@pytest.mark.parametrize(
    ("text", "form", "purity"),
    [
        ("Li2CO3 (≥99%, Sigma)", "Li2CO3", 0.99),
        ("Li2CO3 99.99%", "Li2CO3", 0.9999),
        ("99.9% Li2CO3", "Li2CO3", 0.999),
        ("SrCO3(2N)", "SrCO3", 0.99),
        ("BaCO3 (98,5%)", "BaCO3", 0.985),
        ("BaCO3,99.5%", "BaCO3", 0.995),
        ("Titanium(IV) oxide, anatase, <25 nm, 99.7% trace metals basis", "TiO2", 0.997),
        ("Lanthanum oxide (99.99%-La) (REO)", "La2O3", 0.9999),
        ("CoCO3 (46% Co)", "CoCO3", 0.46 * 118.94 / 58.933),
        ("Yttrium nitrate hydrate, 23% Y", "Y(NO3)3", 0.23 * 274.92 / 88.906),
        ("phosphoric acid, 85 wt% in H2O", "H3PO4", 0.85),
        ("TiO2 (20% rutile)", "TiO2", 1),
        ("ZrO2 (Hf <2%)", "ZrO2", 1),
        ("TiO2 (anatase 80%)", "TiO2", 1),
        ("TiO2, 99.8% anatase", "TiO2", 0.998),
        ("Al2O3 (85% alpha), 99.5%", "Al2O3", 0.995),
        ("Li2CO3, 50% left", "Li2CO3", 1),
        ("Li2CO3 (99.5 ± 0.2%)", "Li2CO3", 0.995),
        ("H3PO4 85% (15% water)", "H3PO4", 0.85),
        ("Mn(NO3)2 aq. 50%", "Mn(NO3)2", 0.5),
        ("cobalt nitrate, 20% Co", "Co(NO3)2", 0.2 * 182.94 / 58.933),
    ],
)
def test_a_purity_on_the_label(text, form, purity):
    assert (Bottle(text).form, Bottle(text).purity) == (form, pytest.approx(purity, rel=1e-4))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("iron oxide", "may be FeO, Fe2O3 or Fe3O4"),
        ("copper chloride", "may be CuCl or CuCl2"),
        ("ammonium phosphate", "may be NH4H2PO4"),
        ("acetone", "not known"),
        ("lithium nickel oxide", "not known"),
        ("Eosin Y", "not known"),
        ("Tris HCl", "not known"),
        ("Silver nitrate 0.1 N", "not one compound"),
        ("Iron, dichloro-, hydrate (1:4)", "not the element"),
        ("white arsenic", "not the element"),
        ("Co (glycolate)", "not the element"),
        ("Ni, acetate", "not the element"),
        ("iron, specular", "not the element"),
        ("SiO2 (Ludox)", "not one compound"),
        ("Al2O3 (as nitrate)", "not one compound"),
        ("La2O3 (12% water)", "not pure"),
        ("554-13-3", "mistyped"),
        ("64-17-5", "not one of an ordinary reagent"),
        ("ZrO2, yttria stabilized", "not one compound"),
        ("ZrO2 (3% Y2O3)", "mixture"),
        ("Platinum, 10% on carbon", "not one compound"),
        ("Boric acid, sodium salt", "not one compound"),
        ("Sodium hydroxide solution, 1 M", "not one compound"),
        ("HCl 2N", "normality"),
        ("H3BO3 3%", "too low"),
        ("Li2CO3 (5% excess)", "excess of an element"),
        ("BaCO3 (strontium carbonate)", "not the same"),
    ],
)
def test_what_is_not_one_known_reagent_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        Bottle(text)


@pytest.mark.parametrize(
    "text",
    ["Pb(Mg1/3Nb2/3)O3", "(K0.5Na0.5)NbO3", "Pb (Zr0.5Ti0.5) O3", "(Ce0.01, Gd0.99)3Ga3Al2O12", "Li 3 V 2 (PO 4 ) 3"],
)
def test_no_part_of_a_formula_is_taken_for_a_remark(text):
    assert reagent(text) == reagent_of_formula(text)


def test_every_check_digit_is_right_and_ordinary_reagents_have_a_number():
    assert all(map(has_right_check_digit, forms_by_cas()))
    forms = set(forms_by_cas().values())
    lacking = {form for one in ordinary_reagents() for form in (one.name, usual_hydrate(one)) if form} - forms
    radioactive = {"Pm2O3", "TcO2", "NpO2", "PuO2", "AmO2", "CmO2", "RaCO3"}
    assert lacking == {*radioactive, "Zr(NO3)4·5H2O", "Mg5(CO3)4(OH)2·4H2O", "Ni3CO3(OH)4·4H2O"}


@pytest.mark.parametrize(
    "bottle",
    [
        Bottle("TiO2", 0.999, "MK-12/3", 250, "anatase, Sigma"),
        Bottle("LiOH", 1, "A1, B2; 99%", 0.5, "anhydrous"),
        Bottle("Mn(NO3)2", 0.45, remarks="solution"),
        Bottle("Y(NO3)3·xH2O", 0.999, "0123"),
        Bottle("Co", 0.998, "7 g"),
        Bottle("cobalt nitrate, ACS"),
    ],
)
def test_a_bottle_reads_back_from_its_text(bottle):
    assert list(map(Bottle, split_reagents(str(bottle), any_remark=True))) == [bottle]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("TiO2, anatase, BaCO3", ["TiO2, anatase", "BaCO3"]),
        ("BaCO3, rutile, red phosphorus", ["BaCO3", "rutile", "red phosphorus"]),
        ("Iron(II,III) oxide, 99+%; Barium Carbonate", ["Iron(II,III) oxide, 99+%", "Barium Carbonate"]),
        ("lithium hydroxide, monohydrate + silica", ["lithium hydroxide, monohydrate", "silica"]),
        ("554-13-2,513-77-9", ["554-13-2", "513-77-9"]),
        ("CoCO3, 46% Co, 99% TiO2", ["CoCO3, 46% Co", "99% TiO2"]),
        ("U, Pa, toxic", ["U", "Pa", "toxic"]),
    ],
)
def test_a_remark_stays_with_its_reagent(text, parts):
    assert split_reagents(text) == split_reagents(text, at_spaces=True) == parts


_WORDS = (
    "iron|Co|Ar|di|oxide|nitrate|(II)|(IX)|hydrate|hexa|Li2CO3|H2O|99|0|46%|wt%|4N|lot|g|basic|554-13-2|,|(|)| | | |.|-"
)


@given(st.lists(st.sampled_from(_WORDS.split("|")), max_size=9).map("".join))
def test_any_label_is_read_or_refused_in_words(text):
    for part in split_reagents(text, any_remark=True):
        with suppress(InputError):
            assert 0 < Bottle(part).purity <= 1


@pytest.mark.parametrize("text", ["cobalt nitrate hexahydrate (Co(NO3)2)", "γ-alumina", "Zinc oxide (HP)"])
def test_a_remark_never_reads_back_as_atoms(text):
    assert Bottle(str(Bottle(text))).form == Bottle(text).form


@pytest.mark.parametrize(
    ("shelf", "typed", "form", "assumed"),
    [
        ("cobalt nitrate", None, "Co(NO3)2·6H2O", True),
        (None, "cobalt nitrate", "Co(NO3)2·6H2O", True),
        ("cobalt nitrate", "Co(NO3)2·6H2O", "Co(NO3)2·6H2O", False),
        ("cobalt nitrate", "Co(NO3)2 (anhydrous)", "Co(NO3)2", False),
        ("Co(NO3)2·4H2O", "cobalt nitrate", "Co(NO3)2·4H2O", False),
    ],
)
def test_the_water_that_a_name_implies_yields_to_any_that_is_stated(shelf, typed, form, assumed):
    choice = choose_bottle(reagent(form), shelf and Stock([Bottle(shelf)]), typed)
    assert (choice.bottle.form, choice.assumed) == (form, assumed)
