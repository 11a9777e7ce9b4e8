"""Decide what each dot, comma, dash and space of a formula means, so that the grammar has one way to read it.

In the punctuated text `.` is a decimal point, `+` and `-` are arithmetic in an amount, `·` joins compounds in a stated
ratio, `|` joins the parts of a mixture and `@` those of a composite. `%m` is mol%, and `%w` any other percentage.
Each rule stands beside a formula that needs it.
"""

import re

from precursa.chemistry.elements import NON_METALS
from precursa.chemistry.parser.patterns import ATOMS_FOLLOW, ELEMENT, SHARE, WATER_COUNT_N
from precursa.chemistry.parser.signs import mark_mixtures
from precursa.errors import InputError
from precursa.knowledge.elements import element_class

_ANION = "O|F|Cl|Br|I|S|Se|Te|N|H"
# A full stop between two compounds with the same anion, as in Al2O3.2SiO2.
STOP_BETWEEN_COMPOUNDS = re.compile(
    r"""
    (?<=[A-Za-z\d]) (O|F|Cl) ((?:[1-9]\d?)?)                 # the first compound's anion, and its count
    \.
    (?= [1-9]\d? [A-Z][a-z]?\d? \1\d? (?:$|[.·]) )           # a whole number of a binary compound of that anion
    """,
    re.VERBOSE,
)
_SITE_WITH_SEPARATORS = r"\([A-Z][a-z]?(?:[.,·;/][A-Z][a-z]?)+\)"  # (Ba.Sr)TiO3
_SITE_WITH_DASHES = r"\([A-Z][a-z]?(?:-[A-Z][a-z]?){3,}\)(?=[A-Z\d(])"  # (Hf-Ta-Zr-Nb)C
# What to find and what to put there, so that hydrate water always follows a middle dot. The rules apply in order.
_WATER_RULES = (
    # CuSO4·5 H 2 O
    (r"H ?2 ?O(?![a-z\d])", "H2O"),
    # CuSO4·5(H2O)
    (r"([-+·.,x ][\d./]+|[·. ][xn]) ?(?:H2O|\(H2O\)$)", r"\1H2O"),
    # RuCl3x(H2O)
    (r"(?<=\dx)\(H2O\)$", "H2O"),
    # CuSO4(H2O)5
    (r"(?<=[\w)]) ?[·.]? ?\(H2O\) ?([\d.]*|[xn])$", r"·\1H2O"),
    # CeCl3·6-7H2O, CeCl3.aq, CeCl3·XH2O
    (r"[·.] ?(?:aq|[NXYZ] ?H2O|\d+ ?[-~] ?\d+ ?H2O)$", "·xH2O"),
    # CuSO4 x 5H2O
    (r"(?<=[\dA-Z)]) ?x ?(?=[\d.]+ ?H2O)", "·"),
    # RuCl3.xH2O, RuCl3nH2O
    (rf"(?:(?<=[\dA-Z)]) ?\.? ?|(?<=[a-z])[ .])(?=(?:x|{WATER_COUNT_N}) ?H2O)", "·"),
    # CuSO4, 5H2O and CuSO4 5H2O
    (r"(?<=[\w)])(?: ?[.,] | \.|(?<!\d)[.,]| (?![.,]))(?=(?:\d[\d.,/]* ?)?H2O)", "·"),
)
# The salt's last count and the number of waters, with only points between them: MgSO4.7H2O, CaSO4.0.5H2O.
_COUNT_RUN_INTO_WATER = r"(?<=[A-Za-z)])(?P<numbers>\d+(?:[.,]\d+)+)(?P<water>(?:/\d)? ?(?:H2O|NH3)(?!\d))"
_ANION_IN_TWO_WORDS = re.compile(
    rf"""
    [\w)] (?P<anion> {_ANION} ) [\d.]* [ ]                   # a word that ends in an anion
    \d* (?P<next_element> [A-Z][a-z]? ) [\w.()]*?            # and a word
    (?<=[\w(]) (?P=anion) [\d.)]* (?:$|[ ])                  # that ends in the same one
    """,
    re.VERBOSE,
)


def punctuate(text: str, notes: list[str]) -> str:
    """One host or dopant as the grammar reads it. What is assumed is added to `notes`."""
    text = re.sub(r"(mol|at|wt|mass|vol|weight)e?\.? ?%|%", lambda unit: "%m" if unit[1] == "mol" else "%w", text)
    text = re.sub(r"(?<=\d)\(\d\d?\)", "", text)  # a refinement's uncertainty: O6.93(2)
    text = re.sub(r"([-+(] ?[\d.]+) ?· ?(?=[xyz])", r"\1", text)  # a product: 1-2*x
    text = _dot_before_water(text, notes)
    text = _without_spaces(text)
    text = re.sub(r"(?<=\d),(?=\d)", ".", text)  # a decimal comma: Li1,5
    text = re.sub(_SITE_WITH_SEPARATORS, lambda site: re.sub("[.·;/]", ",", site[0]), text)
    text = re.sub(_SITE_WITH_DASHES, lambda site: site[0].replace("-", ","), text)
    text = _middle_dots_as_decimals(text)
    text = _full_stops_as_joins(text, notes)
    if re.search(r"[,;&]|(?<![a-z])(?:and|or)(?![a-z])", _outside_brackets(text)):
        raise InputError("it lists several targets, not one; give them one at a time")
    text = re.sub(r"^1(?:00)?-[xyz](?=[A-Z(])", r"(\g<0>)", text)  # a share without its brackets: 1-xBaTiO3
    if re.match(rf"{SHARE}[a-z]", text):  # a mixture without its dash: xSrO(1-x)GeO2
        text = re.sub(rf"(O\d*)(?=\(1(?:00)?-[a-z]\){ATOMS_FOLLOW})", r"\1|", text)
    return mark_mixtures(text)


def _dot_before_water(text: str, notes: list[str]) -> str:
    if "H" not in text and "aq" not in text:
        return text
    for pattern, replacement in _WATER_RULES:
        text = re.sub(pattern, replacement, text)
    return re.sub(_COUNT_RUN_INTO_WATER, lambda match: _split_salt_from_water(match, notes), text)


def _split_salt_from_water(match: re.Match[str], notes: list[str]) -> str:
    """Make a middle dot of the point that ends the salt: 4.7H2O becomes 4·7H2O, and 4.0.5H2O becomes 4·0.5H2O."""
    numbers = re.split("[.,]", match["numbers"])
    salt_ends_in_decimal = len(numbers) > 3 or numbers[0] == "0"
    of_salt, of_water = (numbers[:2], numbers[2:]) if salt_ends_in_decimal else (numbers[:1], numbers[1:])
    if not of_water:
        return match[0]
    reading = f"{'.'.join(of_salt)}·{'.'.join(of_water)}{match['water']}"
    # 3.1.5H2O may be 3.1 and 5, and 20.5H2O may be 2 and 0.5. A lone zero settles it.
    may_split_elsewhere = len(numbers) == 3 or numbers[0].endswith("0")
    if may_split_elsewhere and "0" not in numbers[:2]:
        notes.append(f"It is not certain where the water starts in {match[0]}; it is read as {reading}.")
    return reading


def _without_spaces(text: str) -> str:
    """Close the spaces of Ba Ti O3. BaTiO3 SrTiO3, in which an anion comes twice, is refused as two formulas."""
    repeated = _ANION_IN_TWO_WORDS.search(text)
    if repeated and repeated["next_element"] not in element_class("never_on_a_metal_site"):  # VO SO4 is one formula
        raise InputError("it looks like two formulas; give one target at a time, or join them with their ratio")
    if abbreviation := re.fullmatch(r"([A-Z]{2,}) [A-Z][a-z]\S*[A-Z]\S*", text):  # BFO BiFeO3
        raise InputError(f"{abbreviation[1]} looks like an abbreviation before the formula; leave it out")
    if numbers := re.search(r"[\d.]*\d +\d[\d.]*", text):  # Ba2 3O
        raise InputError(f"only a space lies between the two numbers {numbers[0]}")
    text = re.sub(r"(O(?!1 )\d+) (?=[xyz][A-Z])", r"\1·", text)  # Al2O3 xSiO2
    return re.sub(r" (?:and|or) ", ",", text).replace(" ", "")


def _middle_dots_as_decimals(text: str) -> str:
    """Older journals print Ni0·5Zn0·5Fe2O4. After an anion and before a compound, the dot joins: Al2O3·2SiO2."""
    text, dots_after_zero = re.subn(r"(?<![\d.])0·(?=\d)", "0.", text)

    def decided(number: re.Match[str]) -> str:
        ends_formula = not re.match(r"[A-Z(]", text[number.end() :])
        follows_cation = number["element"] and not re.fullmatch(_ANION, number["element"])
        if dots_after_zero or follows_cation or ends_formula:
            return number[0].replace("·", ".")
        return number[0]

    # Digits on both sides of the dot, unless those after it are a share or a number of waters.
    return re.sub(rf"(?:(?P<element>{ELEMENT})|(?<![\d.·]))\d+·\d++(?![./]|[a-z%]|\(?H2O|NH3)", decided, text)


def _full_stops_as_joins(text: str, notes: list[str]) -> str:
    """Read oxide notation from a keyboard with no middle dot: 3Al2O3.2SiO2."""
    if re.search(r"(?:^[A-Z][a-z]?\d*|(?<!\d)0)\.[A-Z(]", text):  # Ba0.TiO3
        raise InputError("a decimal point has no digits after it")
    between = re.search(rf"({ELEMENT})\.({ELEMENT})", text)
    if between and NON_METALS.isdisjoint(between.groups()):  # PbZr.TiO3
        raise InputError(f"the full stop in {between[0]} may be a comma or a lost amount; give the amount of each")
    text = re.sub(r"\.(?=[A-Z(]|[xyzn][A-Z])", "·", text)  # CaO.SiO2
    text = re.sub(rf"((?:{_ANION}|\))(?:[1-9]\d*)?)\.(?=0\.\d+[A-Z(])", r"\1·", text)  # 0.3Li2MnO3.0.7LiCoO2
    if _has_decimal_points(text):
        return text
    if re.match(r"\d+[A-Z(]", text) and not re.search(r"[-+]", text):  # a leading number announces oxide notation
        reading = re.sub(r"((?:O|F|Cl|S|\))\d*)\.(?=\d+[A-Z(])", r"\1·", text)
    else:
        reading = STOP_BETWEEN_COMPOUNDS.sub(r"\1\2·", text)
    if reading != text:
        notes.append(f"A full stop is read as joining compounds, not as a decimal point: {reading}.")
    return reading


def _has_decimal_points(text: str) -> bool:
    """Whether one full stop is surely a decimal point, so that the others are too."""
    if re.search(r"(?<!\d)0\.", text):
        return True
    mistyped = re.search(r"O(\.\d+)[A-Z][a-z]?O(\.\d+)", text)  # BaO.6SrO.4TiO3 has O for 0
    return mistyped is not None and abs(float(mistyped[1]) + float(mistyped[2]) - 1) < 1e-9


def _outside_brackets(text: str) -> str:
    while "(" in text:
        text = re.sub(r"\([^()]*\)", "", text)
    return text
