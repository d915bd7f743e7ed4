"""The tuned constants with which attempts at poses are noticed.

Progress and rises are shares of the teacher's range. Evidence is in log-odds.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class WorkSettings:
    """How a demonstration shows which limbs do the work. Angles are in degrees."""

    least_shown: float = 10.0  # a teacher who moves less holds the pose throughout
    stance: float = 22.0  # how far from straight people stand, as trackers see them
    thigh: float = 27.0  # a thigh that moves further makes it no arm exercise,
    trunk: float = 27.0  # and so does a trunk
    sinking: float = 0.14  # and so many metres by which an upright person's hips sink or rise
    minor: float = 0.1  # a limb with less than this share of the busiest one's work only goes along
    guessed: float = 0.3  # the weight of a limb that the teacher's tracker only guessed
    rough: float = 1.6  # times the smoothest limb's roughness, from which a limb counts less
    lopsided: float = 0.6  # the difference from its mirror image that gives a movement a side
    before: float = 20.0  # by which progress is followed before the teacher's rest,
    past: float = 50.0  # and past the teacher's pose
    least_seen: float = 0.2  # the share of the work that must be in view


@dataclass(frozen=True)
class PeakSettings:
    """How progress is cut into repetitions."""

    least_rise: float = 0.15  # a quarter of the range gives no more, begun from another posture
    least_degrees: float = 7.0  # a smaller rise is sway, whatever the teacher's range
    smoothing: float = 0.04  # seconds
    forgetting: float = 0.015  # a second, by which the lowest point so far is forgotten
    fall: float = 0.55  # the share of its rise by which a repetition must come back,
    enough_fall: float = 0.4  # or this much progress,
    least_fall: float = 0.35  # if that is at least this share of its rise
    out: float = 0.65  # and ends below this progress
    home: float = 0.1  # the share of its rise within which it has not left, or has returned
    settling: float = 0.3  # seconds without coming further back that end it too
    fullest: float = 0.04  # the share of its rise that still counts as its fullest moment,
    held: float = 0.1  # and as holding the pose
    least_hold: float = 1.5  # seconds; a shorter hold is only the turn of the movement
    creep: float = 0.04  # of progress within a moment of a hold
    dwell: float = 0.4  # seconds in a pose that make it an attempt even if another follows directly
    found_there: float = 0.7  # the progress from which somebody first seen is in the pose
    under_way: float = 0.5  # and from which they are in the middle of a repetition
    rebound: float = 0.4  # the share of an attempt below which a swing right after it is none
    slowest: float = 30.0  # seconds that the start of a rise is remembered


@dataclass(frozen=True)
class EvidenceSettings:
    """How a peak is weighed. It is an attempt if its evidence is above 0."""

    model: float = 5.0  # what the model's verdict starts from,
    model_weight: float = 0.8  # plus its own log-odds times this,
    sustained: float = 0.25  # as kept up for so many seconds,
    arm_miss: float = 12.0  # less one for so many degrees by which working arms miss the pose
    geometry: float = 5.9  # for limbs that turn exactly the teacher's way,
    direction: float = 8.0  # less this for turning at right angles to it,
    model_in_geometry: float = 0.15  # less this share of the model's doubt,
    small: float = 5.0  # less this times what the rise lacks
    clear_rise: float = 0.4  # of this,
    besides: float = 2.0  # less this times how much more the body moves than working arms,
    free_besides: float = 0.7  # beyond this,
    striding: float = 10.0  # less this times how much a supporting thigh swings, for the other's,
    free_striding: float = 0.4  # beyond this,
    uneven: float = 15.0  # less this times what one working side lacks
    even: float = 0.3  # of this share of the other's range
    partial: float = 0.7  # the rise below which a movement is only partial
    brisk: float = 4.0  # less this for a partial movement of the body
    stride: float = 0.9  # in fewer seconds than this, which may be a step
    guessed: float = 4.0  # against both, if the working limbs were only guessed
    briefest: float = 0.12  # seconds more than half way up; a shorter peak needs the model
    walking: float = 15.0  # against both, for each metre between leaving and returning,
    step: float = 0.25  # beyond so many and the teacher's own; for a partial one, half as many
    cut_off: float = 5.0  # against both, times the range that an unfinished repetition lacks
    unreturned: float = 2.0  # against geometry, which cannot tell that from getting up or resting
    model_per_choice: float = 1.0  # against each, times the log of the poses that could be meant
    geometry_per_choice: float = 3.0
    repeat_within: float = 8.0  # seconds after an attempt in which only its pose counts as meant
    # Between two accounts of one movement:
    repeat: float = 2.0  # for such a repeat
    geometry_in_rank: float = 0.3
    due: float = 1.0  # for the pose that the routine has next
    wanted: float = 3.0  # for the side that is asked for


@dataclass(frozen=True)
class MarkSettings:
    """How a teacher's mark is read."""

    near: float = 0.2  # seconds within which the teacher must have been seen
    rough: float = 0.7  # seconds by which a coach's time may miss the pose
    moving: float = 12.0  # degrees of posture in 0.3 s from which the teacher is in mid-movement,
    swing: float = 60.0  # and from which it is a throw or a kick, whose moment that is
    clear: float = 50.0  # degrees of posture that are surely the way into the pose, and no drift
    slowest: float = 10.0  # seconds that the way into a pose, or out of it, may take
    detour: float = 0.6  # what each degree of a detour on the way to rest costs,
    waiting: float = 0.04  # and each second, as a share of that clear way
    longest: float = 300.0  # seconds looked at on either side of a mark


@dataclass(frozen=True)
class ProposingSettings:
    """How poses are found in an unmarked take. Sizes are the degrees of `posture_distance`."""

    outing: tuple[float, float] = (0.4, 20.0)  # its least and most seconds; a longer one is a hold
    reach: float = 22.0  # by which an outing must stand out,
    clear: float = 3.0  # plus this times the tracker's jitter
    toward_standing: float = 0.95  # the worth of such an outing, which only settles a tie
    cut: float = 60.0  # a step between two postures that is a cut in the recording,
    lone: float = 5.0  # if it is so many times its neighbours
    hold: float = 0.55  # seconds for which a hold
    still: float = 6.0  # stays within this size,
    distinct: float = 40.0  # this far from standing and from its neighbours
    walking: float = 0.3  # metres a second across the floor, with an outing
    stride: float = 90.0  # no larger than this, are walking
    toward_lying: float = 0.6  # the worth of an outing that ends flat on the back
    noise: tuple[float, float] = (0.7, 0.03)  # a limb counts less past degrees + a share of range
    same: float = 0.25  # the share of their size within which two showings are of one pose,
    same_in_a_row: float = 0.65  # or this, within a set
    same_set: float = 0.16  # or this, between two even sets
    same_posture: float = 38.0  # between whole postures, for repeats that are not in a row
    pause: float = 3.0  # seconds between repeats in a row
    reverse: float = 0.6  # minus the cosine from which one turn is only the way back from another
    idle: tuple[float, float] = (0.3, 0.02)  # the weight of idle limbs of the working kind; others
    slight: float = 0.35  # of a repeated exercise's size


@dataclass(frozen=True)
class RoleSettings:
    """How a teacher's repetitions show what each angle is to a pose. Angles are in degrees."""

    work: tuple[float, float] = (0.15, 0.45)  # the share of the work of a working limb, and trunk
    purpose: float = 0.5  # the share of the largest change that makes an angle part of the purpose,
    least_purpose: float = 6.0  # from this size on
    raised: float = 45.0  # the elevation from which moving in an arm's own plane is raising it
    in_plane: float = 0.85  # the share of its elevation that it must have in that plane
    off_plane: float = 0.25  # and the share in the other from which it is between the two
    placed: float = 60.0  # the elevation from which an idle arm is held there on purpose
    lying: float = 0.6  # the cosine with the vertical below which a trunk lies
    straight: float = 25.0  # a hip or knee that is bent less is meant to be straight
    squatting: float = 0.3  # the share of the thighs' turn by which people lean anyway
    still: float = 10.0  # the change below which a steady part is meant to keep still
    lifted: float = 0.15  # metres between the ankles' heights that show a foot off the floor
    seated: float = 35.0  # hip flexion at rest
    covered: float = 1.15  # times the furthest of a teacher's own repeats, which must pass


@dataclass(frozen=True)
class ReportingSettings:
    """When a pose is looked at, and what an attempt tells."""

    glance: float = 0.25  # seconds between two looks for stillness
    moment: float = 0.5  # seconds of a hold that are judged together
    notable: float = 0.18  # the severity from which an attempt lists a deviation that is no fault,
    plain: float = 10.0  # if it has so many degrees
    long_enough: float = 0.6  # the share of a hold that passes


ROLES, REPORTING = RoleSettings(), ReportingSettings()
WORK, PEAKS, EVIDENCE = WorkSettings(), PeakSettings(), EvidenceSettings()
MARKS, PROPOSING = MarkSettings(), ProposingSettings()
