"""What a sweep found: its scored configurations, the best of them, a table and a plot."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from precursa.evaluation.tuning.trial import QUARTERS, Figures, Outcome, Sweep
from precursa.model.config import Config

_MATCH = {"top1": "Top-1", "top5": "Top-5"}
_STRIPPED = {"stripped_top1": "Stripped EM"}
_COVERAGE = {"train_coverage": "Train tokens covered", "oov_rows": "OOV rows", "oov_tokens": "OOV tokens"}
_COLUMNS = 3
_MAX_TICKS = 10


class Scored(NamedTuple):
    trial: int
    config: Config
    quarter: int
    figures: Figures


def scored_configs(sweep: Sweep, outcomes: Mapping[int, Outcome]) -> list[Scored]:
    return [
        Scored(number, config, outcome.quarter, figures)
        for number, outcome in sorted(outcomes.items())
        for config, figures in zip(sweep.trials[number], outcome.figures, strict=False)
    ]


def best_of(scored: Sequence[Scored]) -> Scored:
    """Of those trained furthest, the best strict top-1, then top-5, then the first in the file."""
    return max(scored, key=lambda each: (each.quarter, each.figures["top1"], each.figures["top5"]))


def sweep_table(sweep: Sweep, scored: Sequence[Scored]) -> pd.DataFrame:
    """Shares are percentages of the validation rows."""
    shares = _MATCH | (_STRIPPED | _COVERAGE if "vocabulary_size" in sweep.swept else {})
    return pd.DataFrame(
        {"Trial": each.trial}
        | {name: _label(name, getattr(each.config, name)) for name in sweep.swept}
        | {"Trained": f"{each.quarter / QUARTERS:.0%}"}
        | {title: round(100 * each.figures[name], 1) for name, title in shares.items()}
        | {"CPU ms/target": round(each.figures["cpu_ms"], 2)}
        for each in scored
    )


def sweep_plot(sweep: Sweep, scored: Sequence[Scored], data: str) -> Figure:
    """Validation match against each swept setting, with the coverage that K buys and the time that beams cost."""
    finished = [each for each in scored if each.quarter == QUARTERS]
    panels = []
    for name in sweep.swept:
        panels.append((name, _MATCH | (_STRIPPED if name == "vocabulary_size" else {}), 100, "Validation match, %"))
        if name == "vocabulary_size":
            panels.append((name, _COVERAGE, 100, "%"))
        if name == "beam_width":
            panels.append((name, {"cpu_ms": "Ranking"}, 1, "CPU ms a target"))
    columns = min(len(panels), _COLUMNS)
    rows = -(-len(panels) // columns)
    figure = Figure(figsize=(max(4 * columns, 6), 3 * rows + 0.4), layout="constrained")
    for place, (name, series, scale, label) in enumerate(panels, start=1):
        axes = figure.add_subplot(rows, columns, place, ylabel=label)
        places = _place_values(axes, name, [getattr(each.config, name) for each in finished])
        for measure, title in series.items():
            points = sorted(zip(places, (scale * each.figures[measure] for each in finished), strict=True))
            style = "o-" if len(sweep.swept) == 1 else "o"
            axes.plot(*zip(*points, strict=True), style, markersize=4, label=title)
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
    settings = "".join(f", {name} {value}" for name, value in sweep.settings.items())
    title = f"{sweep.name} on {data}: preset {sweep.preset}{settings}"
    figure.suptitle(title.replace("$", r"\$"), fontsize="medium", wrap=True)
    return figure


def _place_values(axes: Axes, name: str, values: Sequence[Any]) -> Sequence[float]:
    """A few values are spaced evenly, which gives "all" a place. Many are drawn from a range, and go on a scale."""
    axes.set_xlabel(name)
    distinct = sorted(set(values), key=lambda value: (value is None, value))
    if len(distinct) > _MAX_TICKS and None not in distinct:
        axes.set_xscale("log" if 0 < 100 * distinct[0] < distinct[-1] else "linear")
        return values
    axes.set_xticks(range(len(distinct)), [_label(name, value) for value in distinct], fontsize="small")
    if isinstance(distinct[0], float):
        axes.tick_params("x", labelrotation=45)
    return [distinct.index(value) for value in values]


def _label(name: str, value: object) -> str:
    return str(value) if value is not None else "all" if name == "vocabulary_size" else "none"
