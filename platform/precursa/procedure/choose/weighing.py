"""The masses of a firing: which forms to weigh, and how much excess."""

from collections.abc import Mapping

from precursa.chemistry.reactions.balancing import Balance
from precursa.chemistry.reactions.feasibility import needed
from precursa.chemistry.reactions.weighing import WeighingSheet, weigh
from precursa.chemistry.reagents.bottles import Bottle
from precursa.chemistry.reagents.identity import reagent
from precursa.errors import InputError
from precursa.knowledge.gases import Atmosphere
from precursa.procedure.choose.excess import excess_for, weighable_excess
from precursa.procedure.choose.hydrates import DryBottles, dry_bottles, is_wet
from precursa.procedure.firing import Conditions, Weighing
from precursa.procedure.profile.route import Profile
from precursa.procedure.types import Wish


def choose_weighing(profile: Profile, conditions: Conditions, wish: Wish) -> Weighing:
    """An excess that is asked for now beats that of the wish, which beats the suggested one."""
    batch, balance = profile.batch, profile.balance
    suggested = {**excess_for(profile.product, conditions), **wish.excess}
    excess = {**wish.excess, **batch.excess}
    if batch.auto_excess and batch.grams is not None:
        excess = weighable_excess(suggested, profile.product, profile.plain_reagents) | excess

    if batch.own_forms is not None and balance and batch.grams is not None:
        sheet = weigh(
            balance,
            batch.grams,
            forms=batch.own_forms,
            stock=batch.stock,
            purity=batch.purity,
            excess=excess,
            additives=batch.additives,
        )
        return Weighing(sheet, suggested, excess)

    dry = None
    if conditions.gas.atmosphere is Atmosphere.SEALED or profile.target.must_be_dry:
        weighed = [one.reagent for one in profile.mixture]
        dry = dry_bottles(weighed, batch.stock, batch.required_forms)
    hydrates = tuple(dry.hydrates) if dry else ()
    if balance is None or batch.grams is None:
        return Weighing(None, suggested, excess, hydrates)

    # The options of a request hold for all its routes, so those that are meant for another are passed over.
    supplied = {element: share for element, share in excess.items() if element in needed(profile.product)}
    notes = list(dry.notes) if dry else []
    notes += [f"No excess of {each}: no reagent has to supply it." for each in excess if each not in supplied]
    try:
        sheet = _suggested_sheet(profile, balance, batch.grams, supplied, dry)
    except InputError as error:
        return Weighing(None, suggested, excess, hydrates, (f"No masses: {error}.",))
    return Weighing(sheet, suggested, supplied, hydrates, tuple(notes))


def _suggested_sheet(
    profile: Profile, balance: Balance, grams: float, excess: Mapping[str, float], dry: DryBottles | None
) -> WeighingSheet:
    batch = profile.batch
    stock, required, purity = batch.stock, batch.required_forms, {}
    if batch.purity:
        weighed = {one.reagent for one in profile.mixture}
        purity = {label: share for label, share in batch.purity.items() if reagent(label) in weighed}
    if dry:
        stock = dry.stock
        required = {one: label for one, label in required.items() if not is_wet(Bottle(label))}
        purity = {reagent(label).name: share for label, share in purity.items()}
    return weigh(
        balance, grams, required=required, stock=stock, purity=purity, excess=excess, additives=batch.additives
    )
