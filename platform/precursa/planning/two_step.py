"""Routes that make an intermediate first, and then the target from that."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.energetics.intermediates import WEIGHED_AS_SALTS, Pair, reacting_pairs
from precursa.knowledge.gases import Atmosphere
from precursa.planning.details import with_details
from precursa.planning.evidence import EvidenceSource
from precursa.planning.limits import Limits
from precursa.planning.ranker import Ranker
from precursa.planning.results import Route, TwoStep
from precursa.procedure.check import can_be_offered, dangers
from precursa.procedure.profile.reagent import reagent_profile
from precursa.procedure.render.changes import excess_in_words
from precursa.procedure.types import Batch, Wish

OFFERED = 3
_REMEMBERED = 4096
_A_POWDER = Wish(powder_only=True)


class _LastStep(NamedTuple):
    target: Formula
    reagents: tuple[Reagent, ...]
    intermediates: tuple[Reagent, ...]  # those of the reagents that are made, and not bought

    def only_intermediates_hold(self, element: str) -> bool:
        carriers = [one for one in self.reagents if element in one.elements]
        return bool(carriers) and all(one in self.intermediates for one in carriers)


class TwoStepPlanner:
    def __init__(self, ranker: Ranker, evidence: EvidenceSource) -> None:
        self._ranker, self._evidence = ranker, evidence
        self._first_steps: dict[tuple[Reagent, Limits], Route | None] = {}  # a screen asks for the same few again

    def plan(
        self,
        answers: Sequence[tuple[Formula, Sequence[Route]]],
        batch: Batch,
        ratio: Mapping[str, float],
        limits: Limits,
    ) -> list[tuple[TwoStep, ...]]:
        """The routes in two steps for each target, given its direct routes with their details.

        `limits` hold for all that is bought.
        """
        drafts = [list(islice(_last_steps(target, routes, limits), OFFERED + 1)) for target, routes in answers]
        first_steps = self._ranked({one for steps in drafts for step in steps for one in step.intermediates}, limits)
        chosen = []
        for (_, routes), steps in zip(answers, drafts, strict=True):
            chosen.append([step for step in steps if _can_be_made(step, first_steps, limits, routes[0])][:OFFERED])
        detailed = iter(self._detailed([step for steps in chosen for step in steps], first_steps, batch, ratio))
        return [tuple(filter(_meets_no_danger, islice(detailed, len(steps)))) for steps in chosen]

    def _detailed(
        self, steps: Sequence[_LastStep], first_steps: Mapping[Reagent, Route], batch: Batch, ratio: Mapping[str, float]
    ) -> list[TwoStep]:
        asked = [(step.target, TwoStep(step.reagents), _batch_of_last_step(step, batch)) for step in steps]
        routes = with_details(asked, ratio, self._evidence)

        # Without masses, one intermediate is made in the same way for every target.
        def key(one: Reagent, place: int) -> tuple[Reagent, int | None]:
            return one, place if routes[place].sheet else None

        wanted = {}
        for place, step in enumerate(steps):
            for one in step.intermediates:
                if key(one, place) not in wanted:
                    first_batch = _batch_of_first_step(one, step, routes[place], batch)
                    wanted[key(one, place)] = _as_target(one), first_steps[one], first_batch
        made = dict(zip(wanted, with_details(list(wanted.values()), ratio, self._evidence), strict=True))
        return [
            _with_first_steps(routes[place], {one.name: made[key(one, place)] for one in step.intermediates})
            for place, step in enumerate(steps)
        ]

    def _ranked(self, intermediates: set[Reagent], limits: Limits) -> dict[Reagent, Route]:
        """The likeliest route to each intermediate that has one, as a powder."""
        stock = None if limits.stock is None else limits.stock | limits.require
        limits = replace(limits, require=frozenset(), stock=stock)
        remembered = self._first_steps if len(self._first_steps) < _REMEMBERED else {}
        new = sorted((one for one in intermediates if (one, limits) not in remembered), key=str)
        for one, routes in zip(new, self._ranker.rank(list(map(_as_target, new)), limits=limits), strict=True):
            first = next((route for route in routes if one not in route.reagents), None)
            remembered[one, limits] = replace(first, wish=_A_POWDER) if first else None
        self._first_steps = remembered
        return {one: route for one in intermediates if (route := remembered[one, limits])}


def _last_steps(target: Formula, routes: Sequence[Route], limits: Limits) -> Iterator[_LastStep]:
    """For each pair of phases, the first feasible set of its intermediates and of reagents for the rest."""
    firing = routes[0].temperature
    in_air = firing is not None and firing.atmosphere in (Atmosphere.AIR, Atmosphere.OXYGEN)
    seen = set(limits.failed)
    for pair in reacting_pairs(target, in_air=in_air):
        intermediates = tuple(reagent(phase.formula) for phase in pair.intermediates)
        if any(map(limits.excludes, intermediates)):
            continue
        for bought in _bought_reagents(target, pair, routes, in_air, limits):
            reagents = bought.union(intermediates)
            if reagents not in seen and can_be_offered(target, tuple(reagents)):
                seen.add(reagents)
                yield _LastStep(target, tuple(reagents), intermediates)
                break


def _bought_reagents(
    target: Formula, pair: Pair, routes: Sequence[Route], in_air: bool, limits: Limits
) -> Iterator[frozenset[Reagent]]:
    """Sources of what the intermediates lack, as the direct routes have them. A plain oxide comes before a salt."""
    elements = target.amounts.keys() - {"O"}
    in_intermediates = {element for phase in pair.intermediates for element in phase.amounts}
    partners = [phase for phase in pair.phases if phase not in pair.intermediates]
    in_partners = {element for phase in partners for element in phase.amounts} - {"O"}

    plain: frozenset[Reagent] = frozenset()  # the partner itself, if it is weighed as such
    if partners and not ("O" in target.amounts and in_partners <= WEIGHED_AS_SALTS):
        alike = (one for route in routes for one in route.reagents if one.elements == partners[0].amounts.keys())
        partner = next(alike, None) or reagent(partners[0].formula)
        if limits.permits(partner):
            plain = frozenset({partner})

    wanted = (elements - in_intermediates) | in_partners
    for route in routes:
        sources = frozenset(one for one in route.reagents if one.elements & elements <= wanted)
        with_plain = plain | {one for one in sources if not plain or in_partners.isdisjoint(one.elements)}
        if in_air:
            yield from (with_plain, sources)
        else:  # the plain oxide may have to join the others, to make the oxygen exact
            yield from (sources, with_plain, sources | plain)


def _can_be_made(step: _LastStep, first_steps: Mapping[Reagent, Route], limits: Limits, direct: Route) -> bool:
    """Whether it keeps to the limits, and needs no glovebox if the `direct` route needs none."""
    if not all(one in first_steps for one in step.intermediates):
        return False
    weighed = [*step.reagents, *(bought for one in step.intermediates for bought in first_steps[one].reagents)]
    return limits.require.issubset(weighed) and (not _needs_glovebox(weighed) or _needs_glovebox(direct.reagents))


def _with_first_steps(last: TwoStep, made_from: dict[str, Route]) -> TwoStep:
    """The last step's own masses have no excess that an intermediate carries, so a note says where it is."""
    notes = list(last.notes)
    for name, first in made_from.items():
        if first.sheet and first.firing and (excess := first.firing.weighing.excess):
            notes.append(f"{name} is made with {excess_in_words(excess)}: add no more in this step.")
    return replace(last, made_from=made_from, notes=tuple(notes))


def _meets_no_danger(route: TwoStep) -> bool:
    """A ratio or an additive can bring a danger to any step, and the others are then of no use."""
    return not any(dangers(step.objections) for step in (route, *route.made_from.values()))


def _needs_glovebox(reagents: Iterable[Reagent]) -> bool:
    return any(reagent_profile(one).needs_glovebox for one in reagents)


def _as_target(one: Reagent) -> Formula:
    return Formula(one.name, one.amounts)


def _batch_of_last_step(step: _LastStep, batch: Batch) -> Batch:
    """An excess goes in with a bought reagent. More of an intermediate would bring its other elements too."""
    if not batch.excess:
        return batch
    excess = {element: share for element, share in batch.excess.items() if not step.only_intermediates_hold(element)}
    return replace(batch, excess=excess)


def _batch_of_first_step(intermediate: Reagent, step: _LastStep, route: Route, batch: Batch) -> Batch:
    """As much as the last step takes, with any excess that only an intermediate can carry."""
    grams = None
    if route.sheet:
        grams = next(line.mass_g for line in route.sheet.lines if line.reagent == intermediate.name)
    wanted = {**(route.suggested_excess or {}), **batch.excess} if batch.auto_excess else batch.excess
    excess = {
        element: share
        for element, share in wanted.items()
        if element in intermediate.elements and step.only_intermediates_hold(element)
    }
    return Batch(grams, batch.stock, None, batch.required_forms, batch.purity, excess)
