"""Named sources and users' files, curated, dated and merged into one corpus."""

import json
import logging
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from precursa.corpus.benchmarks import BENCHMARKS, benchmark_records
from precursa.corpus.curation import CURATION_VERSION, Corpus, Record, Report, Tally, curate, merge
from precursa.corpus.downloads import checksum
from precursa.corpus.mined import KONONOVA, LEE, kononova_records, lee_records
from precursa.corpus.recipe import PUBLIC_SOURCES, Recipe
from precursa.corpus.recipe_files import STARTER, recipe_records
from precursa.corpus.store import is_prepared, read_recipes, write_recipes
from precursa.corpus.years import STATED, Dated, known_years
from precursa.errors import InputError
from precursa.home import home, staged

UNDATED = "undated"
_PROBLEMS_LOGGED = 20

logger = logging.getLogger(__name__)


def default_sources() -> list[str]:
    """Kononova, and Lee once it is on this machine."""
    return ["kononova", "lee"] if LEE.find() else ["kononova"]


def load_corpus(sources: Sequence[str] = ()) -> Corpus:
    """A source is one of PUBLIC_SOURCES, "starter" or a path. Only a public file that is missing is downloaded."""
    recipes: list[Recipe] = []
    checksums, tallies = {}, []
    # Users' files first, so that a misspelt name is refused before a large source is read.
    for source in sorted(dict.fromkeys(sources or default_sources()), key=lambda source: source in PUBLIC_SOURCES):
        kept, tally, digest = _public(source) if source in PUBLIC_SOURCES else _own(source)
        recipes += kept
        tallies.append(tally)
        checksums[source if tally.source in checksums else tally.source] = digest
    years = _years(recipes)
    merged = merge(recipes, {doi: dated.year for doi, dated in years.items()})
    origins = Counter(
        years[recipe.doi].origin if recipe.doi in years else STATED if recipe.year else UNDATED for recipe in merged
    )
    return Corpus(merged, checksums, Report(tallies, len(recipes) - len(merged), dict(origins.most_common())))


def _years(recipes: Sequence[Recipe]) -> dict[str, Dated]:
    """One year for each paper, so that none can fall on both sides of a split."""
    stated: dict[str, int] = {}
    for recipe in recipes:
        if recipe.doi and recipe.year:
            stated[recipe.doi] = min(recipe.year, stated.get(recipe.doi, recipe.year))
    unstated = {recipe.doi for recipe in recipes if recipe.doi} - stated.keys()
    return (known_years(unstated) if unstated else {}) | {doi: Dated(year, STATED) for doi, year in stated.items()}


def _own(source: str) -> tuple[list[Recipe], Tally, str]:
    path = STARTER if source == "starter" else Path(source).expanduser()
    if not path.is_file():
        raise InputError(f"{source} is neither a file nor one of {', '.join(PUBLIC_SOURCES)} and starter")
    # A file that happens to be named `lee` is still the group's own.
    name = source if source == "starter" or path.name in PUBLIC_SOURCES else path.name
    if is_prepared(path):
        records: Iterator[Record] = (Record(row, [each]) for row, each in enumerate(read_recipes(path), start=1))
    else:
        records = recipe_records(path, name)
    recipes, tally = curate(records, name)
    if not recipes:
        raise InputError(f"{source} has no usable recipe" + "".join(f"; {first}" for first in tally.problems[:1]))
    for problem in tally.problems[:_PROBLEMS_LOGGED]:
        logger.warning("%s %s", name, problem)
    if len(tally.problems) > _PROBLEMS_LOGGED:
        logger.warning("%s: and %d more; `precursa prepare` lists them", name, len(tally.problems) - _PROBLEMS_LOGGED)
    return recipes, tally, checksum(path)


def _public(source: str) -> tuple[list[Recipe], Tally, str]:
    """Curated once for each release of the file and of the rules. Years are applied later, so they need no key."""
    file = {"kononova": KONONOVA, "lee": LEE}.get(source) or BENCHMARKS[source][0]
    key = f"{source}-{file.checksum.partition(':')[2][:16]}-{version('precursa')}-{CURATION_VERSION}"
    folder = home() / "corpus" / "curated" / key
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write in {home()} ({error.strerror}): point PRECURSA_HOME at a folder") from error
    with FileLock(folder.parent / f"{key}.lock"):
        try:
            tally = Tally(**json.loads((folder / "tally.json").read_bytes()))
            return read_recipes(folder / "recipes.parquet"), tally, file.checksum
        except (OSError, ValueError, TypeError):  # not there yet, or damaged
            shutil.rmtree(folder, ignore_errors=True)
        read = {"kononova": kononova_records, "lee": lee_records}.get(source)
        recipes, tally = curate(read(file.fetch()) if read else benchmark_records(source), source)
        with staged(folder) as partial:
            write_recipes(recipes, partial / "recipes.parquet")
            (partial / "tally.json").write_text(json.dumps(asdict(tally)))
    return recipes, tally, file.checksum
