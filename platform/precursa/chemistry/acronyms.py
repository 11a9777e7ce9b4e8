"""Names such as YBCO, which look like formulas and are not."""

import re

# Model-labelled. The formula is only ever suggested: most of these name a family.
ACRONYMS = {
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
    "BZCYYb": "BaZr0.1Ce0.7Y0.1Yb0.1O2.9", "BT": "BaTiO3", "P25": "TiO2", "SuperP": "C",
    "SP": "C", "KB": "C", "CB": "C",
    "YAP": "YAlO3", "YAM": "Y4Al2O9",
}  # fmt: skip
# The few true formulas of three or more capitals and no digit.
_ALL_CAPITALS = r"[HKUVY](?:O?OH|HO|[OS]?CN|CN[OS]|NC[OS]|SH|HS|O[FIS]|S[FI])|HCOO[HK]|KHCOO|HKO|BCN|COS"
# Compounds in the table of energies that pymatgen spells like an acronym. They are formulas only when they stand alone.
ACRONYM_LOOKALIKES = frozenset(
    """
    BNU CBU CBV CBY CHN CHNO CHNS CHO CIN CIY CKN CKNO CKNS CNO CSO FHO FNO FNS FOV FOY FSY HCO HCSN HKS HNO HNS HSN
    INU IOY ISY KCSN KNOS KSNO KUVIO10 NOF NOP NOW OSU PNO PSU PSY SNF UBC UBN UIN UPO10 UPS USO VBC VSO10 WNO YBC YCI
    YIO YPS
    """.split()
)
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
