"""The balanced reaction from a set of precursors to a target."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations
from math import inf

from numpy import format_float_positional

from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_formula
from precursa.chemistry.reactions.byproducts import GASES, byproducts
from precursa.chemistry.reactions.equations import element_row, oxygen_row
from precursa.chemistry.reactions.feasibility import kept_elements, sole_sources, solve
from precursa.chemistry.reactions.linear import Amounts, Row
from precursa.chemistry.reagents.bottles import form_parts
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.chemistry.reagents.spelling import plain_spelling
from precursa.chemistry.wording import listed
from precursa.errors import InputError

MAX_PRECURSORS = 40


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
        self._by_usual_names = self._by_usual_names or self._reaction(None)
        return self._by_usual_names

    def _reaction(self, forms: Mapping[Reagent, str] | None) -> Reaction:
        formula, (moles, water) = self.target.anhydrous(), self._as_weighed(forms)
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
    if not ratio and (plain := sole_sources(target.anhydrous(), reagents)):
        return Balance(target, plain, (), is_exact=True)
    amounts, notes = _closed_amounts(target, reagents, ratio or {})
    moles = {one: value for one, value in zip(reagents, amounts.values(), strict=True) if value is not None}
    if len(moles) < len(reagents):
        unsettled = listed(one.name for one in reagents if one not in moles)
        raise InputError(f"the amounts of {unsettled} are not unique: give their ratio")
    return Balance(target, moles, tuple(notes))


def any_moles(target: Formula, reagents: Sequence[Reagent]) -> dict[Reagent, float]:
    """As `balance_moles`, but an amount that stays open is taken as large as it can be, within a factor of four."""
    if plain := sole_sources(target.anhydrous(), reagents):
        return plain
    amounts, _ = _closed_amounts(target, reagents, {})
    while None in (values := amounts.values()):
        alone, guess = [0.0] * len(reagents), max(target.amounts.values())
        alone[values.index(None)] = 1.0
        while True:
            tried, guess = amounts.copy(), guess / 4
            tried.equate([*alone, guess])
            if tried.can_be_positive() or guess < amounts.least:
                break
        amounts = tried
    return {one: value or 0.0 for one, value in zip(reagents, values, strict=True)}


def _closed_amounts(
    target: Formula, reagents: Sequence[Reagent], ratio: Mapping[str, float]
) -> tuple[Amounts, list[str]]:
    formula = target.anhydrous()
    amounts = solve(formula, reagents)
    if isinstance(amounts, str):
        raise InputError(f"cannot make {plain_spelling(target)}: {amounts}")
    notes = apply_ratio(amounts, formula, reagents, ratio) if ratio else []
    for element, row in _closing_rows(amounts, formula, reagents) if len(amounts.pivots) < len(reagents) else ():
        closed = amounts.copy()
        if closed.equate(row) is None and closed.can_be_positive():
            amounts.pivots = closed.pivots
            notes.append(f"Two precursors supply one element; their amounts are set so that no {element} is spare.")
    return amounts, notes


def known_target(target: str | Formula) -> Formula:
    formula = target if isinstance(target, Formula) else parse_formula(target)
    if formula.unknown:
        raise InputError(f"{formula.text} does not give the amount of {', '.join(sorted(formula.unknown))}")
    return formula


def forms_by_reagent(precursors: Sequence[str | Reagent]) -> dict[Reagent, str]:
    """Each precursor with the spelling it was given in."""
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
    shares: dict[Reagent, float] = {}
    for form, share in ratio.items():
        if reagent(form) not in reagents:
            raise InputError(f"the ratio names {form}, which is not one of the precursors")
        if not 0 < share < inf:
            raise InputError(f"the ratio must give {form} a positive number, not {share:g}")
        shares[reagent(form)] = share * form_parts(form)[0]
    kept = kept_elements(target)
    unused = dict.fromkeys(shares)
    for first, second in combinations(shares, 2):
        if kept & first.amounts.keys() & second.amounts.keys():
            total = shares[first] + shares[second]
            weights = {first: shares[second] / total, second: -shares[first] / total}
            surplus = amounts.equate([weights.get(one, 0.0) for one in reagents] + [0.0])
            if abs(surplus or 0) > amounts.least or not amounts.can_be_positive():
                raise InputError(f"that ratio of {first.name} to {second.name} does not give {plain_spelling(target)}")
            unused.pop(first, None)
            unused.pop(second, None)
    return [f"The ratio does not apply to {one.name}: it names no other source of the same element." for one in unused]


def _closing_rows(amounts: Amounts, target: Formula, reagents: Sequence[Reagent]) -> Iterator[tuple[str, Row]]:
    """Balances that settle open amounts as a chemist would: Fe with Fe2O3 is weighed to give the target's oxygen."""
    oxide = "O" in target.amounts
    if "C" in target.amounts:
        yield "carbon", element_row("C", target, reagents)
    if "N" in target.amounts and not any({"N", "O"} <= one.amounts.keys() for one in reagents):
        yield "nitrogen", element_row("N", target, reagents)
    if "H" in target.amounts and not (oxide and any({"O", "H"} <= one.elements for one in reagents)):
        yield "hydrogen", element_row("H", target, reagents)
    if not oxide:
        return
    # Where an open amount is that of a carbonate or hydroxide, the mixture is fired in the open and O2 is free.
    for one, value in zip(reagents, amounts.values(), strict=True):
        if value is None and ("C" in one.elements or "H" in one.elements):
            return
    if row := oxygen_row(target, reagents):
        yield "oxygen", row


def _rounding_notes(
    target: Formula, dry: Mapping[Reagent, float], released: Mapping[str, float], water: float
) -> list[str]:
    given = {"H": 2 * water, "O": water}
    for one, moles in dry.items():
        for element, count in one.amounts.items():
            given[element] = given.get(element, 0) + moles * count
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
