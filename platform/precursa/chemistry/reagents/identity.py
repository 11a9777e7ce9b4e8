"""A reagent: an anhydrous composition under its usual name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from operator import attrgetter

from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_formula, parse_target
from precursa.chemistry.reagents.labels import form
from precursa.chemistry.reagents.spelling import plain_spelling, usual_spelling
from precursa.chemistry.reagents.volatiles import what_a_target_must_hold
from precursa.errors import InputError

_NAME = attrgetter("name")


@dataclass(frozen=True, slots=True)
class Reagent:
    name: str = field(compare=False)  # the usual spelling
    key: str = field(repr=False)  # the same for every spelling and hydrate
    amounts: dict[str, float] = field(compare=False, repr=False)  # of `name`
    elements: frozenset[str] = field(compare=False, repr=False)
    target_must_hold: frozenset[str] = field(compare=False, repr=False)  # what it cannot shed on firing
    target_must_hold_one_of: frozenset[str] = field(compare=False, repr=False)

    def suits(self, target_elements: frozenset[str]) -> bool:
        """Whether a target of these elements has a use for it, and room for all that it cannot shed."""
        return self.target_must_hold <= target_elements and not self.target_must_hold_one_of.isdisjoint(target_elements)

    def __str__(self) -> str:
        return self.name

    def __hash__(self) -> int:
        return hash(self.key)


def by_name(reagents: Iterable[Reagent]) -> list[Reagent]:
    return sorted(reagents, key=_NAME)


@lru_cache(maxsize=8192)
def reagent(text: str) -> Reagent:
    """The reagent that a formula, name or CAS number gives, whatever its hydrate water and the remarks after it."""
    return reagent_of_formula(form(text))


def reagent_of_formula(text: str) -> Reagent:
    """The reagent that `text` spells, whatever the order, scale or hydrate water."""
    formula = parse_target(text).anhydrous()
    if formula.unknown:
        raise InputError(f"the reagent {text!r} does not give the amount of {', '.join(sorted(formula.unknown))}")
    name = usual_spelling(formula)
    if name:
        formula = parse_formula(name)
    else:
        name = plain_spelling(formula)
    return stored_reagent(name, formula.amounts)


def stored_reagent(name: str, amounts: Mapping[str, float]) -> Reagent:
    """A reagent as it was saved, without parsing or respelling its name."""
    atoms = {element: float(amount) for element, amount in amounts.items()}
    return Reagent(name, Formula(name, atoms).key, atoms, frozenset(atoms), *what_a_target_must_hold(atoms))
