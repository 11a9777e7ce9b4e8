"""A composition, with what was assumed in reading it."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from precursa.chemistry.acronyms import is_acronym
from precursa.chemistry.elements import INDEX
from precursa.chemistry.wording import hydrate_formula
from precursa.errors import InputError

# These conventions make the inputs of stored models, so they are not in the tables that a chemist corrects.
# What stands in for an amount that was not given, per atom of the rest of the formula.
TRACE_PER_ATOM = 0.01
OXYGEN_PER_ATOM = 1.5
# What stands in for the x of xH2O.
NOMINAL_WATER = 1.0
# Sums of decimals leave dust of about 1e-16; no real amount is this small.
NEGLIGIBLE = 1e-11
_ANIONS = frozenset({"O", "N", "F", "Cl", "Br", "I", "S", "Se"})
_MISREAD = re.compile(r"\d(?:H2O|NH3)(?![\d.])|IV|.Ac")


@dataclass(frozen=True, slots=True)
class Formula:
    text: str  # as typed
    amounts: dict[str, float]  # as written, hydrate water included; all positive
    unknown: frozenset[str] = frozenset()  # elements whose amount is only nominal, so that no mass follows
    water: float | None = 0.0  # moles of hydrate water; None for xH2O, which also makes H unknown
    notes: tuple[str, ...] = ()  # assumptions and warnings for the user
    charges: dict[str, int] = field(default_factory=dict)  # where stated: Eu2+, Eu²⁺ or Eu(II)
    as_typed: str = field(default="", compare=False)  # the anhydrous part, if tidy or with groups: Na3V2(PO4)3

    def __hash__(self) -> int:
        return hash(self.text)

    @classmethod
    def of(cls, amounts: Mapping[str, float], unknown: frozenset[str] = frozenset()) -> "Formula":
        """Build a formula from numbers. An unknown element keeps its amount if it has one, else gets a nominal one."""
        for element in (*amounts, *sorted(unknown)):
            if element not in INDEX:
                raise InputError(f"{element!r} is not an element")
            if not -NEGLIGIBLE < amounts.get(element, 0.0) < float("inf"):
                raise InputError(f"the amount of {element} would be {amounts[element]:g}")
        filled = with_nominal(amounts, unknown)
        return cls(_spell(filled, unknown), filled, frozenset(unknown))

    @property
    def reading(self) -> str:
        """How the text was read, as a plain formula that parses back to the same amounts and unknowns."""
        dry = self.anhydrous()
        if dry is self:
            return self.as_typed or _spell(self.amounts, self.unknown)
        water = hydrate_formula("", "x" if self.water is None else _number(self.water))
        if self.as_typed:
            return self.as_typed + water
        return _spell(dry.amounts, dry.unknown, water)

    @property
    def key(self) -> str:
        """Element fractions to four significant digits, so the same in any order and at any scale."""
        total = sum(self.amounts.values())
        words = []
        for element, amount in sorted(self.amounts.items()):
            mark = "~" if element in self.unknown else ""
            # The first rounding keeps a tie such as 0.015625 from falling either way on the last bit.
            words.append(f"{element}{mark}{round(amount / total, 13):.4g}")
        return " ".join(words)

    def anhydrous(self) -> "Formula":
        """The formula without its hydrate water. Water itself stays as it is."""
        if self.water == 0:
            return self
        water = NOMINAL_WATER if self.water is None else self.water
        lost = {"H": 2 * water, "O": water}
        left = {element: round(amount - lost.get(element, 0), 12) for element, amount in self.amounts.items()}
        left = {element: amount for element, amount in left.items() if amount > NEGLIGIBLE}
        if not left:
            return self
        unknown = self.unknown.intersection(left)
        if self.water is None:
            unknown -= {"H"}
        return Formula(_spell(left, unknown), left, unknown, charges=self.charges, as_typed=self.as_typed)


def atoms_of(molecule: str) -> Counter[str]:
    """The atoms of a formula with no brackets and whole counts, such as CH3COO, without the parser."""
    atoms: Counter[str] = Counter()
    for element, count in re.findall(r"([A-Z][a-z]?)(\d*)", molecule):
        atoms[element] += int(count or 1)
    return +atoms  # without any whose count is zero


def marker_element(amounts: Mapping[str, float]) -> str:
    """An element by which to compare two forms of a compound: if it can be, one that water does not bring."""
    return min(amounts, key=lambda element: element in ("H", "O"))


def with_nominal(amounts: Mapping[str, float], unknown: frozenset[str]) -> dict[str, float]:
    """The positive amounts, and a nominal one for each unknown element that has none: a trace, or an oxide's oxygen."""
    filled = {element: float(amount) for element, amount in amounts.items() if amount > NEGLIGIBLE}
    if not filled:
        raise InputError("all amounts are zero")
    if "O" in unknown and filled.keys().isdisjoint(_ANIONS):
        filled["O"] = round(OXYGEN_PER_ATOM * sum(filled.values()), 12)
    trace = round(TRACE_PER_ATOM * sum(filled.values()), 12)
    return filled | {element: trace for element in sorted(unknown) if element not in filled}


def _spell(amounts: Mapping[str, float], unknown: frozenset[str], hydrate: str = "") -> str:
    """The amounts as a formula: `Y2O3:Eu` for a trace of unknown amount, and `Fe~1O` for any other nominal amount."""
    dopants = _nominal_traces(amounts, unknown) if unknown else []
    terms, terms_with_ones = [], []
    for element in _in_written_order([element for element in amounts if element not in dopants]):
        count = _number(amounts[element])
        if element in unknown:
            count = "~" + count
        terms_with_ones.append(element + count)
        terms.append(element if count == "1" else element + count)
    host = "".join(terms)
    # Without their ones, Y1B1C1O1 would read as an acronym and Ca1.5H2O1 as a hydrate.
    if is_acronym(host) or _MISREAD.search(host):
        host = "".join(terms_with_ones)
        if is_acronym(host):  # P25 is a titania
            host += ".0"
    if dopants:
        return f"{host}{hydrate}:{','.join(dopants)}"
    return host + hydrate


def _nominal_traces(amounts: Mapping[str, float], unknown: frozenset[str]) -> list[str]:
    """The unknown elements whose amount is the trace that `with_nominal` gives."""
    least = min(amounts[element] for element in unknown)
    traces = [element for element in amounts if element in unknown and amounts[element] == least]
    rest = sum(amount for element, amount in amounts.items() if element not in traces)
    return traces if abs(least - TRACE_PER_ATOM * rest) < NEGLIGIBLE else []


def _in_written_order(elements: list[str]) -> list[str]:
    """The elements with only other anions and hydrogen after oxygen: Al6Si2O13, not Al6O13Si2."""
    if "O" not in elements:
        return elements
    last = [element for element in elements[elements.index("O") :] if element in _ANIONS or element == "H"]
    return [element for element in elements if element not in last] + last


@lru_cache(maxsize=4096)
def _number(amount: float) -> str:
    """An amount as a short decimal, or else as a simple fraction such as 1/3 if it is one."""
    decimal = f"{amount:.12f}".rstrip("0").rstrip(".")
    if len(decimal.partition(".")[2]) <= 7:
        return decimal
    for denominator in range(3, 25):
        if amount > 0.01 and abs(amount * denominator - round(amount * denominator)) < 1e-9:
            return f"{round(amount * denominator)}/{denominator}"
    return decimal if amount < 1e-3 else f"{amount:.7f}".rstrip("0").rstrip(".")
