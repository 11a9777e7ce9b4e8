import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from pymatgen.core import Lattice, Structure

from precursa.errors import InputError
from precursa.structures import gemnet
from precursa.structures.crystal import read_crystal
from precursa.structures.encoders import check_weights, embed, with_weights


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("PRECURSA_HOME", str(tmp_path))


def salt(cation="Mg", edge=4.2):
    return Structure.from_spacegroup("Fm-3m", Lattice.cubic(edge), [cation, "O"], [[0, 0, 0], [0.5, 0.5, 0.5]])


def test_the_vector_depends_on_the_crystal_and_not_on_its_cell_or_order():
    pytest.importorskip("sevenn")
    other = salt().make_supercell([[1, 1, 0], [0, 1, 0], [0, 0, 2]]).get_sorted_structure(reverse=True)
    other.translate_sites(range(len(other)), [0.1, 0.2, 0.3])
    unreduced = SimpleNamespace(structure=other)
    crystals = [read_crystal(salt()), read_crystal(other), unreduced, read_crystal(salt("Ni"))]
    vectors = embed(crystals, "sevennet-0")
    assert vectors.shape == (4, 128)
    np.testing.assert_allclose(vectors[1:3], vectors[[0, 0]], atol=1e-4)
    assert np.linalg.norm(vectors[3] - vectors[0]) > 0.1


@pytest.fixture
def checkpoint(tmp_path, monkeypatch):
    path = tmp_path / "checkpoint.pt"
    path.write_text("first")
    monkeypatch.setenv(gemnet.CHECKPOINT, str(path))
    return path


def test_a_vector_is_computed_once_for_each_structure_and_weights(checkpoint, tmp_path):
    seen = []

    def encode(cells):
        for cell in cells:
            seen.append(max(cell.numbers))
            yield np.full(256, seen[-1], np.float32)

    bunsenite, lime = read_crystal(salt("Ni")), read_crystal(salt("Ca"))
    assert embed([bunsenite, bunsenite], "gemnet-oc", encode=encode)[:, 0].tolist() == [28, 28]
    assert embed([lime, bunsenite], "gemnet-oc", encode=encode)[:, 0].tolist() == [20, 28]
    assert seen == [28, 20]
    for damaged in tmp_path.glob("embeddings/*/*.npy"):
        damaged.write_bytes(b"")
    embed([lime], "gemnet-oc", encode=encode)
    checkpoint.write_text("second")
    embed([lime], "gemnet-oc", encode=encode)
    assert seen == [28, 20, 20, 20]
    assert embed([], "gemnet-oc").shape == (0, 256)


def test_a_model_refuses_other_weights_than_it_was_trained_with(checkpoint):
    checksums = with_weights({"ours.csv": "sha256:0"}, "gemnet-oc")
    check_weights(checksums, "gemnet-oc")
    checkpoint.write_text("second")
    with pytest.raises(InputError, match=f"needs the gemnet-oc weights {checksums['gemnet-oc']}"):
        check_weights(checksums, "gemnet-oc")


def test_what_an_encoder_cannot_do_is_named(checkpoint, monkeypatch):
    crystals = [read_crystal(salt("Ni"))]
    with pytest.raises(InputError, match="choose from sevennet-0, gemnet-oc"):
        embed(crystals, "magpie")
    with pytest.raises(InputError, match="does not know Mg"):
        embed([read_crystal(salt("Mg"))], "gemnet-oc")
    monkeypatch.delenv(gemnet.PYTHON, raising=False)
    with pytest.raises(InputError, match=f"needs {gemnet.PYTHON}"):
        embed(crystals, "gemnet-oc")
    monkeypatch.setenv(gemnet.PYTHON, sys.executable)
    with pytest.raises(InputError, match="No module named 'fairchem'"):
        embed(crystals, "gemnet-oc")


RANDOM_CHECKPOINT = """
import sys, torch
from fairchem.core.models.gemnet_oc.gemnet_oc import GemNetOC
torch.manual_seed(0)
settings = dict(
    num_spherical=7, num_radial=128, num_blocks=4, emb_size_atom=256, emb_size_edge=512, emb_size_trip_in=64,
    emb_size_trip_out=64, emb_size_quad_in=32, emb_size_quad_out=32, emb_size_aint_in=64, emb_size_aint_out=64,
    emb_size_rbf=16, emb_size_cbf=16, emb_size_sbf=32, num_before_skip=2, num_after_skip=2, num_concat=1, num_atom=3,
    num_output_afteratom=3, num_atom_emb_layers=2, cutoff=12.0, max_neighbors=30, max_neighbors_qint=8,
    max_neighbors_aeaint=20, max_neighbors_aint=1000, direct_forces=True, quad_interaction=True, atom_interaction=True,
    atom_edge_interaction=True, edge_atom_interaction=True, qint_tags=[1, 2], sbf={"name": "legendre_outer"},
)
weights = {f"module.module.{name}": value for name, value in GemNetOC(**settings).state_dict().items()}
for name, value in weights.items():
    if name.endswith("scale_factor"):
        value.fill_(0.1)
config = {"model": "gemnet_oc", "model_attributes": {**settings, "scale_file": "elsewhere.pt"}}
torch.save({"config": config, "state_dict": weights}, sys.argv[1])
"""


@pytest.mark.manual
@pytest.mark.skipif(gemnet.PYTHON not in os.environ, reason="needs GemNet-OC's environment")
def test_gemnet_runs_from_a_random_checkpoint(checkpoint):
    subprocess.run([os.environ[gemnet.PYTHON], "-c", RANDOM_CHECKPOINT, checkpoint], check=True)
    other = salt("Ca").make_supercell([1, 1, 2]).get_sorted_structure(reverse=True)
    vectors = embed([read_crystal(each) for each in (salt("Ca"), other, salt("Ni"))], "gemnet-oc")
    assert vectors.shape == (3, 256)
    assert np.isfinite(vectors).all()
    assert np.linalg.norm(vectors[1] - vectors[0]) < 0.01 * np.linalg.norm(vectors[2] - vectors[0])
