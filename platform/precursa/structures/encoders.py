"""Frozen structure encoders behind one interface, and the cache of their vectors."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from precursa.chemistry.elements import SYMBOLS
from precursa.errors import InputError
from precursa.home import home, staged
from precursa.structures import gemnet
from precursa.structures.cell import Cell

if TYPE_CHECKING:
    from precursa.structures.crystal import Crystal

Vector = NDArray[np.float32]
Encode = Callable[[Iterable[Cell]], Iterator[Vector]]  # one vector for each cell, in order


@dataclass(frozen=True, slots=True)
class Encoder:
    width: int
    elements: frozenset[str]
    weights: Callable[[], str]  # names the weights in the cache; raises InputError if the encoder cannot run here
    load: Callable[[str], Encode]  # from a torch device


def _sevennet_weights() -> str:
    if find_spec("sevenn") is None:
        raise InputError("the sevennet-0 encoder is not installed: install precursa with its `structure` extra")
    return "2024-07-11"


@cache
def _load_sevennet(device: str) -> Encode:
    from precursa.structures.sevennet import SevenNet

    return SevenNet(device)


ENCODERS = {
    "sevennet-0": Encoder(128, frozenset(SYMBOLS[:83] + SYMBOLS[88:94]), _sevennet_weights, _load_sevennet),
    "gemnet-oc": Encoder(256, gemnet.ELEMENTS, gemnet.checkpoint_digest, gemnet.GemNet),
}


def find_encoder(name: str) -> Encoder:
    if name not in ENCODERS:
        raise InputError(f"unknown structure encoder {name!r}; choose from {', '.join(ENCODERS)}")
    return ENCODERS[name]


def with_weights(checksums: Mapping[str, str], encoder: str) -> dict[str, str]:
    """The checksums of a model's sources, with the name of the encoder's weights on this machine."""
    return {**checksums, encoder: find_encoder(encoder).weights()}


def check_weights(checksums: Mapping[str, str], encoder: str) -> None:
    """Other weights give vectors of the same width, from which a model would answer wrongly and silently."""
    if encoder in checksums and (here := find_encoder(encoder).weights()) != checksums[encoder]:
        raise InputError(f"this model needs the {encoder} weights {checksums[encoder]}, and those here are {here}")


def foreign_elements(crystal: "Crystal", encoder: str) -> set[str]:
    """The elements for which the encoder cannot embed this crystal."""
    return set(crystal.structure.symbol_set) - find_encoder(encoder).elements


def embed(crystals: Sequence["Crystal"], encoder: str, *, encode: Encode | None = None) -> NDArray[np.float32]:
    """One vector per crystal, [n, width]. What the cache lacks is computed by `encode`, or else here on the CPU."""
    chosen = find_encoder(encoder)
    folder = home() / "embeddings" / f"{encoder}-{chosen.weights()}"
    for crystal in crystals:
        if foreign := foreign_elements(crystal, encoder):
            raise InputError(f"the {encoder} encoder does not know {', '.join(sorted(foreign))}")
    paths = [folder / f"{_digest(crystal)}.npy" for crystal in crystals]
    vectors = _read_cache(paths)
    missing = {path: crystal for path, crystal in zip(paths, crystals, strict=True) if path not in vectors}
    if missing:
        cells = (_cell(crystal) for crystal in missing.values())
        for path, vector in zip(missing, (encode or chosen.load("cpu"))(cells), strict=True):
            vectors[path] = vector
            with suppress(OSError), staged(path) as partial:  # a read-only home costs only time
                np.save(partial, vector)
    return np.array([vectors[path] for path in paths], dtype=np.float32).reshape(len(paths), chosen.width)


def _read_cache(paths: Iterable[Path]) -> dict[Path, Vector]:
    vectors = {}
    for path in paths:
        with suppress(OSError, ValueError, EOFError):  # absent or damaged: computed again
            vectors[path] = np.load(path)
    return vectors


def _cell(crystal: "Crystal") -> Cell:
    structure = crystal.structure
    return Cell(list(structure.atomic_numbers), structure.cart_coords.tolist(), structure.lattice.matrix.tolist())


def _digest(crystal: "Crystal") -> str:
    structure = crystal.structure
    numbers = np.concatenate([structure.atomic_numbers, structure.lattice.matrix, structure.cart_coords], axis=None)
    return hashlib.sha256(np.rint(numbers * 1e5).astype("<i8").tobytes()).hexdigest()[:32]
