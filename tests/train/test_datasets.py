import shutil

import numpy as np
import pytest

from kinecoach.errors import InputError
from kinecoach.motion.directions import limb_directions
from kinecoach_train.datasets import read_dataset
from kinecoach_train.datasets.label_table import Entry, read_label_table, write_label_table
from kinecoach_train.datasets.labelled import Mark
from kinecoach_train.datasets.ui_prmd import read_ui_prmd


def test_msrc12_tags_fall_on_the_gesture(data, tmp_path):
    for path in (data / "msrc12").glob("P1_1_[59]_p22.*"):
        shutil.copy(path, tmp_path)
    wind_up, hands_on_head = read_dataset(tmp_path)
    assert (wind_up.marks, hands_on_head.person) == ([], "p22")
    times = np.array([mark.time for mark in hands_on_head.marks])
    limbs = limb_directions(hands_on_head.recording.nearest(times))
    assert len(times) >= 8
    assert (limbs[:, 2, 0] > 0).all()  # the left elbow is out to the left
    assert (limbs[:, [3, 5], 1] > 0).all()  # both forearms point up


def test_ui_prmd_knees_bend_forwards_and_sides_are_the_persons(data):
    squats, _ = read_ui_prmd(data / "ui-prmd", "m01_s02*")
    assert (squats.correct, len(squats.spans)) == (True, 10)
    limbs = limb_directions(squats.recording.nearest(np.array([m.time for m in squats.marks])))
    assert (limbs[:, [6, 8], 2] > 0.5).all()
    for person, arm in (("s01", 4), ("s07", 2)):
        raises, _ = read_ui_prmd(data / "ui-prmd", f"m07_{person}*")
        assert (
            limb_directions(raises.recording.nearest(np.array([raises.marks[0].time])))[0, arm, 1]
            > 0
        )


def test_a_label_table_keeps_names_as_text(tmp_path):
    entries = {
        "a.csv": Entry("=1+1", [Mark('\'lunge, "deep"', 1.5, "onset")]),
        "b.csv": Entry("Zoë", []),
        "c.csv": Entry("Zoë", [], is_empty=True),
    }
    write_label_table(entries, path := tmp_path / "labels.csv")
    assert ",=" not in path.read_text(encoding="utf-8")
    assert read_label_table(path) == entries


def test_letter_case_makes_no_new_person_or_pose(tmp_path):
    rows = "recording,person,pose,time,mark\na,Anna,squat,1,onset\nb,ANNA,Squat,1,onset\n"
    (path := tmp_path / "labels.csv").write_text(rows)
    first, second = read_label_table(path).values()
    assert first == second


def test_a_label_table_from_a_spreadsheet(tmp_path):
    text = "\ufeffClass 3b\r\n\r\nPose;Time (s);Recording;Person;Mark\r\n"
    text += "squat ;1,5;a.csv;Anna;Climax\r\n;;;;\r\n"
    (path := tmp_path / "labels.csv").write_bytes(text.encode())
    assert read_label_table(path) == {"a.csv": Entry("Anna", [Mark("squat", 1.5, "climax")])}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("\nanna_1.csv,anna,squat,2", "add a column `mark`"),
        (",mark\nanna_1.csv,anna,squat,2,peak", "line 2: the mark must be"),
        (",mark\nanna_1.csv,anna,squat,900,onset", "times are in seconds"),
        (",mark\n../anna_1.csv,anna,squat,2,onset", "outside"),
    ],
)
def test_a_faulty_label_table(class_folder, tmp_path, rows, cause):
    (path := tmp_path / "labels.csv").write_text("recording,person,pose,time" + rows)
    with pytest.raises(InputError, match=cause):
        read_dataset(class_folder, path)
