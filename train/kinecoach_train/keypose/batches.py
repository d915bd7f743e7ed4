"""Drawing frames and demonstrations from a corpus."""

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor

from kinecoach.errors import InputError
from kinecoach.exercises.poses.features import RATE
from kinecoach_train.keypose.corpus import Corpus
from kinecoach_train.keypose.labels import fullest_time

Rows = NDArray[np.intp]


class Frames:
    """All frames of a corpus in one run of rows."""

    def __init__(self, corpus: Corpus, device: torch.device) -> None:
        lengths = [len(take.labels) for take in corpus.takes]
        starts = np.cumsum([0, *lengths])
        self._first, self._last = (
            np.repeat(starts[:-1], lengths),
            np.repeat(starts[1:] - 1, lengths),
        )
        labels = np.concatenate([take.labels for take in corpus.takes])
        self.labels = torch.from_numpy(labels).to(device)
        self.positives: Rows = np.flatnonzero((labels == 1).any(axis=1))
        self._attempts: dict[str, list[int]] = {pose: [] for pose in corpus.poses}
        for take, start, length in zip(corpus.takes, starts, lengths, strict=False):
            for mark in take.marks:
                row = start + min(round(fullest_time(mark) * RATE), length - 1)
                self._attempts[mark.pose].append(row)
        for pose, rows in self._attempts.items():
            if not rows:
                raise InputError(f"none of the people trained on shows {pose}")

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def attempts(self) -> list[list[int]]:
        """The rows of each pose's marks."""
        return list(self._attempts.values())

    def draw_attempts(self, random: Generator, each: int) -> Rows:
        """Draw the rows (each × poses,) of random marks, running through the poses `each` times."""
        return np.array([random.choice(rows, each) for rows in self.attempts]).T.ravel()

    def around(self, rows: Rows, offsets: Rows) -> Tensor:
        """Return the rows (len(rows), len(offsets)) nearby, held at the ends of each recording."""
        nearby = np.clip(rows[:, None] + offsets, self._first[rows, None], self._last[rows, None])
        return torch.from_numpy(nearby).to(self.labels.device)
