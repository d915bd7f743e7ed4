"""Writing skeleton CSV, and TRC and MOT for OpenSim, Pose2Sim and OpenCap."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from kinecoach.errors import InputError
from kinecoach.files import replacing
from kinecoach.formats.table_layouts import OTHERS, SIGNAL, TRACKER
from kinecoach.motion.angles import ANGLE_NAMES, joint_angles, lacks_trunk
from kinecoach.motion.recording import Frame, Recording
from kinecoach.motion.skeleton import JOINT_COUNT, JOINT_NAMES, Array, Joint
from kinecoach.motion.trackers import ROUGHNESS

_MARKERS = {Joint.PELVIS: "Hip", Joint.NECK: "Neck", Joint.HEAD: "Head", Joint.NOSE: "Nose"} | {
    Joint[f"{part.replace('BigToe', 'Foot')}_{side}".upper()]: side[0].upper() + part
    for side in ("right", "left")
    for part in ("Hip", "Knee", "Ankle", "BigToe", "Shoulder", "Elbow", "Wrist")
}
# The coordinates of Rajagopal's model, each as one of our angles and its sign.
_COORDINATES = {
    "pelvis_tilt": ("trunk_flexion", -1),
    "pelvis_list": ("pelvis_obliquity", 1),
    "lumbar_bending": ("trunk_side_bend", -1),
    "lumbar_rotation": ("trunk_rotation", 1),
} | {
    f"{theirs}_{side[0]}": (f"{side}_{ours}", sign)
    for side in ("right", "left")
    for theirs, ours, sign in (
        ("hip_flexion", "hip_flexion", 1),
        ("hip_adduction", "hip_abduction", -1),
        ("knee_angle", "knee_flexion", 1),
        ("ankle_angle", "ankle_dorsiflexion", 1),
        ("arm_flex", "shoulder_flexion", 1),
        ("arm_add", "shoulder_abduction", -1),
        ("elbow_flex", "elbow_flexion", 1),
    )
}


class SkeletonCsv:
    """Lays out frames as skeleton CSV, as finely as `Recording.rounded`.

    A column names a rough tracker, so that it stays known.
    """

    def __init__(
        self,
        tracker: str,
        signals: Sequence[str] = (),
        joints: Sequence[int] = range(JOINT_COUNT),
        *,
        has_others: bool = False,
    ) -> None:
        """With `has_others`, the last column keeps the people beside the learner."""
        self._joints, self._signals, self._has_others = list(joints), signals, has_others
        fields, marks = ("x", "y", "z", "confidence"), [TRACKER + tracker] * (tracker in ROUGHNESS)
        columns = [f"{JOINT_NAMES[joint]}_{field}" for joint in joints for field in fields]
        columns += [*(SIGNAL + name for name in signals), *marks, *[OTHERS] * has_others]
        self.header = ",".join(["time", *columns]) + "\n"
        self._layout = (
            "%.6f" + ",%.4f,%.4f,%.4f,%.2g" * len(joints) + ",%r" * len(signals) + ",1" * len(marks)
        )

    @classmethod
    def for_session(cls, tracker: str, signals: Sequence[str]) -> Self:
        """Lay out a session. Only a task has signals, and only a task watches other people."""
        return cls(tracker, signals, has_others=bool(signals))

    def line(self, frame: Frame) -> str:
        """Return a frame's row, with its line end."""
        cells = np.column_stack([frame.joints, frame.confidence])[self._joints].ravel().tolist()
        signals = [(frame.signals or {}).get(name, np.nan) for name in self._signals]
        line = (self._layout % (frame.time, *cells, *signals)).replace("nan", "")
        if self._has_others:
            line += "," + " ".join(f"{value:.4f}" for value in frame.others.ravel().tolist())
        return line + "\n"


def write_recording(recording: Recording, path: Path) -> None:
    """Write TRC or MOT by the file's suffix, or else skeleton CSV. Unseen joints are left out."""
    with replacing(path) as file:
        file.writelines(line.encode() for line in recording_lines(recording, path.suffix))


def recording_lines(recording: Recording, suffix: str) -> Iterator[str]:
    """Yield the text that `write_recording` puts into a file with this suffix."""
    return {".trc": _trc, ".mot": _mot}.get(suffix.lower(), _csv)(recording)


def _csv(recording: Recording) -> Iterator[str]:
    seen = np.flatnonzero(recording.confidence.any(axis=0)).tolist()
    has_others = bool(recording.others)
    layout = SkeletonCsv(recording.tracker, list(recording.signals), seen, has_others=has_others)
    yield layout.header
    yield from map(layout.line, recording)


def _trc(recording: Recording) -> Iterator[str]:
    joints = [joint for joint in _MARKERS if recording.confidence[:, joint].any()]
    rate, count = f"{1 / np.median(np.diff(recording.times)):.6g}", len(recording)
    yield "PathFileType\t4\t(X/Y/Z)\tkinecoach.trc\n"
    yield "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\t"
    yield "OrigDataRate\tOrigDataStartFrame\tOrigNumFrames\n"
    yield f"{rate}\t{rate}\t{count}\t{len(joints)}\tm\t{rate}\t1\t{count}\n"
    yield "Frame#\tTime\t" + "".join(f"{_MARKERS[joint]}\t\t\t" for joint in joints)[:-1] + "\n"
    yield "\t" + "".join(f"\t{axis}{n + 1}" for n in range(len(joints)) for axis in "XYZ") + "\n\n"
    for number, frame in enumerate(recording, 1):
        cells = (f"{value:.4f}".replace("nan", "NaN") for value in frame.joints[joints].ravel())
        yield "\t".join([str(number), f"{frame.time:.6f}", *cells]) + "\n"


def _mot(recording: Recording) -> Iterator[str]:
    """OpenSim takes no gaps, so they are bridged; an angle that is mostly unknown is left out."""
    joints, times = recording.joints, recording.times
    angles = dict(
        zip(ANGLE_NAMES, joint_angles(joints, upright=lacks_trunk(joints)).T, strict=True)
    )
    right = joints[:, Joint.HIP_RIGHT] - joints[:, Joint.HIP_LEFT]
    heading = np.degrees(np.arctan2(right[:, 0], right[:, 2]))  # its model has z to the right
    heading[np.isfinite(heading)] = np.unwrap(heading[np.isfinite(heading)], period=360)
    columns: dict[str, Array] = {
        name: sign * angles[ours] for name, (ours, sign) in _COORDINATES.items()
    }
    columns |= {"pelvis_rotation": heading} | {
        f"pelvis_t{a}": joints[:, Joint.PELVIS, i] for i, a in enumerate("xyz")
    }
    tracked = recording.confidence.any(axis=1).sum()
    columns = {
        name: np.interp(times, times[known], values[known])
        for name, values in columns.items()
        if (known := np.isfinite(values)).sum() > tracked / 2
    }
    if not columns:
        raise InputError("too few joints are tracked for any angle")
    yield f"Coordinates\nversion=1\nnRows={len(times)}\nnColumns={len(columns) + 1}\n"
    yield "inDegrees=yes\nendheader\n"
    yield "\t".join(["time", *columns]) + "\n"
    for row in np.column_stack([times, *columns.values()]):
        yield "\t".join(f"{value:.6f}" for value in row) + "\n"
