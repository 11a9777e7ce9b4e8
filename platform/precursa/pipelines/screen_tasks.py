"""Answer chunks of a screen in Ray Data tasks. They are sent the model and the targets, and need no shared disk."""

import tempfile
from collections.abc import Generator, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import ray.data
import torch
from ray.util import ActorPool

from precursa.pipelines.cluster import quiet_datasets, ray_session
from precursa.pipelines.gpus import reserved_device, usable_gpus
from precursa.planning.options import Options
from precursa.planning.predictor import Predictor
from precursa.planning.screening import answer_queries

# Queries handed to Ray at a time, about two million formulas, so that memory stays flat.
_WAVE_BYTES = 100 * 2**20
_OBJECT_STORE_BYTES = 500 * 2**20  # of a private Ray, which would otherwise spread over a third of the memory
_ACTORS_PER_GPU = 4  # one leaves it waiting for the parser and the chemistry, which run on a core


@lru_cache(maxsize=1)
def _predictor(bundle_files: "ray.ObjectRef[dict[str, bytes]]") -> tuple[Predictor, object]:
    """Loaded once in each worker, with the folder that it goes on reading."""
    torch.set_num_threads(1)  # a task has one core
    folder = tempfile.TemporaryDirectory()
    for name, content in ray.get(bundle_files).items():
        Path(folder.name, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder.name, name).write_bytes(content)
    return Predictor.load(folder.name, device=reserved_device()), folder


def _answer(queries: pa.Table, bundle_files: "ray.ObjectRef[dict[str, bytes]]", options: Options) -> pa.Table:
    return answer_queries(_predictor(bundle_files)[0], queries, options).append_column("chunk", queries["chunk"])


class _OnGpu:
    """Ray ends a task's process once it has used a GPU. An actor keeps the model there."""

    def answer(self, queries: pa.Table, job: dict[str, Any]) -> pa.Table:
        return _answer(queries, **job)


def answer_on_ray(
    chunks: Iterable[pa.Table], bundle_folder: Path, options: Options, gpus: int = 0
) -> Generator[tuple[int, pa.Table], None, None]:
    """Yield each chunk's position and answers, in the order in which they are finished."""
    with ray_session(object_store_memory=_OBJECT_STORE_BYTES):
        quiet_datasets(in_order=False)
        gpus = usable_gpus(gpus)
        paths = filter(Path.is_file, bundle_folder.rglob("*"))  # a fine-tuned model has its base in a folder
        files = ray.put({path.relative_to(bundle_folder).as_posix(): path.read_bytes() for path in paths})
        job = {"bundle_files": files, "options": options}
        for wave in _waves(chunks):
            for block in _on_gpus(wave, job, gpus) if gpus else _on_cpus(wave, job):
                yield block["chunk"][0].as_py(), block.drop_columns("chunk")


def _on_cpus(wave: list[pa.Table], job: dict[str, Any]) -> Iterator[pa.Table]:
    # With no batch size, a chunk is a block and stays one.
    answers = ray.data.from_arrow(wave).map_batches(
        _answer, fn_kwargs=job, num_cpus=1, batch_size=None, batch_format="pyarrow"
    )
    yield from answers.iter_batches(batch_size=None, batch_format="pyarrow")


def _on_gpus(wave: list[pa.Table], job: dict[str, Any], gpus: int) -> Iterator[pa.Table]:
    """Not in Ray Data, which for a GPU insists on cutting batches of its own."""
    # No CPU is reserved, since a pool would wait for ever on an actor that found none.
    actor = ray.remote(num_gpus=1 / _ACTORS_PER_GPU, num_cpus=0, max_restarts=3, max_task_retries=3)(_OnGpu)
    pool = ActorPool([actor.remote() for _ in range(min(len(wave), gpus * _ACTORS_PER_GPU))])
    yield from pool.map_unordered(lambda each, queries: each.answer.remote(queries, job), wave)


def _waves(chunks: Iterable[pa.Table]) -> Iterator[list[pa.Table]]:
    wave: list[pa.Table] = []
    size = 0
    for index, chunk in enumerate(chunks):
        wave.append(chunk.append_column("chunk", pa.repeat(index, len(chunk))))
        size += wave[-1].nbytes
        if size >= _WAVE_BYTES:
            yield wave
            wave, size = [], 0
    if wave:
        yield wave
