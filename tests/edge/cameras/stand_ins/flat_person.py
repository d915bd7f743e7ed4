"""Under the real pyk4a: a real picture of a person, made-up depth. Prints the pelvis's depths."""

import sys
from pathlib import Path
from types import SimpleNamespace

sys.path.pop(0)  # the stand-in for pyk4a lies beside this file

import cv2
import numpy as np
import pyk4a

from kinecoach.cameras import CameraSettings
from kinecoach.cameras.colour_and_depth import ColourTracker

data, folder = map(Path, sys.argv[1:])
calibration = pyk4a.Calibration.from_raw(
    (data / "azure-kinect/calibration.json").read_text(),
    pyk4a.DepthMode.NFOV_UNBINNED,
    pyk4a.ColorResolution.RES_720P,
)
picture = np.zeros((720, 1280, 3), np.uint8)
picture[:, 437:842] = cv2.resize(
    cv2.VideoCapture(str(data / "video/squat_front.mp4")).read()[1], (405, 720)
)
depths = []
for millimetres in (2000, 3000):
    capture = SimpleNamespace(color=picture, depth=np.full((576, 640), millimetres, np.uint16))
    (body,) = (
        ColourTracker(calibration, CameraSettings(tracker_folder=str(folder)))
        .bodies(capture)
        .values()
    )
    depths.append(float(body[0, 2]))
print(depths)
