"""A unit cell as a file gives it, and the filling of one from the atoms that symmetry repeats."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import gemmi
import numpy as np
from numpy.typing import NDArray

from precursa.chemistry.formula import Formula
from precursa.errors import InputError

Array = NDArray[np.float64]

MAX_SITES = 2000
MAX_ATOMS = 4 * MAX_SITES  # several elements may share one site
# Refined occupancies of one site often add up to 1.001 or 1.01.
MAX_OCCUPANCY = 1.02
# Coordinates rounded to three decimals put the images of a special position this far apart.
SAME_SITE_ANGSTROM = 0.1
_ROUNDING = 0.0025  # the same, in fractions of an axis
CLOSEST_ATOMS_ANGSTROM = 0.6
LEAST_VOLUME_PER_ATOM = 3.0  # Å³; diamond has 5.7
# The halves of a split site are refined apart, so they may add up to well over one atom.
_ONE_ATOM = 1.25
# Pauling's scale, lowest first; the elements that it leaves out come last.
_BY_ELECTRONEGATIVITY = """
Fr Cs K Rb Ba Ra Na Sr Li Ca Ac La Tb Yb Ce Pm Pr Nd Sm Eu Gd Dy Y Ho Er Tm Lu Pu Am Bk Cf Cm Es Fm Hf Lr Md No Th Mg
Zr Np Sc U Pa Ta Ti Mn Be Nb Al Tl V Zn Cr Cd In Ga Fe Co Cu Re Si Tc Ni Ag Sn Hg Po Ge Bi B Sb Te Mo As P At H Ir Os
Pd Rn Ru Pt Rh Pb W Au C Se S Xe I Br Kr N Cl O F
""".split()


class Atom(NamedTuple):
    """One row of a file."""

    label: str
    element: str
    position: tuple[float, ...]  # fractional
    occupancy: float = 1.0
    multiplicity: int | None = None  # as the file states it
    kind: str = ""  # the type symbol, which tells Fe2+ from Fe3+


@dataclass(frozen=True, slots=True, eq=False)
class Sites:
    lattice: Array  # a row for each axis, in Å
    positions: Array  # fractional, [n, 3]
    contents: Sequence[dict[str, float]]  # the occupancy of each element at each position

    def formula(self) -> Formula:
        """Per formula unit: the cell's contents over the common divisor of its numbers of like sites."""
        kinds = Counter(frozenset(site.items()) for site in self.contents)
        units = math.gcd(*kinds.values())
        amounts: dict[str, float] = {}
        for kind, count in kinds.items():
            for element, share in kind:
                amounts[element] = amounts.get(element, 0) + share * count / units
        order = {element: rank for rank, element in enumerate(_BY_ELECTRONEGATIVITY)}
        elements = sorted(amounts, key=lambda element: (order.get(element, len(order)), element))
        return Formula.of({element: round(amounts[element], 9) for element in elements})

    def checked_spacing(self) -> float:
        """The closest approach of two atoms, over the sum of their covalent radii. Raises if no solid is like this."""
        if not 0 < len(self.contents) <= MAX_SITES:
            raise InputError(f"the structure has {len(self.contents):,} sites; it must have 1 to {MAX_SITES:,}")
        filled = np.array([sum(site.values()) for site in self.contents])
        if not abs(np.linalg.det(self.lattice)) >= LEAST_VOLUME_PER_ATOM * filled.sum():
            raise InputError("the structure is denser than any solid; its cell lengths must be in ångströms")
        radii = np.array([min(gemmi.Element(element).covalent_r for element in site) for site in self.contents])
        spacing = math.inf
        for start in range(0, len(filled), 64):  # in blocks, to bound the memory
            rows = slice(start, start + 64)
            apart = distances(self.positions[rows, None], self.positions[start:], self.lattice)
            np.fill_diagonal(apart, np.inf)
            apart[filled[rows, None] + filled[start:] <= _ONE_ATOM] = np.inf
            if apart.min() < CLOSEST_ATOMS_ANGSTROM:
                raise InputError(f"the structure has atoms less than {CLOSEST_ATOMS_ANGSTROM} Å apart")
            spacing = min(spacing, (apart / (radii[rows, None] + radii[start:])).min())
        return spacing


def distances(points: Array, others: Array, lattice: Array) -> Array:
    """In Å, across the faces of the cell."""
    offsets = points - others
    return np.asarray(np.sqrt((((offsets - offsets.round()) @ lattice) ** 2).sum(axis=-1)))


def images(position: Iterable[float], operations: Array) -> Array:
    return np.asarray((operations @ [*position, 1])[:, :3] % 1)


def fill_cell(atoms: Sequence[Atom], lattice: Array, operations: Array) -> tuple[Sites, list[int | None]]:
    """The cell, and the multiplicity of each atom: None for one that only repeats another. The identity comes first."""
    positions = np.empty((0, 3))
    sites: list[Counter[str]] = []
    copies: list[set[tuple[str, str, float]]] = []  # at each site, the atoms that symmetry brought from elsewhere
    multiplicities: list[int | None] = []
    placed = 0
    for atom in atoms:
        likeness = (atom.element, atom.kind, atom.occupancy)
        at = _site_at(np.array(atom.position), positions, lattice)
        if at is not None and (likeness in copies[at] or sites[at][atom.element] == atom.occupancy == 1):
            multiplicities.append(None)
            continue
        orbit, multiplicity = _orbit(atom, lattice, operations)
        multiplicities.append(multiplicity)
        for number, image in enumerate(orbit):
            if number:
                at = _site_at(image, positions, lattice)
            if at is None:
                at, positions = len(sites), np.vstack([positions, image])
                sites.append(Counter())
                copies.append(set())
            if number:
                copies[at].add(likeness)
            sites[at][atom.element] += atom.occupancy * (multiplicity / len(orbit))  # type: ignore[assignment]
            if not (atom.occupancy > 0 and sites[at].total() <= MAX_OCCUPANCY):
                total = sites[at].total()
                raise InputError(f"site {atom.label} of the CIF has occupancy {total:g}; it must be from 0 to 1")
        placed += len(orbit)
        if len(sites) > MAX_SITES or placed > MAX_ATOMS:
            raise InputError(f"the structure has over {MAX_SITES:,} sites")
    contents = [{element: share / max(1, site.total()) for element, share in site.items()} for site in sites]
    return Sites(lattice, positions, contents), multiplicities


def _site_at(point: Array, positions: Array, lattice: Array) -> int | None:
    near = np.flatnonzero(distances(positions, point, lattice) < SAME_SITE_ANGSTROM)
    return int(near[0]) if len(near) else None


def _orbit(atom: Atom, lattice: Array, operations: Array) -> tuple[list[Array], int]:
    """The sites of an atom, and its multiplicity, which is greater if each site is split about a special position."""
    left = images(atom.position, operations)
    if len(left) == 1:
        return list(left), 1
    offsets = left - left[0]
    unmoved = int((abs(offsets - offsets.round()).max(axis=1) < _ROUNDING).sum())
    orbit = []
    while len(left):
        orbit.append(left[0])
        left = left[distances(left, left[0], lattice) >= SAME_SITE_ANGSTROM]
    split = len(operations) // unmoved
    if atom.multiplicity and atom.multiplicity % len(orbit) == 0 and atom.multiplicity <= split:
        split = atom.multiplicity
    # Parts that would add up to more than one atom are one atom, slightly off its position.
    return orbit, split if split > len(orbit) and atom.occupancy * split <= MAX_OCCUPANCY * len(orbit) else len(orbit)
