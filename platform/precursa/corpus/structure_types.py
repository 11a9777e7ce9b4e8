"""Whether a name such as "spinel" can mean a given compound, judged by the proportions of its sites."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from precursa.chemistry.elements import ALKALI, CHALCOGENS, HALOGENS
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_target

# Model-labelled. Compounds that span the usual proportions of each type. A name is matched in this order.
PROTOTYPES = {
    "antiperovskite": "Li3OCl Na3OCl",
    "ruddlesden": "La2NiO4 Sr3Ti2O7 La4Ni3O10",
    "aurivillius": "Bi2WO6 Bi4Ti3O12 SrBi2Ta2O9 Bi5FeTi3O15",
    "brownmillerite": "Ca2Fe2O5",
    "perovskite": "CaTiO3 SrFeO2.7 La0.56Li0.33TiO3 YBa2Cu3O7 CaCu3Ti4O12",
    "pyrochlore": "La2Zr2O7 Bi1.5ZnNb1.5O7",
    "defect fluorite": "Y2Zr2O7 Y3NbO7 Ce2La2O7",
    "fluorite": "CeO2 Ce0.7Gd0.3O1.85 ZrO2 Zr0.8Y0.2O1.9 Ce0.75Zr0.25O2 Ce0.5Zr0.5O2",
    "garnet": "Y3Al5O12 Li5La3Nb2O12 Li6BaLa2Ta2O12 Li6.5La3Zr1.5Ta0.5O12 Li7La3Zr2O12 Ca3Al2Si3O12",
    "spinel": "MgAl2O4",
    "olivine": "LiFePO4 Mg2SiO4 NaFePO4",
    "nasicon": "NaZr2P3O12 Na2TiVP3O12 Na3V2P3O12 Na3.4Zr2Si2.4P0.6O12 Na4MnVP3O12 LiTi2P3O12 Li1.4Al0.4Ti1.6P3O12",
    "apatite": "Ca5P3O12F Ca5P3O13H La9.33Si6O26",
    "argyrodite": "Li6PS5Cl Li5.5PS4.5Cl1.5 Ag8GeS6 Ag7PS6",
    "scheelite": "CaWO4",
    "zircon": "YVO4 ZrSiO4 YPO4",
    "monazite": "LaPO4 LaVO4",
    "sillenite": "Bi12TiO20 Bi12SiO20 Bi25FeO39",
    "mullite": "Al6Si2O13 Bi2Fe4O9 YMn2O5",
    "bronze": "BaNb2O6 Ba2NaNb5O15 Na0.3WO3",
    "columbite": "MgNb2O6",
    "ilmenite": "FeTiO3",
    "delafossite": "CuAlO2 AgFeO2 CuLaO2",
    "magnetoplumbite": "SrFe12O19",
    "hexaferrite": "SrFe12O19",
    "chalcopyrite": "CuFeS2",
    "kesterite": "Cu2ZnSnS4",
    "wurtzite": "ZnO",
    "rock salt": "MgO NaCl Na2TiO3",
    "layered": "LiCoO2 NaFeO2 Na0.85MnO2 Na0.75MnO2 Na0.67MnO2 Na0.6MnO2 Na0.67Li0.2Mn0.8O2",
}
# The cations that take a large site, the largest first. Model-labelled.
_BY_SIZE = "Cs Rb K Tl Ba Sr Pb La Bi Na Ag Ca Ce Pr Nd Sm Eu Cd Gd Th U Tb Dy Y Ho Er Tm Yb Lu".split()
_FIT_EITHER_SITE = frozenset({"Ag", "Cd"})
_OXOANION_CENTRES = frozenset({"P", "Si", "B", "As", "S"})
# Without one of these d0 cations, an alkali and a transition metal order into layers.
_DISORDERING = frozenset({"Ti", "Zr", "V", "Nb", "Ta", "Mo", "W"})
_LAYER_STACKING = re.compile(r"[OP]['′]?[23](?:[\s-]*(?:type|phase))*(?:\s*\(.*\))?")
_TOLERANCE = 0.08  # of a site's atoms
_MOST_DOPANTS = 0.21  # of the cations: so few large ones may sit on small sites, as Gd does in a ferrite
_DOPANTS_PER_ANION = 0.03
_CATIONS_IN_HALIDE_SPINEL = 0.5, 0.75  # per anion: highly charged metals leave up to a third of the sites empty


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
