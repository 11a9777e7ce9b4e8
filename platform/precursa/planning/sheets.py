"""From the options that bear on masses to a weighing sheet. This needs no model."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from precursa.chemistry.elements import INDEX
from precursa.chemistry.parser import expand_series, parse_formula, parse_target
from precursa.chemistry.reactions.feasibility import kept_elements
from precursa.chemistry.reactions.weighing import WeighingSheet, weigh
from precursa.chemistry.reagents.bottles import Bottle, Stock
from precursa.chemistry.reagents.identity import reagent
from precursa.errors import InputError
from precursa.planning.options import WeighOptions
from precursa.procedure.hazards import cautions


@dataclass(frozen=True, slots=True)
class OwnSheet(WeighingSheet):
    """The sheet for a set that the user picks, which has no route to carry its cautions."""

    cautions: tuple[str, ...]


def weighing_sheet(target: str, precursors: Sequence[str], options: WeighOptions) -> OwnSheet:
    if isinstance(precursors, str):
        raise InputError("precursors is a list of formulas, such as ['BaCO3', 'TiO2']")
    if options.grams is None:
        raise InputError("grams is needed: the mass of target to make")
    sheet = weigh(
        target,
        precursors,
        options.grams,
        stock=shelf(options),
        purity=options.purity,
        excess=options.excess,
        ratio=options.ratio,
    )
    hazards = cautions(parse_formula(sheet.target), [reagent(line.form) for line in sheet.lines], sheet.reaction)
    return OwnSheet(**{field.name: getattr(sheet, field.name) for field in fields(sheet)}, cautions=hazards)


def series_sheets(series: str, precursors: Sequence[str], options: WeighOptions) -> list[OwnSheet]:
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


def shelf(options: WeighOptions) -> Stock | None:
    if options.stock is None:
        return None
    try:
        return Stock(Bottle(entry) if isinstance(entry, str) else entry for entry in options.stock)
    except InputError as error:
        raise InputError(f"stock: {error}") from None


def check_weighing(options: WeighOptions) -> None:
    """Refuse a misspelt key, which would otherwise match no route and be passed over."""
    for symbol in options.excess:
        if symbol not in INDEX:
            raise InputError(f"excess: {symbol!r} is not an element; write it as in Li=5%")
    for name, spellings in (("purity", options.purity), ("ratio", options.ratio)):
        for spelling in spellings:
            try:
                reagent(spelling)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
