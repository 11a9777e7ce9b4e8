"""How a run went, from the words that a group writes down. What cannot be read is never taken for a success."""

import re
from collections.abc import Sequence
from dataclasses import replace

from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.lists import split_reagents
from precursa.corpus.recipe import FAILED, IMPURE, PURE, UNCLEAR, Phase, Recipe
from precursa.errors import InputError

PURE_FROM = 0.9  # of the product
FAILED_BELOW = 0.5
_SAME_PHASE = 0.01  # in each element's share of the atoms
_NUMBER = r"[~≈<>≥≤]?\s*(\d+(?:[.,]\d+)?|\.\d+)\s*((?:wt|mol|vol|mass)?\.?\s*%)?"
_SHARE_LAST = re.compile(rf"(.+?)(?:\s*[:=(\[]\s*|\s+){_NUMBER}\s*[)\]]?")
_SHARE_FIRST = re.compile(r"[~≈<>≥≤]?\s*(\d+(?:[.,]\d+)?)\s*((?:wt|mol|vol|mass)?\.?\s*%)\s*(?:of )?(.+)")
_REMARK = re.compile(r"\s+\([a-z. ]+\)$")  # La2Zr2O7 (trace)
NOTHING = re.compile(r"(?!Na$)(?i:none|no|n/?a|nan|null|[-–—]+)")  # Na is sodium
# A success has to be the whole cell, since "pure" is also part of "not pure" and of "pure after a second firing?".
_WORDS = {
    PURE: re.compile(
        r"""^(?:(?:(?:phase|xrd)[\s-]*)?pure(?:[\s-]*phase)?|single[\s-]*phase|no\ impurit(?:y|ies)|success(?:ful)?
        |succeeded|work(?:ed|s)|ok(?:ay)?|good|pass(?:ed)?|y(?:es)?|true|[✓✔✅]|by\ xrd|xrd|[\s,;.!()-])+$""",
        re.VERBOSE,
    ),
    IMPURE: re.compile(r"(?<!no )impur|not (?:phase.)?pure|partial|mix|multi.?phase|second(?:ary)?.phase|mostly|minor"),
    FAILED: re.compile(r"fail|unsuccess|not? (?:work|form|react)|n't|melted|unreacted|^(?:no?|false|bad|[✗✘❌])$"),
}


def read_share(text: str) -> float | None:
    """`88%`, `88` or `0.88`."""
    found = re.fullmatch(rf"{_NUMBER}(?:\s*pur(?:e|ity))?", text.strip())
    return _shares([(found[1], found[2])])[0] if found else None


def read_outcome(text: str) -> str:
    """One of OUTCOMES, from words or from the target's share of the product."""
    if (share := read_share(text)) is not None:
        return UNCLEAR if text.startswith(("<", "≤")) and share >= PURE_FROM else _graded(share)
    words = text.casefold()
    named = (outcome for outcome, pattern in _WORDS.items() if pattern.search(words))
    return next(named, UNCLEAR) if re.sub(r"xrd|by|[\s,;.!()-]", "", words) else UNCLEAR


def read_phases(text: str, fractions: str = "") -> tuple[Phase, ...]:
    """`fractions` is for a file that has them in a column of their own.

    A name is kept as written, so that a word such as "pyrochlore" is not lost.
    """
    names: list[str] = []
    numbers: list[tuple[str, str] | None] = []
    for part in () if NOTHING.fullmatch(text) else split_reagents(text):
        if found := _SHARE_FIRST.fullmatch(part):
            name, number = found[3], (found[1], found[2])
        elif found := _SHARE_LAST.fullmatch(part):
            name, number = found[1], (found[2], found[3])
        else:
            name, number = part, None
        names.append(_REMARK.sub("", name))
        numbers.append(number)
    listed = re.findall(_NUMBER, fractions if ";" in fractions else fractions.replace(",", " "))
    if len(listed) == len(names) and not any(numbers):
        numbers = listed
    return tuple(map(Phase, names, _shares(numbers)))


def judged(run: Recipe, stated: str = "") -> Recipe:
    """The run with its outcome: that of the cell `stated` or, if that is empty, what its phases show."""
    if stated:
        share, found = read_share(stated), run.found
        # A bare 1 may well mean yes.
        if share and stated != "1" and not any(is_target(each, run.target) for each in found):
            found = (Phase(run.target.text, share), *found)
        return replace(run, outcome=read_outcome(stated), found=found)
    if not run.found:
        return run
    share = target_share(run)
    return replace(run, outcome=IMPURE if share is None else _graded(share))


def target_share(run: Recipe) -> float | None:
    """How much of the product was the target, if the phases say. They may list only the impurities."""
    own = [phase.fraction for phase in run.found if is_target(phase, run.target)]
    others = [phase.fraction for phase in run.found if not is_target(phase, run.target)]
    for fractions, whole in ((own, False), (others, True)):
        if (fractions or (whole and own)) and None not in fractions:
            total = sum(filter(None, fractions))
            return round(max(0.0, 1 - total) if whole else min(1.0, total), 6)
    return None


def is_target(phase: Phase, target: Formula) -> bool:
    """In any order or scale, and whatever the amounts that the target leaves open, such as the δ of YBa2Cu3O7-δ."""
    if phase.name.casefold() in ("target", "product") or phase.name == target.text:
        return True
    try:
        found = parse_target(phase.name)
    except InputError:
        return False
    fixed = (target.amounts.keys() | found.amounts.keys()) - target.unknown - found.unknown
    if not fixed or not fixed <= target.amounts.keys() & found.amounts.keys():
        return False
    totals = [sum(each.amounts[element] for element in fixed) for each in (target, found)]
    return all(abs(target.amounts[each] / totals[0] - found.amounts[each] / totals[1]) < _SAME_PHASE for each in fixed)


def _graded(share: float) -> str:
    return PURE if share >= PURE_FROM else IMPURE if share >= FAILED_BELOW else FAILED


def _shares(numbers: Sequence[tuple[str, str] | None]) -> list[float | None]:
    """From (digits, unit). If one number of a cell is a percentage, all are."""
    values = [number and float(number[0].replace(",", ".")) for number in numbers]
    percent = any(number and number[1] for number in numbers) or any(value and value > 1 for value in values)
    whole = 100 if percent else 1
    return [round(value / whole, 6) if isinstance(value, float) and value <= whole else None for value in values]
