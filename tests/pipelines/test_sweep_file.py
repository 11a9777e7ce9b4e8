from pathlib import Path

import pytest

from precursa.corpus.splits import Split
from precursa.errors import InputError
from precursa.evaluation.tuning.ledger import Ledger
from precursa.evaluation.tuning.sweep_report import best_of, scored_configs
from precursa.evaluation.tuning.trial import Outcome
from precursa.pipelines.sweep_file import read_sweep

SWEEPS = Path(__file__).parents[2] / "sweeps"


@pytest.fixture
def sweep_of(tmp_path):
    def read(text):
        (tmp_path / "sweep.yaml").write_text(text)
        return read_sweep(tmp_path / "sweep.yaml")

    return read


def test_the_shipped_sweeps():
    table1, beam, general = (read_sweep(SWEEPS / f"{name}.yaml") for name in ("table1", "beam", "general"))
    assert [config.vocabulary_size for [config] in table1.trials] == [50, 100, 150, 200, 300, 500, None]
    assert len(beam.trials) == 1
    assert [len(configs) for configs in general.trials] == [6] * 24


def test_decoding_settings_share_a_trial_and_draws_repeat(sweep_of):
    text = "samples: 3\nspace: {neighbours: [0, 4], learning_rate: {loguniform: [1e-4, 1e-2]}, beam_width: [6, 12]}"
    trials = sweep_of(text).trials
    assert trials == sweep_of(text).trials
    assert [[config.beam_width for config in configs] for configs in trials] == [[6, 12]] * 6
    rates = {config.learning_rate for configs in trials for config in configs}
    assert len(rates) == 6
    assert all(1e-4 <= rate <= 1e-2 for rate in rates)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "space: Field required"),
        ("- a", "not a mapping"),
        ("space: [", "not YAML"),
        ("spaces: 1\nspace: {width: [8]}", "spaces"),
        ("preset: huge\nspace: {width: [8]}", "unknown preset 'huge'"),
        ("space: {widht: [8]}", "unknown setting 'widht'"),
        ("space: {width: [8, -8]}", "width must be above 0"),
        ("space: {width: []}", "width takes a list"),
        ("space: {width: {uniform: [8, 64]}}", "width"),
        ("space: {dropout: {loguniform: [0, 0.5]}}", "0 < low < high"),
        ("space: {beam_width: {choice: [6, 8]}}", "beam_width takes a list"),
        ("settings: {width: 8}\nspace: {width: [16]}", "both set and swept"),
        ("samples: 1000000000\nspace: {width: [8]}", "limit"),
    ],
)
def test_a_bad_file_is_refused_in_one_line(sweep_of, text, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        sweep_of(text)
    assert "\n" not in str(refusal.value)


def test_the_choice_is_by_strict_match_among_finished_trials(sweep_of):
    def outcome(quarter, top1, top5, stripped):
        return Outcome(quarter, [{"top1": top1, "top5": top5, "stripped_top1": stripped}])

    outcomes = [
        outcome(4, 0.3, 0.9, 0.9),
        outcome(2, 0.9, 0.9, 0.9),
        outcome(4, 0.5, 0.6, 0.6),
        outcome(4, 0.5, 0.7, 0),
    ]
    assert best_of(scored_configs(sweep_of("space: {seed: [0, 1, 2, 3]}"), dict(enumerate(outcomes)))).trial == 3


def test_only_the_same_sweep_on_the_same_rows_resumes(sweep_of, starter):
    sweep, split = sweep_of("space: {seed: [7, 8]}"), Split(starter[:50], starter[50:60], [])
    Ledger.open(sweep, split, resume=False).record(1, Outcome(4, [{"top1": 0.5}]))
    assert Ledger.open(sweep, split, resume=False).outcomes() == {}
    assert Ledger.open(sweep, split, resume=True).outcomes() == {1: Outcome(4, [{"top1": 0.5}])}
    for other in ((sweep_of("space: {seed: [7, 9]}"), split), (sweep, Split(starter[:49], starter[49:60], []))):
        with pytest.raises(InputError, match="nothing to resume"):
            Ledger.open(*other, resume=True)
