"""Intervals resampled by paper, and calibration."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

RESAMPLES = 1000
CALIBRATION_BINS = 10


class Estimate(NamedTuple):
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float


def estimate(values: pd.Series, papers: pd.Series) -> Estimate:
    """The mean of `values`, with a percentile bootstrap that draws whole papers. It is seeded."""
    grouped = values.groupby(papers)
    sums, sizes = grouped.sum().to_numpy(), grouped.size().to_numpy()
    generator = np.random.default_rng(0)
    draws = (generator.integers(len(sums), size=len(sums)) for _ in range(RESAMPLES))
    low, high = np.quantile([sums[draw].sum() / sizes[draw].sum() for draw in draws], [0.025, 0.975])
    return Estimate(float(values.mean()), float(low), float(high))


def reliability(rows: pd.DataFrame) -> pd.DataFrame:
    """For each tenth of the top probability that holds a row: the mean `probability` and `top1`, and `rows`."""
    stated = rows.dropna(subset="probability")
    bins = np.minimum(np.floor(stated["probability"] * CALIBRATION_BINS), CALIBRATION_BINS - 1).rename("bin")
    return stated.groupby(bins).agg(probability=("probability", "mean"), top1=("top1", "mean"), rows=("top1", "size"))


def calibration_error(rows: pd.DataFrame) -> float:
    """The gap between the top probability and how often the top set is right, averaged over rows."""
    bins = reliability(rows)
    if bins.empty:
        return math.nan
    return float(np.average((bins["probability"] - bins["top1"]).abs(), weights=bins["rows"]))
