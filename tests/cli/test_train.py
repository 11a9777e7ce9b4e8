import re
from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import Mock

import pytest
from typer.testing import CliRunner

from precursa import Predictor
from precursa.chemistry.reagents.identity import reagent
from precursa.cli.main import app
from precursa.cli.train import chosen_config
from precursa.corpus.store import write_recipes
from precursa.errors import InputError
from precursa.model.bundle import BUNDLED, Bundle
from precursa.pipelines import registry
from precursa.pipelines import train as pipeline
from precursa.pipelines.tracking import connected
from precursa.training import finetune, loop


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False).output


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PRECURSA_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def in_process(cluster, monkeypatch):
    """Ray Train takes longer to start than these models take to train, and has tests of its own."""
    monkeypatch.setattr(pipeline, "train_network", lambda problem, config, *_: loop.train(problem, config))


def test_set_wins_over_the_file_and_the_file_over_the_preset(folder):
    (folder / "mine.yaml").write_text("epochs: 3\r\nlearning_rate: 1e-4\r\n", encoding="utf-8-sig")
    config = chosen_config("paper", folder / "mine.yaml", ["epochs = 2", "vocabulary_size=none"])
    assert (config.epochs, config.learning_rate, config.vocabulary_size, config.width) == (2, 1e-4, None, 512)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--preset", "huge"], "the presets are default"),
        (["--preset", "tiny", "--base", "bundled"], "one or the other"),
        (["--base", "nowhere"], "not a model bundle"),
        (["--set", "width=200"], "cannot change width: add `--base none`"),
        (["--set", "epochs"], "NAME=VALUE"),
        (["--set", "epoch=3"], "unknown setting 'epoch'"),
        (["--set", "epochs=many"], "epochs"),
        (["--config", "absent.yaml"], "cannot open absent.yaml"),
        (["--config", "notes/list.yaml"], "name: value"),
        (["--config", "notes/broken.yaml"], "is not YAML"),
        (["--recipes", "absent.csv"], "absent.csv"),
        (["--out", "notes"], "something other than a bundle"),
        (["--out", "notes/list.yaml"], "something other than a bundle"),
        (["--out", "notes/list.yaml/model"], "cannot write to"),
        (["--out", "working_dir_files/upload/model"], "give an absolute path"),
    ],
)
def test_bad_options_are_refused_in_one_line_before_anything_starts(folder, options, cause):
    (folder / "notes").mkdir()
    (folder / "notes" / "list.yaml").write_text("- 1\n")
    (folder / "notes" / "broken.yaml").write_text("epochs: [1\n")
    with pytest.raises(InputError, match=cause) as refusal:
        run("train", "--recipes", "starter", *options)
    assert "\n" not in str(refusal.value)
    assert not (folder / "home" / "mlflow.db").exists()
    assert (folder / "notes" / "list.yaml").read_text() == "- 1\n"


def test_the_starter_recipes_never_stand_in_for_a_missing_corpus(monkeypatch):
    monkeypatch.delenv("PRECURSA_DATA", raising=False)
    with pytest.raises(InputError, match="solid-state_dataset"):
        run("train")


@pytest.mark.ray
def test_a_groups_file_fine_tunes_the_bundled_model(in_process, folder, monkeypatch):
    monkeypatch.setattr(finetune, "_MADE_UP", 200)
    monkeypatch.setattr(finetune, "_RECOMBINED", 200)
    rows = [f"{a}{b}O3,{a}(NO3)2; {b}O2,950,pure" for a in "Ca Sr Ba Mg Pb".split() for b in "Ti Zr Hf Sn Mn".split()]
    rows += ["BaTiO3,BaO2; TiO2,700,failed", "TiS2,TiO2; S,900,pure"]
    (folder / "ours.csv").write_text("\n".join(["target,precursors,temperature_c,outcome", *rows]))
    output = run("train", "--recipes", "ours.csv")
    assert "base and champion (bundled)" in output
    assert "1 of ours.csv, as the run failed: row 27 (BaTiO3)" in output
    assert "not a feasible one for the target: row 28 (TiS2)" in output
    assert output.endswith("models:/precursa/1 as champion\n")
    predictor = Predictor.load("models:/precursa@champion")
    assert len(predictor.bundle.all_recipes()) == len(rows)
    assert reagent("BaO2") not in predictor.predict("BaTiO3").routes[0].reagents
    assert predictor.predict("BaZrO3").routes[0].precursors == ("Ba(NO3)2", "ZrO2")
    assert re.search(r"\n1 +champion .* bundled +ours.csv +\d.*ours-csv-validation-", run("models"))

    assert run("promote", "previous").splitlines()[-2:] == ["champion: the bundled model", "previous: version 1"]
    assert Predictor.load("models:/precursa@champion").predict("BaZrO3").routes[0].precursors == ("BaCO3", "ZrO2")
    assert run("promote", "previous").splitlines()[-2:] == ["champion: version 1", "previous: the bundled model"]

    (folder / "more.csv").write_text("target,precursors\nBaCeO3,Ba(HCOO)2; CeO2")
    assert "base and champion (version 1)" in run("train", "--recipes", "more.csv", "--base", "models:/precursa/1")
    again = Predictor.load("models:/precursa@challenger")
    assert len(again.bundle.all_recipes()) == len(rows) + 1
    assert reagent("Ba(HCOO)2") in again.predict("BaCeO3").routes[0].reagents

    (folder / "later.csv").write_text("target,precursors,temperature_c,outcome\nBaZrO3,Ba(NO3)2; ZrO2,600,failed")
    run("train", "--recipes", "later.csv", "--base", "models:/precursa/2")
    latest = Predictor.load("models:/precursa/3")
    assert len(latest.bundle.all_recipes()) == len(rows) + 2
    assert latest.predict("BaZrO3").routes[0].temperature.hottest_c == 950


@pytest.mark.ray
def test_a_narrow_model_learns_every_row_but_is_champion_only_by_force(in_process, folder, starter):
    output = run("train", "--recipes", "starter", "--preset", "tiny", "--set", "epochs=2", "--out", "model")
    assert "models:/precursa/1 as challenger. It is clearly worse than the champion (bundled)" in output
    assert len(Bundle.load(folder / "model").all_recipes()) == len(starter)
    assert registry.bundle_folder("models:/precursa@champion") == BUNDLED
    with pytest.raises(InputError, match=r"version 1 is clearly worse.*--force"):
        run("promote")
    assert registry.aliases() == {"challenger": "1"}
    assert "champion: version 1" in run("promote", "--force")
    run("promote", "bundled")
    assert "champion: version 1" in run("promote", "1")  # a roll-back is never refused


@pytest.mark.ray
def test_public_rows_without_a_year_and_a_groups_new_ones_are_learnt(in_process, folder, starter):
    years = [2010, 2011, 2015, 2018, None]
    mined = [replace(each, source="kononova", year=years[row % 5]) for row, each in enumerate(starter)]
    write_recipes(mined, folder / "mined.parquet")
    (folder / "ours.csv").write_text("target,precursors,year\nBaCeO3,Ba(HCOO)2; CeO2,2025")
    output = run("train", "--recipes", "mined.parquet", "--recipes", "ours.csv", "--set", "epochs=1", "--out", "model")
    assert "undated recipes train" in output
    bundle = Bundle.load(folder / "model")
    assert {each.year for each in bundle.all_recipes()} == {2010, 2011, 2025, None}
    assert reagent("Ba(HCOO)2") in bundle.vocabulary


@pytest.mark.ray
@pytest.mark.parametrize(("stop", "status"), [(KeyboardInterrupt(), "KILLED"), (OSError(28, "No space"), "FAILED")])
def test_a_run_that_is_stopped_says_so_and_sets_no_alias(in_process, monkeypatch, stop, status):
    monkeypatch.setattr(pipeline, "train_network", Mock(side_effect=stop))
    with pytest.raises(InputError, match="No space") if status == "FAILED" else nullcontext():
        assert run("train", "--recipes", "starter", "--preset", "tiny").endswith("Interrupted\n")
    with connected() as client:
        [stopped] = client.search_runs([client.get_experiment_by_name("precursa").experiment_id])
    assert (stopped.info.status, registry.aliases()) == (status, {})


@pytest.mark.ray
def test_with_a_validation_file_every_recipe_trains(in_process, folder, starter):
    (folder / "held.csv").write_text("target,precursors\nBa0.77Sr0.23TiO3,BaCO3; SrCO3; TiO2\n")
    output = run("train", "--recipes", "starter", "--validation", "held.csv", "--preset", "tiny", "--set", "epochs=1")
    assert f"{len(starter)} recipes train, 1 validate and 0 test" in output
    assert "held.csv, validation" in output


@pytest.mark.ray
def test_a_diverged_model_is_not_registered(in_process, folder):
    with pytest.raises(InputError, match="diverged"):
        run("train", "--recipes", "starter", "--preset", "tiny", "--set", "learning_rate=1e30", "--set", "epochs=1")
    with pytest.raises(InputError, match="the registry has no"):
        run("promote", "1")


@pytest.mark.ray
def test_weights_that_change_after_scoring_are_neither_registered_nor_written(in_process, folder, monkeypatch):
    def overwrite(bundle, *_):
        for array in bundle.weights.values():
            array.fill(0)

    monkeypatch.setattr(pipeline, "_name_unlearnt", overwrite)
    with pytest.raises(InputError, match="does not reproduce its score"):
        run("train", "--recipes", "starter", "--preset", "tiny", "--set", "epochs=1", "--out", "model")
    assert not (folder / "model").exists()
    with pytest.raises(InputError, match="the registry has no"):
        run("promote", "1")


@pytest.mark.ray
def test_distilling_is_sent_to_the_gpu(in_process, sent_to_gpu, monkeypatch):
    monkeypatch.setattr(pipeline, "scaling_for", lambda workers, gpus: pipeline.ScalingConfig(use_gpu=True))
    settings = ["--set", "epochs=1", "--set", "distilling_steps=5"]
    run("train", "--recipes", "starter", "--preset", "tiny", "--gpus", "1", *settings)
    assert sent_to_gpu[-1].config.width == Predictor.load("models:/precursa/1").bundle.config.width == 32
