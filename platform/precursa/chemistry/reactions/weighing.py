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

_MOST_ADDITIVE = 100  # times the mass of the target

_Purities = dict[Reagent, tuple[str, float]]  # the label and the purity that the user gave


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
        """The mass to weigh of each form."""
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
    """The sheet for `grams` of the target.

    `forms` are labels as the user typed them, which beat the `stock`; see `choose_bottle`. `required` are the same, but
    a bare formula there names only the reagent. The rest are fractions: `purity` by label, `excess` by element, and
    `additives` by label, as shares of the target's mass.
    """
    if not 0 < grams < inf:
        raise InputError(f"the batch must be a positive number of grams, not {grams:g}")
    additives = additives or {}
    purities = _purities_by_reagent(purity, balance, additives) if purity else {}
    extra, notes = _spread_excess(balance.target, balance.moles, excess) if excess else ({}, [])
    batch_moles = grams / molar_mass_g_mol(balance.target.amounts)
    if stock and stock.duplicated:
        taken = {one: batch_moles * moles * (1 + extra.get(one, 0.0)) for one, moles in balance.moles.items()}
        stock = _stock_for_batch(stock, taken, grams, additives, purities)

    if forms or required or purities:
        forms, required = forms or {}, required or {}
        chosen = {
            one: choose_bottle(one, stock, forms.get(one), required.get(one), purities.get(one))
            for one in balance.moles
        }
    else:  # the usual case, in which no reagent need be looked up
        chosen = {one: choose_bottle(one, stock) for one in balance.moles}
    reaction = balance.reaction({one: choice.bottle.form for one, choice in chosen.items()})

    lines = []
    for one, choice in chosen.items():
        share = extra[one] if extra else 0.0
        lines.append(_line(one, choice, batch_moles * reaction.moles[choice.bottle.form] * (1 + share), share))
    for label, share in additives.items():
        line = _additive_line(label, share, grams, stock, purities)
        lines.append(line)
        notes.append(f"{line.form} is added at {100 * share:.4g}% of the target's mass, outside the reaction.")
    return _sheet(reaction, grams, batch_moles, lines, notes)


def _purities_by_reagent(purity: Mapping[str, float], balance: Balance, additives: Mapping[str, float]) -> _Purities:
    purities = {reagent(label): (label, share) for label, share in purity.items()}
    for one, (label, _) in purities.items():
        if one not in balance.moles and one not in map(reagent, additives):
            raise InputError(f"a purity is given for {label}, which is not one of the precursors")
    return purities


def _stock_for_batch(
    stock: Stock,
    precursor_moles: Mapping[Reagent, float],
    grams: float,
    additives: Mapping[str, float],
    purities: _Purities,
) -> Stock:
    """The same shelf, where the bottles that hold enough for the precursors and the additives come first."""
    taken = dict(precursor_moles)
    for label, share in additives.items():
        one = reagent(label)
        taken[one] = taken.get(one, 0.0) + share * grams / molar_mass_g_mol(one.amounts)
    for one, (_, share) in purities.items():
        taken[one] /= share
    return stock.for_moles(taken)


def _additive_line(label: str, share: float, target_g: float, stock: Stock | None, purities: _Purities) -> Line:
    if not 0 < share <= _MOST_ADDITIVE:
        raise InputError(f"the share of {label} must be above 0 and at most {_MOST_ADDITIVE:,.0%} of the target's mass")
    one = reagent(label)
    choice = choose_bottle(one, stock, label, purity=purities.get(one))
    moles = share * target_g / form_mass_g_mol(choice.bottle.form)
    return replace(_line(one, choice, moles, 0.0), additive=share)


def _line(one: Reagent, choice: Choice, moles: float, excess: float) -> Line:
    bottle = choice.bottle
    molar_mass = form_mass_g_mol(bottle.form)
    mass_g = moles * molar_mass / bottle.purity
    return Line(
        reagent=one.name,
        form=bottle.form,
        mass_g=mass_g,
        moles=moles,
        molar_mass_g_mol=molar_mass,
        purity=bottle.purity,
        excess=excess,
        assumed=choice.assumed,
        remark=remark_on(one, choice, mass_g),
        lot=bottle.lot,
        on_shelf_g=bottle.quantity_g,
        about_bottle=choice.about,
    )


def _sheet(
    reaction: Reaction, target_g: float, batch_moles: float, lines: list[Line], notes: list[str]
) -> WeighingSheet:
    """The sheet of these lines, with its total, its mass loss on firing and the notes on both."""
    total_g, fired_g = 0.0, target_g
    has_additive = has_excess_or_impurity = False
    for line in lines:
        total_g += line.mass_g
        if line.additive:
            fired_g += line.mass_g
            has_additive = True
        if line.excess or line.purity != 1:
            has_excess_or_impurity = True
        if line.remark:
            notes.append(f"{line.form}: {line.remark}.")
    if has_excess_or_impurity:
        notes.append("The mass loss counts any excess and impurity as lost on firing.")
    for name, moles in reaction.solids.items():
        mass_g = batch_moles * moles * form_mass_g_mol(name)
        fired_g += mass_g
        notes.append(f"The fired batch also holds {mass_g:.4g} g of {name}.")
    if has_additive:
        notes.append("The mass loss leaves out whatever the additives lose.")
    loss_g = round(total_g - fired_g, 12) + 0.0  # without the sign of a rounded -0.0
    return WeighingSheet(reaction.target, target_g, reaction, tuple(lines), total_g, loss_g, tuple(notes))


def _spread_excess(
    target: Formula, moles: Mapping[Reagent, float], excess: Mapping[str, float]
) -> tuple[dict[Reagent, float], list[str]]:
    """The share to add to each reagent, and notes. An element's excess goes on the sources that bring nothing else."""
    kept, from_reagents = kept_elements(target), needed(target)
    extra = dict.fromkeys(moles, 0.0)
    notes = []
    for element, share in excess.items():
        if element not in from_reagents:
            raise InputError(f"an excess can be of {', '.join(sorted(from_reagents))}, not of {element!r}")
        if not 0 <= share < inf:
            raise InputError(f"the excess of {element} must be zero or more, not {100 * share:g}%")
        other_kept = kept - {element}
        sources = [one for one in moles if element in one.elements]
        carriers = [one for one in sources if other_kept.isdisjoint(one.elements)] or sources
        supplied = sum(moles[one] * one.amounts[element] for one in carriers)
        for one in carriers:
            extra[one] = max(extra[one], share * target.amounts[element] / supplied)
            also_added = sorted(other_kept & one.elements)
            if share and also_added:
                notes.append(f"The excess of {element} comes as {one.name}, which also adds {', '.join(also_added)}.")
    return extra, notes
