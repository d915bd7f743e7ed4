"""Video files and webcams, through OpenCV."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from math import cos, radians, sin
from pathlib import Path

import cv2
import numpy as np

from kinecoach.cameras import BodyFrame, CameraSettings
from kinecoach.cameras.blazepose import BlazePose
from kinecoach.cameras.clothes import colours_of
from kinecoach.cameras.lifting import Lifter
from kinecoach.cameras.settings import BLAZEPOSE
from kinecoach.errors import InputError

_MOST_PIXELS = 8192 * 4352


class _Tracker:
    def __init__(self, settings: CameraSettings) -> None:
        self._network, self._lifter = BlazePose(Path(settings.tracker_folder)), Lifter()

    def track(
        self, time: float, picture: np.ndarray, up: tuple[float, float, float] | None = None
    ) -> BodyFrame:
        people, (height, width) = self._network.step(picture), picture.shape[:2]
        bodies = {one.person: self._lifter.from_picture(one, width, height) for one in people}
        return BodyFrame(time, bodies, up, {one.person: colours_of(picture, one) for one in people})


def watch_file(
    path: Path, settings: CameraSettings, progress: Callable[[float], object]
) -> Iterator[BodyFrame]:
    """Yield the bodies in a video, upright however the phone was held, at the pictures' times.

    `progress` is called with the share of the video that has been read.
    """
    video = _opened(str(path.absolute()), cv2.CAP_FFMPEG)
    if not video.isOpened():
        raise InputError("not a video that can be read, or it is cut off")
    if video.get(cv2.CAP_PROP_FRAME_WIDTH) * video.get(cv2.CAP_PROP_FRAME_HEIGHT) > _MOST_PIXELS:
        raise InputError("its pictures are larger than 8K")
    tracker, total = _Tracker(settings), max(video.get(cv2.CAP_PROP_FRAME_COUNT), 1)

    def read_after(earliest: float) -> tuple[float, np.ndarray] | None:
        while video.grab():
            if (seconds := video.get(cv2.CAP_PROP_POS_MSEC) / 1000) >= earliest:
                progress(min(video.get(cv2.CAP_PROP_POS_FRAMES) / total, 1))
                is_read, picture = video.retrieve()
                return (seconds, picture) if is_read else None
        return None

    with ThreadPoolExecutor(1) as decoder:  # the next picture is decoded while this one is tracked
        upcoming = decoder.submit(read_after, -np.inf)
        while timed := upcoming.result():
            upcoming = decoder.submit(read_after, timed[0] + BLAZEPOSE.shortest_step)
            yield tracker.track(*timed)


def declared_seconds(path: Path) -> float:
    """Return how long a video says that it lasts; 0 if it does not."""
    video = _opened(str(path.absolute()), cv2.CAP_FFMPEG)
    pictures, rate = video.get(cv2.CAP_PROP_FRAME_COUNT), video.get(cv2.CAP_PROP_FPS)
    return pictures / rate if pictures > 0 < rate else 0.0


def watch_webcam(settings: CameraSettings) -> Iterator[BodyFrame]:
    """Yield the bodies in a webcam's newest picture, and raise ConnectionError if it fails."""
    if "://" in str(settings.webcam):
        raise InputError("`webcam` is a camera's number or its device file")
    tracker, camera = _Tracker(settings), _opened(settings.webcam, cv2.CAP_ANY)
    if not camera.isOpened():
        raise ConnectionError(f"webcam {settings.webcam} is not there, or another program has it")
    camera.set(
        cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG")
    )  # raw 720p is too slow for USB 2
    camera.set(cv2.CAP_PROP_FRAME_WIDTH, 1280)
    camera.set(cv2.CAP_PROP_FRAME_HEIGHT, 720)
    newest: list[tuple[float, np.ndarray]] = []
    is_new = threading.Event()

    def read() -> None:
        while (result := camera.read())[0]:
            newest[:] = [(time.monotonic(), result[1])]
            is_new.set()

    threading.Thread(target=read, daemon=True).start()
    up = 0.0, -cos(radians(settings.tilt)), -sin(radians(settings.tilt))
    while is_new.wait(0.8 * settings.patience):
        is_new.clear()
        seconds, picture = newest[0]
        yield tracker.track(seconds, picture, up)
    raise ConnectionError("the webcam has stopped sending pictures")


def _opened(source: int | str, backend: int) -> cv2.VideoCapture:
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    # A playlist that calls itself a video could otherwise make FFmpeg open other files.
    os.environ["OPENCV_FFMPEG_CAPTURE_OPTIONS"] = (
        "format_whitelist;mov,mp4,matroska,webm,avi|protocol_whitelist;file"
    )
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    cv2.setNumThreads(1)
    return cv2.VideoCapture(source, backend)
