"""VASP's POSCAR and CONTCAR files. pymatgen's reader would invent elements for a file that names none."""

import re
from itertools import takewhile

import numpy as np

from precursa.chemistry.elements import INDEX
from precursa.errors import InputError
from precursa.structures.sites import MAX_SITES, Array, Sites

# Fortran may write D for E, and leaves the letter out before an exponent of three digits: 0.1234-100.
_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[ed][+-]?\d{1,3}|[+-]\d{3})?", re.IGNORECASE)
_TOO_LARGE = 1e30  # for any number of a crystal; the volume of a cell with larger ones could overflow


def is_poscar(text: str) -> bool:
    """Whether a title is followed by a scale and the first axis."""
    lines = _lines(text[:4096])
    return len(lines) > 2 and bool(_numbers(lines[1])) and len(_numbers(lines[2])) == 3


def read_poscar(text: str) -> Sites:
    title, scale, *lines = _lines(text)
    lattice, lines = _vectors(lines, 3, "axes"), lines[3:]
    # Before VASP 5 the elements were only in the POTCAR file, and by custom in the title.
    names = lines.pop(0) if lines and not _numbers(lines[0]) else title
    counts = _numbers(lines.pop(0)) if lines else []
    if not counts or not all(count.is_integer() and count >= 0 for count in counts):
        raise InputError("the POSCAR file is malformed or cut short: it does not say how many atoms it has")
    elements = [re.split("[_/.]", name)[0] for name in names]  # Fe_pv/8a2b is a potential for Fe
    if len(elements) != len(counts) or not INDEX.keys() >= set(elements):
        raise InputError(f"the POSCAR file must name its {len(counts)} elements, on the line above their counts")
    if not 0 < sum(counts) <= MAX_SITES:
        raise InputError(f"the structure has {sum(counts):,.0f} sites; it must have 1 to {MAX_SITES:,}")
    if lines and lines[0][0][0] in "Ss":  # selective dynamics
        del lines[0]
    positions = _vectors(lines[1:], int(sum(counts)), "atoms")

    factors, volume = np.array(_numbers(scale)), abs(np.linalg.det(lattice))
    if len(factors) not in (1, 3) or volume < 1e-9:
        raise InputError("the POSCAR file's cell is impossible")
    if factors[0] < 0:  # the volume of the cell
        factors = np.cbrt(-factors[:1] / volume)
    if lines[0][0][0] in "CcKk":  # Cartesian, scaled as the axes are
        positions = positions @ np.linalg.inv(lattice)
    if not all(1 <= length <= 1000 for length in np.linalg.norm(lattice * factors, axis=1)):
        raise InputError("the POSCAR file's cell is impossible: its lengths must be in ångströms")
    contents = [{element: 1.0} for element, count in zip(elements, counts, strict=True) for _ in range(int(count))]
    sites = Sites(lattice * factors, positions % 1, contents)
    sites.checked_spacing()
    return sites


def _lines(text: str) -> list[list[str]]:
    """The words of the title, which may be blank, and of each later line that has any."""
    lines = [re.split("[!#]", line)[0].split() for line in text.lstrip("\ufeff").replace("−", "-").splitlines()]
    filled = [line for line in lines if line]
    has_title = len(filled) > 1 and not (_numbers(filled[0]) and len(_numbers(filled[1])) == 3)
    return filled if has_title else [[], *filled]


def _numbers(words: list[str]) -> list[float]:
    """The numbers that begin a line. Flags and remarks may follow them."""
    numbers = []
    for word in takewhile(_NUMBER.fullmatch, words):
        number = float(re.sub(r"[dD]|(?<=[\d.])(?=[+-])", "e", word))
        if abs(number) >= _TOO_LARGE:
            break
        numbers.append(number)
    return numbers


def _vectors(lines: list[list[str]], count: int, what: str) -> Array:
    rows = list(takewhile(lambda row: len(row) == 3, (_numbers(line[:3]) for line in lines[:count])))
    if len(rows) < count:
        raise InputError(f"the POSCAR file is malformed or cut short: {len(rows)} of its {count} {what} can be read")
    return np.array(rows)
