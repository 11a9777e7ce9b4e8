"""A composition, with what was assumed in reading it."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from precursa.chemistry.acronyms import is_acronym
from precursa.chemistry.elements import INDEX
from precursa.errors import InputError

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
        count = "x" if self.water is None else "" if self.water == 1 else _number(self.water)
        water = f"·{count}H2O"
        return self.as_typed + water if self.as_typed else _spell(dry.amounts, dry.unknown, water)

    @property
    def key(self) -> str:
        """Element fractions to four significant digits, so the same in any order and at any scale."""
        total = sum(self.amounts.values())
        return " ".join(
            # The first rounding keeps a tie such as 0.015625 from falling either way on the last bit.
            f"{element}{'~' * (element in self.unknown)}{round(amount / total, 13):.4g}"
            for element, amount in sorted(self.amounts.items())
        )

    def anhydrous(self) -> "Formula":
        if self.water == 0:
            return self
        water = NOMINAL_WATER if self.water is None else self.water
        lost = {"H": 2 * water, "O": water}
        left = {element: round(amount - lost.get(element, 0), 12) for element, amount in self.amounts.items()}
        left = {element: amount for element, amount in left.items() if amount > NEGLIGIBLE}
        if not left:
            return self
        unknown = self.unknown.intersection(left) - ({"H"} if self.water is None else set())
        return Formula(_spell(left, unknown), left, unknown, charges=self.charges, as_typed=self.as_typed)


def atoms_of(molecule: str) -> Counter[str]:
    """For the names in our own tables, such as CH3COO, which have no brackets and whole counts."""
    return Counter(each for each, count in re.findall(r"([A-Z][a-z]?)(\d*)", molecule) for _ in range(int(count or 1)))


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
    """`Y2O3:Eu` for a trace of unknown amount, `Fe~1O` for any other nominal amount."""
    host = dict(amounts)
    dopants = []
    if unknown:
        least = min(amounts[element] for element in unknown)
        traces = [element for element in amounts if element in unknown and amounts[element] == least]
        rest = sum(amount for element, amount in amounts.items() if element not in traces)
        if abs(least - TRACE_PER_ATOM * rest) < NEGLIGIBLE:
            dopants = traces
            host = {element: amount for element, amount in amounts.items() if element not in traces}
    # Al6Si2O13, not Al6O13Si2: only other anions may follow oxygen.
    order = list(host)
    if "O" in host:
        late = [element for element in order[order.index("O") :] if element in _ANIONS or element == "H"]
        order = [element for element in order if element not in late] + late
    counts = [element + "~" * (element in unknown) + _number(host[element]) for element in order]
    body = "".join([count[:-1] if count[-1] == "1" and count[-2].isalpha() else count for count in counts])
    # Without their ones, Y1B1C1O1 would read as an acronym and Ca1.5H2O1 as a hydrate.
    if is_acronym(body) or _MISREAD.search(body):
        body = "".join(counts) + ".0" * is_acronym("".join(counts))  # P25 is a titania
    return body + hydrate + (":" + ",".join(dopants) if dopants else "")


@lru_cache(maxsize=4096)
def _number(amount: float) -> str:
    decimal = f"{amount:.12f}".rstrip("0").rstrip(".")
    if len(decimal.partition(".")[2]) <= 7:
        return decimal
    for denominator in range(3, 25):
        if amount > 0.01 and abs(amount * denominator - round(amount * denominator)) < 1e-9:
            return f"{round(amount * denominator)}/{denominator}"
    return decimal if amount < 1e-3 else f"{amount:.7f}".rstrip("0").rstrip(".")
