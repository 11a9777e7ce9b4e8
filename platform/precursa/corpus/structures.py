"""The crystal structures of a corpus's targets. Text-mined ids are noisy, so each is checked against its record."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from precursa.corpus.recipe import Recipe
from precursa.corpus.splits import Split
from precursa.errors import InputError
from precursa.structures.crystal import Crystal, matches, parse_cif
from precursa.structures.materials_project import fetch_cifs

logger = logging.getLogger(__name__)

_PARTS = ("train", "validation", "test", "undated")


def check_split(split: Split) -> tuple[Split, dict[str, Crystal]]:
    """The split with the id taken off each recipe that has no fitting structure, and the structures of the rest."""
    crystals = _crystals_of([recipe for part in _PARTS for recipe in getattr(split, part)])
    train, validation, test, undated = (_with_fitting_ids(getattr(split, part), crystals) for part in _PARTS)
    return replace(split, train=train, validation=validation, test=test, undated=undated), crystals


def _crystals_of(recipes: Sequence[Recipe]) -> dict[str, Crystal]:
    """By id, the structures that can be had and that fit the target of at least one recipe."""
    crystals = {}
    for mp_id, text in fetch_cifs(sorted({recipe.mp_id for recipe in recipes if recipe.mp_id})).items():
        try:
            crystals[mp_id] = parse_cif(text)
        except InputError as error:
            logger.warning("The structure %s is left out: %s", mp_id, error)
    fitting = {recipe.mp_id for recipe in _with_fitting_ids(recipes, crystals)}
    return {mp_id: crystal for mp_id, crystal in crystals.items() if mp_id in fitting}


def _with_fitting_ids(recipes: Iterable[Recipe], crystals: Mapping[str, Crystal]) -> list[Recipe]:
    def fits(recipe: Recipe) -> bool:
        return not recipe.mp_id or (recipe.mp_id in crystals and matches(recipe.target, crystals[recipe.mp_id]))

    return [recipe if fits(recipe) else replace(recipe, mp_id=None) for recipe in recipes]
