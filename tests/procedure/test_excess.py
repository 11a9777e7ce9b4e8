import pytest

from precursa import InputError, Predictor, parse_formula
from precursa.procedure.choose.excess import suggested_excess


@pytest.fixture(scope="module")
def predictor():
    return Predictor.load()


def excess(target, temperature_c, hours):
    return suggested_excess(parse_formula(target), temperature_c, hours)


@pytest.mark.parametrize(
    ("target", "temperature_c", "hours", "element", "least", "most"),
    [
        ("Li7La3Zr2O12", 1200, 12, "Li", 0.1, 0.15),
        ("LiCoO2", 850, 12, "Li", 0.02, 0.05),
        ("NaMnO2", 900, 15, "Na", 0.03, 0.07),
        ("KNbO3", 1000, 4, "K", 0.02, 0.06),
        ("PbTiO3", 1200, 2, "Pb", 0.01, 0.04),
        ("Bi4Ti3O12", 1100, 2, "Bi", 0.01, 0.04),
    ],
)
def test_the_suggestion_is_within_common_practice(target, temperature_c, hours, element, least, most):
    assert least <= excess(target, temperature_c, hours)[element] <= most


def test_it_grows_with_temperature_and_time():
    assert excess("LiCoO2", 800, 10)["Li"] < excess("LiCoO2", 1000, 10)["Li"] < excess("LiCoO2", 1000, 48)["Li"]
    assert excess("LiCoO2", 600, 48) == excess("BaTiO3", 1400, 48) == excess("Zn0.99Li0.01O", 1200, 10) == {}


def test_masses_are_stoichiometric_unless_it_is_asked_for(predictor):
    plain, auto, given = (
        predictor.predict("LiCoO2", grams=5, require=["Li2CO3", "Co3O4"], **options).routes[0]
        for options in ({}, {"excess": "auto"}, {"excess": {"Li": "10%"}, "auto_excess": True})
    )
    assert plain.grams["Li2CO3"] == pytest.approx(1.8874, abs=1e-3)
    assert auto.grams["Li2CO3"] == pytest.approx(plain.grams["Li2CO3"] * (1 + plain.suggested_excess["Li"]))
    assert given.grams["Li2CO3"] == pytest.approx(plain.grams["Li2CO3"] * 1.1)
    assert plain.grams["Co3O4"] == auto.grams["Co3O4"]
    assert ["not included" in route.procedure[1].text for route in (plain, auto)] == [True, False]
    assert Predictor.weigh("LiCoO2", ["Li2CO3", "Co3O4"], 5, excess="auto").grams == pytest.approx(auto.grams)


def test_nothing_leaves_a_sealed_tube(predictor):
    route = predictor.predict("LiFeAs", grams=1, excess="auto").routes[0]
    assert route.suggested_excess == {}
    assert not any(line.excess for line in route.sheet.lines)


def test_another_word_is_refused(predictor):
    with pytest.raises(InputError, match="excess cannot be 'some'"):
        predictor.predict("LiCoO2", excess="some")


@pytest.mark.parametrize("alkali", ["Li", "Na", "K", "Rb", "Cs"])
def test_what_needs_an_excess_also_gets_a_lid_and_a_powder_bed(alkali):
    route = Predictor.load().predict(f"{alkali}LaNb2O7").routes[0]
    hottest = max(route.procedure, key=lambda step: step.temperature_c or 0)
    assert route.suggested_excess.keys() == {alkali}
    assert hottest.vessel.endswith("with a lid")
    assert "spare powder" in hottest.text
