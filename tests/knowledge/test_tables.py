import re
import runpy
from dataclasses import fields
from pathlib import Path

import pytest

from precursa.chemistry.reagents.volatiles import ElementClasses
from precursa.knowledge import files
from precursa.knowledge.elements import element_class, element_classes
from precursa.knowledge.files import FOLDER, KnowledgeError, entries, numbers, rows
from precursa.knowledge.thresholds import thresholds

ROOT = Path(__file__).parents[2]
TABLES = sorted(str(path.relative_to(FOLDER)) for path in FOLDER.rglob("*") if path.suffix in (".csv", ".toml"))


@pytest.fixture(scope="module")
def quoted_in_code():
    paths = [*FOLDER.parent.rglob("*.py"), *ROOT.glob("scripts/*.py")]
    return {word for path in paths for word in re.findall(r'"([\w.]+)"', path.read_text(encoding="utf-8"))}


@pytest.mark.parametrize("name", TABLES)
def test_every_fact_has_a_source(name):
    facts = rows(name) if name.endswith(".csv") else entries(name).values()
    assert facts
    assert all(fact["source"] for fact in facts)


def test_every_threshold_is_used_and_explained(quoted_in_code):
    assert not thresholds().keys() - quoted_in_code
    assert all(row["meaning"] for name in files.files_in("thresholds") for row in rows(name))


def test_every_class_is_used_and_explained(quoted_in_code):
    classes = element_classes()
    included = {name for entry in classes.values() for name in entry.get("includes", ())}
    assert not classes.keys() - quoted_in_code - included - {field.name for field in fields(ElementClasses)}
    assert all(element_class(name) and entry["meaning"] for name, entry in classes.items())


def test_the_readme_describes_every_table():
    readme = (FOLDER / "README.md").read_text(encoding="utf-8")
    assert not [name for name in TABLES if "/" not in name and f"`{name}`" not in readme]


def test_the_manual_has_the_current_rules_and_limits():
    script = runpy.run_path(ROOT / "scripts" / "make_rule_tables.py")
    page = script["PAGE"].read_text(encoding="utf-8")
    assert script["with_tables"](page) == page


@pytest.fixture
def edited(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "FOLDER", tmp_path)
    yield tmp_path / "edited.csv"
    rows.cache_clear()


def test_a_table_reads_the_same_as_a_spreadsheet_saves_it(edited):
    edited.write_bytes("\ufeffelement,onset_c,source\r\nLi,800,a paper\r\nNa,,a paper\r\n".encode())
    assert numbers(edited.name, "onset_c") == {"Li": 800}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Li,800,", "line 2: .* a source"),
        ("Li,8,00,a paper", "line 2: .* one cell for each heading"),
        ("Li,hot,a paper", "row Li: 'hot' is not a number"),
        ("Li,800,a paper\nLi,900,another", "Li has two rows"),
    ],
)
def test_a_bad_edit_is_named(edited, row, cause):
    edited.write_text(f"element,onset_c,source\n{row}\n")
    with pytest.raises(KnowledgeError, match=cause):
        numbers(edited.name, "onset_c")
