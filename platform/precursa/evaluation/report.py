"""The files that an evaluation leaves: a page with plots, the per-row predictions and the figures."""

import base64
import io
import json
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import jinja2
from matplotlib.figure import Figure

from precursa.evaluation.runs import Run
from precursa.evaluation.statistics import reliability
from precursa.evaluation.tables import by_system, detail_tables, pooled, strict_estimate, summary_tables
from precursa.home import staged

REPORT = "report.html"
PREDICTIONS = "predictions.parquet"
FIGURES = "figures.json"


def write_report(runs: Sequence[Run], folder: Path, *, title: str, notes: Sequence[str] = ()) -> None:
    """Write REPORT, which needs no other file, PREDICTIONS and FIGURES into `folder`."""
    template = jinja2.Template(files(__package__).joinpath(REPORT).read_text("utf-8"), autoescape=True)
    systems = by_system(runs)
    plots = {"Strict match by system": _match_plot(systems), "Calibration": _calibration_plot(systems)}
    page = template.render(
        title=title,
        notes=notes,
        plots={name: _png(figure) for name, figure in plots.items()},
        tables=[*summary_tables(runs), *detail_tables(runs)],
    )
    figures = [{name: value for name, value in run.items() if name not in ("rows", "paper_targets")} for run in runs]
    with staged(folder / REPORT) as path:
        path.write_text(page, encoding="utf-8")
    with staged(folder / PREDICTIONS) as path:
        pooled(runs).to_parquet(path, index=False)
    with staged(folder / FIGURES) as path:
        path.write_text(json.dumps({"title": title, "notes": notes, "runs": figures}, indent=1))


def _match_plot(systems: dict[str, list[Run]]) -> Figure:
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for offset, measure, label in ((-0.2, "top1", "Top-1"), (0.2, "top5", "Top-5")):
        estimates = [strict_estimate(runs, measure) for runs in systems.values()]
        places = [place + offset for place in range(len(systems))]
        axes.barh(places, [100 * each.mean for each in estimates], height=0.4, label=label)
        axes.hlines(places, [100 * each.low for each in estimates], [100 * each.high for each in estimates], "black")
    axes.set_yticks(range(len(systems)), list(systems))
    axes.set(xlim=(0, 100), xlabel="Strict match, % (95% interval)")
    axes.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def _calibration_plot(systems: dict[str, list[Run]]) -> Figure:
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], ":", color="grey")
    for system, runs in systems.items():
        bins = reliability(pooled(runs))
        if not bins.empty:
            [line] = axes.plot(bins["probability"], bins["top1"], linewidth=1, label=system)
            areas = 4 + 300 * bins["rows"] / bins["rows"].sum()
            axes.scatter(bins["probability"], bins["top1"], areas, color=line.get_color())
    axes.set(xlabel="Probability of the first set (dot area: rows)", ylabel="Share of rows where it is right")
    if len(axes.lines) > 1:
        axes.legend(fontsize="small")
    return figure


def _png(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=90)
    return base64.b64encode(image.getvalue()).decode()
