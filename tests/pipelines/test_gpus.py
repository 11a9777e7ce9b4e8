"""GPUs that are only declared: Ray starts and reserves them as it would real ones, and PyTorch cannot use them."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import torch
from ray.autoscaler._private.fake_multi_node.node_provider import FAKE_HEAD_NODE_ID
from tenacity import Retrying, retry_if_not_result, stop_after_delay, wait_fixed

from precursa.errors import InputError
from precursa.pipelines import gpus

pytestmark = [pytest.mark.ray, pytest.mark.skipif(torch.cuda.is_available(), reason="a declared GPU would be real")]

until = Retrying(retry=retry_if_not_result(bool), stop=stop_after_delay(180), wait=wait_fixed(0.2))

SMALL_STORE = 100 * 2**20
DRIVER = """
import json, sys, ray
from precursa.errors import InputError
from precursa.pipelines.cluster import ray_session
from precursa.pipelines.gpus import usable_gpus

with ray_session():
    for asked in json.loads(sys.argv[1]):
        try:
            answer = usable_gpus(asked)
        except InputError as error:
            answer = str(error)
        print(json.dumps([answer, ray.cluster_resources().get("GPU", 0)]))
"""


@contextmanager
def autoscaling(*, set_up_fails=False):
    """The environment of a head with no GPU, whose autoscaler may start two nodes with one each.

    It is Ray's `AutoscalingCluster` without the `ray stop`, which would end every Ray on the machine.
    """
    from precursa.pipelines.cluster import private_environment

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    worker = {"CPU": 1, "GPU": 1, "object_store_memory": SMALL_STORE}
    config = {
        "cluster_name": "declared",
        "max_workers": 2,
        "provider": {
            "type": "external",  # the wheel lacks the defaults that the type fake_multinode reads
            "module": "ray.autoscaler._private.fake_multi_node.node_provider.FakeMultiNodeProvider",
            "gcs_address": f"127.0.0.1:{port}",
            "head_node_id": FAKE_HEAD_NODE_ID,
            "launch_multiple": True,
            "use_node_id_as_ip": True,
            "disable_node_updaters": True,
            "disable_launch_config_check": True,
        },
        "auth": {},
        "file_mounts": {},
        "cluster_synced_files": [],
        "idle_timeout_minutes": 5,
        "upscaling_speed": 1,
        **{
            f"{step}_commands": []
            for step in ("initialization", "setup", "head_setup", "worker_setup", "head_start_ray", "worker_start_ray")
        },
        "head_node_type": "ray.head.default",
        "available_node_types": {
            "ray.head.default": {"resources": {"CPU": 1}, "node_config": {}, "max_workers": 0},
            "gpu_worker": {"resources": worker, "node_config": {}, "min_workers": 0, "max_workers": 2},
        },
    }
    if set_up_fails:
        config["provider"] |= {"module": "failing_provider.FailingProvider", "disable_node_updaters": False}
    with private_environment() as folder:
        variables = os.environ | {"HOME": str(folder), "RAY_enable_worker_prestart": "0"}
        variables.pop("RAY_ADDRESS", None)
        # Where `ray up` leaves it. It also keeps Ray from asking cloud metadata addresses where it is running.
        launched_from = folder / "ray_bootstrap_config.yaml"
        launched_from.write_text(json.dumps(config))
        command = [Path(sys.executable).with_name("ray"), "start", "--head", "--block", "--include-dashboard=false"]
        command += [f"--port={port}", "--num-cpus=1", f"--object-store-memory={SMALL_STORE}"]
        command += ["--dashboard-agent-listen-port=0", "--min-worker-port=0", "--max-worker-port=0"]
        fake = {"RAY_FAKE_CLUSTER": "1", "RAY_enable_autoscaler_v2": "1", "AUTOSCALER_UPDATE_INTERVAL_S": "1"}
        fake |= dict.fromkeys(("RAY_CLOUD_INSTANCE_ID", "RAY_OVERRIDE_NODE_ID_FOR_TESTING"), FAKE_HEAD_NODE_ID)
        if set_up_fails:
            fake["PYTHONPATH"] = str(Path(__file__).parent)
            fake["RAY_AUTOSCALER_RECONCILE_RAY_INSTALL_STATUS_TIMEOUT_S"] = "4"  # Ray would retry for 70 s
        head = psutil.Popen([*command, f"--autoscaling-config={launched_from}"], env=variables | fake)
        try:
            until(lambda: (folder / "ray" / "ray_current_cluster").exists() or head.poll() is not None)
            assert head.poll() is None
            yield variables | {"RAY_ADDRESS": f"127.0.0.1:{port}"}
        finally:
            for process in [*head.children(recursive=True), head]:  # the nodes that it started would outlive it
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            head.wait()


def ask_for_gpus(environment, *numbers):
    """For each number, the answer and how many GPUs the cluster then has; and the warnings."""
    command = [sys.executable, "-c", DRIVER, json.dumps(numbers)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=150)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith("[")], done.stderr


def test_gpus_are_started_from_none_and_tried_once():
    with autoscaling() as environment:
        (forced, too_many, default, two), warnings = ask_for_gpus(environment, 0, 3, None, 2)
    assert forced == [0, 0]
    assert too_many == ["--gpus 3: the cluster has no GPU and cannot start enough. --gpus 0 works on the CPU", 0]
    assert default == [0, 1]
    assert warnings.count("Working on the CPU: PyTorch") == 1
    assert two[0].startswith(f"--gpus 2: PyTorch {torch.__version__} cannot use the GPU: ")
    assert two[1] == 2


def launches_once_settled(environment):
    """How many machines were launched, after checking that the time of one more set-up adds none."""
    bill = Path(environment["HOME"], "launched")
    time.sleep(3)
    before = bill.read_text()
    time.sleep(10)
    assert bill.read_text() == before
    return len(before.split())


def test_workers_whose_set_up_fails_are_not_launched_without_end():
    with autoscaling(set_up_fails=True) as environment:
        [[refusal, _]], _ = ask_for_gpus(environment, 2)
        assert refusal.startswith("--gpus 2: 2 machines were launched and failed their set-up")
        by_the_command = launches_once_settled(environment)
        assert by_the_command <= 4

        # A job that knows nothing of this, and waits for ever, is left to the watcher on the head.
        waiting = "import ray; ray.init(); ray.get(ray.remote(num_gpus=1)(lambda: 0).remote())"
        watching = [sys.executable, "-m", "precursa.pipelines.launches"]
        with ExitStack() as stack:
            watcher = stack.enter_context(subprocess.Popen(watching, env=environment, stderr=subprocess.PIPE))
            stack.callback(watcher.kill)
            assert any(b"Watching" in line for line in watcher.stderr)
            job = stack.enter_context(subprocess.Popen([sys.executable, "-c", waiting], env=environment))
            stack.callback(job.kill)
            until(lambda: "max_workers: 0" in Path(environment["HOME"], "ray_bootstrap_config.yaml").read_text())
            assert 4 <= launches_once_settled(environment) - by_the_command <= 6
            assert job.poll() is None


def test_a_cluster_without_gpus_works_on_the_cpu_and_refuses_to_wait_for_one(cluster, monkeypatch):
    monkeypatch.setattr(gpus, "_PATIENCE_S", 1)
    assert gpus.usable_gpus(None) == 0
    with pytest.raises(InputError, match="--gpus 1: the cluster has no GPU"):
        gpus.usable_gpus(1)
