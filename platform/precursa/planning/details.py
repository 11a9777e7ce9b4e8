"""What turns a ranked set into something to act on: reaction, masses, firing, energetics, precedents, cautions."""

from collections.abc import Mapping, Sequence

from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.balancing import balance_moles
from precursa.chemistry.reactions.feasibility import needed
from precursa.chemistry.reactions.weighing import weigh
from precursa.chemistry.reagents.bottles import Stock
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.energetics.impurities import likely_impurities
from precursa.errors import InputError
from precursa.model.conditions import ConditionsModel
from precursa.planning.firing import plan_firing
from precursa.planning.options import WeighOptions
from precursa.planning.precedents import Precedents
from precursa.planning.results import Energetics, Route
from precursa.planning.sheets import with_bystanders
from precursa.procedure.hazards import cautions


def fill_details(
    routes: Sequence[tuple[Formula, Route]],
    batches: Sequence[WeighOptions],
    conditions: ConditionsModel | None,
    precedents: Precedents | None,
) -> None:
    """`batches` has the options of each route, which all have the same stock."""
    stock = batches[0].bottles() if batches else None
    for (target, route), options in zip(routes, batches, strict=True):
        route.reagents = tuple(sorted(route.reagents, key=str))
        try:
            _fill_amounts(target, route, options, stock)
        except InputError as error:
            route.notes = (f"No masses: {error}.",)
    firings = plan_firing(conditions, [(target, route.reagents, route.reaction) for target, route in routes])
    for (target, route), firing, options in zip(routes, firings, batches, strict=True):
        route.temperature = firing
        route.energetics = Energetics(likely_impurities(target, in_air=is_open_to_air(route)))
        route.cautions = cautions(target, route.reagents, route.reaction)
        if options.additives:
            route.cautions = with_bystanders(
                route.cautions, target, route.reagents, list(map(reagent, options.additives))
            )
        if precedents is not None:
            route.precedents = precedents.nearest(target, route.reagents)


def is_open_to_air(route: Route) -> bool:
    return route.temperature is not None and route.temperature.atmosphere in ("air", "oxygen")


def _fill_amounts(target: Formula, route: Route, options: WeighOptions, stock: Stock | None) -> None:
    if target.unknown:
        raise InputError(f"the amount of {', '.join(sorted(target.unknown))} is not given")
    shares = _among(options.ratio, route.reagents)
    balance = balance_moles(target, route.reagents, shares if len(shares) > 1 else None)  # one is for another route
    route.reaction = balance.reaction()
    if options.grams is None:
        return
    excess = {symbol: share for symbol, share in options.excess.items() if symbol in needed(target)}
    purity = _among(options.purity, [*route.reagents, *map(reagent, options.additives)])
    route.sheet = weigh(
        balance,
        options.grams,
        required=options.required(),
        stock=stock,
        purity=purity,
        excess=excess,
        additives=options.additives,
    )
    route.notes = tuple(
        f"No excess of {symbol}: no reagent has to supply it." for symbol in options.excess if symbol not in excess
    )


def _among(values: Mapping[str, float], reagents: Sequence[Reagent]) -> dict[str, float]:
    return {spelling: value for spelling, value in values.items() if reagent(spelling) in reagents}
