"""The cell that an encoder is given: primitive, with one element on each site. Only this needs pymatgen."""

import warnings
from contextlib import suppress

from pymatgen.core import Composition, Structure
from pymatgen.symmetry.analyzer import SpacegroupAnalyzer

from precursa.structures.sites import CLOSEST_ATOMS_ANGSTROM, Sites

# Tight, so that standardising never moves an atom by enough to change a vector.
SYMMETRY_ANGSTROM = 1e-3


def primitive_cell(sites: Sites) -> Structure:
    cell = Structure(sites.lattice, sites.contents, sites.positions, to_unit_cell=True)
    if not cell.is_ordered:
        cell = _ordered(cell)
    # Where spglib finds no symmetry, the cell as given is as good: the vector does not depend on it.
    with suppress(ValueError), warnings.catch_warnings(action="ignore"):
        cell = SpacegroupAnalyzer(cell, symprec=SYMMETRY_ANGSTROM).find_primitive()
    return cell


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
