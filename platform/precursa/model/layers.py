"""Pre-norm Transformer layers whose decoder serves training and beam search with the same code."""

from collections import OrderedDict

import torch
from torch import Tensor, nn
from torch.nn import functional

from precursa.model.config import Config
from precursa.model.kernels import Linear, attend


class Attention(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.heads = config.heads
        self.query = Linear(config.width, config.width)
        self.key_value = Linear(config.width, 2 * config.width, bias=False)
        self.out = Linear(config.width, config.width)

    def keys(self, tokens: Tensor) -> Tensor:
        """[rows, tokens, width] to each key beside its value, [rows, heads, tokens, 2 * width / heads]."""
        projected: Tensor = self.key_value(tokens)
        return projected.view(*tokens.shape[:2], 2, self.heads, -1).permute(0, 3, 1, 2, 4).contiguous().flatten(3)

    def forward(self, tokens: Tensor, keys: Tensor, visible: Tensor) -> Tensor:
        query = self.query(tokens).view(*tokens.shape[:2], self.heads, -1).transpose(1, 2)
        key, value = keys.chunk(2, dim=3)
        result: Tensor = self.out(attend(query, key, value, visible[:, None]).transpose(1, 2).flatten(2))
        return result


class Mean(nn.Module):
    """In place of attention: every visible token counts the same."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.out = Linear(config.width, config.width)

    def keys(self, tokens: Tensor) -> Tensor:
        return tokens

    def forward(self, tokens: Tensor, keys: Tensor, visible: Tensor) -> Tensor:
        weights = visible.to(keys.dtype)
        result: Tensor = self.out((weights / weights.sum(2, keepdim=True)) @ keys)
        return result


class Layer(nn.Module):
    """Self-attention, then attention to the encoder's output if this is a decoder layer, then a feed-forward block.

    Without `decoder_attention`, a decoder layer has a `Mean` for the first and goes without the second.
    """

    def __init__(self, config: Config, *, decoder: bool) -> None:
        super().__init__()
        self.dropout = config.dropout
        self.own_norm = nn.LayerNorm(config.width)
        self.own = Mean(config) if decoder and not config.decoder_attention else Attention(config)
        if decoder and config.decoder_attention:
            self.cross_norm = nn.LayerNorm(config.width)
            self.cross = Attention(config)
        self.feed = nn.Sequential(
            nn.LayerNorm(config.width), two_layers(config.width, config.feedforward, config.width)
        )

    def memory(self, encoded: Tensor) -> Tensor:
        """What this layer needs of the encoder's tokens."""
        return self.cross.keys(encoded) if hasattr(self, "cross") else encoded[:, :0]

    def forward(
        self, tokens: Tensor, visible: Tensor, past: Tensor | None = None, memory: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Tensor, Tensor]:
        """The new tokens, and the keys of the past and new tokens. `visible` is [rows, new or 1, past + new]."""
        normed = self.own_norm(tokens)
        keys = self.own.keys(normed)
        if past is not None:
            keys = torch.cat([past, keys], dim=-2)
        tokens = self._add(tokens, self.own(normed, keys, visible))
        if memory is not None and hasattr(self, "cross"):
            tokens = self._add(tokens, self.cross(self.cross_norm(tokens), *memory))
        return self._add(tokens, self.feed(tokens)), keys

    def _add(self, tokens: Tensor, change: Tensor) -> Tensor:
        return tokens + (functional.dropout(change, self.dropout) if self.training else change)


def two_layers(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    """Stored weights name the layers 0 and 2."""
    return nn.Sequential(OrderedDict({"0": Linear(inputs, hidden, gelu=True), "2": Linear(hidden, outputs)}))
