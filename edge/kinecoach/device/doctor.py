"""Looking for what keeps a device from working. Each finding that is not well has its remedy."""

import ctypes
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from kinecoach.cameras import DETECTOR, LANDMARKER, CameraSettings
from kinecoach.cameras.process import body_frames
from kinecoach.errors import InputError
from kinecoach.link.address import BrokerAddress
from kinecoach.link.client import Connection
from kinecoach.settings import Settings
from kinecoach.sound import find_player

_MICROSOFT = "045e"
_HUBS, _CAMERAS = {"097a", "097b"}, {"097c", "097d"}
_ORBBEC = "2bc5"
_WRITTEN = datetime(2027, 1, 1, tzinfo=UTC)  # no right clock is earlier
_LEAST_RATE, _GOOD_RATE = 10, 25  # frames a second


class Finding(NamedTuple):
    """A finding says how one part of the device is, and what to do if it is not well."""

    subject: str
    state: Literal["ok", "note", "FAIL"]
    text: str
    remedy: str = ""


def examine(settings: Settings, broker: str | None, root: Path = Path("/")) -> Iterator[Finding]:
    """Check all that these settings need. `root` is where /sys and /dev are."""
    source, camera = settings.device.source, settings.camera
    if source == "kinect":
        yield from libraries(camera)
        yield from usb(root)
        yield from display(root)
    if source in ("kinect", "webcam"):
        yield video_tracker(camera, is_needed=source == "webcam" or camera.tracker == "blazepose")
        yield speed(source, camera)
    yield from sound(root)
    yield disk(Path(settings.device.state), settings.device.journal_megabytes)
    yield clock()
    yield connection(settings, broker)


def libraries(camera: CameraSettings) -> Iterator[Finding]:
    """Check that the Kinect's libraries load."""
    k4a = camera.k4a_library or "libk4a.so.1.4"
    yield _either(
        "libk4a", _loads(k4a), k4a, "install Microsoft's libk4a1.4, or set k4a_library to Orbbec's"
    )
    imports = _output(camera.python or sys.executable, "-c", "import pyk4a") is not None
    yield _either(
        "pyk4a", imports, "pyk4a", "install libk4a1.4-dev and a C++ compiler, then the kinect extra"
    )
    if camera.tracker != "blazepose":
        has_tracker = _loads(camera.k4abt_library) and Path(camera.k4abt_model).is_file()
        remedy = (
            "install libk4abt1.1 and set k4abt_model; without it the rougher video tracker is used"
        )
        thing = f"{camera.k4abt_library} with its model"
        yield _either("k4abt", has_tracker, thing, remedy, is_needed=camera.tracker != "auto")


def usb(root: Path) -> Iterator[Finding]:
    """Check that a depth camera is plugged in and can be used."""
    places = [path.parent for path in root.glob("sys/bus/usb/devices/*/idProduct")]
    ids = {place: (_text(place / "idVendor"), _text(place / "idProduct")) for place in places}
    products = {product for vendor, product in ids.values() if vendor == _MICROSOFT}
    cameras = [
        p
        for p, (vendor, product) in ids.items()
        if vendor == _ORBBEC or (vendor == _MICROSOFT and product in _CAMERAS)
    ]
    rules = [
        text
        for folder in ("etc", "usr/lib", "lib")
        for path in root.glob(f"{folder}/udev/rules.d/*.rules")
        if "097c" in (text := _text(path)) or _ORBBEC in text
    ]
    yield _either(
        "udev",
        bool(rules),
        "a rule for the camera",
        "run deploy/install.sh, then replug the camera",
    )
    if products & _HUBS and not products >= _CAMERAS:
        remedy = (
            "unplug its power and USB for ten seconds; if that recurs, use another USB 3 controller"
        )
        yield Finding(
            "usb", "FAIL", "the Kinect's hub is there, but its cameras have vanished", remedy
        )
    elif not cameras:
        remedy = "check its power supply; after a power cut, replug its USB cable"
        yield Finding("usb", "FAIL", "no depth camera is on USB", remedy)
    elif any(float(_text(place / "speed") or 0) < 5000 for place in cameras):
        yield Finding(
            "usb",
            "FAIL",
            "the camera is on USB 2",
            "use a USB 3 port and a short cable, with no hub",
        )
    else:
        nodes = [
            root / f"dev/bus/usb/{int(_text(p / 'busnum')):03}/{int(_text(p / 'devnum')):03}"
            for p in cameras
        ]
        remedy = "join the plugdev group and replug it; a container needs /dev/bus/usb passed in"
        yield _either(
            "usb",
            all(os.access(node, os.R_OK | os.W_OK) for node in nodes),
            "access to the camera",
            remedy,
        )


def display(root: Path) -> Iterator[Finding]:
    """Check the X display that the depth engine draws on, even with no screen attached."""
    if not os.environ.get("DISPLAY"):
        remedy = "enable kinecoach-display.service, which needs no login, and set DISPLAY=:7"
        yield Finding(
            "display", "FAIL", "there is no X display, so depth fails with error 204", remedy
        )
        return
    if not shutil.which("glxinfo"):
        yield Finding("opengl", "note", "it cannot be checked", "install mesa-utils")
    else:
        report = _output("glxinfo", "-B") or ""
        versions = re.findall(r"OpenGL (?:core profile )?version string: (\d+)\.(\d+)", report)
        is_able = any((int(major), int(minor)) >= (4, 4) for major, minor in versions)
        remedy = "install the GPU's driver, and check that this user may use the display"
        yield _either("opengl", is_able and "llvmpipe" not in report, "OpenGL 4.4 on a GPU", remedy)
    own = re.search(
        r"\bvt(\d+)", _output("pgrep", "-a", "-f", f"Xorg {os.environ['DISPLAY']}") or ""
    )
    active = _text(root / "sys/class/tty/tty0/active")
    if own and active and active != f"tty{own[1]}":
        yield Finding(
            "display",
            "FAIL",
            f"{active} is in front, which hangs the depth engine",
            f"sudo chvt {own[1]}",
        )


def video_tracker(camera: CameraSettings, is_needed: bool) -> Finding:
    """Check that the video tracker's models are there."""
    is_there = all(Path(camera.tracker_folder, name).is_file() for name in (DETECTOR, LANDMARKER))
    remedy = "install the video extra, and run `kinecoach export tracker`"
    thing = f"the video tracker in {camera.tracker_folder}"
    return _either("video", is_there, thing, remedy, is_needed)


def speed(source: str, camera: CameraSettings) -> Finding:
    """Start the camera, and measure how many frames a second it tracks."""
    times, tracker = [], ""
    try:
        with closing(body_frames(source, camera)) as seen:  # type: ignore[type-var]
            for tracker, _ in islice(seen, 90):  # noqa: B007
                times.append(time.monotonic())
                if times[-1] - times[0] > 3:
                    break
    except (ConnectionError, InputError) as error:
        return Finding(
            "tracker", "FAIL", str(error), "mend the above first; stop `kinecoach serve` if it runs"
        )
    rate = (len(times) - 1) / (times[-1] - times[0]) if len(times) > 1 else 0.0
    text = f"{tracker} gives {rate:.0f} frames a second"
    if rate >= _GOOD_RATE:
        return Finding("tracker", "ok", text)
    remedy = (
        'k4abt needs a GTX 1070 or better; without one, set tracker = "blazepose". '
        "A webcam needs light"
    )
    return Finding("tracker", "FAIL" if rate < _LEAST_RATE else "note", text, remedy)


def sound(root: Path) -> Iterator[Finding]:
    """Check that tones and speech can be played."""
    has_card = sys.platform != "linux" or any(root.glob("dev/snd/pcm*p"))
    has_player, has_speech = bool(find_player()), bool(shutil.which("espeak-ng"))
    for subject, is_there, thing, remedy in (
        ("sound", has_player, "a program that plays sound", "install alsa-utils"),
        ("sound", has_card, "a sound card", "connect a loudspeaker, and join the audio group"),
        ("speech", has_speech, "espeak-ng", "install it; until then cues are only tones"),
    ):
        yield _either(subject, is_there, thing, remedy, is_needed=False)


def disk(state: Path, megabytes: float) -> Finding:
    """Check that the state folder can be written, and has room for the journal."""
    place = next(path for path in (state.absolute(), *state.absolute().parents) if path.exists())
    free = shutil.disk_usage(place).free / 1e6
    if not os.access(place, os.W_OK):
        return Finding(
            "disk", "FAIL", f"{state} cannot be written", "set `state` to a folder of this user's"
        )
    if free < megabytes:
        return Finding(
            "disk", "FAIL", f"{free:.0f} MB are free", "make room, or lower journal_megabytes"
        )
    return Finding("disk", "ok", f"{free:.0f} MB are free for {state}")


def clock() -> Finding:
    """Check that the clock is right enough for TLS."""
    now = datetime.now(UTC)
    if now < _WRITTEN:
        return Finding(
            "clock",
            "FAIL",
            f"it says {now:%Y-%m-%d}, so TLS fails",
            "sudo timedatectl set-ntp true",
        )
    return Finding("clock", "ok", f"{now:%Y-%m-%d %H:%M} UTC")


def connection(settings: Settings, broker: str | None) -> Finding:
    """Check that the broker can be reached and accepts this device."""
    if not broker:
        return Finding(
            "broker", "note", "none is set", "set `url` under [broker], to reach a monitor"
        )
    link, is_up = (
        Connection(BrokerAddress.parse(broker), settings.broker, is_quiet=True),
        threading.Event(),
    )
    link.start(is_up.set, lambda _: None)
    deadline = time.monotonic() + 5
    while not (is_up.wait(0.05) or link.problem) and time.monotonic() < deadline:
        pass
    link.close()
    if is_up.is_set():
        return Finding("broker", "ok", f"{link.address} accepts this device")
    remedy = "check the address, the network, ca_file and this device's password"
    return Finding("broker", "FAIL", f"{link.address} {link.problem or 'does not answer'}", remedy)


def _either(
    subject: str, is_there: bool, thing: str, remedy: str, is_needed: bool = True
) -> Finding:
    if is_there:
        return Finding(subject, "ok", thing)
    return Finding(subject, "FAIL" if is_needed else "note", f"missing: {thing}", remedy)


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""


def _output(*command: str) -> str | None:
    try:
        return subprocess.run(
            command, capture_output=True, text=True, timeout=20, check=True
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None
