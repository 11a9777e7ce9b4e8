import torch

from precursa.chemistry.parser import parse_target
from precursa.model.bundle import BUNDLED, Bundle
from precursa.planning.search import SetSearch
from precursa.planning.sieve import Sieve
from precursa.procedure.at_sight import Sight
from precursa.procedure.workability import works

TARGETS = """
BaTiO3 LiFePO4 Li3V2(PO4)3 LaTiO3 Sr2FeMoO6 Y2O3:Eu SrAl2O4:Eu2+ Ca5(PO4)3F BiOCl Fe3O4 MnO NaCoO2 KBO2 La2O2S
Tl2Ba2CuO6
LaTiO2N CuFeS2 NiTi LiYF4 Na3Zr2Si2PO12 La0.7Sr0.3MnO3 Ce0.9Gd0.1O1.95 Li2MnSiO4 Cs2O BaO2 Ba0.99Eu0.01Al2Si2O8
""".split()


def test_the_sieve_passes_most_plain_sets_and_none_that_cannot_work():
    search = SetSearch.of(Bundle.load(BUNDLED), torch.device("cpu"))
    sights = [Sight(parse_target(text)) for text in TARGETS]
    read = search.read([sight.target for sight in sights], None)
    found = search.likeliest(read, read.order, 24, 24, Sieve(sights, search.by_token).leading)
    passed = {}
    for row, (routes, sure, _) in zip(read.order, found, strict=True):
        passed[TARGETS[row]] = sure
        assert all(works(sights[row], route.reagents) for route in list(routes)[:sure]), TARGETS[row]
    assert min(passed["La0.7Sr0.3MnO3"], passed["Y2O3:Eu"], passed["Ce0.9Gd0.1O1.95"]) >= 2
    assert passed["CuFeS2"] == passed["LaTiO2N"] == passed["Tl2Ba2CuO6"] == 0
