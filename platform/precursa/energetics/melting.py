"""Measured melting points, and the boiling points of the elements. The sources are in data/README.md."""

import csv
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from precursa.chemistry.formula import Formula, atoms_of

SHIPPED = Path(__file__).parent / "data" / "melting_points.csv"


class Points(NamedTuple):
    melting_c: float  # for some compounds a transition or a decomposition, as for BaCO3, or that of a hydrate
    boiling_c: float | None  # elements only; under the melting point if it sublimes


def measured_points(amounts: Mapping[str, float]) -> Points | None:
    """Of this composition, at any scale."""
    return _points().get(Formula("", dict(amounts)).key)


@cache
def _points() -> dict[str, Points]:
    with SHIPPED.open(encoding="utf-8") as lines:
        return {
            Formula("", dict(atoms_of(row["formula"]))).key: Points(
                float(row["melting_c"]), float(row["boiling_c"]) if row["boiling_c"] else None
            )
            for row in csv.DictReader(lines)
        }
