"""Which bottle to weigh a reagent from, and what to check on it. What the user types beats the shelf."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from precursa.chemistry.elements import molar_mass_g_mol
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.bottles import (
    ASSUMED,
    DRY_BASIS_PURITY,
    VARIABLE_WATER,
    Bottle,
    Stock,
    form_mass_g_mol,
    form_parts,
    usual_hydrate,
)
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.labels import read_label
from precursa.knowledge.catalogue import reagent_class
from precursa.knowledge.thresholds import threshold

SMALLEST_MASS_G = threshold("smallest_weighable_mass_g")
HYGROSCOPIC = frozenset(reagent_class("hygroscopic"))
_SILENT_ON_WATER_PURITY = threshold("silent_on_water_purity")


class Choice(NamedTuple):
    bottle: Bottle
    assumed: bool = False  # its form is the usual hydrate, which nobody named
    which: str = ""  # tells it from the other bottles of the reagent
    about: str = ""  # what to check on its label, whatever the batch


def choose_bottle(
    one: Reagent,
    stock: Stock | None,
    typed: str | None = None,
    required: str | None = None,
    purity: tuple[str, float] | None = None,
) -> Choice:
    """The form is the first of: one whose water the user states; the shelf's; `typed`; the usual hydrate.

    `typed` and `required` are labels, and `purity` is a label with the purity that the user gives it.
    """
    shelved = stock.bottles_of(one) if stock else []
    if not (shelved or typed or required or purity):
        return _usual(one, one.name, True)
    labels = {text: Bottle(text) for text in (typed, required, purity and purity[0]) if text}
    stated = next((bottle for text, bottle in labels.items() if _states_water(one, text, bottle)), None)
    named = next(iter(labels.values()), None)
    fitting = [bottle for bottle in shelved if stated is None or _is_same_form(bottle, stated)]
    if named is not None:
        fitting = [bottle for bottle in fitting if not (named.lot and bottle.lot) or bottle.lot == named.lot]
        fitting = [bottle for bottle in fitting if bottle.is_solution or not named.is_solution]
        if typed or required:
            fitting.sort(
                key=lambda bottle: (
                    named.remarks.lower() not in bottle.remarks.lower(),
                    not _is_same_form(bottle, named),
                )
            )

    if fitting:
        bottle = fitting[0]
    elif stated or typed:
        bottle = stated or labels[typed or ""]
    else:
        bottle = _usual(one, one.name, not (named and named.is_solution)).bottle
    assumed = stated is None and ASSUMED in bottle.remarks
    which = ""
    if fitting and len(shelved) > 1:
        which = f"of {len(shelved)} bottles, take {bottle}"
    elif shelved and not fitting:
        which = f"as you gave it, though the shelf has {shelved[0]}"

    if named is not None:
        given = [each.purity for text, each in labels.items() if read_label(text).purity]
        spelled = stated or named
        bottle = replace(
            bottle,
            form=spelled.form if (stated or typed) and _is_same_form(spelled, bottle) else bottle.form,
            purity=purity[1] if purity else given[0] if given else bottle.purity,
            lot=named.lot or bottle.lot,
            quantity_g=bottle.quantity_g if named.quantity_g is None else named.quantity_g,
            remarks=spelled.remarks.removesuffix(ASSUMED).rstrip(", ") or bottle.remarks,
        )
    return _with_remarks(one, Choice(bottle, assumed, which))


@lru_cache(maxsize=4096)
def _usual(one: Reagent, name: str, is_solid: bool) -> Choice:
    """The name is part of the key, since a stored model may spell a reagent in its own way."""
    hydrate = usual_hydrate(one) if is_solid else None
    return _with_remarks(one, Choice(Bottle(hydrate, remarks=ASSUMED), True) if hydrate else Choice(Bottle(name)))


def _with_remarks(one: Reagent, choice: Choice) -> Choice:
    return choice._replace(about="; ".join(_remarks(one, choice, None)))


def remark_on(one: Reagent, choice: Choice, mass_g: float) -> str:
    """What to check on the label, for a batch that takes this much."""
    if not choice.about and choice.bottle.quantity_g is None and mass_g >= SMALLEST_MASS_G:
        return ""
    return "; ".join(_remarks(one, choice, mass_g))


def _remarks(one: Reagent, choice: Choice, mass_g: float | None) -> list[str]:
    """With no mass, those that hold for any."""
    bottle, is_solution = choice.bottle, choice.bottle.is_solution
    remarks = [choice.which] if choice.which else []
    anhydrous = not form_parts(bottle.form)[1] and "anhydrous" not in bottle.remarks
    if choice.assumed:
        remarks.append("the usual hydrate is assumed, so check the label")
    elif anhydrous and not is_solution and (hydrate := usual_hydrate(one)):
        times = form_mass_g_mol(hydrate) / molar_mass_g_mol(one.amounts)
        take = f"{times:.5g} times as much" if mass_g is None else f"{times * mass_g:.5g} g"
        remarks.append(f"this mass is for the anhydrous form; of the usual {hydrate}, take {take}")
    elif anhydrous and bottle.purity > _SILENT_ON_WATER_PURITY and one.name in VARIABLE_WATER:
        remarks.append("this mass is for the anhydrous form; it is often sold with variable water, so give its assay")
    if bottle.purity == 1 and is_solution:
        remarks.append("this mass is for the pure compound; for a solution, give its mass fraction as the purity")
    if one.name in HYGROSCOPIC:
        remarks.append("takes up water from the air, so weigh it dry")
    if mass_g is not None and bottle.quantity_g is not None and mass_g > bottle.quantity_g:
        remarks.append(f"the bottle has only {bottle.quantity_g:g} g")
    if mass_g is not None and mass_g < SMALLEST_MASS_G:
        remarks.append(f"under {1000 * SMALLEST_MASS_G:g} mg, so dilute it first or make a larger batch")
    return remarks


def _states_water(one: Reagent, text: str, bottle: Bottle) -> bool:
    """A solution's strength and a metal's share are those of the anhydrous compound."""
    if ASSUMED in bottle.remarks:
        return False
    label = read_label(text)
    by_content = any(element in label.purity for element in one.amounts if len(element) > 1 or element != "N")
    dry_by_assay = bottle.purity < DRY_BASIS_PURITY and (bottle.is_solution or by_content)
    return bool(label.water) or dry_by_assay or parse_target(bottle.form).key != one.key


def _is_same_form(first: Bottle, second: Bottle) -> bool:
    return parse_target(first.form).key == parse_target(second.form).key
