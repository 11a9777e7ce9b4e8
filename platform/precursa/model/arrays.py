"""What a network reads: two dictionaries of arrays.

A token is a reagent's place in the vocabulary plus one; 0 starts, ends and pads.

Tables, the same for all rows:
    element_features [104, F]
    reagent_features [tokens, F] and reagent_contains [104, tokens]
    reagent_identity [tokens], which is 0 for a rare reagent
    reagent_element and reagent_state [tokens]: the main element and its oxidation state
    library_reagents [library, P] and, in the paper's design, library_context [library, F]

Rows, one per target:
    elements, needed and states [rows, slots]; amounts [rows, slots, F]
    context [rows, F]
    candidates [rows, columns]
    neighbours and closeness [rows, L]
    labels [rows, P], in training
"""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import save
from torch import Tensor

Arrays = dict[str, NDArray[Any]]
Tensors = dict[str, Tensor]


def save_arrays(arrays: Arrays, path: Path) -> None:
    # safetensors stores a strided array's raw buffer, so it would come back scrambled.
    path.write_bytes(save({name: np.require(array, requirements="C") for name, array in arrays.items()}))


def tensors(arrays: Arrays, device: str | torch.device) -> Tensors:
    # Ray hands out read-only arrays, which torch would warn about.
    return {name: torch.from_numpy(np.require(array, requirements="W")).to(device) for name, array in arrays.items()}


def batch_of(rows: Tensors, index: Tensor, *, trim: bool = True) -> Tensors:
    """The rows at `index`; `trim` drops the padding that they all share."""
    batch = {name: values.index_select(0, index) for name, values in rows.items()}
    if trim:
        slots = int((batch["amounts"] != 0).any(2).sum(1).max())
        batch |= {name: batch[name][:, :slots] for name in ("elements", "needed", "amounts", "states")}
        batch["candidates"] = batch["candidates"][:, : int((batch["candidates"] > 0).sum(1).max()) + 1]
        if "labels" in batch:
            batch["labels"] = batch["labels"][:, : int((batch["labels"] > 0).sum(1).max())]
    return batch


def sizes_of(rows: Tensors, tables: Tensors) -> dict[str, int]:
    return {
        "context": rows["context"].shape[1],
        "amounts": rows["amounts"].shape[2],
        "elements": len(tables["element_features"]),
        "element_features": tables["element_features"].shape[1],
        "reagent_features": tables["reagent_features"].shape[1],
        "identities": int(tables["reagent_identity"].max()) + 1,
    }
