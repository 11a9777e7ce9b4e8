"""What turns a ranked set into something to act on: reaction, masses, firing, energetics, precedents, cautions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.balancing import Balance, balance_moles
from precursa.chemistry.reactions.feasibility import needed
from precursa.chemistry.reactions.weighing import weigh
from precursa.chemistry.reagents.bottles import Bottle, Stock
from precursa.chemistry.reagents.identity import Reagent, by_name, reagent
from precursa.energetics.impurities import likely_impurities, with_leftovers
from precursa.energetics.reaction import driving_force_ev
from precursa.errors import InputError
from precursa.model.conditions import ConditionsModel
from precursa.planning.firing import Firing, bench_plan, excess_for, plan_firing
from precursa.planning.options import WeighOptions
from precursa.planning.results import Energetics, Route
from precursa.procedure.atmosphere import likely_gases
from precursa.procedure.bench import Plan
from precursa.procedure.conversion import NET_EQUATION
from precursa.procedure.drying import Dried, dried, is_wet, must_be_dry
from precursa.procedure.excess import by_itself
from precursa.procedure.hazards import cautions, runaway, with_bystanders
from precursa.procedure.methods import Method
from precursa.procedure.programme import procedure
from precursa.procedure.tubes import bursting
from precursa.procedure.workability import unchecked

if TYPE_CHECKING:
    from precursa.planning.precedents import Precedents


@dataclass(slots=True)
class _Job:
    """One route on its way through the stages."""

    target: Formula
    route: Route
    options: WeighOptions
    balance: Balance | None
    dry: Dried | None = None


def fill_details(
    routes: Sequence[tuple[Formula, Route]],
    batches: Sequence[WeighOptions],
    conditions: ConditionsModel | None,
    precedents: "Precedents | None",
) -> None:
    """`batches` has the options of each route, which all have the same stock.

    Each stage goes through all the routes before the next begins, which keeps its code and tables in the CPU's cache.
    """
    stock = batches[0].bottles() if batches else None
    jobs = [_Job(*item, options, _fill_reaction(*item, options)) for item, options in zip(routes, batches, strict=True)]
    reactions = [(target, route.reagents, route.reaction) for target, route in routes]
    firings = plan_firing(conditions, reactions, precedents.fired_c if precedents else None)
    for job, firing in zip(jobs, firings, strict=True):
        _fill_firing(job, firing, stock)
    for job in jobs:
        if job.balance and job.options.grams is not None:
            _fill_sheet(job.balance, job.route, job.options.grams, job.options, stock, job.dry)
    impurities = [likely_impurities(target, in_air=is_open_to_air(route)) for target, route in routes]
    for job, its in zip(jobs, impurities, strict=True):
        _fill_energetics(job, its)
    for job in jobs:
        _fill_cautions_and_procedure(job)
    if precedents is not None:
        for target, route in routes:
            route.precedents = precedents.nearest(target, route.reagents)


def is_open_to_air(route: Route) -> bool:
    return route.temperature is not None and route.temperature.atmosphere in ("air", "oxygen")


def _fill_firing(job: _Job, usual: Firing, stock: Stock | None) -> None:
    target, route, options = job.target, job.route, job.options
    firing = route.temperature = route.conditions.applied(usual) if route.conditions else usual
    route.suggested_excess = excess_for(target, firing)
    if route.conditions and route.conditions.excess:  # one that is asked for now beats the one on record
        route.suggested_excess = route.suggested_excess | route.conditions.excess
        job.options = options.model_copy(update={"excess": route.conditions.excess | options.excess})
    if firing.atmosphere == "sealed" or must_be_dry(target):
        job.dry = dried([*route.reagents, *map(reagent, options.additives)], stock, options.required())


def _fill_cautions_and_procedure(job: _Job) -> None:
    target, route, firing = job.target, job.route, job.route.temperature
    assert firing
    heat = runaway(target, job.balance.moles, route.reaction.released) if job.balance and route.reaction else ()
    route.cautions = heat + cautions(target, route.reagents, route.reaction, furnace_gas=firing.gas)
    if additives := job.options.additives:
        route.cautions = with_bystanders(route.cautions, target, route.reagents, list(map(reagent, additives)))
    plan = _plan(job, firing, bool(heat))
    route.procedure = partial(procedure, plan) if plan else ()  # type: ignore[assignment]  # see `results`


def _plan(job: _Job, firing: Firing, violent: bool) -> Plan | None:
    target, route, options, dry = job.target, job.route, job.options, job.dry
    released = route.reaction.released if route.reaction else likely_gases(target, route.reagents)
    if not (plan := bench_plan(target, route.reagents, firing, released, violent)):
        return None
    sheet, suggested = route.sheet, route.suggested_excess or {}
    weighed_in = (suggested if options.auto_excess else options.excess) if sheet else {}
    plan.masses_g, plan.hydrates = sheet.grams if sheet else {}, dry.hydrates if dry else ()
    plan.excess = {element: share for element, share in suggested.items() if element not in weighed_in}
    plan.weighed_in = options.excess
    plan.impurities = route.energetics.impurities if route.energetics else ()
    if route.conditions:
        plan.regrind, plan.powder_bed = route.conditions.regrind, route.conditions.powder_bed
    return plan


def _fill_energetics(job: _Job, impurities: tuple[str, ...]) -> None:
    target, route, balance = job.target, job.route, job.balance
    force_ev, firing = None, route.temperature
    if why := unchecked(target):
        route.notes += (why,)
    if route.reaction and firing and firing.method is Method.CONVERSION:
        route.notes += (NET_EQUATION,)  # no step runs it, so its energy says nothing
    elif balance and route.reaction and firing and firing.hottest_c:
        force_ev = driving_force_ev(target, balance.moles, route.reaction.released, firing.hottest_c, firing.atmosphere)
        if force_ev is not None:
            impurities = with_leftovers(impurities, target, balance.moles, firing.hottest_c, force_ev)
    route.energetics = Energetics(force_ev and round(force_ev, 4), impurities)


def _fill_reaction(target: Formula, route: Route, options: WeighOptions) -> Balance | None:
    route.reagents, route.notes = tuple(by_name(route.reagents)), ()
    try:
        if target.unknown:
            raise InputError(f"the amount of {', '.join(sorted(target.unknown))} is not given")
        shares = _among(options.ratio, route.reagents)
        balance = balance_moles(target, route.reagents, shares if len(shares) > 1 else None)  # one is for another route
    except InputError as error:
        route.notes = (f"No masses: {error}.",)
        return None
    route.reaction = balance.reaction()
    return balance


def _fill_sheet(
    balance: Balance, route: Route, grams: float, options: WeighOptions, stock: Stock | None, dry: Dried | None
) -> None:
    target, required = balance.target, options.required()
    notes: list[str] = []
    additives = list(map(reagent, options.additives))
    weighed = [*route.reagents, *additives]
    excess = {symbol: share for symbol, share in options.excess.items() if symbol in needed(target)}
    if options.auto_excess:
        excess = by_itself(route.suggested_excess or {}, target, route.reagents) | excess
    purity = _among(options.purity, weighed)
    if dry:
        stock, notes = dry.stock, dry.notes
        required = {one: label for one, label in required.items() if not is_wet(Bottle(label))}
        purity = {reagent(label).name: share for label, share in purity.items()}
    notes += [f"No excess of {each}: no reagent has to supply it." for each in options.excess if each not in excess]
    try:
        if route.temperature and route.temperature.atmosphere == "sealed" and (why := bursting(additives)):
            raise InputError(why)
        route.sheet = weigh(
            balance, grams, required=required, stock=stock, purity=purity, excess=excess, additives=options.additives
        )
    except InputError as error:
        notes = [f"No masses: {error}."]
    route.notes = tuple(notes)


def _among(values: Mapping[str, float], reagents: Sequence[Reagent]) -> dict[str, float]:
    return {spelling: value for spelling, value in values.items() if reagent(spelling) in reagents} if values else {}
