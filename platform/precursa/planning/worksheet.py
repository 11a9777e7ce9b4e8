"""The masses of a whole series in one matrix, with what that takes from the shelf."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from precursa.chemistry.parser import expand_series
from precursa.chemistry.reactions.weighing import Line, WeighingSheet
from precursa.chemistry.reagents.choosing import SMALLEST_MASS_G
from precursa.errors import InputError
from precursa.home import expanded
from precursa.planning.sheets import SheetWithCautions
from precursa.procedure.steps import Step
from precursa.tables.forms import Cell, form_workbook, save_form

if TYPE_CHECKING:
    from precursa.planning.results import Result

_MASS = re.compile(r"[\d.e-]+ g of ")
_UNCHECKED = "It follows from rules that were written by a language model and not checked: have it reviewed."


@dataclass(frozen=True, slots=True)
class WorksheetReagent:
    form: str  # exactly what to weigh
    purity: float
    molar_mass_g_mol: float
    lot: str
    total_g: float  # for all the samples
    on_shelf_g: float | None
    short_g: float  # how much more must be found; 0 if there is enough, or the quantity is not known
    remark: str
    is_additive: bool


@dataclass(frozen=True, slots=True)
class Sample:
    target: str  # as typed
    formula: str
    target_g: float
    masses_g: tuple[float | None, ...]  # one for each of the worksheet's reagents; None where it takes none
    total_g: float
    mass_loss_g: float
    equation: str
    firing: str  # empty for a set that the user picked
    notes: tuple[str, ...]  # those that are its own
    procedure: tuple[Step, ...]


@dataclass(frozen=True, slots=True)
class Worksheet:
    reagents: tuple[WorksheetReagent, ...]
    samples: tuple[Sample, ...]
    notes: tuple[str, ...]  # those of every sample
    cautions: tuple[str, ...]

    def to_xlsx(self) -> bytes:
        """A workbook to print or to fill in, with an empty column beside each mass."""
        return form_workbook("Worksheet", *_form(self))

    def save(self, path: str | Path) -> None:
        """As XLSX. It replaces no file but a worksheet that is still blank."""
        save_form(expanded(path), self.to_xlsx())


class _Entry(NamedTuple):
    target: str  # as typed
    sheet: WeighingSheet
    procedure: tuple[Step, ...]
    firing: str = ""
    notes: tuple[str, ...] = ()  # beside those of the sheet


class _Column(NamedTuple):
    bottle: tuple[str, float, str, float | None]  # its form, purity, lot and grams: samples may take different ones
    is_additive: bool


def worksheet_of_sheets(series: str, sheets: Sequence[SheetWithCautions]) -> Worksheet:
    entries = [
        _Entry(member, sheet, sheet.procedure) for member, sheet in zip(expand_series(series), sheets, strict=True)
    ]
    return _worksheet(entries, [text for sheet in sheets for text in sheet.cautions], [])


def worksheet_of_results(results: Sequence["Result"], rank: int = 1) -> Worksheet:
    """Of the route with this number, from 1. A member with no masses is named in a note."""
    entries, cautions, missing = [], list[str](), []
    for result in results:
        route = result.routes[rank - 1] if 0 < rank <= len(result.routes) else None
        if route and route.sheet:
            firing, notes = str(route.temperature or ""), result.notes + route.notes
            entries.append(_Entry(result.target, route.sheet, route.procedure, firing, notes))
            cautions += route.cautions
        else:
            why = (
                " ".join(route.notes)
                if route
                else result.error or f"there is no route {rank}, only {len(result.routes)}"
            )
            missing.append(f"{result.target}: {why}")
    if not entries:
        raise InputError(f"there is nothing to weigh for {missing[0]}")
    return _worksheet(entries, cautions, [f"Left out: {why}" for why in missing])


def _worksheet(entries: Sequence[_Entry], cautions: Sequence[str], notes: Sequence[str]) -> Worksheet:
    by_column: dict[_Column, list[Line]] = {}
    for entry in sorted(entries, key=lambda each: -len(each.sheet.lines)):  # the fullest sets the order
        for line in entry.sheet.lines:
            by_column.setdefault(_column(line), []).append(line)
    columns = sorted(by_column, key=lambda column: column.is_additive)
    totals_g = {column: sum(line.mass_g for line in by_column[column]) for column in columns}
    reagents = []
    for column in columns:
        first = by_column[column][0]
        from_bottle_g = sum(total_g for other, total_g in totals_g.items() if other.bottle == column.bottle)
        reagents.append(
            WorksheetReagent(
                form=first.form,
                purity=first.purity,
                molar_mass_g_mol=first.molar_mass_g_mol,
                lot=first.lot,
                total_g=totals_g[column],
                on_shelf_g=first.on_shelf_g,
                short_g=0.0 if first.on_shelf_g is None else max(from_bottle_g - first.on_shelf_g, 0.0),
                remark=first.about_bottle,
                is_additive=column.is_additive,
            )
        )

    own = [_notes(entry.sheet, entry.notes) for entry in entries]
    shared = [note for note in own[0] if all(note in others for others in own)]
    samples = []
    for (target, sheet, steps, firing, _), its_notes in zip(entries, own, strict=True):
        masses_g = {_column(line): line.mass_g for line in sheet.lines}
        numbers = sheet.target_g, tuple(map(masses_g.get, columns)), sheet.total_g, sheet.mass_loss_g
        its_own = tuple(note for note in its_notes if note not in shared)
        samples.append(Sample(target, sheet.target, *numbers, sheet.reaction.equation, firing, its_own, steps))
    return Worksheet(tuple(reagents), tuple(samples), (*notes, *shared), tuple(dict.fromkeys(cautions)))


def _column(line: Line) -> _Column:
    return _Column((line.form, line.purity, line.lot, line.on_shelf_g), bool(line.additive))


def _notes(sheet: WeighingSheet, more: tuple[str, ...]) -> list[str]:
    beside = {f"{line.form}: {line.remark}." for line in sheet.lines}
    notes = [note for note in (*more, *sheet.reaction.notes, *sheet.notes) if note not in beside]
    for line in sheet.lines:
        if line.excess:
            notes.append(f"{line.form} includes an excess of {100 * line.excess:.3g}%.")
        if line.mass_g < SMALLEST_MASS_G:
            notes.append(f"{line.form} is under {1000 * SMALLEST_MASS_G:g} mg: dilute it, or make a larger batch.")
    return list(dict.fromkeys(notes))


def _form(sheet: Worksheet) -> tuple[list[list[Cell]], list[int], str]:
    ends = ("Total (g)", "Expected loss (g)", "After firing (g)")
    longest = max(len(sample.formula) for sample in sheet.samples)
    widths = [min(max(longest + 3, 22), 45), 9, *[11] * (2 * len(sheet.reagents) + len(ends))]

    def across(label: str, values: Sequence[str | float | None], number_format: str = "0.0000") -> list[Cell]:
        return [Cell(label, "heading", 2), *(Cell(value, "entry", 2, number_format) for value in values)]

    def prose(label: str, text: str, is_warning: bool = False) -> list[Cell]:
        return [Cell(label), Cell(text, "warning" if is_warning else "text", len(widths) - 1)]

    reagents = sheet.reagents
    rows = [
        [
            Cell("Weighing worksheet", "title", 2),
            Cell("Date", "heading"),
            Cell(None, "blank", 1, "General"),
            Cell("Weighed by", "heading"),
            Cell(None, "blank", 2, "General"),
        ],
        [
            Cell("Reagent", "heading", 2),
            *(Cell(one.form + " (additive)" * one.is_additive, "heading", 2) for one in reagents),
        ],
        [
            Cell("Lot", "heading", 2),
            *(Cell(one.lot or None, "entry" if one.lot else "blank", 2, "@") for one in reagents),
        ],
        across("Purity allowed for", [one.purity for one in reagents], "0.0###%"),
        across("Molar mass (g/mol)", [one.molar_mass_g_mol for one in reagents], "0.000"),
        [
            Cell(text, "heading")
            for text in ("Sample", "Make (g)", *("Weigh (g)", "Weighed (g)") * len(reagents), *ends)
        ],
    ]
    for sample in sheet.samples:
        row = [Cell(sample.formula, "entry"), Cell(sample.target_g, "entry", 1, "General")]
        for mass_g in sample.masses_g:
            decimals = "0.000000" if mass_g and mass_g < SMALLEST_MASS_G else "0.0000"
            row += [Cell(mass_g, "entry", 1, decimals), Cell(None, "entry" if mass_g is None else "blank")]
        rows.append([*row, Cell(sample.total_g, "entry"), Cell(sample.mass_loss_g, "entry"), Cell(None, "blank")])
    rows.append(across("Total needed (g)", [one.total_g for one in reagents]))
    if any(one.on_shelf_g is not None for one in reagents):
        rows.append(across("On the shelf (g)", [one.on_shelf_g for one in reagents], "General"))
    if any(one.short_g for one in reagents):
        rows.append(
            [Cell("Short by (g)", "heading", 2), *(Cell(one.short_g or None, "warning", 2) for one in reagents)]
        )
    rows += [[], *(prose("Caution", text, True) for text in sheet.cautions)]
    rows += [prose(one.form, one.remark) for one in reagents if one.remark]
    rows += [prose("Note", text) for text in sheet.notes]
    for sample in sheet.samples:
        texts = filter(None, (sample.equation, sample.firing, *sample.notes))
        rows += [prose("" if at else sample.formula, text) for at, text in enumerate(texts)]
    rows += [prose(label, text) if text else [] for label, text in _procedures(sheet.samples)]
    return rows, widths, "C7"


def _procedures(samples: Sequence[Sample]) -> Iterator[tuple[str, str]]:
    """Labelled lines. A sample with the same kinds of step as the last one in full gets only the steps that differ."""
    model, model_texts = None, list[str]()
    for sample in filter(lambda each: each.procedure, samples):
        # The masses are in the table, and are the one thing that differs for all.
        texts = [_MASS.sub("", step.text) if step.action == "weigh" else step.text for step in sample.procedure]
        yield "", ""
        if model and [step.action for step in model.procedure] == [step.action for step in sample.procedure]:
            changed = [at for at, text in enumerate(texts) if text != model_texts[at]]
            yield sample.formula, f"Procedure as for {model.formula}{', but for these steps' * bool(changed)}."
        else:
            model, model_texts, changed = sample, texts, list(range(len(texts)))
            yield sample.formula, f"Procedure. {_UNCHECKED}"
        yield from ((f"Step {at + 1}", texts[at]) for at in changed)
