import fnmatch
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from precursa.cli.main import app
from precursa.errors import InputError
from precursa.evaluation.data import named_splits
from precursa.pipelines.tracking import EXPERIMENT, connected


def evaluate(*arguments):
    return CliRunner().invoke(app, ["evaluate", *map(str, arguments)], catch_exceptions=False).output


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def logged(name):
    with connected() as client:
        experiment = client.get_experiment_by_name(EXPERIMENT).experiment_id
        [run] = client.search_runs([experiment], f"run_name LIKE '{name}'", max_results=1)
        return run, {artifact.path for artifact in client.list_artifacts(run.info.run_id)}


def metric(data, pattern):
    [name] = fnmatch.filter(data.metrics, pattern)
    return data.metrics[name]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "name the rows"),
        ("--benchmark retr", "no benchmark 'retr'"),
        ("--benchmark retro --recipes starter", "not both"),
        ("--recipes starter --model m --preset tiny", "one or the other"),
        ("--recipes starter --seeds 3", "apply to training"),
        ("--recipes starter --system structure-only", "needs crystal structures"),
        ("--recipes starter --model nowhere", "not a model bundle"),
        ("--recipes missing.csv", "neither a file"),
        ("--recipes starter --out taken/report", "cannot write"),
    ],
)
def test_bad_options_are_refused(options, cause):
    Path("taken").touch()
    with pytest.raises(InputError, match=cause):
        evaluate(*options.split())


def test_synthgpt_means_all_five_folds(monkeypatch):
    monkeypatch.setattr("precursa.evaluation.data.load_benchmark", str)
    assert list(named_splits([], "synthgpt")) == [f"synthgpt{fold}" for fold in range(1, 6)]
    assert list(named_splits([], "synthgpt2")) == ["synthgpt2"]


@pytest.mark.ray
def test_a_bundle_on_a_file(tiny_bundle):
    Path("ours.csv").write_text("target,precursors\nBaTiO3,BaCO3;TiO2\nBa3Ti2O7,BaCO3;TiO2\nBaTi03,BaCO3;TiO2\n")
    output = evaluate("--model", tiny_bundle, "--recipes", "ours.csv", "--out", "report")
    assert "NOT HELD OUT: the model was trained on 1 of these 2 rows" in output
    assert "1 unusable or repeated" in output
    rows = pd.read_parquet("report/predictions.parquet").query("system == 'model'")
    assert dict(zip(rows["target"], rows["seen"], strict=True)) == {"BaTiO3": "yes", "Ba3Ti2O7": "no"}
    run, artifacts = logged("evaluate % on ours.csv")
    assert metric(run.data, "ours-csv-test-*/model/top5") == rows["top5"].mean() == 1
    assert {"report.html", "predictions.parquet", "figures.json"} <= artifacts


@pytest.mark.ray
def test_training_a_preset_twice_beside_the_baseline():
    output = evaluate("--recipes", "starter", "--preset", "tiny", "--set", "epochs=1", "--seeds", "2")
    assert "Held out: none of the" in output
    assert "tiny - commonest" in output
    parent, _ = logged("evaluate tiny on starter")
    seeds = [logged(f"tiny on starter, seed {seed}")[0].data for seed in (0, 1)]
    assert {seed.tags["mlflow.parentRunId"] for seed in seeds} == {parent.info.run_id}
    assert metric(parent.data, "starter-test-*/tiny/top1") == pytest.approx(
        sum(metric(seed, "*/top1") for seed in seeds) / 2
    )
