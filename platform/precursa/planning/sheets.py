"""From the options that bear on masses to a weighing sheet. This needs no model."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from pydantic import TypeAdapter

from precursa.chemistry.parser import expand_series, parse_target
from precursa.chemistry.reactions.balancing import balance_moles, forms_by_reagent, known_target
from precursa.chemistry.reactions.feasibility import kept_elements
from precursa.chemistry.reactions.weighing import WeighingSheet, weigh
from precursa.chemistry.reagents.identity import reagent
from precursa.energetics.plausibility import why_implausible
from precursa.energetics.stability import beyond_a_furnace
from precursa.errors import InputError
from precursa.planning.options import WeighOptions
from precursa.procedure.hazards import cautions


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
    formula, forms = known_target(target), forms_by_reagent(precursors)
    balance = balance_moles(formula, list(forms), options.ratio)
    sheet = weigh(
        balance, options.grams, forms=forms, stock=options.bottles(), purity=options.purity, excess=options.excess
    )
    values = {field.name: getattr(sheet, field.name) for field in fields(sheet) if field.name != "notes"}
    hazards = cautions(formula, list(forms), sheet.reaction)
    if doubt := why_implausible(formula.anhydrous()) or beyond_a_furnace(formula.anhydrous()):
        hazards = (doubt, *hazards)
    return SheetWithCautions(**values, notes=formula.notes + sheet.notes, cautions=hazards)


def series_sheets(series: str, precursors: Sequence[str], options: WeighOptions) -> list[SheetWithCautions]:
    """One sheet for each listed value. An end member goes without the reagents of the elements that it lacks."""
    held = {target: kept_elements(parse_target(target)) for target in expand_series(series)}
    sheets = []
    for target, elements in held.items():
        lacking = frozenset().union(*held.values()) - elements
        used = [form for form in precursors if lacking.isdisjoint(reagent(form).amounts)]
        unused = {reagent(form) for form in precursors if form not in used}
        narrowed = {
            "purity": {form: share for form, share in options.purity.items() if reagent(form) not in unused},
            "ratio": {form: share for form, share in options.ratio.items() if reagent(form) not in unused},
            "excess": {symbol: share for symbol, share in options.excess.items() if symbol not in lacking},
        }
        sheets.append(weighing_sheet(target, used, options.model_copy(update=narrowed)))
    return sheets
