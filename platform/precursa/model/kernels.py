"""PyTorch's operations, with the same results, by the paths that are fast on a CPU for tensors as small as ours."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

NEVER = -1e9  # the logit of what cannot be chosen
_HAS_AVX512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
_BLOCK_ROWS = 512
_FEW_ROWS = 16  # below this, the number of operations counts for more than their speed


def keep_freed_memory() -> None:
    """glibc hands back what each step frees, to be faulted in again by the next, until it has freed a larger block."""
    torch.empty(31 << 20, dtype=torch.uint8)  # never touched; 32 MiB is the most that it heeds


def ruled_out(logits: Tensor, allowed: Tensor) -> Tensor:
    """Lowers `logits` in place to about `NEVER` where not `allowed`. On a CPU, `masked_fill_` is far slower."""
    return logits.add_((~allowed).view(torch.uint8), alpha=NEVER)


def attend(query: Tensor, key: Tensor, value: Tensor, visible: Tensor) -> Tensor:
    """For many rows with a handful of keys each, a softmax along the first axis is twice as fast as fused attention."""
    if len(query) < _FEW_ROWS or not query.is_cpu:
        return functional.scaled_dot_product_attention(query, key, value, visible)
    scores = (query @ key.mT).permute(3, 0, 1, 2).contiguous() * query.shape[3] ** -0.5
    return ruled_out(scores, visible.permute(3, 0, 1, 2)).softmax(0).permute(1, 2, 3, 0) @ value


def largest(values: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`topk` of log probabilities. On a CPU, numpy's vectorised partition finds it in a third of the time."""
    count, size = min(count, values.shape[1]), values.shape[1]
    if len(values) < _FEW_ROWS or not values.is_cpu:
        return values.topk(count)
    # Without the sign, a float's bits grow with its size. Each key has them in its high half, and its place in the low.
    keys = values.abs().view(torch.int32).numpy().astype(np.int64)
    keys <<= 32
    keys |= np.arange(size)
    keys.partition(count - 1)
    places = torch.from_numpy(np.sort(keys[:, :count]) & 0xFFFFFFFF)
    return values.gather(1, places), places


class Linear(nn.Linear):
    """The default library leaves AVX-512 unused on AMD processors, and oneDNN is then twice as fast."""

    def __init__(self, inputs: int, outputs: int, *, bias: bool = True, gelu: bool = False) -> None:
        super().__init__(inputs, outputs, bias)
        self.gelu = gelu

    def forward(self, values: Tensor) -> Tensor:
        rows = values.numel() // self.in_features
        if not (rows >= _BLOCK_ROWS and _HAS_AVX512 and values.is_cpu and torch.is_inference_mode_enabled()):
            result = functional.linear(values, self.weight, self.bias)
            # For a contiguous input, PyTorch compiles a kernel for each new shape, which takes longer than the work.
            return functional.gelu(result.flatten(0, -2).T).T.reshape_as(result) if self.gelu else result
        # oneDNN compiles and keeps a kernel for each shape, so there must be few shapes.
        padded = values.reshape(rows, -1)
        if rows % _BLOCK_ROWS:
            padded = torch.cat([padded, padded[: -rows % _BLOCK_ROWS]])
        after: tuple[str, list[float], str] = ("gelu", [], "none") if self.gelu else ("none", [], "")
        fused: Tensor = torch.ops.mkldnn._linear_pointwise(padded, self.weight, self.bias, *after)
        return fused[:rows].view(*values.shape[:-1], -1)
