"""The usual spelling of a reagent, from its composition alone."""

import re
from collections.abc import Mapping
from functools import cache

from precursa.chemistry.formula import Formula, atoms_of
from precursa.chemistry.parser import parse_formula
from precursa.chemistry.wording import repeated
from precursa.knowledge.catalogue import reagent_class
from precursa.knowledge.elements import element_class
from precursa.knowledge.files import entries, rows

_ANIONS = {row["formula"]: atoms_of(row["formula"]) for row in rows("ions.csv") if "salts" in row["recognised_in"]}
# The hydrates of these salts turn up written without the dot, as in CoN2H12O12.
_HYDRATED = frozenset(row["formula"] for row in rows("ions.csv") if "hydrates" in row["recognised_in"])
_ANION_ORDER = entries("element_orders.toml")["in_binary_formulas"]["elements"].split()
_NOT_METALS = element_class("in_anions_of_salts")
_LARGEST_SUBSCRIPT = 12
_PLAIN = re.compile(r"(?:[A-Z][a-z]?|[(\[](?![0-9])|[0-9.)\]])+(?:·[0-9.]*H2O)?")


def plain_spelling(formula: Formula) -> str:
    """The formula as typed if that is only elements, numbers, brackets and water, else as it was read."""
    return formula.text if _PLAIN.fullmatch(formula.text) else formula.reading


def usual_spelling(formula: Formula) -> str | None:
    """The anhydrous formula as a catalogue prints it, or None where neither a rule nor the table knows it."""
    name = _irregular().get(formula.key)
    if name:
        return name
    amounts = formula.amounts
    if len(amounts) == 1:
        return next(iter(amounts))
    if len(amounts) == 2:
        return _binary(amounts)
    metals = [element for element in amounts if element not in _NOT_METALS]
    if len(metals) != 1:
        return None
    metal = metals[0]
    per_metal = {element: amount / amounts[metal] for element, amount in amounts.items() if element != metal}
    return _salt(metal, per_metal)


@cache
def _irregular() -> dict[str, str]:
    """The spellings that no rule gives, by the key of their composition."""
    return {parse_formula(name).key: name for name in reagent_class("usual_spelling")}


def _binary(amounts: Mapping[str, float]) -> str | None:
    first, last = sorted(amounts, key=lambda element: _ANION_ORDER.index(element) if element in _ANION_ORDER else -1)
    if last not in _ANION_ORDER:
        return None
    return _join(first, (last, amounts[last] / amounts[first]))


def _salt(metal: str, per_metal: Mapping[str, float]) -> str | None:
    """The anhydrous formula of a salt of one metal, given the other atoms for each atom of that metal."""
    if _is_same(per_metal, {"O": 2, "H": 1}):
        return f"{metal}OOH"
    hydrate = None
    for anion, atoms in _ANIONS.items():
        marker = next(element for element in atoms if element != "H")
        if marker not in per_metal:
            continue
        count = per_metal[marker] / atoms[marker]
        salt = {element: count * amount for element, amount in atoms.items()}
        if _is_same(per_metal, salt):
            return _join(metal, (anion, count))
        hydrogen = per_metal.get("H", 0) - salt.get("H", 0)
        if hydrogen <= 0:
            continue
        with_hydrogen = salt | {"H": per_metal["H"]}
        if anion == "CO3" and _is_same(per_metal, with_hydrogen | {"O": salt["O"] + hydrogen}):
            return _join(metal, (anion, count), ("OH", hydrogen))
        if anion in _HYDRATED and _is_same(per_metal, with_hydrogen | {"O": salt.get("O", 0) + hydrogen / 2}):
            hydrate = hydrate or _join(metal, (anion, count))
    return hydrate


def _is_same(first: Mapping[str, float], second: Mapping[str, float]) -> bool:
    return first.keys() == second.keys() and all(abs(first[element] - second[element]) < 1e-6 for element in first)


def _join(metal: str, *groups: tuple[str, float]) -> str | None:
    """The formula in the smallest whole numbers, given how many of each group there are to one atom of the metal."""
    for scale in range(1, _LARGEST_SUBSCRIPT + 1):
        if all(abs(count * scale - round(count * scale)) < 1e-6 * count for _, count in groups):
            return repeated(metal, scale) + "".join(repeated(group, round(count * scale)) for group, count in groups)
    return None
