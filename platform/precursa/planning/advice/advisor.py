"""Turns remedies and a group's history into routes that are ready to weigh and fire."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import islice

import numpy as np
from pydantic import TypeAdapter

from precursa.chemistry.elements import VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import solve
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.corpus.cases import ReagentSet
from precursa.corpus.curation import Dropped, vet
from precursa.corpus.recipe import IMPURE, UNCLEAR, Recipe
from precursa.energetics.plausibility import why_implausible
from precursa.energetics.stability import stability
from precursa.energetics.table import NEAR_HULL_EV
from precursa.errors import InputError, naming
from precursa.planning.advice.case import Case, Change, Remedy, named, purity
from precursa.planning.advice.composition import volatile
from precursa.planning.advice.dead_ends import MOSTLY_SPENT, force_spent, pairs_forming
from precursa.planning.advice.findings import Finding, main_elements, read_findings
from precursa.planning.advice.gases import solid_state_phases
from precursa.planning.advice.history import History, Notebook
from precursa.planning.advice.remedies import remedies
from precursa.planning.conditions import Conditions
from precursa.planning.firing import excess_for
from precursa.planning.limits import Limits
from precursa.planning.options import MAX_TOP, Options, Trouble
from precursa.planning.ranker import Ranker, allowed
from precursa.planning.results import Result, Route, TwoStep
from precursa.planning.runs import Run, recipes
from precursa.planning.two_step import Fill
from precursa.procedure.atmosphere import Obstacle
from precursa.procedure.excess import by_itself

BATCH_G = 5.0  # of advice, unless a mass is asked for

Answer = Callable[[Sequence[str], Options], list[Result]]


@dataclass(frozen=True, slots=True)
class Advice:
    change: Change
    reason: str
    route: TwoStep | Route  # with the change applied to its masses, firing and procedure

    def to_json(self) -> str:
        return TypeAdapter(Advice).dump_json(self).decode()


class Advisor:
    def __init__(self, ranker: Ranker, fill_details: Fill) -> None:
        self._ranker, self._fill_details = ranker, fill_details

    def histories(self, targets: Sequence[Formula], options: Options) -> dict[int, History]:
        """By position, for the targets on which the runs bear."""
        if not targets or not (options.runs or self._learnt):
            return {}
        given = recipes(options.runs)
        notebook_with, again = cache(partial(Notebook, given)), set(map(_firing, given))
        histories = {}
        for row, target in enumerate(targets):
            learnt = self._learnt.get(target.key, ()) if self._learnt else ()
            if not (learnt or given):
                continue
            notebook = notebook_with(self._ranker.conditions_for(target))
            if history := notebook.about(target, [run for run in learnt if _firing(run) not in again]):
                histories[row] = history
        return histories

    def already_made(self, targets: Sequence[Formula], options: Options) -> set[Formula]:
        return {history.target for history in self.histories(targets, options).values() if any(history.successes())}

    @cached_property
    def _learnt(self) -> dict[str, list[Recipe]]:
        """A fine-tuned model's runs by target. A network only comes close to them, and the gate may refuse one."""
        runs: dict[str, list[Recipe]] = {}
        for run in self._ranker.bundle.all_recipes() if self._ranker.bundle.base else ():
            if run.own and run.outcome != UNCLEAR:
                runs.setdefault(run.target.anhydrous().key, []).append(run)
        return runs

    def reranked(
        self, histories: dict[int, History], structures: Sequence[np.ndarray | None], top: int, limits: Limits
    ) -> Iterator[tuple[int, list[Route]]]:
        """By position: the model's routes and the group's own, in the order that its runs suggest."""
        targets, theirs = [each.target for each in histories.values()], [structures[row] for row in histories]
        deep = self._ranker.rank(targets, top=MAX_TOP, limits=limits, structures=theirs)
        for (row, history), ranked in zip(histories.items(), deep, strict=True):
            known = {frozenset(route.reagents) for route in ranked}
            worked = (Route(tuple(each), 0.0, 0.0) for each in history.worked if all(map(limits.permits, each)))
            within_limits = (frozenset(one.reagents) for one in allowed(worked, history.target, limits))
            shown = islice(filter(history.success, within_limits), top)
            own = [self._route(history.target, each) for each in shown if each not in known]
            yield row, history.ordered([*ranked, *own])[:top]

    def troubleshoot(self, asked: Trouble, answer: Answer) -> list[Advice]:
        run = asked.run()
        if (slip := why_implausible(run.recipe.target)) and not self.already_made([run.recipe.target], asked):
            raise InputError(slip)
        failure = _failure(run)
        target, reagents = failure.target, frozenset(failure.precursors)
        findings, unread = read_findings(failure.found, target)
        if unread:
            with naming("found"):
                raise unread[0]
        if failure.found and not findings and (purity(failure) or 1) > 0.99:
            return []
        model = self._ranker.conditions_for(target)
        if asked.auto_excess:
            usual = History(target, [], model).usual(reagents)
            had = by_itself(
                excess_for(target, Conditions(run.temperature_c, run.time_h).applied(usual)), target, reagents
            )
            failure = replace(failure, excess=tuple((had | run.excess).items()))
        runs = (*asked.runs, Run.of(failure))
        options = asked.model_copy(
            update={"grams": asked.grams or BATCH_G, "excess": {}, "auto_excess": False, "runs": runs}
        )
        history = self.histories([target], options).get(0) or History(target, [failure], model)
        case = history.case(failure)
        [result] = answer([run.target], options.model_copy(update={"top": 5, "excess": dict(failure.excess)}))

        weighed = options.model_copy(
            update={"require": tuple(each for each in run.precursors if reagent(each) in reagents)}
        )
        own, ranked = self._route(target, reagents), list(_other_routes(case, history, result))
        for remedy in [*_from_a_success(case, history), *(remedies(case) if case.gases else ())]:
            if remedy.weight > 2 or not history.has_failed(reagents, remedy.conditions):
                self._fill_details([(target, route := replace(own, conditions=remedy.conditions))], [weighed])
                ranked.append((remedy.weight, Advice(remedy.change, remedy.reason, route)))
        if not ranked and isinstance(case.workable, Obstacle):
            raise InputError(f"these reagents cannot work, as {case.workable.reason}, and no other route is known")
        advice = [each for _, each in sorted(ranked, key=lambda pair: -pair[0])][: options.top]
        taken = [f"{each.name!r} is taken to be {Formula.of(each.amounts).text}." for each in findings if each.assumed]
        if advice:
            advice[0] = replace(advice[0], reason=" ".join([*_doubt(target), advice[0].reason, *taken]))
        return advice

    def _route(self, target: Formula, reagents: ReagentSet) -> Route:
        """With the literature's probability, which is 0 for a set that the search cannot reach."""
        [found] = self._ranker.rank([target], top=1, limits=Limits(stock=reagents, require=reagents))
        probability = found[0].probability if found else 0.0
        return Route(tuple(reagents), probability, probability)


def _firing(run: Recipe) -> object:
    """Equal for a run that was trained on and is given again, perhaps with its outcome corrected."""
    return run.key, run.temperature_c, run.time_h, run.atmosphere


def _failure(run: Run) -> Recipe:
    recipe = vet(run.recipe)
    if isinstance(recipe, Dropped):
        raise InputError(f"cannot make {run.target}: {': '.join(filter(None, recipe))}")
    if isinstance(why := solve(recipe.target, recipe.precursors), str):
        raise InputError(f"cannot make {run.target}: {why}")
    if strange := [element for element, _ in recipe.excess if element not in recipe.target.amounts]:
        raise InputError(f"excess: {run.target} holds no {strange[0]}")
    return replace(recipe, outcome=IMPURE) if recipe.worked or recipe.outcome == UNCLEAR else recipe


def _from_a_success(case: Case, history: History) -> Iterator[Remedy]:
    """What differs between this firing and one of the same reagents that worked."""
    if not (good := history.success(frozenset(case.run.precursors))):
        return
    differences: dict[Change, object] = {
        "atmosphere": good.atmosphere and good.atmosphere != case.atmosphere,
        "temperature": good.temperature_c and abs(good.temperature_c - (case.run.temperature_c or 0)) >= 20,
        "excess": good.excess != case.run.excess,
        "regrind": good.time_h and good.time_h > (case.run.time_h or 0),
    }
    if change := next((change for change, differs in differences.items() if differs), None):
        yield Remedy(
            change, 3, f"Go back to your own run of these reagents. {history.told(good)}", history.as_it_worked(good)
        )


def _other_routes(case: Case, history: History, result: Result) -> Iterator[tuple[float, Advice]]:
    reagents = frozenset(case.run.precursors)
    others = [route for route in result.routes if frozenset(route.reagents) != reagents]
    if others and (good := history.success(frozenset(others[0].reagents))):
        reason = f"You have made it from {' + '.join(others[0].precursors)}. {history.told(good)}"
        yield 2.5, Advice("route", reason, others.pop(0))
    untried = [route for route in (*result.two_step, *others) if frozenset(route.reagents) not in history.tried]
    one_step = [route for route in untried if not isinstance(route, TwoStep)]
    if isinstance(case.workable, Obstacle):
        for route in sorted(one_step or untried, key=lambda route: -(route.probability or 0))[:2]:
            yield 2, Advice("route", f"These reagents cannot work: {case.workable.reason}. {_use(route)}.", route)
        return
    phases = solid_state_phases(case)
    for phase in phases:
        pairs, avoiding = pairs_forming(phase, reagents), [one for one in untried if _avoids(one, phase)]
        if pairs and avoiding:
            route = avoiding[0]
            spent = force_spent(phase, case.target, case.run.precursors) or 0
            reason = f"{' and '.join(sorted(map(str, pairs[0])))} react first, to {phase.name}, which "
            reason += "uses up most of the driving force" if spent >= MOSTLY_SPENT else "is slow to react further"
            # Evaporation does not explain a phase that leaves out a refractory element, as pyrochlore does Mg.
            main = main_elements(case.target.amounts) - VOLATILE
            is_trap = phase.cations <= main and main - phase.cations - volatile(case).keys()
            reason += f". {_use(route)}, so that the two never meet."
            yield 1.1 if is_trap and phase is phases[0] else 0.7, Advice("route", reason, route)
            return
    # A free element in place of a compound only adds a step, and some are hazardous.
    milder = [one for one in one_step if all(len(each.elements) > 1 for each in set(one.reagents) - reagents)]
    stuck = {Formula.of(each.amounts).key for each in phases} - {one.key for one in reagents}
    milder = [one for one in milder if stuck.isdisjoint(each.key for each in one.reagents)]
    if (phases or not case.findings) and milder and case.usual.method:
        route = max(
            milder[:3], key=lambda one: (-one.standing, _decomposing(one.reagents) > _decomposing(case.run.precursors))
        )
        stays = f"If {named(phases)} will not go" if phases else "If nothing else helps"
        yield 0.3, Advice("route", f"{stays}, other reagents may react by another path. {_use(route)}.", route)


def _decomposing(reagents: Iterable[Reagent]) -> int:
    """Nitrates, hydroxides and organic salts leave a fine, fresh oxide."""
    return sum(not one.elements.isdisjoint({"N", "H"}) for one in reagents)


def _avoids(route: Route, phase: Finding) -> bool:
    """Whether one of its cations is already bound to another element, and the phase is not itself a reagent."""
    held = [one.elements - VOLATILE for one in route.reagents]
    bound = [all(each - phase.cations for each in held if element in each) for element in phase.cations]
    return any(bound) and phase.cations not in held


def _use(route: Route) -> str:
    if not isinstance(route, TwoStep):
        return f"Use {' + '.join(route.precursors)}"
    made = " and ".join(f"{name} from {' + '.join(first.precursors)}" for name, first in route.made_from.items())
    return f"First make {made}, then fire {' + '.join(route.precursors)}"


def _doubt(target: Formula) -> list[str]:
    found = stability(target)
    if found.status == "computed" and (found.above_hull_ev or 0) >= NEAR_HULL_EV:
        return [f"The target may not exist. {found.reason} If it does:"]
    return []
