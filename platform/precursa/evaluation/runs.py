"""One system scored on one test part, as plain data."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any, TypedDict

from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.cases import Case, cases_of
from precursa.corpus.splits import Split
from precursa.evaluation.measures import CUTOFFS, Reference, Row, measure_rows, summarise
from precursa.evaluation.score import Rankings, Structures
from precursa.model.config import Config

TOP = max(CUTOFFS)
Rank = Callable[[Sequence[Case]], Rankings]  # gives the best TOP sets of each case

# The paper's Supplementary Table 2.
_PAPER_TARGETS = {
    "Gd0.995Sm0.005Al0.995Cr0.005O3": "Gd2O3 Al2O3 Sm2O3 Cr2O3",
    "Ni0.5Zn0.5Fe2O4": "NiO ZnO Fe2O3",
    "La0.85K0.10MnO3": "La2O3 K2CO3 MnCO3",
    "Li2Mg2(WO4)3": "WO3 Li2CO3 MgO",
    "Ba0.67Ni0.33MnFeO3": "BaCO3 NiO MnO2 Fe2O3",
}


class Run(TypedDict):
    """Made of lists, dictionaries, text and numbers alone, so `json` can carry it between machines."""

    system: str
    data: str  # names the split; runs on one split are paired row by row
    seed: int
    config: dict[str, Any]  # empty for a baseline
    vocabulary_size: int  # what the stripped measures strip to
    summary: dict[str, float]
    rows: list[Row]
    paper_targets: list[Row]


def score_run(
    system: str,
    rank: Rank,
    split: Split,
    reference: Reference,
    *,
    data: str,
    seed: int = 0,
    config: Config | None = None,
    structures: Structures | None = None,
) -> Run:
    """Score `rank` on the test part of `split`, and on the paper's five targets."""
    cases = cases_of(split.test, any_set=split.any_set)
    rows = measure_rows(cases, rank(cases), reference, split.unreadable)
    if structures:
        for row, case in zip(rows, cases, strict=False):
            row["structure"] = "yes" if case.mp_id in structures else "no"
    five = [Case(parse_target(text), (frozenset(map(reagent, used.split())),)) for text, used in _PAPER_TARGETS.items()]
    return Run(
        system=system,
        data=data,
        seed=seed,
        config=asdict(config) if config else {},
        vocabulary_size=len(reference.tokens),
        summary=summarise(rows),
        rows=rows,
        paper_targets=measure_rows(five, rank(five), reference),
    )
