"""The usual spelling of a reagent, from its composition alone. The tables are model-labelled."""

import re
from collections.abc import Mapping
from functools import cache

from precursa.chemistry.elements import VOLATILE
from precursa.chemistry.formula import Formula, atoms_of
from precursa.chemistry.parser import parse_formula
from precursa.chemistry.wording import repeated

# Spellings that no rule below gives.
_IRREGULAR = """
NH4H2PO4 (NH4)2HPO4 (NH4)3PO4 NH4PO3 NH4H2AsO4 (NH4)2HAsO4 NH4VO3 NH4ReO4 (NH4)2MoO4 (NH4)2Mo2O7 (NH4)6Mo7O24
(NH4)2WO4 (NH4)10W12O41 (NH4)6H2W12O40 (NH4)10H2W12O42 (NH4)2CrO4 (NH4)2Cr2O7 (NH4)2Ce(NO3)6 (NH4)2SO4 NH4HSO4 NH4NO3
(NH4)2CO3 NH4HCO3 (NH4)2C2O4 (NH4)2S NH4F NH4HF2 NH4Cl NH4Br NH4I NH4OH NH3 (NH4)2SiF6 (NH4)2TiF6 NH4MnPO4 NH4FePO4
NH4CoPO4 NH4NiPO4 NH4NbO(C2O4)2 (NH4)2Fe(SO4)2 NH4Al(SO4)2 CH3COONH4
H3BO3 HBO2 H3PO4 H3PO3 H3AsO4 H2SO4 H2SeO3 H2SeO4 HNO3 HF HCl HBr HI H2S H2O H2O2 H2SiO3 H4SiO4 H2TiO3 H2WO4 H2MoO4
H2SiF6 HAuCl4 H2PtCl6 H3PW12O40 H3PMo12O40 H2C2O4 C6H8O7 C12H22O11 C6H12O6 C2H5OH CH3OH C2H6O2 CO(NH2)2
CS(NH2)2 CH3CSNH2 C3H6N6 NH2CH2COOH CH3NH3Cl CH3NH3Br CH3NH3I
Li2O2 Na2O2 K2O2 Sb2O4 Hg2Cl2 Hg2Br2 Hg2I2 I2 Br2 Cl2 F2 O2 N2 H2 NaN3 Ba(N3)2 P3N5 Na2S2O3 K2S2O8
ZrO(NO3)2 ZrOCl2 HfOCl2 UO2(NO3)2 UO2(CH3COO)2 VOSO4 VOPO4 VOC2O4 TiOSO4 (BiO)2CO3 BiONO3 Bi5O(OH)9(NO3)4
BiOF BiOCl BiOBr BiOI La2O2S La2O2SO4 Bi2O2Se TmOF TaON Ca5(PO4)3OH Al(OH)(CH3COO)2 FeC6H5O7 Na2PO3F CaNH SrCN2
Si(OC2H5)4 Ti(OC4H9)4 Ti(OC3H7)4 Zr(OC4H9)4 Zr(OC3H7)4 Al(OC3H7)3 Nb(OC2H5)5 Ta(OC2H5)5
LiFePO4 Y2BaCuO5 K0.5Na0.5NbO3 Bi0.5Na0.5TiO3 Ba3(VO4)2 Ni1/3Co1/3Mn1/3(OH)2 (NH4)3Fe(C2O4)3 CaMg(CO3)2 KAl(SO4)2
Na2B4O7 Li2B4O7 LiBH4 NaBH4 LiAlH4 NaAlH4 B10H14 Al2Si2O5(OH)4 Na2SeO3 KMnO4 KClO3 KClO4 NaClO4 Li3PS4 Na3PS4 Li6PS5Br
"""

_ANION_NAMES = "OH CO3 HCO3 NO3 NO2 C2O4 CH3COO HCOO C5H7O2 SO4 HSO4 PO4 HPO4 H2PO4 P2O7 PO3 NH2 CN Cl"
_ANIONS = {name: atoms_of(name) for name in _ANION_NAMES.split()}
# Salts whose hydrates turn up written without the dot, as in CoN2H12O12.
_HYDRATED = ("CO3", "NO3", "C2O4", "CH3COO", "SO4", "PO4", "HPO4", "H2PO4", "Cl")
# In a binary compound the later of these is written last.
_ANION_ORDER = ("B", "Si", "C", "Sb", "As", "P", "N", "H", "Te", "Se", "S", "O", "I", "Br", "Cl", "F")
_LARGEST_SUBSCRIPT = 12
_PLAIN = re.compile(r"(?:[A-Z][a-z]?|[(\[](?![0-9])|[0-9.)\]])+(?:·[0-9.]*H2O)?")


def plain_spelling(formula: Formula) -> str:
    """The formula as typed if that is only elements, numbers, brackets and water, else as it was read."""
    return formula.text if _PLAIN.fullmatch(formula.text) else formula.reading


def usual_spelling(formula: Formula) -> str | None:
    """The anhydrous formula as a catalogue prints it, or None where neither a rule nor the table knows it."""
    if name := _irregular().get(formula.key):
        return name
    amounts = formula.amounts
    if len(amounts) == 1:
        return next(iter(amounts))
    if len(amounts) == 2:
        return _binary(amounts)
    metals = [element for element in amounts if element not in VOLATILE and element != "P"]
    if len(metals) != 1:
        return None
    metal = metals[0]
    per_metal = {element: amount / amounts[metal] for element, amount in amounts.items() if element != metal}
    return _salt(metal, per_metal)


@cache
def _irregular() -> dict[str, str]:
    return {parse_formula(name).key: name for name in _IRREGULAR.split()}


def _binary(amounts: Mapping[str, float]) -> str | None:
    first, last = sorted(amounts, key=lambda element: _ANION_ORDER.index(element) if element in _ANION_ORDER else -1)
    if last not in _ANION_ORDER:
        return None
    return _join(first, (last, amounts[last] / amounts[first]))


def _salt(metal: str, per_metal: Mapping[str, float]) -> str | None:
    if _is_same(per_metal, {"O": 2, "H": 1}):
        return f"{metal}OOH"
    hydrate = None
    for anion, atoms in _ANIONS.items():
        marker = next(element for element in atoms if element != "H")
        if marker not in per_metal:
            continue
        count = per_metal[marker] / atoms[marker]
        salt = {element: count * amount for element, amount in atoms.items()}
        if _is_same(per_metal, salt):
            return _join(metal, (anion, count))
        hydrogen = per_metal.get("H", 0) - salt.get("H", 0)
        if hydrogen <= 0:
            continue
        wet = salt | {"H": per_metal["H"]}
        if anion == "CO3" and _is_same(per_metal, wet | {"O": salt["O"] + hydrogen}):
            return _join(metal, (anion, count), ("OH", hydrogen))
        if anion in _HYDRATED and _is_same(per_metal, wet | {"O": salt.get("O", 0) + hydrogen / 2}):
            hydrate = hydrate or _join(metal, (anion, count))
    return hydrate


def _is_same(first: Mapping[str, float], second: Mapping[str, float]) -> bool:
    return first.keys() == second.keys() and all(abs(first[element] - second[element]) < 1e-6 for element in first)


def _join(metal: str, *groups: tuple[str, float]) -> str | None:
    """The formula in the smallest whole numbers, given how many of each group there are to one atom of the metal."""
    for scale in range(1, _LARGEST_SUBSCRIPT + 1):
        if all(abs(count * scale - round(count * scale)) < 1e-6 * count for _, count in groups):
            return repeated(metal, scale) + "".join(repeated(group, round(count * scale)) for group, count in groups)
    return None
