"""Temperatures, time and atmosphere from a target and its reagents: a few small networks that predict quantiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.features.route import route_features

QUANTITIES = ("calcination_c", "sintering_c", "temperature_c", "time_h")
COVERAGE = 0.8
QUANTILES = (0.5 - COVERAGE / 2, 0.5, 0.5 + COVERAGE / 2)
SPANS = len(QUANTITIES) * len(QUANTILES)
TIME = QUANTITIES.index("time_h")
# With fewer labels than this, an 80% range cannot be calibrated.
FEWEST_LABELS = 10
_BLOCK_ROWS = 512  # as many as stay in the cache


@dataclass(frozen=True)
class Estimates:
    spans: dict[str, np.ndarray]  # [n, 3] low, median and high, for each quantity that had labels
    atmospheres: np.ndarray | None  # [n, len(ATMOSPHERES)] probabilities, if it had labels


@dataclass(frozen=True, eq=False)
class ConditionsModel:
    feature_scale: np.ndarray  # [2, features] centre and spread
    label_scale: np.ndarray  # [2, quantities] centre and spread, time as its logarithm
    label_limits: np.ndarray  # [2, quantities] the least and the most seen, in the same units
    label_counts: np.ndarray  # [quantities + 1] rows that had each label; atmosphere last
    stretch: np.ndarray  # [quantities, 3] what the distance of each quantile from the median is multiplied by
    first: np.ndarray  # [members, inputs + 1, outputs] for each layer; the last row is the bias
    second: np.ndarray
    last: np.ndarray

    def predict(self, targets: Sequence[Formula], routes: Sequence[Sequence[Reagent]]) -> Estimates:
        blocks = [slice(start, start + _BLOCK_ROWS) for start in range(0, len(targets), _BLOCK_ROWS)] or [slice(0)]
        features = (standard(route_features(targets[each], routes[each]), self.feature_scale) for each in blocks)
        outputs = np.concatenate([forward(each, (self.first, self.second, self.last)).mean(0) for each in features])
        quantiles = quantiles_of(outputs)
        median = quantiles[..., 1:2]
        spans = (median + (quantiles - median) * self.stretch).transpose(0, 2, 1)
        spans = (spans * self.label_scale[1] + self.label_scale[0]).clip(*self.label_limits)
        spans[..., TIME] = np.exp(spans[..., TIME])
        odds = np.exp(outputs[:, SPANS:] - outputs[:, SPANS:].max(1, keepdims=True))
        known = self.label_counts >= FEWEST_LABELS
        return Estimates(
            {name: spans[..., column] for column, name in enumerate(QUANTITIES) if known[column]},
            odds / odds.sum(1, keepdims=True) if known[-1] else None,
        )


def standard(features: np.ndarray, scale: np.ndarray) -> np.ndarray:
    scaled: np.ndarray = ((features[:, : scale.shape[1]] - scale[0]) / scale[1]).clip(-10, 10)
    return scaled


def forward(values: Any, layers: Sequence[Any], keep: Any = 1) -> Any:
    """[members, n, outputs], in numpy or in torch. `keep` is the dropout mask of the first hidden layer."""
    first, second, last = layers
    hidden = (values @ first[..., :-1, :] + first[..., -1:, :]).clip(0) * keep
    hidden = (hidden @ second[..., :-1, :] + second[..., -1:, :]).clip(0)
    return hidden @ last[..., :-1, :] + last[..., -1:, :]


def quantiles_of(outputs: np.ndarray) -> np.ndarray:
    return np.sort(outputs[:, :SPANS].reshape(-1, len(QUANTITIES), len(QUANTILES)))


@cache
def bundled_conditions() -> ConditionsModel:
    """Without the rest of the bundle, which brings torch."""
    arrays = load_file(Path(__file__).parent / "bundled" / "weights.safetensors")
    parts = (key.partition(".") for key in arrays)
    return ConditionsModel(**{name: arrays[f"{part}.{name}"] for part, _, name in parts if part == "conditions"})
