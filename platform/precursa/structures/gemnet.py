"""GemNet-OC as a frozen encoder. It needs an old torch, so `gemnet_worker.py` runs it in an environment of its own."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from precursa.downloads import checksum
from precursa.errors import InputError
from precursa.structures.cell import Cell

PYTHON = "PRECURSA_GEMNET_PYTHON"
CHECKPOINT = "PRECURSA_GEMNET_CHECKPOINT"
# Those in OC20, on which it was trained. It has rows for all from H to Bi, but the others hold random initial values.
ELEMENTS = frozenset(
    """H B C N O Na Al Si P S Cl K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn
    Sb Te Cs Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi""".split()
)


def checkpoint_digest() -> str:
    return checksum(_setting(CHECKPOINT)).removeprefix("sha256:")[:16]


class GemNet:
    def __init__(self, device: str) -> None:
        worker = Path(__file__).with_name("gemnet_worker.py")
        # -I keeps this environment's packages, and the worker's neighbours, off the other's path.
        self._command = [str(_setting(PYTHON)), "-I", str(worker), str(_setting(CHECKPOINT)), device]

    def __call__(self, cells: Iterable[Cell]) -> Iterator[NDArray[np.float32]]:
        request = "\n".join(map(json.dumps, cells))
        with tempfile.TemporaryDirectory() as scratch:
            reply = Path(scratch) / "vectors.npy"
            run = subprocess.run([*self._command, reply], input=request, capture_output=True, text=True)
            if run.returncode:
                cause = (run.stderr.strip().splitlines() or [f"exit status {run.returncode}"])[-1]
                raise InputError(f"GemNet-OC failed under {PYTHON}: {cause}")
            yield from np.load(reply)


def _setting(name: str) -> Path:
    if not os.environ.get(name):
        raise InputError(f"the gemnet-oc encoder needs {name} to be set; see docs/structures.md")
    path = Path(os.environ[name]).expanduser().absolute()
    if not path.is_file():
        raise InputError(f"{name} names {path}, which is not a file")
    return path
