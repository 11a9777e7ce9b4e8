"""Batched beam search over sets of reagents."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from precursa.model.arrays import Tensors
from precursa.model.frontier import Frontier, pick
from precursa.model.network import Network

MAX_REAGENTS = 10  # or one for each element, for a target that has more
_STRANDED_COST = 8.0  # about what a second source of an element costs in log probability


@torch.inference_mode()
def search(
    network: Network,
    rows: Tensors,
    tables: Tensors,
    reagents: Tensor,
    *,
    beams: int,
    keep: int,
    permitted: Tensor | None = None,
    required: Sequence[int] = (),
) -> tuple[Tensor, Tensor]:
    """The `keep` likeliest sequences of each row: log probabilities [rows, keep] and tokens [rows, keep, steps].

    An empty place scores -inf. Only the tokens that the mask `permitted` marks are used, and every `required` one is.
    Neither changes any score, so the sets come in the order that they have in the unrestricted ranking.

    A row's beams form a tree. All its nodes share one key-value cache and each beam sees its own ancestors, so the
    cache is never reordered.
    """
    encoded, frontier = network.encode(rows, tables, reagents)
    count, device = len(encoded.candidates), reagents.device
    steps = max(MAX_REAGENTS, rows["elements"].shape[1])
    best_scores = torch.full((count, keep), -math.inf, device=device)
    best_paths = torch.zeros((count, keep, steps), dtype=torch.long, device=device)

    active = torch.arange(count, device=device)
    scores, paths = torch.zeros((count, 1), device=device), best_paths[:, :1].clone()
    columns = torch.zeros((count, 1), dtype=torch.long, device=device)
    visible = torch.ones((count, 1, 1), dtype=torch.bool, device=device)
    past: list[Tensor] = []
    for step in range(steps + 1):
        logits, past = network.decode(encoded, columns, torch.tensor(step, device=device), [frontier], visible, past)
        legal = frontier.legal
        if permitted is not None:
            legal = legal & permitted[encoded.candidates][:, None]
        for token in required:
            legal = legal & _keeps_open(encoded.candidates == token, frontier)
        totals = logits.log_softmax(2).add_(scores[:, :, None]).masked_fill_(~legal, -math.inf)

        if step and legal[:, :, 0].any():
            best_scores[active], order = torch.cat([best_scores[active], totals[:, :, 0]], dim=1).topk(keep)
            best_paths[active] = pick(torch.cat([best_paths[active], paths], dim=1), order)
        totals[:, :, 0] = -math.inf
        promise = totals
        for token in required:
            promise = promise - _STRANDED_COST * _strands(encoded.candidates == token, frontier)
        choice = promise.flatten(1).topk(min(beams, totals[0].numel())).indices
        scores, order = totals.flatten(1).gather(1, choice).sort(descending=True)
        choice = choice.gather(1, order)
        alive = scores > best_scores[active, -1:]  # a beam can only lose probability
        width = int(alive.any(0).sum())
        if not width or step == steps:
            break
        scores, choice = scores.masked_fill_(~alive, -math.inf)[:, :width], choice[:, :width]
        if not alive[:, 0].all():
            left = alive[:, 0].nonzero()[:, 0]
            encoded, frontier, past = encoded.keep(left), frontier.keep(left), [keys[left] for keys in past]
            active, scores, choice, paths, visible = (t[left] for t in (active, scores, choice, paths, visible))

        parents, columns = choice // totals.shape[2], choice % totals.shape[2]
        frontier = frontier.advance(parents, columns)
        paths = pick(paths, parents)
        paths[:, :, step] = encoded.candidates.gather(1, columns)
        itself = torch.eye(width, dtype=torch.bool, device=device).expand(len(active), -1, -1)
        visible = torch.cat([pick(visible, parents), itself], dim=2)
    return best_scores, best_paths


def _keeps_open(required: Tensor, frontier: Frontier) -> Tensor:
    """[rows, beams, columns]: the choices that neither pass over the `required` column nor end the set without it."""
    due = required[:, None] & frontier.legal
    allowed = due.cumsum(2) == due
    allowed[:, :, 0] = ~due.any(2)
    return allowed


def _strands(required: Tensor, frontier: Frontier) -> Tensor:
    """[rows, beams, columns]: the choices after which the `required` column could only be a second source."""
    pending = (required[:, None] & frontier.unused).any(2, keepdim=True) & ~required[:, None]
    its_slots = (required[:, None] & frontier.holds[:, :-1]).any(2)[:, None] & frontier.lacking[:, :, :-1]
    return pending & (its_slots.float() @ frontier.leaves[:, :, :-1].transpose(1, 2).float() == 0)
