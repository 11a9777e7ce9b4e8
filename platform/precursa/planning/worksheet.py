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
from precursa.procedure.render.step import Step
from precursa.procedure.types import Objection
from precursa.tables.forms import Cell, form_workbook, save_form

if TYPE_CHECKING:
    from precursa.planning.results import Result

_MASS = re.compile(r"[\d.e-]+ g of ")
_LAST_HEADINGS = ("Total (g)", "Expected loss (g)", "After firing (g)")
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
    objections: tuple[Objection, ...]  # those of any sample, the dangers first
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
    objections: tuple[Objection, ...]
    firing: str = ""
    notes: tuple[str, ...] = ()  # beside those of the sheet


class _Bottle(NamedTuple):
    """What tells one bottle from another, as the samples may take a reagent from different ones."""

    form: str
    purity: float
    lot: str
    on_shelf_g: float | None


class _Column(NamedTuple):
    bottle: _Bottle
    is_additive: bool


def worksheet_of_sheets(series: str, sheets: Sequence[SheetWithCautions]) -> Worksheet:
    """The worksheet of a series whose precursors the user picked, from a sheet for each member."""
    entries = [
        _Entry(member, sheet, sheet.procedure, sheet.objections)
        for member, sheet in zip(expand_series(series), sheets, strict=True)
    ]
    return _worksheet(entries, [text for sheet in sheets for text in sheet.cautions], [])


def worksheet_of_results(results: Sequence["Result"], rank: int = 1) -> Worksheet:
    """The worksheet of each result's route of this `rank`, from 1. A member with no masses is named in a note."""
    entries, cautions, missing = [], list[str](), []
    for result in results:
        route = result.routes[rank - 1] if 0 < rank <= len(result.routes) else None
        if route and route.sheet:
            firing, notes = str(route.temperature or ""), result.notes + route.notes
            entries.append(_Entry(result.target, route.sheet, route.procedure, route.objections, firing, notes))
            cautions += route.cautions
        elif route:
            missing.append(f"{result.target}: {' '.join(route.notes)}")
        else:
            why = result.error or f"there is no route {rank}, only {len(result.routes)}"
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

    notes_by_entry = [_notes(entry.sheet, entry.notes) for entry in entries]
    shared_notes = [note for note in notes_by_entry[0] if all(note in others for others in notes_by_entry)]
    samples = []
    for entry, its_notes in zip(entries, notes_by_entry, strict=True):
        own_notes = [note for note in its_notes if note not in shared_notes]
        samples.append(_sample(entry, columns, own_notes))
    objections = dict.fromkeys(objection for entry in entries for objection in entry.objections)
    return Worksheet(
        reagents=_reagents(columns, by_column),
        samples=tuple(samples),
        notes=(*notes, *shared_notes),
        objections=tuple(sorted(objections, key=lambda objection: objection.severity != "danger")),
        cautions=tuple(dict.fromkeys(cautions)),
    )


def _reagents(columns: list[_Column], by_column: dict[_Column, list[Line]]) -> tuple[WorksheetReagent, ...]:
    """What each column takes from the shelf. A bottle that is both a precursor and an additive must supply both."""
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
    return tuple(reagents)


def _sample(entry: _Entry, columns: list[_Column], notes: list[str]) -> Sample:
    sheet = entry.sheet
    masses_g = {_column(line): line.mass_g for line in sheet.lines}
    return Sample(
        target=entry.target,
        formula=sheet.target,
        target_g=sheet.target_g,
        masses_g=tuple(masses_g.get(column) for column in columns),
        total_g=sheet.total_g,
        mass_loss_g=sheet.mass_loss_g,
        equation=sheet.reaction.equation,
        firing=entry.firing,
        notes=tuple(notes),
        procedure=entry.procedure,
    )


def _column(line: Line) -> _Column:
    return _Column(_Bottle(line.form, line.purity, line.lot, line.on_shelf_g), bool(line.additive))


def _notes(sheet: WeighingSheet, more: tuple[str, ...]) -> list[str]:
    """A sample's notes, without the remarks on bottles, which stand with the worksheet's reagents."""
    beside = {f"{line.form}: {line.remark}." for line in sheet.lines}
    notes = [note for note in (*more, *sheet.reaction.notes, *sheet.notes) if note not in beside]
    for line in sheet.lines:
        if line.excess:
            notes.append(f"{line.form} includes an excess of {100 * line.excess:.3g}%.")
        if line.mass_g < SMALLEST_MASS_G:
            notes.append(f"{line.form} is under {1000 * SMALLEST_MASS_G:g} mg: dilute it, or make a larger batch.")
    return list(dict.fromkeys(notes))


def _form(sheet: Worksheet) -> tuple[list[list[Cell]], list[int], str]:
    """The rows of the printed form, the widths of its columns, and the first cell that scrolls."""
    longest_formula = max(len(sample.formula) for sample in sheet.samples)
    number_columns = 2 * len(sheet.reagents) + len(_LAST_HEADINGS)
    widths = [min(max(longest_formula + 3, 22), 45), 9] + [11] * number_columns
    rows = _heading_rows(sheet.reagents)
    rows += [_sample_row(sample) for sample in sheet.samples]
    rows += _total_rows(sheet.reagents)
    rows.append([])
    rows += _text_rows(sheet, text_columns=len(widths) - 1)
    return rows, widths, "C7"


def _row_of_reagents(label: str, values: Sequence[float | None], number_format: str = "0.0000") -> list[Cell]:
    """A row with a value over the two columns of each reagent."""
    return [Cell(label, "heading", 2), *(Cell(value, "entry", 2, number_format) for value in values)]


def _heading_rows(reagents: Sequence[WorksheetReagent]) -> list[list[Cell]]:
    title = [
        Cell("Weighing worksheet", "title", 2),
        Cell("Date", "heading"),
        Cell(None, "blank", 1, "General"),
        Cell("Weighed by", "heading"),
        Cell(None, "blank", 2, "General"),
    ]
    names = [Cell("Reagent", "heading", 2)]
    lots = [Cell("Lot", "heading", 2)]
    headings = ["Sample", "Make (g)"]
    for one in reagents:
        names.append(Cell(f"{one.form} (additive)" if one.is_additive else one.form, "heading", 2))
        lots.append(Cell(one.lot or None, "entry" if one.lot else "blank", 2, "@"))
        headings += ["Weigh (g)", "Weighed (g)"]
    return [
        title,
        names,
        lots,
        _row_of_reagents("Purity allowed for", [one.purity for one in reagents], "0.0###%"),
        _row_of_reagents("Molar mass (g/mol)", [one.molar_mass_g_mol for one in reagents], "0.000"),
        [Cell(text, "heading") for text in (*headings, *_LAST_HEADINGS)],
    ]


def _sample_row(sample: Sample) -> list[Cell]:
    row = [Cell(sample.formula, "entry"), Cell(sample.target_g, "entry", 1, "General")]
    for mass_g in sample.masses_g:
        decimals = "0.000000" if mass_g and mass_g < SMALLEST_MASS_G else "0.0000"
        row += [Cell(mass_g, "entry", 1, decimals), Cell(None, "entry" if mass_g is None else "blank")]
    return [*row, Cell(sample.total_g, "entry"), Cell(sample.mass_loss_g, "entry"), Cell(None, "blank")]


def _total_rows(reagents: Sequence[WorksheetReagent]) -> list[list[Cell]]:
    rows = [_row_of_reagents("Total needed (g)", [one.total_g for one in reagents])]
    if any(one.on_shelf_g is not None for one in reagents):
        rows.append(_row_of_reagents("On the shelf (g)", [one.on_shelf_g for one in reagents], "General"))
    if any(one.short_g for one in reagents):
        shortfalls = [Cell(one.short_g or None, "warning", 2) for one in reagents]
        rows.append([Cell("Short by (g)", "heading", 2), *shortfalls])
    return rows


def _text_rows(sheet: Worksheet, text_columns: int) -> list[list[Cell]]:
    """The cautions, notes and procedures, each as a label and a text that spans `text_columns`."""
    lines = [(one.form, one.remark) for one in sheet.reagents if one.remark]
    lines += [("Note", text) for text in sheet.notes]
    for sample in sheet.samples:
        label = sample.formula
        for text in (sample.equation, sample.firing, *sample.notes):
            if text:
                lines.append((label, text))
                label = ""  # only a sample's first line names it
    lines += _procedures(sheet.samples)

    rows = [[Cell("Caution"), Cell(text, "warning", text_columns)] for text in sheet.cautions]
    for label, text in lines:
        rows.append([Cell(label), Cell(text, "text", text_columns)] if text else [])
    return rows


def _procedures(samples: Sequence[Sample]) -> Iterator[tuple[str, str]]:
    """The label and the text of each line of the procedures.

    A sample with the same kinds of step as the last one that was written in full gets only the steps that differ.
    """
    full_formula = ""
    full_actions: list[str] = []
    full_texts: list[str] = []
    for sample in samples:
        if not sample.procedure:
            continue
        actions: list[str] = [step.action for step in sample.procedure]
        # The masses are in the table, and are the one thing that differs for all.
        texts = [_MASS.sub("", step.text) if step.action == "weigh" else step.text for step in sample.procedure]
        if actions == full_actions:
            shown = [index for index, text in enumerate(texts) if text != full_texts[index]]
            exceptions = ", but for these steps" if shown else ""
            heading = f"Procedure as for {full_formula}{exceptions}."
        else:
            full_formula, full_actions, full_texts = sample.formula, actions, texts
            shown = list(range(len(texts)))
            heading = f"Procedure. {_UNCHECKED}"
        yield "", ""
        yield sample.formula, heading
        for index in shown:
            yield f"Step {index + 1}", texts[index]
