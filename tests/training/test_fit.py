from dataclasses import replace

import numpy as np
import pytest

from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.recipe import ordered
from precursa.errors import InputError
from precursa.model.config import PRESETS
from precursa.planning.ranker import Ranker
from precursa.training.fit import finish, fit, prepare, vocabulary_of
from precursa.training.loop import train

TINY = PRESETS["tiny"]


def test_training_learns_its_recipes(starter):
    bundle = fit(starter, [], TINY, conditions=False)
    ranked = Ranker(bundle).rank([recipe.target for recipe in starter], top=1)
    right = [set(sets[0].reagents) == set(recipe.precursors) for sets, recipe in zip(ranked, starter, strict=True)]
    assert np.mean(right) > 0.7


def test_the_paper_preset_trains_at_full_size(starter):
    config = replace(PRESETS["paper"], epochs=2)
    prepared, losses = prepare(starter[:24], [], config), []
    weights = train(prepared.arrays, config, on_epoch=lambda epoch: losses.append(epoch.metrics["loss"]))
    assert losses[1] < losses[0]
    assert sum(array.size for array in weights.values()) > 44e6


def test_the_paper_design_merges_orders_of_one_set(starter):
    config = replace(PRESETS["paper-narrow"], width=32, feedforward=64, epochs=3)
    ranker = Ranker(fit(starter, [], config, conditions=False))
    for sets in ranker.rank([recipe.target for recipe in starter[:10]], feasible_only=False):
        assert len({frozenset(each.reagents) for each in sets}) == len(sets) > 0
        assert sum(each.probability for each in sets) <= 1


def test_a_resumed_run_ends_where_an_unbroken_one_does(starter, tmp_path):
    config = replace(TINY, epochs=2)
    arrays = prepare(starter, [], config).arrays
    whole = train(arrays, config, on_epoch=lambda epoch: epoch.number == 1 and epoch.save(tmp_path))
    resumed = train(arrays, config, resume=tmp_path)
    for name, array in whole.items():
        np.testing.assert_allclose(resumed[name], array, atol=1e-5)


def test_vocabulary_and_library_come_from_the_training_rows(starter):
    prepared = prepare(starter[:40], starter[40:], TINY)
    assert set(prepared.inputs.vocabulary) == {each for recipe in starter[:40] for each in recipe.precursors}
    assert len(prepared.inputs.library.composition) == 40


@pytest.mark.parametrize(("source", "kept"), [("kononova", False), ("ours.csv", True), ("retro benchmark", True)])
def test_mined_reagents_are_always_screened_and_a_users_never(starter, source, kept):
    mined = [replace(recipe, source="kononova" if source == "ours.csv" else source) for recipe in starter[:20]]
    odd = replace(starter[0], precursors=ordered(map(reagent, ["BaCO3", "TiO5"])), source=source)
    assert (reagent("TiO5") in vocabulary_of([*mined, odd], TINY)) == kept
    assert (reagent("TiO5") in vocabulary_of([*mined, odd], PRESETS["bundled"])) == odd.own


def test_a_failed_run_is_never_trained_on(starter):
    failed = replace(starter[0], precursors=ordered(map(reagent, ["BaO2", "TiO2"])), outcome="failed")
    prepared = prepare([*starter[:20], failed], [], TINY)
    assert len(prepared.arrays.train["labels"]) == len(prepared.train) == 20


def test_held_out_structures_stay_out_of_the_index_and_one_model_serves_both_cases(starter):
    recipes = [replace(recipe, mp_id=f"mp-{row}") for row, recipe in enumerate(starter)]
    vectors = {f"mp-{row}": vector for row, vector in enumerate(np.random.default_rng(0).normal(size=(20, 8)))}
    config = replace(TINY, epochs=1, structure_encoder="sevennet-0")
    prepared = prepare(recipes, [recipes[3]], config, structures=vectors, held_out_ids={"mp-7"})
    assert set(prepared.inputs.library.structure_rows) == set(range(20)) - {3, 7}
    ranker = Ranker(finish(prepared, train(prepared.arrays, config), conditions=False))
    given, missing = ranker.rank([recipes[0].target] * 2, structures=[vectors["mp-0"], None])
    assert given[0].probability != pytest.approx(missing[0].probability, abs=1e-6)
    assert missing[0].probability == pytest.approx(ranker.rank([recipes[0].target])[0][0].probability, abs=1e-5)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"depth": 3}, "unknown setting 'depth'"),
        ({"epochs": "many"}, "epochs"),
        ({"epochs": 0}, "above 0"),
        ({"dropout": 1}, "below 1"),
        ({"width": 50}, "multiple of heads"),
    ],
)
def test_a_bad_setting_is_named(changes, cause):
    with pytest.raises(InputError, match=cause):
        PRESETS["default"].updated(changes)
