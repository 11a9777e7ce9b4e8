"""Published recipes that used the same reagents for a similar target."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pyarrow as pa

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.recipe import WORKED, route_key
from precursa.corpus.store import read_table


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


@dataclass(frozen=True, slots=True)
class _Uses:
    """Every recipe of one route, the best documented and then the newest first."""

    precedents: list[Precedent]
    elements: list[str]
    fractions: np.ndarray  # [recipes, elements]


class Precedents:
    def __init__(self, *paths: Path) -> None:
        self._table = pa.concat_tables(map(read_table, paths))
        self._rows: dict[str, list[int]] = {}
        routes, outcomes = (self._table[name].to_pylist() for name in ("route", "outcome"))
        for row, (route, outcome) in enumerate(zip(routes, outcomes, strict=True)):
            if outcome in WORKED:
                self._rows.setdefault(route, []).append(row)
        self._uses = lru_cache(maxsize=2048)(self._read_uses)

    def nearest(self, target: Formula, reagents: Sequence[Reagent], limit: int = 3) -> tuple[Precedent, ...]:
        """The recipes from exactly these reagents whose composition is closest, one per paper."""
        route = route_key(reagents)
        if route not in self._rows:
            return ()
        uses = self._uses(route)
        wanted = np.array([target.amounts.get(element, 0) for element in uses.elements]) / sum(target.amounts.values())
        distances = np.abs(uses.fractions - wanted).sum(1).round(6)
        papers: dict[str, Precedent] = {}
        for row in np.argsort(distances, kind="stable"):
            if len(papers) == limit:
                break
            precedent = uses.precedents[row]
            papers.setdefault(precedent.doi or precedent.target, precedent)
        return tuple(papers.values())

    def _read_uses(self, route: str) -> _Uses:
        # Table.take on a list or a numpy array would import pandas.
        rows = np.array(self._rows[route], np.int64)
        records = self._table.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, pa.py_buffer(rows)])).to_pylist()
        records.sort(key=lambda one: (one["temperature_c"] is None, one["doi"] is None, -(one["year"] or 0)))
        elements = sorted({element for one in records for element in one["elements"]})
        amounts = [dict(zip(one["elements"], one["amounts"], strict=True)) for one in records]
        matrix = np.array([[one.get(element, 0.0) for element in elements] for one in amounts])
        for one in records:
            one |= {
                "url": one["doi"] and f"https://doi.org/{quote(one['doi'])}",
                "impurities": tuple(one["impurities"]),
            }
        precedents = [Precedent(*(one[field.name] for field in fields(Precedent))) for one in records]
        return _Uses(precedents, elements, matrix / matrix.sum(1, keepdims=True))
