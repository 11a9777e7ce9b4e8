"""Fits the conditions model. Each of its networks is kept from one fold of the papers, and its errors there set the
width of the ranges, so every recipe serves both to train and to calibrate.
"""

import zlib
from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch

from precursa.chemistry.elements import SYMBOLS
from precursa.corpus.recipe import ATMOSPHERES, OUTSIDE, TERNARY_OXIDES, TEXTBOOK, Recipe
from precursa.features.route import route_features
from precursa.model import conditions
from precursa.model.conditions import FEWEST_LABELS, QUANTILES, QUANTITIES, SPANS, TIME, ConditionsModel

# Outside these, a label is a drying step or a text-mining error.
_PLAUSIBLE = np.array([[200, 200, 200, 0.05], [2500, 2500, 2500, 1000]])
# One spread for all element amounts, which lead the features: which elements are present matters most.
_ELEMENT_SPREAD = 0.1
_MOST_BOOST = 4
_MEMBERS = 5
_WIDTH = 128
_BATCH = 256
_EPOCHS = 35
_STEP_LIMITS = (100, 3000)
_LEARNING_RATE = 4e-3
_WEIGHT_DECAY = 0.5
_DROPOUT = 0.1  # of the inputs and of the first hidden layer
_SINTERING, _HOTTEST = QUANTITIES.index("sintering_c"), QUANTITIES.index("temperature_c")
_TUNING_STEPS = 300
_TUNING_BATCH = 32
_TUNING_RATE = 1e-3
_TUNING_DROPOUT = 0.15  # of the inputs, or a few hundred rows are learnt by heart and their ranges close
_HOLD = 1.0  # how firmly fine-tuning keeps the base's outputs


def fit_conditions(recipes: Sequence[Recipe], seed: int = 0) -> ConditionsModel | None:
    """None if too few recipes state any condition."""
    labels, gases, stated = _labels(recipes, any(one.sintering_c for one in recipes))
    counts = stated.sum(0)
    stated &= counts >= FEWEST_LABELS
    rows = np.flatnonzero(stated.any(1))
    if not len(rows):
        return None
    kept, labels, gases, stated = [recipes[row] for row in rows.tolist()], labels[rows], gases[rows], stated[rows]

    features = route_features([one.target for one in kept], [one.precursors for one in kept])
    # The floor keeps a feature that hardly varies here from becoming a huge input later.
    feature_scale = np.stack([features.mean(0), features.std(0).clip(0.25)])
    feature_scale[1, : len(SYMBOLS)] = _ELEMENT_SPREAD
    features = np.column_stack([_ages(kept), conditions.standard(features, feature_scale)])
    columns = [values[has] if has.any() else np.zeros(1) for values, has in zip(labels.T, stated.T, strict=False)]
    label_scale = np.array([[np.median(values), max(values.std(), 1e-3)] for values in columns]).T
    label_limits = np.array([[values.min(), values.max()] for values in columns]).T
    labels = np.nan_to_num((labels - label_scale[0]) / label_scale[1]).astype(np.float32)

    papers = [(one.doi or " ".join(sorted(one.target.amounts))).lower() for one in kept]
    folds = np.array([zlib.crc32(f"{seed} {paper}".encode()) % _MEMBERS for paper in papers])
    weights = (stated * _weights(papers, [one.source for one in kept])[:, None]).astype(np.float32)
    layers = _train(features, labels, gases, weights, folds, seed)

    held_out = np.zeros((len(kept), len(QUANTITIES), len(QUANTILES)))
    for member in range(_MEMBERS):
        own = [layer[member] for layer in layers]
        held_out[folds == member] = conditions.quantiles_of(conditions.forward(features[folds == member], own))
    stretch = [_stretch(held_out[:, at], labels[:, at], weights[:, at]) for at in range(len(QUANTITIES))]
    layers[0] = layers[0][:, 1:]  # a prediction is for an age of zero
    return ConditionsModel(feature_scale, label_scale, label_limits, counts, np.array(stretch), *layers)


def tune_conditions(
    base: ConditionsModel | None,
    recipes: Sequence[Recipe],
    near: Sequence[Recipe],
    rehearsed: Sequence[Recipe],
    seed: int = 0,
) -> ConditionsModel | None:
    """`base`, taught the conditions of `recipes`, and held to its own outputs for `rehearsed` and where none is stated.

    `near` are variations on `recipes`. They count for a quantity if the group's usual value of it is a better guess
    than the base's, which shows that the group fires much the same way whatever it makes.
    """
    labels, gases, stated = _labels([*recipes, *near], bool(base and base.label_counts[_SINTERING]))
    counts = stated[: len(recipes)].sum(0)
    if base is None or not stated.any():
        return base or fit_conditions(recipes, seed)
    label_scale, limits = base.label_scale.copy(), base.label_limits.copy()
    for at in np.flatnonzero(counts[:-1]).tolist():
        values = labels[stated[:, at], at]
        if base.label_counts[at] < FEWEST_LABELS:  # the base has no scale for it
            label_scale[:, at], limits[:, at] = (np.median(values), max(values.std(), 1e-3)), values[0]
        limits[:, at] = min(limits[0, at], values.min()), max(limits[1, at], values.max())
    labels = np.nan_to_num((labels - label_scale[0]) / label_scale[1]).astype(np.float32)

    routes = [*recipes, *near, *rehearsed]
    features = route_features([one.target for one in routes], [one.precursors for one in routes])
    inputs = torch.from_numpy(conditions.standard(features, base.feature_scale).astype(np.float32))
    layers = [torch.tensor(layer, dtype=torch.float32) for layer in (base.first, base.second, base.last)]
    before = conditions.forward(inputs, layers)
    guessed = conditions.quantiles_of(before.mean(0).numpy())[..., 1]
    stated[len(recipes) :, -1] = False
    for at in np.flatnonzero(counts[:-1]).tolist():
        rows = np.flatnonzero(stated[: len(recipes), at])
        errors = (np.abs(labels[rows, at] - guess).mean() for guess in (np.median(labels[rows, at]), guessed[rows, at]))
        stated[len(recipes) :, at] &= len(rows) >= FEWEST_LABELS and next(errors) < next(errors)
    wanted, classes = torch.from_numpy(labels), torch.from_numpy(gases.clip(0))
    counted = torch.from_numpy(np.pad(stated, ((0, len(rehearsed)), (0, 0))))
    held = ~counted.repeat_interleave(torch.tensor([len(QUANTILES)] * len(QUANTITIES) + [len(ATMOSPHERES)]), dim=1)
    generator = torch.Generator().manual_seed(seed)
    draw = partial(torch.randint, size=(_TUNING_BATCH,), generator=generator)
    optimizer = torch.optim.Adam([layer.requires_grad_() for layer in layers], fused=True)
    for step in range(_TUNING_STEPS):
        optimizer.param_groups[0]["lr"] = _TUNING_RATE * min(1 - step / _TUNING_STEPS, 10 * (step + 1) / _TUNING_STEPS)
        own = torch.cat([draw(0, len(recipes)), draw(0, len(labels))])
        batch = torch.cat([own, draw(0, len(routes)), draw(len(routes) - max(1, len(rehearsed)), len(routes))])
        keep = (torch.rand(len(batch), inputs.shape[1], generator=generator) > _TUNING_DROPOUT) / (1 - _TUNING_DROPOUT)
        keep[len(own) :] = 1
        outputs = conditions.forward(inputs[batch] * keep, layers)
        learnt = (_losses(outputs[:, : len(own)], wanted[own], classes[own]) * counted[own]).sum(-1).mean()
        drift = ((outputs - before[:, batch]) ** 2 * held[batch]).sum(-1).mean()
        optimizer.zero_grad()
        torch.autograd.backward(learnt + _HOLD * drift)
        optimizer.step()
    tuned = (layer.detach().numpy() for layer in layers)
    return ConditionsModel(base.feature_scale, label_scale, limits, base.label_counts + counts, base.stretch, *tuned)


def _labels(recipes: Sequence[Recipe], has_steps: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """[rows, quantities] with time as its logarithm, each row's atmosphere, and which of all these are stated."""
    labels = np.array([[getattr(one, name) for name in QUANTITIES] for one in recipes], float)
    labels = labels.reshape(-1, len(QUANTITIES))
    # A recipe file names only the hottest firing, and a model that has steps shows its sintering in place of that.
    unnamed = np.isnan(labels[:, _SINTERING]) & np.array([has_steps and one.curated for one in recipes], bool)
    labels[unnamed, _SINTERING] = labels[unnamed, _HOTTEST]
    labels[(labels < _PLAUSIBLE[0]) | (labels > _PLAUSIBLE[1])] = np.nan
    labels[:, TIME] = np.log(labels[:, TIME])
    gases = np.array([ATMOSPHERES.index(name) if (name := _atmosphere(one)) else -1 for one in recipes], np.int64)
    return labels, gases, np.column_stack([~np.isnan(labels), gases >= 0])


def _atmosphere(recipe: Recipe) -> str | None:
    """The curators of the ternary oxides noted any gas but air. Without their blanks, every oxide would need one."""
    return recipe.atmosphere or ("air" if recipe.source == TERNARY_OXIDES and recipe.temperature_c else None)


def _losses(outputs: torch.Tensor, labels: torch.Tensor, gases: torch.Tensor) -> torch.Tensor:
    """[members, rows, quantities + 1]: the pinball loss of each quantity, then the surprise at the atmosphere."""
    levels = torch.tensor(QUANTILES)
    errors = labels[:, :, None] - outputs[..., :SPANS].reshape(*outputs.shape[:2], len(QUANTITIES), -1)
    pinball = torch.maximum(levels * errors, (levels - 1) * errors).sum(-1)
    surprise = -outputs[..., SPANS:].log_softmax(-1)[:, torch.arange(len(gases)), gases, None]
    return torch.cat([pinball, 0.3 * surprise], -1)


def _ages(recipes: Sequence[Recipe]) -> np.ndarray:
    """How far each recipe lies before the newest tenth, in units of five years. Practice drifts.

    The outside recipes are old because each is its compound's first report, and that is still how it is made.
    """
    years = [None if one.source in OUTSIDE else one.year for one in recipes]
    recent = np.quantile([year for year in years if year] or [0], 0.9)
    return np.array([(recent - (year or recent)) / 5 for year in years], np.float32).clip(0, 5)


def _weights(papers: Sequence[str], sources: Sequence[str]) -> np.ndarray:
    """A paper with twenty compositions chose its furnace once, and a small source must not drown in a large one."""
    rows = Counter(zip(sources, papers, strict=True))
    sizes = Counter(source for source, _ in rows)
    boost = {source: min((max(sizes.values()) / size) ** 0.5, _MOST_BOOST) for source, size in sizes.items()}
    boost[TEXTBOOK] = 1  # its series repeat one guess
    return np.array([boost[source] / rows[source, paper] for source, paper in zip(sources, papers, strict=True)])


def _train(
    features: np.ndarray, labels: np.ndarray, gases: np.ndarray, weights: np.ndarray, folds: np.ndarray, seed: int
) -> list[np.ndarray]:
    """The three layers of all members, each member fitted without the fold of its own number."""
    generator = torch.Generator().manual_seed(seed)
    shapes = [(features.shape[1], _WIDTH), (_WIDTH, _WIDTH), (_WIDTH, SPANS + len(ATMOSPHERES))]
    layers = [torch.randn(_MEMBERS, ins + 1, outs, generator=generator) * 0.5 / ins**0.5 for ins, outs in shapes]
    layers[-1][:, -1, :SPANS] = torch.tensor([-1.0, 0.0, 1.0]).repeat(len(QUANTITIES))
    for layer in layers:
        layer.requires_grad_()
    inputs, wanted, classes = torch.from_numpy(features), torch.from_numpy(labels), torch.from_numpy(gases.clip(0))
    # Rows are drawn by their weight, so what is left of it in the loss is whether each label is there.
    chances = torch.from_numpy(weights.max(1))
    counted = torch.from_numpy((weights > 0) & (folds != np.arange(_MEMBERS)[:, None])[..., None])
    batch = min(_BATCH, len(features))
    steps = int(np.clip(_EPOCHS * len(features) / batch, *_STEP_LIMITS))
    optimizer = torch.optim.AdamW(layers, _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True)
    draws = torch.multinomial(chances, steps * batch, replacement=True, generator=generator).view(steps, batch)
    for step, rows in enumerate(draws):
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min(1 - step / steps, 10 * (step + 1) / steps)
        keep = (torch.rand(batch, _WIDTH + inputs.shape[1], generator=generator) > _DROPOUT) / (1 - _DROPOUT)
        outputs = conditions.forward(inputs[rows] * keep[:, _WIDTH:], layers, keep[:, :_WIDTH])
        loss = (_losses(outputs, wanted[rows], classes[rows]) * counted[:, rows]).mean()
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()
    return [layer.detach().numpy() for layer in layers]


def _stretch(quantiles: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> list[float]:
    """How much to widen each side of the range for a tenth of the held-out papers to fall beyond it."""
    if not weights.any():
        return [1.0, 1.0, 1.0]
    low, median, high = quantiles.T
    misses = [(median - labels) / (median - low).clip(1e-3), (labels - median) / (high - median).clip(1e-3)]
    below, above = np.quantile(misses, QUANTILES[-1], axis=1, weights=weights, method="inverted_cdf").clip(0)
    return [below, 1.0, above]
