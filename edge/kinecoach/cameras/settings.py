"""The tuned constants of the camera trackers. What a user can set is in `CameraSettings`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BlazePoseSettings:
    """How people are found in pictures, and followed from one to the next."""

    shortest_step: float = 1 / 40  # seconds between a file's tracked pictures; slow motion has more
    margin: float = 2.5  # a crop's side over the distance from the hips to above the head
    least_crop: int = 16  # pixels
    sure: float = 0.8  # the probability that a crop shows a person: to start following,
    still_there: float = 0.5  # and to go on
    about_as_sure: float = 2.0  # log-odds below the best detection within which the largest wins
    most_people: int = 3
    search_every: int = 15  # pictures, while somebody is followed already
    apart: float = 0.1  # of a crop's side, between the hips of two people
    clothes_visible: float = 0.5  # the probability from which a limb's colour is sampled


@dataclass(frozen=True)
class LiftingSettings:
    """How BlazePose's points are placed in front of the camera."""

    focal: float = 0.8  # of the picture's longer side; a usual lens, since a video names none
    seen: float = 0.7  # the probability of being visible from which a point is observed,
    guessed: float = 0.1  # and from which it is predicted
    least_weight: float = 0.01  # of a hidden point, in the body's size
    distances: tuple[float, float] = (0.3, 30.0)  # the least and most metres to a person
    smoothing: float = 0.2  # the share of a change in distance that each picture takes up
    remembered: int = 8  # people whose distance is kept
    patch: int = 3  # pixels each way, over which a depth is the median
    least_depths: int = 3  # joints with a measured depth that are needed to place the body
    agrees: float = 200.0  # mm; a depth further from the network's guess is of what hides the joint


@dataclass(frozen=True)
class GravitySettings:
    """How a Kinect finds which way is up."""

    imu_samples: int = 40  # of which the median is taken
    level_again: float = 30.0  # seconds with nobody in view; the camera may have been moved


BLAZEPOSE, LIFTING, GRAVITY = BlazePoseSettings(), LiftingSettings(), GravitySettings()
