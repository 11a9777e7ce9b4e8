"""Decide whether a -, + or / joins two compounds (BaTiO3-xBiFeO3) or is arithmetic in an amount (La1-xSrxMnO3)."""

import re
from typing import NamedTuple

from precursa.chemistry.elements import NON_METALS
from precursa.chemistry.parser.patterns import ARITHMETIC, ATOMS_FOLLOW, ELEMENT, SHARE, VARIABLE
from precursa.errors import InputError

# What the grammar calls each sign where it joins: | for a mixture, @ for a composite.
_AS_JOIN = {"-": "|", "+": "|", "/": "@", "@": "@"}
# Ions, which follow an amount such as 6-x and cannot be a component of a mixture.
_ANION_GROUP = re.compile(
    r"""
      \( (?: OH | (?:H\d?)?[A-Z][a-z]?O4 | H?(?:[BCNP]|Si)O3 | P2O7 ) \)   # (OH), (HPO4), (CO3), (P2O7)
    | (?: OH | O[\d.]* ) (?![A-Za-z\d.(])                                  # a last OH or O
    """,
    re.VERBOSE,
)


class _Surroundings(NamedTuple):
    """What stands around a sign. The examples are for the dash of BaTiO3-0.06BiFeO3."""

    before: str  # all that precedes the sign: BaTiO3
    element: str  # the last element before it: O
    after_element: str  # all between that element and the sign, with any closing bracket: 3
    amount: str  # the amount that the sign would continue: 3
    share: str  # the number or variable after the sign: 0.06
    following: str  # the atoms after that, up to the next sign: BiFeO3
    following_elements: list[str]  # Bi, Fe, O; or one empty text if there is none


def mark_mixtures(text: str) -> str:
    """The text with | or @ in place of each sign that joins compounds."""

    def marked(sign: re.Match[str]) -> str:
        is_bracket = len(sign[0]) > 1
        return _AS_JOIN[sign[0]] if not is_bracket and _joins(sign) else sign[0]

    # Bracketed arithmetic is matched whole, so that the signs in it are passed over.
    return re.sub(rf"{ARITHMETIC}|[-+/@]", marked, text)


def _joins(sign: re.Match[str]) -> bool:
    before, after = sign.string[: sign.start()], sign.string[sign.end() :]
    component = re.match(rf"(?P<share>{SHARE})(?P<percent>%[mw])?{ATOMS_FOLLOW}", after)
    atoms = list(re.finditer(ELEMENT + "|□", before))
    if not component or not atoms:
        return False
    if sign[0] == "@" or not component["share"] or component["percent"]:  # Si@C, CaO-SiO2, ZnO-2%Al
        return True
    after_element = before[atoms[-1].end() :]
    ends_in_arithmetic = re.search(ARITHMETIC + "$", after_element)
    following = re.split(r"[-+·]", after[component.end() :])[0]
    around = _Surroundings(
        before=before,
        element=atoms[-1][0],
        after_element=after_element,
        amount=after_element if ends_in_arithmetic else after_element.rpartition(")")[2],
        share=component["share"],
        following=following,
        following_elements=re.findall(ELEMENT, following) or [""],
    )
    if not around.amount:  # CaO-2SiO2
        if sign[0] == "-":
            _refuse_negative_amount(around)
        return True
    if sign[0] == "/":
        return _slash_joins(around)
    if re.search(r"[-+·][\d./]*$", after_element) and not re.search(VARIABLE, after_element):
        return False  # it is within the share of a later component
    if re.search(VARIABLE, around.share):
        return _joins_before_variable(around)
    return _joins_before_number(around)


def _refuse_negative_amount(around: _Surroundings) -> None:
    """Refuse Ba-1TiO3, in which the dash follows a metal of an oxide that has not reached its oxygen."""
    lacks_oxygen = re.fullmatch("[A-Z][^O]*", around.before)
    ends_in_metal = not around.after_element and around.element not in NON_METALS
    if lacks_oxygen and ends_in_metal and around.share[-1].isdigit() and "O" in around.following_elements:
        raise InputError(f"{around.element}-{around.share} reads as a negative amount")


def _slash_joins(around: _Surroundings) -> bool:
    """The slash joins in TiO2/0.1SiO2, and is a fraction's in Mg1/3Nb2/3."""
    if not around.amount[-1].isdigit():
        return False
    between_oxides = around.element == "O" and around.following_elements[-1] == "O"
    is_usual_denominator = around.share in "234"
    return "." in around.share or (between_oxides and not is_usual_denominator)


def _joins_before_variable(around: _Surroundings) -> bool:
    """The dash joins in BaTiO3-xBiFeO3, and is a minus in La1-xSrxMnO3."""
    names = set(re.findall(VARIABLE, around.share))
    comes_again = not names.isdisjoint(re.sub(ELEMENT, "", around.following))
    is_greek = any(name > "z" for name in names)
    if comes_again or is_greek:  # La1-xSrx, O3-xFx, O3-δ; but a share such as (1-x) after oxygen starts a component
        return around.element == "O" and re.match(r"\(\d", around.share) is not None
    if _ANION_GROUP.match(around.following):  # (PO4)6-x(OH)2
        return False
    between_groups = ")" in around.after_element and around.before[0] == "(" and around.following[0] == "("
    if around.amount == "1" or (between_groups and not re.match(ARITHMETIC, around.before)):  # (ZnO)1-x(V2O5)y
        return False
    first_share = re.match(SHARE, around.before)
    if first_share and not names.isdisjoint(first_share[0]):  # (1-x)Bi2Te3-xSb2Se3
        return True
    elements = around.following_elements
    if around.element == elements[-1] and around.element in NON_METALS:  # the same anion ends both: BaTiO3-xBiFeO3
        return True
    return around.element == "O" and ("O" in elements or elements[0] not in NON_METALS)  # BaTiO3-xLiF


def _joins_before_number(around: _Surroundings) -> bool:
    """The dash joins in BaTiO3-0.06BiFeO3, and is a minus in La1-0.3Sr0.3MnO3, whose x was filled in by hand."""
    element, amount, share = around.element, around.amount, around.share
    if "." in share and re.match(rf"(?:{ELEMENT}){re.escape(share)}(?!\d)", around.following):  # the share comes again
        return re.match(r"[\d.]+[A-Z(]", around.before) is not None
    if re.fullmatch(VARIABLE, amount) and re.fullmatch(r"(?:F|Cl|Br|I|N|S)[\d.]+", around.following):  # Oz+0.8F0.2
        return False
    if element not in NON_METALS and not amount[-1].isdigit():  # Srn+1TinO3n+1
        return False
    if element in NON_METALS or "." not in share or re.match(r"\d", around.before):
        return True
    if amount == "1":
        return False
    raise InputError(f"{element}{amount} and {share} may be one amount or two compounds; work the amount out")
