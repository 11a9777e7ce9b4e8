"""Getting GPUs from a Ray cluster: starting them, checking that PyTorch can use them, and running work on them."""

import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

import ray
import torch
from ray.util import placement_group, remove_placement_group
from ray.util.placement_group import PlacementGroup
from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

from precursa.errors import InputError
from precursa.pipelines.cluster import autoscaler_verdict, is_private, ray_session, running_cluster, startable_gpus
from precursa.pipelines.launches import SetUpCounter

logger = logging.getLogger(__name__)

T = TypeVar("T")

_POLL_S = 3
_PATIENCE_S = 15  # an autoscaler looks at what is wanted every five seconds
_MAX_FAILED_SET_UPS = 2  # one may be bad luck


def known_gpus() -> int:
    """How many the cluster has now, or says that it can start."""
    return max(int(ray.cluster_resources().get("GPU", 0)), startable_gpus())


def usable_gpus(asked: int | None) -> int:
    """How many GPUs to work on, once they are up and have been tried. Needs a Ray session.

    A number that was asked for is given or refused. None gives all that the cluster has or can start, though it starts
    only one, and 0 with a warning if that one is of no use.
    """
    if asked is None:
        if (known := known_gpus()) and (fault := _fault_of(1)):
            logger.warning("Working on the CPU: %s", fault)
            return 0
        return known
    if asked and (fault := _fault_of(asked)):
        raise InputError(f"--gpus {asked}: {fault}. --gpus 0 works on the CPU")
    return asked


@contextmanager
def gpu_session(asked: int | None) -> Iterator[int]:
    """Yield `usable_gpus(asked)`, for work that needs Ray only to reach a GPU. With none to be had, no Ray starts."""
    if asked or (asked is None and (torch.cuda.device_count() or running_cluster())):
        with ray_session():
            yield usable_gpus(asked)
    else:
        yield 0


def reserved_device() -> str:
    """The torch device of this task or actor. On a GPU, its neighbour searches go there too."""
    if not ray.get_gpu_ids():
        return "cpu"
    torch.cuda.init()  # type: ignore[no-untyped-call]
    return "cuda"


def on_gpus(gpus: int, jobs: Sequence[Callable[..., T]]) -> Iterator[T]:
    """Yield each `job(device=...)` in order: from `gpus` tasks at a time that have a GPU each, or from this process."""
    if not gpus:
        yield from (job(device="cpu") for job in jobs)
        return
    # No CPU, so that a job can start tasks of its own on the smallest node.
    task = ray.remote(num_gpus=1, num_cpus=0)(_run)
    started = [task.remote(job) for job in jobs[:gpus]]
    try:
        for number in range(len(jobs)):
            answer = ray.get(started[number])
            if isinstance(answer, InputError):
                raise answer
            if number + gpus < len(jobs):
                started.append(task.remote(jobs[number + gpus]))
            yield answer
    finally:
        for each in started:
            ray.cancel(each, force=True)


def run_on_gpu(job: Callable[..., T], use_gpu: bool) -> T:
    """Return `job(device=...)`, from a task that has a GPU or, without `use_gpu`, from this process."""
    [result] = on_gpus(1 if use_gpu else 0, [job])
    return result


def _run(job: Callable[..., T]) -> T | InputError:
    try:
        return job(device=reserved_device())
    except InputError as error:  # raised here, it would reach the user wrapped in a traceback
        return error


def _fault_of(count: int) -> str | None:
    """Reserve `count` GPUs at once, which makes an autoscaler start them, and say what keeps them from being used."""
    present = int(ray.cluster_resources().get("GPU", 0))
    if count > present and is_private():
        return f"this machine has {_counted(present)}"
    set_ups = SetUpCounter()
    group = placement_group([{"GPU": 1}] * count)
    try:
        return _wait_for(group, set_ups) or _try_each(group)
    finally:
        with suppress(ray.exceptions.RayError):  # Ray is going down
            remove_placement_group(group)


def _wait_for(group: PlacementGroup, set_ups: SetUpCounter) -> str | None:
    """Wait until the group has its GPUs, or return why it never will."""
    count = group.bundle_count
    said, refusals = set(), 0
    while not group.wait(_POLL_S):
        present = int(ray.cluster_resources().get("GPU", 0))
        needs_machines = count > present
        failures = set_ups.failures()
        if needs_machines and failures >= _MAX_FAILED_SET_UPS:
            return f"{failures} machines were launched and failed their set-up; `ray monitor cluster.yaml` shows why"
        idle, launch_error = autoscaler_verdict(group.id.hex())
        refusals = refusals + 1 if idle and needs_machines else 0
        if refusals * _POLL_S >= _PATIENCE_S:
            return f"the cluster has {_counted(present)} and cannot start enough"
        waiting = f"Waiting for the cluster to {'start' if needs_machines else 'free'} {_counted(count)}"
        news = f"{waiting}; its last try failed: {launch_error}" if launch_error else waiting
        if news not in said:
            logger.warning(news)
            said.add(news)
    return None


def _try_each(group: PlacementGroup) -> str | None:
    """Why PyTorch cannot use one of the group's GPUs, or None if it can use them all."""
    trial = ray.remote(num_gpus=1, num_cpus=0, max_retries=0)(_try_gpu)
    tried = [
        trial.options(scheduling_strategy=PlacementGroupSchedulingStrategy(group, bundle)).remote()
        for bundle in range(group.bundle_count)
    ]
    try:
        fault = next(filter(None, ray.get(tried)), None)
    except ray.exceptions.WorkerCrashedError:
        fault = "it crashed on a first small sum"
    return f"PyTorch {torch.__version__} cannot use the GPU: {fault}" if fault else None


def _counted(gpus: int) -> str:
    return f"{gpus or 'no'} GPU{'s' * (gpus > 1)}"


def _try_gpu() -> str | None:
    """`is_available` is true of a card that the build has no kernels for, so one is run."""
    if not torch.backends.cuda.is_built():  # type: ignore[no-untyped-call]
        return "it was built without CUDA"
    with warnings.catch_warnings(record=True) as hints:  # which name an old card or driver better than the error does
        warnings.simplefilter("always")
        try:
            ones = torch.ones(8, 8, device="cuda")
            (ones @ ones).sum().item()
        except RuntimeError as error:
            return " ".join(str(hints[0].message).split()) if hints else str(error).strip().splitlines()[0]
    return None
