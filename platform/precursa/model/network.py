"""The Transformer that both designs share: `elements.py` and `paper.py` say what its tokens are."""

from collections.abc import Hashable
from dataclasses import dataclass, fields
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from precursa.model.arrays import Tensors
from precursa.model.config import Config
from precursa.model.frontier import Frontier, pick
from precursa.model.kernels import ruled_out
from precursa.model.layers import Layer, two_layers

MAX_POSITION = 10
Member = TypeVar("Member", bound=Hashable)
Sets = list[tuple[tuple[Member, ...], float]]  # each with its probability


@dataclass
class Encoded:
    """What the decoder needs of each row."""

    candidates: Tensor  # [rows, columns]
    embeddings: Tensor  # [rows, columns, width]
    hints: Tensor  # [rows, hints, columns]: votes and redox, which each step weighs as it sees fit
    guides: Tensor  # [rows, 2 * slots, width]: each slot as the one in focus, then as one still lacking
    memory: Tensor  # [rows, decoder layers, heads, tokens, 2 * width / heads]
    visible: Tensor  # [rows, 1, tokens]

    def keep(self, rows: Tensor) -> "Encoded":
        return Encoded(*(getattr(self, field.name).index_select(0, rows) for field in fields(self)))


class Network(nn.Module):
    ordered: bool  # whether a set has one sequence, or its reagents come in any order
    embedding_spread: float

    def __init__(self, config: Config, sizes: dict[str, int]) -> None:
        """`sizes` has the widths of the inputs, as `sizes_of` reads them from the data."""
        super().__init__()
        self.config, self.sizes = config, sizes
        width = config.width
        self.context = two_layers(sizes["context"], width, width)
        self.identity = nn.Embedding(sizes["identities"], width)
        self.position = nn.Embedding(MAX_POSITION + 1, width)
        self.end = nn.Parameter(torch.zeros(1, width))
        self.add_input_layers(width)
        self.encoder = nn.ModuleList(Layer(config, decoder=False) for _ in range(config.encoder_layers))
        self.encoder_norm = nn.LayerNorm(width)
        self.decoder = nn.ModuleList(Layer(config, decoder=True) for _ in range(config.decoder_layers))
        self.decoder_norm = nn.LayerNorm(width)
        for module in self.modules():
            if isinstance(module, nn.Embedding):
                nn.init.normal_(module.weight, std=self.embedding_spread)

    def add_input_layers(self, width: int) -> None:
        raise NotImplementedError

    def tokens(self, rows: Tensors, tables: Tensors, recipes: Tensor, closeness: Tensor) -> tuple[Tensor, Tensor]:
        """The tokens that go before the whole target's, [rows, tokens, width], and which of them are no padding."""
        raise NotImplementedError

    def aids(self, rows: Tensors, tables: Tensors, recipes: Tensor, closeness: Tensor, tokens: Tensor) -> list[Tensor]:
        """The `hints` and `guides` of `Encoded`."""
        return [tokens[:, :0]] * 2

    def guided(self, tokens: Tensor, encoded: Encoded, frontier: Frontier) -> Tensor:
        return tokens

    def logits(self, tokens: Tensor, encoded: Encoded) -> Tensor:
        scale: float = 2 * self.config.width**-0.5
        return tokens.bmm(encoded.embeddings.mT).float() * scale

    def embed_reagents(self, tables: Tensors) -> Tensor:
        """[tokens, width]: what is learned of each reagent by name."""
        identity = tables["reagent_identity"][1:]
        named = self.sometimes(identity > 0, self.config.identity_dropout)
        return torch.cat([self.end, self.identity(identity) * named[:, None]])

    def distinct(self, sequences: Sets[Member]) -> Sets[Member]:
        """The sets that the search's sequences, likeliest first, stand for, in the order that they are offered."""
        if not self.config.length_penalty:
            return sequences
        return sorted(sequences, key=lambda each: -(each[1] ** (len(each[0]) ** -self.config.length_penalty)))

    def encode(self, rows: Tensors, tables: Tensors, reagents: Tensor) -> tuple[Encoded, Frontier]:
        elements, candidates = rows["elements"].long(), rows["candidates"].long()
        always = torch.ones_like(elements[:, :1], dtype=torch.bool)
        closeness = rows["closeness"] * self.sometimes(always, self.config.neighbour_dropout)
        recipes = tables["library_reagents"][rows["neighbours"].long()].long()
        whole = self.context(rows["context"])[:, None]
        tokens, visible = self.tokens(rows, tables, recipes, closeness)
        tokens, visible = torch.cat([tokens, whole], dim=1), torch.cat([visible, always], dim=1)[:, None]
        for layer in self.encoder:
            tokens, _ = layer(tokens, visible)
        tokens = self.encoder_norm(tokens)

        hints, guides = self.aids(rows, tables, recipes, closeness, tokens)
        memory = torch.stack([layer.memory(tokens) for layer in self.decoder], dim=1)  # type: ignore[operator]
        holders = tables["reagent_contains"]
        places = elements[:, :, None] * holders.shape[1] + candidates[:, None]
        contains = holders.flatten().index_select(0, places.flatten()).view_as(places)
        return (
            Encoded(candidates, functional.embedding(candidates, reagents), hints, guides, memory, visible),
            Frontier.start(contains, rows["needed"], candidates, ordered=self.ordered),
        )

    def decode(
        self,
        encoded: Encoded,
        previous: Tensor,
        position: Tensor,
        frontier: Frontier,
        visible: Tensor,
        past: list[Tensor] | None = None,
    ) -> tuple[Tensor, list[Tensor]]:
        """Logits [rows, nodes, columns] of the next reagent at each node, and each layer's keys so far.

        A node is a step of one sequence in training, and a beam in the search. `previous` [rows, nodes] is the column
        it chose last, and `visible` [rows, nodes, past + nodes] marks it and its ancestors.
        """
        tokens = pick(encoded.embeddings, previous) + self.position(position.clamp(max=MAX_POSITION))
        tokens, keys = self.guided(tokens, encoded, frontier), []
        for depth, layer in enumerate(self.decoder):
            memory = encoded.memory[:, depth], encoded.visible
            tokens, key = layer(tokens, visible, past[depth] if past else None, memory)
            keys.append(key)
        return ruled_out(self.logits(self.decoder_norm(tokens), encoded), frontier.legal), keys

    def forward(self, rows: Tensors, tables: Tensors) -> tuple[Tensor, Tensor, Tensor]:
        """Teacher-forced logits [rows, steps, columns], the right columns, and which steps count."""
        encoded, frontier = self.encode(rows, tables, self.embed_reagents(tables))
        labels, candidates = rows["labels"], encoded.candidates
        wanted = (candidates[:, None, :] == labels[:, :, None]).any(1) & (candidates > 0)
        # The next reagent is the legal one of the highest priority: the first, or one at random.
        position = torch.arange(candidates.shape[1], device=labels.device)
        priority = len(position) - position if self.ordered else 1 + torch.rand(wanted.shape, device=labels.device)
        priority = priority * wanted
        frontiers, columns = [frontier], [torch.zeros_like(candidates[:, :1])]
        for _ in range(labels.shape[1]):
            columns.append((priority[:, None] * frontiers[-1].legal).argmax(2))
            frontiers.append(frontiers[-1].advance(columns[0], columns[-1]))
        previous = torch.cat(columns, dim=1)
        steps = torch.arange(len(columns), device=labels.device)
        logits, _ = self.decode(encoded, previous, steps, Frontier.joined(frontiers), (steps[:, None] >= steps)[None])
        return logits, previous.roll(-1, dims=1), steps <= wanted.sum(1, keepdim=True)

    def sometimes(self, present: Tensor, dropout: float) -> Tensor:
        """`present`, with each entry switched off at the rate `dropout` while training."""
        if not self.training or not dropout:
            return present
        return present & (torch.rand(present.shape, device=present.device) >= dropout)
