"""A reagent: an anhydrous composition under its usual name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from precursa.chemistry.elements import bits
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_formula, parse_target
from precursa.chemistry.reagents.spelling import plain_spelling, usual_spelling
from precursa.chemistry.reagents.volatiles import demands
from precursa.errors import InputError


@dataclass(frozen=True, slots=True)
class Reagent:
    name: str = field(compare=False)  # the usual spelling
    key: str = field(repr=False)  # the same for every spelling and hydrate
    amounts: dict[str, float] = field(compare=False, repr=False)  # of `name`
    # Sets of elements as bits, so that most sets of reagents are judged without arithmetic.
    holds: int = field(compare=False, repr=False)
    demands_all: int = field(compare=False, repr=False)  # a target must hold all of these
    demands_one: int = field(compare=False, repr=False)  # and at least one of these

    def __str__(self) -> str:
        return self.name


@lru_cache(maxsize=8192)
def reagent(text: str) -> Reagent:
    """The reagent that `text` spells, whatever the order, scale or hydrate water."""
    formula = parse_target(text).anhydrous()
    if formula.unknown:
        raise InputError(f"the reagent {text!r} does not give the amount of {', '.join(sorted(formula.unknown))}")
    if name := usual_spelling(formula):
        formula = parse_formula(name)
    else:
        name = plain_spelling(formula)
    return stored_reagent(name, formula.amounts)


def stored_reagent(name: str, amounts: Mapping[str, float]) -> Reagent:
    """A reagent as it was saved, without parsing or respelling its name."""
    atoms = {element: float(amount) for element, amount in amounts.items()}
    return Reagent(name, Formula(name, atoms).key, atoms, bits(atoms), *demands(atoms))
