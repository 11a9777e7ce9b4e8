"""Pre-norm Transformer layers whose decoder serves training and beam search with the same code."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from precursa.model.config import Config


class Attention(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.heads = config.heads
        self.query = nn.Linear(config.width, config.width)
        self.key_value = nn.Linear(config.width, 2 * config.width, bias=False)
        self.out = nn.Linear(config.width, config.width)

    def keys(self, tokens: Tensor) -> Tensor:
        """[rows, tokens, width] to the keys and values [rows, tokens, 2 * heads, width / heads]."""
        projected: Tensor = self.key_value(tokens)
        return projected.view(*tokens.shape[:2], 2 * self.heads, -1)

    def forward(self, tokens: Tensor, keys: Tensor, visible: Tensor) -> Tensor:
        query = self.query(tokens).view(*tokens.shape[:2], self.heads, -1).transpose(1, 2)
        key, value = keys.transpose(1, 2).chunk(2, dim=1)
        mixed = functional.scaled_dot_product_attention(query, key, value, visible[:, None])
        result: Tensor = self.out(mixed.transpose(1, 2).flatten(2))
        return result


class Layer(nn.Module):
    """Self-attention, then attention to the encoder's output if this is a decoder layer, then a feed-forward block."""

    def __init__(self, config: Config, *, decoder: bool) -> None:
        super().__init__()
        self.dropout = config.dropout
        self.own_norm = nn.LayerNorm(config.width)
        self.own = Attention(config)
        if decoder:
            self.cross_norm = nn.LayerNorm(config.width)
            self.cross = Attention(config)
        self.feed = nn.Sequential(
            nn.LayerNorm(config.width), two_layers(config.width, config.feedforward, config.width)
        )

    def forward(
        self, tokens: Tensor, visible: Tensor, past: Tensor | None = None, memory: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Tensor, Tensor]:
        """The new tokens, and the keys of the past and new tokens. `visible` is [rows, new or 1, past + new]."""
        normed = self.own_norm(tokens)
        keys = self.own.keys(normed)
        if past is not None:
            keys = torch.cat([past, keys], dim=1)
        tokens = self._add(tokens, self.own(normed, keys, visible))
        if memory is not None:
            tokens = self._add(tokens, self.cross(self.cross_norm(tokens), *memory))
        return self._add(tokens, self.feed(tokens)), keys

    def _add(self, tokens: Tensor, change: Tensor) -> Tensor:
        return tokens + functional.dropout(change, self.dropout, self.training)


def two_layers(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.GELU(), nn.Linear(hidden, outputs))
