"""Makes a table of phases from computed entries. The shipped table and a fetched one are both made here."""

import math
from collections.abc import Iterable, Mapping
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from precursa.chemistry.elements import ATOMIC_WEIGHT, GAS_FORMING, HALOGENS, INDEX, STATES, SYMBOLS
from precursa.chemistry.formula import atoms_of
from precursa.energetics.table import FORMAT, MOST_ELEMENTS, NOT_A_SOLID_EV, TEMPERATURES_K, system_key
from precursa.home import staged
from precursa.knowledge.files import texts
from precursa.knowledge.thresholds import threshold

_CARBONATE_EV = threshold("carbonate_correction_ev")
_PROTON_EV = threshold("proton_correction_ev")
_NITRATE_EV = threshold("nitrate_correction_ev")
_NEARLY_STABLE_EV = threshold("unreported_competitor_ev_per_atom")
_STAND_INS = texts("stand_in_elements.csv", "stand_in")
_LEAST_PHASES = 50  # an element with fewer, as ytterbium has in some releases, takes those of its stand-in
_MOST_ATOMS = 255  # of one element in a formula unit
_GAS_NAMES = {"H3N": "NH3", "H4C": "CH4", "C(ClF)2": "CCl2F2"}  # ours, by those of pymatgen
_ELEMENTAL_GASES = "O2 N2 H2 F2 Cl2 Br2 I2 S".split()


class Entry(NamedTuple):
    """One computed structure."""

    counts: Mapping[str, int]
    formation_ev: float  # per atom
    above_hull_ev: float  # per atom
    volume_a3: float | None  # per atom
    known: bool  # it has been reported by experiment


_Key = tuple[tuple[str, int], ...]


def write_table(entries: Iterable[Entry], source: str, path: Path) -> int:
    """Save the lowest entry of each formula, and return how many there are. `source` is the credit.

    Each row has `keys` (a byte for each element) and `counts` (in the order of those bytes), energies at 0 K, and what
    `PhaseTable.gibbs` adds to them: `slope_ev_k`, `correction_ev`, and `gas`, an index into `gases` or -1.
    """
    phases = _lowest(entries)
    _add_terbium_oxide(phases)
    stand_ins = _add_stand_ins(phases)
    covered = {key[0][0] for key in phases if len(key) == 1}
    keys = [key for key in phases if covered.issuperset(dict(key))]
    keys.sort(key=lambda key: (system_key(dict(key)), key))
    rows = [phases[key] for key in keys]

    gases = _compound_gases_ev()
    gas_index = {_key(atoms_of(name)): index for index, name in enumerate(gases)}
    gases |= {name: [0.0] * len(TEMPERATURES_K) for name in _ELEMENTAL_GASES}
    gas = np.array([gas_index.get(key, -1) for key in keys], np.int8)
    slopes_ev_k = [_slope_ev_k(row, volume_a3) for row, volume_a3 in zip(rows, _volumes_a3(rows), strict=True)]
    known = np.array([row.known for row in rows])
    above_hull_ev = np.array([row.above_hull_ev for row in rows], np.float32)
    elemental = np.array([len(key) == 1 for key in keys])
    with staged(path) as partial:
        np.savez(
            partial,
            format=FORMAT,
            source=source,
            stand_ins=np.array(list(stand_ins.items()), str).reshape(-1, 2),
            covered=sorted(covered),
            keys=np.array([system_key(row.counts) for row in rows], "<u8"),
            counts=np.array([_padded_counts(key) for key in keys], np.uint8),
            formation_ev=np.where(elemental, 0, [row.formation_ev for row in rows]).astype(np.float32),
            above_hull_ev=above_hull_ev,
            known=known,
            competes=known | elemental | (gas >= 0) | (above_hull_ev < _NEARLY_STABLE_EV),
            slope_ev_k=np.array(slopes_ev_k, np.float32),
            correction_ev=np.array([_correction_ev(row.counts) for row in rows], np.float16),
            gas=gas,
            gases=list(gases),
            gas_atoms=[atoms_of(name).total() for name in gases],
            gas_ev=np.array(list(gases.values())).T,
            element_ev=_elements_ev(),
        )
    return len(rows)


def _compound_gases_ev() -> dict[str, list[float]]:
    """The Gibbs energy of formation of a molecule of each gas, at each of `TEMPERATURES_K`."""
    from pymatgen.analysis.compatibility.computed_entries import G_GASES

    return {
        _GAS_NAMES.get(name, name): [by_temperature[str(temperature_k)] for temperature_k in TEMPERATURES_K]
        for name, by_temperature in G_GASES.items()
        if name != "HC"  # acetylene, given for half a molecule
    }


def _elements_ev() -> list[list[float]]:
    """The Gibbs energy of each element, by temperature and then by atomic number."""
    from pymatgen.analysis.compatibility.computed_entries import G_ELEMS

    # An element's own Gibbs energy cancels unless it is free, so the few that are not tabulated take a neighbour's.
    nearest = [min(G_ELEMS["300"], key=lambda other: abs(INDEX[other] - index)) for index in range(len(SYMBOLS))]
    return [[0.0] + [G_ELEMS[str(temperature_k)][element] for element in nearest] for temperature_k in TEMPERATURES_K]


def _padded_counts(key: _Key) -> list[int]:
    return [count for _, count in key] + [0] * (MOST_ELEMENTS - len(key))


def _key(counts: Mapping[str, int]) -> _Key:
    """The reduced formula, with the heaviest element first."""
    factor = math.gcd(*counts.values())
    return tuple((each, counts[each] // factor) for each in sorted(counts, key=INDEX.__getitem__, reverse=True))


def _lowest(entries: Iterable[Entry]) -> dict[_Key, Entry]:
    """The lowest entry of each formula, which is known if any of its polymorphs is."""
    phases: dict[_Key, Entry] = {}
    for entry in entries:
        key = _key(entry.counts)
        if len(key) <= MOST_ELEMENTS and all(count <= _MOST_ATOMS for _, count in key):
            other = phases.get(key, entry)
            lower = min(entry, other, key=lambda each: each.formation_ev)
            phases[key] = lower._replace(counts=dict(key), known=entry.known or other.known)
    return phases


def _add_terbium_oxide(phases: dict[_Key, Entry]) -> None:
    """Adds Tb4O7, if it is missing, as the mixture of Tb7O12 and Tb11O20 that the bottle holds."""
    poor = phases.get(_key(atoms_of("Tb7O12")))
    rich = phases.get(_key(atoms_of("Tb11O20")))
    if poor is None or rich is None:
        return
    share = (7 / 11 - 12 / 19) / (20 / 31 - 12 / 19)  # the lever rule, on the atomic fraction of oxygen
    formation_ev = poor.formation_ev + share * (rich.formation_ev - poor.formation_ev)
    above_hull_ev = poor.above_hull_ev + share * (rich.above_hull_ev - poor.above_hull_ev)
    mixture = Entry(atoms_of("Tb4O7"), formation_ev, above_hull_ev, poor.volume_a3, known=True)
    phases.setdefault(_key(mixture.counts), mixture)


def _add_stand_ins(phases: dict[_Key, Entry]) -> dict[str, str]:
    """Gives an element that has few phases those of its stand-in, and returns the stand-ins that were used."""
    used = {}
    for missing, stand_in in _STAND_INS.items():
        if sum(missing in entry.counts for entry in phases.values()) >= _LEAST_PHASES:
            continue
        used[missing] = stand_in
        for entry in list(phases.values()):
            if stand_in in entry.counts and missing not in entry.counts:
                counts = dict(entry.counts)
                counts[missing] = counts.pop(stand_in)
                phases.setdefault(_key(counts), entry._replace(counts=counts))
    return used


def _volumes_a3(rows: list[Entry]) -> list[float]:
    """The volume per atom of each phase. A missing one is estimated from a volume fitted for each element."""
    shares = np.zeros((len(rows), len(SYMBOLS)), np.float32)
    for share, row in zip(shares, rows, strict=True):
        share[[INDEX[element] for element in row.counts]] = list(row.counts.values())
    shares /= shares.sum(1, keepdims=True)
    volumes = np.array([row.volume_a3 or np.nan for row in rows])
    given = np.isfinite(volumes)
    fitted = np.linalg.lstsq(shares[given].T @ shares[given], shares[given].T @ np.log(volumes[given]))[0]
    filled: list[float] = np.where(given, volumes, np.exp(shares @ fitted)).tolist()
    return filled


def _slope_ev_k(entry: Entry, volume_a3: float) -> float:
    """The term of equation 4 of Bartel et al. 2018 that is linear in temperature."""
    atoms = [(count, ATOMIC_WEIGHT[element]) for element, count in entry.counts.items()]
    pairs = sum((i + j) * mass_i * mass_j / (mass_i + mass_j) for (i, mass_i), (j, mass_j) in combinations(atoms, 2))
    reduced_mass = pairs / (max(len(atoms) - 1, 1) * sum(entry.counts.values()))
    return -2.48e-4 * math.log(volume_a3) - 8.94e-5 * reduced_mass / volume_a3


def _correction_ev(counts: Mapping[str, int]) -> float:
    """The correction per atom for carbonate, nitrate and protons, which the source makes too stable against gases.

    Charge balance tells a carbonate from an oxide carbide, and a hydroxide from an oxide hydride.
    """
    if GAS_FORMING.issuperset(counts):
        return NOT_A_SOLID_EV
    oxygen, carbon, nitrogen, hydrogen = (counts.get(element, 0) for element in ("O", "C", "N", "H"))
    cation_charge = sum(
        count * min(STATES[each].bottled, default=0) for each, count in counts.items() if each not in GAS_FORMING
    )
    # The positive charge that the anions leave for C, N and H to carry.
    spare_charge = 2 * oxygen + sum(counts.get(halogen, 0) for halogen in HALOGENS) - cation_charge
    if not oxygen or spare_charge < 0:
        return 0.0
    ammonium_charge = 3 * nitrogen if hydrogen else 0
    is_carbonate = spare_charge - hydrogen + ammonium_charge >= 2.5 * carbon and oxygen >= 2 * carbon
    is_nitrate = spare_charge - hydrogen - 4 * carbon >= 3 * nitrogen
    total_ev = 0.0
    if is_carbonate:
        total_ev += _CARBONATE_EV * carbon
    if is_nitrate:
        total_ev += _NITRATE_EV * nitrogen
    total_ev += _PROTON_EV * min(hydrogen, 2 * oxygen)
    return total_ev / sum(counts.values())
