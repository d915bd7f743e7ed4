"""What the benchmarks share."""

import argparse
import time
from pathlib import Path

import numpy as np


def arguments(description, sections):
    """The folder of recordings, and the chosen sections."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder with cmu, msrc12, treadmill, ui-prmd")
    parser.add_argument("--only", nargs="+", choices=list(sections), default=list(sections))
    options = parser.parse_args()
    return options.data, [sections[name] for name in options.only]


def microseconds(*calls, repeats=3000):
    """For each call its median and 99th percentile, taking turns so that all see the same load."""
    taken = [[] for _ in calls]
    for _ in range(10):
        for call, times in zip(calls, taken, strict=True):
            call()
            for _ in range(repeats // 10):
                start = time.perf_counter()
                call()
                times.append(time.perf_counter() - start)
    return [np.percentile(times, [50, 99]) * 1e6 for times in taken]
