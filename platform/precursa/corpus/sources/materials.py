"""A text-mined target, which may be a series, a family or a doped host, as the compounds that it stands for."""

import ast
import math
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import Any

from precursa.chemistry.elements import GAS_FORMING, INDEX
from precursa.chemistry.formula import NEGLIGIBLE, Formula
from precursa.chemistry.reagents.identity import Reagent, reagent_of_formula
from precursa.corpus.curation import UNREADABLE_PRECURSOR, UNREADABLE_TARGET, Dropped
from precursa.corpus.recipe import ordered
from precursa.errors import InputError

Material = dict[str, Any]  # as both corpora record one: `composition`, `amounts_vars`, `elements_vars`, `additives`
Member = tuple[Formula, tuple[Reagent, ...]]

_MAX_MEMBERS = 200
_MAX_DOPANT = 0.5  # anything more is a percentage that lost its sign
_SYMBOL = re.compile(r"[A-Z][a-z]?")
# 0.05Ce3+, xEu2+, 3xEu, Eu0.01, Eu2+x
_DOPANT = re.compile(r"(\d*\.\d+|\d*[xyz])?(Dy|[A-Z][a-w]?)(?:\d?\+)?(\d*\.\d+|[xyz])?(?:\d\+)?")
_OXYGEN_NOT_GIVEN = re.compile(r"O\s*[a-rt-zα-ω]")


def expand(target: Material, precursors: list[Material]) -> list[Member | Dropped]:
    """One entry for each choice of element and each listed amount."""
    elements = {name: options for name, options in (target.get("elements_vars") or {}).items() if options}
    amounts = {name: values for name, it in (target.get("amounts_vars") or {}).items() if (values := _listed(it))}
    if math.prod(map(len, (*elements.values(), *amounts.values()))) > _MAX_MEMBERS:
        return [Dropped(f"a series of more than {_MAX_MEMBERS} members")]
    remainders = [part["amount"] for part in target["composition"] if part["amount"].startswith("1-")]
    if len(set(remainders)) < len(remainders):  # the miners give every part of (1-x-y)A-xB-yC the share 1-x-y
        return [Dropped(UNREADABLE_TARGET)]
    members: list[Member | Dropped] = []
    for chosen in product(*elements.values()):
        choice = dict(zip(elements, chosen, strict=True))
        passed_over = {option for options in elements.values() for option in options}
        passed_over -= {*chosen, *(name for part in target["composition"] for name in part["elements"])}
        try:
            listed = [_reagent(precursor, choice) for precursor in precursors]
        except InputError:
            members.append(Dropped(UNREADABLE_PRECURSOR))
            continue
        reagents = ordered(each for each in listed if passed_over.isdisjoint(each.amounts))
        supplied = {element for each in reagents for element in each.amounts}
        for numbers in product(*amounts.values()):
            formula = _formula(target, choice, dict(zip(amounts, numbers, strict=True)), supplied)
            members.append(formula if isinstance(formula, Dropped) else (formula, reagents))
    return members


def _listed(variable: dict[str, Any]) -> list[float]:
    ends = [variable.get("min_value"), variable.get("max_value")]
    return [value for value in dict.fromkeys(variable.get("values") or ends) if value is not None]


def _substituted(text: str, choice: Mapping[str, str]) -> str:
    if not choice:
        return text
    names = "|".join(map(re.escape, sorted(choice, key=len, reverse=True)))
    return re.sub(f"(?:{names})(?![a-w])", lambda found: choice[found[0]], text)


def _reagent(material: Material, choice: Mapping[str, str]) -> Reagent:
    """From its formula as printed, or, for a name, from the composition that the miners looked up."""
    placeholders = {
        name: choice[name] for part in material["composition"] for name in part["elements"] if name in choice
    }
    parts = [part for part in material["composition"] if part["formula"] != "H2O"] or material["composition"]
    looked_up = "·".join((part["amount"] if len(parts) > 1 else "") + part["formula"] for part in parts)
    for text in (material.get("material_formula"), looked_up):
        if text and (found := _readable(_substituted(text, placeholders))):
            return found
    raise InputError(UNREADABLE_PRECURSOR)


@lru_cache(maxsize=1 << 14)
def _readable(text: str) -> Reagent | None:
    try:
        return reagent_of_formula(text)  # not by name: a paper's "cobalt oxide" has a composition beside it
    except InputError:
        return None


def _formula(
    target: Material, choice: Mapping[str, str], values: Mapping[str, float], supplied: set[str]
) -> Formula | Dropped:
    """A variable with no value counts as zero, and an element that it alone gives has an unknown amount."""
    amounts: dict[str, float] = {}
    vague: set[str] = set()
    try:
        for part in target["composition"]:
            share, share_given = _evaluate(part["amount"], values)
            for name, expression in part["elements"].items():
                element = choice.get(name, name)
                amount, given = _evaluate(expression, values)
                if element == "O" and amount == 1 and _OXYGEN_NOT_GIVEN.search(part["formula"]):
                    amount, given = 0, False  # the miners read `Oy` as one oxygen
                amounts[element] = round(amounts.get(element, 0) + share * amount, 12)
                if not (given and share_given):
                    vague.add(element)
        if any(amount < -NEGLIGIBLE for amount in amounts.values()):
            return Dropped("a negative amount")
        unknown = {element for element in vague if amounts[element] <= NEGLIGIBLE}
        for additive in target.get("additives") or ():
            for element, stated in _dopants(_substituted(additive, choice), values).items():
                if element in supplied and amounts.get(element, 0) <= NEGLIGIBLE:
                    if stated is None:
                        unknown.add(element)
                    else:
                        amounts[element] = stated
                        unknown.discard(element)
        formula = Formula.of(_in_usual_order(amounts, target["composition"], choice), frozenset(unknown))
    except (InputError, SyntaxError, ValueError, ZeroDivisionError):
        return Dropped(UNREADABLE_TARGET)
    return _as_printed(formula, target["composition"])


def _in_usual_order(
    amounts: dict[str, float], composition: list[dict[str, Any]], choice: Mapping[str, str]
) -> dict[str, float]:
    """As the paper has them, with the anions last: a chemist reads this spelling in a citation."""
    printed = _substituted(" ".join(part["formula"] for part in composition), choice)
    order = sorted(amounts, key=lambda element: (element in GAS_FORMING, f"{printed} {element}".index(element)))
    return {element: amounts[element] for element in order}


def _as_printed(formula: Formula, composition: list[dict[str, Any]]) -> Formula:
    """Keep the paper's spelling where it is the whole story."""
    part = composition[0]
    whole = len(composition) == 1 and not formula.unknown and part["amount"] == "1"
    if whole and {element: f"{amount:g}" for element, amount in formula.amounts.items()} == part["elements"]:
        return replace(formula, text=part["formula"])
    return formula


def _dopants(additive: str, values: Mapping[str, float]) -> dict[str, float | None]:
    """The elements that an additive gives the target, with their amounts where those are stated."""
    if found := _DOPANT.fullmatch(additive):
        amount, given = _evaluate(re.sub(r"(\d)([xyz])", r"\1*\2", found[1] or found[3] or "unstated"), values)
        return {found[2]: amount if given and amount < _MAX_DOPANT else None}
    symbols = (symbol if symbol in INDEX else symbol[0] for symbol in _SYMBOL.findall(additive))
    return {symbol: None for symbol in symbols if symbol not in ("C", "H", "N", "O")}


def _evaluate(expression: str, values: Mapping[str, float]) -> tuple[float, bool]:
    """The value of arithmetic such as `0.5-0.5*x`, and whether all its variables have values."""
    tree, variables = _parsed(str(expression))
    return _value(tree, values), variables <= values.keys()


@lru_cache(maxsize=1 << 14)
def _parsed(expression: str) -> tuple[ast.expr, frozenset[str]]:
    tree = ast.parse(expression.strip(), mode="eval").body
    # del_O is the δ of O3-δ, which counts as zero wherever a formula is read.
    return tree, frozenset(node.id for node in ast.walk(tree) if isinstance(node, ast.Name)) - {"del_O"}


def _value(node: ast.expr, values: Mapping[str, float]) -> float:
    match node:
        case ast.Constant(int(number) | float(number)):
            return number
        case ast.Name(name):
            return values.get(name, 0.0)
        case ast.UnaryOp(ast.UAdd() | ast.USub() as sign, operand):
            return _value(operand, values) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left, ast.Add(), right):
            return _value(left, values) + _value(right, values)
        case ast.BinOp(left, ast.Sub(), right):
            return _value(left, values) - _value(right, values)
        case ast.BinOp(left, ast.Mult(), right):
            return _value(left, values) * _value(right, values)
        case ast.BinOp(left, ast.Div(), right):
            return _value(left, values) / _value(right, values)
    raise ValueError("not arithmetic")
