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
    if term in ACRONYMS or _CODED.match(term) or (term.endswith("SICON") and re.fullmatch(r"\w+SICON", term)):
        return True
    if not term.isupper():
        return False
    if len(term) == 2:
        return term[0] == term[1]
    return bool(re.fullmatch(r"[A-Z]{3,}(?:-?[1-9]\d+)?", term)) and not re.fullmatch(_ALL_CAPITALS, term)


def expansion(acronym: str) -> str | None:
    if cathode := re.fullmatch(r"N(MC|CM)-?(\d)(\d)(\d)", acronym):
        shares = [int(digit) for digit in cathode.groups()[1:]]
        metals = ("Ni", "Mn", "Co") if cathode[1] == "MC" else ("Ni", "Co", "Mn")
        amounts = [f"0.{share}" if sum(shares) == 10 else "1/3" for share in shares]
        if sum(shares) == 10 or len(set(shares)) == 1:
            return "Li" + "".join(metal + amount for metal, amount in zip(metals, amounts, strict=True)) + "O2"
    return ACRONYMS.get(acronym.replace("-", ""))
