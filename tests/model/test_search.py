"""Properties of the search, on an untrained network, where every set is about as likely as any other."""

from dataclasses import replace
from itertools import combinations

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import needed
from precursa.model.arrays import sizes_of, tensors
from precursa.model.config import PRESETS
from precursa.model.elements import ElementNetwork
from precursa.model.search import search
from precursa.training.fit import prepare
from precursa.training.loop import set_loss

CATIONS = ["Li", "Ba", "Sr", "Ti", "Fe", "La", "Nb", "Mn", "Al"]
targets = st.dictionaries(st.sampled_from(CATIONS), st.floats(0.01, 3), min_size=2, max_size=3).map(
    lambda amounts: Formula.of({**amounts, "O": 4})
)


@pytest.fixture(scope="module")
def parts(starter):
    inputs = prepare(starter, [], PRESETS["tiny"]).inputs
    tables = tensors(inputs.tables(), "cpu")
    torch.manual_seed(0)
    network = ElementNetwork(inputs.config, sizes_of(tensors(inputs.rows([]), "cpu"), tables))
    return inputs, tables, network.eval().requires_grad_(False)


def found(parts, formulas, **options):
    inputs, tables, network = parts
    encoded = network.encode(tensors(inputs.rows(formulas), "cpu"), tables, network.embed_reagents(tables))
    scores, paths, _ = search(network, *encoded, **options)
    return [
        {tuple(filter(None, path)): score for path, score in zip(*row, strict=True) if score > float("-inf")}
        for row in zip(paths.tolist(), scores.tolist(), strict=True)
    ]


@settings(max_examples=15)
@given(targets)
def test_a_wide_search_finds_every_covering_set_once_with_the_probability_it_is_trained_on(parts, target):
    inputs, tables, network = parts
    rows = tensors(inputs.rows([target]), "cpu")
    candidates, reagents = rows["candidates"][0, 1:].tolist(), [None, *inputs.vocabulary]
    if len(candidates) > 10:
        return
    covering = {
        frozenset(tokens)
        for size in range(1, 11)
        for tokens in combinations(candidates, size)
        if needed(target) <= {element for token in tokens for element in reagents[token].amounts}
    }
    (sets,) = found(parts, [target], beams=1024, keep=1024)
    assert len(sets) == len(covering)
    assert set(map(frozenset, sets)) == covering
    assert torch.tensor(list(sets.values())).exp().sum() == pytest.approx(1, abs=1e-4)
    for tokens, score in list(sets.items())[:3]:
        assert -set_loss(*network(rows | {"labels": torch.tensor([tokens])}, tables)) == pytest.approx(score, abs=1e-4)


def test_a_decoder_without_attention_is_searched_as_it_is_trained(parts):
    inputs, tables, attending = parts
    network = ElementNetwork(replace(inputs.config, decoder_attention=False), attending.sizes).eval()
    target = Formula.of({"Ba": 1, "Sr": 1, "Ti": 2, "O": 6})
    rows = tensors(inputs.rows([target]), "cpu")
    (sets,) = found((inputs, tables, network.requires_grad_(False)), [target], beams=6, keep=6)
    trained = {tokens: -set_loss(*network(rows | {"labels": torch.tensor([tokens])}, tables)).item() for tokens in sets}
    assert len(sets) == 6
    assert trained == pytest.approx(sets, abs=1e-4)


@settings(max_examples=15)
@given(st.lists(targets, min_size=2, max_size=5))
def test_a_row_does_not_depend_on_its_batch(parts, formulas):
    for formula, together in zip(formulas, found(parts, formulas, beams=6, keep=6), strict=True):
        assert together == pytest.approx(found(parts, [formula], beams=6, keep=6)[0], abs=1e-4)


@settings(max_examples=15)
@given(targets, st.integers(5, 30))
def test_reagents_added_to_a_vocabulary_change_no_score_of_its_own_sets(parts, target, first_added):
    inputs, tables, network = parts
    rows, reagents = tensors(inputs.rows([target]), "cpu"), network.embed_reagents(tables)
    known = rows["candidates"] < first_added
    options = {"beams": 256, "keep": 5, "permitted": torch.arange(len(reagents)) < first_added}
    without = search(
        network, *network.encode(rows | {"candidates": rows["candidates"] * known}, tables, reagents), **options
    )
    added = search(network, *network.encode(rows, tables, reagents), first_added=first_added, **options)
    assert added.scores[0].tolist() == pytest.approx(without.scores[0].tolist(), abs=1e-4)


@settings(max_examples=25)
@given(targets, st.randoms(), st.integers(1, 8))
def test_a_search_that_says_there_is_no_more_has_found_every_set(parts, target, random, beams):
    inputs, tables, network = parts
    permitted = torch.tensor([True] + [random.random() < 0.6 for _ in inputs.vocabulary])
    known = network, *network.encode(tensors(inputs.rows([target]), "cpu"), tables, network.embed_reagents(tables))
    narrow, wide = (search(*known, beams=width, keep=12, permitted=permitted) for width in (beams, 512))
    assert narrow.may_be_more or narrow.scores[0].tolist() == pytest.approx(wide.scores[0].tolist(), abs=1e-4)


@settings(max_examples=15)
@given(targets, st.randoms())
def test_a_restricted_search_is_the_unrestricted_one_filtered(parts, target, random):
    permitted = torch.tensor([True] + [random.random() < 0.7 for _ in parts[0].vocabulary])
    (everything,) = found(parts, [target], beams=4096, keep=4096)
    (restricted,) = found(parts, [target], beams=4096, keep=5, permitted=permitted)
    expected = [(tokens, score) for tokens, score in everything.items() if permitted[list(tokens)].all()]
    assert restricted == pytest.approx(dict(expected[:5]), abs=1e-4)
