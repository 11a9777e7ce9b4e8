"""Training, validation and test parts that share no paper and no recipe."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from precursa.corpus.curation import Corpus
from precursa.corpus.recipe import Recipe
from precursa.errors import InputError

_HELD_OUT_SHARE = 0.1  # of a group's own rows, for validation and again for test
_MIN_TRAINING_SHARE = 0.6
_MIN_PAPERS = 10
_SEED = 0


class TooFewRecipes(InputError):
    """Nothing can be held out."""


@dataclass(frozen=True, slots=True)
class Split:
    train: list[Recipe]
    validation: list[Recipe]
    test: list[Recipe]
    undated: list[Recipe] = field(default_factory=list)  # public rows with no year; no evaluation trains on them
    checksums: dict[str, str] = field(default_factory=dict)  # by source
    rule: str = ""  # how the parts were chosen, in words
    unreadable: int = 0  # test rows of a benchmark that could not be read; they score as misses
    any_set: bool = False  # test recipes with the same `target.text` are one row, and any of their sets is a hit
    setbacks: list[Recipe] = field(default_factory=list)  # a group's runs that did not work: kept, but never learnt


def split_corpus(corpus: Corpus) -> Split:
    """By year where the years allow it, else by paper, else by chemical system.

    All runs of one recipe go where the earliest does, and a mined report of it goes with them.
    """
    whole = unsplit(corpus)
    runs: defaultdict[tuple[str, str], list[Recipe]] = defaultdict(list)
    for recipe in whole.train:
        runs[recipe.key].append(recipe)
    distinct = replace(corpus, recipes=[_leader(same) for same in runs.values()])
    split = _public_by_year(distinct) or _own_by_year(distinct) or _by_paper(distinct) or _by_system(distinct)
    assert_no_leakage(split)
    train, validation, test = (
        [run for recipe in part for run in runs[recipe.key]] for part in (split.train, split.validation, split.test)
    )
    return replace(split, train=train, validation=validation, test=test, setbacks=whole.setbacks)


def unsplit(corpus: Corpus) -> Split:
    """Every recipe that worked, for training."""
    worked = [recipe for recipe in corpus.recipes if recipe.worked]
    if not worked:
        raise InputError(f"none of the {len(corpus.recipes)} runs in {', '.join(corpus.checksums)} gave a pure product")
    setbacks = [recipe for recipe in corpus.recipes if not recipe.worked]
    return Split(worked, [], [], checksums=corpus.checksums, rule="with nothing held out", setbacks=setbacks)


def with_undated(split: Split) -> Split:
    """For a model that will be used. A score by year leaves the undated rows out, as some are later than its test."""
    note = f"; {len(split.undated):,} undated recipes train" if split.undated else ""
    return replace(split, train=[*split.train, *split.undated], undated=[], rule=split.rule + note)


def assert_no_leakage(split: Split) -> None:
    parts = {"train": split.train, "validation": split.validation, "test": split.test, "undated": split.undated}
    marks = {
        name: {recipe.key for recipe in part} | {recipe.doi for recipe in part if recipe.doi}
        for name, part in parts.items()
    }
    for first, second in combinations(marks, 2):
        if shared := marks[first] & marks[second]:
            raise AssertionError(f"{first} and {second} share {len(shared)} papers or recipes, such as {shared.pop()}")


def _leader(runs: Sequence[Recipe]) -> Recipe:
    """The one row that stands for the runs of a recipe while the parts are chosen."""
    first, *others = sorted(runs, key=lambda run: (not run.curated, run.year or 9999, run.doi or ""))
    return first if first.doi or not others else replace(first, doi=next((run.doi for run in others if run.doi), None))


def _public_by_year(corpus: Corpus) -> Split | None:
    """A group adds its recipes to the public ones to have them learnt, so they train whatever their year."""
    own = [recipe for recipe in corpus.recipes if recipe.curated]
    if len(own) == len(corpus.recipes):
        return None
    own_papers = {recipe.doi for recipe in own if recipe.doi}
    last_training, last_validation = (2019, 2020) if any(r.source == "lee" for r in corpus.recipes) else (2014, 2016)

    def year(recipe: Recipe) -> int | None:
        return 0 if recipe.curated or recipe.doi in own_papers else recipe.year

    note = f"; all {len(own)} of your own recipes train" if own else ""
    split = _by_year(corpus, year, last_training, last_validation, note)
    return split if split.train and split.validation and split.test else None


def _own_by_year(corpus: Corpus) -> Split | None:
    """The latest years test and those before them validate. Undated rows train."""
    rows_in = Counter(recipe.year for recipe in corpus.recipes if recipe.year)
    total = len(corpus.recipes)
    if rows_in.total() < total / 2:
        return None
    before_test = _years_before(rows_in, _HELD_OUT_SHARE * total)
    before_validation = _years_before(before_test, _HELD_OUT_SHARE * total)
    if not before_validation:
        return None
    split = _by_year(corpus, lambda recipe: recipe.year or 0, max(before_validation), max(before_test))
    return split if len(split.train) >= _MIN_TRAINING_SHARE * total else None


def _years_before(rows_in: Mapping[int, int], rows: float) -> dict[int, int]:
    """What is left once the latest years have given at least `rows` rows."""
    left = dict(sorted(rows_in.items()))
    while left and rows > 0:
        rows -= left.popitem()[1]
    return left


def _by_year(
    corpus: Corpus, year: Callable[[Recipe], int | None], last_training: int, last_validation: int, note: str = ""
) -> Split:
    parts: list[list[Recipe]] = [[], [], [], []]
    for recipe in corpus.recipes:
        its = year(recipe)
        parts[3 if its is None else (its > last_training) + (its > last_validation)].append(recipe)
    rule = f"by year: train to {last_training}, validate to {last_validation}, test from {last_validation + 1}{note}"
    return Split(parts[0], parts[1], parts[2], parts[3], corpus.checksums, rule)


def _by_paper(corpus: Corpus) -> Split | None:
    papers = [recipe.doi for recipe in corpus.recipes if recipe.doi]
    if len(papers) < len(corpus.recipes) / 2 or len(set(papers)) < _MIN_PAPERS:
        return None
    return _by_group(corpus, lambda recipe: recipe.doi or recipe.system, "by paper")


def _by_system(corpus: Corpus) -> Split:
    root = linked_systems(corpus.recipes)
    return _by_group(corpus, lambda recipe: root(recipe.system), "by chemical system")


def linked_systems(recipes: Sequence[Recipe]) -> Callable[[str], str]:
    """One name for all the systems that a paper spans, so that no paper is in two parts of a split by system."""
    leader: dict[str, str] = {}

    def root(name: str) -> str:
        while (above := leader.get(name, name)) != name:
            leader[name] = name = leader.get(above, above)
        return name

    for recipe in recipes:
        if recipe.doi:
            first, second = sorted((root(recipe.doi), root(recipe.system)))
            leader[second] = first
    return root


def _by_group(corpus: Corpus, group: Callable[[Recipe], str], rule: str) -> Split:
    rows = _HELD_OUT_SHARE * len(corpus.recipes)
    rest, test = hold_out(corpus.recipes, group, rows)
    train, validation = hold_out(rest, group, rows)
    if not validation:
        raise TooFewRecipes(
            f"{len(corpus.recipes)} recipes are too few, or too alike, to hold some out {rule}: "
            "add `--recipes kononova` or `--recipes starter`, or give a --validation file"
        )
    return Split(train, validation, test, checksums=corpus.checksums, rule=rule)


def hold_out(
    recipes: Sequence[Recipe], group: Callable[[Recipe], str], rows: float
) -> tuple[list[Recipe], list[Recipe]]:
    """Hold whole groups, about `rows` rows. A hash orders them, so the order of a file's rows does not matter."""
    names = [group(recipe) for recipe in recipes]
    sizes = Counter(names)
    held: set[str] = set()
    count = 0
    for name in sorted(sizes, key=lambda name: hashlib.sha256(f"{_SEED} {name}".encode()).digest()):
        if count >= rows:
            break
        if count + sizes[name] <= max(2 * rows, 1) and count + sizes[name] < len(recipes):
            held.add(name)
            count += sizes[name]
    parts: defaultdict[bool, list[Recipe]] = defaultdict(list)
    for name, recipe in zip(names, recipes, strict=True):
        parts[name in held].append(recipe)
    return parts[False], parts[True]
