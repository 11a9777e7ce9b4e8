"""The curation report that `precursa prepare` prints."""

from collections import Counter
from collections.abc import Iterator

from precursa.corpus.curation import Corpus, Tally
from precursa.corpus.splits import split_corpus
from precursa.corpus.vocabulary import PAPER_VOCABULARY_SIZE, build_vocabulary, coverage
from precursa.errors import InputError


def curation_report(corpus: Corpus) -> str:
    sections = [*map(_source, corpus.report.tallies), _totals(corpus), _years(corpus), _parts(corpus)]
    return "\n\n".join("\n".join(section) for section in sections)


def _count(number: int, what: str) -> str:
    return f"{number:>9,}  {what}"


def _source(tally: Tally) -> Iterator[str]:
    yield f"Source {tally.source}"
    yield _count(tally.records, "records read")
    yield _count(tally.entries, "entries once series are expanded")
    yield from (_count(number, f"dropped: {reason}") for reason, number in tally.dropped.items())
    yield _count(tally.kept, "kept")
    yield from (f"  {problem}" for problem in tally.problems)


def _totals(corpus: Corpus) -> Iterator[str]:
    recipes = corpus.recipes
    yield "Corpus"
    yield _count(corpus.report.merged, "merged into the same recipe from another paper or source")
    yield _count(len(recipes), "recipes")
    setbacks = Counter(recipe.outcome for recipe in recipes if not recipe.worked)
    yield from (_count(number, f"of them {outcome}: kept, but not learnt") for outcome, number in setbacks.items())
    yield _count(len({recipe.target.key for recipe in recipes}), "targets")
    yield _count(len({doi for recipe in recipes for doi in recipe.dois}), "papers")
    yield _count(sum(bool(recipe.target.unknown) for recipe in recipes), "recipes whose target has an unknown amount")
    yield _count(sum(recipe.temperature_c is not None for recipe in recipes), "recipes with a temperature")
    yield _count(sum(bool(recipe.impurities) for recipe in recipes), "recipes with a reported impurity")


def _years(corpus: Corpus) -> Iterator[str]:
    yield "Years"
    yield from (_count(number, origin) for origin, number in corpus.report.year_origins.items())
    counts = sorted(Counter(recipe.year for recipe in corpus.recipes if recipe.year).items())
    for start in range(0, len(counts), 6):
        yield "".join(f"   {year}:{number:>6,}" for year, number in counts[start : start + 6])


def _parts(corpus: Corpus) -> Iterator[str]:
    try:
        split = split_corpus(corpus)
    except InputError as error:
        yield f"No split: {error}"
        return
    parts = {"train": split.train, "validation": split.validation, "test": split.test}
    yield f"Split {split.rule}"
    yield from (_count(len(part), name) for name, part in parts.items())
    if split.undated:
        yield _count(len(split.undated), "undated, which `train` adds to the training part")
    yield ""
    yield "Vocabulary coverage, by token / by whole recipe (vocabulary from the training part)"
    yield f"{'reagents':>9}" + "".join(f"{name:>18}" for name in parts)
    whole = build_vocabulary(split.train)
    for size in sorted({min(PAPER_VOCABULARY_SIZE, len(whole)), len(whole)}):
        vocabulary = build_vocabulary(split.train, size)
        shares = (coverage(vocabulary, part) for part in parts.values())
        yield f"{size:>9,}" + "".join(f"{f'{share.tokens:.1%} / {share.recipes:.1%}':>18}" for share in shares)
