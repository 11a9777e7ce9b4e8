import numpy as np
import pytest
from pymatgen.core import Lattice, Structure

from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.recipe import Recipe
from precursa.corpus.splits import Split
from precursa.corpus.structures import check_split
from precursa.pipelines.embed import embed_split
from precursa.structures.crystal import parse_cif
from precursa.structures.encoders import ENCODERS, Encoder, embed

CATIONS = {"mp-1": "Mg", "mp-2": "Ni", "mp-3": "Ra"}


@pytest.fixture
def cifs(tmp_path, monkeypatch):
    monkeypatch.setenv("PRECURSA_HOME", str(tmp_path))
    monkeypatch.delenv("PRECURSA_DATA", raising=False)
    (tmp_path / "structures").mkdir()
    for mp_id, cation in CATIONS.items():
        structure = Structure(Lattice.cubic(2.6), [cation, "O"], [[0, 0, 0], [0.5, 0.5, 0.5]])
        structure.to(tmp_path / "structures" / f"{mp_id}.cif")
    (tmp_path / "structures" / "mp-4.cif").write_text("damaged")
    return tmp_path / "structures"


def split_of(*rows):
    recipes = [Recipe(parse_target(target), (reagent("MgO"),), mp_id=mp_id) for target, mp_id in rows]
    return Split(train=recipes[:-1], validation=[], test=recipes[-1:], undated=[], checksums={}, rule="by hand")


def test_an_id_stays_only_on_the_recipes_that_fit_its_structure(cifs):
    rows = [("MgO", "mp-1"), ("MgO:Cr", "mp-1"), ("MgO", "mp-2"), ("MgO", "mp-4"), ("MgO", "mp-5"), ("MgO2", "mp-1")]
    split, crystals = check_split(split_of(*rows))
    assert [recipe.mp_id for recipe in (*split.train, *split.test)] == ["mp-1", "mp-1", None, None, None, None]
    assert list(crystals) == ["mp-1"]


@pytest.mark.ray
@pytest.mark.parametrize("encoder", ["heaviest", pytest.param("sevennet-0", marks=pytest.mark.manual)])
def test_actors_give_the_vectors_of_one_process_and_the_driver_caches_them(encoder, cluster, cifs, monkeypatch):
    def load(device):  # a stand-in, since an actor takes many seconds to import a real encoder
        return lambda cells: (np.array([max(cell.numbers)], np.float32) for cell in cells)

    monkeypatch.setitem(ENCODERS, "heaviest", Encoder(1, frozenset({"Mg", "Ni", "O"}), lambda: "1", load))
    split = split_of(("NiO", "mp-2"), ("RaO", "mp-3"), ("MgO", "mp-1"))
    checked, vectors = embed_split(split, encoder)
    assert checked.checksums == {encoder: ENCODERS[encoder].weights()}
    assert list(vectors) == ["mp-1", "mp-2"]  # neither knows radium

    monkeypatch.setattr("precursa.pipelines.embed.ray_session", None)
    np.testing.assert_array_equal(embed_split(split, encoder)[1]["mp-2"], vectors["mp-2"])

    monkeypatch.setenv("PRECURSA_HOME", str(cifs / "other"))
    here = embed([parse_cif((cifs / f"{mp_id}.cif").read_text()) for mp_id in vectors], encoder)
    np.testing.assert_allclose(list(vectors.values()), here, atol=1e-5)
