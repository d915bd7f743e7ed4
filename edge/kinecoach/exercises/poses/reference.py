"""Working out from a teacher's repetitions what matters in a pose, and how much.

The purpose is the working angles and their range. The trunk, a supporting leg and the rest of a
working limb must stay steady. Other arms are free, and legs have no part in an arm exercise.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kinecoach.exercises.poses.excursion import Excursion
from kinecoach.exercises.poses.keyframes import FULLEST, Example, KeyFrames
from kinecoach.exercises.poses.settings import ROLES
from kinecoach.exercises.reference import Mistake, Reference, Rest
from kinecoach.exercises.repetition import Checkpoint, Checkpoints, Repetition
from kinecoach.exercises.tolerances import POSES
from kinecoach.motion.angles import ANGLE_INDEX, ANGLE_NAMES, OTHER_ANGLE, SIDES, lacks_trunk
from kinecoach.motion.averages import mean_of, median_of
from kinecoach.motion.directions import IS_THIGH, LIMBS, limb_directions, mean_direction
from kinecoach.motion.findings import Role
from kinecoach.motion.parts import joint_of, limb_of, region_of, side_and_rest
from kinecoach.motion.skeleton import Array, Joint, other_side

_HIPS = [ANGLE_INDEX[f"{side}_hip_flexion"] for side in SIDES]
_LIMB_REGIONS = np.array(
    ["trunk"] * 2 + [f"{s}_{part}" for part in ("arm", "leg") for s in SIDES for _ in range(2)]
)
assert len(_LIMB_REGIONS) == len(LIMBS)


class PoseStandard:
    """All that the examples of one pose show, for one side."""

    def __init__(
        self,
        examples: Sequence[Example],
        excursion: Excursion,
        watched: frozenset[str] = frozenset(),
    ) -> None:
        """Examples of the other side are mirrored. `watched` angles are never free."""
        self.excursion, self._watched = excursion, watched
        self.is_upright = lacks_trunk(examples[0].frames.joints)
        frames = [_on_the_side_of(excursion, one.frames) for one in examples]
        goes = [(one, own, self.repetition(own)) for one, own in zip(examples, frames, strict=True)]
        self._mistakes = [(one.mistake, go) for one, _, go in goes if one.mistake]
        self.shown = [go for one, _, go in goes if not one.mistake]
        self.people = np.array([one.person for one in examples if not one.mistake])
        sure = np.array([go.angles * np.where(go.is_sure, 1, np.nan) for go in self.shown])
        if excursion.side == "both" and _is_lying(excursion):  # the near limbs stand for the far
            sure = np.where(np.isnan(sure), sure[..., OTHER_ANGLE], sure)
        self._each = np.array([median_of(sure[self.people == p]) for p in np.unique(self.people)])
        self.angles = mean_of(self._each)  # (key frames, angles)
        self._sure = sure
        self._fullest = np.array([own.joints[FULLEST] for one, own, _ in goes if not one.mistake])
        self.limbs = mean_direction(limb_directions(self._fullest))  # in the pose
        self._change = np.nan_to_num(self.angles[FULLEST] - self.angles[0])

    def repetition(self, frames: KeyFrames) -> Repetition:
        """Measure key frames as the teacher's are."""
        return frames.repetition(self.excursion.side, self.is_upright)

    @cached_property
    def working_regions(self) -> list[str]:
        """Those of left_arm, right_leg, trunk and so on that do the work."""
        shares = {
            r: self.excursion.weights[r == _LIMB_REGIONS].sum() for r in _LIMB_REGIONS.tolist()
        }
        if self.excursion.side == "both" and _is_lying(self.excursion):
            shares = {r: max(share, shares[other_side(r)]) for r, share in shares.items()}
        return [r for r, share in shares.items() if share > ROLES.work[r == "trunk"]]

    @cached_property
    def seen_regions(self) -> set[str]:
        """The arms and legs that the teacher's tracker really observed."""
        hinges = [a for a in ANGLE_NAMES if a.endswith(("knee_flexion", "elbow_flexion"))]
        sure = np.mean([go.is_sure for go in self.shown], axis=0)
        return {region_of(angle) for angle in hinges if sure[ANGLE_INDEX[angle]] > 0.5}

    def copied_limbs(self, learner: Array) -> NDArray[np.bool_]:
        """Say which limbs (10,) a mirror shows the teacher on: not the legs of somebody seated."""
        is_leg = np.char.endswith(_LIMB_REGIONS, "leg")
        is_seated = learner[[6, 8], 2].mean() > np.sin(np.radians(ROLES.seated))
        return np.asarray(~(is_leg & is_seated & self.excursion.is_arm_work & (not self.posture)))

    @cached_property
    def posture(self) -> str:
        """How the body lies, for the wording: prone, supine or curling; empty if it is upright."""
        rest, pose = self.excursion.start[0], self.limbs[0]
        if not _is_lying(self.excursion):
            return ""
        return "prone" if rest[2] > 0 else "curling" if pose[1] > rest[1] + 0.1 else "supine"

    @cached_property
    def reference(self) -> Reference:
        points = Checkpoints(self._checkpoints())
        columns, count = points.columns, len(self._each)
        mean, rest = self.angles[FULLEST, columns], self.angles[0, columns]
        priors = np.array([self._prior(point) for point in points.points]).reshape(-1, 2).T
        alone = POSES.alone[0] + POSES.alone[1] * priors
        for row, point in enumerate(points.points):
            if point.role == "free" and not self._is_placed(point.angle):
                alone[:, row] = np.inf  # a resting arm may rest anywhere
            elif self._is_straight_body(point):
                alone[:, row] = priors[:, row]
        # One teacher's habits are part of the difference to any learner; several average out.
        priors *= np.sqrt((1 + 1 / count) / 2)
        values, starts = self._each[:, FULLEST, columns], self._each[:, 0, columns]
        spread = np.nan_to_num(np.sqrt(mean_of((values - starts - mean + rest) ** 2)))
        own = np.nan_to_num(self._sure[:, FULLEST, columns] - mean)
        own -= np.nan_to_num(self._sure[:, 0, columns] - rest) * ~points.is_purpose
        shown = np.array([-own.min(axis=0), own.max(axis=0)]) * (count == 1)
        tolerance = np.maximum(np.maximum(priors, POSES.spreads * spread), ROLES.covered * shown)
        apart = np.nan_to_num([values - mean, values - starts - mean + rest]).reshape(2 * count, -1)
        between = ROLES.covered * np.array([-apart.min(axis=0), apart.max(axis=0)])
        mistakes = tuple(
            Mistake(words, np.array([go.angles[0, columns] - rest, points.read(go)[0] - mean]))
            for words, go in self._mistakes
        )
        return Reference(
            points,
            mean,
            tolerance,
            Rest(self.angles[:, columns], np.maximum(alone, tolerance), np.maximum(between, 0)),
            jitter=np.median([go.jitter[columns] for go in self.shown], axis=0)
            / np.sqrt(len(self.shown)),
            view=float(np.median([go.view for go in self.shown])),
            mistakes=mistakes,
        )

    def reference_for(self, repetition: Repetition) -> Reference:
        """Somebody seated for an arm exercise is not judged by their legs, or by how they sit."""
        hips = np.nan_to_num(repetition.angles[0, _HIPS]).mean()
        is_seated = self.excursion.is_arm_work and not self.posture and hips > ROLES.seated
        return self._seated if is_seated else self.reference

    @property
    def working(self) -> list[Checkpoint]:
        """The checkpoints of the purpose, the largest movement first."""
        own = [point for point in self.reference.checkpoints.points if point.role == "purpose"]
        return sorted(own, key=lambda point: -abs(self._change_of(point)))

    @property
    def extremes(self) -> dict[str, tuple[float, float]]:
        """The least and most degrees that any example shows, by angle."""
        angles = np.concatenate([go.angles for go in self.shown]).T
        known = (
            (name, own[np.isfinite(own)]) for name, own in zip(ANGLE_NAMES, angles, strict=True)
        )
        return {name: (float(own.min()), float(own.max())) for name, own in known if len(own)}

    @cached_property
    def _seated(self) -> Reference:
        reference, points = self.reference, self.reference.checkpoints.points
        assert reference.rest
        is_leg = np.array([region_of(point.angle).endswith("leg") for point in points])
        is_trunk = np.array([region_of(point.angle) == "trunk" for point in points])
        return replace(
            reference,
            mean=np.where(is_leg, np.nan, reference.mean),
            tolerance=np.hypot(reference.tolerance, np.where(is_trunk, *POSES.seated)),
            rest=reference.rest._replace(alone=np.where(is_trunk, np.inf, reference.rest.alone)),
        )

    def _checkpoints(self) -> list[Checkpoint]:
        names = [name for name in ANGLE_NAMES if side_and_rest(name)[1] in POSES.steady]
        points = {name: Checkpoint(name, "fullest", self.posture) for name in names}
        for side in SIDES:
            self._settle_arm(side, points)
        purpose = self._purpose(points)
        roles: dict[str, Role | None] = {
            n: "purpose" if n in purpose else self._role(n) for n in points
        }
        chosen = [points[name]._replace(role=role) for name, role in roles.items() if role]
        return [point._replace(moment=point.moment or self._manner(point)) for point in chosen]

    def _purpose(self, points: dict[str, Checkpoint]) -> set[str]:
        """The angles that change most in the working regions, and one of them for each joint."""
        sizes: dict[str, tuple[float, str]] = {}
        for name, point in points.items():
            # A limb's turn about itself is rough to measure, and seldom all that it does.
            size = abs(self._change_of(point)) * (region_of(name) in self.working_regions)
            swings = self.excursion.weights[list(LIMBS).index(limb_of(name))]
            is_turn = name.endswith(("hip_rotation", "shoulder_rotation"))
            size *= min(swings / ROLES.work[1], 1) ** 2 if is_turn else 1
            size *= 1.5 if name.endswith("elevation") or point.source else 1  # height comes first
            sizes[joint_of(name)] = max(sizes.get(joint_of(name), (0.0, "")), (size, name))
        changes = {
            name: abs(self._change_of(points[name])) for size, name in sizes.values() if size
        }
        least = max(ROLES.purpose * max(changes.values(), default=0), ROLES.least_purpose)
        return {name for name, change in changes.items() if change > least}

    def _manner(self, point: Checkpoint) -> str:
        """For the wording of an upright pose: whether a part stays still, or is a lifted leg."""
        region, change = region_of(point.angle), self._change_of(point)
        if point.role == "steady" and abs(change) < ROLES.still:
            is_neutral = abs(self.angles[FULLEST, ANGLE_INDEX[point.angle]]) < ROLES.straight
            is_lifted = region in self.working_regions and region != "trunk"
            return "still" * bool(is_neutral and not is_lifted)
        if point.role == "purpose" and point.angle.endswith("hip_flexion") and change > 0:
            ankles = self._fullest[:, [Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT], 1].mean(axis=0)
            return "lifted" * bool(
                np.ptp(ankles) > ROLES.lifted and self.working_regions == [region]
            )
        return ""

    def _settle_arm(self, side: str, points: dict[str, Checkpoint]) -> None:
        """Keep one account of where an arm is. A raised one has a height, named after its plane."""
        *planes, height = (f"{side}_shoulder_{n}" for n in ("flexion", "abduction", "elevation"))
        pose = dict(zip(ANGLE_NAMES, np.nan_to_num(self.angles[FULLEST]), strict=True))
        plane = max(planes, key=lambda name: abs(pose[name]))
        if pose[height] < ROLES.raised or pose[plane] < 0 or self.posture:
            del points[height]
        elif pose[plane] > ROLES.in_plane * pose[height]:
            del points[height]
            points[plane] = Checkpoint(plane, "fullest", "raised", source=height)
        else:  # between two planes, one of them is enough to say where
            del points[plane]

    def _role(self, angle: str) -> Role | None:
        region = region_of(angle)
        if region == "trunk" or region in self.working_regions or angle in self._watched:
            return "steady"
        if region.endswith("leg"):
            return "steady" if self.posture or not self.excursion.is_arm_work else None
        return "free"

    def _prior(self, point: Checkpoint) -> tuple[float, float]:
        name, change = side_and_rest(point.source or point.angle)[1], self._change_of(point)
        if point.role == "purpose":
            short = (
                POSES.rotation if "rotation" in name else POSES.shortfall[name.partition("_")[0]]
            )
            short = min(short, max(POSES.of_range * abs(change), POSES.least))
            return (short, POSES.excess * short) if change > 0 else (POSES.excess * short, short)
        if self._is_straight_body(point):
            return POSES.straight_body, POSES.straight_body
        less, more = (POSES.free, POSES.free) if point.role == "free" else POSES.steady[name]
        along, stiller = POSES.moving_along * abs(change), POSES.stiller * change
        if point.angle == "trunk_flexion" and not self.posture:
            thighs = self.excursion.travel[IS_THIGH].min()
            along = max(along, POSES.moving_along * ROLES.squatting * thighs)
        if (
            point.angle.endswith(("shoulder_flexion", "shoulder_abduction"))
            and point.role != "free"
        ):
            along = max(along, POSES.between_planes * self._is_between_planes(point.angle))
        return less + along + max(stiller, 0), more + along - min(stiller, 0)

    def _change_of(self, point: Checkpoint) -> float:
        return float(self._change[ANGLE_INDEX[point.source or point.angle]])

    def _is_between_planes(self, angle: str) -> bool:
        side, _ = side_and_rest(angle)
        *planes, height = (
            abs(self.angles[FULLEST, ANGLE_INDEX[f"{side}_shoulder_{name}"]])
            for name in ("flexion", "abduction", "elevation")
        )
        return bool(height > ROLES.raised and min(planes) > ROLES.off_plane * height)

    def _is_placed(self, angle: str) -> bool:
        """Whether the teacher holds that arm somewhere on purpose."""
        height = ANGLE_INDEX[f"{side_and_rest(angle)[0]}_shoulder_elevation"]
        return bool(self.angles[FULLEST, height] > ROLES.placed) and "shoulder" in angle

    def _is_straight_body(self, point: Checkpoint) -> bool:
        is_straight = abs(self.angles[FULLEST, ANGLE_INDEX[point.angle]]) < ROLES.straight
        is_joint = point.angle.endswith(("hip_flexion", "knee_flexion"))
        return bool(self.posture == "prone" and is_joint and is_straight)


def _is_lying(excursion: Excursion) -> bool:
    return bool(excursion.start[0].any() and abs(excursion.start[0, 1]) <= ROLES.lying)


def _on_the_side_of(excursion: Excursion, frames: KeyFrames) -> KeyFrames:
    if excursion.side == "both":
        return frames

    def likeness(own: KeyFrames) -> float:
        rest, pose = limb_directions(own.joints[[0, FULLEST]])
        stroke: Array = (excursion.pose - excursion.start) * excursion.weights[:, None]
        return float(np.sum((pose - rest) * stroke))

    return max(frames, frames.mirrored(), key=likeness)
