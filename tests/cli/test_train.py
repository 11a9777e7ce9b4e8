import pytest
from typer.testing import CliRunner

from precursa.cli.main import app
from precursa.cli.train import chosen_config
from precursa.corpus.store import read_recipes
from precursa.errors import InputError
from precursa.model.bundle import Bundle
from precursa.pipelines import train as pipeline
from precursa.training import loop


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
def test_a_final_fit_learns_every_row_and_keeps_the_held_out_scores(in_process, folder, starter):
    quick = ["train", "--recipes", "starter", "--preset", "tiny", "--set", "epochs=2", "--out", "model"]
    assert "models:/precursa/1 as champion" in run(*quick)
    held_out = Bundle.load(folder / "model")
    assert len(read_recipes(held_out.recipes_path)) < len(starter)

    assert "models:/precursa/2 as challenger" in run(*quick, "--final")
    final = Bundle.load(folder / "model")
    assert len(read_recipes(final.recipes_path)) == len(starter)
    assert final.metrics == held_out.metrics | {"final_fit_rows": len(starter)}
    assert final.calibration == held_out.calibration

    assert run("promote").splitlines() == ["champion: version 2", "previous: version 1"]
    assert run("promote", "previous").splitlines() == ["champion: version 1", "previous: version 2"]


@pytest.mark.ray
def test_with_a_validation_file_every_recipe_trains(in_process, folder, starter):
    (folder / "held.csv").write_text("target,precursors\nBa0.77Sr0.23TiO3,BaCO3; SrCO3; TiO2\n")
    output = run("train", "--recipes", "starter", "--validation", "held.csv", "--preset", "tiny", "--set", "epochs=1")
    assert f"{len(starter)} recipes train, 1 validate and 0 test" in output
    assert "validation, 1 rows" in output


@pytest.mark.ray
def test_a_diverged_model_is_not_registered(in_process, folder):
    with pytest.raises(InputError, match="diverged"):
        run("train", "--recipes", "starter", "--preset", "tiny", "--set", "learning_rate=1e30", "--set", "epochs=1")
    with pytest.raises(InputError, match="the registry has no"):
        run("promote", "1")
