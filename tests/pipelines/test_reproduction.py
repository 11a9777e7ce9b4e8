from dataclasses import replace

import numpy as np
import pytest

from precursa.corpus.load import load_split
from precursa.errors import InputError
from precursa.evaluation.score import headline
from precursa.model.bundle import Bundle
from precursa.model.calibration import Calibration
from precursa.pipelines.reproduction import Score


@pytest.fixture(scope="module", params=["some rows held out", "none held out"])
def split(request):
    split = load_split(["starter"])
    return split if request.param == "some rows held out" else replace(split, validation=[], test=[])


def with_weights(bundle, change):
    return replace(bundle, weights={name: change(array) for name, array in bundle.weights.items()})


DAMAGE = {
    "zeros": lambda bundle: with_weights(bundle, np.zeros_like),
    "not numbers": lambda bundle: with_weights(bundle, lambda array: np.full_like(array, np.nan)),
    "a little off": lambda bundle: with_weights(bundle, lambda array: array * np.float32(1.01)),
    "no library": lambda bundle: replace(bundle, library=None),
    "another calibration": lambda bundle: replace(bundle, calibration=Calibration(ceiling=0.5)),
}


def test_the_score_is_the_one_that_training_prints(tiny_bundle):
    bundle, split = Bundle.load(tiny_bundle), replace(load_split(["starter"]), validation=[])
    score, printed = Score.on_split(bundle, split), headline(bundle, split)
    assert (score.top1, score.top5) == (printed["top1"], printed["top5"])
    score.check_saved(tiny_bundle)


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_bundle_that_changed_after_it_was_scored_is_refused(tiny_bundle, split, damage, tmp_path):
    bundle = Bundle.load(tiny_bundle)
    score = Score.on_split(bundle, split)
    score.check_saved(tiny_bundle)
    DAMAGE[damage](bundle).save(tmp_path / "saved")
    with pytest.raises(InputError, match="does not reproduce its score"):
        score.check_saved(tmp_path / "saved")
