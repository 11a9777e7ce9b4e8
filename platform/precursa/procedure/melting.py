"""Where a compound melts: its listed point, or else an estimate from the listed compounds with the same anion.

The estimate starts from the mean melting point of the compound's oxides, or of its elements; a nitride's, from its
heat of formation. A Gaussian process on the shares of its cations corrects that by how far similar compounds lie from
their own start.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from math import exp, log
from typing import NamedTuple

import numpy as np

from precursa.chemistry.elements import HALOGENS, INDEX, RARE_EARTHS, STATES, SYMBOLS, number_table
from precursa.chemistry.formula import atoms_of
from precursa.energetics.hull import energy_ev
from precursa.energetics.melting import listed_points
from precursa.energetics.table import ZERO_C_K, table
from precursa.procedure.recalled_melting import RECALLED_C

# Model-labelled: where each element's usual oxide melts, sublimes or decomposes. Stored models take these as inputs.
OXIDE_MELTS_C = number_table("""
Li 1440 Be 2530 B 450 Na 1130 Mg 2850 Al 2070 Si 1710 P 340 K 740 Ca 2610 Sc 2490 Ti 1840 V 690 Cr 2435 Mn 1570
Fe 1565 Co 1800 Ni 1955 Cu 1230 Zn 1975 Ga 1800 Ge 1115 As 315 Se 340 Rb 500 Sr 2530 Y 2425 Zr 2715 Nb 1510 Mo 795
Tc 120 Ru 1200 Rh 1100 Pd 750 Ag 280 Cd 1000 In 1910 Sn 1630 Sb 655 Te 730 Cs 490 Ba 1920 La 2315 Ce 2400 Pr 2180
Nd 2230 Pm 2320 Sm 2335 Eu 2350 Gd 2420 Tb 2340 Dy 2410 Ho 2415 Er 2345 Tm 2340 Yb 2355 Lu 2490 Hf 2760 Ta 1870
W 1470 Re 300 Os 500 Ir 1100 Pt 450 Au 160 Hg 500 Tl 715 Pb 890 Bi 820 Th 3350 U 2850 Np 2550 Pu 2400 Am 2200
""")
# In their mixed oxides these are far more refractory than their own oxides, which only lose oxygen.
_IN_A_MIXED_OXIDE_C = OXIDE_MELTS_C | number_table("Ru 1800 Rh 1700 Ir 1700 Os 1500 Pt 1300 Pd 1100 Sb 1300 Re 900")
# The first that a compound holds names its kind. An alloy, carbide, boride or pnictide has none.
KINDS = tuple(map(frozenset, (["O"], ["S", "Se", "Te"], ["N"], ["F"], ["Cl", "Br", "I"])))
_GROUPS = (
    "Li,Na K Rb Cs,Be Mg Zn,Ca Sr Ba,Ti Zr Hf Th U,Nb Ta,V Mo W Re,Cr Mn Fe Co Ni,Cu Ag Au,Ru Rh Pd Os Ir Pt,Cd Hg,"
    f"Al Ga In,Si Ge Sn,Tl Pb Bi,P As Sb,B C,S Se Te,{' '.join(RARE_EARTHS)}"
).split(",")
_GROUP = {element: len(SYMBOLS) + 1 + column for column, group in enumerate(_GROUPS) for element in group.split()}
_ANIONS_PER_CATION, _WIDTH = len(SYMBOLS), len(SYMBOLS) + 1 + len(_GROUPS)
_TOP_STATE_MELTS_LOW = ("V", "Mo", "W", "Re")
_SAME = 0.03  # share of the atoms by which a doped compound may differ from a listed one
_NEAR = 0.03  # a squared distance between two rows, as when a tenth of the cations differ
_HYDRATE_C = 350  # a salt of two cations that is listed under this was measured as its hydrate
_COLDEST_K = 380  # a molecule's point says nothing about a solid's
_NITROGEN_EV_K = 1e-3  # the entropy of half a molecule of N2
_WEAKEST_NITRIDE_K = 700
_NOISE, _REACH, _LINEAR = 0.05, 0.7, 0.5  # of the process, beside a signal of one


class Melting(NamedTuple):
    temperature_c: float
    listed: bool  # else estimated
    near_listed: bool = False  # estimated from a compound of almost the same cations


class Melts:
    """The listed compounds of one kind."""

    def __init__(self, kind: frozenset[str], points: Sequence[tuple[Mapping[str, float], float]]) -> None:
        self._kind = kind
        self._by_elements: dict[frozenset[str], list[tuple[Mapping[str, float], float]]] = {}
        rows, misses = [], []
        for listed, point_c in points:
            amounts = _as_they_melt(listed)
            self._by_elements.setdefault(frozenset(amounts), []).append((amounts, point_c))
            if len(amounts) > 1 + ("O" in kind) and point_c + ZERO_C_K > _COLDEST_K:
                row, mean_k = self._describe(amounts)
                rows.append(row)
                misses.append(log((point_c + ZERO_C_K) / mean_k))
        self._rows, self._usual_miss = np.array(rows), float(np.mean(misses))
        self._squares = np.square(self._rows).sum(1)
        likeness = self._likeness(self._rows @ self._rows.T, self._squares[:, None])
        self._weights = np.linalg.solve(likeness + _NOISE * np.eye(len(rows)), np.array(misses) - self._usual_miss)

    def of(self, amounts: Mapping[str, float]) -> Melting:
        amounts = _as_they_melt(amounts)
        atoms = sum(amounts.values())
        host = frozenset(element for element, amount in amounts.items() if amount > _SAME * atoms / 2)
        alike = [(_apart(amounts, other), point_c) for other, point_c in self._by_elements.get(host, ())]
        apart, point_c = min(alike, default=(1, 0))
        if apart <= _SAME:
            return Melting(point_c, True)
        if "O" in host and len(host) == 2:
            # A higher oxide that is a molecule, as RuO4 is, says nothing about the others.
            is_alike = alike and point_c + ZERO_C_K > _COLDEST_K
            return Melting(point_c if is_alike else OXIDE_MELTS_C.get(min(host - {"O"}), 1500), False)
        row, mean_k = self._describe(amounts)
        products = self._rows @ row
        miss = self._usual_miss + self._likeness(products, row @ row) @ self._weights
        nearest = (self._squares - 2 * products).min() + row @ row
        return Melting(mean_k * exp(miss) - ZERO_C_K, False, bool(nearest < _NEAR))

    def _likeness(self, products: np.ndarray, squares: np.ndarray) -> np.ndarray:
        likeness: np.ndarray = np.exp((2 * products - squares - self._squares) / (2 * _REACH**2)) + _LINEAR * products
        return likeness

    def _describe(self, amounts: Mapping[str, float]) -> tuple[np.ndarray, float]:
        """Its place among the others, and the mean from which its estimate starts."""
        cations = dict(amounts)
        anions = {element: cations.pop(element) for element in self._kind if element in cations}
        row, total, mean_c = np.zeros(_WIDTH), sum(cations.values()) or 1, 0.0
        for element, amount in cations.items():
            row[INDEX[element]] = amount / total
            row[_GROUP.get(element, _ANIONS_PER_CATION)] += amount / total
            mean_c += amount / total * _starting_points(self._kind).get(element, 1000)
        for element, amount in anions.items():
            row[INDEX[element]] = 0.3 * amount / sum(anions.values())
        if "O" not in anions:  # an oxide's oxygen follows from its cations, and is often written carelessly
            row[_ANIONS_PER_CATION] = 0.25 * min(sum(anions.values()) / total, 6)
        return row, _nitride_k(amounts, mean_c + ZERO_C_K) if "N" in self._kind else mean_c + ZERO_C_K


def _nitride_k(nitride: Mapping[str, float], boils_k: float) -> float:
    """It lasts until the entropy of N2 outweighs its heat of formation, or until its metals boil."""
    if table().lacks(nitride) or "N" not in nitride:
        return boils_k
    return min(max(-(energy_ev(nitride) or 0.0) / nitride["N"] / _NITROGEN_EV_K, _WEAKEST_NITRIDE_K), boils_k)


def melting(amounts: Mapping[str, float]) -> Melting:
    """Of a compound with no hydrogen, and no anions of a second kind."""
    return _melts(kind_of(amounts)).of(amounts)


def kind_of(amounts: Mapping[str, float]) -> frozenset[str]:
    return next((kind for kind in KINDS if not kind.isdisjoint(amounts)), frozenset())


def usable_points(kind: frozenset[str], listed: Mapping[str, float]) -> Iterator[tuple[Mapping[str, float], float]]:
    """Without hydrates, acids, azides, acetylides, and the salts whose anions break up, such as nitrates."""
    for formula, point_c in listed.items():
        if kind and not any(element in formula for element in kind):
            continue
        amounts = atoms_of(formula)
        foreign = amounts.keys() & (HALOGENS | {"H", "N", "C"}) - kind - (set() if kind else {"C"})
        hydrate = "O" in amounts and len(amounts) > 2 and point_c < _HYDRATE_C
        azide = amounts["N"] > 2 * (amounts.total() - amounts["N"])
        if kind_of(amounts) == kind and not (hydrate or azide or foreign or ("C" in amounts and point_c < _HYDRATE_C)):
            yield amounts, point_c


@cache
def _melts(kind: frozenset[str]) -> Melts:
    measured = {formula: points.melting_c for formula, points in listed_points().items()}
    return Melts(kind, [*usable_points(kind, measured), *usable_points(kind, RECALLED_C)])


@cache
def _starting_points(kind: frozenset[str]) -> dict[str, float]:
    if "N" in kind:
        return {
            each: points.boiling_c for each in SYMBOLS if (points := listed_points().get(each)) and points.boiling_c
        }
    if kind:
        return _IN_A_MIXED_OXIDE_C if kind.isdisjoint({"Cl", "S"}) else {}
    return {element: points.melting_c for element in SYMBOLS if (points := listed_points().get(element))}


def _as_they_melt(compound: Mapping[str, float]) -> Mapping[str, float]:
    """In a mixed oxide, vanadium(III) is as refractory as titanium, and a chromate melts as a molybdate does."""
    if "O" not in compound or len(compound) < 3 or compound.keys().isdisjoint({"Cr", *_TOP_STATE_MELTS_LOW}):
        return compound
    amounts = dict(compound)
    spare = sum(amount * STATES[element].in_air[0] for element, amount in amounts.items())
    swaps = dict.fromkeys(_TOP_STATE_MELTS_LOW, "Ti") if spare > 0 else {"Cr": "Mo"}
    ions = [element for element in swaps if element in amounts]
    if abs(spare) >= (0.75 if spare > 0 else 2) * sum(amounts[element] for element in ions):
        for element in ions:
            amounts[swaps[element]] = amounts.get(swaps[element], 0) + amounts.pop(element)
    return amounts


def _apart(first: Mapping[str, float], second: Mapping[str, float]) -> float:
    """The share of the atoms that differ."""
    if "O" in second and len(second) > 2:  # counted with the same oxygen, which may be unknown
        cations = [sum(each.values()) - each["O"] for each in (first, second)]
        first = {**first, "O": second["O"] * cations[0] / cations[1]}
    atoms, others = sum(first.values()), sum(second.values())
    return sum(max(amount / atoms - second.get(element, 0) / others, 0) for element, amount in first.items())
