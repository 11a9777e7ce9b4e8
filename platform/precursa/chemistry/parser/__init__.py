"""Read a formula as a chemist writes it.

A text passes through `typography`, `variables`, `labels` and `punctuation` to the `grammar`; `unknowns` and `dopants`
settle the amounts that it leaves open. `mistakes` and `strays` name what is wrong with a text, and `suggestions`
repairs it. A plain formula, which none of those steps would change, takes a short cut.
"""

import itertools
import math
import re
from dataclasses import replace
from functools import lru_cache

from precursa.chemistry.acronyms import ACRONYM_LOOKALIKES
from precursa.chemistry.elements import INDEX
from precursa.chemistry.formula import NEGLIGIBLE, Formula, atoms_of, with_nominal
from precursa.chemistry.parser.dopants import on_their_sites, with_halide_for_traces
from precursa.chemistry.parser.labels import without_charges, without_labels
from precursa.chemistry.parser.mistakes import (
    ELEMENT,
    likely_slip,
    refuse_non_formula,
    refuse_strangers,
    refuse_typos,
    zero_for_oxygen,
)
from precursa.chemistry.parser.punctuation import STOP_BETWEEN_COMPOUNDS, WATER_COUNT_N, punctuate
from precursa.chemistry.parser.shared_sites import may_share_a_site, with_shared_sites
from precursa.chemistry.parser.strays import (
    REGISTRY_FORMULA,
    refuse_colons_for_points,
    refuse_lost_charge,
    refuse_lost_sign,
    refuse_strays,
)
from precursa.chemistry.parser.suggestions import SlipError, explained
from precursa.chemistry.parser.typography import plain_text, refuse_lookalikes, round_brackets
from precursa.chemistry.parser.unknowns import with_free_variables, with_small_variables, without_oxygen_offset
from precursa.chemistry.parser.variables import split_values
from precursa.errors import InputError

MAX_CHARACTERS = 500
MAX_AMOUNT = 1e6
MAX_SERIES = 200

_COUNT = r"(?:[1-9][0-9]{0,3}(?:\.[0-9]{1,8})?|0\.(?=0*[1-9])[0-9]{1,8})"
_ATOM = rf"[A-Z][a-z]?+{_COUNT}?+"
_PLAIN = re.compile(rf"(?:{_ATOM}|\((?:{_ATOM}){{2,}}\)(?!$){_COUNT}?+)++")
_SUM_FORMULA = re.compile(rf"{_ATOM}(?: {_ATOM})++")
# Each branch of these searches starts with a literal character, which makes them three times as fast.
# Plain to the eye, but perhaps a hydrate, a ligand, an oxidation state, an acronym or a slip.
_DECEPTIVE = re.compile(r"H2[O0]|NH3|Ac|OPr|OY|I[IV]|VI|\([A-Z]{3,}\)|ON$|BCO|BSC|KNN|C$(?<=\d{3}C)|K$(?<=\d{3}K)")
_INNER_ZERO = re.compile(r"0(?:\d$|(?<=[A-Za-z)]\d0)\d|(?<=[A-Za-z)]\d\d0)\d)")  # LiNi0.5Mn1.504, Fe203
# What a reading would write in another way: a count of one, a zero at the end, a long decimal, a cation after oxygen.
_UNTIDY = re.compile(r"1(?<=[A-Za-z]1)(?![\d.])|\.(?:\d*0(?!\d)|\d{8})|O[\d.]*[A-Z]")
_SHORT = re.compile(r"(?:[A-Z]+|..)\d*")
_GROUPED = rf"(?:{ELEMENT}|[\d./)]|\((?!(?:{ELEMENT})\)))+"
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


def host_text(text: str) -> str:
    """A target's text without labels, values or dopants, and with `|`, `·` or `@` between its components.

    >>> host_text("c-Li7La3Zr2O12:Al (LLZO)"), host_text("0.7Al2O3 - 0.3Ni")
    ('Li7La3Zr2O12', '0.7Al2O3|0.3Ni')
    """
    try:
        return text if _PLAIN.fullmatch(text) else _interpret(text, strict=False)[1]
    except InputError:  # a corpus may give amounts beside a text that is no formula
        return text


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
    as_typed = {name: [values.listed[name][0].replace(".", ",")] for name in values.or_listed}  # still ambiguous
    clauses = [[f"{name}={value}" for value in listed] for name, listed in (values.listed | as_typed).items()]
    return [f"{formula} ({', '.join((*chosen, *values.ranges))})" for chosen in itertools.product(*clauses)]


def _read_plain(text: str) -> Formula | None:
    if not (isinstance(text, str) and len(text) <= MAX_CHARACTERS and _PLAIN.fullmatch(text)):
        return None
    if _DECEPTIVE.search(text) or _SHORT.fullmatch(text):
        return None
    if "." in text and STOP_BETWEEN_COMPOUNDS.search(text):
        return None
    if _INNER_ZERO.search(text) and zero_for_oxygen(text):
        return None
    if "." in text[-4:-2] and text[-1].isalpha() and re.fullmatch(REGISTRY_FORMULA, text):  # CO3.2Li
        return None
    if "(" in text and may_share_a_site(text):
        return None
    amounts: dict[str, float] = {}
    into, tokens = amounts, _TOKEN.findall(text)
    for symbol, count in tokens:
        if symbol in INDEX:
            into[symbol] = into.get(symbol, 0.0) + (float(count) if count else 1.0)
        elif symbol == "(":
            into = {}
        elif symbol == ")":
            for element, amount in into.items():
                amounts[element] = round(amounts.get(element, 0.0) + amount * (float(count) if count else 1.0), 12)
            into = amounts
            if max(amounts.values()) > MAX_AMOUNT / 2 or min(amounts.values()) <= NEGLIGIBLE:
                return None
        else:
            return None
    is_its_reading = "(" in text or (len(tokens) == len(amounts) and not _UNTIDY.search(text))
    return Formula(text, amounts, notes=_doubts(text, text), as_typed=text if is_its_reading else "")


def _read_sum_formula(text: str) -> Formula | None:
    """A formula with a word for each element, as pymatgen and CIFs write it: Ba3 Ti2 O6 F10. No word is a label."""
    words = text.split()
    if len(words) == 1 and words[0] in ACRONYM_LOOKALIKES:
        amounts = {element: float(count) for element, count in atoms_of(words[0]).items()}
        note = f"{words[0]} is read as the elements {', '.join(amounts)}, not as an acronym."
        return Formula(text, amounts, notes=(note,))
    if len(words) < 2 or not _SUM_FORMULA.fullmatch(" ".join(words)):
        return None
    amounts = {symbol: float(count or 1) for symbol, count in _TOKEN.findall(text)}
    if len(amounts) < len(words) or not amounts.keys() <= INDEX.keys():
        return None
    if "O" not in amounts and zero_for_oxygen("".join(words)):  # Li4 Ti5012
        return None
    return Formula(text, amounts)


def _read(text: str, *, strict: bool) -> Formula:
    if not isinstance(text, str):
        raise InputError(f"a formula is text, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the formula has {len(text):,} characters; the limit is {MAX_CHARACTERS}")
    if not text.strip():
        raise InputError("the formula is empty")
    if formula := _read_sum_formula(text):
        return formula
    try:
        formula, host = _interpret(text, strict)
    except InputError as error:
        cause = _with_suggestion(error, text) if isinstance(error, SlipError) else error
        shown = text.strip()
        raise InputError(f"cannot read {shown[:80] + '…' * (len(shown) > 80)!r}: {cause}") from None
    amounts, charges = dict(formula.amounts), dict(formula.charges)  # the cache keeps its own
    return replace(formula, amounts=amounts, charges=charges, notes=formula.notes + _doubts(host, text))


def _doubts(host: str, text: str) -> tuple[str, ...]:
    """Warnings where the text is a formula as it stands, but another is likely to be meant."""
    slip = likely_slip(host)
    return (_with_suggestion(slip, text),) if slip else ()


def _with_suggestion(slip: SlipError, text: str) -> str:
    return explained(slip, [" ".join(text.split()), plain_text(text)], lambda meant: _interpret(meant, strict=False))


@lru_cache(maxsize=4096)  # the same hydrates are read again for every weighing
def _interpret(text: str, strict: bool) -> tuple[Formula, str]:
    """The formula, and its host as punctuated."""
    from precursa.chemistry.parser import grammar  # a plain formula should not wait for lark

    if len(text) > MAX_CHARACTERS:
        raise InputError("it is too long")  # a suggestion, which may have grown
    refuse_lookalikes(plain := plain_text(text))
    body, values = split_values(plain)
    if (count := math.prod(map(len, values.listed.values()))) > 1:
        raise InputError(f"it is a series of {count:,} targets, not one; give one value at a time")
    notes = list(values.notes)
    charges: list[tuple[str, int]] = []
    numbers = values.numbers(body)
    host, dopants = _host_and_dopants(values.substituted(body), "".join(numbers), notes, charges)

    def amounts_of(compound: str) -> dict[str, float]:
        tree = grammar.parse(compound)
        open_variables = frozenset(grammar.variables_in(tree) - numbers.keys())
        evaluation = grammar.Evaluation(numbers | dict.fromkeys(open_variables, 0.0), open_variables)
        evaluation.add_host(tree)
        return evaluation.amounts

    host, site_notes = with_shared_sites(host, amounts_of)
    notes += site_notes
    host = without_oxygen_offset(host, numbers.keys(), amounts_of)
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

    result = with_free_variables(evaluate, free, values.ranges) if free else evaluate({})
    values.refuse_ambiguous(body, lambda other: evaluate(dict.fromkeys(free, 0.0) | other))
    if strict and result.unknown:
        raise InputError(f"{result.gaps[0]}, so it has no exact composition")
    unknown = frozenset(result.unknown)
    placed = on_their_sites(result.amounts, result.dopants, charges, notes) if result.dopants else result.amounts
    amounts = with_nominal({element: round(amount, 12) for element, amount in placed.items()}, unknown)
    amounts = with_halide_for_traces(amounts, unknown, charges)
    if max(amounts.values()) > MAX_AMOUNT:
        raise InputError(f"an amount is over {MAX_AMOUNT:,.0f}")
    if unknown:
        why = "; ".join(dict.fromkeys(result.gaps))
        notes.insert(0, f"No masses, because {why}. A nominal amount is assumed for {', '.join(sorted(unknown))}.")
    as_typed = "" if dopants or result.notes else _with_groups(host, plain)
    said = tuple(dict.fromkeys(notes + result.notes))
    return Formula(text, amounts, unknown, result.water, said, dict(charges), as_typed), host


def _with_groups(host: str, typed: str) -> str:
    """The host without its water, if it was typed as only elements, numbers and groups, and reads the same alone."""
    dry = re.sub(r"·[\d./xn]*H2O$", "", host)
    if "(" not in dry or not re.fullmatch(_GROUPED, dry):
        return ""
    if typed.replace("[", "(").replace("]", ")") == dry:  # K3[Fe(C2O4)3]
        return typed
    return dry if dry in typed.replace(" ", "") and _read_plain(dry) else ""  # β-Ca3(PO4)2, Co(NO3)2.6H2O


def _host_and_dopants(
    body: str, named: str, notes: list[str], charges: list[tuple[str, int]]
) -> tuple[str, list[tuple[str, bool]]]:
    """The punctuated host, and each punctuated dopant with whether it came with a percentage."""
    refuse_non_formula(body)
    refuse_colons_for_points(body)
    body = re.sub(r":(?= ?[\d.]* ?H2O$)", "·", without_labels(body, notes))
    host, colon, rest = body.partition(":")
    host = with_small_variables(host.strip(), notes)
    refuse_strays(host)
    # Other letters are variables only where they must be, or any word would be a formula.
    implied = re.findall(rf"(?:(?:^|[-+±·.]) ?[\d.]*|(?={WATER_COUNT_N} ?H2O))([a-df-z])(?![a-z])", host + colon + rest)
    letters = "".join(("xyz", named, *implied))
    pieces = [(without_charges(host, charges, dopants=False), False)]
    if colon:
        rest = re.sub(r"\([\d.]+(?: ?[/:] ?[\d.]+)+ ?(?:mol|at|wt)?\.? ?%\)$", "", rest)  # Yb/Er (18/2 mol%)
        rest = re.sub(r"(?<![\d.])0,(?=\d)", "0.", without_charges(rest.strip(), charges, dopants=True))
        for item in re.split(r"[,;:&]| and |/(?!\d+ ?$)(?<!\d/)|/(?= ?[A-Z])", rest):
            refuse_lost_charge(item.strip())
            bare, percent = re.subn(r"\(?(?:[\d.]+|[xyz]) ?(?:(?:mol|at|wt|mass)e?\.? ?)?%\)?", "", item)
            pieces.append((bare, percent > 0))
    punctuated = []
    for piece, is_percent in pieces:
        if not piece.strip():
            raise InputError("a host or a dopant is missing beside the colon" if colon else "it names no element")
        compact = punctuate(round_brackets(piece.strip()), notes)
        refuse_non_formula(compact)
        refuse_lost_sign(compact, host + rest)
        refuse_strangers(compact, letters)
        refuse_typos(compact)
        punctuated.append((compact, is_percent))
    return punctuated[0][0], punctuated[1:]
