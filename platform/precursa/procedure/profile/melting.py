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

from precursa.chemistry.elements import CHALCOGENS, HALOGENS, INDEX, STATES, SYMBOLS
from precursa.chemistry.formula import atoms_of
from precursa.energetics.hull import energy_ev
from precursa.energetics.melting import listed_points
from precursa.energetics.table import ZERO_C_K, table
from precursa.knowledge.elements import element_class
from precursa.knowledge.files import numbers, texts
from precursa.knowledge.thresholds import threshold

Amounts = Mapping[str, float]
Anions = frozenset[str]

OXIDE_MELTS_C = numbers("oxides.csv", "melts_c")
UNLISTED_OXIDE_MELTS_C = threshold("unlisted_oxide_melts_c")
# The first that a compound holds names its kind. An alloy, carbide, boride or pnictide has none.
KINDS = (frozenset({"O"}), CHALCOGENS, frozenset({"N"}), frozenset({"F"}), HALOGENS - {"F"})

_IN_MIXED_OXIDES_C = OXIDE_MELTS_C | numbers("oxides.csv", "in_mixed_oxides_c")
_HIGHEST_STATE_MELTS_LOW = sorted(element_class("highest_state_melts_low"))
_SAME_COMPOUND = threshold("same_compound_share")
_HYDRATE_C = threshold("hydrate_melts_below_c")
_MOLECULE_K = threshold("molecule_melts_below_k")
_WEAKEST_NITRIDE_K = threshold("weakest_nitride_k")
_NITROGEN_EV_K = 1e-3  # the entropy of half a molecule of N2
_UNKNOWN_START_C = 1000

# A compound is described by a column for each element, one for its anions per cation, and one for each group.
_GROUPS = [elements.split() for elements in texts("melting_groups.csv", "elements").values()]
_ANIONS_PER_CATION = len(SYMBOLS)
_GROUP_COLUMN = {element: len(SYMBOLS) + 1 + place for place, group in enumerate(_GROUPS) for element in group}
_WIDTH = len(SYMBOLS) + 1 + len(_GROUPS)
# The settings of the Gaussian process, beside a signal of one.
_NOISE = 0.05
_LENGTH_SCALE = 0.7
_LINEAR_WEIGHT = 0.5
_NEAR = 0.03  # a squared distance between two compounds, as when a tenth of the cations differ


class MeltingPoint(NamedTuple):
    temperature_c: float
    is_listed: bool  # else estimated
    is_near_listed: bool = False  # estimated from a compound of almost the same cations


class MeltingModel:
    """The listed compounds of one kind, and the estimate that is fitted to them."""

    def __init__(self, kind: Anions, points: Sequence[tuple[Amounts, float]]) -> None:
        self._kind = kind
        self._by_elements: dict[frozenset[str], list[tuple[Amounts, float]]] = {}
        least_elements = 3 if "O" in kind else 2  # the binary oxides are the starting points themselves
        rows, errors = [], []
        for listed, point_c in points:
            amounts = _with_like_cations(listed)
            self._by_elements.setdefault(frozenset(amounts), []).append((amounts, point_c))
            if len(amounts) >= least_elements and point_c + ZERO_C_K > _MOLECULE_K:
                row, start_k = self._describe(amounts)
                rows.append(row)
                errors.append(log((point_c + ZERO_C_K) / start_k))
        self._rows = np.array(rows)
        self._squares = np.square(self._rows).sum(1)
        self._mean_error = float(np.mean(errors))
        kernel = self._kernel(self._rows @ self._rows.T, self._squares[:, None])
        self._weights = np.linalg.solve(kernel + _NOISE * np.eye(len(rows)), np.array(errors) - self._mean_error)

    def of(self, amounts: Amounts) -> MeltingPoint:
        amounts = _with_like_cations(amounts)
        atoms = sum(amounts.values())
        host = frozenset(element for element, amount in amounts.items() if amount > _SAME_COMPOUND * atoms / 2)
        alike = [(_share_apart(amounts, other), point_c) for other, point_c in self._by_elements.get(host, ())]
        apart, point_c = min(alike, default=(1, 0))
        if apart <= _SAME_COMPOUND:
            return MeltingPoint(point_c, is_listed=True)
        if "O" in host and len(host) == 2:
            # A higher oxide that is a molecule, as RuO4 is, says nothing about the others.
            if not alike or point_c + ZERO_C_K <= _MOLECULE_K:
                point_c = OXIDE_MELTS_C.get(min(host - {"O"}), UNLISTED_OXIDE_MELTS_C)
            return MeltingPoint(point_c, is_listed=False)

        row, start_k = self._describe(amounts)
        products = self._rows @ row
        error = self._mean_error + self._kernel(products, row @ row) @ self._weights
        nearest = (self._squares - 2 * products).min() + row @ row
        return MeltingPoint(start_k * exp(error) - ZERO_C_K, is_listed=False, is_near_listed=bool(nearest < _NEAR))

    def _kernel(self, products: np.ndarray, squares: np.ndarray) -> np.ndarray:
        """A radial and a linear part, from the dot products with the listed compounds and the squared norms."""
        radial = np.exp((2 * products - squares - self._squares) / (2 * _LENGTH_SCALE**2))
        kernel: np.ndarray = radial + _LINEAR_WEIGHT * products
        return kernel

    def _describe(self, amounts: Amounts) -> tuple[np.ndarray, float]:
        """The compound's row of features, and the temperature in kelvin from which its estimate starts."""
        anions = {element: amount for element, amount in amounts.items() if element in self._kind}
        cations = {element: amount for element, amount in amounts.items() if element not in self._kind}
        cation_atoms = sum(cations.values()) or 1
        row, start_c = np.zeros(_WIDTH), 0.0
        for element, amount in cations.items():
            share = amount / cation_atoms
            row[INDEX[element]] = share
            row[_GROUP_COLUMN.get(element, _ANIONS_PER_CATION)] += share
            start_c += share * _starting_points_c(self._kind).get(element, _UNKNOWN_START_C)
        for element, amount in anions.items():
            row[INDEX[element]] = 0.3 * amount / sum(anions.values())
        if "O" not in anions:  # an oxide's oxygen follows from its cations, and is often written carelessly
            row[_ANIONS_PER_CATION] = 0.25 * min(sum(anions.values()) / cation_atoms, 6)
        if "N" in self._kind:
            return row, _nitride_decomposes_k(amounts, start_c + ZERO_C_K)
        return row, start_c + ZERO_C_K


def melting_point(amounts: Amounts) -> MeltingPoint:
    """The melting point of a compound that has no hydrogen, and no anions of a second kind."""
    return _model(kind_of(amounts)).of(amounts)


def kind_of(amounts: Amounts) -> Anions:
    return next((kind for kind in KINDS if not kind.isdisjoint(amounts)), frozenset())


def recalled_points_c() -> dict[str, float]:
    """Points for the kinds of which the measured table has few. Of two values for a compound, the lower holds."""
    return numbers("recalled_melting_points.csv", "melts_c")


def usable_points(kind: Anions, listed_c: Mapping[str, float]) -> Iterator[tuple[Amounts, float]]:
    """The points of one kind, without hydrates, acids, azides, acetylides and salts whose anions break up."""
    foreign = (HALOGENS | {"H", "N", "C"}) - (kind or {"C"})
    for formula, point_c in listed_c.items():
        if kind and not any(element in formula for element in kind):
            continue  # which saves reading most formulas
        amounts = atoms_of(formula)
        if kind_of(amounts) != kind or not foreign.isdisjoint(amounts):
            continue
        is_salt = "O" in amounts and len(amounts) > 2
        is_hydrate_or_acetylide = point_c < _HYDRATE_C and (is_salt or "C" in amounts)
        is_azide = amounts["N"] > 2 * (amounts.total() - amounts["N"])
        if not is_hydrate_or_acetylide and not is_azide:
            yield amounts, point_c


@cache
def _model(kind: Anions) -> MeltingModel:
    measured_c = {formula: points.melting_c for formula, points in listed_points().items()}
    return MeltingModel(kind, [*usable_points(kind, measured_c), *usable_points(kind, recalled_points_c())])


@cache
def _starting_points_c(kind: Anions) -> dict[str, float]:
    """By cation. Chalcogenides and the heavier halides have none, and start from one temperature."""
    elements = {element: listed_points()[element] for element in SYMBOLS if element in listed_points()}
    if not kind:
        return {element: points.melting_c for element, points in elements.items()}
    if "N" in kind:
        return {element: points.boiling_c for element, points in elements.items() if points.boiling_c}
    return _IN_MIXED_OXIDES_C if kind <= {"O", "F"} else {}


def _nitride_decomposes_k(nitride: Amounts, metals_boil_k: float) -> float:
    """A nitride lasts until the entropy of N2 outweighs its heat of formation, or until its metals boil."""
    if table().lacks(nitride) or "N" not in nitride:
        return metals_boil_k
    heat_per_nitrogen_ev = -(energy_ev(nitride) or 0.0) / nitride["N"]
    return min(max(heat_per_nitrogen_ev / _NITROGEN_EV_K, _WEAKEST_NITRIDE_K), metals_boil_k)


def _with_like_cations(compound: Amounts) -> Amounts:
    """In a mixed oxide, vanadium(III) is as refractory as titanium, and a chromate melts as a molybdate does."""
    if "O" not in compound or len(compound) < 3 or compound.keys().isdisjoint(("Cr", *_HIGHEST_STATE_MELTS_LOW)):
        return compound
    spare_charge = sum(amount * STATES[element].in_air[0] for element, amount in compound.items())
    if spare_charge > 0:
        ions, like, least_shift = [element for element in _HIGHEST_STATE_MELTS_LOW if element in compound], "Ti", 0.75
    else:
        ions, like, least_shift = [element for element in ("Cr",) if element in compound], "Mo", 2
    amounts = dict(compound)
    if abs(spare_charge) >= least_shift * sum(amounts[element] for element in ions):
        for element in ions:
            amounts[like] = amounts.get(like, 0) + amounts.pop(element)
    return amounts


def _share_apart(first: Amounts, second: Amounts) -> float:
    """The share of the atoms by which two compounds differ."""
    if "O" in second and len(second) > 2:  # counted with the same oxygen, which may be unknown
        first_cations = sum(first.values()) - first["O"]
        second_cations = sum(second.values()) - second["O"]
        first = {**first, "O": second["O"] * first_cations / second_cations}
    atoms, others = sum(first.values()), sum(second.values())
    return sum(max(amount / atoms - second.get(element, 0) / others, 0) for element, amount in first.items())
