"""Why a target has no route: which bottles are of no use and why, and what to buy."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from precursa.chemistry.elements import VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import is_feasible, needed, why_unusable
from precursa.chemistry.reagents.identity import Reagent
from precursa.planning.limits import NO_LIMITS, Limits

_BOTTLES_NAMED = 3
_PURCHASES_TRIED = 12
_SETS_TRIED = 6  # with each purchase


def why_no_route(target: Formula, usable: Sequence[Reagent], limits: Limits) -> str:
    """`usable` has the reagents that a route to this target could hold, stocked or not, the commonest first."""
    at_hand = [one for one in usable if limits.permits(one)]
    supplied = {element for one in at_hand for element in one.elements}
    missing = [element for element in target.amounts if element in needed(target) and element not in supplied]
    if limits.on_reagents == NO_LIMITS and not limits.failed_for(target):
        cause = f"the model knows no source of {', '.join(missing)}" if missing else "no known set of reagents balances"
        return f"no feasible route: {cause}; name your own reagents as a stock"
    causes = _why_unsourced(target, missing, limits) if missing else _why_no_set(target, limits)
    return "no feasible route: " + "; ".join([*causes, *_purchase(target, usable, at_hand, missing, limits)])


def _why_unsourced(target: Formula, missing: list[str], limits: Limits) -> Iterator[str]:
    where = "among the allowed reagents" if limits.stock is None else "in the stock"
    yield f"no source of {', '.join(missing)} {where}"
    for symbol in sorted(limits.exclude_elements.intersection(missing)):
        yield f"excluding {symbol} rules out all its compounds, 'elemental {symbol}' only the element"
    lacking = set(missing) - VOLATILE or set(missing)
    bottles = [one for one in limits.stock or () if not lacking.isdisjoint(one.elements)]
    bottles.sort(key=lambda one: (len(one.elements - VOLATILE - target.amounts.keys()), one.name))
    for one in bottles[:_BOTTLES_NAMED]:
        yield why_unusable(target, one) or f"{one.name} is excluded"


def _why_no_set(target: Formula, limits: Limits) -> Iterator[str]:
    required = sorted(limits.require, key=str)
    if causes := [cause for one in required if (cause := why_unusable(target, one))]:
        yield from causes
    elif limits.failed_for(target):
        yield "every allowed set that can work has failed"
    else:
        yield f"no allowed set of reagents{' with ' * bool(required)}{' and '.join(map(str, required))} balances"


def _purchase(
    target: Formula, usable: Sequence[Reagent], at_hand: list[Reagent], missing: list[str], limits: Limits
) -> list[str]:
    """The commonest reagent that makes a workable set with those at hand; or one for each element that lacks any."""
    for_sale = [one for one in usable if not limits.stocks(one) and not limits.excludes(one)]
    if not for_sale:
        return []
    # A simple reagent brings one element that stays, so one for each element is a set that balances.
    simple = sorted(for_sale, key=lambda one: len(one.elements - VOLATILE) > 1)
    sources = [[one for one in simple if element in one.elements][:3] for element in missing]
    baskets = [(one,) for one in simple if one.elements.issuperset(missing)][:_PURCHASES_TRIED]
    for basket in baskets + (list(islice(product(*sources), _PURCHASES_TRIED)) if len(missing) > 1 else []):
        for reagents in islice(_sets_with(target, {*basket, *limits.require}, at_hand), _SETS_TRIED):
            if reagents not in limits.failed and is_feasible(target, tuple(reagents)):
                return [f"buying {' and '.join(dict.fromkeys(map(str, basket)))} would open a route"]
    return []


def _sets_with(target: Formula, given: set[Reagent], at_hand: list[Reagent]) -> Iterator[frozenset[Reagent]]:
    """`given` with a source at hand for each other element, and also beside a source of its own element."""
    wanted = sorted(needed(target))
    sources = {element: [one for one in at_hand if element in one.elements][:2] for element in wanted}
    lacking = [sources[element] for element in wanted if not any(element in one.elements for one in given)]
    for choices in zip(product(*lacking), product(*filter(None, sources.values())), strict=False):
        yield from dict.fromkeys(frozenset(given.union(chosen)) for chosen in choices)
