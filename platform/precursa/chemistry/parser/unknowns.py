"""Letters that stand for amounts: the x of La1-xSrxMnO3, the Y of Bi2Sr2CaCu2OY."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING

from precursa.chemistry.elements import HALOGENS, STATES
from precursa.chemistry.formula import NEGLIGIBLE, OXYGEN_PER_ATOM
from precursa.chemistry.parser.charge_balance import ANION_CHARGE, NEARLY_NEUTRAL, charge_misfit
from precursa.chemistry.parser.mistakes import ELEMENT
from precursa.errors import InputError

if TYPE_CHECKING:
    from precursa.chemistry.parser.grammar import Evaluation

_ANION = rf"(?:{'|'.join(ANION_CHARGE)})(?![a-z])"
_ENDS = r"(?= ?(?:$|[-+±·/)]))"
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
    """Tables of superconductors print variables as capitals. Y stays yttrium wherever an element can stand."""
    # K0.8Fe2-YSe2: a compound cannot end before its anion has come.
    unfinished = rf"^((?:(?!{_ANION})(?:{ELEMENT})[\d.]*+){{2,}}+(?<=\d)[-+])([XYZ])(?=(?:{_ANION})[\d.]*$)"
    read = re.sub(unfinished, lambda found: found[1] + found[2].lower(), text)
    for letter in "XZ":  # O7-Z, Fe1+XTe, La2-XSrXCuO4; but the X of Li6PS5X is a placeholder
        if re.search(rf"[\dxXY] ?[-+±] ?[\d.]*{letter}(?:{_ENDS}|(?![a-z]).*{letter}(?![a-z]))|\D1[-+]{letter}", text):
            read = re.sub(f"{letter}(?![a-w])", letter.lower(), read)
    read = re.sub(rf"(\d ?[-+±] ?)D{_ENDS}", r"\1d", read)  # O7-D
    # La2-YSrYCuO4 and Fe1+YTe, but not BaTiO3-YMnO3
    paired = rf"(?<=[\dxz][-+±])(?=Y(?:{ELEMENT})[Yx])"
    read, count = re.subn(rf"(?:{paired}|(?<=[^\d.]1[-+]))Y(?=[A-Z(])", "y", read)
    if count:
        read = re.sub(r"(?<=[A-Za-w)])Y(?![a-z\d.])", "y", read)
    read = re.sub(rf"([\dxz] ?[-+±] ?)Y{_ENDS}", r"\1y", read)  # O4-Y
    if oxygen := re.search(rf"(?<=O)[XYZ](?:{_ENDS}|(?=(?:F|Cl|Br|I|N)[\d.xyz]*$|[A-Z][a-z]?0\.\d+$))", read):
        others = set(re.findall(ELEMENT, read[: oxygen.start() - 1])) - HALOGENS - {"H"}  # ClOY is YOCl
        if len(others) > (oxygen[0] == "X"):  # BiOX is an oxyhalide
            read = read[: oxygen.start()] + oxygen[0].lower() + read[oxygen.end() :]
    if read.count("Y") < text.count("Y"):
        notes.append(f"Y is read as a variable, not as yttrium: {read}.")
    return read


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


def with_free_variables(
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
        if moved == {"O"} <= absent and _lacks_anions(result.amounts):
            result.amounts["O"] = OXYGEN_PER_ATOM * sum(result.amounts.values())
        result.unknown |= moved & absent or moved
        bounded = any(name in clause for clause in ranges)
        result.gaps.append(f"{name} has a range, not one value" if bounded else f"{name} has no value")
    return result


def _lacks_anions(amounts: dict[str, float]) -> bool:
    """Whether an Ox is the main anion, as in NdBa2Cu3F0.1Ox, and not a trace, as in CaF2Ox."""
    anions = ANION_CHARGE.keys() - {"P", "As", "Te"}  # beside oxygen these three are cations
    lowest = {each: ANION_CHARGE[each] if each in anions else min(STATES[each].bottled, default=0) for each in amounts}
    return amounts["O"] <= NEGLIGIBLE and sum(lowest[each] * amounts[each] for each in amounts) > 0.5
