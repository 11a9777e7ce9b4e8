"""Stored models keep their inputs, whatever a chemist corrects."""

import csv
import hashlib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from precursa.chemistry.elements import SYMBOLS
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.recipe import Recipe
from precursa.features import frozen
from precursa.features.candidates import ReagentTable, is_within_mask
from precursa.knowledge.elements import element_class
from precursa.knowledge.files import FOLDER, entries, files_in
from precursa.model import inputs

TARGETS = """BaTiO3 LiFePO4 La0.7Sr0.3MnO3 Ta3N5 TiN SrTaO2N LiBH4 Mg2NiH4 LiNH2 Ca5(PO4)3OH BiOCl CsPbBr3 NaYF4 Li3PS4
BaS ZnS CuInSe2 Ti3SiC2 ZrB2 NiAl LaFeAsO Na2Fe(SO4)2 Li3YCl6 YBa2Cu3O7 AgI""".split()
REAGENTS = """BaCO3 TiO2 Ti Ta2O5 Fe2O3 Fe C S NH4F NH4Cl CO(NH2)2 BaSO4 ZnSO4 NaCl YCl3 BiCl3 LiF AgI PbBr2 LiNO3
NaN3 LiNH2 Li3N TiC LiH NH4H2PO4 Li2S ZrOCl2 Al2O3 NiO""".split()
NUMBER = re.compile(r"-?\d+(\.\d+)?")


def other_elements(symbols):
    return " ".join(symbol for symbol in SYMBOLS if symbol not in symbols)


def changed_cell(cell):
    words = cell.split()
    if words and all(NUMBER.fullmatch(word) for word in words):
        return " ".join(f"{float(word) + 1:g}" for word in words)
    return other_elements(words) if len(words) > 1 and set(words) <= set(SYMBOLS) else cell


def change_table(path):
    """Every number goes up by one and the rows are reversed. A table of words loses a row instead."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        headings, *rows = csv.reader(file)
    changed = [[key, *map(changed_cell, cells)] for key, *cells in rows]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([headings, *(reversed(changed) if changed != rows else rows[:-1])])


def change_everything(folder):
    """Each class becomes the elements that it did not hold."""
    for path in folder.rglob("*.csv"):
        change_table(path)
    for path in folder.glob("*.toml"):
        text = re.sub(r"(?<== )\d+", lambda number: str(int(number[0]) + 1), path.read_text("utf-8"))
        path.write_text(text, "utf-8")
    for file in files_in("element_classes"):
        classes = [f'[{name}]\nelements = "{other_elements(element_class(name))}"' for name in entries(file)]
        (folder / file).write_text("\n".join(['source = "a test"', *classes]))


def model_inputs(knowledge):
    command = [sys.executable, Path(__file__).with_name("model_inputs.py"), knowledge]
    amounts = json.dumps([parse_target(text).amounts for text in TARGETS])
    return json.loads(subprocess.check_output(command, input=amounts, text=True))


def test_no_correction_changes_the_inputs_or_the_raw_scores(tmp_path):
    corrected = shutil.copytree(FOLDER, tmp_path / "knowledge")
    change_everything(corrected)
    before, after = model_inputs(FOLDER), model_inputs(corrected)
    assert after["feasible"] != before["feasible"]  # the corrections were read
    assert after["frozen"] == before["frozen"]
    assert not {"procedure", "energetics"} & set(before["packages"])  # which have tables of their own


def test_the_file_is_never_edited():
    facts = json.dumps(json.loads(frozen.PATH.read_bytes()))
    assert hashlib.sha256(facts.encode()).hexdigest()[:16] == "9af22351149c84c4"


def test_the_rules_give_the_mask_that_stored_models_were_trained_with():
    mask = ReagentTable([reagent(name) for name in REAGENTS]).allowed([parse_target(text) for text in TARGETS])
    assert hashlib.sha256(mask.tobytes()).hexdigest()[:16] == "457df52b1f76f43e"


def test_other_packages_index_a_models_arrays_in_the_same_order():
    assert SYMBOLS == frozen.SYMBOLS


@pytest.mark.parametrize(
    ("line", "is_learnt"),
    [("BaTiO3 BaCO3 TiO2", True), ("Ta3N5 Ta2O5", True), ("BaTiO3 BaSO4 TiO2", False), ("LiBH4 LiH", False)],
)
def test_a_set_outside_the_mask_is_not_learnt_even_if_a_correction_makes_it_feasible(monkeypatch, line, is_learnt):
    monkeypatch.setattr(inputs, "is_feasible", lambda target, reagents: True)
    target, *names = line.split()
    recipe = Recipe(parse_target(target), tuple(map(reagent, names)))
    assert inputs.Inputs.can_learn(recipe, dict.fromkeys(recipe.precursors, 1)) == is_learnt


def test_the_check_of_one_set_agrees_with_the_table():
    reagents = [reagent(name) for name in REAGENTS]
    for target in map(parse_target, TARGETS):
        sources = [reagent(element) for element in target.amounts if element not in "ON"]
        for one, is_allowed in zip(reagents, ReagentTable(reagents).allowed([target])[0], strict=True):
            if is_within_mask(target, sources) and one.key != target.key:
                assert is_within_mask(target, [*sources, one]) == is_allowed
