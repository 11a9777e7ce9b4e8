"""The first stage: from targets to the sets that the network finds likeliest, whether or not they can work."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import torch

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.errors import InputError
from precursa.features.compositions import NO_ELEMENT
from precursa.model.arrays import Tensors, batch_of, sizes_of, tensors
from precursa.model.bundle import INPUTS, NETWORKS, Bundle
from precursa.model.inputs import Inputs, Structures
from precursa.model.kernels import keep_freed_memory
from precursa.model.network import Network, Sets
from precursa.model.search import search
from precursa.planning.limits import NO_LIMITS, Limits
from precursa.planning.results import Route

_BATCH_BEAMS = {"cpu": 1536, "gpu": 16384}  # on a CPU, as many as stay in cache


@dataclass(frozen=True)
class SetSearch:
    """A network and the reagents that it may name."""

    network: Network
    inputs: Inputs
    device: torch.device
    tables: Tensors
    permitted: torch.Tensor | None = None
    required: Sequence[int] = ()
    first_added: int | None = None  # the token of the first reagent that the user added

    @classmethod
    def of(cls, bundle: Bundle, device: torch.device) -> "SetSearch":
        if device.type == "cuda" and not torch.cuda.is_available():
            raise InputError("device is cuda, but PyTorch finds no GPU")
        keep_freed_memory()
        config = bundle.config
        inputs = INPUTS[config.design](config, bundle.vocabulary, bundle.scales, bundle.library)
        tables = tensors(inputs.tables(), device)
        network = NETWORKS[config.design](config, sizes_of(tensors(inputs.rows([]), "cpu"), tables))
        try:
            network.load_state_dict(tensors(bundle.weights, "cpu"))
        except RuntimeError:
            raise InputError("the bundle's weights do not fit the config or vocabulary in its manifest.json") from None
        return cls(network.requires_grad_(False).eval().to(device), inputs, device, tables)

    def within(self, limits: Limits) -> "SetSearch":
        """The user's unseen reagents go after the vocabulary."""
        if limits == NO_LIMITS:
            return self
        inputs, tables = self.inputs, self.tables
        if unseen := ((limits.stock or frozenset()) | limits.require).difference(inputs.vocabulary):
            added = dict.fromkeys(sorted(unseen, key=lambda reagent: reagent.key), 0)
            inputs = replace(inputs, vocabulary={**inputs.vocabulary, **added})
            tables = tensors(inputs.tables(), self.device)
        permitted = torch.tensor([True, *map(limits.permits, inputs.vocabulary)], device=self.device)
        required = [token for token, each in enumerate(inputs.vocabulary, start=1) if each in limits.require]
        first_added = len(self.inputs.vocabulary) + 1 if unseen else None
        return SetSearch(self.network, inputs, self.device, tables, permitted, required, first_added)

    def unlimited(self) -> "SetSearch":
        """The model's own sets, for rows that this search has read."""
        if self.permitted is None:
            return self
        own = torch.arange(len(self.permitted), device=self.device) < (self.first_added or len(self.permitted))
        return replace(self, permitted=own, required=())

    def read(self, targets: Sequence[Formula], structures: Structures | None) -> tuple[Tensors, list[int]]:
        """The targets' rows, and an order that puts those of like size together."""
        rows = tensors(self.inputs.rows(targets, structures), self.device)
        steps, slots, columns = rows["needed"], rows["elements"] != NO_ELEMENT, rows["candidates"] > 0
        return rows, (steps.sum(1) * 2**24 + slots.sum(1) * 2**16 + columns.sum(1)).argsort().tolist()

    def likeliest(
        self, rows: Tensors, pending: list[int], beams: int, keep: int
    ) -> Iterator[tuple[Iterator[Route], bool]]:
        """For each pending row, its sets with raw probabilities, best first, and whether there may be more."""
        reagent, suppliable = self._by_token.__getitem__, self._suppliable(rows)
        searched = [row for row in pending if suppliable[row]]
        found = self._sequences(rows, searched, beams, keep if self.network.ordered else 2 * beams)
        for row in pending:
            sequences, may_be_more = next(found) if suppliable[row] else ([], False)
            sets = self.network.distinct(sequences)
            yield (Route(tuple(map(reagent, tokens)), raw) for tokens, raw in sets), may_be_more

    @cached_property
    def _by_token(self) -> dict[int, Reagent]:
        return dict(enumerate(self.inputs.vocabulary, start=1))

    @cached_property
    def _embeddings(self) -> torch.Tensor:
        return self.network.embed_reagents(self.tables)

    def _suppliable(self, rows: Tensors) -> list[bool]:
        """False for a row with an element that no permitted reagent holds, which needs no search."""
        if self.permitted is None or not self.network.ordered:
            return [True] * len(rows["needed"])
        supplied = (self.tables["reagent_contains"] & self.permitted).any(1)
        return (supplied[rows["elements"].long()] | ~rows["needed"]).all(1).tolist()

    def _sequences(self, rows: Tensors, pending: list[int], beams: int, keep: int) -> Iterator[tuple[Sets, bool]]:
        most = max(1, _BATCH_BEAMS["cpu" if self.device.type == "cpu" else "gpu"] // beams)
        if not pending:
            return
        for index in torch.split(torch.tensor(pending, device=self.device), most):
            scores, paths, may_be_more = search(
                *(self.network, batch_of(rows, index), self.tables, self._embeddings),
                beams=beams,
                keep=keep,
                permitted=self.permitted,
                required=self.required,
                first_added=self.first_added,
            )
            yield from zip(_as_lists(scores, paths), may_be_more.tolist(), strict=True)


def _as_lists(scores: torch.Tensor, paths: torch.Tensor) -> Iterator[Sets]:
    """Each row's sequences, cut from one flat list: this is most of the Python that a set costs."""
    filled = scores > -math.inf
    paths = paths[filled]
    tokens, ends = tuple(paths[paths > 0].tolist()), (paths > 0).sum(1).cumsum(0).tolist()
    sequences = map(tokens.__getitem__, map(slice, [0, *ends], ends))
    sets = zip(sequences, scores[filled].double().exp().tolist(), strict=True)
    return (list(islice(sets, count)) for count in filled.sum(1).tolist())
