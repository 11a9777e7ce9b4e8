"""Precursor planning for solid-state synthesis."""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

from precursa.errors import InputError

if TYPE_CHECKING:
    from precursa.chemistry.parser import parse_formula
    from precursa.chemistry.reactions.balancing import balance
    from precursa.planning.options import Options
    from precursa.planning.predictor import Predictor
    from precursa.planning.results import Result, Route

__all__ = ["InputError", "Options", "Predictor", "Result", "Route", "balance", "parse_formula"]

# OpenMP's threads spin while they wait for each other, which makes ranking and training ten times slower as soon as
# another program wants a core. It reads this once, when torch or FAISS is first imported.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
if sys.platform == "darwin":
    # The wheels of torch and FAISS each bring an OpenMP. The second to load aborts unless it is told not to, and the
    # worker threads of either then crash, so there must be none.
    os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")
    os.environ.setdefault("OMP_NUM_THREADS", "1")

# Imported on first use, so that `precursa --help` and `parse_formula` do not wait for torch.
_MODULE_OF = {
    "parse_formula": "chemistry.parser",
    "balance": "chemistry.reactions.balancing",
    "Options": "planning.options",
    "Predictor": "planning.predictor",
    "Result": "planning.results",
    "Route": "planning.results",
}


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
