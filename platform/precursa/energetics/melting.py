"""Measured melting points, and the boiling points of the elements. The sources are in data/README.md."""

import csv
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

SHIPPED = Path(__file__).parent / "data" / "melting_points.csv"


class Points(NamedTuple):
    melting_c: float  # for some compounds a transition or a decomposition, as for BaCO3, or that of a hydrate
    boiling_c: float | None  # elements only; under the melting point if it sublimes


@cache
def listed_points() -> dict[str, Points]:
    """By formula, with the elements in alphabetical order and every count written: Bi2O3, Cl1Na1, Li."""
    with SHIPPED.open(encoding="utf-8") as lines:
        rows = islice(csv.reader(lines), 1, None)
        return {formula: Points(float(melts), float(boils) if boils else None) for formula, melts, boils in rows}
