"""Following the learner through poses that have an order."""

from collections.abc import Sequence

from kinecoach.events import Step


class Routine:
    """After its last pose a routine starts again."""

    def __init__(self, poses: Sequence[str]) -> None:
        self._poses = poses
        self._due = 0

    def start(self, time: float) -> Step:
        return Step(t=time, step=self._poses[self._due], state="started")

    def after_attempt(self, pose: str, time: float) -> list[Step]:
        ahead = self._poses[self._due :]
        is_repeat = pose == self._poses[self._due - 1] and pose != ahead[0]
        if is_repeat or pose not in ahead:
            return []
        skipped = ahead[: ahead.index(pose)]
        self._due = (self._due + len(skipped) + 1) % len(self._poses)
        return [
            *(Step(t=time, step=name, state="skipped") for name in skipped),
            Step(t=time, step=pose, state="done"),
            self.start(time),
        ]
