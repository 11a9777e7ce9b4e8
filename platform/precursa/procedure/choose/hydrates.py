"""The water of a hydrate, where none may be present."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from precursa.chemistry.elements import GAS_FORMING, HALOGENS
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.bottles import Bottle, Stock, form_mass_g_mol, usual_hydrate
from precursa.chemistry.reagents.identity import Reagent
from precursa.knowledge.elements import element_class

_HALIDES_THAT_DRY_CLEANLY = element_class("halides_that_dry_cleanly")


class DryBottles(NamedTuple):
    stock: Stock  # bottles with no water to weigh from
    hydrates: list[str]  # the forms to dry first
    notes: list[str]


def dries_cleanly(one: Reagent) -> bool:
    """Whether gentle heating under vacuum takes a hydrate to the anhydrous reagent."""
    if HALOGENS.isdisjoint(one.elements):
        return "O" in one.elements and "N" not in one.elements  # a sulfide hydrolyses, and a nitrate decomposes
    cations = one.elements - GAS_FORMING
    return bool(cations) and cations <= _HALIDES_THAT_DRY_CLEANLY


def is_wet(bottle: Bottle) -> bool:
    return bottle.is_solution or parse_target(bottle.form).key != bottle.reagent.key


def undryable(stock: Stock | None, required: Mapping[Reagent, str]) -> frozenset[Reagent]:
    """The reagents that are at hand only with water that cannot be taken out."""
    at_hand = {one: stock.bottles_of(one) for one in stock.reagents} if stock else {}
    for one, label in required.items():
        if is_wet(bottle := Bottle(label)):
            at_hand[one] = [bottle]
    return frozenset(one for one, bottles in at_hand.items() if not dries_cleanly(one) and all(map(is_wet, bottles)))


def dry_bottles(reagents: Iterable[Reagent], stock: Stock | None, required: Mapping[Reagent, str]) -> DryBottles:
    """For each reagent its anhydrous bottles, or else what is left of a hydrate once it is dried."""
    bottles, hydrates, notes = [], [], []
    for one in reagents:
        at_hand = stock.bottles_of(one) if stock else []
        if one in required and is_wet(asked := Bottle(required[one])):
            at_hand = [asked]
        if anhydrous := [bottle for bottle in at_hand if not is_wet(bottle)]:
            bottles += [replace(bottle, remarks=bottle.remarks or "anhydrous") for bottle in anhydrous]
        elif at_hand:
            form = at_hand[0].form
            bottles += [_without_water(bottle) for bottle in at_hand if bottle.form == form]
            hydrates.append(form)
            notes.append(f"Dry {form} under vacuum to constant mass first: no water may be present.")
        elif hydrate := usual_hydrate(one):
            if dries_cleanly(one):
                hydrates.append(hydrate)
            bottles.append(Bottle(one.name, remarks="anhydrous"))
            notes.append(f"Use anhydrous {one.name}, not its usual hydrate: no water may be present.")
    return DryBottles(Stock(bottles), hydrates, notes)


def _without_water(bottle: Bottle) -> Bottle:
    name = bottle.reagent.name
    if bottle.is_solution or parse_target(bottle.form).water is None:
        return Bottle(name, 1.0, bottle.lot, remarks="anhydrous")
    reagent_share = bottle.purity * form_mass_g_mol(name) / form_mass_g_mol(bottle.form)
    left_share = reagent_share + 1 - bottle.purity
    quantity_g = None if bottle.quantity_g is None else left_share * bottle.quantity_g
    return Bottle(name, reagent_share / left_share, bottle.lot, quantity_g=quantity_g, remarks="anhydrous")
