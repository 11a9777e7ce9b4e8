"""A sweep's YAML file, and the trials that it stands for."""

import math
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from ray import tune
from ray.tune.search.variant_generator import generate_variants

from precursa.errors import InputError, naming
from precursa.evaluation.tuning.trial import Sweep
from precursa.home import read_yaml
from precursa.model.config import DECODING_FIELDS, Config, preset_named

MAX_CONFIGURATIONS = 10_000
_RANGE = TypeAdapter(dict[Literal["uniform", "loguniform"], tuple[float, float]])


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    preset: str = "default"
    settings: dict[str, Any] = {}
    space: dict[str, Any] = Field(min_length=1)
    samples: int = Field(1, ge=1)
    early_stopping: bool = True


def read_sweep(path: Path) -> Sweep:
    """Draws are seeded, so a file always gives the same trials. Every one is checked before any is trained."""
    try:
        file = _File.model_validate(read_yaml(path) or {})
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{first['loc'][0]}: {first['msg']}" if first["loc"] else "it is not a mapping"
        raise InputError(f"{path}: {cause}; the keys are {', '.join(_File.model_fields)}") from error
    preset, fixed = file.preset, file.settings
    with naming(path):
        if both := sorted(fixed.keys() & file.space.keys()):
            raise InputError(f"{both[0]} is both set and swept")
        trials = _trials(preset_named(preset), fixed, file.space, file.samples)
        if len({configs[0].structure_encoder for configs in trials} - {None}) > 1:
            raise InputError("a sweep takes one structure_encoder, which it may compare with null")
    return Sweep(path.stem, preset, fixed, tuple(file.space), trials, file.early_stopping)


def _trials(preset: Config, fixed: dict[str, Any], space: dict[str, Any], samples: int) -> list[list[Config]]:
    grid = {name: values for name, values in space.items() if isinstance(values, list) and values}
    drawn = {name: rule for name, rule in space.items() if name not in grid}
    if decoding := sorted(drawn.keys() & DECODING_FIELDS):
        raise InputError(f"{decoding[0]} takes a list: every value is tried on each trained model")
    if (count := samples * math.prod(map(len, grid.values()))) > MAX_CONFIGURATIONS:
        raise InputError(f"{count:,} configurations are more than the limit of {MAX_CONFIGURATIONS:,}")
    decodings = _variants({name: tune.grid_search(grid[name]) for name in grid if name in DECODING_FIELDS})
    training = {name: tune.grid_search(grid[name]) for name in grid if name not in DECODING_FIELDS}
    training |= {name: _distribution(name, rule) for name, rule in drawn.items()}
    trials = []
    for sample in (each for seed in range(samples) for each in _variants(training, seed)):
        changes = {name: float(f"{sample[name]:.3g}") for name, rule in drawn.items() if "choice" not in rule}
        trials.append(tuple(preset.updated(fixed | sample | changes | decoding) for decoding in decodings))
    return [list(configs) for configs in dict.fromkeys(trials)]


def _variants(space: dict[str, Any], seed: int = 0) -> list[dict[str, Any]]:
    return [variant for _, variant in generate_variants(space, random_state=np.random.default_rng(seed))]


def _distribution(name: str, rule: Any) -> Any:
    match rule:
        case {"choice": [_, *_] as values, **rest} if not rest:
            return tune.choice(values)
    try:
        [(kind, (low, high))] = _RANGE.validate_python(rule).items()
    except ValueError:
        raise InputError(
            f"{name} takes a list, {{choice: [...]}}, {{uniform: [low, high]}} or {{loguniform: [low, high]}}"
        ) from None
    if not low < high or (kind == "loguniform" and low <= 0):
        raise InputError(f"{name}: {kind} needs {'0 < ' * (kind == 'loguniform')}low < high")
    return getattr(tune, kind)(low, high)
