"""What a group's runs say about the routes to one target. Nothing is trained."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.reagents.identity import Reagent, by_name
from precursa.chemistry.wording import listed
from precursa.corpus.cases import ReagentSet
from precursa.corpus.plausible_runs import why_impossible
from precursa.corpus.recipe import FAILED, UNCLEAR, Recipe
from precursa.corpus.same_phase import is_same_phase
from precursa.knowledge.thresholds import threshold
from precursa.planning.advice.case import Case, how_fired, is_cold, purity
from precursa.planning.advice.dead_ends import DeadEnd, dead_ends, risk
from precursa.planning.advice.findings import read_findings
from precursa.planning.advice.remedies import next_firings
from precursa.planning.advice.wishes import Granted, granted, wish_of
from precursa.planning.details import Ratio, balance_of
from precursa.planning.evidence import EvidenceSource
from precursa.planning.results import Route, TwoStep
from precursa.procedure.check import check, dangers
from precursa.procedure.choose.conditions import choose_conditions
from precursa.procedure.firing import Conditions
from precursa.procedure.profile.route import Profile
from precursa.procedure.types import NO_BATCH, NO_EVIDENCE, Batch, Evidence, Objection, Wish

_NEAR_MISS = threshold("near_miss_share")
_SAME_C = threshold("least_advised_step_c")
_WORKED, _GIVEN_UP = -10.0, 10.0  # standings beyond any risk of dead ends
_RUNS_TOLD = 3

_Route = TypeVar("_Route", bound=Route)


class History:
    def __init__(self, target: Formula, runs: Sequence[Recipe], source: EvidenceSource) -> None:
        """`runs` may be for any target: those for others only tell of dead ends."""
        self.target = target
        self.tried: dict[ReagentSet, list[Recipe]] = {}  # for this target, in the order given
        self.unclear: list[Recipe] = []  # for this target; they are queried, and not followed
        self._runs: list[Recipe] = []
        self._source = source
        self._evidence: dict[ReagentSet, Evidence] = {}
        self._why_refused: dict[ReagentSet, str | None] = {}
        same = {each for each in {run.target for run in runs} if is_same_phase(each.anhydrous(), target.anhydrous())}
        for run in runs:
            # A stored model may hold a run that was never queried.
            is_unclear = run.outcome == UNCLEAR or (run.worked and why_impossible(run))
            if not is_unclear:
                self._runs.append(run)
            if run.target in same and is_unclear:
                self.unclear.append(run)
            elif run.target in same:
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
        """The best run of a set that worked, if the set balances and has a firing that is safe.

        Nothing more is asked of it, since a run is a fact where an objection of infeasibility is an estimate.
        """
        if reagents not in self.worked:
            return None
        if reagents not in self._why_refused:
            self._why_refused[reagents] = self._why_not_offered(reagents)
        return None if self._why_refused[reagents] else self.worked[reagents]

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
        judged = []
        for route in routes:
            reagents = frozenset(route.reagents)
            if self.success(reagents):
                standing = _WORKED - len(places) + places[reagents]
            elif reagents in self.tried and not self._is_promising(reagents):
                standing = _GIVEN_UP - max(purity(run) or 0 for run in self.tried[reagents])
            else:
                standing = round(risk(ends, reagents), 1)
            told = self._told(reagents) if reagents in self.tried else _warnings(ends, reagents)
            judged.append(replace(route, standing=standing, history=tuple(told)))
        return sorted(judged, key=lambda route: route.standing)

    def two_steps(self, two_step: Sequence[TwoStep], routes: Sequence[Route]) -> tuple[TwoStep, ...]:
        """In order, and without those that failed, or that were tried and so are among the direct `routes`."""
        listed_already = {frozenset(route.reagents) for route in routes} & self.tried.keys()
        steps = self.ordered(step for step in two_step if frozenset(step.reagents) not in listed_already)
        return tuple(step for step in steps if step.standing < _GIVEN_UP - 1)

    def left_out(self, routes: Sequence[Route]) -> tuple[str, ...]:
        """Sentences on the sets that were tried and are not among these routes, and on runs that are not followed."""
        offered = {frozenset(route.reagents) for route in routes}
        refused = {reagents: why for reagents, why in self._why_refused.items() if why and reagents not in offered}
        worked = [each for each in self.worked if each not in offered and each not in refused]
        failed = [each for each in self.tried if each not in offered and each not in self.worked]
        notes = []
        for reagents, why in list(refused.items())[:_RUNS_TOLD]:
            notes.append(f"Your run of {_spelt(reagents)} worked, but it is not offered: {why}.")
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

    def with_wishes(self, routes: Iterable[Route]) -> list[Route]:
        """Each route that was tried with the wish for its next firing, and a sentence that says which that is."""
        wished = []
        for route in routes:
            if found := self.next_firing(frozenset(route.reagents)):
                wish, sentence = found
                route = replace(route, wish=wish, history=(*route.history, sentence) if sentence else route.history)
            wished.append(route)
        return wished

    def dead_ends(self, reagents: ReagentSet) -> list[DeadEnd]:
        """Whether a run was too cold to tell is judged by the usual firing of these reagents."""
        return dead_ends(self.target, self._runs, self.usual(reagents))

    def next_firing(self, reagents: ReagentSet) -> tuple[Wish, str] | None:
        """For a set that was tried: as it worked, or else with the best remedy; and a sentence that says which."""
        if run := self.success(reagents):
            found = self.as_it_worked(run)
            return found.wish, self._how_it_is_followed(run, found)
        if reagents not in self.tried:
            return None
        for firing in next_firings(self.case(self.tried[reagents][-1])):
            if not self.has_failed(reagents, firing.wish):
                return firing.wish, f"Changed for the next run: {firing.reason}"
        return None

    def has_failed(self, reagents: ReagentSet, wish: Wish) -> bool:
        """Whether an earlier run at these very conditions went wrong. A regrind or an exact gas is on no record."""
        earlier = self.tried.get(reagents, [])[:-1]
        if not earlier or wish.extra_regrind or wish.gas or wish.temperature_c is None:
            return False
        usual = self.usual(reagents).gas.atmosphere
        for run in earlier:
            is_as_hot = run.temperature_c is not None and abs(run.temperature_c - wish.temperature_c) < _SAME_C
            is_same_gas = (run.atmosphere or usual) == (wish.atmosphere or usual)
            if is_as_hot and is_same_gas and dict(run.excess) == wish.excess and not run.worked:
                return True
        return False

    def case(self, run: Recipe, batch: Batch = NO_BATCH, ratios: Ratio | None = None) -> Case:
        """`batch` and `ratios` are those of the next firing, where they bear on what is safe."""
        reagents = frozenset(run.precursors)
        return Case(self._profile(reagents, batch, ratios), self._evidence_on(reagents), run)

    def as_it_worked(self, run: Recipe) -> Granted:
        """The firing of a run that `success` gave, as far as it is safe."""
        reagents = frozenset(run.precursors)
        found = granted(self._profile(reagents), self._evidence_on(reagents), wish_of(run))
        assert isinstance(found, Granted)
        return found

    def usual(self, reagents: ReagentSet) -> Conditions:
        return choose_conditions(self._profile(reagents), self._evidence_on(reagents))

    def told(self, run: Recipe) -> str:
        """One run in a sentence."""
        if run.worked:
            sentence = "Worked"
        else:
            sentence = "Failed" if run.outcome == FAILED else "Came out impure"
        if run.target.key != self.target.key:
            sentence += f" for {run.target.text}"
        sentence += how_fired(run)
        if run.found and (share := purity(run)):
            sentence += f", {share:.0%} pure"
        if findings := read_findings(run.found, self.target)[0]:
            sentence += f", leaving {listed([each.name for each in findings])}"
        return f"{sentence}."

    def _how_it_is_followed(self, run: Recipe, found: Granted) -> str:
        """A sentence on how the firing differs from the run that worked, or on why that run is surprising."""
        if found.overruled_by:
            return f"The conditions of that run are changed: {found.overruled_by.reason}."
        gas = found.firing.conditions.gas
        if run.atmosphere not in (None, gas.atmosphere):
            return f"The gas of that run is changed to {gas}, which the target needs."
        as_untried = replace(found.firing, has_worked=False)
        if doubts := dangers(check(self._profile(frozenset(run.precursors)), as_untried)):
            return f"That run is followed, but check it, as by our estimate it should not work: {doubts[0].reason}."
        return "The conditions are those of that run." if how_fired(run) else ""

    def _why_not_offered(self, reagents: ReagentSet) -> str | None:
        """The model's temperatures keep to every limit, so it need not be asked whether any firing is safe."""
        if not is_feasible(self.target, list(reagents)):
            return "its reagents do not balance to the target and gases alone, so `weigh` has to give its masses"
        found = granted(self._profile(reagents), NO_EVIDENCE, wish_of(self.worked[reagents]))
        return found.reason if isinstance(found, Objection) else None

    def _profile(self, reagents: ReagentSet, batch: Batch = NO_BATCH, ratios: Ratio | None = None) -> Profile:
        in_order = by_name(reagents)
        return Profile(self.target, in_order, balance_of(self.target, in_order, ratios or {}).balance, batch)

    def _evidence_on(self, reagents: ReagentSet) -> Evidence:
        if reagents not in self._evidence:
            [self._evidence[reagents]] = self._source.about([(self.target, by_name(reagents))])
        return self._evidence[reagents]

    def _is_promising(self, reagents: ReagentSet) -> bool:
        """Whether a set was only ever fired too cold, or its latest run was its best and came close."""
        *earlier, latest = [purity(run) or 0 for run in self.tried[reagents]]
        if latest >= _NEAR_MISS and latest > max(earlier, default=0):
            return True
        usual = self.usual(reagents)
        return all(is_cold(run, usual) for run in self.tried[reagents])

    def _rate(self, reagents: ReagentSet) -> float:
        return sum(run.worked for run in self.tried[reagents]) / len(self.tried[reagents])

    def _told(self, reagents: ReagentSet) -> list[str]:
        best = self.success(reagents)
        runs = [best] if best else self.tried[reagents][-_RUNS_TOLD:]
        sentences = [self.told(run) for run in runs]
        if others := len(self.tried[reagents]) - len(runs):
            sentences.append(f"You have {others} other {'run' if others == 1 else 'runs'} of this set.")
        return sentences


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
