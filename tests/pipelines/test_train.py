import os
import shutil
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import ray
from ray.job_submission import JobStatus, JobSubmissionClient
from tenacity import Retrying, retry_if_not_result, stop_after_delay, wait_fixed

from precursa.corpus.recipe_files import STARTER
from precursa.model.bundle import Bundle
from precursa.pipelines import registry
from precursa.pipelines.tracking import connected

pytestmark = pytest.mark.ray

ROOT = Path(__file__).parents[2]
until = Retrying(retry=retry_if_not_result(bool), stop=stop_after_delay(400), wait=wait_fixed(0.5))


@pytest.fixture(scope="module")
def jobs(cluster, tmp_path_factory):
    """Three jobs submitted at once from an uploaded checkout into one new home. One is killed as it trains."""
    checkout, home, out = (tmp_path_factory.mktemp(name) for name in ("checkout", "home", "out"))
    for folder in ("jobs", "platform"):
        shutil.copytree(ROOT / folder, checkout / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(STARTER, checkout / f"ours{STARTER.suffix}")
    (checkout / "settings.yaml").write_text("learning_rate: 5e-3\nseed: 7\n")
    client = JobSubmissionClient(f"http://{cluster.webui_url}")

    def submit(options):
        return client.submit_job(
            entrypoint=f"{sys.executable} jobs/train.py --recipes ours{STARTER.suffix} --preset tiny {options}",
            runtime_env={"working_dir": checkout, "env_vars": {"PYTHONPATH": "platform", "PRECURSA_HOME": str(home)}},
        )

    killed = submit("--set epochs=100000")
    whole = [
        submit(f"--config settings.yaml --set seed=1 --out {out}/first"),
        submit(f"--set seed=2 --out {out}/second"),
    ]
    try:
        until(lambda: "epoch 1/" in client.get_job_logs(killed) or client.get_job_status(killed).is_terminal())
        assert client.get_job_status(killed) == JobStatus.RUNNING, client.get_job_logs(killed)
        os.kill(int(client.get_job_info(killed).driver_info.pid), signal.SIGKILL)
        until(lambda: all(client.get_job_status(job).is_terminal() for job in (killed, *whole)))
    finally:
        for job in (killed, *whole):
            client.stop_job(job)
    for job in whole:
        assert client.get_job_status(job) == JobStatus.SUCCEEDED, client.get_job_logs(job)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PRECURSA_HOME", str(home))
        yield SimpleNamespace(logs=[client.get_job_logs(job) for job in whole], out=out, home=home)


def test_a_job_with_a_working_dir_trains_on_its_files_and_prints_its_scores(jobs):
    bundle = Bundle.load(jobs.out / "first")
    assert (bundle.config.learning_rate, bundle.config.seed) == (5e-3, 1)
    assert list(bundle.checksums) == [f"ours{STARTER.suffix}"]
    [line] = [line for line in jobs.logs[0].splitlines() if ", test " in line]
    figures = [f"{100 * bundle.metrics[name]:.1f}" for name in ("top1", "top5", "commonest_top1", "commonest_top5")]
    assert [line.split()[at] for at in (3, 5, -3, -1)] == figures


def test_two_jobs_at_once_each_register_their_own_model(jobs):
    assert registry.aliases() == {"challenger": "2"}  # neither is a match for the bundled model
    seeds = [Bundle.load(registry.bundle_folder(registry.version_uri(version))).config.seed for version in "12"]
    for seed, log in enumerate(jobs.logs, start=1):
        assert f"Registered models:/precursa/{seeds.index(seed) + 1} as" in log
    assert not list(jobs.home.rglob(".partial-*"))


def test_a_killed_job_registers_nothing_and_frees_its_workers(jobs):
    with connected() as client:
        runs = client.search_runs([client.get_experiment_by_name("precursa").experiment_id])
        [killed] = [run.info.run_id for run in runs if run.data.params["epochs"] == "100000"]
        registered = {version.run_id for version in client.search_model_versions()}
    assert registered == {run.info.run_id for run in runs} - {killed}
    assert until(lambda: ray.available_resources().get("CPU") == ray.cluster_resources()["CPU"])


def test_the_run_records_config_checksums_curves_and_metrics(jobs):
    import mlflow

    bundle = Bundle.load(registry.bundle_folder("models:/precursa/1"))
    with connected() as client:
        run = client.get_run(client.get_model_version("precursa", "1").run_id)
        curves = [client.get_metric_history(run.info.run_id, name) for name in ("loss", "validation_loss")]
        assert mlflow.artifacts.load_dict(f"{run.info.artifact_uri}/checksums.json") == bundle.checksums
    assert run.info.status == "FINISHED"
    assert run.data.params["seed"] == str(bundle.config.seed)
    assert run.info.run_name == "train tiny on ours.csv"
    assert {(name, value) for name, value in bundle.metrics.items() if "/" in name} < set(run.data.metrics.items())
    assert "top1" not in run.data.metrics
    assert {"top1", "commonest_top5", "validation_top5"} <= bundle.metrics.keys()
    for curve in curves:
        assert sorted(point.step for point in curve) == list(range(1, bundle.config.epochs + 1))
