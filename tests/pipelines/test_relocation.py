import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from precursa import InputError, Predictor
from precursa.pipelines import registry
from precursa.pipelines.listing import model_rows
from precursa.pipelines.tracking import connected, tracked_run

pytestmark = pytest.mark.ray

CHAMPION = "models:/precursa@champion"

# Everything that a user does with a registry, in a process that notes each path below the original that it opens.
USE_OF_A_COPY = """
import pathlib, sys
original, bundle = sys.argv[1:]
touched = []
sys.addaudithook(lambda event, given: touched.extend(
    f"{event} {each}" for each in given[:2] if isinstance(each, (str, pathlib.Path)) and original in str(each)
) if event == "open" or event.startswith(("os.", "shutil.", "sqlite3.")) else None)

import mlflow
from precursa import Predictor
from precursa.pipelines import registry
from precursa.pipelines.listing import model_rows
from precursa.pipelines.tracking import tracked_run

assert "cannot be read" not in str(list(model_rows()))
assert Predictor.load("models:/precursa@champion").predict("BaTiO3").routes
with tracked_run("new"):
    mlflow.log_text("new", "note.txt")
    assert registry.register(pathlib.Path(bundle)) == "3"
assert [registry.promote(version) for version in ("3", "1")] == ["3", "1"]
assert not touched, touched
"""


@pytest.fixture
def original(tmp_path):
    """A home that release 0.1.0 wrote: two versions of the format-1 bundle, the second promoted."""
    home = tmp_path / "the first_home 100%"
    home.mkdir()
    dump = Path(__file__).with_name("registry_1.sql").read_text().replace("file:///HOME", home.as_uri())
    with closing(sqlite3.connect(home / "mlflow.db")) as database:
        database.executescript(dump)
        for (model,) in database.execute("SELECT model_id FROM logged_models"):
            stored = home / "artifacts" / "models" / model / "artifacts" / "artifacts" / "bundle"
            shutil.copytree(Path(__file__).parents[1] / "model" / "format_1" / "bundle", stored)
    return home


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def dumped(home):
    with closing(sqlite3.connect(home / "mlflow.db")) as database:
        return "\n".join(database.iterdump())


def test_a_copy_neither_reads_nor_writes_the_original(original, tiny_bundle, tmp_path, monkeypatch):
    copy = shutil.copytree(original, tmp_path / "copy")
    before = contents(original)
    monkeypatch.setenv("PRECURSA_HOME", str(copy))
    subprocess.run([sys.executable, "-c", USE_OF_A_COPY, original, tiny_bundle], check=True)
    assert contents(original) == before
    assert original.as_uri() not in dumped(copy)
    assert len(list((copy / "artifacts").rglob("bundle/weights.safetensors"))) == 3
    assert len(list((copy / "artifacts").rglob("note.txt"))) == 1


@pytest.mark.parametrize(
    "name",
    ["moved", "the first_home 100% again", "the first", "Müller's #2/実験", "artifacts/artifacts"],
)
def test_a_moved_home_keeps_its_versions_and_takes_new_ones(original, name, tiny_bundle, tmp_path, monkeypatch):
    moved = tmp_path / name
    moved.parent.mkdir(exist_ok=True)
    original.rename(moved)
    monkeypatch.setenv("PRECURSA_HOME", str(moved))
    assert [row[:2] for row in model_rows()] == [("2", "champion"), ("1", "previous"), ("bundled", "")]
    assert registry.promote("previous") == "1"
    assert registry.promote(registry.register(tiny_bundle)) == "3"
    assert len(list((moved / "artifacts").rglob("bundle/weights.safetensors"))) == 3
    assert list(tmp_path.iterdir()) == [tmp_path / Path(name).parts[0]]


def test_a_home_that_moved_twice_serves_mlflows_own_calls(tiny_bundle, tmp_path, monkeypatch):
    import mlflow

    monkeypatch.setattr(sys, "path", list(sys.path))  # loading puts the model's own copy of the package first
    first, second, third = (tmp_path / name for name in ("first é", "second", "third"))
    monkeypatch.setenv("PRECURSA_HOME", str(first))
    with tracked_run("old") as run_id:
        mlflow.log_text("kept", "note.txt")
        registry.register(tiny_bundle)
    monkeypatch.setenv("PRECURSA_HOME", str(first.rename(second)))
    registry.register(tiny_bundle)
    monkeypatch.setenv("PRECURSA_HOME", str(second.rename(third)))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{third}/mlflow.db")  # as set for MLflow's own commands
    with connected() as client:
        assert mlflow.artifacts.load_text(f"{client.get_run(run_id).info.artifact_uri}/note.txt") == "kept"
        for version in "12":
            model = mlflow.pyfunc.load_model(registry.version_uri(version))
            assert model.predict(pd.DataFrame({"target": ["BaTiO3"]}))[0]["routes"]
    assert list(tmp_path.iterdir()) == [third]


def test_a_copy_without_its_artifacts_says_where_they_belong(original, tmp_path, monkeypatch):
    copy = shutil.copytree(original, tmp_path / "copy", ignore=shutil.ignore_patterns("artifacts"))
    monkeypatch.setenv("PRECURSA_HOME", str(copy))
    with pytest.raises(InputError, match=f"{copy}/artifacts"):
        Predictor.load(CHAMPION)
    shutil.copytree(original / "artifacts", copy / "artifacts", dirs_exist_ok=True)
    assert Predictor.load(CHAMPION).predict("BaTiO3").routes


@pytest.mark.parametrize("through", ["MLFLOW_TRACKING_URI", "a link to the database", "a link to the home"])
def test_a_store_that_did_not_move_is_left_as_it_is(original, through, tmp_path, monkeypatch):
    other = tmp_path / "other"
    monkeypatch.setenv("PRECURSA_HOME", str(other))
    if through == "MLFLOW_TRACKING_URI":
        monkeypatch.setenv(through, f"sqlite:///{original}/mlflow.db")
    elif through == "a link to the database":
        other.mkdir()
        (other / "mlflow.db").symlink_to(original / "mlflow.db")
    else:
        other.symlink_to(original)
    before = dumped(original)
    assert Predictor.load(CHAMPION).predict("BaTiO3").routes
    assert dumped(original) == before


@pytest.mark.parametrize("name", ["what?", "my%20home"])
def test_a_name_that_mlflow_would_misread_is_refused_and_not_taken_for_an_empty_store(original, name, monkeypatch):
    moved = original.rename(original.with_name(name))
    monkeypatch.setenv("PRECURSA_HOME", str(moved))
    with pytest.raises(InputError, match="rename that folder"):
        list(model_rows())
    assert list(moved.parent.iterdir()) == [moved]
