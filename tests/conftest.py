import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from precursa.corpus.load import load_corpus
from precursa.model.config import PRESETS
from precursa.training.fit import fit

pytest_plugins = ["ray_fixtures", "server_fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    home = tempfile.TemporaryDirectory(prefix="precursa-", ignore_cleanup_errors=True)
    config.add_cleanup(home.cleanup)
    os.environ.update(PRECURSA_HOME=home.name, PRECURSA_OFFLINE="1")
    for name in ("RAY_ADDRESS", "MLFLOW_TRACKING_URI", "MP_API_KEY"):
        os.environ.pop(name, None)


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("PRECURSA_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("PRECURSA_DATA does not name the folder of public data")
    return Path(folder)


@pytest.fixture(scope="session")
def starter():
    return list(load_corpus(["starter"]).recipes)


@pytest.fixture(scope="session")
def tiny_bundle(starter, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny") / "bundle"
    fit(starter, [], PRESETS["tiny"]).save(folder)
    return folder
