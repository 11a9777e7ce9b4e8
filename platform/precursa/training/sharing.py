"""What `precursa export` writes, and what it tells the user about it.

A network that was trained on a recipe can give it back, so deleting the recipes hides little. By default no such
network is exported: a new one is trained on made-up recipes that show only what `pooling` keeps.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from precursa.chemistry.reagents.catalogue import is_real
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.outcomes import judged_again
from precursa.corpus.recipe import OUTSIDE, TEXTBOOK, Recipe, is_curated
from precursa.errors import InputError
from precursa.features.families import HABIT_SYSTEMS
from precursa.model.bundle import BUNDLED, Bundle
from precursa.model.config import tuning_config
from precursa.planning.ranker import Ranker
from precursa.training.finetune import fine_tune
from precursa.training.pooling import TEMPERATURE_STEP_C, Pooled

_COMPARED_TARGETS = 1000
_NOTHING_PRIVATE = "It holds no recipes, and its networks learnt none from your files."


@dataclass(frozen=True)
class Export:
    bundle: Bundle
    notes: Sequence[str]  # for the user: what it holds and what was left out


def is_private(source: str) -> bool:
    """Whether `source` names a user's file, and not one that is published or comes with precursa."""
    return is_curated(source) and source not in (*OUTSIDE, TEXTBOOK, "starter")


def whole(bundle: Bundle) -> Export:
    count = sum(len(part.all_recipes()) for part in (bundle, bundle.base) if part)
    return Export(bundle, [f"It holds everything, with {count:,} recipes and runs."])


def as_trained(bundle: Bundle) -> Export:
    note = (
        "It holds no recipes, but is not private: it names your files, reagents and elements, counts their uses, "
        "and can give the set and temperature of a single row."
    )
    return Export(bundle.without_recipes(), [note, *_note_on_neighbours(bundle.base or bundle)])


def shareable(bundle: Bundle) -> Export:
    """A model that has the group's pooled habits, and nothing else from its files."""
    if bundle.families and bundle.families.is_pooled:
        return Export(bundle, ["It was an export already, and is unchanged."])
    start = bundle.base or bundle
    own = bundle.all_recipes() if bundle.base else []
    recipes_of_start = start.all_recipes()
    may_hide_private_rows = bool(_private_names(start)) and not recipes_of_start
    if not own and (bundle.base or may_hide_private_rows):
        raise InputError(
            "this model has no recipes, so what it learnt from private ones cannot be taken out: "
            "export the registered version, or add --as-trained to copy it as it is"
        )
    private = [recipe for recipe in recipes_of_start if is_private(recipe.source)]
    if private or may_hide_private_rows:
        base = Bundle.load(BUNDLED)
        notes = ["The bundled model takes the place of the network that was trained from nothing on your files."]
    else:
        base, notes = _without_file_names(start.without_recipes()), list(_note_on_neighbours(start))
    if not own and not private:
        return Export(base, [_NOTHING_PRIVATE, *notes])

    recipes = [recipe for recipe in (*private, *own) if judged_again(recipe)[0].worked]
    used = {reagent for recipe in recipes for reagent in recipe.precursors}
    public = {reagent for reagent in used if reagent in base.vocabulary or is_real(reagent, support=0)}
    pooled = Pooled.of(recipes, public)
    exported = _taught(base, pooled)
    notes += _notes_on_habits(exported, used - public)
    notes.append(
        f"For {_agreement(bundle, exported, recipes):.0%} of your targets, its first route is that of the model's "
        "networks. --as-trained keeps those, and is not private."
    )
    return Export(exported, notes)


def _taught(base: Bundle, pooled: Pooled) -> Bundle:
    """`base`, fine-tuned on made-up recipes. Every count in it is of those."""
    config = tuning_config(base.config)
    made_up = pooled.made_up_recipes(Ranker(base), np.random.default_rng(config.seed))
    if not made_up:
        return base
    tuned = fine_tune(base, made_up, config).without_recipes()
    return replace(tuned, families=pooled.families(tuned.vocabulary), familiarity=base.familiarity)


def _notes_on_habits(exported: Bundle, private_reagents: set[Reagent]) -> Iterator[str]:
    yield "It holds no recipe, target, file name or count of yours, and no network that was trained on them."
    if families := exported.families:
        elements = sorted({element for shares in families.largest_shares.values() for element in shares})
        yield f"It shows what at least {HABIT_SYSTEMS} of your chemical systems have in common:"
        yield f"  your usual reagents: {', '.join(sorted(map(str, families.habits))) or 'none'}"
        yield (
            f"  families of compounds: {len(families.members)}, each with its anions, its rough share of each class of "
            f"cation, and its usual dwell and temperature, to {TEMPERATURE_STEP_C} °C"
        )
        yield f"It also shows the elements that two or more have, with their rough shares: {', '.join(elements)}"
    else:
        yield f"It keeps no habits: no family of your compounds spans {HABIT_SYSTEMS} chemical systems."
    if private_reagents:
        yield f"Left out, as no public list has them: {', '.join(sorted(map(str, private_reagents)))}"


def _note_on_neighbours(bundle: Bundle) -> Iterator[str]:
    if bundle.library and not bundle.config.neighbour_dropout:
        yield "It was trained always to see its nearest recipes, so it ranks less well without them."


def _private_names(bundle: Bundle) -> set[str]:
    return {name for name in bundle.checksums if is_private(name) and name != bundle.config.structure_encoder}


def _without_file_names(bundle: Bundle) -> Bundle:
    """A validation file, or a prepared copy of public recipes, is named by its checksum and by the metrics."""
    names = _private_names(bundle)
    if not names:
        return bundle
    checksums = {name: digest for name, digest in bundle.checksums.items() if name not in names}
    return replace(bundle, checksums=checksums, metrics={})


def _agreement(bundle: Bundle, exported: Bundle, recipes: Sequence[Recipe]) -> float:
    """The share of the recipes' targets to which both models give the same first route."""
    targets = list(dict.fromkeys(recipe.target for recipe in recipes))
    targets = targets[:: 1 + len(targets) // _COMPARED_TARGETS]
    before, after = (Ranker(model).rank(targets, top=1) for model in (bundle, exported))
    same = 0
    for old, new in zip(before, after, strict=True):
        same += [set(route.reagents) for route in old] == [set(route.reagents) for route in new]
    return same / max(len(targets), 1)
