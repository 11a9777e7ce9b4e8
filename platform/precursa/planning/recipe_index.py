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
    """An index of the recipes that can be cited. Among equals, the best documented and then the newest is first."""

    def __init__(self, table: pa.Table) -> None:
        self.columns = {name: table[name].combine_chunks() for name in table.column_names}
        self._by_merit = _citable_rows(self.columns)

        # The elements of all rows lie end to end. Those of a row start at its offset.
        offsets = _array(self.columns["amounts"].offsets)
        counts = np.diff(offsets)
        elements = _mapped(self.columns["elements"].flatten(), lambda symbol: INDEX[symbol])
        amounts = _array(self.columns["amounts"].flatten())
        shares = amounts / np.add.reduceat(amounts, offsets[:-1]).repeat(counts)

        # For `alike`: a number for each composition, sorted.
        codes = np.add.reduceat(_ELEMENT_CODES[elements] * shares, offsets[:-1])[self._by_merit]
        self._code_order = codes.argsort()
        self._codes = codes[self._code_order]

        # For `nearest`: the rows of a route lie together, and so do their elements.
        routes = self.columns["route"].dictionary_encode()
        route_of_row = _array(routes.indices)[self._by_merit]
        self._routes = {name: number for number, name in enumerate(routes.dictionary.to_pylist())}
        self._route_starts = [0, *np.bincount(route_of_row, minlength=len(self._routes)).cumsum().tolist()]
        rows = self._by_merit[route_of_row.argsort(kind="stable")]
        self._rows: np.ndarray = rows
        self._starts = np.concatenate([[0], counts[rows].cumsum()])
        places = np.arange(self._starts[-1]) + (offsets[rows] - self._starts[:-1]).repeat(counts[rows])
        self._elements, self._shares = elements[places], shares[places]

    def alike(self, amounts: Mapping[str, float]) -> list[int]:
        """The rows whose target may have this composition."""
        code = sum([_CODE_OF[each] * amount for each, amount in amounts.items()]) / sum(amounts.values())
        start, stop = self._codes.searchsorted(code - 1e-6), self._codes.searchsorted(code + 1e-6)
        return [self._by_merit.item(place) for place in sorted(self._code_order[start:stop].tolist())]

    def nearest(self, amounts: Mapping[str, float], route: str) -> np.ndarray:
        """The rows of a route, from the closest composition to the furthest."""
        number = self._routes.get(route)
        if number is None:
            return self._rows[:0]
        first, last = self._route_starts[number : number + 2]
        if last - first < 2:
            return self._rows[first:last]
        wanted, atoms = np.zeros(len(INDEX)), sum(amounts.values())
        for element, amount in amounts.items():
            wanted[INDEX[element]] = amount / atoms
        held = slice(self._starts[first], self._starts[last])
        common = np.minimum(self._shares[held], wanted.take(self._elements[held]))
        overlaps = np.add.reduceat(common, self._starts[first:last] - held.start)
        distances = np.rint(overlaps * -2e6)  # rounded, so that merit decides between equals
        return self._rows[first:last].take(distances.argsort(kind="stable"))


def _citable_rows(columns: Mapping[str, pa.Array]) -> np.ndarray:
    """The rows that worked and are not from a textbook: first those with a temperature, a DOI and a late year."""
    is_citable = _mapped(columns["outcome"], lambda outcome: outcome in WORKED)
    is_citable &= _mapped(columns["source"], lambda source: source != TEXTBOOK)
    merit = pa.table(
        [columns["temperature_c"].is_null(), columns["doi"].is_null(), columns["year"]],
        names=["lacks_temperature", "lacks_doi", "year"],
    )
    order = [("lacks_temperature", "ascending"), ("lacks_doi", "ascending"), ("year", "descending")]
    rows = _array(pc.sort_indices(merit, order))
    return np.asarray(rows[is_citable[rows]], dtype=np.int64)


def _array(numbers: pa.Array) -> np.ndarray:
    """The numbers as a NumPy array. They go through DLPack, since `to_numpy` would import pandas."""
    return np.from_dlpack(numbers)


def _mapped(texts: pa.Array, function: Callable[[Any], Any]) -> np.ndarray:
    """The result of `function` for each text. It is called once for each distinct text, as few of them differ."""
    encoded = texts.dictionary_encode(null_encoding="encode")
    results = np.array([function(text) for text in encoded.dictionary.to_pylist()])
    return results.take(_array(encoded.indices))
