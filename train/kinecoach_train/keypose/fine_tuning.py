"""The loss with which our model learns more from labelled recordings."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import softplus

from kinecoach.exercises.poses.features import MARK, RATE
from kinecoach.motion.directions import LIMBS
from kinecoach_train.keypose.batches import Frames
from kinecoach_train.keypose.corpus import Corpus
from kinecoach_train.keypose.memory import ROWS, remembered
from kinecoach_train.keypose.one_shot import GLANCE_RECALL, OneShotNet

_TEACHERS, _ATTEMPTS, _SPELLS = 32, 96, 288  # in a batch
_SPELL = np.arange(-9, 10, 3)  # frames; an attempt is noticed if any frame of its spell is
_BUILD = 0.08  # each draw gets its own offset of the limbs, as if from another person
_GAIN = 0.12  # and its own range of movement
_CAUTION = 0.5  # a false attempt's weight against a missed one; F1 peaks at about this


class LabelledLoss:
    """A loss in which any marked attempt can be the demonstration, so no teacher is special."""

    def __init__(self, model: OneShotNet, corpus: Corpus) -> None:
        self._model, device = model, model.standing.device
        self._frames = Frames(corpus, device)
        features = [take.features(model.features) for take in corpus.takes]
        memories = [remembered(own.astype(np.float64)).astype(np.float16) for own in features]
        self._memories = torch.from_numpy(np.concatenate(memories)).to(device)
        self._recall = torch.tensor(GLANCE_RECALL).float().to(device)
        self._poses = len(corpus.poses)
        seconds_per_attempt = len(self._frames) / RATE / np.mean([*map(len, self._frames.attempts)])
        self._spells_per_attempt = float(seconds_per_attempt * RATE / np.ptp(_SPELL))

    def __call__(self, random: Generator) -> Tensor:
        frames, model = self._frames, self._model
        teachers = frames.draw_attempts(random, repeats := -(-_TEACHERS // self._poses))
        shown = frames.around(teachers, np.arange(self._recall.shape[2]) - MARK)
        glances = torch.einsum("grt,ktf->kgrf", self._recall, self._memories[shown, 0].float())
        prototypes = model.teach_glances(model.encode(self._varied(random, glances)))

        attempts = frames.draw_attempts(random, -(-_ATTEMPTS // self._poses))
        spells = frames.around(
            np.append(attempts, random.integers(len(frames), size=_SPELLS)), _SPELL
        )
        embeddings = model.encode(self._varied(random, self._memories[spells].float()))
        odds = model.log_odds(embeddings.flatten(0, 1), *prototypes).reshape(*spells.shape, -1)
        labels = frames.labels[spells].repeat(1, 1, repeats)
        is_attempt = (labels == 1).any(dim=1)
        is_attempt[len(attempts) :] = False
        is_other = (labels == 0).all(dim=1)
        best = odds.amax(dim=1)
        missed = softplus(-best[is_attempt]).mean() + 0.2 * softplus(-odds[labels == 1]).mean()
        false = (softplus(best) * is_other).mean()
        return missed + _CAUTION * self._spells_per_attempt * false

    def _varied(self, random: Generator, memories: Tensor) -> Tensor:
        """Memories (N, moments, ROWS, 40), flattened, and changed alike within each of the N."""
        limbs = torch.unflatten(memories, -1, (len(LIMBS), 4))
        standing = self._model.standing.reshape(ROWS, len(LIMBS), 4)
        shape, directions_only = (len(memories), 1, 1, len(LIMBS), 4), np.array([1, 1, 1, 0])
        offsets, gains = (
            torch.tensor(random.normal(0, size, shape) * directions_only).to(memories)
            for size in (_BUILD, _GAIN)
        )
        return (limbs + offsets + gains * (limbs - standing)).flatten(-3)
