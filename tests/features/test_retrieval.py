import pickle

import numpy as np

from precursa.features.retrieval import EXACT_ROWS, RecipeLibrary, cell_centroids


def library(rows, *, structures=0, exact=True):
    random = np.random.default_rng(0)
    centres = random.normal(size=(40, 16))
    composition = (centres[random.integers(40, size=rows)] + 0.3 * random.normal(size=(rows, 16))).astype(np.float32)
    return RecipeLibrary(
        composition,
        cell_centroids(composition, exact=exact),
        random.normal(size=(structures, 4)).astype(np.float32),
        np.arange(structures) * 2,
        np.ones((rows, 1), np.int16),
        np.ones(rows, np.float32),
    )


def by_composition(shelf, count, queries, families=None):
    none = np.zeros(len(queries), bool)
    return shelf.neighbours(count, queries, np.zeros((len(queries), 4), np.float32), none, families)


def test_nearest_by_cosine_come_first():
    shelf = library(200)
    rows, weights = by_composition(shelf, 5, 3 * shelf.composition[:20])
    assert list(rows[:, 0]) == list(range(20))
    assert (np.diff(weights, axis=1) <= 1e-6).all()


def test_a_training_row_never_gets_its_own_target_or_paper():
    shelf = library(200)
    families = np.stack([np.arange(200) // 2, np.arange(200) % 7])
    rows, weights = by_composition(shelf, 8, shelf.composition, families)
    assert (weights > 0).all()
    assert (families[:, rows] != families[:, :, None]).all()


def test_places_beyond_the_library_weigh_nothing():
    shelf = library(3)
    _, weights = by_composition(shelf, 8, shelf.composition)
    assert ((weights > 0).sum(1) == 3).all()


def test_no_queries_give_no_neighbours():
    shelf = library(20_000)
    assert by_composition(shelf, 8, shelf.composition[:0])[0].shape == (0, 8)


def test_structures_take_half_the_places_and_no_row_comes_twice():
    shelf = library(200, structures=50)
    queries, structures = shelf.composition[[10, 11]], shelf.structure[[5, 7]]
    plain, _ = by_composition(shelf, 8, queries)
    rows, _ = shelf.neighbours(8, queries, structures, np.array([True, True]))
    assert np.array_equal(rows[:, :4], plain[:, :4])
    assert rows[1, 4] == 14
    assert set(rows[:, 4:].flat) <= set(shelf.structure_rows)
    assert [len(set(each)) for each in rows] == [8, 8]


def test_cells_find_nearly_all_exact_neighbours():
    exact, coarse = library(EXACT_ROWS + 1), library(EXACT_ROWS + 1, exact=False)
    assert len(coarse.centroids)
    wanted, found = (by_composition(shelf, 8, exact.composition[:300])[0] for shelf in (exact, coarse))
    assert np.mean([len(set(a) & set(b)) for a, b in zip(wanted, found, strict=True)]) > 0.95 * 8


def test_an_index_goes_only_to_the_gpu_that_the_process_works_on(monkeypatch):
    import faiss
    import torch

    moved = []
    monkeypatch.setattr(faiss, "get_num_gpus", lambda: 4)
    monkeypatch.setattr(faiss, "index_cpu_to_gpus_list", lambda index, gpus: moved.append(gpus) or index)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 2)
    vectors = np.eye(3, dtype=np.float32)
    for works_there in (False, True):
        monkeypatch.setattr(torch.cuda, "is_initialized", lambda answer=works_there: answer)
        shelf = RecipeLibrary(vectors, vectors[:0], vectors[:0], np.arange(0), np.ones((3, 1), np.int16), np.ones(3))
        shelf.neighbours(1, vectors, vectors, np.zeros(3, bool))
        assert moved == [[2]] * works_there
    assert b"faiss" not in pickle.dumps(shelf)
