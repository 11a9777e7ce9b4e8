"""The balanced reaction from a set of precursors to a target."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations
from math import inf
from typing import NamedTuple

from numpy import format_float_positional

from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_formula
from precursa.chemistry.reactions.byproducts import GASES, byproducts
from precursa.chemistry.reactions.equations import element_row, oxygen_row
from precursa.chemistry.reactions.feasibility import kept_elements, solve
from precursa.chemistry.reactions.inspection import moles_by_inspection
from precursa.chemistry.reactions.linear import Amounts, Row
from precursa.chemistry.reagents.bottles import form_parts
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.chemistry.reagents.spelling import plain_spelling
from precursa.chemistry.wording import listed
from precursa.errors import InputError

MAX_PRECURSORS = 40
# Amounts that stay open are settled by these, in this order.
_SETTLING_ELEMENTS = (("C", "carbon"), ("N", "nitrogen"), ("H", "hydrogen"), ("O", "oxygen"))


@dataclass(slots=True)
class Reaction:
    target: str
    moles: dict[str, float]  # of each precursor as it was spelled, per mole of target
    released: dict[str, float]  # of each gas; negative if taken up
    equation: str
    notes: tuple[str, ...] = ()
    solids: dict[str, float] = field(default_factory=dict)  # by-products that stay in, of a user's own set

    def __str__(self) -> str:
        return self.equation


@dataclass(slots=True)
class Balance:
    """The moles of each anhydrous reagent that make one mole of the target."""

    target: Formula
    moles: dict[Reagent, float]
    notes: tuple[str, ...]
    is_exact: bool = field(default=False, kw_only=True)  # no rounding of the formula went into it
    _by_usual_names: Reaction | None = field(default=None, init=False, compare=False, repr=False)

    def reaction(self, forms: Mapping[Reagent, str] | None = None) -> Reaction:
        """The equation, with each reagent in the form given, or else under its usual name."""
        if forms and list(forms.values()) != [one.name for one in forms]:
            return self._reaction(forms)
        if self._by_usual_names is None:
            self._by_usual_names = self._reaction(None)
        return self._by_usual_names

    def _reaction(self, forms: Mapping[Reagent, str] | None) -> Reaction:
        formula = self.target.anhydrous()
        moles, water = self._as_weighed(forms)
        released = byproducts(formula, self.moles, water)
        rounding = () if self.is_exact else _rounding_notes(formula, self.moles, released, water)
        return self._written(moles, released, (*self.notes, *rounding), {})

    def _as_weighed(self, forms: Mapping[Reagent, str] | None) -> tuple[dict[str, float], float]:
        """The moles of each form, and of the hydrate water that is set free."""
        moles, water = {}, 0.0
        for one, amount in self.moles.items():
            form = forms[one] if forms else one.name
            scale, its_water = (1.0, 0.0) if form == one.name else form_parts(form)
            moles[form] = amount / scale
            water += moles[form] * its_water
        return moles, water - (self.target.water or 0)

    def _written(
        self, moles: dict[str, float], released: dict[str, float], notes: tuple[str, ...], solids: dict[str, float]
    ) -> Reaction:
        name = plain_spelling(self.target)
        left, right = moles.copy(), [(name, 1.0), *solids.items()]
        for gas, amount in released.items():
            if amount < 0:
                left[gas] = -amount
            elif amount:
                right.append((gas, amount))
        equation = f"{_equation_side(left.items())} → {_equation_side(right)}"
        return Reaction(name, moles, released, equation, notes, solids)


def balance(
    target: str | Formula, precursors: Sequence[str | Reagent], ratio: Mapping[str, float] | None = None
) -> Reaction:
    """Balance the reaction that makes one mole of `target` from `precursors`, each in the form that it is spelled in.

    `ratio` gives the relative moles of precursors that supply the same element, such as {"SrCO3": 3, "SrO": 1}.
    Raises `InputError` if the amounts stay open without it, or the set is not feasible.

    >>> print(balance("LiCoO2", ["Li2CO3", "Co3O4"]))
    0.5 Li2CO3 + 0.33333 Co3O4 + 0.083333 O2 → LiCoO2 + 0.5 CO2
    """
    product, forms = known_target(target), forms_by_reagent(precursors)
    return balance_moles(product, list(forms), ratio).reaction(forms)


def balance_moles(target: Formula, reagents: Sequence[Reagent], ratio: Mapping[str, float] | None = None) -> Balance:
    """The moles of each reagent that make one mole of the target. `ratio` and the errors are as for `balance`."""
    if not ratio:
        exact = moles_by_inspection(target.anhydrous(), reagents)
        if exact:
            return Balance(target, exact, (), is_exact=True)
    amounts, notes = _settled_amounts(target, reagents, ratio)
    moles = {one: value for one, value in zip(reagents, amounts.values(), strict=True) if value is not None}
    if len(moles) < len(reagents):
        unsettled = listed(one.name for one in reagents if one not in moles)
        raise InputError(f"the amounts of {unsettled} are not unique: give their ratio")
    return Balance(target, moles, tuple(notes))


class Solution(NamedTuple):
    moles: dict[Reagent, float]
    is_unique: bool


def any_solution(target: Formula, reagents: Sequence[Reagent]) -> Solution:
    """One choice of moles that makes a mole of the target, even if they are not unique.

    An amount that stays open is taken as large as it can be, within a factor of four. Raises `InputError` if the set
    does not balance.
    """
    exact = moles_by_inspection(target.anhydrous(), reagents)
    if exact:
        return Solution(exact, is_unique=True)
    amounts, _ = _settled_amounts(target, reagents, None)
    values = amounts.values()
    is_unique = None not in values
    while None in values:
        amounts = _with_large_amount(amounts, values.index(None), max(target.amounts.values()))
        values = amounts.values()
    return Solution({one: value or 0.0 for one, value in zip(reagents, values, strict=True)}, is_unique)


def _with_large_amount(amounts: Amounts, column: int, most: float) -> Amounts:
    """A copy with one open amount fixed, at the first of most/4, most/16 and so on that leaves the others positive."""
    coefficients = [0.0] * amounts.count
    coefficients[column] = 1.0
    guess = most
    while True:
        guess /= 4
        tried = amounts.copy()
        tried.equate([*coefficients, guess])
        if tried.can_be_positive() or guess < amounts.least:
            return tried


def _settled_amounts(
    target: Formula, reagents: Sequence[Reagent], ratio: Mapping[str, float] | None
) -> tuple[Amounts, list[str]]:
    """The amounts, fixed as far as the elements, the ratio and the usual practice fix them, and notes on how."""
    formula = target.anhydrous()
    amounts = solve(formula, reagents)
    if isinstance(amounts, str):
        raise InputError(f"cannot make {plain_spelling(target)}: {amounts}")
    notes = apply_ratio(amounts, formula, reagents, ratio) if ratio else []
    for element, name in _SETTLING_ELEMENTS:
        if amounts.is_determined:
            break
        if element not in formula.amounts:
            continue
        row = _settling_row(element, amounts, formula, reagents)
        settled = amounts.with_equation(row) if row else None
        if settled:
            amounts = settled
            notes.append(f"Two precursors supply one element; their amounts are set so that no {name} is spare.")
    return amounts, notes


def _settling_row(element: str, amounts: Amounts, target: Formula, reagents: Sequence[Reagent]) -> Row | None:
    """The equation that none of this element of the target is spare, if a chemist would weigh by it.

    Fe with Fe2O3, for example, is weighed to give the target's oxygen.
    """
    if element == "O":
        # Where an open amount is that of a carbonate or hydroxide, the mixture is fired in the open and O2 is free.
        for one, value in zip(reagents, amounts.values(), strict=True):
            if value is None and ("C" in one.elements or "H" in one.elements):
                return None
        return oxygen_row(target, reagents)
    # The nitrogen of a nitrate leaves anyway, as does the hydrogen of a hydroxide on the way to an oxide.
    may_leave_with_oxygen = element == "N" or (element == "H" and "O" in target.amounts)
    if may_leave_with_oxygen and any(element in one.elements and "O" in one.elements for one in reagents):
        return None
    return element_row(element, target, reagents)


def known_target(target: str | Formula) -> Formula:
    """The target as a formula. Raises `InputError` if it leaves an amount unknown."""
    formula = target if isinstance(target, Formula) else parse_formula(target)
    if formula.unknown:
        raise InputError(f"{formula.text} does not give the amount of {', '.join(sorted(formula.unknown))}")
    return formula


def forms_by_reagent(precursors: Sequence[str | Reagent]) -> dict[Reagent, str]:
    """The spelling in which each precursor was given, by its reagent."""
    if isinstance(precursors, str):
        raise InputError(f"give the precursors as a list, not as the one text {precursors!r:.60}")
    if len(precursors) > MAX_PRECURSORS:
        raise InputError(f"{len(precursors)} precursors are too many: the limit is {MAX_PRECURSORS}")
    forms: dict[Reagent, str] = {}
    for precursor in precursors:
        one = precursor if isinstance(precursor, Reagent) else reagent(precursor)
        if one in forms:
            raise InputError(f"{one.name} is given twice")
        forms[one] = str(precursor)
    return forms


def apply_ratio(
    amounts: Amounts, target: Formula, reagents: Sequence[Reagent], ratio: Mapping[str, float]
) -> list[str]:
    """Add to `amounts` the ratio of each two sources of one element, and return a note on each that has no partner.

    `ratio` has the relative moles of the forms as they are spelled.
    """
    shares: dict[Reagent, float] = {}
    for form, share in ratio.items():
        if reagent(form) not in reagents:
            raise InputError(f"the ratio names {form}, which is not one of the precursors")
        if not 0 < share < inf:
            raise InputError(f"the ratio must give {form} a positive number, not {share:g}")
        scale, _ = form_parts(form)
        shares[reagent(form)] = share * scale
    kept = kept_elements(target)
    paired = set()
    for first, second in combinations(shares, 2):
        if kept & first.elements & second.elements:
            total = shares[first] + shares[second]
            weights = {first: shares[second] / total, second: -shares[first] / total}
            surplus = amounts.equate([weights.get(one, 0.0) for one in reagents] + [0.0])
            if abs(surplus or 0) > amounts.least or not amounts.can_be_positive():
                raise InputError(f"that ratio of {first.name} to {second.name} does not give {plain_spelling(target)}")
            paired |= {first, second}
    unused = [one for one in shares if one not in paired]
    return [f"The ratio does not apply to {one.name}: it names no other source of the same element." for one in unused]


def total_atoms(moles: Mapping[Reagent, float], start: Mapping[str, float] | None = None) -> dict[str, float]:
    """The moles of each element in these moles of reagents, added to those of `start`."""
    total = dict(start or {})
    for one, amount in moles.items():
        for element, count in one.amounts.items():
            total[element] = total.get(element, 0) + amount * count
    return total


def _rounding_notes(
    target: Formula, dry: Mapping[Reagent, float], released: Mapping[str, float], water: float
) -> list[str]:
    """A note for each element of which the reagents give a little more or less than the formula has."""
    given = total_atoms(dry, {"H": 2 * water, "O": water})
    for gas, moles in released.items():
        for element, count in GASES[gas].items():
            given[element] = given.get(element, 0) - moles * count
    return [
        f"These precursors give {element} {given.get(element, 0):.6g} where the formula has {amount:.6g}."
        for element, amount in target.amounts.items()
        if abs(given.get(element, 0) - amount) > 1e-9 * amount
    ]


def _equation_side(terms: Iterable[tuple[str, float]]) -> str:
    return " + ".join([_coefficient(amount) + name for name, amount in terms])


@lru_cache(maxsize=4096)
def _coefficient(amount: float) -> str:
    number = format_float_positional(amount, precision=5, fractional=False, trim="-")
    return "" if number == "1" else f"{number} "
