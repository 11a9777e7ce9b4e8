"""Read a formula as a chemist writes it.

A text passes through `typography`, `variables`, `labels` and `punctuation` to the `grammar`; `mistakes` names what is
wrong with one that fails. A plain formula, which none of those steps would change, takes a short cut.
"""

import itertools
import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from precursa.chemistry.elements import INDEX
from precursa.chemistry.formula import NEGLIGIBLE, Formula, with_nominal
from precursa.chemistry.parser.labels import without_charges, without_labels
from precursa.chemistry.parser.mistakes import doubts, refuse_non_formula, refuse_strangers, refuse_typos
from precursa.chemistry.parser.punctuation import STOP_BETWEEN_COMPOUNDS, punctuate
from precursa.chemistry.parser.typography import plain_text, round_brackets
from precursa.chemistry.parser.variables import split_values
from precursa.errors import InputError

if TYPE_CHECKING:
    from precursa.chemistry.parser.grammar import Evaluation

MAX_CHARACTERS = 500
MAX_AMOUNT = 1e6
MAX_SERIES = 200

_COUNT = r"(?:[1-9][0-9]?(?:\.[0-9]{1,8})?|0\.(?=0*[1-9])[0-9]{1,8})"
_ATOM = rf"[A-Z][a-z]?+{_COUNT}?+"
_PLAIN = re.compile(rf"(?:{_ATOM}|\((?:{_ATOM}){{2,}}\)(?!$){_COUNT}?+)++")
# Plain to the eye, but perhaps a hydrate, a ligand, an oxidation state, an acronym or a slip.
_DECEPTIVE = re.compile(r"H2[O0]|NH3|Ac|OPr|I[IV]|VI|\([A-Z]{3,}\)|ON$|BCO|BSC|KNN|^(?:[A-Z]+|..)\d*$")
_TOKEN = re.compile(r"([A-Z][a-z]?|[()])([0-9.]*)")


def parse_formula(text: str) -> Formula:
    """The composition of a formula whose amounts are all given. Raises `InputError`, with the cause, on any other text.

    >>> parse_formula("La1-xSrxMnO3 (x = 0.3)").amounts  # moles of each element in one mole
    {'La': 0.7, 'Sr': 0.3, 'Mn': 1.0, 'O': 3.0}
    """
    return _read_plain(text) or _read(text, strict=True)


def parse_target(text: str) -> Formula:
    """Like `parse_formula`, but an amount that is not given becomes a nominal one, with a note."""
    return _read_plain(text) or _read(text, strict=False)


def expand_series(text: str) -> list[str]:
    """One text for each listed value, or combination of values. Any other text, good or bad, comes back as it is."""
    try:
        if "=" not in text or len(text) > MAX_CHARACTERS:
            return [text]
        formula, values = split_values(plain_text(text))
    except InputError:
        return [text]
    if not 1 < math.prod(map(len, values.listed.values())) <= MAX_SERIES:
        return [text]
    clauses = [[f"{name}={value}" for value in listed] for name, listed in values.listed.items()]
    return [f"{formula} ({', '.join((*chosen, *values.ranges))})" for chosen in itertools.product(*clauses)]


def _read_plain(text: str) -> Formula | None:
    if not (isinstance(text, str) and len(text) <= MAX_CHARACTERS and _PLAIN.fullmatch(text)):
        return None
    if _DECEPTIVE.search(text) or STOP_BETWEEN_COMPOUNDS.search(text):
        return None
    amounts: dict[str, float] = {}
    into = amounts
    for symbol, count in _TOKEN.findall(text):
        if symbol in INDEX:
            into[symbol] = into.get(symbol, 0.0) + (float(count) if count else 1.0)
        elif symbol == "(":
            into = {}
        elif symbol == ")":
            for element, amount in into.items():
                amounts[element] = round(amounts.get(element, 0.0) + amount * (float(count) if count else 1.0), 12)
            into = amounts
        else:
            return None
    return Formula(text, amounts, notes=doubts(text))


def _read(text: str, *, strict: bool) -> Formula:
    if not isinstance(text, str):
        raise InputError(f"a formula is text, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the formula has {len(text):,} characters; the limit is {MAX_CHARACTERS}")
    if not text.strip():
        raise InputError("the formula is empty")
    try:
        formula = _interpret(text, strict)
    except InputError as error:
        shown = text.strip()
        raise InputError(f"cannot read {shown[:80] + '…' * (len(shown) > 80)!r}: {error}") from None
    return replace(formula, amounts=dict(formula.amounts), charges=dict(formula.charges))  # the cache keeps its own


@lru_cache(maxsize=4096)  # the same hydrates are read again for every weighing
def _interpret(text: str, strict: bool) -> Formula:
    from precursa.chemistry.parser import grammar  # a plain formula should not wait for lark

    body, values = split_values(plain_text(text))
    if (count := math.prod(map(len, values.listed.values()))) > 1:
        raise InputError(f"it is a series of {count:,} targets, not one; give one value at a time")
    notes: list[str] = []
    charges: dict[str, int] = {}
    numbers = values.numbers(body)
    host, dopants = _host_and_dopants(values.substituted(body), "".join(numbers), notes, charges)
    trees = [grammar.parse(host), *(grammar.parse(dopant) for dopant, _ in dopants)]
    used = set().union(*map(grammar.variables_in, trees))
    if (unused := numbers.keys() - used) and not any(percent for _, percent in dopants):
        raise InputError(f"{min(unused)} is given a value but is not in the formula")
    free = frozenset(used - numbers.keys())

    def evaluate(trial: dict[str, float]) -> grammar.Evaluation:
        evaluation = grammar.Evaluation(numbers | trial, free)
        evaluation.add_host(trees[0])
        for tree, (_, percent) in zip(trees[1:], dopants, strict=True):
            evaluation.add_dopant(tree, percent)
        return evaluation

    result = _with_free_variables(evaluate, free, values.ranges) if free else evaluate({})
    if strict and result.unknown:
        raise InputError(f"{result.gaps[0]}, so it has no exact composition")
    unknown = frozenset(result.unknown)
    amounts = with_nominal({element: round(amount, 12) for element, amount in result.amounts.items()}, unknown)
    if max(amounts.values()) > MAX_AMOUNT:
        raise InputError(f"an amount is over {MAX_AMOUNT:,.0f}")
    if unknown:
        why = "; ".join(dict.fromkeys(result.gaps))
        notes.insert(0, f"No masses, because {why}. A nominal amount is assumed for {', '.join(sorted(unknown))}.")
    notes += [*result.notes, *doubts(host)]
    return Formula(text, amounts, unknown, result.water, tuple(dict.fromkeys(notes)), charges)


def _host_and_dopants(
    body: str, named: str, notes: list[str], charges: dict[str, int]
) -> tuple[str, list[tuple[str, bool]]]:
    """The punctuated host, and each punctuated dopant with whether it came with a percentage."""
    refuse_non_formula(body)
    body = re.sub(r":(?= ?[\d.]* ?H2O$)", "·", without_labels(body, notes))
    # Other letters are variables only where they must be, or any word would be a formula.
    implied = re.findall(r"(?:(?:^|[-+±·.]) ?[\d.]*|(?=n ?H2O))([a-df-z])(?![a-z])", body)
    letters = "".join(("xyz", named, *implied))
    host, colon, rest = body.partition(":")
    pieces = [(without_charges(host.strip(), charges, dopants=False), False)]
    if colon:
        rest = re.sub(r"\([\d.]+(?: ?[/:] ?[\d.]+)+ ?(?:mol|at|wt)?\.? ?%\)$", "", rest)  # Yb/Er (18/2 mol%)
        rest = re.sub(r"(?<![\d.])0,(?=\d)", "0.", without_charges(rest.strip(), charges, dopants=True))
        for item in re.split(r"[,;:&]| and |/(?!\d+ ?$)(?<!\d/)|/(?= ?[A-Z])", rest):
            bare, percent = re.subn(r"\(?(?:[\d.]+|[xyz]) ?(?:(?:mol|at|wt|mass)e?\.? ?)?%\)?", "", item)
            pieces.append((bare, percent > 0))
    punctuated = []
    for piece, is_percent in pieces:
        if not piece.strip():
            raise InputError("a host or a dopant is missing beside the colon" if colon else "it names no element")
        compact = punctuate(round_brackets(piece.strip()), notes)
        refuse_non_formula(compact)
        refuse_strangers(compact, letters)
        refuse_typos(compact)
        punctuated.append((compact, is_percent))
    return punctuated[0][0], punctuated[1:]


def _with_free_variables(
    evaluate: Callable[[dict[str, float]], "Evaluation"], free: frozenset[str], ranges: tuple[str, ...]
) -> "Evaluation":
    """Take each variable with no value as zero. What it alone brings in is then a trace of unknown amount."""
    for trial in (0.0, 0.5, 2.0):  # zero leaves nothing of FexOy
        start = dict.fromkeys(free, trial)
        try:
            result = evaluate(start)
        except InputError:
            if trial == 2:
                evaluate(dict.fromkeys(free, 0.0))
                raise
            continue
        if any(amount > NEGLIGIBLE for element, amount in result.amounts.items() if element != "O"):
            break
    absent = {element for element, amount in result.amounts.items() if amount <= NEGLIGIBLE}
    for name in sorted(free):
        # The others move too, so that the y of (Sr1-yCay)x counts and the x of Ax-y leaves nothing negative.
        near = {other: trial + 1e-3 * 0.4**rank for rank, other in enumerate(sorted(free))}
        before, after = evaluate(near).amounts, evaluate(near | {name: near[name] * 1.01}).amounts
        moved = {element for element in after if abs(after[element] - before[element]) > 1e-13}
        if not moved:
            continue
        if not (trial or moved & absent) and (moved == {"O"} or name == "d" or name > "z"):
            result.notes.append(f"{name} is taken as 0, so the amount of {', '.join(sorted(moved))} is nominal.")
            continue
        result.unknown |= moved & absent or moved
        bounded = any(name in clause for clause in ranges)
        result.gaps.append(f"{name} has a range, not one value" if bounded else f"{name} has no value")
    return result
