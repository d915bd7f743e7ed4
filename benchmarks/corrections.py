"""Protocols C and G on UI-PRMD: who is corrected, whether Vicon agrees, and shown mistakes."""

from collections import Counter

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import roc_auc_score

from benchmarks.common import arguments
from harness.sessions import coached
from harness.ui_prmd import TAUGHT, by_movement, clip_of, lesson_from, panels
from kinecoach.events import Attempt, Feedback
from kinecoach.exercises.poses.excursion import Excursion
from kinecoach.exercises.poses.keyframes import FULLEST
from kinecoach.exercises.poses.teaching import teach_pose
from kinecoach.lesson.built_in import PHYSIOTHERAPY
from kinecoach.lesson.poses import ShownMistake
from kinecoach.motion.angles import ANGLE_INDEX, joint_angles
from kinecoach_train.datasets.ui_prmd import MOVEMENTS, read_ui_prmd, read_vicon
from kinecoach_train.library import library_lesson


def firsts(events, spans):
    """The first attempt in each repetition, or None."""
    attempts = [one for one in events if isinstance(one, Attempt)]
    return [next((one for one in attempts if a <= one.t < b), None) for a, b in spans]


def corrections(events):
    return [e for e in events if isinstance(e, Feedback) and e.kind == "corrective" and e.angle]


def is_confirmed(cue, teacher, learner, vicon):
    """Whether Vicon shows half of that difference, in the repetition that drew the cue."""
    if not (teacher.name in vicon and learner.name in vicon):
        return None
    number = max(int(np.searchsorted([a for a, _ in learner.spans], cue.t - 0.7)) - 1, 0)
    shown, done = (
        teach_pose(clip_of(vicon[one.name], n), "x", vicon[one.name].marks[n].time)
        for one, n in ((teacher, TAUGHT), (learner, number))
    )
    is_same_side = Excursion.of(shown.pose).side in ("both", Excursion.of(done.pose).side)
    theirs = shown.frames if is_same_side else shown.frames.mirrored()
    apart = joint_angles(done.frames.joints) - joint_angles(theirs.joints)
    return bool(apart[FULLEST, ANGLE_INDEX[cue.angle]] / cue.degrees >= 0.5)


def _sets(series, vicon):
    tally, aucs = Counter(), []
    for teachers in panels(series, 1) + panels(series, 3):
        lesson, rows = lesson_from(*teachers), []
        for learner in series:
            is_own = learner.person in {one.person for one in teachers}
            if is_own and len(teachers) > 1:
                continue
            events = coached(lesson, learner.recording, tracker=learner.recording.tracker)
            rows += [
                (is_own, learner.correct, one.score if one else -1)
                for number, one in enumerate(firsts(events, learner.spans))
                if learner is not teachers[0] or number != TAUGHT
            ]
            key, cues = (len(teachers), is_own, learner.correct), corrections(events)
            tally.update({key: bool(cues), (*key, "of"): 1})
            for cue in cues if key[:2] == (1, False) else ():
                tally["vicon", learner.correct, is_confirmed(cue, teachers[0], learner, vicon)] += 1
        own, correct, scores = np.array(rows).T
        if len(teachers) == 1:
            aucs.append([roc_auc_score(correct[own == is_], scores[own == is_]) for is_ in (0, 1)])
    return tally, np.mean(aucs, axis=0)


def sets(data):
    vicon = {one.name: one for one in read_vicon(data / "ui-prmd-vicon")}
    tallies, aucs = zip(*by_movement(data, lambda series: _sets(series, vicon)), strict=True)
    tally = sum(tallies, Counter())
    for name, key in (("one teacher", (1, False)), ("three", (3, False)), ("oneself", (1, True))):
        shares = (tally[*key, kind] / tally[*key, kind, "of"] for kind in (True, False))
        print("Sets corrected, by {}: correct {:.3f}, incorrect {:.3f}".format(name, *shares))
    for name, kinds in (("all", (True, False)), ("correct", (True,))):
        yes, no = (sum(tally["vicon", kind, answer] for kind in kinds) for answer in (True, False))
        print(f"Vicon confirms {yes / (yes + no):.3f} of {yes + no} corrections to {name} sets")
    print("AUC of the score: another teacher {:.3f}, one's own {:.3f}".format(*np.mean(aucs, 0)))
    print("   ", dict(zip(MOVEMENTS, np.round(aucs, 2).tolist(), strict=True)))


def _mistakes(series):
    tally = Counter()
    for (teacher,) in panels(series, 1):
        wrong = next(one for one in series if one.person == teacher.person and not one.correct)
        shown = ShownMistake("Not so", clip_of(wrong, TAUGHT))
        lesson = lesson_from(teacher, mistakes=[shown])
        for learner in series:
            attempts = firsts(coached(lesson, learner.recording), learner.spans)
            is_own = learner.person == teacher.person
            for one in attempts[:TAUGHT] + attempts[TAUGHT + is_own :]:
                key = is_own, learner.correct
                tally.update({key: bool(one and one.mistake), (*key, "of"): 1})
    return tally


def mistakes(data):
    tally = sum(by_movement(data, _mistakes), Counter())
    for name, is_own in (("the same person's", True), ("other people's", False)):
        shares = (tally[is_own, kind] / tally[is_own, kind, "of"] for kind in (False, True))
        print(
            "A mistake shown once, in {} sets: incorrect {:.3f}, correct {:.3f}".format(
                name, *shares
            )
        )


def _library(name, taught, series):
    tally = Counter()
    for learner in series:
        lesson = library_lesson(name, [one for one in taught if one.person != learner.person])
        events = coached(lesson, learner.recording)
        noticed = sum(map(bool, firsts(events, learner.spans))) / len(learner.spans)
        kind = learner.correct
        tally.update({kind: bool(corrections(events)), (kind, "of"): 1, (kind, "noticed"): noticed})
    return tally


def library(data):
    """Each built-in lesson, fitted anew without the learner, on their Kinect recordings."""
    vicon, kinect = read_vicon(data / "ui-prmd-vicon"), read_ui_prmd(data / "ui-prmd")
    jobs = (
        delayed(_library)(
            name,
            [one for one in vicon if one.correct and one.marks[0].pose == movement],
            [one for one in kinect if one.marks[0].pose == movement],
        )
        for name, movement in zip(PHYSIOTHERAPY, MOVEMENTS, strict=True)
    )
    tally = sum(Parallel(n_jobs=2)(jobs), Counter())
    for name, kind in (("correct", True), ("incorrect", False)):
        noticed, corrected = (tally[key] / tally[kind, "of"] for key in ((kind, "noticed"), kind))
        print(f"Built-in lessons, {name} sets: noticed {noticed:.3f}, corrected {corrected:.3f}")


if __name__ == "__main__":
    folder, sections = arguments(__doc__, {f.__name__: f for f in (sets, mistakes, library)})
    for section in sections:
        section(folder)
