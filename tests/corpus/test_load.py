from dataclasses import replace

import pyarrow.parquet as pq
import pytest

from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.curation import merge
from precursa.corpus.load import load_corpus
from precursa.corpus.sources.benchmarks import load_benchmark
from precursa.corpus.splits import split_corpus
from precursa.corpus.store import read_recipes, write_recipes
from precursa.corpus.vocabulary import build_vocabulary, coverage
from precursa.errors import InputError


@pytest.fixture
def load(tmp_path, empty_home):
    def load_text(text):
        (tmp_path / "ours.csv").write_text(text, encoding="utf-8")
        return load_corpus([str(tmp_path / "ours.csv")])

    return load_text


def test_the_starter_recipes_are_all_kept_and_feasible():
    corpus = load_corpus(["starter"])
    assert len(corpus.recipes) == corpus.report.tallies[0].records >= 150
    assert not [each.target.text for each in corpus.recipes if not is_feasible(each.target, each.precursors)]
    assert all(each.temperature_c and not each.doi and not each.year for each in corpus.recipes)


@pytest.mark.parametrize(
    "cell",
    [
        "TiO2;BaCO3",
        "BaCO3 + TiO2",
        "BaCO3+TiO2",
        "BaCO3, TiO2",
        "BaCO3 and TiO2",
        "BaCO3 (99+%, Aldrich), TiO2 (99.9%)",
        "['BaCO3', 'TiO2']",
        "BaCO3; TiO2; H2O; O2;",
    ],
)
def test_ways_to_list_precursors(load, cell):
    (recipe,) = load(f'target,precursors\nBaTiO3,"{cell}"\n').recipes
    assert {each.name for each in recipe.precursors} == {"BaCO3", "TiO2"}


@pytest.mark.parametrize("temperature", ["1200", "1200,0", "1,200", "1.200", "1 200 ℃", "1.200E+03"])
def test_optional_columns(load, temperature):
    header = "Target;Precursors;DOI;Year;MP ID;Temperature (°C)"
    (recipe,) = load(f"{header}\nBaTiO3;BaCO3 + TiO2;https://doi.org/10.5555/AB;2019.0;MP-5020;{temperature}\n").recipes
    assert (recipe.doi, recipe.year, recipe.mp_id, recipe.temperature_c) == ("10.5555/ab", 2019, "mp-5020", 1200)


def test_bad_rows_are_counted_and_reported_by_number_while_the_others_go_on(load):
    eleven = "BaO;BaO2;BaCO3;Ba(NO3)2;Ba(OH)2;Ba;Ti;TiO;TiO2;Ti2O3;BaC2O4"
    corpus = load(
        "target,precursors,year\nBaTiO3,BaCO3;TiO2,\nYBCO,Y2O3;BaCO3;CuO,\nBaTiO3,BaCO3;rutile!,\nBaTiO3,BaCO3,\n"
        f"BaTiO3,BaCO3;TiO2;ZnO,\nBaTiO3,BaCO3 TiO2,\nZnO,ZnO,\nZnO,,\nBaTiO3,{eleven},\nSrTiO3,SrCO3;TiO2,soon\n"
        "Ba2Ti2O6,TiO2;BaCO3,\n"
    )
    (tally,) = corpus.report.tallies
    assert [each.target.text for each in corpus.recipes] == ["BaTiO3", "SrTiO3", "Ba2Ti2O6"]
    assert (tally.records, tally.entries, tally.kept) == (11, 11, 3)
    reasons = [
        "target cannot",
        "precursor cannot",
        "target: Ti",
        "lacks: Zn",
        "between",
        "own",
        "no solid",
        "10",
        "'soon'",
    ]
    for row, (problem, reason) in enumerate(zip(tally.problems, reasons, strict=True), start=3):
        assert problem.startswith(f"row {row}: ")
        assert reason in problem


def test_a_series_is_one_recipe_for_each_value(load):
    corpus = load('target,precursors\n"Ba1-xSrxTiO3 (x=0, 0.1, 0.2)",BaCO3;SrCO3;TiO2\n')
    assert [each.target.amounts["Sr"] for each in corpus.recipes] == [0.1, 0.2]


def test_a_repeated_mined_recipe_belongs_to_its_earliest_paper_and_keeps_every_doi(load):
    corpus = load(
        "target,precursors,doi,year,temperature_c\nLiNiO2,LiOH·H2O;NiO,10.5555/late,2015,750\n"
        "LiNiO2,LiOH;NiO,10.5555/undated,,800\nNiLiO2,NiO;LiOH,10.5555/early,2001,700\nLiCoO2,LiOH;CoO,10.5555/late,2016,\n"
    )
    first, second = merge([replace(each, source="lee") for each in corpus.recipes], {})
    assert (first.year, first.temperature_c) == (2001, 700)
    assert first.dois == ("10.5555/early", "10.5555/late", "10.5555/undated")
    assert second.year == 2015  # a paper has one year


def test_sources_that_give_nothing(load):
    with pytest.raises(InputError, match="neither a file nor one of kononova"):
        load_corpus(["kononova", "konova"])
    with pytest.raises(InputError, match="no usable recipe; row 2"):
        load("target,precursors\nBaTiO3,BaCO3\n")
    with pytest.raises(InputError, match="a column named 'precursors'; found 'target', 'mix'"):
        load("target,mix\nBaTiO3,BaCO3\n")


def test_vocabulary_counts_papers(load):
    recipes = load(
        "target,precursors,doi\nBaTiO3,BaCO3;TiO2,10.5555/a\nBa2TiO4,BaCO3;TiO2,10.5555/a\nSrTiO3,SrCO3;TiO2,\n"
    ).recipes
    assert build_vocabulary(recipes, None) == {reagent("TiO2"): 2, reagent("BaCO3"): 1, reagent("SrCO3"): 1}
    assert coverage(build_vocabulary(recipes, 1), recipes) == (0.5, 0)


def test_a_prepared_corpus_reads_back_and_is_a_source(starter, tmp_path):
    recipes = [replace(each, target=replace(each.target, notes=())) for each in starter]
    recipes[0] = replace(recipes[0], doi="10.5555/a", dois=("10.5555/a", "10.5555/b"), year=2001, impurities=("TiO2",))
    write_recipes(recipes, path := tmp_path / "prepared.parquet")
    assert read_recipes(path) == load_corpus([str(path)]).recipes == recipes


def test_a_damaged_or_newer_prepared_corpus_is_refused(starter, tmp_path):
    write_recipes(starter, path := tmp_path / "prepared.parquet")
    pq.write_table(pq.read_table(path).replace_schema_metadata({"precursa.recipes": "3"}), tmp_path / "newer.parquet")
    with pytest.raises(InputError, match="format version 3"):
        read_recipes(tmp_path / "newer.parquet")
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(InputError, match=r"prepared\.parquet"):
        read_recipes(path)


def test_kononova(real_data):
    corpus = load_corpus(["kononova"])
    (tally,) = corpus.report.tallies
    assert tally.records == 30_031
    assert tally.kept - corpus.report.merged == len(corpus.recipes) > 30_000
    split = split_corpus(corpus)
    assert max(each.year for each in split.train) == 2014
    assert min(each.year for each in split.test) == 2017
    assert len(split.undated) < 0.05 * len(corpus.recipes)
    assert next(iter(build_vocabulary(split.train, 1))).name == "TiO2"


def test_benchmarks_keep_their_published_test_rows(real_data):
    retro, fold, syntmte = map(load_benchmark, ("retro", "synthgpt1", "syntmte"))
    assert len(retro.test) + retro.unreadable == 2558
    assert len({each.target.text for each in fold.test}) + fold.unreadable == 2109
    assert {each.target.text for each in fold.validation}.isdisjoint(each.target.text for each in fold.train)
    assert (syntmte.train[0].calcination_c, syntmte.train[0].sintering_c, syntmte.train[0].year) == (500, 520, 2014)
