"""The retrieval-augmented Transformer, in both designs that `Config.design` names."""

from dataclasses import dataclass, fields

import torch
from torch import Tensor, nn
from torch.nn import functional

from precursa.model.arrays import Tensors
from precursa.model.config import Config
from precursa.model.frontier import Frontier, pick
from precursa.model.layers import Layer, two_layers

MAX_POSITION = 10
_OCTAVES = 4
_HINTS = 6
_VOTE_FLOORS = (1e-3, 3e-2, 1.0)  # a reagent's votes are seen as log(1 + votes / floor), at each of these scales


@dataclass
class Encoded:
    """What the decoder needs of each row."""

    candidates: Tensor  # [rows, columns]
    embeddings: Tensor  # [rows, columns, width]
    hints: Tensor  # [rows, hints, columns]: votes and redox, which each step weighs as it sees fit
    guides: Tensor  # [rows, 2 * slots, width]: each slot as the one in focus, then as one still lacking
    memory: Tensor  # [rows, decoder layers, tokens, 2 * heads, width / heads]
    visible: Tensor  # [rows, 1, tokens]

    def keep(self, rows: Tensor) -> "Encoded":
        return Encoded(*(getattr(self, field.name)[rows] for field in fields(self)))


class Network(nn.Module):
    def __init__(self, config: Config, sizes: dict[str, int]) -> None:
        """`sizes` has the widths of the inputs, as `sizes_of` reads them from the data."""
        super().__init__()
        self.config, self.sizes = config, sizes
        self.by_element = config.design == "elements"
        width = config.width
        self.context = two_layers(sizes["context"], width, width)
        self.identity = nn.Embedding(sizes["identities"], width)
        self.position = nn.Embedding(MAX_POSITION + 1, width)
        self.end = nn.Parameter(torch.zeros(1, width))
        if self.by_element:
            self.element = nn.Embedding(sizes["elements"], width)
            self.properties = nn.Linear(sizes["element_features"], width)
            self.amounts = nn.Linear(sizes["amounts"] * (1 + 2 * _OCTAVES), width)
            self.reagent = two_layers(sizes["reagent_features"], 2 * width, width)
            self.guide = nn.Linear(width, 2 * width)
            self.trust = nn.Linear(width, _HINTS)
        elif config.neighbours:
            self.recipe = nn.Linear(sizes["identities"], width)
        self.encoder = nn.ModuleList(Layer(config, decoder=False) for _ in range(config.encoder_layers))
        self.encoder_norm = nn.LayerNorm(width)
        self.decoder = nn.ModuleList(Layer(config, decoder=True) for _ in range(config.decoder_layers))
        self.decoder_norm = nn.LayerNorm(width)
        for module in self.modules():
            if isinstance(module, nn.Embedding):
                nn.init.normal_(module.weight, std=0.1 if self.by_element else 0.5)

    def embed_reagents(self, tables: Tensors) -> Tensor:
        """[tokens, width]: what is learned of each reagent by name, plus what follows from its composition."""
        identity = tables["reagent_identity"][1:]
        embeddings = self.identity(identity) * self._sometimes(identity > 0, self.config.identity_dropout)[:, None]
        if self.by_element:
            embeddings = embeddings + self.reagent(tables["reagent_features"][1:])
        return torch.cat([self.end, embeddings])

    def encode(self, rows: Tensors, tables: Tensors, reagents: Tensor) -> tuple[Encoded, Frontier]:
        elements, candidates = rows["elements"].long(), rows["candidates"].long()
        closeness, neighbours = rows["closeness"], rows["neighbours"].long()
        always = torch.ones_like(elements[:, :1], dtype=torch.bool)
        closeness = closeness * self._sometimes(always, self.config.neighbour_dropout)
        recipes = tables["library_reagents"][neighbours].long()
        tokens, visible = self.context(rows["context"])[:, None], always
        if self.by_element:
            named = self._sometimes(elements >= 0, self.config.identity_dropout)[:, :, None]
            described = self.properties(tables["element_features"])
            each = self.element(elements) * named + functional.embedding(elements, described)
            tokens = torch.cat([each + self.amounts(_with_sinusoids(rows["amounts"])), tokens], dim=1)
            visible = torch.cat([elements < len(described) - 1, always], dim=1)
        elif self.config.neighbours:
            used = closeness.new_zeros(*neighbours.shape, self.sizes["identities"]).scatter_(2, recipes, 1.0)
            each = self.context(tables["library_context"][neighbours]) + self.recipe(used)
            tokens, visible = torch.cat([each, tokens], dim=1), torch.cat([closeness > 0, always], dim=1)
        visible = visible[:, None]
        for layer in self.encoder:
            tokens, _ = layer(tokens, visible)
        tokens = self.encoder_norm(tokens)

        guides = hints = tokens[:, :0]
        if self.by_element:
            guides = torch.cat(self.guide(tokens).chunk(2, dim=2), dim=1)
            hints = torch.stack([*_votes(recipes, closeness, candidates, len(reagents)), *_redox(rows, tables)], dim=1)
        memory = torch.stack([layer.get_submodule("cross").keys(tokens) for layer in self.decoder], dim=1)  # type: ignore[operator]
        contains = tables["reagent_contains"][elements].gather(2, candidates[:, None].expand(-1, elements.shape[1], -1))
        return (
            Encoded(candidates, functional.embedding(candidates, reagents), hints, guides, memory, visible),
            Frontier.start(contains, rows["needed"], candidates, ordered=self.by_element),
        )

    def decode(
        self,
        encoded: Encoded,
        previous: Tensor,
        position: Tensor,
        frontiers: list[Frontier],
        visible: Tensor,
        past: list[Tensor] | None = None,
    ) -> tuple[Tensor, list[Tensor]]:
        """Logits [rows, nodes, columns] of the next reagent at each node, and each layer's keys so far.

        A node is a step of one sequence in training, and a beam in the search. `previous` [rows, nodes] is the column
        it chose last, and `visible` [rows, nodes, past + nodes] marks it and its ancestors.
        """
        tokens = pick(encoded.embeddings, previous) + self.position(position.clamp(max=MAX_POSITION))
        if self.by_element:
            lacking = torch.cat([frontier.lacking for frontier in frontiers], dim=1)
            focus = torch.cat([frontier.focus for frontier in frontiers], dim=1)
            slots = torch.arange(lacking.shape[2], device=focus.device)
            tokens = tokens + torch.cat([slots == focus[:, :, None], lacking * 0.25], dim=2) @ encoded.guides
        keys = []
        for depth, layer in enumerate(self.decoder):
            tokens, key = layer(
                tokens, visible, past[depth] if past else None, (encoded.memory[:, depth], encoded.visible)
            )
            keys.append(key)
        tokens = self.decoder_norm(tokens)
        logits = (tokens @ encoded.embeddings.transpose(1, 2)).float() * (2 * self.config.width**-0.5)
        if self.by_element:
            logits = logits + 0.25 * (self.trust(tokens) @ encoded.hints)
        legal = torch.cat([frontier.legal for frontier in frontiers], dim=1)
        return logits.masked_fill_(~legal, -1e9), keys

    def forward(self, rows: Tensors, tables: Tensors) -> tuple[Tensor, Tensor, Tensor]:
        """Teacher-forced logits [rows, steps, columns], the right columns, and which steps count."""
        encoded, frontier = self.encode(rows, tables, self.embed_reagents(tables))
        labels, candidates = rows["labels"], encoded.candidates
        wanted = (candidates[:, None, :] == labels[:, :, None]).any(1) & (candidates > 0)
        # The next reagent is the legal one of the highest priority: the first, or one at random.
        position = torch.arange(candidates.shape[1], device=labels.device)
        priority = len(position) - position if self.by_element else 1 + torch.rand(wanted.shape, device=labels.device)
        priority = priority * wanted
        frontiers, columns = [frontier], [torch.zeros_like(candidates[:, :1])]
        for _ in range(labels.shape[1]):
            columns.append((priority[:, None] * frontiers[-1].legal).argmax(2))
            frontiers.append(frontiers[-1].advance(columns[0], columns[-1]))
        previous = torch.cat(columns, dim=1)
        steps = torch.arange(len(columns), device=labels.device)
        logits, _ = self.decode(encoded, previous, steps, frontiers, (steps[:, None] >= steps)[None])
        return logits, previous.roll(-1, dims=1), steps <= wanted.sum(1, keepdim=True)

    def _sometimes(self, present: Tensor, dropout: float) -> Tensor:
        """`present`, with each entry switched off at the rate `dropout` while training."""
        if not self.training or not dropout:
            return present
        return present & (torch.rand(present.shape, device=present.device) >= dropout)


def _votes(recipes: Tensor, closeness: Tensor, candidates: Tensor, tokens: int) -> list[Tensor]:
    """How much the neighbours use each candidate."""
    ballots = closeness[:, :, None].expand_as(recipes).flatten(1)
    tally = closeness.new_zeros(len(recipes), tokens).scatter_add_(1, recipes.flatten(1), ballots)
    tally = tally.gather(1, candidates) * (candidates > 0)
    return [torch.log1p(tally / floor) for floor in _VOTE_FLOORS]


def _redox(rows: Tensors, tables: Tensors) -> list[Tensor]:
    """Whether each candidate's main element is in the target's oxidation state, above it or below it."""
    candidates, states = rows["candidates"].long(), rows["states"]
    by_element = states.new_zeros(len(states), len(tables["element_features"]))
    wanted = by_element.scatter_(1, rows["elements"].long(), states).gather(1, tables["reagent_element"][candidates])
    gap = (tables["reagent_state"][candidates] - wanted).clamp(-2, 2)
    return [4 * (1 - 2 * gap.abs()).relu() * (candidates > 0), 2 * gap.relu(), 2 * (-gap).relu()]


def _with_sinusoids(values: Tensor) -> Tensor:
    angles = (values[..., None] * torch.arange(1, _OCTAVES + 1, device=values.device).exp2()).flatten(-2)
    return torch.cat([values, 0.5 * angles.sin(), 0.5 * angles.cos()], dim=-1)
