"""Decide what each dot, comma, dash and space of a formula means, so that the grammar has one way to read it.

Afterwards `.` is a decimal point, `+` and `-` are arithmetic in an amount, `·` joins compounds in a stated ratio, `|`
joins the parts of a mixture and `@` those of a composite. Each rule stands beside a formula that needs it.
"""

import re

from precursa.chemistry.elements import NON_METALS
from precursa.chemistry.parser.mistakes import ELEMENT
from precursa.chemistry.parser.signs import ATOMS_FOLLOW, SHARE, mark_mixtures
from precursa.errors import InputError

_ANION = "O|F|Cl|Br|I|S|Se|Te|N|H"
# A full stop between two compounds with the same anion, as in Al2O3.2SiO2.
STOP_BETWEEN_COMPOUNDS = re.compile(
    r"(?<=[A-Za-z\d])(O|F|Cl)((?:[1-9]\d?)?)\.(?=[1-9]\d?[A-Z][a-z]?\d?\1\d?(?:$|[.·]))"
)
_SHARED_SITE = r"\([A-Z][a-z]?(?:[.,·;/][A-Z][a-z]?)+\)"
_SITE_WITH_DASHES = r"\([A-Z][a-z]?(?:-[A-Z][a-z]?){3,}\)(?=[A-Z\d(])"  # (Hf-Ta-Zr-Nb)C
WATER_COUNT_N = r"(?<![MSZIR])n"  # the n of nH2O, and not that of Mn, Sn, Zn, In or Rn
# Each is (a text that needs the rule, what to find, what to put there). They apply in order.
_WAYS_TO_WRITE_WATER = (
    ("CuSO4·5 H 2 O", r"H ?2 ?O(?![a-z\d])", "H2O"),
    ("CuSO4·5(H2O)", r"([-+·.,x ][\d./]+|[·. ][xn]) ?(?:H2O|\(H2O\)$)", r"\1H2O"),
    ("RuCl3x(H2O)", r"(?<=\dx)\(H2O\)$", "H2O"),
    ("CuSO4(H2O)5", r"(?<=[\w)]) ?[·.]? ?\(H2O\) ?([\d.]*|[xn])$", r"·\1H2O"),
    ("CeCl3·6-7H2O", r"[·.] ?(?:aq|[NXYZ] ?H2O|\d+ ?[-~] ?\d+ ?H2O)$", "·xH2O"),
    ("CuSO4 x 5H2O", r"(?<=[\dA-Z)]) ?x ?(?=[\d.]+ ?H2O)", "·"),
    ("RuCl3.xH2O", rf"(?:(?<=[\dA-Z)]) ?\.? ?|(?<=[a-z])[ .])(?=(?:x|{WATER_COUNT_N}) ?H2O)", "·"),
    ("CuSO4, 5H2O", r"(?<=[\w)])(?: ?[.,] | \.|(?<!\d)[.,]| (?![.,]))(?=(?:\d[\d.,/]* ?)?H2O)", "·"),
)


def punctuate(text: str, notes: list[str]) -> str:
    text = re.sub(r"(mol|at|wt|mass|vol|weight)e?\.? ?%|%", lambda m: "%m" if m[1] == "mol" else "%w", text)
    text = re.sub(r"(?<=\d)\(\d\d?\)", "", text)  # a refinement's uncertainty: O6.93(2)
    text = re.sub(r"([-+(] ?[\d.]+) ?· ?(?=[xyz])", r"\1", text)  # a product: 1-2*x
    text = _without_spaces(_dot_before_water(text, notes))
    text = re.sub(r"(?<=\d),(?=\d)", ".", text)  # a decimal comma: Li1,5
    text = re.sub(_SHARED_SITE, lambda site: re.sub("[.·;/]", ",", site[0]), text)  # (Ba.Sr)TiO3
    text = re.sub(_SITE_WITH_DASHES, lambda site: site[0].replace("-", ","), text)
    text = _full_stops_as_joins(_middle_dots_as_decimals(text), notes)
    if re.search(r"[,;&]|(?<![a-z])(?:and|or)(?![a-z])", _outside_brackets(text)):
        raise InputError("it lists several targets, not one; give them one at a time")
    text = re.sub(r"^1(?:00)?-[xyz](?=[A-Z(])", r"(\g<0>)", text)  # a share without its brackets: 1-xBaTiO3
    if re.match(rf"{SHARE}[a-z]", text):  # a mixture without its dash: xSrO(1-x)GeO2
        text = re.sub(rf"(O\d*)(?=\(1(?:00)?-[a-z]\){ATOMS_FOLLOW})", r"\1|", text)
    return mark_mixtures(text)


def _dot_before_water(text: str, notes: list[str]) -> str:
    for _, pattern, replacement in _WAYS_TO_WRITE_WATER:
        text = re.sub(pattern, replacement, text)
    run_together = r"(?<=[A-Za-z)])(\d+(?:[.,]\d+)+)((?:/\d)? ?(?:H2O|NH3)(?!\d))"
    return re.sub(run_together, lambda match: _salt_and_water(match, notes), text)


def _salt_and_water(match: re.Match[str], notes: list[str]) -> str:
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
    """Ba Ti O3 is one formula. BaTiO3 SrTiO3, in which an anion comes twice, is two."""
    anion_twice = re.search(rf"[\w)]({_ANION})[\d.]* \d*([A-Z][a-z]?)[\w.()]*?(?<=[\w(])\1[\d.)]*(?:$| )", text)
    if anion_twice and anion_twice[2] not in NON_METALS - {"Si", "B"}:
        raise InputError("it looks like two formulas; give one target at a time, or join them with their ratio")
    if short := re.fullmatch(r"([A-Z]{2,}) [A-Z][a-z]\S*[A-Z]\S*", text):  # BFO BiFeO3
        raise InputError(f"{short[1]} looks like an abbreviation before the formula; leave it out")
    if gap := re.search(r"[\d.]*\d +\d[\d.]*", text):
        raise InputError(f"only a space lies between the two numbers {gap[0]}")
    text = re.sub(r"(O(?!1 )\d+) (?=[xyz][A-Z])", r"\1·", text)  # Al2O3 xSiO2
    return re.sub(r" (?:and|or) ", ",", text).replace(" ", "")


def _middle_dots_as_decimals(text: str) -> str:
    """Older journals print Ni0·5Zn0·5Fe2O4. After an anion and before a compound, the dot joins: Al2O3·2SiO2."""
    text, after_zero = re.subn(r"(?<![\d.])0·(?=\d)", "0.", text)

    def decimal(match: re.Match[str]) -> str:
        ends_formula = not re.match(r"[A-Z(]", text[match.end() :])
        after_cation = match[1] and not re.fullmatch(_ANION, match[1])
        return match[0].replace("·", ".") if after_zero or after_cation or ends_formula else match[0]

    return re.sub(rf"(?:({ELEMENT})|(?<![\d.·]))\d+·\d++(?![./]|[a-z%]|\(?H2O|NH3)", decimal, text)


def _full_stops_as_joins(text: str, notes: list[str]) -> str:
    """Oxide notation from a keyboard with no middle dot: 3Al2O3.2SiO2."""
    if re.search(r"(?:^[A-Z][a-z]?\d*|(?<!\d)0)\.[A-Z(]", text):  # Ba0.TiO3
        raise InputError("a decimal point has no digits after it")
    if (cut := re.search(rf"({ELEMENT})\.({ELEMENT})", text)) and NON_METALS.isdisjoint(cut.groups()):  # PbZr.TiO3
        raise InputError(f"the full stop in {cut[0]} may be a comma or a lost amount; give the amount of each")
    text = re.sub(r"\.(?=[A-Z(]|[xyzn][A-Z])", "·", text)  # CaO.SiO2
    text = re.sub(rf"((?:{_ANION}|\))(?:[1-9]\d*)?)\.(?=0\.\d+[A-Z(])", r"\1·", text)  # 0.3Li2MnO3.0.7LiCoO2
    o_for_zero = re.search(r"O(\.\d+)[A-Z][a-z]?O(\.\d+)", text)  # BaO.6SrO.4TiO3
    if re.search(r"(?<!\d)0\.", text) or (o_for_zero and abs(float(o_for_zero[1]) + float(o_for_zero[2]) - 1) < 1e-9):
        return text  # whoever wrote one decimal this way wrote them all so
    if re.match(r"\d+[A-Z(]", text) and not re.search(r"[-+]", text):  # a leading number announces oxide notation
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
