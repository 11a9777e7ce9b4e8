from dataclasses import replace

import pytest

from precursa.corpus.curation import Corpus, merge
from precursa.corpus.load import load_split
from precursa.corpus.splits import Split, assert_no_leakage, split_corpus
from precursa.errors import InputError


def published(recipes, source, years):
    """Two recipes to a paper, and the papers spread over the years."""
    return [
        replace(recipe, source=source, doi=f"10.5555/{source}.{row // 2}", year=years[row // 2 % len(years)])
        for row, recipe in enumerate(recipes)
    ]


def years_of(split):
    return [{recipe.year for recipe in part} for part in (split.train, split.validation, split.test, split.undated)]


def test_public_cutoffs(starter):
    years = [2014, 2015, 2016, 2017, 2019, 2020, 2021, None]
    kononova, lee = (split_corpus(Corpus(published(starter, source, years))) for source in ("kononova", "lee"))
    assert years_of(kononova) == [{2014}, {2015, 2016}, {2017, 2019, 2020, 2021}, {None}]
    assert years_of(lee) == [{2014, 2015, 2016, 2017, 2019}, {2020}, {2021}, {None}]


def test_a_groups_own_recipes_always_train_beside_public_ones(starter):
    public = published(starter[:60], "kononova", [2018, 2010, 2015])
    own = [*starter[60:70], *published(starter[70:80], "ours.csv", [2024]), starter[0]]
    split = split_corpus(Corpus(merge([*public, *own], {})))
    assert {recipe.key for recipe in own} <= {recipe.key for recipe in split.train}
    # The other recipe of the paper that they share moves with it.
    assert public[1].key in {recipe.key for recipe in split.train}
    assert years_of(split)[1:] == [{2015}, {2018}, set()]


def test_own_years_choose_their_own_cutoffs(starter):
    split = split_corpus(Corpus(published(starter[:160], "ours.csv", range(2017, 2025)) + starter[160:]))
    assert years_of(split) == [{*range(2017, 2023), None}, {2023}, {2024}, set()]


@pytest.mark.parametrize("years", [[None], [2020], [2020, 2021]])
def test_too_few_years_split_by_paper(starter, years):
    split = split_corpus(Corpus(published(starter, "ours.csv", years)))
    assert split.rule == "by paper"
    assert len(split.train) + len(split.validation) + len(split.test) == len(starter)
    assert 16 <= len(split.test) <= 20


def test_no_papers_split_by_system_whatever_the_row_order(starter):
    recipes = published(starter[:40], "ours.csv", [None]) + starter[40:]
    split, backwards = split_corpus(Corpus(recipes)), split_corpus(Corpus(recipes[::-1]))
    assert split.rule == "by chemical system"
    assert {recipe.system for recipe in split.train}.isdisjoint(each.system for each in split.validation + split.test)
    assert split.test == backwards.test[::-1] != []


def test_too_few_recipes_say_what_to_do(starter):
    with pytest.raises(InputError, match="--validation"):
        split_corpus(Corpus(starter[:2]))


def test_leakage_is_caught(starter):
    first, second = published(starter[:2], "lee", [2020])
    for split in (Split([first], [], [second]), Split(starter[:1], starter[:1], [])):
        with pytest.raises(AssertionError, match="share 1"):
            assert_no_leakage(split)


def test_a_validation_file_leaves_every_recipe_for_training(starter, tmp_path, caplog):
    path = tmp_path / "check.csv"
    path.write_text("target,precursors\nBaTiO3,BaCO3;TiO2\nBaHfO3,BaCO3;HfO2\nBaHfO3,BaCO3\n")
    split = load_split(["starter"], path)
    assert split.train == starter
    assert [recipe.target.text for recipe in split.validation] == ["BaHfO3"]
    assert "check.csv row 4" in caplog.text
    with pytest.raises(InputError, match="also in the training recipes"):
        load_split([str(path)], path)
