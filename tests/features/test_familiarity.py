from safetensors.numpy import load, save

from precursa.chemistry.parser import parse_target
from precursa.corpus.recipe import Recipe
from precursa.features.familiarity import Familiarity


def papers(target, count):
    return [Recipe(parse_target(target), (), doi=f"10.1/{target}.{paper}") for paper in range(count)]


def unfamiliar(familiarity, targets):
    return familiarity.unfamiliar([parse_target(target) for target in targets.split()])


def test_known_elements_are_familiar_only_in_the_family_they_were_seen_in():
    familiarity = Familiarity.of(papers("BaTiO3", 3) + papers("SrZrO3", 3) + papers("ZnS", 3))
    assert unfamiliar(familiarity, "BaTiO3 BaZrO3 ZnS") == [False] * 3
    assert unfamiliar(familiarity, "BaZrS3 BaTiO2N TiZr ZnO BaTiO3:Pu") == [True] * 5


def test_a_series_from_one_paper_counts_once_but_own_records_count_each():
    targets = [parse_target(f"Ba0.{x}Sr0.{10 - x}TiO3") for x in range(1, 10)]
    assert Familiarity.of([Recipe(one, (), doi="10.1/series") for one in targets]).support(targets[0]) == 1
    assert Familiarity.of([Recipe(one, ()) for one in targets]).support(targets[0]) == 9


def test_it_survives_safetensors_and_is_small(starter):
    familiarity = Familiarity.of(starter)
    stored = save(vars(familiarity))
    assert len(stored) < 100_000
    assert unfamiliar(Familiarity(**load(stored)), "BaTiO3 NpOF") == [False, True]
