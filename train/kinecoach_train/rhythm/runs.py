"""A folder of runs as signals to compare."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from kinecoach.errors import InputError
from kinecoach.exercises.rhythms.channels import CHANNEL, Sampler
from kinecoach.files import reading
from kinecoach.formats import amc, read_recording
from kinecoach.motion.angles import SIDES
from kinecoach.motion.cleaning import cleaned
from kinecoach.motion.skeleton import Array
from kinecoach_train.datasets.labelled import person_of, recordings_in

PAPER_RUNS = [
    f"{subject}_{trial:02}"
    for subject, first, last in (("09", 1, 11), ("16", 35, 46), ("35", 17, 26))
    for trial in range(first, last + 1)
]
SHORTEST = 128 / 120  # seconds; the paper's 128 frames

_AMC_BONES = {"lfemur": "xyz", "rfemur": "xyz", "ltibia": "x", "rtibia": "x"}
_ANGLES = [
    f"{s}_{name}" for name in ("hip_flexion", "hip_abduction", "knee_flexion") for s in SIDES
]


class Run(NamedTuple):
    """One runner's recording, as angles on an even clock of `rate` frames a second."""

    name: str
    runner: str
    rate: float  # the same for all runs of a study
    channels: list[str]
    signal: Array  # (T, channels) degrees


def read_runs(folder: Path, paper_runs: bool = False) -> list[Run]:
    """Read a folder's runs. The runner is the subfolder, or the name up to the first underscore.

    A folder of AMC gives the paper's eight angles; any other, the hips' and knees' anatomical ones.
    """
    paths = recordings_in(folder)
    if paper_runs:
        paths = [path for path in paths if path.stem in PAPER_RUNS and path.suffix == ".amc"]
        if missing := set(PAPER_RUNS) - {path.stem for path in paths}:
            raise InputError(f"{folder} lacks {min(missing)}.amc, one of the paper's runs")
    runners = [person_of(path.relative_to(folder)) for path in paths]
    if not 1 < len(set(runners)) < len(runners):
        raise InputError(f"{folder} needs two runners or more, with several runs, as in anna_1.csv")

    if all(path.suffix.lower() == ".amc" for path in paths):
        channels = [f"{bone}_r{axis}" for bone, axes in _AMC_BONES.items() for axis in axes]
        rate, signals = float(amc.RATE), [_amc_angles(path) for path in paths]
    else:
        channels, (rate, signals) = _ANGLES, _anatomical_angles(paths)
    for path, signal in zip(paths, signals, strict=True):
        if len(signal) < round(SHORTEST * rate):
            raise InputError(f"{path} is too short: a run needs {SHORTEST:.2f} s of both legs")
    return [
        Run(path.stem, runner, rate, channels, signal)
        for path, runner, signal in zip(paths, runners, signals, strict=True)
    ]


def _amc_angles(path: Path) -> Array:
    with reading(path):
        found = amc.read_amc_channels(path)
        for bone, axes in _AMC_BONES.items():
            if bone not in found or found[bone].shape[1] != len(axes):
                raise InputError(f"it lacks {bone}, with {len(axes)} angles")
    return np.hstack([found[bone] for bone in _AMC_BONES])


def _anatomical_angles(paths: list[Path]) -> tuple[float, list[Array]]:
    """On one even clock, at the recordings' usual rate."""
    timed, steps = [], []
    for path in paths:
        recording = cleaned(read_recording(path))
        angles = np.array([one.angles for one in map(Sampler().step, recording)])[
            :, [CHANNEL[a] for a in _ANGLES]
        ]
        seen = np.isfinite(angles).all(axis=1)
        if not seen.any():
            raise InputError(f"{path} does not show both legs")
        timed.append((recording.times[seen], angles[seen]))
        steps.append(np.median(np.diff(recording.times)))
    rate = round(1 / float(np.median(steps)))
    return rate, [
        np.column_stack([np.interp(even, times, column) for column in angles.T])
        for times, angles in timed
        for even in [np.arange(times[0], times[-1], 1 / rate)]
    ]
