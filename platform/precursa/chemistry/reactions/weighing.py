"""The masses to weigh out for a batch."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import Annotated

from pydantic import Field, computed_field

from precursa.chemistry.elements import molar_mass_g_mol
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.balancing import Balance, Reaction
from precursa.chemistry.reactions.feasibility import kept_elements, needed
from precursa.chemistry.reagents.bottles import Stock, form_mass_g_mol
from precursa.chemistry.reagents.choosing import Choice, choose_bottle, remark_on
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.errors import InputError

_MOST_ADDITIVE = 100


@dataclass(slots=True, unsafe_hash=True)
class Line:
    reagent: str  # the usual anhydrous name
    form: str  # exactly what to weigh
    mass_g: float
    moles: float  # of the pure form, excess included
    molar_mass_g_mol: float
    purity: float
    excess: float  # the share added to this reagent's balanced amount
    assumed: bool  # the form is the usual hydrate, which nobody named
    remark: str  # what to check on the label, to be shown beside the form; may be empty
    lot: str = ""
    on_shelf_g: float | None = None  # in the bottle that is weighed from
    additive: float = 0.0  # for a flux or a source of carbon, its share of the target's mass
    about_bottle: Annotated[str, Field(exclude=True)] = ""  # the part of the remark that holds for any batch


@dataclass(slots=True)
class WeighingSheet:
    target: str
    target_g: float
    reaction: Reaction  # of the forms that are weighed, without any excess
    lines: tuple[Line, ...]
    total_g: float
    mass_loss_g: float  # negative if the batch gains mass
    notes: tuple[str, ...]

    @computed_field
    @property
    def grams(self) -> dict[str, float]:
        """By form."""
        grams: dict[str, float] = {}
        for line in self.lines:  # an additive may be a precursor too
            grams[line.form] = grams.get(line.form, 0.0) + line.mass_g
        return grams

    @computed_field
    @property
    def mass_loss_percent(self) -> float:
        return 100 * self.mass_loss_g / self.total_g


def weigh(
    balance: Balance,
    grams: float,
    *,
    forms: Mapping[Reagent, str] | None = None,
    required: Mapping[Reagent, str] | None = None,
    stock: Stock | None = None,
    purity: Mapping[str, float] | None = None,
    excess: Mapping[str, float] | None = None,
    additives: Mapping[str, float] | None = None,
) -> WeighingSheet:
    """The sheet for `grams` of the target. `purity`, `excess` (by element) and `additives` are fractions.

    `forms` are labels as the user typed them, which beat the `stock`; see `choose_bottle`. `required` are the same, but
    a bare formula there names only the reagent.
    """
    if not 0 < grams < inf:
        raise InputError(f"the batch must be a positive number of grams, not {grams:g}")
    formula = balance.target
    purities = {reagent(text): (text, share) for text, share in (purity or {}).items()}
    for one, (text, _) in purities.items():
        if one not in balance.moles and one not in map(reagent, additives or ()):
            raise InputError(f"a purity is given for {text}, which is not one of the precursors")
    extra, notes = _spread_excess(formula, balance.moles, excess) if excess else ({}, [])
    batch_moles = grams / molar_mass_g_mol(formula.amounts)
    if stock and stock.duplicated:
        taken = {one: batch_moles * moles * (1 + extra.get(one, 0.0)) for one, moles in balance.moles.items()}
        for text, share in (additives or {}).items():
            one = reagent(text)
            taken[one] = taken.get(one, 0.0) + share * grams / molar_mass_g_mol(one.amounts)
        for one, (_, share) in purities.items():
            taken[one] /= share
        stock = stock.for_moles(taken)
    if forms or required or purities:
        typed, asked = (forms or {}).get, (required or {}).get
        chosen = {one: choose_bottle(one, stock, typed(one), asked(one), purities.get(one)) for one in balance.moles}
    else:
        chosen = {one: choose_bottle(one, stock) for one in balance.moles}

    reaction = balance.reaction({one: choice.bottle.form for one, choice in chosen.items()})
    lines = []
    for one, choice in chosen.items():
        share = extra[one] if extra else 0.0
        lines.append(_line(one, choice, batch_moles * reaction.moles[choice.bottle.form] * (1 + share), share))
    for text, share in (additives or {}).items():
        if not 0 < share <= _MOST_ADDITIVE:
            raise InputError(
                f"the share of {text} must be above 0 and at most {_MOST_ADDITIVE:,.0%} of the target's mass"
            )
        choice = choose_bottle(one := reagent(text), stock, text, purity=purities.get(one))
        moles = share * grams / form_mass_g_mol(choice.bottle.form)
        lines.append(replace(_line(one, choice, moles, 0.0), additive=share))
        notes.append(f"{choice.bottle.form} is added at {100 * share:.4g}% of the target's mass, outside the reaction.")

    total_g, kept_g, is_pure = 0.0, grams, True
    for line in lines:
        total_g += line.mass_g
        kept_g += line.mass_g if line.additive else 0
        is_pure = is_pure and not line.excess and line.purity == 1
        if line.remark:
            notes.append(f"{line.form}: {line.remark}.")
    if not is_pure:
        notes.append("The mass loss counts any excess and impurity as lost on firing.")
    for name, moles in reaction.solids.items():
        kept_g += (mass_g := batch_moles * moles * form_mass_g_mol(name))
        notes.append(f"The fired batch also holds {mass_g:.4g} g of {name}.")
    if additives:
        notes.append("The mass loss leaves out whatever the additives lose.")
    loss_g = round(total_g - kept_g, 12) + 0.0  # without the sign of a rounded -0.0
    return WeighingSheet(reaction.target, grams, reaction, tuple(lines), total_g, loss_g, tuple(notes))


def _line(one: Reagent, choice: Choice, moles: float, excess: float) -> Line:
    bottle = choice.bottle
    molar_mass = form_mass_g_mol(bottle.form)
    mass_g = moles * molar_mass / bottle.purity
    remark = remark_on(one, choice, mass_g)
    return Line(
        *(one.name, bottle.form, mass_g, moles, molar_mass, bottle.purity, excess),
        *(choice.assumed, remark, bottle.lot, bottle.quantity_g, 0.0, choice.about),
    )


def _spread_excess(
    target: Formula, moles: Mapping[Reagent, float], excess: Mapping[str, float]
) -> tuple[dict[Reagent, float], list[str]]:
    """The share to add to each reagent. An element's excess goes on the sources that bring nothing else."""
    extra = dict.fromkeys(moles, 0.0)
    notes = []
    for element, share in excess.items():
        kept = kept_elements(target)
        if element not in needed(target):
            raise InputError(f"an excess can be of {', '.join(sorted(needed(target)))}, not of {element!r}")
        if not 0 <= share < inf:
            raise InputError(f"the excess of {element} must be zero or more, not {100 * share:g}%")
        sources = [one for one in moles if element in one.amounts]
        carriers = [one for one in sources if kept & one.amounts.keys() <= {element}] or sources
        supplied = sum(moles[one] * one.amounts[element] for one in carriers)
        for one in carriers:
            extra[one] = max(extra[one], share * target.amounts[element] / supplied)
            if share and (others := sorted(kept & one.amounts.keys() - {element})):
                notes.append(f"The excess of {element} comes as {one.name}, which also adds {', '.join(others)}.")
    return extra, notes
