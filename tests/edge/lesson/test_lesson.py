import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinecoach.errors import InputError
from kinecoach.exercises.poses.teaching import teach_pose
from kinecoach.lesson.built_in import BUILT_IN
from kinecoach.lesson.file import load_lesson, save_lesson
from kinecoach.sources.simulated import SimulatedLearner
from tests.support import pose_lesson, rhythm_lesson


def test_a_lesson_comes_back_whole(tmp_path):
    for lesson in (pose_lesson("squat"), rhythm_lesson(anna=SimulatedLearner().run(4).record())):
        save_lesson(lesson, tmp_path / "x.lesson")
        assert load_lesson(tmp_path / "x.lesson").checksum == lesson.checksum


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_any_cut_or_changed_byte_is_noticed(tmp_path_factory, share, cut):
    content = bytearray(BUILT_IN["running"].read_bytes())
    place = int(share**6 * len(content))  # mostly near the header
    content[place:] = b"" if cut else bytes([content[place] ^ 1]) + content[place + 1 :]
    path = tmp_path_factory.mktemp("lesson") / "x.lesson"
    path.write_bytes(content)
    with pytest.raises(InputError):
        load_lesson(path)


def test_a_failed_write_leaves_the_old_lesson(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError("no space")

    (path := tmp_path / "x.lesson").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="no space"):
        save_lesson(load_lesson("running"), path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(("time", "cause"), [(2, "only standing"), (5, "nobody"), (99, "outside")])
def test_a_useless_mark_is_refused(time, cause):
    with pytest.raises(InputError, match=cause):
        teach_pose(SimulatedLearner().stand(4).leave(2).stand(1).record(), "squat", time)


def test_standing_is_no_rhythm():
    with pytest.raises(InputError, match="no whole cycle"):
        rhythm_lesson(anna=SimulatedLearner(noise=0.01).stand(10).record())
