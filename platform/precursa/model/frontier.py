"""Which reagent may come next: the rule that training and search share.

Each step supplies the first element that still lacks a source. Once none does, a step adds a further reagent or ends
the set. Of two reagents for the same step the one in the earlier column comes first, so a set has exactly one sequence.
Column 0 of a row's candidates is the end token, and the last slot stands for the target as a whole.
"""

from dataclasses import dataclass

import torch
from torch import Tensor

_FEW_ROWS = 48  # up to here, the number of operations counts for more than their speed


def pick(values: Tensor, index: Tensor) -> Tensor:
    """`values[r, index[r, i]]`: [rows, n, ...] by [rows, m] gives [rows, m, ...]. Faster than `gather`."""
    rows, size = values.shape[:2]
    if rows == 1:
        return values.index_select(1, index[0])
    if rows <= _FEW_ROWS and values.is_cpu:
        return values[torch.arange(rows)[:, None], index]
    flat = index + torch.arange(0, rows * size, size, device=index.device)[:, None]
    return values.flatten(0, 1).index_select(0, flat.flatten()).view(*index.shape, *values.shape[2:])


@dataclass
class Frontier:
    holds: Tensor  # [rows, slots, columns]: the candidates for each slot
    leaves: Tensor  # [rows, columns, slots]: the slots that a candidate does not fill
    lacking: Tensor  # [rows, beams, slots]
    unused: Tensor  # [rows, beams, columns]
    ordered: bool  # False lets reagents come in any order

    def __post_init__(self) -> None:
        self.focus = self.lacking.to(torch.uint8).argmax(2)
        self.legal = self.unused & pick(self.holds, self.focus)

    @classmethod
    def start(cls, contains: Tensor, needed: Tensor, candidates: Tensor, *, ordered: bool) -> "Frontier":
        """`contains` [rows, elements, columns] says which candidate has which element; `needed` is [rows, elements]."""
        whole = torch.ones_like(contains[:, :1])
        unused = candidates > 0
        unused[:, :1] = True
        lacking = torch.cat([needed & ordered, whole[:, :, 0]], dim=1)
        leaves = torch.cat([~contains, whole], dim=1).transpose(1, 2).contiguous()
        return cls(torch.cat([contains, whole], dim=1), leaves, lacking[:, None], unused[:, None], ordered)

    @classmethod
    def joined(cls, steps: "list[Frontier]") -> "Frontier":
        """The steps of one sequence, side by side as if they were beams."""
        lacking, unused = torch.cat([each.lacking for each in steps], 1), torch.cat([each.unused for each in steps], 1)
        return cls(steps[0].holds, steps[0].leaves, lacking, unused, steps[0].ordered)

    def advance(self, parents: Tensor, columns: Tensor) -> "Frontier":
        """The frontier after each new beam has added `columns` to the old beam `parents`. Both are [rows, beams]."""
        position = torch.arange(self.unused.shape[2], device=columns.device, dtype=torch.int16)
        chosen = columns.to(torch.int16)[:, :, None]
        spent = pick(self.legal, parents) & (position <= chosen) if self.ordered else position == chosen
        spent[:, :, 0] = False
        lacking = pick(self.lacking, parents) & pick(self.leaves, columns)
        return Frontier(self.holds, self.leaves, lacking, pick(self.unused, parents) & ~spent, self.ordered)

    def keep(self, rows: Tensor) -> "Frontier":
        holds, leaves, lacking, unused = (
            each.index_select(0, rows) for each in (self.holds, self.leaves, self.lacking, self.unused)
        )
        return Frontier(holds, leaves, lacking, unused, self.ordered)
