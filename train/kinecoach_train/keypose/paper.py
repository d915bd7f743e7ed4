"""The four key-pose models of Paaßen et al. (CEUR Workshop Proceedings 3247).

A frame x and a teacher's pose y are 26 joints × (azimuth, elevation). A pose is recognised when
d(x, y) < 1. The convolution here ends at the current frame, so that it adds no delay.
"""

from abc import abstractmethod

import torch
from torch import Tensor, nn

from kinecoach.exercises.poses.features import MARK
from kinecoach.motion.skeleton import PAPER_JOINTS
from kinecoach_train.keypose.streaming import StreamingModel

JOINTS = len(PAPER_JOINTS)
KERNEL, FILTERS = 31, 32
_SHARPNESS = 12.0  # log-odds per unit of d²; any positive value keeps the threshold at d = 1


class PaperModel(StreamingModel):
    """The distance d² = Σ weight · (e(x) − e(y))². Models differ in embedding e and weights."""

    features = "paper"
    width = 2 * JOINTS
    history = 1

    def represent(self, windows: Tensor) -> Tensor:
        """Embed the last frame of each of the windows (N, history, 52), giving (N, D)."""
        return windows[:, -1]

    @abstractmethod
    def weights(self, poses: Tensor) -> Tensor:
        """Return the weights (K, D) for the teacher's poses (K, D)."""

    def advance(self, frame: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        state = torch.cat([state, frame])[1:]
        return self.represent(state[None]), state

    def embed(self, frames: Tensor) -> Tensor:
        padded = torch.cat([frames[:1].expand(self.history - 1, -1), frames])
        windows = padded.unfold(0, self.history, 1).transpose(1, 2)
        return torch.cat([self.represent(part) for part in torch.split(windows, 4096)])

    def teach(self, demonstrations: Tensor) -> tuple[Tensor, ...]:
        poses = demonstrations[:, MARK]
        return poses, self.weights(poses)

    def squared_distances(self, embeddings: Tensor, poses: Tensor, weights: Tensor) -> Tensor:
        """Return d² (T, K) between embeddings (T, D) and poses (K, D), with these weights."""
        return (weights * (embeddings[:, None] - poses).square()).sum(dim=2)

    def log_odds(self, embeddings: Tensor, *prototypes: Tensor) -> Tensor:
        return _SHARPNESS * (1 - self.squared_distances(embeddings, *prototypes))


def _attention(outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(2 * JOINTS, 64), nn.ReLU(), nn.Linear(64, outputs), nn.Sigmoid())


def _for_both_angles(weights: Tensor) -> Tensor:
    return torch.stack([weights, weights], dim=2).flatten(1)


class RelevanceLearning(PaperModel):
    """Learns a weight for each trained pose and joint. A demonstration gets the nearest pose's."""

    typical: Tensor

    def __init__(self, poses: int) -> None:
        super().__init__(poses=poses)
        self.roots = nn.Parameter(torch.full((poses, JOINTS), 0.3))  # squared, to stay positive
        self.register_buffer("typical", torch.zeros(poses, self.width))

    def trained_weights(self) -> Tensor:
        """Return the trained poses' weights (poses, 52), the same for both angles of a joint."""
        return _for_both_angles(self.roots.square())

    def weights(self, poses: Tensor) -> Tensor:
        known = self.trained_weights()
        return known[self.squared_distances(poses, self.typical, known.mean(dim=0)).argmin(dim=1)]


class AttentionNet(PaperModel):
    """Weighs the joints by a small network that reads the teacher's pose."""

    def __init__(self) -> None:
        super().__init__()
        self.attention = _attention(JOINTS)

    def weights(self, poses: Tensor) -> Tensor:
        return _for_both_angles(self.attention(poses))


class PrototypeNet(PaperModel):
    """Embeds the last KERNEL frames by a convolution, and weighs all dimensions alike."""

    history = KERNEL

    def __init__(self, latent: int = 32) -> None:
        super().__init__(latent=latent)
        self.latent = latent
        self.convolution = nn.Linear(2 * KERNEL, FILTERS)  # of one joint's two angles over time
        self.over_filters = nn.Linear(FILTERS, 1)
        self.over_joints = nn.Linear(JOINTS, latent)

    def represent(self, windows: Tensor) -> Tensor:
        by_joint = windows.transpose(1, 2).reshape(-1, JOINTS, 2 * KERNEL)
        filtered = torch.sigmoid(self.convolution(by_joint))
        embeddings: Tensor = self.over_joints(torch.sigmoid(self.over_filters(filtered))[..., 0])
        return embeddings

    def weights(self, poses: Tensor) -> Tensor:
        return torch.ones_like(poses)


class PrototypeAttentionNet(PrototypeNet):
    """Weighs the prototype network's embedding by attention.

    The attention reads the teacher's angles, so they ride along in the embedding, unweighted.
    """

    def __init__(self, latent: int = 32) -> None:
        super().__init__(latent)
        self.attention = _attention(latent)

    def represent(self, windows: Tensor) -> Tensor:
        return torch.cat([super().represent(windows), windows[:, -1]], dim=1)

    def weights(self, poses: Tensor) -> Tensor:
        angles = poses[:, self.latent :]
        return torch.cat([self.attention(angles), torch.zeros_like(angles)], dim=1)


def contrastive_loss(squared: Tensor, labels: Tensor, positive_weight: float = 1.0) -> Tensor:
    """Sum d² over label 1, and max(0, 1 − d²) over label 0. Label −1 is ignored."""
    pull, push = squared * (labels == 1), torch.relu(1 - squared) * (labels == 0)
    return positive_weight * pull.sum() + push.sum()


def roughness(now: Tensor, before: Tensor) -> Tensor:
    """Return Σ ‖f(x_t) − f(x_{t−1})‖² for the embeddings of consecutive frames."""
    return (now - before).square().sum()
