"""Anatomical angles in degrees, from joint positions alone. docs/motion.md lists the signs.

An angle is NaN when a joint it needs is not seen, or when the posture leaves it undefined.
"""

from bisect import insort
from math import (
    asin,
    atan2,
    copysign,
    cos,
    degrees,
    hypot,
    isnan,
    nan,
    radians,
    remainder,
    sin,
    tau,
)

import numpy as np
from numpy.typing import NDArray

from kinecoach.motion.recording import PREDICTED
from kinecoach.motion.skeleton import FOOT_SLOPE, Array, Joint, other_side
from kinecoach.motion.vectors import (
    WITHIN,
    Axes,
    Vector,
    axes_of,
    bend,
    cross,
    direction,
    dot,
    local,
    middle,
)

ANGLE_VERSION = 2  # rises when an angle's meaning changes; a summary names it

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
OTHER_ANGLE = [ANGLE_INDEX[other_side(name)] for name in ANGLE_NAMES]

_VERTICAL: Vector = (0.0, 1.0, 0.0)
_OVERHEAD = cos(radians(10))  # this near to straight up, a limb shows no plane of movement
_STRAIGHT = 35.0  # degrees; the turn of a straighter limb does not show in its joints
_PLANE_SLACK = sin(radians(33))  # by which an arm overhead may leave the plane that it rose in
PLUMB_SHANK = 12.0  # degrees from the vertical within which the lower foot is taken to be flat
_FLAT_FRAMES = 150  # of a flat foot, which settle its slope
_STEEPEST_FOOT = 45.0  # degrees; a steeper one is on tiptoe

# For each side: the sign that makes x point outward, and the joints down the leg and the arm.
_CHAINS = [
    (
        outward,
        [int(Joint[f"{name}_{side.upper()}"]) for name in ("HIP", "KNEE", "ANKLE", "FOOT")],
        [int(Joint[f"{name}_{side.upper()}"]) for name in ("SHOULDER", "ELBOW", "WRIST")],
    )
    for side, outward in zip(SIDES, (1.0, -1.0), strict=True)
]


class Goniometer:
    """Measures one person's angles, frame after frame.

    It remembers what no single frame shows: the plane in which each arm went up, and how far this
    tracker's line from the ankle to the toes slopes when the foot is flat.

    Hips are measured against a pelvis that leans with the trunk, and are NaN without a trunk. With
    `upright` they are measured against the vertical instead; compare only like with like.
    """

    def __init__(self, *, upright: bool = False) -> None:
        self._upright = upright
        self._sides = [(*chain, _ArmPlane(), _Ankle()) for chain in _CHAINS]

    def step(self, joints: Array) -> Array:
        """Return all of ANGLE_NAMES for the next skeleton (32, 3)."""
        points = joints.tolist()
        hip_line = direction(points[Joint.HIP_RIGHT], points[Joint.HIP_LEFT])
        shoulder_line = direction(points[Joint.SHOULDER_RIGHT], points[Joint.SHOULDER_LEFT])
        # Trackers disagree on where the pelvis and the neck are, far less on hips and shoulders.
        trunk = direction(
            middle(points[Joint.HIP_LEFT], points[Joint.HIP_RIGHT]),
            middle(points[Joint.SHOULDER_LEFT], points[Joint.SHOULDER_RIGHT]),
        )
        room, chest = axes_of(hip_line, _VERTICAL), axes_of(shoulder_line, trunk)
        ahead = axes_of(hip_line, trunk)[2]
        pelvis = room if self._upright else (hip_line, cross(ahead, hip_line), ahead)
        lowest = min(points[Joint.ANKLE_LEFT][1], points[Joint.ANKLE_RIGHT][1])

        left, up, forward = local(trunk, room, 1.0)
        angles = [
            *_swing((left, -up, forward)),
            degrees(atan2(-dot(ahead, chest[0]), dot(ahead, chest[2]))),
            degrees(asin(hip_line[1] * WITHIN)),
        ]
        for outward, (hip, knee, ankle, foot), (shoulder, elbow, wrist), plane, sole in self._sides:
            thigh = direction(points[hip], points[knee])
            shank = direction(points[knee], points[ankle])
            toes, hinge = direction(points[ankle], points[foot]), bend(thigh, shank)
            swung = local(thigh, pelvis, outward)
            angles += _swing(swung, is_leg=True)
            angles.append(_rotation(swung, shank, hinge, pelvis, outward, bends=-1.0))
            angles.append(_knee_flexion(thigh, shank, hinge, hip_line))
            is_down = not points[ankle][1] > lowest + 0.03
            angles.append(sole.dorsiflexion(shank, toes, is_down))

            upper_arm = direction(points[shoulder], points[elbow])
            forearm = direction(points[elbow], points[wrist])
            swung, hinge = local(upper_arm, chest, outward), bend(upper_arm, forearm)
            elevation = 180.0 - bend(upper_arm, trunk)
            angles += plane.swing(swung, elevation)
            angles += _rotation(swung, forearm, hinge, chest, outward, bends=1.0), hinge, elevation
        return np.array(angles)


def joint_angles(joints: Array, *, upright: bool = False) -> Array:
    """Return all of ANGLE_NAMES for a skeleton (32, 3), or for a movement's (T, 32, 3) in order."""
    goniometer = Goniometer(upright=upright)
    if joints.ndim == 2:
        return goniometer.step(joints)
    return np.array([goniometer.step(one) for one in joints]).reshape(-1, len(ANGLE_NAMES))


def lacks_trunk(joints: Array) -> bool:
    """Say whether skeletons (T, 32, 3) never show a trunk, so that hips need the vertical."""
    shoulders = joints[:, [Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT], 0]
    return not np.isfinite(shoulders).all(axis=1).any()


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
    """Say for each angle (..., len(ANGLE_NAMES)) whether its joints were all really observed."""
    return np.asarray((confidence > PREDICTED)[..., _NEEDED].all(axis=-1))


class _ArmPlane:
    """The plane in which an arm has risen. Overhead, all planes meet, so the way up decides."""

    def __init__(self) -> None:
        self._plane = nan  # radians from straight out to the side, toward ahead

    def swing(self, arm: Vector, elevation: float) -> tuple[float, float]:
        x, y, z = arm
        if y <= 0:
            self._plane = atan2(z, x)
            return _swing(arm)
        slack, reach = _PLANE_SLACK * min(y / 0.7, 1.0), hypot(x, z)
        if isnan(self._plane):
            self._plane = atan2(z, x) if y < _OVERHEAD else nan
        elif reach > slack:  # the arm drags the plane along, on a leash that grows with its height
            now, leash = atan2(z, x), asin(slack / reach)
            self._plane = now - min(max(remainder(now - self._plane, tau), -leash), leash)
        ahead, out, sharpness = sin(self._plane), cos(self._plane), 4 + 8 * y
        sagittal = abs(ahead) ** sharpness / (abs(ahead) ** sharpness + abs(out) ** sharpness)
        return (
            sagittal * copysign(elevation, ahead) + (1 - sagittal) * degrees(asin(z * WITHIN)),
            (1 - sagittal) * copysign(elevation, out) + sagittal * degrees(asin(x * WITHIN)),
        )


class _Ankle:
    """Trackers put a flat foot's toes 10° to 35° below its ankle, so standing sets the zero."""

    def __init__(self) -> None:
        self._slope = FOOT_SLOPE
        self._seen: list[float] = []

    def dorsiflexion(self, shank: Vector, toes: Vector, is_down: bool) -> float:
        slope = 90.0 - bend(shank, toes)
        is_flat = is_down and -shank[1] > cos(radians(PLUMB_SHANK)) and -10 < slope < _STEEPEST_FOOT
        if is_flat and len(self._seen) < _FLAT_FRAMES:
            insort(self._seen, slope)
            self._slope = self._seen[len(self._seen) // 2]
        return self._slope - slope


def _knee_flexion(thigh: Vector, shank: Vector, hinge: float, hip_line: Vector) -> float:
    """Negative when overextended. In a nearly straight leg, being knock-kneed is no flexion."""
    backward = degrees(asin(dot(cross(thigh, shank), hip_line) * WITHIN))
    if not hinge < 45.0 or isnan(backward):
        return hinge
    return backward + (hinge - abs(backward)) * min(max(hinge / 10.0 - 1.0, 0.0), 1.0)


def _rotation(
    upper: Vector, lower: Vector, hinge: float, axes: Axes, outward: float, bends: float
) -> float:
    """`upper` is in the `axes` already, and `bends` is 1 if the hinge bends forward."""
    x, y, z = upper
    if not (hinge > _STRAIGHT and y < _OVERHEAD):
        return nan
    # Swing the limb back to hanging by the shortest way, and see where its lower half points.
    lower_x, lower_y, lower_z = local(lower, axes, outward)
    carried = (lower_x * x + lower_y * (y - 1.0) + lower_z * z) / (1.0 - y)
    rotation = degrees(atan2(bends * (lower_x - carried * x), bends * (lower_z - carried * z)))
    return rotation if abs(rotation) <= 150.0 else nan  # no joint turns so far, and it would wrap


def _swing(limb: Vector, is_leg: bool = False) -> tuple[float, float]:
    """How far a unit vector has swung from straight down: forward (+z) and sideways (+x).

    In the plane that the limb mostly moves in, the angle is the projected one, which runs past
    90°. Across that plane it is the lift out of it. Blending the two leaves no wrap and no flip.
    """
    x, y, z = limb
    if not y < _OVERHEAD:
        return nan, nan
    within, across = z * z, x * x
    if is_leg:  # a thigh keeps to the sagittal plane, even with the knees wide in a squat
        within, across = within + y * y * (y < 0), 0.16 * across
    sagittal = within * within / (within * within + across * across + 1e-30)
    forward = sagittal * atan2(z, -y) + (1.0 - sagittal) * asin(z * WITHIN)
    sideways = (1.0 - sagittal) * atan2(x, -y) + sagittal * asin(x * WITHIN)
    return degrees(forward), degrees(sideways)
