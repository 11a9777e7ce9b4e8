"""Teaches a narrow network the probabilities of a trained one, for a much faster search.

Trained on the recipes themselves, so narrow a network is less accurate. Here no recipe is read: the trained network is
asked about its own targets, about copies of them with one element exchanged, and about made-up ones.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.formula import Formula
from precursa.model.arrays import Tensors, batch_of, sizes_of
from precursa.model.bundle import Bundle
from precursa.model.elements import ElementNetwork
from precursa.model.search import MAX_REAGENTS, search
from precursa.planning.search import SetSearch
from precursa.training.rehearsal import made_up_targets

_STUDENT = {"width": 32, "heads": 4, "feedforward": 96, "encoder_layers": 1, "decoder_attention": False}
_SOFTENING = 2.0  # so that the unlikely reagents, which a shelf brings up, are matched too
_BATCH_ROWS = 128
_ROWS_PER_STEP = 12  # so each target is seen about ten times
_SHARES = (0.45, 0.45, 0.1)  # of the targets: real, exchanged and made up
_WITHOUT_NEIGHBOURS = 0.6  # of the rows, since an exported model has none
_LEARNING_RATE = 6e-3
_SETS = 8  # of each target, among which one is drawn at each step


def distilled(teacher: Bundle, targets: Sequence[Formula], weights: NDArray[np.float32], device: str = "cpu") -> Bundle:
    """A bundle that differs from `teacher` in its network alone. `weights` says how often to ask about each target."""
    config, random = teacher.config.updated(_STUDENT), np.random.default_rng(teacher.config.seed)
    steps, asked = config.distilling_steps, SetSearch.of(teacher, torch.device(device))
    rows, order, _ = asked.read(_questions(teacher, targets, weights, steps * _ROWS_PER_STEP, random), None)
    shares, paths = _answers(asked, rows, order)
    answered = np.array(order)[shares[order, 0].isfinite().cpu().numpy()]

    torch.manual_seed(config.seed)
    # It stays in `eval` mode: the teacher is all the regularisation that it needs.
    student = ElementNetwork(config, sizes_of(rows, asked.tables)).to(device).eval()
    student.trust.weight.data[:3], student.trust.bias.data[:3] = 0, 0  # votes stay unused if there is no library
    optimiser = torch.optim.AdamW(student.parameters(), weight_decay=0.05, betas=(0.9, 0.98), fused=True)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min((step + 1) / (0.05 * steps), 1 - step / steps)
        # Rows from one eighth of the order are of like size, for little padding, and yet mixed.
        places = (random.random() + random.random(_BATCH_ROWS) / 8) % 1 * len(answered)
        index = torch.as_tensor(answered[places.astype(int)], device=device)
        labels = paths[index, shares[index].multinomial(1)[:, 0]]
        batch = batch_of(rows, index) | {"labels": labels[:, : int((labels > 0).sum(1).max())]}
        batch["closeness"] = batch["closeness"] * (torch.rand(len(index), 1, device=device) > _WITHOUT_NEIGHBOURS)
        with torch.no_grad():
            wanted, _, counted = asked.network(batch, asked.tables)
        optimiser.zero_grad()
        torch.autograd.backward(_divergence(wanted, student(batch, asked.tables)[0], counted))
        torch.nn.utils.clip_grad_norm_(student.parameters(), 1.0, foreach=True)
        optimiser.step()
    return replace(teacher, config=config, weights={name: v.cpu().numpy() for name, v in student.state_dict().items()})


def _questions(
    teacher: Bundle, targets: Sequence[Formula], weights: NDArray[np.float32], count: int, random: np.random.Generator
) -> list[Formula]:
    real, exchanged, made_up = (int(share * count) + 1 for share in _SHARES)
    chances = weights.astype(float) / weights.sum(dtype=float)
    drawn = [targets[row].anhydrous() for row in random.choice(len(targets), real + exchanged, p=chances)]
    used = [element for target in drawn for element in target.amounts if element not in GAS_FORMING]
    pool = used + sorted(set(used)) * (len(used) // 300)  # the rare elements come up too
    changed = [_exchanged(target, pool, random) for target in drawn[real:]]
    return [*drawn[:real], *changed, *made_up_targets(teacher.familiarity, made_up, random)]


def _exchanged(target: Formula, pool: Sequence[str], random: np.random.Generator) -> Formula:
    own = [element for element in target.amounts if element not in GAS_FORMING]
    if not own or (new := pool[int(random.integers(len(pool)))]) in target.amounts:
        return target
    old = own[random.integers(len(own))]
    return Formula.of({new if element == old else element: amount for element, amount in target.amounts.items()})


def _answers(asked: SetSearch, rows: Tensors, order: list[int]) -> tuple[Tensor, Tensor]:
    """The teacher's likeliest sets, [rows, sets, steps], and how often to draw each: NaN for a row that has none."""
    steps = max(MAX_REAGENTS, rows["elements"].shape[1])
    shares = torch.zeros(len(order), _SETS, device=asked.device)
    paths = torch.zeros(len(order), _SETS, steps, dtype=torch.long, device=asked.device)
    for index in torch.split(torch.tensor(order, device=asked.device), _BATCH_ROWS):
        found = search(asked.network, *asked.encode(batch_of(rows, index)), beams=_SETS, keep=_SETS)
        shares[index] = (found.scores / _SOFTENING).softmax(1)
        paths[index, :, : found.paths.shape[2]] = found.paths
    return shares, paths


def _divergence(wanted: Tensor, logits: Tensor, counted: Tensor) -> Tensor:
    """Of the student's probabilities from the teacher's, as they are and softened, for a whole set."""
    softenings = torch.tensor([1.0, _SOFTENING], device=logits.device)
    theirs, ours = ((each / softenings[:, None, None, None]).log_softmax(3) for each in (wanted, logits))
    return ((theirs.exp() * (theirs - ours)).sum(3) * counted).sum(2).mean(1) @ softenings
