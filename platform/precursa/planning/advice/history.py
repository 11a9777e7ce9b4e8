"""What a group's runs say about the routes to one target. Nothing is trained."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from math import inf
from typing import TypeVar

from precursa.chemistry.elements import VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.balancing import balance_moles
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.wording import listed
from precursa.corpus.cases import ReagentSet
from precursa.corpus.outcomes import is_target
from precursa.corpus.recipe import UNCLEAR, Phase, Recipe
from precursa.energetics.heat import thermite
from precursa.errors import InputError
from precursa.model.conditions import ConditionsModel
from precursa.planning.advice.case import Case, how_fired, is_cold, purity
from precursa.planning.advice.dead_ends import DeadEnd, dead_ends, pairs_forming, risk
from precursa.planning.advice.findings import read_findings
from precursa.planning.advice.remedies import remedies
from precursa.planning.conditions import Conditions, stays_solid
from precursa.planning.firing import Firing, Span, plan_firing
from precursa.planning.results import Result, Route, TwoStep
from precursa.procedure.atmosphere import Atmospheres
from precursa.procedure.methods import Method, apparatus_limit
from precursa.procedure.temperature_limits import ceiling
from precursa.procedure.workability import judge

_NEAR_MISS = 0.75  # of the product: worth another firing before other reagents are tried
_WORKED, _GIVEN_UP = -10.0, 10.0  # beyond any risk of dead ends
_RUNS_TOLD = 3

_Route = TypeVar("_Route", bound=Route)


class Notebook:
    """The runs by their cations, so that a long list of targets looks each up at once."""

    def __init__(self, runs: Iterable[Recipe], model: ConditionsModel | None) -> None:
        self._model = model
        self._by_element: dict[str, list[tuple[int, Recipe]]] = defaultdict(list)
        self._blamed: dict[int, list[frozenset[str]]] = {}  # the cations of each phase that a pair formed
        for row, run in enumerate(runs):
            for element in run.target.amounts.keys() - VOLATILE if run.outcome != UNCLEAR else ():
                self._by_element[element].append((row, run))

    def about(self, target: Formula, earlier: Sequence[Recipe] = ()) -> "History | None":
        """None unless it was tried, or a run that shares two of its cations left a phase that it could form."""
        cations = target.amounts.keys() - VOLATILE
        near = dict(each for element in cations for each in self._by_element.get(element, ()))
        rows = [row for row in sorted(near) if len(cations & near[row].target.amounts.keys()) >= min(2, len(cations))]
        history = History(target, [*earlier, *(near[row] for row in rows)], self._model)
        is_warned = any(phase <= cations for row in rows for phase in self._formed(row, near[row]))
        return history if history.tried or is_warned else None

    def _formed(self, row: int, run: Recipe) -> list[frozenset[str]]:
        if row not in self._blamed:
            phases = [] if run.worked else read_findings(run.found, run.target)[0]
            self._blamed[row] = [phase.cations for phase in phases if pairs_forming(phase, run.precursors)]
        return self._blamed[row]


class History:
    def __init__(self, target: Formula, runs: Sequence[Recipe], model: ConditionsModel | None) -> None:
        self.target, self._runs, self._model = target, runs, model
        self._usual: dict[ReagentSet, Firing] = {}
        self.tried: dict[ReagentSet, list[Recipe]] = {}  # for this target, in the order given
        alike = {run.target.text for run in runs if run.target.amounts.keys() == target.amounts.keys()}
        same = {text for text in alike if is_target(Phase(text), target)}
        for run in runs:
            if run.target.text in same:
                self.tried.setdefault(frozenset(run.precursors), []).append(run)

    @cached_property
    def successes(self) -> dict[ReagentSet, Recipe]:
        """The purest run of each set, and of equals the latest; the best set first. The gate on energies is a guess
        where a run is a fact, so a set need only balance and be safe."""
        best = {
            reagents: max(reversed(good), key=lambda run: (run.target.key == self.target.key, purity(run)))
            for reagents, runs in self.tried.items()
            if (good := [run for run in runs if run.worked])
            and is_feasible(self.target, list(reagents))
            and not thermite(self.target, list(reagents), None)
        }
        return dict(sorted(best.items(), key=lambda item: (-(purity(item[1]) or 0), -self._rate(item[0]))))

    def ordered(self, routes: Iterable[_Route]) -> list[_Route]:
        """What worked; then what is untried or still promising, least at risk of a dead end first; then what failed.

        Routes that the runs do not tell apart keep their order.
        """
        routes = list(routes)
        ends = self.dead_ends(frozenset(routes[0].reagents)) if routes else []
        for route in routes:
            reagents = frozenset(route.reagents)
            route.history = (*self._told(reagents), *(() if reagents in self.tried else _warnings(ends, reagents)))
            if reagents in self.successes:
                route.standing = _WORKED - len(self.successes) + list(self.successes).index(reagents)
            elif reagents in self.tried and not self._is_promising(reagents):
                route.standing = _GIVEN_UP - max(purity(run) or 0 for run in self.tried[reagents])
            else:
                route.standing = round(risk(ends, reagents), 1)
        return sorted(routes, key=lambda route: route.standing)

    def two_steps(self, result: Result) -> tuple[TwoStep, ...]:
        """In order, and without those that failed or are already among the routes."""
        offered = {frozenset(route.reagents) for route in result.routes}
        steps = self.ordered(
            one for one in result.two_step if frozenset(one.reagents) not in offered & self.tried.keys()
        )
        return tuple(one for one in steps if one.standing < _GIVEN_UP - 1)

    def left_out(self, routes: Sequence[Route]) -> tuple[str, ...]:
        """A sentence on the sets that were tried, and are not among these routes."""
        missing = [each for each in self.tried if each not in {frozenset(route.reagents) for route in routes}]
        notes = []
        for worked, opening in (
            (True, "Worked for you, but not listed here"),
            (False, "Put last, as your runs failed"),
        ):
            sets = [
                " + ".join(sorted(map(str, each)))
                for each in missing
                if any(run.worked for run in self.tried[each]) == worked
            ]
            more = f"; and {len(sets) - _RUNS_TOLD} more" * (len(sets) > _RUNS_TOLD)
            notes += [f"{opening}: {'; '.join(sets[:_RUNS_TOLD])}{more}."] * bool(sets)
        return tuple(notes)

    def set_conditions(self, routes: Iterable[Route]) -> None:
        for route in routes:
            if found := self.next_firing(frozenset(route.reagents)):
                route.conditions = found[0]
                route.history += found[1:] if found[1] else ()

    def dead_ends(self, reagents: ReagentSet) -> list[DeadEnd]:
        """Whether a run was too cold to tell is judged by the usual firing of these reagents."""
        return dead_ends(self.target, self._runs, self.usual(reagents))

    def next_firing(self, reagents: ReagentSet) -> tuple[Conditions, str] | None:
        """For a set that was tried: as it worked, or else with the best remedy; and a sentence that says which."""
        if run := self.successes.get(reagents):
            conditions = self.as_it_worked(run)
            but = "" if conditions.atmosphere == run.atmosphere else ", but for the tube: a gas has to enter or leave"
            return conditions, f"The conditions are those of that run{but}." if how_fired(run) else ""
        if reagents not in self.tried or not (case := self.case(self.tried[reagents][-1])).gases:
            return None
        remedy = next((each for each in remedies(case) if not self.has_failed(reagents, each.conditions)), None)
        return (remedy.conditions, f"Changed for the next run: {remedy.reason}") if remedy else None

    def has_failed(self, reagents: ReagentSet, conditions: Conditions) -> bool:
        """Whether a run at these very conditions went wrong. A regrind or another gas is not on record, so is new."""
        return not (conditions.regrind or conditions.gas) and any(
            not run.worked
            and abs((run.temperature_c or inf) - (conditions.temperature_c or 0)) < 20
            and dict(run.excess) == conditions.excess
            and (run.atmosphere or self.usual(reagents).atmosphere)
            == (conditions.atmosphere or self.usual(reagents).atmosphere)
            for run in self.tried.get(reagents, ())[:-1]
        )

    def case(self, run: Recipe) -> Case:
        usual = self.usual(frozenset(run.precursors))
        limit = ceiling(self.target)
        if stays_solid(usual, run.temperature_c):
            span = Span(*(5 * round(share * limit.firing_c / 5) for share in (0.7, 0.9, 1)))
            usual = replace(Conditions(span.median).applied(usual), sintering_c=span)
        workable = judge(self.target, run.precursors)
        gases = workable.gases if isinstance(workable, Atmospheres) else {}
        apparatus = apparatus_limit(self.target, run.precursors, gases.get(run.atmosphere or "", usual.gas))
        if usual.method is Method.MELT or not 0 < limit.firing_c < apparatus.firing_c:
            limit = apparatus
        findings = read_findings(run.found, self.target)[0]
        return Case(self.target, run, findings, usual, workable, limit)

    def as_it_worked(self, run: Recipe) -> Conditions:
        """A tube is not sealed on gas, whatever the record says: the run will have had a firing in the open first."""
        gases = self.case(run).gases
        may_seal = "sealed" in gases or not self._needs_open_vessel(run)
        atmosphere = None if run.atmosphere == "sealed" and not may_seal else run.atmosphere
        return Conditions(run.temperature_c, run.time_h, atmosphere, gases.get(atmosphere or ""), dict(run.excess))

    def usual(self, reagents: ReagentSet) -> Firing:
        if reagents not in self._usual:
            [self._usual[reagents]] = plan_firing(self._model, [(self.target, sorted(reagents, key=str), None)])
        return self._usual[reagents]

    def _needs_open_vessel(self, run: Recipe) -> bool:
        try:
            return bool(balance_moles(self.target, run.precursors).reaction().released)
        except InputError:  # its amounts are open
            return True

    def _is_promising(self, reagents: ReagentSet) -> bool:
        """A set that was only ever fired too cold, or whose latest run was its best and came close."""
        *earlier, latest = [purity(run) or 0 for run in self.tried[reagents]]
        is_improving = latest >= _NEAR_MISS and latest > max(earlier, default=0)
        return is_improving or all(is_cold(run, self.usual(reagents)) for run in self.tried[reagents])

    def _rate(self, reagents: ReagentSet) -> float:
        return sum(run.worked for run in self.tried[reagents]) / len(self.tried[reagents])

    def _told(self, reagents: ReagentSet) -> list[str]:
        runs = [self.successes[reagents]] if reagents in self.successes else self.tried.get(reagents, [])[-_RUNS_TOLD:]
        others = len(self.tried.get(reagents, ())) - len(runs)
        return [
            *map(self.told, runs),
            *[f"You have {others} other run{'s' * (others > 1)} of this set."] * bool(others),
        ]

    def told(self, run: Recipe) -> str:
        found = [each.name for each in read_findings(run.found, self.target)[0]]
        share = purity(run) if run.found else None
        outcome = "Worked" if run.worked else "Failed" if run.outcome == "failed" else "Came out impure"
        other = f" for {run.target.text}" * (run.target.key != self.target.key)
        facts = f", {share:.0%} pure" if share else ""
        return f"{outcome}{other}{how_fired(run)}{facts}{f', leaving {listed(found)}' if found else ''}."


def _warnings(ends: Iterable[DeadEnd], reagents: ReagentSet) -> list[str]:
    return [
        f"{' and '.join(sorted(map(str, end.pair)))} formed {end.phase.name} in your runs, and it did not go on."
        for end in ends
        if end.risk(reagents)
    ][:_RUNS_TOLD]
