"""Text that would pass for atoms or amounts: a sample's name, a registry's formula, a sign that a PDF has lost."""

import re

from precursa.chemistry.elements import NON_METALS, SYMBOLS
from precursa.chemistry.parser.mistakes import ELEMENT
from precursa.chemistry.parser.suggestions import SlipError
from precursa.errors import InputError

_METAL = rf"(?:{'|'.join(symbol for symbol in SYMBOLS if symbol not in NON_METALS)})(?![a-w])"
_ACID = r"(?:(?:Cl|Br|S[ie]|[BCFHINOPS])(?:[1-9]\d?)?+){2,}+"
# CAS and PubChem list the parts of a salt between full stops, the anion often as its acid.
REGISTRY_FORMULA = (
    rf"\d?{_ACID}\.(?:[2-4x]|\d/[2-4])?{_METAL}(?:\..*)?"  # CH2O3.2Li
    rf"|(?=.{{1,3}}\.)\d?{_METAL}\.[2-4]?{_ACID}(?:\..*)?"  # Ba.2NO3
    r"|[^.]*+(?<=O\d)\.[2-4](?:Li|Na|K|Rb|Cs|Ag)"  # MoO4.2Na
)
_FINISHED = r"(?:[OFISNC]|Cl|Br|Se|Te|O\d\))[\d.]*"
# What can follow an oxide's oxygen: La2O2 S, BiO Cl, VO SO4, Ca5(PO4)3 OH.
_ANION = r"(?:F|Cl|Br|I|S|Se|Te|As)(?!1$)\d*|[NH]|O?OH|OF|S?CN|H?COOH?|[A-Z]+\d?[OFH]\d+"


def refuse_colons_for_points(text: str) -> None:
    """Some PDF fonts give La0:7Sr0:3MnO3."""
    meant, count = re.subn(r"(?<=\d):(?=\d++(?![.%]))", ".", text)
    if count > 1 and re.search(r"[A-Za-z)]0:\d", text):
        raise SlipError("a colon stands where a decimal point belongs", text, meant)


def refuse_strays(host: str) -> None:
    if re.fullmatch(REGISTRY_FORMULA, host):
        raise InputError("it lists the parts of a salt between full stops, as CAS does; write it whole, as in Li2CO3")
    if firing := re.search(r"(?<=O)\d{3,}[CK]$", host):  # ZnO500C
        raise InputError(f"{firing[0]} looks like a temperature, not an amount; leave it out")
    if grade := re.fullmatch(rf"(?:{ELEMENT}) ([2-6]N5?)", host):  # Cu 4N
        raise InputError(f"{grade[1]} may be a purity or nitrogen; put a purity in brackets, or close the space")
    if first := re.fullmatch(rf"([BCFNOPS]\d\d?) {_METAL}\S*O[\d.]*|(CP|U?HP) {_METAL}", host):  # O3 NaFeO2, CP Ti
        raise InputError(f"{first[1] or first[2]} may be a label or atoms; leave it out, or close the space")
    # One word after a finished compound: Si3N4 SPS, Y2O3 Eu, TiO2 H2, ZnO 325.
    ending = re.fullmatch(rf"(\S+{_FINISHED}) ((?:[A-Z]+s?|[A-Z][a-z])\.? ?\d*|\d{{3,}}|9\d(?:\.\d+)?)", host)
    ending = ending or re.fullmatch(rf"(.+{_FINISHED}) ([A-Z]{{2,}})", host)  # Ba0.6 Sr0.4 TiO3 SPS
    if not ending or not re.search(f"{_METAL}|Si|B", compound := ending[1]):
        return
    oxygen_is_next = re.fullmatch(r"O\d*", ending[2]) and "O" not in compound  # CaC O3
    if not oxygen_is_next and not re.fullmatch(_ANION, ending[2]):
        advice = "leave a label out, put a dopant after a colon, or close the space"
        raise InputError(f"{ending[2]} after {compound} may be a label, a dopant or atoms; {advice}")


def refuse_lost_sign(part: str, whole: str) -> None:
    """La1xSrxMnO3 and La2xSrxCuO4."""
    if re.fullmatch(r"(?:0\.\d+|\(1-[xyz]\))[A-Z(][^|·@]*", part):  # 0.94NaNbO30.06BaTiO3, (1-x)BaTiO3xBiFeO3
        meant = re.sub(r"([OF])(?:[1-9]\d?)?(?=(?:0\.\d+|[xyz])[A-Z(].*\1)", r"\g<0>-", part)
        if meant != part:
            raise SlipError("a dash seems to be lost between the parts of a mixture", part, meant)
    number_before = r"(?<=[A-Za-z)])([\d./]*\d)|(?:(?<=\()|^)(1|100)|(?<=[A-Za-z])(1)·"  # La2x, (1x), La1·x
    for amount in re.finditer(rf"(?:{number_before})([xyzδd])(?![a-w])", part):
        number, name = amount[1] or amount[2] or amount[3], amount[4]
        if number in ("1", "100") or not _is_product(part[: amount.start()], number, name, whole):
            choices = f"{number}-{name} or {number}+{name}" + f", or ({number}{name}) for a product" * (number != "1")
            raise InputError(f"a sign seems to be lost in {amount[0]}; write {choices}")


def _is_product(before: str, number: str, name: str, whole: str) -> bool:
    """A multiple of x needs something to give way to it, as in Sr1-3xLa2xTiO3 and Li3xLa2/3-xTiO3.

    In Li7-xLa3Zr2xTaxO12 the -x is spoken for by the Ta, and a PDF that loses each minus often keeps each plus.
    """
    if re.search(rf"[-+±][( ]*[\d.][\d./( ·]*{name}|[\d.]\(1-{name}", whole):
        return True
    if number.startswith("0.") or not re.search(f"{_METAL}$", before):  # Y2-xCaxO3-xF2x
        return bool(re.search(rf"[-+±][( ]*{name}", whole))
    return bool(re.search(rf"[-±][( ]*{name}", whole)) and not re.search(rf"{_METAL} ?{name}(?!/)", whole)


def refuse_lost_charge(dopant: str) -> None:
    """0.02Dy3 is 0.02Dy3+ without its sign, not 0.06 Dy."""
    lost = re.fullmatch(rf"(?:[\d.]+|[xyz]) ?{_METAL} ?([1-7])(\S*)", dopant)
    if lost and NON_METALS.isdisjoint(re.findall(ELEMENT, lost[2])):  # 0.01Eu2O3 is a compound
        meant = None if lost[2] else dopant + "+"
        raise SlipError(f"the {lost[1]} in {dopant} looks like a charge that has lost its sign", dopant, meant)
