"""Write the tables of docs/rules.md from the rules and from `knowledge/`. Run it after changing either.

Each table stands between `<!-- NAME -->` and `<!-- end -->`. The text around them is written by hand.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from precursa.knowledge.files import entries, rows
from precursa.knowledge.temperatures import LIMITS, WINDOWS
from precursa.procedure.check import RULES
from precursa.procedure.rules.cautions import CAUTIONS
from precursa.procedure.rules.rule import Kind

PAGE = Path(__file__).parents[1] / "docs" / "rules.md"
_SEVERITY = {Kind.HAZARD: "caution", Kind.DOUBT: "caution; a note if a run worked so", Kind.NOTE: "note"}


def table(headings: Sequence[str], body: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *body]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def dangers(kind: Kind) -> str:
    return table(["Rule", "When"], [(f"`{rule.id}`", rule.summary) for rule in RULES if rule.kind is kind])


def cautions() -> str:
    body = [(f"`{rule.id}`", _SEVERITY[rule.kind], rule.summary) for rule in CAUTIONS]
    return table(["Rule", "Severity", "When"], body)


def thresholds(file: str) -> str:
    body = [(f"`{row['name']}`", row["value"], row["meaning"]) for row in rows(f"thresholds/{file}.csv")]
    return table(["Threshold", "Value", "Meaning"], body)


def maximum_temperatures() -> str:
    body = []
    for name, limit in LIMITS.items():
        hottest = f"{limit.firing_c:g}" if limit.temperature_c else "Not fired"
        body.append((name.replace("_", " ").capitalize(), hottest, limit.reason.capitalize()[0] + limit.reason[1:]))
    for vessel in entries("vessels.toml").values():
        if "max_temperature_c" in vessel:
            body.append((vessel["name"].capitalize(), vessel["max_temperature_c"], "It softens"))
    return table(["Case", "Hottest firing, °C", "Why"], body)


def windows() -> str:
    def spread(low: float, usual: float, high: float) -> str:
        return f"{usual:g} ({low:g}–{high:g})"

    body = [
        (
            name.replace("_", " ").capitalize(),
            spread(*each.temperature_c),
            spread(*each.hours),
            f"{each.pressure_bar:g}",
        )
        for name, each in WINDOWS.items()
    ]
    return table(["Method", "°C", "Hours", "Bar"], body)


def evaporation() -> str:
    def percent(cell: str) -> str:
        return f"{100 * float(cell):g}%" if cell else ""

    body = []
    for row in rows("evaporation.csv"):
        loss, most = percent(row["loss_in_10_h_at_1000_c"]), percent(row["most_excess"])
        body.append((row["element"], row["from_oxides_c"], row["from_other_solids_c"], loss, most))
    return table(["Element", "From an oxide, °C", "From other solids, °C", "In 10 h at 1000 °C", "Most excess"], body)


def with_tables(page: str) -> str:
    tables = {
        "unsafe": dangers(Kind.UNSAFE),
        "infeasible": dangers(Kind.INFEASIBLE),
        "cautions": cautions(),
        "thresholds of hazards": thresholds("hazards"),
        "thresholds of feasibility": thresholds("feasibility"),
        "maximum temperatures": maximum_temperatures(),
        "windows": windows(),
        "evaporation": evaporation(),
        "thresholds of evaporation": thresholds("evaporation"),
    }
    marked = re.compile(r"<!-- ([a-z ]+) -->\n.*?<!-- end -->", re.DOTALL)
    return marked.sub(lambda found: f"<!-- {found[1]} -->\n\n{tables[found[1]]}\n<!-- end -->", page)


if __name__ == "__main__":
    PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
