"""Charges and oxidation states as they are written in a formula: Eu2+, Eu²⁺, Fe(II), FeIII."""

import re

from precursa.chemistry.elements import NON_METALS, ROMAN_STATES
from precursa.chemistry.parser.patterns import ELEMENT
from precursa.errors import InputError

# Each element that was written with a charge, in the order of the text. An element may have two.
StatedCharges = list[tuple[str, int]]

_ROMAN = "|".join(ROMAN_STATES)
# Every charge is first rewritten as a superscript in braces: ^{2+} or ^{II}.
_SUPERSCRIPT = r"^{\1}"
_MARKED_CHARGE = rf"(?:(?P<element>{ELEMENT})[\d. ]*)?\^\{{(?:(?P<size>\d?) ?(?P<sign>[+-])|(?P<roman>{_ROMAN}))\}}"


def without_charges(text: str, charges: StatedCharges, *, dopants: bool) -> str:
    """The text with a space in place of each charge. A host that is an ion is refused.

    Args:
        text: A host, or all that follows its colon.
        charges: The charges that are found are added to this list.
        dopants: Whether the text follows the colon. There a plain 3+ is a charge; in a host it may be a sum.
    """
    text = _mark_charges(text)
    text = _mark_charges_of_dopants(text) if dopants else _mark_charges_of_host(text)
    marks = list(re.finditer(_MARKED_CHARGE, text))
    for mark in marks:
        if mark["element"] and mark["roman"]:
            charges.append((mark["element"], ROMAN_STATES[mark["roman"]]))
        elif mark["element"]:
            charges.append((mark["element"], int(mark["sign"] + (mark["size"] or "1"))))
    if marks and not dopants and _is_ion(text, marks):
        raise InputError("it ends in a charge, so it is an ion, not a neutral solid; a dopant goes after a colon")
    text = re.sub(rf"\^\{{(?:\d? ?[+-]|{_ROMAN})\}}", " ", text)
    if "^" in text:
        raise InputError("a superscript must be a charge such as 2+, not an amount or an isotope")
    return text


def _mark_charges(text: str) -> str:
    """Mark what is a charge wherever it stands."""
    text = re.sub(rf" ?\((?=[^)]*I[IV])(?:{_ROMAN})(?:[,/] ?(?:{_ROMAN}))+\)", "", text)  # Fe(II,III) has no one charge
    text = re.sub(r"\^\{([+-])(\d)\}|\^([+-])(\d)$", r"^{\2\4\1\3}", text)  # Fe^{+3}, Fe^+3
    text = re.sub(rf"\^(\d?[+-]|(?:{_ROMAN})(?![A-Za-z]))", _SUPERSCRIPT, text)  # Fe^3+, Fe^III
    # Fe(III), Fe(3+) and Cu(I)2O; but Pb(I)2 is an iodide.
    text = re.sub(rf"(?<=[A-Za-z\d]) ?\((?!I\)\d+$)({_ROMAN}|\d[+-])\)", _SUPERSCRIPT, text)
    return re.sub(r"(?<=[A-HJ-Za-z])(III?|IV)(?![a-w])", _SUPERSCRIPT, text)  # FeIII


def _mark_charges_of_dopants(text: str) -> str:
    text = re.sub(r"(?<=[A-Za-z]) ?([+-])(\d)(?=$|[,/ ])", r"^{\2\1}", text)  # Eu+3
    ends_there = r"(?=$|[,/;:& (]|(?<=\+)[\dxyz])"  # an amount may follow a plus: Eu2+0.01
    return re.sub(rf"(?<=\w) ?(?<![{{])(\d? ?[+-])(?![}}]){ends_there}", _SUPERSCRIPT, text)  # Eu3+, F-


def _mark_charges_of_host(text: str) -> str:
    text = re.sub(r"(?<=[A-Za-z)\d])(\d?[+-])(?=\)|$)", _SUPERSCRIPT, text)  # (Fe3+), or a last sign as in NH4+
    for ion in re.finditer(rf"({ELEMENT})([1-7])\+(?=[A-Z(]| ?[\d.]+(?:[A-Z)]|$))", text):  # LiFe2+PO4
        element, size = ion.groups()
        if element not in NON_METALS and size != "1":
            raise InputError(f"{ion[0]} may be a charge or a sum; write {element}^{size}+, or spaces around the +")
    return text


def _is_ion(text: str, marks: list[re.Match[str]]) -> bool:
    """Whether the text is one charged element, or ends in a charge that no opposite one balances."""
    elements = re.findall("[A-Z]", re.sub(r"\^\{.*?\}", "", text))
    signs = {mark["sign"] for mark in marks if mark["sign"]}
    ends_in_sign = marks[-1]["sign"] is not None and marks[-1].end() == len(text)
    return len(elements) == 1 or (len(signs) == 1 and ends_in_sign)
