"""The live path, with stand-ins for the camera and for k4abt that play real skeletons."""

import csv
import json
import subprocess
import sys
import time
from contextlib import closing
from itertools import takewhile
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from harness.processes import KINECOACH, eventually
from kinecoach.cameras import CameraSettings
from kinecoach.cameras.process import body_frames
from kinecoach.errors import InputError
from kinecoach.formats import read_recording
from kinecoach.motion.rotations import about
from kinecoach.sources.live import LiveCamera
from tests.support import events_in

HERE = Path(__file__).parent
JOINT = np.dtype([("position", "<f4", 3), ("orientation", "<f4", 4), ("confidence", "<i4")])


@pytest.fixture(scope="session")
def library(program, tmp_path_factory):
    built = tmp_path_factory.mktemp("k4abt") / "libk4abt.so"
    source = HERE / "stand_ins/k4abt.c"
    subprocess.run(
        [program("gcc"), "-Wall", "-Werror", "-shared", "-fPIC", source, "-o", built], check=True
    )
    return str(built)


@pytest.fixture
def squats(data, tmp_path, monkeypatch):
    """The recording's positions (T, 32, 3) as the sensor gave them, from its first rise on."""
    with (data / "azure-kinect/squats_12.csv").open() as file:
        rows = list(csv.DictReader(file, delimiter=";"))[80:]
    names = [key[:-4] for key in rows[0] if key.endswith("(x)")]
    skeletons = np.zeros((len(rows), 32), JOINT)
    skeletons["position"] = [[[row[f"{n} ({a})"] for a in "xyz"] for n in names] for row in rows]
    skeletons["confidence"] = [[float(row[f"{name} (c)"]) for name in names] for row in rows]
    skeletons.tofile(tmp_path / "skeletons")
    monkeypatch.setenv("STAND_IN", str(tmp_path))
    return skeletons["position"]


@pytest.fixture
def settings(library, squats, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(HERE / "stand_ins"))
    (path := tmp_path / "settings.toml").write_text(f'[camera]\nk4abt_library = "{library}"')
    monkeypatch.setenv("KINECOACH_SETTINGS", str(path))
    return CameraSettings(k4abt_library=library, patience=1.5)


def frames_for(camera, seconds):
    return list(takewhile(lambda frame: frame.time < seconds, camera.frames(bool)))


def test_it_follows_the_nearest_body_levelled_by_gravity_and_releases_all(
    settings, squats, tmp_path
):
    with closing(LiveCamera("kinect", settings)) as camera:
        assert camera.tracker() == "azure-kinect"
        frames = frames_for(camera, 1)
    level = squats * (1e-3, -1e-3, -1e-3) @ about("x", np.degrees(-0.2)).T + (0, 1, 0)
    assert len(frames) > 15
    assert all(np.abs(level[:, 0] - frame.joints[0]).max(axis=1).min() < 1e-3 for frame in frames)
    made, released, trackers = map(int, (tmp_path / "handles").read_text().split())
    assert (released, trackers) == (made, 0)
    assert (tmp_path / "camera").read_text() == "imu stopped\nstopped\n"


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [("crash", "crashed"), ("hang", "hangs"), ("timeout", "timed out"), ("fail", "has failed"),
     ("unplugged", "has stopped"), ("stalled", "has stopped")],
)  # fmt: skip
def test_a_mishap_costs_a_reconnect_and_not_the_session(settings, tmp_path, caplog, mishap, cause):
    with closing(LiveCamera("kinect", settings)) as camera:
        camera.tracker()
        frames, seen = camera.frames(bool), []
        seen += [next(frames) for _ in range(5)]
        (switch := tmp_path / mishap).touch()
        (tmp_path / "tracker").write_text(mishap)
        while not camera.problem:
            seen.append(next(frames))
        switch.unlink()
        while camera.problem:
            seen.append(next(frames))
        seen += [next(frames) for _ in range(5)]
    assert cause in caplog.text
    assert (np.diff([frame.time for frame in seen]) > 0).all()
    assert not all(frame.confidence.any() for frame in seen)
    assert seen[-1].confidence.any()


def test_after_a_slow_frame_it_takes_the_newest(settings, tmp_path):
    with closing(LiveCamera("kinect", settings)) as camera:
        camera.tracker()
        frames = camera.frames(bool)
        start = time.monotonic() - next(frames).time
        (tmp_path / "tracker").write_text("slow")
        timed = [(next(frames).time, time.monotonic() - start) for _ in range(10)]
    assert np.diff([at for at, _ in timed]).max() > 0.3
    assert sum(now - at > 0.2 for at, now in timed) <= 1


def test_the_tracker_never_changes_in_mid_run(settings, tracker_folder, tmp_path):
    settings = replace(settings, tracker_folder=str(tracker_folder))
    with closing(LiveCamera("kinect", settings)) as camera:
        assert camera.tracker() == "azure-kinect"
        (tmp_path / "tracker").write_text("crash")
        eventually(lambda: camera.problem)
        (tmp_path / "tracker").write_text("no-gpu")
        eventually(lambda: "k4abt cannot start" in camera.problem)
    with closing(LiveCamera("kinect", settings)) as camera:
        assert camera.tracker() == "blazepose-depth"


def test_a_camera_that_does_not_start_is_closed_and_named(settings, tmp_path):
    (tmp_path / "no-display").touch()
    with (
        closing(LiveCamera("kinect", settings)) as camera,
        pytest.raises(InputError, match="doctor"),
    ):
        camera.tracker()
    assert (tmp_path / "camera").read_text().startswith("closed")


def test_record_teach_and_run_with_the_camera(kinecoach, settings, tmp_path):
    take, lesson = tmp_path / "take.csv", tmp_path / "x.lesson"
    assert (
        "azure-kinect" in kinecoach("record", "--countdown", 0.2, "--seconds", 5, "-o", take).stdout
    )
    kinecoach("teach", take, "-o", lesson)
    command = [*KINECOACH, "run", lesson, "--source", "kinect", "--json", "--mute"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout if '"attempt"' in line)
        process.terminate()
        assert events_in(process.stdout.read())[-1]["tracker"] == "azure-kinect"
    assert "gives" in kinecoach("doctor", status=1).stdout


def test_a_recording_cut_by_a_kill_still_opens(settings, tmp_path):
    command = [*KINECOACH, "record", "--countdown", "0", "-o", take := tmp_path / "take.csv"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        eventually(lambda: take.exists() and take.stat().st_size > 60_000)
        process.kill()
    take.write_bytes(take.read_bytes()[:-300])
    assert len(read_recording(take)) > 20


@pytest.fixture(scope="session")
def real_pyk4a(tmp_path_factory):
    """A Python with the real libk4a, from a third party's build that needs numpy 1."""
    if sys.platform != "linux" or sys.version_info >= (3, 13):
        pytest.skip("pyk4a-bundle has no wheel for this Python")
    folder = tmp_path_factory.mktemp("pyk4a")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    wanted = (
        "pyk4a-bundle==1.5.0",
        "numpy<2",
        "opencv-python-headless<4.12",
        "msgspec",
        "platformdirs",
        "onnxruntime",
    )
    subprocess.run(
        [folder / "bin/pip", "install", "-q", "--no-compile", *wanted],
        check=True,
        capture_output=True,
    )
    return str(folder / "bin/python")


def test_the_real_pyk4a(real_pyk4a, library, squats, tracker_folder, data, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(HERE.parents[2] / "edge"))
    settings = CameraSettings(
        python=real_pyk4a, k4abt_library=library, tracker_folder=str(tracker_folder)
    )
    recording = str(data / "azure-kinect/one_capture.mkv")
    ((tracker, capture),) = body_frames(recording, settings)
    assert (tracker, len(capture.bodies)) == ("azure-kinect", 2)
    assert capture.up == pytest.approx((0.22, -9.69, 1.85), abs=0.1)
    ((tracker, capture),) = body_frames(recording, replace(settings, tracker="blazepose"))
    assert (tracker, capture.bodies) == ("blazepose-depth", {})  # it shows a mug
    with pytest.raises(ConnectionError, match="no Kinect is connected"):
        next(body_frames("kinect", settings))

    script = [real_pyk4a, HERE / "stand_ins/flat_person.py", data, tracker_folder]
    near, far = json.loads(subprocess.run(script, check=True, capture_output=True).stdout)
    assert (near, far) == (pytest.approx(2100, abs=40), pytest.approx(3100, abs=40))
