"""Whether a target can form, in words that a chemist can act on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from precursa.chemistry import wording
from precursa.chemistry.formula import Formula
from precursa.energetics.charges import imbalance
from precursa.energetics.hosts import have_hosts
from precursa.energetics.hull import hull
from precursa.energetics.placing import Placed, placed
from precursa.energetics.plausibility import why_implausible
from precursa.energetics.reach import beyond_a_furnace
from precursa.energetics.table import NEAR_HULL_EV, ON_HULL_EV, Phase, table

Status = Literal["known", "near known", "computed", "unknown", "implausible"]

_OPENINGS = {
    "known": "A known phase,",
    "near known": "The analogue of a known phase, which is",
    "computed": "The table has no experimental structure for it. It is",
}
_MINOR = 0.005  # a product with a smaller share of the atoms is not named


@dataclass(frozen=True, slots=True)
class Stability:
    """What the table of computed energies says about a target, at 0 K."""

    status: Status
    above_hull_ev: float | None  # per atom; 0 if stable, and None if this composition has not been computed
    competes_with: tuple[str, ...]  # the lowest mixture of other phases with its composition, the main one first
    reason: str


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


def _rivals(place: Placed) -> tuple[str, ...]:
    stated = place.hosts[0] if place.formula.unknown and place.hosts else place.listed  # Y2O3 for Y2O3:Eu
    amounts = stated.amounts if stated else place.formula.amounts
    if len(amounts) == 1:
        return ()
    others = hull(place.system.elements).at(amounts, place.system.rows == stated.row if stated else None)
    return tuple(phase.formula for phase, share in others.phases if share > _MINOR)


def _height(phase: Phase) -> str:
    return "stable" if phase.above_hull_ev < ON_HULL_EV else f"{1000 * phase.above_hull_ev:.0f} meV/atom above the hull"


def _against(phase: Phase, rivals: Sequence[str]) -> str:
    if not rivals:
        return ""
    return (" against " if phase.above_hull_ev < ON_HULL_EV else " of ") + " + ".join(rivals)


def _outlook(phase: Phase) -> str:
    if phase.above_hull_ev < ON_HULL_EV or (phase.known and phase.above_hull_ev < NEAR_HULL_EV):
        return ""
    if phase.known and imbalance(phase.amounts).charge < 0:
        return "Its charges do not balance: it is probably a hydrate whose hydrogen was not located, and not fired."
    if phase.known:
        return "For a known phase, that mostly means that the computed structure is a poor one."
    if phase.above_hull_ev < NEAR_HULL_EV:
        return "Many real phases lie as high, so it may form."
    return "Few phases that lie so high form on firing: expect that mixture instead."
