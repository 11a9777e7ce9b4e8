"""Why a target has no route: which bottles are of no use and why, and what to buy."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import is_feasible, needed, why_unusable
from precursa.chemistry.reagents.identity import Reagent
from precursa.planning.limits import NO_LIMITS, Limits
from precursa.procedure.check import can_be_offered, first_danger
from precursa.procedure.profile.route import Profile

_WET = "is there only with water that cannot be dried off, and this target allows none"
_BOTTLES_NAMED = 3
_PURCHASES_TRIED = 12
_SETS_TRIED = 6  # with each purchase


def why_no_route(target: Formula, usable: Sequence[Reagent], limits: Limits) -> str:
    """`usable` has the reagents that a route to this target could hold, stocked or not, the commonest first."""
    wet = limits.too_wet_for(target)
    at_hand = [one for one in usable if limits.permits(one) and one not in wet]
    supplied = {element for one in at_hand for element in one.elements}
    missing = [element for element in target.amounts if element in needed(target) and element not in supplied]
    if limits.on_reagents == NO_LIMITS and not limits.failed_for(target):
        advice = "name your own reagents as a stock"
        if missing:
            return f"no feasible route: the model knows no source of {', '.join(missing)}; {advice}"
        cause = _why_none_works(target, at_hand, limits) or f"no known set of reagents balances; {advice}"
        return f"no feasible route: {cause}"
    if missing:
        causes = _why_unsourced(target, missing, limits)
    else:
        causes = _why_no_set(target, at_hand, limits)
    return "no feasible route: " + "; ".join([*causes, *_purchase(target, usable, at_hand, missing, limits)])


def _why_unsourced(target: Formula, missing: list[str], limits: Limits) -> Iterator[str]:
    where = "among the allowed reagents" if limits.stock is None else "in the stock"
    yield f"no source of {', '.join(missing)} {where}"
    for symbol in sorted(limits.exclude_elements.intersection(missing)):
        yield f"excluding {symbol} rules out all its compounds, 'elemental {symbol}' only the element"
    lacking = set(missing) - GAS_FORMING or set(missing)
    bottles = [one for one in limits.stock or () if not lacking.isdisjoint(one.elements)]
    bottles.sort(key=lambda one: (len(one.elements - GAS_FORMING - target.amounts.keys()), one.name))
    for one in bottles[:_BOTTLES_NAMED]:
        if cause := why_unusable(target, one):
            yield cause
        elif limits.excludes(one):
            yield f"{one.name} is excluded"
        else:
            yield f"{one.name} {_WET}"


def _why_no_set(target: Formula, at_hand: list[Reagent], limits: Limits) -> Iterator[str]:
    required = sorted(limits.require, key=str)
    if causes := [cause for one in required if (cause := why_unusable(target, one))]:
        yield from causes
    elif wet := sorted(limits.require & limits.too_wet_for(target), key=str):
        yield f"{wet[0]} {_WET}"
    elif cause := _why_none_works(target, at_hand, limits):
        yield cause
    elif limits.failed_for(target):
        yield "every allowed set that can work has failed"
    elif required:
        yield f"no allowed set of reagents with {' and '.join(map(str, required))} balances"
    else:
        yield "no allowed set of reagents balances"


def _why_none_works(target: Formula, at_hand: list[Reagent], limits: Limits) -> str | None:
    """What is wrong with the commonest set that balances."""
    for reagents in islice(_sets_with(target, set(limits.require), at_hand), _SETS_TRIED):
        listed = sorted(reagents, key=str)
        if is_feasible(target, listed):
            danger = first_danger(Profile(target, listed))
            return f"with {' + '.join(map(str, listed))}, {danger.reason}" if danger else None
    return None


def _purchase(
    target: Formula, usable: Sequence[Reagent], at_hand: list[Reagent], missing: list[str], limits: Limits
) -> list[str]:
    """The commonest reagent that makes a workable set with those at hand; or one for each element that lacks any."""
    wet = limits.too_wet_for(target)
    for_sale = [one for one in usable if (one in wet or not limits.stocks(one)) and not limits.excludes(one)]
    if not for_sale:
        return []
    # A simple reagent brings one element that stays, so one for each element is a set that balances.
    simple = sorted(for_sale, key=lambda one: (one not in wet, len(one.elements - GAS_FORMING) > 1))
    sources = [[one for one in simple if element in one.elements][:3] for element in missing]
    baskets: list[tuple[Reagent, ...]] = [(one,) for one in simple if one.elements.issuperset(missing)]
    baskets = baskets[:_PURCHASES_TRIED]
    if len(missing) > 1:
        baskets += islice(product(*sources), _PURCHASES_TRIED)
    for basket in baskets:
        for reagents in islice(_sets_with(target, {*basket, *limits.require}, at_hand), _SETS_TRIED):
            if reagents not in limits.failed and can_be_offered(target, tuple(reagents)):
                names = dict.fromkeys(f"anhydrous {one}" if one in wet else one.name for one in basket)
                return [f"buying {' and '.join(names)} would open a route"]
    return []


def _sets_with(target: Formula, given: set[Reagent], at_hand: list[Reagent]) -> Iterator[frozenset[Reagent]]:
    """`given` with a source at hand for each other element, and also beside a source of its own element."""
    wanted = sorted(needed(target))
    sources = {element: [one for one in at_hand if element in one.elements][:2] for element in wanted}
    lacking = [sources[element] for element in wanted if not any(element in one.elements for one in given)]
    every = [reagents for reagents in sources.values() if reagents]
    for for_the_others, for_all in zip(product(*lacking), product(*every), strict=False):
        completed, with_second_sources = frozenset(given.union(for_the_others)), frozenset(given.union(for_all))
        yield completed
        if with_second_sources != completed:
            yield with_second_sources
