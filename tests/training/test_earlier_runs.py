from dataclasses import replace

import pytest

from precursa.corpus.load import load_corpus, split_with
from precursa.corpus.splits import unsplit
from precursa.model.bundle import BUNDLED, Bundle
from precursa.planning.predictor import Predictor
from precursa.training.earlier_runs import with_earlier_runs

PURE, FAILED = "BaTiO3,BaO2; TiO2,1150,pure", "BaTiO3,BaO2; TiO2,700,failed"
OTHERS = [f"Sr{metal}O3,SrCO3; {metal}O2,1200,pure" for metal in ("Ti", "Zr", "Hf", "Sn", "Ce", "Mn")]


@pytest.fixture
def write(tmp_path):
    def write(name, rows):
        (tmp_path / name).write_text("\n".join(["target,precursors,temperature_c,outcome", *rows]))
        return tmp_path / name

    return write


@pytest.fixture
def trained_on(write):
    """The bundle that fine-tuning on each file in turn would store, but for its network."""

    def trained_on(*files):
        base = bundle = Bundle.load(BUNDLED)
        for name, rows in files:
            split = with_earlier_runs(unsplit(load_corpus([str(write(name, rows))])), bundle)
            bundle = replace(base, base=base, recipes=[*split.train, *split.setbacks], checksums=split.checksums)
        return bundle

    return trained_on


@pytest.mark.parametrize("name", ["jan.csv", "feb.csv"])
def test_a_later_failure_does_not_replace_a_pure_run(trained_on, name):
    bundle = trained_on(("jan.csv", [PURE]), (name, [FAILED, OTHERS[0]]))
    assert [run.outcome for run in bundle.recipes if run.target.text == "BaTiO3"] == ["pure", "failed"]
    first = Predictor(bundle).predict("BaTiO3").routes[0]
    assert (first.precursors, first.temperature.hottest_c) == (("BaO2", "TiO2"), 1150)


def test_a_stored_success_that_cannot_have_been_one_is_kept_but_not_learnt(trained_on, write):
    bundle = trained_on(("jan.csv", [PURE]))
    bundle = replace(bundle, recipes=[replace(run, temperature_c=120) for run in bundle.recipes])
    split = with_earlier_runs(unsplit(load_corpus([str(write("feb.csv", OTHERS[:1]))])), bundle)
    assert [run.target.text for run in split.train] == ["SrTiO3"]
    assert [(run.temperature_c, run.outcome) for run in split.setbacks] == [(120, "unclear")]


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ([("a.csv", [PURE, PURE, FAILED])] * 3, 3),
        ([("a.csv", [PURE, FAILED]), ("copy.csv", [PURE, FAILED])], 2),
        ([("a.csv", [PURE, FAILED]), ("a.csv", [*OTHERS, FAILED, PURE])], 8),
        ([("a.csv", [PURE, FAILED]), ("grown.csv", [PURE, FAILED, PURE])], 3),
        ([("a.csv", [PURE, PURE]), ("a.csv", [PURE])], 2),
        ([("a.csv", [PURE]), ("a.csv", [PURE.replace("1150", "1200")])], 2),
        ([("a.csv", [PURE]), ("a.csv", [PURE.replace("pure", "failed"), OTHERS[0]])], 3),
        ([("a.csv", [PURE, *OTHERS[:3]]), ("b.csv", [PURE, *OTHERS[3:]])], 8),
        ([("a.csv", [PURE, *OTHERS[:3]]), ("b.csv", [PURE, *OTHERS[3:]])] * 3, 8),
        ([("a.csv", [PURE]), ("a.csv", [FAILED, OTHERS[0]]), ("a.csv", [FAILED, OTHERS[0]])], 3),
        ([("a.csv", [PURE, *OTHERS[:3]]), ("b.csv", [PURE, *OTHERS[3:]]), ("all.csv", [PURE, *OTHERS])], 8),
    ],
)
def test_every_run_is_kept_once(trained_on, files, count):
    assert len(trained_on(*files).recipes) == count


def test_an_unchanged_file_that_is_now_read_differently_is_not_doubled(trained_on, write):
    start = trained_on(("a.csv", [PURE]))
    start.recipes = [replace(run, outcome=None) for run in start.recipes]
    split = with_earlier_runs(unsplit(load_corpus([str(write("a.csv", [PURE]))])), start)
    assert [run.outcome for run in split.train] == ["pure"]


def test_a_validation_file_takes_no_run_away(trained_on, write):
    split = split_with(load_corpus([str(write("b.csv", OTHERS))]), write("held.csv", [PURE]))
    split = with_earlier_runs(split, trained_on(("a.csv", [PURE])))
    assert (len(split.train), split.validation) == (len(OTHERS) + 1, [])


def test_a_model_trained_from_nothing_hands_on_only_the_groups_runs(trained_on, write, starter):
    start = trained_on(("a.csv", [PURE]))
    start = replace(start, base=None, recipes=[*start.recipes, *starter])
    split = with_earlier_runs(unsplit(load_corpus([str(write("b.csv", [OTHERS[0]]))])), start)
    assert [run.target.text for run in split.train] == ["BaTiO3", "SrTiO3"]
