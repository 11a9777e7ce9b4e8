"""The gases that a feasible reaction releases or takes up."""

from collections.abc import Mapping

from precursa.chemistry.elements import VOLATILE
from precursa.chemistry.formula import Formula, atoms_of
from precursa.chemistry.oxidation import balance_charges
from precursa.chemistry.reactions.equations import ROUNDING
from precursa.chemistry.reactions.furnace_gases import from_gas, is_ammonolysis
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import ammonium, nitrate

GASES = {gas: dict(atoms_of(gas)) for gas in "CO2 CO H2O NH3 NO2 SO2 S HF HCl HBr HI F2 Cl2 Br2 I2 H2 N2 O2".split()}
_ATOMS = {gas: tuple(atoms.items()) for gas, atoms in GASES.items()}
_ORDER = {gas: place for place, gas in enumerate(GASES)}
_NONE_SPARE = dict.fromkeys(VOLATILE, 0.0)


def byproducts(target: Formula, moles: Mapping[Reagent, float], water: float) -> dict[str, float]:
    """Moles of each gas per mole of target, negative if taken up. `water` is the net hydrate water set free."""
    amounts, spare = target.amounts, _NONE_SPARE.copy()
    released: dict[str, float] = {}
    for element in VOLATILE.intersection(amounts):
        spare[element] = -amounts[element]
    for one, amount in moles.items():
        for element, count in one.amounts.items():
            if element in spare:
                spare[element] += amount * count
    noise = 1e-13 * sum(amounts.values())

    def release(gas: str, amount: float) -> None:
        if amount:
            released[gas] = released.get(gas, 0.0) + amount
            for element, count in _ATOMS[gas]:
                spare[element] -= count * amount

    oxide = "O" in amounts
    # With no oxygen in the target, the hydrogen that has to carry oxygen off as water is not free for anything else.
    reserved = 0 if oxide else 2 * max(spare["O"] - 2 * spare["C"], 0)
    for halogen in ("F", "Cl", "Br", "I"):
        if spare[halogen] > 0:
            release(f"H{halogen}", spare[halogen] if oxide else max(min(spare[halogen], spare["H"] - reserved), 0))
            release(f"{halogen}2", spare[halogen] / 2)
    if spare["S"] > 0:
        release("SO2" if oxide else "S", spare["S"])
    if "N" in amounts and is_ammonolysis(amounts, list(moles)) and (not oxide or "N" in balance_charges(target).anions):
        release("NO2", sum(amount * nitrate(one.amounts) for one, amount in moles.items()))
        if spare["O"] > 2 * spare["C"]:  # NH3 brings the nitrogen, and as much hydrogen as the oxygen needs
            release("CO2", max(spare["C"], 0))
            release("H2O", spare["O"])
            release("NH3", min(spare["N"], spare["H"] / 3))
            release("H2", spare["H"] / 2)
    elif not oxide and spare["N"] < -noise and spare["H"] < -noise:
        release("NH3", spare["N"])  # an amide from its metal
    if spare["N"] > 0:
        nitrogenous = [(one.amounts, amount) for one, amount in moles.items() if "N" in one.amounts]
        release("NO2", max(min(spare["N"], sum([amount * nitrate(atoms) for atoms, amount in nitrogenous])), 0))
        if spare["H"] > reserved:
            from_ammonium = sum([amount * ammonium(atoms) for atoms, amount in nitrogenous])
            release("NH3", max(min(spare["N"], from_ammonium, (spare["H"] - reserved) / 3), 0))
    release("N2", spare["N"] / 2)

    carbon = max(spare["C"], 0)
    if oxide:
        release("H2O", spare["H"] / 2)
        # Carbon and oxalates give CO where that closes the oxygen balance, as under argon. Otherwise they burn.
        lacking = 2 * carbon - spare["O"]
        if carbon and 0 < lacking <= min(carbon, sum([each * _monoxide(one) for one, each in moles.items()])) + noise:
            release("CO", lacking)
        release("CO2", max(spare["C"], 0))
        release("O2", spare["O"] / 2)
    else:
        release("H2O", max(min(spare["H"] / 2, spare["O"] - carbon), 0))
        release("CO2", max(min(spare["O"] - carbon, carbon), 0))
        release("CO", max(min(spare["C"], spare["O"]), 0))
        if spare["H"] > 0 or ("H" in from_gas(amounts) and -spare["H"] > ROUNDING * amounts["H"]):
            release("H2", spare["H"] / 2)
    release("H2O", water)
    return {gas: released[gas] for gas in sorted(released, key=_ORDER.__getitem__) if abs(released[gas]) > noise}


def _monoxide(one: Reagent) -> float:
    return 1 if one.name == "C" else one.amounts["C"] / 2 if "C2O4" in one.name else 0
