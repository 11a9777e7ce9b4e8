"""Tell what is wrong with a text that is not a formula, or that only looks like one."""

import re

from precursa.chemistry.acronyms import ACRONYMS, expansion, is_acronym
from precursa.chemistry.elements import NON_METALS
from precursa.chemistry.parser.capitals import recased
from precursa.chemistry.parser.patterns import ELEMENT, WATER_COUNT_N
from precursa.chemistry.parser.suggestions import SlipError
from precursa.errors import InputError

_IDENTIFIER = r"(?i)(?:mp|mvc|icsd|cod|oqmd|jvasp|cas|pdf)[- #:]+[\w-]+|\d+-\d\d-\d"  # the last is a CAS number
# Each component of a punctuated mixture, without the share before it.
_COMPONENT = r"(?:^|[|@·])(?:[\d.xy]+|\([^A-Z]+\))?([A-Z][^|@·]*)"
# The true formulas of two capitals. In a mixture any other is short for a compound, as BF is for BiFeO3.
_TWO_CAPITALS = r"[HUVWY][A-Z]|K[FHI]|B[NP]|[CN]O"
_PLACEHOLDER = r"(?:REE?|TM|AE|Ln|Me|An|Ae|Ch|Pn|[AEGJLMQRTZ])(?![a-w])|X(?![a-z])"
# Two capitals that are both elements, where one element was more likely meant.
_CASE_SLIP = re.compile(
    r"""
    (?: [SNBC]I | CU | [PSN]B | [SI]N | CS        # SIO2, NaCI, CUO, PBO, SNO2, CSBr
      | SC (?!N)                                  # SC2O3, but not a thiocyanate
      | HF (?=\d*O) | YB (?=2O)                   # HFO2, YB2O3
      | CO (?= O\d | \d*\.\d | \d+(?:O|Fe) )      # LiCOO2, CO0.5, CO3O4, but not a carbonate
      | (?<=[a-z]) CO (?=2$)                      # LiCO2
    )
    (?![a-w])
    """,
    re.VERBOSE,
)
_MAY_HAVE_CASE_SLIP = re.compile("[SNBCPHYI][IUBNSCFO]")  # a much faster search, which most formulas fail
_WATER_WITH_ZERO = re.compile(
    rf"""
    (?: ^                                                # H20
      | [·|.] [\d/]*                                     # MgSO4·7H20
      | x | {WATER_COUNT_N}                              # FePO4·nH20
      | (?: [OFIS] (?![a-z]) | Cl | Br | \) ) .* (?<=\d)  # MgSO47H20, but not the hydride LiZn2B5H20
        (?<!\D1\d)                                       # and S13H20 is no S1·3H2O
    ) H20 $
    """,
    re.VERBOSE,
)
_ZERO_IN_GROUP = re.compile(
    r"""
      (?<=[A-Za-z(]) 0 (?=H(?![a-w]))                             # Li0H
    | (?: (?<=\([A-Z]) | (?<=\([A-Z][a-z]) ) 0 (?=[2-4]\))        # (P04), (Si04)
    """,
    re.VERBOSE,
)
_ZERO_BEFORE_LAST_DIGIT = re.compile(r"(?:(?<=[A-Za-z])|(?<=[a-z][1-9]))0(?=[1-9]$)")  # BiFe03, Fe203


def refuse_non_formula(text: str) -> None:
    """Refuse a database identifier, and an acronym that stands alone or is a component of a mixture."""
    if re.fullmatch(_IDENTIFIER, text):
        raise InputError("it is a database identifier, not a formula")
    if zirconia := re.fullmatch(r"(\d\d?)YSZ", text):  # the number is the mol% of yttria, not a multiplier
        yttria = int(zirconia[1]) / 100
        raise SlipError(f"{text} is an acronym, not a formula", text, f"(ZrO2){1 - yttria:g}(Y2O3){yttria:g}")
    components = re.findall(_COMPONENT, text)
    for component in components:
        is_initials = re.fullmatch("[A-Z]{2}", component) and not re.fullmatch(_TWO_CAPITALS, component)
        if (is_initials and len(components) > 1) or is_acronym(component):
            raise _acronym_error(component)


def refuse_typos(text: str) -> None:
    """Refuse the slips in a punctuated formula that would otherwise be read as a different compound."""
    if re.search(r"\d[.,]\d+[.,]\d", text):
        raise InputError("an amount has two decimal points")
    hydrate = re.search(r"(?<=[A-Za-z)])(\d)(\d+)(H2O)$", text)  # MgSO47H2O
    if hydrate and not (hydrate[1] == "1" and _is_alphabetical(text)):  # B12Cs2F12H2O is in Hill order
        raise _slip("the dot before the water is missing", hydrate, r"\1·\2\3")
    if carbonate := re.search(r"^(\d+([A-Z][a-z])CO3)(?=\2\(OH\))", text):  # 4MgCO3Mg(OH)2
        raise _slip("the dot after the carbonate is missing", carbonate, r"\1·")
    if zero := zero_for_oxygen(text):
        raise _slip("a zero stands where the letter O belongs", zero, "O")
    if zero := re.search(r"(?<![\d.])0+(?=0\.|[1-9]\d*\.)", text):  # Fe00.1
        raise _slip("an amount has a zero too many", zero, "")
    if zero := re.search(r"(?<![\d.])0(?=\d)", text):  # Ca03, Eu005
        raise _slip("an amount has a leading zero, so a decimal point is missing", zero, "0.")
    if label := re.search(r"(?<=\d)-[1-9][\d.]*$", text):  # LiFePO4-1
        raise InputError(f"it ends in {label[0]}, which is a sample number or a negative amount")
    if re.search(r"O\.\d", text):  # LaO.7SrO.3MnO3
        raise SlipError("the letter O stands where a zero belongs", text, re.sub(r"O(?=\.\d)", "0", text))


def refuse_unknown_symbols(text: str, variables: str) -> None:
    """Refuse letters that are neither elements nor variables, with the likeliest cause.

    Args:
        text: A punctuated formula.
        variables: The letters that may stand for amounts in it.
    """
    for name in re.findall(r"\((\w+)\)", text):
        if name in ACRONYMS:  # (KNN) only looks like elements
            raise _acronym_error(name)
    known = rf"(?:{ELEMENT})(?![a-z]{{2}})|[{variables}](?![a-z])|%[a-z]"
    leftover = re.search(r"[A-Za-z]+", re.sub(known, "#", text))
    if not leftover:
        return
    for acronym in (*ACRONYMS, text.upper()):
        if acronym.lower() == text.lower() and expansion(acronym):  # ybco, nmc811
            raise SlipError(f"{text} is an acronym or a label, not a formula", text, expansion(acronym))
    if one := re.search(r"(?<=.A)1(?=\d*O)|(?<=^A)1(?=\d)", text):  # Y3A15O12, A12O3
        raise _slip("the digit 1 stands where the letter l belongs", one, "l")

    meant = _with_letters_repaired(text)
    is_word = re.fullmatch("[a-z]{3,}|[A-Z][a-z]{3,}", text)
    is_short_formula = meant and len(re.findall("[A-Z]", meant)) <= 3  # biocl is BiOCl
    if is_word and not is_short_formula:
        raise InputError("it is a word, not a formula; write the elements and their amounts, as in BaTiO3")
    if not re.search("[A-Z]", text):
        raise SlipError("lower case is ambiguous (Co or CO)", text, meant, "capitalise the elements")
    if re.search(r"D(?![a-z])", text) and not meant:
        raise InputError("D is not an element here: deuterium is not told from hydrogen")
    if placeholder := re.search(_PLACEHOLDER, text):
        name = placeholder[0]
        advice = f"name the element, as in ({name}={'Cl' if name == 'X' else 'La'})"
        # The M of LiMN2O4 may be a slip of case, but the RE of RE2O3 is not rhenium.
        raise SlipError(f"{name} is a placeholder, not an element", text, meant if len(name) == 1 else None, advice)
    words = re.findall(r"[A-Z][a-z]*|[a-z]+", text)
    unknown_words = [word for word in words if not re.fullmatch(rf"(?:{ELEMENT})?[{variables}]?", word)]
    first_unknown = unknown_words[0] if unknown_words else leftover[0]
    raise SlipError(f"{first_unknown[:30]} is not an element", text, meant)


def _with_letters_repaired(text: str) -> str | None:
    """The text with other capitals, or with l and I exchanged, which look the same in many fonts."""
    if re.search("(?<![A-Za-z])[a-z]{4}", text) and not text.islower():  # cubic is a word, not CuBiC
        return None
    return recased(text) or recased(text.replace("AI", "al").lower()) or recased(re.sub("(?<![ACT])l", "i", text))


def likely_slip(text: str) -> SlipError | None:
    """A warning for a text such as SIO2, which is a formula as it stands although SiO2 is likely to be meant."""
    slip = _MAY_HAVE_CASE_SLIP.search(text) and _CASE_SLIP.search(text)
    if not slip:
        return None

    def meant(capitals: re.Match[str]) -> str:
        if capitals[0] == "CI":
            return "Cl"
        if capitals[0] == "CO" and text[capitals.end() :] == "2":  # LiCO2
            return "CoO"
        return capitals[0].title()

    cause = f"{slip[0]} is read as the two elements {' and '.join(slip[0])}"
    return SlipError(cause, text, _CASE_SLIP.sub(meant, text))


def zero_for_oxygen(text: str) -> re.Match[str] | None:
    """The zero that was typed for an O in a text such as BaTi03, Zn0, Fe203 or Li4Ti5012, if there is one."""
    if text.endswith("H20") and _WATER_WITH_ZERO.search(text):
        return re.search("0$", text)
    if zero := _ZERO_IN_GROUP.search(text):
        return zero
    for component in re.finditer(r"[^|·@]+", text):  # each part of 0.7BiFe03-0.3BaTiO3 needs its own oxygen
        if component[0] == text or "O" in component[0]:
            continue
        if zero := _ZERO_BEFORE_LAST_DIGIT.search(text, *component.span()):
            return zero
    if "." not in text and (zero := re.search(r"(?<=[A-Za-z])0(?=[1-9]$)", text)):  # Bi2O2C03
        return zero
    has_own_oxygen = "O" in re.sub(r"H2O|OH(?![a-z])", "", text)
    return None if has_own_oxygen else _zero_for_the_only_oxygen(text)


def _zero_for_the_only_oxygen(text: str) -> re.Match[str] | None:
    if re.fullmatch(r"(?:Li|Na|K|Rb|Cs|Cu|Ag|Tl)20|(?:[A-Z][a-z]?)+0", text):  # Cu20, Zn0
        return re.search("0$", text)
    # LiNi0.5Mn1.504, whose amounts add up without the 04; but not the F2.005 of a doped fluoride.
    last = re.search(r"([A-Z][a-z]?)\d\.\d?[1-9]0[2-9]$", text)
    if last and last[1] not in NON_METALS:
        decimals = re.findall(r"\d*\.\d+", text[:-2])
        if len(decimals) > 1 and round(sum(map(float, decimals)), 9).is_integer():
            return re.search("0(?=.$)", text)
    after_symbol = r"(?<=[A-Za-z(])"  # BaTi03
    after_count = r"(?<=\))|(?<=[AC-Za-z)][1-9])|(?<=[A-Za-z)]1\d)"  # Fe203, BaFe12019; but B105 is a count
    before_last_count = r"(?=[1-9]\d?(?:\.\d+)?(?:$|[-+)·|]))"
    has_large_counts = re.search(r"(?<![\d.])[2-9]\d+(?:\.\d+)?[A-Z]", text)  # as the glass Ge85Te105 has
    before = after_symbol if has_large_counts else f"{after_symbol}|{after_count}"
    return re.search(f"(?:{before})0{before_last_count}", text)


def _is_alphabetical(text: str) -> bool:
    symbols = re.findall(ELEMENT, text)
    return symbols == sorted(set(symbols))


def _acronym_error(acronym: str) -> SlipError:
    usual_formula = expansion(acronym)
    advice = "write out the elements and their amounts"
    meant = usual_formula
    if usual_formula:
        advice += f" ({acronym} is often {usual_formula})"
    elif len(acronym) in (3, 4):  # NACL
        meant = recased(acronym.lower())
    return SlipError(f"{acronym} is an acronym or a label, not a formula", acronym, meant, advice)


def _slip(cause: str, match: re.Match[str], replacement: str) -> SlipError:
    """An error that suggests the searched text with `replacement` in place of the match."""
    text = match.string
    return SlipError(cause, text, text[: match.start()] + match.expand(replacement) + text[match.end() :])
