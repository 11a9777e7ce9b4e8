from io import BytesIO

import pytest
from openpyxl import load_workbook

from precursa import Predictor
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.identity import reagent
from precursa.energetics.melting import listed_points
from precursa.knowledge.gases import AIR, ARGON
from precursa.procedure.choose.vessels import open_vessel
from precursa.procedure.profile.reagent import reagent_profile

FAMILIES = """
BaTiO3 Li7La3Zr2O12 LiFePO4 Y2O3:Eu Bi2Sr2CaCu2Ox Li2B4O7 NaYF4 Li3YCl6 Cu2ZnSnS4 ZnS GaAs LaFeAsO Ca2Si5N8 Fe4N MgH2
LaNi5H6 NiTi NbFeSb Bi2Te3 Cu6Sn5 ZrB2 Ti3AlC2 Cd2Os2O7
""".split()


@pytest.fixture(scope="module")
def predictor():
    return Predictor.load()


def only(predictor, target, precursors, **options):
    """The route from exactly these."""
    return predictor.predict(target, stock=precursors.split(), require=precursors.split(), **options).routes[0]


def heated(route):
    return [step for step in route.procedure if step.ramp_c_min and step.temperature_c]


def hottest_c(route):
    return max(step.temperature_c for step in heated(route))


def text(route):
    return " ".join(step.text for step in route.procedure)


@pytest.mark.parametrize("target", FAMILIES)
def test_every_procedure_is_whole_and_agrees_with_the_firing(predictor, target):
    for route in predictor.predict(target, grams=2).routes:
        actions, firing = [step.action for step in route.procedure], route.temperature
        assert actions.index("weigh") < actions.index("mix") < actions.index("cool")
        assert "regrind" in actions
        assert actions[-1] == "check"
        assert all(name in route.procedure[-1].text for name in route.energetics.impurities)
        hottest = max(reversed(heated(route)), key=lambda step: step.temperature_c)
        assert (hottest.temperature_c, hottest.hours) == (firing.sintering_c.median, firing.time_h.median)
        assert hottest.gas == firing.gas
        assert ("sealed" in hottest.vessel) == ("seal" in actions) == (firing.atmosphere == "sealed")
        assert all(step.vessel and step.hours and f"{step.temperature_c:g} °C" in step.text for step in heated(route))
        assert "{" not in text(route)
        assert "None" not in text(route)


def test_an_ordinary_oxide_is_calcined_reground_pressed_and_sintered(predictor):
    route = only(predictor, "LaAlO3", "La2O3 Al2O3", grams=2)
    expected = "dry weigh mix fire regrind press fire cool check"
    assert [step.action for step in route.procedure] == expected.split()
    assert f"{route.grams['La2O3']:.4f} g of La2O3" in route.procedure[1].text
    assert heated(route)[0].temperature_c == route.temperature.calcination_c.median


def test_what_froths_is_decomposed_first_and_never_under_hydrogen(predictor):
    route = only(predictor, "Sr0.98Eu0.02Al2O4", "Sr(NO3)2 Al2O3 Eu2O3")
    first, *_, last = heated(route)
    assert (first.gas, first.ramp_c_min, last.gas) == ("Ar", 2, "5% H2 in Ar")
    assert "NO2" in first.text


@pytest.mark.parametrize(
    ("target", "melts_c"),
    # The last three are in neither table.
    [("Pb5Ge3O11", 738), ("LiVO3", 620), ("Na2MoO4", 687), ("RbVO3", 565), ("Pb3GeO5", 738), ("Li2W2O7", 745)],
)
def test_a_solid_is_fired_below_its_melting_point(predictor, target, melts_c):
    assert all(hottest_c(route) < melts_c for route in predictor.predict(target).routes)


@pytest.mark.parametrize(
    ("target", "metal", "liner"),
    [
        ("KC8", "K", "tantalum"),
        ("LiC6", "Li", "tantalum"),
        ("LiFeAs", "Li", "boron nitride"),
        ("MgB2", "Mg", "tantalum"),
        ("Cs2Se", "Cs", "glassy-carbon"),
        ("Mg2Si", "Mg", "tantalum"),
        ("ZnTe", "Zn", "silica"),
    ],
)
def test_a_sealed_metal_stays_below_its_boiling_point_in_a_liner(predictor, target, metal, liner):
    route = next(route for route in predictor.predict(target).routes if metal in route.precursors)
    assert route.temperature.sintering_c.high < listed_points()[metal].boiling_c
    assert all(liner in step.vessel and "sealed" in step.vessel for step in heated(route))


@pytest.mark.parametrize(("target", "precursors", "boils_c"), [("MoS2", "Mo S", 445), ("CoP", "Co P", 416)])
def test_a_vapour_is_taken_up_slowly_before_the_tube_gets_hot(predictor, target, precursors, boils_c):
    steps = heated(only(predictor, target, precursors))
    assert steps[0].temperature_c < boils_c
    assert steps[0].hours >= 12
    assert all(step.ramp_c_min <= 1 for step in steps)


@pytest.mark.parametrize("target", ["Cd2Os2O7", "Ba2NaOsO6", "HgBa2CuO4", "Tl2Ba2CuO6"])
def test_a_toxic_oxide_is_sealed_with_room_for_its_gas(predictor, target):
    for route in predictor.predict(target, grams=5).routes:
        assert all("sealed" in step.vessel for step in heated(route))
        assert "under 10 bar" in text(route)
        assert ("Ag2O" in text(route)) == (route.temperature.gas == "O2 from Ag2O")


def test_the_solid_oxygen_is_what_the_charge_takes_up(predictor):
    # 2 CdO + 2 Os (637.3 g) take 2.5 O2, which 5 Ag2O (1158.7 g) give.
    assert "1.818 g of Ag2O" in text(only(predictor, "Cd2Os2O7", "CdO Os"))


@pytest.mark.parametrize("target", ["LaTiO2N", "BaTaO2N", "Ta3N5", "SrNbO2N", "GaN"])
def test_ammonolysis_is_near_950(predictor, target):
    routes = predictor.predict(target).routes
    assert (routes[0].temperature.method, routes[0].temperature.gas) == ("ammonolysis", "NH3")
    assert hottest_c(routes[0]) == 950
    assert all(hottest_c(route) <= 1060 for route in routes)


@pytest.mark.parametrize("options", [{}, {"grams": 2}])
def test_a_hydrate_is_dried_and_weighed_dry(predictor, options):
    route = predictor.predict("Li2OHCl", stock=["LiOH·H2O", "LiCl"], **options).routes[0]
    dry, weigh = route.procedure[:2]
    assert (dry.action, dry.gas) == ("dry", "vacuum")
    assert "LiOH·H2O" in dry.text
    assert "H2O" not in weigh.text


@pytest.mark.parametrize(
    ("target", "method", "actions"),
    [
        ("TiNiSi", "arc melting", ["arc melt", "anneal"]),
        ("PbTe", "melt, anneal and densify", ["seal", "melt", "anneal", "densify"]),
        ("TiH2", "hydriding", ["fire"]),
        ("LaNi5H6", "hydriding", ["arc melt", "fire"]),
        ("YbAl3", "sealed tube", ["seal", "fire"]),  # the arc would boil Yb away
        ("TiC", "powder", ["fire", "press"]),
    ],
)
def test_the_method_follows_from_the_elements(predictor, target, method, actions):
    route = predictor.predict(target).routes[0]
    assert route.temperature.method == method
    assert list(dict.fromkeys(step.action for step in route.procedure if step.action in actions)) == actions


def test_only_a_melt_passes_the_melting_point(predictor):
    above = [step.action for step in heated(only(predictor, "PbTe", "Pb Te")) if step.temperature_c > 924]
    assert above == ["melt"]


def test_a_gas_flows_and_is_not_weighed(predictor):
    route = only(predictor, "ZnS", "Zn H2S", grams=1)
    assert "H2S" not in route.procedure[0].text
    assert {step.gas for step in heated(route)} == {"H2S in Ar"}


@pytest.mark.parametrize("target", ["AlH3", "NaN3", "Pb(N3)2", "Ag2C2", "KClO4", "KCN"])
def test_what_no_furnace_gives_has_no_procedure_and_says_why(predictor, target):
    route = predictor.predict(target).routes[0]
    assert route.procedure == ()
    assert route.temperature.note.startswith("No temperature is given")


def own(target, precursors, **options):
    return Predictor.weigh(target, precursors.split(), 1, **options)


@pytest.mark.parametrize(
    ("target", "precursors", "at_c"),
    [("SrFeO2", "SrFeO3 CaH2", 280), ("LaNiO2", "LaNiO3 NaH", 200), ("BaTiO2.4H0.6", "BaTiO3 CaH2", 550)],
)
def test_a_hydride_reduces_a_parent_oxide_gently_and_is_washed_out(target, precursors, at_c):
    sheet = own(target, precursors)
    assert [step.temperature_c for step in heated(sheet)] == [at_c]
    assert "keeps the H2 under 10 bar" in text(sheet)
    assert sheet.procedure[-2].action == "wash"
    assert "Dangerous" not in " ".join(sheet.cautions)


@pytest.mark.parametrize(("target", "parent"), [("SrFeO2", "SrFeO3"), ("NdNiO2", "NdNiO3"), ("CaFeO2", "Ca2Fe2O5")])
def test_a_target_of_conversion_gets_its_parent_and_then_a_hydride(predictor, target, parent):
    for route in predictor.predict(target).routes:
        assert f"first make {parent}" in text(route)
        assert hottest_c(route) == route.temperature.hottest_c == 280
        assert route.energetics.driving_force_ev is None
        assert "CaH2 takes the oxygen" in " ".join(route.notes)


def test_a_parent_that_is_on_the_shelf_is_not_made_again(predictor):
    [route] = predictor.predict("SrFeO2", stock=["SrFeO3", "CaH2"]).routes
    assert "SrFeO3 is the parent oxide" in text(route)
    assert "make" not in [step.action for step in route.procedure]


def test_a_set_of_ones_own_gets_the_procedure_of_that_route(predictor):
    sheet, route = own("LaAlO3", "La2O3 Al2O3"), only(predictor, "LaAlO3", "La2O3 Al2O3", grams=1)
    assert [step.action for step in sheet.procedure] == [step.action for step in route.procedure]
    assert f"{sheet.grams['La2O3']:.4f} g of La2O3" in text(sheet)
    assert own("Na3PS4", "Na2S·9H2O P2S5").procedure == ()


def test_an_intermediate_is_not_sintered(predictor):
    for route in predictor.predict("YBa2Cu3O7").two_step[0].made_from.values():
        assert "press" not in [step.action for step in route.procedure]
        assert route.temperature.sintering_c is None
        assert hottest_c(route) == route.temperature.calcination_c.median
        assert heated(route)[-1].hours == route.temperature.time_h.median


def test_a_first_firing_is_not_quoted_under_the_hold_for_a_vapour(predictor):
    route = only(predictor, "Bi2P3Se9", "Bi P Se")
    temperatures_c, first = [step.temperature_c for step in heated(route)], route.temperature.calcination_c
    assert temperatures_c == sorted(temperatures_c)
    assert first is None or first.median in temperatures_c


@pytest.mark.parametrize("precursors", ["BaO CuO HgO", "BaCO3 CuO HgO"])
def test_the_calcination_that_is_quoted_for_a_toxic_oxide_is_one_that_is_done(predictor, precursors):
    route = only(predictor, "HgBa2CuO4", precursors)
    spans = route.temperature.calcination_c, route.temperature.sintering_c
    assert [step.temperature_c for step in heated(route)] == [span.median for span in spans if span]


@pytest.mark.parametrize(("target", "precursors"), [("LiCoO2", "LiNO3 Co(NO3)2"), ("BaB2O4", "Ba(NO3)2 H3BO3")])
def test_no_hold_is_cooler_than_a_firing_before_it(target, precursors):
    temperatures_c = [step.temperature_c for step in heated(own(target, precursors))]
    assert temperatures_c == sorted(temperatures_c)


@pytest.mark.parametrize(("target", "precursors"), [("Na2SeO3", "Na2CO3 SeO2"), ("Zn3(AsO4)2", "ZnO As2O3")])
def test_an_oxide_that_sublimes_is_taken_up_first(target, precursors):
    assert heated(own(target, precursors))[0].temperature_c <= 300


@pytest.mark.parametrize(
    ("target", "precursors", "ruined"),
    [("AlBO3", "Al B2O3", "platinum"), ("NaBO2", "NaOH H3BO3", "platinum"), ("Mg3Sb2", "MgH2 Sb", "tantalum")],
)
def test_no_crucible_is_one_that_a_reagent_attacks(target, precursors, ruined):
    host, reagents = parse_target(target).amounts, list(map(reagent, precursors.split()))
    assert ruined not in open_vessel(host, AIR if "O" in host else ARGON, 800, map(reagent_profile, reagents)).name


@pytest.mark.parametrize(("target", "precursors"), [("ZrO2", "Zr"), ("CaZrO3", "CaCO3 Zr"), ("NiPS3", "Ni P S")])
def test_what_ignites_by_friction_is_not_ground(target, precursors):
    sheet = own(target, precursors)
    assert "do not grind" in next(step for step in sheet.procedure if step.action == "mix").text.lower()
    assert heated(sheet)[0].ramp_c_min <= 1


def test_a_nitride_has_its_own_gas_and_the_caution_for_it():
    assert {step.gas for step in heated(own("Ca3N2", "Ca"))} == {"N2"}
    assert "Fired in NH3" in " ".join(own("Ta3N5", "Ta").cautions)


def test_a_solid_is_not_taken_for_its_molecular_higher_oxide():
    assert hottest_c(own("RuO2", "Ru")) > 500


def test_a_melt_is_not_rich_in_selenium():
    assert "melt" not in [step.action for step in own("CuSe2", "Cu Se").procedure]


def test_a_worksheet_has_one_procedure_in_full_and_then_what_differs(predictor):
    sheet = predictor.worksheet("Ba1-xSrxTiO3 (x = 0.2, 0.4)", 2)
    cells = [str(cell.value) for row in load_workbook(BytesIO(sheet.to_xlsx())).active.rows for cell in row]
    assert all(step.text in cells for step in sheet.samples[0].procedure if step.action != "weigh")
    assert all(step.text in cells for step in heated(sheet.samples[1]))
    assert sum(text.startswith("Grind together") for text in cells) == 1


@pytest.mark.parametrize(
    ("target", "precursors", "said"), [("SnP3", "Sn P", "White phosphorus"), ("ZrB2", "ZrO2 B4C C", "Vent the CO")]
)
def test_a_step_names_the_hazard_that_it_brings(target, precursors, said):
    assert said in text(own(target, precursors))
