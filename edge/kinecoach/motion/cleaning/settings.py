"""The tuned constants with which a body tracker's errors are repaired, one class for each stage."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FlipSettings:
    """How front/back flips are found.

    Which way somebody faces is a vote. A total of 1 settles it, and the total is capped there so
    that it can be overturned.
    """

    turn_noise: float = 25.0  # degrees that a body may seem to turn between two frames,
    turn_speed: float = 450.0  # plus so many a second
    twisted: float = 75.0  # degrees between hips and shoulders that show half a body flipped
    continuous: float = 0.5  # seconds unseen after which the person may face any way
    new_person: float = 2.0  # seconds unseen after which the vote starts again
    shaken: float = 0.3  # seconds after a flip in which the limbs are unreliable too
    longest_wait: float = 6.0  # seconds for which frames wait for the vote
    per_second_agreed: float = 0.35  # votes for the way that the tracker has them face,
    per_metre_walked: float = 2.5  # for the way that they walk,
    per_second_knees_bent: float = 4.0  # and for the way that their knees point
    walking: float = 0.4  # metres a second from which somebody walks
    speed_window: float = 0.3  # seconds over which that speed is averaged
    knees_bent: float = 0.14  # metres that the knees are ahead of the hips and ankles
    distrust: float = 3.0  # seconds after a flip in which the body can overrule the tracker


@dataclass(frozen=True)
class SwapSettings:
    """How left/right swaps of the arms or the legs are found."""

    continuous: float = 0.15  # seconds between frames beyond which nothing can be predicted
    longest_swap: float = 0.7  # seconds; after that it is likelier that we swapped wrongly
    surprise: float = 0.06  # metres that limbs must be, on average, from where they were heading,
    acceleration: float = 50.0  # plus this many m/s² times the squared time between frames
    better: float = 1.5  # times nearer that exchanging them must bring them
    furthest_ahead: float = 2.0  # times the last step between frames that a heading is followed


@dataclass(frozen=True)
class LeapSettings:
    """How far a joint can have moved since it was last believed."""

    noise: float = 0.07  # metres that any joint may seem to move
    from_rest: float = 2.0  # metres a second that it may reach at once,
    speeding_up: float = 1.3  # plus this many times its recent speed
    first_speed: float = 5.0  # metres a second, since a recording can start in full flight
    memory: float = 0.25  # seconds over which the recent speed is forgotten
    believed_after: float = 0.15  # seconds; under the longest bridge, which ramps a lasting step


@dataclass(frozen=True)
class GapSettings:
    """Which gaps are bridged."""

    longest_bridge: float = 0.21  # seconds between two frames that show the joint


@dataclass(frozen=True)
class JitterSettings:
    """How jitter and one-frame jumps are smoothed."""

    pull: float = 0.8  # how far a resting joint is drawn to the line between its neighbours in time
    brisk: float = 0.9  # metres a second at which that pull is halved
    memory: float = 0.15  # seconds for which a joint counts as brisk, so a sharp turn stays sharp
    jump: float = 0.04  # metres off that line which make a jump,
    acceleration: float = 180.0  # plus what this many m/s² would explain,
    out_and_back: float = 0.6  # if that is also this share of the travel between the neighbours


FLIPS, SWAPS, LEAPS = FlipSettings(), SwapSettings(), LeapSettings()
GAPS, JITTER = GapSettings(), JitterSettings()
