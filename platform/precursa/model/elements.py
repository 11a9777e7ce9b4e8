"""The default design: a token for each element, neighbours as votes, and one order of reagents."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from precursa.model.arrays import Tensors
from precursa.model.frontier import Frontier
from precursa.model.kernels import Linear
from precursa.model.layers import two_layers
from precursa.model.network import Encoded, Network

_OCTAVES = 4
_HINTS = 6
_VOTE_FLOORS = (1e-3, 3e-2, 1.0)  # a reagent's votes are seen as log(1 + votes / floor), at each of these scales


class ElementNetwork(Network):
    ordered, embedding_spread = True, 0.1

    def add_input_layers(self, width: int) -> None:
        self.element = nn.Embedding(self.sizes["elements"], width)
        self.properties = nn.Linear(self.sizes["element_features"], width)
        self.amounts = Linear(self.sizes["amounts"] * (1 + 2 * _OCTAVES), width)
        self.reagent = two_layers(self.sizes["reagent_features"], 2 * width, width)
        self.guide = Linear(width, 2 * width)
        self.trust = nn.Linear(width, _HINTS)

    def embed_reagents(self, tables: Tensors) -> Tensor:
        """A reagent is known by its composition too."""
        named = super().embed_reagents(tables)
        return named + functional.pad(self.reagent(tables["reagent_features"][1:]), (0, 0, 1, 0))

    def tokens(self, rows: Tensors, tables: Tensors, recipes: Tensor, closeness: Tensor) -> tuple[Tensor, Tensor]:
        elements, described = rows["elements"].long(), self.properties(tables["element_features"])
        named = self.sometimes(elements >= 0, self.config.identity_dropout)[:, :, None]
        each = self.element(elements) * named + functional.embedding(elements, described)
        return each + self.amounts(_with_sinusoids(rows["amounts"])), elements < len(described) - 1

    def aids(self, rows: Tensors, tables: Tensors, recipes: Tensor, closeness: Tensor, tokens: Tensor) -> list[Tensor]:
        votes = _votes(recipes, closeness, rows["candidates"].long(), len(tables["reagent_identity"]))
        return [torch.stack([*votes, *_redox(rows, tables)], 1), torch.cat(self.guide(tokens).chunk(2, dim=2), 1)]

    def guided(self, tokens: Tensor, encoded: Encoded, frontier: Frontier) -> Tensor:
        lacking = frontier.lacking * 0.25
        focus = torch.zeros_like(lacking).scatter_(2, frontier.focus[:, :, None], 1.0)
        return tokens.baddbmm(torch.cat([focus, lacking], dim=2), encoded.guides)

    def logits(self, tokens: Tensor, encoded: Encoded) -> Tensor:
        return super().logits(tokens, encoded).add_(self.trust(tokens).bmm(encoded.hints), alpha=0.25)


def _votes(recipes: Tensor, closeness: Tensor, candidates: Tensor, tokens: int) -> list[Tensor]:
    """How much the neighbours use each candidate."""
    if not closeness.shape[1]:
        return [closeness.new_zeros(candidates.shape)] * len(_VOTE_FLOORS)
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
