"""The first stage: from targets to the sets that the network finds likeliest, whether or not they can work."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import torch

from precursa.chemistry.formula import Formula
from precursa.errors import InputError
from precursa.model.arrays import Tensors, batch_of, sizes_of, tensors
from precursa.model.bundle import INPUTS, NETWORKS, Bundle
from precursa.model.inputs import Inputs, Structures
from precursa.model.network import Network, Sets
from precursa.model.search import search
from precursa.planning.limits import NO_LIMITS, Limits
from precursa.planning.results import Route

_BATCH_BEAMS = {"cpu": 1024, "gpu": 16384}  # on a CPU, as many as stay in cache


@dataclass(frozen=True)
class SetSearch:
    """A network and the reagents that it may name."""

    network: Network
    inputs: Inputs
    device: torch.device
    tables: Tensors
    permitted: torch.Tensor | None = None
    required: Sequence[int] = ()

    @classmethod
    def of(cls, bundle: Bundle, device: torch.device) -> "SetSearch":
        if device.type == "cuda" and not torch.cuda.is_available():
            raise InputError("device is cuda, but PyTorch finds no GPU")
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
        return SetSearch(self.network, inputs, self.device, tables, permitted, required)

    def read(self, targets: Sequence[Formula], structures: Structures | None) -> tuple[Tensors, list[int]]:
        """The targets' rows, and an order that puts those of like size together."""
        rows = tensors(self.inputs.rows(targets, structures), self.device)
        return rows, (rows["needed"].sum(1) * 2**16 + (rows["candidates"] > 0).sum(1)).argsort().tolist()

    def likeliest(
        self, rows: Tensors, pending: list[int], beams: int, keep: int
    ) -> Iterator[tuple[Iterator[Route], bool]]:
        """For each pending row, its sets with raw probabilities, best first, and whether there may be more."""
        reagents = list(self.inputs.vocabulary)
        for sequences in self._sequences(rows, pending, beams, keep if self.network.ordered else 2 * beams):
            sets = self.network.distinct(sequences)
            routes = (Route(tuple([reagents[token - 1] for token in tokens]), raw) for tokens, raw in sets)
            yield routes, len(sequences) >= keep

    @cached_property
    def _embeddings(self) -> torch.Tensor:
        return self.network.embed_reagents(self.tables)

    def _sequences(self, rows: Tensors, pending: list[int], beams: int, keep: int) -> Iterator[Sets]:
        size = max(1, _BATCH_BEAMS["cpu" if self.device.type == "cpu" else "gpu"] // beams)
        for start in range(0, len(pending), size):
            batch = batch_of(rows, torch.tensor(pending[start : start + size], device=self.device))
            known = self.network, batch, self.tables, self._embeddings
            scores, paths = search(*known, beams=beams, keep=keep, permitted=self.permitted, required=self.required)
            lengths = (paths > 0).sum(2)
            for row in zip(paths[:, :, : int(lengths.max())].tolist(), lengths.tolist(), scores.tolist(), strict=True):
                found = zip(*row, strict=True)
                yield [(path[:length], math.exp(score)) for path, length, score in found if score > -math.inf]
