"""The table of phases: the lowest computed energy of each formula, and Gibbs energies at a temperature.

Energies are energies of formation from the elements. At 0 K they are the Materials Project's own, in which water and
CO2 are solids. Above it they are Gibbs energies that can be set against real gases.
"""

import logging
import math
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np

from precursa.chemistry.elements import INDEX, SYMBOLS
from precursa.chemistry.formula import atoms_of
from precursa.energetics.names import phase_name
from precursa.errors import InputError
from precursa.home import home
from precursa.knowledge.files import texts
from precursa.knowledge.thresholds import threshold

logger = logging.getLogger(__name__)

SHIPPED = Path(__file__).parent / "data" / "phases.npz"
FORMAT = 1
ENERGY_SCALE = "GGA_GGA+U"  # the Materials Project's name for the functional of a fetched table
MOST_ELEMENTS = 8  # of one phase: a byte for each in the key of its chemical system
BOLTZMANN_EV_K = 8.617333262e-5
KJ_MOL_EV = 96.485
ZERO_C_K = 273.15
TEMPERATURES_K = np.arange(300, 2001, 100)  # of the tables for elements and gases; others are held within them
NOISE_EV = threshold("energy_noise_ev_per_atom")
ON_HULL_EV = threshold("on_hull_ev_per_atom")
NEAR_HULL_EV = threshold("near_hull_ev_per_atom")
DOUBTFUL_EV = threshold("doubtful_phase_ev_per_atom")
NOT_A_SOLID_EV = 100.0  # above 0 K, the energy of a molecular solid that has no gas in the table, such as N2O5
_ROUNDING = 0.002  # as a share of each amount, so that Mg0.333Nb0.667 finds MgNb2
# Where each kind starts among the terms that `PhaseTable._interpolate` gives.
_FIRST_ELEMENT = 4
_FIRST_GAS = _FIRST_ELEMENT + len(SYMBOLS)
_FULL_KEY = 256 ** (MOST_ELEMENTS - 1)  # a key from here up has no byte free for another element
_MOST_ENUMERATED = 12  # beyond this many elements, a scan of the table is quicker than trying every subset


@dataclass(frozen=True, slots=True)
class Phase:
    """One row of the table."""

    row: int
    formula: str
    amounts: dict[str, float]  # of one formula unit
    formation_ev: float  # per atom, at 0 K
    above_hull_ev: float  # per atom, at 0 K
    known: bool  # the formula has been reported by experiment

    def __hash__(self) -> int:
        return self.row


class PhaseTable:
    """The phases, in rows that are sorted by chemical system. `building.write_table` describes the arrays."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.source = str(arrays["source"])
        self.stand_ins: dict[str, str] = dict(arrays["stand_ins"].tolist())  # {"Yb": "Lu"}: Yb's phases copy Lu's
        self.covered = frozenset(arrays["covered"].tolist())
        self.formation_ev, self.above_hull_ev = arrays["formation_ev"], arrays["above_hull_ev"]
        self.known, self.competes, self.gas = arrays["known"], arrays["competes"], arrays["gas"]
        self.counts = arrays["counts"]
        self._keys = arrays["keys"]
        self._sorted_keys = self._keys.astype(np.ulonglong).data  # as Python's numbers, for one look-up at a time
        self._codes = self._keys.view(np.uint8).reshape(-1, MOST_ELEMENTS)
        self._slope_ev_k, self._correction_ev = arrays["slope_ev_k"], arrays["correction_ev"]
        self._element_ev, self._gas_ev = arrays["element_ev"], arrays["gas_ev"]
        self._gases = {name: index for index, name in enumerate(arrays["gases"].tolist())}
        self._gas_atoms = arrays["gas_atoms"]
        self._terms = lru_cache(maxsize=512)(self._interpolate)
        self.phase = lru_cache(maxsize=32768)(self._phase)
        self._mark_well_known_phases()

    def _mark_well_known_phases(self) -> None:
        """Counts as known the compounds that the ICSD lists under another formula, mostly as they are disordered."""
        for family in texts("well_known_phases.csv", "formulas").values():
            for formula in family.split():
                row = self._row_of(atoms_of(formula))
                if row is not None:
                    self.known[row] = self.competes[row] = True

    @classmethod
    def read(cls, path: Path) -> "PhaseTable":
        try:
            with np.load(path) as arrays:
                if arrays["format"] != FORMAT:
                    raise ValueError("another format")
                return cls(arrays)
        except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile) as error:
            raise InputError(
                f"{path} is not a table of energies: remove it, or run precursa fetch --energies"
            ) from error

    def lacks(self, elements: Collection[str]) -> list[str]:
        """The elements of which the table knows nothing."""
        if self.covered.issuperset(elements):
            return []
        return [element for element in elements if element not in self.covered]

    def find(self, amounts: Mapping[str, float]) -> Phase | None:
        """The phase of this composition, at any scale."""
        row = self._row_of(amounts)
        return None if row is None else self.phase(row)

    def _row_of(self, amounts: Mapping[str, float]) -> int | None:
        if len(amounts) > MOST_ELEMENTS:
            return None
        key = system_key(amounts)
        start = bisect_left(self._sorted_keys, key)
        if start == len(self._keys) or self._sorted_keys[start] != key:
            return None
        wanted = [amounts[element] for element in sorted(amounts, key=INDEX.__getitem__, reverse=True)]
        end = bisect_right(self._sorted_keys, key, start)
        best_row, least_spread = None, 1 + 2 * _ROUNDING
        for row, counts in enumerate(self.counts[start:end, : len(wanted)].tolist(), start):
            # The ratio of the first element to the last rules out most rows at little cost.
            if not 0.99 * counts[-1] * wanted[0] < counts[0] * wanted[-1] < 1.01 * counts[-1] * wanted[0]:
                continue
            scales = [count / amount for count, amount in zip(counts, wanted, strict=True)]
            spread = max(scales) / min(scales)
            if spread < least_spread:
                best_row, least_spread = row, spread
        return best_row

    def rows_within(self, elements: Collection[str]) -> np.ndarray:
        """The rows of every phase that holds no other element. The elements themselves come first, by atomic number."""
        codes = sorted(INDEX[element] + 1 for element in elements)
        if len(codes) > _MOST_ENUMERATED:
            return np.flatnonzero(np.isin(self._codes, [0, *codes]).all(1))
        subsets = [0]  # as keys: see `system_key`
        for code in codes:
            subsets += [key << 8 | code for key in subsets if key < _FULL_KEY]
        rows, _ = _matches(self._keys, np.array(sorted(subsets), np.uint64))
        return rows

    def known_in(self, systems: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The reported phases of exactly these elements, each with the number of its system.

        `systems` is (systems, slots), with each element's index, or -1 in a slot that is empty.
        """
        shifts = np.arange(systems.shape[1], dtype=np.uint64)[::-1] * np.uint64(8)
        keys = (np.sort(systems + 1).astype(np.uint64) << shifts).sum(1)
        known, known_keys = self._known_rows
        places, sizes = _matches(known_keys, keys)
        return np.arange(len(keys)).repeat(sizes), known[places]

    @cached_property
    def atoms(self) -> np.ndarray:
        """The number of atoms in each formula."""
        return np.asarray(np.einsum("ij->i", self.counts, dtype=float))

    @cached_property
    def _known_rows(self) -> tuple[np.ndarray, np.ndarray]:
        rows = np.flatnonzero(self.known & self.competes)
        return rows, self._keys[rows]

    def fractions_of_each(self, rows: np.ndarray, elements: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The atomic fractions of each phase as (slots, rows), and the atoms of each formula.

        `elements` is (slots, rows): each row has its own elements, by index.
        """
        codes, counts = self._codes[rows].T, self.counts[rows].T
        wanted_codes = (elements + 1).astype(np.uint8)
        amounts = np.zeros(elements.shape, np.uint8)
        for slot in range(len(elements)):
            amounts += (wanted_codes == codes[slot]) * counts[slot]  # in screening, a mask is quicker than np.where
        atoms = amounts.sum(0, dtype=float)
        return amounts / atoms, atoms

    def fractions(self, rows: np.ndarray, elements: Collection[str]) -> np.ndarray:
        """The share of each phase's atoms that are each element, as (elements, rows)."""
        place = np.full(len(SYMBOLS) + 1, len(elements))  # an empty slot goes to a last row, which is dropped
        place[[INDEX[element] + 1 for element in elements]] = np.arange(len(elements))
        counts = np.zeros((len(elements) + 1, len(rows)))
        held = slice(len(elements))
        codes, atoms = self._codes.take(rows, 0)[:, held], self.counts.take(rows, 0)[:, held]
        counts[place.take(codes), np.arange(len(rows))[:, None]] = atoms
        shares: np.ndarray = counts[:-1] / self.atoms.take(rows)
        return shares

    def gibbs(self, rows: np.ndarray, elements: Sequence[str], fractions: np.ndarray) -> Callable[[float], np.ndarray]:
        """The function from a temperature in K to the energy per atom of each of these phases.

        Solids follow the descriptor of Bartel et al. 2018, and gases are measured values at 1 bar. Either is a sum of
        terms that depend on the temperature alone, so the phases' shares of those are worked out once.
        """
        own, gas = self._descriptor.take(rows, 0).T, self.gas.take(rows)
        shares = np.concatenate([own, fractions * own[2]])
        places = np.array([0, 1, 2, *[_FIRST_ELEMENT + INDEX[each] for each in elements]])

        def at(temperature_k: float) -> np.ndarray:
            if not temperature_k:
                return self.formation_ev.take(rows).astype(float)
            terms = self._terms(temperature_k)
            energies_ev: np.ndarray = terms.take(places).dot(shares) + terms[_FIRST_GAS:].take(gas)
            return energies_ev

        return at

    @cached_property
    def _descriptor(self) -> np.ndarray:
        """Each solid compound's share of the three terms, as (rows, 3). An element is the zero at any temperature."""
        is_solid_compound = (self.gas < 0) & (self.counts[:, 1] > 0)
        enthalpy_ev = self.formation_ev.astype(float) + self._correction_ev
        shares = np.stack([enthalpy_ev, self._slope_ev_k, np.ones(len(enthalpy_ev))], 1)
        shares[~is_solid_compound] = 0
        return shares

    def gas_ev(self, gas: str, temperature_k: float, pressure_bar: float = 1.0) -> float | None:
        """The chemical potential of one molecule, such as CO2, H2O, NH3 or O2. None for a gas that is not tabulated."""
        if gas not in self._gases:
            return None
        index = self._gases[gas]
        standard_ev: float = self._terms(temperature_k).item(_FIRST_GAS + index) * self._gas_atoms.item(index)
        return standard_ev + BOLTZMANN_EV_K * temperature_k * math.log(pressure_bar)

    def _interpolate(self, temperature_k: float) -> np.ndarray:
        """The descriptor's three terms, minus the energy of each element, that of each gas per atom, and 0 for none."""
        held_k = float(min(max(temperature_k, TEMPERATURES_K[0]), TEMPERATURES_K[-1]))
        weights = np.maximum(1 - abs(TEMPERATURES_K - held_k) / 100, 0)
        descriptor = [1, held_k, 0.181 * math.log(held_k) - 0.882]
        return np.concatenate([descriptor, -weights @ self._element_ev, weights @ self._gas_ev / self._gas_atoms, [0]])

    def _phase(self, row: int) -> Phase:
        pairs = zip(self._codes[row].tolist(), self.counts[row].tolist(), strict=True)
        formula, amounts = phase_name({SYMBOLS[code - 1]: count for code, count in pairs if code})
        formation_ev = round(self.formation_ev.item(row), 5)
        above_hull_ev = round(self.above_hull_ev.item(row), 5)
        return Phase(row, formula, amounts, formation_ev, above_hull_ev, bool(self.known[row]))


def _matches(sorted_keys: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All the places in `sorted_keys` of each wanted key in turn, and how many places each has."""
    starts = sorted_keys.searchsorted(wanted)
    sizes = sorted_keys.searchsorted(wanted, "right") - starts
    ends = sizes.cumsum()
    total = ends[-1] if len(ends) else 0
    return np.arange(total) + (starts + sizes - ends).repeat(sizes), sizes


def system_key(elements: Collection[str]) -> int:
    """The key of a chemical system: a byte for each element's atomic number, with the heaviest in the lowest byte."""
    return int.from_bytes(sorted([INDEX[element] + 1 for element in elements]))


def fetched_path() -> Path:
    return home() / "energies" / SHIPPED.name


@cache
def table() -> PhaseTable:
    """The table that `precursa fetch --energies` saved, else the one in the package. Read once."""
    if not fetched_path().exists():
        return PhaseTable.read(SHIPPED)
    fetched = PhaseTable.read(fetched_path())
    if ENERGY_SCALE not in fetched.source:
        logger.warning(
            "%s mixes GGA and r2SCAN energies: run precursa fetch --energies again, or remove it", fetched_path()
        )
    return fetched
