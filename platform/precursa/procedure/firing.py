"""A firing as values: its conditions, its masses, and each operation in order. No sentence of a procedure is here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from precursa.chemistry.reactions.weighing import WeighingSheet
from precursa.knowledge.gases import Gas
from precursa.knowledge.vessels import Vessel


class Method(StrEnum):
    POWDER = "powder"
    TUBE = "sealed tube"
    MELT = "melt, anneal and densify"
    ARC = "arc melting"
    AMMONOLYSIS = "ammonolysis"
    HYDRIDING = "hydriding"
    HYDRIDE_REDUCTION = "hydride reduction"


@dataclass(frozen=True, slots=True)
class Span:
    """A median, and the range that holds 80% of published values."""

    low: float
    median: float
    high: float

    @classmethod
    def exactly(cls, value: float) -> "Span":
        return cls(value, value, value)

    def __str__(self) -> str:
        if self.low == self.high:
            return f"{self.median:g}"
        return f"{self.median:g} ({self.low:g}–{self.high:g})"


@dataclass(frozen=True, slots=True)
class Conditions:
    """What a methods section would say of a firing."""

    gas: Gas
    gas_reason: str
    method: Method | None = None  # None if no furnace procedure gives the target
    calcination_c: Span | None = None
    sintering_c: Span | None = None  # the hottest stage
    time_h: Span | None = None  # the dwell of the hottest stage
    note: str | None = None  # why a temperature is held down or left out
    pressure_bar: float = 1

    @property
    def hottest_span(self) -> Span | None:
        return self.sintering_c or self.calcination_c

    @property
    def hottest_c(self) -> float | None:
        span = self.sintering_c or self.calcination_c
        return span.median if span else None

    @property
    def forming_c(self) -> float | None:
        """The temperature of the stage that makes the powder."""
        span = self.calcination_c or self.sintering_c
        return span.median if span else None

    @property
    def hours(self) -> float | None:
        return self.time_h.median if self.time_h else None


@dataclass(frozen=True, slots=True)
class Weighing:
    """The masses of a batch, and the excess that is or could be in them. An excess is a fraction, by element."""

    sheet: WeighingSheet | None = None
    suggested_excess: dict[str, float] = field(default_factory=dict)
    excess: Mapping[str, float] = field(default_factory=dict)  # that is asked for, or weighed in
    hydrates_to_dry: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


class Place(Enum):
    BENCH = auto()
    FUME_HOOD = auto()
    GLOVEBOX = auto()


@dataclass(frozen=True, slots=True)
class Drying:
    """Reagents are dried before they are weighed. They are not yet the batch, so this is no stage of its firing."""

    names: tuple[str, ...]
    temperature_c: float
    hours: float
    gas: Gas
    vessel: Vessel | None
    drives_off_co2: bool = False


@dataclass(frozen=True, slots=True)
class WeighingOut:
    names: tuple[str, ...]
    masses_g: tuple[tuple[str, float], ...]  # by form; empty if there are none
    air_sensitive: tuple[str, ...]
    place: Place
    excess_left_out: tuple[tuple[str, float], ...]  # suggested, but not in the masses


class Task(Enum):
    """Work away from the furnace. Each has its sentence in `render/bench.py`."""

    TAKE_PIECES = auto()
    TAKE_COARSE_POWDER = auto()
    GRIND_ALONE = auto()
    GRIND_DRY = auto()
    GRIND_UNDER_ETHANOL = auto()
    BLEND = auto()
    ADD_PIECES = auto()
    ADD_PIECES_APART = auto()
    FREEZE_LIQUID = auto()
    STIR_IN_LIQUID = auto()
    STIR_IN_LIQUID_ON_ICE = auto()
    GRIND_ALL_BUT_TOXIC = auto()
    GRIND_WITH_TOXIC = auto()
    PRESS = auto()
    RESEAL = auto()
    STACK_PIECES = auto()
    LOAD_HEARTH = auto()
    ARC_MELT = auto()
    ARC_MELT_AND_MAKE_UP = auto()
    SEAL_BUTTON = auto()
    POWDER_BUTTON = auto()
    CRUSH_BUTTON = auto()
    CUT_UNDER_ARGON = auto()
    BALL_MILL = auto()
    GRIND_HYDRIDE = auto()
    CHECK_PARENT = auto()
    MAKE_PARENT = auto()
    GRIND_WITH_WEIGHED_HYDRIDE = auto()
    GRIND_WITH_ADDED_HYDRIDE = auto()
    GRIND_AND_LOOK_FOR_PARENT = auto()
    WASH_OUT_HYDRIDE = auto()


@dataclass(frozen=True, slots=True)
class BenchWork:
    task: Task
    names: tuple[str, ...] = ()  # what the task is about
    others: tuple[str, ...] = ()  # what is kept apart from that
    place: Place = Place.BENCH
    vessel: Vessel | None = None
    mass_g: float | None = None  # of `names`, for each gram of the charge


@dataclass(frozen=True, slots=True)
class Regrinding:
    place: Place
    cools_in: Gas | None = None  # None if the stage before has its own cooling
    repeat_if_unreacted: bool = False


@dataclass(frozen=True, slots=True)
class Sealing:
    vessel: Vessel
    gas: Gas  # that the tube will hold
    room_ml_g: float
    most_g: float  # in one tube
    holds_gas: bool  # so that its pressure sets the room or calls for a cool end
    silver_oxide_g: float | None = None  # for each gram of charge, if it gives the oxygen and the amounts are known
    hottest_c: float | None = None  # that the room is enough for
    cool_end_c: float | None = None  # the hottest that the empty end may be, if that sets the pressure
    tubes: int = 1  # that the batch needs


class Care(Enum):
    """What to mind during a stage. Each has its sentence in `render/furnace.py`."""

    FLUSH_OUT_AIR = auto()
    FLUSH_BEFORE_FLAMMABLE_GAS = auto()
    FURNACE_RATED_FOR_OXYGEN = auto()
    EXTRACTION = auto()
    VENT = auto()
    POWDER_CAN_BURN = auto()
    MIXTURE_CAN_IGNITE = auto()
    FROTHS = auto()
    FROTHS_AND_VENTS = auto()
    LEAVE_NO_NITRATE = auto()
    LEAVE_NO_CARBONATE = auto()
    REACTS_BEFORE_MELTING = auto()
    POWDER_BED = auto()
    SPARE_POWDER = auto()
    NITROGEN_PRESSURE = auto()
    TRAP_AMMONIA = auto()
    TRAP_CYANIDE = auto()
    REPEAT_UNTIL_CONSTANT = auto()
    VAPOUR_REACTS = auto()
    VAPOUR_PRESSURE = auto()
    LIQUID_AT_COOL_END = auto()
    MELTS_ON_PURPOSE = auto()
    HYDROGEN_UPTAKE_HEATS = auto()
    REDUCTION_CAN_RUN_AWAY = auto()
    # On cooling:
    TAKES_UP_OXYGEN = auto()
    KEEP_IN_GLOVEBOX = auto()
    WHITE_PHOSPHORUS = auto()
    GIVES_HYDROGEN_BACK = auto()


class Precaution(NamedTuple):
    care: Care
    names: tuple[str, ...] = ()  # of the reagents that call for it
    gases: tuple[str, ...] = ()
    temperature_c: float = 0


class Purpose(Enum):
    """What a stage is for."""

    OXIDISE_METAL = auto()
    DECOMPOSE = auto()
    CALCINE = auto()
    SINTER = auto()
    SINTER_AGAIN = auto()
    AMMONOLYSE = auto()
    AMMONOLYSE_AGAIN = auto()
    TAKE_UP_VAPOUR = auto()
    REACT_IN_TUBE = auto()
    REACT_IN_TUBE_AGAIN = auto()
    MELT = auto()
    ANNEAL_INGOT = auto()
    ANNEAL_PELLETS = auto()
    ANNEAL_BUTTON = auto()
    DENSIFY = auto()
    TAKE_UP_HYDROGEN = auto()
    REDUCE = auto()


@dataclass(frozen=True, slots=True)
class Cooling:
    """Down to room temperature, at a set rate."""

    ramp_c_min: float
    place: Place = Place.BENCH  # where a sealed tube is opened
    precautions: tuple[Precaution, ...] = ()


@dataclass(frozen=True, slots=True)
class Stage:
    """One ramp and dwell of the furnace."""

    purpose: Purpose
    gas: Gas
    vessel: Vessel
    temperature_c: float | None  # None if the model has no temperatures
    hours: float | None
    ramp_c_min: float
    precautions: tuple[Precaution, ...] = ()
    cooling: Cooling | None = None  # None if the next stage follows on, or the furnace is just left to cool
    follows_on: bool = False  # from the stage before, without cooling
    place: Place = Place.BENCH  # of the furnace, for a sealed tube
    names: tuple[str, ...] = ()  # of the reagents that are fired on their own
    pressure_bar: float = 1
    cool_end_c: float | None = None  # of a sealed tube, if one end is kept cooler than the charge


Operation = Drying | WeighingOut | BenchWork | Regrinding | Sealing | Stage


@dataclass(frozen=True, slots=True)
class Firing:
    conditions: Conditions
    weighing: Weighing
    operations: tuple[Operation, ...]  # empty if no furnace procedure gives the target
    has_worked: bool = False  # in a run of the user's

    @property
    def stages(self) -> list[Stage]:
        return [operation for operation in self.operations if isinstance(operation, Stage)]

    @property
    def sealing(self) -> Sealing | None:
        """That of its first tube. Any later tube is the same."""
        return next((operation for operation in self.operations if isinstance(operation, Sealing)), None)

    @property
    def has_extra_regrind(self) -> bool:
        """Whether it is reground and fired once more than its method usually is."""
        purposes = [stage.purpose for stage in self.stages]
        if Purpose.SINTER_AGAIN in purposes or Purpose.ANNEAL_PELLETS in purposes:
            return True
        return purposes.count(Purpose.REACT_IN_TUBE_AGAIN) > 1
