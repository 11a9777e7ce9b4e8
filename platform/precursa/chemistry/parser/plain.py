"""Read formulas that need no clean-up and no grammar, such as Na3V2(PO4)3 and Ba3 Ti2 O6 F10."""

import re

from precursa.chemistry.acronyms import ACRONYM_LOOKALIKES
from precursa.chemistry.elements import INDEX
from precursa.chemistry.formula import NEGLIGIBLE, Formula, atoms_of
from precursa.chemistry.parser.limits import MAX_AMOUNT, MAX_CHARACTERS
from precursa.chemistry.parser.mistakes import zero_for_oxygen
from precursa.chemistry.parser.punctuation import STOP_BETWEEN_COMPOUNDS
from precursa.chemistry.parser.shared_sites import may_share_a_site
from precursa.chemistry.parser.strays import CAS_FORMULA

# A positive number below 10,000, with no needless zero before it.
_COUNT = r"(?:[1-9][0-9]{0,3}(?:\.[0-9]{1,8})?|0\.(?=0*[1-9])[0-9]{1,8})"
_ATOM = rf"[A-Z][a-z]?+{_COUNT}?+"
# Atoms, and groups of two or more. A group that ends the text with no count may be a label, as in NiCo2O4(NCO).
_PLAIN = re.compile(rf"(?:{_ATOM}|\((?:{_ATOM}){{2,}}\)(?!$){_COUNT}?+)++")
_SUM_FORMULA = re.compile(rf"{_ATOM}(?: {_ATOM})++")
_SYMBOL_AND_COUNT = re.compile(r"([A-Z][a-z]?|[()])([0-9.]*)")
# Only capitals, or only two characters, before any last number: YBCO, NMC811, Bi2212.
_MAY_BE_AN_ACRONYM = re.compile(r"(?:[A-Z]+|..)\d*")

# Each branch of the next three searches starts with a literal character, which makes them three times as fast.
_MAY_MEAN_SOMETHING_ELSE = re.compile(
    r"""
      H2[O0] | NH3                                # a hydrate or an ammine
    | Ac | OPr                                    # a ligand
    | OY                                          # a variable printed as a capital
    | I[IV] | VI                                  # an oxidation state
    | \([A-Z]{3,}\) | ON$ | BCO | BSC | KNN       # an acronym
    | C$ (?<=\d{3}C) | K$ (?<=\d{3}K)             # a temperature
    """,
    re.VERBOSE,
)
_MAY_HAVE_ZERO_FOR_OXYGEN = re.compile(
    r"""
    0 (?: \d$                                     # LiNi0.5Mn1.504
        | (?<=[A-Za-z)]\d0) \d                    # Fe203, Li4Ti5012
        | (?<=[A-Za-z)]\d\d0) \d                  # BaFe12019
      )
    """,
    re.VERBOSE,
)
# What `Formula.reading` would write in another way.
_UNTIDY = re.compile(
    r"""
      1 (?<=[A-Za-z]1) (?![\d.])                  # a count of one
    | \. (?: \d*0(?!\d) | \d{8} )                 # a decimal that ends in zero, or a long one
    | O [\d.]* [A-Z]                              # an element after oxygen
    """,
    re.VERBOSE,
)


def read_plain(text: str) -> Formula | None:
    """The formula if it is only elements, numbers and simple groups, and the full parser would read it the same."""
    if not isinstance(text, str) or len(text) > MAX_CHARACTERS or not _PLAIN.fullmatch(text):
        return None
    if _needs_the_full_parser(text):
        return None
    tokens = _SYMBOL_AND_COUNT.findall(text)
    amounts: dict[str, float] = {}
    current = amounts  # or, between brackets, the amounts of the group
    for symbol, digits in tokens:
        count = float(digits) if digits else 1.0
        if symbol in INDEX:
            current[symbol] = current.get(symbol, 0.0) + count
        elif symbol == "(":
            current = {}
        elif symbol == ")":
            for element, amount in current.items():
                amounts[element] = round(amounts.get(element, 0.0) + amount * count, 12)
            current = amounts
            if max(amounts.values()) > MAX_AMOUNT / 2 or min(amounts.values()) <= NEGLIGIBLE:
                return None
        else:
            return None
    is_its_own_reading = "(" in text or (len(tokens) == len(amounts) and not _UNTIDY.search(text))
    return Formula(text, amounts, as_typed=text if is_its_own_reading else "")


def _needs_the_full_parser(text: str) -> bool:
    """Whether a text that looks plain may be something else. Cheap tests guard the slow ones."""
    if _MAY_MEAN_SOMETHING_ELSE.search(text) or _MAY_BE_AN_ACRONYM.fullmatch(text):
        return True
    if "." in text and STOP_BETWEEN_COMPOUNDS.search(text):
        return True
    if _MAY_HAVE_ZERO_FOR_OXYGEN.search(text) and zero_for_oxygen(text):
        return True
    if "." in text[-4:-2] and text[-1].isalpha() and CAS_FORMULA.fullmatch(text):  # CO3.2Li
        return True
    return "(" in text and may_share_a_site(text)


def read_sum_formula(text: str) -> Formula | None:
    """The formula if it has a word for each element, as pymatgen and CIFs write it: Ba3 Ti2 O6 F10."""
    words = text.split()
    if len(words) < 2 or not _SUM_FORMULA.fullmatch(" ".join(words)):
        return None
    amounts = {symbol: float(count or 1) for symbol, count in _SYMBOL_AND_COUNT.findall(text)}
    if len(amounts) < len(words) or not amounts.keys() <= INDEX.keys():
        return None
    if "O" not in amounts and zero_for_oxygen("".join(words)):  # Li4 Ti5012
        return None
    return Formula(text, amounts)


def read_acronym_lookalike(text: str) -> Formula | None:
    """The formula if it is a compound that only looks like an acronym, such as UBC."""
    name = text.strip()
    if name not in ACRONYM_LOOKALIKES:
        return None
    amounts = {element: float(count) for element, count in atoms_of(name).items()}
    return Formula(text, amounts, notes=(f"{name} is read as the elements {', '.join(amounts)}, not as an acronym.",))
