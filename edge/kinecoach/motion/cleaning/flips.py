"""Front/back flips: far from the camera, the tracker may fit its skeleton facing backwards.

Nobody turns half round between two frames, so continuity shows which frames disagree. Which group
is right is then a vote, since a recording can start flipped and a flipped skeleton is plausible in
itself. When someone first appears, their frames wait until that vote is clear.
"""

from math import copysign, cos, hypot, inf, isnan, radians

import numpy as np

from kinecoach.motion.cleaning.settings import FLIPS
from kinecoach.motion.recording import PREDICTED, Frame
from kinecoach.motion.skeleton import JOINT_NAMES, OPPOSITE, Joint

_TWISTED = cos(radians(FLIPS.twisted))
# These point the wrong way on a flipped skeleton, whatever they are called.
_POINTING = np.array([name.startswith(("foot", "nose", "eye", "ear")) for name in JOINT_NAMES])
_TRUST_WHEN_TURNED = np.where(_POINTING, 0.0, PREDICTED)
_ACROSS = [Joint.HIP_LEFT, Joint.HIP_RIGHT, Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT]
_LEGS = [Joint.KNEE_LEFT, Joint.KNEE_RIGHT, Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]
_WATCHED = np.array(_ACROSS + _LEGS)

_Flat = tuple[float, float]  # x and z


class FlipRepair:
    """Turns a skeleton back round where the tracker has fitted it facing backwards."""

    def __init__(self, is_prompt: bool = False) -> None:
        self._is_prompt = is_prompt
        self._left: _Flat = (1.0, 0.0)  # the person's left, as far as we believe
        self._seen_at = -inf
        self._flipped_at = -inf
        self._was_flipped = False
        self._trail: _Flat = (0.0, 0.0)  # the hips' place, lagging behind
        self._vote = 0.0  # for `_left`
        self._settled = True
        self._waiting: list[tuple[Frame, bool]] = []  # with whether the frame is flipped

    def step(self, frame: Frame) -> list[Frame]:
        """Take the next frame, and return those for which it is settled which way they face."""
        points = frame.joints.take(_WATCHED, axis=0).tolist()
        hips, shoulders = _line(*points[0:2]), _line(*points[2:4])
        left = hips or shoulders
        elapsed = frame.time - self._seen_at
        released = self.finish() if elapsed > FLIPS.continuous else []
        flipped = False
        if hips and shoulders and _dot(hips, shoulders) < _TWISTED:
            frame = frame.without(slice(None))  # only half of the body is flipped
        elif left:
            if elapsed > FLIPS.continuous:
                self._start(left, points, is_new=elapsed > FLIPS.new_person)
                elapsed = 0.0
            alignment = _dot(left, self._left)
            most_turn = min(90.0, FLIPS.turn_noise + FLIPS.turn_speed * elapsed)
            if abs(alignment) < cos(radians(most_turn)):
                frame = frame.without(slice(None))  # halfway round: neither reading can be right
            else:
                sign = copysign(1.0, alignment)
                self._left, self._seen_at = (sign * left[0], sign * left[1]), frame.time
                flipped = self._count_vote(sign < 0, points, elapsed)
        if frame.time - self._flipped_at < FLIPS.shaken:
            frame = frame._replace(confidence=np.minimum(frame.confidence, PREDICTED))
        self._waiting.append((frame, flipped))
        if (
            self._settled
            or self._vote >= 1
            or frame.time > self._waiting[0][0].time + FLIPS.longest_wait
        ):
            released += self.finish()
        return released

    def finish(self) -> list[Frame]:
        """Return the frames that wait, as the vote now stands."""
        waiting, self._waiting, self._settled = self._waiting, [], True
        return [_turned(frame) if flipped else frame for frame, flipped in waiting]

    def _start(self, left: _Flat, points: list[list[float]], is_new: bool) -> None:
        self._left, self._was_flipped, self._settled = left, False, self._is_prompt or not is_new
        self._trail = _middle(points[0], points[1])
        self._vote = 0.0

    def _count_vote(self, flipped: bool, points: list[list[float]], elapsed: float) -> bool:
        """Add this frame's evidence, and say whether the frame is flipped in the light of it."""
        if flipped != self._was_flipped:
            self._flipped_at = self._seen_at
        evidence = self._body_evidence(points, elapsed)
        if self._seen_at - self._flipped_at > FLIPS.distrust:
            evidence = max(evidence, 0.0)  # a steady tracker is believed: people do walk backwards
        evidence += -FLIPS.per_second_agreed if flipped else FLIPS.per_second_agreed
        self._vote = min(self._vote + evidence * elapsed, 1.0)
        if self._vote < 0:
            self._vote, self._left = -self._vote, (-self._left[0], -self._left[1])
            self._waiting = [(frame, not was_flipped) for frame, was_flipped in self._waiting]
            flipped = not flipped
        self._was_flipped = flipped
        return flipped

    def _body_evidence(self, points: list[list[float]], elapsed: float) -> float:
        """Votes a second: people mostly walk forwards, and knees only bend one way."""
        hips, knees, ankles = (_middle(points[i], points[i + 1]) for i in (0, 4, 6))
        if isnan(hips[0]):
            return 0.0
        if isnan(self._trail[0]):
            self._trail = hips
        lag = FLIPS.speed_window
        moved = hips[0] - self._trail[0], hips[1] - self._trail[1]
        share = elapsed / (lag + elapsed)
        self._trail = self._trail[0] + share * moved[0], self._trail[1] + share * moved[1]
        speed = self._ahead(*moved) / (lag + elapsed)
        bend = self._ahead(*(knees[i] - (hips[i] + ankles[i]) / 2 for i in (0, 1)))
        evidence = FLIPS.per_metre_walked * speed if abs(speed) > FLIPS.walking else 0.0
        if abs(bend) > FLIPS.knees_bent:
            evidence += copysign(FLIPS.per_second_knees_bent, bend)
        return evidence

    def _ahead(self, x: float, z: float) -> float:
        return self._left[0] * z - self._left[1] * x


def _line(left: list[float], right: list[float]) -> _Flat | None:
    """The level unit vector from right to left; None if not seen, or if lying on one side."""
    x, z = left[0] - right[0], left[2] - right[2]
    width = hypot(x, z)
    return (x / width, z / width) if width > abs(left[1] - right[1]) else None


def _dot(a: _Flat, b: _Flat) -> float:
    return a[0] * b[0] + a[1] * b[1]


def _middle(a: list[float], b: list[float]) -> _Flat:
    return (a[0] + b[0]) / 2, (a[2] + b[2]) / 2


def _turned(frame: Frame) -> Frame:
    confidence = np.minimum(frame.confidence[OPPOSITE], _TRUST_WHEN_TURNED)
    return Frame(frame.time, frame.joints[OPPOSITE], confidence).without(_POINTING)
