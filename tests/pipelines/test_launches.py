from collections import Counter
from pathlib import Path

import pytest
import yaml
from ray.autoscaler._private.util import validate_config

from precursa.pipelines import launches

CLUSTER_YAML = Path(__file__).parents[2] / "cluster.yaml"


# Each look at the cluster is the machines in set-up, then the nodes that have ever joined, a letter for each.
@pytest.mark.parametrize(
    ("looks", "failures"),
    [
        ([("", "H"), ("a", "H"), ("b", "H"), ("c", "H")], [0, 1, 2]),
        ([("", "H"), ("abcd", "H"), ("", "H")], [0, 4]),
        ([("", "H"), ("abcd", "H"), ("abcd", "HABCD"), ("", "HABCD"), ("", "HABCD")], [0, 0, 0, 0]),
        ([("ab", "HAB"), ("", "HAB")], [0]),  # they had joined, and the autoscaler had not yet noticed
        ([("", "H"), ("ab", "H"), ("c", "HA"), ("d", "HA")], [0, 1, 2]),  # one success excuses no other machine
        ([("", "H"), ("a", "H"), ("b", "H"), ("", "HB"), ("c", "HB"), ("d", "HB")], [0, 1, 0, 0, 1]),
    ],
)
def test_only_machines_that_never_join_count_as_failed(looks, failures, monkeypatch):
    def show(machines, nodes):
        monkeypatch.setattr(launches, "machines_in_set_up", lambda: set(machines))
        monkeypatch.setattr(launches, "_node_ids", lambda: set(nodes))

    show(*looks[0])
    counter, counted = launches.SetUpCounter(), []
    for look in looks[1:]:
        show(*look)
        counted.append(counter.failures())
    assert counted == failures


def test_the_workers_that_run_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(launches, "nodes_by_type", lambda: Counter(cpu_head=1, gpu_worker=1))
    path = tmp_path / "ray_bootstrap_config.yaml"
    path.write_text(CLUSTER_YAML.read_text())
    launches.limit_to_running_workers(path)
    expected = yaml.safe_load(CLUSTER_YAML.read_text())
    expected["available_node_types"]["gpu_worker"]["max_workers"] = 1
    assert yaml.safe_load(path.read_text()) == expected
    validate_config(expected)
