"""What is known of how a route is fired: the estimate of a model of conditions, and the reports of its target."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.corpus.recipe import ATMOSPHERES
from precursa.home import citations_path
from precursa.knowledge.gases import Atmosphere
from precursa.model.conditions import ConditionsModel
from precursa.procedure.types import Evidence

if TYPE_CHECKING:  # `weigh` needs none of these, and should not wait for torch
    from precursa.model.bundle import Bundle
    from precursa.planning.group_model import GroupModel
    from precursa.planning.precedents import Precedents

TargetAndReagents = tuple[Formula, Sequence[Reagent]]

_ATMOSPHERES = [Atmosphere(name) for name in ATMOSPHERES]  # in the order of the model's outputs


class EvidenceSource:
    """The models of conditions and the recipes of one bundle."""

    def __init__(self, bundle: "Bundle", group: "GroupModel | None" = None) -> None:
        self._bundle, self._group = bundle, group

    @cached_property
    def precedents(self) -> "Precedents | None":
        """From the bundle's own recipes, else from the public ones that `precursa fetch` saved; and from a group's."""
        base = self._bundle.base or self._bundle
        candidates = dict.fromkeys((self._bundle.recipes_path, base.recipes_path or citations_path()))
        paths = [path for path in candidates if path and path.exists()]
        if not paths:
            return None
        from precursa.planning.precedents import Precedents

        return Precedents(*paths)

    def model_for(self, target: Formula) -> ConditionsModel | None:
        """A group's furnace says nothing of compounds outside its families, which are fired as the base would."""
        if self._bundle.base and self._group and not self._group.is_near(target):
            return self._bundle.base.conditions
        return self._bundle.conditions

    def about(self, routes: Sequence[TargetAndReagents]) -> list[Evidence]:
        """The evidence on each route, in order."""
        models = {target: self.model_for(target) for target in dict(routes)}
        places_by_model = defaultdict(list)
        for place, (target, _) in enumerate(routes):
            places_by_model[models[target]].append(place)
        found: dict[int, Evidence] = {}
        for model, places in places_by_model.items():
            evidence = estimated(model, [routes[place] for place in places], self.precedents)
            found.update(zip(places, evidence, strict=True))
        return [found[place] for place in range(len(routes))]


def estimated(
    model: ConditionsModel | None, routes: Sequence[TargetAndReagents], precedents: "Precedents | None" = None
) -> list[Evidence]:
    """The evidence on each route by one model. With none, there are no temperatures."""
    if model is None or not routes:
        return [Evidence() for _ in routes]
    targets = [target for target, _ in routes]
    estimates = model.predict(targets, [reagents for _, reagents in routes])
    spans = {name: values.tolist() for name, values in estimates.spans.items()}
    missing = [None] * len(routes)
    calcination_c, time_h = spans.get("calcination_c", missing), spans.get("time_h", missing)
    hottest_c = spans.get("sintering_c") or spans.get("temperature_c") or missing
    likeliest = None if estimates.atmospheres is None else estimates.atmospheres.argmax(1).tolist()
    reported_c = {target: precedents.fired_c(target) for target in set(targets)} if precedents else {}

    evidence = []
    for row, target in enumerate(targets):
        atmosphere = _ATMOSPHERES[likeliest[row]] if likeliest else None
        evidence.append(
            Evidence(calcination_c[row], hottest_c[row], time_h[row], atmosphere, reported_c.get(target, ()))
        )
    return evidence
