"""A stand-in for a live camera behind pyk4a 1.5. Unplugged while STAND_IN/unplugged exists."""

import ctypes
import enum
import os
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np

FOLDER = Path(os.environ["STAND_IN"])
ColorResolution = enum.IntEnum("ColorResolution", "OFF RES_720P", start=0)
ImageFormat = enum.IntEnum("ImageFormat", "COLOR_MJPG", start=0)
_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
_CAPTURE, _CALIBRATION = b"pyk4a capture handle", b"pyk4a calibration handle"


class K4AException(Exception):
    pass


class K4ATimeoutException(K4AException):
    pass


def connected_device_count():
    return int(not (FOLDER / "unplugged").exists())


def Config(color_resolution, color_format, *, synchronized_images_only):
    assert color_resolution or not synchronized_images_only


def _note(what):
    with (FOLDER / "camera").open("a") as log:
        log.write(f"{what}\n")


class PyK4A:
    def __init__(self, config, device_id, thread_safe):
        assert not thread_safe
        self.opened = self.is_running = False
        self._memory = (ctypes.c_int32 * 258)(*[0] * 256, 2, 0)
        self.calibration = SimpleNamespace(
            _calibration_handle=_capsule(ctypes.addressof(self._memory), _CALIBRATION, None),
            get_extrinsic_parameters=lambda *_: (np.eye(3), np.zeros((1, 3))),
        )

    def start(self):
        self.opened = True
        if (FOLDER / "no-display").exists():
            raise K4AException
        self.is_running, self._began, self._taken = True, time.monotonic(), 0

    def get_capture(self, timeout):
        assert timeout >= 0
        if not connected_device_count():
            raise K4AException
        self._taken = max(self._taken, int(30 * (time.monotonic() - self._began)) - 8)  # its queue
        wait = self._began + (self._taken + 1) / 30 - time.monotonic()
        if wait > timeout / 1000 or (FOLDER / "stalled").exists():
            raise K4ATimeoutException
        time.sleep(max(wait, 0))
        self._taken += 1
        handle = ctypes.c_void_p(self._taken)
        return SimpleNamespace(
            _handle=handle,
            _capture_handle=_capsule(ctypes.addressof(handle), _CAPTURE, None),
            depth=np.zeros((576, 640), np.uint16),
            color=None,
            depth_timestamp_usec=500_000 + self._taken * 33_333,
        )

    def get_imu_sample(self, timeout):
        assert timeout > 0
        return {"acc_sample": (0.0, -9.81 * np.cos(0.2), -9.81 * np.sin(0.2))}

    def _stop_imu(self):
        _note("imu stopped")

    def stop(self):
        _note("stopped")

    def close(self):
        _note("closed")
