"""What `choose` is given, and what `check` gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from precursa.chemistry.reagents.bottles import Stock
from precursa.chemistry.reagents.identity import Reagent
from precursa.knowledge.gases import Atmosphere, Gas

Quantiles = Sequence[float]  # low, median and high
Severity = Literal["note", "caution", "danger"]


@dataclass(frozen=True, slots=True)
class Batch:
    """What is to be weighed, and from which bottles. Purity, excess and additives are fractions."""

    grams: float | None = None  # of the target; None if no masses are wanted
    stock: Stock | None = None
    own_forms: Mapping[Reagent, str] | None = None  # the labels of a set that the user chose; None for a suggested one
    required_forms: Mapping[Reagent, str] = field(default_factory=dict)
    purity: Mapping[str, float] = field(default_factory=dict)  # by label
    excess: Mapping[str, float] = field(default_factory=dict)  # by element
    auto_excess: bool = False
    additives: Mapping[str, float] = field(default_factory=dict)  # by label, as a share of the target's mass


@dataclass(frozen=True, slots=True)
class Evidence:
    """What is known of how such a route is fired. Each field is empty where nothing is."""

    calcination_c: Quantiles | None = None  # by the model of conditions, as are the next three
    hottest_c: Quantiles | None = None
    time_h: Quantiles | None = None
    atmosphere: Atmosphere | None = None
    reported_c: Sequence[float] = ()  # the hottest firings on record for the very compound


@dataclass(frozen=True, slots=True)
class Wish:
    """What a run or a remedy asks of a firing. Whatever it leaves open is chosen as usual."""

    temperature_c: float | None = None  # of the hottest stage
    time_h: float | None = None
    atmosphere: Atmosphere | None = None
    gas: Gas | None = None  # more exact than `atmosphere`
    excess: Mapping[str, float] = field(default_factory=dict)
    extra_regrind: bool = False  # and one more firing than is usual
    powder_bed: bool = False
    powder_only: bool = False  # an intermediate, which is not sintered
    has_worked: bool = False  # a run made the target so, which outranks an estimate that it cannot
    gas_reason: str = "as in your run"  # for a gas that is not the usual one
    temperature_note: str | None = None  # why the temperature is not the one that was first wished for


NO_BATCH = Batch()
NO_EVIDENCE = Evidence()
NO_WISH = Wish()


@dataclass(frozen=True, slots=True)
class Objection:
    """What one rule has against a firing. A danger removes a suggested route, and leaves a user's own set no steps."""

    rule: str  # the rule's id, which stays the same while its wording may change
    severity: Severity
    text: str
    reason: Annotated[str, Field(exclude=True)] = field(default="", repr=False)  # as a clause, to quote in a sentence
    is_unsafe: Annotated[bool, Field(exclude=True)] = field(default=False, repr=False)  # and not only infeasible
