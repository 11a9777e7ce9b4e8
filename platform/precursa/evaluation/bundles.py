"""Scoring a bundle that exists, with an account of how many of the rows it was trained on."""

from functools import partial
from itertools import islice

from precursa.corpus.load import load_corpus
from precursa.corpus.recipe import Recipe
from precursa.corpus.sources.benchmarks import BENCHMARKS
from precursa.corpus.sources.mined import KONONOVA, LEE
from precursa.corpus.sources.outside import CURATED, find_curated
from precursa.corpus.splits import Split
from precursa.corpus.vocabulary import PAPER_VOCABULARY_SIZE
from precursa.evaluation.baselines.commonest import Commonest
from precursa.evaluation.measures import Reference
from precursa.evaluation.runs import TOP, Run, score_run
from precursa.evaluation.score import Structures, rank_cases
from precursa.evaluation.systems import baseline_rank
from precursa.model.bundle import Bundle
from precursa.structures.encoders import check_weights

_PUBLIC_FILES = {"kononova": KONONOVA, "lee": LEE, "ceder": BENCHMARKS["ceder"][0], "retro": BENCHMARKS["retro"][0]}


def run_bundle(
    bundle: Bundle, split: Split, *, data: str = "", structures: Structures | None = None, device: str = "cpu"
) -> list[Run]:
    """Score the answers that users get on the test part, and the baseline from the bundle's own training recipes."""
    if structures and bundle.config.structure_encoder:
        check_weights(bundle.checksums, bundle.config.structure_encoder)
    size = bundle.config.vocabulary_size or PAPER_VOCABULARY_SIZE
    train = training_recipes(bundle)
    if train:
        reference = Reference.of(train, size)
    else:
        reference = Reference({reagent: place for place, reagent in enumerate(islice(bundle.vocabulary, size))})
    rank = partial(rank_cases, bundle, top=TOP, structures=structures, device=device)
    score = partial(score_run, split=split, reference=reference, data=data, structures=structures)
    model = score("model", rank, seed=bundle.config.seed, config=bundle.config)
    return [model, score("commonest", baseline_rank(Commonest(train)))] if train else [model]


def training_recipes(bundle: Bundle) -> list[Recipe]:
    """A bundle's own table; for one without, its public sources if they are all on this machine; else nothing."""
    if own := bundle.all_recipes():
        return [recipe for recipe in own if recipe.worked]
    sources = [name for name in bundle.checksums if name != bundle.config.structure_encoder]
    if sources and all(map(_is_at_hand, sources)):
        return load_corpus(sources).recipes
    return []


def _is_at_hand(source: str) -> bool:
    return bool(find_curated(source) if source in CURATED else source in _PUBLIC_FILES and _PUBLIC_FILES[source].find())
