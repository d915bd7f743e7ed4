"""MSRC-12 (Fothergill, Mentis, Kohli and Nowozin, CHI 2012), in its published layout."""

import re
from pathlib import Path

import numpy as np

from kinecoach.errors import InputError
from kinecoach.files import reading
from kinecoach.motion.recording import Recording
from kinecoach.motion.skeleton import JOINT_COUNT, Joint
from kinecoach_train.datasets.labelled import Labelled, Mark
from kinecoach_train.datasets.numbers import read_numbers

GESTURES = (
    *("lift_arms", "duck", "push_right", "goggles", "wind_up", "shoot"),
    *("bow", "throw", "hands_on_head", "change_weapon", "beat", "kick"),
)
# The other four are repeated or in several parts; they stay in as movements to be ignored.
POSES = tuple(GESTURES[number - 1] for number in (1, 2, 3, 4, 6, 8, 9, 12))

_NAME = re.compile(r"P\d+_\d+_(?P<gesture>1[0-2]|[1-9])A?_(?P<person>p\d+)\.csv(\.gz)?")
_JOINTS = [Joint.PELVIS, Joint.SPINE_NAVEL, Joint.NECK, Joint.HEAD] + [
    Joint[f"{name}_{side}"]
    for chain in (("SHOULDER", "ELBOW", "WRIST", "HAND"), ("HIP", "KNEE", "ANKLE", "FOOT"))
    for side in ("LEFT", "RIGHT")
    for name in chain
]
_SECONDS_PER_TICK = 1000 / 49875 / 1e6


def is_msrc12(folder: Path) -> bool:
    return any(folder.glob("*.tagstream"))


def read_msrc12(folder: Path) -> list[Labelled]:
    """Read each recording that has a skeleton, in order of name, with its attempts at POSES."""
    takes = []
    for path in sorted(folder.iterdir()):
        if match := _NAME.fullmatch(path.name):
            name = path.name.partition(".")[0]
            recording, start = _read_skeletons(path)
            gesture = GESTURES[int(match["gesture"]) - 1]
            tags = _read_tags(folder / f"{name}.tagstream") if gesture in POSES else []
            if recording.confidence.any():
                marks = [Mark(gesture, time - start) for time in tags]
                takes.append(Labelled(name, match["person"], recording, marks))
    return takes


def _read_skeletons(path: Path) -> tuple[Recording, float]:
    rows = read_numbers(path, columns=1 + 4 * len(_JOINTS))
    seconds = rows[:, 0] / 1e6
    advancing = np.diff(np.maximum.accumulate(seconds), prepend=-np.inf) > 0
    points = rows[advancing, 1:].reshape(-1, len(_JOINTS), 4)[..., :3]
    joints = np.full((len(points), JOINT_COUNT, 3), np.nan)
    joints[:, _JOINTS] = np.where(points.any(axis=-1, keepdims=True), points, np.nan)
    return Recording.from_joints(seconds[advancing] - seconds[0], joints, "kinect-v1"), seconds[0]


def _read_tags(path: Path) -> list[float]:
    with reading(path):
        ticks = re.findall(r"^(\d+);", path.read_text(encoding="utf-8-sig"), re.MULTILINE)
        if not ticks:
            raise InputError("no lines of the form tick;name")
    return sorted(int(tick) * _SECONDS_PER_TICK for tick in ticks)
