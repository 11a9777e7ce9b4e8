"""Decide what each dot, comma, dash and space of a formula means, so that the grammar has one way to read it.

Afterwards `.` is a decimal point, `+` and `-` are arithmetic in an amount, `·` joins compounds in a stated ratio, `|`
joins the parts of a mixture and `@` those of a composite.
"""

import re

from precursa.chemistry.parser.mistakes import ELEMENT, NON_METALS
from precursa.errors import InputError

# A bracket that holds an amount, such as (1-x), and not atoms.
ARITHMETIC = r"\((?:[^()A-Z□]|\([^()A-Z□]*\))+\)"
_ANION = "O|F|Cl|Br|I|S|Se|Te|N|H"
_JOINS = {"-": "|", "+": "|", "/": "@", "@": "@"}
_SHARE = rf"(?:{ARITHMETIC}|[\d./]|[a-zα-ω](?![a-z]))*"
_ATOMS = rf"(?=[A-Z□]|(?!{ARITHMETIC})\()"
# Ions, which follow an amount such as 6-x and cannot be the component of a mixture.
_ANION_GROUP = re.compile(r"\((?:OH|(?:H\d?)?[A-Z][a-z]?O4|H?(?:[BCNP]|Si)O3|P2O7)\)|(?:OH|O[\d.]*)(?![A-Za-z\d.(])")
# A full stop between two compounds with the same anion, as in Al2O3.2SiO2.
STOP_BETWEEN_COMPOUNDS = re.compile(
    r"(?<=[A-Za-z\d])(O|F|Cl)((?:[1-9]\d?)?)\.(?=[1-9]\d?[A-Z][a-z]?\d?\1\d?(?:$|[.·]))"
)


def punctuate(text: str, notes: list[str]) -> str:
    text = re.sub(r"(mol|at|wt|mass|vol|weight)e?\.? ?%|%", lambda m: "%m" if m[1] == "mol" else "%w", text)
    text = re.sub(r"(?<=\d)\(\d\d?\)", "", text)  # a refinement's uncertainty: O6.93(2)
    text = re.sub(r"([-+(] ?[\d.]+) ?· ?(?=[xyz])", r"\1", text)  # 1-2*x
    text = _hydrates(text, notes)
    text = _without_spaces(text)
    text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    text = _full_stops(_middle_dots(text), notes)
    if re.search(r"[,;&]|(?<![a-z])(?:and|or)(?![a-z])", _outside_brackets(text)):
        raise InputError("it lists several targets, not one; give them one at a time")
    text = re.sub(r"^1(?:00)?-[xyz](?=[A-Z(])", r"(\g<0>)", text)
    if re.match(rf"{_SHARE}[a-z]", text):  # xSrO(1-x)GeO2
        text = re.sub(rf"(O\d*)(?=\(1(?:00)?-[a-z]\){_ATOMS})", r"\1|", text)
    return re.sub(rf"{ARITHMETIC}|[-+/@]", lambda sign: _JOINS[sign[0]] if _joins(sign) else sign[0], text)


def _hydrates(text: str, notes: list[str]) -> str:
    text = re.sub(r"H ?2 ?O(?![a-z\d])", "H2O", text)
    text = re.sub(r"([-+·.,x ][\d./]+|[·. ][xn]) ?(?:H2O|\(H2O\)$)", r"\1H2O", text)
    text = re.sub(r"(?<=[\w)]) ?[·.]? ?\(H2O\) ?([\d.]*|[xn])$", r"·\1H2O", text)
    text = re.sub(r"[·.] ?(?:aq|[XN] ?H2O|\d+ ?[-~] ?\d+ ?H2O)$", "·xH2O", text)
    text = re.sub(r"(?<=[\dA-Z)]) ?x ?(?=[\d.]+ ?H2O)", "·", text)
    text = re.sub(r"(?<=[\dA-Z)]) ?\.? ?(?=[xn] ?H2O)|(?<=[a-z])(?: |\.)(?=[xn] ?H2O)", "·", text)
    text = re.sub(r"(?<=[\w)])(?: ?[.,] | \.|(?<!\d)[.,]| (?![.,]))(?=(?:\d[\d.,/]* ?)?H2O)", "·", text)
    return re.sub(r"(?<=[A-Za-z)])(\d+(?:[.,]\d+)+)((?:/\d)? ?(?:H2O|NH3)(?!\d))", lambda m: _split(m, notes), text)


def _split(match: re.Match[str], notes: list[str]) -> str:
    """In MgSO4.7H2O and CaSO4.0.5H2O, one of the points ends the salt."""
    digits = re.split("[.,]", match[1])
    cut = 2 if len(digits) > 3 or digits[0] == "0" else 1
    if cut == len(digits):
        return match[0]
    read = f"{'.'.join(digits[:cut])}·{'.'.join(digits[cut:])}{match[2]}"
    if "0" not in digits[:2] and (len(digits) == 3 or digits[0].endswith("0")):
        notes.append(f"It is not certain where the water starts in {match[0]}; it is read as {read}.")
    return read


def _without_spaces(text: str) -> str:
    twin = re.search(rf"[\w)]({_ANION})[\d.]* \d*([A-Z][a-z]?)[\w.()]*?(?<=[\w(])\1[\d.)]*(?:$| )", text)
    if twin and twin[2] not in NON_METALS - {"Si", "B"}:
        raise InputError("it looks like two formulas; give one target at a time, or join them with their ratio")
    if short := re.fullmatch(r"([A-Z]{2,}) [A-Z][a-z]\S*[A-Z]\S*", text):
        raise InputError(f"{short[1]} looks like an abbreviation before the formula; leave it out")
    if gap := re.search(r"[\d.]*\d +\d[\d.]*", text):
        raise InputError(f"only a space lies between the two numbers {gap[0]}")
    text = re.sub(r"(O\d+) (?=[xyz][A-Z])", r"\1·", text)
    return re.sub(r" (?:and|or) ", ",", text).replace(" ", "")


def _middle_dots(text: str) -> str:
    """Older journals print Ni0·5Zn0·5Fe2O4."""
    text, certain = re.subn(r"(?<![\d.])0·(?=\d)", "0.", text)

    def decimal(match: re.Match[str]) -> str:
        last = not re.match(r"[A-Z(]", text[match.end() :])
        cation = match[1] and not re.fullmatch(_ANION, match[1])
        return match[0].replace("·", ".") if certain or cation or last else match[0]

    return re.sub(rf"(?:({ELEMENT})|(?<![\d.·]))\d+·\d++(?![./]|[a-z%]|\(?H2O|NH3)", decimal, text)


def _full_stops(text: str, notes: list[str]) -> str:
    """Oxide notation from a keyboard with no middle dot: 3Al2O3.2SiO2."""
    if re.search(r"(?:^[A-Z][a-z]?\d*|(?<!\d)0)\.[A-Z(]", text):
        raise InputError("a decimal point has no digits after it")
    text = re.sub(r"\.(?=[A-Z(]|[xyzn][A-Z])", "·", text)
    pair = re.search(r"O(\.\d+)[A-Z][a-z]?O(\.\d+)", text)
    if re.search(r"(?<!\d)0\.", text) or (pair and abs(float(pair[1]) + float(pair[2]) - 1) < 1e-9):
        return text  # decimals, perhaps with an O for a zero
    if re.match(r"\d+[A-Z(]", text) and not re.search(r"[-+]", text):
        read = re.sub(r"((?:O|F|Cl|S|\))\d*)\.(?=\d+[A-Z(])", r"\1·", text)
    else:
        read = STOP_BETWEEN_COMPOUNDS.sub(r"\1\2·", text)
    if read != text:
        notes.append(f"A full stop is read as joining compounds, not as a decimal point: {read}.")
    return read


def _outside_brackets(text: str) -> str:
    while "(" in text:
        text = re.sub(r"\([^()]*\)", "", text)
    return text


def _joins(sign: re.Match[str]) -> bool:
    """Whether this sign joins two compounds (BaTiO3-xBiFeO3) or is arithmetic (La1-xSrxMnO3)."""
    before, after = sign.string[: sign.start()], sign.string[sign.end() :]
    share = re.match(rf"({_SHARE})(%[mw])?{_ATOMS}", after)
    atoms = list(re.finditer(ELEMENT + "|□", before))
    if len(sign[0]) > 1 or not share or not atoms:
        return False
    element, amount = atoms[-1][0], before[atoms[-1].end() :]
    count = amount if re.search(ARITHMETIC + "$", amount) else amount.rpartition(")")[2]
    following = re.split(r"[-+·]", after[share.end() :])[0]
    elements = re.findall(ELEMENT, following) or [""]
    if sign[0] == "@" or not share[1] or share[2]:
        return True
    if not count:
        unfinished = re.fullmatch("[A-Z][^O]*", before) and not amount and element not in NON_METALS
        if unfinished and sign[0] == "-" and share[1][-1].isdigit() and "O" in elements:
            raise InputError(f"{element}-{share[1]} reads as a negative amount")
        return True
    if sign[0] == "/":
        return count[-1].isdigit() and ("." in share[1] or (element == "O" == elements[-1] and share[1] not in "234"))
    if re.search(r"[-+·][\d./]*$", amount) and not re.search("[a-zα-ω]", amount):
        return False  # within the share of a later term
    names = set(re.findall("[a-zα-ω]", share[1]))
    if not names:
        return _constant_joins(before, element, count, share[1], following)
    # A substituent repeats the variable: La1-xSrx, O3-xFx.
    if names & set(re.sub(ELEMENT, "", following)) or any(name > "z" for name in names):
        return bool(re.match(r"\(\d", share[1])) and element == "O"
    if _ANION_GROUP.match(following):  # (PO4)6-x(OH)2
        return False
    if count == "1" or (")" in amount and before[0] == following[0] == "(" and not re.match(ARITHMETIC, before)):
        return False  # (ZnO)1-x(V2O5)y
    lead = re.match(_SHARE, before)
    if (lead and names & set(lead[0])) or (element == elements[-1] and element in NON_METALS):
        return True
    return element == "O" and ("O" in elements or elements[0] not in NON_METALS)


def _constant_joins(before: str, element: str, count: str, share: str, following: str) -> bool:
    """BaTiO3-0.06BiFeO3 is a mixture; La1-0.3Sr0.3MnO3 is a variable filled in by hand."""
    if re.match(rf"(?:{ELEMENT}){re.escape(share)}(?!\d)", following) and "." in share:
        return re.match(r"[\d.]+[A-Z(]", before) is not None
    if element not in NON_METALS and not count[-1].isdigit():  # Srn+1TinO3n+1
        return False
    if element in NON_METALS or "." not in share or re.match(r"\d", before):
        return True
    if count == "1":
        return False
    raise InputError(f"{element}{count} and {share} may be one amount or two compounds; work the amount out")
