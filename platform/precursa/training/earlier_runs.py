"""Hands a model's runs on to the model that is fine-tuned from it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from precursa.corpus.outcomes import judged_again
from precursa.corpus.recipe import Recipe
from precursa.corpus.splits import Split
from precursa.model.bundle import Bundle
from precursa.training.sharing import is_private


def with_earlier_runs(split: Split, start: Bundle) -> Split:
    """`split` with every run of the group that `start` holds. One that the new files list again is kept once."""
    earlier = [judged_again(run)[0] for run in start.all_recipes() if start.base or is_private(run.source)]
    given, validation = [*split.train, *split.test, *split.setbacks], split.validation
    if split.rule.startswith("validation from"):  # such a file's rows may never be stored, so the earlier run stays
        validation, _ = _paired_off(validation, earlier, _record)
    else:
        given += validation
    kept, sources = [], list(dict.fromkeys(run.source for run in earlier))
    for source in sorted(sources, key=lambda source: source not in split.checksums):
        is_unchanged = start.checksums.get(source) in split.checksums.values()
        left, given = _not_listed_again([run for run in earlier if run.source == source], given, is_unchanged)
        kept += left
    kept.sort(key=lambda run: sources.index(run.source))
    names = {run.source for run in kept}
    return replace(
        split,
        train=[*(run for run in kept if run.worked), *split.train],
        validation=validation,
        setbacks=[*(run for run in kept if not run.worked), *split.setbacks],
        checksums={name: digest for name, digest in start.checksums.items() if name in names} | split.checksums,
    )


def _not_listed_again(
    earlier: Sequence[Recipe], given: Sequence[Recipe], is_unchanged: bool
) -> tuple[list[Recipe], list[Recipe]]:
    """The `earlier` runs of one file that `given` lacks, and the given runs that are none of them."""
    left, new = _paired_off(earlier, given, _record)
    if is_unchanged:  # another release may read a cell of the same file differently
        return _paired_off(left, new, lambda run: (run.row, run.key))
    if len(left) <= len(earlier) / 2:  # the same log, perhaps grown or renamed
        return left, new
    # A like run in another log is a repeat of the experiment.
    return _paired_off(earlier, given, lambda run: (run.source, _record(run)))


def _paired_off(
    first: Sequence[Recipe], second: Sequence[Recipe], identity: Callable[[Recipe], Hashable]
) -> tuple[list[Recipe], list[Recipe]]:
    """What is left of each list once runs of equal `identity` have been taken out in pairs."""
    unpaired = defaultdict(list)
    for run in second:
        unpaired[identity(run)].append(run)
    left = []
    for run in first:
        if unpaired[identity(run)]:
            unpaired[identity(run)].pop()
        else:
            left.append(run)
    return left, [run for runs in unpaired.values() for run in runs]


def _record(run: Recipe) -> Hashable:
    """What was done and what came of it, wherever that was written down."""
    firing = run.temperature_c, run.calcination_c, run.sintering_c, run.time_h, run.atmosphere
    return run.key, firing, frozenset(run.excess), run.outcome, frozenset(run.found), run.doi, run.year
