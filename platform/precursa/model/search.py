"""Batched beam search over sets of reagents."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from precursa.model.frontier import Frontier, pick
from precursa.model.kernels import NEVER, largest, ruled_out
from precursa.model.network import Encoded, Network

MAX_REAGENTS = 10  # or one for each element, for a target that has more
_STRANDED_COST = 8.0  # about what a second source of an element costs in log probability
_WORTH_COPYING = 0.6  # finished rows are carried along until the others are a smaller share than this
_MANY_ROWS = 16  # fewer cost less to carry than to copy
_EMPTY = NEVER / 2  # below every real score and above all that is ruled out


class Found(NamedTuple):
    scores: Tensor  # [rows, keep] log probabilities, best first; -inf for an empty place
    paths: Tensor  # [rows, keep, steps] tokens, padded with 0
    may_be_more: Tensor  # [rows]: False if the search had room for every sequence that there is


@torch.inference_mode()
def search(
    network: Network,
    encoded: Encoded,
    frontier: Frontier,
    *,
    beams: int,
    keep: int,
    permitted: Tensor | None = None,
    required: Sequence[int] = (),
    first_added: int | None = None,
) -> Found:
    """The `keep` likeliest sequences of each row, from what `Network.encode` gave.

    Only the tokens that the mask `permitted` marks are used, and every `required` one is. Tokens from `first_added`
    on are a user's own. None of the three changes the score of a set from the vocabulary.

    A row's beams form a tree. All its nodes share one key-value cache and each beam sees its own ancestors, so the
    cache is never reordered.
    """
    count, device = len(encoded.candidates), encoded.candidates.device
    steps = max(MAX_REAGENTS, frontier.lacking.shape[2] - 1)
    best_scores = torch.full((count, keep), _EMPTY, device=device)
    best_paths = torch.zeros((count, keep, steps), dtype=torch.long, device=device)
    crowded = torch.zeros(count, dtype=torch.bool, device=device)

    active = torch.arange(count, device=device)
    scores, paths, bound = torch.zeros((count, 1), device=device), best_paths[:, :1].clone(), best_scores[:, -1:]
    columns = torch.zeros((count, 1), dtype=torch.long, device=device)
    visible = torch.ones((count, 1, 1), dtype=torch.bool, device=device)
    past: list[Tensor] = []
    for step, position in enumerate(torch.arange(steps + 1, device=device)):
        logits, past = network.decode(encoded, columns, position, frontier, visible, past)
        legal = frontier.legal
        if permitted is not None:
            legal = legal & permitted[encoded.candidates][:, None]
        for token in required:
            legal = legal & _keeps_open(encoded.candidates == token, frontier)
        totals = ruled_out(_log_shares(logits, encoded.candidates, first_added).add_(scores[:, :, None]), legal)

        if step and legal[:, :, 0].any():
            ended, order = torch.cat([best_scores.index_select(0, active), totals[:, :, 0]], dim=1).topk(keep)
            best_paths.index_copy_(0, active, pick(torch.cat([best_paths.index_select(0, active), paths], 1), order))
            best_scores.index_copy_(0, active, ended)
            bound = ended[:, -1:]
        totals[:, :, 0] = NEVER
        if step == steps:
            break
        scores, choice = _next_beams(totals, beams, [encoded.candidates == token for token in required], frontier)
        alive = scores > bound  # a beam can only lose probability
        width = int(alive.any(0).sum())
        if not width:
            break
        if width == beams:
            crowded[active] |= alive[:, -1]
        scores, choice = scores.masked_fill_(~alive, NEVER)[:, :width], choice[:, :width]
        if len(active) >= _MANY_ROWS and alive[:, 0].sum() < _WORTH_COPYING * len(active):
            left = alive[:, 0].nonzero()[:, 0]
            encoded, frontier = encoded.keep(left), frontier.keep(left)
            active, scores, bound, choice, paths, visible, *past = (
                each.index_select(0, left) for each in (active, scores, bound, choice, paths, visible, *past)
            )

        parents = choice // totals.shape[2]
        columns = choice.sub(parents, alpha=totals.shape[2])
        frontier = frontier.advance(parents, columns)
        paths = pick(paths, parents)
        paths[:, :, step] = encoded.candidates.gather(1, columns)
        itself = torch.eye(width, dtype=torch.bool, device=device).expand(len(active), -1, -1)
        visible = torch.cat([pick(visible, parents), itself], dim=2)
    filled = best_scores > _EMPTY
    return Found(best_scores.where(filled, -math.inf), best_paths, crowded | filled[:, -1])


def _log_shares(logits: Tensor, candidates: Tensor, first_added: int | None) -> Tensor:
    """A user's own reagent competes with all the others, and those of the vocabulary only with each other."""
    among_all = logits.log_softmax(2)
    if first_added is None:
        return among_all
    known = (candidates < first_added)[:, None]
    return ruled_out(logits, known).log_softmax(2).where(known, among_all)


def _next_beams(totals: Tensor, beams: int, required: list[Tensor], frontier: Frontier) -> tuple[Tensor, Tensor]:
    """The scores, best first, and the flat places of the most promising of `totals` [rows, beams, columns]."""
    if not required:
        return largest(totals.flatten(1), beams)
    promise = totals - _STRANDED_COST * sum(_strands(column, frontier) for column in required)
    _, choice = largest(promise.flatten(1), beams)
    scores, order = totals.flatten(1).gather(1, choice).sort(descending=True)
    return scores, choice.gather(1, order)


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
