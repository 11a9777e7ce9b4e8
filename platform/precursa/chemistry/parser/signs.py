"""Whether a -, + or / joins two compounds (BaTiO3-xBiFeO3) or is arithmetic in an amount (La1-xSrxMnO3)."""

import re

from precursa.chemistry.elements import NON_METALS
from precursa.chemistry.parser.mistakes import ELEMENT
from precursa.errors import InputError

ARITHMETIC = r"\((?:[^()A-Z□]|\([^()A-Z□]*\))+\)"  # a bracket that holds an amount, such as (1-x), and not atoms
SHARE = rf"(?:{ARITHMETIC}|[\d./]|[a-zα-ω](?![a-z]))*"  # what stands before a component: 0.94, x or (1-x)
ATOMS_FOLLOW = rf"(?=[A-Z□]|(?!{ARITHMETIC})\()"
_MARKS = {"-": "|", "+": "|", "/": "@", "@": "@"}
_VARIABLE = "[a-zα-ω]"
# Ions, which follow an amount such as 6-x and cannot be the component of a mixture.
_ANION_GROUP = re.compile(r"\((?:OH|(?:H\d?)?[A-Z][a-z]?O4|H?(?:[BCNP]|Si)O3|P2O7)\)|(?:OH|O[\d.]*)(?![A-Za-z\d.(])")


def mark_mixtures(text: str) -> str:
    return re.sub(rf"{ARITHMETIC}|[-+/@]", lambda sign: _MARKS[sign[0]] if _joins(sign) else sign[0], text)


def _joins(sign: re.Match[str]) -> bool:
    """In BaTiO3-0.06BiFeO3, `element` is O, `count` 3, `share` 0.06 and `following` BiFeO3."""
    before, after = sign.string[: sign.start()], sign.string[sign.end() :]
    found = re.match(rf"({SHARE})(%[mw])?{ATOMS_FOLLOW}", after)
    atoms = list(re.finditer(ELEMENT + "|□", before))
    if len(sign[0]) > 1 or not found or not atoms:
        return False
    share, percent, element, amount = found[1], found[2], atoms[-1][0], before[atoms[-1].end() :]
    count = amount if re.search(ARITHMETIC + "$", amount) else amount.rpartition(")")[2]
    following = re.split(r"[-+·]", after[found.end() :])[0]
    elements = re.findall(ELEMENT, following) or [""]
    if sign[0] == "@" or not share or percent:  # Si@C, CaO-SiO2, ZnO-2%Al
        return True
    if not count:  # CaO-2SiO2, but not Ba-1TiO3
        unfinished = re.fullmatch("[A-Z][^O]*", before) and not amount and element not in NON_METALS
        if unfinished and sign[0] == "-" and share[-1].isdigit() and "O" in elements:
            raise InputError(f"{element}-{share} reads as a negative amount")
        return True
    if sign[0] == "/":  # TiO2/0.1SiO2, but not Mg1/3Nb2/3
        return count[-1].isdigit() and ("." in share or (element == "O" == elements[-1] and share not in "234"))
    if re.search(r"[-+·][\d./]*$", amount) and not re.search(_VARIABLE, amount):
        return False  # within the share of a later term
    names = set(re.findall(_VARIABLE, share))
    if not names:
        return _constant_joins(before, element, count, share, following)
    if names & set(re.sub(ELEMENT, "", following)) or any(name > "z" for name in names):  # La1-xSrx, O3-xFx, O3-δ
        return bool(re.match(r"\(\d", share)) and element == "O"
    if _ANION_GROUP.match(following):  # (PO4)6-x(OH)2
        return False
    if count == "1" or (")" in amount and before[0] == following[0] == "(" and not re.match(ARITHMETIC, before)):
        return False  # (ZnO)1-x(V2O5)y
    first_share = re.match(SHARE, before)
    if (first_share and names & set(first_share[0])) or (element == elements[-1] and element in NON_METALS):
        return True  # (1-x)Bi2Te3-xSb2Se3, BaTiO3-xBiFeO3
    return element == "O" and ("O" in elements or elements[0] not in NON_METALS)  # BaTiO3-xLiF


def _constant_joins(before: str, element: str, count: str, share: str, following: str) -> bool:
    """BaTiO3-0.06BiFeO3 is a mixture; La1-0.3Sr0.3MnO3 is a variable filled in by hand."""
    if re.match(rf"(?:{ELEMENT}){re.escape(share)}(?!\d)", following) and "." in share:
        return re.match(r"[\d.]+[A-Z(]", before) is not None
    if re.fullmatch(_VARIABLE, count) and NON_METALS.issuperset(re.findall(ELEMENT, following)):  # Oz+0.8F0.2
        return False
    if element not in NON_METALS and not count[-1].isdigit():  # Srn+1TinO3n+1
        return False
    if element in NON_METALS or "." not in share or re.match(r"\d", before):
        return True
    if count == "1":
        return False
    raise InputError(f"{element}{count} and {share} may be one amount or two compounds; work the amount out")
