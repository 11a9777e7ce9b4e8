"""The baseline that any model has to beat: the commonest precursor of each element."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from precursa.chemistry.elements import VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagent import Reagent
from precursa.corpus.recipe import Recipe
from precursa.planning.ranker import RankedSet


class Commonest:
    """Takes one source for each non-volatile element, and ranks the sets by the product of the sources' shares."""

    def __init__(self, train: Sequence[Recipe]) -> None:
        uses = Counter(reagent for recipe in train for reagent in recipe.precursors)
        self._sources: defaultdict[str, Counter[Reagent]] = defaultdict(Counter)
        for reagent, count in uses.items():
            elements = reagent.amounts.keys() - VOLATILE
            if len(elements) == 1:
                self._sources[elements.pop()][reagent] = count

    def rank(self, targets: Sequence[Formula], *, top: int = 5) -> list[list[RankedSet]]:
        shares = {
            element: [(reagent, count / sources.total()) for reagent, count in sources.most_common(top)]
            for element, sources in self._sources.items()
        }
        rankings = []
        for target in targets:
            best: list[tuple[tuple[Reagent, ...], float]] = [((), 1.0)]
            for element in sorted(target.amounts.keys() - VOLATILE):
                longer = [
                    ((*chosen, reagent), probability * share)
                    for chosen, probability in best
                    for reagent, share in shares.get(element, ())
                ]
                best = sorted(longer, key=lambda entry: -entry[1])[:top]
            rankings.append([RankedSet(chosen, probability) for chosen, probability in best if chosen])
        return rankings
