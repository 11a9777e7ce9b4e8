"""Lists of targets and of the bottles on a shelf."""

import logging
import re
from collections.abc import Callable
from pathlib import Path
from unicodedata import normalize

from precursa.chemistry.reagents.bottles import Bottle, Stock
from precursa.errors import InputError
from precursa.tables.reading import Row, open_table

_FORMULA_COLUMN = ("formula", "formulas", "formulae", "chemical formula", "formula pretty", "pretty formula")
TARGET_COLUMN = ("target", "targets", "target formula", *_FORMULA_COLUMN, "composition", "compound", "material")
_REAGENT_COLUMN = tuple("reagent reagents precursor precursors chemical compound material name stock".split())
_PURITY_COLUMN = ("purity", "assay")

logger = logging.getLogger(__name__)


def read_stock(
    source: Path | bytes, *, name: str | None = None, on_bad_row: Callable[[str], None] = logger.warning
) -> Stock:
    """A table of reagents with an optional purity, or one reagent on each line. Bad rows are reported and left out."""
    bottles, problems = [], []
    with open_table(source, [_REAGENT_COLUMN + _FORMULA_COLUMN], name=name) as table:
        # An inventory that has both columns spells out the name under "reagent".
        form, purity = table.column(*_FORMULA_COLUMN, *_REAGENT_COLUMN), table.column(*_PURITY_COLUMN)
        assert form is not None
        if purity is None and (like := [text for text in table.header if "purity" in text.lower()]):
            purity = table.column(like[0])  # such as "Purity (%, metals basis)"
        for row in table.rows:
            try:
                if row.problem or "".join(row.cells).strip():
                    bottles.append(_bottle(row, form, purity))
            except InputError as error:
                problems.append(f"{table.name} row {row.number}: skipped, {error}")
    if not bottles:
        raise InputError(f"{table.name} lists no usable reagent" + "".join(f"; {first}" for first in problems[:1]))
    for problem in problems:
        on_bad_row(problem)
    return Stock(bottles)


def _bottle(row: Row, form: int, purity: int | None) -> Bottle:
    if row.problem:
        raise InputError(row.problem)
    text = row.cells[form].strip()
    # The grammar forgives stray spaces and decimal commas, so it would read `BaCO3, 99` as an amount of oxygen.
    if re.search(r"[\s,;]\s*(9\d|100)([.,]\d+)?$", text):
        raise InputError(f"{text[:60]!r} seems to end in a purity: put that in a column named 'purity'")
    stated = "" if purity is None else row.cells[purity].strip()
    return Bottle(text, _purity(stated)) if stated else Bottle(text)


def _purity(text: str) -> float:
    """The mass fraction in `99.9%`, `≥99,9`, `0.999` or `3N`."""
    if nines := re.fullmatch(r"([2-7])N(\d?)", text):
        return float("0." + "9" * int(nines[1]) + nines[2])
    found = re.fullmatch(
        r"[>≥=~\s]*(\d*[.,]?\d+(?:[eE][-+]?\d+)?)\s*\+?\s*(?:(?:wt\.?\s*)?(%)\D*)?", normalize("NFKC", text[:100])
    )
    if not found:
        raise InputError(f"the purity {text[:60]!r} is not like 99.9%, 0.999 or 3N")
    number = float(found[1].replace(",", "."))
    return round(number / 100, 12) if found[2] or number > 1 else number
