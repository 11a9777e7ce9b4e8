"""Whether a name such as "spinel" can mean a given compound, judged by the proportions of its sites."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from precursa.chemistry.elements import ALKALI, CHALCOGENS, HALOGENS
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_target
from precursa.knowledge.elements import element_class
from precursa.knowledge.files import entries, texts
from precursa.knowledge.thresholds import threshold

# Compounds that span the usual proportions of each type. A name is matched in the order of the rows.
PROTOTYPES = texts("structure_types.csv", "prototypes")
_BY_SIZE = entries("element_orders.toml")["on_large_sites"]["elements"].split()
_FIT_EITHER_SITE = element_class("fit_large_or_small_sites")
_OXOANION_CENTRES = element_class("centres_of_tetrahedral_sites")
_DISORDERING = element_class("disorder_rock_salts")
_LAYER_STACKING = re.compile(r"[OP]['′]?[23](?:[\s-]*(?:type|phase))*(?:\s*\(.*\))?")
_TOLERANCE = threshold("structure_type_site_tolerance_share")
_MOST_DOPANTS = threshold("large_dopants_on_small_sites_share")
_DOPANTS_PER_ANION = threshold("structure_type_dopants_per_anion")
_CATIONS_IN_HALIDE_SPINEL = (
    threshold("halide_spinel_least_cations_per_anion"),
    threshold("halide_spinel_most_cations_per_anion"),
)


class Sites(NamedTuple):
    """Cations per anion."""

    large: float
    small: float
    oxoanion_centres: float


def type_named(name: str) -> str | None:
    """The key of PROTOTYPES that a phase's name holds."""
    if _LAYER_STACKING.fullmatch(name):
        return "layered"
    letters = re.sub(r"[\W_]", "", name.casefold()).replace("drx", "rocksalt").replace("zirconi", "")
    return next((each for each in PROTOTYPES if each.replace(" ", "") in letters), None)


@lru_cache(maxsize=4096)
def types_of(compound: Formula) -> frozenset[str]:
    """The types whose sites the compound could fill."""
    amounts = compound.amounts
    ways = list(_ways_to_fill_sites(amounts))
    types = {
        name
        for name in PROTOTYPES
        if any(_are_alike(sites, prototype) for sites in ways for prototype in _prototype_sites(name))
    }
    is_lithium_halide = "Li" in amounts and "O" not in amounts and not HALOGENS.isdisjoint(amounts)
    fewest, most = _CATIONS_IN_HALIDE_SPINEL
    if is_lithium_halide and any(sites.large == 0 and fewest <= sites.small <= most for sites in ways):
        types.add("spinel")
    if ALKALI.isdisjoint(amounts):
        types.discard("layered")
    elif "O" in amounts:
        types -= {"wurtzite", "delafossite", "chalcopyrite", "kesterite"}
        if _DISORDERING.isdisjoint(amounts):
            types.discard("rock salt")
    return frozenset(types)


@cache
def _prototype_sites(name: str) -> list[Sites]:
    return [next(_ways_to_fill_sites(parse_target(text).amounts)) for text in PROTOTYPES[name].split()]


def _ways_to_fill_sites(amounts: Mapping[str, float]) -> Iterator[Sites]:
    """First with every large cation on a large site; then with the smaller of them on a small one, as Ce in BaCeO3."""
    is_oxide = "O" in amounts
    anions = amounts.keys() & (HALOGENS | {"O", "N"} if is_oxide else HALOGENS | CHALCOGENS | {"N"})
    if not anions:
        return
    anion_count = sum(amounts[element] for element in anions)
    cations = {element: amounts[element] / anion_count for element in amounts.keys() - anions - {"H", "C"}}
    centres = sum(cations.get(element, 0) for element in _OXOANION_CENTRES) if is_oxide else 0
    large = [element for element in _BY_SIZE if element in cations]
    large_count = sum(amounts[element] for element in large)
    are_dopants = large_count < 1 and large_count <= _MOST_DOPANTS * anion_count * sum(cations.values())
    fewest_large = 0 if are_dopants or _FIT_EITHER_SITE.issuperset(large) else 1
    for count in range(len(large), fewest_large - 1, -1):
        on_large_sites = sum(cations[element] for element in large[:count])
        yield Sites(on_large_sites, sum(cations.values()) - on_large_sites - centres, centres)


def _are_alike(sites: Sites, prototype: Sites) -> bool:
    return all(
        abs(count - usual) <= max(_TOLERANCE * usual, _DOPANTS_PER_ANION)
        for count, usual in zip(sites, prototype, strict=True)
    )
