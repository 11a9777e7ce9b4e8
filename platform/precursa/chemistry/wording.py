"""How lists, masses, salts and counts are written for a chemist."""

from collections.abc import Iterable
from math import lcm

from precursa.chemistry.elements import INDEX

_COUNTS = "mono di tri tetra penta hexa hepta octa nona deca undeca dodeca"
COUNTS = {word: count for count, word in enumerate(_COUNTS.split(), start=1)}
# What stands before "hydrate".
WATERS = {"hemi": 0.5, "sesqui": 1.5, "hemipenta": 2.5, "tetradeca": 14, "hexadeca": 16, "octadeca": 18, **COUNTS}
WATERS |= {"hex": 6, "deka": 10}


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    """The words as a sentence lists them: Li, Na and K."""
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def mass_text(mass_g: float) -> str:
    """A mass in grams, to a tenth of a milligram, or to four figures for a trace."""
    return f"{mass_g:.4f}" if mass_g >= 0.1 else f"{mass_g:#.4g}"


def repeated(group: str, count: int) -> str:
    """An element or a group with its subscript: Cl2 or (NO3)2."""
    if count == 1:
        return group
    if group in INDEX:
        return f"{group}{count}"
    return f"({group}){count}"


def salt_formula(cation: str, positive: int, anion: str, negative: int) -> str:
    """The formula of a neutral salt. The charges of both ions are given without their signs.

    >>> salt_formula("Fe", 3, "SO4", 2)
    'Fe2(SO4)3'
    """
    charge = lcm(positive, negative)
    return repeated(cation, charge // positive) + repeated(anion, charge // negative)


def hydrate_formula(dry: str, water: str) -> str:
    """The formula of a hydrate. `water` is its moles as they are written, or "x"."""
    if water == "1":
        return f"{dry}·H2O"
    return f"{dry}·{water}H2O"
