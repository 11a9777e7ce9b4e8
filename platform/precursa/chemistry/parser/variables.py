"""The values given after a formula: `(x=0.3)`, `, x = 0.1, 0.2`, `(0 ≤ x ≤ 1)`, `(Ln = La, Nd)`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction

from precursa.chemistry.elements import INDEX
from precursa.errors import InputError

_NAME = r"(?:[a-zα-ω]|[A-Z][A-Za-z]?'?)"
_PERCENT = r" ?(?:mole?|at)?\.? ?%"
_VALUE = rf"-?(?:\d{{1,9}}/[1-9]\d{{0,9}}|\d{{0,9}}\.?\d{{1,20}})(?:{_PERCENT})?"
_BOUND = r"[<>≤≥]=?"
_START = rf"(?:[\d.]+ ?{_BOUND} ?)?(?:{_NAME} ?(?:=|{_BOUND})|[a-zα-ω] ?~)"


@dataclass(frozen=True, slots=True)
class Values:
    listed: dict[str, list[str]] = field(default_factory=dict)  # numbers or element symbols, as text
    ranges: tuple[str, ...] = ()  # clauses that bound a variable and do not fix it
    or_listed: tuple[str, ...] = ()  # variables given as in x=0,1, which may be one value or two
    notes: tuple[str, ...] = ()

    def numbers(self, formula: str) -> dict[str, float]:
        """The first value of each numeric variable."""
        numbers = {}
        for name, (value, *_) in self.listed.items():
            if value not in INDEX:
                # In (100-x)A-xB, x is itself the percentage.
                scale = 100 if "%" in value and not re.search(rf"\d\d ?- ?{name}|{name}[ a-z.]*%", formula) else 1
                numbers[name.lower()] = float(Fraction(re.sub(_PERCENT, "", value)) / scale)
        return numbers

    def refuse_ambiguous(self, formula: str, evaluate: Callable[[dict[str, float]], object]) -> None:
        """In La1-xSrxMnO3, x=0,3 can only be 0.3, since x=3 gives no compound. But x=0,1 may be x=0 and x=1."""
        for name in self.or_listed:
            value = self.listed[name][0]
            try:
                evaluate(Values({name: [value.partition(".")[2]]}).numbers(formula))
            except InputError:
                continue
            one, two = f"{name}={value}", f"{name}={value.replace('.', ', ')}"
            raise InputError(f"{one.replace('.', ',')} is ambiguous; write {one} for one value, or {two} for two")

    def substituted(self, formula: str) -> str:
        """The formula with each placeholder replaced by its element, and an X or Z that is a number by x or z."""
        for name, (value, *_) in self.listed.items():
            if name[0].isupper() and (value in INDEX or name in "XZ"):
                formula, count = re.subn(rf"{name}(?![a-w'])", value if value in INDEX else name.lower(), formula)
                if not count:
                    raise InputError(f"{name} is given a value but is not in the formula")
        return formula


def split_values(text: str) -> tuple[str, Values]:
    """The formula, and what follows it about its variables."""
    text = re.sub(rf"\b([a-z]) ?[(/](?:in )?({_PERCENT})\)? ?= ?([\d.]+)", r"\1=\3\2", text)  # x (mol%) = 1, 2
    start = re.search(rf"(?:[,;:]? ?[(\[] ?|[,;:] ?| )(?:(?:with|where|for|at) )?(?={_START})", text)
    if not start:
        return text, Values()
    rest = re.sub(r"[][()]|\b(?:and|or|with|where)\b|&", ";", text[start.end() :])
    rest = re.sub(rf"(?<=\d)[ ,;]+(?:in)?({_PERCENT})", r"\1", rest)  # x = 1, 2 (in mol%)
    # Nobody lists 1,5 or 2,1, and x=1,2 is rarely a decimal. Another decimal comma settles the matter.
    pairs = re.findall(rf"({_NAME}) ?= ?(\d),(\d|(?<=0,)[12]0)(?![\d.]|(?:{_PERCENT})?[ ,;]+[\d.])", rest)
    doubtful = [(name, first, last) for name, first, last in pairs if first == "0" or last == "5" or last <= first]
    for name, first, last in doubtful:
        rest = re.sub(rf"({name} ?= ?){first},{last}", rf"\g<1>{first}.{last}", rest)
    or_listed = () if re.search(r"0,\d", text[: start.start()] + rest) else tuple(name for name, _, _ in doubtful)
    rest = re.sub(r"(?<![\d.])(?<!\d,)0,(\d+)(?![\d.]|,\d)", r"0.\1", rest)  # 0,3 but not 0,1,2
    listed: dict[str, list[str]] = {}
    ranges = []
    for piece in re.split(rf"(?<![=<>≤≥ ,;])[ ,;]+(?={_START})", rest):
        clause = piece.strip(" ,;")
        if re.search(rf"{_BOUND}|\d ?%? ?(?:-|~|to|\.\.+) ?\d", clause):
            ranges.append(clause)
            continue
        *names, given = re.split(r" ?[=~] ?", clause)
        values = [value.strip() for value in re.split(r"[,;]|(?<=[\d%]) (?=\d)", given) if value.strip()]
        if re.search(r"(?:wt|mass|vol)\.? ?%", given):
            raise InputError(f"{clause[:40]!r} is by weight or volume; give it in moles")
        for name in names:
            odd = [v for v in values if not (re.fullmatch(_VALUE, v) or (name[:1].isupper() and v in INDEX))]
            if odd or not values or not re.fullmatch(_NAME, name):
                raise InputError(f"cannot tell the value in {clause[:40]!r}; write it as in (x=0.1, y=0.2)")
            listed[name] = list(dict.fromkeys([*listed.get(name, []), *values]))
    listed = {name: _in_one_unit(name, values) for name, values in listed.items()}
    notes = []
    if any("%" in values[0] for values in listed.values()):  # (x=0.1, y=0.5 mol%)
        bare = [name for name, (value, *_) in listed.items() if "%" not in value and value not in INDEX]
        notes = [f"{name} has no % of its own, so it is not read as a percentage." for name in bare]
    return text[: start.start()], Values(listed, tuple(ranges), or_listed, tuple(notes))


def _in_one_unit(name: str, values: list[str]) -> list[str]:
    """A unit that is written once holds for the whole list: 0.1, 0.3, 0.5 mol%."""
    units = [unit[0] for value in values if (unit := re.search(_PERCENT, value))]
    if not units:
        return values
    bare = [value for value in values if "%" not in value and value.strip("0.")]
    if bare and (len(units) > 1 or "%" not in values[0] + values[-1] or bare[0] in INDEX):
        raise InputError(f"only some values of {name} are percentages; write % after each, or only after the last")
    return [value if "%" in value else value + units[0] for value in values]
