"""The gases that a feasible reaction releases or takes up."""

from collections.abc import Mapping

from precursa.chemistry.elements import HALOGENS, INDEX
from precursa.chemistry.formula import Formula, atoms_of
from precursa.chemistry.oxidation import balance_charges
from precursa.chemistry.reactions.equations import ROUNDING
from precursa.chemistry.reactions.furnace_gases import from_gas, is_ammonolysis
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import ammonium, nitrate
from precursa.knowledge.thresholds import threshold

# In the order in which an equation names them.
GASES = {gas: dict(atoms_of(gas)) for gas in "CO2 CO H2O NH3 NO2 SO2 S HF HCl HBr HI F2 Cl2 Br2 I2 H2 N2 O2".split()}
_ATOMS = {gas: tuple(atoms.items()) for gas, atoms in GASES.items()}
_ORDER = {gas: place for place, gas in enumerate(GASES)}
_NO_ATOMS = {element: 0.0 for atoms in GASES.values() for element in atoms}
_HALOGENS = sorted(HALOGENS & _NO_ATOMS.keys(), key=INDEX.__getitem__)  # the lightest takes hydrogen first
LEAK = threshold("oxygen_leak_per_atom")
_NOISE_PER_ATOM = 1e-13  # of the target: the error of floats

Moles = Mapping[Reagent, float]


def byproducts(target: Formula, moles: Moles, water: float) -> dict[str, float]:
    """Moles of each gas per mole of target, negative if taken up.

    `target` is anhydrous, and `moles` are those of each anhydrous reagent that make one mole of it. `water` is the net
    moles of hydrate water that are set free.
    """
    gases = _GasBalance(target, moles)
    spare, is_oxide = gases.spare, "O" in target.amounts
    # With no oxygen in the target, the hydrogen that has to carry oxygen off as water is not free for anything else.
    reserved_hydrogen = 0 if is_oxide else 2 * max(spare["O"] - 2 * spare["C"], 0)

    # Ranking calls this for every set that it judges, so a step with nothing to do is not entered.
    for halogen in _HALOGENS:
        if spare[halogen] > 0:
            gases.release_halogen(halogen, is_oxide, reserved_hydrogen)
    if spare["S"] > 0:
        gases.release("SO2" if is_oxide else "S", spare["S"])
    if "N" in target.amounts:
        gases.take_up_ammonia(is_oxide)
    if spare["N"]:
        gases.release_nitrogen(reserved_hydrogen)
    if is_oxide:
        gases.close_with_oxygen()
    else:
        gases.close_without_oxygen()
    if water:
        gases.release("H2O", water)

    released = {}
    for gas in sorted(gases.released, key=_ORDER.__getitem__):
        if abs(gases.released[gas]) > gases.noise:
            released[gas] = gases.released[gas]
    return released


class _GasBalance:
    """The atoms that the reagents bring beyond the target's, as they are turned into gases step by step."""

    __slots__ = ("moles", "noise", "released", "spare", "target")

    def __init__(self, target: Formula, moles: Moles) -> None:
        self.target, self.moles = target, moles
        self.noise = _NOISE_PER_ATOM * sum(target.amounts.values())
        self.released: dict[str, float] = {}
        self.spare = spare = _NO_ATOMS.copy()  # negative for what the reagents lack
        for element, amount in target.amounts.items():
            if element in spare:
                spare[element] = -amount
        for one, amount in moles.items():
            for element, count in one.amounts.items():
                if element in spare:
                    spare[element] += amount * count

    def release(self, gas: str, amount: float) -> None:
        """Give off these moles of a gas, or take them up if they are negative."""
        if amount:
            self.released[gas] = self.released.get(gas, 0.0) + amount
            for element, count in _ATOMS[gas]:
                self.spare[element] -= count * amount

    def release_halogen(self, halogen: str, is_oxide: bool, reserved_hydrogen: float) -> None:
        """A halogen leaves as its acid if there is hydrogen for it, which moist air gives to an oxide."""
        spare = self.spare
        as_acid = spare[halogen] if is_oxide else max(min(spare[halogen], spare["H"] - reserved_hydrogen), 0)
        self.release(f"H{halogen}", as_acid)
        self.release(f"{halogen}2", spare[halogen] / 2)

    def take_up_ammonia(self, is_oxide: bool) -> None:
        """NH3 gives the nitrogen of a nitride or an oxynitride that is made from oxides, and of an amide."""
        spare, target = self.spare, self.target
        is_from_oxides = is_ammonolysis(target.amounts, list(self.moles))
        if is_from_oxides and (not is_oxide or "N" in balance_charges(target).anions):
            self.release("NO2", self._nitrate())
            if spare["O"] > 2 * spare["C"]:  # NH3 also brings as much hydrogen as the oxygen needs
                self.release("CO2", max(spare["C"], 0))
                self.release("H2O", spare["O"])
                self.release("NH3", min(spare["N"], spare["H"] / 3))
                self.release("H2", spare["H"] / 2)
        elif not is_oxide and spare["N"] < -self.noise and spare["H"] < -self.noise:
            self.release("NH3", spare["N"])  # an amide from its metal

    def release_nitrogen(self, reserved_hydrogen: float) -> None:
        """Nitrates give NO2 and ammonium gives NH3. N2 closes the balance, either way."""
        spare = self.spare
        if spare["N"] > 0:
            self.release("NO2", max(min(spare["N"], self._nitrate()), 0))
            if spare["H"] > reserved_hydrogen:
                as_ammonia = min(spare["N"], self._ammonium(), (spare["H"] - reserved_hydrogen) / 3)
                self.release("NH3", max(as_ammonia, 0))
        self.release("N2", spare["N"] / 2)

    def close_with_oxygen(self) -> None:
        """For a target that holds oxygen, hydrogen and carbon burn, and O2 closes the balance."""
        spare = self.spare
        if spare["H"]:
            self.release("H2O", spare["H"] / 2)
        if spare["C"] > 0:
            # Carbon and oxalates give CO where that closes the oxygen balance but for a leak, as under argon.
            lacking_oxygen = 2 * spare["C"] - spare["O"]
            if lacking_oxygen > 0:
                as_monoxide = min(lacking_oxygen, spare["C"], self._carbon_monoxide())
                if lacking_oxygen - as_monoxide <= LEAK * self.target.amounts["O"]:
                    self.release("CO", as_monoxide)
            if spare["C"] > 0:
                self.release("CO2", spare["C"])
        if spare["O"]:
            self.release("O2", spare["O"] / 2)

    def close_without_oxygen(self) -> None:
        """For a target with no oxygen, that of the reagents leaves on hydrogen and on carbon."""
        spare, amounts = self.spare, self.target.amounts
        if spare["O"] > 0:
            carbon = max(spare["C"], 0)
            self.release("H2O", max(min(spare["H"] / 2, spare["O"] - carbon), 0))
            self.release("CO2", max(min(spare["O"] - carbon, carbon), 0))
            self.release("CO", max(min(spare["C"], spare["O"]), 0))
        takes_up_hydrogen = "H" in from_gas(amounts) and -spare["H"] > ROUNDING * amounts["H"]
        if spare["H"] > 0 or takes_up_hydrogen:
            self.release("H2", spare["H"] / 2)

    def _nitrate(self) -> float:
        return sum([amount * nitrate(one.amounts) for one, amount in self.moles.items() if "N" in one.amounts])

    def _ammonium(self) -> float:
        return sum([amount * ammonium(one.amounts) for one, amount in self.moles.items() if "N" in one.amounts])

    def _carbon_monoxide(self) -> float:
        """The most moles of CO that the reagents can give: all the carbon of the element, and half of an oxalate's."""
        total = 0.0
        for one, amount in self.moles.items():
            if one.name == "C":
                total += amount
            elif "C2O4" in one.name:
                total += amount * (one.amounts["C"] / 2)
        return total
