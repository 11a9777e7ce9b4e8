"""GPUs that are only declared: Ray starts and reserves them as it would real ones, and PyTorch cannot use them."""

import json
import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import torch
from ray.autoscaler._private.fake_multi_node.node_provider import FAKE_HEAD_NODE_ID
from tenacity import Retrying, retry_if_not_result, stop_after_delay, wait_fixed

from precursa.errors import InputError
from precursa.pipelines import gpus

pytestmark = [pytest.mark.ray, pytest.mark.skipif(torch.cuda.is_available(), reason="a declared GPU would be real")]

SMALL_STORE = 100 * 2**20
DRIVER = """
import json, ray
from precursa.errors import InputError
from precursa.pipelines.cluster import ray_session
from precursa.pipelines.gpus import usable_gpus

with ray_session():
    for asked in (0, 3, None, 2):
        try:
            answer = usable_gpus(asked)
        except InputError as error:
            answer = str(error)
        print(json.dumps([answer, ray.cluster_resources().get("GPU", 0)]))
"""


@pytest.fixture
def autoscaling(tmp_path_factory):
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
        head = psutil.Popen([*command, f"--autoscaling-config={launched_from}"], env=variables | fake)
        try:
            until = Retrying(retry=retry_if_not_result(bool), stop=stop_after_delay(180), wait=wait_fixed(0.2))
            until(lambda: (folder / "ray" / "ray_current_cluster").exists() or head.poll() is not None)
            assert head.poll() is None
            yield variables | {"RAY_ADDRESS": f"127.0.0.1:{port}"}
        finally:
            for process in [*head.children(recursive=True), head]:  # the nodes that it started would outlive it
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            head.wait()


def test_gpus_are_started_from_none_and_tried_once(autoscaling):
    done = subprocess.run([sys.executable, "-c", DRIVER], env=autoscaling, capture_output=True, text=True, timeout=150)
    assert done.returncode == 0, done.stderr
    forced, too_many, default, two = (json.loads(line) for line in done.stdout.splitlines() if line.startswith("["))
    assert forced == [0, 0]
    assert too_many == ["--gpus 3: the cluster has no GPU and cannot start enough. --gpus 0 works on the CPU", 0]
    assert default == [0, 1]
    assert done.stderr.count("Working on the CPU: PyTorch") == 1
    assert two[0].startswith(f"--gpus 2: PyTorch {torch.__version__} cannot use the GPU: ")
    assert two[1] == 2


def test_a_cluster_without_gpus_works_on_the_cpu_and_refuses_to_wait_for_one(cluster, monkeypatch):
    monkeypatch.setattr(gpus, "_PATIENCE_S", 1)
    assert gpus.usable_gpus(None) == 0
    with pytest.raises(InputError, match="--gpus 1: the cluster has no GPU"):
        gpus.usable_gpus(1)
