"""The lowest mixture of phases at any composition, in a closed system or in one that is open to oxygen."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from precursa.chemistry.elements import INDEX, SYMBOLS
from precursa.energetics.table import BOLTZMANN_EV_K, NOT_A_SOLID_EV, Phase, table

_FEW_ELEMENTS = 7
_KEPT = (4096, 32)  # systems of few elements, which take kilobytes, and of more, which take up to a megabyte
_TOLERANCE = 1e-9
# A composition that lies exactly on a tie line would let the simplex method cycle, so it is moved off it by this much.
_NUDGE = 1e-13 * np.sqrt(np.arange(2, len(SYMBOLS) + 2) + math.pi)


@dataclass(frozen=True, slots=True)
class System:
    """The phases of some elements that can be on a hull: those that are reported, or computed to be stable."""

    elements: tuple[str, ...]  # by atomic number
    rows: np.ndarray  # in the table; the elements come first
    fractions: np.ndarray  # (elements, rows), of each phase's atoms

    def vector(self, amounts: Mapping[str, float]) -> np.ndarray:
        return np.array([amounts.get(element, 0.0) for element in self.elements])


@dataclass(frozen=True, slots=True)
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

    @property
    def potentials_ev(self) -> dict[str, float]:
        """The chemical potential of each element. Not unique where fewer phases than elements are present."""
        return dict(zip(self.system.elements, (-self.tableau[-1, : len(self.system.elements)]).tolist(), strict=True))


class Hull:
    """Use `hull`, which keeps the recent ones."""

    def __init__(self, system: System, temperature_k: float, oxygen_bar: float | None) -> None:
        self.system = system
        self.energies_ev = table().gibbs_ev(system.rows, temperature_k)  # per atom, of each column of the system
        self._kept = list(range(len(system.elements)))
        self._start = np.vstack([system.fractions, self.energies_ev])
        self._oxygen_ev = None if oxygen_bar is None else oxygen_ev(temperature_k, oxygen_bar)
        if self._oxygen_ev is not None:
            oxygen = self._kept.pop(system.elements.index("O"))
            self._start[-1] -= self._oxygen_ev * system.fractions[oxygen]
            self._start[-1, oxygen] = 0  # oxygen itself is the gas, at any pressure
            self._start = self._start[[*self._kept, -1]]
            self._start /= np.where((others := self._start[:-1].sum(0)) > 0, others, 1)

    def at(self, amounts: Mapping[str, float], without: np.ndarray | None = None) -> Equilibrium:
        """The lowest mixture of these atoms. A hull that is open to oxygen ignores the amount of oxygen.

        `without` marks the columns of compounds to leave out, to find what a stable phase competes with.
        """
        wanted = self.system.vector(amounts)[self._kept]
        atoms = float(wanted.sum()) or 1.0
        tableau = np.empty((len(wanted) + 1, self._start.shape[1] + 2))
        tableau[:, :-2] = self._start
        tableau[:-1, -2] = wanted / atoms
        tableau[:-1, -1] = tableau[:-1, -2] + _NUDGE[: len(wanted)]
        tableau[-1, -2:] = 0
        if without is not None:
            tableau[-1, :-2][without] = NOT_A_SOLID_EV
        corners = _descend(tableau, list(self._kept))
        if self._oxygen_ev is not None:
            tableau[-1, self.system.elements.index("O")] = -self._oxygen_ev
        weights = np.maximum(tableau[:-1, -2], 0) * atoms
        return Equilibrium(self.system, -float(tableau[-1, -2]) * atoms, corners, weights, tableau[:, :-2])


def _descend(tableau: np.ndarray, corners: list[int]) -> list[int]:
    """The simplex method, in place. While a phase lies under the plane of the corners, it replaces one of them."""
    heights, shares = tableau[-1, :-2], tableau[:-1, -1]
    while heights[entering := int(heights.argmin())] < -_TOLERANCE:
        column = tableau[:, entering, None].copy()
        steps = zip(shares.tolist(), column.ravel().tolist(), strict=False)
        room = [share / step if step > _TOLERANCE else math.inf for share, step in steps]
        leaving = room.index(min(room))
        pivot = tableau[leaving] / tableau[leaving, entering]
        tableau -= column * pivot
        tableau[leaving] = pivot
        corners[leaving] = entering
    return corners


def system(elements: Collection[str]) -> System:
    """Every element must be one that the table covers: see `PhaseTable.lacks`."""
    return _systems[len(elements) > _FEW_ELEMENTS](frozenset(elements))


def hull(elements: Collection[str], temperature_k: float = 0, oxygen_bar: float | None = None) -> Hull:
    """Closed, or open to O2 at `oxygen_bar`. Above 0 K the gases that the elements form are in it, at 1 bar."""
    held = frozenset(elements if oxygen_bar is None else [*elements, "O"])
    return _hulls[len(held) > _FEW_ELEMENTS](held, temperature_k, oxygen_bar)


def _system(elements: frozenset[str]) -> System:
    order = tuple(sorted(elements, key=INDEX.__getitem__))
    rows = table().rows_within(order)
    rows = rows[table().competes[rows]]
    return System(order, rows, table().fractions(rows, order))


def _hull(elements: frozenset[str], temperature_k: float, oxygen_bar: float | None) -> Hull:
    return Hull(system(elements), temperature_k, oxygen_bar)


_systems, _hulls = [lru_cache(size)(_system) for size in _KEPT], [lru_cache(size)(_hull) for size in _KEPT]


def oxygen_ev(temperature_k: float, oxygen_bar: float) -> float:
    """The chemical potential of one atom of oxygen."""
    return BOLTZMANN_EV_K * temperature_k * math.log(oxygen_bar) / 2


def energy_ev(amounts: Mapping[str, float], temperature_k: float = 0) -> float | None:
    """Of a target or a reagent, for the amounts as given: its own if it is listed, else the closed hull's.

    None if the table lacks one of its elements.
    """
    if table().lacks(amounts):
        return None
    if phase := table().find(amounts):
        per_atom = float(table().gibbs_ev(np.array([phase.row]), temperature_k)[0])
        if per_atom < NOT_A_SOLID_EV / 2:
            return per_atom * sum(amounts.values())
    return hull(amounts, temperature_k).at(amounts).energy_ev
