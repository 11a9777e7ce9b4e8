"""Every way in gives the same verdict on the same firing, and no fast path changes one."""

import random
from dataclasses import FrozenInstanceError
from pathlib import Path

import pytest
import torch

from precursa import InputError, Predictor
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.reagents.identity import by_name, reagent
from precursa.energetics.plausibility import is_implausible
from precursa.knowledge.gases import Atmosphere
from precursa.planning.details import balance_of
from precursa.planning.search import SetSearch
from precursa.planning.sieve import Sieve
from precursa.procedure.check import (
    RULES,
    can_be_offered,
    check,
    concerns_no_rule,
    dangers,
    first_danger,
    meets_no_danger,
)
from precursa.procedure.choose.firing import choose
from precursa.procedure.profile.route import Profile
from precursa.procedure.rules.cautions import CAUTIONS
from precursa.procedure.rules.traits import ALL_TRAITS, target_bounds
from precursa.procedure.types import Evidence, Wish

# Each cation with its usual charge and some sources, good and bad.
CATIONS = {
    "Li": (1, "Li2CO3 LiOH Li2O LiNO3 Li Li2S LiCl LiF LiH Li3N"),
    "K": (1, "K2CO3 KNO3 KOH KO2 K KCl K2S"),
    "Ba": (2, "BaCO3 BaO BaO2 Ba BaH2 BaS BaF2"),
    "La": (3, "La2O3 La La(NO3)3 LaF3 La2S3 LaN"),
    "Eu": (3, "Eu2O3 EuS"),
    "Ti": (4, "TiO2 Ti2O3 Ti TiH2 TiCl4 TiN"),
    "Mn": (3, "MnO2 Mn2O3 MnCO3 Mn Mn(CH3COO)2 MnCl2"),
    "Fe": (3, "Fe2O3 FeC2O4 Fe FeSO4 FeS FeCl2"),
    "Cu": (2, "CuO Cu2O Cu Cu2S"),
    "Al": (3, "Al2O3 Al Al(OH)3 AlCl3 AlN"),
    "Nb": (5, "Nb2O5 NbO2 Nb NbCl5"),
    "P": (5, "NH4H2PO4 P2O5 P P2S5"),
    "Tl": (3, "Tl2O3 Tl Tl2CO3"),
}
ANIONS = {"O": (2, ""), "S": (2, "S"), "Se": (2, "Se"), "Cl": (1, "NH4Cl"), "N": (3, "")}
TARGETS = """
BaTiO3 LiFePO4 Li0.9FePO4 Li3V2(PO4)3 LaTiO3 Sr2FeMoO6 Y2O3:Eu SrAl2O4:Eu2+ Ca5(PO4)3F BiOCl Fe3O4 MnO NaCoO2 KBO2
La2O2S Tl2Ba2CuO6 LaTiO2N CuFeS2 NiTi LiYF4 Na3Zr2Si2PO12 La0.7Sr0.3MnO3 Ce0.9Gd0.1O1.95 Li2MnSiO4 Cs2O BaO2 SrFeO2
Ba0.99Eu0.01Al2Si2O8 Li7La3Zr2O12 Li6PS5I Bi2Te3 MgH2 KFeS2 Ta3N5 LaFeAsO NdNiO3 Cr2HgO7 Mg3Sb2 LaNi5H6 ZrB2
""".split()


@pytest.fixture(scope="module")
def predictor():
    return Predictor.load()


@pytest.fixture(scope="module")
def sets():
    """Seeded pairs of a plausible target and a set that balances."""
    generator, found = random.Random(0), []
    while len(found) < 600:
        cations = {each: generator.choice([0.1, 0.5, 1, 2]) for each in generator.sample(sorted(CATIONS), 2)}
        anion = generator.choice(["O", "O", "O", "O", "S", "Se", "Cl", "N"])
        charge, extra = ANIONS[anion]
        total = sum(CATIONS[each][0] * amount for each, amount in cations.items()) / charge
        target = Formula.of(cations | {anion: round(generator.choice([0.8, 0.9, 0.97, 1, 1, 1.05]) * total, 3)})
        names = [generator.choice(CATIONS[each][1].split()) for each in cations]
        reagents = by_name(map(reagent, [*names, extra] if extra and generator.random() < 0.7 else names))
        if is_feasible(target, reagents) and not is_implausible(target):
            found.append((target, reagents))
    return found


def profile_of(target, reagents):
    return Profile(target, reagents, balance_of(target, reagents, {}).balance)


def rule_of(danger):
    return danger.rule if danger else None


def verdicts(objections):
    return [(objection.rule, objection.severity) for objection in objections]


def test_the_sample_meets_many_rules_and_passes_many_sets(sets):
    found = [rule_of(first_danger(Profile(*pair))) for pair in sets]
    assert len(set(found)) > 12
    assert found.count(None) > 150


def test_skipping_rules_by_traits_changes_no_verdict(sets):
    for pair in sets:
        assert rule_of(first_danger(Profile(*pair))) == rule_of(first_danger(Profile(*pair), ALL_TRAITS)), pair
        profile = profile_of(*pair)
        firing = choose(profile)
        assert check(profile, firing) == check(profile, firing, ALL_TRAITS), pair


def test_the_order_of_the_reagents_changes_no_verdict_and_no_gas(sets):
    for target, reagents in sets:
        one, other = Profile(target, reagents), Profile(target, reversed(reagents))
        assert (rule_of(first_danger(one)), one.usual_gas) == (rule_of(first_danger(other)), other.usual_gas)


def test_ranking_refuses_just_what_the_check_of_the_whole_firing_does_whatever_the_model_says(sets):
    generator = random.Random(1)
    for pair in sets:
        hottest_c = generator.randrange(200, 2200)
        spans = [(each - 100, each, each + 100) for each in (0.8 * hottest_c, hottest_c)]
        evidence = Evidence(*spans, (2, 10, 24), generator.choice(list(Atmosphere)))
        profile = profile_of(*pair)
        assert can_be_offered(*pair) == (not dangers(check(profile, choose(profile, evidence)))), (pair, evidence)


def test_the_sieve_clears_most_plain_sets_and_changes_no_verdict(predictor):
    search, targets = SetSearch.of(predictor.bundle, torch.device("cpu")), list(map(parse_target, TARGETS))
    read, sieve = search.read(targets, None), Sieve(targets, list(map(target_bounds, targets)), search.by_token)
    cleared = {}
    for row, (found, _) in zip(read.order, search.likeliest(read, read.order, 24, 24, sieve), strict=True):
        target, candidates = targets[row], list(found)
        cleared[TARGETS[row]] = [each for each in candidates if each.balances and concerns_no_rule(each.traits)]
        for each in candidates:
            balances = is_feasible(target, each.reagents)
            assert balances or not each.balances
            if balances:
                in_full = first_danger(Profile(target, each.reagents), ALL_TRAITS) is None
                assert meets_no_danger(target, each.reagents, each.traits) == in_full, (TARGETS[row], each.reagents)
    assert min(len(cleared[each]) for each in ("La0.7Sr0.3MnO3", "Y2O3:Eu", "Ce0.9Gd0.1O1.95", "LiFePO4")) >= 2
    assert cleared["CuFeS2"] == cleared["LaTiO2N"] == cleared["Tl2Ba2CuO6"] == []


def test_no_suggested_route_has_a_danger_in_any_of_its_steps(predictor):
    results = predictor.predict_many(TARGETS, top=10, grams=2)
    results += predictor.predict_series("Li1-xFePO4 (x = 0, 0.1, 0.2)", top=10, grams=2)
    for result in results:
        first_steps = [first for step in result.two_step for first in step.made_from.values()]
        for route in (*result.routes, *result.two_step, *first_steps):
            assert not dangers(route.objections), (result.target, route.precursors)


@pytest.mark.parametrize("options", [{}, {"excess": "auto"}, {"additives": {"LiF": 0.02}}])
def test_weigh_gives_a_suggested_set_the_same_objections_and_steps(predictor, options):
    compared = 0
    for result in predictor.predict_many(TARGETS, top=3, grams=2, **options):
        for route in (*result.routes, *result.two_step):
            if route.sheet is None or route.firing.weighing.hydrates_to_dry:
                continue
            labels = [
                f"{line.form} (anhydrous)" if line.form == line.reagent else line.form for line in route.sheet.lines
            ]
            sheet = predictor.weigh(result.target, labels[: len(route.reagents)], 2, **options)
            assert (sheet.objections, sheet.procedure) == (route.objections, route.procedure), route.precursors
            compared += 1
    assert compared > 80


def test_weigh_ranking_and_runs_agree_on_what_is_unsafe(predictor, sets):
    for target, reagents in sets[:120]:
        names = [one.name for one in reagents]
        try:
            found = dangers(predictor.weigh(target.text, [f"{name} (anhydrous)" for name in names], 1).objections)
        except InputError:  # its amounts are open, or it is sold only in water
            continue
        [ranked] = predictor.predict_many([target.text], stock=names, require=names)
        assert not (found and ranked.routes), (target.text, names)
        [told] = predictor.predict_many([target.text], top=1, runs=[{"target": target.text, "precursors": names}])
        is_offered = [route.precursors for route in told.routes] == [tuple(names)]
        assert is_offered == (not any(objection.is_unsafe for objection in found)), (target.text, names)


def test_a_run_is_followed_only_as_far_as_it_is_safe(predictor):
    generator = random.Random(2)
    for result in predictor.predict_many(TARGETS, top=1):
        for route in result.routes:
            run = {"target": result.target, "precursors": route.precursors, "outcome": "pure"}
            run |= {"temperature_c": generator.randrange(600, 1300), "atmosphere": generator.choice(list(Atmosphere))}
            first = predictor.predict(result.target, top=1, runs=[run]).routes[0]
            assert first.precursors == route.precursors
            assert not dangers(first.objections), run


def test_advice_agrees_with_its_steps(predictor):
    generator, advised = random.Random(3), 0
    for result in predictor.predict_many(TARGETS, top=1, details=True):
        [route] = result.routes
        phases = [*route.precursors, *route.energetics.impurities, *parse_target(result.target).amounts, "melted"]
        fired_c, atmosphere = generator.randrange(500, 1400, 50), generator.choice(list(Atmosphere))
        found = generator.sample(phases, 2)
        for each in predictor.troubleshoot(
            result.target, route.precursors, found, temperature_c=fired_c, atmosphere=atmosphere
        ):
            assert not dangers(each.route.objections)
            if each.change == "route" or not each.route.procedure:
                continue
            firing, steps, advised = each.route.temperature, each.route.procedure, advised + 1
            if firing.hottest_c != fired_c:
                assert f" at {firing.hottest_c:g} °C." in each.reason
                assert firing.hottest_c in [step.temperature_c for step in steps]
            if "Fire and cool " in each.reason:
                assert f" {firing.gas}." in each.reason
                assert firing.gas in [step.gas for step in steps]
            assert ("Fire it in a sealed tube" in each.reason) <= ("seal" in [step.action for step in steps])
            assert ("powder bed" in each.reason) == any("powder bed" in step.text for step in steps)
            if each.change == "excess" and each.route.sheet:
                assert any(line.excess for line in each.route.sheet.lines)
    assert advised > 60


def run_of(target, precursors, **conditions):
    return {"runs": [{"target": target, "precursors": precursors.split(), "outcome": "pure", **conditions}]}


def test_a_dangerous_set_is_not_offered_although_it_worked(predictor):
    result = predictor.predict("KPO3", grams=1, **run_of("KPO3", "KNO3 P"))
    assert ("KNO3", "P") not in [route.precursors for route in result.routes]
    assert "KNO3 + P" in result.notes[0]


@pytest.mark.parametrize(("target", "precursors"), [("HgBa2CuO4", "BaO CuO HgO"), ("Cd2Os2O7", "CdO OsO2")])
def test_a_toxic_oxide_is_sealed_although_a_run_was_in_air(predictor, target, precursors):
    route = predictor.predict(target, **run_of(target, precursors, temperature_c=800, atmosphere="air")).routes[0]
    assert route.precursors == tuple(precursors.split())
    assert (route.temperature.atmosphere, route.temperature.hottest_c) == ("sealed", 800)


def test_a_run_does_not_take_silica_over_its_limit(predictor):
    route = predictor.predict("KFeS2", **run_of("KFeS2", "Fe K2S S", temperature_c=1140, atmosphere="sealed")).routes[0]
    assert max(step.temperature_c or 0 for step in route.procedure) == 900


def test_a_run_outranks_an_estimate_that_it_cannot_work(predictor):
    route = predictor.predict("LaTiO3", **run_of("LaTiO3", "La2O3 TiO2", temperature_c=1600)).routes[0]
    assert (route.precursors, verdicts(route.objections)) == (("La2O3", "TiO2"), [("spare-oxygen", "note")])
    assert route.procedure


def test_too_much_oxygen_is_never_answered_with_more(predictor):
    precursors = ["Li2CO3", "FeC2O4", "NH4H2PO4"]
    advice = predictor.troubleshoot("LiFePO4", precursors, ["Li3Fe2(PO4)3"], temperature_c=700, atmosphere="5% H2")
    assert advice[0].change == "atmosphere"
    assert {each.route.temperature.gas for each in advice if each.change != "route"} == {"5% H2 in Ar"}


def test_advice_keeps_the_ammonia_that_an_oxynitride_is_made_from(predictor):
    advice = predictor.troubleshoot("LaTiO2N", ["La2O3", "TiO2"], ["TiN"], temperature_c=1000)
    assert advice[0].change == "temperature"
    assert {each.route.temperature.gas for each in advice if each.change != "route"} == {"NH3"}
    assert not any("H2" in each.reason for each in advice if each.change != "route")


@pytest.mark.parametrize(
    ("target", "precursors", "wish", "rule", "severity"),
    [
        ("LaTiO2N", "La2O3 TiO2", Wish(atmosphere=Atmosphere.INERT), "reactant-gas-missing", "danger"),
        ("LiFePO4", "Li3PO4 Fe3(PO4)2", Wish(atmosphere=Atmosphere.AIR), "target-oxidises", "danger"),
        ("BaTiO3", "BaCO3 TiO2", Wish(atmosphere=Atmosphere.SEALED), "gas-in-tube", "danger"),
        ("LiCoO2", "Li2CO3 Co", Wish(atmosphere=Atmosphere.INERT), "short-of-oxygen", "danger"),
        ("LaVO3", "La2O3 V2O5", Wish(atmosphere=Atmosphere.INERT), "spare-oxygen", "danger"),
        ("Al2S3", "Al S", Wish(atmosphere=Atmosphere.AIR, has_worked=True), "charge-burns", "danger"),
        ("CdTiO3", "CdO TiO2", Wish(atmosphere=Atmosphere.REDUCING), "reduced-to-toxic-vapour", "danger"),
        ("CdTe", "Cd Te", Wish(atmosphere=Atmosphere.INERT, has_worked=True), "toxic-reagent-boils", "danger"),
        ("MgH2", "Mg", Wish(1300, has_worked=True), "vessel-too-hot", "danger"),
        ("ZnS", "Zn S", Wish(1200), "vessel-too-hot", "danger"),
        ("SrFeO2", "SrCO3 Fe2O3", Wish(900), "hydride-tube-too-hot", "danger"),
        ("BaTiO3", "BaCO3 TiO2", Wish(atmosphere=Atmosphere.REDUCING), "unusual-atmosphere", "caution"),
        ("Na2MoO4", "Na2CO3 MoO3", Wish(900), "above-maximum-temperature", "caution"),
    ],
)
def test_a_wish_is_followed_and_then_objected_to(target, precursors, wish, rule, severity):
    profile = profile_of(parse_target(target), by_name(map(reagent, precursors.split())))
    assert verdicts(check(profile, choose(profile, wish=wish)))[0] == (rule, severity)


def test_a_route_is_frozen(predictor):
    with pytest.raises(FrozenInstanceError):
        predictor.predict("BaTiO3").routes[0].probability = 1


def test_every_rule_has_an_id_of_its_own_a_summary_and_a_test():
    rules = (*RULES, *CAUTIONS)
    tests = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parent.glob("test_*.py"))
    assert len({rule.id for rule in rules}) == len(rules)
    assert [rule.id for rule in rules if not rule.summary or rule.id not in tests] == []
