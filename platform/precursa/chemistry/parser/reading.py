"""The full parser: each step from a text as it was typed to its amounts."""

import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache

from precursa.chemistry.formula import Formula, with_nominal
from precursa.chemistry.parser.charges import StatedCharges, without_charges
from precursa.chemistry.parser.dopants import on_their_sites, with_halide_for_traces
from precursa.chemistry.parser.labels import without_labels
from precursa.chemistry.parser.limits import MAX_AMOUNT, MAX_CHARACTERS
from precursa.chemistry.parser.mistakes import likely_slip, refuse_non_formula, refuse_typos, refuse_unknown_symbols
from precursa.chemistry.parser.patterns import ELEMENT, WATER_COUNT_N
from precursa.chemistry.parser.plain import read_acronym_lookalike, read_plain, read_sum_formula
from precursa.chemistry.parser.punctuation import punctuate
from precursa.chemistry.parser.shared_sites import with_shared_sites
from precursa.chemistry.parser.strays import (
    refuse_colons_for_points,
    refuse_lost_charge,
    refuse_lost_sign,
    refuse_strays,
)
from precursa.chemistry.parser.suggestions import SlipError, with_suggestion
from precursa.chemistry.parser.typography import plain_text, refuse_lookalikes, round_brackets
from precursa.chemistry.parser.unknowns import with_free_variables, with_small_variables, without_oxygen_offset
from precursa.chemistry.parser.variables import split_values
from precursa.errors import InputError

_CHARACTERS_SHOWN = 80  # of a text, in the error that refuses it
# Elements, numbers and brackets, but no bracket around a single element.
_ONLY_ATOMS_AND_GROUPS = rf"(?:{ELEMENT}|[\d./)]|\((?!(?:{ELEMENT})\)))+"
_LETTERS_AND_NUMBERS = re.compile(r"[A-Za-z0-9.]+")
_COLON_BEFORE_WATER = r":(?= ?[\d.]* ?H2O$)"
# A lone letter at the start, after a sign or a dot, or before H2O. An e is left out, as it may be an exponent's.
_IMPLIED_VARIABLE = rf"(?:(?:^|[-+±·.]) ?[\d.]*|(?={WATER_COUNT_N} ?H2O))([a-df-z])(?![a-z])"
_PERCENTAGES_AT_END = r"\([\d.]+(?: ?[/:] ?[\d.]+)+ ?(?:mol|at|wt)?\.? ?%\)$"  # Yb/Er (18/2 mol%)
_PERCENTAGE = r"\(?(?:[\d.]+|[xyz]) ?(?:(?:mol|at|wt|mass)e?\.? ?)?%\)?"  # 5%, x mol%, (2 at.%)
# A slash parts two dopants unless it is that of a fraction.
_BETWEEN_DOPANTS = r"[,;:&]| and |/(?!\d+ ?$)(?<!\d/)|/(?= ?[A-Z])"


@dataclass(frozen=True, slots=True)
class _Dopant:
    text: str
    is_percentage: bool  # it came with a percentage, which gives no amount and has been removed


def read(text: str, *, strict: bool) -> Formula:
    """Read any text, or raise an `InputError` that quotes it and names the cause.

    Args:
        text: The formula as it was typed.
        strict: Refuse a formula that leaves an amount open, instead of giving it a nominal one.
    """
    formula = read_plain(text)
    if formula is None:
        return read_in_full(text, strict=strict)
    slip = likely_slip(text)
    return replace(formula, notes=(_explain(slip, text),)) if slip else formula


def read_in_full(text: str, *, strict: bool) -> Formula:
    """The same as `read`, without the short cut for plain formulas."""
    if not isinstance(text, str):
        raise InputError(f"a formula is text, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the formula has {len(text):,} characters; the limit is {MAX_CHARACTERS}")
    if not text.strip():
        raise InputError("the formula is empty")
    if formula := read_sum_formula(text) or read_acronym_lookalike(text):
        return formula
    try:
        formula, host = _interpret(text, strict)
    except InputError as error:
        cause = _explain(error, text) if isinstance(error, SlipError) else error
        shown = text.strip()
        if len(shown) > _CHARACTERS_SHOWN:
            shown = shown[:_CHARACTERS_SHOWN] + "…"
        raise InputError(f"cannot read {shown!r}: {cause}") from None
    notes = formula.notes
    if slip := likely_slip(host):
        notes += (_explain(slip, text),)
    # The dictionaries are copied, since the cache keeps its own.
    return replace(formula, amounts=dict(formula.amounts), charges=dict(formula.charges), notes=notes)


def host_text(text: str) -> str:
    """A target's text without labels, values or dopants, and with `|`, `·` or `@` between its components.

    >>> host_text("c-Li7La3Zr2O12:Al (LLZO)"), host_text("0.7Al2O3 - 0.3Ni")
    ('Li7La3Zr2O12', '0.7Al2O3|0.3Ni')
    """
    if _LETTERS_AND_NUMBERS.fullmatch(text):
        return text
    try:
        return _interpret(text, strict=False)[1]
    except InputError:  # a corpus may give amounts beside a text that is no formula
        return text


def _explain(slip: SlipError, text: str) -> str:
    spellings = [" ".join(text.split()), plain_text(text)]
    return with_suggestion(slip, spellings, lambda repaired: _interpret(repaired, strict=False))


@lru_cache(maxsize=4096)  # the same hydrates are read again for every weighing
def _interpret(text: str, strict: bool) -> tuple[Formula, str]:
    """The formula, and the punctuated text of its host."""
    # A plain formula should not wait for lark to be imported.
    from precursa.chemistry.parser import grammar
    from precursa.chemistry.parser.evaluation import Evaluation, host_amounts

    if len(text) > MAX_CHARACTERS:
        raise InputError("it is too long")  # a suggestion, which may have grown
    plain = plain_text(text)
    refuse_lookalikes(plain)
    body, values = split_values(plain)
    members = math.prod(map(len, values.listed.values()))
    if members > 1:
        raise InputError(f"it is a series of {members:,} targets, not one; give one value at a time")
    notes = list(values.notes)
    charges: StatedCharges = []
    numbers = values.numbers(body)
    host, dopants = _host_and_dopants(values.substituted(body), "".join(numbers), notes, charges)
    host = with_shared_sites(host, lambda compound: host_amounts(compound, numbers), notes)
    host = without_oxygen_offset(host, numbers.keys(), lambda compound: host_amounts(compound, numbers))

    host_tree = grammar.parse(host)
    dopant_trees = [grammar.parse(dopant.text) for dopant in dopants]
    variables = grammar.variables_in(host_tree).union(*map(grammar.variables_in, dopant_trees))
    unused = numbers.keys() - variables
    if unused and not any(dopant.is_percentage for dopant in dopants):  # the x of x mol% has been removed
        raise InputError(f"{min(unused)} is given a value but is not in the formula")
    free = frozenset(variables - numbers.keys())

    def evaluate(trial_values: dict[str, float]) -> Evaluation:
        evaluation = Evaluation(numbers | trial_values, free)
        evaluation.add_host(host_tree)
        for tree, dopant in zip(dopant_trees, dopants, strict=True):
            evaluation.add_dopant(tree, dopant.is_percentage)
        return evaluation

    result = with_free_variables(evaluate, free, values.ranges, host) if free else evaluate({})
    values.refuse_ambiguous(body, lambda other_values: evaluate(dict.fromkeys(free, 0.0) | other_values))
    if strict and result.unknown:
        raise InputError(f"{result.why_unknown[0]}, so it has no exact composition")

    unknown = frozenset(result.unknown)
    amounts = result.amounts
    if result.dopants:
        amounts = on_their_sites(amounts, result.dopants, charges, notes)
    amounts = with_nominal({element: round(amount, 12) for element, amount in amounts.items()}, unknown)
    amounts = with_halide_for_traces(amounts, unknown, charges)
    if max(amounts.values()) > MAX_AMOUNT:
        raise InputError(f"an amount is over {MAX_AMOUNT:,.0f}")
    if unknown:
        why = "; ".join(dict.fromkeys(result.why_unknown))
        notes.insert(0, f"No masses, because {why}. A nominal amount is assumed for {', '.join(sorted(unknown))}.")
    as_typed = "" if dopants or result.notes else _with_groups_as_typed(host, plain)
    distinct_notes = tuple(dict.fromkeys(notes + result.notes))
    return Formula(text, amounts, unknown, result.water, distinct_notes, dict(charges), as_typed), host


def _with_groups_as_typed(host: str, typed: str) -> str:
    """The host without its water, if it was typed as only elements, numbers and groups; otherwise an empty text."""
    anhydrous = re.sub(r"·[\d./xn]*H2O$", "", host)
    if "(" not in anhydrous or not re.fullmatch(_ONLY_ATOMS_AND_GROUPS, anhydrous):
        return ""
    if typed.replace("[", "(").replace("]", ")") == anhydrous:  # K3[Fe(C2O4)3]
        return typed
    if anhydrous in typed.replace(" ", "") and read_plain(anhydrous):  # β-Ca3(PO4)2, Co(NO3)2.6H2O
        return anhydrous
    return ""


def _host_and_dopants(
    body: str, given_variables: str, notes: list[str], charges: StatedCharges
) -> tuple[str, list[_Dopant]]:
    """The punctuated host and dopants of a formula. What is assumed goes to `notes`, and charges to `charges`."""
    refuse_non_formula(body)
    refuse_colons_for_points(body)
    body = re.sub(_COLON_BEFORE_WATER, "·", without_labels(body, notes))
    host, colon, after_colon = body.partition(":")
    host = with_small_variables(host.strip(), notes)
    refuse_strays(host)
    # Letters other than x, y and z are variables only where they must be, or any word would be a formula.
    implied_variables = re.findall(_IMPLIED_VARIABLE, host + colon + after_colon)
    variables = "".join(("xyz", given_variables, *implied_variables))
    bare_host = without_charges(host, charges, dopants=False)

    dopants = []
    if colon:
        after_colon = re.sub(_PERCENTAGES_AT_END, "", after_colon)
        after_colon = without_charges(after_colon.strip(), charges, dopants=True)
        after_colon = re.sub(r"(?<![\d.])0,(?=\d)", "0.", after_colon)  # the comma of 0,02 parts no dopants
        for item in re.split(_BETWEEN_DOPANTS, after_colon):
            refuse_lost_charge(item.strip())
            bare, percentages = re.subn(_PERCENTAGE, "", item)
            dopants.append(_Dopant(bare, is_percentage=percentages > 0))

    def punctuated(part: str) -> str:
        if not part.strip():
            raise InputError("a host or a dopant is missing beside the colon" if colon else "it names no element")
        part = punctuate(round_brackets(part.strip()), notes)
        refuse_non_formula(part)
        refuse_lost_sign(part, host + after_colon)
        refuse_unknown_symbols(part, variables)
        refuse_typos(part)
        return part

    return punctuated(bare_host), [_Dopant(punctuated(dopant.text), dopant.is_percentage) for dopant in dopants]
