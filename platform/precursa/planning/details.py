"""What turns a ranked set into something to act on: reaction, masses, firing, precedents and cautions."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from precursa.chemistry.balancing import RatioNeeded, balance
from precursa.chemistry.cautions import cautions
from precursa.chemistry.elements import INDEX
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagent import Reagent, reagent
from precursa.chemistry.stock import Bottle, Stock
from precursa.chemistry.weighing import weigh
from precursa.errors import InputError
from precursa.model.conditions import ConditionsModel
from precursa.planning.firing import plan_firing
from precursa.planning.options import WeighOptions
from precursa.planning.precedents import Precedents
from precursa.planning.results import Route


class Draft(NamedTuple):
    """A route that lacks its details, and what they follow from."""

    route: Route
    target: Formula
    reagents: tuple[Reagent, ...]


def shelf(options: WeighOptions) -> Stock | None:
    return None if options.stock is None else Stock(tuple(Bottle(form) for form in options.stock))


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


def fill_details(
    drafts: Sequence[Draft], options: WeighOptions, conditions: ConditionsModel | None, precedents: Precedents | None
) -> None:
    stock = shelf(options)
    for draft in drafts:
        try:
            _fill_amounts(draft, options, stock)
        except InputError as error:
            draft.route.notes = (f"No masses: {error}",)
    firings = plan_firing(conditions, [(target, reagents, route.reaction) for route, target, reagents in drafts])
    for (route, target, reagents), firing in zip(drafts, firings, strict=True):
        route.temperature = firing
        route.cautions = cautions(target, reagents, route.reaction)
        if precedents is not None:
            route.precedents = precedents.nearest(target, reagents)


def _fill_amounts(draft: Draft, options: WeighOptions, stock: Stock | None) -> None:
    route, target, reagents = draft
    if target.unknown:
        raise InputError(f"the amount of {', '.join(sorted(target.unknown))} is not given")
    ratio = None
    try:
        route.reaction = balance(target, reagents)
    except RatioNeeded:
        if not (ratio := _among(options.ratio, reagents)):
            raise
        route.reaction = balance(target, reagents, ratio)
    if options.grams is None:
        return
    excess = {symbol: share for symbol, share in options.excess.items() if symbol in target.amounts}
    purity = _among(options.purity, reagents)
    route.sheet = weigh(target, reagents, options.grams, stock=stock, purity=purity, excess=excess, ratio=ratio)
    route.grams = route.sheet.grams
    route.notes = tuple(
        f"No excess of {symbol}: the target has none." for symbol in options.excess if symbol not in excess
    )


def _among(values: Mapping[str, float], reagents: Sequence[Reagent]) -> dict[str, float]:
    return {spelling: value for spelling, value in values.items() if reagent(spelling) in reagents}
