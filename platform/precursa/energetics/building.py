"""Makes a table of phases from computed entries. The shipped table and a fetched one are both made here."""

import math
from collections.abc import Iterable, Mapping
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from precursa.chemistry.elements import ATOMIC_WEIGHT, HALOGENS, INDEX, STATES, SYMBOLS, VOLATILE
from precursa.chemistry.formula import atoms_of
from precursa.energetics.table import FORMAT, MOST_ELEMENTS, NOT_A_SOLID_EV, TEMPERATURES_K, system_key
from precursa.home import staged

# The computed energies correct every oxygen as if it were an oxide ion, which makes these groups too stable against the
# real CO2, H2O and NO2 that they give off. Each is added, in eV, for one C, H or N.
CARBONATE_EV = 0.83
PROTON_EV = 0.25
NITRATE_EV = 1.9
_STAND_INS = {"Yb": "Lu"}
_LEAST_PHASES = 50  # an element with fewer, as ytterbium has in some releases, takes those of its stand-in
_NEARLY_STABLE_EV = 0.005  # a phase that nobody has reported competes only if it is this close to the hull
_MOST_ATOMS = 255  # of one element in a formula unit
_GAS_NAMES = {"H3N": "NH3", "H4C": "CH4", "C(ClF)2": "CCl2F2"}
_ELEMENTAL_GASES = "O2 N2 H2 F2 Cl2 Br2 I2 S".split()


class Entry(NamedTuple):
    counts: Mapping[str, int]
    formation_ev: float  # per atom
    above_hull_ev: float  # per atom
    volume_a3: float | None  # per atom
    known: bool


_Key = tuple[tuple[str, int], ...]


def write_table(entries: Iterable[Entry], source: str, path: Path) -> int:
    """Save the lowest entry of each formula, and return how many there are. `source` is the credit.

    Each row has `keys` (a byte for each element) and `counts` (in the order of those bytes), energies at 0 K, and what
    `PhaseTable.gibbs` adds to them: `slope_ev_k`, `correction_ev`, and `gas`, an index into `gases` or -1.
    """
    from pymatgen.analysis.compatibility.computed_entries import G_ELEMS, G_GASES

    phases = _lowest(entries)
    stand_ins = _fill_gaps(phases)
    covered = {key[0][0] for key in phases if len(key) == 1}
    keys = sorted(
        (key for key in phases if covered.issuperset(dict(key))), key=lambda key: (system_key(dict(key)), key)
    )
    rows = [phases[key] for key in keys]

    gases = {_GAS_NAMES.get(name, name): [by_k[str(k)] for k in TEMPERATURES_K] for name, by_k in G_GASES.items()}
    gases = {name: values for name, values in gases.items() if name != "HC"}  # acetylene, given for half a molecule
    gas_of = {_key(atoms_of(name)): index for index, name in enumerate(gases)}
    gases |= {name: [0.0] * len(TEMPERATURES_K) for name in _ELEMENTAL_GASES}
    # An element's own Gibbs energy cancels unless it is free, so the few that are not tabulated take a neighbour's.
    nearest = [min(G_ELEMS["300"], key=lambda other: abs(INDEX[other] - index)) for index in range(len(SYMBOLS))]
    gas = np.array([gas_of.get(key, -1) for key in keys], np.int8)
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
            counts=np.array([[count for _, count in key] + [0] * (MOST_ELEMENTS - len(key)) for key in keys], np.uint8),
            formation_ev=np.where(elemental, 0, [row.formation_ev for row in rows]).astype(np.float32),
            above_hull_ev=above_hull_ev,
            known=known,
            competes=known | elemental | (gas >= 0) | (above_hull_ev < _NEARLY_STABLE_EV),
            slope_ev_k=np.array(list(map(_slope_ev_k, rows, _volumes_a3(rows))), np.float32),
            correction_ev=np.array([_correction_ev(row.counts) for row in rows], np.float16),
            gas=gas,
            gases=list(gases),
            gas_atoms=[atoms_of(name).total() for name in gases],
            gas_ev=np.array(list(gases.values())).T,
            element_ev=[[0.0] + [G_ELEMS[str(k)][element] for element in nearest] for k in TEMPERATURES_K],
        )
    return len(rows)


def _key(counts: Mapping[str, int]) -> _Key:
    factor = math.gcd(*counts.values())
    return tuple((each, counts[each] // factor) for each in sorted(counts, key=INDEX.__getitem__, reverse=True))


def _lowest(entries: Iterable[Entry]) -> dict[_Key, Entry]:
    """A formula is known if any of its forms is."""
    phases: dict[_Key, Entry] = {}
    for entry in entries:
        key = _key(entry.counts)
        if len(key) <= MOST_ELEMENTS and all(count <= _MOST_ATOMS for _, count in key):
            other = phases.get(key, entry)
            lower = min(entry, other, key=lambda each: each.formation_ev)
            phases[key] = lower._replace(counts=dict(key), known=entry.known or other.known)
    return phases


def _fill_gaps(phases: dict[_Key, Entry]) -> dict[str, str]:
    """Add Tb4O7 and the phases of ytterbium, where they are missing. Returns the stand-ins that were used."""
    poor, rich = (phases.get(_key(atoms_of(name))) for name in ("Tb7O12", "Tb11O20"))
    if poor and rich:  # the bottle holds a mixture of these two
        share = (7 / 11 - 12 / 19) / (20 / 31 - 12 / 19)
        formation_ev = poor.formation_ev + share * (rich.formation_ev - poor.formation_ev)
        above_hull_ev = poor.above_hull_ev + share * (rich.above_hull_ev - poor.above_hull_ev)
        mixture = Entry(atoms_of("Tb4O7"), formation_ev, above_hull_ev, poor.volume_a3, known=True)
        phases.setdefault(_key(mixture.counts), mixture)
    used = {}
    for missing, stand_in in _STAND_INS.items():
        if sum(missing in entry.counts for entry in phases.values()) < _LEAST_PHASES:
            used[missing] = stand_in
            for entry in [each for each in phases.values() if stand_in in each.counts and missing not in each.counts]:
                counts = {missing if each == stand_in else each: count for each, count in entry.counts.items()}
                phases.setdefault(_key(counts), entry._replace(counts=counts))
    return used


def _volumes_a3(rows: list[Entry]) -> list[float]:
    """A missing volume is estimated from a volume for each element, fitted to the other phases."""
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
    """Per atom. Charge balance tells a carbonate from an oxide carbide, and a hydroxide from an oxide hydride."""
    if VOLATILE.issuperset(counts):
        return NOT_A_SOLID_EV
    oxygen, carbon, nitrogen, hydrogen = (counts.get(element, 0) for element in "OCNH")
    cations = sum(
        count * min(STATES[each].bottled, default=0) for each, count in counts.items() if each not in VOLATILE
    )
    # The positive charge that the anions leave for C, N and H to carry.
    spare = 2 * oxygen + sum(counts.get(halogen, 0) for halogen in HALOGENS) - cations
    if not oxygen or spare < 0:
        return 0.0
    carbonate = (
        carbon if spare - hydrogen + 3 * nitrogen * (hydrogen > 0) >= 2.5 * carbon and oxygen >= 2 * carbon else 0
    )
    nitrate = nitrogen if spare - hydrogen - 4 * carbon >= 3 * nitrogen else 0
    total_ev = CARBONATE_EV * carbonate + NITRATE_EV * nitrate + PROTON_EV * min(hydrogen, 2 * oxygen)
    return total_ev / sum(counts.values())
