"""Staying on the learner when the tracker sees other people too, or renames them."""

from dataclasses import dataclass

import numpy as np

from kinecoach.motion.recording import NO_OTHERS, Frame
from kinecoach.motion.skeleton import Array, Joint

_REACH = 0.5  # metres that the pelvis may seem to move between frames
_SPEED = 1.5  # metres a second more while the learner is out of sight
_PATIENCE = 3.0  # seconds out of sight before someone else may become the learner


@dataclass(frozen=True)
class Body:
    id: float
    joints: Array  # (32, 3) metres, with the camera at the origin
    confidence: Array  # (32,)


class Follower:
    """Takes the person nearest the camera, then whoever is where the learner just was."""

    def __init__(self) -> None:
        self._id = np.nan
        self._place = np.zeros(3)
        self._seen_at = -np.inf
        self._bystanders: set[float] = set()  # ids that were in view together with the learner

    def step(self, time: float, bodies: list[Body]) -> Frame:
        away = time - self._seen_at
        candidates = [body for body in bodies if self._could_be_learner(body, away)]
        if not candidates:
            return Frame.empty(time)._replace(others=_joints_of(bodies))
        learner = min(candidates, key=lambda body: (body.id != self._id, self._distance(body)))
        self._id, self._place, self._seen_at = learner.id, learner.joints[Joint.PELVIS], time
        self._bystanders = {body.id for body in bodies if self._distance(body) > _REACH}
        others = _joints_of([body for body in bodies if body is not learner])
        return Frame(time, learner.joints, learner.confidence, others=others)

    def _could_be_learner(self, body: Body, away: float) -> bool:
        within_reach = self._distance(body) <= _REACH + _SPEED * away
        return within_reach and (away > _PATIENCE or body.id not in self._bystanders)

    def _distance(self, body: Body) -> float:
        return float(np.linalg.norm(body.joints[Joint.PELVIS] - self._place))


def distance_between(joints: Array, others: Array) -> float:
    """Return how many metres two skeletons (32, 3) are apart; infinity if they share no joint."""
    distances = np.linalg.norm(joints - others, axis=1)
    shared = np.sort(distances[np.isfinite(distances)])
    return float(shared[len(shared) // 2]) if len(shared) else np.inf


def _joints_of(bodies: list[Body]) -> Array:
    seen = [body.joints for body in bodies if body.confidence.any()]
    return np.array(seen) if seen else NO_OTHERS
