"""Nearest training recipes, by composition and by structure, with FAISS."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Rows = NDArray[np.int64]

EXACT_ROWS = 5_000  # above this, a composition search scans only the nearest cells, so that it does not go quadratic
_PROBED_CELLS = 6
_REACH = 0.25  # a neighbour's weight falls by e over this squared distance between unit vectors
_RELATIVES = 96  # how many of a training row's own relatives a search looks past


@dataclass(frozen=True)
class RecipeLibrary:
    """The training rows as retrieval sees them."""

    composition: Vectors  # [rows, features], standardised Magpie
    centroids: Vectors  # [cells, features]; no cells means an exact search
    structure: Vectors  # [rows with a structure, width], as the encoder gave them
    structure_rows: Rows  # the row of each structure
    reagents: NDArray[np.int16]  # [rows, reagents] tokens, padded with 0
    weight: Vectors  # [rows]

    def neighbours(
        self,
        count: int,
        composition: Vectors | None,
        structure: Vectors,
        has_structure: NDArray[np.bool_],
        families: Rows | None = None,
    ) -> tuple[Rows, Vectors]:
        """The `count` nearest rows of each query and their weights, 0 for an empty place. Both are [queries, count].

        A query with a structure takes equal shares from both indices. When the queries are the library's own rows,
        `families` [kinds, rows] numbers their targets and papers, and no row is given a member of its own families.
        """
        rows = np.zeros((len(has_structure), count), np.int64)
        weights = np.zeros(rows.shape, np.float32)
        wanted = count if families is None else count + _RELATIVES
        if composition is not None and len(composition):  # FAISS divides by the number of queries
            cosine, found = self._by_composition.search(_unit(composition), wanted)
            distance = 2 - 2 * cosine.clip(-1, 1)
            rows, weights = _nearest(found, distance, count, families, np.arange(len(rows)))
        queries = np.flatnonzero(has_structure)
        if len(queries) and len(self.structure):
            distance, found = self._by_structure.search(structure[queries], wanted)
            found = np.where(found < 0, -1, self.structure_rows[found])
            kept = 0 if composition is None else count - count // 2
            found[(found[:, :, None] == rows[queries, None, :kept]).any(2)] = -1
            distance = np.where(found < 0, 0, distance) / self._structure_spread
            rows[queries, kept:], weights[queries, kept:] = _nearest(found, distance, count - kept, families, queries)
        return rows, weights * self.weight[rows]

    def __getstate__(self) -> dict[str, Any]:
        """Without the indices, which may lie on this machine's GPU."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _by_composition(self) -> Any:
        import faiss

        index: Any = faiss.IndexFlatIP(self.composition.shape[1])
        if len(self.centroids):
            index.add(self.centroids)
            index = faiss.IndexIVFFlat(index, index.d, len(self.centroids), faiss.METRIC_INNER_PRODUCT)
            index.nprobe = _PROBED_CELLS
        return _filled(index, _unit(self.composition))

    @cached_property
    def _by_structure(self) -> Any:
        import faiss

        return _filled(faiss.IndexFlatL2(self.structure.shape[1]), self.structure)

    @cached_property
    def _structure_spread(self) -> float:
        return float(self.structure.var(0).sum()) or 1.0


def cell_centroids(composition: Vectors, *, exact: bool) -> Vectors:
    """Centroids for `RecipeLibrary`: none if the search is to be exact or the library is small."""
    if exact or len(composition) <= EXACT_ROWS:
        return np.zeros((0, composition.shape[1]), np.float32)
    import faiss

    cells = int(len(composition) ** 0.5)
    means = faiss.Kmeans(composition.shape[1], cells, niter=8, spherical=True, seed=0, max_points_per_centroid=64)
    means.train(_unit(composition))
    return np.asarray(means.centroids, np.float32)


def _filled(index: Any, vectors: Vectors) -> Any:
    """On a GPU only if this process already works there: one that it can merely see may be reserved for another."""
    import faiss
    import torch

    index.add(vectors)
    if torch.cuda.is_initialized() and faiss.get_num_gpus():  # type: ignore[no-untyped-call]
        return faiss.index_cpu_to_gpus_list(index, gpus=[torch.cuda.current_device()])
    return index


def _unit(vectors: Vectors) -> Vectors:
    return np.ascontiguousarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9), np.float32)


def _nearest(
    found: Rows, distance: NDArray[np.floating], count: int, families: Rows | None, queries: Rows
) -> tuple[Rows, Vectors]:
    usable = found >= 0
    if families is not None:
        usable &= (families[:, found] != families[:, queries, None]).all(0)
    order = np.argsort(~usable, axis=1, kind="stable")[:, :count]
    weights = np.where(usable, np.exp(-np.minimum(distance / _REACH, 20)), 0).astype(np.float32)
    return np.take_along_axis(found * usable, order, 1), np.take_along_axis(weights, order, 1)
