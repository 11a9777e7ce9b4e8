"""Structure vectors for a corpus, computed by Ray Data actors: one for each GPU, or else for each CPU."""

import json
import logging
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import ray
from numpy.typing import NDArray

from precursa.corpus.splits import Split
from precursa.corpus.structures import check_split
from precursa.pipelines.cluster import quiet_datasets, ray_session
from precursa.pipelines.gpus import usable_gpus
from precursa.structures.cell import Cell
from precursa.structures.encoders import Vector, embed, find_encoder, foreign_elements, with_weights

logger = logging.getLogger(__name__)

_BLOCK_CELLS = 32
_CELLS_PER_ACTOR = 128  # fewer do not repay the start of another actor


def embed_split(split: Split, encoder: str, gpus: int | None = None) -> tuple[Split, dict[str, Vector]]:
    """The split without the ids that contradict their recipe's target, and the vector of each id."""
    split = replace(split, checksums=with_weights(split.checksums, encoder))  # fails before the download, not after it
    checked, crystals = check_split(split)
    known = {mp_id: crystal for mp_id, crystal in crystals.items() if not foreign_elements(crystal, encoder)}
    if len(known) < len(crystals):
        logger.warning("%d structures hold elements that %s does not know", len(crystals) - len(known), encoder)
    # The driver keeps the cache, so the nodes need share no disk, and a full cache starts no Ray.
    vectors = embed(list(known.values()), encoder, encode=partial(_encode_on_ray, encoder, gpus))
    return checked, dict(zip(known, vectors, strict=True))


def _encode_on_ray(encoder: str, gpus: int | None, cells: Iterable[Cell]) -> Iterator[Vector]:
    rows = [{"cell": json.dumps(cell)} for cell in cells]
    with ray_session():
        quiet_datasets(in_order=True)
        resources, gpus = ray.cluster_resources(), usable_gpus(gpus)
        actors = min(gpus or max(1, int(resources.get("CPU", 1))), math.ceil(len(rows) / _CELLS_PER_ACTOR))
        vectors = ray.data.from_items(rows, override_num_blocks=math.ceil(len(rows) / _BLOCK_CELLS)).map_batches(
            _Embedder,
            fn_constructor_args=(find_encoder(encoder).load, "cuda" if gpus else "cpu"),
            batch_size=_BLOCK_CELLS,  # Ray Data refuses None with a GPU
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=actors),
            num_cpus=0 if gpus else 1,
            num_gpus=min(gpus, 1),
        )
        for batch in vectors.iter_batches(batch_size=None):
            yield from batch["vector"]


class _Embedder:
    def __init__(self, load: Any, device: str) -> None:
        self._encode = load(device)

    def __call__(self, batch: Mapping[str, Any]) -> dict[str, NDArray[np.float32]]:
        return {"vector": np.stack(list(self._encode(Cell(*json.loads(text)) for text in batch["cell"])))}
