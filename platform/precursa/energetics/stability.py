"""Whether a target can form, in words that a chemist can act on."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from precursa.chemistry import wording
from precursa.chemistry.elements import BASIC_METALS, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import states_in_air
from precursa.energetics.charges import bottled_charge, imbalance
from precursa.energetics.hosts import have_hosts, hosts, hosts_of_each, is_whole
from precursa.energetics.hull import System, hull, oxygen_ev, phase_ev, system
from precursa.energetics.plausibility import why_implausible
from precursa.energetics.table import NEAR_HULL_EV, NOISE_EV, Phase, table

Status = Literal["known", "near known", "computed", "unknown", "implausible"]

_ON_HULL_EV = 0.0005
_COOLEST_FIRING_K, _COOLEST_WITHOUT_A_BASE_K = 800, 1000  # the oxide of a rare earth is slower to react than soda
_HOTTEST_OXIDISED_K = 1400
_STARVED, _OVER_OXIDISED = 0.02, 0.05  # charge per atom beyond the usual states
_SLIGHT_GAIN_EV = 0.012  # from losing oxygen; enough where charge balance says the same, as the table favours oxygen
_OPENINGS = {
    "known": "A known phase,",
    "near known": "The analogue of a known phase, which is",
    "computed": "The table has no experimental structure for it. It is",
}
_OPEN_OXYGEN = re.compile(r"[-−–+±]\s*(?:[δΔdxyzε]|delta)\)?\s*$")  # O3-δ: whatever the furnace gives
_MINOR = 0.005  # a product with a smaller share of the atoms is not named
_WORTH_BATCHING = 8


@dataclass(frozen=True, slots=True)
class Stability:
    """What the table of computed energies says about a target, at 0 K."""

    status: Status
    above_hull_ev: float | None  # per atom; 0 if stable, and None if this composition has not been computed
    competes_with: tuple[str, ...]  # the lowest mixture of other phases with its composition, the main one first
    reason: str


class Placed:
    """A target's place in the table. It is anhydrous, and the table covers its elements."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self.listed = None if formula.unknown - {"O"} else table().find(formula.amounts)

    @property
    def system(self) -> System:
        return system(self.formula.amounts)

    @property
    def is_compound(self) -> bool:
        """Whether it has an entry of its own that is not just one member of a solid solution."""
        return self.listed is not None and (self.listed.known or is_whole(self.formula.amounts))

    @cached_property
    def hosts(self) -> list[Phase]:
        """Its own entry if it is a compound, or the end members of which it is a solid solution, the closest first."""
        if self.listed and self.is_compound:
            return [self.listed]
        return self.or_itself(hosts(self.formula.amounts, self.system))

    def or_itself(self, found: list[Phase]) -> list[Phase]:
        return found or ([self.listed] if self.listed else [])


@lru_cache(maxsize=2048)
def placed(formula: Formula) -> Placed:
    return Placed(formula)


def place_together(formulas: Sequence[Formula]) -> None:
    """Finds the hosts of many targets at once, ahead of the questions about each."""
    places = [placed(formula) for formula in formulas if not table().lacks(formula.amounts)]
    if len(places := [place for place in places if not place.is_compound]) >= _WORTH_BATCHING:
        for place, found in zip(places, hosts_of_each([each.formula.amounts for each in places]), strict=True):
            place.hosts = place.or_itself(found)


def stability(formula: Formula) -> Stability:
    """`formula` is anhydrous."""
    if slip := why_implausible(formula):
        return Stability("implausible", None, (), slip)
    if lacking := table().lacks(formula.amounts):
        return Stability("unknown", None, (), f"Not checked: the table of energies lacks {wording.listed(lacking)}.")
    place = placed(formula)
    listed, host, rivals = place.listed, next(iter(place.hosts), None), _rivals(place)
    status: Status
    if host is None:
        status, words = "unknown", "Neither it nor a close relative is in the table, so its energy is not known."
        words += f" It would have to be more stable than {' + '.join(rivals)}." if rivals else ""
    elif host != listed:
        status = "near known"
        words = f"Close in composition to the known phase {host.formula}; the limit of solid solution is not checked."
    else:
        status = _own_status(host)
        words = f"{_OPENINGS[status]} computed to be {_height(host)}{_against(host, rivals)}."
    unusual = beyond_a_furnace(formula) or (_outlook(host) if host and host == listed else "")
    if not formula.unknown and not (listed and listed.known) and (left := imbalance(formula.amounts)).charge < 0:
        unusual = f"Its charges do not balance, so expect less {left.anion} than is written."
    stand_ins = [
        f"The table lacks {element}, so {other} stands in, which holds only for {element}(III)."
        for element, other in table().stand_ins.items()
        if element in formula.amounts
    ]
    reason = " ".join(filter(None, [words, unusual, *stand_ins]))
    return Stability(status, listed.above_hull_ev if listed else None, rivals, reason)


def statuses(formulas: Sequence[Formula]) -> list[tuple[Status, float | None]]:
    """The status and the height that `stability` gives each, with no hull. None of them is implausible."""
    places = [None if table().lacks(formula.amounts) else Placed(formula) for formula in formulas]
    is_hosted = iter(have_hosts([place.formula.amounts for place in places if place and not place.is_compound]))
    found: list[tuple[Status, float | None]] = []
    for place in places:
        listed = place.listed if place else None
        if place and not place.is_compound and next(is_hosted):
            found.append(("near known", listed.above_hull_ev if listed else None))
        else:
            found.append((_own_status(listed), listed.above_hull_ev) if listed else ("unknown", None))
    return found


def _own_status(phase: Phase) -> Status:
    is_borrowed = not table().stand_ins.keys().isdisjoint(phase.amounts)
    return "computed" if not phase.known else "near known" if is_borrowed else "known"


@lru_cache(maxsize=2048)
def beyond_a_furnace(formula: Formula) -> str | None:
    """Why firing at up to 1 bar of oxygen cannot give this oxide as written, if it cannot."""
    amounts = formula.amounts
    if not _has_exact_oxygen(formula):
        return None
    if parent := converted_from(formula):
        return (
            "Firing does not give it. It is reached only by a low-temperature conversion: "
            f"make {parent}, then reduce that with CaH2."
        )
    if not (host := _oxidised_host(formula)):
        return None
    coolest_k = _COOLEST_WITHOUT_A_BASE_K if BASIC_METALS.isdisjoint(host.amounts) else _COOLEST_FIRING_K
    if _oxidised(amounts) <= _OVER_OXIDISED:
        loses = _gain_by_losing_oxygen_ev(host, _COOLEST_FIRING_K) > NOISE_EV
    else:
        loses = _gain_by_losing_oxygen_ev(host, coolest_k) > _SLIGHT_GAIN_EV
    if loses:
        return (
            "It needs more oxygen pressure than a furnace has: even in pure O2 it comes out short of oxygen. "
            "Use high pressure, or oxidise it at low temperature."
        )
    return None


def converted_from(formula: Formula) -> str | None:
    """The parent, in words, of an oxide that is reached only by taking oxygen out of that at a low temperature."""
    least_ev = _ON_HULL_EV if _has_iron_ii_beside_a_base(formula.amounts) else NEAR_HULL_EV
    if (least_ev < NEAR_HULL_EV or _starved(formula.amounts) >= _STARVED) and _has_exact_oxygen(formula):
        host = next(iter(placed(formula).hosts), None)
        if host and host.above_hull_ev > least_ev and (parent := _parent(host)):
            return "the analogue of " * (host != placed(formula).listed) + parent.formula
    return None


def loses_oxygen_k(formula: Formula) -> int | None:
    """From where an oxide with a cation above its state in air, such as LaNiO3, gives up oxygen even to pure O2."""
    if _oxidised(formula.amounts) <= _OVER_OXIDISED or not _has_exact_oxygen(formula) or beyond_a_furnace(formula):
        return None
    host, ladder_k = _oxidised_host(formula), range(_COOLEST_FIRING_K, _HOTTEST_OXIDISED_K, 100)
    return next((each for each in ladder_k if host and _gain_by_losing_oxygen_ev(host, each) > _SLIGHT_GAIN_EV), None)


def _has_exact_oxygen(formula: Formula) -> bool:
    """Whether it is a plain oxide that the table covers, and its oxygen is not left to the furnace."""
    if VOLATILE.intersection(formula.amounts) != {"O"} or table().lacks(formula.amounts):
        return False
    return "O" not in formula.unknown and not _OPEN_OXYGEN.search(formula.text)


def _oxidised_host(formula: Formula) -> Phase | None:
    """The phase that it is or derives from, if it has all the oxygen that air gives, and no less than that phase."""
    oxidised = _oxidised(formula.amounts)
    if oxidised < -1e-6 or not (found := placed(formula).hosts) or "O" not in found[0].amounts:
        return None
    # Oxygen that no state of the cations could bind is only nominal.
    return None if oxidised < _oxidised(found[0].amounts) - 1e-6 or imbalance(formula.amounts).share else found[0]


def _has_iron_ii_beside_a_base(amounts: Mapping[str, float]) -> bool:
    """When hot, it turns to Fe(III) and the metal, however little above the hull the table puts SrFeO2."""
    if "Fe" not in amounts or len(amounts) < 3 or not amounts.keys() <= {"Ca", "Sr", "Ba", "Fe", "O"}:
        return False
    return bottled_charge(amounts, "O") > -1e-6


def _rivals(place: Placed) -> tuple[str, ...]:
    stated = place.hosts[0] if place.formula.unknown and place.hosts else place.listed  # Y2O3 for Y2O3:Eu
    amounts = stated.amounts if stated else place.formula.amounts
    if len(amounts) == 1:
        return ()
    others = hull(place.system.elements).at(amounts, place.system.rows == stated.row if stated else None)
    return tuple(phase.formula for phase, share in others.phases if share > _MINOR)


def _height(phase: Phase) -> str:
    return (
        "stable" if phase.above_hull_ev < _ON_HULL_EV else f"{1000 * phase.above_hull_ev:.0f} meV/atom above the hull"
    )


def _against(phase: Phase, rivals: Sequence[str]) -> str:
    if not rivals:
        return ""
    return (" against " if phase.above_hull_ev < _ON_HULL_EV else " of ") + " + ".join(rivals)


def _outlook(phase: Phase) -> str:
    if phase.above_hull_ev < _ON_HULL_EV or (phase.known and phase.above_hull_ev < NEAR_HULL_EV):
        return ""
    if phase.known and imbalance(phase.amounts).charge < 0:
        return "Its charges do not balance: it is probably a hydrate whose hydrogen was not located, and not fired."
    if phase.known:
        return "For a known phase, that mostly means that the computed structure is a poor one."
    if phase.above_hull_ev < NEAR_HULL_EV:
        return "Many real phases lie as high, so it may form."
    return "Few phases that lie so high form on firing: expect that mixture instead."


def _oxidised(amounts: Mapping[str, float]) -> float:
    """Charge per atom that the oxygen asks for beyond the highest states that survive in air."""
    return -sum(amount * states_in_air(each, amounts)[1] for each, amount in amounts.items()) / sum(amounts.values())


def _starved(amounts: Mapping[str, float]) -> float:
    """Charge per atom by which the cations are below the lowest states that keep in a bottle."""
    return bottled_charge(amounts, "O") / sum(amounts.values())


def _parent(phase: Phase) -> Phase | None:
    """The most stable known phase with the same cations and one more oxygen, or less, for each two of them."""
    near = system(phase.amounts)
    if "O" not in phase.amounts or len(near.elements) < 3:
        return None
    cations = np.array([element != "O" for element in near.elements])
    own = near.vector(phase.amounts)
    scaled = near.fractions * own[cations].sum() / np.maximum(near.fractions[cations].sum(0), 1e-9)
    gained = (scaled[~cations][0] - phase.amounts["O"]) / own[cations].sum()
    same = np.isclose(scaled[cations], own[cations, None]).all(0) & (gained > 0.01) & (gained < 0.51)
    parents = [table().phase(row) for row in near.rows[same & table().known[near.rows]].tolist()]
    return min((each for each in parents if each.above_hull_ev < NOISE_EV), key=lambda p: p.above_hull_ev, default=None)


@lru_cache(maxsize=4096)
def _gain_by_losing_oxygen_ev(phase: Phase, temperature_k: int) -> float:
    """Per atom, in 1 bar of O2; 0 if it does not lose oxygen."""
    amounts, atoms = phase.amounts, sum(phase.amounts.values())
    fired = hull(amounts, temperature_k, 1.0).at(amounts)
    kept = sum(
        share * each.amounts.get("O", 0) / (sum(each.amounts.values()) - each.amounts.get("O", 0))
        for each, share in fired.phases
    )
    if kept * (atoms - amounts["O"]) > amounts["O"] - 0.01 * atoms:
        return 0.0
    own_ev = phase_ev(phase, temperature_k)
    return own_ev - (amounts["O"] * oxygen_ev(temperature_k, 1.0) + fired.energy_ev) / atoms - phase.above_hull_ev
