"""Comparing models on the same students, and writing the tables and pictures."""

from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.stats import wilcoxon

from kinecoach.errors import InputError
from kinecoach.motion.averages import mean_of
from kinecoach.motion.skeleton import Array
from kinecoach.tables import write_table
from kinecoach_train.evaluation import pictures
from kinecoach_train.evaluation.scoring import Scores, Trial, frame_scores, run_trials
from kinecoach_train.keypose.corpus import Corpus
from kinecoach_train.keypose.saved import Trained

# What `evaluate` writes into its folder.
FILES = (
    "models.csv",
    "poses.csv",
    "people.csv",
    "wilcoxon.csv",
    "precision_recall.png",
    "confusions.png",
    "weights.png",
)
_TEACHERS = 4


def evaluate(
    models: dict[str, Trained], corpus: Corpus, teachers: list[str], folder: Path
) -> tuple[list[str], dict[str, Scores]]:
    """Test on the people whom no model has seen; return them, and each model's mean scores."""
    seen = {person for trained in models.values() for person in trained.people}
    students = corpus.only([person for person in corpus.people if person not in seen])
    teachers = teachers or sorted(
        {trained.teacher for trained in models.values() if trained.teacher}
    )
    teachers = teachers or sorted(corpus.teachers, key=lambda one: one not in seen)[:_TEACHERS]
    if not teachers:
        raise InputError("nobody shows every pose, so nobody can be the teacher")
    lessons = {one: corpus.demonstrations(one) for one in teachers if students.people != [one]}
    if not lessons or not any(take.marks for take in students.takes):
        raise InputError("nobody with marks is left to test on; train with --hold-out")
    folder.mkdir(parents=True, exist_ok=True)
    trials = {name: run_trials(one.model, lessons, students) for name, one in models.items()}

    by_pose = {name: mean_of(np.array([t.scores() for t in own])) for name, own in trials.items()}
    means = {name: Scores(*mean_of(scores).tolist()) for name, scores in by_pose.items()}
    write_table(
        folder / "models.csv", ("model", *Scores._fields), [(n, *s) for n, s in means.items()]
    )
    write_table(
        folder / "poses.csv",
        ("model", "pose", *Scores._fields),
        [
            (n, p, *s)
            for n, rows in by_pose.items()
            for p, s in zip(corpus.poses, rows, strict=True)
        ],
    )
    by_person = {name: by_student(own, students.people) for name, own in trials.items()}
    write_table(
        folder / "people.csv",
        ("model", "person", *Scores._fields[:4]),
        [
            (n, p, *s)
            for n, rows in by_person.items()
            for p, s in zip(students.people, rows, strict=True)
        ],
    )
    write_table(
        folder / "wilcoxon.csv",
        ("model", "other", "score", "people", "median_difference", "p"),
        [
            (
                one,
                other,
                score,
                *signed_rank(by_person[one][:, column], by_person[other][:, column]),
            )
            for one, other in combinations(models, 2)
            for column, score in enumerate(Scores._fields[:4])
        ],
    )
    pictures.draw_precision_recall(trials, corpus.poses, folder / "precision_recall.png")
    pictures.draw_confusions(trials, corpus.poses, folder / "confusions.png")
    shown = next(iter(lessons.values()))
    pictures.draw_weights(
        {n: one.model for n, one in models.items()}, shown, folder / "weights.png"
    )
    return students.people, means


def by_student(trials: list[Trial], people: list[str]) -> Array:
    """Return each person's frame scores (people, 4), averaged over teachers and poses."""
    rows = []
    for person in people:
        scores = [
            frame_scores(odds, labels)
            for trial in trials
            for own in [trial.people == person]
            for odds, labels in zip(trial.odds[own].T, trial.labels[own].T, strict=True)
        ]
        rows.append(mean_of(np.array(scores)))
    return np.array(rows)


def signed_rank(scores: Array, others: Array) -> tuple[int, float, float]:
    """Run Wilcoxon's two-sided test over people; return their number, median difference, and p."""
    differences = (scores - others)[np.isfinite(scores - others)]
    if not differences.any():
        return len(differences), 0.0, 1.0
    return len(differences), float(np.median(differences)), float(wilcoxon(differences).pvalue)
