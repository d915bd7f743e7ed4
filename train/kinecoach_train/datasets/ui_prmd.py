"""UI-PRMD (Vakanski, Jun, Paul and Baker, Data 3(1):2, 2018). Its Kinect part is as published."""

import json
import re
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from kinecoach.motion.directions import limb_directions
from kinecoach.motion.recording import Recording
from kinecoach.motion.rotations import about
from kinecoach.motion.skeleton import JOINT_COUNT, Array, Joint
from kinecoach_train.datasets.gzipped import read_gzipped
from kinecoach_train.datasets.labelled import Labelled, Mark
from kinecoach_train.datasets.numbers import read_numbers

MOVEMENTS = (
    *("deep_squat", "hurdle_step", "inline_lunge", "side_lunge", "sit_to_stand", "leg_raise"),
    *("shoulder_abduction", "shoulder_extension", "shoulder_rotation", "shoulder_scaption"),
)
RATE = 30

_NAME = re.compile(r"m(0[1-9]|10)_(s\d\d)_e\d\d_positions(_inc)?\.txt(\.gz)?")
_PARENTS = (-1, 0, 1, 2, 3, 4, 2, 6, 7, 8, 2, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20)
_COLUMN_OF = {Joint.PELVIS: 0, Joint.SPINE_NAVEL: 1, Joint.NECK: 3, Joint.HEAD: 4} | {
    Joint[f"{name}_{side}"]: first + place
    for chain, firsts in (
        (("CLAVICLE", "SHOULDER", "ELBOW", "WRIST"), (6, 10)),
        (("HIP", "KNEE", "ANKLE", "FOOT"), (14, 18)),
    )
    for side, first in zip(("LEFT", "RIGHT"), firsts, strict=True)
    for place, name in enumerate(chain)
}


@dataclass(frozen=True)
class Series(Labelled):
    """One person's repetitions of one movement, joined. The set has no marks, so each repetition
    is marked by rule, where the limbs are furthest from how it starts and ends."""

    correct: bool
    spans: list[tuple[float, float]]  # each repetition's start and end, in seconds


def is_ui_prmd(folder: Path) -> bool:
    return any(folder.glob("*/Kinect/Positions"))


def read_ui_prmd(folder: Path, pattern: str = "*") -> list[Series]:
    """All series, the correct ones first; or those whose files match, such as `m01_s02*`."""
    files = sorted(folder.glob(f"*Segmented Movements/Kinect/Positions/{pattern}"))
    named = [
        (match.group(1, 2, 3), path) for path in files if (match := _NAME.fullmatch(path.name))
    ]
    series = [
        _join(MOVEMENTS[int(movement) - 1], person, not incorrect, [path for _, path in group])
        for (movement, person, incorrect), group in groupby(named, key=lambda pair: pair[0])
    ]
    return sorted(series, key=lambda one: not one.correct)


def read_vicon(folder: Path) -> list[Series]:
    """Read the same series as motion capture saw them, from skeleton CSV and their bounds."""
    series = []
    for name, bounds in sorted(json.loads((folder / "repetitions.json").read_text()).items()):
        number, person, *incorrect = name.split("_")
        movement, spans = MOVEMENTS[int(number[1:]) - 1], list(pairwise(bounds))
        recording = replace(read_gzipped(folder / f"{name}.csv.gz"), tracker="mocap")
        clips = [recording.between(*span) for span in spans]
        marks = [Mark(movement, float(clip.times[_fullest(clip.joints)])) for clip in clips]
        title = f"{movement}_{person}{'_incorrect' * bool(incorrect)}"
        series.append(Series(title, person, recording, marks, not incorrect, spans))
    return series


def _join(movement: str, person: str, correct: bool, paths: list[Path]) -> Series:
    repetitions = [_read_repetition(path) for path in paths]
    starts = (np.cumsum([0, *map(len, repetitions)]) / RATE).tolist()
    joints = np.concatenate(repetitions)
    return Series(
        f"{movement}_{person}{'' if correct else '_incorrect'}",
        person,
        Recording.from_joints(np.arange(len(joints)) / RATE, joints, "kinect-v2"),
        [Mark(movement, t + _fullest(r) / RATE) for t, r in zip(starts, repetitions, strict=False)],
        correct,
        list(pairwise(starts)),
    )


def _read_repetition(path: Path) -> Array:
    """The "positions" are offsets in centimetres in the parent's frame, which the angles turn."""
    angle_path = path.parents[1] / "Angles" / path.name.replace("positions", "angles")
    offsets, angles = (
        read_numbers(file, 3 * len(_PARENTS), ",").reshape(-1, len(_PARENTS), 3)
        for file in (path, angle_path)
    )
    turns = about("z", angles[..., 2]) @ about("x", angles[..., 0]) @ about("y", angles[..., 1])
    points = offsets / 100
    for joint, parent in enumerate(_PARENTS[1:], 1):
        points[:, joint] = points[:, parent] + np.matvec(turns[:, parent], points[:, joint])
        turns[:, joint] = turns[:, parent] @ turns[:, joint]
    joints = np.full((len(points), JOINT_COUNT, 3), np.nan)
    joints[:, list(_COLUMN_OF)] = points[:, list(_COLUMN_OF.values())]
    return joints


def _fullest(joints: Array) -> int:
    limbs = limb_directions(joints)
    excursion = np.sum((limbs - (limbs[0] + limbs[-1]) / 2) ** 2, axis=(1, 2))
    return int(np.convolve(excursion, np.hanning(11), mode="same").argmax())
