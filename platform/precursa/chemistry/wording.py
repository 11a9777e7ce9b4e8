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
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def mass_text(mass_g: float) -> str:
    """To a tenth of a milligram, or to four figures for a trace."""
    return f"{mass_g:.4f}" if mass_g >= 0.1 else f"{mass_g:#.4g}"


def repeated(group: str, count: int) -> str:
    """Cl2 or (NO3)2."""
    return group if count == 1 else f"{group}{count}" if group in INDEX else f"({group}){count}"


def salt_formula(cation: str, positive: int, anion: str, negative: int) -> str:
    """Both charges are given without their signs.

    >>> salt_formula("Fe", 3, "SO4", 2)
    'Fe2(SO4)3'
    """
    charge = lcm(positive, negative)
    return repeated(cation, charge // positive) + repeated(anion, charge // negative)


def hydrate_formula(dry: str, water: str) -> str:
    return f"{dry}·{'' if water == '1' else water}H2O"
