"""An Azure Kinect, or its .mkv recording, through pyk4a."""

import ctypes
import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from typing import Any, Protocol

import numpy as np

from kinecoach.cameras import K4ABT, VIDEO_AND_DEPTH, BodyFrame, CameraSettings
from kinecoach.cameras.k4abt import BodyTracker
from kinecoach.cameras.settings import GRAVITY
from kinecoach.errors import InputError

_ACCELEROMETER, _DEPTH = 3, 0  # pyk4a's CalibrationType

Announce = Callable[[str], None]  # takes the name of the tracker in use


class _Tracker(Protocol):
    colours: dict[int, np.ndarray]  # of the latest bodies' clothes, if it sees colour

    def bodies(self, capture: Any) -> dict[int, np.ndarray]: ...
    def close(self) -> None: ...


def watch_kinect(settings: CameraSettings, announce: Announce) -> Iterator[BodyFrame]:
    """Yield the bodies in a Kinect's newest captures, and raise ConnectionError if it fails."""
    k4a = _pyk4a(settings)
    if k4a.connected_device_count() <= settings.index:  # a failed open leaks, and names no cause
        raise ConnectionError("no Kinect is connected; check its power and USB 3 cable")
    has_colour = settings.tracker != "k4abt"
    resolution = k4a.ColorResolution.RES_720P if has_colour else k4a.ColorResolution.OFF
    configuration = k4a.Config(
        resolution, k4a.ImageFormat.COLOR_MJPG, synchronized_images_only=has_colour
    )
    # With thread_safe, a waiting call would hold the GIL.
    camera = k4a.PyK4A(configuration, settings.index, thread_safe=False)
    try:
        camera.start()
        up, quiet_since = _gravity(camera), time.monotonic()
        with closing(_tracker_for(camera.calibration, settings, announce)) as tracker:
            while True:
                capture = _newest(camera, k4a, int(500 * settings.patience))
                if capture.depth is not None:
                    bodies = tracker.bodies(capture)
                    yield BodyFrame(capture.depth_timestamp_usec / 1e6, bodies, up, tracker.colours)
                    if bodies:
                        quiet_since = time.monotonic()
                    elif time.monotonic() - quiet_since > GRAVITY.level_again:
                        camera._start_imu()
                        up, quiet_since = _gravity(camera), time.monotonic()
    except k4a.K4AException as error:
        doing = "has stopped" if camera.is_running else "does not start"
        raise ConnectionError(
            f"the Kinect {doing}; `kinecoach doctor` looks for the cause"
        ) from error
    finally:
        with suppress(k4a.K4AException):
            if camera.is_running:
                camera.stop()
            elif camera.opened:
                camera.close()


def watch_recording(path: str, settings: CameraSettings, announce: Announce) -> Iterator[BodyFrame]:
    """Yield the bodies in each capture of a Kinect's .mkv recording."""
    k4a = _pyk4a(settings)
    recording = k4a.PyK4APlayback(path)
    try:
        recording.open()
        calibration, up = recording.calibration, None
        if recording.configuration["imu_track_enabled"]:
            up = _up(calibration, _until_end(recording.get_next_imu_sample, GRAVITY.imu_samples))
        with closing(_tracker_for(calibration, settings, announce)) as tracker:
            for capture in _until_end(recording.get_next_capture):
                if capture.depth is not None:
                    bodies = tracker.bodies(capture)
                    yield BodyFrame(capture.depth_timestamp_usec / 1e6, bodies, up, tracker.colours)
    except (k4a.K4AException, ValueError) as error:
        raise InputError("not a whole Azure Kinect recording with its calibration") from error


def _pyk4a(settings: CameraSettings) -> Any:
    os.environ.setdefault("K4A_ENABLE_LOG_TO_STDOUT", "0")
    try:
        if settings.k4a_library:  # first and global, so that pyk4a and k4abt both get this copy
            ctypes.CDLL(settings.k4a_library, ctypes.RTLD_GLOBAL)
        import pyk4a
    except (ImportError, OSError) as error:
        raise InputError(
            f"a Kinect needs libk4a and the kinect extra ({error}); see `kinecoach doctor`"
        ) from error
    return pyk4a


def _tracker_for(calibration: Any, settings: CameraSettings, announce: Announce) -> _Tracker:
    if settings.tracker != "blazepose":
        try:
            tracker = BodyTracker(calibration, settings)
        except OSError as error:
            if settings.tracker == "k4abt":
                raise ConnectionError(str(error)) from error
        else:
            announce(K4ABT)
            return tracker
    from kinecoach.cameras.colour_and_depth import ColourTracker

    fallback = ColourTracker(calibration, settings)
    announce(VIDEO_AND_DEPTH)
    return fallback


def _newest(camera: Any, k4a: Any, wait: int) -> Any:
    capture = camera.get_capture(wait)
    with suppress(k4a.K4ATimeoutException):
        while True:
            capture = camera.get_capture(0)
    return capture


def _gravity(camera: Any) -> tuple[float, float, float] | None:
    """The IMU is then stopped: left running and unread, it makes memory grow."""
    up = _up(camera.calibration, (camera.get_imu_sample(1000) for _ in range(GRAVITY.imu_samples)))
    camera._stop_imu()
    return up


def _up(calibration: Any, samples: Iterator[Any]) -> tuple[float, float, float] | None:
    """At rest, the accelerometer points up."""
    readings = [sample["acc_sample"] for sample in samples]
    if not readings:
        return None
    rotation, _ = calibration.get_extrinsic_parameters(_ACCELEROMETER, _DEPTH)
    x, y, z = (np.asarray(rotation) @ np.median(readings, axis=0)).tolist()
    return x, y, z


def _until_end(read: Callable[[], Any], most: int = 1 << 60) -> Iterator[Any]:
    with suppress(EOFError):
        for _ in range(most):
            yield read()
