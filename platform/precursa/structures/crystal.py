"""A crystal structure in its standard cell, with its exact formula."""

import math
import os
import warnings
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pymatgen.core import Composition, Structure
from pymatgen.symmetry.analyzer import SpacegroupAnalyzer

from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_formula
from precursa.errors import InputError, naming
from precursa.home import expanded
from precursa.structures.cif import MAX_SITES, read_cif

MAX_CIF_BYTES = 5 * 2**20
# Tight, so that standardising never moves an atom by enough to change a vector.
SYMMETRY_ANGSTROM = 1e-3
CLOSEST_ATOMS_ANGSTROM = 0.6
LEAST_VOLUME_PER_ATOM = 3.0  # Å³; diamond has 5.7
# The share of atoms in which a formula may differ from a structure: a tenth of one perovskite site is 0.02, and Fe2O3
# against Fe3O4 is 0.029.
MATCH_TOLERANCE = 0.025

os.environ.setdefault("SPGLIB_WARNING", "OFF")  # its C code reports on standard error each attempt that it retries


@dataclass(frozen=True, slots=True)
class Crystal:
    formula: Formula  # exact, with partial occupancies
    structure: Structure  # the primitive cell with one element on each site, as the encoders need it
    notes: tuple[str, ...] = ()


def read_crystal(source: str | os.PathLike[str] | Structure) -> Crystal:
    """From the path of a CIF, or from a pymatgen structure."""
    if not isinstance(source, str | os.PathLike):
        return _standardise(source)
    text = cif_text(expanded(source), str(source))
    with naming(source):
        return parse_cif(text)


def cif_text(path: Path, name: str) -> str:
    try:
        with path.open("rb") as file:
            return file.read(MAX_CIF_BYTES + 1).decode(errors="replace")
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the CIF {name!r:.200}: {getattr(error, 'strerror', error)}") from error


def parse_cif(text: str) -> Crystal:
    if len(text) > MAX_CIF_BYTES or len(text.encode(errors="replace")) > MAX_CIF_BYTES:
        raise InputError("the CIF is larger than 5 MB")
    if "\0" in text:
        raise InputError("not a CIF: it is binary or UTF-16; save it as plain UTF-8 text")
    structure, header = read_cif(text)
    crystal = _standardise(structure)
    try:
        claimed = parse_formula(header)
    except InputError:
        return crystal  # the header is optional, and free text in practice
    if not matches(claimed, crystal):
        raise InputError(f"the CIF's sites give {crystal.formula.text} but its header says {claimed.reading}")
    if claimed.amounts.keys() - crystal.formula.amounts.keys() == {"H"}:  # X-rays often miss it
        found = crystal.formula.amounts
        hydrogen = claimed.amounts["H"] * sum(found.values()) / sum(claimed.amounts[element] for element in found)
        note = "The CIF's sites have no hydrogen; its amount is taken from the header."
        return replace(crystal, formula=Formula.of(found | {"H": round(hydrogen, 6)}), notes=(*crystal.notes, note))
    if claimed.amounts.keys() != crystal.formula.amounts.keys():
        note = f"The CIF's sites give {crystal.formula.text}, which is used; its header says {claimed.reading}."
        return replace(crystal, notes=(*crystal.notes, note))
    return crystal


def matches(formula: Formula, crystal: Crystal) -> bool:
    """Whether the crystal can be this formula's structure, or that of its host if it is lightly doped."""
    found = crystal.formula.amounts
    if not found.keys() <= formula.amounts.keys():
        return False
    if (formula.unknown - {"O"}) & found.keys():  # the structure gives what Sr1-xLaxTiO3 leaves open
        return found.keys() >= formula.amounts.keys() - formula.unknown
    ignored = formula.unknown | ({"H"} - found.keys())  # X-rays often miss hydrogen
    stated, found = (
        {element: amount for element, amount in amounts.items() if element not in ignored}
        for amounts in (formula.amounts, found)
    )
    if not found:
        return False
    stated_total, found_total = sum(stated.values()), sum(found.values())
    gaps = (abs(amount / stated_total - found.get(element, 0) / found_total) for element, amount in stated.items())
    return sum(gaps) / 2 <= MATCH_TOLERANCE


def check_matches(formula: Formula, crystal: Crystal) -> None:
    if not matches(formula, crystal):
        raise InputError(
            f"the formula {formula.text.strip()} contradicts the structure, which is {crystal.formula.text}"
        )


def _standardise(structure: Structure) -> Crystal:
    if not hasattr(structure, "lattice"):
        raise InputError(f"a structure is the path of a CIF or a pymatgen Structure, not a {type(structure).__name__}")
    if not 0 < len(structure) <= MAX_SITES:
        raise InputError(f"the structure has {len(structure):,} sites; it must have 1 to {MAX_SITES:,}")
    if structure.volume < LEAST_VOLUME_PER_ATOM * structure.composition.num_atoms:
        raise InputError("the structure is denser than any solid; its cell lengths must be in ångströms")
    # Charges and magnetic moments would split one kind of site in two.
    species = [site.species.element_composition for site in structure]
    cell = Structure(structure.lattice, species, structure.frac_coords, to_unit_cell=True)
    formula = _formula(cell)
    notes: tuple[str, ...] = ()
    if not cell.is_ordered:
        cell = _ordered(cell)
        notes = (
            "The structure has partly occupied sites. Its formula is exact; for the structure's features each site "
            "takes its main element, and sites under half full are left empty.",
        )
    if len(cell.get_neighbor_list(CLOSEST_ATOMS_ANGSTROM)[0]):
        raise InputError(f"the structure has atoms less than {CLOSEST_ATOMS_ANGSTROM} Å apart")
    # Where spglib finds no symmetry, the cell as given is as good: the vector does not depend on it.
    with suppress(ValueError), warnings.catch_warnings(action="ignore"):
        cell = SpacegroupAnalyzer(cell, symprec=SYMMETRY_ANGSTROM).find_primitive()
    return Crystal(formula, cell, notes)


def _formula(cell: Structure) -> Formula:
    """Per formula unit: the cell's contents over the common divisor of its numbers of like sites."""
    kinds = Counter(frozenset(site.species.items()) for site in cell)
    units = math.gcd(*kinds.values())
    contents = sorted(cell.composition.items())  # by electronegativity
    return Formula.of({element.symbol: round(amount / units, 9) for element, amount in contents})


def _ordered(cell: Structure) -> Structure:
    least = min(0.5, max(site.species.num_atoms for site in cell)) - 1e-6
    kept = [site for site in cell if site.species.num_atoms >= least]
    ordered = Structure(cell.lattice, [_main_element(site.species) for site in kept], [s.frac_coords for s in kept])
    if len(ordered) > 1:
        with warnings.catch_warnings(action="ignore"):
            ordered.merge_sites(CLOSEST_ATOMS_ANGSTROM + 0.01, mode="average")  # the halves of a split site
    return ordered


def _main_element(species: Composition) -> str:
    return str(max(species, key=lambda element: (species[element], element.Z)).symbol)
