"""Warnings from simple rules. They are model-labelled, and no substitute for the safety data sheets."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from precursa.chemistry.elements import INDEX, RADIOACTIVE, VOLATILE, molar_mass_g_mol
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.balancing import Reaction
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.chemistry.reagents.volatiles import nitrate
from precursa.energetics.hull import energy_ev
from precursa.energetics.table import KJ_MOL_EV
from precursa.procedure.atmosphere import would_char
from precursa.procedure.clashes import FIERCE_OXIDISERS
from precursa.procedure.handling import FLAMMABLE_POWDERS, OXIDISERS, handling
from precursa.procedure.water import with_water

_TOXIC = {
    "Be": "its compounds are highly toxic and carcinogenic as dust",
    "As": "its compounds are highly toxic, carcinogenic and volatile on heating",
    "Cd": "its compounds are highly toxic, carcinogenic and volatile on heating",
    "Hg": "its compounds are highly toxic and release mercury vapour on heating",
    "Tl": "its compounds are highly toxic, also through the skin, and volatile on heating",
    "Pb": "its compounds are toxic, and PbO evaporates on firing",
    "Os": "heating in air gives OsO4, which is volatile and highly toxic",
    "Se": "its compounds are toxic and volatile on heating",
    "Te": "its compounds are toxic and volatile on heating",
    "Sb": "its compounds are toxic, and Sb2O3 evaporates on firing",
    "Cr": "firing in air can give chromium(VI), which is toxic and carcinogenic",
    "V": "its oxides are toxic as dust",
    "Ni": "its compounds are toxic and carcinogenic as dust",
    "Co": "its compounds are toxic and carcinogenic as dust",
    "Ba": "its carbonate and soluble salts are toxic if swallowed",
}
_HARMFUL = frozenset({*RADIOACTIVE, *_TOXIC})
_GASES = {
    "NO2": "toxic",
    "NH3": "toxic and corrosive",
    "CO": "toxic and flammable",
    "SO2": "toxic",
    "S": "a flammable vapour",
    "H2": "flammable",
    "HF": "highly toxic and attacks silica",
    "F2": "highly toxic and attacks silica",
    **dict.fromkeys(("HCl", "HBr", "HI", "Cl2", "Br2", "I2"), "toxic and corrosive"),
}
# For each atom: enough to warm a solid by 1,900 K, which is about where a reaction keeps itself going.
_RUNAWAY_EV = 0.5
_OXIDISING = "is a strong oxidiser: keep it from solvents, paper and grease, also when you clean up"
_SINGLE = {
    "HF": "is highly toxic, also through the skin",
    "NH4F": "gives off HF on heating",
    "NH4HF2": "gives off HF on heating",
    **dict.fromkeys(("H2S", "H2Se", "Cl2", "F2"), "is a highly toxic gas"),
    "Br2": "is highly toxic, corrosive and volatile",
    "NaN3": "is highly toxic and can explode on heating",
    "Ba(N3)2": "is highly toxic and can explode on heating",
    "OsO4": "is highly toxic and volatile, and blinds",
    "NH4NO3": "can explode on heating",
    "P": "is flammable, and its vapour can burst a sealed tube: heat slowly",
    "S": "can burst a sealed tube with its vapour: heat slowly",
}


def cautions(
    target: Formula,
    reagents: Sequence[Reagent],
    reaction: Reaction | None,
    beside: Iterable[str] = (),
    furnace_gas: str | None = None,
) -> tuple[str, ...]:
    """One sentence for each hazard, with those of the elements `beside` the target.

    With no reaction, the gases are judged from the reagents alone.
    """
    found = list(_of_elements(frozenset([*target.amounts, *beside]) & _HARMFUL))
    found += [f"{one.name} {hazard}." for one in reagents if (hazard := _hazard(one))]
    found += [f"{one.name} {_OXIDISING}." for one in reagents if one.name in FIERCE_OXIDISERS]

    if product := _with_water(target):
        found.append(f"The product {product}.")

    if pair := oxidiser_and_fuel(reagents):
        found.append(f"{pair[0].name} with {pair[1].name} can ignite: heat a small amount slowly first.")

    gases = (
        [gas for gas, moles in reaction.released.items() if moles > 0] if reaction else _likely_gases(target, reagents)
    )
    if furnace_gas and furnace_gas.startswith("H2 from "):  # a hydride's, in a sealed tube
        hydride = reagent(furnace_gas.split()[-1])
        found += [f"{hydride} {_hazard(hydride)}."] * (hydride not in reagents)
        found.append("H2 builds up in the tube: keep to the volume and the temperature that are given.")
        gases = [gas for gas in gases if gas != "H2"]
    found += [f"Releases {gas}, which is {_GASES[gas]}: vent the furnace." for gas in gases if gas in _GASES]
    taken = [gas for gas in ("H2", "NH3") if gas == furnace_gas or (reaction and reaction.released.get(gas, 0) < 0)]
    found += [f"Fired in {gas}, which is {_GASES[gas]}: purge the tube first, and vent it." for gas in taken]
    return tuple(found)


def with_bystanders(
    hazards: tuple[str, ...], target: Formula, reagents: Sequence[Reagent], others: Sequence[Reagent]
) -> tuple[str, ...]:
    """With the hazards of what is in the crucible but not in the target: additives and solid by-products."""
    if not others:
        return hazards
    held = {element for one in others for element in one.elements - VOLATILE}
    added = cautions(target, [*reagents, *others], Reaction(target.text, {}, {}, ""), held)
    # A salt melts and stays, but NH4Cl and the like leave as gases.
    if leaving := [one for one in others if one.elements <= VOLATILE and len(one.elements) > 1]:
        added += cautions(target, leaving, None)
    return tuple(dict.fromkeys((*hazards, *added)))


@lru_cache(maxsize=1024)
def _of_elements(elements: frozenset[str]) -> tuple[str, ...]:
    return tuple(
        f"{each} is radioactive: it needs a licensed laboratory." if each in RADIOACTIVE else f"{each}: {_TOXIC[each]}."
        for each in sorted(elements, key=INDEX.__getitem__)
    )


def oxidiser_and_fuel(reagents: Sequence[Reagent]) -> tuple[Reagent, Reagent] | None:
    oxidisers = [one for one in reagents if one.name in OXIDISERS or ("N" in one.elements and nitrate(one.amounts))]
    fuels = (one for one in reagents if _is_fuel(one) and one not in oxidisers)
    return (oxidisers[0], fuel) if oxidisers and (fuel := next(fuels, None)) else None


def runaway(
    target: Formula,
    moles: Mapping[Reagent, float],
    released: Mapping[str, float],
    solids: Mapping[Reagent, float] | None = None,
) -> tuple[str, ...]:
    """A caution if the mixture holds the heat to keep itself going. `solids` are made beside the target."""
    if all("O" in one.elements and not handling(one).with_water for one in moles):
        return ()
    atoms = sum(amount * sum(one.amounts.values()) for one, amount in moles.items())
    # A gas that has to come in sets the pace, and one that leaves takes the heat with it.
    gases = sum(abs(amount) for gas, amount in released.items() if gas != "S")
    if gases > 0.02 * atoms or (end_ev := _energy_ev(target)) is None:
        return ()
    end_ev += sum(amount * (_energy_ev(one) or 0) for one, amount in (solids or {}).items())
    heat_ev = sum(amount * (_energy_ev(one) or 0) for one, amount in moles.items()) - end_ev
    if heat_ev < _RUNAWAY_EV * atoms:
        return ()
    heat = f"{KJ_MOL_EV * heat_ev / molar_mass_g_mol(target.amounts):.1f} kJ of heat for each gram of the target"
    return (f"The reaction gives off about {heat}, and can run away: heat it slowly, and try under 1 g first.",)


@lru_cache(maxsize=1024)
def _with_water(target: Formula) -> str | None:
    return with_water(target.amounts)


@lru_cache(maxsize=4096)
def _energy_ev(solid: Formula | Reagent) -> float | None:
    return energy_ev(solid.amounts)


@lru_cache(maxsize=4096)
def _hazard(one: Reagent) -> str | None:
    if one.name in _SINGLE:
        return _SINGLE[one.name]
    if one.name.endswith("CN"):
        return "is highly toxic, and gives HCN with acid"
    how = handling(one)
    if how.with_water:
        return f"{how.with_water}: {'handle it in a glovebox' if how.glovebox else 'keep it dry'}"
    return "can ignite as a fine powder" if one.name in FLAMMABLE_POWDERS else None


def _is_fuel(one: Reagent) -> bool:
    return would_char(one) or len(one.amounts) == 1


def _likely_gases(target: Formula, reagents: Sequence[Reagent]) -> list[str]:
    spare = [(one, one.amounts.keys() & VOLATILE - target.amounts.keys()) for one in reagents]
    signs = {
        "NH3": any({"N", "H"} <= elements for _, elements in spare),
        "NO2": any("N" in elements and nitrate(one.amounts) for one, elements in spare),
        "CO": any("C2O4" in one.name or (one.name == "C" and elements) for one, elements in spare),
        "SO2": any("S" in elements for _, elements in spare),
        "HCl": any("Cl" in elements for _, elements in spare),
    }
    return [gas for gas, likely in signs.items() if likely]
