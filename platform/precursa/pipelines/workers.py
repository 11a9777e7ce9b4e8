"""Training the network with Ray Train, on any number of workers."""

import math
import signal
import sys
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import ray
import ray.train
import ray.train.torch
import torch
from pyarrow import ArrowException
from pyarrow.fs import FileSystem
from ray.train import CheckpointConfig, FailureConfig, RunConfig, ScalingConfig, TrainingFailedError
from ray.train.v2.api.data_parallel_trainer import DataParallelTrainer
from ray.util.queue import Queue

from precursa.errors import InputError
from precursa.home import expanded, home
from precursa.model.arrays import Arrays
from precursa.model.config import Config
from precursa.pipelines.gpus import usable_gpus
from precursa.pipelines.process_group import SharedCards, process_group
from precursa.training import loop
from precursa.training.loop import Epoch, TrainingArrays

OnEpoch = Callable[[int, dict[str, float]], None]

RESTARTS = 3
# A checkpoint waits up to two seconds for Ray's controller, which is longer than many epochs of a small corpus.
ROWS_PER_CHECKPOINT = 20_000
_MAX_THREADS = 8  # a network this small gains nothing from more


def scaling_for(workers: int | None = None, gpus: int | None = None) -> ScalingConfig:
    """What `--workers` and `--gpus` ask for: a GPU each, or else equal shares of the CPUs that are free now."""
    if gpus and workers not in (None, gpus):
        raise InputError(f"each worker takes one GPU, so --gpus {gpus} means {gpus} of them: leave out --workers")
    workers = workers or gpus or 1
    if usable := usable_gpus(gpus):
        if workers > usable:
            raise InputError(f"{workers} workers need a GPU each, and the cluster has at most {usable}: try --gpus 0")
        return ScalingConfig(num_workers=workers, use_gpu=True)
    sizes = [node["Resources"]["CPU"] for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    if not sizes:
        raise InputError("the Ray cluster has no node with CPUs to train on")
    if workers > sum(sizes):
        raise InputError(f"{workers} workers need a CPU each, and the cluster has {sum(sizes):g}")
    fitting = min(sizes) / math.ceil(workers / len(sizes))
    free = ray.available_resources().get("CPU", 0) / workers
    threads = max(1, int(min(fitting, free, _MAX_THREADS)))
    return ScalingConfig(num_workers=workers, resources_per_worker={"CPU": threads})


def checkpoint_storage(storage: str | None) -> str:
    """The folder or URI for checkpoints, once it is known that this process can write there."""
    if storage is None and len({node["NodeManagerHostname"] for node in ray.nodes() if node["Alive"]}) > 1:
        raise InputError("the cluster has several machines: give --storage a folder or URI that all of them can reach")
    location = storage or str(home() / "checkpoints")
    if "://" not in location:
        location = str(expanded(location).absolute())
    try:
        filesystem, path = FileSystem.from_uri(location)
        filesystem.create_dir(path)
    except (OSError, ArrowException) as error:
        raise InputError(f"cannot keep checkpoints in {location}: {str(error).splitlines()[0]}") from error
    return location


def train_network(
    arrays: TrainingArrays, config: Config, scaling: ScalingConfig, storage: str, on_epoch: OnEpoch
) -> Arrays:
    """Train, and return the weights. Workers that die are replaced, and go on from the last checkpoint.

    `on_epoch(number, metrics)` is called in this process, on another thread. It sees again any epoch that a
    restart repeats.
    """
    name = f"train-{uuid.uuid4().hex}"  # Ray would resume an earlier run of the same name
    every = math.ceil(ROWS_PER_CHECKPOINT / len(arrays.train["labels"]))
    with _relayed(on_epoch) as progress, _interruptible(), _removed_afterwards(storage, name):
        job = {"arrays": ray.put(arrays), "config": config, "progress": progress, "every": every}
        trainer = DataParallelTrainer(
            _work,
            train_loop_config=job | {"threads": (scaling.resources_per_worker or {}).get("CPU", 1)},
            backend_config=SharedCards(),
            scaling_config=scaling,
            run_config=RunConfig(
                name=name,
                storage_path=storage,
                failure_config=FailureConfig(max_failures=RESTARTS),
                checkpoint_config=CheckpointConfig(num_to_keep=1),
            ),
        )
        try:
            weights: Arrays = trainer.fit().return_value
        except TrainingFailedError as error:
            causes = [*getattr(error, "worker_failures", {}).values(), error]
            raise InputError(f"training failed: {str(causes[0]).strip().splitlines()[-1]}") from error
    return weights


def _work(job: dict[str, Any]) -> Arrays | None:
    context, device = ray.train.get_context(), ray.train.torch.get_device()
    rank, config = context.get_world_rank(), job["config"]
    if device.type == "cuda":
        torch.cuda.set_device(device)
    if sys.platform != "darwin":  # see the package's __init__
        # Ray leaves this to an OMP_NUM_THREADS that it inherits, as from `ray up`.
        torch.set_num_threads(job["threads"])

    def on_epoch(epoch: Epoch) -> None:
        if epoch.number % job["every"] == 0 and epoch.number < config.epochs:
            with tempfile.TemporaryDirectory() as folder:
                if rank == 0:
                    epoch.save(Path(folder))
                ray.train.report(epoch.metrics, ray.train.Checkpoint.from_directory(folder) if rank == 0 else None)
        if rank == 0:
            job["progress"].put((epoch.number, epoch.metrics))

    with process_group(device), ExitStack() as stack:
        checkpoint = ray.train.get_checkpoint()
        weights = loop.train(
            ray.get(job["arrays"]),
            config,
            device=device,
            rank=rank,
            world_size=context.get_world_size(),
            resume=Path(stack.enter_context(checkpoint.as_directory())) if checkpoint else None,
            on_epoch=on_epoch,
        )
    return weights if rank == 0 else None


@contextmanager
def _relayed(on_epoch: OnEpoch) -> Iterator[Queue]:
    """A queue for a worker on any node to put epochs on, so that only the driver needs MLflow and a terminal."""
    queue = Queue(actor_options={"num_cpus": 0, "label_selector": _this_node()})

    def relay() -> None:
        with suppress(ray.exceptions.RayError):  # Ray is going down, and the main thread will say why
            while (epoch := queue.get()) is not None:
                on_epoch(*epoch)

    thread = threading.Thread(target=relay, daemon=True)
    thread.start()
    try:
        yield queue
    finally:
        queue.put(None)
        thread.join()
        queue.shutdown(force=True)


def _this_node() -> dict[str, str]:
    return {"ray.io/node-id": ray.get_runtime_context().get_node_id()}


@contextmanager
def _interruptible() -> Iterator[None]:
    """Ray Train takes over Ctrl-C for good, and answers it by exiting as if training had succeeded."""
    handler = signal.getsignal(signal.SIGINT)
    try:
        yield
    except SystemExit as stop:
        if stop.code in (0, 1):  # its exit with 0 becomes one with 1 on the way out of `ray.get`
            raise KeyboardInterrupt from None
        raise
    finally:
        if signal.getsignal(signal.SIGINT) is not handler:
            signal.signal(signal.SIGINT, handler)


@contextmanager
def _removed_afterwards(storage: str, name: str) -> Iterator[None]:
    try:
        yield
    finally:
        filesystem, path = FileSystem.from_uri(storage)
        with suppress(OSError):  # a run that never started has no folder
            filesystem.delete_dir(f"{path}/{name}")
