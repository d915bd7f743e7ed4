"""How much a tracker can resolve, so that no cue claims more."""

from math import hypot

# Degrees of error that do not average out, beyond a depth camera's. On an upright person the
# video tracker reads some 20° of knee flexion; with depth it has not been measured on a person.
ROUGHNESS = {"blazepose": 20.0, "blazepose-depth": 15.0}


def doubt_between(teacher: str, learner: str) -> float:
    """One rough tracker errs alike for both; against another, all of its error shows."""
    errors = ROUGHNESS.get(teacher, 0.0), ROUGHNESS.get(learner, 0.0)
    return errors[0] if teacher == learner else 1.5 * hypot(*errors)


def roughest(trackers: set[str]) -> str:
    """The name for a lesson that several have recorded."""
    worst = max(sorted(trackers), key=lambda name: ROUGHNESS.get(name, 0.0))
    return worst if len(trackers) == 1 or worst in ROUGHNESS else "mixed"
