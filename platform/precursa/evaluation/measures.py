"""Every measure, row by row. A row has no value where a measure does not apply, so a figure is a column's mean."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.cases import Case, ReagentSet
from precursa.corpus.recipe import Recipe
from precursa.corpus.vocabulary import build_vocabulary
from precursa.evaluation.statistics import calibration_error
from precursa.planning.results import Route

Row = dict[str, Any]

CUTOFFS = (1, 3, 5, 10)
STRICT = tuple(f"top{k}" for k in CUTOFFS)

MEASURES = {
    **{f"top{k}": f"Strict match at {k}" for k in CUTOFFS},
    "calibration_error": "Calibration error of the top probability",
    "answered": "Rows with an answer",
    "feasible": "Returned sets that are feasible",
    "stripped_top1": "Stripped exact match",
    "conservative_bound": "Conservative bound",
    **{f"stripped_top{k}": f"Stripped Hit@{k}" for k in CUTOFFS[1:]},
    "token_precision": "Token precision",
    "token_recall": "Token recall",
    "jaccard": "Jaccard",
    "truncated_precision": "Token precision at the oracle length",
    "truncated_recall": "Token recall at the oracle length",
    "element_coverage": "Element coverage",
    "sacrificial_compliance": "Sacrificial compliance",
    "extractive_oracle": "Extractive oracle",
    "oov_rows": "Rows with a reagent outside the vocabulary",
    "oov_tokens": "Reported reagents outside the vocabulary",
    "reported_fails_elements": "Reported recipes that fail coverage or compliance",
    "reported_infeasible": "Reported recipes that are infeasible",
}
BREAKDOWNS = {
    "seen": "Recipe or its paper in training",
    "target_seen": "Target in training",
    "set_seen": "Set in training",
    "oxide": "Oxide",
    "elements": "Number of elements",
    "structure": "Structure given",
}


@dataclass(frozen=True)
class Reference:
    """What rows are compared with: the vocabulary that the paper's measures strip to, and the training recipes."""

    tokens: dict[Reagent, int]  # place in the vocabulary, commonest first
    # All of these are empty when the training recipes are not at hand.
    recipes: frozenset[tuple[str, ReagentSet]] = frozenset()
    papers: frozenset[str] = frozenset()
    targets: frozenset[str] = frozenset()
    sets: frozenset[ReagentSet] = frozenset()
    stripped_sets: frozenset[ReagentSet] = frozenset()

    @classmethod
    def of(cls, train: Sequence[Recipe], vocabulary_size: int | None) -> "Reference":
        tokens = {reagent: place for place, reagent in enumerate(build_vocabulary(train, vocabulary_size))}
        recipes = frozenset((recipe.target.key, frozenset(recipe.precursors)) for recipe in train)
        sets = frozenset(reagents for _, reagents in recipes)
        stripped = frozenset(cls(tokens).strip(reagents) for reagents in sets)
        papers = frozenset(recipe.doi for recipe in train if recipe.doi)
        return cls(tokens, recipes, papers, frozenset(target for target, _ in recipes), sets, stripped)

    def strip(self, reagents: Iterable[Reagent]) -> ReagentSet:
        return frozenset(reagent for reagent in reagents if reagent in self.tokens)


def measure_rows(
    cases: Sequence[Case], rankings: Sequence[Sequence[Route]], reference: Reference, unreadable: int = 0
) -> list[Row]:
    """One row a case, then one miss for each test row that could not be read."""
    rows = [_row(case, ranking, reference) for case, ranking in zip(cases, rankings, strict=True)]
    miss = {**dict.fromkeys((*STRICT, "answered"), 0.0), "probability": math.nan}
    return rows + [{"paper": f"unreadable {number}", **miss} for number in range(unreadable)]


def summarise(measured: Sequence[Row]) -> dict[str, float]:
    """The figures named in `MEASURES`, less those that apply to no row."""
    rows = pd.DataFrame(measured)
    figures = {name: rows[name].mean() for name in MEASURES if name in rows}
    figures["oov_tokens"] = rows["oov_count"].sum() / rows["reported_count"].sum()
    figures["calibration_error"] = calibration_error(rows)
    return {name: float(figures[name]) for name in MEASURES if not math.isnan(figures.get(name, math.nan))}


def _row(case: Case, ranking: Sequence[Route], reference: Reference) -> Row:
    target = case.target
    predicted = [frozenset(found.reagents) for found in ranking]
    first = predicted[0] if predicted else frozenset()
    rank = case.rank_in(predicted)
    elements = len(target.amounts)
    row: Row = {
        "target": target.text,
        # What is resampled: rows of one paper are near copies, and so are rows of one target.
        "paper": case.doi or target.key,
        "reported": [_spell(reagents) for reagents in case.reported],
        "predicted": [_spell(reagents) for reagents in predicted],
        "probability": ranking[0].probability if ranking else math.nan,
        "rank": rank if rank < math.inf else math.nan,
        **{f"top{k}": float(rank <= k) for k in CUTOFFS},
        "answered": float(bool(ranking)),
        "feasible": _mean([is_feasible(target, found.reagents) for found in ranking]),
        "element_coverage": float(_covers(target, first)),
        "sacrificial_compliance": float(bool(first) and _complies(target, first)),
        "reported_fails_elements": _mean([not (_covers(target, s) and _complies(target, s)) for s in case.reported]),
        "reported_infeasible": _mean([not is_feasible(target, tuple(s)) for s in case.reported]),
        "oov_rows": float(all(reference.strip(s) != s for s in case.reported)),
        "oov_count": sum(len(s) - len(reference.strip(s)) for s in case.reported),
        "reported_count": sum(map(len, case.reported)),
        "oxide": _yes("O" in target.amounts),
        "elements": "1-2" if elements <= 2 else "7+" if elements >= 7 else str(elements),
        **_stripped(case, predicted, reference),
    }
    if reference.recipes:
        key = target.key
        row["seen"] = _yes(case.doi in reference.papers or any((key, s) in reference.recipes for s in case.reported))
        row["target_seen"] = _yes(key in reference.targets)
        row["set_seen"] = _yes(any(s in reference.sets for s in case.reported))
    return row


def _stripped(case: Case, predicted: Sequence[ReagentSet], reference: Reference) -> dict[str, float]:
    """The paper's measures, which leave out a row that has no reported reagent in the vocabulary."""
    truths = tuple(stripped for reagents in case.reported if (stripped := reference.strip(reagents)))
    if not truths:
        return {}
    merged = list(dict.fromkeys(map(reference.strip, predicted)))
    first = merged[0] if merged else frozenset()
    rank = Case(case.target, truths).rank_in(merged)
    truth = max(truths, key=lambda reagents: len(reagents & first) / len(reagents | first))
    truncated = frozenset(sorted(first, key=reference.tokens.__getitem__)[: len(truth)])
    measures = {
        **{f"stripped_top{k}": float(rank <= k) for k in CUTOFFS},
        "conservative_bound": float(first in case.reported),
        "token_precision": len(truth & first) / max(len(first), 1),
        "token_recall": len(truth & first) / len(truth),
        "jaccard": len(truth & first) / len(truth | first),
        "truncated_precision": len(truth & truncated) / max(len(truncated), 1),
        "truncated_recall": len(truth & truncated) / len(truth),
    }
    if reference.recipes:
        measures["extractive_oracle"] = float(not reference.stripped_sets.isdisjoint(truths))
    return measures


def _covers(target: Formula, reagents: ReagentSet) -> bool:
    """As the paper defines it, so that oxygen from the air does not count."""
    return target.amounts.keys() <= {element for reagent in reagents for element in reagent.amounts}


def _complies(target: Formula, reagents: ReagentSet) -> bool:
    return all(reagent.amounts.keys() - target.amounts.keys() <= GAS_FORMING for reagent in reagents)


def _spell(reagents: ReagentSet) -> str:
    return " + ".join(sorted(reagent.name for reagent in reagents))


def _mean(flags: Sequence[bool]) -> float:
    return sum(flags) / len(flags) if flags else math.nan


def _yes(flag: bool) -> str:
    return "yes" if flag else "no"
