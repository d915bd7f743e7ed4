from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinecoach.formats import read_recording
from kinecoach.motion.cleaning import cleaned
from kinecoach.motion.levelling import levelled
from kinecoach.motion.recording import PREDICTED, Recording
from kinecoach.motion.rotations import about
from kinecoach.motion.skeleton import OPPOSITE, Joint
from kinecoach.sources.simulated import SimulatedLearner

WALKS = ["a", "b", "b_stiff_right_knee", "empty_frames", "flips", "second_body", "side_view"]
LIMB_JOINTS = [5, 6, 7, 12, 13, 14, 18, 19, 20, 22, 23, 24]


def walk():
    return SimulatedLearner(noise=0).stand(1.5).walk(5).record()


def worst_error(joints, truth):
    result = cleaned(Recording.from_joints(truth.times, joints))
    return np.linalg.norm(result.joints - truth.joints, axis=-1)[:, LIMB_JOINTS].max()


@pytest.mark.parametrize("name", WALKS)
def test_real_walks_come_out_level_steady_and_facing_forward(data, kinecoach, tmp_path, name):
    source = data / "azure-kinect" / f"walk_{name}.json"
    kinecoach("convert", source, "-o", tmp_path / "walk.csv")
    result = read_recording(tmp_path / "walk.csv").while_seen()
    assert len(result) >= 0.95 * len(read_recording(source).while_seen())

    pelvis = result.joints[:, Joint.PELVIS]
    way = (pelvis[-1] - pelvis[0]) * (1, 0, 1)
    way /= np.linalg.norm(way)
    assert abs(np.degrees(np.polyfit(pelvis @ way, pelvis[:, 1], 1)[0])) < 2
    left = result.joints[:, Joint.HIP_LEFT] - result.joints[:, Joint.HIP_RIGHT]
    assert (np.cross(left / np.linalg.norm(left, axis=1)[:, None], (0, 1, 0)) @ way).min() > 0.5
    assert np.linalg.norm(np.diff(pelvis, axis=0), axis=-1).max() < 0.15
    limbs = result.joints[:, LIMB_JOINTS]
    assert np.nanmax(np.linalg.norm(limbs[1:-1] - (limbs[:-2] + limbs[2:]) / 2, axis=-1)) < 0.15


@pytest.mark.parametrize("frames", [slice(0, 3), slice(0, 60), slice(90, 91), slice(100, 125)])
def test_flips_are_undone_even_from_the_first_frame(frames):
    truth = walk()
    joints = truth.joints.copy()
    joints[frames] = joints[frames][:, OPPOSITE]
    assert worst_error(joints, truth) < 0.02


def test_turning_round_and_walking_backwards_are_no_flips():
    truth = SimulatedLearner(noise=0).walk(6, speed=-1.0).record()
    assert worst_error(truth.joints, truth) < 0.02
    still = SimulatedLearner(noise=0).stand(4).record()
    spin = replace(still, joints=still.joints @ about("y", 400 * still.times))
    assert worst_error(spin.joints, spin) < 0.02


def test_swapped_legs_are_exchanged_again():
    truth = walk()
    joints, legs = truth.joints.copy(), [19, 20, 21, 23, 24, 25]
    joints[108:116, legs] = joints[108:116, OPPOSITE[legs]]
    assert worst_error(joints, truth) < 0.02


@pytest.mark.parametrize("length", [1, 3])
def test_jumps_are_bridged_and_not_trusted(length):
    truth = walk()
    joints = truth.joints.copy()
    joints[30 : 30 + length, Joint.WRIST_LEFT] += 0.3
    assert worst_error(joints, truth) < 0.02
    result = cleaned(Recording.from_joints(truth.times, joints))
    assert result.confidence[29:31, Joint.WRIST_LEFT].tolist() == [1, PREDICTED]


def test_short_gaps_are_bridged_and_long_ones_stay():
    truth = walk()
    joints = truth.joints.copy()
    joints[80:84] = joints[120:150] = np.nan
    seen = cleaned(Recording.from_joints(truth.times, joints)).confidence.any(axis=1)
    assert np.flatnonzero(~seen).tolist() == list(range(120, 150))


def test_jitter_shrinks_but_a_sprint_keeps_its_range():
    noisy, exact = (SimulatedLearner(noise=n).stand(10).record() for n in (0.005, 0))
    assert np.std(cleaned(noisy).joints - exact.joints) < 0.65 * 0.005
    sprint = SimulatedLearner(noise=0).run(6, period=0.55).record()
    ankle = sprint.joints[:, Joint.ANKLE_LEFT]
    kept = np.ptp(cleaned(sprint).joints[:, Joint.ANKLE_LEFT], axis=0) / np.ptp(ankle, axis=0)
    assert kept[1:].min() > 0.99


@given(st.integers(0, 2**32))
def test_any_frames_come_out_once_and_in_order(seed):
    random = np.random.default_rng(seed)
    times = np.cumsum(random.choice([0.008, 0.033, 0.1, 0.7, 3], 60, p=[0.2, 0.6, 0.1, 0.05, 0.05]))
    joints = walk().joints[:60] + random.normal(0, random.choice([0, 0.02, 1]), (60, 32, 3))
    joints[random.random((60, 32)) < random.choice([0, 0.1, 0.9])] = np.nan
    result = cleaned(Recording.from_joints(times, joints))
    assert result.times.tolist() == times.tolist()
    assert np.array_equal(result.confidence > 0, np.isfinite(result.joints).all(axis=-1))


@pytest.mark.parametrize("tilt", [-25, 6, 15])
def test_a_tilted_camera_is_levelled(tilt):
    for truth in (walk(), SimulatedLearner().stand(1).exercise("squat").record()):
        result = levelled(replace(truth, joints=truth.joints @ about("x", tilt).T))
        trunks = [
            one.joints[10, Joint.NECK] - one.joints[10, Joint.ANKLE_LEFT] for one in (result, truth)
        ]
        assert np.linalg.norm(trunks[0] - trunks[1]) < 0.05  # 2° over the body's height
