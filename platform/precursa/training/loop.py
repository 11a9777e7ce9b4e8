"""The training loop. It takes prepared arrays and knows nothing of chemistry or of Ray."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import Tensor, distributed, nn

from precursa.model.arrays import Arrays, Tensors, batch_of, sizes_of, tensors
from precursa.model.bundle import NETWORKS
from precursa.model.config import Config

_CHECKPOINT = "checkpoint.safetensors"
_ENOUGH_STEPS = 3500  # on retro, doubling the batch from 3,740 steps cost 0.7 points of top-1
_SORTED_BATCHES = 8  # this many batches are sorted by length together: less padding, yet still mixed


@dataclass(frozen=True)
class TrainingArrays:
    """As `model.arrays` describes them."""

    tables: Arrays
    train: Arrays
    validation: Arrays
    start: Arrays | None = None  # the weights to fine-tune; None starts from random ones


@dataclass(frozen=True)
class Epoch:
    number: int  # from 1
    metrics: dict[str, float]
    trainer: "Trainer"

    def save(self, folder: Path) -> None:
        """Write a checkpoint that `train(resume=folder)` continues from."""
        save_file({**self.trainer.state(), "epoch": torch.tensor(self.number)}, Path(folder) / _CHECKPOINT)


def set_loss(logits: Tensor, columns: Tensor, counted: Tensor, focal_gamma: float = 0.0) -> Tensor:
    """[rows]: minus the log probability of each row's set, or its focal loss."""
    loss = -logits.log_softmax(2).gather(2, columns[:, :, None])[:, :, 0] * counted
    if focal_gamma:
        loss = loss * (1 - torch.exp(-loss)).clamp(min=1e-6) ** focal_gamma
    return loss.sum(1)


class Trainer:
    """A network with its optimiser. Several workers must be in a process group."""

    def __init__(self, arrays: TrainingArrays, config: Config, device: torch.device, workers: int = 1) -> None:
        self.config, self.device, self.workers, self.on_gpu = config, device, workers, device.type == "cuda"
        # Cards before Ampere only emulate bf16, more slowly than they compute in float32.
        self.in_bf16 = self.on_gpu and torch.cuda.is_bf16_supported(including_emulation=False)
        self.tables, self.rows = tensors(arrays.tables, device), tensors(arrays.train, device)
        self.validation = tensors(arrays.validation, device)
        torch.manual_seed(config.seed)
        self.network = NETWORKS[config.design](config, sizes_of(self.rows, self.tables)).to(device)
        if arrays.start:
            self.network.load_state_dict(tensors(arrays.start, device))
        self.parameters = list(self.network.parameters())
        # All gradients lie in one tensor, so that workers add theirs up in one message.
        sizes = [parameter.numel() for parameter in self.parameters]
        self.gradient = torch.zeros(sum(sizes), device=device)
        for parameter, part in zip(self.parameters, self.gradient.split(sizes), strict=True):  # type: ignore[no-untyped-call]
            parameter.grad = part.view_as(parameter)
        self.rate = torch.zeros((), device=device)
        groups = [
            {"params": [p for p in self.parameters if p.ndim > 1], "weight_decay": config.weight_decay},
            {"params": [p for p in self.parameters if p.ndim == 1], "weight_decay": 0.0},
        ]
        self.optimiser = torch.optim.AdamW(groups, lr=self.rate, betas=(0.9, 0.98), fused=True, capturable=self.on_gpu)

    def schedule(self, step: int, steps: int, peak: float) -> None:
        warm = min(1.0, (step + 1) / (0.05 * steps))
        self.rate.fill_(peak * warm * (0.02 + 0.98 * (1 - step / steps)))

    def step(self, index: Tensor) -> Tensor:
        loss = self.backward(index)
        self.add_up()
        self.update()
        return loss

    def backward(self, index: Tensor) -> Tensor:
        """The loss of the rows at `index`. It leaves this worker's part of the gradient."""
        # To trim a batch, the host must read its sizes, and so wait for the GPU.
        batch = batch_of(self.rows, index, trim=not self.on_gpu)
        self.gradient.zero_()
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.in_bf16, cache_enabled=False):
            outputs: tuple[Tensor, Tensor, Tensor] = self.network(batch, self.tables)
        loss = set_loss(*outputs, self.config.focal_gamma).mean()
        torch.autograd.backward(loss / self.workers)
        return loss.detach()

    def add_up(self) -> None:
        if self.workers > 1:
            distributed.all_reduce(self.gradient)

    def update(self) -> None:
        nn.utils.clip_grad_norm_(self.parameters, 1.0, foreach=True)
        self.optimiser.step()

    def recorded_step(self, example: Tensor) -> Callable[[Tensor], Tensor]:
        """`step` as CUDA graphs: the network is so small that launching its kernels costs more than running them.

        The workers' exchange stays between two graphs. NCCL queues it behind the first, and the host does not wait.
        """
        index, stream = example.clone(), torch.cuda.Stream()  # type: ignore[no-untyped-call]
        backward, update = torch.cuda.CUDAGraph(), torch.cuda.CUDAGraph()
        self.rate.zero_()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            self.step(index)
        torch.cuda.current_stream().wait_stream(stream)
        # In the default mode, a call from NCCL's watchdog thread would spoil the recording.
        recording = partial(torch.cuda.graph, stream=stream, capture_error_mode="thread_local")
        with recording(backward):
            loss = self.backward(index)
        with recording(update):
            self.update()

        def replay(rows: Tensor) -> Tensor:
            index.copy_(rows)
            backward.replay()
            self.add_up()
            update.replay()
            return loss

        return replay

    @torch.no_grad()
    def validation_loss(self) -> float:
        self.network.eval()
        rows = torch.arange(len(self.validation["labels"]), device=self.device)
        batches = (batch_of(self.validation, index) for index in torch.split(rows, 512))
        loss = torch.cat([set_loss(*self.network(batch, self.tables)) for batch in batches]).mean()
        self.network.train()
        return float(loss)

    def weights(self) -> Arrays:
        return {name: value.cpu().numpy().copy() for name, value in self.network.state_dict().items()}

    def state(self) -> Tensors:
        state: Tensors = {}
        for number, parameter in enumerate(self.parameters):
            parts = {"weight": parameter, **self.optimiser.state[parameter]}
            state |= {f"{number}.{name}": value.detach().cpu() for name, value in parts.items()}
        return state

    @torch.no_grad()
    def restore(self, state: Tensors) -> None:
        for number, parameter in enumerate(self.parameters):
            parts = {
                name.split(".")[1]: v.to(self.device) for name, v in state.items() if name.startswith(f"{number}.")
            }
            parameter.copy_(parts.pop("weight"))
            self.optimiser.state[parameter] = parts


def train(
    arrays: TrainingArrays,
    config: Config,
    *,
    device: str | torch.device = "cpu",
    rank: int = 0,
    world_size: int = 1,
    resume: Path | None = None,
    on_epoch: Callable[[Epoch], None] | None = None,
) -> Arrays:
    """Train a network and return its weights.

    Every worker holds all the arrays, draws the same batches and takes its own share of each.
    """
    trainer = Trainer(arrays, config, torch.device(device), world_size)
    done = 0
    if resume is not None:
        state = load_file(Path(resume) / _CHECKPOINT)
        done = int(state.pop("epoch"))
        trainer.restore(state)
    lengths = np.count_nonzero(arrays.train["labels"], axis=1)
    share, peak_rate = batch_share(config, len(lengths), world_size)
    step: Callable[[Tensor], Tensor] = trainer.step
    if trainer.on_gpu:
        step = trainer.recorded_step(torch.zeros(share, dtype=torch.long, device=device))

    for epoch in range(done, config.epochs):
        random = np.random.default_rng([config.seed, epoch])
        drawn = _batches(lengths, arrays.train["weight"], share * world_size, random)
        batches = torch.as_tensor(drawn[:, rank::world_size], device=device)
        torch.manual_seed(int(random.integers(2**31)) + rank)
        total = torch.zeros((), device=device)
        for number, index in enumerate(batches):
            trainer.schedule(epoch * len(batches) + number, config.epochs * len(batches), peak_rate)
            total += step(index)
        if on_epoch:
            metrics = {"loss": float(total) / len(batches)}
            if len(arrays.validation["labels"]):
                metrics["validation_loss"] = trainer.validation_loss()
            on_epoch(Epoch(epoch + 1, metrics, trainer))
    return trainer.weights()


def batch_share(config: Config, rows: int, workers: int) -> tuple[int, float]:
    """Each worker's rows in a step, and the highest learning rate.

    Workers save time only by taking fewer steps, so the batch grows with them for as long as enough steps are left.
    """
    alone = min(config.batch_size, max(8, rows // 32))
    growth = max(1, min(workers, rows * config.epochs // (alone * _ENOUGH_STEPS)))
    return math.ceil(alone * growth / workers), config.learning_rate * math.sqrt(growth)


def _batches(
    lengths: NDArray[np.int64], weight: NDArray[np.float32], size: int, random: np.random.Generator
) -> NDArray[np.int64]:
    """[batches, size] rows, about as many as there are, each drawn in close proportion to its weight."""
    shuffled, count = random.permutation(len(lengths)), math.ceil(len(lengths) / size) * size
    reach = weight[shuffled].cumsum(dtype=float)
    order = random.permutation(shuffled[reach.searchsorted((np.arange(count) + 0.5) / count * reach[-1])])
    order = order[np.lexsort((lengths[order], np.arange(len(order)) // (size * _SORTED_BATCHES)))]
    return random.permutation(order.reshape(-1, size))
