import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from precursa.model.config import PRESETS
from precursa.training.fit import prepare
from precursa.training.loop import Trainer, batch_share

# On a GPU, each of these makes the host wait for a value, or for the size of its result.
WAITING = {"_local_scalar_dense", "nonzero", "masked_select", "_unique2", "repeat_interleave", "equal"}


class Operations(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.names = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        self.names.append(operation.overloadpacket.__name__)
        return operation(*args, **kwargs or {})


@pytest.mark.parametrize("design", ["elements", "paper"])
def test_the_step_of_a_gpu_reads_nothing_back(starter, design):
    config = PRESETS["tiny"].updated({"design": design})
    trainer = Trainer(prepare(starter, [], config).arrays, config, torch.device("cpu"))
    with Operations() as trimming:
        trainer.step(torch.arange(8))
    trainer.on_gpu = True
    with Operations() as whole:
        trainer.step(torch.arange(8))
    assert WAITING & {*trimming.names}
    assert not WAITING & {*whole.names}
    assert trainer.gradient.any()


def test_the_batch_grows_with_the_workers_only_while_enough_steps_are_left():
    config = PRESETS["default"]
    rate = config.learning_rate
    assert batch_share(config, 24_000, 1) == (128, rate)
    assert batch_share(config, 24_000, 2) == (64, rate)
    assert batch_share(config, 48_000, 4) == (64, pytest.approx(rate * 2**0.5))
    assert batch_share(config, 240_000, 4) == (128, pytest.approx(rate * 2))
    assert batch_share(config, 2_048, 2) == (32, rate)
