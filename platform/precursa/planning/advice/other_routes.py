"""Advice to use other reagents."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.planning.advice.case import Case, named
from precursa.planning.advice.composition import volatile_elements
from precursa.planning.advice.dead_ends import MOSTLY_SPENT, force_spent, pairs_forming
from precursa.planning.advice.findings import Finding, main_elements
from precursa.planning.advice.history import History
from precursa.planning.results import Result, Route, TwoStep
from precursa.procedure.check import dangers
from precursa.procedure.types import Objection


class OtherRoute(NamedTuple):
    weight: float  # on the scale of a `Remedy`
    reason: str
    route: Route


def other_routes(case: Case, history: History, result: Result, danger: Objection | None) -> Iterator[OtherRoute]:
    """`result` has the routes to the target, and `danger` is what rules out the reagents that were fired, if any."""
    fired = frozenset(case.run.precursors)
    others = [route for route in result.routes if frozenset(route.reagents) != fired and not dangers(route.objections)]
    if others and (good := history.success(frozenset(others[0].reagents))):
        best = others.pop(0)
        yield OtherRoute(2.5, f"You have made it from {' + '.join(best.precursors)}. {history.told(good)}", best)

    untried = [route for route in (*result.two_step, *others) if frozenset(route.reagents) not in history.tried]
    direct = [route for route in untried if not isinstance(route, TwoStep)]
    if danger:
        verdict = "are dangerous" if danger.is_unsafe else "cannot work"
        for route in sorted(direct or untried, key=lambda route: -(route.probability or 0))[:2]:
            yield OtherRoute(2, f"These reagents {verdict}: {danger.reason}. {_use(route)}.", route)
    elif found := _around_a_dead_end(case, untried) or _by_another_path(case, direct):
        yield found


def _around_a_dead_end(case: Case, untried: Sequence[Route]) -> OtherRoute | None:
    """A route in which the two reagents that formed a phase never meet."""
    phases = case.solid_state_phases
    for phase in phases:
        pairs = pairs_forming(phase, frozenset(case.run.precursors))
        route = next((route for route in untried if _avoids(route, phase)), None)
        if not pairs or route is None:
            continue
        spent = force_spent(phase, case.target, case.run.precursors) or 0
        effect = "uses up most of the driving force" if spent >= MOSTLY_SPENT else "is slow to react further"
        pair = " and ".join(sorted(map(str, pairs[0])))
        reason = f"{pair} react first, to {phase.name}, which {effect}. {_use(route)}, so that the two never meet."
        # Evaporation does not explain a phase that leaves out a refractory element, as pyrochlore does Mg.
        main = main_elements(case.target.amounts) - GAS_FORMING
        left_out = main - phase.cations - volatile_elements(case).keys()
        is_a_trap = phase.cations <= main and bool(left_out) and phase is phases[0]
        return OtherRoute(1.1 if is_a_trap else 0.7, reason, route)
    return None


def _by_another_path(case: Case, untried: Sequence[Route]) -> OtherRoute | None:
    phases, fired = case.solid_state_phases, case.run.precursors
    if (case.findings and not phases) or case.usual.method is None:
        return None
    stuck = {Formula.of(phase.amounts).key for phase in phases} - {one.key for one in fired}
    usable = []
    for route in untried:
        # A free element in place of a compound only adds a step, and some are hazardous.
        adds_an_element = any(len(one.elements) == 1 and one not in fired for one in route.reagents)
        if not adds_an_element and stuck.isdisjoint(one.key for one in route.reagents):
            usable.append(route)
    if not usable:
        return None
    route = max(usable[:3], key=lambda route: (-route.standing, _decomposing(route.reagents) > _decomposing(fired)))
    condition = f"If {named(phases)} will not go" if phases else "If nothing else helps"
    return OtherRoute(0.3, f"{condition}, other reagents may react by another path. {_use(route)}.", route)


def _decomposing(reagents: Iterable[Reagent]) -> int:
    """How many are nitrates, hydroxides or organic salts, which leave a fine, fresh oxide."""
    return sum(not one.elements.isdisjoint({"N", "H"}) for one in reagents)


def _avoids(route: Route, phase: Finding) -> bool:
    """Whether one of the phase's cations is already bound to another element, and the phase is not itself a reagent."""
    sources = [one.elements - GAS_FORMING for one in route.reagents]
    if phase.cations in sources:
        return False
    return any(all(source - phase.cations for source in sources if cation in source) for cation in phase.cations)


def _use(route: Route) -> str:
    if not isinstance(route, TwoStep):
        return f"Use {' + '.join(route.precursors)}"
    made = " and ".join(f"{name} from {' + '.join(first.precursors)}" for name, first in route.made_from.items())
    return f"First make {made}, then fire {' + '.join(route.precursors)}"
