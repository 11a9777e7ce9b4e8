"""How a reagent behaves on the bench and on the way up to temperature: by its row in the table, and by its class."""

from dataclasses import dataclass
from functools import lru_cache

from precursa.chemistry.elements import ALKALI, GAS_FORMING, HALOGENS, RARE_EARTHS
from precursa.chemistry.reagents.bottles import SOLD_IN_WATER, usual_hydrate
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import ammonium, nitrate
from precursa.energetics.melting import listed_points
from precursa.knowledge.catalogue import reagent_class
from precursa.knowledge.elements import element_class
from precursa.knowledge.files import numbers, texts
from precursa.knowledge.thresholds import threshold
from precursa.procedure.profile.familiar import is_a_chromate_or_manganate, is_of_a_familiar_class
from precursa.procedure.profile.hydrolysis import ELECTROPOSITIVE_METALS, REACTIVE_METALS, water_hazard
from precursa.procedure.profile.melting import OXIDE_MELTS_C, melting_point

_TABLE = "reagent_handling.csv"
_CLASSES = {name: frozenset(classes.split()) for name, classes in texts(_TABLE, "classes").items()}
_LISTED = frozenset([*texts(_TABLE, "source"), *reagent_class("ordinary"), *texts("less_common_halides.csv", "source")])
_BOILS_C = numbers(_TABLE, "boils_c")
_VAPOUR_REACTS_C = numbers(_TABLE, "vapour_reacts_c")
_DRY_AT_C = numbers(_TABLE, "dry_at_c")
_HAZARD = texts(_TABLE, "hazard")
_CARBONATE_MELTS_C = numbers("oxides.csv", "carbonate_melts_c")

_BURN_IN_AIR = element_class("burn_in_air")
_FLAMMABLE_AS_POWDERS = element_class("flammable_as_powders")
_SOFT_METALS = element_class("soft_metals")
_DELIQUESCENT_HALIDES = element_class("deliquescent_halides")
_DELIQUESCENT_FLUORIDES = element_class("deliquescent_fluorides")
_HALIDES_THAT_MELT_FIRST = element_class("halides_that_melt_first")
_OXIDES_THAT_ONLY_DECOMPOSE = element_class("oxides_that_only_decompose")
_FORM_SOLID_ACIDS = element_class("form_solid_acids")


@dataclass(frozen=True, slots=True, eq=False)
class ReagentProfile:
    reagent: Reagent
    name: str
    elements: frozenset[str]
    cations: frozenset[str]  # all that is left when its gases have gone

    # Its kind.
    is_element: bool
    is_hydride: bool
    is_reducing_hydride: bool  # it takes oxygen out of an oxide at a low heat
    is_nitrate: bool
    is_organic: bool
    would_char: bool  # it has too little oxygen for its carbon to leave as CO2
    is_acidic: bool  # an acid or an ammonium salt

    # Its hazards.
    is_known: bool  # its hazards are known, by its name or by its class
    is_too_hazardous: bool  # for any procedure
    hazard: str | None  # in words that follow its name, as is the next
    water_hazard: str | None
    is_oxidiser: bool
    is_strong_oxidiser: bool
    is_fuel: bool  # it ignites with an oxidiser
    burns_with_nitrates: bool  # an organic compound or an ammonium salt with no metal
    is_electropositive: bool  # such a metal, or its hydride
    is_pyrophoric: bool  # a metal that burns in air, or what water would ignite: a nitride, an amide, a phosphide
    is_flammable_powder: bool
    is_fuming: bool  # a molecule such as TiCl4

    # At the bench.
    is_gas: bool  # it flows through the furnace, and is not weighed
    is_liquid: bool
    is_soft: bool  # it is cut or poured, not ground
    needs_glovebox: bool  # air or its moisture spoils it in the time that weighing takes
    is_mixed_dry: bool  # it dissolves in ethanol, or reacts with it
    dry_at_c: float | None  # what frees it of the water and CO2 that it picks up

    # In the furnace.
    froths_c: float | None  # by when it has given off its ammonia, water or NO2
    melts_c: float | None  # if that is early, or it sublimes
    boils_away: bool  # from an open vessel, long before it reacts
    sublimes: bool
    boils_c: float | None  # if its vapour can fill a tube
    vapour_reacts_c: float | None  # where to wait for that vapour to be taken up

    def __str__(self) -> str:
        return self.name


@lru_cache(maxsize=8192)
def reagent_profile(one: Reagent) -> ReagentProfile:
    name, elements, amounts = one.name, one.elements, one.amounts
    classes = _CLASSES.get(name, frozenset())
    cations = elements - GAS_FORMING
    is_element = len(elements) == 1
    is_halide = bool(elements & HALOGENS) and elements - cations <= HALOGENS
    would_char = "C" in elements and amounts.get("O", 0) < 2 * amounts["C"]
    is_alkoxide = "(OC" in name and "H" in elements

    with_water = water_hazard(amounts)
    needs_glovebox = _needs_glovebox(one, classes, is_halide, reacts_with_water=with_water is not None)
    froths_c = _froths_c(one, classes)
    is_molecular_halide = is_halide and len(elements) == 2 and with_water is not None
    boils_c, vapour_reacts_c = _BOILS_C.get(name), _VAPOUR_REACTS_C.get(name)
    if is_molecular_halide and boils_c is None:
        boils_c, vapour_reacts_c = _vapour_of_a_molecular_halide_c(one)

    is_soluble = bool(froths_c or usual_hydrate(one) or (is_halide and "F" not in elements) or name in SOLD_IN_WATER)
    is_spoiled_by_ethanol = with_water is not None or needs_glovebox or "O" not in elements or "oxidiser" in classes
    gives_acid = bool(froths_c) and "H" in elements and cations.isdisjoint(REACTIVE_METALS)
    return ReagentProfile(
        reagent=one,
        name=name,
        elements=elements,
        cations=cations,
        is_element=is_element,
        is_hydride=elements - cations == {"H"},
        is_reducing_hydride="reducing_hydride" in classes,
        is_nitrate=nitrate(amounts) > 0,
        is_organic=would_char and "H" in elements,
        would_char=would_char,
        is_acidic=gives_acid or name in SOLD_IN_WATER,
        is_known=name in _LISTED or is_of_a_familiar_class(amounts),
        is_too_hazardous="too_hazardous" in classes,
        hazard=_HAZARD.get(name) or _hazard_of_its_class(one),
        water_hazard=with_water,
        is_oxidiser="oxidiser" in classes or is_a_chromate_or_manganate(amounts),
        is_strong_oxidiser="strong_oxidiser" in classes,
        is_fuel="fuel" in classes,
        burns_with_nitrates="burns_with_nitrates" in classes,
        is_electropositive=elements != {"H"} and elements - {"H"} <= ELECTROPOSITIVE_METALS,
        is_pyrophoric=name in _BURN_IN_AIR or (with_water is not None and elements.isdisjoint(HALOGENS | {"O"})),
        is_flammable_powder="flammable_powder" in classes or name in _FLAMMABLE_AS_POWDERS,
        is_fuming="fumes" in classes or (is_molecular_halide and boils_c is not None),
        is_gas="gas" in classes,
        is_liquid="liquid" in classes or name in SOLD_IN_WATER or is_alkoxide,
        is_soft=is_element and elements <= _SOFT_METALS,
        needs_glovebox=needs_glovebox,
        is_mixed_dry=is_soluble or is_spoiled_by_ethanol or "dissolves_in_ethanol" in classes,
        dry_at_c=None if needs_glovebox else _dry_at_c(one),
        froths_c=froths_c,
        melts_c=None if "refractory" in classes else _melts_c(one),
        boils_away="boils_away" in classes,
        sublimes="sublimes" in classes,
        boils_c=boils_c,
        vapour_reacts_c=vapour_reacts_c,
    )


def _hazard_of_its_class(one: Reagent) -> str | None:
    is_cyanide = one.name.endswith("CN")
    return "is highly toxic, and gives HCN with acid" if is_cyanide else None


def _needs_glovebox(one: Reagent, classes: frozenset[str], is_halide: bool, reacts_with_water: bool) -> bool:
    if reacts_with_water and "can_be_weighed_in_air" not in classes:
        return True
    deliquescent = _DELIQUESCENT_FLUORIDES if "F" in one.elements else _DELIQUESCENT_HALIDES
    is_deliquescent = is_halide and not one.elements.isdisjoint(deliquescent)
    is_caustic_hydroxide = one.elements - ALKALI == {"O", "H"} and "Li" not in one.elements
    return is_deliquescent or is_caustic_hydroxide or one.elements <= RARE_EARTHS


def _vapour_of_a_molecular_halide_c(one: Reagent) -> tuple[float | None, float | None]:
    """Where it boils, and where its vapour is waited for. What water attacks so boils near its melting point."""
    melts_c = max(melting_point(one.amounts).temperature_c, 50)
    if melts_c >= threshold("molecular_halide_melts_below_c"):
        return None, None
    if one.elements.isdisjoint(_HALIDES_THAT_MELT_FIRST):
        boils_c = 0.75 * melts_c + 30  # it sublimes
    else:
        boils_c = melts_c + 150
    return boils_c, 25 * (min(boils_c, melts_c) // 25)


def _dry_at_c(one: Reagent) -> float | None:
    if one.name in _DRY_AT_C:
        return _DRY_AT_C[one.name]
    cations = one.elements - GAS_FORMING
    if len(cations) != 1:
        return None
    [cation] = cations
    anions = one.elements - cations
    if anions == {"O"}:
        is_basic_sesquioxide = cation in RARE_EARTHS - {"Sc"} and one.amounts["O"] == 1.5 * one.amounts[cation]
        return threshold("drying_rare_earth_oxides_c") if is_basic_sesquioxide else None
    is_carbonate = anions == {"C", "O"} and "C2O4" not in one.name
    is_halide = bool(anions) and anions <= HALOGENS
    return threshold("drying_alkali_salts_c") if cation in ALKALI and (is_carbonate or is_halide) else None


def _froths_c(one: Reagent, classes: frozenset[str]) -> float | None:
    amounts = one.amounts
    if nitrate(amounts):
        has_no_metal = one.elements <= GAS_FORMING
        return threshold("ammonium_nitrate_decomposed_c" if has_no_metal else "nitrates_decomposed_c")
    carbon, hydrogen, oxygen = (amounts.get(element, 0) for element in "CHO")
    is_carboxylate = carbon and oxygen and (oxygen <= 2 * carbon or "C2O4" in one.name)
    is_acid = hydrogen and oxygen and not one.elements.isdisjoint(_FORM_SOLID_ACIDS)
    is_salt = not one.elements.isdisjoint(HALOGENS | {"O", "C"})  # and not an amide
    is_ammonium_salt = ammonium(amounts) and hydrogen >= 2 * amounts["N"] and is_salt
    if "froths" in classes or is_carboxylate or is_acid or is_ammonium_salt:
        return threshold("frothing_salts_decomposed_c")
    return None


def _melts_c(one: Reagent) -> float | None:
    """The melting point of an element or an alkali salt, or that of the oxide which a reagent leaves."""
    if len(one.elements) == 1:
        points = listed_points().get(min(one.elements))
        return points.melting_c if points else None
    cations = one.elements - GAS_FORMING
    if len(cations) != 1 or "O" not in one.elements or cations & _OXIDES_THAT_ONLY_DECOMPOSE:
        return None
    [cation] = cations
    if cation not in ALKALI:
        return OXIDE_MELTS_C.get(cation)
    return _CARBONATE_MELTS_C[cation] if "C" in one.elements else threshold("alkali_salts_melt_c")
