"""Ranking test rows with a bundle, and the few figures that training prints."""

from collections.abc import Mapping, Sequence

import numpy as np

from precursa.corpus.cases import Case, cases_of
from precursa.corpus.splits import Split
from precursa.evaluation.baselines.commonest import Commonest
from precursa.model.bundle import Bundle
from precursa.planning.ranker import Ranker
from precursa.planning.results import Route

Rankings = list[list[Route]]
Structures = Mapping[str, np.ndarray]  # structure vectors by Materials Project id


def rank_cases(
    bundle: Bundle,
    cases: Sequence[Case],
    *,
    top: int,
    structures: Structures | None = None,
    device: str = "cpu",
    feasible_only: bool = True,
) -> Rankings:
    """The bundle's best sets for each case, from the ranker that answers users."""
    vectors = None
    if structures and bundle.config.structure_encoder:
        vectors = [structures.get(case.mp_id) if case.mp_id else None for case in cases]
    targets = [case.target for case in cases]
    return Ranker(bundle, device=device).rank(targets, top=top, structures=vectors, feasible_only=feasible_only)


def strict_match(cases: Sequence[Case], rankings: Rankings, unreadable: int = 0) -> dict[str, float]:
    """The shares of rows whose very set comes first (`top1`) and among the first five (`top5`)."""
    ranks = [case.rank_in(route.reagents for route in routes) for case, routes in zip(cases, rankings, strict=True)]
    return {f"top{k}": sum(rank <= k for rank in ranks) / (len(cases) + unreadable) for k in (1, 5)}


def headline(bundle: Bundle, split: Split, structures: Structures | None = None) -> dict[str, float]:
    """`test_rows`, `top1`, `top5`, `commonest_top1` and `commonest_top5`, as shares; empty with no test part."""
    cases = cases_of(split.test, any_set=split.any_set)
    if not cases:
        return {}
    model = strict_match(cases, rank_cases(bundle, cases, top=5, structures=structures), split.unreadable)
    baseline = strict_match(cases, Commonest(split.train).rank([case.target for case in cases]), split.unreadable)
    return {"test_rows": len(cases) + split.unreadable, **model} | {f"commonest_{k}": baseline[k] for k in baseline}
