import pytest

from precursa import Predictor
from precursa.energetics.melting import listed_points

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


@pytest.mark.parametrize("target", ["AlH3", "NdNiO2"])
def test_what_no_furnace_gives_has_no_procedure_and_says_why(predictor, target):
    route = predictor.predict(target).routes[0]
    assert route.procedure == ()
    assert route.temperature.note.startswith("No temperature is given")
