import pytest

from precursa import InputError, Predictor

GARNET = "Li7La3Zr2O12", ["LiOH", "La2O3", "ZrO2"]
PMN = "Pb(Mg1/3Nb2/3)O3", ["PbO", "MgO", "Nb2O5"]
OLIVINE = "LiFePO4", ["Li2CO3", "FeC2O4", "NH4H2PO4"]
FERRITE = "BiFeO3", ["Bi2O3", "Fe2O3"]
TITANATE = "BaTiO3", ["BaCO3", "TiO2"]


@pytest.fixture(scope="module")
def troubleshoot():
    return Predictor.load().troubleshoot


def excess(route):
    return {line.reagent: line.excess for line in route.sheet.lines if line.excess}


def firings(route):
    return [step for step in route.procedure if step.action == "fire"]


@pytest.mark.parametrize("found", [["La2Zr2O7"], "garnet 85%; pyrochlore 15%", {"La2Zr2O7": 0.15}])
def test_a_garnet_that_lost_lithium_gets_more_and_a_powder_bed(troubleshoot, found):
    best = troubleshoot(*GARNET, found, temperature_c=1150, excess={"Li": "5%"}, grams=2)[0]
    assert (best.change, best.route.sheet.target_g) == ("excess", 2)
    assert excess(best.route) == pytest.approx({"LiOH": 0.15})
    assert firings(best.route)[-1].temperature_c == best.route.temperature.hottest_c == 1150
    assert "powder bed" in best.reason
    assert not any("not included" in step.text for step in best.route.procedure)
    assert "powder bed" in firings(best.route)[-1].text


@pytest.mark.parametrize("found", ["pyrochlore", "Pb3Nb4O13", "Pb1.83Nb1.71Mg0.29O6.39"])
def test_pyrochlore_in_pmn_brings_the_route_through_columbite(troubleshoot, found):
    best = troubleshoot(*PMN, [found])[0]
    assert (best.change, best.route.precursors) == ("route", ("MgNb2O6", "PbO"))
    assert best.route.made_from["MgNb2O6"].grams


@pytest.mark.parametrize(
    ("route", "found", "run", "change"),
    [
        (GARNET, "La2Zr2O7, La2O3", {"temperature_c": 700}, "temperature"),
        (FERRITE, "Bi2Fe4O9", {"temperature_c": 850}, "excess"),
        (("K0.5Na0.5NbO3", ["K2CO3", "Na2CO3", "Nb2O5"]), "K4Nb6O17", {"temperature_c": 1100}, "excess"),
        (("Sr2FeMoO6", ["SrCO3", "Fe2O3", "MoO3"]), "SrMoO4", {}, "atmosphere"),
        (("Li6PS5Cl", ["Li2S", "P2S5", "LiCl"]), "Li3PO4", {}, "atmosphere"),
        (("LiNiO2", ["LiOH", "NiO"]), "NiO", {"atmosphere": "air"}, "atmosphere"),
        (("CoSb3", ["Co", "Sb"]), "CoSb2", {"temperature_c": 700}, "excess"),
        (("LaFeAsO", ["La2O3", "Fe", "As"]), "FeAs", {}, "route"),
        (TITANATE, "BaZrO3 3%", {}, "regrind"),
    ],
)
def test_the_first_change_fits_what_was_found(troubleshoot, route, found, run, change):
    assert troubleshoot(*route, found, **run)[0].change == change


@pytest.mark.parametrize(
    ("found", "used", "advised"),
    [("Fe2O3", "air", "inert"), ("Li3Fe2(PO4)3", "Ar", "reducing"), ("Fe2P", "5% H2/Ar", "inert")],
)
def test_the_gas_moves_one_step_the_right_way(troubleshoot, found, used, advised):
    best = troubleshoot(*OLIVINE, [found], atmosphere=used, temperature_c=700)[0]
    assert (best.change, best.route.temperature.atmosphere) == ("atmosphere", advised)
    assert firings(best.route)[-1].gas == best.route.temperature.gas


def test_heat_goes_up_for_unreacted_reagents_and_down_for_a_melt(troubleshoot):
    assert troubleshoot(*TITANATE, ["BaCO3", "TiO2"], temperature_c=800)[0].route.temperature.hottest_c > 950
    advice = troubleshoot(*FERRITE, ["Bi2Fe4O9", "melted"], temperature_c=1000)
    assert advice[0].change == "temperature"
    assert all(step.temperature_c < 930 for each in advice for step in firings(each.route))


def test_a_regrind_adds_a_firing(troubleshoot):
    routes = {each.change: each.route for each in troubleshoot(*TITANATE, ["Ba2TiO4"], temperature_c=1200, time_h=10)}
    assert len(firings(routes["regrind"])) == len(firings(routes["temperature"])) + 1
    assert firings(routes["regrind"])[-1].hours == 20


def test_too_much_excess_is_cut(troubleshoot):
    best = troubleshoot(*FERRITE, ["sillenite"], temperature_c=820, excess={"Bi": 0.1})[0]
    assert excess(best.route) == pytest.approx({"Bi2O3": 0.05})


def test_a_foreign_element_is_traced_to_the_crucible(troubleshoot):
    assert "alumina crucible" in troubleshoot(*GARNET, ["LaAlO3"], temperature_c=1200)[0].reason


def test_the_form_that_was_weighed_is_kept(troubleshoot):
    best = troubleshoot("LiCoO2", ["Li2CO3", "Co(NO3)2·6H2O"], ["Co3O4"], temperature_c=950)[0]
    assert set(best.route.grams) == {"Li2CO3", "Co(NO3)2·6H2O"}


def test_a_pure_product_needs_no_advice(troubleshoot):
    assert troubleshoot(*TITANATE, ["BaTiO3"]) == []
    assert "No rule explains C" in troubleshoot(*TITANATE, ["BaTiO3", "C"])[0].reason


@pytest.mark.parametrize(
    ("precursors", "found", "run", "cause"),
    [
        (["BaCO3"], ["TiO2"], {}, "Ti"),
        (TITANATE[1], ["Ba2Ti04"], {}, "did you mean Ba2TiO4"),
        (TITANATE[1], ["banana"], {}, "'banana' is not a phase"),
        (TITANATE[1], [], {"temperature_c": -4}, "from 20 to 3500"),
        (TITANATE[1], [], {"atmosphere": "soup"}, "'soup' is not air"),
        (TITANATE[1], [], {"excess": {"Li": 0.1}}, "holds no Li"),
    ],
)
def test_bad_input_names_its_cause(troubleshoot, precursors, found, run, cause):
    with pytest.raises(InputError, match=cause):
        troubleshoot("BaTiO3", precursors, found, **run)


@pytest.mark.parametrize(
    ("route", "found"),
    [
        (("LiMn2O4", ["Li2CO3", "MnO2"]), "Mn3O4"),
        (("LiCoO2", ["Li2CO3", "Co3O4"]), "CoO"),
        (("CaMnO3", ["CaCO3", "MnO2"]), "CaMn2O4"),
    ],
)
def test_a_lower_oxide_after_argon_is_blamed_on_the_gas(troubleshoot, route, found):
    best = troubleshoot(*route, found, atmosphere="Ar")[0]
    assert (best.change, best.route.temperature.gas) == ("atmosphere", "air")


@pytest.mark.parametrize(
    ("route", "found", "run"),
    [
        (("SrVO3", ["SrCO3", "V2O5"]), "Sr3V2O8", {"temperature_c": 1200, "atmosphere": "H2"}),
        (("ZnS", ["Zn", "S"]), "ZnO", {"temperature_c": 900, "atmosphere": "air"}),
        (("LaTiO2N", ["La2O3", "TiO2"]), "La2Ti2O7", {"temperature_c": 950, "atmosphere": "NH3"}),
        (("Fe3O4", ["Fe2O3", "Fe"]), "FeO, Fe2O3", {"temperature_c": 900, "atmosphere": "Ar"}),
    ],
)
def test_a_cooler_firing_is_no_cure_for_too_much_oxygen(troubleshoot, route, found, run):
    advice = troubleshoot(*route, found, **run)
    assert min(each.route.temperature.hottest_c for each in advice if each.change != "route") >= run["temperature_c"]


@pytest.mark.parametrize(
    ("route", "found"),
    [
        (("Ta3N5", ["Ta2O5"]), "TaON"),
        (("TiC", ["TiO2", "C"]), "Ti2O3"),
        (("BiCuSeO", ["Bi2O3", "Bi", "Cu", "Se"]), "Cu2Se"),
    ],
)
def test_an_intermediate_of_a_change_of_anion_needs_a_longer_firing(troubleshoot, route, found):
    assert "regrind" in [each.change for each in troubleshoot(*route, found)]


def test_a_sulfate_in_an_oxysulfide_is_blamed_on_oxygen(troubleshoot):
    assert troubleshoot("La2O2S", ["La2O3", "La2S3"], "La2O2SO4")[0].change == "atmosphere"


@pytest.mark.parametrize(
    ("route", "options"),
    [
        (("ZnS", ["Zn", "S"]), {"additives": {"NH4Cl": "3%"}}),
        (("La2O2S", ["La", "La2O3", "S"]), {"ratio": {"La": 2, "La2O3": 0.01}}),
    ],
)
def test_no_advice_keeps_the_danger_of_an_additive_or_a_ratio(troubleshoot, route, options):
    advice = troubleshoot(*route, "unknown", **options)
    assert advice
    assert all(each.route.procedure for each in advice)


def test_an_additive_that_no_route_can_take_is_named(troubleshoot):
    with pytest.raises(InputError, match="NH4Cl"):
        troubleshoot("GaAs", ["Ga", "As"], "Ga", additives={"NH4Cl": "3%"}, stock=["Ga", "As"])


def test_the_first_advice_says_that_a_tube_was_too_hot(troubleshoot):
    assert "silica tube" in troubleshoot("KFeS2", ["K2S", "Fe", "S"], "FeS", temperature_c=1140)[0].reason
