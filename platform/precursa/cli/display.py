"""Results and weighing sheets, laid out for a terminal."""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console, ConsoleOptions, Group
from rich.segment import Segment
from rich.style import Style
from rich.table import Column, Table
from rich.text import Text

from precursa.chemistry.reactions.weighing import WeighingSheet
from precursa.chemistry.wording import mass_text
from precursa.energetics.table import NOISE_EV
from precursa.procedure.render.step import Step

if TYPE_CHECKING:
    from precursa.planning.results import Precedent, Result, Route, TwoStep
    from precursa.planning.sheets import SheetWithCautions
    from precursa.planning.troubleshoot import Advice
    from precursa.planning.worksheet import Worksheet

_DIM, _YELLOW = Style(dim=True), Style(color="yellow")
_UNFAMILIAR = "This target is far from all the training recipes. The ranking is less often right for such targets."
_OF_EACH_STEP = ("Weigh", "Calcine", "Atmosphere", "Note", "Caution", "Your runs")
_RANGES = "Temperatures and times are medians, with the range that holds 80% of published values."
_STARTER = "a starter recipe, written by a language model and not checked"
_PROCEDURES = "A procedure follows from rules that were written by a language model and not checked: have it reviewed."
_ADVICE = (
    "Advice and procedures follow from rules that were written by a language model and not checked: have them reviewed."
    " --route N shows the procedure of other advice."
)
_MORE = " --route N shows that of another route, and --procedures all."


def show_results(
    results: Sequence["Result"], *, has_precedents: bool, is_fine_tuned: bool = False, procedure: int | None = 1
) -> None:
    """`procedure` is the rank of the route whose steps are shown, for the first target; None shows them all."""
    from precursa.planning.results import FINE_TUNED_MEANING, PROBABILITY_MEANING

    if not results:
        return
    console = _console()
    for result in results:
        shared = [text for text in result.routes[0].cautions if all(text in one.cautions for one in result.routes)]
        console.print(Text.assemble((result.target, "bold"), f", read as {result.reading}"))
        # What every route has in common is said once.
        impurities = {route.energetics.impurities for route in result.routes if route.energetics}
        about = [("Stability", result.stability.reason)] if result.stability else []
        about += [("Look for", ", ".join(each)) for each in impurities if each and len(impurities) == 1]
        about += [("Note", note) for note in result.notes] + [("Unfamiliar", _UNFAMILIAR)] * result.unfamiliar
        if about := about + [("Caution", text) for text in shared]:
            console.print(_Labelled(about))
        table = _ruled(console)
        for rank, route in enumerate(result.routes, start=1):
            odds = f"   probability {_percent(route.probability)}"
            odds += f", {_percent(route.share)} among the allowed sets" * (route.share != route.probability)
            heading = Text.assemble((f"{rank}. {' + '.join(route.precursors)}", "bold"), odds)
            table.add_row(Group(heading, _Labelled(_details(route, shared, len(impurities) > 1))))
        for step in result.two_step:
            heading = Text(f"In two steps, through {' and '.join(step.made_from)}", "bold")
            table.add_row(Group(heading, _Labelled(_two_steps(step, shared))))
        console.print(table)
        if procedure is None or result is results[0]:
            for title, route in _procedures(result, procedure):
                _show_procedure(console, title, route.procedure)
    meaning = FINE_TUNED_MEANING if is_fine_tuned else PROBABILITY_MEANING
    console.print(meaning, _RANGES, _PROCEDURES + _MORE * (procedure is not None), sep="\n", style="dim")
    if not has_precedents:
        console.print("Run `precursa fetch` once to see the published recipes behind each route.", style="dim")


def show_advice(advice: Sequence["Advice"], procedure: int) -> None:
    """`procedure` is the rank of the advice whose steps are shown."""
    from precursa.planning.results import TwoStep

    console, routes = _console(), [each.route for each in advice]
    shared = [text for text in routes[0].cautions if all(text in one.cautions for one in routes)]
    table = _ruled(console)
    for rank, (each, route) in enumerate(zip(advice, routes, strict=True), start=1):
        lines = _two_steps(route, shared) if isinstance(route, TwoStep) else _details(route, shared, False)
        shown = [line for line in lines if line[0] not in ("Energy", "Precedent", "Total", "Excess")]
        table.add_row(
            Group(Text.assemble((f"{rank}. {each.change.capitalize()}. ", "bold"), each.reason), _Labelled(shown))
        )
    console.print(_Labelled(("Caution", text) for text in shared), table)
    for last in routes[procedure - 1 : procedure]:
        for route in (*(last.made_from.values() if isinstance(last, TwoStep) else ()), last):
            title = f"Procedure for advice {procedure}: {' + '.join(route.precursors)}"
            _show_procedure(console, title, route.procedure)
    console.print(_ADVICE, style="dim")


def show_sheets(sheets: Sequence["SheetWithCautions"]) -> None:
    console = _console()
    for sheet in sheets:
        console.print(f"{sheet.target_g:g} g of {sheet.target}", style="bold")
        console.print(str(sheet.reaction))
        numbers = [Column(name, justify="right") for name in ("Mass (g)", "mmol", "g/mol", "Purity", "Excess")]
        table = Table(Column("Weigh", overflow="fold"), *numbers, box=box.HORIZONTALS)
        for line in sheet.lines:
            table.add_row(
                line.form + f", lot {line.lot}" * bool(line.lot),
                mass_text(line.mass_g),
                f"{line.moles * 1000:.5g}",
                f"{line.molar_mass_g_mol:.3f}",
                f"{line.purity * 100:g}%",
                f"{line.excess * 100:g}%" if line.excess else "",
            )
        console.print(table)
        notes = [("Note", note) for note in (*sheet.reaction.notes, *sheet.notes)]
        console.print(_Labelled([("Total", _total(sheet)), *notes, *(("Caution", text) for text in sheet.cautions)]))
    if steps := sheets[0].procedure:
        _show_procedure(console, f"Procedure for {sheets[0].target}", steps)
        console.print(_PROCEDURES, style="dim")


def show_worksheet(worksheet: "Worksheet", title: str) -> None:
    reagents = worksheet.reagents
    columns = [
        Column(one.form + f"\nlot {one.lot}" * bool(one.lot), justify="right", overflow="fold") for one in reagents
    ]
    table = Table(Column("Weigh (g)", overflow="fold"), *columns, box=box.HORIZONTALS)
    for sample in worksheet.samples:
        table.add_row(sample.formula, *("" if mass_g is None else mass_text(mass_g) for mass_g in sample.masses_g))
    table.add_section()
    table.add_row("Total", *(mass_text(one.total_g) for one in reagents))
    if any(one.on_shelf_g is not None for one in reagents):
        table.add_row("On the shelf", *("" if one.on_shelf_g is None else f"{one.on_shelf_g:g}" for one in reagents))
    short = [
        ("Caution", f"The shelf is {mass_text(one.short_g)} g short of {one.form}.") for one in reagents if one.short_g
    ]
    _console().print(Text(title, "bold"), table, _Labelled(short))


def _show_procedure(console: Console, title: str, steps: Sequence[Step]) -> None:
    numbered = [(f"{number}.", step.text) for number, step in enumerate(steps, start=1)]
    if numbered:
        console.print(Text(title, "bold"), _Labelled(numbered), "", sep="\n")


def _console() -> Console:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows has no arrows or subscripts
    # Formulas are full of square brackets and colons, which rich would take for styles and emoji.
    return Console(markup=False, emoji=False, highlight=False)


def _ruled(console: Console) -> Table:
    """Given its width, it need not measure the tables in its rows, which takes longer than to predict them."""
    return Table(Column(width=console.width - 2), box=box.HORIZONTALS, show_header=False, show_lines=True, padding=0)


class _Labelled:
    """Each text wrapped beside its label. A grid would do, but is slow to measure and pad its cells."""

    def __init__(self, lines: Iterable[tuple[str, str]]) -> None:
        self._lines = list(lines)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        indent, previous = 1 + max((len(label) for label, _ in self._lines), default=0), None
        for label, text in self._lines:
            for line in Text(text).wrap(console, max(options.max_width - indent, 1), overflow="fold"):
                yield Segment(("" if label == previous else label).ljust(indent), _DIM)
                yield Segment(line.plain.rstrip(), _YELLOW if label == "Caution" else None)
                yield Segment.line()
                previous = label


def _procedures(result: "Result", rank: int | None) -> list[tuple[str, "Route"]]:
    routes = [(f"route {number}", route) for number, route in enumerate(result.routes, 1) if rank in (None, number)]
    for last in result.two_step if rank is None else ():
        routes += last.made_from.items()
        routes.append((f"the step from {' and '.join(last.made_from)}", last))
    return [
        (f"Procedure for {name}: {' + '.join(route.precursors)}", route) for name, route in routes if route.procedure
    ]


def _two_steps(last: "TwoStep", shared_cautions: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Only what is needed to carry each step out."""
    said = list(shared_cautions)
    for label, step in [*(("First", route) for route in last.made_from.values()), ("Then", last)]:
        yield label, str(step.sheet.reaction if step.sheet else step.reaction or " + ".join(step.precursors))
        shown = (*_OF_EACH_STEP, step.temperature and step.temperature.verb.capitalize())
        yield from (line for line in _details(step, said, False) if line[0] in shown)
        said += step.cautions


def _details(route: "Route", shared_cautions: Sequence[str], with_impurities: bool) -> Iterator[tuple[str, str]]:
    yield from (("Your runs", text) for text in route.history)
    sheet = route.sheet
    reaction = sheet.reaction if sheet else route.reaction  # a sheet's has the hydrates that are weighed
    if reaction:
        yield "Reaction", str(reaction)
    if sheet:
        for line in sheet.lines:
            allowances = [f"{line.purity * 100:g}% pure"] * (line.purity < 1)
            allowances += [f"{line.excess * 100:g}% excess"] * (line.excess > 0)
            allowances += ["an additive"] * bool(line.additive)
            allowances += [f"lot {line.lot}"] * bool(line.lot)
            yield "Weigh", ", ".join([f"{mass_text(line.mass_g)} g {line.form}", *allowances])
        yield "Total", _total(sheet)
    if firing := route.temperature:
        if firing.method and firing.verb != "sinter":
            yield "Method", firing.method
        for label, span in (("Calcine", firing.calcination_c), (firing.verb.capitalize(), firing.sintering_c)):
            if span:
                yield label, f"{span} °C"
        if firing.time_h:
            yield "Time", f"{firing.time_h} h"
        gas = "" if firing.gas in (None, "air") else f" ({firing.gas})"
        yield "Atmosphere", f"{firing.atmosphere}{gas}: {firing.atmosphere_reason}"
        if route.suggested_excess and not (sheet and any(line.excess for line in sheet.lines)):
            shares = ", ".join(f"{element} {share:.0%}" for element, share in route.suggested_excess.items())
            yield "Excess", f"{shares} suggested; --excess auto adds it to the masses"
        if firing.note:
            yield "Note", firing.note
    if route.energetics and (force_ev := route.energetics.driving_force_ev) is not None:
        slope = "about level" if abs(force_ev) < NOISE_EV else "downhill" if force_ev < 0 else "uphill"
        yield "Energy", f"{force_ev:+.2f} eV/atom as fired: {slope}"
    if route.energetics and route.energetics.impurities and with_impurities:
        yield "Look for", ", ".join(route.energetics.impurities)
    for note in (*route.notes, *(reaction.notes if reaction else ()), *(sheet.notes if sheet else ())):
        yield "Note", note
    if route.unseen:
        from precursa.planning.results import unseen_note  # `weigh` shows no route, and need not import this

        yield "Note", unseen_note(route.unseen)
    yield from (("Caution", text) for text in route.cautions if text not in shared_cautions)
    yield from (("Precedent", _precedent(precedent)) for precedent in route.precedents)


def _precedent(precedent: "Precedent") -> str:
    facts = (
        precedent.target,
        precedent.other_precursors and f"from {' + '.join(precedent.other_precursors)}",
        precedent.year,
        precedent.temperature_c and f"{precedent.temperature_c:.0f} °C",
        precedent.time_h and f"{precedent.time_h:.3g} h",
        precedent.atmosphere,
        precedent.impurities and f"impurities: {' '.join(precedent.impurities)}",
    )
    line = ", ".join(str(fact) for fact in facts if fact)
    source = _STARTER if precedent.source == "starter" else precedent.source
    return f"{line}\n{precedent.url or source}".strip()


def _percent(share: float) -> str:
    return "under 0.1%" if share < 0.001 else "over 99.9%" if share > 0.999 else f"{share:.1%}"


def _total(sheet: WeighingSheet) -> str:
    change = "loses" if sheet.mass_loss_g >= 0 else "gains"
    amount = f"{abs(sheet.mass_loss_g):.4f} g ({abs(sheet.mass_loss_percent):.1f}%)"
    return f"{mass_text(sheet.total_g)} g, which {change} {amount} on firing"
