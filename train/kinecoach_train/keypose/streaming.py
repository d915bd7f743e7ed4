"""What every key-pose model offers, so that one exporter and one runtime serve them all."""

from abc import ABC, abstractmethod
from typing import ClassVar

import torch
from torch import Tensor, nn

from kinecoach.keypose.features import DEMONSTRATION_TIMES


class StreamingModel(nn.Module, ABC):
    """Shapes: F features, H rows of state, D embedding, K poses, T frames."""

    features: ClassVar[str]  # a key of kinecoach.keypose.features.FEATURES
    width: ClassVar[int]  # F
    history: ClassVar[int]  # H; the state starts as H copies of the first frame

    @abstractmethod
    def advance(self, frame: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """One frame (1, F) and the state (H, F) give its embedding (1, D) and the next state."""

    @abstractmethod
    def embed(self, frames: Tensor) -> Tensor:
        """The embeddings (T, D) of a whole recording (T, F) at once, as `advance` gives them."""

    @abstractmethod
    def teach(self, demonstrations: Tensor) -> tuple[Tensor, ...]:
        """Prototypes, each (K, ...), from embeddings (K, len(DEMONSTRATION_TIMES), D)."""

    @abstractmethod
    def distances(self, embeddings: Tensor, *prototypes: Tensor) -> Tensor:
        """(T, K) from embeddings (T, D). Below 1 means that the frame shows the pose."""

    def prototypes(self, demonstrations: Tensor) -> tuple[Tensor, ...]:
        """`teach`, from the features (K, len(DEMONSTRATION_TIMES), F)."""
        assert demonstrations.shape[1] == len(DEMONSTRATION_TIMES)
        return self.teach(torch.stack([self.embed(frames) for frames in demonstrations]))
