"""Checking that a device will compute what PyTorch did."""

import numpy as np
import torch

from kinecoach.exercises.poses.features import DEMONSTRATION_TIMES, features_of
from kinecoach.exercises.poses.model import PoseModel
from kinecoach.motion.recording import Recording
from kinecoach_export.streaming import to_onnx
from kinecoach_train.keypose.streaming import StreamingModel

TOLERANCE = 1e-4
_POSES = 7


class ParityError(Exception):
    """The exported model does not compute what the trained one does."""


def largest_difference(model: StreamingModel, exported: bytes, recording: Recording) -> float:
    """Return how far ONNX and PyTorch differ at most, in any frame's distance to any pose.

    The poses are taken from the recording itself.
    """
    frames = features_of(model.features, recording.joints)
    marks = np.linspace(recording.times[0], recording.times[-1], _POSES + 2)[1:-1, None]
    skeletons = np.array([recording.nearest(times) for times in marks + DEMONSTRATION_TIMES])
    demonstrations = features_of(model.features, skeletons)
    with torch.no_grad():
        prototypes = model.prototypes(torch.tensor(demonstrations).float())
        expected = model.distances(model.embed(torch.tensor(frames).float()), *prototypes).numpy()
    stream = PoseModel(exported).watch_for(list(demonstrations))
    stream.restart(frames[0])
    return float(np.abs([stream.step(features) for features in frames] - expected).max())


def checked_onnx(model: StreamingModel, recording: Recording) -> tuple[bytes, float]:
    """Export a model, and return it with its largest difference, which must be within TOLERANCE."""
    exported = to_onnx(model)
    difference = largest_difference(model, exported, recording)
    if not difference <= TOLERANCE:
        raise ParityError(
            f"ONNX differs from PyTorch by {difference:.2g}; {TOLERANCE:g} is allowed"
        )
    return exported, difference
