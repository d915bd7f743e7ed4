"""Training the paper's models with the paper's loss."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from tqdm import tqdm

from kinecoach.exercises.poses.features import MARK, features_of
from kinecoach.exercises.poses.pose import Pose
from kinecoach_train.keypose.batches import Frames, Rows
from kinecoach_train.keypose.corpus import Corpus
from kinecoach_train.keypose.paper import (
    PaperModel,
    PrototypeNet,
    RelevanceLearning,
    contrastive_loss,
    roughness,
)

_POSITIVES, _ANY = 96, 288  # frames in a batch
_MOST_AT_ONCE = 40_000  # frames in L-BFGS's one batch


class PaperLoss:
    """Estimates the paper's sums from a batch. Without `teacher`, each batch draws new teachers.

    `positive_weight` moves the balance of recall and precision at the threshold of 1.
    """

    def __init__(
        self,
        model: PaperModel,
        corpus: Corpus,
        teacher: list[Pose] | None,
        positive_weight: float,
        smoothness: float,
    ) -> None:
        device = next(model.parameters()).device
        self._model, self._positive_weight, self._smoothness = model, positive_weight, smoothness
        self._frames = Frames(corpus, device)
        angles = np.concatenate([take.features(model.features) for take in corpus.takes])
        self._angles = torch.from_numpy(angles).to(device)
        self._teacher = None
        if teacher:
            skeletons = np.array(
                [p.demonstration[MARK + 1 - model.history : MARK + 1] for p in teacher]
            )
            self._teacher = torch.tensor(features_of(model.features, skeletons)).to(self._angles)

    def __call__(self, random: Generator) -> Tensor:
        model, frames = self._model, self._frames
        teacher = self._teacher
        poses = model.represent(
            self._windows(frames.draw_attempts(random, 1)) if teacher is None else teacher
        )
        positives, anywhere = self._draw(random, _POSITIVES, _ANY)
        loss, embeddings = self._contrast(poses, model.weights(poses), positives, anywhere)
        if isinstance(model, PrototypeNet) and self._smoothness:
            some = _ANY // 4
            before = model.represent(self._windows(anywhere[:some], back=1))
            rough = roughness(embeddings[:some, : model.latent], before[:, : model.latent])
            loss = loss + self._smoothness * rough / some
        return loss

    def fit_relevance(self, model: RelevanceLearning, iterations: int, seed: int) -> None:
        """Fit the relevance weights by L-BFGS on one fixed batch, as the paper does."""
        typical = [self._angles[rows].median(dim=0).values for rows in self._frames.attempts]
        model.typical.copy_(torch.stack(typical) if self._teacher is None else self._teacher[:, -1])
        batch = self._draw(np.random.default_rng(seed), _MOST_AT_ONCE // 4, _MOST_AT_ONCE)
        optimiser = torch.optim.LBFGS(
            [model.roots], max_iter=iterations, line_search_fn="strong_wolfe"
        )
        with tqdm(desc="training", total=iterations * 5 // 4, disable=None) as bar:

            def closure() -> Tensor:
                optimiser.zero_grad()
                loss = self._contrast(model.typical, model.trained_weights(), *batch)[0]
                torch.autograd.backward(loss)
                bar.update()
                return loss

            step: Callable[[Callable[[], Tensor]], object] = optimiser.step
            step(closure)

    def _draw(self, random: Generator, positives: int, anywhere: int) -> tuple[Rows, Rows]:
        frames = self._frames
        return random.choice(frames.positives, positives), random.integers(
            len(frames), size=anywhere
        )

    def _windows(self, rows: Rows, back: int = 0) -> Tensor:
        return self._angles[self._frames.around(rows, np.arange(1 - self._model.history, 1) - back)]

    def _contrast(
        self, poses: Tensor, weights: Tensor, positives: Rows, anywhere: Rows
    ) -> tuple[Tensor, Tensor]:
        """The loss per frame of the corpus, and the embeddings of `anywhere`."""
        frames, count = self._frames, len(anywhere)
        rows = np.concatenate([anywhere, positives])
        embeddings = self._model.represent(self._windows(rows))
        squared = self._model.squared_distances(embeddings, poses, weights)
        # Label 0 is estimated from the frames drawn anywhere, label 1 from those drawn for it.
        labels = frames.labels[rows]
        labels[:count][labels[:count] == 1] = -1
        labels[count:][labels[count:] == 0] = -1
        rarity = len(frames.positives) / len(frames) * count / len(positives)
        loss = contrastive_loss(squared, labels, self._positive_weight * rarity) / count
        return loss, embeddings[:count]
