"""Dopants in a low oxidation state, which air would oxidise."""

from math import inf

from precursa.chemistry.elements import BASIC_METALS, RARE_EARTHS
from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import Charges
from precursa.knowledge.elements import element_class
from precursa.knowledge.files import numbers
from precursa.knowledge.gases import HYDROGEN_IN_ARGON, Atmosphere
from precursa.knowledge.thresholds import threshold
from precursa.procedure.profile.composition import DOPANT_SHARE, cation_share
from precursa.procedure.profile.survival import GasTolerance

ACTIVATORS = element_class("activators")
_PHOSPHOR_HOSTS = element_class("phosphor_hosts")
_REDUCIBLE_HOSTS = element_class("reducible_hosts")
_OXIDISED_BY_AIR = numbers("oxidation_states.csv", "dopant_state_that_air_oxidises")
_SITE_SHARE = threshold("main_cation_share")


def of_a_low_dopant(target: Formula, charges: Charges) -> GasTolerance | None:
    """For a dopant that is written with a low charge, or is Eu or Ce in one of the usual hosts of phosphors."""
    amounts = target.amounts
    for element, charge in target.charges.items():
        if charge <= _OXIDISED_BY_AIR.get(element, 0):
            reason = f"air would oxidise the {element}{charge}+"
            argon_will_do = element not in RARE_EARTHS and not _REDUCIBLE_HOSTS.isdisjoint(amounts)
            return GasTolerance((Atmosphere.INERT,), reason) if argon_will_do else _in_hydrogen(reason)

    if ACTIVATORS.isdisjoint(amounts) or _PHOSPHOR_HOSTS.isdisjoint(amounts):
        return None
    if not _REDUCIBLE_HOSTS.isdisjoint(amounts):
        return None
    if _is_unstated_dopant("Ce", target) and "Zr" not in amounts:  # in zirconia, it is Ce(IV)
        return _in_hydrogen("Ce in this host is taken to be Ce3+, which air would oxidise")
    if _is_unstated_dopant("Eu", target) and _europium_is_divalent(target, charges):
        return _in_hydrogen("Eu is taken to be Eu2+, which air would oxidise; write Eu3+ if that is meant")
    return None


def _is_unstated_dopant(element: str, target: Formula) -> bool:
    return element in ACTIVATORS and element not in target.charges and 0 < cation_share(target, element) < DOPANT_SHARE


def _europium_is_divalent(target: Formula, charges: Charges) -> bool:
    """One charge too many for each Eu3+ means that it replaces a divalent ion. More leaves its site open."""
    if BASIC_METALS.isdisjoint(target.amounts):
        return False
    spare_charge = inf if "Eu" in target.unknown else charges.deficit / target.amounts["Eu"]
    if spare_charge < 1.5:
        return spare_charge > 0.5
    trivalent = RARE_EARTHS.intersection(target.amounts) - {"Eu"} - target.unknown
    return not any(cation_share(target, element) > _SITE_SHARE for element in trivalent)


def _in_hydrogen(reason: str) -> GasTolerance:
    return GasTolerance((Atmosphere.REDUCING,), reason, reducing_gas=HYDROGEN_IN_ARGON)
