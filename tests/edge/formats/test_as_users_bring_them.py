"""Other layouts, clocks and axes; motion capture; OpenSim's files; and damaged files."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

import c3d
import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinecoach.errors import InputError
from kinecoach.exercises.poses.model import PoseModel, shipped_model
from kinecoach.formats import ReadOptions, read_recording
from kinecoach.motion.angles import ANGLE_INDEX, joint_angles
from kinecoach.motion.skeleton import JOINT_NAMES, Joint
from tests.support import events_in, repeating, saved

TRUTH = repeating("squat", 1, move=0.4, body={"facing": 20}).rounded()


def angles_of(recording):
    return np.array([joint_angles(joints) for joints in recording.joints])


def wide(
    path, clock="time", stamp=lambda t: t, name=lambda n, axis: f"{n}_{axis}", joints=TRUTH.joints
):
    header = [clock, *(name(joint, axis) for joint in JOINT_NAMES for axis in "xyz")]
    rows = [
        [stamp(time), *one.ravel()] for time, one in zip(TRUTH.times.tolist(), joints, strict=True)
    ]
    path.write_text("\n".join(",".join(map(str, row)) for row in [header, *rows]))
    return path


@pytest.mark.parametrize(
    "options",
    [
        {"stamp": lambda t: 5e4 + 1000 * t},
        {"clock": "Timestamp", "stamp": lambda t: round(1.7e15 + 1e6 * t)},
        {"clock": "Time (µs)", "stamp": lambda t: 1e6 * t},
        {"stamp": lambda t: round(1e9 * t)},
        {"stamp": lambda t: datetime(2027, 1, 4, 12) + timedelta(seconds=t)},
        {"name": lambda n, axis: f"{n.title().replace('_', '')}.{axis.upper()} [m]"},
        {"name": lambda n, axis: f"{n.replace('pelvis', 'SpineBase')}_pos_{axis}"},
    ],
)
def test_clocks_and_spellings(tmp_path, options):
    recording = read_recording(wide(tmp_path / "x.csv", **options))
    np.testing.assert_allclose(recording.times, TRUTH.times, atol=2e-6)
    np.testing.assert_allclose(recording.joints, TRUTH.joints, atol=1e-4)


def test_a_line_per_joint(tmp_path):
    lines = [
        f"{frame.time};{name.replace('_', ' - ')};" + ";".join(f"{1000 * v:.1f}" for v in position)
        for frame in TRUTH
        for name, position in zip(JOINT_NAMES, frame.joints, strict=True)
    ]
    (path := tmp_path / "x.csv").write_text(
        "\n".join(["Time;Joint;X;Y;Z", *lines]).replace(".", ",")
    )
    np.testing.assert_allclose(read_recording(path).joints, TRUTH.joints, atol=1e-4)


@pytest.mark.parametrize(
    ("changes", "asked", "answer"),
    [
        ({"stamp": lambda t: round(30 * t)}, "--rate", {"rate": 30}),
        ({"clock": "frame"}, "--rate", {"rate": 30}),
        ({"joints": TRUTH.joints[..., [0, 2, 1]] * (1, -1, 1)}, "--up z", {"up": "z"}),
        ({"joints": TRUTH.joints * (-1, 1, 1)}, "--left-handed", {"left_handed": True}),
    ],
)
def test_what_cannot_be_known_is_asked_for(tmp_path, changes, asked, answer):
    with pytest.raises(InputError, match=asked):
        read_recording(path := wide(tmp_path / "x.csv", **changes))
    recording = read_recording(path, ReadOptions(**answer))
    np.testing.assert_allclose(recording.joints, TRUTH.joints, atol=1e-4)
    np.testing.assert_allclose(recording.times, TRUTH.times, atol=2e-6)


@pytest.mark.parametrize(
    ("name", "marks", "count"),
    [("squats_4_side_no_time", [], 4), ("curls_5_no_time", ["--pose", "curl@4"], 5)],
)
def test_real_tables_with_no_clock(kinecoach, data, tmp_path, name, marks, count):
    take, lesson = data / f"azure-kinect/{name}.csv", tmp_path / "x.lesson"
    assert "--rate" in kinecoach("teach", take, "-o", lesson, status=2).stderr
    kinecoach("teach", take, *marks, "--rate", 30, "-o", lesson)
    output = kinecoach("run", lesson, "--source", take, "--rate", 30, "--fast", "--json").stdout
    assert len(events_in(output, "attempt")) == count


def test_bvh_and_amc_of_one_motion_agree(data):
    bvh, amc = (
        angles_of(read_recording(data / f)) for f in ("formats/cmu_35_17.bvh", "cmu/35/35_17.amc")
    )
    assert np.isnan(bvh[0]).all()
    assert np.isfinite(bvh[1:] - amc).mean() > 0.9
    assert np.nanmax(np.abs(bvh[1:] - amc)) < 2


def test_all_real_motion_capture_is_upright_and_of_human_size(data):
    for path in [*data.glob("formats/*.bvh"), *data.glob("formats/*.trc")]:
        joints = read_recording(path).joints
        rise = np.nanmedian(joints[:, Joint.SHOULDER_LEFT, 1] - joints[:, Joint.ANKLE_LEFT, 1])
        assert 1.0 < rise < 1.7, path.name
    with pytest.raises(InputError, match="no joint names"):
        read_recording(data / "formats/optotrak.c3d")


@pytest.fixture(scope="module")
def markers(tmp_path_factory):
    """A C3D in millimetres with z up, and a marker on either side of each joint of the legs."""
    legs = range(Joint.HIP_LEFT, Joint.HEAD)
    points = TRUTH.joints[:, legs, None] + np.array([(0.04, 0, 0), (-0.04, 0, 0)])
    points = 1000 * points.reshape(len(TRUTH), -1, 3)[..., [0, 2, 1]] * (1, -1, 1)
    writer = c3d.Writer(point_rate=30)
    writer.add_frames(
        [(np.pad(one, ((0, 0), (0, 2))).astype("f4"), np.zeros((0, 0))) for one in points]
    )
    writer.set_point_labels([f"Anna:M{joint}{side}" for joint in legs for side in "ab"])
    folder = tmp_path_factory.mktemp("c3d")
    with (folder / "x.c3d").open("wb") as file, pytest.warns(UserWarning, match="analog"):
        writer.write(file)
    (folder / "map.toml").write_text(
        "\n".join(f'{JOINT_NAMES[j]} = ["M{j}a", "M{j}b"]' for j in legs)
    )
    return folder


def test_c3d_with_a_map_of_markers(kinecoach, markers, tmp_path):
    kinecoach(
        "convert",
        markers / "x.c3d",
        "--markers",
        markers / "map.toml",
        "--raw",
        "-o",
        out := tmp_path / "x.csv",
    )
    legs = slice(Joint.HIP_LEFT, Joint.HEAD)
    np.testing.assert_allclose(
        read_recording(out).joints[:, legs], TRUTH.joints[:, legs], atol=2e-4
    )


def test_trc_and_mot_out(kinecoach, tmp_path):
    gappy = replace(TRUTH, joints=TRUTH.joints.copy(), confidence=TRUTH.confidence.copy())
    gappy.joints[5, Joint.KNEE_RIGHT], gappy.confidence[5, Joint.KNEE_RIGHT] = np.nan, 0
    for suffix in ("trc", "mot"):
        kinecoach(
            "convert", saved(gappy, tmp_path / "x.csv"), "--raw", "-o", tmp_path / f"x.{suffix}"
        )
    (trc := tmp_path / "x.trc").write_text(trc.read_text().replace("NaN", ""))  # as labs leave gaps
    np.testing.assert_allclose(angles_of(read_recording(trc)), angles_of(gappy), atol=0.01)
    table = np.genfromtxt(tmp_path / "x.mot", names=True, skip_header=6)
    assert table["knee_angle_l"] == pytest.approx(
        angles_of(TRUTH)[:, ANGLE_INDEX["left_knee_flexion"]], abs=0.01
    )
    assert np.isfinite(table["knee_angle_r"]).all()
    assert np.median(table["pelvis_rotation"]) == pytest.approx(20 - 90, abs=2)  # 0 faces +x


def test_a_model_that_points_at_other_files_is_refused():
    model = onnx.load_from_string(shipped_model())
    onnx.external_data_helper.set_external_data(model.graph.initializer[0], "weights.bin")
    with pytest.raises(InputError, match="other files"):
        PoseModel(model.SerializeToString())


@pytest.mark.parametrize(
    "name",
    ["formats/cmu_35_17.bvh", "formats/pose2sim_markers.trc", "formats/optotrak.c3d",
     "azure-kinect/long_format_3hz.csv", "azure-kinect/curls_5_no_time.csv",
     "azure-kinect/squats_12.csv"],
)  # fmt: skip
@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 9),
            st.sampled_from([b"", b"9e999", b"\n", b"-", b"0", b"\t", b"\0"]),
        ),
        max_size=4,
    ),
    st.sampled_from([None, 30]),
)
def test_damage_gives_our_own_error_or_none(data, tmp_path_factory, name, damages, rate):
    content = bytearray((data / name).read_bytes()[:130_000])
    for share, length, filler in damages:
        place = int(share**4 * len(content))  # mostly in the header
        content[place : place + length] = filler
    (path := tmp_path_factory.mktemp("damaged") / f"x{name[-4:]}").write_bytes(content)
    with suppress(InputError):
        recording = read_recording(path, ReadOptions(rate))
        assert (np.diff(recording.times) > 0).all()
        assert (np.isfinite(recording.joints).all(axis=-1) == (recording.confidence > 0)).all()
