import re
from string import Formatter

import pytest

from kinecoach.coaching.cues import Cues
from kinecoach.coaching.standard import Demands, Standard
from kinecoach.coaching.wording import LANGUAGES, PHRASES, Wording
from kinecoach.lesson.plan import Element, plan_of
from kinecoach.lesson.prescription import Prescription
from kinecoach.motion.angles import ANGLE_NAMES
from kinecoach.motion.findings import Finding

KNEE, TRUNK = Finding("left_knee_flexion", -30, 15), Finding("trunk_flexion", 15, 12)
STANDARD = Standard(Demands(plan_of("x", [Element("squat")]), Prescription()), "squat", {})
MOMENTS = ("", "swing", "stance", "forward", "back", "push_off", "turn")


def cues_for(repetitions):
    cues = Cues(Wording())
    fine = [one._replace(degrees=0) for one in (KNEE, TRUNK)]
    return [
        cue
        for count, faults in enumerate(repetitions)
        for cue in cues.after_repetition(STANDARD, 3 * count, STANDARD.verdict(fine + faults))
    ]


def said(repetitions):
    return [(cue.t // 3, cue.angle or cue.kind) for cue in cues_for(repetitions)]


def test_a_single_slip_is_left_alone():
    assert said([[KNEE], [], [TRUNK], [], [KNEE]]) == []


def test_one_thing_at_a_time_then_praise_then_the_next():
    cues = said([[TRUNK, KNEE]] * 3 + [[TRUNK]] * 4)
    assert cues == [(1, KNEE.angle), (4, "reinforcing"), (6, TRUNK.angle)]


def test_reminders_grow_rarer():
    assert [count for count, _ in said([[KNEE]] * 40)] == [1, 11, 31]


def test_a_wearable_is_told_where_and_how_hard():
    (one,) = cues_for([[KNEE]] * 2)
    (worse,) = cues_for([[KNEE._replace(degrees=-40)]] * 2)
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
