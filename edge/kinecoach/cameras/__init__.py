"""Cameras and body trackers.

They run in a child process, perhaps under another Python, so this package keeps to what numpy 1
has, and imports nothing of ours but `errors`, `files` and `motion.skeleton`.
"""

from typing import Literal, NamedTuple

import msgspec
import numpy as np
from platformdirs import user_data_path

DETECTOR, LANDMARKER = "pose_detector.onnx", "pose_landmarks.onnx"
K4ABT, VIDEO, VIDEO_AND_DEPTH = "azure-kinect", "blazepose", "blazepose-depth"  # trackers


class CameraSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The `camera` table of the settings file, which chooses and sets up camera and tracker."""

    tracker: Literal["auto", "k4abt", "blazepose"] = "auto"  # for a Kinect
    processing: Literal["gpu", "cpu", "cuda", "tensorrt"] = "gpu"  # k4abt's
    k4a_library: str | None = None  # another libk4a, such as Orbbec's
    k4abt_library: str = "libk4abt.so.1.1"
    k4abt_model: str = "/usr/bin/dnn_model_2_0_op11.onnx"
    python: str | None = None  # another one for the camera's process
    tracker_folder: str = msgspec.field(
        default_factory=lambda: str(user_data_path("kinecoach") / "tracker")
    )
    index: int = 0  # of the Kinect
    webcam: int | str = 0  # its number or its device file
    tilt: float = 0.0  # degrees by which the webcam looks down
    height: float = 1.0  # metres above the floor
    patience: float = 5.0  # seconds without a frame before the camera is restarted


class BodyFrame(NamedTuple):
    """The bodies in one capture, in the camera's axes: x right, y down, z away, in millimetres."""

    time: float  # seconds on the camera's clock
    bodies: dict[int, np.ndarray]  # by id, (32, 4): position and confidence from 0 to 1
    up: tuple[float, float, float] | None = None  # from gravity, where that is known
    colours: dict[int, np.ndarray] | None = None  # by id, of the clothes; see `clothes.py`
