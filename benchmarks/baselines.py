"""The untrained baseline for one demonstration."""

import torch

from kinecoach.keypose.features import MARK
from kinecoach_train.keypose.streaming import StreamingModel


class LimbDirections(StreamingModel):
    """Plain distance between limb directions, now and half a second ago. For evaluation only."""

    features, width, history = "limbs", 40, 15

    def __init__(self, limit):
        super().__init__()
        self.limit = limit

    def advance(self, frame, state):
        return torch.cat([frame, 0.7 * state[:1]], dim=1), torch.cat([state[1:], frame])

    def embed(self, frames):
        earlier = torch.cat([frames[:1].expand(self.history, -1), frames])[: len(frames)]
        return torch.cat([frames, 0.7 * earlier], dim=1)

    def teach(self, demonstrations):
        return (demonstrations[:, MARK],)

    def log_odds(self, embeddings, poses):
        return 12 * (1 - torch.cdist(embeddings, poses).square() / self.limit**2)
