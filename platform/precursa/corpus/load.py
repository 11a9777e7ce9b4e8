"""Named sources and users' files, curated, dated and merged into one corpus."""

import hashlib
import json
import logging
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from precursa.corpus.curation import Corpus, Record, Report, Tally, curate, merge
from precursa.corpus.outcomes import judged_again
from precursa.corpus.recipe import PUBLIC_SOURCES, Recipe
from precursa.corpus.recipe_files import STARTER, recipe_records
from precursa.corpus.sources.benchmarks import BENCHMARKS, benchmark_records
from precursa.corpus.sources.mined import KONONOVA, LEE, kononova_records, lee_records
from precursa.corpus.sources.outside import CURATED, curated_file, curated_records
from precursa.corpus.splits import Split, split_corpus, unsplit
from precursa.corpus.store import is_prepared, read_recipes, write_recipes
from precursa.corpus.years import PATTERN, STATED, Dated, known_years
from precursa.downloads import checksum
from precursa.errors import InputError, failing_as
from precursa.home import expanded, home, lock_file, staged

UNDATED = "undated"
_PACKAGE = Path(__file__).parents[1]
_CURATING_PARTS = ("chemistry", "tables", "corpus")
_MINED = {"kononova": (KONONOVA, kononova_records), "lee": (LEE, lee_records)}
_PROBLEMS_LOGGED = 20

logger = logging.getLogger(__name__)


class _Curated(NamedTuple):
    recipes: list[Recipe]
    tally: Tally
    checksum: str


def default_sources() -> list[str]:
    """Kononova, and Lee once it is on this machine."""
    return ["kononova", "lee"] if LEE.find() else ["kononova"]


def load_corpus(sources: Sequence[str] = ()) -> Corpus:
    """A source is one of PUBLIC_SOURCES or CURATED, "starter" or a path. Only a missing public file is downloaded."""
    recipes: list[Recipe] = []
    checksums, tallies = {}, []
    # Users' files first, so that a misspelt name is refused before a large source is read.
    for source in sorted(dict.fromkeys(sources or default_sources()), key=lambda source: source in PUBLIC_SOURCES):
        kept, tally, digest = _named(source) if source in PUBLIC_SOURCES else _from_file(source)
        if not kept:
            raise InputError(f"{source} has no usable recipe" + "".join(f"; {first}" for first in tally.problems[:1]))
        recipes += kept
        tallies.append(tally)
        checksums[source if tally.source in checksums else tally.source] = digest
    years = _years(recipes)
    merged = merge(recipes, {doi: dated.year for doi, dated in years.items()})
    origins = Counter(
        years[recipe.doi].origin if recipe.doi in years else STATED if recipe.year else UNDATED for recipe in merged
    )
    papers = {recipe.doi for recipe in recipes if recipe.doi}
    unsure = frozenset(doi for doi in papers if doi not in years or years[doi].origin == PATTERN)
    return Corpus(merged, checksums, Report(tallies, len(recipes) - len(merged), dict(origins.most_common()), unsure))


def load_split(sources: Sequence[str], validation: Path | None = None) -> Split:
    return split_with(load_and_warn(sources), validation)


def split_with(corpus: Corpus, validation: Path | None) -> Split:
    """With a validation file, the corpus is all for training and there is no test part."""
    if validation is None:
        return split_corpus(corpus)
    whole, given = unsplit(corpus), unsplit(load_and_warn([str(validation)]))
    keys, papers = {recipe.key for recipe in whole.train}, {recipe.doi for recipe in whole.train} - {None}
    unseen = [recipe for recipe in given.train if recipe.key not in keys and recipe.doi not in papers]
    if not unseen:
        raise InputError(f"every recipe in {validation}, or its paper, is also in the training recipes")
    rule = f"validation from {validation.name}"
    if seen := len(given.train) - len(unseen):
        rule += f", less {seen} rows whose recipe or paper is in training"
    checksums = corpus.checksums | {f"validation {name}": digest for name, digest in given.checksums.items()}
    return replace(whole, validation=unseen, checksums=checksums, rule=rule)


def load_and_warn(sources: Sequence[str]) -> Corpus:
    corpus = load_corpus(sources)
    for tally in corpus.report.tallies:
        for problem in tally.problems[:_PROBLEMS_LOGGED]:
            logger.warning("%s %s", tally.source, problem)
        if (more := len(tally.problems) - _PROBLEMS_LOGGED) > 0:
            logger.warning("%s: and %d more; `precursa prepare` lists them", tally.source, more)
    return corpus


def _years(recipes: Sequence[Recipe]) -> dict[str, Dated]:
    """One year for each paper, so that none can fall on both sides of a split."""
    stated: dict[str, int] = {}
    for recipe in recipes:
        if recipe.doi and recipe.year:
            stated[recipe.doi] = min(recipe.year, stated.get(recipe.doi, recipe.year))
    unstated = {recipe.doi for recipe in recipes if recipe.doi} - stated.keys()
    return (known_years(unstated) if unstated else {}) | {doi: Dated(year, STATED) for doi, year in stated.items()}


def _named(source: str) -> _Curated:
    if source not in _MINED:
        return _cached(source, BENCHMARKS[source][0].checksum, lambda: benchmark_records(source))
    file, read = _MINED[source]
    return _cached(source, file.checksum, lambda: read(file.fetch()))


def _from_file(source: str) -> _Curated:
    if source in CURATED:
        kept, tally = curate(curated_records(source), source)
        return _Curated(kept, replace(tally, problems=[]), checksum(curated_file(source)))
    path = STARTER if source == "starter" else expanded(source)
    with failing_as(f"cannot open {source}"):
        digest = checksum(path) if path.is_file() else None
    if digest is None:
        raise InputError(f"{source} is neither a file nor one of {', '.join([*PUBLIC_SOURCES, *CURATED])} and starter")
    # Another release of a text-mined corpus is known by its ending, as no table ends so.
    if mined := {(".json", ".xz"): "kononova", (".json", ".gz"): "lee"}.get((Path(path.stem).suffix, path.suffix)):
        return _cached(mined, digest, lambda: _MINED[mined][1](path))
    # A table that happens to be named `lee` is still the group's own.
    name = source if source == "starter" or path.name in (*PUBLIC_SOURCES, *CURATED) else path.name
    records = _prepared_records(path) if is_prepared(path) else recipe_records(path, name)
    return _Curated(*curate(records, name), digest)


def _prepared_records(path: Path) -> Iterator[Record]:
    for row, stored in enumerate(read_recipes(path), start=1):
        run, doubt = judged_again(stored)
        yield Record(row, [run], (f"kept but not learnt or followed, as {doubt}",) if doubt else ())


def _cached(source: str, digest: str, records: Callable[[], Iterator[Record]]) -> _Curated:
    """Curated once for each release of the file and of the rules. Years are applied later, so they need no key."""
    key = f"{source}-{digest.partition(':')[2][:16]}-{_curation_version()}"
    folder = home() / "corpus" / "curated" / key
    with FileLock(lock_file(f"corpus/curated/{key}.lock")):
        try:
            tally = Tally(**json.loads((folder / "tally.json").read_bytes()))
            return _Curated(read_recipes(folder / "recipes.parquet"), tally, digest)
        except (OSError, ValueError, TypeError):  # not there yet, or damaged
            shutil.rmtree(folder, ignore_errors=True)
        recipes, tally = curate(records(), source)
        with staged(folder) as partial:
            write_recipes(recipes, partial / "recipes.parquet")
            (partial / "tally.json").write_text(json.dumps(asdict(tally)))
    return _Curated(recipes, tally, digest)


def _curation_version() -> str:
    """A digest of the code that reads and judges recipes, so that a cache cannot outlive a change to it."""
    modules = sorted(module for part in _CURATING_PARTS for module in (_PACKAGE / part).rglob("*.py"))
    return hashlib.sha256(b"".join(module.read_bytes() for module in modules)).hexdigest()[:16]
