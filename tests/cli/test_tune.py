from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from precursa.cli.main import app
from precursa.corpus.cases import cases_of
from precursa.corpus.load import load_split
from precursa.errors import InputError
from precursa.evaluation.comparison import rows_name
from precursa.evaluation.score import rank_cases, strict_match
from precursa.evaluation.tuning.trial import run_trial
from precursa.pipelines import trials
from precursa.pipelines import tune as pipeline
from precursa.pipelines.tracking import EXPERIMENT, connected
from precursa.planning.predictor import Predictor

pytestmark = pytest.mark.ray

# One reagent can make no target, so trial 2 fails. At K = 5 nearly none can be made, so trial 1 is stopped.
SWEEP = """
preset: tiny
settings: {epochs: 4}
space:
  vocabulary_size: [null, 5, 1]
  length_penalty: [0, 1]
"""


def tune(*options):
    return CliRunner().invoke(app, ["tune", "k.yaml", "--recipes", "starter", *options], catch_exceptions=False).output


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PRECURSA_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    Path("k.yaml").write_text(SWEEP)


def test_the_table_never_replaces_a_file_of_the_users():
    Path("k.csv").write_text("target,precursors\n")
    with pytest.raises(InputError, match="not a sweep's table"):
        tune("--out", ".")
    assert Path("k.csv").read_text() == "target,precursors\n"


def test_a_sweep_stops_poor_trials_survives_a_failure_resumes_and_registers(cluster, monkeypatch, starter):
    # One trial at a time, so that the order of stopping is fixed.
    config = trials.tune.TuneConfig
    monkeypatch.setattr(trials.tune, "TuneConfig", lambda **given: config(**given | {"max_concurrent_trials": 1}))
    output = tune("--out", "out")
    assert "trial 2 failed: none of the" in output
    table = pd.read_csv("out/k.csv", dtype=str)
    assert table[["vocabulary_size", "length_penalty", "Trained"]].to_numpy().tolist() == [
        ["all", "0.0", "100%"],
        ["all", "1.0", "100%"],
        ["5", "0.0", "25%"],
    ]
    assert Path("out/k.png").stat().st_size
    with connected() as client:
        *children, parent = client.search_runs([client.get_experiment_by_name(EXPERIMENT).experiment_id])
    assert [run.data.tags["mlflow.parentRunId"] for run in children] == [parent.info.run_id] * 3

    asked = []
    monkeypatch.setattr(pipeline, "run_trials", lambda sweep, numbers, *_: asked.append(numbers))
    with pytest.raises(InputError, match="interrupted with 1 trials to go"):
        tune("--resume")
    assert asked == [[2]]

    monkeypatch.setattr(pipeline, "run_trials", lambda *given: given[4](2, "out of memory", None))
    assert "Registered models:/precursa/1 as challenger" in tune("--resume", "--register")
    bundle = Predictor.load("models:/precursa/1").bundle
    assert (bundle.config.vocabulary_size, bundle.config.epochs) == (None, 4)
    assert len(bundle.all_recipes()) == len(starter)
    rows = rows_name("starter validation", load_split(["starter"]).validation)
    assert bundle.metrics["validation_top1"] == pytest.approx(parent.data.metrics[f"{rows}/top1"])
    assert bundle.metrics["validation_top1"] > 0


def test_the_winner_is_distilled_and_fitted_again_on_the_gpu(cluster, sent_to_gpu, monkeypatch, starter):
    def run_here(sweep, numbers, split, structures, on_trial, gpus):
        on_trial(0, *run_trial(sweep.trials[0], split))

    monkeypatch.setattr(pipeline, "run_trials", run_here)
    Path("k.yaml").write_text("preset: tiny\nsettings: {distilling_steps: 5}\nspace: {epochs: [4]}")
    assert "Registered models:/precursa/1" in tune("--register", "--gpus", "4")
    winner, refit = sent_to_gpu
    assert (winner.config.width, refit.config.width, len(refit.recipes)) == (32, 32, len(starter))

    validation = load_split(["starter"]).validation
    own = strict_match(cases_of(validation), rank_cases(winner, cases_of(validation), top=5))
    assert Predictor.load("models:/precursa/1").bundle.metrics["validation_top1"] == own["top1"]
