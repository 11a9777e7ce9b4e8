"""Turns a firing that went wrong into routes that are ready to weigh and fire."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import solve
from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.curation import Dropped, vet
from precursa.corpus.recipe import IMPURE, UNCLEAR, Recipe
from precursa.energetics.plausibility import why_implausible
from precursa.energetics.stability import stability
from precursa.energetics.table import NEAR_HULL_EV
from precursa.errors import InputError, naming
from precursa.planning.advice.case import Case, Change, purity
from precursa.planning.advice.findings import Finding, read_findings
from precursa.planning.advice.history import History
from precursa.planning.advice.other_routes import other_routes
from precursa.planning.advice.remedies import NextFiring, next_firings
from precursa.planning.advice.wishes import granted
from precursa.planning.details import by_reagent, with_details
from precursa.planning.limits import read_limits
from precursa.planning.options import Trouble
from precursa.planning.plans import batch_of
from precursa.planning.results import Route, TwoStep
from precursa.planning.runs import Run
from precursa.planning.stages import Stages
from precursa.procedure.check import check, dangers
from precursa.procedure.choose.excess import weighable_excess
from precursa.procedure.render.changes import changes_in_words
from precursa.procedure.types import Batch, Objection, Wish

BATCH_G = 5.0  # of advice, unless a mass is asked for
_ROUTES_CONSIDERED = 5
_OF_A_SUCCESS = 3  # the weight of going back to a run that worked, above that of any remedy
_CHANGES: tuple[Change, ...] = ("atmosphere", "temperature", "excess", "regrind")


@dataclass(frozen=True, slots=True)
class Advice:
    change: Change
    reason: str
    route: TwoStep | Route  # with the change applied to its masses, firing and procedure

    def to_json(self) -> str:
        return TypeAdapter(Advice).dump_json(self).decode()


def troubleshoot(asked: Trouble, stages: Stages) -> list[Advice]:
    """What to change, best first; nothing if the product was pure."""
    run = asked.run()
    why = why_implausible(run.recipe.target)
    if why and not stages.runs.already_made([run.recipe.target], asked.runs):
        raise InputError(why)
    failure = _as_a_failure(run)
    target, reagents = failure.target, frozenset(failure.precursors)
    findings, unread = read_findings(failure.found, target)
    if unread:
        with naming("found"):
            raise unread[0]
    if failure.found and not findings and (purity(failure) or 1) > 0.99:
        return []
    if asked.auto_excess:
        failure = _with_suggested_excess(failure, stages)

    runs = (*asked.runs, Run.of(failure))
    options = asked.model_copy(
        update={"grams": asked.grams or BATCH_G, "excess": {}, "auto_excess": False, "runs": runs}
    )
    history = stages.runs.histories([target], runs).get(0) or History(target, [failure], stages.evidence)
    limits = read_limits(options)
    options.check_keys()
    case = history.case(failure, Batch(additives=options.additives), by_reagent(options.ratio))
    for_others = options.model_copy(update={"top": _ROUTES_CONSIDERED, "excess": dict(failure.excess)})
    [result] = stages.answer([(run.target, None)], for_others, limits, details=True)

    usual = granted(case.profile, case.evidence, Wish(has_worked=history.success(reagents) is not None))
    danger = usual if isinstance(usual, Objection) else None
    ranked = [
        (each.weight, Advice("route", each.reason, each.route)) for each in other_routes(case, history, result, danger)
    ]
    firings = [each for each in next_firings(case) if not history.has_failed(reagents, each.wish)]
    firings = [*_back_to_a_success(case, history), *firings]
    as_weighed = {reagent(label): label for label in run.precursors if reagent(label) in reagents}
    batch, own = replace(batch_of(options), required_forms=as_weighed), stages.ranker.route(target, reagents)
    again = [(target, replace(own, wish=firing.wish), batch) for firing in firings]
    for firing, route in zip(firings, with_details(again, options.ratio, stages.evidence), strict=True):
        ranked.append((firing.weight, Advice(firing.change, firing.reason, route)))
    ranked.sort(key=lambda pair: -pair[0])
    advice = [each for _, each in ranked if not dangers(each.route.objections)][: options.top]
    if not advice and danger:
        verdict = "are dangerous" if danger.is_unsafe else "cannot work"
        raise InputError(f"these reagents {verdict}, as {danger.reason}, and no other route is known")
    if not advice:  # an empty list would say that the product was pure
        raise InputError("every change that the rules suggest has failed in your runs, and no other route is known")
    advice[0] = replace(advice[0], reason=_with_caveats(advice[0].reason, case, findings))
    return advice


def _as_a_failure(run: Run) -> Recipe:
    recipe = vet(run.recipe)
    if isinstance(recipe, Dropped):
        raise InputError(f"cannot make {run.target}: {': '.join(filter(None, recipe))}")
    if isinstance(why := solve(recipe.target, recipe.precursors), str):
        raise InputError(f"cannot make {run.target}: {why}")
    if strange := [element for element, _ in recipe.excess if element not in recipe.target.amounts]:
        raise InputError(f"excess: {run.target} holds no {strange[0]}")
    return replace(recipe, outcome=IMPURE) if recipe.worked or recipe.outcome == UNCLEAR else recipe


def _with_suggested_excess(run: Recipe, stages: Stages) -> Recipe:
    """The run as it was if it was weighed with `excess="auto"`."""
    as_fired = History(run.target, [], stages.evidence).case(replace(run, excess=())).as_fired
    suggested = weighable_excess(as_fired.weighing.suggested_excess, run.target, run.precursors)
    return replace(run, excess=tuple((suggested | dict(run.excess)).items()))


def _back_to_a_success(case: Case, history: History) -> Iterator[NextFiring]:
    """A run of the same reagents that worked, if it differs from this one."""
    good = history.success(frozenset(case.run.precursors))
    if good is None:
        return
    wish, firing, overruled_by = history.as_it_worked(good)
    changes = changes_in_words(case.as_fired, firing)
    if case.run.excess and not good.excess:
        changes["excess"] = "Weigh no excess."
    if change := next((change for change in _CHANGES if change in changes), None):
        sentences = ["Go back to your own run of these reagents.", history.told(good)]
        if overruled_by:
            sentences += [f"That cannot be repeated as it was: {overruled_by.reason}.", *changes.values()]
        yield NextFiring(change, _OF_A_SUCCESS, " ".join(sentences), wish)


def _with_caveats(reason: str, case: Case, findings: list[Finding]) -> str:
    """The first advice also says if the firing was unsafe or the target is in doubt, and what a type was taken for."""
    sentences = [reason]
    unsafe = [objection.reason for objection in check(case.profile, case.as_fired) if objection.is_unsafe]
    if unsafe and not any(each in reason for each in unsafe):
        sentences.append(f"Do not repeat that firing as it was: {unsafe[0]}.")
    found = stability(case.target)
    if found.status == "computed" and (found.above_hull_ev or 0) >= NEAR_HULL_EV:
        sentences.insert(0, f"The target may not exist. {found.reason} If it does:")
    for finding in findings:
        if finding.assumed:
            sentences.append(f"{finding.name!r} is taken to be {Formula.of(finding.amounts).text}.")
    return " ".join(sentences)
