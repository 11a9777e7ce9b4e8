"""The split that measures a model on recipes from outside the text-mined corpora."""

from collections.abc import Sequence

from precursa.corpus.curation import Corpus
from precursa.corpus.recipe import OUTSIDE, Recipe
from precursa.corpus.splits import Split, hold_out, linked_systems

_HELD_OUT_SHARE = 0.2  # of each source, for validation and again for test


def outside_split(corpus: Corpus) -> Split:
    """Holds out whole chemical systems with their papers. Rows of other sources that share either are left out."""
    root = linked_systems([recipe for recipe in corpus.recipes if recipe.source in OUTSIDE])
    validation: list[Recipe] = []
    test: list[Recipe] = []
    for source in OUTSIDE:
        rest = [recipe for recipe in corpus.recipes if recipe.source == source]
        rows = _HELD_OUT_SHARE * len(rest)
        for part in (test, validation):
            rest, held = hold_out(rest, lambda recipe: root(recipe.system), rows)
            part += held
    validation = _apart(validation, test)
    rule = "by chemical system and paper: a fifth of the outside recipes validate, and a fifth test"
    return Split(_apart(corpus.recipes, validation + test), validation, test, checksums=corpus.checksums, rule=rule)


def _apart(recipes: Sequence[Recipe], held: Sequence[Recipe]) -> list[Recipe]:
    systems, papers = {one.system for one in held}, {doi for one in held for doi in one.dois}
    return [one for one in recipes if one.system not in systems and papers.isdisjoint(one.dois)]
