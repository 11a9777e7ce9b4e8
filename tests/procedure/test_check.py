import pytest

from precursa import InputError, Predictor, balance
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.reagents.identity import reagent
from precursa.procedure.check import can_be_offered, first_danger
from precursa.procedure.profile.route import Profile


@pytest.fixture(scope="module")
def predictor():
    return Predictor.load()


def named(text):
    return list(map(reagent, text.split()))


@pytest.mark.parametrize(
    ("target", "precursors", "rule"),
    [
        ("LaFeAsO", "La Fe As", "short-of-oxygen"),
        ("LaFeAsO", "La2O3 FeAs", "spare-oxygen"),
        ("Y2O2S:Eu", "Y2S3 Eu2O3", "short-of-oxygen"),
        ("Bi2O2Se", "Bi2O3 Se", "spare-oxygen"),
        ("Ca3SnO", "CaO SnO2", "spare-oxygen"),
        ("LaTiO3", "La2O3 TiO2", "spare-oxygen"),
        ("Ti4O7", "Ti2O3", "short-of-oxygen"),
        ("Li1.2Mn0.4Ti0.4O2", "Li2CO3 MnCO3 TiO2", "short-of-oxygen"),
        ("Ba(NO3)2", "BaCO3", "no-nitrogen-source"),
        ("Ba2Tl2O5", "BaCO3 Tl2O3", "gas-in-tube"),
        ("Tl2MoO4", "Tl2CO3 MoO3", "gas-in-tube"),
        ("CaZnOS", "CaCO3 Zn S", "reagent-boils"),
        ("LiCoCl2", "Li CoCl2", "displacement"),
        ("Hg2P2O7", "HgO P", "displacement"),
        ("Yb3PbO", "Yb2O3 Pb", "spare-oxygen"),
        ("Zn2SiO5", "ZnO SiO2", "uphill"),
        ("LaMgO3", "La2O3 Mg(CH3COO)2", "too-much-oxygen"),
        ("Cs8In2O7", "CsNO3 In2O3", "nitrate-stays"),
        ("Rb5GaO4", "Rb2CO3 Ga2O3", "carbonate-stays"),
        ("KO2", "KHCO3", "carbonate-stays"),
        ("Na2O2", "NaOH", "carbonate-stays"),
        ("KNbO3", "K Nb", "burns-in-oxygen"),
        ("CrO2", "Cr2O3", "higher-oxide-decomposes"),
        ("PbO2", "Pb(NO3)2", "nitrate-stays"),
        ("Bi2O4", "Bi(NO3)3", "nitrate-stays"),
        ("Sb2O5", "Sb2O3", "higher-oxide-decomposes"),
        ("Ag2O", "Ag", "higher-oxide-decomposes"),
        ("NaTi2O4", "Na2CO3 TiO2", "spare-oxygen"),
        ("EuO", "Eu2O3", "spare-oxygen"),
        ("Cu2O", "CuCl", "needs-moisture"),
        ("BaTiO2.5H0.5", "Ba(OH)2 TiO2", "hydride-from-hydroxide"),
        ("Ba2TiO3", "BaCO3 TiO2", "spare-oxygen"),
        ("Na3CoO2", "Na2CO3 Co Co3O4", "gas-oxidises-charge"),
        ("Sr3GeO", "SrC2O4 Ge GeO2", "gas-oxidises-charge"),
        ("Rb7Au5O2", "RbNO3 Au", "nitrate-stays"),
        ("CuAl2O4", "CuO Al", "thermite"),
        ("BaTiO3", "BaH2 BaO2 TiO2", "thermite"),
        ("BaTiO3", "BaO2 Ti", "thermite"),
        ("LaFeAsO", "La Fe2O3 Fe As", "thermite"),
        ("KPO3", "KNO3 P", "ignites-on-mixing"),
        ("Ba2Ca2Cu3.5Tl0.5O10", "Ba BaO2 CaO CuO Tl2O3", "ignites-on-mixing"),
        ("BaTaO2N", "BaO2 Ta2O5", "oxidiser-out-of-place"),
        ("Nb2O5", "NbCl5", "fuming-reagent"),
        ("HgBa2CuO4", "Hg BaO BaO2 CuO", "fuming-reagent"),
        ("LiFeAs", "LiH FeAs", "toxic-hydride"),
        ("BaMn2As2", "As BaAs BaH2 Mn", "toxic-hydride"),
        ("KC8", "K C3H6N6", "cyanide"),
        ("KC8", "K2CO3 C", "carbon-and-reactive-oxide"),
        ("Na2SO4", "Na2CO3 H2S", "burns-in-oxygen"),
        ("TlCl", "Tl Cl2", "toxic-oxide-unsealed"),
        ("LaAsO4", "La2O3 As", "toxic-reagent-boils"),
    ],
)
def test_a_set_that_balances_is_refused_by_a_named_rule(target, precursors, rule):
    formula, reagents = parse_target(target), named(precursors)
    assert is_feasible(formula, reagents)
    assert first_danger(Profile(formula, reagents)).rule == rule
    assert not can_be_offered(formula, reagents)


def test_the_ranker_does_not_look_for_a_way_to_an_implausible_formula(predictor):
    [routes] = predictor.ranker.rank([parse_target("Bi1.6Pb0.4Sr2Ca2Cu3O")])
    assert routes[0].precursors == ("Bi2O3", "CaCO3", "CuO", "PbO", "SrCO3")
    [refused] = predictor.predict_many(["Bi1.6Pb0.4Sr2Ca2Cu3O"], grams=1)
    assert (refused.routes, refused.stability.status) == ((), "implausible")


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("LaFeAsO", "Fe Fe2O3 LaAs"),
        ("BiCuSeO", "Bi Bi2O3 Cu Se"),
        ("Ca3SnO", "Ca CaO Sn"),
        ("LaCuOS", "Cu2S La2O3 La2S3"),
        ("Ba2NaOsO6", None),
        ("Sr3PbO", None),
        ("Na3TlO2", "Na2O Tl Tl2O3"),
        ("BaTiO2.5H0.5", None),
        ("SmFeAsO0.85F0.15", None),
        ("NdBi0.95Pb0.05S2O0.7F0.3", None),
    ],
)
def test_the_search_reaches_routes_whose_oxygen_is_exact(predictor, target, expected):
    routes = predictor.predict(target, grams=1).routes
    assert routes[0].temperature.atmosphere == "sealed"
    assert not routes[0].sheet.reaction.released
    assert routes[0].probability > 0.1
    assert sum(route.probability for route in routes) <= 1
    assert expected is None or tuple(expected.split()) in [route.precursors for route in routes]


def test_carbonates_are_calcined_before_a_toxic_oxide_is_sealed_with_them(predictor):
    assert not any("BaCO3" in route.precursors for route in predictor.predict("Tl2Ba2CaCu2O8").routes)
    [route] = predictor.predict("Tl2Ba2CaCu2O8", stock=["BaCO3", "CaCO3", "CuO", "Tl2O3"], grams=1).routes
    steps = [step for step in route.procedure if step.action in ("fire", "regrind", "seal")]
    assert [(step.action, step.gas) for step in steps[:4]] == [
        ("fire", "air"),
        ("regrind", None),
        ("seal", None),
        ("fire", None),
    ]
    assert "grind it with the Tl2O3" in steps[1].text


def test_a_mended_route_keeps_its_probability_on_a_shelf(predictor):
    free = {route.precursors: route.probability for route in predictor.predict("LaFeAsO").routes}
    [route] = predictor.predict("LaFeAsO", stock=["LaAs", "Fe2O3", "Fe"]).routes
    assert (route.probability, route.share) == pytest.approx((free[route.precursors], 1), rel=1e-4)


@pytest.mark.parametrize(
    ("target", "precursors", "equation"),
    [
        ("TiH2", "Ti", "Ti + H2 → TiH2"),
        ("LaNi5H6", "La Ni", "La + 5 Ni + 3 H2 → LaNi5H6"),
        ("NaBH4", "B NaH", "B + NaH + 1.5 H2 → NaBH4"),
        ("MgH2", "Mg", "Mg + H2 → MgH2"),
        ("LaTiO2N", "La2O3 TiO2", "0.5 La2O3 + TiO2 + NH3 → LaTiO2N + 1.5 H2O"),
        ("Ta3N5", "Ta2O5", "1.5 Ta2O5 + 5 NH3 → Ta3N5 + 7.5 H2O"),
    ],
)
def test_hydrogen_and_ammonia_are_reactants(predictor, target, precursors, equation):
    assert str(balance(target, precursors.split())) == equation
    routes = predictor.predict(target).routes
    assert equation in [str(route.reaction) for route in routes]
    assert not any("NH2" in name for route in routes for name in route.precursors)
    assert routes[0].temperature.hottest_c < 1000


@pytest.mark.parametrize(
    ("target", "first"),
    [("CrO2", "CrO3"), ("MnO2", "Mn(NO3)2"), ("TeO3", "Te(OH)6"), ("Pb3O4", "PbO"), ("Re2O7", "ReO3"), ("PtO2", None)],
)
def test_a_higher_oxide_comes_by_oxidation_only_if_it_survives_that(predictor, target, first):
    [result] = predictor.predict_many([target])
    assert [route.precursors for route in result.routes[:1]] == [(first,)] * bool(first)
    assert first or "falls apart" in result.error


@pytest.mark.parametrize(
    ("target", "atmosphere"), [("NdNiO2", "reducing"), ("SrFeO2", "reducing"), ("K2FeO4", "oxygen")]
)
def test_what_no_furnace_gives_gets_no_ordinary_firing(predictor, target, atmosphere):
    for route in predictor.predict(target).routes:
        assert (route.temperature.atmosphere, route.temperature.hottest_c) == (
            atmosphere,
            280 if atmosphere == "reducing" else None,
        )


@pytest.mark.parametrize(("target", "gas"), [("LaNiO3", "O2"), ("PrNiO3", "O2"), ("NdNiO3", "O2 under pressure")])
def test_a_nickelate_is_fired_where_it_keeps_its_oxygen(predictor, target, gas):
    firing = predictor.predict(target).routes[0].temperature
    assert firing.gas == gas
    assert "pressure" in gas or firing.hottest_c < 950


def test_a_poor_energy_for_a_real_phase_is_not_given_as_its_driving_force(predictor):
    assert predictor.predict("Eu4Al2O9").routes[0].energetics.driving_force_ev < 0.05


@pytest.mark.parametrize("options", [{}, {"stock": ["LiOH·H2O", "LiCl"]}, {"require": ["LiOH·H2O"]}])
def test_a_hydrate_is_dried_before_it_is_sealed(predictor, options):
    route = predictor.predict("Li2OHCl", grams=5, **options).routes[0]
    assert set(route.grams) == {"LiCl", "LiOH"}
    assert not route.sheet.reaction.released
    assert "no water may be present" in route.notes[0]


@pytest.mark.parametrize(
    ("target", "stock", "said"),
    [
        ("Na3PS4", ["Na2S·9H2O", "P2S5"], "Na2S is there only with water.*buying anhydrous Na2S"),
        ("LaFeAsO", ["La", "Fe", "As"], "too little oxygen.*buying La2O3"),
    ],
)
def test_a_shelf_with_no_workable_route_says_why(predictor, target, stock, said):
    with pytest.raises(InputError, match=said):
        predictor.predict(target, stock=stock)


def test_a_route_that_the_table_cannot_judge_is_offered_and_says_so(predictor):
    assert "Not checked" in predictor.predict("BaAmO3").routes[0].notes[0]


@pytest.mark.parametrize(
    ("target", "precursors", "rule"),
    [
        ("CuAl2O4", "CuO Al", "thermite"),
        ("LaFeAsO", "La Fe As", "short-of-oxygen"),
        ("Na3PS4", "Na2S·9H2O P2S5", "water-in-tube"),
        ("NaYF4", "NaF YF3·H2O", "water-spoils-target"),
        ("BaTiO33", "BaCO3 TiO2", "implausible-formula"),
    ],
)
def test_weigh_gives_the_masses_and_says_what_is_wrong(target, precursors, rule):
    sheet = Predictor.weigh(target, precursors.split(), 1)
    assert sheet.total_g > 0
    assert (sheet.objections[0].rule, sheet.objections[0].severity, sheet.procedure) == (rule, "danger", ())
    assert sheet.cautions[0] == sheet.objections[0].text


@pytest.mark.parametrize(("target", "source"), [("LiOH", "LiCH3COO"), ("Sr(OH)2", "Sr(CH3COO)2"), ("NaOH", "NaHCO3")])
def test_a_basic_hydroxide_is_not_made_from_what_leaves_a_carbonate(target, source):
    assert not can_be_offered(parse_target(target), [reagent(source)])


def test_an_oxalate_gives_carbon_monoxide_to_a_formula_that_is_slightly_oxidised():
    assert can_be_offered(parse_target("Li1.95FeSiO4"), named("FeC2O4 Li2CO3 SiO2"))
    assert balance("Li1.95FeSiO4", ["FeC2O4", "Li2CO3", "SiO2"]).released["CO"] == pytest.approx(1)
