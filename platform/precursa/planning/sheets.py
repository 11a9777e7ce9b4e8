"""From the options that bear on masses to a weighing sheet. This needs no model."""

from collections.abc import Sequence

from precursa.chemistry.elements import INDEX
from precursa.chemistry.reagent import reagent
from precursa.chemistry.stock import Bottle, Stock
from precursa.chemistry.weighing import WeighingSheet, weigh
from precursa.errors import InputError
from precursa.planning.options import WeighOptions


def weighing_sheet(target: str, precursors: Sequence[str], options: WeighOptions) -> WeighingSheet:
    """For a set that the user picks."""
    if options.grams is None:
        raise InputError("grams is needed: the mass of target to make")
    return weigh(
        target,
        precursors,
        options.grams,
        stock=shelf(options),
        purity=options.purity,
        excess=options.excess,
        ratio=options.ratio,
    )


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
