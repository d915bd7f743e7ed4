"""A Kinect's error against Vicon on UI-PRMD, by angle and view, for motion/trackers.py.

What all people share in a movement is taken out, since it cancels between teacher and learner.
"""

from collections import defaultdict

import numpy as np

from benchmarks.common import arguments
from harness.ui_prmd import clip_of, ui_prmd
from kinecoach.exercises.poses.keyframes import FULLEST
from kinecoach.exercises.poses.teaching import teach_pose
from kinecoach.motion.angles import ANGLE_NAMES
from kinecoach.motion.averages import median_of
from kinecoach.motion.parts import side_and_rest
from kinecoach_train.datasets.ui_prmd import read_vicon


def errors(data):
    vicon, by_movement = (
        {one.name: one for one in read_vicon(data / "ui-prmd-vicon")},
        defaultdict(list),
    )
    for series in (one for one in ui_prmd(data) if one.name in vicon):
        kinect, truth = (
            [
                teach_pose(clip_of(one, n), "x", one.marks[n].time).frames.repetition()
                for n in (1, 4, 7)
            ]
            for one in (series, vicon[series.name])
        )
        apart = [a.angles[FULLEST] - b.angles[FULLEST] for a, b in zip(kinect, truth, strict=True)]
        by_movement[series.marks[0].pose].append((kinect[0].view, median_of(np.array(apart))))
    sizes = defaultdict(list)
    for own in by_movement.values():
        shared = median_of(np.array([apart for _, apart in own]))
        for view, apart in own:
            for name, degrees in zip(ANGLE_NAMES, np.abs(apart - shared), strict=True):
                side, rest = side_and_rest(name)
                is_near = not side or (side == "left") == (view > 0)
                sizes[rest, "front" if abs(view) < 35 else "near" if is_near else "far"] += [
                    degrees
                ]
    print("Degrees within which two thirds of the sets lie:")
    for key, own in sorted(sizes.items()):
        print(" ", *key, f"{np.nanpercentile(own, 68):.1f} ({len(own)})")


if __name__ == "__main__":
    errors(arguments(__doc__, {"errors": errors})[0])
