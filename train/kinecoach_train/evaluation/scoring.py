"""Scores by frame, as in the paper, and by event, as a learner experiences them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score

from kinecoach.exercises.poses.attempts import AttemptFinder, Found
from kinecoach.exercises.poses.detector import tracks_of
from kinecoach.exercises.poses.features import RATE, features_of
from kinecoach.exercises.poses.keyframes import FULLEST
from kinecoach.exercises.poses.pose import Pose
from kinecoach.motion.directions import limb_directions
from kinecoach.motion.skeleton import Array
from kinecoach_train.datasets.labelled import Mark
from kinecoach_train.keypose.corpus import Corpus, Take
from kinecoach_train.keypose.streaming import StreamingModel, distances_of

_NEAR = 1.0  # seconds within which an event matches a mark


class Noticed(NamedTuple):
    """An attempt that a model has reported. Its pose is an index, and its times are in seconds."""

    pose: int
    time: float  # the moment it describes
    reported: float  # when it was given


def noticed(found: list[Found], now: float) -> list[Noticed]:
    """Reduce the attempts that are given at this time to what is scored."""
    return [Noticed(track, float(frames.times[FULLEST]), now) for track, frames in found]


class Scores(NamedTuple):
    """How well a model does: the first four fields by frame, and the others by event."""

    recall: float
    precision: float
    f1: float
    average_precision: float  # the area under the precision-recall curve
    event_f1: float
    false_per_minute: float
    delay: float  # median seconds from the mark to the event


@dataclass
class EventTally:
    """Matches events to marks: each mark at most once, and within a second."""

    poses: list[str]
    minutes: float = 0.0
    delays: list[list[float]] = field(init=False)
    # [marked pose, or last for none][noticed pose, or last for none]
    confusions: NDArray[np.int64] = field(init=False)

    def __post_init__(self) -> None:
        self.delays = [[] for _ in self.poses]
        self.confusions = np.zeros((len(self.poses) + 1,) * 2, np.int64)

    def add(self, take: Take, events: Iterable[Noticed]) -> None:
        """Match the events that were noticed in a take to its marks, and count the outcome."""
        self.minutes += len(take.recording) / RATE / 60
        unmatched, strays = list(take.marks), []
        for event in events:
            pose = self.poses[event.pose]
            own = [mark for mark in unmatched if mark.pose == pose and _belongs(event, mark, take)]
            if own:
                nearest = min(own, key=lambda mark: abs(mark.time - event.time))
                unmatched.remove(nearest)
                self.delays[event.pose].append(event.reported - nearest.time)
                self.confusions[event.pose, event.pose] += 1
            else:
                strays.append(event)
        for event in strays:
            mistaken = next((m for m in unmatched if abs(m.time - event.time) <= _NEAR), None)
            self.confusions[self.poses.index(mistaken.pose) if mistaken else -1, event.pose] += 1
            if mistaken:
                unmatched.remove(mistaken)
        for mark in unmatched:
            self.confusions[self.poses.index(mark.pose), -1] += 1

    def scores(self) -> Array:
        """Return event F1, false attempts a minute and delay in seconds, shaped (poses, 3)."""
        hits = self.confusions.diagonal()[:-1]
        marked, noticed = self.confusions.sum(axis=1)[:-1], self.confusions.sum(axis=0)[:-1]
        delays = [np.median(own) if own else np.nan for own in self.delays]
        f1 = np.where(marked, 2 * hits / np.maximum(marked + noticed, 1), np.nan)
        return np.column_stack([f1, (noticed - hits) / self.minutes, delays])


def _belongs(event: Noticed, mark: Mark, take: Take) -> bool:
    """After an onset, the event may also lie anywhere in the hold that follows."""
    between = take.labels[round(mark.time * RATE) : round(event.time * RATE), event.pose]
    is_held = mark.kind == "onset" and len(between) > 0 and bool((between == 1).all())
    return is_held or abs(event.time - mark.time) <= _NEAR


@dataclass(frozen=True)
class Trial:
    """One model with one teacher, on some students."""

    odds: Array  # (T, poses) log-odds, over all the students' frames
    labels: NDArray[np.int8]  # (T, poses)
    people: NDArray[np.str_]  # (T,)
    events: EventTally

    def scores(self) -> Array:
        """Return the fields of `Scores` for each pose, shaped (poses, fields)."""
        by_frame = [frame_scores(*pair) for pair in zip(self.odds.T, self.labels.T, strict=True)]
        return np.hstack([by_frame, self.events.scores()])


def frame_scores(odds: Array, labels: NDArray[np.int8]) -> tuple[float, float, float, float]:
    """Return recall, precision and F1 at a distance of 1, and average precision.

    All are NaN if no frame is a positive.
    """
    odds, truth = odds[labels >= 0], labels[labels >= 0] == 1
    if not truth.any():
        return (np.nan,) * 4
    hits, positives, claimed = np.sum(truth & (odds > 0)), truth.sum(), np.sum(odds > 0)
    area = average_precision_score(truth, odds)
    return hits / positives, hits / max(claimed, 1), 2 * hits / (positives + claimed), area


def prototypes_of(model: StreamingModel, poses: list[Pose]) -> tuple[torch.Tensor, ...]:
    """Teach a model these poses from their demonstrations."""
    skeletons = np.array([pose.demonstration for pose in poses])
    return model.prototypes(torch.tensor(features_of(model.features, skeletons)).float())


@torch.no_grad()
def run_trials(
    model: StreamingModel, lessons: dict[str, list[Pose]], students: Corpus
) -> list[Trial]:
    """Run a trial with each teacher's demonstrations, on all students but that teacher."""
    embeddings = [model.embed(torch.from_numpy(t.features(model.features))) for t in students.takes]
    limbs = [limb_directions(take.recording.joints) for take in students.takes]
    trials = []
    for teacher, poses in lessons.items():
        prototypes, tracks = prototypes_of(model, poses), tracks_of(poses)
        tally, odds, labels, people = EventTally(students.poses), [], [], []
        for take, embedded, directions in zip(students.takes, embeddings, limbs, strict=True):
            if take.person == teacher:
                continue
            odds.append(model.log_odds(embedded, *prototypes))
            finder, events = AttemptFinder(tracks), []
            steps = zip(take.recording, directions, distances_of(odds[-1]).tolist(), strict=True)
            for frame, own, distances in steps:
                events += noticed(finder.step(frame, own, distances), frame.time)
            tally.add(take, events + noticed(finder.finish(), frame.time))
            labels.append(take.labels)
            people += [take.person] * len(take.labels)
        trials.append(
            Trial(torch.cat(odds).numpy(), np.concatenate(labels), np.array(people), tally)
        )
    return trials
