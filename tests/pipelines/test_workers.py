import os
import signal
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import ray
from ray._private.state import actors

from precursa.corpus.load import load_split
from precursa.errors import InputError
from precursa.evaluation.score import headline
from precursa.model.config import PRESETS
from precursa.pipelines import workers
from precursa.training import loop
from precursa.training.fit import finish, prepare

pytestmark = pytest.mark.ray

# Without dropout, which each worker draws for itself, the number of workers should change nothing but rounding.
CONFIG = PRESETS["tiny"].updated({"epochs": 13, "dropout": 0, "identity_dropout": 0, "neighbour_dropout": 0})
EPOCHS_PER_CHECKPOINT = 3


@pytest.fixture(scope="module")
def interrupted(cluster, tmp_path_factory):
    """Training on two workers, one on each node, of which one is killed after the second checkpoint."""
    split = load_split(["starter"])
    prepared = prepare(split.train, split.validation, CONFIG)
    storage = tmp_path_factory.mktemp("checkpoints")
    epochs, victims, listening = [], [], []

    def on_epoch(number, metrics):
        epochs.append(number)
        if number == 2 * EPOCHS_PER_CHECKPOINT and not victims:
            alive = actors(actor_state_name="ALIVE").values()
            victims.extend(actor for actor in alive if actor["ActorClassName"] == "RayTrainWorker")
            sockets = [each for actor in victims for each in psutil.Process(actor["Pid"]).net_connections()]
            listening.extend(each.laddr.ip for each in sockets if each.status == "LISTEN")
            os.kill(victims[0]["Pid"], signal.SIGKILL)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workers, "ROWS_PER_CHECKPOINT", EPOCHS_PER_CHECKPOINT * len(prepared.arrays.train["labels"]))
        scaling = ray.train.ScalingConfig(num_workers=2, placement_strategy="STRICT_SPREAD")
        weights = workers.train_network(prepared.arrays, CONFIG, scaling, str(storage), on_epoch)
    return SimpleNamespace(
        split=split,
        prepared=prepared,
        storage=storage,
        epochs=epochs,
        victims=victims,
        listening=listening,
        weights=weights,
    )


def test_a_killed_worker_resumes_from_its_checkpoint(interrupted):
    epochs = interrupted.epochs
    assert len(interrupted.victims) == 2
    assert actors(interrupted.victims[0]["ActorID"])["State"] == "DEAD"
    assert sorted(set(epochs)) == list(range(1, CONFIG.epochs + 1))
    assert epochs.count(EPOCHS_PER_CHECKPOINT) == 1  # it did not start over
    assert not list(interrupted.storage.iterdir())


def test_two_workers_match_one(interrupted):
    alone = loop.train(interrupted.prepared.arrays, CONFIG)
    one, two = (
        headline(finish(interrupted.prepared, weights, conditions=False), interrupted.split)
        for weights in (alone, interrupted.weights)
    )
    assert two["top5"] > 0.5
    assert two == pytest.approx(one, abs=1.01 / one["test_rows"])
    gaps = np.concatenate([np.abs(alone[name] - interrupted.weights[name]).ravel() for name in alone])
    assert np.median(gaps) < 1e-3


def test_more_workers_than_cpus_are_refused_rather_than_left_waiting(cluster):
    with pytest.raises(InputError, match="9 workers need a CPU each, and the cluster has 8"):
        workers.scaling_for(9)


def test_workers_on_one_machine_meet_on_loopback(interrupted):
    assert len(interrupted.listening) >= 3  # the rendezvous, and Gloo in each worker
    assert {ip.removeprefix("::ffff:") for ip in interrupted.listening} == {"127.0.0.1"}


def test_workers_and_gpus_must_agree():
    with pytest.raises(InputError, match="leave out --workers"):
        workers.scaling_for(3, gpus=2)


def test_several_machines_need_shared_storage(monkeypatch, tmp_path):
    monkeypatch.setattr(ray, "nodes", lambda: [{"Alive": True, "NodeManagerHostname": name} for name in "ab"])
    with pytest.raises(InputError, match="--storage"):
        workers.checkpoint_storage(None)
    assert workers.checkpoint_storage(str(tmp_path / "shared")) == str(tmp_path / "shared")
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot keep checkpoints"):
        workers.checkpoint_storage(str(tmp_path / "file" / "shared"))
