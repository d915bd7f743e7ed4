"""Anatomical angles in degrees, from joint positions alone. docs/motion.md lists the signs.

This runs once a frame, and on so few numbers plain Python is several times faster than numpy.
An angle is NaN when a joint it needs is not seen, or when the posture leaves it undefined.
"""

from math import acos, asin, atan2, cos, degrees, hypot, isnan, nan, radians

import numpy as np
from numpy.typing import NDArray

from kinecoach.motion.recording import PREDICTED
from kinecoach.motion.skeleton import Array, Joint

Vector = tuple[float, float, float]
Axes = tuple[Vector, Vector, Vector]  # a body part's left, up and forward, as seen in the room

SIDES = ("left", "right")
_LEG = ("hip_flexion", "hip_abduction", "hip_rotation", "knee_flexion", "ankle_dorsiflexion")
_ARM = (
    "shoulder_flexion",
    "shoulder_abduction",
    "shoulder_rotation",
    "elbow_flexion",
    "shoulder_elevation",
)
_TRUNK = ("trunk_flexion", "trunk_side_bend", "trunk_rotation", "pelvis_obliquity")
LIMB_ANGLES = _LEG + _ARM
ANGLE_NAMES = (*_TRUNK, *(f"{side}_{name}" for side in SIDES for name in LIMB_ANGLES))
ANGLE_INDEX = {name: index for index, name in enumerate(ANGLE_NAMES)}

_VERTICAL: Vector = (0.0, 1.0, 0.0)
_OVERHEAD = cos(radians(10))  # this near to straight up, a limb has no plane of movement
_WITHIN = 1.0 - 1e-14  # rounding can put a unit vector's part just past 1
_STRAIGHT = 35.0  # degrees; the turn of a straighter limb does not show in its joints

# For each side: the sign that makes x point outward, and the joints down the leg and the arm.
_CHAINS = [
    (
        outward,
        [int(Joint[f"{name}_{side.upper()}"]) for name in ("HIP", "KNEE", "ANKLE", "FOOT")],
        [int(Joint[f"{name}_{side.upper()}"]) for name in ("SHOULDER", "ELBOW", "WRIST")],
    )
    for side, outward in zip(SIDES, (1.0, -1.0), strict=True)
]


def joint_angles(joints: Array, *, upright: bool = False) -> Array:
    """All of ANGLE_NAMES for one skeleton (32, 3).

    Hips are measured against a pelvis that leans with the trunk. With `upright`, or with no
    trunk in view, they are measured against the vertical; compare only like with like.
    """
    points = joints.tolist()
    hip_line = _direction(points[Joint.HIP_RIGHT], points[Joint.HIP_LEFT])
    shoulder_line = _direction(points[Joint.SHOULDER_RIGHT], points[Joint.SHOULDER_LEFT])
    # Trackers disagree on where the pelvis and the neck are, far less on hips and shoulders.
    trunk = _direction(
        _middle(points[Joint.HIP_LEFT], points[Joint.HIP_RIGHT]),
        _middle(points[Joint.SHOULDER_LEFT], points[Joint.SHOULDER_RIGHT]),
    )
    room, chest = _axes(hip_line, _VERTICAL), _axes(shoulder_line, trunk)
    ahead = _axes(hip_line, trunk)[2]
    pelvis = hip_line, _cross(ahead, hip_line), ahead
    hip_axes = room if upright or isnan(trunk[0]) else pelvis

    left, up, forward = _local(trunk, room, 1.0)
    angles = [
        *_swing((left, -up, forward)),
        degrees(atan2(-_dot(ahead, chest[0]), _dot(ahead, chest[2]))),
        degrees(asin(hip_line[1] * _WITHIN)),
    ]
    for outward, (hip, knee, ankle, foot), (shoulder, elbow, wrist) in _CHAINS:
        thigh = _direction(points[hip], points[knee])
        shank = _direction(points[knee], points[ankle])
        angles += _limb(thigh, shank, hip_axes, outward, bends=-1.0)
        angles.append(_bend(shank, _direction(points[ankle], points[foot])) - 90.0)
        upper_arm = _direction(points[shoulder], points[elbow])
        forearm = _direction(points[elbow], points[wrist])
        angles += _limb(upper_arm, forearm, chest, outward, bends=1.0)
        angles.append(180.0 - _bend(upper_arm, trunk))
    return np.array(angles)


def _joints_needed(name: str) -> list[int]:
    side, part = name.split("_")[:2]
    if side not in SIDES:
        names = ["HIP_LEFT", "HIP_RIGHT"] + ["SHOULDER_LEFT", "SHOULDER_RIGHT"] * (side == "trunk")
        return [Joint[joint] for joint in names]
    ends = {"hip": "HIP KNEE", "knee": "HIP KNEE ANKLE", "ankle": "KNEE ANKLE FOOT"}
    ends |= {"shoulder": "SHOULDER ELBOW", "elbow": "SHOULDER ELBOW WRIST"}
    if name.endswith("rotation"):
        part = {"hip": "knee", "shoulder": "elbow"}[part]
    return [Joint[f"{joint}_{side.upper()}"] for joint in ends[part].split()]


_NEEDED = np.array([np.resize(_joints_needed(name), 4) for name in ANGLE_NAMES])


def well_tracked(confidence: Array) -> NDArray[np.bool_]:
    """For each angle (..., len(ANGLE_NAMES)), whether its joints were all really observed."""
    return np.asarray((confidence > PREDICTED)[..., _NEEDED].all(axis=-1))


def _limb(upper: Vector, lower: Vector, axes: Axes, outward: float, bends: float) -> list[float]:
    """Flexion, abduction, outward rotation, and the bend of the hinge (`bends` 1 is forward)."""
    x, y, z = local = _local(upper, axes, outward)
    hinge, rotation = _bend(upper, lower), nan
    if hinge > _STRAIGHT and y < _OVERHEAD:
        # Swing the limb back to hanging by the shortest way, and see where its lower half points.
        lower_x, lower_y, lower_z = _local(lower, axes, outward)
        carried = (lower_x * x + lower_y * (y - 1.0) + lower_z * z) / (1.0 - y)
        rotation = degrees(atan2(bends * (lower_x - carried * x), bends * (lower_z - carried * z)))
        if abs(rotation) > 150.0:  # no joint turns so far; this also keeps it from wrapping
            rotation = nan
    return [*_swing(local, is_leg=bends < 0), rotation, hinge]


def _swing(direction: Vector, is_leg: bool = False) -> tuple[float, float]:
    """How far a unit vector has swung from straight down: forward (+z) and sideways (+x).

    In the plane that the limb mostly moves in, the angle is the projected one, which runs past
    90°. Across that plane it is the lift out of it. Blending the two leaves no wrap and no flip.
    """
    x, y, z = direction
    if not y < _OVERHEAD:
        return nan, nan
    within, across = z * z, x * x
    if is_leg:  # a thigh keeps to the sagittal plane, even with the knees wide in a squat
        within, across = within + y * y * (y < 0), 0.16 * across
    sagittal = within * within / (within * within + across * across + 1e-30)
    forward = sagittal * atan2(z, -y) + (1.0 - sagittal) * asin(z * _WITHIN)
    sideways = (1.0 - sagittal) * atan2(x, -y) + sagittal * asin(x * _WITHIN)
    return degrees(forward), degrees(sideways)


def _axes(left: Vector, up: Vector) -> Axes:
    """`up` is kept exactly, since the long bone that gives it is the less noisy of the two."""
    forward = _direction((0.0, 0.0, 0.0), _cross(left, up), 0.2)
    return _cross(up, forward), up, forward


def _local(vector: Vector, axes: Axes, outward: float) -> Vector:
    (x, y, z), (left, up, ahead) = vector, axes
    return (
        outward * (x * left[0] + y * left[1] + z * left[2]),
        x * up[0] + y * up[1] + z * up[2],
        x * ahead[0] + y * ahead[1] + z * ahead[2],
    )


def _bend(a: Vector, b: Vector) -> float:
    return degrees(acos((a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) * _WITHIN))


def _direction(start: Vector, end: Vector, shortest: float = 1e-4) -> Vector:
    x, y, z = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    length = hypot(x, y, z)
    return (x / length, y / length, z / length) if length > shortest else (nan, nan, nan)


def _middle(a: Vector, b: Vector) -> Vector:
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2


def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
