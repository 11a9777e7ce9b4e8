"""Keeps all open work on a harmful charge inside its enclosure."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from precursa.knowledge.elements import element_class
from precursa.procedure.firing import BenchWork, Operation, Place, Regrinding, WeighingOut
from precursa.procedure.profile.familiar import is_a_chromate_or_manganate
from precursa.procedure.profile.route import Profile
from precursa.procedure.profile.target import TOXIC

_NEED_A_GLOVEBOX = element_class("need_a_glovebox")


def enclosure_for(profile: Profile) -> Place:
    """The least that keeps the dust and the fumes of the reagents, the additives and the product from the chemist."""
    if profile.holds(_NEED_A_GLOVEBOX):
        return Place.GLOVEBOX
    if profile.holds(TOXIC):
        return Place.FUME_HOOD
    compositions = [profile.target.amounts, *[one.reagent.amounts for one in profile.mixture]]
    has_hexavalent_chromium = any("Cr" in each and is_a_chromate_or_manganate(each) for each in compositions)
    return Place.FUME_HOOD if has_hexavalent_chromium else Place.BENCH


def enclosed(operations: Iterable[Operation], enclosure: Place) -> Iterator[Operation]:
    """The operations, with any open work that was less well enclosed moved into the enclosure."""
    for operation in operations:
        if isinstance(operation, WeighingOut | BenchWork | Regrinding) and operation.place is not Place.GLOVEBOX:
            yield replace(operation, place=enclosure)
        else:
            yield operation
