"""Names such as YBCO, which look like formulas and are not."""

import re

from precursa.knowledge.files import rows, texts

# The formula is only ever suggested: most of these name a family.
ACRONYMS = texts("acronyms.csv", "typical_formula")
# The few true formulas of three or more capitals and no digit.
_ALL_CAPITALS = r"[HKUVY](?:O?OH|HO|[OS]?CN|CN[OS]|NC[OS]|SH|HS|O[FIS]|S[FI])|HCOO[HK]|KHCOO|HKO|BCN|COS"
# Compounds in the table of energies that pymatgen spells like an acronym. They are formulas only when they stand alone.
ACRONYM_LOOKALIKES = frozenset(row["formula"] for row in rows("acronym_lookalikes.csv"))
# Y123, GdBCO, and whatever begins with a family's name: YBCO7-δ, but not the K, N and Ni of KNNi.
_CODED = re.compile(r"(?:[A-Z][a-z]?-?[1-4][1-4][0-8][0-4]?|[A-Z][a-z]BCO)\Z|YBCO|BSCCO|BSCF|KNN(?![abdeiop])")


def is_acronym(term: str) -> bool:
    """Whether a term is the short name of a material, and must not be read as a formula."""
    if term in ACRONYMS or _CODED.match(term) or (term.endswith("SICON") and re.fullmatch(r"\w+SICON", term)):
        return True
    if not term.isupper():
        return False
    if len(term) == 2:
        return term[0] == term[1]
    return bool(re.fullmatch(r"[A-Z]{3,}(?:-?[1-9]\d+)?", term)) and not re.fullmatch(_ALL_CAPITALS, term)


def expansion(acronym: str) -> str | None:
    """A formula to suggest for an acronym, if one is known."""
    return _cathode_formula(acronym) or ACRONYMS.get(acronym.replace("-", ""))


def _cathode_formula(acronym: str) -> str | None:
    """The formula of a layered cathode whose digits give the shares of its metals: NMC811, or NCM111."""
    cathode = re.fullmatch(r"N(?P<order>MC|CM)-?(?P<digits>\d{3})", acronym)
    if not cathode:
        return None
    tenths = [int(digit) for digit in cathode["digits"]]
    if sum(tenths) == 10:
        nickel, second, third = [f"0.{tenth}" for tenth in tenths]
    elif len(set(tenths)) == 1:
        nickel = second = third = "1/3"
    else:
        return None
    if cathode["order"] == "MC":
        return f"LiNi{nickel}Mn{second}Co{third}O2"
    return f"LiNi{nickel}Co{second}Mn{third}O2"
