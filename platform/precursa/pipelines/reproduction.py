"""The check that a bundle on disk is the model that was scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from precursa.corpus.cases import Case, cases_of
from precursa.corpus.splits import Split
from precursa.errors import InputError
from precursa.evaluation.score import Structures, rank_cases, strict_match
from precursa.model.bundle import Bundle

_TRAINING_ROWS = 1000  # at most, where no row is held out
_TIED_ROWS = 0.001  # the share of rows, and at least one, on which rounding may swap two equally likely routes
_PROBABILITY_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Score:
    """A model's strict match on some rows, and the probability that it gave the first route of each."""

    cases: Sequence[Case]
    structures: Structures | None
    top1: float
    top5: float
    first_probabilities: np.ndarray

    @classmethod
    def on_split(cls, bundle: Bundle, split: Split, structures: Structures | None = None) -> "Score":
        """The score on the held-out rows or, if there are none, on some of the training rows."""
        recipes = [*split.validation, *split.test] or split.train[:_TRAINING_ROWS]
        return cls.on_cases(bundle, cases_of(recipes, any_set=split.any_set), structures)

    @classmethod
    def on_cases(cls, bundle: Bundle, cases: Sequence[Case], structures: Structures | None) -> "Score":
        rankings = rank_cases(bundle, cases, top=5, structures=structures)
        match = strict_match(cases, rankings) if cases else {"top1": 0.0, "top5": 0.0}
        first_probabilities = np.array([routes[0].probability if routes else 0.0 for routes in rankings])
        return cls(cases, structures, match["top1"], match["top5"], first_probabilities)

    def check_saved(self, folder: Path) -> None:
        """Load the bundle in `folder`, and refuse it unless it has this score."""
        saved = Score.on_cases(Bundle.load(folder), self.cases, self.structures)
        rows = len(self.cases)
        changed_matches = round(rows * max(abs(saved.top1 - self.top1), abs(saved.top5 - self.top5)))
        agree = np.isclose(saved.first_probabilities, self.first_probabilities, rtol=0, atol=_PROBABILITY_TOLERANCE)
        changed_probabilities = np.count_nonzero(~agree)
        if changed_probabilities or changed_matches > max(1, _TIED_ROWS * rows):
            raise InputError(
                f"the saved model does not reproduce its score, so it is not registered: top-1 / top-5 were "
                f"{self.top1:.1%} / {self.top5:.1%} and are {saved.top1:.1%} / {saved.top5:.1%}, and the first "
                f"probability differs on {changed_probabilities:,} of {rows:,} rows"
            )
