"""Reagents that must not be put together, whatever is then done with them. The groups are model-labelled."""

from collections.abc import Sequence
from functools import lru_cache

from precursa.chemistry.elements import ALKALI, HALOGENS
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import nitrate
from precursa.procedure.handling import BURNING_GASES, OXIDISERS, handling
from precursa.procedure.water import KEEN_METALS, REACTIVE_METALS

FIERCE_OXIDISERS = OXIDISERS - {"CaO2", "SrO2", "BaO2"}
_FUELS = frozenset({"C", "S", "P"})


def clash(target: Formula, reagents: Sequence[Reagent]) -> str | None:
    """The first such pair, in words."""
    for one in reagents:
        if one.name in BURNING_GASES and target.amounts.get("O", 0) >= 3 * target.amounts.get(one.name[2:], 0):
            return f"{one} would have to burn in oxygen"
        for other in reagents if _can_ignite(one) else ():
            if other != one and _ignite(one, other):
                return f"{one} and {other} can ignite or explode when they are mixed or warmed"
    return None


@lru_cache(maxsize=4096)
def _can_ignite(one: Reagent) -> bool:
    return one.name in _FUELS or one.name in FIERCE_OXIDISERS or _is_keen(one)


def _ignite(one: Reagent, other: Reagent) -> bool:
    how = handling(other)
    if one.name in _FUELS:
        return other.name in OXIDISERS or nitrate(other.amounts) > 0
    if one.name in FIERCE_OXIDISERS:
        return how.acidic
    if other.name in ("F2", "Cl2", "Br2"):
        return True
    covalent_halide = how.with_water is not None and not other.elements.isdisjoint(HALOGENS)
    reactive = not one.elements.isdisjoint(REACTIVE_METALS)
    return (reactive and how.acidic) or (one.name in ALKALI and (covalent_halide or other.name == "I2"))


def _is_keen(one: Reagent) -> bool:
    """A metal, or its hydride."""
    return one.elements != {"H"} and one.elements - {"H"} <= KEEN_METALS
