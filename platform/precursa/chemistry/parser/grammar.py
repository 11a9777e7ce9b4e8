"""The grammar of a punctuated formula, and the amounts that it stands for."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedInput

from precursa.chemistry.formula import NEGLIGIBLE, NOMINAL_WATER
from precursa.chemistry.parser.mistakes import ELEMENT
from precursa.chemistry.parser.signs import ARITHMETIC
from precursa.errors import InputError

_GRAMMAR = rf"""
    mixture: term (JOIN term)*
    term:    [product] [PERCENT] unit+
    unit:    (ELEMENT | VACANCY | site) [ABOUT] [sum]
    site:    "(" mixture ("," mixture)* ")"
    sum:     product (SIGN product)*
    product: (NUMBER | factor) (factor | OVER (NUMBER | factor))*
    ?factor: VARIABLE | _OPEN sum ")"

    ELEMENT:  /{ELEMENT}/
    VACANCY:  "□"
    JOIN:     "·" | "|" | "@"
    PERCENT:  "%m" | "%w"
    ABOUT:    "~"
    SIGN:     "+" | "-" | "±"
    OVER:     "/"
    NUMBER:   /[0-9]*\.?[0-9]+/
    VARIABLE: /[a-zα-ω]/
    _OPEN.2:  /(?={ARITHMETIC})\(/
"""
_NO_RATIO = "the mole ratio of the components is not given"
_PERCENTAGE = "a percentage names neither a basis nor a site"

Node = Tree[Token]
Amounts = dict[str, float]


class _Term(NamedTuple):
    amounts: Amounts
    share: float | None
    percent: str | None
    join: str  # what stands before it


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="mixture", parser="lalr")


def parse(text: str) -> Node:
    try:
        return _parser().parse(text)
    except UnexpectedInput as error:
        ended = getattr(getattr(error, "token", None), "type", "") == "$END"
        if ended:
            raise InputError("it ends where an element or an amount should follow") from error
        start = error.pos_in_stream or 0
        read, rest = text[:start].replace("|", "-"), text[start:].replace("|", "-")
        raise InputError(f"{rest[:12]!r} cannot {f'follow {read[-20:]!r}' if read else 'start a formula'}") from error


def variables_in(node: Node) -> set[str]:
    return {str(token) for token in node.scan_values(lambda value: getattr(value, "type", "") == "VARIABLE")}


@dataclass
class Evaluation:
    """One pass over a formula's trees, with a value for every variable."""

    values: Mapping[str, float]
    free: frozenset[str]  # the variables whose values are only trials
    amounts: Amounts = field(default_factory=lambda: defaultdict(float))
    unknown: set[str] = field(default_factory=set)
    water: float | None = 0.0
    dopants: list[Amounts] = field(default_factory=list)  # those whose amounts are given, which `amounts` includes
    gaps: list[str] = field(default_factory=list)  # why an amount is unknown
    notes: list[str] = field(default_factory=list)

    def add_host(self, mixture: Node) -> None:
        children: list[Any] = mixture.children
        solid = children[:1]
        for join, node in zip(children[1::2], children[2::2], strict=True):
            term = self._term(node, join)
            if term.amounts != {"H": 2, "O": 1} or term.percent:
                solid += [join, node]
            elif self.water is None or variables_in(node) & self.free:
                self.water = None
            else:
                self.water += 1 if term.share is None else term.share
        _add(self.amounts, self._mixture(solid), 1)
        if water := NOMINAL_WATER if self.water is None else self.water:
            _add(self.amounts, {"H": 2, "O": 1}, water)
        if self.water is None:
            self._gap({"H"}, "the water content is not given")
        if len(children) == 1 and children[0].children[0]:
            self.notes.append("The leading number is read as multiplying the whole formula.")

    def add_dopant(self, mixture: Node, percent: bool) -> None:
        nodes: list[Any] = mixture.children
        for node in nodes[::2]:
            term = self._term(node, "")
            counted = all(unit.children[2] for unit in node.children[2:])
            amount = (1 if term.share is None else term.share) * (sum(term.amounts.values()) if counted else 1)
            if term.share is None and not counted and not percent:
                self._add_unknown(self.amounts, term.amounts, "the amount of the dopant is not given")
            elif percent or amount >= 1:  # NaYF4:20Yb is a percentage too
                self._add_unknown(self.amounts, term.amounts, _PERCENTAGE)
            else:
                self.dopants.append(defaultdict(float))
                for total in (self.amounts, self.dopants[-1]):
                    _add(total, term.amounts, 1 if term.share is None else term.share)

    def _mixture(self, children: list[Any]) -> Amounts:
        terms = [self._term(node, join) for join, node in zip(["", *children[1::2]], children[::2], strict=True)]
        total: Amounts = defaultdict(float)
        if len(terms) > 1 and all(term.percent == "%m" for term in terms):
            terms = [term._replace(share=(term.share or 0) / 100, percent=None) for term in terms]
        *before, last = terms
        if before and all(_is_percent_before(term, last) for term in before):
            terms = [last._replace(join=""), *(term._replace(join=last.join) for term in before)]
        first, *others = terms
        loose = any(term.join != "·" for term in others)
        if first.percent or (loose and all(term.share is None for term in terms)):
            if not others:
                raise InputError("a percentage needs a host, as in Y2O3:5%Eu")
            # LiFePO4/C is a coating, not equal parts.
            minor = [term for term in others if len(term.amounts) == 1 < len(first.amounts)]
            for term in terms:
                if term in minor:
                    self._add_unknown(total, term.amounts, _NO_RATIO)
                else:
                    _add(total, term.amounts, 1)
            if len(minor) < len(others):
                self._gap(set(total), _NO_RATIO)
            return total
        for term in terms:
            if term.join == "@" and term.share is None:
                self._add_unknown(total, term.amounts, _NO_RATIO)
            elif term.percent or (self.water == 0 and _implies_percent(first, term)):
                self._add_unknown(total, term.amounts, _PERCENTAGE)
            else:
                _add(total, term.amounts, 1 if term.share is None else term.share)
        if loose and not self.gaps and any(term.share is None for term in terms):
            self.notes.append("A component with no number before it is counted once, not as the remainder.")
        return total

    def _term(self, node: Any, join: str) -> _Term:
        share, percent, *units = node.children
        amounts: Amounts = defaultdict(float)
        for unit in units:
            what, about, count = unit.children
            inside = self._site(what) if isinstance(what, Tree) else {} if what == "□" else {str(what): 1.0}
            _add(amounts, inside, self._amount(count, "".join(inside) or "vacancies") if count else 1)
            if about:
                self._gap(set(inside), "an amount is only approximate")
        return _Term(amounts, self._amount(share, "a component") if share else None, percent, join)

    def _site(self, node: Any) -> Amounts:
        """What is in brackets. (Ba,Sr) share a site in a ratio that is not given; (Ba0.6,Sr0.4) give it."""
        parts = [self._mixture(mixture.children) for mixture in node.children]
        shared = len(parts) > 1 and any(sum(part.values()) >= 1 for part in parts)
        total: Amounts = defaultdict(float)
        for part in parts:
            _add(total, part, 1 / len(parts) if shared else 1)
        if shared:
            self._gap(set(total), f"the ratio of {', '.join(total)} on their site is not given")
        return total

    def _amount(self, node: Node, of: str) -> float:
        value = self._value(node)
        if value < -NEGLIGIBLE:
            raise InputError(f"the amount of {of} would be negative ({value:g})")
        if value == 0 and not variables_in(node):
            self.notes.append(f"The amount of {of} is zero, so it is left out.")
        return value

    def _value(self, node: Any) -> float:
        if isinstance(node, Token):
            return float(node) if node.type == "NUMBER" else self.values[node]
        if node.data == "sum":
            total = self._value(node.children[0])
            for sign, child in zip(node.children[1::2], node.children[2::2], strict=True):
                if sign == "±" and not variables_in(child) & self.free:
                    raise InputError("± leaves the sign open; write + or -")
                total += -self._value(child) if sign == "-" else self._value(child)
            return total
        product = 1.0
        children = iter(node.children)
        for child in children:
            if child != "/":
                product *= self._value(child)
            elif divisor := self._value(next(children)):
                product /= divisor
            else:
                raise InputError("an amount has a division by zero")
        return product

    def _add_unknown(self, total: Amounts, minor: Amounts, why: str) -> None:
        """The elements that a minor ingredient brings, with no amounts."""
        elements = {element for element in minor if total.get(element, 0) <= NEGLIGIBLE}
        self._gap(elements or set(minor) - {"O"} or {"O"}, why)

    def _gap(self, elements: set[str], why: str) -> None:
        self.unknown |= elements
        self.gaps.append(why)


def _implies_percent(first: _Term, term: _Term) -> bool:
    """Li2O-2SiO2 is one to two, but Al2O3-10ZrO2 and Ti-6Al-4V are percentages."""
    if term.join in ("", "·") or first.share is not None:
        return False
    share = term.share or 0
    return len(first.amounts) == 1 or share > 3 or (len(term.amounts) == 1 and share >= 1)


def _is_percent_before(term: _Term, host: _Term) -> bool:
    """3Y-ZrO2 and 8Y2O3-ZrO2 are percentages, but 4TaC-HfC is four to one."""
    least = 1 if len(term.amounts) == 1 else 5
    return host.join in ("|", "@") and host.share is None and len(host.amounts) > 1 and (term.share or 0) >= least


def _add(total: Amounts, part: Mapping[str, float], factor: float) -> None:
    for element, amount in part.items():
        total[element] += amount * factor
