"""The video tracker, made from Google's weights, on real videos."""

import struct
import zipfile
from contextlib import closing

import cv2
import numpy as np
import pytest

from kinecoach.cameras import CameraSettings
from kinecoach.formats import ReadOptions, read_recording
from kinecoach.formats.containers import declared_size
from kinecoach.sources.live import LiveCamera
from tests.support import events_in


@pytest.fixture(autouse=True)
def options(tracker_folder, tmp_path, monkeypatch):
    (path := tmp_path / "settings.toml").write_text(
        f'[camera]\ntracker_folder = "{tracker_folder}"'
    )
    monkeypatch.setenv("KINECOACH_SETTINGS", str(path))
    return ReadOptions(camera=CameraSettings(tracker_folder=str(tracker_folder)))


@pytest.fixture
def lesson(kinecoach, data, tmp_path):
    """By way of a CSV, which must not lose what tracker it came from."""
    kinecoach("convert", data / "video/squat_front.mp4", "-o", take := tmp_path / "take.csv")
    taught = kinecoach("teach", take, "-o", path := tmp_path / "x.lesson")
    assert "angles are rough" in taught.stdout
    return path


def pictures_of(path):
    video, pictures = cv2.VideoCapture(str(path)), []
    while (result := video.read())[0]:
        pictures.append(result[1])
    return pictures


def filmed(path, pictures):
    video = cv2.VideoWriter(
        str(path), cv2.VideoWriter.fourcc(*"mp4v"), 30, pictures[0].shape[1::-1]
    )
    for picture in pictures:
        video.write(np.ascontiguousarray(picture))
    video.release()
    return path


def placed(picture, height, top, left):
    canvas = np.full((720, 1280, 3), 110, np.uint8)
    small = cv2.resize(
        picture, None, fx=height / 1280, fy=height / 1280, interpolation=cv2.INTER_AREA
    )
    canvas[top : top + height, left : left + small.shape[1]] = small
    return canvas


def test_one_squat_is_noticed_mirrored_shrunk_and_off_centre(kinecoach, data, lesson, tmp_path):
    squat = pictures_of(data / "video/squat_front.mp4")
    views = [[placed(one[:, ::-1], 720, 0, 430) for one in squat]]
    views += [
        [placed(one, 300, 400, 1080) for one in squat],
        [placed(one, 480, 0, 10) for one in squat],
    ]
    nobody = [np.full_like(views[0][0], 110)] * 110  # it must find them again each time
    video = filmed(tmp_path / "moved.mp4", [one for view in views for one in view + nobody])
    events = events_in(kinecoach("run", lesson, "--source", video, "--fast", "--json").stdout)
    assert [int(one["t"] // 6.5) for one in events if one["type"] == "attempt"] == [0, 1, 2]
    assert [one for one in events if one["type"] == "feedback" and "angle" in one] == []
    assert events[-1]["tracker"] == "blazepose"


def test_people_who_enter_and_leave_give_no_attempt(kinecoach, data, lesson):
    video = data / "video/people_enter_and_leave.mp4"
    events = events_in(kinecoach("run", lesson, "--source", video, "--fast", "--json").stdout)
    assert [one["state"] for one in events if one["type"] == "tracking"].count("tracked") >= 2
    # Three people in black come after the first, who wears grey; none of them is taken for her.
    assert not [one for one in events if one.get("state") == "tracked" and 21 < one["t"] < 75]
    assert [one for one in events if one["type"] == "attempt"] == []


def test_a_bystander_does_not_get_the_session(kinecoach, data, lesson, tmp_path):
    """Somebody in other clothes squats all along, and the learner steps out in between."""
    squat = pictures_of(data / "video/squat_front.mp4")
    learner = [placed(one, 720, 0, 100) for one in squat]
    bystander = [placed(one, 620, 90, 800) for one in squat]
    for picture in bystander:
        picture[..., 2] = cv2.add(picture[..., 2], 90)
    pictures = [one.copy() for one in (*learner, *bystander, *bystander, *learner)]
    for row, picture in enumerate(pictures):
        picture[:, 700:] = bystander[row % len(squat)][:, 700:]
    video = filmed(tmp_path / "two.mp4", pictures)
    events = events_in(kinecoach("run", lesson, "--source", video, "--fast", "--json").stdout)
    parts = [int(30 * one["t"] // len(squat)) for one in events if one["type"] == "attempt"]
    assert parts == [0, 3]
    assert "only somebody else is in view" in [one.get("reason") for one in events]


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".mkv"])
def test_a_video_cut_in_half_is_refused_and_can_be_salvaged(kinecoach, data, tmp_path, suffix):
    whole = data / "video/walk_and_jump_two_people.mp4"  # its index comes first, so half plays
    if suffix != ".mp4":
        whole = filmed(tmp_path / f"whole{suffix}", pictures_of(whole)[:30])
    assert declared_size(whole) == whole.stat().st_size
    (half := tmp_path / f"half{suffix}").write_bytes(
        whole.read_bytes()[: declared_size(whole) // 2]
    )
    (line,) = kinecoach("run", "running", "--source", half, "--fast", status=2).stderr.splitlines()
    assert "cut off after" in line
    (line,) = kinecoach("convert", half, "-o", take := tmp_path / "take.csv").stderr.splitlines()
    assert "cut off after" in line
    assert len(read_recording(take)) > 5


def test_a_phones_rotation_and_uneven_frames(data, options, tmp_path):
    squat = [
        cv2.resize(one, (360, 640)) for one in pictures_of(data / "video/squat_front.mp4")[:20]
    ]
    upright = read_recording(filmed(tmp_path / "upright.mp4", squat), options)
    content = bytearray(
        filmed(tmp_path / "phone.mp4", [np.rot90(one) for one in squat]).read_bytes()
    )
    matrix = content.rindex(b"tkhd") + 44
    content[matrix : matrix + 20] = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)
    # One run of 20 equal frames becomes two: 10 as they were, and 10 of twice the length.
    table = content.rindex(b"stts")
    (ticks,) = struct.unpack_from(">I", content, table + 16)
    content[table + 8 : table + 20] = struct.pack(">5I", 2, 10, ticks, 10, 2 * ticks)
    for box in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stts"):
        size = content.rindex(box) - 4
        struct.pack_into(">I", content, size, struct.unpack_from(">I", content, size)[0] + 8)
    (tmp_path / "phone.mp4").write_bytes(content.replace(b"edts", b"free"))
    phone = read_recording(tmp_path / "phone.mp4", options)
    assert np.diff(phone.times)[[0, -1]] == pytest.approx([1 / 30, 2 / 30], abs=1e-3)
    shapes = [one.joints - one.joints[:, :1] for one in (phone, upright)]
    assert np.nanmedian(np.abs(shapes[0] - shapes[1])) < 0.02


def test_a_webcam_with_a_video_in_its_place(data, options):
    settings = CameraSettings(
        tracker_folder=options.camera.tracker_folder,
        webcam=str(data / "video/walk_and_jump_two_people.mp4"),
    )
    with closing(LiveCamera("webcam", settings)) as camera:
        assert camera.tracker() == "blazepose"
        frames = camera.frames(bool)
        assert any(next(frames).confidence.any() for _ in range(30))


def test_refusals(kinecoach, data, tmp_path, monkeypatch):
    (cut := tmp_path / "cut.mp4").write_bytes((data / "video/squat_front.mp4").read_bytes()[:9000])
    (playlist := tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile whole.mp4\n")
    (tmp_path / "whole.mp4").symlink_to(data / "video/squat_front.mp4")
    for video in (cut, playlist):
        (line,) = kinecoach(
            "convert", video, "-o", tmp_path / "out.csv", status=2
        ).stderr.splitlines()
        assert "not a video" in line
    with zipfile.ZipFile(wheel := tmp_path / "forged.whl", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mediapipe/modules/pose_detection/pose_detection.tflite", bytes(50 << 20))
    assert "hash differs" in kinecoach("export", "tracker", "--wheel", wheel, status=2).stderr
    monkeypatch.delenv("KINECOACH_SETTINGS")
    refused = kinecoach("convert", tmp_path / "whole.mp4", "-o", tmp_path / "out.csv", status=2)
    assert "kinecoach export tracker" in refused.stderr
