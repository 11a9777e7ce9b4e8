"""Measured melting points, and the boiling points of the elements. The sources are in data/README.md."""

import csv
from functools import cache
from pathlib import Path
from typing import NamedTuple

SHIPPED = Path(__file__).parent / "data" / "melting_points.csv"


class Points(NamedTuple):
    """The melting and the boiling point of a substance."""

    melting_c: float  # for some compounds a transition or a decomposition, as for BaCO3, or that of a hydrate
    boiling_c: float | None  # elements only; under the melting point if it sublimes


@cache
def listed_points() -> dict[str, Points]:
    """The points by formula, with the elements in alphabetical order and every count written: Bi2O3, Cl1Na1, Li."""
    points = {}
    with SHIPPED.open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            boiling_c = float(row["boiling_c"]) if row["boiling_c"] else None
            points[row["formula"]] = Points(float(row["melting_c"]), boiling_c)
    return points
