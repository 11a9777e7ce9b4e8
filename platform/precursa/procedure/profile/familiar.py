"""Whether a compound is of a class whose hazards are those of its elements and its ions, which the tables know.

Whatever is in doubt is not: a carbonyl, a perchlorate, a peroxide, a hypophosphite, or a molecule of any kind.
"""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

from precursa.chemistry.elements import BASIC_METALS, GAS_FORMING, HALOGENS, NON_METALS, STATES
from precursa.chemistry.formula import atoms_of
from precursa.knowledge.elements import element_class
from precursa.knowledge.files import numbers, rows
from precursa.procedure.profile.composition import atoms_among
from precursa.procedure.profile.hydrolysis import water_hazard

_NOBLE_GASES = element_class("noble_gases")
_EXPLOSIVE_SALTS = element_class("explosive_carbides_and_nitrides")
_SOLID_HYDRIDE_FORMERS = element_class("solid_hydride_formers")
_REFRACTORY_NON_METALS = element_class("refractory_non_metals")
_OXIDISING_FROM_STATE = numbers("element_hazards.csv", "oxidiser_above_state")
_HIGHEST_BESIDE_A_FUEL = 3  # the state of such an element in an ammonium or an organic salt
_MOST_NITROGEN_PER_CATION = 2  # more is an azide
_MOST_OXYGEN_IN_A_BINARY = 3  # for each cation; more is a molecule, such as RuO4
_HIGHEST_STATE_IN_A_HALIDE = 4  # with no base to bind it; a higher oxyhalide is a molecule too, such as CrO2Cl2
_HIGHEST_STATE_IN_A_MIXED_OXIDE = 4  # of an element that air does not take so far
_LEAST_OXYGEN_IN_A_CHROMATE = 1.3  # for each cation, as in K2CrO4; a layered oxide has 1
_SLACK = 0.06  # of the charge, as formulas are rounded, and a doped oxide is written without its vacancies

_Amounts = Mapping[str, float]


class _Ion(NamedTuple):
    name: str
    atoms: Mapping[str, int]
    charge: float


_IONS = [_Ion(row["name"], atoms_of(row["formula"]), float(row["charge"])) for row in rows("familiar_ions.csv")]


def is_of_a_familiar_class(amounts: _Amounts) -> bool:
    """Whether it is an element, an alloy, a refractory, a hydride, or a salt of familiar ions in ordinary states."""
    cations = {element: amount for element, amount in amounts.items() if element not in GAS_FORMING}
    if not cations or not _NOBLE_GASES.isdisjoint(cations):
        return False
    others = amounts.keys() - cations.keys()
    if not others:
        return True
    has_a_metal = not cations.keys() <= NON_METALS - _REFRACTORY_NON_METALS
    if others == {"S"}:
        return has_a_metal
    if others <= {"C", "N"}:
        return has_a_metal and _is_a_carbide_or_nitride(amounts, cations)
    if others == {"H"}:
        return not _SOLID_HYDRIDE_FORMERS.isdisjoint(cations)
    if _is_molecular(amounts, cations):
        return False
    return any(_is_neutral(amounts, cations, charge, ions) for charge, ions in _readings_as_a_salt(amounts))


def is_a_chromate_or_manganate(amounts: _Amounts) -> bool:
    """Whether it is a salt that holds Cr(VI), or Mn above +4, by the charge that its other elements leave."""
    if "O" not in amounts or _OXIDISING_FROM_STATE.keys().isdisjoint(amounts) or GAS_FORMING & amounts.keys() != {"O"}:
        return False
    if amounts["O"] < _LEAST_OXYGEN_IN_A_CHROMATE * (sum(amounts.values()) - amounts["O"]):
        return False
    charge = 2 * amounts["O"]
    for element, amount in amounts.items():
        if element != "O":
            charge -= amount * _OXIDISING_FROM_STATE.get(element, STATES[element].in_air[0])
    return charge > 0


def _is_a_carbide_or_nitride(amounts: _Amounts, cations: _Amounts) -> bool:
    """Not an azide, a cyanide, or the acetylide or nitride of a noble metal."""
    carbon, nitrogen, cation_atoms = amounts.get("C", 0), amounts.get("N", 0), sum(cations.values())
    if not _EXPLOSIVE_SALTS.isdisjoint(cations) or (carbon and cations.keys() == {"Cu"}):
        return False
    is_a_cyanide = min(carbon, nitrogen) >= cation_atoms / 2 and carbon + nitrogen > cation_atoms
    return not is_a_cyanide and nitrogen <= _MOST_NITROGEN_PER_CATION * cation_atoms


def _is_molecular(amounts: _Amounts, cations: _Amounts) -> bool:
    """Whether it is a halide or an oxide with so many anions, and no base, that it is volatile."""
    halogens, oxygen = atoms_among(amounts, HALOGENS), amounts.get("O", 0)
    cation_atoms = sum(cations.values())
    if not halogens:
        return len(amounts) == 2 and oxygen > _MOST_OXYGEN_IN_A_BINARY * cation_atoms
    if not BASIC_METALS.isdisjoint(cations) or "N" in amounts:
        return False
    if cations.keys() <= NON_METALS or water_hazard(amounts):
        return True
    is_a_simple_halide = "H" not in amounts and len(cations) == 1 and halogens > cation_atoms
    return is_a_simple_halide and halogens + 2 * oxygen > _HIGHEST_STATE_IN_A_HALIDE * cation_atoms


def _readings_as_a_salt(amounts: _Amounts) -> Iterator[tuple[float, list[str]]]:
    """Each way to give its C, N and S to one ion each, with the charge that the cations must then have."""
    centres = [element for element in ("C", "N", "S") if element in amounts]
    for ions in product(*[[ion for ion in _IONS if centre in ion.atoms] for centre in centres]):
        oxygen, hydrogen = amounts.get("O", 0), amounts.get("H", 0)
        charge = atoms_among(amounts, HALOGENS)
        for centre, ion in zip(centres, ions, strict=True):
            count = amounts[centre] / ion.atoms[centre]
            oxygen -= count * ion.atoms.get("O", 0)
            hydrogen -= count * ion.atoms.get("H", 0)
            charge -= count * ion.charge
        # What is left is oxide, hydroxide, and the protons of an acid salt.
        if oxygen > -1e-6 and -1e-6 < hydrogen <= amounts.get("O", 0) + 1e-6:
            yield charge + 2 * oxygen - hydrogen, [ion.name for ion in ions]


def _is_neutral(amounts: _Amounts, cations: _Amounts, charge: float, ions: list[str]) -> bool:
    """Whether the cations have that charge in states that keep in a bottle or in air, and are safe with these ions."""
    if not _EXPLOSIVE_SALTS.isdisjoint(cations) and not set(ions) <= {"carbonate", "acetate", "nitrate", "sulfate"}:
        return False
    if "nitrate" in ions and len(ions) > 1:
        return False  # an oxidiser and a fuel in one salt
    is_a_mixed_oxide = len(cations) > 1 and len(amounts) == len(cations) + 1 and "O" in amounts
    lowest = highest = 0.0
    for element, amount in cations.items():
        states = [*STATES[element].bottled, *STATES[element].in_air]
        if is_a_mixed_oxide:  # as Ni is +3 in LiNiO2
            states.append(min(STATES[element].ladder[-1], _HIGHEST_STATE_IN_A_MIXED_OXIDE))
        is_beside_a_fuel = element in _OXIDISING_FROM_STATE and not set(ions) <= {"nitrate", "sulfate"}
        lowest += amount * min(states)
        highest += amount * (_HIGHEST_BESIDE_A_FUEL if is_beside_a_fuel else max(states))
    # A low state is harmless, unless hydrogen can leave on a non-metal, as PH3 does from a hypophosphite.
    is_too_low = "H" in amounts and charge < (1 - _SLACK) * lowest
    return not is_too_low and charge <= (1 + _SLACK) * highest
