"""Baselines for the key-pose benchmarks."""

import torch

from kinecoach.exercises.poses.features import MARK
from kinecoach_train.keypose.paper import FILTERS, KERNEL, PrototypeAttentionNet
from kinecoach_train.keypose.streaming import StreamingModel


class Convolving(PrototypeAttentionNet):
    """The same net with the convolution layer that the paper names, which is slower."""

    def __init__(self):
        super().__init__()
        layer = torch.nn.Conv1d(2, FILTERS, KERNEL)
        self.convolution = _PerJoint(layer)


class _PerJoint(torch.nn.Sequential):
    def forward(self, by_joint):
        return self[0](by_joint.reshape(-1, 2, KERNEL)).reshape(len(by_joint), -1, FILTERS)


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
