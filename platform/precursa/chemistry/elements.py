"""The elements, in the order of every per-element array."""

from collections.abc import Iterable

_PERIODIC_TABLE = """
H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y Zr Nb Mo
Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl
Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr
"""
SYMBOLS: tuple[str, ...] = tuple(_PERIODIC_TABLE.split())
INDEX: dict[str, int] = {symbol: index for index, symbol in enumerate(SYMBOLS)}

# What a reagent may bring although the target lacks it.
VOLATILE = frozenset({"C", "H", "O", "N", "S", "F", "Cl", "Br", "I"})
# What the atmosphere may give, so that no reagent has to.
ATMOSPHERIC = frozenset({"O", "N"})

ALKALI = frozenset({"Li", "Na", "K", "Rb", "Cs"})
HALOGENS = frozenset({"F", "Cl", "Br", "I"})

# A set of elements as one integer, for the checks that run on every candidate of a search.
BIT: dict[str, int] = {symbol: 1 << index for symbol, index in INDEX.items()}


def bits(elements: Iterable[str]) -> int:
    mask = 0
    for element in elements:
        mask |= BIT[element]
    return mask


def symbols(mask: int) -> list[str]:
    return [symbol for symbol in SYMBOLS if mask & BIT[symbol]]
