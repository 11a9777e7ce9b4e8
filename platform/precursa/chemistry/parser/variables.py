"""The values given after a formula: `(x=0.3)`, `, x = 0.1, 0.2`, `(0 ≤ x ≤ 1)`, `(Ln = La, Nd)`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction

from precursa.chemistry.elements import INDEX
from precursa.errors import InputError

_NAME = r"(?:[a-zα-ω]|[A-Z][A-Za-z]?'?)"  # a variable such as x, or a placeholder such as Ln or B'
_PERCENT = r" ?(?:mole?|at)?\.? ?%"
_VALUE = rf"-?(?:\d{{1,9}}/[1-9]\d{{0,9}}|\d{{0,9}}\.?\d{{1,20}})(?:{_PERCENT})?"  # a fraction or a decimal
_INEQUALITY = r"[<>≤≥]=?"
_CLAUSE_START = rf"(?:[\d.]+ ?{_INEQUALITY} ?)?(?:{_NAME} ?(?:=|{_INEQUALITY})|[a-zα-ω] ?~)"  # x=, 0≤x≤, x~
# A bracket, a comma or a space, and perhaps a word, before the first clause.
_END_OF_FORMULA = rf"(?:[,;:]? ?[(\[] ?|[,;:] ?| )(?:(?:with|where|for|at) )?(?={_CLAUSE_START})"
_BETWEEN_CLAUSES = rf"(?<![=<>≤≥ ,;])[ ,;]+(?={_CLAUSE_START})"
_RANGE = rf"{_INEQUALITY}|\d ?%? ?(?:-|~|to|\.\.+) ?\d"  # x<0.5, x=0-0.5, x=0 to 0.5
_UNIT_BEFORE_VALUES = rf"\b([a-z]) ?[(/](?:in )?({_PERCENT})\)? ?= ?([\d.]+)"  # x (mol%) = 1, 2
# A variable's only value, if it is digits around a comma: x=0,1 or x=1,5 or x=0,10.
_TWO_NUMBERS_AROUND_COMMA = rf"({_NAME}) ?= ?(\d),(\d|(?<=0,)[12]0)(?![\d.]|(?:{_PERCENT})?[ ,;]+[\d.])"


@dataclass(frozen=True, slots=True)
class Values:
    """What the text after a formula says about its variables and placeholders."""

    listed: dict[str, list[str]] = field(default_factory=dict)  # each name's numbers or element symbols, as text
    ranges: tuple[str, ...] = ()  # clauses that bound a variable and do not fix it
    ambiguous: tuple[str, ...] = ()  # variables given as in x=0,1, which is listed as 0.1 but may be two values
    notes: tuple[str, ...] = ()

    def numbers(self, formula: str) -> dict[str, float]:
        """The first value of each numeric variable. A percentage becomes a fraction, unless the formula is in %."""
        numbers = {}
        for name, values in self.listed.items():
            value = values[0]
            if value in INDEX:
                continue
            number = Fraction(re.sub(_PERCENT, "", value))
            formula_in_percent = rf"\d\d ?- ?{name}|{name}[ a-z.]*%"  # (100-x)A-xB, or x mol% B
            if "%" in value and not re.search(formula_in_percent, formula):
                number /= 100
            numbers[name.lower()] = float(number)
        return numbers

    def refuse_ambiguous(self, formula: str, evaluate: Callable[[dict[str, float]], object]) -> None:
        """Refuse x=0,1 if it could also be x=0 and x=1. In La1-xSrxMnO3, x=0,3 is 0.3, since x=3 gives no compound.

        Args:
            formula: The text before the values.
            evaluate: Raises `InputError` if the formula is impossible with the values that it is given.
        """
        for name in self.ambiguous:
            first, _, second = self.listed[name][0].partition(".")
            try:
                evaluate(Values({name: [second]}).numbers(formula))
            except InputError:
                continue
            raise InputError(
                f"{name}={first},{second} is ambiguous; "
                f"write {name}={first}.{second} for one value, or {name}={first}, {second} for two"
            )

    def substituted(self, formula: str) -> str:
        """The formula with each placeholder replaced by its element, and an X or Z that is a number by x or z."""
        for name, values in self.listed.items():
            if not name[0].isupper():
                continue
            if values[0] in INDEX:
                replacement = values[0]
            elif name in "XZ":
                replacement = name.lower()
            else:
                continue
            formula, replaced = re.subn(rf"{name}(?![a-w'])", replacement, formula)
            if not replaced:
                raise InputError(f"{name} is given a value but is not in the formula")
        return formula


def split_values(text: str) -> tuple[str, Values]:
    """The formula, and what follows it about its variables."""
    text = re.sub(_UNIT_BEFORE_VALUES, r"\1=\3\2", text)
    end = re.search(_END_OF_FORMULA, text)
    if not end:
        return text, Values()
    formula = text[: end.start()]
    clauses = re.sub(r"[][()]|\b(?:and|or|with|where)\b|&", ";", text[end.end() :])
    clauses = re.sub(rf"(?<=\d)[ ,;]+(?:in)?({_PERCENT})", r"\1", clauses)  # x = 1, 2 (in mol%)
    clauses, ambiguous = _with_decimal_points(clauses, formula)

    listed: dict[str, list[str]] = {}
    ranges = []
    for piece in re.split(_BETWEEN_CLAUSES, clauses):
        clause = piece.strip(" ,;")
        if re.search(_RANGE, clause):
            ranges.append(clause)
            continue
        names, values = _names_and_values(clause)
        for name in names:
            listed[name] = list(dict.fromkeys([*listed.get(name, []), *values]))
    listed = {name: _in_one_unit(name, values) for name, values in listed.items()}

    notes = []
    if any("%" in values[0] for values in listed.values()):  # (x=0.1, y=0.5 mol%)
        for name, values in listed.items():
            if "%" not in values[0] and values[0] not in INDEX:
                notes.append(f"{name} has no % of its own, so it is not read as a percentage.")
    return formula, Values(listed, tuple(ranges), tuple(name for name in ambiguous if name in listed), tuple(notes))


def _with_decimal_points(clauses: str, formula: str) -> tuple[str, tuple[str, ...]]:
    """The clauses with points for decimal commas, and the variables whose comma may instead part two values."""
    ambiguous = []
    for name, first, second in re.findall(_TWO_NUMBERS_AROUND_COMMA, clauses):
        if first == "0" or second == "5" or second <= first:  # few list 1,5 or 2,1; but x=1,2 is rarely a decimal
            clauses = re.sub(rf"({name} ?= ?){first},{second}", rf"\g<1>{first}.{second}", clauses)
            ambiguous.append(name)
    if re.search(r"0,\d", formula + clauses):  # another decimal comma settles the matter
        ambiguous = []
    clauses = re.sub(r"(?<![\d.])(?<!\d,)0,(\d+)(?![\d.]|,\d)", r"0.\1", clauses)  # 0,35 but not 0,1,2
    return clauses, tuple(ambiguous)


def _names_and_values(clause: str) -> tuple[list[str], list[str]]:
    """The two sides of a clause such as x = y = 0.1, 0.2. Only a name with a capital may stand for elements."""
    *names, right_side = re.split(r" ?[=~] ?", clause)
    if re.search(r"(?:wt|mass|vol)\.? ?%", right_side):
        raise InputError(f"{clause[:40]!r} is by weight or volume; give it in moles")
    values = [value.strip() for value in re.split(r"[,;]|(?<=[\d%]) (?=\d)", right_side) if value.strip()]
    for name in names:
        is_placeholder = name[:1].isupper()
        all_valid = all(re.fullmatch(_VALUE, value) or (is_placeholder and value in INDEX) for value in values)
        if not (values and all_valid and re.fullmatch(_NAME, name)):
            raise InputError(f"cannot tell the value in {clause[:40]!r}; write it as in (x=0.1, y=0.2)")
    return names, values


def _in_one_unit(name: str, values: list[str]) -> list[str]:
    """The values, each with the unit that is written once at an end of the list: 0.1, 0.3, 0.5 mol%."""
    units = [unit[0] for value in values if (unit := re.search(_PERCENT, value))]
    if not units:
        return values
    without_unit = [value for value in values if "%" not in value and value.strip("0.")]  # zero needs none
    is_written_once_at_an_end = len(units) == 1 and ("%" in values[0] or "%" in values[-1])
    if without_unit and (not is_written_once_at_an_end or without_unit[0] in INDEX):
        raise InputError(f"only some values of {name} are percentages; write % after each, or only after the last")
    return [value if "%" in value else value + units[0] for value in values]
