"""Ranks feasible precursor sets for targets: features, retrieval, beam search and the feasibility check."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch

from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.feasibility import is_feasible, needed
from precursa.chemistry.reagents.identity import Reagent
from precursa.errors import InputError
from precursa.model.arrays import Tensors, batch_of, sizes_of, tensors
from precursa.model.bundle import Bundle
from precursa.model.inputs import Inputs, Structures
from precursa.model.network import Network
from precursa.model.search import search

_CHUNK_ROWS = 4096  # featurized and sorted by length together
_BATCH_BEAMS = {"cpu": 1024, "gpu": 16384}  # on a CPU, as many as stay in cache
_SPARE_SETS = 1  # found beyond those asked for, in case one is infeasible
# A target short of sets is searched again with this many times the beams. The last is for one with none, or limits.
_WIDENINGS = (1, 4, 16)


class RankedSet(NamedTuple):
    reagents: tuple[Reagent, ...]
    probability: float


@dataclass(frozen=True)
class Limits:
    """What the user allows. A required reagent counts as stocked."""

    stock: frozenset[Reagent] | None = None
    exclude: frozenset[Reagent] = frozenset()
    exclude_elements: frozenset[str] = frozenset()
    require: frozenset[Reagent] = frozenset()
    failed: frozenset[frozenset[Reagent]] = frozenset()

    def permits(self, reagent: Reagent) -> bool:
        stocked = self.stock is None or reagent in self.stock or reagent in self.require
        return stocked and reagent not in self.exclude and self.exclude_elements.isdisjoint(reagent.amounts)


class _Shelf(NamedTuple):
    """The vocabulary under some limits, with the user's unseen reagents after it."""

    inputs: Inputs
    reagents: list[Reagent]
    tables: Tensors
    embeddings: torch.Tensor
    permitted: torch.Tensor | None = None
    required: Sequence[int] = ()


class Ranker:
    def __init__(self, bundle: Bundle, device: str = "cpu") -> None:
        self.bundle, self.device = bundle, torch.device(device)
        if self.device.type == "cuda" and not torch.cuda.is_available():
            raise InputError("device is cuda, but PyTorch finds no GPU")
        inputs = Inputs(bundle.config, bundle.vocabulary, bundle.scales, bundle.library)
        tables = tensors(inputs.tables(), self.device)
        self._network = Network(bundle.config, sizes_of(tensors(inputs.rows([]), "cpu"), tables))
        try:
            self._network.load_state_dict(tensors(bundle.weights, "cpu"))
        except RuntimeError:
            raise InputError("the bundle's weights do not fit the config or vocabulary in its manifest.json") from None
        self._network.requires_grad_(False).eval().to(self.device)
        self._whole = _Shelf(inputs, list(bundle.vocabulary), tables, self._network.embed_reagents(tables))
        self._shelf = lru_cache(maxsize=16)(self._build_shelf)

    def rank(
        self,
        targets: Sequence[Formula],
        *,
        top: int = 5,
        limits: Limits | None = None,
        structures: Structures | None = None,
        feasible_only: bool = True,
    ) -> list[list[RankedSet]]:
        """Up to `top` sets for each target, best first. Under limits, probabilities are shares of what they allow.

        `feasible_only=False` is for scoring the paper's free search as it was published.
        """
        limits = limits or Limits()
        shelf = self._shelf(limits)
        ranked: list[list[RankedSet]] = []
        for start in range(0, len(targets), _CHUNK_ROWS):
            chunk = slice(start, start + _CHUNK_ROWS)
            dry = [target.anhydrous() for target in targets[chunk]]
            rows = tensors(shelf.inputs.rows(dry, structures[chunk] if structures else None), self.device)
            ranked += self._rank_rows(dry, rows, shelf, top, limits, feasible_only)
        return ranked

    def unsourced(self, target: Formula, limits: Limits | None = None) -> list[str]:
        """The target's elements that no usable reagent supplies."""
        limits = limits or Limits()
        shelf = self._shelf(limits)
        usable = (shelf.reagents[index] for index in np.flatnonzero(shelf.inputs.allowed([target])[0]))
        supplied = {element for reagent in usable if limits.permits(reagent) for element in reagent.amounts}
        return [element for element in target.amounts if element in needed(target) and element not in supplied]

    def _build_shelf(self, limits: Limits) -> _Shelf:
        if limits == Limits():
            return self._whole
        shelf, bundle = self._whole, self.bundle
        if unseen := ((limits.stock or frozenset()) | limits.require) - bundle.vocabulary.keys():
            vocabulary = bundle.vocabulary | dict.fromkeys(sorted(unseen, key=lambda reagent: reagent.key), 0)
            inputs = Inputs(bundle.config, vocabulary, bundle.scales, bundle.library)
            tables = tensors(inputs.tables(), self.device)
            shelf = _Shelf(inputs, list(vocabulary), tables, self._network.embed_reagents(tables))
        permitted = torch.tensor([True, *map(limits.permits, shelf.reagents)], device=self.device)
        required = [token for token, each in enumerate(shelf.reagents, start=1) if each in limits.require]
        return shelf._replace(permitted=permitted, required=required)

    def _rank_rows(
        self, targets: list[Formula], rows: Tensors, shelf: _Shelf, top: int, limits: Limits, feasible_only: bool
    ) -> list[list[RankedSet]]:
        ceiling, power = self.bundle.calibration.ceiling, self.bundle.calibration.power
        reagents, limited = [shelf.reagents[0], *shelf.reagents], shelf.permitted is not None
        # Under limits the shares are taken over a fixed number of sets, so that they do not depend on `top`.
        wanted = max(top, self.bundle.config.beam_width) if limited else top
        ranked: list[list[RankedSet]] = [[] for _ in targets]
        short = (rows["needed"].sum(1) * 2**16 + (rows["candidates"] > 0).sum(1)).argsort().tolist()
        for widening in _WIDENINGS:
            keep = (wanted + len(limits.failed) + _SPARE_SETS) * widening
            beams = max(self.bundle.config.beam_width * widening, keep)
            pending, short = short, []
            for row, sequences in zip(pending, self._search(rows, pending, shelf, beams, keep), strict=True):
                sets = []
                for tokens, probability in self._ordered(sequences):
                    chosen = tuple([reagents[token] for token in tokens])
                    if limited and (frozenset(chosen) in limits.failed or not limits.require.issubset(chosen)):
                        continue
                    if not feasible_only or is_feasible(targets[row], chosen):
                        sets.append(RankedSet(chosen, ceiling * probability**power))
                        if len(sets) == wanted:
                            break
                enough = top if limited or widening == 1 else 1
                if len(sets) < enough and feasible_only and (limited or len(sequences) >= keep):
                    short.append(row)
                if limited and (total := sum(each.probability for each in sets)):
                    sets = [RankedSet(each.reagents, ceiling * each.probability / total) for each in sets[:top]]
                ranked[row] = sets
        return ranked

    def _search(
        self, rows: Tensors, pending: list[int], shelf: _Shelf, beams: int, keep: int
    ) -> Iterator[list[tuple[list[int], float]]]:
        """The token sequences of each pending row with their log probabilities, best first."""
        if self.bundle.config.design == "paper":
            keep = 2 * beams  # most of them are orders of the same few sets
        size = max(1, _BATCH_BEAMS["cpu" if self.device.type == "cpu" else "gpu"] // beams)
        for start in range(0, len(pending), size):
            batch = batch_of(rows, torch.tensor(pending[start : start + size], device=self.device))
            scores, paths = search(
                self._network,
                batch,
                shelf.tables,
                shelf.embeddings,
                beams=beams,
                keep=keep,
                permitted=shelf.permitted,
                required=shelf.required,
            )
            lengths = (paths > 0).sum(2)
            for found in zip(
                paths[:, :, : int(lengths.max())].tolist(), lengths.tolist(), scores.tolist(), strict=True
            ):
                yield [(path[:length], score) for path, length, score in zip(*found, strict=True) if score > -math.inf]

    def _ordered(self, sequences: list[tuple[list[int], float]]) -> list[tuple[Sequence[int], float]]:
        """Distinct sets with their raw probabilities, in the order that they are offered."""
        config = self.bundle.config
        sets: list[tuple[Sequence[int], float]] = [(tokens, math.exp(score)) for tokens, score in sequences]
        if config.design == "paper":
            merged: dict[Sequence[int], float] = {}
            for tokens, probability in sets:
                key = tuple(sorted(tokens))
                merged[key] = merged.get(key, 0.0) + probability
            sets = list(merged.items())
        if config.design == "paper" or config.length_penalty:
            sets.sort(key=lambda each: -(each[1] ** (len(each[0]) ** -config.length_penalty)))
        return sets
