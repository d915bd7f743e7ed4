import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinecoach.motion.angles import ANGLE_INDEX, ANGLE_NAMES, joint_angles, well_tracked
from kinecoach.motion.directions import limb_directions, paper_angles
from kinecoach.motion.posing import skeletons
from kinecoach.motion.rotations import about
from kinecoach.motion.skeleton import PAPER_JOINTS, Joint, mirrored, other_side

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


def test_legs_alone_are_measured_against_the_vertical():
    joints = skeletons({"trunk_flexion": 30, "left_hip_flexion": 80})
    assert angle(joints, "left_hip_flexion", upright=True) == pytest.approx(50)
    joints[Joint.SPINE_NAVEL : Joint.HIP_LEFT] = np.nan
    assert angle(joints, "left_hip_flexion") == pytest.approx(50)
    assert np.isnan(angle(joints, "trunk_flexion"))
    assert not limb_directions(joints)[:6].any()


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
