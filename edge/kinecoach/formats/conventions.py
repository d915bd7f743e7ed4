"""A file's units and axes: what the body leaves no doubt about, or else the option to give."""

import logging

import numpy as np

from kinecoach.errors import InputError
from kinecoach.formats.options import ReadOptions
from kinecoach.motion.averages import mean_of
from kinecoach.motion.rotations import about
from kinecoach.motion.skeleton import JOINT_COUNT, PARENTS, Array, Joint

SLOWEST_RATE, FASTEST_RATE = 10, 2000  # frames a second
_LONG_BONES = [joint for joint in Joint if joint.name.startswith(("KNEE", "ANKLE", "ELBOW"))]
_TO_Y_UP = {
    "y": np.eye(3),
    "-y": about("x", 180),
    "z": about("x", -90),
    "-z": about("x", 90),
    "x": about("z", 90),
    "-x": about("z", -90),
}


def skeletons_of(points: Array, joints: dict[int, list[int]]) -> Array:
    """Make skeletons (T, 32, n) from points (T, names, n). A joint is the mean of its points."""
    skeletons = np.full((len(points), JOINT_COUNT, points.shape[2]), np.nan)
    for joint, places in joints.items():
        skeletons[:, joint] = (
            points[:, places].mean(axis=1) if len(places) > 1 else points[:, places[0]]
        )
    if Joint.PELVIS not in joints:
        skeletons[:, Joint.PELVIS] = _middle(skeletons, Joint.HIP_LEFT, Joint.HIP_RIGHT)
    return skeletons


def bone_length(joints: Array) -> float | None:
    """Return the median length of the long bones in the file's unit, or None if none is seen."""
    bones = np.linalg.norm(
        joints[:, _LONG_BONES] - joints[:, [PARENTS[j] for j in _LONG_BONES]], axis=-1
    )
    return float(np.median(seen)) if len(seen := bones[np.isfinite(bones)]) else None


def metres_per_unit(joints: Array) -> float:
    """Tell from the bones' length whether skeletons (T, 32, 3) are in m, cm or mm."""
    length = bone_length(joints)
    for scale in (1.0, 0.01, 0.001):
        if length is None or 0.1 < length * scale < 1.0:
            return scale
    raise InputError(f"limbs are {length:.3g} long, which fits neither m, cm nor mm")


def seconds_per_tick(clock: Array) -> float:
    """Guess a clock's unit, since at most one of s, ms, µs and ns gives a camera's rate."""
    steps = np.diff(clock)
    step = float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0
    if step == 1:
        raise InputError(
            "its clock counts frames, or whole seconds; give the frames a second with --rate"
        )
    return next(
        (unit for unit in (1e-3, 1e-6, 1e-9) if 0.002 <= step * unit <= 1.05 / SLOWEST_RATE), 1.0
    )


def body_axis(joints: Array) -> str | None:
    """Name the axis along which the person mostly stands, or lies, from feet to head."""
    tops, bottoms = (
        mean_of(joints[:, names].swapaxes(0, 1))
        for names in (
            [Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT, Joint.HIP_LEFT, Joint.HIP_RIGHT],
            [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT, Joint.HIP_LEFT, Joint.HIP_RIGHT],
        )
    )
    rises = (tops - bottoms)[
        np.isfinite(tops + bottoms).all(axis=1) & (tops != bottoms).any(axis=1)
    ]
    if not len(rises):
        return None
    rise = np.median(rises, axis=0)
    axis = int(np.abs(rise).argmax())
    return "-" * bool(rise[axis] < 0) + "xyz"[axis]


def up_axis(joints: Array, options: ReadOptions, may_be: str | None = None) -> str:
    """Name the axis that is up: the one in the options, or else y.

    If the person stands along `may_be`, it is that one. Standing along -y or z otherwise raises an
    InputError that asks for the option.
    """
    if options.up:
        return options.up
    axis = body_axis(joints)
    if axis and axis == may_be:
        if axis == "z":
            logging.getLogger(__name__).warning(
                "the person stands along z, so z is taken as up (see --up)"
            )
        return axis
    # Somebody lying down is along x or z as well, but seldom with the heels at exactly its zero.
    heels = np.abs(mean_of(joints[:, [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]].reshape(-1, 3)))
    if axis == "-y" or (axis == "z" and heels[2] < 0.25):
        raise InputError(
            f"the person is upright along {axis}, not y; "
            f"say which way is up with --up {axis} or --up y"
        )
    return "y"


def to_room(joints: Array, up: str, options: ReadOptions) -> Array:
    """Return the matrix (3, 3) that makes these positions right-handed with y up."""
    matrix: Array = _TO_Y_UP[up].round()
    if options.left_handed:
        return np.diag([-1.0, 1, 1]) @ matrix
    if not options.up:
        turned = joints @ matrix.T
        ahead = np.cross(turned[:, Joint.HIP_LEFT] - turned[:, Joint.HIP_RIGHT], (0, 1, 0))
        toes = _middle(turned, Joint.FOOT_LEFT, Joint.FOOT_RIGHT) - _middle(
            turned, Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT
        )
        pointing = np.vecdot(ahead, toes)
        is_standing = body_axis(turned) == "y" and np.isfinite(pointing).any()
        if is_standing and (pointing < 0).sum() > 0.9 * np.isfinite(pointing).sum():
            raise InputError(
                "the feet point backwards, as they do with left-handed axes; "
                f"give --left-handed, or --up {up} to take the file as it is"
            )
    return matrix


def _middle(joints: Array, left: Joint, right: Joint) -> Array:
    return (joints[:, left] + joints[:, right]) / 2
