"""The 132 Magpie features of matminer's preset, computed for many compositions at once."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution

import numpy as np
from numpy.typing import NDArray

from precursa.chemistry.formula import Formula
from precursa.features.compositions import NO_ELEMENT, Compositions

_PROPERTIES = """
Number MendeleevNumber AtomicWeight MeltingT Column Row CovalentRadius Electronegativity NsValence NpValence NdValence
NfValence NValence NsUnfilled NpUnfilled NdUnfilled NfUnfilled NUnfilled GSvolume_pa GSbandgap GSmagmom SpaceGroupNumber
"""
PROPERTIES = tuple(_PROPERTIES.split())
STATISTICS = ("minimum", "maximum", "range", "mean", "avg_dev", "mode")
_BLOCK_ROWS = 256  # keeps the [slots, rows, properties] intermediates in cache


@cache
def element_properties() -> NDArray[np.float64]:
    """[103, 22], with a missing value replaced by the mean, as matminer does.

    The tables are read from matminer's files because importing it takes seconds.
    """
    folder = distribution("matminer").locate_file("matminer/utils/data_files/magpie_elementdata")
    columns = []
    for name in PROPERTIES:
        lines = (folder / f"{name}.table").read_text().splitlines()[:118]
        values = np.array([line if line.strip(" -.")[:1].isdigit() else "nan" for line in lines], dtype=float)
        columns.append(np.nan_to_num(values, nan=np.nanmean(values))[:NO_ELEMENT])
    return np.stack(columns, axis=1)


def fractions(targets: Sequence[Formula]) -> NDArray[np.float64]:
    """[targets, 103] atomic fractions."""
    return Compositions.of([target.amounts for target in targets]).dense()


def magpie(fractions: NDArray[np.float64]) -> NDArray[np.float64]:
    """[rows, 132] features of [rows, 103] atomic fractions: each of STATISTICS for each of PROPERTIES."""
    features = np.empty((len(fractions), len(PROPERTIES), len(STATISTICS)))
    for start in range(0, len(fractions), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        features[block] = _statistics(Compositions.from_dense(fractions[block]))
    return features.reshape(len(fractions), len(PROPERTIES) * len(STATISTICS))


def _statistics(compositions: Compositions) -> NDArray[np.float64]:
    elements, weights = compositions.elements.T, compositions.fractions.T
    table = element_properties()
    # Padding repeats a real element, at no weight, so that it cannot win a minimum or a maximum.
    values = table[np.where(weights > 0, elements, elements[0])]
    low, high = values.min(0), values.max(0)
    mean = np.einsum("sr,srp->rp", weights, values)
    deviation = np.einsum("sr,srp->rp", weights, np.abs(values - mean))
    commonest = elements[weights.argmax(0), np.arange(weights.shape[1])]
    mode = table[np.where(weights >= weights.max(0) * (1 - 1e-5), elements, commonest)].min(0)
    return np.stack([low, high, high - low, mean, deviation, mode], axis=-1)
