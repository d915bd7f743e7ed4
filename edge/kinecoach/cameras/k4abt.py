"""Microsoft's Body Tracking SDK 1.1, through ctypes."""

import ctypes
from ctypes import POINTER, Structure, byref, c_char_p, c_int32, c_uint32, c_void_p
from typing import Any

import numpy as np

from kinecoach.cameras import CameraSettings
from kinecoach.motion.skeleton import JOINT_COUNT

_MODES = {"gpu": 0, "cpu": 1, "cuda": 2, "tensorrt": 3}
_TIMED_OUT = 2
_JOINT = np.dtype([("position", "<f4", 3), ("orientation", "<f4", 4), ("confidence", "<i4")])


class _Configuration(Structure):
    _fields_ = (
        ("sensor_orientation", c_int32),
        ("processing_mode", c_int32),
        ("gpu_device_id", c_int32),
        ("model_path", c_char_p),
    )


_FUNCTIONS: dict[str, tuple[Any, ...]] = {  # the result, then the arguments
    "tracker_create": (c_int32, c_void_p, _Configuration, POINTER(c_void_p)),
    "tracker_enqueue_capture": (c_int32, c_void_p, c_void_p, c_int32),
    "tracker_pop_result": (c_int32, c_void_p, POINTER(c_void_p), c_int32),
    "tracker_shutdown": (None, c_void_p),
    "tracker_destroy": (None, c_void_p),
    "frame_get_num_bodies": (c_uint32, c_void_p),
    "frame_get_body_skeleton": (c_int32, c_void_p, c_uint32, c_void_p),
    "frame_get_body_id": (c_uint32, c_void_p, c_uint32),
    "frame_release": (None, c_void_p),
}


class BodyTracker:
    """Tracks bodies in a Kinect's captures with Microsoft's SDK.

    Making one raises OSError if the library is absent or makes no tracker, as without a GPU.
    """

    def __init__(self, calibration: Any, settings: CameraSettings) -> None:
        self.colours: dict[int, np.ndarray] = {}  # it sees none
        self._library = library = ctypes.CDLL(settings.k4abt_library)
        for name, (result, *arguments) in _FUNCTIONS.items():
            function = getattr(library, f"k4abt_{name}")
            function.restype, function.argtypes = result, arguments
        self._tracker, self._wait = c_void_p(), int(500 * settings.patience)  # ms
        self._is_warm = False
        configuration = _Configuration(
            0, _MODES[settings.processing], 0, settings.k4abt_model.encode()
        )
        pointer = _inside(calibration._calibration_handle, "calibration")
        if library.k4abt_tracker_create(pointer, configuration, byref(self._tracker)):
            raise OSError(
                f"k4abt cannot start in {settings.processing} mode with {settings.k4abt_model}"
            )

    def bodies(self, capture: Any) -> dict[int, np.ndarray]:
        """Return the bodies (32, 4) by id. It waits for them, so that no old captures queue up."""
        library, frame = self._library, c_void_p()
        handle = c_void_p.from_address(_inside(capture._capture_handle, "capture"))
        _check(library.k4abt_tracker_enqueue_capture(self._tracker, handle, self._wait))
        wait, self._is_warm = self._wait * (1 if self._is_warm else 20), True  # a GPU starts slowly
        _check(library.k4abt_tracker_pop_result(self._tracker, byref(frame), wait))
        try:
            bodies, joints = {}, np.zeros(JOINT_COUNT, _JOINT)
            for index in range(library.k4abt_frame_get_num_bodies(frame)):
                if not library.k4abt_frame_get_body_skeleton(frame, index, joints.ctypes.data):
                    body = np.column_stack(
                        [joints["position"], joints["confidence"].clip(0, 2) / 2]
                    )
                    body[body[:, 3] == 0, :3] = np.nan
                    bodies[library.k4abt_frame_get_body_id(frame, index)] = body
            return bodies
        finally:
            library.k4abt_frame_release(frame)

    def close(self) -> None:
        self._library.k4abt_tracker_shutdown(self._tracker)
        self._library.k4abt_tracker_destroy(self._tracker)


def _check(result: int) -> None:
    if result:
        raise ConnectionError(
            f"the body tracker has {'timed out' if result == _TIMED_OUT else 'failed'}"
        )


def _inside(capsule: object, kind: str) -> int:
    """The pointer in one of pyk4a 1.5's private capsules."""
    prototype = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)
    pointer: int = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(
        capsule, f"pyk4a {kind} handle".encode()
    )
    return pointer
