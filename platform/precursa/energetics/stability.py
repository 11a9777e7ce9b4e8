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
_MINOR_SHARE = 0.005  # a product with a smaller share of the atoms is not named


@dataclass(frozen=True, slots=True)
class Stability:
    """What the table of computed energies says about a target, at 0 K."""

    status: Status
    above_hull_ev: float | None  # per atom; 0 if stable, and None if this composition has not been computed
    competes_with: tuple[str, ...]  # the lowest mixture of other phases with its composition, the main one first
    reason: str


def stability(formula: Formula) -> Stability:
    """Whether an anhydrous formula is a known phase, how far above the convex hull it is, and what competes with it."""
    refusal = why_implausible(formula)
    if refusal:
        return Stability("implausible", None, (), refusal)
    lacking = table().lacks(formula.amounts)
    if lacking:
        return Stability("unknown", None, (), f"Not checked: the table of energies lacks {wording.listed(lacking)}.")
    place = placed(formula)
    competitors = _competitors(place)
    status, finding = _status_in_words(place, competitors)
    sentences = [finding, _caution(place), *_stand_in_notes(formula)]
    reason = " ".join(sentence for sentence in sentences if sentence)
    return Stability(status, place.listed.above_hull_ev if place.listed else None, competitors, reason)


def statuses(formulas: Sequence[Formula]) -> list[tuple[Status, float | None]]:
    """The status and the energy above the hull that `stability` gives each plausible formula, without making hulls."""
    places = {index: Placed(formula) for index, formula in enumerate(formulas) if not table().lacks(formula.amounts)}
    solid_solutions = [index for index, place in places.items() if not place.is_compound]
    has_host = dict(zip(solid_solutions, have_hosts([formulas[i].amounts for i in solid_solutions]), strict=True))
    found: list[tuple[Status, float | None]] = []
    for index in range(len(formulas)):
        listed = places[index].listed if index in places else None
        if has_host.get(index):
            found.append(("near known", listed.above_hull_ev if listed else None))
        elif listed:
            found.append((_own_status(listed), listed.above_hull_ev))
        else:
            found.append(("unknown", None))
    return found


def _status_in_words(place: Placed, competitors: Sequence[str]) -> tuple[Status, str]:
    host = place.closest_host
    if host is None:
        words = "Neither it nor a close relative is in the table, so its energy is not known."
        if competitors:
            words += f" It would have to be more stable than {' + '.join(competitors)}."
        return "unknown", words
    if host != place.listed:
        words = f"Close in composition to the known phase {host.formula}; the limit of solid solution is not checked."
        return "near known", words
    status = _own_status(host)
    return status, f"{_OPENINGS[status]} computed to be {_height_in_words(host, competitors)}."


def _caution(place: Placed) -> str:
    """The one sentence that says why a firing may not give the target, or the empty string."""
    formula, listed = place.formula, place.listed
    is_known = listed is not None and listed.known
    if not formula.unknown and not is_known:
        left_over = imbalance(formula.amounts)
        if left_over.charge < 0:
            return f"Its charges do not balance, so expect less {left_over.anion} than is written."
    out_of_reach = beyond_a_furnace(formula)
    if out_of_reach:
        return out_of_reach
    return _outlook(listed) if listed and listed == place.closest_host else ""


def _stand_in_notes(formula: Formula) -> list[str]:
    return [
        f"The table lacks {element}, so {stand_in} stands in, which holds only for {element}(III)."
        for element, stand_in in table().stand_ins.items()
        if element in formula.amounts
    ]


def _own_status(phase: Phase) -> Status:
    if not phase.known:
        return "computed"
    is_borrowed = not table().stand_ins.keys().isdisjoint(phase.amounts)
    return "near known" if is_borrowed else "known"


def _competitors(place: Placed) -> tuple[str, ...]:
    """The lowest mixture of other phases with the target's composition. For Y2O3:Eu it is that of Y2O3."""
    own = place.closest_host if place.formula.unknown else place.listed
    amounts = own.amounts if own else place.formula.amounts
    if len(amounts) == 1:
        return ()
    is_own = place.system.rows == own.row if own else None
    mixture = hull(place.system.elements).at(amounts, without=is_own)
    return tuple(phase.formula for phase, share in mixture.phases if share > _MINOR_SHARE)


def _height_in_words(phase: Phase, competitors: Sequence[str]) -> str:
    mixture = " + ".join(competitors)
    if phase.above_hull_ev < ON_HULL_EV:
        return f"stable against {mixture}" if mixture else "stable"
    height = f"{1000 * phase.above_hull_ev:.0f} meV/atom above the hull"
    return f"{height} of {mixture}" if mixture else height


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
