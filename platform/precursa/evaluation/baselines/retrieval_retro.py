"""Retrieval-Retro (Noh et al. 2024) in the variant that the paper compares with: the MPC retriever alone.

Element embeddings are learnt rather than pretrained, and both networks train with binary cross-entropy.
"""

import copy
import math
from collections.abc import Callable, Sequence
from itertools import combinations, pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from precursa.chemistry.elements import SYMBOLS
from precursa.chemistry.formula import Formula
from precursa.corpus.cases import families
from precursa.corpus.recipe import Recipe
from precursa.corpus.vocabulary import build_vocabulary
from precursa.features.magpie import fractions
from precursa.planning.results import Route

REFERENCES = 10  # training targets retrieved for each target
TEMPLATES = 10  # likeliest precursors that sets are drawn from
THRESHOLD = 0.5  # a set has as many members as there are precursors above this probability
RETRIEVER_WIDTH = 32
WIDTH = 128
BATCH_SIZE = 128
PATIENCE = 10  # epochs without a better validation loss


class RetrievalRetro:
    """Trains on construction. Each network keeps the weights of its best epoch on the validation rows."""

    def __init__(
        self,
        train: Sequence[Recipe],
        validation: Sequence[Recipe],
        *,
        vocabulary_size: int | None,
        epochs: int = 100,
        seed: int = 0,
        device: str = "cpu",
    ) -> None:
        torch.manual_seed(seed)
        self._device = device
        self._vocabulary = list(build_vocabulary(train, vocabulary_size))
        recipes = [*train, *validation]
        amounts = self._amounts([recipe.target for recipe in recipes])
        labels = self._labels(recipes)
        self._known = amounts[: len(train)]
        parts = torch.split(torch.arange(len(recipes), device=device), [len(train), len(validation)])

        self._retriever = _Retriever(len(self._vocabulary)).to(device)
        _train(self._retriever, lambda rows: self._retriever(amounts[rows], labels[rows]), *parts, epochs=epochs)

        # A training row must not lean on its own target or paper, which a new target will not have.
        references = self._retrieve(amounts, torch.tensor(families(recipes), device=device))
        self._classifier = _Classifier(len(self._vocabulary)).to(device)

        def loss(rows: Tensor) -> Tensor:
            logits = self._classifier(amounts[rows], self._known[references[rows]])
            return functional.binary_cross_entropy_with_logits(logits, labels[rows]) * labels.shape[1]

        _train(self._classifier, loss, *parts, epochs=epochs)

    @torch.no_grad()
    def rank(self, targets: Sequence[Formula], *, top: int = 5) -> list[list[Route]]:
        rankings = []
        for amounts in torch.split(self._amounts(targets), BATCH_SIZE):
            for chances in self._classifier(amounts, self._known[self._retrieve(amounts)]).sigmoid().tolist():
                sets = decode(chances, top)
                rankings.append([Route(tuple(self._vocabulary[i] for i in found), p) for found, p in sets])
        return rankings

    @torch.no_grad()
    def _retrieve(self, amounts: Tensor, groups: Tensor | None = None) -> Tensor:
        """The nearest training rows by cosine, [n, REFERENCES]; none that shares one of `groups` [kinds, n]."""
        keys = functional.normalize(self._retriever.encoder(self._known))
        found = []
        for rows in torch.split(torch.arange(len(amounts), device=self._device), BATCH_SIZE):
            similarity = functional.normalize(self._retriever.encoder(amounts[rows])) @ keys.T
            if groups is not None:
                similarity[(groups[:, rows, None] == groups[:, None, : len(keys)]).any(0)] = -math.inf
            found.append(similarity.topk(min(REFERENCES, len(keys))).indices)
        return torch.cat(found)

    def _amounts(self, targets: Sequence[Formula]) -> Tensor:
        return torch.tensor(fractions(targets), dtype=torch.float32, device=self._device)

    def _labels(self, recipes: Sequence[Recipe]) -> Tensor:
        column = {reagent: index for index, reagent in enumerate(self._vocabulary)}
        labels = torch.zeros(len(recipes), len(column))
        for row, recipe in enumerate(recipes):
            labels[row, [column[reagent] for reagent in recipe.precursors if reagent in column]] = 1
        return labels.to(self._device)


def decode(chances: Sequence[float], top: int) -> list[tuple[tuple[int, ...], float]]:
    """The released rule: sets of the likeliest precursors, sized by the threshold and ranked by their product."""
    likeliest = sorted(range(len(chances)), key=lambda index: -chances[index])[:TEMPLATES]
    size = sum(chances[index] > THRESHOLD for index in likeliest)
    sets = [(found, math.prod(chances[index] for index in found)) for found in combinations(likeliest, size) if found]
    return sorted(sets, key=lambda entry: -entry[1])[:top]


class _Retriever(nn.Module):
    """Masked precursor completion: targets that complete a recipe alike get a like encoding."""

    def __init__(self, precursors: int) -> None:
        super().__init__()
        self.encoder = _perceptron(len(SYMBOLS), WIDTH, WIDTH, RETRIEVER_WIDTH)
        self.decoder = _perceptron(RETRIEVER_WIDTH, WIDTH, len(SYMBOLS))
        self.precursors = nn.Parameter(torch.randn(precursors, RETRIEVER_WIDTH) / math.sqrt(RETRIEVER_WIDTH))
        self.query = nn.Linear(RETRIEVER_WIDTH, RETRIEVER_WIDTH)
        self.completion = _perceptron(2 * RETRIEVER_WIDTH, WIDTH, RETRIEVER_WIDTH)

    def forward(self, amounts: Tensor, labels: Tensor) -> Tensor:
        """The loss of completing a recipe from a random half of it (from nothing, when validating)."""
        encoding = self.encoder(amounts)
        shown = (labels * torch.rand_like(labels) > 0.5) & self.training
        attention = (self.query(encoding) @ self.precursors.T).masked_fill(~shown, -1e4).softmax(-1) * shown
        logits = self.completion(torch.cat([encoding, attention @ self.precursors], -1)) @ self.precursors.T
        completion = functional.binary_cross_entropy_with_logits(logits, labels) * labels.shape[1]
        return completion + functional.cross_entropy(self.decoder(encoding), amounts)


class _Classifier(nn.Module):
    """Gives each precursor a logit, from the target and from attention over the retrieved targets."""

    def __init__(self, precursors: int) -> None:
        super().__init__()
        self.elements = nn.Embedding(len(SYMBOLS), WIDTH)
        self.messages = nn.ModuleList(_perceptron(2 * WIDTH, WIDTH, WIDTH) for _ in range(2))
        self.fusion = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.PReLU())
        self.among = nn.TransformerEncoderLayer(WIDTH, 1, WIDTH, batch_first=True)
        self.across = nn.MultiheadAttention(WIDTH, 1, dropout=0.1, batch_first=True)
        self.head = _perceptron(2 * WIDTH, 2 * WIDTH, precursors)

    def forward(self, amounts: Tensor, references: Tensor) -> Tensor:
        encoded = self._encode(torch.cat([amounts[:, None], references], 1).flatten(0, 1)).view(len(amounts), -1, WIDTH)
        target, others = encoded[:, :1], encoded[:, 1:]
        others = self.among(self.fusion(torch.cat([others, target.expand_as(others)], -1)))
        context, _ = self.across(target, others, others, need_weights=False)
        logits: Tensor = self.head(torch.cat([target, context], -1)[:, 0])
        return logits

    def _encode(self, amounts: Tensor) -> Tensor:
        """Message passing on the complete graph of each composition's elements, pooled by their fractions."""
        graph, element = amounts.nonzero(as_tuple=True)
        nodes = self.elements(element)
        empty = nodes.new_zeros(len(amounts), WIDTH)
        for layer in self.messages:
            nodes = nodes + layer(torch.cat([nodes, empty.index_add(0, graph, nodes)[graph]], -1))
        pooled: Tensor = empty.index_add(0, graph, nodes * amounts[graph, element, None])
        return pooled


def _perceptron(*widths: int) -> nn.Sequential:
    layers = [layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), nn.PReLU())]
    return nn.Sequential(*layers[:-1])


def _train(
    network: nn.Module, loss: Callable[[Tensor], Tensor], train: Tensor, validation: Tensor, *, epochs: int
) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), lr=1e-3)
    best_loss, best_epoch, best_weights = math.inf, 0, network.state_dict()
    for epoch in range(epochs):
        network.train()
        for rows in torch.split(train[torch.randperm(len(train))], BATCH_SIZE):
            optimiser.zero_grad()
            torch.autograd.backward(loss(rows))
            optimiser.step()
        network.eval()
        if len(validation):
            with torch.no_grad():
                total = sum(float(loss(rows)) * len(rows) for rows in torch.split(validation, BATCH_SIZE))
            if total < best_loss:
                best_loss, best_epoch, best_weights = total, epoch, copy.deepcopy(network.state_dict())
            elif epoch - best_epoch >= PATIENCE:
                break
    network.load_state_dict(best_weights)
