"""The application on Ray Serve, started as a user starts it."""

import os
import re
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
import pytest
import yaml
from ray.serve.context import _check_cached_client_alive
from tenacity import Retrying, retry_if_exception_type, retry_if_not_result, stop_after_delay, wait_fixed

from precursa.errors import InputError
from precursa.serving import deployment

CONFIGS = Path(__file__).parents[2] / "serve_configs"
# As `sitecustomize`, this gives a replica a model that never comes back from one target.
STICKING = """
import threading

from precursa import Predictor
from precursa.serving import threads


def answer(self, targets, *arguments, usual=Predictor.answer, **options):
    if "stick" in targets:
        threads.STUCK_S = 1
        threading.Event().wait()
    return usual(self, targets, *arguments, **options)


Predictor.answer = answer
"""


def eventually(check):
    again = retry_if_not_result(bool) | retry_if_exception_type(httpx.HTTPError)
    return Retrying(retry=again, stop=stop_after_delay(240), wait=wait_fixed(0.25))(check)


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.fixture
def http(port):
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client:
        yield client


@contextmanager
def started(program, *arguments, **variables):
    command = [Path(sys.executable).with_name(program), *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} if program == "precursa" else {}
    with subprocess.Popen(command, env=os.environ | variables, text=True, start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(90)
            finally:
                process.kill()


def serve_run(name, port, folder, autoscaling=(), **variables):
    """A committed config, on a free port."""
    config = yaml.safe_load((CONFIGS / name).read_text())
    config["http_options"]["port"] = port
    config["applications"][0]["runtime_env"] = {"env_vars": variables}
    for each in config["applications"][0].get("deployments", ()):
        each["autoscaling_config"].update(autoscaling)
    (folder / name).write_text(yaml.safe_dump(config))
    return started("serve", "run", folder / name)


def predict(http):
    return http.post("/v1/predict", json={"targets": ["BaTiO3"]}).raise_for_status().json()


def replicas():
    _check_cached_client_alive()  # forgets the controller of an earlier test
    return deployment.serve_details()["applications"]["precursa"]["deployments"]["Planner"]["replicas"]


def replica_pid():
    [replica] = replicas()
    return replica["pid"]


@pytest.mark.parametrize("name", ["local.yaml", "production.yaml", "proxied.yaml"])
def test_the_configs_stay_on_loopback(name):
    assert yaml.safe_load((CONFIGS / name).read_text())["http_options"]["host"] == "127.0.0.1"


def test_a_busy_port_or_a_bad_model_is_named_before_ray_starts(monkeypatch, port, tmp_path):
    monkeypatch.setattr(deployment, "ray_session", lambda **_: pytest.fail("Ray would have started"))
    with socket.create_server(("127.0.0.1", port)), pytest.raises(InputError, match=f"{port}: address already in use$"):
        deployment.running(None, "127.0.0.1", port).__enter__()
    with pytest.raises(InputError, match="missing"):
        deployment.running(str(tmp_path / "missing"), "127.0.0.1", port).__enter__()


@pytest.mark.ray
def test_precursa_serve_outlives_its_replica_and_stops_on_sigterm(cluster, port, http):
    with started("precursa", "serve", "--port", port, PRECURSA_TOKEN="secret") as server:
        assert f"http://127.0.0.1:{port}" in server.stdout.readline()
        assert http.get("/v1/model").status_code == 401
        http.headers["Authorization"] = "Bearer secret"
        before = predict(http)
        assert before["results"][0]["routes"][0]["precursors"] == ["BaCO3", "TiO2"]

        killed = replica_pid()
        os.kill(killed, signal.SIGKILL)  # with a connection open, which lingers on the port
        assert eventually(lambda: predict(http)) == before
        replacement = psutil.Process(replica_pid())
        assert replacement.pid != killed

        server.terminate()
        assert server.wait(90) == 0
        assert "Traceback" not in server.stderr.read()
    eventually(lambda: not replacement.is_running())


@pytest.mark.ray
def test_production_follows_the_champion_without_failing_a_request(
    cluster, port, http, tiny_bundle, tmp_path, monkeypatch
):
    from precursa.pipelines import registry
    from precursa.pipelines.tracking import connected

    home = tmp_path / "home"
    monkeypatch.setenv("PRECURSA_HOME", str(home))
    registry.register(tiny_bundle)
    registry.register(tiny_bundle)
    whole = set(home.rglob("bundle/weights.safetensors"))
    registry.register(tiny_bundle)
    [weights] = set(home.rglob("bundle/weights.safetensors")) - whole
    weights.write_bytes(weights.read_bytes()[:100])
    answered_by, done = [], threading.Event()

    def keep_asking():
        while not done.wait(0.02):
            answer = predict(http)
            assert answer["results"][0]["routes"]
            answered_by.append(answer["model"].rpartition("/")[2])

    def model():
        return http.get("/v1/model").json()

    with serve_run("production.yaml", port, tmp_path, PRECURSA_HOME=str(home)), ThreadPoolExecutor() as pool:
        eventually(lambda: predict(http))
        clients = [pool.submit(keep_asking) for _ in range(3)]
        try:
            eventually(lambda: "1" in answered_by)
            registry.promote("2")
            eventually(lambda: "2" in answered_by)

            with connected() as client:  # `promote` would refuse it
                client.set_registered_model_alias("precursa", "champion", "3")
            error = eventually(lambda: model()["last_error"])
            assert "version 3" in error
            assert "weights.safetensors" in error
            assert model()["version"] == "2"
            assert predict(http)["model"] == "models:/precursa/2"
            assert 'version="2"} 1.0' in http.get("/metrics").text

            registry.promote("1")
            eventually(lambda: (model()["version"], model()["last_error"]) == ("1", None))
        finally:
            done.set()
        for each in clients:
            each.result()
    assert set(answered_by) == {"1", "2"}


@pytest.mark.ray
def test_production_grows_under_load_moves_open_connections_and_shrinks(
    cluster, port, http, tiny_bundle, tmp_path, monkeypatch
):
    from precursa.pipelines import registry

    monkeypatch.setenv("PRECURSA_HOME", str(tmp_path))
    registry.register(tiny_bundle)
    quick = {"max_replicas": 2, "target_ongoing_requests": 1, "upscale_delay_s": 0, "downscale_delay_s": 3}
    quick |= {"metrics_interval_s": 1, "look_back_period_s": 2}
    answered_by, done = set(), threading.Event()

    def keep_asking():
        with httpx.Client(base_url=http.base_url, headers=http.headers, timeout=60, trust_env=False) as connection:
            while not done.is_set():
                connection.post("/v1/predict", json={"targets": ["BaTiO3"] * 30, "details": True}).raise_for_status()
                answered_by.update(re.findall(r'replica="(\w+)"', connection.get("/metrics").text))

    variables = {"PRECURSA_HOME": str(tmp_path), "PRECURSA_TOKEN": "secret"}
    with serve_run("production.yaml", port, tmp_path, quick, **variables), ThreadPoolExecutor(4) as pool:
        assert eventually(lambda: http.get("/v1/model")).status_code == 401
        http.headers["Authorization"] = "Bearer secret"
        clients = [pool.submit(keep_asking) for _ in range(4)]
        try:
            eventually(lambda: len(answered_by) == 2 or any(each.done() for each in clients))
        finally:
            done.set()
        for each in clients:
            each.result()
        eventually(lambda: len(replicas()) == 1)
        assert eventually(lambda: predict(http))["results"][0]["routes"]


@pytest.mark.ray
def test_serve_replaces_a_replica_whose_model_is_stuck(cluster, port, http, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(STICKING)
    path = os.pathsep.join([str(tmp_path), str(CONFIGS.with_name("platform"))])
    with serve_run("local.yaml", port, tmp_path, PYTHONPATH=path):
        eventually(lambda: predict(http))
        stuck = psutil.Process(replica_pid())
        runs = [{"target": "BaTiO3", "precursors": ["BaO2", "TiO2"]}] * 1000
        http.post("/v1/predict", json={"targets": ["BaTiO3"], "runs": runs}).raise_for_status()
        [worker] = [child for child in stuck.children() if "precursa.serving.worker" in child.cmdline()]
        with pytest.raises(httpx.TransportError):
            http.post("/v1/predict", json={"targets": ["stick"]}, timeout=1)
        eventually(lambda: http.get("/healthz").status_code == 503)
        eventually(lambda: not stuck.is_running())
        assert eventually(lambda: predict(http))["results"][0]["routes"]
        eventually(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


@pytest.mark.ray
def test_the_local_config_serves_the_bundled_model(cluster, port, http, tmp_path):
    with serve_run("local.yaml", port, tmp_path):
        assert eventually(lambda: predict(http))["model"] == "bundled"
        assert "Find routes" in http.get("/").text


@pytest.mark.manual
def test_ctrl_c_stops_a_private_ray_quietly_and_wholly(port, http):
    with started("precursa", "serve", "--port", port, RAY_ADDRESS="local") as server:
        assert f"http://127.0.0.1:{port}" in server.stdout.readline()
        assert predict(http)["model"] == "bundled"
        children = psutil.Process(server.pid).children(recursive=True)
        os.killpg(server.pid, signal.SIGINT)  # as a terminal does
        assert "".join(server.communicate(timeout=90)) == ""
        assert server.returncode == 0
    _, alive = psutil.wait_procs(children, timeout=10)
    assert not [child for child in alive if child.status() != psutil.STATUS_ZOMBIE]
