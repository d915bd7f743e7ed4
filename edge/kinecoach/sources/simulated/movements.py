"""What the simulated learner can do, as joint angles over time."""

import numpy as np

from kinecoach.motion.angles import SIDES
from kinecoach.motion.skeleton import Array


def both_sides(**angles: float) -> dict[str, float]:
    """Give each angle, in degrees, to the left side and to the right."""
    return {f"{side}_{name}": degrees for side in SIDES for name, degrees in angles.items()}


STANDING = both_sides(knee_flexion=4, hip_abduction=3, shoulder_abduction=7, elbow_flexion=12)

EXERCISES: dict[str, dict[str, float]] = {
    "squat": {"trunk_flexion": 30}
    | both_sides(hip_flexion=105, knee_flexion=100, ankle_dorsiflexion=25, shoulder_flexion=105),
    "arms_out": both_sides(shoulder_abduction=90, elbow_flexion=5),
    "knee_lift": {"left_hip_flexion": 85, "left_knee_flexion": 90},
    "side_bend": {"trunk_side_bend": 30, "right_shoulder_abduction": 145},
}

# For the built-in task, whose zones are where these put the hand of somebody 1.75 m tall.
REACHES: dict[str, dict[str, float]] = {
    "left to the arm": {"left_shoulder_flexion": 65, "left_shoulder_abduction": 25},
    "right to the lid": {"right_shoulder_flexion": 25, "right_shoulder_abduction": 50},
    "right to the box": {"right_shoulder_flexion": 50, "right_shoulder_abduction": -8},
    "left to the box": {"left_shoulder_flexion": 50, "left_shoulder_abduction": -22},
}

# One stride of the left leg in eight even steps, from its foot strike. Drawn by eye, not measured.
_Stride = dict[str, tuple[float, ...]]
_RUN: _Stride = {
    "hip_flexion": (28, 24, 0, -18, -10, 14, 36, 38),
    "knee_flexion": (16, 42, 26, 18, 62, 94, 80, 36),
    "ankle_dorsiflexion": (2, 16, 12, -18, -16, -6, 0, 2),
    "hip_abduction": (-3, -6, -4, 1, 3, 3, 1, -1),
    "shoulder_flexion": (-38, -28, -8, 8, 10, -2, -22, -36),
    "elbow_flexion": (78, 80, 90, 102, 104, 96, 84, 78),
}
_WALK: _Stride = {
    "hip_flexion": (22, 17, 2, -10, -16, -4, 18, 25),
    "knee_flexion": (5, 17, 11, 6, 14, 50, 58, 20),
    "ankle_dorsiflexion": (0, -2, 6, 10, 4, -14, -2, 1),
    "hip_abduction": (0, -3, -3, -2, 0, 3, 2, 1),
    "shoulder_flexion": (-20, -15, -4, 8, 13, 8, -4, -15),
    "elbow_flexion": (14, 15, 20, 30, 36, 30, 20, 15),
}
GAITS = {"running": _RUN, "walking": _WALK}


def ease(share: Array) -> Array:
    """Go from 0 to 1 with minimum jerk, which is close to how people move between postures."""
    share = np.clip(share, 0, 1)
    return share**3 * (10 - 15 * share + 6 * share**2)


def gait_angles(gait: str, strides: Array) -> dict[str, Array]:
    """Return the angles after so many strides, on a smooth periodic curve through GAITS' points."""
    angles = {}
    for name, points in GAITS[gait].items():
        harmonics = np.fft.rfft(points)[:4] / len(points) * (1, 2, 2, 2)
        for side, lead in zip(SIDES, (0.0, 0.5), strict=True):
            waves = np.exp(2j * np.pi * (strides[..., None] + lead) * np.arange(4))
            angles[f"{side}_{name}"] = (waves @ harmonics).real
    return angles
