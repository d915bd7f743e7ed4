"""The simulated teacher and learner of the demo, and of `--source simulated`."""

from kinecoach.motion.recording import Recording
from kinecoach.sources.simulated import SimulatedLearner


def teacher_of_poses() -> tuple[Recording, list[tuple[str, float]]]:
    """Record a squat and arms out, and return that with each pose's name and time."""
    teacher = SimulatedLearner(height=1.84, seed=1).stand(1)
    teacher.exercise("squat").stand(1).exercise("arms_out").stand(1)
    return teacher.record(), [
        (one.pose, (one.reached + one.left) / 2) for one in teacher.repetitions
    ]


def teacher_of_running() -> Recording:
    """Record ten seconds of faultless running."""
    return SimulatedLearner(height=1.84, seed=1).run(10).record()


def learner_with_mistakes() -> Recording:
    """Record a learner who squats, holds an arm too low, runs with a stiff knee, and mends both."""
    learner = SimulatedLearner(height=1.58, facing=25, noise=0.006, dropouts=0.01, seed=2).stand(1)
    learner.exercise("squat").stand(0.3)
    for too_low in (-28, -30, -4, 0):
        learner.exercise("arms_out", faults={"right_shoulder_abduction": too_low}).stand(0.3)
    learner.exercise("squat").stand(0.5)
    learner.run(8, period=0.7, faults={"left_knee_flexion": -25})
    return learner.run(8, period=0.7).stand(1).record()


def tiring_learner() -> Recording:
    """Record a learner who squats less and less deeply."""
    learner = SimulatedLearner(height=1.8, facing=-40, seed=3).stand(1)
    for count in range(18):
        learner.exercise("squat", depth=1 - 0.018 * count).stand(0.6)
    return learner.record()


def runner() -> Recording:
    """Record 75 seconds of steady running, seen from the side."""
    return SimulatedLearner(height=1.66, facing=90, seed=4).run(75, period=0.72).record()


def worker() -> Recording:
    """Record a learner who does the built-in task well."""
    learner = SimulatedLearner(seed=5).stand(1.5).exercise("left to the arm", move=0.6).stand(2.5)
    for reach in ("right to the lid", "right to the box"):
        learner.exercise(reach, move=0.6, hold=0.8)
    return learner.stand(0.5).record()
