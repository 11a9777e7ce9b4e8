"""The wheel, installed away from the checkout and used as a newcomer would."""

import os
import signal
import socket
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx
import pytest
from guides import DOCS, GUIDES, follow
from tenacity import Retrying, stop_after_delay, wait_fixed

pytestmark = pytest.mark.ray


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A new environment that has the wheel, and borrows only the dependencies from this one."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=Path(__file__).parents[1], check=True)
    venv.create(folder / "env")
    [packages] = (folder / "env").glob("lib/*/site-packages")
    python, [wheel] = folder / "env/bin/python", folder.glob("*.whl")
    subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel], check=True)
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    source = subprocess.check_output([python, "-Ic", "import precursa; print(precursa.__file__)"], text=True)
    assert source.startswith(str(packages))
    return folder / "env/bin/precursa"


@pytest.fixture
def newcomer(tmp_path):
    variables = {name: value for name, value in os.environ.items() if name not in ("PRECURSA_DATA", "PYTHONPATH")}
    variables |= {"PRECURSA_HOME": str(tmp_path / "home"), "RAY_ADDRESS": "local"}
    return {"cwd": tmp_path, "env": variables, "text": True}


@pytest.mark.parametrize("guide", GUIDES)
def test_the_guides(installed, newcomer, guide):
    follow(DOCS / guide, installed.parent, newcomer["cwd"], newcomer["env"])


def test_serve_with_its_page(installed, newcomer):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with (
        subprocess.Popen([installed, "serve", "--port", str(port)], **newcomer) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as http,
    ):
        try:
            Retrying(stop=stop_after_delay(180), wait=wait_fixed(0.5))(lambda: http.get("/healthz").raise_for_status())
            assert [http.get(path).status_code for path in ("/", "/docs", "/static/page.js")] == [200] * 3
            [result] = http.post("/v1/predict", json={"targets": ["BaTiO3"]}).json()["results"]
            assert result["routes"][0]["precursors"] == ["BaCO3", "TiO2"]
        finally:
            server.send_signal(signal.SIGTERM)
