"""The manual's links, and its first guide. test_wheel.py follows both guides with the wheel."""

import os
import re
import sysconfig
from urllib.parse import urlsplit

import pytest
from guides import DOCS, follow

ROOT = DOCS.parent
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.glob("*.md"), *ROOT.glob("platform/**/*.md")])


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link that stays within the project."""
    for link in map(urlsplit, re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page)))):
        if not link.scheme:
            yield ((page.parent / link.path).resolve() if link.path else page.resolve()), link.fragment


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = [(file, name) for file, name in links(page) if not file.exists() or (name and name not in anchors(file))]
    assert not broken


def test_the_readme_lists_every_page():
    assert {page.resolve() for page in DOCS.glob("*.md")} <= {file for file, _ in links(ROOT / "README.md")}


def test_the_guide_for_the_bench(tmp_path):
    follow(DOCS / "guide-bench.md", sysconfig.get_path("scripts"), tmp_path, os.environ)
    assert {sheet.name for sheet in tmp_path.glob("*.xlsx")} == {"first.xlsx", "second.xlsx"}
