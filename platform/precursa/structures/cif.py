"""From one block of a CIF to its unit cell."""

import math
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import gemmi
import numpy as np

from precursa.chemistry.elements import HALOGENS, STATES
from precursa.errors import InputError
from precursa.structures import symmetry
from precursa.structures.cif_atoms import read_atoms, with_hydrogen
from precursa.structures.cif_blocks import Block, first
from precursa.structures.sites import MAX_SITES, Array, Atom, Sites, fill_cell
from precursa.structures.symmetry import ADVICE, Setting

# Of the sum of two covalent radii. The shortest real bonds, as in uranyl, are at 0.68.
_LEAST_SPACING = 0.65
_SITES_FOR_SYMMETRY = 400  # spglib takes half a minute over a supercell of 2,000


class _Reading(NamedTuple):
    setting: Setting
    sites: Sites
    multiplicities: list[int | None]
    spacing: float


def read_sites(
    block: Block, header_elements: set[str], fits_header: Callable[[Sites], bool]
) -> tuple[Sites, tuple[str, ...]]:
    """The cell, and what was assumed. The formula in the header is evidence wherever the block leaves a choice."""
    lattice, atoms = _lattice(block), read_atoms(block, header_elements)
    listed = Setting("", "", 0, symmetry.listed_operations(block))
    notes: tuple[str, ...] = ()
    if not symmetry.claimed_group(block):
        reading = _as_listed(atoms, lattice, listed)
    elif len(listed.operations) == 1:
        reading, notes = _by_name(block, atoms, lattice, listed, fits_header)
    elif settings := _completions(listed, block, lattice):
        reading = _likeliest(atoms, lattice, settings, fits_header)
    else:
        reading = _as_listed(atoms, lattice, listed)
    if not fits_header(reading.sites):
        _check_unscaled(atoms, reading)
    if (fullest := max(sum(site.values()) for site in reading.sites.contents)) < 0.5:
        raise InputError(f"the CIF's fullest site has occupancy {fullest:g}: are they scaled by multiplicity?")
    return reading.sites, notes


def _lattice(block: Block) -> Array:
    lengths = [_number(block, f"_cell_length_{axis}") for axis in "abc"]
    angles = [_number(block, f"_cell_angle_{name}") for name in ("alpha", "beta", "gamma")]
    alpha, beta, gamma = np.cos(np.radians(angles))
    cosines = np.array([[1, beta, alpha], [beta, 1, gamma], [alpha, gamma, 1]])  # among c, a and b
    if not (all(1 <= length <= 1000 for length in lengths) and np.linalg.det(cosines) > 1e-6):
        raise InputError(f"the CIF's cell is impossible: lengths {lengths} Å, angles {angles}")
    # With c along z and a in the xz plane, as the cells of cached vectors have them.
    return np.asarray(np.roll(np.linalg.cholesky(cosines), -1, axis=(0, 1)) * np.array(lengths)[:, None])


def _number(block: Block, tag: str) -> float:
    if not (text := first(block, tag)):
        raise InputError(f"the CIF has no {tag}")
    if not math.isfinite(number := gemmi.cif.as_number(text)):
        raise InputError(f"the CIF is malformed: {tag} is {text[:20]!r}, which is not a number")
    return number


def _read(atoms: Sequence[Atom], lattice: Array, setting: Setting) -> _Reading:
    sites, multiplicities = fill_cell(with_hydrogen(atoms, lattice, setting.operations), lattice, setting.operations)
    return _Reading(setting, sites, multiplicities, sites.checked_spacing())


def _as_listed(atoms: Sequence[Atom], lattice: Array, setting: Setting) -> _Reading:
    if not symmetry.is_group(setting.operations):
        raise InputError("the CIF's list of symmetry operations is incomplete")
    return _read(atoms, lattice, setting)


def _completions(listed: Setting, block: Block, lattice: Array) -> list[Setting]:
    """The named settings of which the list is only a part: some programs leave out centring or inversion."""
    with suppress(InputError):  # the list needs no name
        named = symmetry.named_settings(block, lattice)
        settings = [one for one in named if symmetry.holds(one.operations, listed.operations)]
        if settings and all(len(one.operations) > len(listed.operations) for one in settings):
            return settings
    return []


def _by_name(
    block: Block, atoms: Sequence[Atom], lattice: Array, p1: Setting, fits_header: Callable[[Sites], bool]
) -> tuple[_Reading, tuple[str, ...]]:
    """With no operation but the identity, the atoms are those that symmetry repeats, or else already the whole cell."""
    whole = None
    with suppress(InputError):
        whole = _read(atoms, lattice, p1)
    if whole and _space_group_number(whole.sites) in symmetry.named_numbers(block):
        return whole, ()
    vouched_for = whole if whole and fits_header(whole.sites) else None
    try:
        settings = symmetry.named_settings(block, lattice)
        reading = _likeliest(atoms, lattice, settings, fits_header)
        # Mostly images of each other, the atoms are a whole cell, whose vacancies the group would fill.
        if (
            whole
            and 2 * reading.multiplicities.count(None) > len(atoms)
            and _shares(whole.sites) != _shares(reading.sites)
        ):
            raise InputError(f"the CIF lists a whole cell that is not {reading.setting.name}; name its group as P 1")
    except InputError:
        if vouched_for is None:
            raise
    else:
        if vouched_for is None or fits_header(reading.sites):
            note = f"The CIF does not say which setting of its space group it uses; {reading.setting.name} fits it."
            rivals = [one for one in settings if one.symbol in (settings[0].symbol, reading.setting.symbol)]
            return reading, (note,) * (len(rivals) > 1)
    return vouched_for, ("The CIF's space group cannot be applied. Its atoms give its formula, so they are the cell.",)


def _space_group_number(sites: Sites) -> int:
    if len(sites.contents) > _SITES_FOR_SYMMETRY:
        return 0

    import spglib  # few files need it

    kinds = [sorted(site.items()) for site in sites.contents]
    cell = (sites.lattice, sites.positions, [kinds.index(kind) for kind in kinds])
    with suppress(spglib.SpglibError), warnings.catch_warnings(action="ignore"):
        if found := spglib.get_symmetry_dataset(cell, symprec=0.05):  # type: ignore[arg-type]
            return int(found.number)
    return 0


def _likeliest(
    atoms: Sequence[Atom], lattice: Array, settings: Sequence[Setting], fits_header: Callable[[Sites], bool]
) -> _Reading:
    """A wrong origin or order of axes multiplies atoms wrongly, and nearly always pushes some into each other."""
    readings, errors = [], []
    for setting in settings[: max(2, MAX_SITES // len(atoms))]:  # a number may stand for 18
        try:
            readings.append(_read(atoms, lattice, setting))
        except InputError as error:
            errors.append(error)
    if not readings:
        raise errors[0]
    if len(settings) == 1:
        return readings[0]
    readings = [one for one in readings if fits_header(one.sites)] or readings
    readings = [one for one in readings if one.multiplicities == [atom.multiplicity for atom in atoms]] or readings
    possible = [one for one in readings if one.spacing >= _LEAST_SPACING]
    if not possible and len(readings) == 1 and fits_header(readings[0].sites):
        return readings[0]
    if not possible:
        raise InputError(f"the CIF's atoms are too close together in every setting of {settings[0].symbol}; {ADVICE}")
    # The standard setting stands unless another puts more atoms on special positions, or balances its charges.
    standard = [one for one in possible if one.setting.symbol == possible[0].setting.symbol]
    rivals = [one for one in possible if len(one.sites.contents) < len(standard[0].sites.contents)]
    if not _is_neutral(standard[0].sites):
        rivals += [one for one in possible if _is_neutral(one.sites)]
    by_formula: dict[tuple[float, ...], _Reading] = {}
    for one in sorted(standard, key=lambda one: -one.spacing) + rivals:
        by_formula.setdefault(_shares(one.sites), one)
    choices = sorted(by_formula.values(), key=lambda one: (len(one.sites.contents), not _is_neutral(one.sites)))
    neutral = [at for at, one in enumerate(choices) if _is_neutral(one.sites)]
    if len(choices) == 1 or neutral == [0]:
        return choices[0]
    if len(standard) == len(neutral) == 1 and choices[neutral[0]] is standard[0]:
        return standard[0]
    listing = " or ".join(f"{one.sites.formula().text} in '{one.setting.name}'" for one in choices)
    raise InputError(f"the CIF leaves its setting open, and may be {listing}; write one of these as its space group")


def _is_neutral(sites: Sites) -> bool:
    """Whether it is an oxide or a halide whose charges can balance."""
    amounts = sites.formula().amounts
    anions = {element: 2 if element == "O" else 1 for element in amounts.keys() & {"O", *HALOGENS}}
    negative = sum(charge * amounts[element] for element, charge in anions.items())
    states = {one: STATES[one].bottled + STATES[one].in_air for one in amounts.keys() - anions.keys()}
    least, most = (sum(end(each) * amounts[one] for one, each in states.items()) for end in (min, max))
    return bool(anions) and 0.95 * least <= negative <= 1.05 * most


def _shares(sites: Sites) -> tuple[float, ...]:
    amounts = sites.formula().amounts.values()
    return tuple(round(amount / sum(amounts), 6) for amount in amounts)


def _check_unscaled(atoms: Sequence[Atom], reading: _Reading) -> None:
    """FullProf and SHELX keep occupancy times multiplicity, and some converters copy that into a CIF."""
    filled: dict[tuple[tuple[float, ...], int], float] = {}
    for atom, multiplicity in zip(atoms, reading.multiplicities, strict=True):
        if multiplicity:
            filled[atom.position, multiplicity] = filled.get((atom.position, multiplicity), 0) + atom.occupancy
    scales = [share / multiplicity for (_, multiplicity), share in filled.items()]
    # Scaled, the full sites of every multiplicity come to one value; a site with vacancies lies below it.
    full = {multiplicity for (_, multiplicity), scale in zip(filled, scales, strict=True) if scale > 0.9 * max(scales)}
    multiplicities = {multiplicity for _, multiplicity in filled}
    is_proportional = len(full) > 1 and len(multiplicities - full) <= (len(full) > 2)
    # With vacancies on the commonest site no proportion is left, but then no site is full and the rarest are sparse.
    rarest = max(share for (_, multiplicity), share in filled.items() if multiplicity == min(multiplicities))
    if is_proportional or (rarest <= 0.5 < max(filled.values()) < 0.98 and len(multiplicities) > 1):
        raise InputError(
            "the CIF's occupancies rise with the multiplicity of each site: if they are scaled by it, as in "
            "FullProf, write them from 0 to 1; if not, state the formula under _chemical_formula_sum"
        )
