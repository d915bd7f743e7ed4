import re
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinecoach.errors import InputError
from kinecoach.formats import read_recording
from kinecoach.formats.amc import read_amc_channels
from kinecoach.motion.angles import ANGLE_INDEX, joint_angles
from kinecoach.motion.skeleton import Joint
from kinecoach.sources.simulated import SimulatedLearner
from tests.support import saved

TRUTH = SimulatedLearner(dropouts=0.1).exercise("squat", move=0.3).record()


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return saved(TRUTH, tmp_path_factory.mktemp("table") / "take.csv")


def read_text(folder, text, suffix=".csv"):
    path = folder / f"variant{suffix}"
    path.write_text(text, newline="")
    return read_recording(path)


def in_millimetres(text):
    return re.sub(r",(-?\d+\.\d{4})", lambda cell: f",{float(cell[1]) * 1000:.1f}", text)


AS_SAVED = {
    "as written": lambda text: text,
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "capitals": str.upper,
    "a title and empty rows": lambda text: "Squats, Monday\n\n" + text.replace("\n", "\n,,\n"),
    "side first": lambda text: re.sub(r"([a-z]+)_(left|right)_", r"\2 \1 ", text),
    "a row of units": lambda text: text.replace("\n", "\n[s],[m],[m],[m]\n", 1),
    "millimetres": in_millimetres,
    "a cut-off last line": lambda text: text + "9.9,0.1,0.2",
}


@pytest.mark.parametrize("change", AS_SAVED.values(), ids=AS_SAVED)
def test_a_table_as_people_save_it(table, tmp_path, change):
    recording = read_text(tmp_path, change(table.read_text()))
    np.testing.assert_allclose(recording.joints, TRUTH.joints, atol=6e-5)
    np.testing.assert_allclose(recording.times, TRUTH.times, atol=1e-6)


def test_time_counts_from_the_first_row_and_zero_confidence_is_unseen(tmp_path):
    header = "time_ms,pelvis_x,pelvis_y,pelvis_z,pelvis_confidence\n"
    recording = read_text(tmp_path, header + "5000,1,1,1,2\n5040,1,1,1,1\n5080,1,1,1,0\n")
    assert recording.times.tolist() == [0, 0.04, 0.08]
    assert recording.confidence[:, Joint.PELVIS].tolist() == [1, 0.5, 0]
    assert np.isnan(recording.joints[2]).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time,pelvis_x,pelvis_y\n0,1,1\n", "pelvis_z is missing"),
        ("pelvis_x,pelvis_y,pelvis_z\n0,1,1\n", "no time column"),
        ("time,neck_x,neck_y,neck_z\n0,1,1,1\n0.1,1,tall,1\n", "line 3: 'tall' is not a number"),
        ("time,neck_x,neck_y,neck_z\n0,1,1,1\n0.1,1\n0.2,1,1,1\n", "line 3 is cut off"),
        ("time,neck_x,neck_y,neck_z\n0,1,1,1\n0,1,1,1\n", "does not advance at frame 2"),
        ("time,neck_x,neck_y,neck_z\n0,1,1,1\n0.5,1,1,1\n", "too slow"),
        ("time,neck_x,neck_y,neck_z\n0,,,\n0.1,,,\n", "nobody"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path, text)


@pytest.mark.parametrize(
    "name", ["azure-kinect/squats_12.csv", "azure-kinect/frames_only.json", "cmu/35/35_17.amc"]
)
@given(seed=st.integers(0, 2**32))
def test_damage_raises_nothing_but_our_error(data, tmp_path_factory, name, seed):
    random, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("damaged")
    for source in (data / name, data / "cmu/35/35.asf"):
        content = bytearray(source.read_bytes()[: None if name.endswith("json") else 20_000])
        for place in random.integers(len(content), size=random.integers(4)):
            content[place : place + random.integers(9)] = random.choice(
                [b"", b"\n", b"9e99", b";", b"\xff", b"nan"]
            )
        (folder / source.name).write_bytes(content)
    try:
        recording = read_recording(folder / name.split("/")[-1])
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert (np.diff(recording.times) > 0).all()


def test_amc_gives_the_knee_angle_that_the_file_states(data):
    path = data / "cmu/35/35_17.amc"
    recording = read_recording(path)
    knee = [joint_angles(joints)[ANGLE_INDEX["left_knee_flexion"]] for joints in recording.joints]
    np.testing.assert_allclose(knee, read_amc_channels(path)["ltibia"][:, 0], atol=0.05)
    assert 0.8 < recording.joints[:, Joint.PELVIS, 1].mean() < 1.1
    assert recording.times[120] == 1


def test_amc_without_its_skeleton(data, tmp_path):
    with pytest.raises(InputError, match=r"35\.asf"):
        read_recording(tmp_path / shutil.copy(data / "cmu/35/35_17.amc", tmp_path))


def test_the_kinects_own_files(data):
    bend = read_recording(data / "azure-kinect/standing_right_knee_bend.json")
    peaks = np.nanmax([joint_angles(joints)[[7, 17]] for joints in bend.joints], axis=0)
    assert [ANGLE_INDEX[f"{side}_knee_flexion"] for side in ("left", "right")] == [7, 17]
    assert peaks[0] < 30 < 85 < peaks[1]
    squats = read_recording(data / "azure-kinect/squats_12.csv")
    assert (len(squats), round(squats.times[-1]), squats.tracker) == (1105, 37, "azure-kinect")
    with pytest.raises(InputError, match="nobody"):
        read_recording(data / "azure-kinect/nobody.json")
