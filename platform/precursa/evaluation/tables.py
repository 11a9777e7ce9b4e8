"""Runs of several systems, seeds and folds, as tables to read."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import pandas as pd

from precursa.evaluation.measures import BREAKDOWNS, MEASURES, STRICT
from precursa.evaluation.runs import Run
from precursa.evaluation.statistics import Estimate, estimate

_ABLATIONS = (
    ("full", "composition-only"),
    ("full", "structure-only"),
    ("full", "no-retrieval"),
    ("composition-only", "seq2seq"),
    ("default-structure", "default"),
)
_HEADINGS = {"top1": "Top-1", "top3": "Top-3", "top5": "Top-5", "top10": "Top-10"}
_BRIEF = ("top1", "top5")


class Table(NamedTuple):
    title: str
    cells: pd.DataFrame


def by_system(runs: Sequence[Run]) -> dict[str, list[Run]]:
    return {each["system"]: [run for run in runs if run["system"] == each["system"]] for each in runs}


def pooled(runs: Sequence[Run]) -> pd.DataFrame:
    """The rows of all `runs`, each with its `system`, `data`, `seed` and `row` number."""
    frames = [
        pd.DataFrame(run["rows"]).assign(system=run["system"], data=run["data"], seed=run["seed"]) for run in runs
    ]
    return pd.concat(frames).reset_index(names="row")


def mean_summary(runs: Sequence[Run]) -> dict[str, float]:
    """Each measure's mean over seeds and folds."""
    means = pd.DataFrame([run["summary"] for run in runs]).mean()
    return {name: float(means[name]) for name in MEASURES if name in means}


def strict_estimate(runs: Sequence[Run], measure: str) -> Estimate:
    """One system's mean over seeds and folds. A paper is drawn with its rows from all of them."""
    rows = _per_row(runs)
    return estimate(rows[measure], rows["paper"])._replace(mean=fmean(run["summary"][measure] for run in runs))


def difference(first: Sequence[Run], second: Sequence[Run], measure: str, *, with_structure: bool = False) -> Estimate:
    """One system minus another on the same rows, each averaged over its seeds. Both get the same draws of papers."""
    ours, theirs = _per_row(first), _per_row(second)
    if not ours["paper"].equals(theirs["paper"]):
        raise ValueError("a paired difference needs runs on the same rows")
    kept = ours[ours["structure"] == "yes"] if with_structure else ours
    return estimate(kept[measure] - theirs.loc[kept.index, measure], kept["paper"])


def overlap_note(runs: Sequence[Run]) -> tuple[str, bool]:
    """A sentence on whether the scored rows were held out from training, and whether they all were."""
    rows = _per_row(next(iter(by_system(runs).values())))
    if "seen" not in rows:
        return (
            "NOT KNOWN TO BE HELD OUT: this bundle holds no recipes and its sources are not on this machine, so the "
            "rows it has seen cannot be counted. The bundled model has seen most rows of the public benchmarks."
        ), False
    seen = int((rows["seen"] == "yes").sum())
    if not seen:
        return f"Held out: none of the {len(rows):,} rows, nor any of their papers, is in the training recipes.", True
    return (
        f"NOT HELD OUT: the model was trained on {seen:,} of these {len(rows):,} rows ({seen / len(rows):.1%}), or on "
        "their papers. Figures on all rows overstate what to expect on new ones."
    ), False


def summary_tables(runs: Sequence[Run]) -> list[Table]:
    """What is printed. The report adds `detail_tables`."""
    systems = by_system(runs)
    every_run = [_run_line(run) for run in runs] if len(runs) > len(systems) else []
    tables = [
        Table("Strict match on all rows, % (95% interval, resampled by paper)", _strict(systems)),
        Table("Strict match on rows not seen in training, %", _subset(systems, "seen", "no")),
        Table("Strict match on rows with a structure, %", _subset(systems, "structure", "yes")),
        Table("Each run, %", pd.DataFrame(every_run)),
        Table("Paired differences, points (95% interval)", pd.DataFrame(list(_differences(systems)))),
        Table(f"All measures, % (stripped to the {runs[0]['vocabulary_size']} commonest reagents)", _measures(systems)),
        Table("The paper's five targets (it gets 1 first, 2 in its top five, Jaccard 0.27)", _five_targets(systems)),
    ]
    return [table for table in tables if not table.cells.empty]


def detail_tables(runs: Sequence[Run]) -> list[Table]:
    systems = by_system(runs)
    tables = [Table(f"{title}: strict match, %", _breakdown(systems, name)) for name, title in BREAKDOWNS.items()]
    answers = [
        {
            "System": system,
            "Target": row["target"],
            "In training": row.get("target_seen", "?"),
            "Reported": row["reported"][0],
            "First answer": "".join(row["predicted"][:1]),
            "Rank of the reported set": f"{row['rank']:.0f}" if row["top10"] else "-",
        }
        for system, its in systems.items()
        for row in its[0]["paper_targets"]
    ]
    tables.append(Table("The paper's five targets, from each system's first run", pd.DataFrame(answers)))
    return [table for table in tables if not table.cells.empty]


def as_text(tables: Sequence[Table]) -> str:
    return "\n\n".join(f"{table.title}\n{table.cells.to_string(index=False)}" for table in tables)


def _per_row(runs: Sequence[Run]) -> pd.DataFrame:
    """One line for each row of each fold, with its hits averaged over seeds."""
    rows = pooled(runs)
    labels = {name: "first" for name in ("paper", *BREAKDOWNS) if name in rows}
    return rows.groupby(["data", "row"]).agg({**labels, **dict.fromkeys(STRICT, "mean")})


def _percent(value: Estimate, sign: str = "") -> str:
    mean, low, high = (f"{100 * number:{sign}.1f}" for number in value)
    return f"{mean} ({low} to {high})"


def _size(run: Run) -> str:
    """So that a narrower copy of the paper's model cannot pass for it."""
    config = run["config"]
    return f"{config['encoder_layers']}+{config['decoder_layers']} x {config['width']}" if config else "-"


def _run_line(run: Run) -> dict[str, object]:
    figures = {_HEADINGS[name]: f"{100 * run['summary'][name]:.1f}" for name in STRICT}
    return {"System": run["system"], "Data": run["data"], "Seed": run["seed"], "Rows": len(run["rows"]), **figures}


def _strict(systems: dict[str, list[Run]]) -> pd.DataFrame:
    return pd.DataFrame(
        {"System": system, "Layers": _size(runs[0]), "Runs": len(runs), "Rows": len(_per_row(runs))}
        | {_HEADINGS[name]: _percent(strict_estimate(runs, name)) for name in STRICT}
        for system, runs in systems.items()
    )


def _group_line(system: str, rows: pd.DataFrame) -> dict[str, object]:
    figures = {_HEADINGS[name]: _percent(estimate(rows[name], rows["paper"])) for name in _BRIEF}
    return {"System": system, "Rows": len(rows), **figures}


def _subset(systems: dict[str, list[Run]], column: str, value: str) -> pd.DataFrame:
    """Empty unless the rows with this value are some, but not all."""
    lines = []
    for system, runs in systems.items():
        rows = _per_row(runs)
        if column in rows and rows[column].nunique() > 1:
            lines.append(_group_line(system, rows[rows[column] == value]))
    return pd.DataFrame(lines)


def _breakdown(systems: dict[str, list[Run]], column: str) -> pd.DataFrame:
    return pd.DataFrame(
        {BREAKDOWNS[column]: value, **_group_line(system, group)}
        for system, runs in systems.items()
        if column in (rows := _per_row(runs))
        for value, group in rows.groupby(column)
    )


def _differences(systems: dict[str, list[Run]]) -> Iterator[dict[str, str]]:
    for first, second in (*_ABLATIONS, *((system, "commonest") for system in systems if system != "commonest")):
        if first not in systems or second not in systems:
            continue
        line = {"Difference": f"{first} - {second}"}
        structured = second != "commonest" and any(row.get("structure") == "yes" for row in systems[first][0]["rows"])
        for only in (False, True) if structured else (False,):
            gaps = {name: difference(systems[first], systems[second], name, with_structure=only) for name in _BRIEF}
            line["Rows"] = "with a structure" if only else "all"
            yield line | {_HEADINGS[name]: _percent(gap, "+") for name, gap in gaps.items()}


def _measures(systems: dict[str, list[Run]]) -> pd.DataFrame:
    means = {system: mean_summary(runs) for system, runs in systems.items()}
    return pd.DataFrame(
        {"Measure": title}
        | {system: f"{100 * figures[name]:.1f}" if name in figures else "-" for system, figures in means.items()}
        for name, title in MEASURES.items()
        if name not in STRICT
    )


def _five_targets(systems: dict[str, list[Run]]) -> pd.DataFrame:
    lines = []
    for system, runs in systems.items():
        rows = pd.DataFrame([row for run in runs for row in run["paper_targets"]])
        counts = {_HEADINGS[name]: f"{rows[name].sum() / len(runs):.2g} of 5" for name in _BRIEF}
        jaccard = f"{rows['jaccard'].mean():.2f}" if "jaccard" in rows else "-"
        seen = f"{(rows['target_seen'] == 'yes').sum() / len(runs):.2g}" if "target_seen" in rows else "?"
        lines.append({"System": system, **counts, "Jaccard": jaccard, "Targets in training": seen})
    return pd.DataFrame(lines)
