"""The expert database: who a cycle is most like, and what the experts do at its pace."""

from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinecoach.exercises.rhythms.channels import CHANNELS
from kinecoach.exercises.rhythms.cycles import ORDERS, Harmonics, best_shift, curves, shifted
from kinecoach.exercises.rhythms.rhythm import SCATTER_POINTS, Rhythm
from kinecoach.exercises.rhythms.settings import EXPERTS
from kinecoach.motion.averages import mean_of
from kinecoach.motion.skeleton import Array

_ANGLES = slice(len(CHANNELS))


class Blend(NamedTuple):
    """Each expert at one pace, as a mix of two of their takes. All fields are (experts,)."""

    slower: NDArray[np.intp]
    faster: NDArray[np.intp]
    share: Array  # of the faster take
    gaps: Array  # between the pace and the expert's range, as a share of the pace

    def of(self, values: Array) -> Array:
        """Mix the takes' values (takes, n) into the experts' values (experts, n)."""
        slower = values[self.slower]
        return slower + self.share[:, None] * (values[self.faster] - slower)

    def statistics(self, values: Array) -> tuple[Array, Array, Array]:
        """Return the mean, standard deviation and effective number of experts, each (n,).

        `values` are the takes' (takes, n). Experts count less the further they are from the pace.
        """
        blended = self.of(values)
        weights = np.exp(-(((self.gaps - self.gaps.min()) / EXPERTS.pace_reach) ** 2))[:, None]
        weights = weights * np.isfinite(blended)
        total = weights.sum(axis=0)
        weights /= np.where(total > 0, total, np.nan)
        blended = np.nan_to_num(blended)
        mean, count = np.sum(weights * blended, axis=0), 1 / np.sum(weights**2, axis=0)
        variance = np.sum(weights * (blended - mean) ** 2, axis=0)
        return mean, np.sqrt(variance * count / np.maximum(count - 1, 0.5)), count


class Match(NamedTuple):
    """A learner's cycle beside that of the expert whom it is most like."""

    expert: str
    cycle: Harmonics  # the learner's, aligned with the experts'
    nearest: Harmonics  # that expert's, at the learner's pace


class Experts:
    """All takes of one rhythm, arranged for looking up by pace."""

    def __init__(self, rhythm: Rhythm) -> None:
        self.takes = sorted(rhythm.takes, key=lambda take: (take.expert, take.pace))
        self.means = np.array([take.mean for take in self.takes])
        self._paces = np.array([take.pace for take in self.takes])
        self._scatters = np.array([take.scatter[_ANGLES] for take in self.takes])
        self.overall = mean_of(self.means[:, _ANGLES])
        self._known = np.isfinite(self.overall[:, 0])
        # An angle counts for as much as people repeat it from stride to stride.
        self._weights = np.nan_to_num(
            1 / (mean_of(self._scatters**2).mean(1) + EXPERTS.least_scatter**2)
        )

        filled = np.where(np.isnan(self.means[:, _ANGLES]), self.overall, self.means[:, _ANGLES])
        vectors = self._vectors(filled)
        self._flat = vectors.reshape(len(vectors), -1).astype(np.float32)
        self._squares = np.sum(vectors**2, axis=2)
        self._spans = np.sum(np.diff(vectors, axis=0, append=vectors[-1:]) ** 2, axis=2)

        # Each expert's range of paces is cut into stretches between two takes.
        stretches = []
        for _, group in groupby(range(len(self.takes)), key=lambda take: self.takes[take].expert):
            own = list(group)
            bounds = [-np.inf, *self._paces[own[1:-1]], np.inf]
            pairs = list(pairwise(own)) or [(own[0], own[0])]
            stretches += [
                (*pair, *ends) for pair, ends in zip(pairs, pairwise(bounds), strict=True)
            ]
        slower, faster, self._from, self._to = map(np.array, zip(*stretches, strict=True))
        self._slower, self._faster = slower.astype(np.intp), faster.astype(np.intp)

    def at_pace(self, pace: float) -> Blend:
        """Choose for each expert the two takes around a pace, or else the nearest ones."""
        chosen = (self._from <= pace) & (pace < self._to)
        slower, faster = self._slower[chosen], self._faster[chosen]
        low, high = self._paces[slower], self._paces[faster]
        nearest = np.clip(pace, low, high)
        gaps = np.abs(pace - nearest) / np.maximum(np.abs(nearest), EXPERTS.least_pace)
        return Blend(slower, faster, (nearest - low) / np.maximum(high - low, 1e-9), gaps)

    def match(self, cycle: Harmonics, pace: float) -> Match:
        """Align a cycle with the experts', and find whom it is most like at this pace."""
        cycle = shifted(cycle, best_shift(cycle[_ANGLES], self.overall, self._weights))
        shared = self._known & np.isfinite(cycle[_ANGLES, 0])
        vector = self._vectors(cycle[_ANGLES]).ravel().astype(np.float32)
        # Squared distances, less the learner's own square: to each take, then to each blend.
        to_takes = self._squares @ shared - 2 * (self._flat @ vector)
        slower, faster, share, _ = self.at_pace(pace)
        distances = (1 - share) * to_takes[slower] + share * to_takes[faster]
        best = np.argmin(distances - share * (1 - share) * (self._spans @ shared)[slower])
        nearest = (1 - share[best]) * self.means[slower[best]] + share[best] * self.means[
            faster[best]
        ]
        return Match(self.takes[slower[best]].expert, cycle, nearest)

    def band(self, pace: float) -> tuple[Array, Array]:
        """Return the experts' mean and standard deviation (channels, SCATTER_POINTS) at a pace."""
        blend, shape = self.at_pace(pace), self._scatters.shape
        values = curves(self.means[:, _ANGLES], SCATTER_POINTS).reshape(shape[0], -1)
        mean, between, _ = blend.statistics(values)
        within = blend.statistics(self._scatters.reshape(shape[0], -1) ** 2)[0]
        return mean.reshape(shape[1:]), np.sqrt(between**2 + within).reshape(shape[1:])

    def _vectors(self, cycles: Harmonics) -> Array:
        """Real vectors (..., channels, n) whose distance is the weighted RMS over the phase."""
        scale = np.sqrt(self._weights[:, None] * np.where(ORDERS, 0.5, 1.0))
        vectors = ((cycles - self.overall) * scale).view(np.float64)
        return np.where(np.isnan(vectors), 0.0, vectors)
