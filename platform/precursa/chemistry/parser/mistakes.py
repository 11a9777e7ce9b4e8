"""Tell what is wrong with a text that is not a formula, or that only looks like one."""

import re
from functools import lru_cache

from precursa.chemistry.acronyms import ACRONYMS, expansion, is_acronym
from precursa.chemistry.elements import INDEX, NON_METALS, SYMBOLS
from precursa.chemistry.parser.suggestions import SlipError
from precursa.errors import InputError

ELEMENT = "|".join(sorted(SYMBOLS, key=len, reverse=True))

# The true formulas of two capitals. In a mixture any other is short for a compound, as BF is for BiFeO3.
_TWO_CAPITALS = r"[HUVWY][A-Z]|K[FHI]|B[NP]|[CN]O"
_PLACEHOLDER = r"(?:REE?|TM|AE|Ln|Me|An|Ae|Ch|Pn|[AEGJLMQRTZ])(?![a-w])|X(?![a-z])"
_NEVER_MEANT = {"He", "Ne", "Ar", "Kr", "Xe", "Tc", "Pm", "Po", "At", "Rn", "Fr", "Ra", "Ac", "Pa", *SYMBOLS[92:]}
# Two capitals that are elements, where one element was more likely meant.
_SLIP = re.compile(
    r"(?=[SNBCPHY][IUBNSCFO])"  # only for speed
    r"(?:[SNBC]I|CU|[PSN]B|[SI]N|CS|SC(?!N)|HF(?=\d*O)|YB(?=2O)|CO(?=O\d|\d*\.\d|\d+(?:O|Fe))|(?<=[a-z])CO(?=2$))(?![a-w])"
)
_WATER_WITH_ZERO = re.compile(
    r"""
    (?: ^                                                # H20
      | [·|.] [\d/]*                                     # MgSO4·7H20
      | x | (?<![MSZIR]) n                               # FePO4·nH20, but not the n of Mn or Sn
      | (?: [OFIS] (?![a-z]) | Cl | Br | \) ) .* (?<=\d)  # MgSO47H20, but not the hydride LiZn2B5H20
    ) H20 $
    """,
    re.VERBOSE,
)
_LAST_ZERO = re.compile(r"(?:(?<=[A-Za-z])|(?<=[a-z][1-9]))0(?=[1-9]$)")


def refuse_non_formula(text: str) -> None:
    """Identifiers, and acronyms: alone, or as a term of a mixture."""
    if re.fullmatch(r"(?i)(?:mp|mvc|icsd|cod|oqmd|jvasp|cas|pdf)[- #:]+[\w-]+|\d+-\d\d-\d", text):
        raise InputError("it is a database identifier, not a formula")
    terms = re.findall(r"(?:^|[|@·])(?:[\d.xy]+|\([^A-Z]+\))?([A-Z][^|@·]*)", text)
    if zirconia := re.fullmatch(r"(\d\d?)YSZ", text):  # the number is the mol% of yttria, not a multiplier
        yttria = int(zirconia[1]) / 100
        raise SlipError(f"{text} is an acronym, not a formula", text, f"(ZrO2){1 - yttria:g}(Y2O3){yttria:g}")
    for term in terms:
        is_short = len(terms) > 1 and re.fullmatch("[A-Z]{2}", term) and not re.fullmatch(_TWO_CAPITALS, term)
        if is_short or is_acronym(term):
            raise _acronym_error(term)


def refuse_typos(text: str) -> None:
    """Slips that would otherwise be read as a different compound."""
    if re.search(r"\d[.,]\d+[.,]\d", text):
        raise InputError("an amount has two decimal points")
    lost = re.search(r"(?<=[A-Za-z)])(\d)(\d+)(H2O)$", text)
    if lost and not (lost[1] == "1" and _is_alphabetical(text)):  # B12Cs2F12H2O is in Hill order
        raise _slip("the dot before the water is missing", lost, r"\1·\2\3")
    if lost := re.search(r"^(\d+([A-Z][a-z])CO3)(?=\2\(OH\))", text):
        raise _slip("the dot after the carbonate is missing", lost, r"\1·")
    if zero := zero_for_oxygen(text):
        raise _slip("a zero stands where the letter O belongs", zero, "O")
    if zero := re.search(r"(?<![\d.])0+(?=0\.|[1-9]\d*\.)", text):  # Fe00.1
        raise _slip("an amount has a zero too many", zero, "")
    if zero := re.search(r"(?<![\d.])0(?=\d)", text):  # Ca03, Eu005
        raise _slip("an amount has a leading zero, so a decimal point is missing", zero, "0.")
    if label := re.search(r"(?<=\d)-[1-9][\d.]*$", text):
        raise InputError(f"it ends in {label[0]}, which is a sample number or a negative amount")
    if re.search(r"O\.\d", text):
        raise SlipError("the letter O stands where a zero belongs", text, re.sub(r"O(?=\.\d)", "0", text))


def refuse_strangers(text: str, variables: str) -> None:
    """Letters that are neither elements nor among these variables, or only look like elements, as in (KNN)."""
    for name in re.findall(r"\((\w+)\)", text):
        if name in ACRONYMS:
            raise _acronym_error(name)
    odd = re.search(r"[A-Za-z]+", re.sub(rf"(?:{ELEMENT})(?![a-z]{{2}})|[{variables}](?![a-z])|%[a-z]", "#", text))
    if not odd:
        return
    acronyms = (name for name in (*ACRONYMS, text.upper()) if name.lower() == text.lower() and expansion(name))
    if acronym := next(acronyms, None):  # ybco, nmc811
        raise SlipError(f"{text} is an acronym or a label, not a formula", text, expansion(acronym))
    # In many fonts l and I look the same.
    meant = recased(text) or recased(text.replace("AI", "al").lower()) or recased(re.sub("(?<![ACT])l", "i", text))
    if one := re.search(r"(?<=.A)1(?=\d*O)|(?<=^A)1(?=\d)", text):  # Y3A15O12, A12O3
        raise _slip("the digit 1 stands where the letter l belongs", one, "l")
    if re.search("(?<![A-Za-z])[a-z]{4}", text) and not text.islower():  # cubic is a word, not CuBiC
        meant = None
    if re.fullmatch("[a-z]{3,}|[A-Z][a-z]{3,}", text) and not (meant and sum(map(str.isupper, meant)) <= 3):  # biocl
        raise InputError("it is a word, not a formula; write the elements and their amounts, as in BaTiO3")
    if not re.search("[A-Z]", text):
        raise SlipError("lower case is ambiguous (Co or CO)", text, meant, "capitalise the elements")
    if re.search(r"D(?![a-z])", text) and not meant:
        raise InputError("D is not an element here: deuterium is not told from hydrogen")
    if placeholder := re.search(_PLACEHOLDER, text):
        name = placeholder[0]
        meant = meant if len(name) == 1 else None
        advice = f"name the element, as in ({name}={'Cl' if name == 'X' else 'La'})"
        raise SlipError(f"{name} is a placeholder, not an element", text, meant, advice)
    symbols = re.findall(r"[A-Z][a-z]*|[a-z]+", text)
    stranger = next((s for s in symbols if not re.fullmatch(rf"(?:{ELEMENT})?[{variables}]?", s)), odd[0])
    raise SlipError(f"{stranger[:30]} is not an element", text, meant)


def likely_slip(text: str) -> SlipError | None:
    """SIO2 is a formula as it stands, but SiO2 is likely to be meant."""
    if not (slip := _SLIP.search(text)):
        return None

    def meant(pair: re.Match[str]) -> str:
        return "Cl" if pair[0] == "CI" else "CoO" if pair[0] == "CO" and text[pair.end() :] == "2" else pair[0].title()

    return SlipError(f"{slip[0]} is read as the two elements {' and '.join(slip[0])}", text, _SLIP.sub(meant, text))


def recased(text: str) -> str | None:
    """The text with its letters capitalised as common elements, if they can be."""
    runs = re.split(r"([A-Za-z]+)", text)
    for index in range(1, len(runs), 2):
        run = runs[index].lower()
        if re.fullmatch(r"(?:[A-Z][a-z]?)+", runs[index]) and set(re.findall("[A-Z][a-z]?", runs[index])) <= set(INDEX):
            continue
        oxide = index == len(runs) - 2 and run.endswith("o")  # caco3 is a carbonate
        symbols = _as_symbols(run[:-1] if oxide else run) if len(run) < 20 else None
        if symbols is None:
            return None
        runs[index] = symbols + "O" * oxide
    meant = "".join(runs)
    return None if meant == text else meant


@lru_cache(maxsize=256)
def _as_symbols(letters: str) -> str | None:
    if not letters:
        return ""
    for size in (2, 1):
        symbol = letters[:size].title()
        if symbol in INDEX and symbol not in _NEVER_MEANT and (rest := _as_symbols(letters[size:])) is not None:
            return symbol + rest
    return None


def zero_for_oxygen(text: str) -> re.Match[str] | None:
    """BaTi03, Zn0, Cu20, Fe203 and Li4Ti5012, but not the glass Ge85Te105."""
    if text.endswith("H20") and _WATER_WITH_ZERO.search(text):
        return re.search("0$", text)
    hydroxide = r"(?<=[A-Za-z(])0(?=H(?![a-w]))"
    if zero := re.search(rf"{hydroxide}|(?:(?<=\([A-Z])|(?<=\([A-Z][a-z]))0(?=[2-4]\))", text):  # (P04)
        return zero
    for term in re.finditer(r"[^|·@]+", text):  # each part of 0.7BiFe03-0.3BaTiO3 needs its own oxygen
        if len(term[0]) < len(text) and "O" not in term[0] and (zero := _LAST_ZERO.search(text, *term.span())):
            return zero
    if "." not in text and (zero := re.search(r"(?<=[A-Za-z])0(?=[1-9]$)", text)):  # Bi2O2C03
        return zero
    if "O" in re.sub(r"H2O|OH(?![a-z])", "", text):
        return None
    if re.fullmatch(r"(?:Li|Na|K|Rb|Cs|Cu|Ag|Tl)20|(?:[A-Z][a-z]?)+0", text):
        return re.search("0$", text)
    # LiNi0.5Mn1.504, whose amounts add up without the 04; but not the F2.005 of a doped fluoride.
    if (last := re.search(r"([A-Z][a-z]?)\d\.\d?[1-9]0[2-9]$", text)) and last[1] not in NON_METALS:
        amounts = re.findall(r"\d*\.\d+", text[:-2])
        if len(amounts) > 1 and round(sum(map(float, amounts)), 9).is_integer():
            return re.search("0(?=.$)", text)
    glass = re.search(r"(?<![\d.])[2-9]\d+(?:\.\d+)?[A-Z]", text)
    before = r"(?<=[A-Za-z(])" if glass else r"(?<=[A-Za-z()])|(?<=[AC-Za-z)][1-9])|(?<=[A-Za-z)]1\d)"
    return re.search(rf"(?:{before})0(?=[1-9]\d?(?:\.\d+)?(?:$|[-+)·|]))", text)


def _is_alphabetical(text: str) -> bool:
    symbols = re.findall(ELEMENT, text)
    return symbols == sorted(set(symbols))


def _acronym_error(term: str) -> SlipError:
    usual = expansion(term)
    meant = usual or (recased(term.lower()) if 2 < len(term) <= 4 else None)
    advice = "write out the elements and their amounts" + (f" ({term} is often {usual})" if usual else "")
    return SlipError(f"{term} is an acronym or a label, not a formula", term, meant, advice)


def _slip(cause: str, match: re.Match[str], replacement: str) -> SlipError:
    text = match.string
    return SlipError(cause, text, text[: match.start()] + match.expand(replacement) + text[match.end() :])
