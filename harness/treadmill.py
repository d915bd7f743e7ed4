"""The treadmill runners as protocol D uses them: with noise, a changing tempo, or a fault."""

import zlib

import numpy as np
from scipy.interpolate import CubicSpline

from kinecoach.formats import read_recording
from kinecoach.motion.angles import ANGLE_INDEX, joint_angles
from kinecoach.motion.recording import Recording
from kinecoach.motion.rotations import from_vector
from kinecoach.motion.skeleton import Joint

# name: the angle, and the degrees by which its peak changes
FAULTS = {
    "stiff knee": ("knee_flexion", -20),
    "less hip flexion": ("hip_flexion", -15),
    "less hip extension": ("hip_flexion", 15),
    "hip adduction": ("hip_abduction", -10),
}


def runs(data):
    """{(runner, speed): recording}, without noise."""
    paths = sorted((data / "treadmill").glob("runner*.csv"))
    return {tuple(path.stem.split("_")): read_recording(path) for path in paths}


def noisy(recording, seed):
    random = np.random.default_rng(zlib.crc32(repr(seed).encode()))
    noise = random.normal(0, 0.01, recording.joints.shape)
    return Recording.from_joints(recording.times, recording.joints + noise)


def ramped(recording, strides, change):
    """The tempo rises evenly from 1 − change to 1 + change, and the frames stay 30 a second."""
    times = recording.times
    source = times * (1 - change + change * times / times[-1])
    joints = CubicSpline(times, np.nan_to_num(recording.joints))(source)
    joints[:, np.isnan(recording.joints[0])] = np.nan
    return Recording.from_joints(times, joints), np.interp(strides, source, times)


def with_fault(recording, side, fault):
    """Turn a joint, with all below it, most at the peak concerned and not at all far from it."""
    angle, degrees = FAULTS[fault]
    hip = Joint[f"HIP_{side.upper()}"]
    joints = recording.joints.copy()
    curve = joint_angles(joints, upright=True)[:, ANGLE_INDEX[f"{side}_{angle}"]]
    left = joints[:, Joint.HIP_LEFT] - joints[:, Joint.HIP_RIGHT]
    left /= np.linalg.norm(left, axis=1, keepdims=True)
    pivot, axis = hip, -left
    if angle == "knee_flexion":
        bones = np.diff(joints[:, hip : hip + 3], axis=1)
        axis = np.cross(bones[:, 0], bones[:, 1])
        pivot, axis = hip + 1, axis / np.linalg.norm(axis, axis=1, keepdims=True)
        share = (curve - curve.min()) / (np.percentile(curve, 97) - curve.min())
    elif angle == "hip_abduction":
        axis = np.cross(left.mean(axis=0), (0, 1, 0)) * (1 if side == "left" else -1)
        height = joints[:, hip + 2, 1] - np.percentile(joints[:, hip + 2, 1], 5)
        share = (0.1 - height) / 0.06
    else:
        peak = np.percentile(curve, 97 if degrees < 0 else 3)
        share = (curve - curve.mean()) / (peak - curve.mean())
    turns = from_vector(degrees * share.clip(0, 1)[:, None] * axis)
    below = joints[:, pivot + 1 : hip + 4] - joints[:, pivot, None]
    joints[:, pivot + 1 : hip + 4] = joints[:, pivot, None] + below @ turns.transpose(0, 2, 1)
    return Recording.from_joints(recording.times, joints)


def period_errors(ends, periods, truth):
    """Each found stride against the true one that ends nearest to it, in per cent."""
    nearest = np.abs(np.subtract.outer(ends, truth)).argmin(axis=1)
    true_periods = np.diff(truth, prepend=np.nan)[nearest]
    return 100 * np.abs(periods / true_periods - 1)
