"""Tell what is wrong with a text that is not a formula, or that only looks like one."""

import re
from functools import lru_cache

from precursa.chemistry.acronyms import ACRONYMS, expansion, is_acronym
from precursa.chemistry.elements import INDEX, NON_METALS, SYMBOLS
from precursa.errors import InputError

ELEMENT = "|".join(sorted(SYMBOLS, key=len, reverse=True))

# The true formulas of two capitals. In a mixture any other is short for a compound, as BF is for BiFeO3.
_TWO_CAPITALS = r"[HUVWY][A-Z]|K[FHI]|B[NP]|[CN]O"
_PLACEHOLDER = r"(?:REE?|TM|AE|Ln|Me|An|Ae|Ch|Pn|[AEGJLMQRTZ])(?![a-w])|X(?![a-z])"
_NEVER_MEANT = {"He", "Ne", "Ar", "Kr", "Xe", "Tc", "Pm", "Po", "At", "Rn", "Fr", "Ra", "Ac", "Pa", *SYMBOLS[92:]}
# Two capitals that are elements, where one element was more likely meant.
_SLIP = re.compile(
    r"(?:[SNBC]I|CU|[PSN]B|[SI]N|CS|SC(?!N)|HF(?=\d*O)|YB(?=2O)|CO(?=O\d|\d*\.\d|\d+(?:O|Fe))|(?<=[a-z])CO(?=2$))(?![a-w])"
)
_BARE_SITE = re.compile(r"\(((?:[A-Z][a-w]|Dy|[KUVWY]){2,})\)")


def refuse_non_formula(text: str) -> None:
    """Identifiers, and acronyms: alone, or as a term of a mixture."""
    if re.fullmatch(r"(?i)(?:mp|mvc|icsd|cod|oqmd|jvasp|cas|pdf)[- #:]+[\w-]+|\d+-\d\d-\d", text):
        raise InputError("it is a database identifier, not a formula")
    terms = re.findall(r"(?:^|[|@·])(?:[\d.xy]+|\([^A-Z]+\))?([A-Z][^|@·]*)", text)
    for term in terms:
        is_short = len(terms) > 1 and re.fullmatch("[A-Z]{2}", term) and not re.fullmatch(_TWO_CAPITALS, term)
        if is_short or is_acronym(term):
            raise _acronym_error(term)


def refuse_typos(text: str) -> None:
    """Slips that would otherwise be read as a different compound."""
    if re.search(r"\d[.,]\d+[.,]\d", text):
        raise InputError("an amount has two decimal points")
    if lost := re.search(r"(?<=[A-Za-z)])(\d)(\d+)(H2O)$", text):
        meant = _with(lost, r"\1·\2\3")
        raise InputError(f"the dot before the water is missing; did you mean {meant}?")
    if lost := re.search(r"^(\d+([A-Z][a-z])CO3)(?=\2\(OH\))", text):
        raise InputError(f"the dot after the carbonate is missing; did you mean {_with(lost, lost[1] + '·')}?")
    zero = re.search(r"(?:(?<=[·|.\dxn]H2)|(?<=^H2))0$|(?<=[A-Za-z(])0(?=H(?![a-w]))", text)
    if "O" not in text.replace("H2O", ""):
        zero = zero or _zero_for_oxygen(text)
    if zero:
        meant = _with(zero, "O")
        raise InputError(f"a zero stands where the letter O belongs; did you mean {meant}?")
    if zero := re.search(r"(?<![\d.])0+(?=\d)", text):
        meant = _with(zero, "0" if text[zero.end() :].startswith("0.") else "0.")
        raise InputError(f"an amount has a leading zero, so a decimal point is missing; did you mean {meant}?")
    if label := re.search(r"(?<=\d)-[1-9][\d.]*$", text):
        raise InputError(f"it ends in {label[0]}, which is a sample number or a negative amount")
    if re.search(r"O\.\d", text):
        raise InputError(f"the letter O stands where a zero belongs; did you mean {text.replace('O.', '0.')[:80]}?")


def refuse_strangers(text: str, variables: str) -> None:
    """Letters that are neither elements nor among these variables, or only look like elements, as in (KNN)."""
    for name in re.findall(r"\((\w+)\)", text):
        if name in ACRONYMS:
            raise _acronym_error(name)
    odd = re.search(r"[A-Za-z]+", re.sub(rf"(?:{ELEMENT})(?![a-z]{{2}})|[{variables}](?![a-z])|%[a-z]", "#", text))
    if not odd:
        return
    # In many fonts l and I look the same.
    meant = recased(text) or recased(text.replace("AI", "al").lower()) or recased(re.sub("(?<![ACT])l", "i", text))
    if re.fullmatch("[a-z]{3,}|[A-Z][a-z]{3,}", text) and not (meant and len(text) <= 5):
        raise InputError("it is a word, not a formula; write the elements and their amounts, as in BaTiO3")
    if not re.search("[A-Z]", text):
        raise InputError(f"lower case is ambiguous (Co or CO); {_hint(meant, 'capitalise the elements')}")
    if re.search(r"D(?![a-z])", text) and not meant:
        raise InputError("D is not an element here: deuterium is not told from hydrogen")
    if placeholder := re.search(_PLACEHOLDER, text):
        name = placeholder[0]
        meant = meant if len(name) == 1 else None
        advice = _hint(meant, f"name the element, as in ({name}={'Cl' if name == 'X' else 'La'})")
        raise InputError(f"{name} is a placeholder, not an element; {advice}")
    symbols = re.findall(r"[A-Z][a-z]*|[a-z]+", text)
    stranger = next((s for s in symbols if not re.fullmatch(rf"(?:{ELEMENT})?[{variables}]?", s)), odd[0])
    raise InputError(f"{stranger[:30]} is not an element" + (f"; did you mean {meant}?" if meant else ""))


def doubts(text: str) -> tuple[str, ...]:
    """Warnings where the text is a formula as it stands, but another is likely to be meant."""
    found = []
    if slip := _SLIP.search(text):
        pair = slip[0]
        meant = "Cl" if pair == "CI" else "CoO" if pair == "CO" and text[slip.end() :] == "2" else pair.title()
        found.append(f"{pair} is read as the two elements {pair[0]} and {pair[1]}; did you mean {_with(slip, meant)}?")
    for site in _BARE_SITE.findall(text):  # Sr2(FeMo)O6 has one atom of each, but Pb(ZrTi)O3 has one in all
        if NON_METALS.isdisjoint(metals := re.findall("[A-Z][a-z]?", site)):
            shared = "".join(f"{metal}1/{len(metals)}" for metal in metals)
            return *found, f"({site}) is read as one atom of each; if they share one site equally, write ({shared})."
    return tuple(found)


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
    meant = "".join(runs).replace("|", "-")
    return None if meant == text else meant[:80]


@lru_cache(maxsize=256)
def _as_symbols(letters: str) -> str | None:
    if not letters:
        return ""
    for size in (2, 1):
        symbol = letters[:size].title()
        if symbol in INDEX and symbol not in _NEVER_MEANT and (rest := _as_symbols(letters[size:])) is not None:
            return symbol + rest
    return None


def _zero_for_oxygen(text: str) -> re.Match[str] | None:
    """BaTi03, Zn0, Cu20, Fe203 and Li4Ti5012, but not the glass Ge85Te105."""
    if re.fullmatch(r"(?:Li|Na|K|Rb|Cs|Cu|Ag|Tl)20|(?:[A-Z][a-z]?)+0", text):
        return re.search("0$", text)
    glass = re.search(r"(?<![\d.])[2-9]\d+(?:\.\d+)?[A-Z]", text)
    before = r"(?<=[A-Za-z(])" if glass else r"(?<=[A-Za-z()])|(?<=[AC-Za-z)][1-9])|(?<=[A-Za-z)]1\d)"
    return re.search(rf"(?:{before})0(?=[1-9]\d?(?:\.\d+)?(?:$|[-+)·|]))", text)


def _acronym_error(term: str) -> InputError:
    meant = expansion(term) or (recased(term.lower()) if 2 < len(term) <= 4 else None)
    advice = _hint(meant, "write out the elements and their amounts")
    return InputError(f"{term} is an acronym or a label, not a formula; {advice}")


def _hint(meant: str | None, otherwise: str) -> str:
    return f"did you mean {meant}?" if meant else otherwise


def _with(match: re.Match[str], replacement: str) -> str:
    text = match.string
    return (text[: match.start()] + match.expand(replacement) + text[match.end() :]).replace("|", "-")[:80]
