"""The first stage: from targets to the sets that the network finds likeliest, whether or not they can work."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.errors import InputError
from precursa.features.compositions import NO_ELEMENT
from precursa.model.arrays import Tensors, batch_of, sizes_of, tensors
from precursa.model.bundle import INPUTS, NETWORKS, Bundle
from precursa.model.frontier import Frontier
from precursa.model.inputs import Inputs, Structures
from precursa.model.kernels import keep_freed_memory
from precursa.model.network import Encoded, Network
from precursa.model.search import search
from precursa.planning.candidates import Candidate
from precursa.planning.limits import NO_LIMITS, Limits
from precursa.planning.sieve import Sieve, Sifted

_BATCH_BEAMS = {"cpu": 9216, "gpu": 16384}  # on a CPU, more no longer stay in cache
WORTH_SIEVING = 16  # rows; fewer are judged faster one set at a time
_ENCODED_ONCE = 64


class Read(NamedTuple):
    """Targets as the network takes them."""

    rows: Tensors
    order: list[int]  # puts those of like size together
    encoded: tuple[Encoded, Frontier] | None  # of a few, which cost less to keep than to encode for each search


class Proposed(NamedTuple):
    """The sets that one search found for one target."""

    candidates: Iterator[Candidate]  # the likeliest first
    may_be_more: bool  # a wider search could find others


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

    def usable(self, targets: Sequence[Formula]) -> Iterator[list[Reagent]]:
        """For each target, the reagents that a route to it could hold, the commonest first."""
        return (list(self.by_token[1:][mask]) for mask in self.inputs.allowed(targets))

    def read(self, targets: Sequence[Formula], structures: Structures | None) -> Read:
        arrays = self.inputs.rows(targets, structures)
        candidates = (arrays["candidates"] > 0).sum(1)
        elements = (arrays["elements"] != NO_ELEMENT).sum(1)
        order = np.lexsort((candidates, elements, arrays["needed"].sum(1))).tolist()
        rows = tensors(arrays, self.device)
        return Read(rows, order, self.encode(rows) if len(targets) <= _ENCODED_ONCE else None)

    @torch.inference_mode()
    def encode(self, rows: Tensors) -> tuple[Encoded, Frontier]:
        return self.network.encode(rows, self.tables, self._embeddings)

    def _start(self, read: Read, index: NDArray[np.int64]) -> tuple[Encoded, Frontier]:
        if read.encoded and len(read.order) == 1:
            return read.encoded
        chosen = torch.as_tensor(index, device=self.device)
        if read.encoded:
            return read.encoded[0].keep(chosen), read.encoded[1].keep(chosen)
        return self.encode(batch_of(read.rows, chosen))

    def likeliest(
        self, read: Read, pending: list[int], beams: int, keep: int, sieve: Sieve | None = None
    ) -> Iterator[Proposed]:
        """For each pending row, its sets with raw probabilities, best first."""
        network = self.network
        most = max(1, _BATCH_BEAMS["cpu" if self.device.type == "cpu" else "gpu"] // beams)  # rows at a time
        for start in range(0, len(pending), most):
            index = np.array(pending[start : start + most])
            found = search(
                network,
                *self._start(read, index),
                beams=beams,
                keep=keep if network.ordered else 2 * beams,
                permitted=self.permitted,
                required=self.required,
                first_added=self.first_added,
            )
            scores, paths, may_be_more = (each.cpu().numpy() for each in found)
            is_reordered = not network.ordered or network.config.length_penalty
            sifted = None
            if sieve and len(index) >= WORTH_SIEVING and not is_reordered:
                sifted = sieve.sift(index, paths)
            for candidates, has_more in zip(self._candidates(scores, paths, sifted), may_be_more.tolist(), strict=True):
                yield Proposed(self._distinct(candidates) if is_reordered else candidates, has_more)

    @cached_property
    def by_token(self) -> NDArray[np.object_]:
        return np.array([None, *self.inputs.vocabulary])

    @cached_property
    def _embeddings(self) -> torch.Tensor:
        return self.network.embed_reagents(self.tables)

    def suppliable(self, rows: Tensors) -> list[bool]:
        """False for a row with an element that no permitted reagent holds, which needs no search."""
        if self.permitted is None or not self.network.ordered:
            return [True] * len(rows["needed"])
        supplied = (self.tables["reagent_contains"] & self.permitted).any(1)
        return (supplied[rows["elements"].long()] | ~rows["needed"]).all(1).tolist()

    def _candidates(
        self, scores: NDArray[np.float32], paths: NDArray[np.int64], sifted: Sifted | None
    ) -> Iterator[Iterator[Candidate]]:
        """Each row's sets. They are cut from flat lists only as they are asked for, as most never are."""
        found = scores > -math.inf
        paths = paths[found]
        reagents = tuple(self.by_token[paths[paths > 0]].tolist())
        bounds = [0, *np.count_nonzero(paths, axis=1).cumsum().tolist()]
        probabilities = np.exp(scores[found], dtype=float).tolist()
        traits = sifted.traits[found].tolist() if sifted else [None] * len(paths)
        balances = sifted.balances[found].tolist() if sifted else [False] * len(paths)

        def of_a_row(first: int, last: int) -> Iterator[Candidate]:
            for place in range(first, last):
                its_reagents = reagents[bounds[place] : bounds[place + 1]]
                yield Candidate(its_reagents, probabilities[place], traits[place], balances[place])

        first = 0
        for last in found.sum(1).cumsum().tolist():
            yield of_a_row(first, last)
            first = last

    def _distinct(self, candidates: Iterator[Candidate]) -> Iterator[Candidate]:
        """For a network whose sequences are not the sets themselves, or not in the order in which they are offered."""
        sequences = [(candidate.reagents, candidate.probability) for candidate in candidates]
        return iter([Candidate(reagents, probability) for reagents, probability in self.network.distinct(sequences)])
