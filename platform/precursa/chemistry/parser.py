"""Read a formula as a chemist writes it."""

import re

from precursa.chemistry.elements import INDEX
from precursa.chemistry.formula import NOMINAL_WATER, Formula, with_nominal
from precursa.errors import InputError

_TOKEN = re.compile(r"([A-Z][a-z]?|[(\[]|[)\]])(\d+(?:\.\d+)?(?:/[1-9]\d*)?)?")


def parse_formula(text: str) -> Formula:
    formula = parse_target(text)
    if formula.unknown:
        raise InputError(f"{text}: the amount of {', '.join(sorted(formula.unknown))} is not given")
    return formula


def parse_target(text: str) -> Formula:
    body, _, dopants = re.sub(r"\s|[-+]δ", "", text).partition(":")
    unknown = frozenset(re.findall(r"[A-Z][a-z]?", dopants))
    amounts: dict[str, float] = {}
    water: float | None = 0.0
    for index, part in enumerate(re.split(r"[·*-]", body)):
        lead = re.match(r"x|[\d.]*", part)
        assert lead
        count = NOMINAL_WATER if lead[0] == "x" else float(lead[0] or 1)
        part = part[lead.end() :]
        if index and part == "H2O":
            water = None if lead[0] == "x" else count
        if _TOKEN.sub("", part) or not part:
            raise InputError(f"cannot read {text!r} as a formula")
        stack: list[dict[str, float]] = [{}]
        for token, number in _TOKEN.findall(part):
            top, _, bottom = (number or "1").partition("/")
            if token in "([":
                stack.append({})
                continue
            if (token in ")]" and len(stack) == 1) or (token not in ")]" and token not in INDEX):
                raise InputError(f"cannot read {text!r} as a formula")
            for element, amount in (stack.pop() if token in ")]" else {token: 1.0}).items():
                stack[-1][element] = stack[-1].get(element, 0.0) + amount * float(top) / float(bottom or 1)
        for element, amount in stack[0].items():
            amounts[element] = amounts.get(element, 0.0) + count * amount
    return Formula(text, with_nominal(amounts, unknown), unknown | ({"H"} if water is None else set()), water)


def expand_series(text: str) -> list[str]:
    return [text]
