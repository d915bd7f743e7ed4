"""Acclaim motion capture, as published by CMU: an .amc of joint angles beside an .asf skeleton."""

import re
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kinecoach.errors import InputError
from kinecoach.formats.options import ReadOptions
from kinecoach.motion.recording import Recording
from kinecoach.motion.rotations import about
from kinecoach.motion.skeleton import JOINT_COUNT, Array, Joint

RATE = 120  # Hz; the format stores none, and this is CMU's
_INCH = 0.0254

# Each joint is the far end of a bone.
_CENTRE = {"PELVIS": "root", "SPINE_NAVEL": "lowerback", "SPINE_CHEST": "upperback"}
_CENTRE |= {"NECK": "lowerneck", "HEAD": "upperneck"}
_SIDED = {"SHOULDER": "clavicle", "ELBOW": "humerus", "WRIST": "radius", "HAND": "hand"}
_SIDED |= {"HANDTIP": "fingers", "THUMB": "thumb"}
_SIDED |= {"HIP": "hipjoint", "KNEE": "femur", "ANKLE": "tibia", "FOOT": "foot"}
_BONE_OF = _CENTRE | {
    f"{joint}_{side}": side[0].lower() + bone
    for joint, bone in _SIDED.items()
    for side in ("LEFT", "RIGHT")
}


class _Bone(NamedTuple):
    parent: str
    offset: Array  # (3,) in the file's units, in the rest posture
    axes: Array  # (3, 3) the frame in which its angles are given
    channels: list[str]  # rx, ry, rz, tx, ...


def read_amc(path: Path, options: ReadOptions) -> Recording:
    """Read an .amc file, with the .asf skeleton that lies in the same folder."""
    channels = read_amc_channels(path)
    skeleton = _skeleton_beside(path)
    try:
        bones, metres = _read_asf(skeleton.read_text(encoding="latin-1").lower())
        ends = _bone_ends(bones, channels)
    except (ValueError, LookupError) as error:
        raise InputError(f"{skeleton.name} is cut off, or is not its skeleton") from error
    joints = np.full((len(ends["root"]), JOINT_COUNT, 3), np.nan)
    for joint, bone in _BONE_OF.items():
        joints[:, Joint[joint]] = ends.get(bone, np.nan) * metres
    return Recording.from_joints(np.arange(len(joints)) / (options.rate or RATE), joints, "mocap")


def read_amc_channels(path: Path) -> dict[str, Array]:
    """Read each bone's numbers (frames, channels) as the file has them, with angles in degrees."""
    rows: dict[str, list[list[str]]] = {}
    frames = 0
    text = path.read_text(encoding="latin-1").lower()
    for words in map(str.split, text.splitlines()):
        if words and words[0].isdigit():
            frames += 1
        elif words and frames and words[0][0] not in "#:":
            rows.setdefault(words[0], []).append(words[1:])
    if "root" not in rows:
        raise InputError("not AMC motion: it has no numbered frames with a root")
    if ":radians" in text:
        raise InputError("AMC in radians is not supported")
    try:
        channels = {bone: np.array(values, dtype=np.float64) for bone, values in rows.items()}
    except ValueError as error:
        raise InputError("a line is cut off, or holds something other than numbers") from error
    if any(len(values) != frames or not np.isfinite(values).all() for values in channels.values()):
        raise InputError("a frame is cut off, or lacks a bone's numbers")
    return channels


def _skeleton_beside(path: Path) -> Path:
    found = {file.stem: file for file in path.parent.iterdir() if file.suffix.lower() == ".asf"}
    subject = path.stem.partition("_")[0]
    skeleton = found.get(path.stem) or found.get(subject)
    if skeleton is None and len(found) != 1:
        raise InputError(f"its skeleton, {subject}.asf, must be in the same folder")
    return skeleton or found.popitem()[1]


def _read_asf(text: str) -> tuple[dict[str, _Bone], float]:
    """The bones with parents first, and metres per unit."""
    sections = dict(re.findall(r"^:(\w+)(.*?)(?=^:|\Z)", text, re.MULTILINE | re.DOTALL))
    blocks = map(_fields, re.findall(r"\bbegin\b(.*?)\bend\b", sections["bonedata"], re.DOTALL))
    described = {fields["name"][0]: fields for fields in blocks}
    if not sections["hierarchy"].rstrip().endswith("end"):
        raise ValueError("cut off")
    bones = {"root": _Bone("", np.zeros(3), np.eye(3), _fields(sections["root"])["order"])}
    for parent, children in _fields(sections["hierarchy"]).items():
        for name in children:
            fields = described[name]
            offset = np.array(fields["direction"], dtype=np.float64) * float(fields["length"][0])
            axes = _turn(list(fields["axis"][3]), np.array(fields["axis"][:3], dtype=np.float64))
            bones[name] = _Bone(parent, offset, axes, fields.get("dof", []))
    scale = float(_fields(sections["units"])["length"][0])
    if not scale > 0:
        raise ValueError("no scale")
    return bones, _INCH / scale


def _fields(block: str) -> dict[str, list[str]]:
    return {words[0]: words[1:] for words in map(str.split, block.splitlines()) if words}


def _turn(axes: list[str], degrees: Array) -> Array:
    """Turns about fixed axes in the order given; `degrees` is (..., len(axes))."""
    turns = (about(axis[-1], degrees[..., column]) for column, axis in enumerate(axes))
    return reduce(lambda so_far, turn: turn @ so_far, turns, np.eye(3))


def _bone_ends(bones: dict[str, _Bone], channels: dict[str, Array]) -> dict[str, Array]:
    root = bones["root"].channels
    ends = {"": channels["root"][:, [root.index(f"t{axis}") for axis in "xyz"]]}
    turns = {"": np.eye(3)}
    for name, bone in bones.items():
        turn = turns[bone.parent]
        if columns := [i for i, channel in enumerate(bone.channels) if channel.startswith("r")]:
            own = _turn([bone.channels[i] for i in columns], channels[name][:, columns])
            turn = turn @ bone.axes @ own @ bone.axes.T
        turns[name] = turn
        ends[name] = ends[bone.parent] + turn @ bone.offset
    return ends
