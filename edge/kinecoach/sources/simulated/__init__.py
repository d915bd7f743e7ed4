"""A simulated learner: a jointed body that follows a script, seen by an imperfect sensor."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from kinecoach.motion.posing import skeletons
from kinecoach.motion.recording import Recording
from kinecoach.motion.rotations import about
from kinecoach.motion.skeleton import Array
from kinecoach.sources.simulated.movements import EXERCISES, REACHES, STANDING, ease, gait_angles

_Angles = dict[str, Array]


class Repetition(NamedTuple):
    """When a simulated exercise's pose was truly reached and left, in seconds."""

    pose: str
    reached: float
    left: float


@dataclass
class SimulatedLearner:
    """Chain what to do, then record it: `SimulatedLearner().stand(1).exercise("squat").record()`.

    `faults` are degrees added to an angle at its peak, such as `{"left_knee_flexion": -20}`.
    """

    height: float = 1.75  # metres
    facing: float = 0.0  # degrees to the left of +z
    rate: float = 30.0  # frames a second
    noise: float = 0.004  # metres, standard deviation per axis
    dropouts: float = 0.0  # the share of frames in which nobody is seen
    seed: int = 0
    repetitions: list[Repetition] = field(default_factory=list, init=False)
    _clips: list[Array] = field(default_factory=list, init=False)
    _distance: float = field(default=0.0, init=False)  # metres walked so far

    @property
    def seconds(self) -> float:
        """The length of what has been done so far."""
        return sum(map(len, self._clips)) / self.rate

    def stand(self, seconds: float) -> Self:
        """Stand on the spot, with a slight sway."""
        times = self._times(seconds)
        sway = 1.5 * np.sin(times * 1.3) * self._fade(times)
        return self._perform({"trunk_flexion": sway}, np.ones_like(times))

    def leave(self, seconds: float) -> Self:
        """Be out of the sensor's sight."""
        self.stand(seconds)._clips[-1][:] = np.nan
        return self

    def exercise(
        self,
        pose: str,
        *,
        faults: Mapping[str, float] | None = None,
        depth: float = 1.0,
        move: float = 0.9,
        hold: float = 0.4,
    ) -> Self:
        """Go `depth` of the way into an exercise or reach in `move` seconds, hold, and return."""
        target = STANDING | (EXERCISES | REACHES)[pose]
        for name, degrees in (faults or {}).items():
            target[name] = target.get(name, 0.0) + degrees
        times = self._times(2 * move + hold)
        self.repetitions.append(Repetition(pose, self.seconds + move, self.seconds + move + hold))
        extent = depth * (ease(times / move) - ease((times - move - hold) / move))
        return self._perform({name: np.array(value) for name, value in target.items()}, extent)

    def run(
        self,
        seconds: float,
        *,
        faults: Mapping[str, float] | None = None,
        period: float = 0.74,
        gait: str = "running",
        speed: float = 0.0,
    ) -> Self:
        """Run or walk, with `period` seconds a stride, at `speed` m/s (0 is a treadmill)."""
        times = self._times(seconds)
        angles = gait_angles(gait, times / period)
        for name, degrees in (faults or {}).items():
            curve = angles.get(name, np.zeros_like(times))
            peak = (curve - curve.min()) / np.ptp(curve) if np.ptp(curve) else 1.0
            angles[name] = curve + degrees * peak
        extent = self._fade(times)
        clip = self._perform(angles, extent, speed)._clips[-1]
        if gait == "running":  # a runner leaves the ground, and is lowest in the middle of a step
            hips = self.height * (0.515 - 0.022 * np.cos(4 * np.pi * (times / period - 0.15)))
            clip[..., 1] += (extent * (hips - clip[:, 0, 1]))[:, None]
        return self

    def walk(self, seconds: float, *, period: float = 1.1, speed: float = 1.2) -> Self:
        """Walk with `period` seconds a stride, at `speed` m/s."""
        return self.run(seconds, period=period, gait="walking", speed=speed)

    def record(self) -> Recording:
        """Return all that has been done, as a sensor with this noise and these dropouts sees it."""
        random = np.random.default_rng(self.seed)
        joints = np.concatenate(self._clips) @ about("y", self.facing).T
        joints += random.normal(0, self.noise, joints.shape)
        joints[random.random(len(joints)) < self.dropouts] = np.nan
        return Recording.from_joints(np.arange(len(joints)) / self.rate, joints, "simulated")

    def _times(self, seconds: float) -> Array:
        return np.arange(max(1, round(seconds * self.rate))) / self.rate

    @staticmethod
    def _fade(times: Array) -> Array:
        return ease(times / 0.6) * ease((times[-1] - times) / 0.6)

    def _perform(self, angles: _Angles, extent: Array, speed: float = 0.0) -> Self:
        """Add a clip that goes `extent` (T,) of the way from standing to `angles`."""
        posture = {}
        for name in STANDING | angles:
            rest = STANDING.get(name, 0.0)
            posture[name] = rest + extent * (angles.get(name, rest) - rest)
        clip = skeletons(posture, self.height)
        ahead = self._distance + np.cumsum(extent) * speed / self.rate
        clip[..., 2] += ahead[:, None]
        self._distance = float(ahead[-1])
        self._clips.append(clip)
        return self
