"""The water of a hydrate, where none may be present. Which hydrates dry cleanly is model-labelled."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from precursa.chemistry.elements import ALKALI, HALOGENS, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.bottles import Bottle, Stock, form_mass_g_mol, usual_hydrate
from precursa.chemistry.reagents.identity import Reagent
from precursa.procedure.demands import demand_of

# The halides of any other metal hydrolyse as they dry: MgCl2·6H2O gives MgOHCl, and LaCl3·7H2O gives LaOCl.
_HALIDE_DRIES = ALKALI | {"Ca", "Sr", "Ba", "Mn", "Co", "Ni", "Cd", "Pb"}


class Dried(NamedTuple):
    stock: Stock  # bottles with no water to weigh from
    hydrates: list[str]  # the forms to dry first
    notes: list[str]


def must_be_dry(target: Formula) -> bool:
    """Whether steam would burst the target's tube, or put oxygen into a target that has none."""
    return demand_of(target).choices[0] == "sealed" or ("O" not in target.amounts and "N" not in target.amounts)


def dries_cleanly(one: Reagent) -> bool:
    """Whether gentle heating under vacuum takes a hydrate to the anhydrous reagent."""
    if not HALOGENS.isdisjoint(one.elements):
        return one.elements - VOLATILE <= _HALIDE_DRIES and not one.elements <= VOLATILE
    return "O" in one.elements and "N" not in one.elements  # a sulfide hydrolyses, and a nitrate decomposes


def is_wet(bottle: Bottle) -> bool:
    return bottle.is_solution or parse_target(bottle.form).key != bottle.reagent.key


def undryable(stock: Stock | None, required: Mapping[Reagent, str]) -> frozenset[Reagent]:
    """The reagents that are at hand only with water that cannot be taken out."""
    at_hand = {one: stock.bottles_of(one) for one in stock.reagents} if stock else {}
    at_hand |= {one: [bottle] for one, label in required.items() if is_wet(bottle := Bottle(label))}
    return frozenset(one for one, bottles in at_hand.items() if not dries_cleanly(one) and all(map(is_wet, bottles)))


def dried(reagents: Iterable[Reagent], stock: Stock | None, required: Mapping[Reagent, str]) -> Dried:
    bottles, hydrates, notes = [], [], []
    for one in reagents:
        asked = [Bottle(required[one])] if one in required else []
        at_hand = list(filter(is_wet, asked)) or (stock.bottles_of(one) if stock else [])
        if dry := [bottle for bottle in at_hand if not is_wet(bottle)]:
            bottles += [replace(bottle, remarks=bottle.remarks or "anhydrous") for bottle in dry]
        elif at_hand:
            bottles.append(_without_water(at_hand[0]))
            hydrates.append(at_hand[0].form)
            notes.append(f"Dry {at_hand[0].form} under vacuum to constant mass first: no water may be present.")
        elif hydrate := usual_hydrate(one):
            hydrates += [hydrate] * dries_cleanly(one)
            bottles.append(Bottle(one.name, remarks="anhydrous"))
            notes.append(f"Use anhydrous {one.name}, not its usual hydrate: no water may be present.")
    return Dried(Stock(bottles), hydrates, notes)


def _without_water(bottle: Bottle) -> Bottle:
    name, is_fixed = bottle.reagent.name, parse_target(bottle.form).water is not None and not bottle.is_solution
    left = bottle.purity * form_mass_g_mol(name) / form_mass_g_mol(bottle.form) if is_fixed else 0.0
    purity = left / (left + 1 - bottle.purity) if is_fixed else 1.0
    return Bottle(name, purity, bottle.lot, remarks="anhydrous")
