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
    """The bottle to weigh a reagent from.

    Its form is the first of: one whose water the user states; the shelf's; `typed`; the usual hydrate.

    Args:
        one: The reagent.
        stock: The user's shelf, if any.
        typed: The label by which the user listed the reagent among the precursors.
        required: The label by which the user required it.
        purity: The label by which the user gave it a purity, and that purity as a mass fraction.
    """
    shelved = stock.bottles_of(one) if stock else []
    if not (shelved or typed or required or purity):
        return _usual(one, one.name, is_solid=True)
    purity_label, given_purity = purity or (None, None)
    labels = {text: Bottle(text) for text in (typed, required, purity_label) if text}
    named = next(iter(labels.values()), None)
    with_stated_water = next((bottle for text, bottle in labels.items() if _states_water(one, text, bottle)), None)

    fitting = _fitting_bottles(shelved, named, with_stated_water)
    if named and (typed or required):
        fitting.sort(key=lambda bottle: _differences(bottle, named))
    if fitting:
        bottle = fitting[0]
    elif with_stated_water:
        bottle = with_stated_water
    elif typed:
        bottle = labels[typed]
    else:
        bottle = _usual(one, one.name, is_solid=not (named and named.is_solution)).bottle
    is_assumed = with_stated_water is None and ASSUMED in bottle.remarks

    which = ""
    if fitting and len(shelved) > 1:
        which = f"of {len(shelved)} bottles, take {bottle}"
    elif shelved and not fitting:
        which = f"as you gave it, though the shelf has {shelved[0]}"

    if named:  # what the user wrote replaces what the bottle says
        if given_purity is None:
            label_purities = (each.purity for text, each in labels.items() if read_label(text).purity)
            given_purity = next(label_purities, bottle.purity)
        written = with_stated_water or named
        keeps_spelling = (with_stated_water or typed) and _is_same_form(written, bottle)
        bottle = replace(
            bottle,
            form=written.form if keeps_spelling else bottle.form,
            purity=given_purity,
            lot=named.lot or bottle.lot,
            quantity_g=bottle.quantity_g if named.quantity_g is None else named.quantity_g,
            remarks=written.remarks.removesuffix(ASSUMED).rstrip(", ") or bottle.remarks,
        )
    return _with_remarks(one, Choice(bottle, is_assumed, which))


def _fitting_bottles(shelved: list[Bottle], named: Bottle | None, with_stated_water: Bottle | None) -> list[Bottle]:
    """The shelf's bottles that do not contradict the water, the lot or the solution that the user named."""
    fitting = list(shelved)
    if with_stated_water:
        fitting = [bottle for bottle in fitting if _is_same_form(bottle, with_stated_water)]
    if named and named.lot:
        fitting = [bottle for bottle in fitting if bottle.lot in ("", named.lot)]
    if named and named.is_solution:
        fitting = [bottle for bottle in fitting if bottle.is_solution]
    return fitting


def _differences(bottle: Bottle, named: Bottle) -> tuple[bool, bool]:
    """A sort key that puts first a bottle with the remarks that the user wrote, and then one of the same form."""
    lacks_remarks = named.remarks.lower() not in bottle.remarks.lower()
    return lacks_remarks, not _is_same_form(bottle, named)


@lru_cache(maxsize=4096)
def _usual(one: Reagent, name: str, is_solid: bool) -> Choice:
    """The form that is usually sold. The name is in the cache's key, as a stored model may have its own spelling."""
    hydrate = usual_hydrate(one) if is_solid else None
    if hydrate:
        return _with_remarks(one, Choice(Bottle(hydrate, remarks=ASSUMED), assumed=True))
    return _with_remarks(one, Choice(Bottle(name)))


def _with_remarks(one: Reagent, choice: Choice) -> Choice:
    return choice._replace(about="; ".join(_remarks(one, choice, None)))


def remark_on(one: Reagent, choice: Choice, mass_g: float) -> str:
    """What to check on the label, for a batch that takes this much."""
    if not choice.about and choice.bottle.quantity_g is None and mass_g >= SMALLEST_MASS_G:
        return ""
    return "; ".join(_remarks(one, choice, mass_g))


def _remarks(one: Reagent, choice: Choice, mass_g: float | None) -> list[str]:
    """What to check on a bottle for a batch of `mass_g`, or for any batch if that is None."""
    bottle, is_solution = choice.bottle, choice.bottle.is_solution
    remarks = [choice.which] if choice.which else []
    _, water_moles = form_parts(bottle.form)
    may_hold_water = not water_moles and "anhydrous" not in bottle.remarks
    hydrate = usual_hydrate(one)
    if choice.assumed:
        remarks.append("the usual hydrate is assumed, so check the label")
    elif may_hold_water and hydrate and not is_solution:
        times = form_mass_g_mol(hydrate) / molar_mass_g_mol(one.amounts)
        take = f"{times:.5g} times as much" if mass_g is None else f"{times * mass_g:.5g} g"
        remarks.append(f"this mass is for the anhydrous form; of the usual {hydrate}, take {take}")
    elif may_hold_water and bottle.purity > _SILENT_ON_WATER_PURITY and one.name in VARIABLE_WATER:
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
    """Whether a label fixes the water. A solution's strength and a metal's share are of the anhydrous compound."""
    if ASSUMED in bottle.remarks:
        return False
    label = read_label(text)
    by_content = any(element in label.purity for element in one.amounts if element != "N")  # the N of 3N is nines
    dry_by_assay = bottle.purity < DRY_BASIS_PURITY and (bottle.is_solution or by_content)
    return bool(label.water) or dry_by_assay or parse_target(bottle.form).key != one.key


def _is_same_form(first: Bottle, second: Bottle) -> bool:
    return parse_target(first.form).key == parse_target(second.form).key
