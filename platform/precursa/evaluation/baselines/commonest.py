"""The baseline that any model has to beat: the commonest precursor of each element."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from precursa.chemistry.elements import ATMOSPHERIC, GAS_FORMING
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.recipe import Recipe
from precursa.planning.results import Route


class Commonest:
    """Takes one source for each element, and ranks the sets by the product of the sources' shares.

    Sources are counted apart for targets with and without oxygen, or every alloy would be made from oxides.
    """

    def __init__(self, train: Sequence[Recipe]) -> None:
        self._sources: defaultdict[tuple[bool, str], Counter[Reagent]] = defaultdict(Counter)
        for recipe in train:
            wanted = _sourced(recipe.target)
            for reagent in recipe.precursors:
                elements = reagent.amounts.keys() - GAS_FORMING or reagent.amounts.keys() & wanted
                if len(elements) == 1:
                    self._sources["O" in recipe.target.amounts, elements.pop()][reagent] += 1

    def rank(self, targets: Sequence[Formula], *, top: int = 5) -> list[list[Route]]:
        shares = {
            kind: [(reagent, count / sources.total()) for reagent, count in sources.most_common(top)]
            for kind, sources in self._sources.items()
        }
        rankings = []
        for target in targets:
            best: list[tuple[tuple[Reagent, ...], float]] = [((), 1.0)]
            for element in sorted(_sourced(target)):
                longer = [
                    ((*chosen, reagent), probability * share)
                    for chosen, probability in best
                    for reagent, share in shares.get(("O" in target.amounts, element), ())
                    if reagent not in chosen
                ]
                best = sorted(longer, key=lambda entry: -entry[1])[:top]
            rankings.append([Route(chosen, probability) for chosen, probability in best if chosen])
        return rankings


def _sourced(target: Formula) -> set[str]:
    """The sulfur of a sulfide has a source of its own; that of a sulfate comes with a cation."""
    return target.amounts.keys() - (GAS_FORMING if "O" in target.amounts else ATMOSPHERIC)
