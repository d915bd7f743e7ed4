"""The tuned constants with which rhythms are taught, followed and compared.

The lead is the sum of angles that swings once a cycle. The DMP's gains are in `dmp.py`, beside the
bounds that they must keep.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class StrideSettings:
    """How cycles are found and followed. All are integers, so that every machine agrees.

    Times are in microseconds. A value of n that is called a part means one n-th.
    """

    shortest_cycle: int = 250_000
    longest_cycle: int = 10_000_000
    uneven_time: int = 3  # times longer than the other that half a cycle must not be,
    uneven_size: int = 2  # nor so many times larger
    longest_gap: int = 450_000  # beyond this, and half a cycle, the phase is anyone's guess
    least_seen: int = 60  # per cent of the lead's weight that must be in view
    rehearsals: int = 6  # times that the DMP goes over the cycle on which it locks
    head_start: int = 8  # the part of a cycle before that from which it catches up
    in_step: int = 3  # the part of a cycle, around the lead's phase, in which the DMP's must lie
    misfit_window: int = 8  # the part of a cycle over which the lead's misfit is averaged
    most_misfit: int = 5  # the part of the lead's range beyond which the rhythm has stopped
    period_ratio: tuple[int, int] = (2, 3)  # the furthest a stride's period may be from the lead's
    hesitation: int = 125  # per cent of the stride just before, beyond which one is no stride
    overlap: int = 4  # the part of a cycle by which a stride may overlap the one before


@dataclass(frozen=True)
class CycleSettings:
    """When a cycle can be fitted, judged and measured at all."""

    least_seen: float = 0.7  # the share of its frames in which a channel must be seen to be fitted
    roughness: float = 2e-5  # the fit's penalty on a harmonic, times its order to the fourth
    observed: float = 0.8  # the share of its frames in which an angle must be well tracked
    far_period: float = 1.5  # times longer or shorter than any expert's
    far_speed: float = 1.2  # metres a second slower or faster than any
    clear_bounce: float = 0.008  # leg lengths, which tell running from walking
    moving: float = 0.3  # the share of the widest range that makes an angle a working one
    least_range: float = 10.0  # degrees; the ratio of two smaller ranges is mostly noise
    busy: float = 2.0  # periods after a cycle in which the learner is taken to go on


@dataclass(frozen=True)
class ExpertSettings:
    """How much each expert, and each of their angles, counts."""

    least_scatter: float = 1.0  # degrees from stride to stride that any angle is taken to have
    pace_reach: float = 0.2  # of the pace: experts much further off than the nearest hardly count
    least_pace: float = 0.5  # below this, a gap in pace is a share of this instead


@dataclass(frozen=True)
class GaitSettings:
    """How pace and stance are read from a stride."""

    stride: float = 1.8  # metres, between walking and running: assumed when no ankle is seen
    leg: float = 0.85  # metres from hip to ankle of the adult in whose speeds a pace is given
    behind: float = 0.05  # leg lengths behind the hips at which a foot is in mid-stance
    sharpness: float = 14.0  # of the bell around mid-stance, which spans about a seventh of a cycle


@dataclass(frozen=True)
class TeachingSettings:
    """How a rhythm is fitted to experts' recordings."""

    # Finding the lead:
    lag: float = 0.2  # seconds over which the hips' changes are compared
    alternating: float = 0.3  # minus the correlation of those changes from which it is a gait,
    least_hip_spread: float = 5.0  # if each hip has a standard deviation of so many degrees
    least_seen: float = 0.5  # the share of the best-seen angle's frames that an angle in it needs
    least_share: float = 0.3  # and the share of its largest weight
    # Cutting cycles:
    range_percentiles: tuple[float, float] = (2.0, 98.0)  # that span the lead's range
    swing: float = 0.2  # of the experts' range of the lead, which a learner must reach
    least_swing: float = 12.0  # degrees; a tracker's jitter can come close to this
    typical_period: float = 0.2  # the share of the median period by which a cycle may differ,
    typical_size: float = 0.7  # and the share of the median size that it must reach
    longest_gap: float = 0.25  # of a cycle, in which the lead may be unseen
    # Aligning them:
    rough_weight: float = 0.1  # in telling the phase: of the pelvis and the ankles,
    arm_weight: float = 0.3  # and, for the DMP, of the arms
    same_pace: float = 0.06  # takes of one expert that are closer than this share are pooled


STRIDES, CYCLES, EXPERTS = StrideSettings(), CycleSettings(), ExpertSettings()
GAIT, TEACHING = GaitSettings(), TeachingSettings()
