"""What was probably meant by a formula whose charges cannot balance."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice

from precursa.chemistry.elements import STATES
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_target
from precursa.energetics.charges import bottled_charge, imbalance, usual_charge
from precursa.energetics.hull import system
from precursa.energetics.table import NEAR_HULL_EV, table
from precursa.errors import InputError

_MOST_RETYPED = 60  # each is parsed, so a long text must not ask for many
_USUAL_SLACK = 0.1  # charge for each atom of the anion


def meant(formula: Formula, anion: str) -> list[str]:
    """Up to two formulas that differ in one number. Known phases and slips of the finger are the likeliest."""
    amounts = _stated(formula)
    neutral = round(amounts[anion] - usual_charge(amounts, anion)[0] / STATES[anion].ladder[0], 3)
    changed = [*_completed(amounts), *(amounts | {anion: each} for each in (math.ceil(neutral), neutral) if each > 0)]
    guesses: dict[str, tuple[tuple[bool, bool], str]] = {}
    for guess, typed in [*((one, True) for one in _retyped(formula)), *((Formula.of(one), False) for one in changed)]:
        theirs = _stated(guess)
        if theirs.keys() != amounts.keys() or imbalance(theirs).share > _USUAL_SLACK:
            continue
        listed = table().find(theirs)
        known = listed if listed and (listed.known or typed) and listed.above_hull_ev < NEAR_HULL_EV else None
        low, high = usual_charge(theirs, anion)
        usual = max(low, -high) <= _USUAL_SLACK * theirs[anion]
        if usual or known or (typed and bottled_charge(theirs, anion) <= 0 <= high):
            text = (
                Formula.of({each: known.amounts[each] for each in theirs}).reading
                if known and not typed
                else guess.text
            )
            guesses.setdefault(Formula.of(theirs).key, ((not known, not typed), text))
    best = sorted(guesses.values(), key=lambda each: each[0])[:2]
    return [text for rank, text in best if rank == best[0][0]]


def _stated(formula: Formula) -> dict[str, float]:
    return {element: amount for element, amount in formula.amounts.items() if element not in formula.unknown}


def _retyped(formula: Formula) -> Iterator[Formula]:
    texts = (
        formula.text[: number.start()] + other + formula.text[number.end() :]
        for number in reversed(list(re.finditer(r"[0-9]+(?:\.[0-9]+)?", formula.text)))
        for other in _mistyped(number[0])
    )
    for text in islice(texts, _MOST_RETYPED):
        with suppress(InputError):
            yield parse_target(text).anhydrous()


def _mistyped(number: str) -> list[str]:
    """With a digit dropped, two digits swapped, or the decimal point moved."""
    typed = [number[:at] + number[at + 1 :] for at in range(len(number))]
    typed += [number[:at] + number[at + 1] + number[at] + number[at + 2 :] for at in range(len(number) - 1)]
    values = [float(each) for each in typed if each.strip(".")] + [float(number) / 10, float(number) * 10]
    return ["" if value == 1 else f"{value:.10g}" for value in dict.fromkeys(values) if value not in (0, float(number))]


def _completed(amounts: Mapping[str, float]) -> Iterator[dict[str, float]]:
    """Each change of a single amount that makes it a known phase, the last element's first."""
    if table().lacks(amounts):
        return
    near = system(amounts)
    known = [table().phase(row) for row in near.rows[near.fractions.all(0) & table().known[near.rows]].tolist()]
    for element in reversed(list(amounts)):
        for phase in known:
            scales = [amounts[other] / phase.amounts[other] for other in amounts if other != element]
            amount = round(phase.amounts[element] * scales[0], 6)
            if max(scales) < 1.001 * min(scales) and amount == round(amount) > 0:
                yield {**amounts, element: amount}
