"""One private two-node Ray cluster for every test that needs Ray, since starting one takes seconds."""

import logging

import pytest

CPUS_PER_NODE = 4  # logical: enough that actors of one test never wait for each other


@pytest.fixture(scope="session")
def cluster():
    """A `ray.cluster_utils.Cluster` that this process is connected to.

    `ray_session()` uses it, here and in subprocesses, through RAY_ADDRESS. Its workers keep the environment they
    started with, so hand them paths and URIs, not a PRECURSA_HOME set by one test.
    """
    import ray
    from ray.cluster_utils import Cluster

    from precursa.pipelines.cluster import exported, private_environment

    with private_environment() as folder:
        # A dashboard asks cloud metadata addresses where it is running, unless it finds this file in HOME.
        (folder / "ray_bootstrap_config.yaml").write_text("{}\n")
        nodes = Cluster()
        try:
            with exported(HOME=str(folder), OMP_NUM_THREADS="1", RAY_enable_worker_prestart="0"):
                size = {"num_cpus": CPUS_PER_NODE, "object_store_memory": 400 * 2**20}
                nodes.add_node(include_dashboard=True, dashboard_port=0, dashboard_agent_listen_port=0, **size)
                # On one disk, the second node would otherwise unpack a job's files over the first node's copy.
                nodes.add_node(runtime_env_dir_name="runtime_resources_2", **size)
            with exported(RAY_ADDRESS=nodes.address):
                ray.init(logging_level=logging.ERROR)
                yield nodes
        finally:
            ray.shutdown()
            nodes.shutdown()


@pytest.fixture
def sent_to_gpu(cluster, monkeypatch):
    """The results of the jobs that asked for a GPU. Each goes to a Ray task and back, and runs on its CPU."""
    import ray

    from precursa.pipelines import gpus

    results = []

    def on_gpus(count, jobs):
        assert count == 1
        for job in jobs:
            results.append(ray.get(ray.remote(gpus._run).remote(job)))
            yield results[-1]

    monkeypatch.setattr(gpus, "on_gpus", on_gpus)
    monkeypatch.setattr(gpus, "usable_gpus", lambda asked: asked)
    return results
