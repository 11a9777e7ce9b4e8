"""All that can be gas in a sealed tube, and its pressure. No reagent is assumed to have reacted."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from math import exp, log
from typing import NamedTuple

from precursa.chemistry.elements import ALKALI, BASIC_METALS, molar_mass_g_mol
from precursa.energetics.table import ZERO_C_K
from precursa.knowledge.files import numbers, texts
from precursa.knowledge.gases import OXYGEN_FROM_SOLID, Gas
from precursa.procedure.profile.composition import atoms_among
from precursa.procedure.profile.reagent import ReagentProfile
from precursa.procedure.profile.route import Profile

GAS_CONSTANT_ML_BAR = 83.145

_TROUTON = 10.6  # the entropy of boiling over R, which is much the same for all liquids
_GAS_FROM_OXIDE = numbers("element_hazards.csv", "gas_per_atom_from_its_oxide")
_ANION_CHARGES = numbers("anion_charges.csv", "charge")  # the most electronegative first
_BOUND_CHARGE = {
    element: float(charge)
    for charge, elements in texts("bound_anion_charges.csv", "elements").items()
    for element in elements.split()
}


class Molecule(NamedTuple):
    """One kind of molecule in a vapour. Over the liquid or the solid, its log10(bar) is `a - b_k / kelvin`."""

    size: float  # in atoms of an element, or in formula units of a compound
    a: float
    b_k: float


class Vapour(NamedTuple):
    name: str
    moles_g: float  # of atoms or formula units, for each gram of the target
    molecules: tuple[Molecule, ...]


class Contents(NamedTuple):
    """What a tube can hold as gas."""

    gas_moles_g: float  # that does not condense, for each gram of the target
    vapours: tuple[Vapour, ...]


def _read_molecules(file: str) -> dict[str, tuple[Molecule, ...]]:
    atoms, a, b_k = (numbers(file, column) for column in ("atoms", "a", "b_k"))
    molecules: dict[str, tuple[Molecule, ...]] = {}
    for name, element in texts(file, "element").items():
        molecules[element] = (*molecules.get(element, ()), Molecule(atoms[name], a[name], b_k[name]))
    return molecules


_MOLECULES = _read_molecules("vapours.csv")
_VOLATILE_METALS = _MOLECULES.keys() - _ANION_CHARGES.keys()


def contents_of(profile: Profile, gas: Gas, excess: Mapping[str, float]) -> Contents:
    """Each volatile element counts as the more of what the reagents and what the product can give off."""
    target = profile.target
    target_g = molar_mass_g_mol(target.amounts)
    fixed = profile.fixed_moles
    moles = {one: fixed.get(one.reagent, 0) if fixed else _most_moles(one, target.amounts) for one in profile.reagents}
    for one, share in zip(profile.additives, profile.batch.additives.values(), strict=True):
        moles[one] = moles.get(one, 0) + share * target_g / molar_mass_g_mol(one.reagent.amounts)

    vapours, gas_moles = [], _gas_moles(profile, gas)
    atoms: dict[str, float] = defaultdict(float)
    for one, amount in moles.items():
        with_excess = amount * (1 + max(excess.get(element, 0) for element in one.elements))
        if one.boils_c and not one.is_element:
            pieces = max(1, sum(_loose_atoms(one.reagent.amounts).values()) / 2)  # hot P2S5 and PCl5 break up
            vapours.append(Vapour(one.name, pieces * with_excess / target_g, molecules_of(one)))
        elif one.is_liquid and not one.is_element:  # with no boiling point on record
            gas_moles += with_excess
        else:
            for element, count in _loose_atoms(one.reagent.amounts).items():
                atoms[element] += with_excess * count
    if not fixed and not profile.additives:  # two sources of an element cannot both be at their most
        for element, count in atoms.items():
            if element in target.amounts:
                atoms[element] = min(count, target.amounts[element] * (1 + excess.get(element, 0)))
    for element, count in _loose_atoms(target.amounts).items():
        atoms[element] = max(atoms[element], count + excess.get(element, 0) * target.amounts[element])

    for element, count in atoms.items():
        is_counted_as_gas = target.has_oxygen and element in _GAS_FROM_OXIDE
        if not is_counted_as_gas:
            vapours.append(Vapour(element, count / target_g, _MOLECULES[element]))
    return Contents(gas_moles / target_g, tuple(vapour for vapour in vapours if vapour.moles_g > 0))


def pressure_bar(contents: Contents, room_ml_g: float, temperature_c: float, cool_end_c: float | None = None) -> float:
    """Each vapour gives the lesser of its saturated pressure at the coolest place, and that of all of it as a gas."""
    bar_per_mole_g = GAS_CONSTANT_ML_BAR * (temperature_c + ZERO_C_K) / room_ml_g
    total_bar = contents.gas_moles_g * bar_per_mole_g
    for vapour in contents.vapours:
        vapour_bar = _in_an_even_tube_bar(vapour.molecules, vapour.moles_g * bar_per_mole_g, temperature_c)
        if cool_end_c is not None:
            vapour_bar = min(vapour_bar, saturated_bar(vapour.molecules, cool_end_c))
        total_bar += vapour_bar
    return total_bar


def saturated_bar(molecules: tuple[Molecule, ...], temperature_c: float) -> float:
    """The pressure over the liquid or the solid."""
    return sum(_partial_bar(molecule, temperature_c) for molecule in molecules)


def molecules_of(one: ReagentProfile) -> tuple[Molecule, ...]:
    """Of a reagent that has a boiling point."""
    assert one.boils_c
    if one.is_element and min(one.elements) in _MOLECULES:
        return _MOLECULES[min(one.elements)]
    return (_by_troutons_rule(one.boils_c),)


def _partial_bar(molecule: Molecule, temperature_c: float) -> float:
    return float(10 ** (molecule.a - molecule.b_k / (temperature_c + ZERO_C_K)))


@lru_cache(maxsize=4096)
def _in_an_even_tube_bar(molecules: tuple[Molecule, ...], as_single_atoms_bar: float, temperature_c: float) -> float:
    """Below saturation, a molecule of n atoms has its saturated pressure times the nth power of the activity."""
    saturated = [(molecule.size, _partial_bar(molecule, temperature_c)) for molecule in molecules]
    activity = 1.0
    while True:  # Newton's method on the logarithms, which comes down to the activity that holds all the atoms
        partial = [(size, bar * activity**size) for size, bar in saturated]
        held_bar = sum(size * bar for size, bar in partial)
        if held_bar <= 1.0001 * as_single_atoms_bar:
            return sum(bar for _, bar in partial)
        slope = sum(size * size * bar for size, bar in partial) / held_bar
        activity *= exp(log(as_single_atoms_bar / held_bar) / slope)


def _by_troutons_rule(boils_c: float) -> Molecule:
    a = _TROUTON / log(10)
    return Molecule(1, a, a * (boils_c + ZERO_C_K))


def _most_moles(one: ReagentProfile, amounts: Mapping[str, float]) -> float:
    """The most of a reagent that one mole of a target has a place for, while the ratio is open."""
    shared = [amounts[element] / count for element, count in one.reagent.amounts.items() if element in amounts]
    return min(shared, default=0)


def _loose_atoms(amounts: Mapping[str, float]) -> dict[str, float]:
    """The volatile atoms of a formula unit that nothing in it binds firmly: one S of FeS2, and all of S2Br2."""
    metals = amounts.keys() - _ANION_CHARGES.keys()
    if "O" not in amounts and metals <= {"C", "H"}:
        return {element: count for element, count in amounts.items() if element in _MOLECULES and count > 0}

    spare_charge = sum(amounts[metal] * _BOUND_CHARGE.get(metal, 0) for metal in metals)
    anions: list[str] = []
    for element, charge in _ANION_CHARGES.items():
        if element not in amounts:
            continue
        is_cation = anions and spare_charge < 0 and element in _BOUND_CHARGE and _can_be_bound_to(element, anions)
        if is_cation:  # as the P of Li3PS4 and the S of a sulfate are
            spare_charge += amounts[element] * _BOUND_CHARGE[element]
        else:
            spare_charge += amounts[element] * charge
            anions.append(element)

    is_metal_rich = spare_charge > 1e-6
    loose = {
        metal: amounts[metal] for metal in metals & _VOLATILE_METALS if is_metal_rich or metal not in _BOUND_CHARGE
    }
    for element in reversed(anions):
        count = min(amounts[element], spare_charge / _ANION_CHARGES[element])
        spare_charge -= count * _ANION_CHARGES[element]
        if element in _MOLECULES:
            loose[element] = count
    return {element: count for element, count in loose.items() if count > 1e-6}


def _can_be_bound_to(element: str, anions: list[str]) -> bool:
    """Whether it is the centre of an ion with these around it. A chalcogen is so only with oxygen or fluorine."""
    if _ANION_CHARGES[element] == _ANION_CHARGES["S"]:
        return "O" in anions or "F" in anions
    return any(_ANION_CHARGES[anion] != _ANION_CHARGES[element] for anion in anions)


def _gas_moles(profile: Profile, gas: Gas) -> float:
    """The gas that does not condense, for one mole of the target."""
    amounts, gas_moles = profile.target.amounts, 0.0
    if gas == OXYGEN_FROM_SOLID:  # while the amounts are open, the source may have to give all of the oxygen
        gas_moles = profile.exchange.oxygen_from_solid if profile.balance else amounts.get("O", 0) / 2
    if "O" in amounts:  # in case a toxic oxide breaks up or evaporates before it reacts
        gas_moles += sum(each * amounts.get(element, 0) for element, each in _GAS_FROM_OXIDE.items())
    for one in profile.reagents:
        if each := _gas_from_decomposing(one):
            own = one.reagent.amounts
            gas_moles += each * min(amounts.get(metal, 0) / own[metal] for metal in one.elements - {"O", "H", "N"})
    return gas_moles


def _gas_from_decomposing(one: ReagentProfile) -> float:
    """The molecules that a formula unit of a peroxide, a hydride, an azide or Ag2O can give off by itself."""
    amounts, metals = one.reagent.amounts, one.elements - {"O", "H", "N"}
    if not metals or len(one.elements - metals) != 1:
        return 0
    metal_atoms = atoms_among(amounts, metals)
    if "H" in amounts or amounts.get("N", 0) >= 3 * metal_atoms:
        return atoms_among(amounts, ("H", "N")) / 2
    if metals <= BASIC_METALS:
        oxygen_of_the_oxide = metal_atoms / 2 if metals <= ALKALI else metal_atoms
        return max(amounts.get("O", 0) - oxygen_of_the_oxide, 0) / 2
    return 0.5 if metals == {"Ag"} else 0
