"""Letters that stand for amounts and have no value: the x of La1-xSrxMnO3, the Y of Bi2Sr2CaCu2OY."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING

from precursa.chemistry.elements import HALOGENS, STATES
from precursa.chemistry.formula import NEGLIGIBLE, OXYGEN_PER_ATOM
from precursa.chemistry.parser.charge_balance import ANION_CHARGE, NEARLY_NEUTRAL, charge_misfit
from precursa.chemistry.parser.patterns import ELEMENT
from precursa.errors import InputError
from precursa.knowledge.elements import element_class

if TYPE_CHECKING:
    from precursa.chemistry.parser.evaluation import Evaluation

# Gives the amounts for these values of the variables that have none, or raises `InputError`.
Evaluate = Callable[[dict[str, float]], "Evaluation"]

_ANION = rf"(?:{'|'.join(ANION_CHARGE)})(?![a-z])"
_AMOUNT_ENDS = r"(?= ?(?:$|[-+±·/)]))"
# K0.8Fe2-YSe2: the dash cannot end a compound whose anion has not yet come.
_CAPITAL_BEFORE_THE_ANION = re.compile(
    rf"""
    ^ (?P<cations> (?: (?!{_ANION}) (?:{ELEMENT}) [\d.]*+ ){{2,}}+ (?<=\d) [-+] )
    (?P<capital> [XYZ] )
    (?= {_ANION} [\d.]* $ )
    """,
    re.VERBOSE,
)
# A capital that is all of oxygen's amount: at the end, or before a last anion or a last dopant.
_CAPITAL_AFTER_OXYGEN = rf"(?<=O)[XYZ](?:{_AMOUNT_ENDS}|(?=(?:F|Cl|Br|I|N)[\d.xyz]*$|[A-Z][a-z]?0\.\d+$))"
_OXYGEN_WITH_OFFSET = re.compile(
    r"""
    O (?P<bracket> \( )?
    (?: [\d.]* (?P<leading> [a-rt-zα-ω] ) [-+±] [\d./]+    # Oz+0.8, O2z-1; but Os is osmium
      | 0?\.\d+ \+ (?P<trailing> [xyz] )                   # O0.8+z
    )
    (?: [-+±] [δd] )?
    (?(bracket) \) )
    (?= $ | [A-Z()·|@] )
    """,
    re.VERBOSE,
)


def with_small_variables(text: str, notes: list[str]) -> str:
    """The text with each capital X, Y, Z or D that is a variable in lower case.

    Tables of superconductors print variables as capitals. Y stays yttrium wherever an element can stand, and a note is
    added to `notes` where it does not.
    """
    reading = _CAPITAL_BEFORE_THE_ANION.sub(lambda found: found["cations"] + found["capital"].lower(), text)
    for letter in "XZ":
        if _is_variable(letter, text):
            reading = re.sub(f"{letter}(?![a-w])", letter.lower(), reading)
    reading = re.sub(rf"(\d ?[-+±] ?)D{_AMOUNT_ENDS}", r"\1d", reading)  # O7-D
    reading = _with_small_y(reading)
    reading = _with_small_oxygen_variable(reading)
    if reading.count("Y") < text.count("Y"):
        notes.append(f"Y is read as a variable, not as yttrium: {reading}.")
    return reading


def _is_variable(letter: str, text: str) -> bool:
    """Whether an X or a Z is added to or taken from an amount. The X of Li6PS5X is a placeholder instead."""
    after_sign = rf"[\dxXY] ?[-+±] ?[\d.]*{letter}"
    ends_an_amount = rf"{after_sign}{_AMOUNT_ENDS}"  # O7-Z
    comes_again = rf"{after_sign}(?![a-z]).*{letter}(?![a-z])"  # La2-XSrXCuO4
    after_one = rf"\D1[-+]{letter}"  # Fe1+XTe
    return re.search(f"{ends_an_amount}|{comes_again}|{after_one}", text) is not None


def _with_small_y(text: str) -> str:
    """Y is a variable in La2-YSrYCuO4, Fe1+YTe and La2CuO4-Y, but not in BaTiO3-YMnO3."""
    comes_again = rf"(?<=[\dxz][-+±])(?=Y(?:{ELEMENT})[Yx])"
    after_one = r"(?<=[^\d.]1[-+])"
    text, replaced = re.subn(rf"(?:{comes_again}|{after_one})Y(?=[A-Z(])", "y", text)
    if replaced:  # then so is each Y that follows an element and has no amount
        text = re.sub(r"(?<=[A-Za-w)])Y(?![a-z\d.])", "y", text)
    return re.sub(rf"([\dxz] ?[-+±] ?)Y{_AMOUNT_ENDS}", r"\1y", text)


def _with_small_oxygen_variable(text: str) -> str:
    """The capital of Tl2Ba2CuOY is a variable. But ClOY is YOCl, and BiOX is a family of oxyhalides."""
    capital = re.search(_CAPITAL_AFTER_OXYGEN, text)
    if not capital:
        return text
    cations = set(re.findall(ELEMENT, text[: capital.start() - 1])) - HALOGENS - {"H"}
    fewest_cations = 2 if capital[0] == "X" else 1
    if len(cations) < fewest_cations:
        return text
    return text[: capital.start()] + capital[0].lower() + text[capital.end() :]


def without_oxygen_offset(host: str, given: Collection[str], amounts_of: Callable[[str], Mapping[str, float]]) -> str:
    """The host with Oz+0.8 written as Oz, where z is most of the oxygen and cannot be taken as zero.

    Args:
        host: A punctuated formula.
        given: The variables that have a value.
        amounts_of: Gives the amounts of a punctuated formula with every other variable at zero.
    """
    offset = _OXYGEN_WITH_OFFSET.search(host)
    if not offset:
        return host
    name = offset["leading"] or offset["trailing"]
    if name in given or re.sub(ELEMENT, "", host).count(name) > 1:  # the n of Srn+1TinO3n+1 is no oxygen content
        return host
    try:
        if charge_misfit(amounts_of(host), in_air=False) <= NEARLY_NEUTRAL:  # YBa2Cu3Ox+6
            return host
    except InputError:  # Oz-0.2 is negative at zero
        pass
    return f"{host[: offset.start()]}O{name}{host[offset.end() :]}"


def with_free_variables(evaluate: Evaluate, free: frozenset[str], ranges: tuple[str, ...], host: str) -> "Evaluation":
    """The amounts with each variable that has no value taken as zero, and the elements that this leaves unknown.

    A small non-stoichiometry, as in SrFeO3-δ or YBa2Cu3O6+x, only gets a note. Otherwise the elements that a variable
    alone brings in are unknown or, if there are none, all that it changes.

    Args:
        evaluate: Gives the amounts for trial values of the free variables.
        free: The variables that have no value.
        ranges: Clauses such as 0≤x≤0.2, which bound a variable and do not fix it.
        host: The punctuated formula, without its dopants.
    """
    trial, result = _first_workable_trial(evaluate, free)
    absent = {element for element, amount in result.amounts.items() if amount <= NEGLIGIBLE}
    for name in sorted(free):
        changed = _elements_changed_by(name, evaluate, free, trial)
        if not changed:
            continue
        brought_in = changed & absent
        if trial == 0 and changed == {"O"} and not brought_in and _is_most_of_the_oxygen(name, host, result.amounts):
            others = sum(amount for element, amount in result.amounts.items() if element != "O")
            result.amounts["O"] = max(result.amounts["O"], OXYGEN_PER_ATOM * others)
            brought_in = {"O"}
        is_delta = name == "d" or name > "z"  # or any other Greek letter
        if trial == 0 and not brought_in and (changed == {"O"} or is_delta):
            result.notes.append(f"{name} is taken as 0, so the amount of {', '.join(sorted(changed))} is nominal.")
            continue
        if changed == {"O"} and "O" in absent and _lacks_anions(result.amounts):
            result.amounts["O"] = OXYGEN_PER_ATOM * sum(result.amounts.values())
        result.unknown |= brought_in or changed
        has_range = any(name in clause for clause in ranges)
        result.why_unknown.append(f"{name} has a range, not one value" if has_range else f"{name} has no value")
    return result


def _first_workable_trial(evaluate: Evaluate, free: frozenset[str]) -> tuple[float, "Evaluation"]:
    """One value for all free variables that gives a compound, and its amounts. Zero leaves nothing of FexOy."""
    for trial in (0.0, 0.5):
        try:
            result = evaluate(dict.fromkeys(free, trial))
        except InputError:
            continue
        if any(amount > NEGLIGIBLE for element, amount in result.amounts.items() if element != "O"):
            return trial, result
    try:
        return 2.0, evaluate(dict.fromkeys(free, 2.0))
    except InputError:
        evaluate(dict.fromkeys(free, 0.0))  # if zero fails too, its error is the one to show
        raise


def _elements_changed_by(name: str, evaluate: Evaluate, free: frozenset[str], trial: float) -> set[str]:
    # Every variable starts a little above the trial, so that the y of (Sr1-yCay)x counts. Each starts lower than the
    # one before, so that Ax-y is not negative.
    start = {other: trial + 1e-3 * 0.4**rank for rank, other in enumerate(sorted(free))}
    before = evaluate(start).amounts
    after = evaluate(start | {name: start[name] * 1.01}).amounts
    return {element for element in after if abs(after[element] - before[element]) > 1e-13}


def _is_most_of_the_oxygen(name: str, host: str, amounts: Mapping[str, float]) -> bool:
    """Whether the text has an Oy without which it is far from neutral, as YBa2Cu2.8(PO4)0.2Oy is."""
    is_oxygens_whole_amount = re.search(rf"(?<!H2)O{name}(?![-+±])", host) is not None
    return is_oxygens_whole_amount and charge_misfit(amounts, in_air=False) > NEARLY_NEUTRAL


def _lacks_anions(amounts: dict[str, float]) -> bool:
    """Whether an Ox is the main anion, as in NdBa2Cu3F0.1Ox, and not a trace, as in CaF2Ox."""
    if amounts["O"] > NEGLIGIBLE:
        return False
    anions = ANION_CHARGE.keys() - element_class("weak_anion_formers")
    charges = []
    for element, amount in amounts.items():
        lowest_state = ANION_CHARGE[element] if element in anions else min(STATES[element].bottled, default=0)
        charges.append(lowest_state * amount)
    return sum(charges) > 0.5
