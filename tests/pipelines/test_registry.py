import errno
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from importlib.metadata import Distribution
from pathlib import Path
from urllib.parse import unquote

import httpx
import pandas as pd
import pytest
from tenacity import Retrying, stop_after_delay, wait_fixed

from precursa import InputError, Predictor
from precursa.pipelines import promotion, registry
from precursa.pipelines.listing import model_rows
from precursa.pipelines.tracking import connected

pytestmark = pytest.mark.ray

TARGETS = ["BaTiO3", "not a formula", "LiCoO2"]
CHAMPION = "models:/precursa@champion"

KILLED_WHILE_STORING = """
import os, pathlib, signal, sys
from precursa.pipelines import registry
from mlflow.store.artifact.local_artifact_repo import LocalArtifactRepository

def store_one_file_and_die(self, local_dir, artifact_path=None):
    self.log_artifact(os.path.join(local_dir, "MLmodel"))
    os.kill(os.getpid(), signal.SIGKILL)

LocalArtifactRepository.log_artifacts = store_one_file_and_die
registry.register(pathlib.Path(sys.argv[1]))
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PRECURSA_HOME", str(tmp_path / "a home"))
    return tmp_path / "a home"


def expected(bundle, top):
    return [json.loads(result.to_json()) for result in Predictor.load(bundle).predict_many(TARGETS, top=top)]


def test_champion_moves_forwards_and_back(home, tiny_bundle):
    assert [registry.register(tiny_bundle) for _ in range(3)] == ["1", "2", "3"]
    assert registry.aliases() == {"champion": "1", "challenger": "3"}
    assert registry.promote() == registry.resolve_version(CHAMPION) == "3"
    assert registry.aliases() == {"champion": "3", "previous": "1"}
    registry.promote("3")
    assert registry.promote("previous") == "1"
    registry.promote("2")
    assert registry.aliases() == {"champion": "2", "previous": "1"}
    for missing in ("challenger", "4"):
        with pytest.raises(InputError, match=f"the registry has no .*{missing}"):
            registry.promote(missing)


def test_a_registry_of_the_first_release_opens_and_goes_on(home, tiny_bundle):
    """The dump is of a store that release 0.1.0 wrote: two versions of the format-1 bundle, the second promoted."""
    home.mkdir()
    dump = Path(__file__).with_name("registry_1.sql").read_text().replace("file:///HOME", home.as_uri())
    with closing(sqlite3.connect(home / "mlflow.db")) as database:
        database.executescript(dump)
        for (location,) in database.execute("SELECT artifact_location FROM logged_models"):
            stored = Path(unquote(location.removeprefix("file://")), "artifacts", "bundle")
            shutil.copytree(Path(__file__).parents[1] / "model" / "format_1" / "bundle", stored)
    assert [row[:2] for row in model_rows()] == [("2", "champion"), ("1", "previous"), ("bundled", "")]
    assert Predictor.load(CHAMPION).predict("BaTiO3").routes[0].precedents
    promotion.promote("previous", say=print)
    assert registry.register(tiny_bundle) == "3"
    assert registry.aliases() == {"champion": "1", "previous": "2", "challenger": "3"}


def test_registering_needs_no_installed_metadata_of_precursa(home, tiny_bundle, monkeypatch):
    find = Distribution.from_name
    monkeypatch.setattr(Distribution, "from_name", lambda name: find("absent" if name == "precursa" else name))
    registry.register(tiny_bundle)
    [requirements] = home.rglob("requirements.txt")
    names = {line.partition("==")[0] for line in requirements.read_text().split()}
    assert names >= {"torch", "matminer", "safetensors"}
    assert "precursa" not in names


def test_reading_an_empty_home_creates_nothing(home):
    with pytest.raises(InputError, match="precursa train"):
        registry.bundle_folder(CHAMPION)
    with pytest.raises(InputError, match="not a model URI"):
        registry.bundle_folder("models:/precursa")
    assert not home.exists()


def test_a_damaged_database_is_named_and_left_as_it_is(home):
    home.mkdir()
    (home / "mlflow.db").write_text("not what it was")
    with pytest.raises(InputError, match=r"mlflow\.db.*not a database"):
        registry.promote()
    assert (home / "mlflow.db").read_text() == "not what it was"


def test_a_damaged_version_is_refused_by_name_and_not_promoted(home, tiny_bundle):
    registry.register(tiny_bundle)
    before = set(home.rglob("bundle/weights.safetensors"))
    registry.register(tiny_bundle)
    [weights] = set(home.rglob("bundle/weights.safetensors")) - before
    whole = weights.read_bytes()
    weights.write_bytes(whole[:100])
    with pytest.raises(InputError, match=r"weights\.safetensors"):
        registry.promote()
    assert registry.resolve_version(CHAMPION) == "1"
    weights.write_bytes(whole)
    assert registry.promote() == "2"


def test_a_disk_that_fills_while_a_model_is_stored_gives_one_line_and_no_version(home, tiny_bundle, monkeypatch):
    def fill(source, destination, **_):
        Path(destination).write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    def copy(source, destination, real=shutil.copyfile, **options):
        return (fill if home in Path(destination).parents else real)(source, destination, **options)

    monkeypatch.setattr(shutil, "copyfile", copy)
    with pytest.raises(InputError, match="No space left on device") as refusal:
        registry.register(tiny_bundle)
    assert len(str(refusal.value).splitlines()) == 1
    assert len(str(refusal.value)) < 300
    with connected() as client:
        [run] = client.search_runs([client.get_experiment_by_name("precursa").experiment_id])
        assert (run.info.status, list(client.search_model_versions()), registry.aliases()) == ("FAILED", [], {})
    assert not [path for path in (home / "artifacts").rglob("*") if path.is_file()]


def test_a_process_killed_while_storing_a_model_registers_nothing(home, tiny_bundle):
    registry.register(tiny_bundle)
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_STORING, tiny_bundle], check=False)
    assert killed.returncode == -signal.SIGKILL
    with connected() as client:
        assert len(client.search_model_versions()) == 1
    assert registry.aliases() == {"champion": "1"}
    assert registry.register(tiny_bundle) == "2"


def test_the_pyfunc_answers_as_the_predictor_does_and_holds_no_pickle(home, tiny_bundle, monkeypatch):
    import mlflow

    monkeypatch.setattr(sys, "path", list(sys.path))  # loading puts the model's own copy of the package first
    registry.register(tiny_bundle)
    model = mlflow.pyfunc.load_model(CHAMPION)
    assert model.metadata.signature.inputs.input_names() == ["target"]
    answers = model.predict(pd.DataFrame({"target": TARGETS}), params={"top": 2})
    assert answers == expected(tiny_bundle, 2) == expected(CHAMPION, 2)
    assert answers[0]["routes"]
    assert answers[1]["error"]
    assert not [path for path in home.rglob("*") if path.suffix in (".pkl", ".pickle")]


@contextmanager
def mlflow_listening(*arguments, **variables):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    scripts = Path(sys.executable).parent
    environment = {**os.environ, "PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}", **variables}
    command = [scripts / "mlflow", *arguments, "--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    with subprocess.Popen(command, env=environment, start_new_session=True) as server:
        try:
            url = f"http://127.0.0.1:{port}"
            Retrying(stop=stop_after_delay(180), wait=wait_fixed(1))(httpx.get, f"{url}/health")
            yield url
        finally:
            os.killpg(server.pid, signal.SIGTERM)


@pytest.mark.manual
def test_mlflow_models_serve_gives_the_same_routes(home, tiny_bundle):
    registry.register(tiny_bundle)
    store = f"sqlite:///{home}/mlflow.db"
    with mlflow_listening(
        "models", "serve", "-m", CHAMPION, "--env-manager", "local", MLFLOW_TRACKING_URI=store
    ) as url:
        body = {"inputs": {"target": TARGETS}, "params": {"top": 3}}
        assert httpx.post(f"{url}/invocations", json=body, timeout=60).json()["predictions"] == expected(tiny_bundle, 3)


@pytest.mark.manual
def test_a_tracking_server_holds_the_models_in_place_of_the_home_folder(home, tiny_bundle, tmp_path, monkeypatch):
    stores = ["--backend-store-uri", f"sqlite:///{tmp_path}/server.db", "--artifacts-destination", tmp_path / "files"]
    with mlflow_listening("server", *stores, MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false") as url:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", url)
        assert [registry.register(tiny_bundle) for _ in range(2)] == ["1", "2"]
        assert registry.promote() == "2"
        assert expected(CHAMPION, 3) == expected(tiny_bundle, 3)
        with pytest.raises(InputError, match="the registry has no"):
            registry.promote("challenger")
    assert not (home / "mlflow.db").exists()
    assert list((tmp_path / "files").rglob("weights.safetensors"))
