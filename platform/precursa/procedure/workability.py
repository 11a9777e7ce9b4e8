"""The fourth rule of feasibility: there is an atmosphere and a vessel in which the route goes, and goes safely."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from precursa.chemistry.formula import TRACE_PER_ATOM, Formula
from precursa.chemistry.oxidation import balance_charges
from precursa.chemistry.reactions.balancing import any_moles
from precursa.chemistry.reactions.byproducts import byproducts
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.reagents.identity import Reagent, by_name
from precursa.energetics.charges import imbalance
from precursa.energetics.heat import thermite
from precursa.energetics.hull import substance
from precursa.energetics.plausibility import is_implausible
from precursa.energetics.reach import beyond_a_furnace
from precursa.energetics.reaction import OXYGEN_BAR, starting_energy_ev
from precursa.energetics.table import ZERO_C_K, table
from precursa.errors import InputError
from precursa.procedure.at_sight import GATE_K, UPHILL_EV, Sight
from precursa.procedure.atmosphere import Atmospheres, Fault, Obstacle, atmospheres, likely_gases
from precursa.procedure.clashes import clash, misfit
from precursa.procedure.demands import demand_of
from precursa.procedure.temperature_limits import ceiling, reacting_k

# How far a target lies above the hull is the same for every route, and is for `stability` to say. No more than this
# counts against a route, so that a poor energy for a real phase does not leave it with none.
_OWN_HEIGHT_EV = 0.1
_COOLEST_K = 500
# An unknown amount of one of these is no trace, or takes the place of oxygen, so the host's oxygen balance is not its.
_ALKALI_OR_ANION = ("Li", "Na", "K", "F", "N", "H")
_KEY = attrgetter("key")


class Question(NamedTuple):
    target: Formula  # anhydrous
    reagents: Sequence[Reagent]  # a set that balances
    moles: Mapping[Reagent, float] | None = None
    downhill: bool = False  # a bound has settled the energy already


def works(sight: Sight, reagents: Sequence[Reagent]) -> bool:
    """Whether a set may be offered for the target of `sight`: all four rules.

    An implausible formula has no chemistry by which to apply the fourth. `Predictor` refuses it before ranking.
    """
    return each_works([(sight, reagents)])[0]


def each_works(sets: Sequence[tuple[Sight, Sequence[Reagent]]]) -> list[bool]:
    """Each rule goes through all the sets before the next begins, which keeps its code in the CPU's cache."""
    keyed = [(sight, reagents, tuple(map(_KEY, reagents))) for sight, reagents in sets]
    balanced = []
    for sight, reagents, key in keyed:
        if key not in sight.verdicts:
            sight.verdicts[key] = verdict = is_feasible(sight.target, reagents)
            if verdict:
                balanced.append((sight, reagents, key))
    if doubtful := [each for each in balanced if not each[0].passes(each[1])]:
        asked = [Question(sight.target, reagents, None, sight.is_downhill(reagents)) for sight, reagents, _ in doubtful]
        for (sight, _, key), found in zip(doubtful, judge_each(asked), strict=True):
            sight.verdicts[key] = isinstance(found, Atmospheres) or is_implausible(sight.target)
    return [sight.verdicts[key] for sight, _, key in keyed]


def judge(
    target: Formula, reagents: Sequence[Reagent], moles: Mapping[Reagent, float] | None = None
) -> Atmospheres | Obstacle:
    """The atmospheres in which a set that balances can work, or why there is none. `target` is anhydrous."""
    return judge_each([Question(target, reagents, moles)])[0]


def judge_each(questions: Sequence[Question]) -> list[Atmospheres | Obstacle]:
    dangers = list(map(_danger, questions))
    safe = [question for question, danger in zip(questions, dangers, strict=True) if danger is None]
    trials = [
        (moles, byproducts(target, moles, 0)) if moles else trial(target, reagents)
        for target, reagents, moles, _ in safe
    ]
    found = [atmospheres(each.target, each.reagents, gases) for each, (_, gases) in zip(safe, trials, strict=True)]
    verdicts = map(_unless_uphill, safe, trials, found)
    return [danger or next(verdicts) for danger in dangers]


def _danger(question: Question) -> Obstacle | None:
    """What rules a set out before any balance is needed."""
    target, reagents, moles, _ = question
    if fire := thermite(target, reagents, moles):
        return Obstacle(Fault.THERMITE, str(fire))
    if why := clash(target, reagents) or misfit(target, reagents):
        return Obstacle(Fault.OTHER, why)
    if _sheds_oxygen(target):
        return Obstacle(Fault.OTHER, "the target has more oxygen than its cations can bind, and no firing keeps it")
    return None


def _unless_uphill(
    question: Question, balance: tuple[Mapping[Reagent, float], Mapping[str, float]], found: Atmospheres | Obstacle
) -> Atmospheres | Obstacle:
    moles, released = balance
    if isinstance(found, Obstacle) or question.downhill or not moles:
        return found
    if (uphill_ev := _uphill_ev(question.target, moles, released, found)) > UPHILL_EV:
        fault = Fault.SPARE_OXYGEN if released.get("O2", 0) > 0 else Fault.OTHER
        return Obstacle(fault, f"the reaction is uphill by {uphill_ev:.2f} eV for each atom")
    return found


def trial(target: Formula, reagents: Sequence[Reagent]) -> tuple[dict[Reagent, float], dict[str, float]]:
    """The moles and the gases of one way to balance the set. With an unknown amount, the gases of the host alone."""
    if not target.unknown:
        try:
            moles = any_moles(target, by_name(reagents))  # the same choice in any order
        except InputError:
            pass
        else:
            return moles, byproducts(target, moles, 0)
    gases, trace = likely_gases(target, reagents), 2 * TRACE_PER_ATOM * sum(target.amounts.values())
    dopants = {element for element in target.unknown if target.amounts[element] < trace}
    if "O" in target.unknown or not dopants.isdisjoint(_ALKALI_OR_ANION):
        return {}, gases
    host = Formula.of({element: amount for element, amount in target.amounts.items() if element not in dopants})
    try:
        moles = any_moles(host, [one for one in reagents if dopants.isdisjoint(one.elements)])
    except InputError:  # it leans on a dopant's source, which only matters where no gas makes up the difference
        return {}, gases | ({"O2": -host.amounts.get("O", 0)} if demand_of(target).reducer is None else {})
    return {}, gases | byproducts(host, moles, 0)


def unchecked(target: Formula) -> str | None:
    """Why the energies of routes to this target cannot be judged, if they cannot."""
    if lacking := table().lacks(target.amounts):
        return f"Not checked by energy: the table has no phases of {', '.join(lacking)}."
    return None


def _uphill_ev(
    target: Formula, moles: Mapping[Reagent, float], released: Mapping[str, float], found: Atmospheres
) -> float:
    """Per atom, in the usual atmosphere; 0 if it is not known."""
    amounts = target.amounts
    if not released or table().lacks(amounts) or _has_low_stand_in(target):
        return 0.0  # with no gas, the reagents are themselves a mixture that lies on or above the hull
    hottest_k = min(max(reacting_k(target), GATE_K), ceiling(target).temperature_c + ZERO_C_K)
    temperature_k = max(100 * round(hottest_k / 100), _COOLEST_K)

    start_ev = starting_energy_ev(moles, released, temperature_k, OXYGEN_BAR[next(iter(found.gases))])
    if start_ev is None:
        return 0.0
    return (_end_ev(target, temperature_k) - start_ev) / sum(amounts.values())


@lru_cache(maxsize=4096)
def _sheds_oxygen(target: Formula) -> bool:
    """Whether it is unreported and far above a lower oxide and O2, which the gas of a reagent must not hide."""
    amounts = target.amounts
    if "O" not in amounts or imbalance(amounts).charge >= 0 or table().lacks(amounts):
        return False
    return (listed := table().find(amounts)) is not None and not listed.known and listed.above_hull_ev > UPHILL_EV


def _has_low_stand_in(target: Formula) -> bool:
    """Lu stands in for Yb, but has nothing like Yb(II)."""
    return not target.amounts.keys().isdisjoint(table().stand_ins) and "air" not in demand_of(target).choices


@lru_cache(maxsize=4096)
def _end_ev(target: Formula, temperature_k: float) -> float:
    amounts = target.amounts
    lowest_ev = (made := substance(amounts)).lowest_ev(temperature_k)
    if not made.listed or beyond_a_furnace(target):
        return lowest_ev
    own_ev = made.energy_ev(temperature_k)
    if "O" in amounts and balance_charges(target).surplus > 0:
        return own_ev  # the hull would hide the cost of its extra oxygen by giving it off again
    return min(own_ev, lowest_ev + _OWN_HEIGHT_EV * sum(amounts.values()))
