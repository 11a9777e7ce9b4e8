"""Remedies for the wrong gas: too much oxygen or too little, and the water and CO2 of air."""

from collections.abc import Iterator
from dataclasses import replace

from precursa.chemistry.elements import HALOGENS, STATES, SYMBOLS
from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import REDUCIBLE, balance_charges
from precursa.features.compositions import Compositions
from precursa.features.oxidation import oxidation_states
from precursa.planning.advice.case import Case, Remedy, atmosphere_in_words, named
from precursa.planning.advice.findings import Finding
from precursa.procedure.demands import demand_of

_REAL_SHIFT = 0.25  # in a mean oxidation state
_FAR_ABOVE_AIR = 0.6  # Ni(III) has to be made as the target forms; the Cu(III) of a cuprate comes on cooling


def gas_remedies(case: Case) -> Iterator[Remedy]:
    high, low = oxidised(case), reduced(case)
    if (used := case.run.atmosphere) and not _will_do(case, used):
        seen = f" That is why it gave {named(high or low)}." if high or low else ""
        gas = atmosphere_in_words(used).capitalize()
        reason = f"{gas} does not suit this route: {case.usual.atmosphere_reason}.{seen}"
        where = "in a sealed tube" if case.usual.atmosphere == "sealed" else f"in {case.usual.gas}"
        yield Remedy("atmosphere", 1.5 if seen else 1.1, f"{reason} Fire it {where}.", case.as_run)
    elif high and not low:
        yield _less_oxygen(case, high)
    elif low and not high:
        yield from _more_oxygen(case, low)
    elif taken := taken_from_air(case):
        reason = (
            f"No reagent brought the carbon or hydrogen of {named(taken)}, so it came from the air, the solvent or an "
            "old bottle. Use fresh or dried reagents, fire and cool in dry gas free of CO2, and store the powder dry."
        )
        dry = "oxygen" if case.atmosphere == "air" and "oxygen" in case.gases else case.as_run.atmosphere
        # A hydroxide does not survive firing, so it formed afterwards, from an oxide that had not reacted.
        weight = 1.0 if any("C" in each.amounts for each in taken) else 0.6
        yield Remedy("atmosphere", weight, reason, replace(case.as_run, atmosphere=dry, gas=case.gases.get(dry or "")))


def _will_do(case: Case, atmosphere: str) -> bool:
    """An oxide that keeps in air is not sure to be spoilt by argon, nor by air where oxygen is only advised."""
    choices = demand_of(case.target).choices
    is_hardy = "air" in choices or (choices == ("oxygen",) and not _needs_oxygen(case.target))
    return atmosphere in case.gases or (is_hardy and atmosphere in ("air", "oxygen", "inert") and not reduced(case))


def _needs_oxygen(target: Formula) -> bool:
    high = (state - STATES[ion].in_air[-1] for ion, state in _states(target.amounts).items() if ion in ("Ni", "Cu"))
    return demand_of(target).choices == ("oxygen",) and max(high, default=0) > _FAR_ABOVE_AIR


def solid_state_phases(case: Case) -> list[Finding]:
    """Those that the gas does not explain. It also explains what is left when it takes one cation away."""
    if "O" not in case.target.amounts:
        return [each for each in case.phases if each not in oxidised(case)]
    return [] if oxidised(case) or reduced(case) else case.phases


def oxidised(case: Case) -> list[Finding]:
    """Phases with more oxygen than the target can live beside."""
    if "O" not in case.target.amounts:
        return [each for each in case.phases if "O" in each.amounts]
    if "air" in (choices := demand_of(case.target).choices) or choices == ("oxygen",):
        return []
    own = _states(case.target.amounts)
    return [
        each
        for each in case.phases
        if (ions := each.cations & REDUCIBLE)
        and "O" in each.amounts
        and (
            any(_states(each.amounts)[ion] > own[ion] + _REAL_SHIFT for ion in ions)
            # Which of two ions is the low one is moot, as in Sr2FeMoO6, so a phase that air would leave counts too.
            or (len(own.keys() & REDUCIBLE) > 1 and balance_charges(Formula.of(each.amounts)).deficit < 1e-6)
        )
    ]


def reduced(case: Case) -> list[Finding]:
    """Phases with a cation below both its state in the target and any that it keeps in air."""
    if "O" not in case.target.amounts:
        return []
    own, needs_oxygen = _states(case.target.amounts), _needs_oxygen(case.target)
    given = [one.amounts for one in case.run.precursors]
    found = []
    for each in case.phases:
        states = _states(each.amounts)
        floors = {ion: own[ion] if needs_oxygen else min(own[ion], STATES[ion].in_air[0]) for ion in each.cations}
        if any(states[ion] < floor - _REAL_SHIFT for ion, floor in floors.items()):
            found += [each] * (needs_oxygen or each.amounts not in given)
    return found


def taken_from_air(case: Case) -> list[Finding]:
    brought = frozenset(case.target.amounts).union(*(one.elements for one in case.run.precursors))
    return [each for each in case.phases if each.amounts.keys() & {"C", "H"} - brought]


def _less_oxygen(case: Case, phases: list[Finding]) -> Remedy:
    if "O" not in case.target.amounts:
        reason = (
            f"The oxygen of {named(phases)} came from air, from water or from an oxidised reagent. Use fresh reagents, "
            "weigh and grind them in a glove box, and "
        )
        if "sealed" in case.gases:
            reason += "bake the tube out under vacuum before sealing it."
            return Remedy("atmosphere", 1.3, reason, replace(case.as_run, atmosphere="sealed", gas=None))
        return Remedy("atmosphere", 1.3, f"{reason}pass the gas over a getter such as hot titanium.", case.as_run)
    reason = f"There was too much oxygen: the target needs a lower oxidation state than that of {named(phases)}."
    if case.atmosphere != "reducing" and (gas := case.gases.get("reducing")):
        reason += f" Check the furnace for leaks, purge it before heating, and fire and cool in {gas}."
        return Remedy("atmosphere", 1.3, reason, replace(case.as_run, atmosphere="reducing", gas=gas))
    if case.atmosphere == "reducing":
        gas = "5% H2 in Ar" if "moist" in (case.usual.gas or "moist") else case.usual.gas
        reason += f" Fire and cool in a faster flow of dry {gas}, with the powder in a thin layer."
        return Remedy("atmosphere", 1.3, reason, replace(case.as_run, atmosphere="reducing", gas=gas))
    reason += " Check for leaks, purge before heating, put a getter such as titanium upstream, and cool under the gas."
    return Remedy("atmosphere", 1.3, reason, case.as_run)


def _more_oxygen(case: Case, phases: list[Finding]) -> Iterator[Remedy]:
    reason = f"There was too little oxygen: the target needs a higher oxidation state than that of {named(phases)}."
    richer = {"reducing": "inert", "inert": "air", "air": "oxygen"}.get(case.atmosphere)
    if richer in case.gases:
        advice = f"Fire and cool slowly in {'flowing ' * (richer != 'air')}{case.gases[richer]}."
        conditions = replace(case.as_run, atmosphere=richer, gas=case.gases[richer])
        yield Remedy("atmosphere", 1.25, f"{reason} {advice}", conditions)
    elif case.atmosphere == "reducing":
        gas = "1% H2 in Ar, moist"
        yield Remedy("atmosphere", 1.25, f"{reason} Use a milder gas: {gas}.", replace(case.as_run, gas=gas))
    elif case.atmosphere == "oxygen":
        yield Remedy("atmosphere", 0.7, f"{reason} Use a faster flow of O2, and cool slowly in it.", case.as_run)


def _states(amounts: dict[str, float]) -> dict[str, float]:
    if amounts.keys().isdisjoint(HALOGENS | {"O", "S"}):
        return dict.fromkeys(amounts, 0.0)  # a metal, a carbide or a phosphide
    row = Compositions.of([amounts])
    states = zip(row.elements[0].tolist(), oxidation_states(row)[0].tolist(), strict=True)
    return {SYMBOLS[index]: state for index, state in states}
