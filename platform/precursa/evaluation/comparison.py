"""Several models side by side on the same rows, and whether one is clearly worse than another."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from precursa.corpus.cases import Case, cases_of
from precursa.corpus.recipe import Recipe, ordered
from precursa.corpus.store import read_recipes
from precursa.evaluation.score import Rankings, Structures, rank_cases
from precursa.features.families import Families
from precursa.home import citations_path
from precursa.model.bundle import BUNDLED, Bundle
from precursa.planning.predictor import Predictor
from precursa.planning.ranker import Ranker
from precursa.training.rehearsal import made_up_targets

Contender = Callable[[Sequence[Case]], Rankings]

_SAMPLE_ROWS = 1000
_CLEARLY = 0.05  # of the rows, and more than chance would give
_CLEARLY_MADE_UP = 0.1  # the bundled model's own answers favour it
_CLEARLY_OTHER_NETWORK = 0.15  # of top-1 on those answers: a sound network trained apart differs on about 7%
_SEED = 2**20  # not one that fine-tuning is likely to have rehearsed with


@dataclass(frozen=True)
class Scores:
    """The place of the right set for each row, by model."""

    label: str
    recipes: Sequence[Recipe]
    places: dict[str, np.ndarray]

    @classmethod
    def of(cls, label: str, recipes: Iterable[Recipe], models: Mapping[str, Contender]) -> "Scores":
        rows = distinct(recipes)
        cases, places = cases_of(rows), {}
        for name, rank in models.items():
            answers = zip(cases, rank(cases), strict=True)
            places[name] = np.array([case.rank_in(one.reagents for one in routes) for case, routes in answers])
        return cls(label, rows, places)

    def share(self, model: str, top: int) -> float:
        return float(np.mean(self.places[model] <= top))

    def is_behind(self, model: str, other: str, top: int, margin: float) -> bool:
        """By `margin`, and by two standard deviations of a sign test."""
        lost = (self.places[other] <= top).astype(int) - (self.places[model] <= top)
        return bool(lost.mean() > margin and lost.sum() > 2 * np.count_nonzero(lost) ** 0.5)


def contender(bundle: Bundle, structures: Structures | None = None) -> Contender:
    return partial(rank_cases, bundle, top=5, structures=structures)


def as_served(bundle: Bundle) -> Contender:
    """With the runs that a fine-tuned model remembers, which would hide a poor network from any score."""
    predict = Predictor(bundle).predict_many
    return lambda cases: [list(result.routes) for result in predict(case.target.text for case in cases)]


def distinct(recipes: Iterable[Recipe]) -> list[Recipe]:
    return list({recipe.key: recipe for recipe in recipes if recipe.worked}.values())


def rows_name(label: str, recipes: Iterable[Recipe]) -> str:
    """A prefix for metrics that is the same only for the same rows, so that MLflow plots no others beside them."""
    digest = hashlib.sha256(repr(sorted({recipe.key for recipe in recipes})).encode()).hexdigest()
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', label).strip('-')[-120:]}-{digest[:6]}"


def score_table(title: str, scores: Sequence[Scores]) -> Iterator[str]:
    rows = [[f"{title}, top-1 / top-5 in %", "rows", *scores[0].places]]
    for each in scores:
        cells = (f"{100 * each.share(name, 1):.1f} / {100 * each.share(name, 5):5.1f}" for name in each.places)
        rows.append([f"  {each.label}", f"{len(each.recipes):,}", *cells])
    return aligned(rows)


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """The first column to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *cells in rows:
        yield "   ".join([first.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])


@dataclass(frozen=True)
class Comparison:
    """The registered networks, on the literature and on the groups' recipes that they hold."""

    literature: Scores
    margin: float
    own: Scores | None
    outside: Scores | None  # the rows of `literature` that are outside the group's families
    outside_margin: float

    @classmethod
    def of(cls, bundles: Mapping[str, Bundle]) -> "Comparison":
        models = {name: contender(bundle) for name, bundle in bundles.items()}
        runs = [run for bundle in bundles.values() for run in bundle.all_recipes() if run.own]
        own = Scores.of("your recipes", _sample(distinct(runs)), models) if any(run.worked for run in runs) else None
        if citations_path().exists():
            literature = Scores.of("published recipes", _sample(read_recipes(citations_path())), models)
            margin = outside_margin = _CLEARLY
        else:
            literature = Scores.of("bundled model's routes", _stand_ins(), models)
            margin = _CLEARLY_MADE_UP
            outside_margin = _CLEARLY if all(map(_began_as_bundled, bundles.values())) else _CLEARLY_OTHER_NETWORK
        return cls(literature, margin, own, _outside(literature, runs, bundles.values()), outside_margin)

    def lines(self) -> Iterator[str]:
        outside = None if self.outside is self.literature else self.outside
        return score_table("As registered", [scores for scores in (self.literature, outside, self.own) if scores])

    def objection(self, model: str, other: str) -> str | None:
        """Why `model` is clearly worse than `other`, if it is. Habits may change top-1 inside a group's families."""
        checks = [(self.literature, 5, self.margin), (self.outside, 1, self.outside_margin)]
        # A narrow champion that knows its own rows by heart must not block a broad model.
        if not self.literature.is_behind(other, model, 5, self.margin):
            checks.append((self.own, 1, _CLEARLY))
        for scores, top, margin in checks:
            if scores and scores.is_behind(model, other, top, margin):
                rows = scores.label if scores is self.own else f"the {scores.label}"
                return f"top-{top} on {rows} is {scores.share(model, top):.0%} against {scores.share(other, top):.0%}"
        return None


def _outside(literature: Scores, runs: Sequence[Recipe], bundles: Iterable[Bundle]) -> Scores | None:
    """The rows of `literature` that are in no family of the group, or None if there are none."""
    families = Families.of([run for run in runs if run.worked])
    for bundle in bundles:
        if bundle.families:
            families = families.joined(bundle.families)
    if not families.members:
        return literature
    rows = [row for row, recipe in enumerate(literature.recipes) if not families.includes(recipe.target)]
    if not rows:
        return None
    places = {model: its[rows] for model, its in literature.places.items()}
    return Scores(f"{literature.label} outside your families", [literature.recipes[row] for row in rows], places)


def _began_as_bundled(bundle: Bundle) -> bool:
    weights = (bundle.base or bundle).weights
    return all(np.array_equal(weights.get(name, ()), values) for name, values in Bundle.load(BUNDLED).weights.items())


def _sample(recipes: Sequence[Recipe]) -> Sequence[Recipe]:
    return recipes[:: -(-len(recipes) // _SAMPLE_ROWS) or 1]


def _stand_ins() -> list[Recipe]:
    """For a machine with no public recipes: made-up targets, with the bundled model's route where it is fairly sure."""
    bundled = Bundle.load(BUNDLED)
    targets = made_up_targets(bundled.familiarity, _SAMPLE_ROWS, np.random.default_rng(_SEED))
    answers = zip(targets, Ranker(bundled).rank(targets, top=1), strict=True)
    return [Recipe(target, ordered(its[0].reagents)) for target, its in answers if its and its[0].probability > 0.3]
