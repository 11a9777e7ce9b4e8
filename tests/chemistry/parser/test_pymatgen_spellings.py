import random

import pytest
from pymatgen.core import Composition

from precursa.chemistry.acronyms import ACRONYM_LOOKALIKES
from precursa.chemistry.parser import parse_formula
from precursa.energetics.table import table
from precursa.errors import InputError

# Far more often these mean the superconductor, two carbon blacks, a copper oxide with y oxygens, and two acetates.
READ_OTHERWISE = {"YBCO7", "KB", "CB", "CuOY", "NaAc", "CsAc"}
HARD = "Ba3Ti2O6F10 Ce10OS14 U11O5 K2SnH2OF6 KMnH2OF4 LiZn2B5H20 LaH20 Cs2B12H2OF12 KNiN UBC UPO10 HfMn6Sn6 BaTi2Sb2O"
HARD += " Mo3C8N2S13H20"


def spellings(composition):
    spaced = [
        composition.formula,
        composition.alphabetical_formula,
        composition.iupac_formula,
        composition.hill_formula,
        str(composition),
    ]
    return {
        *spaced,
        *(text.replace(" ", "") for text in spaced),
        composition.reduced_formula,
        composition.to_pretty_string(),
        composition.to_latex_string(),
        composition.to_html_string(),
        composition.to_unicode_string(),
    }


def fractions(amounts):
    return {element: round(amount / sum(amounts.values()), 9) for element, amount in amounts.items()}


def misread(compositions):
    """The spellings that are refused, or read as other proportions."""
    wrong = set()
    for amounts in compositions:
        for text in spellings(Composition(amounts)):
            try:
                if fractions(parse_formula(text).amounts) != fractions(amounts):
                    wrong.add(text)
            except InputError:
                wrong.add(text)
    return wrong


def test_formulas_that_look_like_labels_hydrates_or_acronyms():
    assert not misread(Composition(text).get_el_amt_dict() for text in [*HARD.split(), *ACRONYM_LOOKALIKES])


def test_a_sample_of_the_table_of_energies():
    rows = random.Random(0).sample(range(len(table().counts)), 300)
    assert misread(table().phase(row).amounts for row in rows) <= READ_OTHERWISE


@pytest.mark.manual
def test_the_whole_table_of_energies():
    assert misread(table().phase(row).amounts for row in range(len(table().counts))) <= READ_OTHERWISE
