"""What was probably meant by a formula whose charges cannot balance."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_target
from precursa.energetics.charges import bottled_charge, imbalance, simple_ion_charge, usual_charge
from precursa.energetics.dopants import amounts_of_host
from precursa.energetics.hull import system
from precursa.energetics.table import NEAR_HULL_EV, table
from precursa.errors import InputError
from precursa.knowledge.thresholds import threshold

_CHARGE_SLACK = threshold("corrected_formula_charge_share")
_MOST_SHOWN = 2
_MOST_RETYPED = 60  # each is parsed, so a long text must not ask for many
_SAME_SCALE = 1.001
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")


@dataclass(frozen=True, slots=True)
class _Correction:
    text: str
    is_known: bool  # it is a listed phase near the hull
    is_retyped: bool  # it is one keystroke from what was typed

    @property
    def likelihood(self) -> tuple[bool, bool]:
        return self.is_known, self.is_retyped


def likely_corrections(formula: Formula, anion: str) -> list[str]:
    """Up to two formulas that differ in one number. Known phases are the likeliest, then errors of one keystroke."""
    amounts = amounts_of_host(formula)
    guesses = [(guess, True) for guess in _retyped(formula)]
    if formula.unknown.isdisjoint(amounts):  # else a formula that is spelled anew would state the nominal amounts
        changed = [*_completed(amounts), *_neutralised(amounts, anion)]
        guesses += [(Formula.of(each), False) for each in changed]

    by_composition: dict[str, _Correction] = {}
    for guess, is_retyped in guesses:
        guessed = amounts_of_host(guess)
        if guessed.keys() != amounts.keys():
            continue
        correction = _as_correction(guess.text, guessed, anion, is_retyped)
        if correction:
            by_composition.setdefault(Formula.of(guessed).key, correction)
    best = max((each.likelihood for each in by_composition.values()), default=None)
    return [each.text for each in by_composition.values() if each.likelihood == best][:_MOST_SHOWN]


def _as_correction(text: str, amounts: Mapping[str, float], anion: str, is_retyped: bool) -> _Correction | None:
    """A guess as it is offered, or None if it is neither a known phase nor balanced in ordinary oxidation states."""
    if imbalance(amounts).share > _CHARGE_SLACK:
        return None
    listed = table().find(amounts)
    if listed and (listed.known or is_retyped) and listed.above_hull_ev < NEAR_HULL_EV:
        if not is_retyped:
            text = Formula.of({element: listed.amounts[element] for element in amounts}).reading
        return _Correction(text, is_known=True, is_retyped=is_retyped)
    least_charge, most_charge = usual_charge(amounts, anion)
    balances_in_air = max(least_charge, -most_charge) <= _CHARGE_SLACK * amounts[anion]
    if balances_in_air or (is_retyped and bottled_charge(amounts, anion) <= 0 <= most_charge):
        return _Correction(text, is_known=False, is_retyped=is_retyped)
    return None


def _retyped(formula: Formula) -> Iterator[Formula]:
    """The formulas whose text differs by a typing error in one number, the last number's first."""
    texts = (
        formula.text[: number.start()] + other + formula.text[number.end() :]
        for number in reversed(list(_NUMBER.finditer(formula.text)))
        for other in _similar_numbers(number[0])
    )
    for text in islice(texts, _MOST_RETYPED):
        with suppress(InputError):
            yield parse_target(text).anhydrous()


def _similar_numbers(number: str) -> list[str]:
    """The number with a digit dropped, two digits swapped, or the decimal point moved. A 1 is not written."""
    dropped = [number[:at] + number[at + 1 :] for at in range(len(number))]
    swapped = [number[:at] + number[at + 1] + number[at] + number[at + 2 :] for at in range(len(number) - 1)]
    values = [float(text) for text in dropped + swapped if text.strip(".")]
    values += [float(number) / 10, float(number) * 10]
    others = [value for value in dict.fromkeys(values) if value not in (0, float(number))]
    return ["" if value == 1 else f"{value:.10g}" for value in others]


def _neutralised(amounts: Mapping[str, float], anion: str) -> list[dict[str, float]]:
    """The composition with as much of the anion as its cations take in air: rounded up, then exact."""
    least_charge, _ = usual_charge(amounts, anion)
    neutral = round(amounts[anion] - least_charge / simple_ion_charge(anion), 3)
    if neutral <= 0:
        return []
    return [{**amounts, anion: math.ceil(neutral)}, {**amounts, anion: neutral}]


def _completed(amounts: Mapping[str, float]) -> Iterator[dict[str, float]]:
    """Each change of a single amount that makes it a known phase, the last element's first."""
    if table().lacks(amounts):
        return
    phases = system(amounts)
    known = phases.phases(phases.fractions.all(0) & table().known[phases.rows])
    for element in reversed(list(amounts)):
        for phase in known:
            scales = [amounts[other] / phase.amounts[other] for other in amounts if other != element]
            amount = round(phase.amounts[element] * scales[0], 6)
            if max(scales) < _SAME_SCALE * min(scales) and amount == round(amount) > 0:
                yield {**amounts, element: amount}
