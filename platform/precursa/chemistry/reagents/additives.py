"""A flux or a source of carbon, written among the precursors with its share: `BaF2 3 wt%`."""

import re

from precursa.chemistry.elements import molar_mass_g_mol
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import MAX_CHARACTERS
from precursa.chemistry.reagents.bottles import LEAST_STATED_PURITY, SOLD_IN_WATER, Bottle, form_mass_g_mol
from precursa.chemistry.reagents.identity import reagent
from precursa.chemistry.reagents.purity import HIGHEST_STATED_PURITY
from precursa.chemistry.reagents.remarks import SOLUTION

_SHARE = r"(?i)(?:^|[ (,=:]+)(?P<percent>\d+(?:[.,]\d+)?) ?"
_SHARE += r"(?:(?:wt|mass|weight)\.? ?%|% ?(?:w/w|wt\b\.?|by (?:weight|mass))|(?P<by_moles>mol)e?\.? ?%)\)?"
_ROLE = r"(?i)[ (,]*\b(?:as (?:a )?)?(?:flux|additive|carbon source)\b\)?"


def read_additive(text: str, target: Formula) -> tuple[str, float] | None:
    """The label of an additive and its share of the target's mass, or None for an ordinary precursor."""
    if not isinstance(text, str) or "%" not in text:
        return None
    found = re.search(_SHARE, text[:MAX_CHARACTERS])
    if not found:
        return None
    label = re.sub(_ROLE, "", text[: found.start()] + text[found.end() :]).strip(" ,")
    share = float(found["percent"].replace(",", ".")) / 100
    if re.search("(?i)excess", label):
        return None
    if found["by_moles"]:
        return label, share * form_mass_g_mol(Bottle(label).form) / molar_mass_g_mol(target.amounts)
    if re.search(_ROLE, text):
        return label, share
    # With no word on what the reagent is there for, the share may be its purity or the strength of its solution.
    may_be_purity = LEAST_STATED_PURITY <= share <= HIGHEST_STATED_PURITY
    if may_be_purity or re.search(SOLUTION, text) or reagent(label).name in SOLD_IN_WATER:
        return None
    return label, share
