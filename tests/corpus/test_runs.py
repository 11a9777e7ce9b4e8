from dataclasses import replace
from pathlib import Path

import pytest

from precursa.chemistry.parser import parse_target
from precursa.corpus.curation import Corpus, merge
from precursa.corpus.load import load_corpus
from precursa.corpus.outcomes import target_share
from precursa.corpus.recipe import Phase
from precursa.corpus.recipe_files import read_runs
from precursa.corpus.splits import split_corpus, unsplit
from precursa.corpus.store import read_recipes
from precursa.errors import InputError
from precursa.planning.precedents import Precedents

FORMATS = Path(__file__).with_name("formats")  # never write its Parquet files again: they stand for what users stored


def run_with(column, cell, target="YBa2Cu3O7-δ"):
    [run], problems = read_runs(f'target,precursors,{column}\n{target},Y2O3; BaCO3; CuO,"{cell}"\n'.encode())
    return run, problems


def test_every_run_is_kept_with_its_own_conditions():
    failed, pure, again, impure, plain = load_corpus([str(FORMATS / "runs.csv")]).recipes
    assert (failed.row, failed.temperature_c, failed.time_h, failed.atmosphere) == (2, 700, 12, "air")
    assert failed.found == (Phase("La2Zr2O7", 0.6), Phase("La2O3"))
    assert (pure.temperature_c, pure.time_h, pure.atmosphere, pure.excess) == (1250, 0.5, "oxygen", (("Li", 0.1),))
    assert again == replace(pure, row=4)
    assert [run.outcome for run in (failed, pure, impure, plain)] == ["failed", "pure", "impure", "unclear"]
    assert target_share(impure) == 0.8


@pytest.mark.parametrize(
    ("outcome", "cells"),
    [
        ("pure", "pure|Phase pure (XRD)|single-phase|no impurities|Success|yes|TRUE|1|95%|>95 %|0.97"),
        ("impure", "impure|not pure|partial|mixed phases|pure with a minor impurity|85|0.6"),
        ("failed", "Failed|no|FALSE|0|didn't work|unsuccessful|melted|no reaction|20%"),
        ("unclear", "maybe|pending|XRD|<95%|pure?|not single phase|not good"),
    ],
)
def test_only_a_clear_success_counts_as_one(outcome, cells):
    for cell in cells.split("|"):
        run, problems = run_with("Outcome", cell)
        assert (cell, run.outcome, run.worked, bool(problems)) == (
            cell,
            outcome,
            outcome == "pure",
            outcome == "unclear",
        )


@pytest.mark.parametrize("heading", ["Result", "XRD result", "status", "How it went"])
def test_failures_are_seen_under_any_heading(heading):
    assert run_with(heading, "failed")[0].outcome == "failed"


@pytest.mark.parametrize(
    ("found", "outcome"),
    [
        ("Ba2YCu3O6.9", "pure"),
        ("95% YBa2Cu3O7, 5 wt% CuO", "pure"),
        ("CuO (3%)", "pure"),
        ("YBa2Cu3O7 + CuO", "impure"),
        ("green phase", "impure"),
        ("Y2BaCuO5: 0.7; BaCuO2: 0.3", "failed"),
        ("none", "pure"),
    ],
)
def test_with_no_outcome_the_phases_say(found, outcome):
    assert run_with("found", found)[0].outcome == outcome


@pytest.mark.parametrize(
    ("column", "cells", "value"),
    [
        ("excess", "Ba=10%|10% Ba|Ba 0.1|Ba: 10|10 mol% excess BaCO3|BaCO3 (10%)", (("Ba", 0.1),)),
        ("time_h", "36|36 h|1.5 days|35 h 60 min|36,0", 36),
        ("atmosphere", "inert|ar|N2|oxygen-free argon", "inert"),
        ("atmosphere", "5% H2/Ar|forming gas", "reducing"),
    ],
)
def test_ways_to_write_conditions(column, cells, value):
    for cell in cells.split("|"):
        assert getattr(run_with(column, cell)[0], column) == value, cell


@pytest.mark.parametrize(("column", "cell"), [("excess", "10%"), ("time_h", "overnight"), ("atmosphere", "box")])
def test_an_unreadable_condition_is_reported_and_the_run_kept(column, cell):
    run, [problem] = run_with(column, cell)
    assert not getattr(run, column)
    assert problem.startswith(f"row 2: kept without its {column}")


def test_a_file_of_runs_for_one_target_needs_no_column_for_it():
    text = b"precursors,temperature_C,phases,weight_fractions\nBaO2;CuO;Y2O3,800,Ba2YCu3O7;Y2O3,0.88;0.12\n"
    [run], problems = read_runs(text, name="ours.csv", target="YBa2Cu3O7")
    assert (run.target.text, run.source, target_share(run), problems) == ("YBa2Cu3O7", "ours.csv", 0.88, [])
    with pytest.raises(InputError, match="target"):
        read_runs(text)


def test_a_paper_never_replaces_a_groups_conditions(starter):
    paper = replace(starter[0], source="kononova", doi="10.5555/a", year=1990, temperature_c=900)
    assert [each.temperature_c for each in merge([paper, starter[0]], {})] == [900, starter[0].temperature_c]


def test_runs_of_one_recipe_stay_in_one_part_and_failures_in_none(starter):
    dated = [replace(each, year=2015 + row % 10) for row, each in enumerate(starter)]
    repeats = [replace(each, year=2024) for each in starter[:30]]
    failures = [replace(each, outcome="failed") for each in starter[:5]]
    split = split_corpus(Corpus([*failures, *repeats, *dated]))
    assert split.setbacks == failures
    assert len(split.train) + len(split.validation) + len(split.test) == len(dated) + len(repeats)
    assert {each.key for each in split.train}.isdisjoint(each.key for each in split.validation + split.test)
    with pytest.raises(InputError, match="gave a pure product"):
        unsplit(Corpus(failures))


def test_format_1_opens_whole():
    first, *series, doped, hydrated = read_recipes(FORMATS / "format_1.parquet")
    assert (first.dois, first.year, first.mp_id) == (("10.5555/a", "10.5555/b"), 2019, "mp-5020")
    assert (first.temperature_c, first.outcome, first.found, first.excess, first.worked) == (1200, None, (), (), True)
    assert [each.target.amounts["Sr"] for each in series] == [0.2, 0.3]
    assert (doped.target.unknown, hydrated.source) == ({"Eu"}, "ours.csv")
    assert len(load_corpus([str(FORMATS / "format_1.parquet")]).recipes) == 5


def test_format_2_opens_whole():
    *judged, blank = load_corpus([str(FORMATS / "runs.csv")]).recipes
    assert read_recipes(FORMATS / "format_2.parquet") == [*judged, replace(blank, outcome=None)]


def test_a_run_that_did_not_work_is_no_precedent():
    precedents = Precedents(FORMATS / "format_2.parquet", FORMATS / "format_1.parquet")
    garnet, _, _, peroxide, _ = read_recipes(FORMATS / "format_2.parquet")
    assert [each.temperature_c for each in precedents.nearest(garnet.target, garnet.precursors)] == [1250]
    [other] = precedents.nearest(parse_target("BaTiO3"), peroxide.precursors)
    assert other.other_precursors == ("BaCO3", "TiO2")
