"""A recipe that is written as an equation: `SrCO3 + TiO2 -> SrTiO3 + CO2`."""

import re

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_target
from precursa.corpus.same_phase import differs_only_by_dopants, is_same_phase
from precursa.errors import InputError
from precursa.tables.table import Table

EQUATION_HEADINGS = ("reaction", "reactions", "rxn", "equation", "reaction string", "rxn string", "rxn str")
_LONGEST_EQUATION = 1000
_ARROW = re.compile(
    r"""\s--?[^->+]{1,30}--?>  # with the conditions written on it
    | <?[-–—=]{1,3}> | [→⟶⇒⇌➔] | ==
    | (?<![ (,][a-zδ][ ])(?<![ (,][a-zδ])(?<![<>])=(?!\s*[\d.]+\s*(?:[%,)]|$))  # but not that of (x = 0.1)
    """,
    re.VERBOSE,
)
# The + of `La2NiO4+δ` and of `Li1+xMn2O4` joins no terms.
_PLUS = re.compile(r"\s\+\s|\+(?=\s*(?:[\d./]+\s*)?[A-Z(\[])")
_COEFFICIENT = re.compile(
    r"""^(?:[\d.]+e-\d+ | [\d.½⅓⅔¼¾xyz/+-]+ | [\d.]*\([\d.xyz/+-]+\)(?:/\d+)?)
    (?:\s*[*×]\s* | \s+ | (?!.*·\d*(?!H2O)[A-Z]))  # the 3 of 3Al2O3·2SiO2 belongs to the formula
    (?=[A-Z(\[])""",
    re.VERBOSE,
)
_STATE = re.compile(r"\s*(?:\((?:s|l|g|aq)\)|[↑↓])$")


def equation_column(table: Table) -> int | None:
    """The first column in which most cells are equations."""
    for at in range(len(table.header)):
        cells = [row.cells[at] for row in table.sample if row.cells[at].strip()]
        if 2 * sum(_is_equation(cell) for cell in cells) > len(cells):
            return at
    return None


def reactants(text: str) -> list[str]:
    """The left side without its coefficients, or nothing if the text is no equation."""
    sides = _sides(text)
    return sides[0] if sides else []


def solid_product(text: str) -> str:
    """The first product that is not a gas."""
    sides = _sides(text)
    products = sides[1] if sides else []
    return next((each for each in products if not _is_gas(each)), "")


def gives_another_product(text: str, target: Formula) -> bool:
    """Whether the text is an equation in which the target is plainly not among the products."""
    sides = _sides(text)
    try:
        products = [parse_target(term) for term in sides[1]] if sides else []
    except InputError:
        return False
    return bool(products) and not any(
        is_same_phase(each, target) or differs_only_by_dopants(each, target) for each in products
    )


def _sides(text: str) -> list[list[str]]:
    sides = _ARROW.split(text) if len(text) <= _LONGEST_EQUATION and ";" not in text else []
    if len(sides) != 2 or not all(re.search("[A-Z]", side) for side in sides):
        return []
    return [[_STATE.sub("", _COEFFICIENT.sub("", term.strip())) for term in _PLUS.split(side)] for side in sides]


def _is_equation(text: str) -> bool:
    sides = _sides(text)
    return bool(sides) and all(any(map(_elements, side)) for side in sides)


def _is_gas(term: str) -> bool:
    elements = _elements(term)
    return bool(elements) and elements <= GAS_FORMING


def _elements(term: str) -> set[str]:
    try:
        return set(parse_target(term).amounts)
    except InputError:
        return set()
