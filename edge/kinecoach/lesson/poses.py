"""Making a lesson of key poses. Commands, pages and the API all teach through here."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from kinecoach.errors import InputError
from kinecoach.exercises.poses.attempts import Track
from kinecoach.exercises.poses.detector import Detector
from kinecoach.exercises.poses.excursion import Excursion
from kinecoach.exercises.poses.keyframes import FULLEST, Example, KeyFrames
from kinecoach.exercises.poses.model import PoseModel
from kinecoach.exercises.poses.pose import Pose
from kinecoach.exercises.poses.proposing import showings_in
from kinecoach.exercises.poses.teaching import teach_pose
from kinecoach.exercises.poses.tracks import Asked, watched_tracks
from kinecoach.lesson.file import MOST_EXAMPLES, MOST_POSES, Lesson
from kinecoach.lesson.plan import Element, Side, asked_of, plan_of
from kinecoach.motion.directions import LIMB_MASS
from kinecoach.motion.recording import Recording
from kinecoach.motion.trackers import roughest

Mark = tuple[str, float]  # a pose's name, and its time in seconds


@dataclass(frozen=True)
class TeachingSettings:
    """How much of a demonstration a lesson keeps."""

    demonstrations: int = 3  # of each pose and side; every one costs time on each frame
    examples: int = 12  # of each pose, from each take
    rounds: int = 3  # of trying proposed poses on the teacher's own take
    near: float = 0.5  # seconds by which a mistake's time may lie outside its repetition


TEACHING = TeachingSettings()


class OtherTake(NamedTuple):
    """A further person, or a further go, at the same exercises."""

    origin: str  # for messages
    take: Recording  # cleaned


class ShownMistake(NamedTuple):
    """A mistake, with what to say to a learner who makes it."""

    words: str
    take: Recording  # cleaned
    time: float | None = None  # with none, the take shows nothing but this mistake


def lesson_of_poses(
    name: str,
    take: Recording,
    marks: Sequence[Mark],
    *,
    any_order: bool = False,
    either_side: bool = False,
    model: bytes | None = None,
    others: Sequence[OtherTake] = (),
    mistakes: Sequence[ShownMistake] = (),
) -> Lesson:
    """Teach from a cleaned take, and each pose's name and time in it."""
    if (count := len({name for name, _ in marks})) > MOST_POSES:
        raise InputError(f"{count} poses are more than the {MOST_POSES} that a lesson can hold")
    if len(marks) > MOST_EXAMPLES:
        raise InputError(f"a take can show up to {MOST_EXAMPLES} repetitions")
    taught = [teach_pose(take, *mark) for mark in sorted(marks, key=lambda mark: mark[1])]
    side: Side = "either" if either_side else "shown"
    shown = [Element(pose.name, hold=round(frames.hold, 1), side=side) for pose, frames in taught]
    lesson = Lesson(
        plan=plan_of(name, shown, any_order=any_order),
        tracker=roughest({take.tracker, *(other.take.tracker for other in others)}),
        poses=_most_typical([pose for pose, _ in taught]),
        examples=_few([Example(pose.name, frames) for pose, frames in taught]),
        model=model or b"",
    )
    for person, (origin, other) in enumerate(others, 1):
        found = [Example(pose, frames, person) for pose, frames in attempts_in(lesson, other, True)]
        if not found:
            raise InputError(f"{origin}: none of the first take's poses was noticed in it")
        lesson = replace(lesson, examples=lesson.examples + _few(found))
    wrong = [_example_of(lesson, mistake) for mistake in mistakes]
    return replace(lesson, examples=lesson.examples + wrong)


def propose_poses(
    take: Recording, model: bytes | None = None, besides: Sequence[float] = ()
) -> list[Mark]:
    """Return a name and a time for each showing of a pose, in order; repeats share their name.

    They are what a lesson taught from them notices in the take, so the teacher passes it.
    Repetitions at the times `besides`, such as mistakes, are left out.
    """
    marks = _teachable(take, [(str(number), time) for number, time in showings_in(take)])
    for _ in range(TEACHING.rounds if marks else 0):
        lesson = lesson_of_poses("trial", take, marks, model=model)
        # What is noticed on a pose's other side becomes a pose of its own.
        found = [
            (track.pose + "'" * (not track.is_wanted), frames)
            for track, frames in _noticed(lesson, take, either_side=False)
            if not _holds(frames, besides)
        ]
        if [name for name, _ in found] == [name for name, _ in marks]:
            break
        marks = _teachable(take, [(name, float(one.times[FULLEST])) for name, one in found])
        if not marks:
            break
    if not marks:
        raise InputError("no pose stands out in this recording; mark one with --pose NAME@SECONDS")
    numbers = list(dict.fromkeys(name for name, _ in marks))
    return [(f"pose_{numbers.index(name) + 1}", time) for name, time in marks]


def attempts_in(
    lesson: Lesson, take: Recording, either_side: bool = False
) -> list[tuple[str, KeyFrames]]:
    """Return the pose and key frames of each attempt that a lesson notices in a cleaned take."""
    found = _noticed(lesson, take, either_side)
    return [(track.pose, frames) for track, frames in found if track.is_wanted]


def mark_in(text: str) -> Mark:
    """Read a mark such as `squat@3.2`."""
    name, _, seconds = text.strip().rpartition("@")
    try:
        if name.strip():
            return name.strip(), float(seconds.replace(",", ".").removesuffix("s"))
    except ValueError:
        pass
    raise InputError(f"the pose {text.strip()!r}: give a name and a time, as in squat@3.2")


def _noticed(lesson: Lesson, take: Recording, either_side: bool) -> list[tuple[Track, KeyFrames]]:
    asked = asked_of(lesson.plan, {pose.name for pose in lesson.poses})
    if either_side:
        asked = {name: Asked(frozenset({"either"}), own.hold) for name, own in asked.items()}
    poses, tracks = watched_tracks(lesson.poses, asked)
    found = Detector(PoseModel(lesson.pose_model), poses, tracks).replay(take)
    return [(tracks[track], frames) for track, frames in found]


def _teachable(take: Recording, marks: list[Mark]) -> list[Mark]:
    kept = []
    for mark in marks:
        with suppress(InputError):
            kept += [mark] if teach_pose(take, *mark) else []
    return kept


def _holds(frames: KeyFrames, times: Sequence[float]) -> bool:
    return any(frames.times[0] <= time <= frames.times[-1] for time in times)


def _example_of(lesson: Lesson, mistake: ShownMistake) -> Example:
    words, take, time = mistake
    if not words.strip() or len(words) > 200:
        raise InputError("the words for a mistake need 1 to 200 characters")
    found = attempts_in(lesson, take, either_side=True)
    if time is not None:
        near = (time - TEACHING.near, time, time + TEACHING.near)
        found = [one for one in found if _holds(one[1], near)]
        found = sorted(found, key=lambda one: abs(one[1].times[FULLEST] - time))[:1]
    if not found:
        where = "in its take" if time is None else f"at {time:g} s"
        raise InputError(f"the mistake {words!r}: no attempt at a pose was noticed {where}")
    pose, frames = found[len(found) // 2]
    return Example(pose, frames, mistake=words.strip())


def _few(examples: list[Example]) -> list[Example]:
    """Evenly spread ones of each pose."""
    by_pose = defaultdict(list)
    for one in examples:
        by_pose[one.pose].append(one)
    return [one for own in by_pose.values() for one in own[:: -(-len(own) // TEACHING.examples)]]


def _most_typical(poses: list[Pose]) -> list[Pose]:
    """A few of each pose, with both sides among them if it was shown on both."""
    groups = defaultdict(list)
    for pose in poses:
        excursion = Excursion.of(pose)
        groups[pose.name, excursion.side].append((pose, excursion.turn))
    kept = []
    for (name, _), own in groups.items():
        # A side that shows seldom is a slip of the tracker.
        if len(own) >= sum(pose.name == name for pose in poses) / 4:
            turns = np.array([turn for _, turn in own])
            oddness = np.sqrt(np.sum((turns[:, None] - turns) ** 2, axis=3) @ LIMB_MASS).sum(axis=1)
            count = min(TEACHING.demonstrations, (len(own) + 1) // 2)
            kept += [own[index][0] for index in oddness.argsort(kind="stable")[:count]]
    return sorted(kept, key=lambda pose: pose.time)
