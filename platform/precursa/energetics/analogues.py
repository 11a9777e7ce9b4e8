"""The compositions that differ from a formula only by elements that take one another's place."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice, product

from precursa.knowledge.files import texts

# Eu and Yb are in two families, as they can be trivalent or divalent.
_FAMILIES = [frozenset(cell.split()) for cell in texts("site_sharing_families.csv", "elements").values()]
_MOST_END_MEMBERS = 64  # a formula with many shared sites has thousands


@cache
def _like(element: str) -> frozenset[str]:
    """The elements of every family that this one is in."""
    return frozenset(other for family in _FAMILIES if element in family for other in family)


def end_members(amounts: Mapping[str, float]) -> Iterator[dict[str, float]]:
    """The compositions in which one element fills each site that like elements share.

    >>> list(end_members({"Ba": 1, "Ti": 2, "Sb": 1.5, "Bi": 0.5, "O": 1}))
    [{'Ti': 2, 'Sb': 2.0, 'Ba': 1, 'O': 1}, {'Ti': 2, 'Bi': 2.0, 'Ba': 1, 'O': 1}]
    """
    sites: list[list[str]] = []
    for element in sorted(amounts, key=lambda each: (-amounts[each], each)):
        shared = next((site for site in sites if element in _like(site[0])), None)
        if shared is None:
            sites.append([element])
        else:
            shared.append(element)
    totals = [sum(amounts[element] for element in site) for site in sites]
    for chosen in islice(product(*sites), _MOST_END_MEMBERS):
        yield dict(zip(chosen, totals, strict=True))


def with_one_element_exchanged(amounts: Mapping[str, float]) -> Iterator[dict[str, float]]:
    """Each composition with one element wholly replaced by a like one: Zr4Ir2O, among others, for Zr4Rh2O."""
    for old, amount in amounts.items():
        rest = {element: amounts[element] for element in amounts if element != old}
        for new in _like(old) - amounts.keys():
            yield rest | {new: amount}
