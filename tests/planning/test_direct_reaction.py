import pytest

from precursa import Predictor
from precursa.chemistry.parser import parse_formula
from precursa.chemistry.reagents.halides import less_common_halides
from precursa.chemistry.reagents.identity import reagent
from precursa.procedure.check import unsafe_mixture
from precursa.procedure.profile.route import Profile


@pytest.fixture(scope="module")
def bundled():
    return Predictor.load()


@pytest.mark.parametrize(
    ("target", "precursors"),
    [
        ("KHgF3", "HgF2 KF"),
        ("KHg0.9Mn0.1F3", "HgF2 KF MnF2"),
        ("Tl2TiF6", "TiF4 TlF"),
        ("Ni3AlC", "Al C Ni"),
        ("Li1.5Co0.7V0.2Nb0.1Cl4", "CoCl2 LiCl NbCl5 VCl3"),
        ("Li1.7Fe0.1Mg0.3Mn0.6V0.1Cl4", "FeCl2 LiCl MgCl2 MnCl2 VCl3"),
        ("K0.333Rb0.333Cs0.333HgF3", "CsF HgF2 KF RbF"),
        ("La0.5Y0.5FeAsO0.9F0.1", "Fe FeAs La2O3 LaAs LaF3 Y2O3"),
    ],
)
def test_plain_halides_or_elements_give_a_route_with_masses_and_a_procedure(bundled, target, precursors):
    route = bundled.predict(target, grams=2).routes[0]
    assert route.precursors == tuple(precursors.split())
    assert sum(route.grams.values()) == pytest.approx(2, rel=0.005)
    assert route.procedure


def test_a_direct_route_has_no_probability_and_names_what_the_model_never_saw(bundled):
    route = bundled.predict("KHgF3").routes[0]
    assert (route.probability, route.unseen) == (0, ("HgF2",))


def test_direct_routes_keep_to_the_limits(bundled):
    def precursors(**options):
        [result] = bundled.predict_many(["La0.5Y0.5FeAsO0.9F0.1"], **options)
        return [route.precursors for route in result.routes]

    assert precursors(top=1) == precursors(top=20)[:1]
    assert {"LaF3" in each for each in precursors(exclude=["LaF3"])} == {False}
    assert {"YF3" in each for each in precursors(require=["YF3"])} == {True}
    assert precursors()[0] not in precursors(failed=precursors()[:1])
    assert bundled.predict_many(["KHgF3"], stock=["KF", "HgO"])[0].error.startswith("no feasible route")


@pytest.mark.parametrize(
    "target", ["Hg2PO3F", "HgC2N2O2", "K2Hg(CN)4", "Tl2N8S7", "PtF4", "ClF3", "OsOF4", "Pb(CH3)3I"]
)
def test_a_balance_alone_opens_no_dangerous_route(bundled, target):
    assert not bundled.predict_many([target])[0].routes


@pytest.mark.parametrize(
    ("names", "can_ignite"),
    [
        ("Li CoCl2", True),
        ("La FeF2", True),
        ("P HgO", True),
        ("Ta HgF2", True),
        ("La LaF3 Fe", False),
        ("Hg HgF2", False),
        ("Re ReCl3 Se TlCl", False),
    ],
)
def test_a_free_element_may_not_take_the_anion_of_a_nobler_one(names, can_ignite):
    one_of_each = parse_formula(names.replace(" ", ""))
    assert bool(unsafe_mixture(Profile(one_of_each, map(reagent, names.split())))) == can_ignite


def test_the_less_common_halides_are_distinct_binaries():
    halides = less_common_halides()
    assert len(set(halides)) == len(halides)
    assert {len(one.elements) for one in halides} == {2}
