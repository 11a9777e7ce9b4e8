"""From the options that bear on masses to a weighing sheet. Only an automatic excess needs a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cache

from pydantic import TypeAdapter

from precursa.chemistry.elements import VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import expand_series, parse_target
from precursa.chemistry.reactions.balancing import MAX_PRECURSORS, Balance, Reaction, forms_by_reagent, known_target
from precursa.chemistry.reactions.feasibility import kept_elements, needed
from precursa.chemistry.reactions.practice import Practice, balance_as_practised
from precursa.chemistry.reactions.weighing import WeighingSheet, weigh
from precursa.chemistry.reagents.additives import read_additive
from precursa.chemistry.reagents.bottles import Bottle
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.energetics.heat import thermite
from precursa.energetics.plausibility import why_implausible
from precursa.energetics.stability import beyond_a_furnace
from precursa.errors import InputError
from precursa.model.conditions import ConditionsModel
from precursa.planning.firing import excess_for, plan_firing
from precursa.planning.options import WeighOptions
from precursa.procedure.atmosphere import Atmospheres, Obstacle
from precursa.procedure.clashes import clash
from precursa.procedure.drying import dries_cleanly, is_wet, must_be_dry
from precursa.procedure.excess import by_itself
from precursa.procedure.hazards import cautions, runaway
from precursa.procedure.precautions import precautions
from precursa.procedure.workability import judge


@dataclass(frozen=True, slots=True)
class SheetWithCautions(WeighingSheet):
    """The sheet for a set that the user picks, which has no route to carry its cautions."""

    cautions: tuple[str, ...]

    def to_json(self) -> str:
        return TypeAdapter(SheetWithCautions).dump_json(self).decode()


def weighing_sheet(target: str, precursors: Sequence[str], options: WeighOptions) -> SheetWithCautions:
    if isinstance(precursors, str):
        raise InputError("precursors is a list of formulas, such as ['BaCO3', 'TiO2']")
    if options.grams is None:
        raise InputError("grams is needed: the mass of target to make")
    formula = known_target(target)
    options.check_keys()
    inline = {text: found for text in precursors[: MAX_PRECURSORS + 1] if (found := read_additive(text, formula))}
    additives = options.additives | dict(inline.values())
    forms = forms_by_reagent([text for text in precursors if text not in inline])
    balance = balance_as_practised(formula, list(forms), options.ratio)
    suggested = _suggested_excess(balance) if options.auto_excess else {}
    sheet = weigh(
        balance,
        options.grams,
        forms=forms,
        stock=options.bottles(),
        purity=options.purity,
        excess=suggested | options.excess,
        additives=additives,
    )
    values = {field.name: getattr(sheet, field.name) for field in fields(sheet) if field.name != "notes"}
    hazards = cautions(formula, list(forms), sheet.reaction)
    if isinstance(balance, Practice):
        hazards = with_bystanders((*balance.warnings, *hazards), formula, list(forms), list(balance.solids))
    hazards = with_bystanders(hazards, formula, list(forms), list(map(reagent, additives)))
    hazards = (*_objections(balance, sheet), *hazards)
    if doubt := why_implausible(formula.anhydrous()) or beyond_a_furnace(formula.anhydrous()):
        hazards = (doubt, *hazards)
    return SheetWithCautions(**values, notes=formula.notes + sheet.notes, cautions=hazards)


def _suggested_excess(balance: Balance) -> dict[str, float]:
    """For the firing that the bundled model expects of this set."""
    target, reagents = balance.target, list(balance.moles)
    [firing] = plan_firing(_bundled_conditions(), [(target, reagents, balance.reaction())])
    return by_itself(excess_for(target, firing), target, reagents)


@cache
def _bundled_conditions() -> ConditionsModel | None:
    from precursa.model.bundle import BUNDLED, Bundle  # it brings torch

    return Bundle.load(BUNDLED).conditions


def _objections(balance: Balance, sheet: WeighingSheet) -> Iterator[str]:
    """The set is the user's own choice, so what would keep it from being offered is said, and not refused."""
    target, reagents = balance.target.anhydrous(), list(balance.moles)
    found = None if isinstance(balance, Practice) else judge(target, reagents, balance.moles)
    if fire := thermite(target, reagents, balance.moles) or clash(target, reagents):
        yield f"Dangerous: {fire}."
    elif isinstance(found, Obstacle):
        yield f"This cannot work as weighed: {found.reason}."
    if not fire:
        solids = balance.solids if isinstance(balance, Practice) else {}
        yield from runaway(target, balance.moles, balance.reaction().released, solids)
    for line in sheet.lines if must_be_dry(target) else ():
        if is_wet(bottle := Bottle(line.form)):
            remedy = "dry it, and weigh it as anhydrous" if dries_cleanly(bottle.reagent) else "it does not dry cleanly"
            yield f"The water of {line.form} would spoil the target, or burst a sealed tube: {remedy}."
    if isinstance(found, Atmospheres):
        yield from precautions(target, reagents, found, sheet.reaction.released)


def with_bystanders(
    hazards: tuple[str, ...], target: Formula, reagents: Sequence[Reagent], others: Sequence[Reagent]
) -> tuple[str, ...]:
    """With the hazards of what is in the crucible but not in the target: additives and solid by-products."""
    if not others:
        return hazards
    held = {element for one in others for element in one.elements - VOLATILE}
    added = cautions(target, [*reagents, *others], Reaction(target.text, {}, {}, ""), held)
    # A salt melts and stays, but NH4Cl and the like leave as gases.
    if leaving := [one for one in others if one.elements <= VOLATILE and len(one.elements) > 1]:
        added += cautions(target, leaving, None)
    return tuple(dict.fromkeys((*hazards, *added)))


def series_sheets(series: str, precursors: Sequence[str], options: WeighOptions) -> list[SheetWithCautions]:
    """One sheet for each listed value. An end member goes without the reagents of the elements that it lacks."""
    members = expand_series(series)
    if len(members) == 1 or isinstance(precursors, str):
        return [weighing_sheet(series, precursors, options)]
    formulas = list(map(parse_target, members))
    every = frozenset[str]().union(*map(kept_elements, formulas))
    sheets = []
    for target, formula in zip(members, formulas, strict=True):
        lacking = every - kept_elements(formula)
        used = [
            form for form in precursors if read_additive(form, formula) or lacking.isdisjoint(reagent(form).amounts)
        ]
        unused = {reagent(form) for form in precursors if form not in used}
        narrowed = {
            "purity": {form: share for form, share in options.purity.items() if reagent(form) not in unused},
            "ratio": {form: share for form, share in options.ratio.items() if reagent(form) not in unused},
            "excess": {symbol: share for symbol, share in options.excess.items() if symbol not in lacking},
        }
        sheets.append(weighing_sheet(target, used, options.model_copy(update=narrowed)))
    return sheets


def bearing_on(options: WeighOptions, targets: Sequence[str], precursors: Sequence[str]) -> WeighOptions:
    """Without any excess or ratio that was meant for another target or set, which `weighing_sheet` would refuse."""
    options.check_keys()
    formulas = list(map(parse_target, targets))
    supplied = frozenset[str]().union(*map(needed, formulas))
    used = {reagent(form) for form in precursors[:MAX_PRECURSORS] if not read_additive(form, formulas[0])}
    ratio = {form: share for form, share in options.ratio.items() if reagent(form) in used}
    excess = {symbol: share for symbol, share in options.excess.items() if symbol in supplied}
    return options.model_copy(update={"excess": excess, "ratio": ratio if len(ratio) > 1 else {}})
