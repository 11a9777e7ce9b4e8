"""Which bottle to weigh a reagent from. What the user types for this weighing beats the shelf."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.bottles import ASSUMED, Bottle, Stock, usual_hydrate
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.labels import read_label


class Choice(NamedTuple):
    bottle: Bottle
    assumed: bool = False  # its form is the usual hydrate, which nobody named
    which: str = ""  # tells it from the other bottles of the reagent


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
        return _usual(one.name, usual_hydrate(one))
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
        bottle = _usual(one.name, None if named and named.is_solution else usual_hydrate(one)).bottle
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
    return Choice(bottle, assumed, which)


@lru_cache(maxsize=4096)
def _usual(name: str, hydrate: str | None) -> Choice:
    return Choice(Bottle(hydrate, remarks=ASSUMED), assumed=True) if hydrate else Choice(Bottle(name))


def _states_water(one: Reagent, text: str, bottle: Bottle) -> bool:
    """A solution's strength and a metal's share are those of the anhydrous compound."""
    if ASSUMED in bottle.remarks:
        return False
    label = read_label(text)
    by_content = any(element in label.purity for element in one.amounts if len(element) > 1 or element != "N")
    dry_by_assay = bottle.purity < 0.9 and (bottle.is_solution or by_content)
    return bool(label.water) or dry_by_assay or parse_target(bottle.form).key != one.key


def _is_same_form(first: Bottle, second: Bottle) -> bool:
    return parse_target(first.form).key == parse_target(second.form).key
