"""The values given after a formula: `(x=0.3)`, `, x = 0.1, 0.2`, `(0 ≤ x ≤ 1)`, `(Ln = La, Nd)`."""

import re
from dataclasses import dataclass, field
from fractions import Fraction

from precursa.chemistry.elements import INDEX
from precursa.errors import InputError

_NAME = r"(?:[a-zα-ω]|[A-Z][A-Za-z]?'?)"
_VALUE = r"-?(?:\d{1,9}/[1-9]\d{0,9}|\d{0,9}\.?\d{1,20})(?: ?(?:mol|at)?\.? ?%)?"
_BOUND = r"[<>≤≥]=?"
_START = rf"(?:[\d.]+ ?{_BOUND} ?)?(?:{_NAME} ?(?:=|{_BOUND})|[a-zα-ω] ?~)"


@dataclass(frozen=True, slots=True)
class Values:
    listed: dict[str, list[str]] = field(default_factory=dict)  # numbers or element symbols, as text
    ranges: tuple[str, ...] = ()  # clauses that bound a variable and do not fix it

    def numbers(self, formula: str) -> dict[str, float]:
        """The first value of each numeric variable."""
        numbers = {}
        for name, (value, *_) in self.listed.items():
            if value not in INDEX:
                # In (100-x)A-xB, x is itself the percentage.
                scale = 100 if "%" in value and not re.search(rf"\d\d ?- ?{name}|{name}[ a-z.]*%", formula) else 1
                numbers[name.lower()] = float(Fraction(re.sub(r" ?(?:mol|at)?\.? ?%", "", value)) / scale)
        return numbers

    def substituted(self, formula: str) -> str:
        """The formula with each placeholder replaced by its element, and a capital X that is a number by x."""
        for name, (value, *_) in self.listed.items():
            if name[0].isupper() and (value in INDEX or name == "X"):
                formula, count = re.subn(rf"{name}(?![a-w'])", value if value in INDEX else "x", formula)
                if not count:
                    raise InputError(f"{name} is given a value but is not in the formula")
        return formula


def split_values(text: str) -> tuple[str, Values]:
    """The formula, and what follows it about its variables."""
    start = re.search(rf"(?:[,;:]? ?[(\[] ?|[,;:] ?| )(?:(?:with|where|for|at) )?(?={_START})", text)
    if not start:
        return text, Values()
    rest = re.sub(r"[][()]|\b(?:and|or|with|where)\b|&", ";", text[start.end() :])
    rest = re.sub(r"(?<![\d.])(?<!\d,)0,(\d+)(?![\d.]|,\d)", r"0.\1", rest)  # 0,3 but not 0,1,2
    listed: dict[str, list[str]] = {}
    ranges = []
    for piece in re.split(rf"(?<![=<>≤≥ ,;])[ ,;]+(?={_START})", rest):
        clause = piece.strip(" ,;")
        if re.search(rf"{_BOUND}|\d ?%? ?(?:-|~|to|\.\.+) ?\d", clause):
            ranges.append(clause)
            continue
        *names, given = re.split(r" ?[=~] ?", clause)
        values = [value.strip() for value in re.split(r"[,;]|(?<=\d) (?=\d)", given) if value.strip()]
        for name in names:
            odd = [v for v in values if not (re.fullmatch(_VALUE, v) or (name[:1].isupper() and v in INDEX))]
            if odd or not values or not re.fullmatch(_NAME, name):
                raise InputError(f"cannot tell the value in {clause[:40]!r}; write it as in (x=0.1, y=0.2)")
            listed[name] = list(dict.fromkeys([*listed.get(name, []), *values]))
    return text[: start.start()], Values(listed, tuple(ranges))
