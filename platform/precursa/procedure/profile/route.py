"""A target with one set of reagents. Each fact is worked out when it is first asked for."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.balancing import Balance, Solution, any_solution
from precursa.chemistry.reactions.byproducts import byproducts
from precursa.chemistry.reactions.practice import Practice
from precursa.chemistry.reagents.identity import Reagent, by_name, reagent
from precursa.errors import InputError
from precursa.knowledge.gases import Gas
from precursa.procedure.profile.exchange import Exchange, gas_exchange, gases_with_open_amounts
from precursa.procedure.profile.gases import SuitableGases, suitable_gases
from precursa.procedure.profile.heat import runaway_heat_kj_g
from precursa.procedure.profile.hydride_reduction import reducing_hydride
from precursa.procedure.profile.reagent import ReagentProfile, reagent_profile
from precursa.procedure.profile.target import target_profile
from precursa.procedure.types import NO_BATCH, Batch


class Profile:
    def __init__(
        self, product: Formula, reagents: Iterable[Reagent], balance: Balance | None = None, batch: Batch = NO_BATCH
    ) -> None:
        """Classify a route.

        Args:
            product: the target as it is asked for, with any hydrate water.
            reagents: a set that balances, in the order in which steps name them.
            balance: its amounts, if they are fixed. Ranking leaves them to be found only if a rule asks.
            batch: the grams, bottles and additives.
        """
        self.product = product
        self.target = target_profile(product)
        self.reagents = tuple(map(reagent_profile, reagents))
        self.balance = balance
        self.batch = batch

    @property
    def plain_reagents(self) -> list[Reagent]:
        return [one.reagent for one in self.reagents]

    @property
    def additives(self) -> list[ReagentProfile]:
        return [reagent_profile(reagent(label)) for label in self.batch.additives]

    @property
    def mixture(self) -> tuple[ReagentProfile, ...]:
        """All that is weighed into the vessel: the reagents, then the additives."""
        return (*self.reagents, *self.additives) if self.batch.additives else self.reagents

    def holds(self, elements: frozenset[str]) -> bool:
        """Whether the target, a reagent or an additive has any of the elements."""
        return not elements.isdisjoint(self.target.amounts) or any(elements & one.elements for one in self.mixture)

    @property
    def solid_by_products(self) -> Mapping[Reagent, float]:
        """In moles. Only a set of the user's own can have any."""
        return self.balance.solids if isinstance(self.balance, Practice) else {}

    @property
    def is_direct_reaction(self) -> bool:
        """Whether the reagents give the target and gases alone, as the rules on gases and energies assume."""
        if isinstance(self.balance, Practice) and (self.balance.solids or self.balance.is_unlikely):
            return False
        return self.reducing_hydride is None

    @property
    def reducing_hydride(self) -> ReagentProfile | None:
        return reducing_hydride(self.target, self.reagents)

    @property
    def fixed_moles(self) -> Mapping[Reagent, float] | None:
        """The moles of each reagent for one of the target, unless an amount or a ratio is open."""
        moles, is_unique = self._solution
        return moles if is_unique else None

    @property
    def moles(self) -> Mapping[Reagent, float]:
        """One way to balance the set, which is the same in any order; empty if the target has an unknown amount."""
        return self._solution.moles

    @cached_property
    def _solution(self) -> Solution:
        if self.balance:
            return Solution(self.balance.moles, is_unique=True)
        if not self.target.formula.unknown:
            with suppress(InputError):
                return any_solution(self.target.formula, by_name(self.plain_reagents))
        return Solution({}, is_unique=False)

    @cached_property
    def released(self) -> Mapping[str, float]:
        """The moles of each gas for one of the target, negative if it is taken up."""
        target = self.target
        if isinstance(self.balance, Practice):
            released = {gas: moles for gas, moles in self.balance.gases().items() if abs(moles) > 1e-10}
            if not target.has_oxygen:
                released.pop("O2", None)  # it only balances the equation, and stays in the solid
            return released
        if not target.has_oxygen and self._forms_no_gas():
            return {}
        if self.balance and self.product.water == 0:
            return self.balance.reaction().released  # which the details need anyway
        if self.moles:
            return byproducts(target.formula, self.moles, 0)
        return gases_with_open_amounts(target, self.reagents)

    @cached_property
    def exchange(self) -> Exchange:
        return gas_exchange(self.target, self.reagents, self.released)

    @cached_property
    def suitable(self) -> SuitableGases:
        return suitable_gases(self.target, self.reagents, self.exchange)

    @cached_property
    def usual_gas(self) -> Gas:
        return self.suitable.gases[0]

    @cached_property
    def runaway_heat_kj_g(self) -> float | None:
        """The heat for each gram of the target, if the mixture can keep itself going."""
        if not self.balance:
            return None
        return runaway_heat_kj_g(self.target.formula, self.balance.moles, self.released, self.solid_by_products)

    def _forms_no_gas(self) -> bool:
        """Whether it is plain without a balance: each element that could form one is also weighed free, as needed."""
        supplied: set[str] = set()
        free: set[str] = set()
        for one in self.reagents:
            supplied |= one.elements
            if one.is_element:
                free |= one.elements
        return supplied & GAS_FORMING == free & GAS_FORMING == GAS_FORMING.intersection(self.target.amounts)


def oxidiser_and_fuel(reagents: Iterable[ReagentProfile]) -> tuple[ReagentProfile, ReagentProfile] | None:
    """The first pair of an oxidiser or a nitrate with an element or an organic salt."""
    oxidiser = fuel = None
    for one in reagents:
        if one.is_oxidiser or one.is_nitrate:
            oxidiser = oxidiser or one
        elif one.would_char or one.is_element:
            fuel = fuel or one
    return (oxidiser, fuel) if oxidiser and fuel else None
