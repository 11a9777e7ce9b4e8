"""Reagents that must not be put together, whatever is then done with them. The groups are model-labelled."""

from collections.abc import Sequence
from functools import lru_cache

from precursa.chemistry.elements import ALKALI, HALOGENS, NON_METALS
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import nitrate
from precursa.procedure.atmosphere import is_hydride, is_organic
from precursa.procedure.demands import demand_of
from precursa.procedure.handling import BURNING_GASES, OXIDISERS, handling
from precursa.procedure.water import KEEN_METALS, REACTIVE_METALS

FIERCE_OXIDISERS = OXIDISERS - {"CaO2", "SrO2", "BaO2"}
_FUELS = frozenset({"C", "S", "P"})
_FEED_A_FIRE = HALOGENS | {"O", "N", "C"}
_TOXIC_WITH_HYDROGEN = {"As": "AsH3", "P": "PH3", "Se": "H2Se", "Te": "H2Te"}


def clash(target: Formula, reagents: Sequence[Reagent]) -> str | None:
    """The first such pair, in words."""
    partners = [one for one in reagents if not _FEED_A_FIRE.isdisjoint(one.elements)]
    for one in reagents:
        if one.name in BURNING_GASES and target.amounts.get("O", 0) >= 3 * target.amounts.get(one.name[2:], 0):
            return f"{one} would have to burn in oxygen"
        for other in partners if partners and _can_ignite(one) else ():
            if other is not one and _ignite(one, other):
                return f"{one} and {other} can ignite or explode when they are mixed or warmed"
    return None


def misfit(target: Formula, reagents: Sequence[Reagent]) -> str | None:
    """The first reagent that has no place in a firing of this target, in words."""
    amounts = target.amounts
    for one in reagents:
        if one.name in OXIDISERS or one.name == "(NH4)2Cr2O7":
            if "O" not in amounts or demand_of(target).anions:
                return f"{one} would oxidise the target or its gas, and can do so violently"
        elif "O" in amounts:
            if one.name == "Hg" and len(amounts) > 2:
                return "Hg boils long before the other oxides react"
            if is_fuming(one) and (one.name == "OsO4" or HALOGENS.isdisjoint(amounts)):
                return f"{one} boils away as toxic fumes long before it reacts"
        elif {"Os", "O"} <= one.elements:
            return f"{one} can give OsO4 in the open furnace that its oxygen has to leave"
        elif is_hydride(one) and "H" not in amounts and (held := amounts.keys() & _TOXIC_WITH_HYDROGEN):
            return f"the H2 of {one} needs an open furnace, and can carry {_TOXIC_WITH_HYDROGEN[min(held)]} out of it"
        elif "C" in amounts and "N" not in amounts and {"C", "N"} <= one.elements:
            return f"{one} gives cyanide or HCN when it is fired with no oxygen"
        elif "O" in one.elements and one.elements & REACTIVE_METALS and amounts.keys() & NON_METALS == {"C"}:
            return f"carbon takes the oxygen of {one} only where the metal boils away"
    return None


def is_fuming(one: Reagent) -> bool:
    """A molecule such as TiCl4, which only a sealed tube holds; or one that not even its sealing would leave there."""
    is_halide = len(one.elements) == 2 and not HALOGENS.isdisjoint(one.elements)
    return one.name == "OsO4" or (is_halide and handling(one).boils_c is not None)


@lru_cache(maxsize=4096)
def _can_ignite(one: Reagent) -> bool:
    return one.name in _FUELS | BURNING_GASES | FIERCE_OXIDISERS or _is_keen(one)


def _ignite(one: Reagent, other: Reagent) -> bool:
    how = handling(other)
    if one.name in _FUELS | BURNING_GASES:
        sulfate = one.name in BURNING_GASES and how.acidic and {"S", "O"} <= other.elements
        return other.name in OXIDISERS or nitrate(other.amounts) > 0 or sulfate
    if one.name in FIERCE_OXIDISERS:
        return how.acidic or is_organic(other)
    if other.name in ("F2", "Cl2", "Br2"):
        return True
    covalent_halide = how.with_water is not None and not other.elements.isdisjoint(HALOGENS)
    reactive = not one.elements.isdisjoint(REACTIVE_METALS)
    return (reactive and how.acidic) or (one.name in ALKALI and (covalent_halide or other.name == "I2"))


def _is_keen(one: Reagent) -> bool:
    """A metal, or its hydride."""
    return one.elements != {"H"} and one.elements - {"H"} <= KEEN_METALS
