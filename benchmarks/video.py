"""The video tracker against MediaPipe itself, which needs a Python of its own."""

import argparse
import json
import subprocess
import time
from pathlib import Path

import cv2
import numpy as np

from kinecoach.cameras import CameraSettings
from kinecoach.cameras.blazepose import BlazePose
from kinecoach.coaching.coach import Coach
from kinecoach.formats import read_recording
from kinecoach.lesson.poses import lesson_of_poses, propose_poses
from kinecoach.motion.cleaning import cleaned

MEDIAPIPE = """
import json, sys, time, cv2, mediapipe
start, video, points = time.perf_counter(), cv2.VideoCapture(sys.argv[1]), []
pose = mediapipe.solutions.pose.Pose(model_complexity=1, smooth_landmarks=False)
while (result := video.read())[0]:
    found = pose.process(cv2.cvtColor(result[1], cv2.COLOR_BGR2RGB)).pose_landmarks
    height, width = result[1].shape[:2]
    points.append(found and [(p.x * width, p.y * height) for p in found.landmark])
print(json.dumps([time.perf_counter() - start, points]))
"""


def compare(video, python):
    take = cleaned(read_recording(video))
    lesson, ours, theirs = lesson_of_poses("x", take, propose_poses(take)), [], []
    for _ in range(3):
        start = time.perf_counter()
        Coach(lesson, "x", take.tracker).replay(read_recording(video))
        ours.append(time.perf_counter() - start)
        output = subprocess.run([python, "-c", MEDIAPIPE, video], capture_output=True, check=True)
        seconds, points = json.loads(output.stdout)
        theirs.append(seconds)
    network, pictures = (
        BlazePose(Path(CameraSettings().tracker_folder)),
        cv2.VideoCapture(str(video)),
    )
    found = [next(iter(network.step(pictures.read()[1])), None) for _ in points]
    apart = [
        np.linalg.norm(a.pixels - b, axis=1) for a, b in zip(found, points, strict=True) if a and b
    ]
    print(
        f"{video.name}: {len(take) / np.median(ours):.0f} frames a second with coaching, "
        f"{np.median(theirs) / np.median(ours):.2f} times MediaPipe's; "
        f"found in {sum(map(bool, found))} frames against its {sum(map(bool, points))}; "
        f"points {np.median(apart):.1f} px from its"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("python", help="one with mediapipe 0.10.21")
    chosen = parser.parse_args()
    for name in ("squat_front", "bicep_curl", "walk_and_jump_two_people"):
        compare(chosen.data / "video" / f"{name}.mp4", chosen.python)
