"""Staying on the learner when the tracker sees other people too, renames them or loses them."""

from dataclasses import dataclass
from math import dist, inf, isnan

import numpy as np

from kinecoach.motion.appearance import Appearance, UsualAppearance, appearance_of
from kinecoach.motion.recording import NO_OTHERS, Frame
from kinecoach.motion.skeleton import Array, Joint


@dataclass(frozen=True)
class FollowingSettings:
    """Who counts as the learner. Times are in seconds, and lengths in metres.

    Attributes:
        step: The pelvis may seem to move this far between two frames.
        speed: And this many metres a second further, while somebody is out of sight.
        gap: After this long out of sight, somebody has to be recognised anew.
        bystander_gap: A bystander is still known as one after this long out of sight.
        build: The learner's bones, taken together, may seem to differ by this share.
        colour: The colours of their clothes may seem to differ by this much, in CIELAB units.
        near: Somebody this close to where the learner was is in the learner's place.
        patience: After this long, somebody who is like the learner may be anywhere.
        doubt: For this long, such a person gives way to one who is in the learner's place.
        claim: Nobody else is taken for this many times as long as the learner was followed.
        smoothing: A person's velocity and appearance are averaged over about this long.
        unlike: Somebody who differs by this many times `build` or `colour` is another person.
    """

    step: float = 0.5
    speed: float = 1.5
    gap: float = 0.5
    bystander_gap: float = 2.0
    build: float = 0.07
    colour: float = 12.0
    near: float = 0.75
    patience: float = 10.0
    doubt: float = 60.0
    claim: float = 5.0
    smoothing: float = 0.5
    unlike: float = 2.0


@dataclass(frozen=True)
class Body:
    """One person in one capture, under whatever id the tracker has given them."""

    id: float
    joints: Array  # (32, 3) metres, with the camera at the origin
    confidence: Array  # (32,)
    colours: Array | None = None  # (parts, 3) of their clothes, from a tracker that sees colour


class _Track:
    """One person, for as long as they stay in view."""

    def __init__(self, time: float, body: Body) -> None:
        self.body, self.seen_at, self.appearance = body, time, _appearance(body)
        self.velocity = np.zeros(3)
        self.is_bystander = False  # they have been in view together with the learner

    @property
    def place(self) -> Array:
        place: Array = self.body.joints[Joint.PELVIS]
        return place

    def move_to(self, time: float, body: Body, smoothing: float) -> None:
        elapsed = max(time - self.seen_at, 1e-3)
        share = elapsed / (elapsed + smoothing)
        velocity = (body.joints[Joint.PELVIS] - self.place) / elapsed
        self.velocity += share * (velocity - self.velocity)
        self.appearance = self.appearance.toward(_appearance(body), share)
        self.body, self.seen_at = body, time


class Follower:
    """Takes the person nearest the camera. When they step out, it waits for them to come back."""

    def __init__(self, settings: FollowingSettings | None = None) -> None:
        self._settings = settings or FollowingSettings()
        self._tracks: list[_Track] = []
        self._learner: _Track | None = None
        self._usual = UsualAppearance()
        self._doubted_until = -inf

    def step(self, time: float, bodies: list[Body]) -> Frame:
        """Return the learner's frame, with everybody else as its `others`."""
        seen = self._tracked(time, [one for one in bodies if one.confidence[Joint.PELVIS]])
        learner = self._chosen(time, seen)
        others = [
            body.joints
            for body in bodies
            if body.confidence.any() and not (learner and body is learner.body)
        ]
        frame = Frame.empty(time)
        if learner:
            self._learn(time, learner, seen)
            frame = Frame(time, learner.body.joints, learner.body.confidence)
        return frame._replace(others=np.array(others) if others else NO_OTHERS)

    def _tracked(self, time: float, bodies: list[Body]) -> list[_Track]:
        """Give each body its track. Ids only settle close calls, as many are just row numbers."""
        settings = self._settings
        self._tracks = [
            track
            for track in self._tracks
            if time - track.seen_at
            <= (settings.bystander_gap if track.is_bystander else settings.gap)
        ]
        pairs = sorted(
            (cost, row, column)
            for row, track in enumerate(self._tracks)
            for column, body in enumerate(bodies)
            if (cost := self._cost(time, track, body)) < inf
        )
        matched: dict[int, _Track] = {}
        for _, row, column in pairs:
            if column not in matched and self._tracks[row] not in matched.values():
                matched[column] = self._tracks[row]
                matched[column].move_to(time, bodies[column], settings.smoothing)
        new = [_Track(time, body) for column, body in enumerate(bodies) if column not in matched]
        self._tracks += new
        return [*matched.values(), *new]

    def _cost(self, time: float, track: _Track, body: Body) -> float:
        """Return the metres that a track would have moved; infinity if it cannot be that body."""
        settings, metres = self._settings, dist(track.place, body.joints[Joint.PELVIS])
        if not metres <= settings.step + settings.speed * min(time - track.seen_at, settings.gap):
            return inf
        if body.id == track.body.id:
            return metres
        is_alike = self._misfit(_appearance(body), track.appearance) < settings.unlike
        return metres + settings.step / 2 if is_alike else inf

    def _chosen(self, time: float, seen: list[_Track]) -> _Track | None:
        settings, learner = self._settings, self._learner
        away = time - learner.seen_at if learner else inf
        if not seen or seen == [learner]:
            return learner if seen else None
        if learner is None or away > max(settings.gap, settings.claim * self._usual.seconds):
            self._usual, self._doubted_until = UsualAppearance(), -inf
            return min(seen, key=lambda track: float(np.linalg.norm(track.place)))

        usual = self._usual.appearance
        misfits = {track: self._misfit(track.appearance, usual) for track in seen}
        alike = [track for track in seen if misfits[track] <= 1 and track is not learner]
        alike.sort(key=lambda track: misfits[track] + self._out_of_place(time, track))
        if learner in seen and misfits[learner] > settings.unlike and alike:
            return alike[0]  # the tracker has exchanged two people who passed close by
        newcomers = [track for track in alike if not track.is_bystander]
        in_place = next((one for one in newcomers if self._out_of_place(time, one) <= 1), None)
        if learner in seen and not (in_place and time < self._doubted_until):
            return learner
        if in_place:
            self._doubted_until = -inf
            return in_place
        # Clothes tell people apart far better than build does, so they need no place.
        if newcomers and (usual.colours is not None or away > settings.patience):
            self._doubted_until = time + settings.doubt * (usual.colours is None)
            return newcomers[0]
        return None

    def _misfit(self, appearance: Appearance, usual: Appearance) -> float:
        """Up to 1, the two may be one person. What cannot be compared does not count against."""
        misfit = appearance.colour_difference(usual) / self._settings.colour
        if usual.colours is None:  # a colour tracker gives everybody much the same bones
            misfit = appearance.build_difference(usual) / self._settings.build
        return 0.0 if isnan(misfit) else misfit

    def _out_of_place(self, time: float, track: _Track) -> float:
        """Up to 1, they are where the learner usually was, was last, or was heading."""
        places = [self._usual.place]
        if (last := self._learner) and time >= self._doubted_until:
            ahead = min(time - last.seen_at, self._settings.bystander_gap)
            places += [last.place, last.place + ahead * last.velocity]
        return min(dist(track.place[::2], place[::2]) for place in places) / self._settings.near

    def _learn(self, time: float, learner: _Track, seen: list[_Track]) -> None:
        self._learner, learner.is_bystander = learner, False
        if time < self._doubted_until and self._out_of_place(time, learner) > 1:
            return
        self._doubted_until = -inf
        self._usual.add(time, learner.appearance, learner.place)
        for track in seen:
            track.is_bystander |= dist(track.place, learner.place) > self._settings.step


def distance_between(joints: Array, others: Array) -> float:
    """Return how many metres two skeletons (32, 3) are apart; infinity if they share no joint."""
    distances = np.linalg.norm(joints - others, axis=1)
    shared = np.sort(distances[np.isfinite(distances)])
    return float(shared[len(shared) // 2]) if len(shared) else inf


def _appearance(body: Body) -> Appearance:
    return appearance_of(body.joints, body.colours)
