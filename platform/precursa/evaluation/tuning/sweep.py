"""A sweep's YAML file, and the trials that it stands for."""

import math
import random
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from precursa.errors import InputError
from precursa.model.config import DECODING_FIELDS, PRESETS, Config

MAX_CONFIGURATIONS = 10_000
_RANGE = TypeAdapter(dict[Literal["uniform", "loguniform"], tuple[float, float]])


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    preset: str = "default"
    settings: dict[str, Any] = {}
    space: dict[str, Any] = Field(min_length=1)
    samples: int = Field(1, ge=1)
    early_stopping: bool = True


@dataclass(frozen=True)
class Sweep:
    name: str
    preset: str
    settings: dict[str, Any]  # fixed changes to the preset
    swept: tuple[str, ...]
    # A trial trains one model and scores it under each of its configurations, which differ in decoding alone.
    trials: list[list[Config]]
    early_stopping: bool


def read_sweep(path: Path) -> Sweep:
    """Draws are seeded, so a file always gives the same trials. Every one is checked before any is trained."""
    try:
        file = _File.model_validate(yaml.safe_load(path.read_bytes()) or {})
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}") from error
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{first['loc'][0]}: {first['msg']}" if first["loc"] else "it is not a mapping"
        raise InputError(f"{path}: {cause}; the keys are {', '.join(_File.model_fields)}") from error
    preset, fixed = file.preset, file.settings
    try:
        if preset not in PRESETS:
            raise InputError(f"there is no preset {preset!r}; choose from {', '.join(PRESETS)}")
        if both := sorted(fixed.keys() & file.space.keys()):
            raise InputError(f"{both[0]} is both set and swept")
        trials = _trials(PRESETS[preset], fixed, file.space, file.samples)
        if len({configs[0].structure_encoder for configs in trials} - {None}) > 1:
            raise InputError("a sweep takes one structure_encoder, which it may compare with null")
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return Sweep(path.stem, preset, fixed, tuple(file.space), trials, file.early_stopping)


def _trials(preset: Config, fixed: dict[str, Any], space: dict[str, Any], samples: int) -> list[list[Config]]:
    grid = {name: values for name, values in space.items() if isinstance(values, list) and values}
    drawn = {name: rule for name, rule in space.items() if name not in grid}
    if decoding := sorted(drawn.keys() & DECODING_FIELDS):
        raise InputError(f"{decoding[0]} takes a list: every value is tried on each trained model")
    if (count := samples * math.prod(map(len, grid.values()))) > MAX_CONFIGURATIONS:
        raise InputError(f"{count:,} configurations are more than the limit of {MAX_CONFIGURATIONS:,}")
    decodings = _combinations({name: values for name, values in grid.items() if name in DECODING_FIELDS})
    trainings = _combinations({name: values for name, values in grid.items() if name not in DECODING_FIELDS})
    generator = random.Random(0)
    trials = []
    for training in trainings * samples:
        changes = fixed | training | {name: _draw(name, rule, generator) for name, rule in drawn.items()}
        trials.append(tuple(preset.updated(changes | decoding) for decoding in decodings))
    return [list(configs) for configs in dict.fromkeys(trials)]


def _combinations(grid: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def _draw(name: str, rule: Any, generator: random.Random) -> Any:
    match rule:
        case {"choice": [_, *_] as values, **rest} if not rest:
            return generator.choice(values)
    try:
        [(kind, (low, high))] = _RANGE.validate_python(rule).items()
    except ValueError:
        raise InputError(
            f"{name} takes a list, {{choice: [...]}}, {{uniform: [low, high]}} or {{loguniform: [low, high]}}"
        ) from None
    if not low < high or (kind == "loguniform" and low <= 0):
        raise InputError(f"{name}: {kind} needs {'0 < ' * (kind == 'loguniform')}low < high")
    if kind == "uniform":
        return float(f"{generator.uniform(low, high):.3g}")
    return float(f"{math.exp(generator.uniform(math.log(low), math.log(high))):.3g}")
