import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from precursa.chemistry.parser import parse_target
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.store import read_recipes
from precursa.errors import InputError
from precursa.model.bundle import BUNDLED, Bundle
from precursa.planning.predictor import Predictor
from precursa.planning.ranker import Ranker


@pytest.fixture
def copy(tiny_bundle, tmp_path):
    return shutil.copytree(tiny_bundle, tmp_path / "copy")


def test_a_loaded_bundle_saves_whole_even_over_itself(tiny_bundle, copy, starter):
    Bundle.load(copy).save(copy)
    assert {path.name: path.read_bytes() for path in copy.iterdir()} == {
        path.name: path.read_bytes() for path in tiny_bundle.iterdir()
    }
    assert len(read_recipes(Bundle.load(copy).recipes_path)) == len(starter)
    assert list(copy.parent.iterdir()) == [copy]


@pytest.mark.parametrize("name", ["manifest.json", "weights.safetensors", "library.safetensors", "recipes.parquet"])
def test_a_truncated_or_missing_file_is_refused_by_name(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:-20])
    with pytest.raises(InputError, match=name):
        Bundle.load(copy)
    (copy / name).unlink()
    with pytest.raises(InputError, match=name):
        Bundle.load(copy)


def test_a_later_format_is_refused(copy):
    (copy / "manifest.json").write_text(json.dumps({"format_version": 3}))
    with pytest.raises(InputError, match="format 3"):
        Bundle.load(copy)


def test_saving_replaces_nothing_but_a_bundle(copy):
    (copy / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="other than a bundle"):
        Bundle.load(copy).save(copy)
    assert (copy / "notes.txt").read_text() == "mine"


def test_the_bundled_model_is_small_and_holds_no_recipes():
    bundle = Bundle.load(BUNDLED)
    assert bundle.library is None
    assert bundle.recipes_path is None
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) < 10e6


def test_the_bundled_vocabulary_has_real_reagents_only():
    vocabulary = Bundle.load(BUNDLED).vocabulary
    assert [name for name in ("Ca2O3", "Sr2CO3", "La(NO3)2", "NH4", "HoO") if reagent(name) in vocabulary] == []
    real = ("Pr6O11", "Tb4O7", "Fe3O4", "BaO2", "Fe", "S", "Re", "NbO2", "Sr(OH)2", "RbNO3")
    assert [name for name in real if reagent(name) not in vocabulary] == []


@pytest.mark.parametrize(
    "text",
    ["Gd0.995Sm0.005Al0.995Cr0.005O3", "Ni0.5Zn0.5Fe2O4", "La0.85K0.10MnO3", "Li2Mg2(WO4)3", "Ba0.67Ni0.33MnFeO3"],
)
def test_the_bundled_model_gives_five_feasible_sets_for_the_papers_targets(text):
    target = parse_target(text)
    (sets,) = Ranker(Bundle.load(BUNDLED)).rank([target])
    assert len({frozenset(each.reagents) for each in sets if is_feasible(target, each.reagents)}) == 5


def stored_answers(bundle, text):
    """What the arrays alone give, so that no rule of chemistry can move it."""
    target = parse_target(text)
    [routes] = Ranker(replace(bundle, base=None)).rank([target], top=3, feasible_only=False)
    spans = bundle.conditions.predict([target], [routes[0].reagents]).spans if bundle.conditions else {}
    medians = {name: span[0, 1] for name, span in spans.items()}
    return {" + ".join(sorted(route.precursors)): route.probability for route in routes} | medians


def test_a_bundle_of_format_1_opens_whole_and_gives_the_same_routes():
    """Never retrain these fixtures: they stand for what users have stored."""
    folder = Path(__file__).with_name("format_1")
    predictor = Predictor.load(folder / "bundle")
    assert len(read_recipes(predictor.bundle.recipes_path)) == len(predictor.bundle.library.composition) == 168
    for target, expected in json.loads((folder / "routes.json").read_text()).items():
        routes = predictor.predict(target, top=3).routes
        assert [" + ".join(route.precursors) for route in routes] == list(expected["routes"])
        assert [route.probability for route in routes] == pytest.approx(list(expected["routes"].values()), abs=1e-4)
        assert routes[0].temperature.sintering_c.median == expected["sintering_c"]
        assert [precedent.target for precedent in routes[0].precedents] == expected["precedents"]


def test_a_bundle_of_format_2_opens_whole():
    """It is that of format 1, fine-tuned."""
    folder = Path(__file__).with_name("format_2")
    bundle = Bundle.load(folder / "bundle")
    assert [run.outcome for run in bundle.all_recipes()] == ["pure", "pure", None, "failed", "impure"]
    for target, (own, base) in json.loads((folder / "answers.json").read_text()).items():
        assert stored_answers(bundle, target) == pytest.approx(own, rel=1e-3, abs=1e-4)
        assert stored_answers(bundle.base, target) == pytest.approx(base, rel=1e-3, abs=1e-4)
    assert Predictor(bundle).predict("SrTiO3").routes[0].precedents[0].target == "SrTiO3"


def test_a_narrow_bundle_of_format_2_opens_whole():
    """Its decoder has no attention, as a distilled one's, and its conditions model takes the features of 0.2.0."""
    folder = Path(__file__).with_name("format_2_narrow")
    bundle = Bundle.load(folder / "bundle")
    for target, answers in json.loads((folder / "answers.json").read_text()).items():
        assert stored_answers(bundle, target) == pytest.approx(answers, rel=1e-3, abs=1e-4)
