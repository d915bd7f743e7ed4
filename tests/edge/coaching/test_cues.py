import re
from itertools import product
from string import Formatter

import pytest

from kinecoach.coaching.cues import Cues
from kinecoach.coaching.wording import LANGUAGES, PHRASES, Wording
from kinecoach.exercises.exercise import Judged
from kinecoach.exercises.judge import Verdict
from kinecoach.motion.angles import ANGLE_NAMES
from kinecoach.motion.findings import Finding

KNEE, TRUNK = Finding("left_knee_flexion", -30, 3.0), Finding("trunk_flexion", 15, 2.5)
MOMENTS = ("", "swing", "stance", "forward", "back", "push_off", "turn")
POSTURES = ("prone", "supine", "curling", "still", "lifted")


def cues_for(repetitions):
    cues, said = Cues(Wording()), []
    for count, faults in enumerate(repetitions):
        fine = {one.angle: one._replace(degrees=0, severity=0) for one in (KNEE, TRUNK)}
        findings = (fine | {one.angle: one for one in faults}).values()
        verdict = Verdict(sorted(findings, key=lambda one: -one.severity))
        said += cues.after_repetition(3 * count, Judged("squat", verdict))
    return said


def said(repetitions):
    return [(cue.t // 3, cue.angle or cue.kind) for cue in cues_for(repetitions)]


def test_a_single_slip_is_left_alone():
    assert said([[KNEE], [], [TRUNK], [], [KNEE]]) == []


def test_one_thing_at_a_time_then_praise_then_the_next():
    cues = said([[TRUNK, KNEE]] * 3 + [[TRUNK]] * 4)
    assert cues == [(1, KNEE.angle), (4, "reinforcing"), (6, TRUNK.angle)]


def test_a_slight_fault_must_last_longer():
    assert said([[TRUNK._replace(severity=1.2)]] * 5) == [(3, TRUNK.angle)]


def test_the_purpose_comes_before_a_worse_compensation():
    purpose = KNEE._replace(severity=2.3, role="purpose")
    assert said([[TRUNK._replace(severity=5), purpose]] * 2) == [(1, KNEE.angle)]


def test_nobody_who_lies_is_told_to_lean():
    for angle, posture, degrees in product(
        ("trunk_flexion", "trunk_side_bend"), POSTURES[:3], (-9, 9)
    ):
        assert "lean" not in Wording().correction(Finding(angle, degrees, 2, posture)).lower()


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_posture_has_whole_sentences_for_both_ways(language):
    for angle, posture in product({*ANGLE_NAMES} - {"pelvis_obliquity"}, POSTURES):
        more, less = (Wording(language).correction(Finding(angle, d, 2, posture)) for d in (-9, 9))
        assert more != less
        assert not re.search(r"[{}]|  ", more + less)


def test_reminders_grow_rarer():
    assert [count for count, _ in said([[KNEE]] * 40)] == [1, 11, 31]


def test_a_wearable_is_told_where_and_how_hard():
    (one,) = cues_for([[KNEE._replace(severity=2.3)]] * 2)
    (worse,) = cues_for([[KNEE]] * 2)
    assert one.limb == "left_leg"
    assert 0 < one.strength < worse.strength <= 1


def test_a_fault_of_both_sides_is_one_cue():
    swinging = KNEE._replace(moment="swing")
    (cue,) = cues_for([[swinging, swinging._replace(angle="right_knee_flexion")]] * 3)
    assert cue.text == "Bend both knees more as they swing through, to lift your feet"
    assert cue.limb == "both_legs"


@pytest.mark.parametrize("angle", [name for name in ANGLE_NAMES if name != "pelvis_obliquity"])
@pytest.mark.parametrize("language", LANGUAGES)
def test_every_correction_has_words_that_name_its_side(angle, language):
    side = PHRASES["sides"].get(angle.split("_")[0], ["", ""])[LANGUAGES.index(language)]
    for moment in MOMENTS:
        more, less = (Wording(language).correction(Finding(angle, d, 1, moment)) for d in (-9, 9))
        assert more != less
        assert all(side in text and not re.search(r"[{}]|  ", text) for text in (more, less))
        assert (more == Wording(language).correction(Finding(angle, -9, 1))) == (moment == "")


def test_both_languages_say_the_same_things():
    for pair in PHRASES["sentences"].values():
        english, german = ({part[1] for part in Formatter().parse(text)} - {None} for text in pair)
        assert english == german


def test_german_has_its_endings():
    german = Wording("de")
    assert german.correction(KNEE) == "Beuge dein linkes Knie stärker"
    assert (
        german.about("mended", "right_shoulder_flexion") == "Gut, halte deinen rechten Arm genau so"
    )
