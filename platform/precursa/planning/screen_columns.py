"""The columns that a screen adds to a table."""

from collections.abc import Callable, Sequence

import pyarrow as pa

from precursa.chemistry.wording import mass_text
from precursa.energetics.stability import Status, statuses
from precursa.planning.options import Options, ScreenOptions
from precursa.planning.precedents import Precedents
from precursa.planning.results import Result, Route, unseen_note
from precursa.procedure.firing import Span

_TEXT, _NUMBER = pa.string(), pa.float64()
_OF_THE_TARGET = {
    "reading": _TEXT,
    "unfamiliar": pa.bool_(),
    "warnings": _TEXT,
    "error": _TEXT,
    "stability": _TEXT,
    "above_hull_ev": _NUMBER,
    "reported": pa.bool_(),
}
_TARGET_DETAILS: dict[str, Callable[[Result], object]] = {
    "stability_reason": lambda result: result.stability and result.stability.reason,
    "competes_with": lambda result: result.stability and " + ".join(result.stability.competes_with),
    "two_step": lambda result: "; ".join(" + ".join(step.precursors) for step in result.two_step),
}
_ROUTE_DETAILS: dict[str, tuple[pa.DataType, Callable[[Route], object]]] = {
    "calcination_c": (_NUMBER, lambda route: route.temperature and _median(route.temperature.calcination_c)),
    "temperature_c": (_NUMBER, lambda route: route.temperature and route.temperature.hottest_c),
    "time_h": (_NUMBER, lambda route: route.temperature and _median(route.temperature.time_h)),
    "atmosphere": (_TEXT, lambda route: route.temperature and route.temperature.atmosphere),
    "gas": (_TEXT, lambda route: route.temperature and route.temperature.gas),
    "driving_force_ev": (_NUMBER, lambda route: route.energetics and route.energetics.driving_force_ev),
    "impurities": (_TEXT, lambda route: route.energetics and "; ".join(route.energetics.impurities)),
    "cautions": (_TEXT, lambda route: " ".join(route.cautions)),
    "notes": (_TEXT, lambda route: _notes(route)),
}
_MASSES = {"grams": (_TEXT, lambda route: _masses(route))}


def has_details(options: Options) -> bool:
    """Whether a screen with these options has the columns on firing, energetics and cautions."""
    return options.grams is not None or (isinstance(options, ScreenOptions) and options.details)


def answer_schema(options: Options) -> pa.Schema:
    """The names and types of the columns that a screen with these options adds."""
    ranks = range(1, options.top + 1)
    fields = []
    for rank in ranks:
        fields += [(f"precursors_{rank}", _TEXT), (f"probability_{rank}", _NUMBER)]
    fields += _OF_THE_TARGET.items()
    if has_details(options):
        fields += [(name, _TEXT) for name in _TARGET_DETAILS]
        for rank in ranks:
            fields += [(f"{name}_{rank}", kind) for name, (kind, _) in _of_routes(options).items()]
    return pa.schema(fields)


def answer_table(
    results: Sequence[Result],
    warnings: Sequence[str | None],
    errors: Sequence[str | None],
    options: Options,
    precedents: Precedents | None,
) -> pa.Table:
    """A row of `answer_schema` for each result. `warnings` and `errors` are those of reading each input row."""
    # A result without details has no stability yet. Finding them all in one call is much faster.
    missing_stabilities = iter(statuses([each.formula for each in results if each.formula and not each.stability]))
    rows = []
    for result, warning, error in zip(results, warnings, errors, strict=True):
        row = _ranking(result, warning, error, options.top)
        if result.stability:
            row += _stability(result, result.stability.status, result.stability.above_hull_ev, precedents)
        elif result.formula:
            status, above_hull_ev = next(missing_stabilities)
            row += _stability(result, status, above_hull_ev, precedents)
        else:
            row += (None, None, None)
        if has_details(options):
            row += _details(result, options)
        rows.append(row)
    columns = list(zip(*rows, strict=True))
    return pa.table(columns, schema=answer_schema(options))


def _ranking(result: Result, warning: str | None, error: str | None, top: int) -> list[object]:
    row: list[object] = []
    notes = [*result.notes, warning] if warning else list(result.notes)
    for route in result.routes:
        row += (" + ".join(route.precursors), float(f"{route.probability:.4g}"))
    unseen = sorted({name for route in result.routes for name in route.unseen})
    if unseen:
        notes.append(unseen_note(unseen))
    row += [None] * (2 * top - len(row))
    unfamiliar = result.unfamiliar if result.reading else None
    return [*row, result.reading, unfamiliar, " ".join(notes) or None, error or result.error]


def _stability(
    result: Result, status: Status, above_hull_ev: float | None, precedents: Precedents | None
) -> tuple[object, ...]:
    is_reported = status == "known" or bool(precedents and result.formula and precedents.has(result.formula))
    return status, above_hull_ev, is_reported


def _details(result: Result, options: Options) -> list[object]:
    columns = _of_routes(options).values()
    row = [read(result) for read in _TARGET_DETAILS.values()]
    row += [read(route) for route in result.routes for _, read in columns]
    missing_routes = options.top - len(result.routes)
    row += [None] * (missing_routes * len(columns))
    return [None if cell == "" else cell for cell in row]


def _of_routes(options: Options) -> dict[str, tuple[pa.DataType, Callable[[Route], object]]]:
    return _ROUTE_DETAILS if options.grams is None else _MASSES | _ROUTE_DETAILS


def _median(span: Span | None) -> float | None:
    return span.median if span else None


def _masses(route: Route) -> str:
    return "; ".join(f"{mass_text(mass_g)} g {form}" for form, mass_g in (route.grams or {}).items())


def _notes(route: Route) -> str:
    firing = [route.temperature.note] if route.temperature and route.temperature.note else []
    return " ".join([*route.history, *route.notes, *firing, *(route.sheet.notes if route.sheet else ())])
