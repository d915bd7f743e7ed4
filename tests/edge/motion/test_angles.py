import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import find_peaks

from kinecoach.formats import read_recording
from kinecoach.motion.angles import ANGLE_INDEX, ANGLE_NAMES, joint_angles, well_tracked
from kinecoach.motion.cleaning import cleaned
from kinecoach.motion.directions import limb_directions, paper_angles
from kinecoach.motion.levelling import levelled
from kinecoach.motion.posing import skeletons
from kinecoach.motion.recording import Recording
from kinecoach.motion.rotations import about
from kinecoach.motion.skeleton import FOOT_SLOPE, PAPER_JOINTS, Joint, mirrored, other_side
from kinecoach.sources.simulated.movements import both_sides

POSABLE = [name for name in ANGLE_NAMES if "elevation" not in name]
postures = st.fixed_dictionaries(
    {
        name: st.integers(-25, 25 if "obliquity" in name or "trunk" in name else 60)
        for name in POSABLE
    }
)


def angle(joints, name, **options):
    return joint_angles(joints, **options)[ANGLE_INDEX[name]]


def test_signs_on_a_body_placed_by_coordinates():
    joints = skeletons({})  # faces +z, so its left is +x
    joints[Joint.KNEE_LEFT] = joints[Joint.HIP_LEFT] + (0, 0, 0.4)
    joints[Joint.ANKLE_LEFT] = joints[Joint.KNEE_LEFT] + (0, -0.4, 0)
    joints[Joint.ELBOW_RIGHT] = joints[Joint.SHOULDER_RIGHT] + (-0.3, 0, 0)
    joints[Joint.WRIST_RIGHT] = joints[Joint.ELBOW_RIGHT] + (0, 0.3, 0)
    assert joints[Joint.HIP_LEFT, 0] > 0
    for name in ("left_hip_flexion", "left_knee_flexion", "right_shoulder_abduction"):
        assert angle(joints, name) == pytest.approx(90)
    assert angle(joints, "right_shoulder_rotation") == pytest.approx(90)
    assert angle(joints, "right_hip_flexion") == pytest.approx(0)


@pytest.mark.parametrize("name", POSABLE)
def test_each_angle_is_measured_back(name):
    bent = {f"{s}_{hinge}_flexion": 70 for s in ("left", "right") for hinge in ("knee", "elbow")}
    values = (5, 60, 140) if name in bent else (-35, 20, 55)
    for degrees in values:
        assert angle(skeletons(bent | {name: degrees}), name) == pytest.approx(degrees, abs=0.01)


@pytest.mark.parametrize("plane", range(-30, 140, 15))
def test_a_raised_arm_neither_wraps_nor_flips(plane):
    raised = np.arange(0, 166)
    flexion, abduction = raised * np.sin(np.radians(plane)), raised * np.cos(np.radians(plane))
    body = skeletons({"left_shoulder_flexion": flexion, "left_shoulder_abduction": abduction})
    for name in ("flexion", "abduction", "elevation"):
        values = [angle(joints, f"left_shoulder_{name}") for joints in body]
        assert np.abs(np.diff(values)).max() < 1.6
    assert values == pytest.approx(raised, abs=0.01)


@given(postures, st.floats(0.9, 2.1), st.floats(-180, 180), st.floats(-20, 20))
def test_size_place_and_facing_change_nothing(posture, height, facing, place):
    original = skeletons(posture)
    moved = skeletons(posture, height) @ about("y", facing).T + (place, 0, -place)
    np.testing.assert_allclose(limb_directions(moved), limb_directions(original), atol=1e-6)
    both = np.isfinite(joint_angles(moved) + joint_angles(original))
    assert both.sum() >= len(ANGLE_NAMES) - 4
    np.testing.assert_allclose(joint_angles(moved)[both], joint_angles(original)[both], atol=1e-3)


@given(postures)
def test_the_mirror_image_exchanges_the_sides(posture):
    joints = skeletons(posture)
    for name in ("left_hip_abduction", "right_knee_flexion", "left_shoulder_flexion"):
        assert angle(mirrored(joints), other_side(name)) == pytest.approx(angle(joints, name))


def test_hips_never_change_their_reference():
    joints = skeletons({"trunk_flexion": 30, "left_hip_flexion": 80})
    assert angle(joints, "left_hip_flexion", upright=True) == pytest.approx(50)
    joints[Joint.SPINE_NAVEL : Joint.HIP_LEFT] = np.nan
    assert angle(joints, "left_hip_flexion", upright=True) == pytest.approx(50)
    assert np.isnan(angle(joints, "left_hip_flexion"))
    assert np.isnan(angle(joints, "trunk_flexion"))
    assert not limb_directions(joints)[:6].any()


def test_an_arm_overhead_keeps_the_plane_in_which_it_rose():
    raised = np.minimum(np.arange(200), 160)
    drift = np.interp(raised, (120, 160), (0, 75))  # by the top, it leans more forward than out
    posture = {"flexion": np.sin, "abduction": np.cos}
    body = skeletons(
        {f"left_shoulder_{name}": raised * of(np.radians(drift)) for name, of in posture.items()}
    )
    angles = joint_angles(body)
    assert angles[-1, ANGLE_INDEX["left_shoulder_abduction"]] == pytest.approx(160, abs=1)
    assert angles[:, ANGLE_INDEX["left_shoulder_flexion"]].max() < 30


def test_real_sideways_raises_read_alike(data, unpacked):
    take = cleaned(read_recording(unpacked(data / "intellirehab/102_g4_stand_1.csv.gz")))
    angles = joint_angles(take.joints)
    abduction = angles[:, ANGLE_INDEX["right_shoulder_abduction"]]
    assert abduction[find_peaks(abduction, prominence=40)[0]] == pytest.approx([162] * 6, abs=6)
    assert angles[:, ANGLE_INDEX["right_shoulder_flexion"]].max() < 30


@pytest.mark.parametrize("degrees", [-20, -8, 0, 8, 20])
def test_an_overextended_knee_is_negative(degrees):
    body = skeletons({"left_knee_flexion": degrees, "left_hip_flexion": 40}) @ about("y", 70)
    assert angle(body, "left_knee_flexion") == pytest.approx(degrees, abs=0.01)


@pytest.mark.parametrize("tracker_slope", [0, 12, 32])
def test_the_ankle_is_zero_in_standing_wherever_a_tracker_puts_the_toes(tracker_slope):
    true = np.r_[np.zeros(30), np.linspace(0, -30, 20)]
    body = skeletons({"left_ankle_dorsiflexion": true + FOOT_SLOPE - tracker_slope})
    measured = joint_angles(body)[:, ANGLE_INDEX["left_ankle_dorsiflexion"]]
    assert measured == pytest.approx(true, abs=0.1)


@pytest.mark.parametrize(
    ("posture", "tilt"),
    [
        (both_sides(hip_flexion=90, knee_flexion=90), 0),
        (both_sides(hip_flexion=90, knee_flexion=90), 15),
        (both_sides(hip_flexion=115, knee_flexion=90) | {"trunk_flexion": 25}, 0),
        (both_sides(hip_flexion=50, knee_flexion=95) | {"trunk_flexion": -88}, 0),
    ],
    ids=["seated", "seated before a tilted camera", "leaning in a chair", "lying"],
)
def test_somebody_seated_or_lying_does_not_tilt_the_level(posture, tilt):
    body = np.tile(skeletons(posture) @ about("x", tilt), (30, 1, 1))
    level = levelled(Recording.from_joints(np.arange(30) / 30, body))
    expected = posture.get("trunk_flexion", 0)
    assert angle(level.joints[0], "trunk_flexion") == pytest.approx(expected, abs=0.5)


@pytest.mark.parametrize("roll", [-90, 90])
def test_somebody_lying_on_their_side_faces_ahead(roll):
    body = skeletons({"left_shoulder_flexion": 90}) @ about("z", roll) @ about("y", 50)
    assert limb_directions(body)[2] == pytest.approx((0, 0, 1), abs=1e-6)


def test_collapsed_or_absent_bodies_have_no_angles():
    assert np.isnan(joint_angles(np.zeros((32, 3)))).all()
    assert np.isnan(joint_angles(np.full((32, 3), np.nan))).all()


def test_a_guessed_ankle_spoils_the_knee_but_not_the_hip():
    confidence = np.ones(32)
    confidence[Joint.ANKLE_LEFT] = 0.5
    spoiled = {
        name for name, ok in zip(ANGLE_NAMES, well_tracked(confidence), strict=True) if not ok
    }
    assert spoiled == {"left_knee_flexion", "left_hip_rotation", "left_ankle_dorsiflexion"}


def test_the_papers_angles():
    angles = np.degrees(paper_angles(skeletons({"left_shoulder_abduction": 60})))
    assert angles.shape == (26, 2)
    assert angles[PAPER_JOINTS.index(Joint.ELBOW_LEFT)] == pytest.approx((90, -30))
