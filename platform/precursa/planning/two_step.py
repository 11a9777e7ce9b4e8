"""Routes that make an intermediate first, and then the target from that."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.energetics.intermediates import WEIGHED_AS_SALTS, Pair, reacting_pairs
from precursa.planning.conditions import Conditions
from precursa.planning.details import is_open_to_air
from precursa.planning.limits import Limits
from precursa.planning.options import WeighOptions
from precursa.planning.ranker import Ranker
from precursa.planning.results import Result, Route, TwoStep
from precursa.procedure.at_sight import Sight
from precursa.procedure.handling import handling
from precursa.procedure.workability import works

OFFERED = 3
_REMEMBERED = 4096
_A_POWDER = Conditions(powder_only=True)
Fill = Callable[[Sequence[tuple[Formula, Route]], Sequence[WeighOptions]], None]
_Made = tuple[Reagent, ...]


class TwoStepPlanner:
    def __init__(self, ranker: Ranker, fill_details: Fill) -> None:
        self._ranker, self._fill_details = ranker, fill_details
        self._first_steps: dict[tuple[Reagent, Limits], Route | None] = {}  # a screen asks for the same few again

    def plan(self, answers: Sequence[tuple[Formula, Result]], options: WeighOptions, limits: Limits) -> None:
        """Fill `two_step` of results whose routes have their details. `limits` hold for all that is bought."""
        drafts = [list(islice(_last_steps(target, result.routes, limits), OFFERED + 1)) for target, result in answers]
        first_steps = self._ranked({one for each in drafts for _, made in each for one in made}, limits)
        chosen: list[tuple[Formula, TwoStep, _Made]] = []
        for (target, result), found in zip(answers, drafts, strict=True):
            usable = [each for each in found if _can_make(*each, first_steps, limits, result.routes[0])][:OFFERED]
            result.two_step = tuple(step for step, _ in usable)
            chosen += [(target, step, made) for step, made in usable]
        if not chosen:
            return
        self._fill_details(
            [(target, step) for target, step, _ in chosen], [_for_last(step, made, options) for _, step, made in chosen]
        )
        # Without masses, one intermediate is made in the same way for every target.
        batches: dict[tuple[Reagent, int], tuple[tuple[Formula, Route], WeighOptions]] = {}
        for _, step, made in chosen:
            for one in made:
                key = one, id(step) if step.sheet else 0
                if key not in batches:
                    route = replace(first_steps[one], conditions=_A_POWDER)
                    batches[key] = (_as_target(one), route), _for_first(one, step, made, options)
                step.made_from[one.name] = batches[key][0][1]
        self._fill_details([route for route, _ in batches.values()], [batch for _, batch in batches.values()])

    def _ranked(self, intermediates: set[Reagent], limits: Limits) -> dict[Reagent, Route]:
        """The likeliest route to each that has one."""
        limits = replace(limits, require=frozenset(), stock=limits.stock and limits.stock | limits.require)
        remembered = self._first_steps if len(self._first_steps) < _REMEMBERED else {}
        new = sorted((one for one in intermediates if (one, limits) not in remembered), key=str)
        for one, routes in zip(new, self._ranker.rank(list(map(_as_target, new)), limits=limits), strict=True):
            remembered[one, limits] = next((route for route in routes if one not in route.reagents), None)
        self._first_steps = remembered
        return {one: route for one in intermediates if (route := remembered[one, limits])}


def _last_steps(target: Formula, routes: Sequence[Route], limits: Limits) -> Iterator[tuple[TwoStep, _Made]]:
    """For each pair of phases, the first workable set of its intermediates and of reagents for the rest."""
    in_air, seen, sight = is_open_to_air(routes[0]), set(limits.failed), Sight(target)
    for pair in reacting_pairs(target, in_air=in_air):
        made = tuple(reagent(phase.formula) for phase in pair.intermediates)
        if any(map(limits.excludes, made)):
            continue
        sets = (frozenset(made) | bought for bought in _the_rest(target, pair, routes, in_air, limits))
        if step := next((each for each in sets if each not in seen and works(sight, tuple(each))), None):
            seen.add(step)
            yield TwoStep(tuple(step)), made


def _the_rest(
    target: Formula, pair: Pair, routes: Sequence[Route], in_air: bool, limits: Limits
) -> Iterator[frozenset[Reagent]]:
    """Sources of what the intermediates lack, as the one-step routes have them. A plain oxide comes before a salt."""
    elements = target.amounts.keys() - {"O"}
    held = elements & {element for phase in pair.intermediates for element in phase.amounts}
    partners = [phase for phase in pair.phases if phase not in pair.intermediates]
    partnered = {element for phase in partners for element in phase.amounts} - {"O"}
    plain: frozenset[Reagent] = frozenset()
    if partners and not ("O" in target.amounts and partnered <= WEIGHED_AS_SALTS):
        alike = (one for route in routes for one in route.reagents if one.elements == partners[0].amounts.keys())
        plain = frozenset(filter(limits.permits, [next(alike, None) or reagent(partners[0].formula)]))
    wanted = elements - held | partnered
    for route in routes:
        sources = frozenset(one for one in route.reagents if one.elements & elements <= wanted)
        with_plain = plain | {one for one in sources if not plain or partnered.isdisjoint(one.elements)}
        # Out of air, the plain oxide may have to join the others, to make the oxygen exact.
        yield from (with_plain, sources) if in_air else (sources, with_plain, sources | plain)


def _can_make(step: TwoStep, made: _Made, first_steps: dict[Reagent, Route], limits: Limits, direct: Route) -> bool:
    """Within the limits, and without a glovebox if the `direct` route needs none."""
    if not all(one in first_steps for one in made):
        return False
    weighed = [*step.reagents, *(bought for one in made for bought in first_steps[one].reagents)]
    return limits.require.issubset(weighed) and (not _needs_glovebox(weighed) or _needs_glovebox(direct.reagents))


def _needs_glovebox(reagents: Sequence[Reagent]) -> bool:
    return any(handling(one).glovebox for one in reagents)


def _as_target(one: Reagent) -> Formula:
    return Formula(one.name, one.amounts)


def _for_last(step: TwoStep, made: _Made, options: WeighOptions) -> WeighOptions:
    """An excess goes in with a bought reagent. More of an intermediate would bring its other elements too."""
    if not options.excess:
        return options
    excess = {each: share for each, share in options.excess.items() if not _only_in(made, step, each)}
    return options.model_copy(update={"excess": excess})


def _for_first(one: Reagent, step: TwoStep, made: _Made, options: WeighOptions) -> WeighOptions:
    grams = next(line.mass_g for line in step.sheet.lines if line.reagent == one.name) if step.sheet else None
    wanted = (step.suggested_excess or {}) | options.excess if options.auto_excess else options.excess
    excess = {each: share for each, share in wanted.items() if each in one.elements and _only_in(made, step, each)}
    return options.model_copy(update={"grams": grams, "excess": excess, "auto_excess": False, "additives": {}})


def _only_in(made: _Made, step: TwoStep, element: str) -> bool:
    carriers = [one for one in step.reagents if element in one.elements]
    return bool(carriers) and all(one in made for one in carriers)
