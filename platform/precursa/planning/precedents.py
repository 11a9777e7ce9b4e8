"""Recipes on record for the very compound, and for similar ones from the same reagents."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pyarrow as pa

from precursa.chemistry.elements import INDEX
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.recipe import TEXTBOOK, WORKED, is_own, route_key
from precursa.corpus.store import read_table
from precursa.energetics.plausibility import why_implausible

_MOST_ATOMS = 150  # a mined formula with more is a mixture in mol% that was multiplied out, such as P200S500
_ELEMENT_CODES = np.sin(np.arange(1, len(INDEX) + 1) ** 2.0)  # unrelated numbers: their mean names a composition


@dataclass(frozen=True, slots=True)
class Precedent:
    target: str
    doi: str | None  # None for a recipe from a group's own records
    url: str | None
    year: int | None
    temperature_c: float | None  # the hottest firing
    time_h: float | None
    atmosphere: str | None
    impurities: tuple[str, ...]
    source: str = ""  # the corpus or file; "starter" recipes are model-labelled, not published
    other_precursors: tuple[str, ...] = ()  # what it used, if that is not the route's set


class _Report:
    """One row of the table."""

    def __init__(self, cells: dict[str, Any]) -> None:
        self.cells, self.amounts = cells, dict(zip(cells["elements"], cells["amounts"], strict=True))
        self.paper: str = cells["doi"] or cells["target"]

    @cached_property
    def target(self) -> Formula:
        return Formula(self.cells["target"], self.amounts, frozenset(self.cells["unknown"]))

    @cached_property
    def is_debris(self) -> bool:
        """Whether the text miner misread its target."""
        mined = not is_own(self.cells["source"])
        return mined and (sum(self.amounts.values()) > _MOST_ATOMS or why_implausible(self.target) is not None)

    def cited(self, route: str) -> Precedent:
        cells = self.cells
        return Precedent(
            **{name: cells[name] for name in ("target", "doi", "year", "temperature_c", "time_h", "atmosphere")},
            url=cells["doi"] and f"https://doi.org/{quote(cells['doi'])}",
            impurities=tuple(cells["impurities"]),
            source=cells["source"],
            other_precursors=() if cells["route"] == route else tuple(cells["precursors"]),
        )


@dataclass(frozen=True, slots=True)
class _Uses:
    """Every recipe of one route."""

    reports: list[_Report]
    elements: list[str]
    fractions: np.ndarray  # [recipes, elements]


class Precedents:
    def __init__(self, *paths: Path) -> None:
        self._table = pa.concat_tables(map(read_table, paths))
        self._by_route: dict[str, list[int]] = {}
        columns = (self._table[name].to_pylist() for name in ("route", "outcome", "source"))
        for row, (route, outcome, source) in enumerate(zip(*columns, strict=True)):
            if outcome in WORKED and source != TEXTBOOK:
                self._by_route.setdefault(route, []).append(row)
        citable = np.fromiter(chain.from_iterable(self._by_route.values()), np.int64)
        codes = _composition_codes(self._table)[citable] if len(citable) else np.zeros(0)
        order = codes.argsort()
        self._by_code, self._codes = citable[order], codes[order]
        self._uses = lru_cache(maxsize=2048)(self._read_uses)
        self._of = lru_cache(maxsize=2048)(self._read_compound)

    def nearest(self, target: Formula, reagents: Sequence[Reagent], limit: int = 3) -> tuple[Precedent, ...]:
        """The recipes from exactly these reagents whose composition is closest, one per paper.

        If none of them is for the very compound, one that made it from other reagents comes first.
        """
        route, same = route_key(reagents), self._of(target)
        first = [one for one in same if one.cells["route"] == route] or same[:1]
        reports = _one_a_paper(chain(first, self._similar(target, route)))
        return tuple(one.cited(route) for one in islice(reports, limit))

    def has(self, target: Formula) -> bool:
        """Whether a paper or a group's run made this very compound."""
        return any(one.cells["source"] != "starter" for one in self._of(target))

    def fired_c(self, target: Formula) -> list[float]:
        """The final firing of the very compound in each paper or run. A mined paper may give only a calcination."""
        temperatures: dict[str | int, float] = {}
        for number, one in enumerate(self._of(target)):
            final_c = one.cells["sintering_c"] or (is_own(one.cells["source"]) and one.cells["temperature_c"])
            if final_c and one.cells["source"] != "starter":  # model-labelled, so no report
                temperatures.setdefault(one.cells["doi"] or number, final_c)
        return list(temperatures.values())

    def _similar(self, target: Formula, route: str) -> Iterator[_Report]:
        if route in self._by_route:
            uses, atoms = self._uses(route), sum(target.amounts.values())
            wanted = np.array([target.amounts.get(element, 0) for element in uses.elements]) / atoms
            distances = np.abs(uses.fractions - wanted).sum(1).round(6)
            yield from (one for row in distances.argsort(kind="stable") if not (one := uses.reports[row]).is_debris)

    def _read_uses(self, route: str) -> _Uses:
        reports = self._reports(np.array(self._by_route[route], np.int64))
        elements = sorted({element for one in reports for element in one.amounts})
        matrix = np.array([[one.amounts.get(element, 0.0) for element in elements] for one in reports])
        return _Uses(reports, elements, matrix / matrix.sum(1, keepdims=True))

    def _read_compound(self, target: Formula) -> list[_Report]:
        amounts = target.amounts
        code = sum(_ELEMENT_CODES[INDEX[each]] * amount for each, amount in amounts.items()) / sum(amounts.values())
        start, stop = self._codes.searchsorted([code - 1e-6, code + 1e-6])
        found = self._reports(np.sort(self._by_code[start:stop])) if start < stop else []
        return [one for one in found if one.target.key == target.key and not one.is_debris]

    def _reports(self, rows: np.ndarray) -> list[_Report]:
        """The best documented and then the newest first."""
        # Table.take on a list or a numpy array would import pandas.
        records = self._table.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, pa.py_buffer(rows)])).to_pylist()
        records.sort(key=lambda one: (one["temperature_c"] is None, one["doi"] is None, -(one["year"] or 0)))
        return list(map(_Report, records))


def _one_a_paper(reports: Iterable[_Report]) -> Iterator[_Report]:
    papers = set()
    for report in reports:
        if report.paper not in papers:
            papers.add(report.paper)
            yield report


def _composition_codes(table: pa.Table) -> np.ndarray:
    """A number for each row that is equal for equal compositions, without a Python object for each."""
    elements, amounts = (table[name].combine_chunks() for name in ("elements", "amounts"))
    symbols, counts = elements.flatten().dictionary_encode(), np.from_dlpack(amounts.flatten())
    codes = _ELEMENT_CODES[[INDEX[symbol] for symbol in symbols.dictionary.to_pylist()]]
    starts = np.from_dlpack(amounts.offsets)[:-1]
    totals: np.ndarray = np.add.reduceat(codes[np.from_dlpack(symbols.indices)] * counts, starts)
    return totals / np.add.reduceat(counts, starts)
