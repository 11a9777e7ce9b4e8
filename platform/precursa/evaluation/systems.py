"""Training and scoring each system of the paper's comparison. Needs neither Ray nor MLflow."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from precursa.corpus.splits import Split
from precursa.corpus.vocabulary import PAPER_VOCABULARY_SIZE
from precursa.errors import InputError
from precursa.evaluation.baselines.commonest import Commonest
from precursa.evaluation.baselines.nearest import Nearest
from precursa.evaluation.baselines.retrieval_retro import RetrievalRetro
from precursa.evaluation.measures import Reference
from precursa.evaluation.runs import TOP, Rank, Run, score_run
from precursa.evaluation.score import Structures, rank_cases
from precursa.model.config import PRESETS, Config
from precursa.training.fit import fit

BASELINES = ("commonest", "knn", "retrieval-retro")
TRANSFORMERS = ("seq2seq", "no-retrieval", "composition-only", "structure-only", "full", "default", "default-structure")
SYSTEMS = (*BASELINES, *TRANSFORMERS)
UNSEEDED = frozenset({"commonest", "knn"})
NEED_STRUCTURES = frozenset({"no-retrieval", "structure-only", "full", "default-structure"})


def run_system(
    system: str,
    split: Split,
    *,
    base: Config = PRESETS["paper"],
    structures: Structures | None = None,
    seed: int = 0,
    device: str = "cpu",
    data: str = "",
    config: Config | None = None,
) -> Run:
    """Train one of SYSTEMS, or any `config` under that name, on the training part and score it on the test part.

    The paper's Transformers are variants of `base`, which also gives every system its K. Pass `structures`
    to all systems, so that all can be compared on the rows that have one.
    """
    size = base.vocabulary_size or PAPER_VOCABULARY_SIZE
    score = partial(score_run, system, split=split, reference=Reference.of(split.train, size), data=data, seed=seed)
    if config or system not in BASELINES:
        config = replace(config or system_config(system, base), seed=seed)
        return score(_trained_rank(system, config, split, structures, device), config=config, structures=structures)
    model: Commonest | Nearest | RetrievalRetro
    if system == "retrieval-retro":
        model = RetrievalRetro(split.train, split.validation, vocabulary_size=size, seed=seed, device=device)
    else:
        model = Commonest(split.train) if system == "commonest" else Nearest(split.train)
    return score(baseline_rank(model), structures=structures)


def _trained_rank(name: str, config: Config, split: Split, structures: Structures | None, device: str) -> Rank:
    if config.structure_encoder and not structures:
        raise InputError(f"{name} needs crystal structures, and no recipe has one")
    train = partial(fit, structures=structures, held_out_ids=held_out_ids(split), conditions=False)
    bundle = train(split.train, split.validation, config, device=device)
    return partial(
        rank_cases, bundle, top=TOP, structures=structures, device=device, feasible_only=filters_sets(config)
    )


def system_config(system: str, base: Config) -> Config:
    choose_systems([system], with_structures=True)
    encoder = base.structure_encoder or "sevennet-0"
    if system.startswith("default"):
        base = PRESETS["default"]
    return replace(
        base,
        structure_encoder=encoder if system in NEED_STRUCTURES else None,
        composition=system != "structure-only",
        neighbours=0 if system in ("seq2seq", "no-retrieval") else base.neighbours,
    )


def choose_systems(names: Sequence[str], *, with_structures: bool) -> list[str]:
    """`names` in the order of SYSTEMS, where "all" is every system that can be trained."""
    if unknown := [name for name in names if name not in (*SYSTEMS, "all")]:
        raise InputError(f"there is no system {unknown[0]!r}; choose from all, {', '.join(SYSTEMS)}")
    possible = [system for system in SYSTEMS if with_structures or system not in NEED_STRUCTURES]
    if impossible := [name for name in names if name not in (*possible, "all")]:
        raise InputError(f"{impossible[0]} needs crystal structures: add --set structure_encoder=sevennet-0")
    return [system for system in possible if system in names or "all" in names]


def filters_sets(config: Config) -> bool:
    """The paper scores whatever its search returns, so experiments on its design do too."""
    return config.design != "paper"


def held_out_ids(split: Split) -> frozenset[str]:
    """The structures that the paper keeps out of its structure index."""
    return frozenset(recipe.mp_id for recipe in (*split.validation, *split.test) if recipe.mp_id)


def baseline_rank(model: Commonest | Nearest | RetrievalRetro) -> Rank:
    return lambda cases: model.rank([case.target for case in cases], top=TOP)
