import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from precursa import InputError, Predictor
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.identity import reagent
from precursa.cli.main import app
from precursa.corpus.recipe_files import read_runs
from precursa.corpus.sources.outside import CURATED
from precursa.corpus.splits import Split
from precursa.model.bundle import BUNDLED, Bundle
from precursa.model.config import PRESETS, tuning_config
from precursa.planning.candidates import Candidate
from precursa.planning.group_model import GroupModel
from precursa.planning.ranker import Ranker
from precursa.training import finetune
from precursa.training.earlier_runs import with_earlier_runs
from precursa.training.finetune import fine_tune
from precursa.training.fit import fit
from precursa.training.habits import Habits

BOTTLES = {"Ba": "Ba(HCOO)2", "Sr": "Sr(NO3)2", "Ca": "Ca(NO3)2"}
HELD_OUT = {"BaHfO3": ("Ba(HCOO)2", "HfO2"), "SrSnO3": ("SnO2", "Sr(NO3)2")}
ELSEWHERE = ["LiCoO2", "Bi2Te3", "Y3Al5O12", "Li6PS5Cl"]


@pytest.fixture(scope="module", autouse=True)
def little_rehearsal():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(finetune, "_MADE_UP", 400)
        patch.setattr(finetune, "_RECOMBINED", 400)
        yield


@pytest.fixture(scope="module")
def group():
    rows = [
        f"{a}{count}{b}O{count + 2},{source}; {b}O2,850,40"
        for a, source in BOTTLES.items()
        for b in ("Ti", "Zr", "Hf", "Sn", "Si")
        for count in (1, 2)
        if f"{a}{b}O3" not in HELD_OUT
    ]
    return read_runs("\n".join(["target,precursors,temperature_c,time_h", *rows]).encode(), name="ours.csv")[0]


@pytest.fixture(scope="module")
def folder(group, tmp_path_factory):
    base, folder = Bundle.load(BUNDLED), tmp_path_factory.mktemp("tuned") / "bundle"
    fine_tune(base, group, tuning_config(base.config)).save(folder)
    return folder


def sets(predictor, targets, **options):
    return [[route.precursors for route in result.routes] for result in predictor.predict_many(targets, **options)]


def export(*arguments):
    return CliRunner().invoke(app, ["export", *map(str, arguments)], catch_exceptions=False).output


@pytest.mark.parametrize("target", HELD_OUT)
def test_the_groups_reagents_and_firing_come_first_and_the_literature_follows(folder, target):
    first, *others = Predictor.load(folder).predict(target).routes
    assert (set(first.reagents), first.unseen) == (set(map(reagent, HELD_OUT[target])), ())
    assert abs(first.temperature.sintering_c.median - 850) < 100
    assert 25 < first.temperature.time_h.median < 60
    published = [each for each in sets(Predictor.load(), [target])[0] if each != first.precursors]
    assert [route.precursors for route in others] == published[:4]
    assert first.probability + sum(route.probability for route in others) <= 1


def test_a_groups_probability_is_not_put_down_to_the_literature(folder):
    shown = CliRunner().invoke(app, ["predict", "BaHfO3", "--model", str(folder)], catch_exceptions=False).output
    assert "how likely your group is to use a set" in " ".join(shown.split())
    assert [Predictor.load(each).describe()["fine_tuned"] for each in (folder, None)] == [True, False]


def test_other_chemistry_is_answered_as_before(folder):
    assert sets(Predictor.load(folder), ELSEWHERE) == sets(Predictor.load(), ELSEWHERE)


def test_far_from_the_groups_chemistry_its_route_is_only_a_runner_up_and_the_firing_is_the_bases(folder):
    tuned, base = (Predictor.load(each).predict("BaFe12O19").routes for each in (folder, None))
    assert (tuned[0].precursors, tuned[0].temperature) == (base[0].precursors, base[0].temperature)
    assert any(reagent(BOTTLES["Ba"]) in route.reagents for route in tuned[1:])
    assert sum(route.probability for route in tuned) <= 1


def test_a_few_uses_lead_only_in_a_group_that_keeps_to_its_bottles(folder):
    bundle = Bundle.load(folder)

    def first(**uses):
        vocabulary = Counter(bundle.base.vocabulary) + Counter({reagent(name): n for name, n in uses.items()})
        own, usual = ([Candidate((reagent(name), reagent("TiO2")), 0.8)] for name in ("BaO2", "BaCO3"))
        families = replace(bundle.families, habits=frozenset(map(reagent, uses)))
        model = GroupModel(replace(bundle, vocabulary=vocabulary, families=families), bundle.base)
        change = model.change(parse_target("BaTiO3"), own, usual)
        return change.before(usual, allows=bool)[0].reagents[0].name

    assert first(BaO2=3, SrCO3=20) == "BaO2"
    assert first(BaO2=3, SrCO3=10, SrO=10) == "BaCO3"


@pytest.mark.parametrize(("target", "reagents"), [("BaTiO4", "BaO2; TiO2"), ("LiFePO4", "Li2CO3; Fe2O3; P2O5")])
def test_what_a_group_has_made_comes_first_whatever_the_checks_expect(folder, target, reagents):
    [run] = runs = read_runs(f"target,precursors,temperature_c\n{target},{reagents},610".encode(), name="ours.csv")[0]
    bundle = Bundle.load(folder)
    assert tuple(sorted(reagents.split("; "))) not in sets(Predictor(bundle), [target])[0]
    for result in (
        Predictor(replace(bundle, recipes=runs)).predict(target),
        Predictor(bundle).predict(target, runs=runs),
    ):
        assert (set(result.routes[0].reagents), result.routes[0].temperature.hottest_c) == (set(run.precursors), 610)


def test_published_tables_are_not_a_groups_own(group):
    assert [replace(group[0], source=name).own for name in ("ours.csv", *CURATED)] == [True, False, False, False]


def test_limits_bind_the_groups_route_too_and_change_no_probability(folder):
    predictor = Predictor.load(folder)
    first, second, *_ = predictor.predict("SrSnO3").routes
    for limit in ({"exclude": ["Sr(NO3)2"]}, {"failed": [first.precursors]}, {"stock": second.precursors}):
        best = predictor.predict("SrSnO3", **limit).routes[0]
        assert (best.precursors, best.probability) == (second.precursors, pytest.approx(second.probability, abs=1e-4))
        assert best.share > best.probability


def test_familiarity_adds_the_group_to_the_base(folder, group):
    tuned, target = Bundle.load(folder), group[0].target
    assert np.all(tuned.familiarity.papers >= tuned.base.familiarity.papers)
    assert tuned.familiarity.support(target) > tuned.base.familiarity.support(target)


def test_two_uses_are_a_habit_only_in_a_group_that_keeps_to_its_bottles(group):
    def runs(*rows):
        return read_runs("\n".join(["target,precursors", *rows]).encode())[0]

    [route], twice = runs("NiAl2O4,NiO; Al2O3"), runs("NiTiO3,NiCO3; TiO2", "NiWO4,NiCO3; WO3")
    mixed = runs(*(f"BaMnO3,{a}; {b}" for a in ("BaO", "BaO2", "BaCO3") for b in ("MnO", "MnO2", "MnCO3")))
    assert reagent("NiCO3") in Habits([*group, *twice], lambda *_: True).restyled(route).precursors
    assert Habits([*mixed, *twice], lambda *_: True).restyled(route) == route


def test_a_fine_tuned_model_hands_on_its_runs_and_keeps_its_base(folder, group):
    start = Bundle.load(folder)
    split = with_earlier_runs(Split([], [], [], setbacks=[replace(group[0], outcome="failed")]), start)
    assert (split.train, len(split.setbacks)) == (group, 1)
    again = fine_tune(start, split.train, replace(start.config, epochs=1))
    assert again.base.base is None
    assert sets(Predictor(again), HELD_OUT, top=1) == sets(Predictor(start), HELD_OUT, top=1)


@pytest.fixture(scope="module")
def paper(starter):
    return fit(starter, [], replace(PRESETS["paper-narrow"], width=32, feedforward=64, epochs=2), conditions=False)


def test_a_bundle_of_format_1_or_of_the_paper_design_can_be_the_base(group, paper):
    for base in (Bundle.load(Path(__file__).parents[1] / "model" / "format_1" / "bundle"), paper):
        tuned = Predictor(fine_tune(base, group, replace(tuning_config(base.config), learning_rate=5e-3)))
        assert set(tuned.predict("BaTiO3").routes[0].reagents) == set(group[0].precursors)


def test_an_export_keeps_the_networks_or_the_recipes_if_asked(folder, tmp_path):
    assert "is not private" in export(folder, tmp_path / "networks", "--as-trained")
    assert not list(tmp_path.rglob("*.parquet"))
    assert sets(Predictor.load(tmp_path / "networks"), HELD_OUT) == sets(Predictor.load(folder), HELD_OUT)
    export(folder, tmp_path / "whole", "--with-recipes")
    assert Bundle.load(tmp_path / "whole").all_recipes() == Bundle.load(folder).all_recipes() != []


def test_fine_tuning_a_model_without_recipes_keeps_its_families(folder):
    start = Bundle.load(folder).without_recipes()
    runs = read_runs(b"target,precursors\nLiCoO2,LiOH; Co3O4", name="more.csv")[0]
    again = fine_tune(start, runs, replace(start.config, epochs=1))
    assert [again.families.includes(parse_target(each)) for each in ("BaHfO3", "LiCoO2", "ZnO")] == [True, True, False]


def test_a_model_that_was_stored_without_families_keeps_its_reach(folder):
    bundle, target = Bundle.load(folder), parse_target("BaTi9O19")
    assert not GroupModel(bundle, bundle.base).is_near(target)
    assert GroupModel(replace(bundle, families=None), bundle.base).is_near(target)


def test_the_paper_design_answers_without_its_recipes(paper, tmp_path):
    paper.save(tmp_path / "whole")
    assert "ranks less well" in export(tmp_path / "whole", tmp_path / "shared")
    assert {path.name for path in (tmp_path / "shared").iterdir()} == {"manifest.json", "weights.safetensors"}
    assert Predictor.load(tmp_path / "shared").predict("BaTiO3").routes


@pytest.mark.parametrize("name", ["manifest.json", "weights.safetensors"])
def test_a_damaged_base_is_refused_by_name(folder, tmp_path, name):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / "base" / name).write_text("{}")
    with pytest.raises(InputError, match=f"base/{name}"):
        Bundle.load(copy)


def test_a_route_that_the_network_cannot_write_is_not_rehearsed(monkeypatch):
    base = Bundle.load(BUNDLED)
    runs, _ = read_runs(b"target,precursors\nBaTiO3,BaCO3; TiO2\n")
    config, halide = tuning_config(base.config), parse_target("KHgF3")
    assert reagent("HgF2") in finetune.first_routes(Ranker(base), [halide])[0].precursors
    assert reagent("HgF2") not in base.vocabulary
    monkeypatch.setattr(finetune, "made_up_targets", lambda *_: [halide])
    labels = finetune.prepare_tuning(base, runs, [], config).arrays.train["labels"]
    assert (np.count_nonzero(labels, axis=1) == 2).all()
