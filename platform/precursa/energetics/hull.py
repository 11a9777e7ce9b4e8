"""The lowest mixture of phases at any composition, in a closed system or in one that is open to oxygen."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from precursa.chemistry.elements import INDEX
from precursa.energetics.simplex import TOLERANCE, minimise, new_tableau, set_composition
from precursa.energetics.table import BOLTZMANN_EV_K, NOT_A_SOLID_EV, Phase, table

# A system of few elements takes kilobytes, and one of more up to a megabyte, so each size has a cache of its own.
_FEW_ELEMENTS = 7
_SMALL_SYSTEMS_KEPT, _LARGE_SYSTEMS_KEPT = 2048, 32


@dataclass(frozen=True)
class System:
    """The phases of some elements that can be on a hull: those that are reported, or computed to be stable."""

    elements: tuple[str, ...]  # by atomic number
    rows: np.ndarray  # in the table; the elements come first
    fractions: np.ndarray  # (elements, rows), of each phase's atoms

    @cached_property
    def gibbs_ev(self) -> Callable[[float], np.ndarray]:
        """The function from a temperature in K to the Gibbs energy per atom of each column."""
        return table().gibbs(self.rows, self.elements, self.fractions)

    def vector(self, amounts: Mapping[str, float]) -> np.ndarray:
        """The amounts in the order of `elements`."""
        return np.array([amounts.get(element, 0.0) for element in self.elements])

    def phase(self, column: int) -> Phase:
        return table().phase(self.rows.item(column))

    def phases(self, mask: np.ndarray) -> list[Phase]:
        """The phases of the columns that `mask` marks."""
        return [table().phase(row) for row in self.rows[mask].tolist()]


@dataclass(slots=True)
class Equilibrium:
    """One facet of a hull, and a composition on it."""

    system: System
    energy_ev: float  # of the amounts as given; if open to oxygen, less that of the phases' oxygen as gas
    corners: list[int]  # the facet's phases, as columns of the system
    weights: np.ndarray  # how much of each corner: in atoms, or in atoms other than oxygen if open to it
    # (corners + 1, columns): each phase as a mixture of the corners, then its energy above the plane of the facet
    tableau: np.ndarray

    @property
    def phases(self) -> list[tuple[Phase, float]]:
        """What the composition falls apart into, each with its share of `weights`, the largest first."""
        shares = (self.weights / self.weights.sum()).tolist()
        found = sorted(zip(shares, self.system.rows[self.corners].tolist(), strict=True), reverse=True)
        return [(table().phase(row), share) for share, row in found if share > TOLERANCE]

    @property
    def oxygen_atoms(self) -> float:
        """The oxygen that the phases hold, on a hull that is open to it."""
        oxygen = self.system.fractions[self.system.elements.index("O"), self.corners]
        return float(self.weights @ (oxygen / (1 - oxygen)))


class Hull:
    """The convex hull of a system at one temperature. Get one from `hull`, which keeps the recent ones."""

    def __init__(self, system: System, temperature_k: float, oxygen_bar: float | None) -> None:
        self.system = system
        self._conserved = list(range(len(system.elements)))  # the elements that the gas does not exchange
        self._oxygen_ev = None if oxygen_bar is None else oxygen_ev(temperature_k, oxygen_bar)
        energies_ev = system.gibbs_ev(temperature_k) if temperature_k else table().formation_ev.take(system.rows)
        fractions = system.fractions
        if self._oxygen_ev is not None:
            # Energies become grand potentials, and both they and the fractions are per atom other than oxygen.
            oxygen = self._conserved.pop(system.elements.index("O"))
            others = 1 - fractions[oxygen]
            others[oxygen] = 1
            energies_ev = (energies_ev - self._oxygen_ev * fractions[oxygen]) / others
            energies_ev[oxygen] = 0  # oxygen itself is the gas, at any pressure
            fractions = fractions.take(self._conserved, 0) / others
        self._start = new_tableau(fractions)
        self._start[-1, :-2] = energies_ev

    def at(self, amounts: Mapping[str, float], without: np.ndarray | None = None) -> Equilibrium:
        """The lowest mixture of these atoms. A hull that is open to oxygen ignores the amount of oxygen.

        `without` marks the columns of compounds to leave out, to find what a stable phase competes with.
        """
        tableau = self._start.copy()
        atoms = set_composition(tableau, [amounts.get(self.system.elements[row], 0.0) for row in self._conserved])
        if without is not None:
            tableau[-1, :-2][without] = NOT_A_SOLID_EV
        corners = minimise(tableau, list(self._conserved))
        if self._oxygen_ev is not None:
            tableau[-1, self.system.elements.index("O")] = -self._oxygen_ev
        weights = np.maximum(tableau[:-1, -2], 0) * atoms
        return Equilibrium(self.system, -tableau.item(-1, -2) * atoms, corners, weights, tableau[:, :-2])


class Substance:
    """The energies of one composition, for the amounts as given. Get one from `substance`, which keeps recent ones."""

    def __init__(self, amounts: Mapping[str, float]) -> None:
        self._amounts = amounts
        self._atoms = sum(amounts.values())
        self._first_facet: _Facet | None = None
        self.listed = table().find(amounts)

    def energy_ev(self, temperature_k: float) -> float:
        """Its own Gibbs energy if it is listed as a solid or a gas, else that of the closed hull."""
        if self.listed:
            per_atom_ev = phase_ev(self.listed, temperature_k)
            if per_atom_ev < NOT_A_SOLID_EV / 2:
                return per_atom_ev * self._atoms
        return self.lowest_ev(temperature_k)

    def lowest_ev(self, temperature_k: float) -> float:
        """The Gibbs energy of the closed hull at its composition."""
        # The facet changes little with the temperature, so each search starts where the first one ended.
        facet = self._first_facet.copy() if self._first_facet else self._facet_of_elements()
        heights_ev = facet.tableau[-1]
        heights_ev[:-2] = facet.system.gibbs_ev(temperature_k)
        heights_ev[-2:] = 0
        heights_ev -= heights_ev.take(facet.corners) @ facet.tableau[:-1]
        minimise(facet.tableau, facet.corners)
        if self._first_facet is None:
            self._first_facet = facet
        return -float(heights_ev[-2]) * self._atoms

    def _facet_of_elements(self) -> "_Facet":
        phases = system(self._amounts)
        tableau = new_tableau(phases.fractions)
        set_composition(tableau, [self._amounts[element] for element in phases.elements])
        return _Facet(phases, tableau, list(range(len(phases.elements))))


@dataclass(slots=True)
class _Facet:
    """A state of the simplex method."""

    system: System
    tableau: np.ndarray
    corners: list[int]

    def copy(self) -> "_Facet":
        return _Facet(self.system, self.tableau.copy(), list(self.corners))


def system(elements: Collection[str]) -> System:
    """The phases of these elements, all of which the table must cover: see `PhaseTable.lacks`."""
    cached = _small_system if len(elements) <= _FEW_ELEMENTS else _large_system
    return cached(frozenset(elements))


def hull(elements: Collection[str], temperature_k: float = 0, oxygen_bar: float | None = None) -> Hull:
    """The convex hull of some elements.

    Args:
        elements: The table must cover them all.
        temperature_k: Above 0 K, the gases that the elements form are in the hull, at 1 bar.
        oxygen_bar: The pressure of O2 that the system is open to. With None it is closed.
    """
    held = frozenset(elements if oxygen_bar is None else [*elements, "O"])
    cached = _small_hull if len(held) <= _FEW_ELEMENTS else _large_hull
    return cached(held, temperature_k, oxygen_bar)


def substance(amounts: Mapping[str, float]) -> Substance:
    """The energies of a composition, all of whose elements the table must cover."""
    cached = _small_substance if len(amounts) <= _FEW_ELEMENTS else _large_substance
    return cached(tuple(amounts.items()))


def _new_system(elements: frozenset[str]) -> System:
    order = tuple(sorted(elements, key=INDEX.__getitem__))
    rows = table().rows_within(order)
    rows = rows[table().competes[rows]]
    return System(order, rows, table().fractions(rows, order))


def _new_hull(elements: frozenset[str], temperature_k: float, oxygen_bar: float | None) -> Hull:
    return Hull(system(elements), temperature_k, oxygen_bar)


def _new_substance(amounts: tuple[tuple[str, float], ...]) -> Substance:
    return Substance(dict(amounts))


_small_system = lru_cache(_SMALL_SYSTEMS_KEPT)(_new_system)
_large_system = lru_cache(_LARGE_SYSTEMS_KEPT)(_new_system)
_small_hull = lru_cache(_SMALL_SYSTEMS_KEPT // 8)(_new_hull)
_large_hull = lru_cache(_LARGE_SYSTEMS_KEPT // 8)(_new_hull)
_small_substance = lru_cache(_SMALL_SYSTEMS_KEPT)(_new_substance)
_large_substance = lru_cache(_LARGE_SYSTEMS_KEPT)(_new_substance)


def oxygen_ev(temperature_k: float, oxygen_bar: float) -> float:
    """The chemical potential of one atom of oxygen."""
    return BOLTZMANN_EV_K * temperature_k * math.log(oxygen_bar) / 2


def energy_ev(amounts: Mapping[str, float], temperature_k: float = 0) -> float | None:
    """The Gibbs energy of the amounts as given: the phase's own if it is listed, else that of the closed hull.

    It is None if the table lacks one of its elements.
    """
    return None if table().lacks(amounts) else substance(amounts).energy_ev(temperature_k)


def phase_ev(phase: Phase, temperature_k: float) -> float:
    """The Gibbs energy per atom of a listed phase."""
    return float(_own_gibbs(phase.row)(temperature_k)[0])


@lru_cache(maxsize=4096)
def _own_gibbs(row: int) -> Callable[[float], np.ndarray]:
    amounts = table().phase(row).amounts
    atoms = sum(amounts.values())
    return table().gibbs(np.array([row]), list(amounts), np.array([[amount / atoms] for amount in amounts.values()]))
