"""Noticing attempts in a stream of cleaned frames."""

from collections.abc import Sequence
from math import inf

from kinecoach.exercises.poses.attempts import AttemptFinder, Sighting, Track
from kinecoach.exercises.poses.excursion import Excursion
from kinecoach.exercises.poses.features import FEATURES, RATE, STANDING_LIMBS, features_of
from kinecoach.exercises.poses.model import PoseModel
from kinecoach.exercises.poses.pose import Pose
from kinecoach.motion.directions import limb_directions
from kinecoach.motion.recording import LONGEST_GAP, Frame


def tracks_of(poses: Sequence[Pose]) -> list[Track]:
    return [Track(pose.name, Excursion.of(limb_directions(pose.demonstration))) for pose in poses]


class Detector:
    """Steps the model 30 times a second: slower frames are repeated, faster ones thinned."""

    def __init__(self, model: PoseModel, poses: Sequence[Pose]) -> None:
        self.tracks = tracks_of(poses)
        self._features = FEATURES[model.features]
        self._stream = model.watch_for(
            [features_of(model.features, p.demonstration) for p in poses]
        )
        self._finder = AttemptFinder(self.tracks)
        self._stepped_at = -inf  # on the model's even clock
        self.limbs = STANDING_LIMBS  # the learner's, at the latest step

    @property
    def held(self) -> int | None:
        """The track whose pose the learner is in."""
        return self._finder.held

    def expect(self, pose: str | None) -> None:
        """Notice this pose more readily."""
        self._finder.expect(pose)

    def step(self, frame: Frame) -> list[Sighting]:
        """For a frame with somebody in it."""
        is_fresh = frame.time - self._stepped_at > LONGEST_GAP
        steps = 1 if is_fresh else int((frame.time - self._stepped_at) * RATE + 0.4)
        if not steps:
            return []
        self.limbs = limbs = limb_directions(frame.joints)
        features = self._features(frame.joints, limbs)
        sightings = []
        if is_fresh:
            sightings = self.finish()
            self._stream.restart(features)
        self._stepped_at = frame.time if is_fresh else self._stepped_at + steps / RATE
        for _ in range(steps):
            distances = self._stream.step(features)
        return sightings + self._finder.step(frame, limbs, distances)

    def finish(self) -> list[Sighting]:
        return self._finder.finish()
