"""Which of the phases that were found have too much oxygen for the target, and which too little."""

from collections.abc import Mapping, Sequence

from precursa.chemistry.elements import HALOGENS, STATES
from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import REDUCIBLE, balance_charges
from precursa.features.compositions import Compositions
from precursa.features.frozen import SYMBOLS
from precursa.features.oxidation import oxidation_states
from precursa.knowledge.elements import element_class
from precursa.knowledge.gases import Atmosphere, Gas
from precursa.knowledge.thresholds import threshold
from precursa.planning.advice.findings import Finding
from precursa.procedure.profile.route import Profile
from precursa.procedure.profile.target import TargetProfile

_REAL_SHIFT = threshold("real_shift_of_state")
_FAR_ABOVE_AIR = threshold("state_far_above_air")
_NEED_OXYGEN = element_class("need_oxygen_above_two")


def keeps_in_air(target: TargetProfile) -> bool:
    """Whether it is fired in air, or in O2 only to be sure of its oxygen."""
    atmospheres = target.tolerance.atmospheres
    return Atmosphere.AIR in atmospheres or atmospheres == (Atmosphere.OXYGEN,)


def forms_only_in_oxygen(target: TargetProfile) -> bool:
    """Ni(III) has to be made as the target forms, while the Cu(III) of a cuprate comes on cooling."""
    if target.tolerance.atmospheres != (Atmosphere.OXYGEN,):
        return False
    states = _states(target.amounts)
    return any(states[ion] - STATES[ion].in_air[-1] > _FAR_ABOVE_AIR for ion in _NEED_OXYGEN.intersection(states))


def oxidised_phases(target: TargetProfile, phases: Sequence[Finding]) -> list[Finding]:
    """The phases with more oxygen than the target can live beside."""
    oxides = [phase for phase in phases if "O" in phase.amounts]
    if not target.has_oxygen:
        return oxides
    if keeps_in_air(target):
        return []
    own = _states(target.amounts)
    # Which of two ions is the low one is moot, as in Sr2FeMoO6, so a phase that air would leave then counts too.
    has_several_ions = len(REDUCIBLE.intersection(own)) > 1
    found = []
    for phase in oxides:
        ions, states = phase.cations & REDUCIBLE, _states(phase.amounts)
        is_higher = any(states[ion] > own[ion] + _REAL_SHIFT for ion in ions)
        has_burnt_anion = any(own.get(element, 0) < 0 < state for element, state in states.items())  # as in a sulfate
        is_left_by_air = ions and has_several_ions and balance_charges(Formula.of(phase.amounts)).deficit < 1e-6
        if is_higher or has_burnt_anion or is_left_by_air:
            found.append(phase)
    return found


def reduced_phases(profile: Profile, phases: Sequence[Finding], gas: Gas) -> list[Finding]:
    """The phases with a cation below its state in the target. After air or O2, it must be below any that air leaves."""
    target = profile.target
    if not target.has_oxygen:
        return []
    own, needs_oxygen = _states(target.amounts), forms_only_in_oxygen(target)
    weighed = [one.reagent.amounts for one in profile.reagents]
    # A nitride has taken the place of oxygen, but a selenide or an arsenide is a part of such a target.
    other_anions = {element for element, state in own.items() if state < 0} - {"O", "N"}
    found = []
    for phase in phases:
        if "O" not in phase.amounts and not other_anions.isdisjoint(phase.amounts):
            continue
        if phase.amounts in weighed and not needs_oxygen:
            continue  # it is only unreacted
        states = _states(phase.amounts)
        lowest = {ion: own[ion] for ion in phase.cations}
        if gas.is_oxidising and not needs_oxygen:
            lowest = {ion: min(state, STATES[ion].in_air[0]) for ion, state in lowest.items()}
        if any(states[ion] < state - _REAL_SHIFT for ion, state in lowest.items()):
            found.append(phase)
    return found


def _states(amounts: Mapping[str, float]) -> dict[str, float]:
    """The mean oxidation state of each element; 0 in a metal, a carbide, a nitride or a phosphide."""
    if amounts.keys().isdisjoint(HALOGENS | {"O", "S"}):
        return dict.fromkeys(amounts, 0.0)
    row = Compositions.of([dict(amounts)])
    elements, states = row.elements[0].tolist(), oxidation_states(row)[0].tolist()
    return {SYMBOLS[index]: state for index, state in zip(elements, states, strict=True)}
