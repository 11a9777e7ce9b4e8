"""Finds rows in a table of recipes by route and by composition, without a Python object for each."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from precursa.chemistry.elements import INDEX
from precursa.corpus.recipe import TEXTBOOK, WORKED

_ELEMENT_CODES = np.sin(np.arange(1, len(INDEX) + 1) ** 2.0)  # unrelated numbers: their mean names a composition
_CODE_OF = dict(zip(INDEX, _ELEMENT_CODES.tolist(), strict=True))


class RecipeIndex:
    """Of the rows that can be cited. Among equals, the best documented and then the newest comes first."""

    def __init__(self, table: pa.Table) -> None:
        self.columns = columns = {name: table[name].combine_chunks() for name in table.column_names}
        citable = _mapped(columns["outcome"], lambda outcome: outcome in WORKED)
        citable &= _mapped(columns["source"], lambda source: source != TEXTBOOK)
        merit = pa.table([columns["temperature_c"].is_null(), columns["doi"].is_null(), columns["year"]], list("tdy"))
        rows = _array(pc.sort_indices(merit, [("t", "ascending"), ("d", "ascending"), ("y", "descending")]))
        rows = rows[citable[rows]].astype(np.int64)

        ends = _array(columns["amounts"].offsets)
        counts, elements = np.diff(ends), _mapped(columns["elements"].flatten(), INDEX.__getitem__)
        amounts = _array(columns["amounts"].flatten())
        shares = amounts / np.add.reduceat(amounts, ends[:-1]).repeat(counts)
        codes = np.add.reduceat(_ELEMENT_CODES[elements] * shares, ends[:-1])[rows]
        self._by_merit, self._code_order = rows, codes.argsort()
        self._codes = codes[self._code_order]

        # The rows of a route lie together, and so do their elements.
        routes = columns["route"].dictionary_encode()
        route_of = _array(routes.indices)[rows]
        self._routes = {name: number for number, name in enumerate(routes.dictionary.to_pylist())}
        self._route_starts = [0, *np.bincount(route_of, minlength=len(self._routes)).cumsum().tolist()]
        rows = rows[route_of.argsort(kind="stable")]
        self._rows: np.ndarray = rows
        self._starts = np.concatenate([[0], counts[rows].cumsum()])
        places = np.arange(self._starts[-1]) + (ends[rows] - self._starts[:-1]).repeat(counts[rows])
        self._elements, self._shares = elements[places], shares[places]

    def alike(self, amounts: Mapping[str, float]) -> list[int]:
        """The rows whose target may have this composition."""
        code = sum([_CODE_OF[each] * amount for each, amount in amounts.items()]) / sum(amounts.values())
        start, stop = self._codes.searchsorted(code - 1e-6), self._codes.searchsorted(code + 1e-6)
        return [self._by_merit.item(place) for place in sorted(self._code_order[start:stop].tolist())]

    def nearest(self, amounts: Mapping[str, float], route: str) -> np.ndarray:
        """The rows of a route, from the closest composition to the furthest."""
        number = self._routes.get(route)
        first, last = (0, 0) if number is None else self._route_starts[number : number + 2]
        if last - first < 2:
            return self._rows[first:last]
        wanted, atoms = np.zeros(len(INDEX)), sum(amounts.values())
        for element, amount in amounts.items():
            wanted[INDEX[element]] = amount / atoms
        held = slice(self._starts[first], self._starts[last])
        common = np.minimum(self._shares[held], wanted.take(self._elements[held]))
        distances = np.rint(np.add.reduceat(common, self._starts[first:last] - held.start) * -2e6)
        return self._rows[first:last].take(distances.argsort(kind="stable"))


def _array(numbers: pa.Array) -> np.ndarray:
    """Through DLPack, since `to_numpy` would import pandas."""
    return np.from_dlpack(numbers)


def _mapped(texts: pa.Array, function: Callable[[Any], Any]) -> np.ndarray:
    """`function` of each of many texts, few of which differ."""
    encoded = texts.dictionary_encode(null_encoding="encode")
    return np.array(list(map(function, encoded.dictionary.to_pylist()))).take(_array(encoded.indices))
