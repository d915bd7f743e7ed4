"""Our key-pose model, which learns a pose from one demonstration.

A frame's embedding is plain geometry (limb directions, where hands and feet are, and how these have
changed) beside features that a small network adds. Teaching does the heavy work once: from the
demonstration it places a few ellipsoids in that space, narrow along what matters for this pose and
wide along what does not. The per-frame cost of a pose is then one row of a matrix product each.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from kinecoach.exercises.poses.features import (
    DEMONSTRATION_TIMES,
    MARK,
    RATE,
    STANDING_LIMBS,
    limb_features,
)
from kinecoach.motion.directions import LIMBS
from kinecoach_train.keypose.memory import ROWS, memory_step, remembered
from kinecoach_train.keypose.streaming import StreamingModel

# The moments of a demonstration that teaching looks at, in seconds from the mark.
_GLANCE_TIMES = (-1.9, -1.3, -0.9, -0.6, -0.35, -0.15, 0.0, 0.15, 0.35, 0.6, 1.0, 1.5)
GLANCES = [MARK + round(seconds * RATE) for seconds in _GLANCE_TIMES]
# The memory is linear, so at those moments it is a matrix (glances, ROWS, frames) over the frames.
GLANCE_RECALL = remembered(np.eye(len(DEMONSTRATION_TIMES)))[GLANCES]
_AT_MARK = _GLANCE_TIMES.index(0.0)
_ELLIPSOIDS = 3
_WIDTH = 4 * len(LIMBS)


def _geometry() -> Tensor:
    """The fixed map (ROWS × F, G) from the memory to plain geometry."""
    memory = torch.eye(ROWS * _WIDTH).reshape(-1, ROWS, len(LIMBS), 4)[..., :3]
    reach = (memory[:, :, 2::2] + memory[:, :, 3::2]) / 2  # shoulder to wrist, hip to ankle
    now = torch.cat([memory[:, 1], reach[:, 1]], dim=1)
    ends = torch.cat([memory[:, :, :1], reach], dim=2)
    changes = [ends[:, recent] - ends[:, earlier] for recent, earlier in ((0, 2), (1, 4), (1, 6))]
    return torch.cat([now, *changes, ends[:, 1] - ends[:, 7]], dim=1).flatten(1)


class OneShotNet(StreamingModel):
    """Embeds a fading memory of limb directions, and teaches a pose as ellipsoids among these."""

    features = "limbs"
    width = _WIDTH
    history = ROWS

    step_matrix: Tensor
    geometry: Tensor
    standing: Tensor

    def __init__(self, hidden: int = 160, learned: int = 48, context: int = 256) -> None:
        super().__init__(hidden=hidden, learned=learned, context=context)
        standing = torch.tensor(limb_features(STANDING_LIMBS)).float().repeat(ROWS)
        self.register_buffer("standing", standing, persistent=False)
        self.register_buffer("step_matrix", torch.tensor(memory_step()).float(), persistent=False)
        self.register_buffer("geometry", _geometry(), persistent=False)
        size = self.geometry.shape[1] + learned
        self.encoder = nn.Sequential(
            nn.Linear(ROWS * _WIDTH, hidden),
            nn.ReLU(),
            nn.Linear(hidden, hidden),
            nn.ReLU(),
            nn.Linear(hidden, learned),
        )
        self.glance = nn.Sequential(nn.Linear(size, 32), nn.GELU(), nn.Flatten(1))
        self.context = nn.Sequential(
            nn.Linear(32 * len(GLANCES) + 3 * size, context),
            nn.GELU(),
            nn.Linear(context, context),
            nn.GELU(),
        )
        self.shapes = nn.Linear(context, _ELLIPSOIDS * (2 * size + len(GLANCES) + 1))
        nn.init.normal_(self.shapes.weight, std=0.01)

    def encode(self, memory: Tensor) -> Tensor:
        """Turn flattened memories (..., ROWS × F) into embeddings (..., D)."""
        centred = memory - self.standing
        return torch.cat([centred @ self.geometry, self.encoder(centred)], dim=-1)

    def advance(self, frame: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        state = self.step_matrix @ torch.cat([state, frame])
        return self.encode(state.reshape(1, -1)), state

    def embed(self, frames: Tensor) -> Tensor:
        memory = remembered(frames.double().cpu().numpy())
        return self.encode(torch.from_numpy(memory).to(frames).flatten(1))

    def teach(self, demonstrations: Tensor) -> tuple[Tensor, ...]:
        return self.teach_glances(demonstrations[:, GLANCES])

    def teach_glances(self, glances: Tensor) -> tuple[Tensor, ...]:
        """Place each pose's ellipsoids, from its embeddings (K, len(GLANCES), D).

        Their log-odds are returned as weights on [e, e²] (K, 3, 2D) and a constant (K, 3).
        """
        count, size = glances.shape[0], glances.shape[2]
        pose, mean = glances[:, _AT_MARK], glances.mean(dim=1)
        spread = ((glances - mean[:, None]).square().mean(dim=1) + 1e-4).sqrt()
        summary = torch.cat([self.glance(glances), pose, (pose - mean).abs(), spread], dim=1)
        shapes = self.shapes(self.context(summary)).reshape(count, _ELLIPSOIDS, -1)
        shift, narrowness, blend, height = shapes.split([size, size, len(GLANCES), 1], dim=2)
        # Blending moments lets the model mend a mark that is early or late, or expect less range.
        centre = pose[:, None] + 0.3 * blend @ (glances - mean[:, None]) + 0.3 * shift
        weight = softplus(2 * narrowness - 0.5)
        constant = 4 + 3 * height[..., 0] - (weight * centre.square()).sum(dim=2)
        return torch.cat([2 * weight * centre, -weight], dim=2), constant

    def log_odds(self, embeddings: Tensor, *prototypes: Tensor) -> Tensor:
        """Return the log-odds (T, K) that each frame is the fullest moment of each pose."""
        weights, constant = prototypes
        powers = torch.cat([embeddings, embeddings * embeddings], dim=1)
        each = nn.functional.linear(powers, weights.flatten(0, 1), constant.flatten())
        return each.reshape(embeddings.shape[0], -1, _ELLIPSOIDS).amax(dim=2)
