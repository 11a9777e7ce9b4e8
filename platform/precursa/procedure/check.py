"""The only judge of a route or a firing. Ranking, `weigh`, series, two steps, runs and advice all ask it."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.reagents.identity import Reagent
from precursa.energetics.plausibility import is_implausible
from precursa.procedure.firing import Firing
from precursa.procedure.profile.route import Profile
from precursa.procedure.rules import apparatus, atmosphere, by_products, energy, mixture
from precursa.procedure.rules.cautions import CAUTIONS
from precursa.procedure.rules.rule import FiringRule, Kind, Rule, SetRule
from precursa.procedure.rules.traits import MAY_TAKE_UP_GAS, narrowed, traits_of
from precursa.procedure.types import Objection, Severity

# In the order in which they are asked, the cheap and the plain causes first.
RULES: tuple[Rule, ...] = (
    energy.is_an_implausible_formula,
    *mixture.RULES,
    energy.cannot_bind_its_oxygen,
    atmosphere.burns_in_oxygen,
    *by_products.RULES,
    *atmosphere.RULES,
    energy.is_uphill,
    *apparatus.RULES,
)

_SEVERITY: dict[Kind, Severity] = {Kind.DOUBT: "caution", Kind.HAZARD: "caution", Kind.NOTE: "note"}


def check(profile: Profile, firing: Firing, traits: int | None = None) -> tuple[Objection, ...]:
    """Everything that the rules have against a firing, the dangers first.

    Only the first reason why it cannot work is given, since the others mostly follow from it.
    `traits` are those of the route unless given; `ALL_TRAITS` asks every rule, which must change nothing.
    """
    objections: list[Objection] = []
    for rule in _rules_on_firings(traits_of(profile) if traits is None else traits):
        if objections and rule.kind is Kind.INFEASIBLE:
            continue
        if reason := rule.reason(profile, firing):
            objections.append(_objection(rule, reason, firing.has_worked))
    objections.sort(key=lambda objection: objection.severity != "danger")
    for caution in CAUTIONS:
        for sentence in caution.sentences(profile, firing):
            is_outranked = caution.kind is Kind.DOUBT and firing.has_worked
            objections.append(_caution(caution.id, "note" if is_outranked else _SEVERITY[caution.kind], sentence))
    return tuple(objections)


def first_danger(profile: Profile, traits: int | None = None) -> Objection | None:
    """The first danger that `check` would find in the route's usual firing, which need not be chosen for this."""
    return _first_objection(rules_on_routes(traits_of(profile) if traits is None else traits), profile)


def unsafe_mixture(profile: Profile) -> Objection | None:
    """What makes the reagents dangerous to put together, for a set that has no balance to judge anything else by."""
    return _first_objection(mixture.RULES_WITHOUT_A_BALANCE, profile)


def can_be_offered(target: Formula, reagents: Sequence[Reagent]) -> bool:
    """Whether a set balances and meets no danger."""
    return is_feasible(target, reagents) and meets_no_danger(target, reagents)


def meets_no_danger(target: Formula, reagents: Sequence[Reagent], by_the_bounds: int | None = None) -> bool:
    """For a set that balances. `by_the_bounds` are its traits, if the sieve has added them up.

    An implausible formula has no chemistry to judge by, so its sets meet none. Benchmarks rank such formulas.
    """
    if concerns_no_rule(by_the_bounds):
        return True
    profile = Profile(target, reagents)
    traits = None if by_the_bounds is None else narrowed(profile, by_the_bounds)
    return first_danger(profile, traits) is None or is_implausible(target)


@cache
def concerns_no_rule(by_the_bounds: int | None) -> bool:
    """Whether the sieve's traits, if there are any, are enough to pass a set."""
    return by_the_bounds is not None and not by_the_bounds & MAY_TAKE_UP_GAS and not rules_on_routes(by_the_bounds)


def dangers(objections: Iterable[Objection]) -> list[Objection]:
    return [objection for objection in objections if objection.severity == "danger"]


@cache
def rules_on_routes(traits: int) -> tuple[Rule, ...]:
    """The rules that can refuse a route with these traits in its usual firing."""
    return tuple(rule for rule in RULES if not isinstance(rule, FiringRule) and traits & rule.needs == rule.needs)


@cache
def _rules_on_firings(traits: int) -> tuple[Rule, ...]:
    """The traits say nothing of a gas that is not the usual one, so only rules on the set itself can be skipped."""
    return tuple(rule for rule in RULES if not isinstance(rule, SetRule) or traits & rule.needs == rule.needs)


def _first_objection(rules: Iterable[Rule], profile: Profile) -> Objection | None:
    for rule in rules:
        if reason := rule.reason(profile, None):
            return _objection(rule, reason, has_worked=False)
    return None


def _objection(rule: Rule, reason: str, has_worked: bool) -> Objection:
    ending = reason if reason.endswith((".", "?")) else f"{reason}."
    if rule.kind is Kind.UNSAFE:
        return Objection(rule.id, "danger", f"Dangerous: {ending}", reason, is_unsafe=True)
    if has_worked:
        return Objection(rule.id, "note", f"Your run worked, though by our estimate it should not: {ending}", reason)
    return Objection(rule.id, "danger", f"This cannot work as weighed: {ending}", reason)


_caution = lru_cache(maxsize=4096)(Objection)  # most recur from route to route
