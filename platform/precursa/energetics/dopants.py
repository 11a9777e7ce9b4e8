"""Tells a formula's host from its dopants of unknown amount."""

import re

from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import host_text
from precursa.chemistry.parser.patterns import ELEMENT

_SYMBOL = re.compile(ELEMENT)


def amounts_of_host(formula: Formula) -> dict[str, float]:
    """The amounts without the dopants of unknown amount. The Eu of Y2O3:Eu goes, and the Zr of Pb(Zr,Ti)O3 stays."""
    if not formula.unknown:
        return formula.amounts
    dopants = formula.unknown - elements_in(host_text(formula.text))
    return {element: amount for element, amount in formula.amounts.items() if element not in dopants}


def elements_in(text: str) -> set[str]:
    """The symbols of elements in the text of a formula."""
    return set(_SYMBOL.findall(text))
