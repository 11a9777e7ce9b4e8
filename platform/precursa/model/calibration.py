"""Makes a set's probability say how often the literature uses it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_PRIOR_ROWS = 20  # so that a handful of validation rows moves the curve only a little


@dataclass(frozen=True)
class Calibration:
    """The probability shown is `ceiling * p ** power`. It keeps the order of sets and never raises their sum."""

    ceiling: float = 1.0
    power: float = 1.0

    @classmethod
    def fit(cls, top: NDArray[np.float64], right: NDArray[np.bool_], weight: NDArray[np.float32]) -> "Calibration":
        """The curve with the least squared error on validation rows, from each first set's raw probability."""

        def error(curve: Calibration) -> float:
            shown = curve.ceiling * top**curve.power
            return float(weight @ (shown - right) ** 2 + _PRIOR_ROWS * np.mean((shown - top) ** 2))

        curves = (cls(ceiling / 100, power / 20) for ceiling in range(50, 101) for power in range(20, 51))
        return min(curves, key=error)
