"""Answer chunks of a screen in Ray Data tasks. They are sent the model and the targets, and need no shared disk."""

import tempfile
from collections.abc import Generator, Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path

import pyarrow as pa
import ray.data
import torch

from precursa.pipelines.cluster import quiet_datasets, ray_session
from precursa.planning.options import Options
from precursa.planning.predictor import Predictor
from precursa.planning.screening import answer_queries

# Queries handed to Ray at a time, about two million formulas, so that memory stays flat.
_WAVE_BYTES = 100 * 2**20
_OBJECT_STORE_BYTES = 500 * 2**20  # of a private Ray, which would otherwise spread over a third of the memory


@lru_cache(maxsize=1)
def _predictor(bundle_files: "ray.ObjectRef[dict[str, bytes]]") -> tuple[Predictor, object]:
    """Loaded once in each worker, with the folder that it goes on reading."""
    torch.set_num_threads(1)  # a task has one core
    folder = tempfile.TemporaryDirectory()
    for name, content in ray.get(bundle_files).items():
        Path(folder.name, name).write_bytes(content)
    return Predictor.load(folder.name), folder


def _answer(queries: pa.Table, bundle_files: "ray.ObjectRef[dict[str, bytes]]", options: Options) -> pa.Table:
    return answer_queries(_predictor(bundle_files)[0], queries, options).append_column("chunk", queries["chunk"])


def answer_on_ray(
    chunks: Iterable[pa.Table], bundle_folder: Path, options: Options
) -> Generator[tuple[int, pa.Table], None, None]:
    """Yield each chunk's position and answers, in the order in which they are finished."""
    with ray_session(object_store_memory=_OBJECT_STORE_BYTES):
        quiet_datasets(in_order=False)
        files = ray.put({path.name: path.read_bytes() for path in bundle_folder.iterdir() if path.is_file()})
        for wave in _waves(chunks):
            answers = ray.data.from_arrow(wave).map_batches(
                partial(_answer, bundle_files=files, options=options),
                num_cpus=1,
                batch_size=None,  # a chunk is a block, and stays one
                batch_format="pyarrow",
            )
            for block in answers.iter_batches(batch_size=None, batch_format="pyarrow"):
                yield block["chunk"][0].as_py(), block.drop_columns("chunk")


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
