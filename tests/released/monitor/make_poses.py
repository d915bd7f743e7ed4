"""Print poses.jsonl: a session of poses on alternate sides. Run it as make.py is run."""

import msgspec

from kinecoach.coaching.coach import Coach
from kinecoach.lesson.poses import lesson_of_poses
from kinecoach.motion.cleaning import cleaned
from kinecoach.sources.simulated import SimulatedLearner

teacher = SimulatedLearner(seed=100).stand(1).exercise("knee_lift").stand(1)
teacher.exercise("arms_out").stand(1)
marks = [(one.pose, (one.reached + one.left) / 2) for one in teacher.repetitions]
lesson = lesson_of_poses(
    "poses", cleaned(teacher.record()), marks, any_order=True, either_side=True
)

RIGHT = {"left_hip_flexion": -85, "left_knee_flexion": -85}
RIGHT |= {"right_hip_flexion": 85, "right_knee_flexion": 85}
learner = SimulatedLearner().stand(1)
for faults in ({}, RIGHT, {}, RIGHT):
    learner.exercise("knee_lift", faults=faults).stand(1)
for _ in range(2):
    learner.exercise("arms_out", faults={"right_shoulder_abduction": -28}).stand(1)
for event in Coach(lesson, "old", "simulated", "Anna").replay(learner.record()):
    print(msgspec.json.encode(event).decode())
