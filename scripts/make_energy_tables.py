"""Remake the tables in platform/precursa/energetics/data: python scripts/make_energy_tables.py FOLDER

FOLDER holds the source files that the README beside those tables lists.
"""

import csv
import gzip
import json
import math
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from pymatgen.core import Composition, Element

from precursa.chemistry.elements import GAS_FORMING, INDEX, SYMBOLS
from precursa.energetics import melting
from precursa.energetics.building import Entry, write_table
from precursa.energetics.table import SHIPPED, ZERO_C_K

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


def compounds_melting_c(folder: Path) -> Iterator[tuple[str, float]]:
    with gzip.open(folder / "melting_points_s4.json.gz") as text:
        for row in json.load(text):
            yield row["composition"], row["range_value"][0] if row["value"] is None else row["value"]
    with (folder / "melting_points_binaries.csv").open() as lines:
        for row in csv.DictReader(lines):
            yield row["Compound"], float(row["melt_temp_K"]) - ZERO_C_K


def inorganic_name(formula: str) -> str | None:
    """The table's name for a compound, such as Cl1Na1, or None if the text is no inorganic compound."""
    symbols = re.findall("[A-Za-z][a-z]*", formula)
    if not re.fullmatch(r"[A-Z(][A-Za-z0-9()]+", formula) or not all(symbol in INDEX for symbol in symbols):
        return None
    counts = counts_of(formula)
    most_carbon = 0 if GAS_FORMING.issuperset(counts) else 1  # a metal's hydrogencarbonate has one
    is_organic = "H" in counts and counts.get("C", 0) > most_carbon
    if len(counts) < 2 or is_organic:
        return None
    factor = math.gcd(*counts.values())
    return "".join(f"{each}{counts[each] // factor}" for each in sorted(counts))


def write_melting_points(folder: Path) -> int:
    """Write the points of inorganic compounds and the elements, and return how many there are.

    Of several values the highest is kept: a lower one is often a hydrate's.
    """
    points: dict[str, tuple[int, int | str]] = {}
    for formula, melting_c in compounds_melting_c(folder):
        name = inorganic_name(formula)
        if name and (name not in points or round(melting_c) > points[name][0]):
            points[name] = round(melting_c), ""
    for element in map(Element, SYMBOLS[: INDEX["Am"]]):
        if element.melting_point:
            boiling_c = round(element.boiling_point - ZERO_C_K) if element.boiling_point else ""
            points[element.symbol] = round(element.melting_point - ZERO_C_K), boiling_c
    rows = [f"{name},{melting_c},{boiling_c}\n" for name, (melting_c, boiling_c) in sorted(points.items())]
    melting.SHIPPED.write_text("".join(["formula,melting_c,boiling_c\n", *rows]))
    return len(rows)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    print(f"{write_table(entries(folder), SOURCE, SHIPPED):,} phases in {SHIPPED.stat().st_size:,} bytes")
    print(f"{write_melting_points(folder):,} melting points")
