"""One bottle of each reagent for a whole series, where the shelf has one that is large enough."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar

from precursa.chemistry.elements import molar_mass_g_mol
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.identity import Reagent
from precursa.errors import InputError
from precursa.knowledge.thresholds import threshold
from precursa.planning.options import WeighOptions

_Options = TypeVar("_Options", bound=WeighOptions)

_AUTO_EXCESS = threshold("series_excess_allowance")


def with_series_stock(options: _Options, members: Sequence[str]) -> _Options:
    """The options with the stock reordered, so that a bottle that holds enough for all the members is used first."""
    if options.grams is None or options.stock is None:
        return options
    try:
        stock = options.bottles()
    except InputError:
        return options  # each member's answer names the cause
    if stock is None or not stock.duplicated:
        return options
    moles = dict.fromkeys(stock.duplicated, 0.0)
    for member in members:
        with suppress(InputError):
            target = parse_target(member)
            target_moles = options.grams / molar_mass_g_mol(target.amounts)
            for one in moles:
                moles[one] += target_moles * _most_moles(one, target, options)
    stock = stock.for_moles(moles)
    bottles = []
    for one in dict.fromkeys(bottle.reagent for bottle in stock.bottles):
        bottles += stock.bottles_of(one)
    return options.model_copy(update={"stock": tuple(bottles)})


def _most_moles(one: Reagent, target: Formula, options: WeighOptions) -> float:
    """The moles of a reagent in one mole of a target, if it is the only source of what it brings."""
    limits = []
    for element in one.target_must_hold or one.target_must_hold_one_of & target.amounts.keys():
        excess = options.excess.get(element, _AUTO_EXCESS if options.auto_excess else 0.0)
        limits.append(target.amounts.get(element, 0.0) * (1 + excess) / one.amounts[element])
    return min(limits, default=0.0)
