"""What a group's runs say about the routes to one target. Nothing is trained."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import inf
from typing import TypeVar

from precursa.chemistry.elements import VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.balancing import balance_moles
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.wording import listed
from precursa.corpus.cases import ReagentSet
from precursa.corpus.plausible_runs import why_impossible
from precursa.corpus.recipe import UNCLEAR, Recipe
from precursa.corpus.same_phase import is_same_phase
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
            for element in run.target.amounts.keys() - VOLATILE:
                self._by_element[element].append((row, run))

    def about(self, target: Formula, earlier: Sequence[Recipe] = ()) -> "History | None":
        """None unless it was tried, or a run that shares two of its cations left a phase that it could form."""
        cations = target.amounts.keys() - VOLATILE
        near = dict(each for element in cations for each in self._by_element.get(element, ()))
        rows = [row for row in sorted(near) if len(cations & near[row].target.amounts.keys()) >= min(2, len(cations))]
        history = History(target, [*earlier, *(near[row] for row in rows)], self._model)
        is_warned = any(phase <= cations for row in rows for phase in self._formed(row, near[row]))
        return history if history.tried or history.unclear or is_warned else None

    def _formed(self, row: int, run: Recipe) -> list[frozenset[str]]:
        if row not in self._blamed:
            phases = [] if run.worked or run.outcome == UNCLEAR else read_findings(run.found, run.target)[0]
            self._blamed[row] = [phase.cations for phase in phases if pairs_forming(phase, run.precursors)]
        return self._blamed[row]


class History:
    def __init__(self, target: Formula, runs: Sequence[Recipe], model: ConditionsModel | None) -> None:
        self.target, self._model = target, model
        self.tried: dict[ReagentSet, list[Recipe]] = {}  # for this target, in the order given
        self.unclear: list[Recipe] = []  # for this target; they are queried, and not followed
        self._runs: list[Recipe] = []  # for any target
        self._usual: dict[ReagentSet, Firing] = {}
        self._can_be_offered: dict[ReagentSet, bool] = {}
        same = {each for each in {run.target for run in runs} if is_same_phase(each.anhydrous(), target.anhydrous())}
        for run in runs:
            # A stored model may hold a run that was never queried.
            if run.outcome == UNCLEAR or (run.worked and why_impossible(run)):
                if run.target in same:
                    self.unclear.append(run)
                continue
            self._runs.append(run)
            if run.target in same:
                self.tried.setdefault(frozenset(run.precursors), []).append(run)

    @cached_property
    def worked(self) -> dict[ReagentSet, Recipe]:
        """The purest run of each set that worked, and of equals the latest; the best set first."""
        key = self.target.key
        best = {}
        for reagents, runs in self.tried.items():
            if good := [run for run in reversed(runs) if run.worked]:
                best[reagents] = max(good, key=lambda run: (run.target.key == key, _merit(run)))
        order = sorted(best, key=lambda reagents: (_merit(best[reagents]), self._rate(reagents)), reverse=True)
        return {reagents: best[reagents] for reagents in order}

    def success(self, reagents: ReagentSet) -> Recipe | None:
        """The best run of a set that worked, if the set balances and is safe.

        Nothing more is asked of it, since a run is a fact where the gate on energies is a guess.
        """
        if reagents not in self.worked:
            return None
        if reagents not in self._can_be_offered:
            balances = is_feasible(self.target, list(reagents))
            self._can_be_offered[reagents] = balances and not thermite(self.target, list(reagents), None)
        return self.worked[reagents] if self._can_be_offered[reagents] else None

    def successes(self) -> Iterator[ReagentSet]:
        """The sets that worked and can be offered, the best first. Each is judged only when it is reached."""
        return filter(self.success, self.worked)

    def ordered(self, routes: Iterable[_Route]) -> list[_Route]:
        """What worked; then what is untried or still promising, least at risk of a dead end first; then what failed.

        Routes that the runs do not tell apart keep their order.
        """
        routes = list(routes)
        ends = self.dead_ends(frozenset(routes[0].reagents)) if routes else []
        places = {reagents: place for place, reagents in enumerate(self.worked)}
        for route in routes:
            reagents = frozenset(route.reagents)
            route.history = tuple(self._told(reagents) if reagents in self.tried else _warnings(ends, reagents))
            if self.success(reagents):
                route.standing = _WORKED - len(places) + places[reagents]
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
        """Sentences on the sets that were tried and are not among these routes, and on runs that are not followed."""
        offered = {frozenset(route.reagents) for route in routes}
        worked = [each for each in self.worked if each not in offered]
        failed = [each for each in self.tried if each not in offered and each not in self.worked]
        notes = []
        if worked:
            notes.append(f"Worked for you, but not listed here: {_first_sets(worked)}.")
        if failed:
            notes.append(f"Put last, as your runs failed: {_first_sets(failed)}.")
        for run in self.unclear[:_RUNS_TOLD]:
            reason = why_impossible(run) or "its outcome is missing or unclear"
            notes.append(f"Check your run of {_spelt(run.precursors)}{how_fired(run)}. It is not followed: {reason}.")
        if len(self.unclear) > _RUNS_TOLD:
            notes.append(f"Other runs that are not followed: {len(self.unclear) - _RUNS_TOLD}.")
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
        if run := self.success(reagents):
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
        best = self.success(reagents)
        runs = [best] if best else self.tried[reagents][-_RUNS_TOLD:]
        sentences = [self.told(run) for run in runs]
        if others := len(self.tried[reagents]) - len(runs):
            sentences.append(f"You have {others} other {'run' if others == 1 else 'runs'} of this set.")
        return sentences

    def told(self, run: Recipe) -> str:
        found = [each.name for each in read_findings(run.found, self.target)[0]]
        share = purity(run) if run.found else None
        outcome = "Worked" if run.worked else "Failed" if run.outcome == "failed" else "Came out impure"
        other = f" for {run.target.text}" * (run.target.key != self.target.key)
        facts = f", {share:.0%} pure" if share else ""
        return f"{outcome}{other}{how_fired(run)}{facts}{f', leaving {listed(found)}' if found else ''}."


def _merit(run: Recipe) -> tuple[bool, float]:
    """A run that was measured or called pure comes before one that is only on record."""
    return run.outcome is not None, purity(run) or 0


def _spelt(reagents: Iterable[Reagent]) -> str:
    return " + ".join(sorted(map(str, reagents)))


def _first_sets(sets: Sequence[ReagentSet]) -> str:
    text = "; ".join(map(_spelt, sets[:_RUNS_TOLD]))
    return f"{text}; and {len(sets) - _RUNS_TOLD} more" if len(sets) > _RUNS_TOLD else text


def _warnings(ends: Iterable[DeadEnd], reagents: ReagentSet) -> list[str]:
    return [
        f"{' and '.join(sorted(map(str, end.pair)))} formed {end.phase.name} in your runs, and it did not go on."
        for end in ends
        if end.risk(reagents)
    ][:_RUNS_TOLD]
