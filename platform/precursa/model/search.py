"""Batched beam search over sets of reagents."""

import math

import torch
from torch import Tensor

from precursa.model.frontier import Frontier, pick
from precursa.model.network import Network, Tensors

MAX_REAGENTS = 10  # or one for each element, for a target that has more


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
    required: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """The `keep` likeliest sequences of each row: log probabilities [rows, keep] and tokens [rows, keep, steps].

    An empty place scores -inf. `permitted` and `required` are masks over tokens. They steer the search without changing
    any score, so the sets come in the order that they have in the unrestricted ranking.

    A row's beams form a tree. All its nodes share one key-value cache and each beam sees its own ancestors, so the cache
    is never reordered.
    """
    if required is not None:
        # Required reagents take the first columns, so that choosing one passes over no other reagent.
        candidates = rows["candidates"].long()
        rank = (~required[candidates] & (torch.arange(candidates.shape[1], device=candidates.device) > 0)).byte()
        rows = rows | {"candidates": candidates.gather(1, rank.argsort(dim=1, stable=True))}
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
        if required is not None:
            legal = legal & _towards(required[encoded.candidates], frontier)
        totals = logits.log_softmax(2).add_(scores[:, :, None]).masked_fill_(~legal, -math.inf)

        if step and legal[:, :, 0].any():
            best_scores[active], order = torch.cat([best_scores[active], totals[:, :, 0]], dim=1).topk(keep)
            best_paths[active] = pick(torch.cat([best_paths[active], paths], dim=1), order)
        totals[:, :, 0] = -math.inf
        scores, choice = totals.flatten(1).topk(min(beams, totals[0].numel()))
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


def _towards(required: Tensor, frontier: Frontier) -> Tensor:
    """Where a required reagent can come next, only the first such may; so no set ends without them all."""
    due = required[:, None] & frontier.legal
    return (due & (due.cumsum(2) == 1)) | ~due.any(2, keepdim=True)
