"""Run as a script in GemNet-OC's own environment, where precursa is not installed.

Arguments: the checkpoint, a torch device and the .npy file to write. Standard input has one cell a line, as JSON.
"""

import json
import sys

import numpy as np
import torch
from ase import Atoms
from fairchem.core.datasets import data_list_collater
from fairchem.core.models.gemnet_oc.gemnet_oc import GemNetOC
from fairchem.core.modules.scaling.compat import load_scales_compat
from fairchem.core.preprocessing import AtomsToGraphs


def load_model(path: str) -> GemNetOC:
    checkpoint = torch.load(path, "cpu", weights_only=True)
    config = checkpoint["config"]
    settings = config.get("model_attributes") or config["model"]  # the first in checkpoints from before 2024
    # The scale file is a path on the machine that trained it; its values are in the checkpoint.
    # A strict limit on neighbours would choose among equidistant ones by atom order.
    model = GemNetOC(**{**settings, "otf_graph": True, "scale_file": None, "enforce_max_neighbors_strictly": False})
    weights = {name.replace("module.", ""): value for name, value in checkpoint["state_dict"].items()}
    missing = model.load_state_dict(weights, strict=False).missing_keys
    load_scales_compat(model, checkpoint.get("scale_dict"))
    if absent := [name for name in missing if not (name.endswith("scale_factor") and checkpoint.get("scale_dict"))]:
        raise ValueError(f"the checkpoint is not one of GemNet-OC: it lacks {absent[0]}")
    return model.eval().requires_grad_(False)


def main(checkpoint: str, device: str, reply: str) -> None:
    device = device if torch.cuda.is_available() else "cpu"  # this environment's torch may be built for CPUs
    model = load_model(checkpoint).to(device)
    vectors = []
    model.out_mlp_E.register_forward_hook(lambda _, __, atoms: vectors.append(atoms.mean(dim=0).cpu().numpy()))
    for line in sys.stdin:
        numbers, positions, lattice = json.loads(line)
        # The model takes its four-atom terms only over atoms tagged as surface (1) or adsorbate (2).
        atoms = Atoms(numbers, positions, cell=lattice, pbc=True, tags=[1] * len(numbers))
        graph = AtomsToGraphs(r_edges=False, r_pbc=True).convert(atoms)
        with torch.no_grad():
            model(data_list_collater([graph], otf_graph=True).to(device))
    np.save(reply, np.stack(vectors))


if __name__ == "__main__":
    main(*sys.argv[1:])
