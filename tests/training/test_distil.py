from dataclasses import replace

import numpy as np
import pytest

from precursa.errors import InputError
from precursa.model.bundle import Bundle
from precursa.model.config import PRESETS, tuning_config
from precursa.planning.ranker import Ranker
from precursa.training.finetune import fine_tune
from precursa.training.fit import finish, prepare


@pytest.fixture(scope="module")
def student(starter, tiny_bundle):
    prepared = prepare(starter, [], replace(PRESETS["tiny"], distilling_steps=60))
    return finish(prepared, Bundle.load(tiny_bundle).weights, conditions=False)


def first_sets(bundle, recipes):
    return [frozenset(routes[0].reagents) for routes in Ranker(bundle).rank([one.target for one in recipes], top=1)]


def test_the_stored_student_is_narrow_and_answers_as_its_teacher(student, starter, tiny_bundle, tmp_path):
    student.save(tmp_path / "student")
    stored = Bundle.load(tmp_path / "student")
    assert (stored.config.width, stored.config.decoder_attention) == (32, False)
    assert np.mean(np.equal(first_sets(stored, starter), first_sets(Bundle.load(tiny_bundle), starter))) > 0.8


def test_a_student_can_be_fine_tuned(student, starter):
    tuned = fine_tune(student, starter[:10], tuning_config(student.config, {"epochs": 1}))
    assert np.mean(np.equal(first_sets(tuned, starter[:10]), [frozenset(one.precursors) for one in starter[:10]])) > 0.7


def test_the_paper_design_is_not_distilled():
    with pytest.raises(InputError, match="distilling_steps must be 0"):
        PRESETS["paper"].updated({"distilling_steps": 10})
