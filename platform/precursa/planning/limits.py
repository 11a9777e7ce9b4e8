"""From the options as a user spells them to the limits of the search."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from precursa.chemistry.elements import GAS_FORMING, INDEX
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.chemistry.reagents.labels import is_name
from precursa.chemistry.reagents.names import element_named
from precursa.errors import InputError, naming
from precursa.model.search import MAX_REAGENTS
from precursa.planning.exclusions import KINDS, kind_named
from precursa.planning.options import Options
from precursa.procedure.choose.hydrates import undryable
from precursa.procedure.profile.target import target_profile

MAX_NAMED = 10_000  # reagents in the stock, among the exclusions, or among the failed sets
MAX_FAILED_ALIKE = 200  # failed sets of the same elements, each of which widens the search for such a target
_PURE_ELEMENT = re.compile(r"^elemental\s+|\s+metal$", re.IGNORECASE)

Sets = frozenset[frozenset[Reagent]]


@dataclass(frozen=True)
class Limits:
    """What the user allows. A required reagent counts as stocked."""

    stock: frozenset[Reagent] | None = None
    exclude: frozenset[Reagent] = frozenset()
    exclude_elements: frozenset[str] = frozenset()
    exclude_kinds: frozenset[str] = frozenset()  # keys of `KINDS`
    require: frozenset[Reagent] = frozenset()
    failed: Sets = frozenset()
    wet: frozenset[Reagent] = frozenset()  # at hand only as a hydrate that cannot be dried

    def permits(self, reagent: Reagent) -> bool:
        return self.stocks(reagent) and not self.excludes(reagent)

    def stocks(self, reagent: Reagent) -> bool:
        return self.stock is None or reagent in self.stock or reagent in self.require

    def excludes(self, reagent: Reagent) -> bool:
        return (
            reagent in self.exclude
            or not self.exclude_elements.isdisjoint(reagent.amounts)
            or (bool(self.exclude_kinds) and any(KINDS[kind](reagent) for kind in self.exclude_kinds))
        )

    def failed_for(self, target: Formula) -> Sets:
        """The failed sets that could be routes to this target: those with just its elements."""
        return _by_system(self.failed).get(frozenset(target.amounts) - GAS_FORMING, frozenset())

    def too_wet_for(self, target: Formula) -> frozenset[Reagent]:
        return self.wet if self.wet and target_profile(target).must_be_dry else frozenset()

    def allows_set(self, target: Formula, reagents: Iterable[Reagent]) -> bool:
        """By the limits that the search cannot apply, as they are on whole sets or depend on the target."""
        chosen = frozenset(reagents)
        if chosen in self.failed_for(target) or not self.require <= chosen:
            return False
        return chosen.isdisjoint(self.too_wet_for(target))

    def allows(self, target: Formula, reagents: Collection[Reagent]) -> bool:
        """By all the limits."""
        return all(map(self.permits, reagents)) and self.allows_set(target, reagents)

    @cached_property
    def on_reagents(self) -> "Limits":
        """The limits that hold for every target alike."""
        return replace(self, failed=frozenset())


NO_LIMITS = Limits()


def read_limits(options: Options) -> Limits:
    """The limits that the options set. Raises `InputError` if they are too long or contradict each other."""
    if len(options.stock or ()) > MAX_NAMED:
        raise InputError(f"the stock may name at most {MAX_NAMED:,} reagents")
    if len(options.exclude) > MAX_NAMED:
        raise InputError(f"you may exclude at most {MAX_NAMED:,} reagents")
    if len(options.require) > MAX_REAGENTS:
        raise InputError(f"you may require at most {MAX_REAGENTS} reagents")
    stock = options.bottles()
    limits = replace(
        _exclusions(options.exclude),
        stock=None if stock is None else stock.reagents,
        require=_reagents("require", options.require),
        failed=_failed(options.failed),
        wet=undryable(stock, options.required()),
    )
    for required in limits.require:
        if limits.excludes(required):
            raise InputError(f"{required.name} is both required and excluded")
    return limits


# The service asks again for each slice of a long request, so what is slow to read is remembered.
@lru_cache(maxsize=16)
def _exclusions(texts: tuple[str, ...]) -> Limits:
    elements, kinds, named = set[str](), set[str](), []
    for text in map(str.strip, texts):
        words = [text] if kind_named(text) else [element_named(word) or word for word in text.split()]
        if _PURE_ELEMENT.search(text):
            named.append(_PURE_ELEMENT.sub("", text))
        elif " " in text and is_name(text):
            named.append(text)
        elif all(word in INDEX or kind_named(word) for word in words):
            elements.update(word for word in words if word in INDEX)
            kinds.update(filter(None, map(kind_named, words)))
        else:
            named.append(text)
    return Limits(None, _reagents("exclude", named), frozenset(elements), frozenset(kinds))


@lru_cache(maxsize=16)
def _failed(sets: tuple[tuple[str, ...], ...]) -> Sets:
    names = dict.fromkeys(text for texts in sets for text in texts)
    if len(names) > MAX_NAMED:
        raise InputError(f"the failed sets may name at most {MAX_NAMED:,} different reagents")
    with naming("failed"):
        read = {text: reagent(text) for text in names}
    failed = frozenset(frozenset(read[text] for text in texts) for texts in sets)
    for elements, alike in _by_system(failed).items():
        if len(alike) > MAX_FAILED_ALIKE:
            raise InputError(
                f"at most {MAX_FAILED_ALIKE} failed sets may be for targets of {'-'.join(sorted(elements))}"
            )
    return failed


@lru_cache(maxsize=16)
def _by_system(failed: Sets) -> Mapping[frozenset[str], Sets]:
    alike = defaultdict(list)
    for reagents in failed:
        alike[frozenset().union(*[one.elements for one in reagents]) - GAS_FORMING].append(reagents)
    return {elements: frozenset(sets) for elements, sets in alike.items()}


def _reagents(option: str, texts: Iterable[str]) -> frozenset[Reagent]:
    with naming(option):
        return frozenset(map(reagent, texts))
