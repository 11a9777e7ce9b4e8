"""Teaches a copy of a trained network a group's recipes. The base stays as it is: see `planning.group_model`.

A few hundred rows cover few elements. So the copy also learns the base's answers to made-up targets, with the group's
usual reagents put in, which keeps it sound for the elements that the group has not used.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from precursa.chemistry.formula import Formula
from precursa.corpus.recipe import Recipe, ordered
from precursa.errors import InputError
from precursa.features.familiarity import Familiarity
from precursa.features.families import Families
from precursa.model.arrays import Arrays
from precursa.model.bundle import INPUTS, Bundle
from precursa.model.calibration import Calibration
from precursa.model.config import Config
from precursa.model.inputs import Inputs
from precursa.planning.ranker import Ranker
from precursa.training import loop
from precursa.training.conditions import tune_conditions
from precursa.training.fit import calibration_of, labels_of, vocabulary_of, weights_of
from precursa.training.habits import Habits, recombined
from precursa.training.loop import TrainingArrays
from precursa.training.rehearsal import made_up_targets

_MADE_UP = 2000
_RECOMBINED = 2000  # tried; about two thirds give a recipe
_OWN_DRAWS = 0.45  # of the group's rows in an epoch, for each other row
_FEWEST_REPEATS = 3


@dataclass(frozen=True)
class Tuning:
    arrays: TrainingArrays
    inputs: Inputs
    start: Bundle
    train: Sequence[Recipe]
    validation: Sequence[Recipe]
    near: Sequence[Recipe]  # recombinations of `train`, each with the conditions of the row that it came from
    rehearsed: Sequence[Recipe]  # the first route that `start` gives to each made-up target
    families: Families


def fine_tune(start: Bundle, train: Sequence[Recipe], config: Config) -> Bundle:
    """Both steps, and the training between them, in this process."""
    tuning = prepare_tuning(start, train, [], config)
    return finish_tuning(tuning, loop.train(tuning.arrays, config))


def prepare_tuning(start: Bundle, train: Sequence[Recipe], validation: Sequence[Recipe], config: Config) -> Tuning:
    """`start` may itself be fine-tuned. Its group's network then goes on learning, over the same base."""
    design, random, base = INPUTS[config.design], np.random.default_rng(config.seed), start.base or start
    train = [recipe for recipe in train if recipe.worked]
    used = vocabulary_of(train, replace(config, vocabulary_size=None, screen_vocabulary=False))
    vocabulary = {
        each: max(start.vocabulary.get(each, 0), base.vocabulary.get(each, 0) + used.get(each, 0))
        for each in (*start.vocabulary, *used)
    }
    own, held = ([each for each in part if design.can_learn(each, vocabulary)] for part in (train, validation))
    if not own:
        raise InputError(f"none of the {len(train)} training recipes is feasible")
    families = Families.of(own)
    if start.families:  # an export has no recipes to hand on
        families = families.joined(start.families)
    habits, near = Habits(own, families.may_offer), list(recombined(own, _RECOMBINED, random))
    typical = [recipe for recipe in near if habits.is_typical(recipe)]
    teacher = Ranker(start)
    close = first_routes(teacher, [recipe.target for recipe in near if not habits.is_typical(recipe)])
    rehearsed = first_routes(teacher, made_up_targets(start.familiarity, _MADE_UP, random))
    others = [*typical, *map(habits.restyled, [*close, *rehearsed])]
    # A route by direct reaction may hold a reagent that the network cannot write.
    others = [recipe for recipe in others if design.can_learn(recipe, vocabulary)]

    inputs = design(config, vocabulary, start.scales, None)
    rows, weight = _rows(inputs, [*own, *others]), weights_of(own, config)
    # An epoch draws as many rows as there are, so the group's are repeated.
    repeats = max(_FEWEST_REPEATS, round(_OWN_DRAWS * len(others) / len(own)))
    index = np.concatenate([np.tile(np.arange(len(own)), repeats), np.arange(len(others)) + len(own)])
    rows["weight"] = np.concatenate([weight / weight.mean(), np.ones(len(others))], dtype=np.float32)
    rows = {name: values[index] for name, values in rows.items()}
    arrays = TrainingArrays(inputs.tables(), rows, _rows(inputs, held), _first_weights(start, inputs))
    return Tuning(arrays, inputs, start, train, validation, typical, rehearsed, families)


def finish_tuning(
    tuning: Tuning,
    weights: Arrays,
    *,
    checksums: Mapping[str, str] | None = None,
    calibration: Calibration | None = None,
) -> Bundle:
    """With no validation rows and no `calibration` from an earlier fit, the group's network takes the base's."""
    start, config, train = tuning.start, tuning.inputs.config, tuning.train
    base = start.base or start
    # The base's conditions are held for any route that the group could not make from its shelf.
    shelf = {each for recipe in train for each in recipe.precursors}
    apart = [recipe for recipe in tuning.rehearsed if not shelf.issuperset(recipe.precursors)]
    papers = np.maximum(start.familiarity.papers, base.familiarity.papers + Familiarity.of(train).papers)
    encoder = {name: digest for name, digest in base.checksums.items() if name == config.structure_encoder}
    bundle = Bundle(
        config=config,
        vocabulary=dict(tuning.inputs.vocabulary),
        weights=weights,
        scales=start.scales,
        calibration=Calibration(),
        familiarity=Familiarity(papers),
        conditions=tune_conditions(start.conditions, train, tuning.near, apart, config.seed),
        library=None,
        recipes=train,
        checksums={**(checksums or {}), **encoder},
    )
    if calibration is None and tuning.validation:
        # A few dozen rows cannot show that it deserves more trust than the base.
        fitted = calibration_of(bundle, tuning.validation, {})
        calibration = replace(fitted, ceiling=min(fitted.ceiling, base.calibration.ceiling))
    return replace(bundle, calibration=calibration or base.calibration, base=base, families=tuning.families)


def first_routes(teacher: Ranker, targets: Sequence[Formula]) -> list[Recipe]:
    answers = zip(targets, teacher.rank(targets, top=1), strict=True)
    return [Recipe(target, ordered(routes[0].reagents)) for target, routes in answers if routes]


def _rows(inputs: Inputs, recipes: Sequence[Recipe]) -> Arrays:
    rows = inputs.rows([recipe.target.anhydrous() for recipe in recipes])
    return rows | {"labels": labels_of(recipes, inputs.vocabulary)}


def _first_weights(start: Bundle, inputs: Inputs) -> Arrays:
    """Those of `start`, with zeros for each reagent that has only now been used often enough to be known by name."""
    known = replace(inputs, vocabulary=dict.fromkeys(inputs.vocabulary, 0) | start.vocabulary)
    before, after = (each.tables()["reagent_identity"] for each in (known, inputs))
    old = start.weights["identity.weight"]
    new = np.zeros((after.max() + 1, old.shape[1]), old.dtype)
    new[after[before > 0]] = old[before[before > 0]]
    # The paper's design has a layer for neighbours, which a group's network does without.
    kept = {name: values for name, values in start.weights.items() if not name.startswith("recipe.")}
    return kept | {"identity.weight": new}
