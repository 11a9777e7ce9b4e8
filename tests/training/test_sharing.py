from dataclasses import replace

import pytest
from typer.testing import CliRunner

from precursa import InputError, Predictor
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.identity import reagent
from precursa.cli.main import app
from precursa.corpus.recipe import Recipe, ordered
from precursa.model.bundle import BUNDLED, Bundle
from precursa.training.pooling import Pooled
from precursa.training.sharing import shareable


def export(*arguments):
    return CliRunner().invoke(app, ["export", *map(str, arguments)], catch_exceptions=False).output


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def exported(cathode_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    replace(cathode_model).save(folder / "model")
    return folder / "shared", export(folder / "model", folder / "shared")


def test_an_export_names_no_file_and_no_private_reagent(exported, cathode_model):
    folder, said = exported
    [private] = cathode_model.vocabulary.keys() - cathode_model.base.vocabulary.keys()
    assert f"Left out, as no public list has them: {private}" in said
    for name, data in contents(folder).items():
        assert not name.endswith(".parquet")
        assert [word for word in ("project-x", "5ec4e7", private.name) if word.encode() in data] == []


def test_an_export_keeps_the_habits_and_says_which(exported):
    folder, said = exported
    first = Predictor.load(folder).predict("Na0.7Mn0.8Ni0.2O2").routes[0]
    assert set(first.reagents) == set(map(reagent, ["CH3COONa", "Mn(CH3COO)2", "Ni(CH3COO)2"]))
    assert first.temperature.hottest_c == pytest.approx(700, abs=50)
    assert all(one.name in said for one in first.reagents)


def test_an_export_recalls_no_single_row(exported):
    shared, base = Predictor.load(exported[0]), Predictor.load()
    assert reagent("FeOOH") not in shared.predict("Na0.67Mn0.5Fe0.5O2").routes[0].reagents
    ours, theirs = (each.predict("Ba2ScTaO6").routes[0] for each in (shared, base))
    assert (ours.precursors, ours.temperature) == (theirs.precursors, theirs.temperature)


def test_an_export_is_the_same_to_the_byte_whatever_the_counts_and_the_single_rows(exported, cathode_model, tmp_path):
    *common, unlike_any = cathode_model.recipes
    assert unlike_any.target.text == "Ba2ScTaO6"
    other = Recipe(parse_target("Bi2WO6"), ordered(map(reagent, ["Bi(NO3)3", "H2WO4"])), temperature_c=640)
    recipes = [replace(recipe, source="other.csv") for recipe in (*common, *common, other)]
    shareable(replace(cathode_model, recipes=recipes)).bundle.save(tmp_path / "other")
    assert contents(tmp_path / "other") == contents(exported[0])


def test_a_private_reagent_is_no_habit_however_often_it_was_used(cathode_model):
    acetate = reagent("Mn(CH3COO)2")
    pooled = Pooled.of(cathode_model.recipes, cathode_model.base.vocabulary.keys() - {acetate})
    route = Recipe(parse_target("NaMnO2"), ordered(map(reagent, ["Na2CO3", "Mn2O3"])))
    assert set(pooled.habits.restyled(route).precursors) == {reagent("CH3COONa"), reagent("Mn2O3")}


def test_too_few_recipes_leave_only_the_base(cathode_model, tmp_path):
    shared = shareable(replace(cathode_model, recipes=cathode_model.recipes[-3:]))
    shared.bundle.save(tmp_path / "shared")
    assert contents(tmp_path / "shared") == contents(BUNDLED)
    assert any("keeps no habits" in note for note in shared.notes)


@pytest.mark.parametrize("is_fine_tuned", [False, True])
def test_a_network_trained_from_nothing_on_private_rows_is_not_exported(tiny_bundle, cathode_model, is_fine_tuned):
    rows = cathode_model.recipes[-1:]
    bundle = replace(Bundle.load(tiny_bundle), recipes=rows)
    shared = shareable(replace(cathode_model, base=bundle, recipes=rows) if is_fine_tuned else bundle)
    assert shared.bundle.vocabulary == Bundle.load(BUNDLED).vocabulary
    assert "bundled model takes the place" in shared.notes[0]


def test_a_public_model_loses_only_the_name_and_scores_of_a_validation_file(tiny_bundle):
    checksums = {"starter": "sha256:1", "validation ours.csv": "sha256:2"}
    bundle = replace(Bundle.load(tiny_bundle), checksums=checksums, metrics={"ours-csv/rows": 7.0})
    shared = shareable(bundle).bundle
    assert (shared.checksums, shared.metrics) == ({"starter": "sha256:1"}, {})
    assert shared.weights is bundle.weights


def test_a_model_that_has_lost_its_recipes_is_refused_unless_it_is_an_export(cathode_model, exported, tmp_path):
    with pytest.raises(InputError, match="--as-trained"):
        shareable(cathode_model.without_recipes())
    export(exported[0], tmp_path / "again")
    assert contents(tmp_path / "again") == contents(exported[0])


def test_an_export_replaces_no_model_unasked(exported, tmp_path):
    export(exported[0], tmp_path / "taken")
    for folder in ("taken", "taken/base"):
        with pytest.raises(InputError, match=r"already holds a model|inside another model"):
            export("bundled", tmp_path / folder)
    with pytest.raises(InputError, match="would change the model itself"):
        export(tmp_path / "taken", tmp_path / "taken", "--overwrite")
    assert contents(tmp_path / "taken") == contents(exported[0])
    export("bundled", tmp_path / "taken", "--overwrite")
    assert contents(tmp_path / "taken") == contents(BUNDLED)
