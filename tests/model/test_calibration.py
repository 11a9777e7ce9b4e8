import numpy as np
import pytest

from precursa.model.calibration import Calibration


def fitted(rows, ceiling, power, weight=1.0):
    random = np.random.default_rng(0)
    top = random.uniform(0.05, 1, rows)
    return Calibration.fit(top, random.random(rows) < ceiling * top**power, np.full(rows, weight, np.float32))


@pytest.mark.parametrize(("ceiling", "power"), [(1.0, 1.0), (0.8, 1.5), (0.6, 2.0)])
def test_the_curve_that_made_the_rows_is_found(ceiling, power):
    curve = fitted(8000, ceiling, power)
    assert curve.ceiling == pytest.approx(ceiling, abs=0.04)
    assert curve.power == pytest.approx(power, abs=0.2)


def test_a_few_rows_or_light_ones_move_the_curve_little():
    assert fitted(3, 0.0, 1.0).ceiling > 0.8
    assert fitted(300, 0.0, 1.0, weight=0.01).ceiling > 0.8
    assert fitted(300, 0.0, 1.0).ceiling == 0.5


def test_no_probability_is_ever_raised():
    top = np.linspace(0.05, 0.5, 500)
    assert Calibration.fit(top, np.ones(500, bool), np.ones(500, np.float32)) == Calibration(1.0, 1.0)
