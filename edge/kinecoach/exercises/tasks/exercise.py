"""Work with a robot as an exercise: a word when an aim is met or missed, and danger at once."""

from collections import Counter
from math import inf
from typing import Any

from kinecoach.events import Step, StepState
from kinecoach.events.summary import AimSummary, SkillSummary, TaskSummary
from kinecoach.exercises.exercise import Exercise, Outcome, Remark, Words
from kinecoach.exercises.tasks.aims import AimEvent, Aims
from kinecoach.exercises.tasks.danger import Alarm, Cause, DangerWatch
from kinecoach.exercises.tasks.robot import Robot
from kinecoach.exercises.tasks.spec import Task
from kinecoach.motion.recording import Frame
from kinecoach.motion.skeleton import JOINT_NAMES, Joint

_SENTENCES: dict[Cause, str] = {
    "inside": "danger",
    "person_lost": "unseen_in_danger",
    "hand_unseen": "hand_unseen_in_danger",
    "zone_unknown": "zone_unknown",
}


class TaskExercise(Exercise):
    """Turns what becomes of a task's aims and dangers into events."""

    takes_raw_frames = True

    def __init__(self, task: Task) -> None:
        self.task, self.robot = task, Robot(task)
        self.aims, self.dangers = Aims(task, self.robot), DangerWatch(task, self.robot)
        self._began: dict[int, float] = {}
        self._met: dict[int, float] = {}  # the seconds that each took
        self._mistakes = [Counter[str]() for _ in task.steps]
        self._entries: Counter[bool] = Counter()  # into a danger zone, by whether of the learner
        self._poses: dict[str, float] = {}  # until when each counts

    @property
    def met(self) -> int:
        """The number of aims met so far."""
        return len(self._met)

    def note_pose(self, pose: str, time: float) -> None:
        """Note that the learner is in a key pose, which an aim may ask for."""
        self._poses[pose] = time + self.aims.settings.pose_lasts

    def step(self, frame: Frame) -> list[Outcome]:
        """Take a frame as it came: cleaning would delay it, and could smooth a reach away."""
        self.robot.step(frame)
        events: list[Outcome] = []
        for alarm in self.dangers.step(frame):
            self._entries[alarm.is_learner] += alarm.is_new
            events.append(_warning(alarm))
        poses = {pose for pose, until in self._poses.items() if frame.time < until}
        for outcome in self.aims.step(frame, poses):
            events += self._events_of(outcome, frame.time)
        return events

    def finish(self, time: float) -> list[Outcome]:
        """Report the aims that were never met as skipped."""
        unmet = (index for index in range(len(self.task.steps)) if index not in self._met)
        return [self._step(index, time, "skipped") for index in unmet]

    def summary(self, time: float, words: Words) -> dict[str, Any]:
        aims = [
            AimSummary(
                name=aim.name,
                skill=aim.counts_toward,
                is_met=index in self._met,
                seconds=round(
                    self._met.get(index, max(time - self._began.get(index, inf), 0.0)), 2
                ),
                mistakes=dict(self._mistakes[index]),
            )
            for index, aim in enumerate(self.task.steps)
        ]
        skills = {}
        for skill in ("cooperation", "task"):
            own = [aim for aim in aims if aim.skill == skill]
            mistakes = sum(sum(aim.mistakes.values()) for aim in own)
            mistakes += self._entries[True] if skill == "cooperation" else 0
            seconds = round(sum(aim.seconds for aim in own), 2)
            skills[skill] = SkillSummary(
                len(own), sum(aim.is_met for aim in own), seconds, mistakes
            )
        unguarded = {zone: round(seconds, 2) for zone, seconds in self.dangers.unguarded.items()}
        entries = self._entries[True], self._entries[False]
        return {"task": TaskSummary(aims, skills, *entries, unguarded)}

    def _events_of(self, outcome: AimEvent, time: float) -> list[Outcome]:
        kind, index = outcome
        aim = self.task.steps[index]
        if kind == "started":
            self._began[index] = time
            return [self._step(index, time, "started")]
        if kind == "met":
            self._met[index] = time - self._began[index]
            self._began |= dict.fromkeys(
                self.aims.due if aim.group else (), time
            )  # each its own time
            key = "task_done" if self.met == len(self.task.steps) else "aim_met"
            return [
                self._step(index, time, "done"),
                Remark("reinforcing", key, "", {"aim": aim.name}, True),
            ]
        if kind == "robot_late":
            key = "robot_silent" if self.robot.is_silent else "robot_late"
            return [Remark("reinforcing", key, is_urgent=True)]
        self._mistakes[index][kind] += 1
        hint, values = aim.hint if kind == "stuck" else "", {"aim": aim.name}
        fields = {"mistake": kind}
        return [Remark("corrective", kind, aim.hand, values, True, text=hint, fields=fields)]

    def _step(self, index: int, time: float, state: StepState) -> Step:
        return Step(t=time, step=self.task.steps[index].name, state=state, number=index + 1, set=1)


def _warning(alarm: Alarm) -> Remark:
    limb = _region(alarm.joint)
    of_other = "other_in_danger" if alarm.cause == "inside" else "other_unseen_in_danger"
    key = _SENTENCES[alarm.cause] if alarm.is_learner else of_other
    fields = {
        "limb": limb if alarm.is_learner else None,
        "strength": 1.0,
        "zone": alarm.zone,
        "unwatched": alarm.zone if alarm.cause in ("hand_unseen", "zone_unknown") else None,
    }
    return Remark("danger", key, limb.partition("_")[0], {"zone": alarm.zone}, True, fields=fields)


def _region(joint: int | None) -> str:
    if joint is not None and Joint.CLAVICLE_LEFT <= joint < Joint.HEAD:
        side = JOINT_NAMES[joint].rpartition("_")[2]
        return f"{side}_{'arm' if joint < Joint.HIP_LEFT else 'leg'}"
    return "trunk"
