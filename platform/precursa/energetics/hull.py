"""The lowest mixture of phases at any composition, in a closed system or in one that is open to oxygen."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from precursa.chemistry.elements import INDEX, SYMBOLS
from precursa.energetics.table import BOLTZMANN_EV_K, NOT_A_SOLID_EV, Phase, table

_FEW_ELEMENTS = 7
_KEPT = (2048, 32)  # systems of few elements, which take kilobytes, and of more, which take up to a megabyte
_TOLERANCE = 1e-9
# A composition that lies exactly on a tie line would let the simplex method cycle, so it is moved off it by this much.
_NUDGE = [1e-13 * math.sqrt(place + 2 + math.pi) for place in range(len(SYMBOLS))]


@dataclass(frozen=True)
class System:
    """The phases of some elements that can be on a hull: those that are reported, or computed to be stable."""

    elements: tuple[str, ...]  # by atomic number
    rows: np.ndarray  # in the table; the elements come first
    fractions: np.ndarray  # (elements, rows), of each phase's atoms

    @cached_property
    def gibbs_ev(self) -> Callable[[float], np.ndarray]:
        """Per atom, of each column, at a temperature."""
        return table().gibbs(self.rows, self.elements, self.fractions)

    def vector(self, amounts: Mapping[str, float]) -> np.ndarray:
        return np.array([amounts.get(element, 0.0) for element in self.elements])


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
        return [(table().phase(row), share) for share, row in found if share > _TOLERANCE]


class Hull:
    """Use `hull`, which keeps the recent ones."""

    def __init__(self, system: System, temperature_k: float, oxygen_bar: float | None) -> None:
        self.system = system
        self._kept = list(range(len(system.elements)))
        self._oxygen_ev = None if oxygen_bar is None else oxygen_ev(temperature_k, oxygen_bar)
        energies_ev = system.gibbs_ev(temperature_k) if temperature_k else table().formation_ev.take(system.rows)
        fractions = system.fractions
        if self._oxygen_ev is not None:
            oxygen = self._kept.pop(system.elements.index("O"))
            others = 1 - fractions[oxygen]
            others[oxygen] = 1
            energies_ev = (energies_ev - self._oxygen_ev * fractions[oxygen]) / others
            energies_ev[oxygen] = 0  # oxygen itself is the gas, at any pressure
            fractions = fractions.take(self._kept, 0) / others
        self._start = _tableau(fractions)
        self._start[-1, :-2] = energies_ev

    def at(self, amounts: Mapping[str, float], without: np.ndarray | None = None) -> Equilibrium:
        """The lowest mixture of these atoms. A hull that is open to oxygen ignores the amount of oxygen.

        `without` marks the columns of compounds to leave out, to find what a stable phase competes with.
        """
        tableau = self._start.copy()
        atoms = _aim(tableau, [amounts.get(self.system.elements[row], 0.0) for row in self._kept])
        if without is not None:
            tableau[-1, :-2][without] = NOT_A_SOLID_EV
        corners = _descend(tableau, list(self._kept))
        if self._oxygen_ev is not None:
            tableau[-1, self.system.elements.index("O")] = -self._oxygen_ev
        weights = np.maximum(tableau[:-1, -2], 0) * atoms
        return Equilibrium(self.system, -tableau.item(-1, -2) * atoms, corners, weights, tableau[:, :-2])


class Substance:
    """The energies of one composition, for the amounts as given. Use `substance`, which keeps the recent ones."""

    def __init__(self, amounts: Mapping[str, float]) -> None:
        self._amounts, self._atoms = amounts, sum(amounts.values())
        self.listed = table().find(amounts)
        self._solved: tuple[System, np.ndarray, list[int]] | None = None

    def energy_ev(self, temperature_k: float) -> float:
        """Its own if it is listed, else the closed hull's."""
        if self.listed and (per_atom := phase_ev(self.listed, temperature_k)) < NOT_A_SOLID_EV / 2:
            return per_atom * self._atoms
        return self.lowest_ev(temperature_k)

    def lowest_ev(self, temperature_k: float) -> float:
        """The closed hull's. The facet changes little with the temperature, so each search starts from the first's."""
        if self._solved:
            near, tableau, corners = self._solved[0], self._solved[1].copy(), list(self._solved[2])
        else:
            near = system(self._amounts)
            tableau, corners = _tableau(near.fractions), list(range(len(near.elements)))
            _aim(tableau, [self._amounts[element] for element in near.elements])
        costs = tableau[-1]
        costs[:-2], costs[-2:] = near.gibbs_ev(temperature_k), 0
        costs -= costs.take(corners) @ tableau[:-1]
        _descend(tableau, corners)
        self._solved = self._solved or (near, tableau, corners)
        return -float(costs[-2]) * self._atoms


def _tableau(fractions: np.ndarray) -> np.ndarray:
    """With room for a row of energies, and for two columns: the composition, and the same nudged."""
    tableau = np.zeros((len(fractions) + 1, fractions.shape[1] + 2))
    tableau[:-1, :-2] = fractions
    return tableau


def _aim(tableau: np.ndarray, wanted: list[float]) -> float:
    """Fills in the composition, as shares of its atoms, and gives their number."""
    atoms = sum(wanted) or 1.0
    for row, amount in enumerate(wanted):
        tableau[row, -2], tableau[row, -1] = amount / atoms, amount / atoms + _NUDGE[row]
    return atoms


def _descend(tableau: np.ndarray, corners: list[int]) -> list[int]:
    """The simplex method, in place. While a phase lies under the plane of the corners, it replaces one of them."""
    heights, shares = tableau[-1, :-2], tableau[:-1, -1]
    while True:
        column = tableau[:, entering := heights.argmin()]
        steps, leaving, least = column.tolist(), 0, math.inf
        if steps[-1] >= -_TOLERANCE:
            return corners
        for row, share in enumerate(shares.tolist()):
            if steps[row] > _TOLERANCE and share / steps[row] < least:
                leaving, least = row, share / steps[row]
        pivot = tableau[leaving] / steps[leaving]
        tableau -= column[:, None].dot(pivot[None])
        tableau[leaving] = pivot
        corners[leaving] = int(entering)


def system(elements: Collection[str]) -> System:
    """Every element must be one that the table covers: see `PhaseTable.lacks`."""
    return _systems[len(elements) > _FEW_ELEMENTS](frozenset(elements))


def hull(elements: Collection[str], temperature_k: float = 0, oxygen_bar: float | None = None) -> Hull:
    """Closed, or open to O2 at `oxygen_bar`. Above 0 K the gases that the elements form are in it, at 1 bar."""
    held = frozenset(elements if oxygen_bar is None else [*elements, "O"])
    return _hulls[len(held) > _FEW_ELEMENTS](held, temperature_k, oxygen_bar)


def substance(amounts: Mapping[str, float]) -> Substance:
    """Every element must be one that the table covers."""
    return _substances[len(amounts) > _FEW_ELEMENTS](tuple(amounts.items()))


def _system(elements: frozenset[str]) -> System:
    order = tuple(sorted(elements, key=INDEX.__getitem__))
    rows = table().rows_within(order)
    rows = rows[table().competes[rows]]
    return System(order, rows, table().fractions(rows, order))


def _hull(elements: frozenset[str], temperature_k: float, oxygen_bar: float | None) -> Hull:
    return Hull(system(elements), temperature_k, oxygen_bar)


_systems, _hulls = [lru_cache(size)(_system) for size in _KEPT], [lru_cache(size // 8)(_hull) for size in _KEPT]
_substances = [lru_cache(size)(lambda items: Substance(dict(items))) for size in _KEPT]


def oxygen_ev(temperature_k: float, oxygen_bar: float) -> float:
    """The chemical potential of one atom of oxygen."""
    return BOLTZMANN_EV_K * temperature_k * math.log(oxygen_bar) / 2


def energy_ev(amounts: Mapping[str, float], temperature_k: float = 0) -> float | None:
    """Of a target or a reagent, for the amounts as given: its own if it is listed, else the closed hull's.

    None if the table lacks one of its elements.
    """
    return None if table().lacks(amounts) else substance(amounts).energy_ev(temperature_k)


def phase_ev(phase: Phase, temperature_k: float) -> float:
    """Per atom."""
    return float(_own_gibbs(phase.row)(temperature_k)[0])


@lru_cache(maxsize=4096)
def _own_gibbs(row: int) -> Callable[[float], np.ndarray]:
    amounts = table().phase(row).amounts
    atoms = sum(amounts.values())
    return table().gibbs(np.array([row]), list(amounts), np.array([[amount / atoms] for amount in amounts.values()]))
