"""Holding a lesson's model to limits of time and memory, since a lesson can come from anybody."""

import threading
import time
from functools import cache, lru_cache
from math import prod

import numpy as np
import onnxruntime

from kinecoach.errors import InputError
from kinecoach.exercises.poses.graph import check_fixed_work
from kinecoach.files import self_contained

LARGEST_MODEL = 32 << 20  # bytes
_MOST_MEMORY = 128 << 20  # bytes, for one run
_MOST_NUMBERS, _MORE_A_POSE = 200_000, 10_000  # going in or coming out of one run
_MOST_SECONDS, _LONGER_A_POSE = 0.02, 0.0001  # of processor time, for one run
_GIVEN_UP_AFTER = 2.0  # seconds on the clock
_TRIALS = 3  # the quickest counts, as the first also warms the caches


def session_options() -> onnxruntime.SessionOptions:
    """Return the options that every key-pose graph is run with."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # errors come back as exceptions
    return options


@lru_cache(maxsize=8)
def check_budget(model: bytes, poses: int = 1) -> None:
    """Run a graph on trial for so many poses, and raise InputError if that costs too much."""
    if len(model) > LARGEST_MODEL:
        raise InputError(f"this model is larger than the {LARGEST_MODEL >> 20} MB that one can be")
    check_fixed_work(self_contained(model))
    session = _capped_session(model)
    most_numbers = _MOST_NUMBERS + _MORE_A_POSE * poses
    shapes = {port.name: _shape(port.shape, poses) for port in session.get_inputs()}
    declared = [[n for n in port.shape if isinstance(n, int)] for port in session.get_outputs()]
    most_seconds = _MOST_SECONDS + _LONGER_A_POSE * poses
    if sum(map(prod, [*shapes.values(), *declared])) <= most_numbers:
        inputs = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
        for _ in range(_TRIALS):
            seconds, results = _timed_run(session, inputs)
            if results is None or sum(result.size for result in results) > most_numbers:
                break
            if seconds <= most_seconds:
                return
    raise InputError(
        f"this model does not run within the {1000 * most_seconds:.0f} ms and "
        f"{_MOST_MEMORY >> 20} MB that it may take for a frame"
    )


def _shape(declared: list[int | str | None], poses: int) -> list[int]:
    """Only the first axis may be open; it has a row for each pose."""
    first, *rest = declared
    sizes = [size for size in rest if isinstance(size, int)]
    if len(sizes) < len(rest):
        raise ValueError("an input has no fixed size")
    return [first if isinstance(first, int) else poses, *sizes]


def _timed_run(
    session: onnxruntime.InferenceSession, inputs: dict[str, np.ndarray]
) -> tuple[float, list[np.ndarray] | None]:
    """Return the processor's seconds, and the results unless the run failed or was given up."""
    options = onnxruntime.RunOptions()
    options.log_severity_level = 4
    timer = threading.Timer(_GIVEN_UP_AFTER, setattr, (options, "terminate", True))
    timer.start()
    start = time.thread_time()
    try:
        results = session.run(None, inputs, options)
    except Exception:  # onnxruntime's errors share no other base
        results = None
    finally:
        timer.cancel()
    return time.thread_time() - start, results


def _capped_session(model: bytes) -> onnxruntime.InferenceSession:
    _register_capped_memory()
    options = session_options()
    options.add_session_config_entry("session.use_env_allocators", "1")
    # Optimising would compute the graph's constants at once, outside of both limits.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


@cache
def _register_capped_memory() -> None:
    arena = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    memory = onnxruntime.OrtMemoryInfo("Cpu", arena, 0, onnxruntime.OrtMemType.DEFAULT)
    limits = onnxruntime.OrtArenaCfg({"max_mem": _MOST_MEMORY})
    onnxruntime.create_and_register_allocator(memory, limits)
