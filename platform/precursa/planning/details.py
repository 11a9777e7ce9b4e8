"""What turns a ranked set into something to act on: reaction, masses, firing, precedents and cautions."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.balancing import balance
from precursa.chemistry.reactions.feasibility import needed
from precursa.chemistry.reactions.weighing import weigh
from precursa.chemistry.reagents.bottles import Stock
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.errors import InputError
from precursa.model.conditions import ConditionsModel
from precursa.planning.firing import plan_firing
from precursa.planning.options import WeighOptions
from precursa.planning.precedents import Precedents
from precursa.planning.results import Route
from precursa.planning.sheets import shelf
from precursa.procedure.hazards import cautions


class Draft(NamedTuple):
    """A route that lacks its details, and what they follow from."""

    route: Route
    target: Formula
    reagents: tuple[Reagent, ...]


def fill_details(
    drafts: Sequence[Draft], options: WeighOptions, conditions: ConditionsModel | None, precedents: Precedents | None
) -> None:
    stock = shelf(options)
    for draft in drafts:
        try:
            _fill_amounts(draft, options, stock)
        except InputError as error:
            draft.route.notes = (f"No masses: {error}.",)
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
    shares = _among(options.ratio, reagents)
    ratio = shares if len(shares) > 1 else None  # else it was meant for another route
    route.reaction = balance(target, reagents, ratio)
    if options.grams is None:
        return
    excess = {symbol: share for symbol, share in options.excess.items() if symbol in needed(target)}
    purity = _among(options.purity, reagents)
    route.sheet = weigh(target, reagents, options.grams, stock=stock, purity=purity, excess=excess, ratio=ratio)
    route.grams = route.sheet.grams
    route.notes = tuple(
        f"No excess of {symbol}: no reagent has to supply it." for symbol in options.excess if symbol not in excess
    )


def _among(values: Mapping[str, float], reagents: Sequence[Reagent]) -> dict[str, float]:
    return {spelling: value for spelling, value in values.items() if reagent(spelling) in reagents}
