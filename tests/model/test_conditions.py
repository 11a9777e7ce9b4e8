from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load, save

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.recipe import ATMOSPHERES, Recipe, ordered
from precursa.corpus.sources.benchmarks import load_benchmark
from precursa.model.conditions import ConditionsModel
from precursa.training.conditions import fit_conditions


def made_up(count, seed):
    """Sintering rises with the share of Zr, nitrates calcine 300 degrees lower, and the noise is 50 degrees."""
    random = np.random.default_rng(seed)
    recipes = []
    for paper in range(count):
        share, nitrate = random.uniform(0.05, 0.95), paper % 2
        recipes.append(
            Recipe(
                Formula.of({"Ba": 1, "Zr": share, "Ti": 1 - share, "O": 3}),
                ordered(map(reagent, ["Ba(NO3)2" if nitrate else "BaCO3", "ZrO2", "TiO2"])),
                doi=f"10.1/{seed}.{paper}",
                calcination_c=1000 - 300 * nitrate + random.normal(0, 50),
                sintering_c=1200 + 400 * share + random.normal(0, 50),
                time_h=2 if nitrate else 24,
                atmosphere="oxygen" if nitrate else "air",
            )
        )
    return recipes


def predict(model, recipes):
    return model.predict([one.target for one in recipes], [one.precursors for one in recipes])


def error_and_coverage(model, recipes, quantity):
    recipes = [one for one in recipes if getattr(one, quantity)]
    true = np.array([getattr(one, quantity) for one in recipes])
    low, median, high = predict(model, recipes).spans[quantity].T
    return np.abs(median - true).mean(), ((low <= true) & (true <= high)).mean()


@pytest.fixture(scope="module")
def model():
    return fit_conditions(made_up(600, seed=0))


@pytest.mark.parametrize("quantity", ["calcination_c", "sintering_c"])
def test_it_learns_target_and_route_and_its_range_holds_four_in_five(model, quantity):
    error, coverage = error_and_coverage(model, made_up(600, seed=1), quantity)
    assert error < 48  # the noise alone gives 40
    assert 0.73 < coverage < 0.87


def test_it_learns_time_and_atmosphere(model):
    estimates = predict(model, made_up(2, seed=2))
    assert estimates.spans["time_h"][:, 1] == pytest.approx([24, 2], rel=0.25)
    assert [ATMOSPHERES[index] for index in estimates.atmospheres.argmax(1)] == ["air", "oxygen"]


def test_it_survives_safetensors(model, starter):
    restored = ConditionsModel(**load(save({name: np.ascontiguousarray(array) for name, array in vars(model).items()})))
    for name, spans in predict(model, starter).spans.items():
        np.testing.assert_array_equal(predict(restored, starter).spans[name], spans)


def test_far_from_its_data_it_stays_ordered_and_within_what_it_saw(model, starter):
    spans = predict(model, starter).spans["sintering_c"]
    seen = [one.sintering_c for one in made_up(600, seed=0)]
    assert (np.diff(spans) >= 0).all()
    assert min(seen) - 1 <= spans.min() <= spans.max() <= max(seen) + 1


def test_one_paper_with_one_temperature_gives_that_temperature_and_nothing_else():
    blank = {"calcination_c": None, "sintering_c": None, "time_h": None, "atmosphere": None, "doi": "10.1/only"}
    recipes = [replace(one, temperature_c=1100, **blank) for one in made_up(12, seed=0)]
    estimates = predict(fit_conditions(recipes), recipes)
    assert list(estimates.spans) == ["temperature_c"]
    assert estimates.spans["temperature_c"] == pytest.approx(1100)
    assert estimates.atmospheres is None


def test_too_few_conditions_give_no_model(starter):
    assert fit_conditions([]) is None
    assert fit_conditions([Recipe(one.target, one.precursors) for one in starter]) is None
    assert fit_conditions(made_up(5, seed=0)) is None


@pytest.mark.manual
def test_syntmte_validation_error(real_data):
    split = load_benchmark("syntmte")
    model = fit_conditions(split.train)
    for quantity, most in (("calcination_c", 133), ("sintering_c", 123)):
        error, coverage = error_and_coverage(model, split.validation, quantity)
        assert error < most
        assert 0.75 <= coverage <= 0.85
