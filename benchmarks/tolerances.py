"""Protocol G's whole curve, with the tolerances chosen without the movement and the person.

Attempts are noticed once, and then judged and cued under each table of a grid. The picture goes to
docs/corrections.svg.
"""

from dataclasses import replace
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
from matplotlib.figure import Figure

from benchmarks.common import arguments
from harness.ui_prmd import by_movement, lesson_from, panels
from kinecoach.coaching.cues import Cues
from kinecoach.coaching.wording import Wording
from kinecoach.exercises.exercise import Judged
from kinecoach.exercises.learner import LearnerProfile
from kinecoach.exercises.poses import reference
from kinecoach.exercises.poses.detector import Detector
from kinecoach.exercises.poses.keyframes import FULLEST
from kinecoach.exercises.poses.model import PoseModel
from kinecoach.exercises.poses.practice import Practice
from kinecoach.exercises.poses.tracks import Asked, watched_tracks
from kinecoach.exercises.tolerances import POSES
from kinecoach.motion.cleaning import cleaned
from kinecoach.motion.trackers import TrackerProfile

GRID = list(product((0.6, 1.0, 1.6), repeat=3))  # times the purpose's, the trunk's and the limbs'
STRICTNESS = (0.3, 0.5, 0.7, 0.85, 1.0, 1.2, 1.5, 2.0, 3.0, 10.0)
AIM = 0.13  # of correct sets, among the other movements and people


def table(purpose, trunk, limbs):
    return replace(
        POSES,
        shortfall={name: purpose * degrees for name, degrees in POSES.shortfall.items()},
        steady={
            name: tuple(np.multiply(pair, trunk if name.startswith("trunk") else limbs))
            for name, pair in POSES.steady.items()
        },
    )


def is_corrected(standards, repetitions, strictness):
    profile, cues = LearnerProfile(strictness), Cues(Wording())
    practices = {side: Practice(one, profile, TrackerProfile()) for side, one in standards.items()}
    for one in repetitions:
        judged = Judged("x", practices[one.side].verdict(one), event=True)
        if any(cue.angle for cue in cues.after_repetition(one.end, judged)):
            return True
        practices[one.side].add(one, is_coached=False)
    return False


def trunk_alone(standards, repetitions):
    """The strongest simple rule known: the set's median trunk angles, and their change."""
    if not repetitions:
        return 0.0
    shown = np.array([standards[one.side].angles[[0, FULLEST], :3] for one in repetitions])
    apart = np.nanmedian([one.angles[[0, FULLEST], :3] for one in repetitions] - shown, axis=0)
    off = np.minimum(np.abs(apart[1]), np.abs(apart[1] - apart[0]))
    return np.nanmax(off / (4 + np.abs(shown[0, 1] - shown[0, 0]) / 4), initial=0.0)


def _rows(series):
    """For each lesson and set: who, and what each table, each strictness and the baseline do."""
    takes, rows = {one.name: cleaned(one.recording) for one in series}, []
    for teachers in panels(series, 1) + panels(series, 3):
        lesson, people = lesson_from(*teachers), {one.person for one in teachers}
        poses, tracks = watched_tracks(lesson.poses, {lesson.poses[0].name: Asked({"either"})})
        sides = {track.excursion.side: track.excursion for track in tracks}
        fitted = []
        for factors in GRID:
            with patch.object(reference, "POSES", table(*factors)):
                own = {s: reference.PoseStandard(lesson.examples, e) for s, e in sides.items()}
                fitted.append({s: one for s, one in own.items() if one.reference})
        shipped = fitted[GRID.index((1, 1, 1))]
        for learner in (one for one in series if one.person not in people):
            found = Detector(PoseModel(lesson.pose_model), poses, tracks).replay(
                takes[learner.name]
            )
            goes = [frames.repetition(tracks[track].excursion.side) for track, frames in found]
            by_table = [is_corrected(standards, goes, 1.0) for standards in fitted]
            by_strictness = [is_corrected(shipped, goes, one) for one in STRICTNESS]
            who = learner.marks[0].pose, learner.person, people, learner.correct
            rows.append((*who, by_table, by_strictness, trunk_alone(shipped, goes)))
    return rows


def left_out(movements, learners, teachers, correct, by_table):
    """Whether each set is corrected, under the table that the other movements and people choose."""
    result = np.zeros(len(correct), dtype=bool)
    for movement, person in {*zip(movements, learners, strict=True)}:
        others = (
            (movements != movement) & (learners != person) & [person not in t for t in teachers]
        )
        false, caught = (
            by_table[others & (correct == kind)].mean(axis=0) for kind in (True, False)
        )
        own = (movements == movement) & (learners == person)
        result[own] = by_table[own, np.argmax(caught - 10 * np.maximum(false - AIM, 0))]
    return result


def curve(data):
    rows, figure = [row for own in by_movement(data, _rows) for row in own], Figure((5.5, 4.2))
    axes = figure.add_subplot(xlim=(0, 1), ylim=(0, 1.01))
    for count, name, colour in ((1, "one demonstration", "C0"), (3, "three people", "C1")):
        columns = zip(*(row for row in rows if len(row[2]) == count), strict=True)
        *who, correct, by_table, by_strictness, trunk = map(np.array, columns)
        chosen = left_out(*who, correct, by_table)
        point = chosen[correct].mean(), chosen[~correct].mean()
        print("{}, left out: correct {:.3f}, incorrect {:.3f}".format(name, *point))
        line = by_strictness[correct].mean(axis=0), by_strictness[~correct].mean(axis=0)
        print("   ", dict(zip(STRICTNESS, np.round(line, 2).T.tolist(), strict=True)))
        caught = np.mean(trunk[~correct] > np.quantile(trunk[correct], 0.85))
        print(f"    the trunk alone catches {caught:.3f} with .15 of correct sets")
        axes.plot(*line, color=colour, label=f"{name}, by strictness")
        axes.plot(*point, "o", color=colour, label=f"{name}, chosen with the set left out")
        if count == 1:
            bounds = np.quantile(trunk, np.linspace(0, 1, 41))[:, None]
            shares = ((trunk[own] > bounds).mean(axis=1) for own in (correct, ~correct))
            axes.plot(*shares, color="grey", label="baseline: the trunk alone")
    axes.axvline(0.15, color="black", linestyle=":", label="target")
    axes.set(xlabel="correct sets that are corrected", ylabel="incorrect sets that are corrected")
    axes.legend(loc="lower right", fontsize=8)
    figure.savefig(
        Path(__file__).parents[1] / "docs/corrections.svg",
        bbox_inches="tight",
        metadata={"Date": None, "Creator": None},
    )


if __name__ == "__main__":
    curve(arguments(__doc__, {"curve": curve})[0])
