"""The rows of a CIF's list of atoms."""

import math
import re
from collections.abc import Sequence

import gemmi
import numpy as np

from precursa.chemistry.elements import INDEX
from precursa.errors import InputError
from precursa.structures.cif_blocks import Block
from precursa.structures.sites import MAX_ATOMS, MAX_SITES, Array, Atom, distances, images

_COLUMNS = ("label", "type_symbol", "occupancy", "calc_flag", "fract_x", "fract_y", "fract_z")
_MULTIPLICITIES = ("symmetry_multiplicity", "site_symmetry_multiplicity", "wyckoff_symbol")
_HYDROGEN_BOND_ANGSTROM = 1.25  # to O, N or C; no metal comes this close
_ROUNDED = {0.33: 1 / 3, 0.66: 2 / 3, 0.67: 2 / 3, 0.17: 1 / 6, 0.83: 5 / 6}


def read_atoms(block: Block, header_elements: set[str]) -> list[Atom]:
    count = len(block["_atom_site_fract_x"])
    if count > MAX_ATOMS:
        raise InputError(f"the structure has over {MAX_SITES:,} sites")
    columns = [block.get(f"_atom_site_{name}", [""] * count) for name in (*_COLUMNS, *_MULTIPLICITIES)]
    if any(len(column) != count for column in columns):
        raise InputError("the CIF is malformed: the columns of its atom sites differ in length")
    atoms = []
    for label, symbol, share, flag, x, y, z, *multiplicities in zip(*columns, strict=True):
        label = (label or symbol)[:20]
        occupancy = gemmi.cif.as_number(share) if share else 1.0
        if occupancy == 0 or flag.lower().startswith("dum"):
            continue
        if math.isnan(occupancy):
            raise InputError(f"site {label} of the CIF has occupancy {share[:20]!r}, which is not a number")
        position = tuple(map(_coordinate, (x, y, z)))
        if not all(abs(value) < 1000 for value in position):
            raise InputError(f"site {label} of the CIF has no coordinates that can be read")
        stated = re.match(r"\d{1,4}", " ".join(multiplicities).strip())
        element = _element(symbol or label, set() if symbol else header_elements)
        atoms.append(Atom(label, element, position, occupancy, int(stated[0]) if stated else None, symbol))
    if not atoms:
        raise InputError("every site of the CIF is empty")
    return atoms


def with_hydrogen(atoms: Sequence[Atom], lattice: Array, operations: Array) -> list[Atom]:
    """A label such as HO1 or Hf2 means hydrogen if the atom is bonded as only hydrogen can be."""
    hosts = np.array([atom.position for atom in atoms if atom.element in ("O", "N", "C", "F")]).reshape(-1, 3)

    def is_hydrogen(atom: Atom) -> bool:
        if atom.kind or atom.element not in ("Ho", "Hf", "Hg", "He") or len(hosts) * len(operations) > 10 * MAX_ATOMS:
            return False
        apart = distances(images(atom.position, operations)[:, None], hosts, lattice)
        return bool(((apart > 0.6) & (apart < _HYDROGEN_BOND_ANGSTROM)).any())

    return [atom._replace(element="H") if is_hydrogen(atom) else atom for atom in atoms]


def _coordinate(text: str) -> float:
    if fraction := re.fullmatch(r"(-?\d{1,2})/([1-9]\d?)", text):
        return int(fraction[1]) / int(fraction[2])
    value = gemmi.cif.as_number(text)
    return _ROUNDED.get(value, value) if len(text) <= 4 else value


def _element(name: str, header_elements: set[str]) -> str:
    """From a type symbol or a label: Fe3+, FE1, O2-, OW1, Wat, D1. The header tells whether CA1 is Ca or C."""
    if re.match(r"[A-Z][a-z]?\d*[/,][A-Z]", name):
        raise InputError(f"site {name[:20]} of the CIF names two elements; give each its own row and occupancy")
    letters = re.sub(r"[^A-Za-z].*", "", name)
    if letters.title().startswith("Wat"):
        return "O"
    symbols = [symbol for symbol in (letters[:2].title(), letters[:1].upper()) if symbol in INDEX or symbol == "D"]
    if not symbols:
        raise InputError(f"site {name[:20]} of the CIF names no element")
    symbol = next((one for one in symbols if one in header_elements and letters[:2].isupper()), symbols[0])
    return "H" if symbol == "D" else symbol
