"""A flux or a source of carbon, written among the precursors with its share: `BaF2 3 wt%`."""

import re

from precursa.chemistry.elements import molar_mass_g_mol
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import MAX_CHARACTERS
from precursa.chemistry.reagents.bottles import LEAST_STATED_PURITY, SOLD_IN_WATER, Bottle, form_mass_g_mol
from precursa.chemistry.reagents.identity import reagent
from precursa.chemistry.reagents.purity import HIGHEST_STATED_PURITY
from precursa.chemistry.reagents.remarks import SOLUTION

_SHARE = r"(?i)(?:^|[ (,=:]+)(\d+(?:[.,]\d+)?) ?"
_SHARE += r"(?:(?:wt|mass|weight)\.? ?%|% ?(?:w/w|wt\b\.?|by (?:weight|mass))|(mol)e?\.? ?%)\)?"
_ROLE = r"(?i)[ (,]*\b(?:as (?:a )?)?(?:flux|additive|carbon source)\b\)?"


def read_additive(text: str, target: Formula) -> tuple[str, float] | None:
    """The label of an additive and its share of the target's mass, or None for an ordinary precursor."""
    if not isinstance(text, str) or "%" not in text or not (found := re.search(_SHARE, text[:MAX_CHARACTERS])):
        return None
    label = re.sub(_ROLE, "", text[: found.start()] + text[found.end() :]).strip(" ,")
    share = float(found[1].replace(",", ".")) / 100
    if re.search("(?i)excess", label):
        return None
    if found[2]:
        return label, share * form_mass_g_mol(Bottle(label).form) / molar_mass_g_mol(target.amounts)
    if re.search(_ROLE, text):
        return label, share
    is_strength = re.search(SOLUTION, text) or LEAST_STATED_PURITY <= share <= HIGHEST_STATED_PURITY
    return None if is_strength or reagent(label).name in SOLD_IN_WATER else (label, share)
