"""How a run went, from the words that a group writes down. What cannot be read is never taken for a success."""

import re
from collections.abc import Sequence
from dataclasses import replace

from precursa.chemistry.reagents.lists import split_reagents
from precursa.corpus.phases import Role, roles
from precursa.corpus.plausible_runs import why_impossible
from precursa.corpus.recipe import FAILED, IMPURE, PURE, UNCLEAR, Phase, Recipe

PURE_FROM = 0.9  # of the product
FAILED_BELOW = 0.5
_NUMBER = r"[~≈<>≥≤]?\s*(\d+(?:[.,]\d+)?|\.\d+)\s*((?:wt|mol|vol|mass)?\.?\s*%)?"
_SHARE_LAST = re.compile(rf"(.+?)(?:\s*[:=(\[]\s*|\s+){_NUMBER}\s*[)\]]?")
_SHARE_FIRST = re.compile(r"[~≈<>≥≤]?\s*(\d+(?:[.,]\d+)?)\s*((?:wt|mol|vol|mass)?\.?\s*%)\s*(?:of )?(.+)")
_REMARK = re.compile(r"\s+\([a-z. ]+\)$")  # La2Zr2O7 (trace)
_A_TRACE = re.compile(r"(?i)\b(?:traces?|minor|little|weak)\b")
NOTHING = re.compile(r"(?!Na$)(?i:none|no|n/?a|nan|null|[-–—]+)")  # Na is sodium
NO_IMPURITY = re.compile(
    r"(?i)(?:none|no|nil|nothing|not|clean|undetected|n\.?d)(?:\s+(?:other|second(?:ary)?|extra|impurity|impurities|phases?"
    r"|peaks|detected|detectable|observed|found|seen|visible|present|by|in|p?xrd))*\.?(?:\s*\(p?xrd\))?"
)
_CARD_NUMBER = re.compile(r"(?i).*(?:icsd|cod|pdf|icdd|jcpds|#|no\.)\s*\d+[)\]]?")
# A success has to be the whole cell, since "pure" is also part of "not pure" and of "pure after a second firing?".
_WORDS = {
    PURE: re.compile(
        r"""^(?:(?:(?:phase|xrd)[\s-]*)?pure(?:[\s-]*phase)?|single[\s-]*phase|success(?:ful)?
        |no\ (?:impurit(?:y|ies)|second(?:ary)?\ phases?)(?:\ (?:detected|found|seen|observed))?
        |succeeded|work(?:ed|s)|ok(?:ay)?|good|pass(?:ed)?|y(?:es)?|true|[✓✔✅]|by\ xrd|xrd|[\s,;.!()-])+$""",
        re.VERBOSE,
    ),
    IMPURE: re.compile(
        r"(?<!no )impur|not (?:phase.)?pure|partial|mix|multi.?phase|(?<!no )second(?:ary)?.phase|mostly|minor"
    ),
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
    if not re.sub(r"xrd|by|[\s,;.!()-]", "", words):
        return UNCLEAR
    return next((outcome for outcome, pattern in _WORDS.items() if pattern.search(words)), UNCLEAR)


def read_phases(text: str, fractions: str = "", *, in_percent: bool = False) -> tuple[Phase, ...]:
    """The phases of a cell. `fractions` is for a file that has them in a column of their own.

    A name is kept as written, so that a word such as "pyrochlore" is not lost.
    """
    names: list[str] = []
    numbers: list[tuple[str, str] | None] = []
    parts = split_reagents(text)
    for part in parts:
        if NOTHING.fullmatch(part) or NO_IMPURITY.fullmatch(part):
            continue
        if found := _SHARE_FIRST.fullmatch(part):
            name, number = found[3], (found[1], found[2])
        elif (found := _SHARE_LAST.fullmatch(part)) and not _CARD_NUMBER.fullmatch(part):
            name, number = found[1], (found[2], found[3])
        else:
            name, number = part, None
        is_lone_trace = len(parts) == 1 and _A_TRACE.search(name)  # it may be the target, and is then no success
        names.append(name if is_lone_trace else _REMARK.sub("", name))
        numbers.append(number)
    listed = re.findall(_NUMBER, fractions if ";" in fractions else fractions.replace(",", " "))
    if len(listed) == len(names) and not any(numbers):
        numbers = listed
    return tuple(map(Phase, names, _shares(numbers, in_percent=in_percent)))


def judged(run: Recipe, stated: str = "") -> tuple[Recipe, str | None]:
    """The run with its outcome, and the reason if that is unclear.

    The outcome is that of the text `stated` or, if that is empty, what the phases show.
    """
    doubt = None
    if stated:
        run = replace(run, outcome=read_outcome(stated), found=_with_stated_share(run, stated))
        share = target_share(run)
        if run.outcome == UNCLEAR:
            doubt = f"its outcome {stated[:60]!r} is not pure, impure, failed or a purity"
        elif run.outcome == PURE and share is not None and share < FAILED_BELOW:
            doubt = f"its outcome is {stated[:60]!r}, but its phases leave only {share:.0%} for the target"
    elif unknown := _unknown_main_phase(run):
        doubt = f"it is not known whether {unknown.name[:60]!r} is the target: write the formula, or 'target'"
    elif _is_only_a_trace_of_target(run):
        doubt = f"its only phase is {run.found[0].name[:60]!r}: name the main phase too"
    elif run.found:
        share = target_share(run)
        run = replace(run, outcome=IMPURE if share is None else _graded(share))
    if doubt is None and run.worked and (impossible := why_impossible(run)):
        doubt = f"{impossible}: correct the temperature, or leave it out"
    return (replace(run, outcome=UNCLEAR) if doubt else run), doubt


def judged_again(stored: Recipe) -> tuple[Recipe, str | None]:
    """A stored run, made unclear with the reason if it is on record as a success that it cannot have been."""
    if not (stored.own and stored.worked):
        return stored, None
    return judged(stored, stored.outcome or "")


def target_share(run: Recipe) -> float | None:
    """How much of the product was the target, if the phases say. They may list only the impurities."""
    if not run.found or _unknown_main_phase(run):
        return None
    own: list[float | None] = []
    others: list[float | None] = []
    for phase, role in zip(run.found, roles(run.found, run.target), strict=True):
        (own if role is Role.TARGET else others).append(phase.fraction)
    if own and None not in own:
        return round(min(1.0, sum(filter(None, own))), 6)
    if None not in others:
        return round(max(0.0, 1 - sum(filter(None, others))), 6)
    return None


def _unknown_main_phase(run: Recipe) -> Phase | None:
    """A phase that may or may not be the target, and that would decide the outcome."""
    found = roles(run.found, run.target)
    for phase, role in zip(run.found, found, strict=True):
        may_be_main = Role.TARGET not in found if phase.fraction is None else phase.fraction >= FAILED_BELOW
        if role is Role.UNKNOWN and may_be_main:
            return phase
    return None


def _is_only_a_trace_of_target(run: Recipe) -> bool:
    if len(run.found) != 1 or run.found[0].fraction is not None or not _A_TRACE.search(run.found[0].name):
        return False
    return roles(run.found, run.target) == [Role.TARGET]


def _with_stated_share(run: Recipe, stated: str) -> tuple[Phase, ...]:
    share = read_share(stated)
    if not share or stated == "1" or Role.TARGET in roles(run.found, run.target):  # a bare 1 may well mean yes
        return run.found
    unknown = _unknown_main_phase(run)
    is_the_target = unknown is not None and unknown.fraction == share
    return (Phase(run.target.text, share), *(each for each in run.found if not (is_the_target and each is unknown)))


def _graded(share: float) -> str:
    if share >= PURE_FROM:
        return PURE
    return IMPURE if share >= FAILED_BELOW else FAILED


def _shares(numbers: Sequence[tuple[str, str] | None], *, in_percent: bool = False) -> list[float | None]:
    """Fractions from (digits, unit). If one number of a cell is a percentage, all are."""
    values = [float(number[0].replace(",", ".")) if number else None for number in numbers]
    has_unit = any(number[1] for number in numbers if number)
    whole = 100 if in_percent or has_unit or any(value > 1 for value in values if value) else 1
    return [None if value is None or value > whole else round(value / whole, 6) for value in values]
