import json
from dataclasses import replace

import pandas as pd
import pytest

from precursa.corpus.splits import Split
from precursa.evaluation.bundles import run_bundle
from precursa.evaluation.measures import Reference
from precursa.evaluation.report import write_report
from precursa.evaluation.runs import score_run
from precursa.evaluation.score import headline
from precursa.evaluation.tables import as_text, difference, overlap_note, strict_estimate, summary_tables
from precursa.model.bundle import Bundle
from precursa.planning.predictor import Predictor
from precursa.planning.results import Route


@pytest.fixture
def run_of(starter):
    """A run on 40 rows, of which the first 10 have a structure, that is right on the rows it is told to be."""
    test = [replace(recipe, doi=f"10.1/{n}", mp_id=f"mp-{n}") for n, recipe in enumerate(starter[:40])]
    structures = {f"mp-{n}": None for n in range(10)}

    def run(system, right, rows=40, **labels):
        def rank(cases):
            return [[Route(tuple(c.reported[0]), 0.5)] if n in right else [] for n, c in enumerate(cases)]

        split, reference = Split([], [], test[:rows]), Reference.of(starter[40:], 150)
        return score_run(system, rank, split, reference, structures=structures, **{"data": "d", **labels})

    return run


def test_a_paired_difference_cancels_what_two_systems_share(run_of):
    fused = [run_of("full", range(20)), run_of("full", range(2, 20), seed=1)]
    plain = [run_of("composition-only", range(2, 20))]
    gain, alone = difference(fused, plain, "top1"), strict_estimate(fused, "top1")
    assert gain.mean == pytest.approx(1 / 40)
    assert 0 <= gain.low < gain.high < (alone.high - alone.low) / 3
    assert difference(fused, plain, "top1", with_structure=True).mean == pytest.approx(1 / 10)
    assert "full - composition-only with a structure +10.0" in " ".join(as_text(summary_tables(fused + plain)).split())
    with pytest.raises(ValueError, match="same rows"):
        difference(fused, [run_of("other", (), data="elsewhere")], "top1")


def test_folds_count_equally(run_of):
    folds = [run_of("model", range(10), rows=10, data="1"), run_of("model", range(20), data="2")]
    assert strict_estimate(folds, "top1").mean == 0.75
    assert overlap_note(folds)[1]


def test_the_report_keeps_users_text_as_text(run_of, tmp_path):
    hostile = "<script>alert(1)</script>{{ 7 * 7 }}"
    write_report(
        [run_of("model", range(30), data=hostile), run_of("model", ())], tmp_path, title=hostile, notes=[hostile]
    )
    page = (tmp_path / "report.html").read_text()
    assert "<script" not in page
    assert page.count("&lt;script&gt;alert(1)&lt;/script&gt;{{ 7 * 7 }}") == 4
    assert page.count("data:image/png") == 2
    assert pd.read_parquet(tmp_path / "predictions.parquet")["top1"].sum() == 30
    assert json.loads((tmp_path / "figures.json").read_text())["runs"][0]["summary"]["top5"] == 0.75


def test_a_bundle_is_scored_on_the_answers_that_users_get_and_says_what_it_has_seen(tiny_bundle, starter):
    bundle, split = Bundle.load(tiny_bundle), Split(starter, [], starter[:20])
    model, baseline = run_bundle(bundle, split)
    results = Predictor(bundle).predict_many([recipe.target.text for recipe in split.test], top=10)
    assert [row["predicted"] for row in model["rows"]] == [
        [" + ".join(sorted(route.precursors)) for route in result.routes] for result in results
    ]
    assert model["summary"]["feasible"] == 1
    assert headline(bundle, split)["commonest_top5"] == baseline["summary"]["top5"]
    note, held_out = overlap_note([model, baseline])
    assert not held_out
    assert "NOT HELD OUT: the model was trained on 20 of these 20 rows" in note


def test_a_bundle_without_recipes_is_never_called_held_out(tiny_bundle, starter):
    bundle = replace(Bundle.load(tiny_bundle), recipes_path=None, checksums={"ours.csv": "0"})
    runs = run_bundle(bundle, Split([], [], starter[:5]))
    assert overlap_note(runs)[0].startswith("NOT KNOWN TO BE HELD OUT")
    assert "extractive_oracle" not in runs[0]["summary"]
    assert "Stripped exact match" in as_text(summary_tables(runs))
