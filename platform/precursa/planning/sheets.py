"""From the options that bear on masses to a weighing sheet. It needs only the bundled model of conditions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields

from pydantic import TypeAdapter

from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import expand_series, parse_target
from precursa.chemistry.reactions.balancing import MAX_PRECURSORS, Balance, forms_by_reagent, known_target
from precursa.chemistry.reactions.feasibility import kept_elements, needed
from precursa.chemistry.reactions.practice import Practice, balance_as_practised
from precursa.chemistry.reactions.weighing import WeighingSheet, weigh
from precursa.chemistry.reagents.additives import read_additive
from precursa.chemistry.reagents.bottles import Bottle
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.energetics.heat import thermite
from precursa.energetics.impurities import likely_impurities
from precursa.energetics.plausibility import why_implausible
from precursa.energetics.reach import beyond_a_furnace
from precursa.errors import InputError
from precursa.model.conditions import bundled_conditions
from precursa.planning.firing import Firing, bench_plan, excess_for, plan_firing
from precursa.planning.options import WeighOptions
from precursa.planning.series_stock import with_series_stock
from precursa.procedure.atmosphere import Obstacle
from precursa.procedure.clashes import clash
from precursa.procedure.conversion import converting_hydride
from precursa.procedure.drying import dries_cleanly, is_wet, must_be_dry
from precursa.procedure.excess import by_itself
from precursa.procedure.hazards import cautions, runaway, with_bystanders
from precursa.procedure.methods import Method
from precursa.procedure.precautions import precautions
from precursa.procedure.programme import procedure
from precursa.procedure.steps import Step
from precursa.procedure.tubes import bursting
from precursa.procedure.workability import judge


@dataclass(slots=True)
class SheetWithCautions(WeighingSheet):
    """The sheet for a set that the user picks, which has no route to carry its cautions."""

    cautions: tuple[str, ...]
    procedure: tuple[Step, ...]  # empty for a set that is dangerous, cannot work, or is beyond the rules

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
    balance, added = _balanced(formula, list(forms), options.ratio), list(map(reagent, additives))
    dry, reagents, reaction = formula.anhydrous(), list(balance.moles), balance.reaction()
    [firing] = plan_firing(bundled_conditions(), [(formula, reagents, reaction)])
    suggested = excess_for(formula, firing)
    excess = (by_itself(suggested, formula, reagents) if options.auto_excess else {}) | options.excess
    sheet = weigh(
        balance,
        options.grams,
        forms=forms,
        stock=options.bottles(),
        purity=options.purity,
        excess=excess,
        additives=additives,
    )
    solids, warnings = (balance.solids, balance.warnings) if isinstance(balance, Practice) else ({}, ())
    hazards = (*warnings, *cautions(formula, reagents, sheet.reaction, furnace_gas=firing.gas))
    hazards = with_bystanders(hazards, formula, reagents, [*solids, *added])
    objections = tuple(_objections(balance, sheet, firing, added))
    heat = runaway(dry, balance.moles, reaction.released, solids)
    care: tuple[str, ...] = ()
    if firing.method and firing.method is not Method.CONVERSION and not isinstance(balance, Practice):
        gas = None if firing.atmosphere == "sealed" else firing.gas
        care = tuple(precautions(dry, reagents, gas, firing.atmosphere_reason, reaction.released))
    is_conversion = converting_hydride(dry, reagents) is not None
    doubt = why_implausible(dry) or (None if is_conversion else beyond_a_furnace(dry))
    steps: tuple[Step, ...] = ()
    plan = bench_plan(formula, reagents, firing, reaction.released, bool(heat))
    if plan and not objections and not why_implausible(dry) and _is_understood(balance, firing):
        plan.masses_g, plan.weighed_in = sheet.grams, excess
        plan.excess = {element: share for element, share in suggested.items() if element not in excess}
        plan.impurities = likely_impurities(dry, in_air=firing.atmosphere in ("air", "oxygen"))
        steps = procedure(plan)
    values = {field.name: getattr(sheet, field.name) for field in fields(sheet) if field.name != "notes"}
    said = (*filter(None, [doubt]), *objections, *heat, *care, *hazards)
    return SheetWithCautions(**values, notes=formula.notes + sheet.notes, cautions=said, procedure=steps)


def _balanced(target: Formula, reagents: list[Reagent], ratio: Mapping[str, float]) -> Balance:
    """A danger is named even where there is no balance."""
    try:
        return balance_as_practised(target, reagents, ratio)
    except InputError as error:
        if fire := thermite(target.anhydrous(), reagents) or clash(target.anhydrous(), reagents):
            raise InputError(f"{error}. Dangerous: {fire}") from None
        raise


def _objections(balance: Balance, sheet: WeighingSheet, firing: Firing, additives: Sequence[Reagent]) -> Iterator[str]:
    """The set is the user's own choice, so what would keep it from being offered is said, and not refused."""
    target, reagents = balance.target.anhydrous(), list(balance.moles)
    if not converting_hydride(target, reagents):
        found = None if isinstance(balance, Practice) else judge(target, reagents, balance.moles)
        if fire := thermite(target, reagents, balance.moles) or clash(target, reagents):
            yield f"Dangerous: {fire}."
        elif isinstance(found, Obstacle):
            yield f"This cannot work as weighed: {found.reason}."
    is_sealed = firing.atmosphere == "sealed"
    if is_sealed and (why := bursting(additives)):
        yield f"Dangerous: {why}."
    for line in sheet.lines if is_sealed or must_be_dry(target) or firing.method is Method.CONVERSION else ():
        if is_wet(bottle := Bottle(line.form)):
            remedy = "dry it, and weigh it as anhydrous" if dries_cleanly(bottle.reagent) else "it does not dry cleanly"
            yield f"The water of {line.form} would spoil the target, or burst a sealed tube: {remedy}."


def _is_understood(balance: Balance, firing: Firing) -> bool:
    """Whether the rules of a procedure cover it. They know no solid by-product but that of a hydride."""
    if firing.method is Method.CONVERSION:
        return converting_hydride(balance.target, list(balance.moles)) is not None
    return not isinstance(balance, Practice) or not (balance.solids or balance.is_unlikely)


def series_sheets(series: str, precursors: Sequence[str], options: WeighOptions) -> list[SheetWithCautions]:
    """One sheet for each listed value. An end member goes without the reagents of the elements that it lacks."""
    members = expand_series(series)
    if len(members) == 1 or isinstance(precursors, str):
        return [weighing_sheet(series, precursors, options)]
    options = with_series_stock(options, members)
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
