"""From the options that bear on masses to a weighing sheet. It needs only the bundled model of conditions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace

from pydantic import TypeAdapter

from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import expand_series, parse_target
from precursa.chemistry.reactions.balancing import MAX_PRECURSORS, Balance, forms_by_reagent, known_target
from precursa.chemistry.reactions.feasibility import kept_elements, needed
from precursa.chemistry.reactions.practice import balance_as_practised
from precursa.chemistry.reactions.weighing import WeighingSheet
from precursa.chemistry.reagents.additives import read_additive
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.errors import InputError
from precursa.model.conditions import bundled_conditions
from precursa.planning.evidence import estimated
from precursa.planning.options import WeighOptions
from precursa.planning.plans import batch_of, plan_each
from precursa.planning.series_stock import with_series_stock
from precursa.procedure.check import unsafe_mixture
from precursa.procedure.choose.safeguards import safeguards
from precursa.procedure.profile.route import Profile
from precursa.procedure.render.safeguards import safeguards_in_words
from precursa.procedure.render.step import Step
from precursa.procedure.render.steps import render
from precursa.procedure.types import NO_WISH, Objection


@dataclass(slots=True)
class SheetWithCautions(WeighingSheet):
    """The sheet for a set that the user picks, which has no route to carry its cautions."""

    objections: tuple[Objection, ...]  # the dangers first
    cautions: tuple[str, ...]  # the text of each, and then the limits to keep to however the set is fired
    procedure: tuple[Step, ...]  # empty for a set that is dangerous, cannot work, or is beyond the rules

    def to_json(self) -> str:
        return TypeAdapter(SheetWithCautions).dump_json(self).decode()


def weighing_sheet(target: str, precursors: Sequence[str], options: WeighOptions) -> SheetWithCautions:
    """The set is the user's own choice, so what would keep it from being offered is said, and not refused."""
    if isinstance(precursors, str):
        raise InputError("precursors is a list of formulas, such as ['BaCO3', 'TiO2']")
    if options.grams is None:
        raise InputError("grams is needed: the mass of target to make")
    formula = known_target(target)
    options.check_keys()
    inline = {text: found for text in precursors[: MAX_PRECURSORS + 1] if (found := read_additive(text, formula))}
    forms = forms_by_reagent([text for text in precursors if text not in inline])
    batch = replace(batch_of(options, forms), additives=options.additives | dict(inline.values()))
    profile = Profile(formula, forms, _balanced(formula, list(forms), options.ratio), batch)
    [plan] = plan_each([profile], estimated(bundled_conditions(), [(formula, list(forms))]), [NO_WISH])

    cautions, steps = [objection.text for objection in plan.objections], tuple[Step, ...]()
    if plan.may_go_ahead:
        cautions += safeguards_in_words(safeguards(profile, plan.firing))
        steps = render(plan.firing, plan.energetics.impurities)
    sheet = plan.firing.weighing.sheet
    assert sheet
    masses = {field.name: getattr(sheet, field.name) for field in fields(sheet)}
    masses["notes"] = formula.notes + sheet.notes
    return SheetWithCautions(**masses, objections=plan.objections, cautions=tuple(cautions), procedure=steps)


def _balanced(target: Formula, reagents: list[Reagent], ratio: Mapping[str, float]) -> Balance:
    """A danger is named even where there is no balance."""
    try:
        return balance_as_practised(target, reagents, ratio)
    except InputError as error:
        if danger := unsafe_mixture(Profile(target, reagents)):
            raise InputError(f"{error}. Dangerous: {danger.reason}") from None
        raise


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
        sheets.append(_sheet_without(every - kept_elements(formula), target, precursors, options))
    return sheets


def _sheet_without(
    lacking: frozenset[str], target: str, precursors: Sequence[str], options: WeighOptions
) -> SheetWithCautions:
    """The sheet of a member that lacks some elements of its series, without the reagents and options for those."""
    formula = parse_target(target)
    used, unused = [], set()
    for form in precursors:
        if read_additive(form, formula) or lacking.isdisjoint(reagent(form).elements):
            used.append(form)
        else:
            unused.add(reagent(form))
    narrowed = {
        "purity": {form: share for form, share in options.purity.items() if reagent(form) not in unused},
        "ratio": {form: share for form, share in options.ratio.items() if reagent(form) not in unused},
        "excess": {symbol: share for symbol, share in options.excess.items() if symbol not in lacking},
    }
    return weighing_sheet(target, used, options.model_copy(update=narrowed))


def bearing_on(options: WeighOptions, targets: Sequence[str], precursors: Sequence[str]) -> WeighOptions:
    """Without any excess or ratio that was meant for another target or set, which `weighing_sheet` would refuse."""
    options.check_keys()
    formulas = list(map(parse_target, targets))
    supplied = frozenset[str]().union(*map(needed, formulas))
    used = {reagent(form) for form in precursors[:MAX_PRECURSORS] if not read_additive(form, formulas[0])}
    ratio = {form: share for form, share in options.ratio.items() if reagent(form) in used}
    excess = {symbol: share for symbol, share in options.excess.items() if symbol in supplied}
    return options.model_copy(update={"excess": excess, "ratio": ratio if len(ratio) > 1 else {}})
