"""What is known of this learner, and asked of them, in one movement."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from kinecoach.motion.findings import Direction
from kinecoach.motion.skeleton import Array


@dataclass(frozen=True)
class LearnerProfile:
    """The lesson's rules under a prescription, and what the learner has shown so far."""

    strictness: float = 1.0  # all tolerances are divided by it
    tolerances: Mapping[str, float] = field(default_factory=dict)  # the coach's own, by angle
    watched: frozenset[str] = frozenset()  # angles that must stay steady, whatever their role
    unasked: frozenset[Direction] = frozenset()  # faults that are never put to the learner
    spared: frozenset[str] = frozenset()  # angles in which the teacher is not to be copied
    words: Mapping[Direction, str] = field(default_factory=dict)  # the coach's own
    bounds: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # prescribed limits
    goals: Mapping[str, float] = field(default_factory=dict)  # prescribed, in degrees by angle
    reach: float | None = None  # the share of the teacher's range that is their goal for now
    early: Array | None = None  # (C,) at the checkpoints, in their first repetitions
