"""Balancing by inspection, which settles most sets without any equations. It never disagrees with `solve`.

Ranking asks this of every set that it considers, so the loops are kept tight.
"""

from collections.abc import Sequence
from math import inf

from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.equations import GASEOUS, ROUNDING, SPARE_ANION
from precursa.chemistry.reagents.identity import Reagent

# Reagents that balance give from 1 - ROUNDING to 1 + SPARE_ANION of each element. So the shares of two elements differ
# by no more than this factor, with a little added for the error of floats.
_WIDEST_RATIO = (1 + max(SPARE_ANION, ROUNDING)) / (1 - ROUNDING) + 1e-6
_NEARLY_ALL = 0.99  # of an element; what is left for its other source may be too little to count
_EXACT = 1e-9


def balances_by_inspection(target: Formula, wanted: frozenset[str], reagents: Sequence[Reagent]) -> bool | None:
    """Whether the set balances, or None if it takes equations to tell. `wanted` are the anhydrous target's elements.

    In BaCO3 + TiO2, each reagent brings one element that stays, and the rest burns off. A compound source, such as
    LiH2PO4, brings several.
    """
    if "C" in wanted or "H" in wanted:
        return None
    staying = wanted - GASEOUS
    from_simple_sources: set[str] = set()
    compound_sources = []
    for one in reagents:
        elements = one.elements
        if elements == wanted or not one.target_must_hold <= wanted or wanted.isdisjoint(one.target_must_hold_one_of):
            return None
        brought = elements & staying
        if len(brought) == 1:
            from_simple_sources |= elements
        elif brought and not target.unknown:
            compound_sources.append((one, brought))
        else:
            return None

    supplied = from_simple_sources
    for one, _ in compound_sources:
        supplied = supplied | one.elements
    if not supplied or not staying <= supplied:
        return None
    if "O" not in wanted and ("O" in supplied or "C" in supplied):
        nothing_takes_oxygen = "C" not in supplied and "H" not in supplied and "N" not in wanted
        return False if nothing_takes_oxygen else None
    if not compound_sources:
        return True
    return _compound_sources_fit(target, compound_sources, from_simple_sources)


def _compound_sources_fit(
    target: Formula, sources: list[tuple[Reagent, frozenset[str]]], from_simple_sources: set[str]
) -> bool | None:
    """An element that only one compound source brings fixes its amount. That must leave room for each other source."""
    amounts = target.amounts
    shares: dict[str, float] = {}  # of each element, from all the compound sources
    for one, brought in sources:
        only_from_it = brought - from_simple_sources
        for other, brought_by_other in sources:
            if other is not one:
                only_from_it -= brought_by_other
        if not only_from_it:
            return True if len(sources) == 1 else None
        moles, counts = inf, one.amounts
        for element in only_from_it:
            if amounts[element] < moles * counts[element]:
                moles = amounts[element] / counts[element]
        for element in brought:
            shares[element] = shares.get(element, 0.0) + moles * counts[element] / amounts[element]

    verdict: bool | None = True
    for element, share in shares.items():
        if share > _WIDEST_RATIO:
            return False
        if element in from_simple_sources:
            if share >= _NEARLY_ALL:
                verdict = None
        elif share * _WIDEST_RATIO < 1:
            return False
        elif abs(share - 1) > _EXACT:
            verdict = None
    return verdict


def moles_by_inspection(target: Formula, reagents: Sequence[Reagent]) -> dict[Reagent, float] | None:
    """The moles of a set such as BaCO3 + TiO2, in which each reagent is the one source of one element that stays.

    None for any other set. `target` is anhydrous.
    """
    wanted = frozenset(target.amounts)
    staying = wanted - GASEOUS
    if len(staying) != len(reagents) or target.unknown:
        return None
    moles = {}
    for one in reagents:
        brought = one.elements & staying
        if len(brought) != 1:
            return None
        [element] = brought
        moles[one] = target.amounts[element] / one.amounts[element]
    return moles if balances_by_inspection(target, wanted, reagents) else None
