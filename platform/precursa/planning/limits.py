"""From the options as a user spells them to the limits of the search, and why those can leave nothing."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from precursa.chemistry.elements import INDEX
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.errors import InputError, naming
from precursa.model.search import MAX_REAGENTS
from precursa.planning.options import Options

MAX_STOCK = 10_000
_PURE_ELEMENT = re.compile(r"^elemental\s+|\s+metal$", re.IGNORECASE)


@dataclass(frozen=True)
class Limits:
    """What the user allows. A required reagent counts as stocked."""

    stock: frozenset[Reagent] | None = None
    exclude: frozenset[Reagent] = frozenset()
    exclude_elements: frozenset[str] = frozenset()
    require: frozenset[Reagent] = frozenset()
    failed: frozenset[frozenset[Reagent]] = frozenset()

    def permits(self, reagent: Reagent) -> bool:
        stocked = self.stock is None or reagent in self.stock or reagent in self.require
        return stocked and reagent not in self.exclude and self.exclude_elements.isdisjoint(reagent.amounts)


NO_LIMITS = Limits()


def read_limits(options: Options) -> Limits:
    for name, most in (("stock", MAX_STOCK), ("require", MAX_REAGENTS)):
        if len(getattr(options, name) or ()) > most:
            raise InputError(f"{name} may name at most {most:,} reagents")
    stock = options.bottles()
    excluded = [text.strip() for text in options.exclude]
    limits = Limits(
        stock=None if stock is None else stock.reagents,
        exclude=_reagents("exclude", (_PURE_ELEMENT.sub("", text) for text in excluded if text not in INDEX)),
        exclude_elements=frozenset(text for text in excluded if text in INDEX),
        require=_reagents("require", options.require),
        failed=frozenset(_reagents("failed", texts) for texts in options.failed),
    )
    for required in limits.require:
        if required in limits.exclude or not limits.exclude_elements.isdisjoint(required.amounts):
            raise InputError(f"{required.name} is both required and excluded")
    return limits


def why_no_route(missing: list[str], limits: Limits) -> str:
    """`missing` has the elements that no usable reagent supplies."""
    if limits == NO_LIMITS:
        cause = f"the model knows no source of {', '.join(missing)}" if missing else "no known set of reagents balances"
        return f"no feasible route: {cause}; name your own reagents as a stock"
    if not missing:
        required = " and ".join(sorted(required.name for required in limits.require))
        return f"no feasible route: no allowed set of reagents{f' with {required}' if required else ''} balances"
    where = "among the allowed reagents" if limits.stock is None else "in the stock"
    message = f"no feasible route: no source of {', '.join(missing)} {where}"
    for symbol in limits.exclude_elements.intersection(missing):
        return f"{message}; excluding {symbol} rules out all its compounds, 'elemental {symbol}' only the element"
    return message


def _reagents(option: str, texts: Iterable[str]) -> frozenset[Reagent]:
    with naming(option):
        return frozenset(map(reagent, texts))
