"""Add up the amounts that a formula's tree stands for. `grammar` names the nodes."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lark import Token, Tree

from precursa.chemistry.formula import NEGLIGIBLE, NOMINAL_WATER
from precursa.chemistry.parser.grammar import Node, parse, variables_in
from precursa.errors import InputError

_NO_RATIO = "the mole ratio of the components is not given"
_PERCENTAGE = "a percentage names neither a basis nor a site"
_WATER = {"H": 2, "O": 1}

Amounts = dict[str, float]


class _Term(NamedTuple):
    """One component of a mixture."""

    amounts: Amounts  # in one mole of the component
    share: float | None  # the number before it
    percent: str | None  # "%m" after a share in mol%, "%w" after any other percentage
    join: str  # the sign before it; empty for the first

    @property
    def moles(self) -> float:
        """The share, or one if none is written."""
        return 1 if self.share is None else self.share


def host_amounts(text: str, values: dict[str, float]) -> Amounts:
    """The amounts of a punctuated formula, with each variable that is not in `values` taken as zero."""
    tree = parse(text)
    free = frozenset(variables_in(tree) - values.keys())
    evaluation = Evaluation(values | dict.fromkeys(free, 0.0), free)
    evaluation.add_host(tree)
    return evaluation.amounts


@dataclass
class Evaluation:
    """The amounts of a host and its dopants, for one value of each variable."""

    values: Mapping[str, float]
    free: frozenset[str]  # the variables that were given no value, so that theirs are only trials
    amounts: Amounts = field(default_factory=lambda: defaultdict(float))
    unknown: set[str] = field(default_factory=set)  # elements whose amount is not given
    why_unknown: list[str] = field(default_factory=list)
    water: float | None = 0.0  # moles of hydrate water; None for xH2O
    dopants: list[Amounts] = field(default_factory=list)  # those whose amounts are given, which `amounts` includes
    notes: list[str] = field(default_factory=list)

    def add_host(self, mixture: Node) -> None:
        """Add all that stands before any colon. Each H2O after the first component is hydrate water."""
        children: list[Any] = mixture.children  # terms, with a join between each two
        anhydrous = children[:1]
        for join, node in zip(children[1::2], children[2::2], strict=True):
            term = self._term(node, join)
            if term.amounts != _WATER or term.percent:
                anhydrous += [join, node]
            elif self.water is None or variables_in(node) & self.free:
                self.water = None
            else:
                self.water += term.moles
        _add(self.amounts, self._mixture(anhydrous), 1)
        if self.water is None:
            _add(self.amounts, _WATER, NOMINAL_WATER)
            self._mark_unknown({"H"}, "the water content is not given")
        elif self.water:
            _add(self.amounts, _WATER, self.water)
        first_share = children[0].children[0]
        if len(children) == 1 and first_share:
            self.notes.append("The leading number is read as multiplying the whole formula.")

    def add_dopant(self, mixture: Node, is_percentage: bool) -> None:
        """Add one dopant. Its amount may stand before it, as in 0.02Eu, or after it, as in Eu0.02."""
        children: list[Any] = mixture.children
        for node in children[::2]:
            term = self._term(node, "")
            units = node.children[2:]
            has_counts = all(unit.children[2] for unit in units)
            amount = term.moles * sum(term.amounts.values()) if has_counts else term.moles
            if term.share is None and not has_counts and not is_percentage:
                self._add_unknown(self.amounts, term.amounts, "the amount of the dopant is not given")
            elif is_percentage or amount >= 1:  # NaYF4:20Yb is a percentage too
                self._add_unknown(self.amounts, term.amounts, _PERCENTAGE)
            else:
                dopant: Amounts = defaultdict(float)
                _add(dopant, term.amounts, term.moles)
                _add(self.amounts, term.amounts, term.moles)
                self.dopants.append(dopant)

    def _mixture(self, children: list[Any]) -> Amounts:
        joins, nodes = ["", *children[1::2]], children[::2]
        terms = [self._term(node, join) for join, node in zip(joins, nodes, strict=True)]
        if len(terms) > 1 and all(term.percent == "%m" for term in terms):  # 70mol%SiO2-30mol%Na2O
            terms = [term._replace(share=(term.share or 0) / 100, percent=None) for term in terms]
        *additives, last = terms
        if additives and all(_is_percentage_before(term, last) for term in additives):  # the host of 3Y-ZrO2 goes first
            terms = [last._replace(join=""), *(term._replace(join=last.join) for term in additives)]
        first = terms[0]
        # Compounds joined by a dot are in a stated ratio even with no numbers: CaO·SiO2.
        is_blend = any(term.join != "·" for term in terms[1:])
        if first.percent or (is_blend and all(term.share is None for term in terms)):
            return self._mixture_without_ratio(terms)
        total: Amounts = defaultdict(float)
        for term in terms:
            if term.join == "@" and term.share is None:
                self._add_unknown(total, term.amounts, _NO_RATIO)
            elif term.percent or (self.water == 0 and _is_percentage_after(first, term)):
                self._add_unknown(total, term.amounts, _PERCENTAGE)
            else:
                _add(total, term.amounts, term.moles)
        if is_blend and not self.why_unknown and any(term.share is None for term in terms):
            self.notes.append("A component with no number before it is counted once, not as the remainder.")
        return total

    def _mixture_without_ratio(self, terms: list[_Term]) -> Amounts:
        """Nominal equal parts, as for BiFeO3-BaTiO3. An element after a compound is a trace, as in LiFePO4/C."""
        first, *others = terms
        if not others:
            raise InputError("a percentage needs a host, as in Y2O3:5%Eu")
        coatings = [term for term in others if len(term.amounts) == 1 and len(first.amounts) > 1]
        total: Amounts = defaultdict(float)
        for term in terms:
            if term in coatings:
                self._add_unknown(total, term.amounts, _NO_RATIO)
            else:
                _add(total, term.amounts, 1)
        if len(coatings) < len(others):
            self._mark_unknown(set(total), _NO_RATIO)
        return total

    def _term(self, node: Any, join: str) -> _Term:
        share, percent, *units = node.children
        amounts: Amounts = defaultdict(float)
        for unit in units:
            species, is_approximate, count = unit.children
            if isinstance(species, Tree):
                atoms = self._site(species)
            elif species == "□":
                atoms = {}
            else:
                atoms = {str(species): 1.0}
            _add(amounts, atoms, self._amount(count, "".join(atoms) or "vacancies") if count else 1)
            if is_approximate:
                self._mark_unknown(set(atoms), "an amount is only approximate")
        return _Term(amounts, self._amount(share, "a component") if share else None, percent, join)

    def _site(self, node: Any) -> Amounts:
        """The amounts in one pair of brackets. (Ba0.6,Sr0.4) gives its ratio, and (Ba,Sr) has nominal equal parts."""
        parts = [self._mixture(mixture.children) for mixture in node.children]
        lacks_ratio = len(parts) > 1 and any(sum(part.values()) >= 1 for part in parts)
        total: Amounts = defaultdict(float)
        for part in parts:
            _add(total, part, 1 / len(parts) if lacks_ratio else 1)
        if lacks_ratio:
            self._mark_unknown(set(total), f"the ratio of {', '.join(total)} on their site is not given")
        return total

    def _amount(self, node: Node, of: str) -> float:
        """The value of a count or a share, which must not be negative. Messages call its owner `of`."""
        value = self._value(node)
        if value < -NEGLIGIBLE:
            raise InputError(f"the amount of {of} would be negative ({value:g})")
        if value == 0 and not variables_in(node):
            self.notes.append(f"The amount of {of} is zero, so it is left out.")
        return value

    def _value(self, node: Any) -> float:
        if isinstance(node, Token):
            return float(node) if node.type == "NUMBER" else self.values[node]
        return self._sum(node) if node.data == "sum" else self._product(node)

    def _sum(self, node: Any) -> float:
        total = self._value(node.children[0])
        for sign, child in zip(node.children[1::2], node.children[2::2], strict=True):
            if sign == "±" and not variables_in(child) & self.free:
                raise InputError("± leaves the sign open; write + or -")
            total += -self._value(child) if sign == "-" else self._value(child)
        return total

    def _product(self, node: Any) -> float:
        product = 1.0
        children = iter(node.children)
        for child in children:
            if child != "/":
                product *= self._value(child)
                continue
            divisor = self._value(next(children))
            if divisor == 0:
                raise InputError("an amount has a division by zero")
            product /= divisor
        return product

    def _add_unknown(self, total: Amounts, additive: Amounts, why: str) -> None:
        """Mark as unknown the elements that an additive brings to `total`, or its cations if it brings none."""
        new_elements = {element for element in additive if total.get(element, 0) <= NEGLIGIBLE}
        self._mark_unknown(new_elements or set(additive) - {"O"} or {"O"}, why)

    def _mark_unknown(self, elements: set[str], why: str) -> None:
        self.unknown |= elements
        self.why_unknown.append(why)


def _is_percentage_after(host: _Term, term: _Term) -> bool:
    """Whether a later share is a percentage, as in Al2O3-10ZrO2 and Ti-6Al-4V. Li2O-2SiO2 is one to two."""
    if term.join in ("", "·") or host.share is not None:
        return False
    share = term.share or 0
    host_is_element, term_is_element = len(host.amounts) == 1, len(term.amounts) == 1
    return host_is_element or share > 3 or (term_is_element and share >= 1)


def _is_percentage_before(term: _Term, host: _Term) -> bool:
    """Whether a share before the host is a percentage, as in 3Y-ZrO2 and 8Y2O3-ZrO2. 4TaC-HfC is four to one."""
    if host.join not in ("|", "@") or host.share is not None or len(host.amounts) <= 1:
        return False
    least_percentage = 1 if len(term.amounts) == 1 else 5
    return (term.share or 0) >= least_percentage


def _add(total: Amounts, part: Mapping[str, float], factor: float) -> None:
    for element, amount in part.items():
        total[element] += amount * factor
