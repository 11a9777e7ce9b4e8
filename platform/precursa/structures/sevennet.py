"""SevenNet-0 as a frozen encoder: the mean over atoms of the features from which it reads the energy."""

from collections.abc import Iterable, Iterator

import numpy as np
import torch
from ase import Atoms
from numpy.typing import NDArray
from sevenn.atom_graph_data import AtomGraphData
from sevenn.checkpoint import _config_cp_routine
from sevenn.model_build import build_E3_equivariant_model
from sevenn.scripts.backward_compatibility import patch_state_dict_if_old
from sevenn.train.dataload import unlabeled_atoms_to_graph
from sevenn.util import pretrained_name_to_path

from precursa.structures.cell import Cell


class SevenNet:
    def __init__(self, device: str) -> None:
        # sevenn's own loader unpickles anything; this one admits tensors and numpy numbers only.
        numbers = [
            (np._core.multiarray._reconstruct, "numpy.core.multiarray._reconstruct"),  # type: ignore[attr-defined]
            (np._core.multiarray.scalar, "numpy.core.multiarray.scalar"),  # type: ignore[attr-defined]
            np.ndarray,
            np.dtype,
            np.dtypes.Float64DType,
            np.dtypes.Float32DType,
            np.dtypes.Int64DType,
        ]
        with torch.serialization.safe_globals(numbers):  # type: ignore[arg-type]
            checkpoint = torch.load(pretrained_name_to_path("7net-0_11July2024"), "cpu", weights_only=True)
        config = _config_cp_routine(checkpoint["config"])
        model = build_E3_equivariant_model(config)
        model.load_state_dict(patch_state_dict_if_old(checkpoint["model_state_dict"], config, model))
        layers = [name for name, _ in model.named_children()]
        for name in layers[layers.index("reduce_input_to_hidden") :]:
            model.delete_module_by_key(name)
        model.set_is_batch_data(False)
        self._model = model.to(device).eval()
        self._device = device

    def __call__(self, cells: Iterable[Cell]) -> Iterator[NDArray[np.float32]]:
        for cell in cells:
            atoms = Atoms(cell.numbers, cell.positions, cell=cell.lattice, pbc=True)
            graph = AtomGraphData.from_numpy_dict(unlabeled_atoms_to_graph(atoms, self._model.cutoff))
            with torch.no_grad():
                vector = self._model(graph.to(self._device))["x"].mean(dim=0)
            yield vector.cpu().numpy()
