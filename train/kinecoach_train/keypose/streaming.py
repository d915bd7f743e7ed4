"""What every key-pose model offers, so that one exporter and one runtime serve them all."""

from abc import ABC, abstractmethod
from typing import ClassVar

import torch
from torch import Tensor, nn


def distances_of(log_odds: Tensor) -> Tensor:
    """Turn log-odds into what a device gets: 0 to 2, and below 1 where a frame shows the pose."""
    return 2 * torch.sigmoid(-log_odds)


class StreamingModel(nn.Module, ABC):
    """A model that sees one frame at a time, and is taught a pose by a demonstration.

    Shapes: F features, H rows of state, D embedding, K poses, T frames.
    """

    features: ClassVar[str]  # a key of kinecoach.exercises.poses.features.FEATURES
    width: ClassVar[int]  # F
    history: ClassVar[int]  # H; the state starts as H copies of the first frame

    def __init__(self, **shape: int) -> None:
        super().__init__()
        self.shape = shape  # the arguments that build this model again

    @abstractmethod
    def advance(self, frame: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """One frame (1, F) and the state (H, F) give its embedding (1, D) and the next state."""

    @abstractmethod
    def embed(self, frames: Tensor) -> Tensor:
        """Embed a whole recording (T, F) at once, giving (T, D) as `advance` would."""

    @abstractmethod
    def teach(self, demonstrations: Tensor) -> tuple[Tensor, ...]:
        """Make prototypes, each (K, ...), from embeddings (K, len(DEMONSTRATION_TIMES), D)."""

    @abstractmethod
    def log_odds(self, embeddings: Tensor, *prototypes: Tensor) -> Tensor:
        """Return log-odds (T, K) for embeddings (T, D). Above 0, the frame shows the pose."""

    def distances(self, embeddings: Tensor, *prototypes: Tensor) -> Tensor:
        """Return the distances (T, K) that a device would get for embeddings (T, D)."""
        return distances_of(self.log_odds(embeddings, *prototypes))

    def prototypes(self, demonstrations: Tensor) -> tuple[Tensor, ...]:
        """Make prototypes as `teach` does, from the features (K, len(DEMONSTRATION_TIMES), F)."""
        return self.teach(torch.stack([self.embed(frames) for frames in demonstrations]))
