"""Remedies for the wrong gas: too much oxygen or too little, and the water and CO2 of air."""

from collections.abc import Iterator
from dataclasses import replace

from precursa.knowledge.gases import AIR, HYDROGEN_IN_ARGON, MOIST_HYDROGEN, OXYGEN, VACUUM, Atmosphere, Gas
from precursa.planning.advice.case import Case, Remedy, atmosphere_in_words, named
from precursa.planning.advice.findings import Finding
from precursa.planning.advice.states import forms_only_in_oxygen, keeps_in_air
from precursa.procedure.types import Wish


def gas_remedies(case: Case) -> Iterator[Remedy]:
    if not case.keeps_its_gas and not _is_harmless(case):
        yield _back_to_the_usual_gas(case)
    elif case.oxidised and case.has_oxygen_to_remove and not case.gas.is_sealed_in:
        yield _oxygen_of_the_reagents(case)
    elif case.oxidised and not case.reduced:
        yield _less_oxygen(case) if case.profile.target.has_oxygen else _no_oxygen(case)
    elif case.reduced and not case.oxidised:
        yield from _more_oxygen(case)
    elif phases := _taken_from_air(case):
        yield _dry_gas(case, phases)


def _is_harmless(case: Case) -> bool:
    """An oxide that keeps in air is not sure to be spoilt by argon, nor by air where oxygen is only advised."""
    target = case.profile.target
    is_hardy = keeps_in_air(target) and not forms_only_in_oxygen(target)
    return is_hardy and not case.reduced and (case.gas.is_oxidising or case.gas.atmosphere is Atmosphere.INERT)


def _back_to_the_usual_gas(case: Case) -> Remedy:
    used = atmosphere_in_words(case.gas.atmosphere).capitalize()
    if case.danger_of_its_gas:
        why = case.danger_of_its_gas.reason
    elif case.reduced and not case.oxidised and case.gas.oxygen_bar < case.usual.gas.oxygen_bar:
        why = "it has too little oxygen for the target"
    else:
        why = case.usual.gas_reason
    cause = f"{used} does not suit this route: {why}."
    if explained := case.oxidised or case.reduced:
        return Remedy("atmosphere", 1.5, f"{cause} That is why it gave {named(explained)}.", case.as_run)
    return Remedy("atmosphere", 1.1, cause, case.as_run)


def _oxygen_of_the_reagents(case: Case) -> Remedy:
    cause = f"{named(case.oxidised)} may hold oxygen of the reagents that the firing has yet to remove."
    tip = "Use a faster flow of dry gas, with the powder in a thin layer, and check for leaks."
    return Remedy("atmosphere", 1.0, cause, case.as_run, tip)


def _no_oxygen(case: Case) -> Remedy:
    cause = f"The oxygen of {named(case.oxidised)} came from air, from water or from an oxidised reagent."
    tip = "Use fresh reagents, weigh and grind them in a glove box, and"
    if VACUUM in case.profile.suitable.gases:
        return Remedy("atmosphere", 1.3, cause, _in(VACUUM, case), f"{tip} bake the tube out before sealing it.")
    return Remedy("atmosphere", 1.3, cause, case.as_run, f"{tip} pass the gas over a getter such as hot titanium.")


def _less_oxygen(case: Case) -> Remedy:
    cause = f"There was too much oxygen: the target needs a lower oxidation state than that of {named(case.oxidised)}."
    if case.gas.atmosphere is Atmosphere.REDUCING:
        drier = HYDROGEN_IN_ARGON if case.gas == MOIST_HYDROGEN else case.gas
        tip = "Check for leaks, and use a faster flow of dry gas, with the powder in a thin layer."
        return Remedy("atmosphere", 1.3, cause, _in(drier, case), tip)
    for gas in case.profile.suitable.gases:
        if gas.atmosphere is Atmosphere.REDUCING:
            return Remedy("atmosphere", 1.3, cause, _in(gas, case), "Check for leaks, and purge before heating.")
    if case.gas.is_sealed_in:
        tip = "Dry the reagents, bake the tube out before sealing it, and check the seal."
    else:
        tip = "Check for leaks, purge before heating, put a getter such as titanium upstream, and cool under the gas."
    return Remedy("atmosphere", 1.3, cause, case.as_run, tip)


def _more_oxygen(case: Case) -> Iterator[Remedy]:
    cause = (
        f"There was too little oxygen: the target needs a higher oxidation state than that of {named(case.reduced)}."
    )
    if case.gas.is_sealed_in:
        return
    flowing = [gas for gas in case.profile.suitable.gases if not gas.is_sealed_in]
    if richer := [gas for gas in flowing if gas.oxygen_bar > case.gas.oxygen_bar]:
        yield Remedy("atmosphere", 1.25, cause, _in(min(richer, key=lambda gas: gas.oxygen_bar), case))
    elif case.gas.atmosphere is Atmosphere.REDUCING:
        yield Remedy("atmosphere", 1.25, cause, _in(MOIST_HYDROGEN, case), "Take less hydrogen, or more water.")
    elif case.gas.atmosphere is Atmosphere.OXYGEN:
        yield Remedy("atmosphere", 0.7, cause, case.as_run, "Use a faster flow of the gas, and cool slowly in it.")


def _taken_from_air(case: Case) -> list[Finding]:
    brought = frozenset(case.target.amounts).union(*(one.elements for one in case.profile.reagents))
    return [phase for phase in case.phases if (phase.amounts.keys() & {"C", "H"}) - brought]


def _dry_gas(case: Case, phases: list[Finding]) -> Remedy:
    cause = (
        f"No reagent brought the carbon or hydrogen of {named(phases)}, so it came from the air, the solvent or an "
        "old bottle."
    )
    tip = "Use fresh or dried reagents, keep water and CO2 out of the gas, and store the powder dry."
    wish = _in(OXYGEN, case) if case.gas == AIR and OXYGEN in case.profile.suitable.gases else case.as_run
    # A hydroxide does not survive firing, so it formed afterwards, from an oxide that had not reacted.
    is_carbonate = any("C" in phase.amounts for phase in phases)
    return Remedy("atmosphere", 1.0 if is_carbonate else 0.6, cause, wish, tip)


def _in(gas: Gas, case: Case) -> Wish:
    return replace(case.as_run, atmosphere=gas.atmosphere, gas=gas)
