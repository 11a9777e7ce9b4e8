from dataclasses import replace

import pytest

from precursa import Predictor
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.identity import reagent
from precursa.procedure.check import check, dangers
from precursa.procedure.choose.firing import choose
from precursa.procedure.choose.safeguards import safeguards
from precursa.procedure.choose.vapours import contents_of, molecules_of, pressure_bar, saturated_bar
from precursa.procedure.firing import Care, Sealing, Stage
from precursa.procedure.profile.reagent import reagent_profile
from precursa.procedure.profile.route import Profile
from precursa.procedure.render.changes import changes_in_words
from precursa.procedure.types import Batch, Evidence, Wish


def planned(route, temperature_c, **batch):
    target, *precursors = route.split()
    profile = Profile(parse_target(target), map(reagent, precursors), batch=Batch(**batch))
    evidence = Evidence(hottest_c=(temperature_c,) * 3, time_h=(24, 24, 24))
    return profile, choose(profile, evidence, Wish(temperature_c))


def changed(firing, kind, **values):
    operations = [replace(each, **values) if isinstance(each, kind) else each for each in firing.operations]
    return replace(firing, operations=tuple(operations))


def danger_ids(profile, firing):
    return [objection.rule for objection in dangers(check(profile, firing))]


@pytest.mark.parametrize(
    ("name", "temperature_c", "bar"),
    [("S", 574, 5), ("S", 721, 20), ("Br2", 59, 1), ("I2", 184, 1), ("Hg", 357, 1), ("As", 817, 36), ("P", 590, 43)],
)
def test_saturated_pressures_are_those_of_the_handbooks(name, temperature_c, bar):
    molecules = molecules_of(reagent_profile(reagent(name)))
    assert saturated_bar(molecules, temperature_c) == pytest.approx(bar, rel=0.2)


@pytest.mark.parametrize(
    ("route", "temperature_c", "bar"),
    [
        ("SiP2 Si P", 915, 110),  # 5.55 mmol of P4 for each gram
        ("BAs B As", 935, 59),  # 2.92 mmol of As4
        ("CrI3 Cr I2", 500, 44.6),  # 3.47 mmol of I2
        ("BAs B As", 614, 1),  # saturated
    ],
)
def test_a_vapour_is_an_ideal_gas_until_it_is_saturated(route, temperature_c, bar):
    profile, firing = planned(route, temperature_c)
    contents = contents_of(profile, firing.conditions.gas, {})
    assert pressure_bar(contents, 5, temperature_c) == pytest.approx(bar, rel=0.03)


@pytest.mark.parametrize(
    ("route", "temperature_c", "room_ml_g", "most_g", "cool_end_c"),
    [
        ("SiP2 Si P", 970, 5, 5, 475),
        ("MoS2 Mo S", 955, 5, 5, 625),
        ("BAs B As", 935, 30, 2, None),
        ("CrSBr Cr S Br2", 835, 55, 1, None),
        ("BaFe2As2 Ba Fe As", 930, 15, 1.6, None),
        ("Li6PS5Cl Li2S P2S5 LiCl", 550, 5, 5, None),
        ("BaZrS3 BaS ZrS2", 950, 5, 5, None),
        ("Bi2Te3 Bi Te", 730, 5, 5, None),
        ("CoSb3 Co Sb", 1000, 5, 5, None),
    ],
)
def test_the_size_of_a_tube(route, temperature_c, room_ml_g, most_g, cool_end_c):
    profile, firing = planned(route, temperature_c)
    sealing = firing.sealing
    assert (sealing.room_ml_g, sealing.most_g, sealing.cool_end_c) == (room_ml_g, most_g, cool_end_c)
    assert danger_ids(profile, firing) == []


@pytest.mark.parametrize("route", ["FeS Fe FeS2", "CuFeS2 Cu FeS2", "HgGa2S4 HgS Ga2S3", "CoP CoP3 Co"])
def test_what_a_compound_can_give_back_needs_room(route):
    assert planned(route, 900)[1].sealing.room_ml_g >= 15


@pytest.mark.parametrize("batch", [{"excess": {"S": 0.5}}, {"additives": {"I2": 0.5}}])
def test_an_excess_and_an_additive_need_room(batch):
    plain, with_more = (planned("BaZrS3 BaS Zr S", 800, grams=1, **each)[1] for each in ({}, batch))
    assert with_more.sealing.room_ml_g > plain.sealing.room_ml_g


def test_an_open_ratio_is_sized_for_the_most_of_its_volatile():
    open_ratio, elements = (planned(route, 1000)[1] for route in ("GeSe Ge Se GeSe2", "GeSe Ge Se"))
    assert open_ratio.sealing.room_ml_g == elements.sealing.room_ml_g == 35


def test_a_batch_is_shared_among_tubes():
    assert planned("BAs B As", 935, grams=5)[1].sealing.tubes == 3


def test_a_welded_tube_has_a_smaller_charge_and_no_cool_end():
    sealing = planned("LiP7 Li P", 900)[1].sealing
    assert sealing.vessel.is_welded
    assert (sealing.room_ml_g, sealing.most_g, sealing.cool_end_c) == (80, 0.31, None)


def test_every_stage_above_the_cool_end_keeps_it():
    stages = planned("SiP2 Si P", 970)[1].stages
    assert [(stage.temperature_c, stage.cool_end_c) for stage in stages] == [(400, None), (970, 475), (970, 475)]


def test_a_liquid_is_let_in_from_a_cool_end():
    route = "CrSBr Br2 Cr S"
    first = planned(route, 835)[1].stages[0]
    assert Care.LIQUID_AT_COOL_END in [precaution.care for precaution in first.precautions]


@pytest.mark.parametrize(
    ("route", "kind", "values"),
    [
        ("BAs B As", Sealing, {"room_ml_g": 25}),
        ("BAs B As", Stage, {"temperature_c": 1100}),
        ("CrSBr Cr S Br2", Sealing, {"room_ml_g": 5}),
        ("SiP2 Si P", Stage, {"cool_end_c": None}),
        ("SiP2 Si P", Stage, {"cool_end_c": 550}),
    ],
)
def test_a_tube_that_is_too_small_or_too_hot_is_refused(route, kind, values):
    profile, firing = planned(route, 935)
    assert danger_ids(profile, changed(firing, kind, **values)) == ["tube-pressure"]


@pytest.mark.parametrize("route", ["BAs B As", "TiS3 Ti S", "HgS Hg S", "NiPS3 Ni P S", "Cd3As2 Cd As", "Cu2Se Cu Se"])
@pytest.mark.parametrize("temperature_c", [350, 650, 900, 1150])
def test_a_wished_temperature_gets_a_tube_that_stands_it(route, temperature_c):
    assert "tube-pressure" not in danger_ids(*planned(route, temperature_c))


def test_the_safeguards_are_those_of_the_steps():
    profile, firing = planned("TiS3 Ti S", 640)
    found = safeguards(profile, firing)
    assert found.sealing == firing.sealing
    assert found.is_unsafe_hotter
    assert [(hold.temperature_c, hold.hours) for hold in found.holds] == [(400, firing.stages[0].hours)]


@pytest.mark.parametrize(("target", "precursors", "size"), [("BAs", "B As", "30 mL"), ("SiP2", "Si P", "475 °C")])
def test_a_sheet_gives_the_size_in_its_steps_and_its_cautions(target, precursors, size):
    sheet = Predictor.weigh(target, precursors.split(), 5)
    assert size in next(step.text for step in sheet.procedure if step.action == "seal")
    assert any(size in caution for caution in sheet.cautions)


def test_advice_to_fire_hotter_gives_the_new_size():
    (_, before), (_, after) = planned("BAs B As", 650), planned("BAs B As", 1100)
    assert (before.sealing.room_ml_g, after.sealing.room_ml_g) == (5, 40)
    assert "40 mL" in changes_in_words(before, after)["temperature"]
