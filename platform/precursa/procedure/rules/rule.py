"""What a rule is. A rule gives its reason as a clause, or None if it has nothing against the route."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum

from precursa.knowledge.gases import Gas
from precursa.procedure.firing import Firing, Method
from precursa.procedure.profile.route import Profile

SetTest = Callable[[Profile], str | None]
GasTest = Callable[[Profile, Gas], str | None]
FiringTest = Callable[[Profile, Firing], str | None]
Sentences = Callable[[Profile, Firing], Iterable[str]]


class Kind(Enum):
    UNSAFE = "unsafe"  # a danger, whatever any run says
    INFEASIBLE = "infeasible"  # a danger, or only a note if a run has worked so
    DOUBT = "doubt"  # a caution, or only a note if a run has worked so
    HAZARD = "hazard"  # a caution
    NOTE = "note"


@dataclass(frozen=True)
class Rule(ABC):
    id: str
    kind: Kind
    summary: str
    needs: int  # the traits that a route must all have for the rule to object to it in its usual gas; see `traits.py`

    @abstractmethod
    def reason(self, profile: Profile, firing: Firing | None) -> str | None:
        """With no firing, the route is judged in its usual gas, as ranking does."""


@dataclass(frozen=True)
class SetRule(Rule):
    """A rule on the target and its reagents, however they are fired."""

    test: SetTest

    def reason(self, profile: Profile, firing: Firing | None) -> str | None:
        return self.test(profile)


@dataclass(frozen=True)
class GasRule(Rule):
    """A rule on the gas in which the reagents react."""

    test: GasTest

    def reason(self, profile: Profile, firing: Firing | None) -> str | None:
        if firing is None:
            return self.test(profile, profile.usual_gas)
        if not profile.is_direct_reaction:
            return None
        if firing.conditions.method is Method.HYDRIDE_REDUCTION:  # the reagents only make the parent oxide
            return self.test(profile, profile.usual_gas)
        return self.test(profile, firing.conditions.gas)


@dataclass(frozen=True)
class FiringRule(Rule):
    """A rule on stages, vessels or bottles. `choose` keeps to these unless a wish or a batch asks otherwise."""

    test: FiringTest

    def reason(self, profile: Profile, firing: Firing | None) -> str | None:
        return None if firing is None else self.test(profile, firing)


@dataclass(frozen=True)
class Caution:
    """A rule that stops nothing, and may have several whole sentences to say."""

    id: str
    kind: Kind
    summary: str
    sentences: Sentences


def set_rule(rule_id: str, kind: Kind, needs: int) -> Callable[[SetTest], SetRule]:
    return lambda test: SetRule(rule_id, kind, _summary(test), int(needs), test)


def gas_rule(rule_id: str, kind: Kind, needs: int) -> Callable[[GasTest], GasRule]:
    return lambda test: GasRule(rule_id, kind, _summary(test), int(needs), test)


def firing_rule(rule_id: str, kind: Kind) -> Callable[[FiringTest], FiringRule]:
    return lambda test: FiringRule(rule_id, kind, _summary(test), 0, test)


def caution(rule_id: str, kind: Kind = Kind.HAZARD) -> Callable[[Sentences], Caution]:
    return lambda sentences: Caution(rule_id, kind, _summary(sentences), sentences)


def _summary(test: Callable[..., object]) -> str:
    """The first paragraph of the docstring."""
    return " ".join((test.__doc__ or "").split("\n\n")[0].split())
