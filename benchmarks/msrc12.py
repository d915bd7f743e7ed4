"""MSRC-12's people, as the benchmarks divide them."""

from functools import cache

import numpy as np

from kinecoach_train.datasets import read_dataset
from kinecoach_train.evaluation.scoring import Scores, run_trials
from kinecoach_train.keypose.corpus import Corpus

# Every other person. Results on the first ten were looked at while our model was being designed.
DEVELOPMENT = ["p01", "p04", "p07", "p10", "p13", "p16", "p19", "p22", "p25", "p28"]
UNTOUCHED = ["p02", "p05", "p08", "p11", "p14", "p17", "p20", "p23", "p26", "p29"]
# For trained models: settings are chosen on VALIDATION, then TEST is used once.
VALIDATION, TEST = UNTOUCHED[:4], UNTOUCHED[4:]
TEACHERS = DEVELOPMENT[:4]


@cache
def corpus(data):
    return Corpus.of(read_dataset(data / "msrc12"))


def trials(model, corpus, students, teachers=TEACHERS):
    lessons = {teacher: corpus.demonstrations(teacher) for teacher in teachers}
    return run_trials(model, lessons, corpus.only(students))


def summarised(name, trials):
    scores = Scores(*np.nanmean([trial.scores() for trial in trials], axis=(0, 1)))
    listed = " ".join(f"{field} {value:.3f}" for field, value in scores._asdict().items())
    print(f"  {name}: {listed}", flush=True)
    return scores


def show(name, model, corpus, students, teachers=TEACHERS):
    return summarised(name, trials(model, corpus, students, teachers))
