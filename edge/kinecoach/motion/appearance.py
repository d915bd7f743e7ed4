"""What a person can be recognised by within one session: build, clothes and usual place."""

import warnings
from collections import deque
from dataclasses import dataclass
from math import inf, nan
from typing import NamedTuple

import numpy as np

from kinecoach.motion.skeleton import Array, Joint

_BONES = np.array(
    [(Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT)]
    + [
        (Joint[f"{start}_{side}"], Joint[f"{end}_{side}"])
        for side in ("LEFT", "RIGHT")
        for start, end in (
            ("HIP", "KNEE"),
            ("KNEE", "ANKLE"),
            ("SHOULDER", "ELBOW"),
            ("ELBOW", "WRIST"),
        )
    ]
)


@dataclass(frozen=True)
class AppearanceSettings:
    """How appearances are compared and remembered."""

    lightness: float = 0.5  # its weight in a colour, since it changes with where somebody stands
    sample_every: float = 0.25  # seconds
    samples: int = 240  # the latest ones, of which the medians are taken


APPEARANCE = AppearanceSettings()
_CHANNEL_WEIGHTS = np.array([APPEARANCE.lightness, 1.0, 1.0])


class Appearance(NamedTuple):
    """A person's measurements; NaN for what was not seen."""

    bones: Array  # metres, of the limbs and across the shoulders
    colours: Array | None  # (parts, 3) CIELAB

    def toward(self, other: "Appearance", share: float) -> "Appearance":
        """Move by a share of the way to a new measurement."""
        colours = other.colours
        if self.colours is not None and colours is not None:
            colours = _blended(self.colours, colours, share)
        return Appearance(_blended(self.bones, other.bones, share), colours)

    def build_difference(self, other: "Appearance") -> float:
        """Return the share by which the bones that both show differ in all; NaN with none."""
        shared = np.isfinite(self.bones + other.bones)
        own, theirs = float(self.bones[shared].sum()), float(other.bones[shared].sum())
        return abs(own - theirs) / theirs if theirs else nan

    def colour_difference(self, other: "Appearance") -> float:
        """Return the mean CIELAB distance over the parts that both show; NaN with none."""
        if self.colours is None or other.colours is None:
            return nan
        distances = np.linalg.norm((self.colours - other.colours) * _CHANNEL_WEIGHTS, axis=1)
        shared = distances[np.isfinite(distances)]
        return float(shared.mean()) if len(shared) else nan


def appearance_of(joints: Array, colours: Array | None) -> Appearance:
    """Measure one skeleton (32, 3)."""
    return Appearance(np.linalg.norm(joints[_BONES[:, 0]] - joints[_BONES[:, 1]], axis=1), colours)


class UsualAppearance:
    """The medians of one person's appearance and place, over their last minute in view."""

    def __init__(self) -> None:
        self.seconds = 0.0  # for how long they have been in view, in all
        self._samples: deque[tuple[Appearance, Array]] = deque(maxlen=APPEARANCE.samples)
        self._medians: tuple[Appearance, Array] | None = None
        self._sampled_at = -inf

    def add(self, time: float, appearance: Appearance, place: Array) -> None:
        """Take note of the person, who is at `place` (3,)."""
        every = APPEARANCE.sample_every
        if (elapsed := time - self._sampled_at) >= every:
            self.seconds += elapsed if elapsed < 2 * every else every
            self._samples.append((appearance, place))
            self._sampled_at, self._medians = time, None

    @property
    def appearance(self) -> Appearance:
        """How they usually look."""
        return self._median_values()[0]

    @property
    def place(self) -> Array:
        """Where they usually are, (3,) in metres."""
        return self._median_values()[1]

    def _median_values(self) -> tuple[Appearance, Array]:
        if self._medians is None:
            colours = [one.colours for one, _ in self._samples if one.colours is not None]
            bones = _median([one.bones for one, _ in self._samples])
            appearance = Appearance(bones, _median(colours) if colours else None)
            self._medians = appearance, _median([place for _, place in self._samples])
        return self._medians


def _blended(old: Array, new: Array, share: float) -> Array:
    blend = old + share * (new - old)
    return np.where(np.isnan(blend), np.fmax(old, new), blend)


def _median(samples: list[Array]) -> Array:
    with warnings.catch_warnings(action="ignore"):  # about parts that were never seen
        median: Array = np.nanmedian(samples, axis=0)
    return median
