"""Recipes on record for the very compound, and for similar ones from the same reagents."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pyarrow as pa

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.recipe import is_curated, route_key
from precursa.corpus.store import read_table
from precursa.energetics.plausibility import is_implausible
from precursa.knowledge.thresholds import threshold
from precursa.planning.recipe_index import RecipeIndex
from precursa.planning.results import Precedent

_MOST_ATOMS = threshold("mined_formula_most_atoms")


class _Report:
    """One row of the table. Each cell is read only when it is needed."""

    def __init__(self, columns: dict[str, pa.Array], row: int) -> None:
        self._columns, self._row = columns, row
        self.text, self.doi, self.source = self.cell("target"), self.cell("doi"), self.cell("source")
        self.amounts = dict(zip(self.cell("elements"), self.cell("amounts"), strict=True))
        self.target = Formula(self.text, self.amounts, frozenset(self.cell("unknown")))
        self.paper: str = self.doi or self.text
        self.is_misread = not is_curated(self.source) and (
            sum(self.amounts.values()) > _MOST_ATOMS or is_implausible(self.target)
        )

    def cell(self, name: str) -> Any:
        return self._columns[name][self._row].as_py()

    @cached_property
    def route(self) -> str:
        return str(self.cell("route"))

    @cached_property
    def cited(self) -> Precedent:
        return Precedent(
            self.text,
            self.doi,
            url=self.doi and f"https://doi.org/{quote(self.doi)}",
            year=self.cell("year"),
            temperature_c=self.cell("temperature_c"),
            time_h=self.cell("time_h"),
            atmosphere=self.cell("atmosphere"),
            impurities=tuple(self.cell("impurities")),
            source=self.source,
        )

    @cached_property
    def cited_for_another_route(self) -> Precedent:
        return replace(self.cited, other_precursors=tuple(self.cell("precursors")))


class Precedents:
    """The recipes of one or more prepared tables, to look up by compound and by reagents."""

    def __init__(self, *paths: Path) -> None:
        self._index = RecipeIndex(pa.concat_tables(map(read_table, paths)))
        self._report = lru_cache(maxsize=16384)(partial(_Report, self._index.columns))
        self._reports_of = lru_cache(maxsize=2048)(self._read_compound)

    def nearest(self, target: Formula, reagents: Sequence[Reagent], limit: int = 3) -> tuple[Precedent, ...]:
        """The recipes from exactly these reagents whose composition is closest, one per paper.

        If none of them is for the very compound, one that made it from other reagents comes first.
        """
        route, same = route_key(reagents), self._reports_of(target)
        first = [one for one in same if one.route == route] or same[:1]
        nearest = (self._report(int(row)) for row in self._index.nearest(target.amounts, route))
        similar = (one for one in nearest if not one.is_misread)
        cited = [one.cited for one in islice(_first_of_each_paper(chain(first, similar)), limit)]
        if cited and first and first[0].route != route:
            cited[0] = first[0].cited_for_another_route
        return tuple(cited)

    def has(self, target: Formula) -> bool:
        """Whether a paper or a group's run made this very compound."""
        return any(one.source != "starter" for one in self._reports_of(target))

    def fired_c(self, target: Formula) -> list[float]:
        """The final firing of the very compound in each paper or run. A mined paper may give only a calcination."""
        temperatures: dict[str | int, float] = {}
        for number, one in enumerate(self._reports_of(target)):
            final_c = one.cell("sintering_c")
            if not final_c and is_curated(one.source):
                final_c = one.cell("temperature_c")
            if final_c and one.source != "starter":  # model-labelled, so no report
                temperatures.setdefault(one.doi or number, final_c)
        return list(temperatures.values())

    def _read_compound(self, target: Formula) -> list[_Report]:
        found = map(self._report, self._index.alike(target.amounts))
        return [one for one in found if not one.is_misread and (one.target == target or one.target.key == target.key)]


def _first_of_each_paper(reports: Iterable[_Report]) -> Iterator[_Report]:
    papers = set()
    for report in reports:
        if report.paper not in papers:
            papers.add(report.paper)
            yield report
