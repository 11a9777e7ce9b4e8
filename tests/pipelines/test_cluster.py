import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
import ray
import yaml
from ray.autoscaler._private.util import validate_config

from precursa.errors import InputError
from precursa.pipelines import cluster as cluster_module
from precursa.pipelines.cluster import ray_session

CLUSTER_YAML = Path(__file__).parents[2] / "cluster.yaml"
PORTS_OF_RAY_START = {6379, 8265, 52365}

# Two private sessions in a row: one ends in an error, the other waits for a signal.
SESSIONS = """
import json, os, time
import psutil, ray
from precursa.pipelines.cluster import ray_session

def describe():
    seen = ray.get(ray.remote(lambda: dict(os.environ)).remote())
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    listening = [c.laddr for p in family for c in p.net_connections() if c.status == "LISTEN"]
    pids, commands = [p.pid for p in family[1:]], [" ".join(p.cmdline()[:3]) for p in family]
    print(json.dumps({"worker": seen, "listening": listening, "pids": pids, "commands": commands}), flush=True)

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


@pytest.fixture
def long_temporary_folder():
    """As long as that of macOS, below which Ray's own names for its sockets do not fit."""
    with tempfile.TemporaryDirectory(prefix="t" * 40, dir="/tmp") as folder:
        yield folder


def still_running(pids):
    processes = [process for process in psutil.process_iter() if process.pid in pids]
    alive = psutil.wait_procs(processes, timeout=0)[1]
    working = [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]
    return psutil.wait_procs(working, timeout=20)[1]


@pytest.mark.ray
def test_a_private_ray_is_quiet_and_stops_on_an_error_and_on_sigterm(tmp_path, dead_address, long_temporary_folder):
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")  # so that even a failing test asks no metadata address
    # The address that a killed cluster left behind must not be joined.
    (tmp_path / "ray").mkdir()
    (tmp_path / "ray" / "ray_current_cluster").write_text(dead_address)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("RAY_", "MLFLOW_"))}
    environment = {**inherited, "HOME": str(tmp_path), "RAY_TMPDIR": str(tmp_path)}
    environment["TMPDIR"] = long_temporary_folder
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
        assert not [command for command in session["commands"] if "dashboard.py" in command]  # the usage reporter
        assert (worker["RAY_USAGE_STATS_ENABLED"], worker["MLFLOW_DISABLE_TELEMETRY"]) == ("0", "true")
        assert worker["HOME"] == str(tmp_path)
        assert Path(worker["RAY_TMPDIR"]).parent == Path(long_temporary_folder)
    assert not list(Path(long_temporary_folder).glob("precursa-*"))
    assert not (tmp_path / ".ray").exists()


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
    assert "use_faiss_gpu.py" in config["worker_setup_commands"][-1]
    assert "PRECURSA_STORAGE=s3://" in config["setup_commands"][-1]

    assert config["auth_mode"] == "token"
    assert all(node["node_config"]["SecurityGroupIds"] for node in (head, worker))
    assert "--dashboard-host=127.0.0.1" in config["head_start_ray_commands"][-1]
    assert "python -m precursa.pipelines.launches" in config["head_start_ray_commands"][-1]
    assert "0.0.0.0" not in json.dumps(config)
    for role in ("head", "worker"):
        assert "unset OMP_NUM_THREADS" in config[f"{role}_start_ray_commands"][-1]

    commands = [command for key, value in config.items() if key.endswith("_commands") for command in value]
    subprocess.run(["bash", "-n"], input="\n".join(commands), text=True, check=True)


def test_a_shell_on_the_head_uses_the_clusters_mlflow(tmp_path):
    setup = yaml.safe_load(CLUSTER_YAML.read_text())["head_setup_commands"]
    script = ["hostname() { echo 10.0.0.5 172.17.0.1; }", *setup, *setup, ". ~/.bashrc", "printenv MLFLOW_TRACKING_URI"]
    variables = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    assert (
        subprocess.check_output(["bash"], input="\n".join(script), env=variables, text=True) == "http://10.0.0.5:5000\n"
    )
    assert len((tmp_path / ".bashrc").read_text().splitlines()) == 1


def test_a_job_on_the_head_knows_the_gpus_of_cluster_yaml(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(cluster_module, "is_private", lambda: False)
    assert cluster_module.startable_gpus() == 0
    (tmp_path / "ray_bootstrap_config.yaml").write_text(CLUSTER_YAML.read_text())
    assert cluster_module.startable_gpus() == 4
