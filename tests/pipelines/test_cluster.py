import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import ray
import yaml
from ray.autoscaler._private.util import validate_config

from precursa.errors import InputError
from precursa.pipelines.cluster import ray_session

CLUSTER_YAML = Path(__file__).parents[2] / "cluster.yaml"
PORTS_OF_RAY_START = {6379, 8265, 52365}

# Two private sessions in a row: one ends in an error, the other waits for a signal.
SESSIONS = """
import json, os, time
import psutil, ray
from precursa.pipelines.cluster import ray_session

def describe():
    seen = ray.get(ray.remote(lambda: {**os.environ, "files": os.listdir(os.environ["HOME"])}).remote())
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    listening = [c.laddr for p in family for c in p.net_connections() if c.status == "LISTEN"]
    print(json.dumps({"worker": seen, "listening": listening, "pids": [p.pid for p in family[1:]]}), flush=True)

try:
    with ray_session(num_cpus=1):
        describe()
        raise ZeroDivisionError
except ZeroDivisionError:
    pass
with ray_session(num_cpus=1):
    try:
        describe()
        time.sleep(300)
    finally:
        time.sleep(3.5)  # slow cleaning up, which Ray's own handler would cut short
"""


@pytest.fixture
def dead_address():
    """A port that this test holds and nothing listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def still_running(pids):
    processes = [process for process in psutil.process_iter() if process.pid in pids]
    alive = psutil.wait_procs(processes, timeout=0)[1]
    working = [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]
    return psutil.wait_procs(working, timeout=20)[1]


@pytest.mark.ray
def test_a_private_ray_is_quiet_and_stops_on_an_error_and_on_sigterm(tmp_path, dead_address):
    # The address that a killed cluster left behind must not be joined.
    (tmp_path / "ray").mkdir()
    (tmp_path / "ray" / "ray_current_cluster").write_text(dead_address)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("RAY_", "MLFLOW_"))}
    environment = {**inherited, "HOME": str(tmp_path), "XDG_DATA_HOME": "", "RAY_TMPDIR": str(tmp_path)}
    del environment["PRECURSA_HOME"]
    with subprocess.Popen([sys.executable, "-c", SESSIONS], env=environment, stdout=subprocess.PIPE) as driver:
        try:
            failed, terminated = (json.loads(driver.stdout.readline()) for _ in range(2))
            assert not still_running(failed["pids"])
        finally:
            driver.send_signal(signal.SIGTERM)
    assert driver.returncode == signal.SIGTERM
    assert not still_running(terminated["pids"])
    for session in (failed, terminated):
        worker = session["worker"]
        assert {ip.removeprefix("::ffff:") for ip, _ in session["listening"]} == {"127.0.0.1"}
        assert not PORTS_OF_RAY_START & {port for _, port in session["listening"]}
        assert "ray_bootstrap_config.yaml" in worker["files"]
        assert (worker["RAY_USAGE_STATS_ENABLED"], worker["MLFLOW_DISABLE_TELEMETRY"]) == ("0", "true")
        assert Path(worker["PRECURSA_HOME"]).is_relative_to(tmp_path)
        assert not Path(worker["HOME"]).exists()


def test_a_dashboard_address_is_refused_by_name(monkeypatch, dead_address):
    monkeypatch.setattr(ray, "is_initialized", lambda: False)
    monkeypatch.setattr(ray, "shutdown", lambda: None)
    monkeypatch.setenv("RAY_ADDRESS", f"http://{dead_address}")
    with pytest.raises(InputError, match="ray job submit"), ray_session():
        pass


def test_cluster_yaml_is_valid_and_closed_to_the_world():
    config = yaml.safe_load(CLUSTER_YAML.read_text())
    validate_config(config)

    nodes = config["available_node_types"]
    head = nodes.pop(config["head_node_type"])
    [worker] = nodes.values()
    assert "GPU" not in head["resources"]
    assert worker["resources"]["GPU"] == 1
    assert worker["min_workers"] == 0 < worker["max_workers"] <= config["max_workers"]
    assert "install faiss-gpu" in config["worker_setup_commands"][-1]
    assert "PRECURSA_STORAGE=s3://" in config["setup_commands"][-1]

    assert config["auth_mode"] == "token"
    assert all(node["node_config"]["SecurityGroupIds"] for node in (head, worker))
    assert "--dashboard-host=127.0.0.1" in config["head_start_ray_commands"][-1]
    assert "0.0.0.0" not in json.dumps(config)
    for role in ("head", "worker"):
        assert "MLFLOW_TRACKING_URI=" in config[f"{role}_start_ray_commands"][-1]

    commands = [command for key, value in config.items() if key.endswith("_commands") for command in value]
    subprocess.run(["bash", "-n"], input="\n".join(commands), text=True, check=True)
