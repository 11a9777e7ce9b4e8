"""Tell what is wrong with a text that is not a formula, or that only looks like one."""

import re
from functools import lru_cache

from precursa.chemistry.elements import INDEX, SYMBOLS
from precursa.errors import InputError

ELEMENT = "|".join(sorted(SYMBOLS, key=len, reverse=True))
NON_METALS = frozenset({"H", "B", "C", "N", "O", "F", "Si", "P", "S", "Cl", "As", "Se", "Br", "Te", "I"})

# Model-labelled. The formula is only ever suggested: most of these name a family.
_ACRONYMS = {
    "YBCO": "YBa2Cu3O7", "Y123": "YBa2Cu3O7", "Y211": "Y2BaCuO5", "BSCCO": "Bi2Sr2CaCu2O8", "Bi2201": "Bi2Sr2CuO6",
    "Bi2212": "Bi2Sr2CaCu2O8", "Bi2223": "Bi2Sr2Ca2Cu3O10", "LSCO": "La1.85Sr0.15CuO4", "LLZO": "Li7La3Zr2O12",
    "LLZTO": "Li6.4La3Zr1.4Ta0.6O12", "LLTO": "Li0.33La0.56TiO3", "LATP": "Li1.3Al0.3Ti1.7(PO4)3",
    "LAGP": "Li1.5Al0.5Ge1.5(PO4)3", "LGPS": "Li10GeP2S12", "LPSCl": "Li6PS5Cl", "NASICON": "Na3Zr2Si2PO12",
    "NZSP": "Na3Zr2Si2PO12", "LCO": "LiCoO2", "LFP": "LiFePO4", "LMO": "LiMn2O4", "LTO": "Li4Ti5O12",
    "LNMO": "LiNi0.5Mn1.5O4", "NCA": "LiNi0.8Co0.15Al0.05O2", "NVP": "Na3V2(PO4)3", "NVPF": "Na3V2(PO4)2F3",
    "BTO": "BaTiO3", "STO": "SrTiO3", "BFO": "BiFeO3", "BST": "Ba0.6Sr0.4TiO3", "PZT": "PbZr0.52Ti0.48O3",
    "PMN": "Pb(Mg1/3Nb2/3)O3", "KNN": "K0.5Na0.5NbO3", "BNT": "Bi0.5Na0.5TiO3", "NBT": "Na0.5Bi0.5TiO3",
    "CCTO": "CaCu3Ti4O12", "LSMO": "La0.7Sr0.3MnO3", "LSM": "La0.8Sr0.2MnO3", "LCMO": "La0.7Ca0.3MnO3",
    "LSCF": "La0.6Sr0.4Co0.2Fe0.8O3", "BSCF": "Ba0.5Sr0.5Co0.8Fe0.2O3", "LSGM": "La0.9Sr0.1Ga0.8Mg0.2O2.85",
    "GDC": "Ce0.9Gd0.1O1.95", "SDC": "Ce0.8Sm0.2O1.9", "BZY": "BaZr0.8Y0.2O2.9", "YSZ": "(ZrO2)0.92(Y2O3)0.08",
    "YAG": "Y3Al5O12", "LuAG": "Lu3Al5O12", "YIG": "Y3Fe5O12", "GGG": "Gd3Ga5O12", "ITO": "In1.8Sn0.2O3",
    "CZTS": "Cu2ZnSnS4", "HAp": "Ca10(PO4)6(OH)2", "LiPON": "Li2.9PO3.3N0.46", "SiAlON": "Si5AlON7",
    "BZCYYb": "BaZr0.1Ce0.7Y0.1Yb0.1O2.9",
}  # fmt: skip
# The few true formulas of three or more capitals and no digit.
_ALL_CAPITALS = r"[HKUVY](?:O?OH|HO|[OS]?CN|CN[OS]|NC[OS]|SH|HS|O[FIS]|S[FI])|HCOO[HK]|KHCOO|HKO|BCN|COS"
# The true formulas of two capitals. In a mixture any other is short for a compound, as BF is for BiFeO3.
_TWO_CAPITALS = r"[HUVWY][A-Z]|K[FHI]|B[NP]|[CN]O"
_PLACEHOLDER = r"(?:REE?|TM|AE|Ln|Me|An|Ae|Ch|Pn|[AEGJLMQRTZ])(?![a-w])|X(?![a-z])"
_NEVER_MEANT = {"He", "Ne", "Ar", "Kr", "Xe", "Tc", "Pm", "Po", "At", "Rn", "Fr", "Ra", "Ac", "Pa", *SYMBOLS[92:]}
# Two capitals that are elements, where one element was more likely meant.
_SLIP = re.compile(
    r"(?:[SNBC]I|CU|[PSN]B|[SI]N|CS|SC(?!N)|HF(?=\d*O)|YB(?=2O)|CO(?=O\d|\d*\.\d|\d+(?:O|Fe))|(?<=[a-z])CO(?=2$))(?![a-w])"
)
_BARE_SITE = re.compile(r"\(((?:[A-Z][a-w]|Dy|[KUVWY]){2,})\)")


def is_acronym(term: str) -> bool:
    if term in _ACRONYMS or re.fullmatch(r"[A-Z][a-z]?-?[1-4][1-4][0-8][0-4]?|[A-Z][a-z]BCO|\w+SICON", term):
        return True
    if len(term) == 2:
        return term.isupper() and term[0] == term[1]
    if re.match(r"YBCO|BSCCO|BSCF|KNN", term):  # also with a suffix, as in YBCO7-δ
        return True
    return bool(re.fullmatch(r"[A-Z]{3,}(?:-?[1-9]\d+)?", term)) and not re.fullmatch(_ALL_CAPITALS, term)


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
        if name in _ACRONYMS:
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
    return _case_doubts(text) + _site_doubts(text)


def _site_doubts(text: str) -> tuple[str, ...]:
    """Sr2(FeMo)O6 has one atom of each, but Pb(ZrTi)O3 and (CoCrFeMnNi)3O4 have one in all."""
    for site in _BARE_SITE.findall(text):
        metals = re.findall("[A-Z][a-z]?", site)
        if NON_METALS.isdisjoint(metals):
            shared = "".join(f"{metal}1/{len(metals)}" for metal in metals)
            return (f"({site}) is read as one atom of each; if they share one site equally, write ({shared}).",)
    return ()


def _case_doubts(text: str) -> tuple[str, ...]:
    slip = _SLIP.search(text)
    if not slip:
        return ()
    pair = slip[0]
    meant = "Cl" if pair == "CI" else "CoO" if pair == "CO" and text[slip.end() :] == "2" else pair.title()
    return (f"{pair} is read as the two elements {pair[0]} and {pair[1]}; did you mean {_with(slip, meant)}?",)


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
    meant = _expansion(term) or (recased(term.lower()) if 2 < len(term) <= 4 else None)
    advice = _hint(meant, "write out the elements and their amounts")
    return InputError(f"{term} is an acronym or a label, not a formula; {advice}")


def _expansion(acronym: str) -> str | None:
    if cathode := re.fullmatch(r"N(MC|CM)-?(\d)(\d)(\d)", acronym):
        shares = [int(digit) for digit in cathode.groups()[1:]]
        metals = ("Ni", "Mn", "Co") if cathode[1] == "MC" else ("Ni", "Co", "Mn")
        amounts = [f"0.{share}" if sum(shares) == 10 else "1/3" for share in shares]
        if sum(shares) == 10 or len(set(shares)) == 1:
            return "Li" + "".join(metal + amount for metal, amount in zip(metals, amounts, strict=True)) + "O2"
    return _ACRONYMS.get(acronym.replace("-", ""))


def _hint(meant: str | None, otherwise: str) -> str:
    return f"did you mean {meant}?" if meant else otherwise


def _with(match: re.Match[str], replacement: str) -> str:
    text = match.string
    return (text[: match.start()] + match.expand(replacement) + text[match.end() :]).replace("|", "-")[:80]
