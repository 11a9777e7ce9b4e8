import json
from dataclasses import replace

import numpy as np
import pytest

from precursa.chemistry.parser import parse_target
from precursa.corpus.cases import cases_of
from precursa.corpus.sources.benchmarks import load_benchmark
from precursa.corpus.splits import Split
from precursa.errors import InputError
from precursa.evaluation.baselines.commonest import Commonest
from precursa.evaluation.baselines.nearest import Nearest
from precursa.evaluation.baselines.retrieval_retro import RetrievalRetro, decode
from precursa.evaluation.score import strict_match
from precursa.evaluation.systems import SYSTEMS, choose_systems, run_system, system_config
from precursa.model.config import PRESETS

SMALL = {"width": 16, "feedforward": 16, "encoder_layers": 1, "decoder_layers": 1, "epochs": 1}


def names(model, target):
    [sets] = model.rank([parse_target(target)])
    return [{each.name for each in found.reagents} for found in sets]


def test_commonest_tells_oxides_from_oxygen_free_targets(starter):
    model = Commonest(starter)
    assert names(model, "BaTi2O5")[0] == {"BaCO3", "TiO2"}
    assert names(model, "TiS3")[0] == {"Ti", "S"}
    assert names(model, "PuO2") == []


def test_commonest_matches_its_known_score_on_retro(real_data):
    split = load_benchmark("retro")
    cases = cases_of(split.test)
    rankings = Commonest(split.train).rank([case.target for case in cases])
    assert strict_match(cases, rankings, split.unreadable)["top1"] == pytest.approx(0.694, abs=0.005)


def test_nearest_copies_distinct_training_sets(starter):
    sets = names(Nearest(starter + starter), "BaTiO3")
    assert sets[0] == {"BaCO3", "TiO2"}
    assert len({frozenset(each) for each in sets}) == 5
    assert all(each in [{r.name for r in recipe.precursors} for recipe in starter] for each in sets)


def test_the_retrieval_retro_rule_sizes_sets_by_the_threshold():
    found = decode([0.1, 0.9, 0.4, 0.6], top=3)
    assert [members for members, _ in found] == [(1, 3), (1, 2), (3, 2)]
    assert found[0][1] == pytest.approx(0.54)
    assert decode([0.4, 0.3], top=3) == []


def test_retrieval_retro_learns_its_training_rows(starter):
    rows = starter[:16]
    cases = cases_of(rows)
    model = RetrievalRetro(rows, rows[:4], vocabulary_size=None, epochs=40)
    assert strict_match(cases, model.rank([case.target for case in cases]))["top5"] > 0.6


def test_the_ablations_differ_in_what_they_are_given():
    def given(system):
        config = system_config(system, PRESETS["paper"])
        return config.design, config.composition, bool(config.structure_encoder), bool(config.neighbours)

    assert given("seq2seq") == ("paper", True, False, False)
    assert given("no-retrieval") == ("paper", True, True, False)
    assert given("composition-only") == ("paper", True, False, True)
    assert given("structure-only") == ("paper", False, True, True)
    assert given("full") == ("paper", True, True, True)
    assert system_config("default", PRESETS["paper"]) == PRESETS["default"]


def test_choosing_systems():
    assert choose_systems(["all"], with_structures=True) == list(SYSTEMS)
    assert "structure-only" not in choose_systems(["all"], with_structures=False)
    with pytest.raises(InputError, match="full needs crystal structures"):
        choose_systems(["full"], with_structures=False)
    with pytest.raises(InputError, match="no system 'gpt'"):
        choose_systems(["gpt"], with_structures=True)


@pytest.mark.parametrize("system", ["knn", "no-retrieval", "structure-only", "full"])
def test_a_system_gives_plain_data(starter, system):
    rows = [replace(recipe, mp_id=f"mp-{n}" if n % 2 else None) for n, recipe in enumerate(starter[:60])]
    structures = {f"mp-{n}": np.random.default_rng(n).normal(size=8) for n in range(60)}
    split = Split(rows[:50], [], rows[50:], unreadable=1)
    run = run_system(system, split, base=PRESETS["paper-narrow"].updated(SMALL), structures=structures, seed=3)
    run = json.loads(json.dumps(run))
    assert [row.get("structure") for row in run["rows"]] == ["no", "yes"] * 5 + [None]
    assert (run["seed"], run["config"].get("seed", 3), len(run["paper_targets"])) == (3, 3, 5)
