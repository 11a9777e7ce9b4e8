from contextlib import suppress

import pytest

from precursa import InputError, Predictor
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.identity import reagent
from precursa.procedure.check import can_be_offered, check
from precursa.procedure.choose.firing import choose
from precursa.procedure.profile.reagent import reagent_profile
from precursa.procedure.profile.route import Profile


def objections_to(name):
    """To a reagent as an additive, which needs no target of its own."""
    return Predictor.weigh("MgAl2O4", ["MgO", "Al2O3"], 1, additives={name: 0.01}).objections


def rules_on(target, precursors):
    return [objection.rule for objection in Predictor.weigh(target, precursors.split(), 1).objections]


def weighed(target, precursors):
    return " ".join(Predictor.weigh(target, precursors.split(), 1).cautions)


@pytest.mark.parametrize(
    "name",
    """LiBH4 NaAlH4 CaH2 LiNH2 AlCl3 ZrCl4 NbCl5 TiCl4 AlBr3 POCl3 TaF5 LiPF6 K Ba Li3N Mg3N2 CaC2 Al4C3 Mg2Si Li2S P2S5
    SiS2 Ca3P2 Zn3P2 Na2O Na2O2 BaO P2O5""".split(),
)
def test_a_reagent_that_reacts_with_water_says_so(name):
    assert reagent_profile(reagent(name)).water_hazard
    assert "hazardous-reagent" in [objection.rule for objection in objections_to(name)]


@pytest.mark.parametrize("name", "NaCl AlF3 ZrF4 Na3AlF6 YCl3 ZrOCl2 TiH2 AlN Si3N4 SiC TiC ZnS GaP BaCO3 TiO2".split())
def test_a_quiet_reagent_does_not(name):
    assert reagent_profile(reagent(name)).water_hazard is None


@pytest.mark.parametrize("name", "KO2 Na2O2 KMnO4 KClO3 LiClO4 CrO3".split())
def test_a_strong_oxidiser_says_so_with_no_fuel_beside_it(name):
    assert "strong-oxidiser" in [objection.rule for objection in objections_to(name)]


@pytest.mark.parametrize(
    ("target", "precursors"),
    [
        ("CuAlO2", "CuO Al"),
        ("Cu", "CuO Al"),
        ("BaTiO3H0.5", "BaH2 BaO2 TiO2"),
        ("CsPbBr3", "Cs Br2 PbBr2"),
        ("NaYF4", "Na NH4F YF3"),
        ("Na3PO4", "Na2O2 NH4H2PO4"),
        ("K2CO3", "KNO3 C"),
        ("Na2CO3", "Na2O2 NaCH3COO"),
        ("Cu2O", "CuO CaH2"),
    ],
)
def test_a_mixture_that_ignites_is_warned_of_and_never_offered(target, precursors):
    assert rules_on(target, precursors)[0] in ("thermite", "ignites-on-mixing")
    assert not can_be_offered(parse_target(target), list(map(reagent, precursors.split())))


@pytest.mark.parametrize(
    ("target", "precursors"),
    [
        ("LiCoO2", "Li Co"),
        ("MgAl2O4", "Mg Al"),
        ("BaTiO3", "Ba Ti"),
        ("LiFeAs", "LiH FeAs"),
        ("CaTe", "CaH2 Te"),
        ("HgI2", "HgO NH4I"),
        ("TlBr", "Tl2CO3 NH4Br"),
        ("Tl2S", "Tl H2S"),
        ("KC8", "K C3H6N6"),
        ("KC8", "K2CO3 C"),
        ("CrI3", "(NH4)2Cr2O7 NH4I"),
        ("BaTaO2N", "BaO2 Ta2O5"),
        ("TaON", "Ta"),
        ("K2OsNCl5", "HCl K2O Os"),
        ("Tl3N", "Tl"),
        ("OsTe2Cl12", "NH4Cl Os TeO2"),
        ("OsB2", "OsO2 B C"),
        ("LiCoO2", "Li3N Co3O4"),
        ("TiO2", "TiCl4"),
        ("Cd2Os2O7", "CdO OsO4 Os"),
        ("MoS2", "Mo H2S H2SO4"),
        ("HgBa2CuO4", "Hg BaO BaO2 CuO"),
    ],
)
def test_a_set_that_would_burn_or_poison_is_not_offered_and_gets_no_procedure(target, precursors):
    assert not can_be_offered(parse_target(target), list(map(reagent, precursors.split())))
    with suppress(InputError):  # some have no one balance
        assert Predictor.weigh(target, precursors.split(), 1).procedure == ()


def test_weigh_names_a_thermite_even_when_it_needs_a_ratio():
    with pytest.raises(InputError, match=r"give their ratio.*thermite"):
        weighed("BaTiO3", "BaH2 BaO2 TiO2")


def test_an_additive_that_gives_off_gas_is_not_sealed_in():
    sheet = Predictor.weigh("ZnS", ["Zn", "S"], 1, additives={"NH4Cl": 0.05})
    assert (sheet.procedure, sheet.objections[0].rule) == ((), "additive-in-tube")
    route = Predictor.load().predict("ZnS", grams=1, additives={"NH4Cl": 0.05}).routes[0]
    assert (route.sheet, route.procedure, route.objections[0].rule) == (None, (), "additive-in-tube")


@pytest.mark.parametrize(
    ("target", "precursors"), [("ZnS", "Zn S"), ("TiB2", "Ti B"), ("NiAl", "Ni Al"), ("MoS2", "MoCl5 Na2S")]
)
def test_weigh_warns_of_the_heat_of_a_reaction(target, precursors):
    assert "runaway" in rules_on(target, precursors)


def test_a_by_product_does_not_make_the_product_react_with_water():
    assert "water-reactive-product" not in rules_on("ZrN", "ZrCl4 Li3N")
    assert "water-reactive-product" in rules_on("Li3PS4", "Li2S P2S5")


def test_weigh_warns_of_a_thermite_at_the_ratio_that_is_given():
    sheet = Predictor.weigh("BaTiO3", ["BaH2", "BaO2", "TiO2"], 1, ratio={"BaH2": 1, "BaO2": 1})
    assert sheet.objections[0].rule == "thermite"


@pytest.mark.parametrize(("target", "precursors"), [("MgAl2O4", "MgO Al2O3"), ("CuNi", "Cu Ni")])
def test_weigh_does_not_cry_wolf(target, precursors):
    assert "runaway" not in rules_on(target, precursors)


@pytest.mark.parametrize(
    ("target", "precursors", "said"),
    [
        ("KC8", "K C", "tantalum"),
        ("K2Te", "K Te", "759 °C: K boils"),
        ("MoS2", "Mo S", "Heat slowly to 400 °C"),
        ("HgBa2CuO4", "HgO BaO CuO", "mL of tube"),
        ("Na2MoO4", "Na2CO3 MoO3", "687 °C"),
        ("MgH2", "Mg", "autoclave"),
    ],
)
def test_weigh_gives_the_precautions_of_the_procedure(target, precursors, said):
    assert said in weighed(target, precursors)


@pytest.mark.parametrize(("target", "metal", "oxide"), [("BaTiO3", "Ba", "TiO2"), ("CaZrO3", "Ca", "ZrO2")])
def test_an_alkaline_earth_metal_is_oxidised_on_its_own_before_it_is_mixed(target, metal, oxide):
    steps = [step for step in Predictor.weigh(target, [metal, oxide], 2).procedure if step.action != "dry"]
    assert [step.action for step in steps[:3]] == ["weigh", "make", "mix"]
    assert steps[1].gas == "1% O2 in Ar"
    assert "Grind" in steps[2].text


@pytest.mark.parametrize(
    ("route", "rules"),
    [
        ("PbTiO3 PbO TiO2", "harmful-element"),
        ("SrUO4 SrCO3 U3O8", "harmful-element"),
        ("SrTiO3 Sr(NO3)2 TiO2", "hazardous-gas"),
        ("LiFePO4 Li2CO3 FeC2O4 NH4H2PO4", "hazardous-gas hazardous-gas"),
        ("Li3PS4 Li2S P2S5", "hazardous-reagent hazardous-reagent water-reactive-product"),
        ("NaAl Na Al", "hazardous-reagent hazardous-reagent water-reactive-product"),
        ("LiMn2O4 LiNO3 Mn(CH3COO)2", "oxidiser-with-fuel hazardous-gas"),
        ("SrTiO3 SrCO3 TiO2", ""),
    ],
)
def test_the_cautions_are_the_same_with_or_without_a_balance(route, rules):
    target, precursors = route.split(" ", 1)
    profile = Profile(parse_target(target), map(reagent, precursors.split()))
    assert [objection.rule for objection in check(profile, choose(profile))] == rules.split()
    assert rules_on(target, precursors) == rules.split()


@pytest.mark.parametrize(
    ("target", "precursors", "rule", "severity"),
    [("NdNiO3", "Nd2O3 NiO", "beyond-a-furnace", "note"), ("ZnS", "ZnCl2 Na2S", "unusual-balance", "caution")],
)
def test_what_is_unusual_is_said(target, precursors, rule, severity):
    objections = Predictor.weigh(target, precursors.split(), 1).objections
    assert (rule, severity) in [(objection.rule, objection.severity) for objection in objections]
