"""Magpie features computed by Ray Data, on every node that has a free CPU."""

import numpy as np
import ray
import ray.data

from precursa.features.magpie import magpie
from precursa.pipelines.cluster import quiet_datasets

_MAX_BLOCK_ROWS = 20_000


def featurize(fractions: np.ndarray) -> np.ndarray:
    """`magpie(fractions)`, row for row: [n, 103] element fractions to [n, 132] features. Needs a Ray session."""
    if not len(fractions):
        return magpie(fractions)
    return np.concatenate([block["data"] for block in feature_blocks(fractions).iter_batches(batch_size=None)])


def feature_blocks(fractions: np.ndarray) -> ray.data.Dataset:
    """Materialized, because a lazy dataset waits forever once training workers hold every CPU."""
    quiet_datasets(in_order=True)
    nodes = sum(node["Alive"] for node in ray.nodes())
    blocks = min(len(fractions), max(2 * nodes, -(-len(fractions) // _MAX_BLOCK_ROWS)))
    rows = ray.data.from_numpy(np.array_split(fractions, blocks))
    return rows.map_batches(lambda block: {"data": magpie(block["data"])}, batch_size=None).materialize()
