"""From recipes to a bundle: prepare the arrays, train, distil if asked, then calibrate on the validation rows."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from precursa.chemistry.reagents.catalogue import is_real, ordinary_reagents
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.cases import cases_of, families
from precursa.corpus.recipe import OUTSIDE, PUBLIC_SOURCES, TEXTBOOK, Recipe
from precursa.corpus.sources.outside import CURATED
from precursa.corpus.vocabulary import build_vocabulary
from precursa.errors import InputError
from precursa.features.familiarity import Familiarity
from precursa.features.magpie import fractions, magpie
from precursa.features.retrieval import RecipeLibrary, Vectors, cell_centroids
from precursa.model.arrays import Arrays
from precursa.model.bundle import INPUTS, Bundle
from precursa.model.calibration import Calibration
from precursa.model.config import Config
from precursa.model.inputs import Featurizer, Inputs, Scales, scale_of, stacked, standardised
from precursa.planning.ranker import Ranker
from precursa.procedure.check import can_be_offered
from precursa.training import loop
from precursa.training.conditions import fit_conditions
from precursa.training.distil import distilled
from precursa.training.loop import TrainingArrays
from precursa.training.phosphates import phosphate_examples
from precursa.training.reduced_oxides import reduced_oxide_examples

VectorsById = Mapping[str, NDArray[np.floating]]
_CALIBRATION_ROWS = 5000


@dataclass(frozen=True)
class Prepared:
    arrays: TrainingArrays
    inputs: Inputs
    train: Sequence[Recipe]
    validation: Sequence[Recipe]
    structures: VectorsById


def fit(
    train: Sequence[Recipe],
    validation: Sequence[Recipe],
    config: Config,
    *,
    device: str = "cpu",
    structures: VectorsById | None = None,
    held_out_ids: Collection[str] = (),
    checksums: Mapping[str, str] | None = None,
    conditions: bool = True,
) -> Bundle:
    """All three steps in this process."""
    prepared = prepare(train, validation, config, structures=structures, held_out_ids=held_out_ids)
    weights = loop.train(prepared.arrays, config, device=device)
    return finish(prepared, weights, checksums=checksums, conditions=conditions, device=device)


def prepare(
    train: Sequence[Recipe],
    validation: Sequence[Recipe],
    config: Config,
    *,
    featurize: Featurizer = magpie,
    structures: VectorsById | None = None,
    held_out_ids: Collection[str] = (),
) -> Prepared:
    """The vocabulary, scales and indices come from `train` alone.

    `structures` has the vector of each Materials Project id. Those of `validation` and `held_out_ids` stay out of the
    structure index.
    """
    train, validation = ([recipe for recipe in part if recipe.worked] for part in (train, validation))
    structures = structures if structures and config.structure_encoder else {}
    vocabulary = vocabulary_of(train, config)
    design = INPUTS[config.design]
    rows, held = ([each for each in part if design.can_learn(each, vocabulary)] for part in (train, validation))
    rows = [each for each in rows if not _is_never_offered(each)]
    if not rows:
        raise InputError(f"none of the {len(train)} training recipes is feasible with the vocabulary's reagents")
    vectors = [structures.get(recipe.mp_id or "") for recipe in rows]
    if config.structure_encoder and all(vector is None for vector in vectors):
        raise InputError("structure_encoder is set, but no training recipe has an mp_id with a known structure")
    structure, has_structure = stacked(vectors, len(next(iter(structures.values()), ())))

    targets = [recipe.target.anhydrous() for recipe in rows]
    features = featurize(fractions(targets))
    scales = Scales(scale_of(features), scale_of(structure[has_structure] if structures else structure))
    labels, weight, library = labels_of(rows, vocabulary), weights_of(rows, config), None
    if config.neighbours:
        hidden = {*held_out_ids, *(recipe.mp_id for recipe in validation)}
        indexed = np.flatnonzero(has_structure & [recipe.mp_id not in hidden for recipe in rows])
        composition = standardised(features, scales.composition)
        centroids = cell_centroids(composition, exact=design.exact_retrieval)
        library = RecipeLibrary(composition, centroids, structure[indexed], indexed, labels, weight)

    inputs = design(config, vocabulary, scales, library)
    own = inputs.rows(targets, vectors, featurize=lambda _: features, families=families(rows))
    own |= {"labels": labels, "weight": weight}
    own = _with_examples(own, rows, vocabulary, config)
    others = inputs.rows([r.target.anhydrous() for r in held], [structures.get(r.mp_id or "") for r in held])
    arrays = TrainingArrays(inputs.tables(), own, others | {"labels": labels_of(held, vocabulary)})
    return Prepared(arrays, inputs, train, validation, structures)


def _is_never_offered(recipe: Recipe) -> bool:
    """Of a curated set that the gate refuses, such as K + KO2 + Fe2O3, the network would offer the parts instead."""
    return recipe.source in CURATED and not can_be_offered(recipe.target.anhydrous(), recipe.precursors)


def _with_examples(own: Arrays, rows: Sequence[Recipe], vocabulary: Mapping[Reagent, int], config: Config) -> Arrays:
    """Adds the routes that are made by rule, each with the inputs of the row that it came from."""
    reduced = list(reduced_oxide_examples(rows, vocabulary)) if config.reduced_oxides else []
    phosphates = list(phosphate_examples(rows, vocabulary)) if config.ammonium_phosphate else []
    if not reduced and not phosphates:
        return own
    origins, added = zip(*reduced, *phosphates, strict=True)
    own = {name: values[[*range(len(rows)), *origins]] for name, values in own.items()}
    own["weight"][len(rows) :] *= [config.reduced_oxides] * len(reduced) + [config.ammonium_phosphate] * len(phosphates)
    own["weight"][[row for row, _ in phosphates]] *= 1 - config.ammonium_phosphate
    return own | {"labels": labels_of([*rows, *added], vocabulary)}


def finish(
    prepared: Prepared,
    weights: Arrays,
    *,
    checksums: Mapping[str, str] | None = None,
    conditions: bool = True,
    calibration: Calibration | None = None,
    device: str = "cpu",
) -> Bundle:
    """A fit on all rows has no validation rows left, so it takes the `calibration` of the held-out run."""
    inputs = prepared.inputs
    bundle = Bundle(
        config=inputs.config,
        vocabulary=dict(inputs.vocabulary),
        weights=weights,
        scales=inputs.scales,
        calibration=calibration or Calibration(),
        familiarity=Familiarity.of([recipe for recipe in prepared.train if recipe.source != TEXTBOOK]),
        conditions=fit_conditions(prepared.train, inputs.config.seed) if conditions else None,
        library=inputs.library,
        recipes=prepared.train,
        checksums=dict(checksums or {}),
    )
    if inputs.config.distilling_steps:
        targets = [recipe.target for recipe in prepared.train]
        bundle = distilled(bundle, targets, weights_of(prepared.train, inputs.config), device)
    if calibration or not prepared.validation:
        return bundle
    return replace(bundle, calibration=calibration_of(bundle, prepared.validation, prepared.structures, device))


def calibration_of(
    bundle: Bundle, validation: Sequence[Recipe], structures: VectorsById, device: str = "cpu"
) -> Calibration:
    """For a bundle that has none yet."""
    rows = validation[:: 1 + len(validation) // _CALIBRATION_ROWS]
    vectors = [structures.get(recipe.mp_id or "") for recipe in rows]
    ranked = Ranker(bundle, device).rank([recipe.target for recipe in rows], top=1, structures=vectors)
    top = np.array([sets[0].probability if sets else 0.0 for sets in ranked])
    right = [
        case.rank_in(each.reagents for each in sets) == 1 for case, sets in zip(cases_of(rows), ranked, strict=True)
    ]
    return Calibration.fit(top, np.array(right), weights_of(rows, bundle.config))


def vocabulary_of(recipes: Sequence[Recipe], config: Config) -> dict[Reagent, int]:
    """A user's reagents are never screened. Nor are a benchmark's, unless `screen_vocabulary` says otherwise."""
    own = {reagent for one in recipes if one.own for reagent in one.precursors}
    screened = config.screen_vocabulary or any(recipe.source in (*PUBLIC_SOURCES, *OUTSIDE) for recipe in recipes)
    counted = [each for each in build_vocabulary(recipes).items() if each[0] in own or not screened or is_real(*each)]
    vocabulary = dict(counted[: config.vocabulary_size])
    if not all(recipe.curated for recipe in recipes):  # beside a public corpus, a group's reagents are all too rare
        vocabulary |= {each: papers for each, papers in counted if each in own}
    if config.screen_vocabulary:
        vocabulary |= {reagent: 0 for reagent in ordinary_reagents() if reagent not in vocabulary}
    return vocabulary


def labels_of(recipes: Sequence[Recipe], vocabulary: Mapping[Reagent, int]) -> NDArray[np.int16]:
    tokens = {reagent: token for token, reagent in enumerate(vocabulary, start=1)}
    sets = [[tokens[reagent] for reagent in recipe.precursors if reagent in tokens] for recipe in recipes]
    width = max(map(len, sets), default=0)
    return np.array([each + [0] * (width - len(each)) for each in sets], np.int16).reshape(len(sets), width)


def weights_of(recipes: Sequence[Recipe], config: Config) -> Vectors:
    """A long series from one paper is one choice of precursors, and a recipe that many papers report is many.

    Rows that name no paper are grouped by target instead.
    """
    groups = [recipe.doi or recipe.target.key for recipe in recipes]
    sizes = Counter(groups)
    choices = [max(1, len(recipe.dois)) / sizes[group] for recipe, group in zip(recipes, groups, strict=True)]
    trust = [config.curated_weight if recipe.curated else 1 for recipe in recipes]
    return np.asarray(np.array(choices) ** config.paper_weighting * trust, np.float32)
