"""Refuse text that would pass for atoms or amounts: a sample's name, a CAS formula, a sign that a PDF has lost."""

import re

from precursa.chemistry.elements import NON_METALS
from precursa.chemistry.parser.patterns import ELEMENT, METAL
from precursa.chemistry.parser.suggestions import SlipError
from precursa.errors import InputError

_ACID = r"(?:(?:Cl|Br|S[ie]|[BCFHINOPS])(?:[1-9]\d?)?+){2,}+"  # two or more non-metals with whole counts
# CAS and PubChem list the parts of a salt between full stops, the anion often as its acid.
CAS_FORMULA = re.compile(
    rf"\d?{_ACID}\.(?:[2-4x]|\d/[2-4])?{METAL}(?:\..*)?"  # CH2O3.2Li
    rf"|(?=.{{1,3}}\.)\d?{METAL}\.[2-4]?{_ACID}(?:\..*)?"  # Ba.2NO3
    r"|[^.]*+(?<=O\d)\.[2-4](?:Li|Na|K|Rb|Cs|Ag)"  # MoO4.2Na
)
# How a compound ends: with an anion or an oxoanion's bracket, and its count.
_END_OF_COMPOUND = r"(?:[OFISNC]|Cl|Br|Se|Te|O\d\))[\d.]*"
# Capitals or a symbol with any number (SPS, Eu, No.1), a mesh size, or a purity.
_STRAY_WORD = r"(?:[A-Z]+s?|[A-Z][a-z])\.? ?\d*|\d{3,}|9\d(?:\.\d+)?"
# What can follow an oxide's oxygen: La2O2 S, BiO Cl, VO SO4, Ca5(PO4)3 OH.
_SECOND_ANION = r"(?:F|Cl|Br|I|S|Se|Te|As)(?!1$)\d*|[NH]|O?OH|OF|S?CN|H?COOH?|[A-Z]+\d?[OFH]\d+"
_NUMBER_THEN_VARIABLE = re.compile(
    r"""
    (?: (?<=[A-Za-z)]) ([\d./]*\d)       # La2x
      | (?: (?<=\() | ^ ) (1|100)        # (1x)BaTiO3
      | (?<=[A-Za-z]) (1) ·              # La1·x
    )
    (?P<name> [xyzδd] ) (?![a-w])
    """,
    re.VERBOSE,
)


def refuse_colons_for_points(text: str) -> None:
    """Refuse La0:7Sr0:3MnO3, which some PDF fonts make of La0.7Sr0.3MnO3."""
    meant, colons = re.subn(r"(?<=\d):(?=\d++(?![.%]))", ".", text)
    if colons > 1 and re.search(r"[A-Za-z)]0:\d", text):
        raise SlipError("a colon stands where a decimal point belongs", text, meant)


def refuse_strays(host: str) -> None:
    """Refuse a host with a word or a number beside it that may be a label and may be atoms."""
    if CAS_FORMULA.fullmatch(host):
        raise InputError("it lists the parts of a salt between full stops, as CAS does; write it whole, as in Li2CO3")
    if firing := re.search(r"(?<=O)\d{3,}[CK]$", host):  # ZnO500C
        raise InputError(f"{firing[0]} looks like a temperature, not an amount; leave it out")
    if grade := re.fullmatch(rf"(?:{ELEMENT}) ([2-6]N5?)", host):  # Cu 4N
        raise InputError(f"{grade[1]} may be a purity or nitrogen; put a purity in brackets, or close the space")
    first_word = re.fullmatch(rf"([BCFNOPS]\d\d?) {METAL}\S*O[\d.]*", host)  # O3 NaFeO2
    first_word = first_word or re.fullmatch(rf"(CP|U?HP) {METAL}", host)  # CP Ti
    if first_word:
        raise InputError(f"{first_word[1]} may be a label or atoms; leave it out, or close the space")
    _refuse_word_after_compound(host)


def _refuse_word_after_compound(host: str) -> None:
    found = re.fullmatch(rf"(\S+{_END_OF_COMPOUND}) ({_STRAY_WORD})", host)  # Si3N4 SPS, Y2O3 Eu, TiO2 H2, ZnO 325
    found = found or re.fullmatch(rf"(.+{_END_OF_COMPOUND}) ([A-Z]{{2,}})", host)  # Ba0.6 Sr0.4 TiO3 SPS
    if not found:
        return
    compound, word = found.groups()
    has_cation = re.search(f"{METAL}|Si|B", compound)
    is_its_oxygen = re.fullmatch(r"O\d*", word) and "O" not in compound  # CaC O3
    if has_cation and not is_its_oxygen and not re.fullmatch(_SECOND_ANION, word):
        advice = "leave a label out, put a dopant after a colon, or close the space"
        raise InputError(f"{word} after {compound} may be a label, a dopant or atoms; {advice}")


def refuse_lost_sign(part: str, whole: str) -> None:
    """Refuse La1xSrxMnO3 and 0.94NaNbO30.06BaTiO3, from which a minus or a dash has been lost.

    Args:
        part: The punctuated host, or one dopant.
        whole: The host and its dopants, in which a variable may come again.
    """
    has_one_share = re.fullmatch(r"(?:0\.\d+|\(1-[xyz]\))[A-Z(][^|·@]*", part)
    if has_one_share:
        # An anion and its count, then a share and a compound of the same anion.
        meant = re.sub(r"([OF])(?:[1-9]\d?)?(?=(?:0\.\d+|[xyz])[A-Z(].*\1)", r"\g<0>-", part)
        if meant != part:
            raise SlipError("a dash seems to be lost between the parts of a mixture", part, meant)
    for amount in _NUMBER_THEN_VARIABLE.finditer(part):
        number, name = amount[1] or amount[2] or amount[3], amount["name"]
        if number not in ("1", "100") and _is_product(part[: amount.start()], number, name, whole):
            continue
        choices = f"{number}-{name} or {number}+{name}"
        if number != "1":
            choices += f", or ({number}{name}) for a product"
        raise InputError(f"a sign seems to be lost in {amount[0]}; write {choices}")


def _is_product(before: str, number: str, name: str, whole: str) -> bool:
    """Whether 2x is two times x. That needs another amount that changes with x, as in Sr1-3xLa2xTiO3.

    In Li7-xLa3Zr2xTaxO12 the -x already balances the Ta. A plus is weak evidence after a metal, because a PDF that
    loses each minus often keeps each plus.
    """
    has_another_multiple = re.search(rf"[-+±][( ]*[\d.][\d./( ·]*{name}|[\d.]\(1-{name}", whole)
    if has_another_multiple:
        return True
    if number.startswith("0.") or not re.search(f"{METAL}$", before):  # Y2-xCaxO3-xF2x
        return re.search(rf"[-+±][( ]*{name}", whole) is not None
    is_subtracted = re.search(rf"[-±][( ]*{name}", whole) is not None
    is_a_metals_amount = re.search(rf"{METAL} ?{name}(?!/)", whole) is not None
    return is_subtracted and not is_a_metals_amount


def refuse_lost_charge(dopant: str) -> None:
    """Refuse 0.02Dy3, which is 0.02Dy3+ without its sign and not 0.06 Dy."""
    found = re.fullmatch(rf"(?:[\d.]+|[xyz]) ?{METAL} ?([1-7])(\S*)", dopant)
    if not found:
        return
    digit, rest = found.groups()
    if NON_METALS.isdisjoint(re.findall(ELEMENT, rest)):  # 0.01Eu2O3 is a compound
        meant = None if rest else dopant + "+"
        raise SlipError(f"the {digit} in {dopant} looks like a charge that has lost its sign", dopant, meant)
