"""Remake the tables in platform/precursa/energetics/data: python scripts/make_energy_tables.py FOLDER

FOLDER holds the source files that the README beside those tables lists.
"""

import csv
import gzip
import sys
from collections.abc import Iterator
from pathlib import Path

from pymatgen.core import Composition

from precursa.energetics.building import Entry, write_table
from precursa.energetics.table import SHIPPED

SOURCE = "Materials Project 2024-25 (CC BY 4.0), joined from public copies"


def counts_of(formula: str) -> dict[str, int]:
    return {element: round(count) for element, count in Composition(formula).get_el_amt_dict().items()}


def entries(folder: Path) -> Iterator[Entry]:
    with gzip.open(folder / "mp_ground_states.csv.gz", "rt") as lines:
        for row in csv.DictReader(lines):
            yield Entry(
                counts_of(row["formula"]),
                float(row["formation_energy_per_atom"]),
                float(row["energy_above_hull"]),
                float(row["volume_per_atom"]) if row["volume_per_atom"] else None,
                row["formula_in_icsd"] == "True",
            )


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    print(f"{write_table(entries(folder), SOURCE, SHIPPED):,} phases in {SHIPPED.stat().st_size:,} bytes")
