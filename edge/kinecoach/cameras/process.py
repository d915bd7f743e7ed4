"""A camera in a child process, so that a native crash or hang costs only that process.

Run as a module, this is the child. It writes length-prefixed MessagePack to its standard output.
"""

import os
import resource
import select
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from multiprocessing.connection import Connection

import msgspec
import numpy as np

from kinecoach.cameras import VIDEO, BodyFrame, CameraSettings
from kinecoach.errors import InputError

_STARTING = 12  # times the patience, for the first frame; k4abt loads 160 MB onto a GPU
_MOST_GROWTH = 1 << 20  # kB since the first frame; the SDKs are known to leak


class _Report(msgspec.Struct):
    tracker: str = ""
    time: float = 0.0
    bodies: dict[int, bytes] = {}
    up: tuple[float, float, float] | None = None
    colours: dict[int, bytes] = {}
    problem: str = ""
    is_final: bool = False  # trying again would not help


def body_frames(
    source: str, settings: CameraSettings, is_stopped: Callable[[], bool] = bool
) -> Iterator[tuple[str, BodyFrame]]:
    """Run a camera in a child process, and yield its tracker's name with each body frame.

    `source` is `kinect`, `webcam` or an absolute path to a Kinect's .mkv. This raises
    ConnectionError if the camera fails, and InputError if it cannot work as it is set up.
    """
    command = [
        settings.python or sys.executable,
        "-P",
        "-m",
        __name__,
        source,
        msgspec.json.encode(settings).decode(),
    ]
    reader, writer = os.pipe()
    try:
        child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=writer, stderr=subprocess.DEVNULL
        )
    except OSError as error:
        os.close(reader)
        raise InputError(f"cannot run {command[0]}: {error.strerror}") from error
    finally:
        os.close(writer)
    try:
        with Connection(reader, writable=False) as pipe:
            patience = _STARTING * settings.patience
            while _is_ready(pipe, patience, is_stopped):
                report, patience = (
                    msgspec.msgpack.decode(pipe.recv_bytes(), type=_Report),
                    settings.patience,
                )
                if report.problem:
                    raise (InputError if report.is_final else ConnectionError)(report.problem)
                bodies, colours = _unpacked(report.bodies, 4), _unpacked(report.colours, 3)
                yield report.tracker, BodyFrame(report.time, bodies, report.up, colours)
    except EOFError:
        if status := child.wait():
            raise ConnectionError(f"the camera's process has crashed (status {status})") from None
    finally:
        with suppress(subprocess.TimeoutExpired):  # its next write fails, and it closes the camera
            child.wait(1)
        child.kill()
        child.wait()


def _packed(arrays: dict[int, np.ndarray]) -> dict[int, bytes]:
    return {key: array.astype(np.float64).tobytes() for key, array in arrays.items()}


def _unpacked(contents: dict[int, bytes], columns: int) -> dict[int, np.ndarray]:
    return {key: np.frombuffer(content).reshape(-1, columns) for key, content in contents.items()}


def _is_ready(
    pipe: "Connection[bytes, bytes]", patience: float, is_stopped: Callable[[], bool]
) -> bool:
    for _ in range(int(10 * patience) + 1):
        if is_stopped():
            return False
        if select.select([pipe], [], [], 0.1)[0]:
            return True
    raise ConnectionError("the camera's process hangs")


def _child(source: str, settings: CameraSettings) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    pipe = Connection(os.dup(1), readable=False)
    os.dup2(2, 1)  # native libraries print there
    trackers, first_size = [VIDEO], 0
    try:
        if source == "webcam":
            from kinecoach.cameras.video import watch_webcam

            watching = watch_webcam(settings)
        else:
            from kinecoach.cameras.kinect import watch_kinect, watch_recording

            is_live = source == "kinect"
            watching = (
                watch_kinect(settings, trackers.append)
                if is_live
                else watch_recording(source, settings, trackers.append)
            )
        with closing(watching):  # type: ignore[type-var]
            for time, bodies, up, colours in watching:
                report = _Report(trackers[-1], time, _packed(bodies), up, _packed(colours or {}))
                pipe.send_bytes(msgspec.msgpack.encode(report))
                size = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
                first_size = first_size or size
                if size - first_size > _MOST_GROWTH * (1024 if sys.platform == "darwin" else 1):
                    raise ConnectionError("the camera's process has grown by a gigabyte")
    except BrokenPipeError:
        return
    except (InputError, ConnectionError, ImportError) as error:
        problem = (
            f"this needs the video extra ({error})"
            if isinstance(error, ImportError)
            else str(error)
        )
        pipe.send_bytes(
            msgspec.msgpack.encode(
                _Report(problem=problem, is_final=not isinstance(error, ConnectionError))
            )
        )


if __name__ == "__main__":
    _child(sys.argv[1], msgspec.json.decode(sys.argv[2], type=CameraSettings))
