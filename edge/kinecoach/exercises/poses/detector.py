"""Noticing attempts in a stream of cleaned frames."""

from collections.abc import Sequence
from math import inf

from kinecoach.exercises.poses.attempts import AttemptFinder, Found, Track
from kinecoach.exercises.poses.excursion import Excursion
from kinecoach.exercises.poses.features import FEATURES, RATE, features_of
from kinecoach.exercises.poses.model import PoseModel
from kinecoach.exercises.poses.pose import Pose
from kinecoach.motion.directions import limb_directions
from kinecoach.motion.recording import LONGEST_GAP, Frame, Recording


def tracks_of(poses: Sequence[Pose]) -> list[Track]:
    """Return a plain track for each demonstration."""
    return [Track(pose.name, Excursion.of(pose)) for pose in poses]


class Detector:
    """Steps the model 30 times a second: slower frames are repeated, faster ones thinned."""

    def __init__(
        self, model: PoseModel, poses: Sequence[Pose], tracks: Sequence[Track] | None = None
    ) -> None:
        """`tracks` say more about each of the `poses`."""
        self.tracks = tracks or tracks_of(poses)
        self.finder = AttemptFinder(self.tracks)
        self._features = FEATURES[model.features]
        self._stream = model.watch_for(
            [features_of(model.features, p.demonstration) for p in poses]
        )
        self._stepped_at = -inf  # on the model's even clock

    def step(self, frame: Frame) -> list[Found]:
        """Take a frame with somebody in it, and return the attempts that it ends."""
        is_fresh = frame.time - self._stepped_at > LONGEST_GAP
        steps = 1 if is_fresh else int((frame.time - self._stepped_at) * RATE + 0.4)
        if not steps:
            return []
        limbs = limb_directions(frame.joints)
        features = self._features(frame.joints, limbs)
        found = []
        if is_fresh:
            found = self.finder.finish()
            self._stream.restart(features)
        self._stepped_at = frame.time if is_fresh else self._stepped_at + steps / RATE
        for _ in range(steps):
            distances = self._stream.step(features)
        return found + self.finder.step(frame, limbs, distances)

    def replay(self, take: Recording) -> list[Found]:
        """Return all attempts in a cleaned recording."""
        found = [one for frame in take.while_seen() for one in self.step(frame)]
        return found + self.finder.finish()
