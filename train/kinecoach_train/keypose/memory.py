"""Our model's memory: a bank of fading averages that look further and further back."""

import numpy as np
from scipy.signal import lfilter

from kinecoach.exercises.poses.features import RATE
from kinecoach.motion.skeleton import Array

# Row 0 is the frame. Each further row follows an earlier one with a lag in seconds: a chain that
# reaches 0.07, 0.2, 0.4, 0.7, 1.15 and 1.85 s back, and last the learner's own habitual stance.
_FOLLOWS = ((0, 0.07), (1, 0.13), (2, 0.2), (3, 0.3), (4, 0.45), (5, 0.7), (0, 6.0))
ROWS = len(_FOLLOWS) + 1


def remembered(frames: Array) -> Array:
    """Return the memory (T, ROWS, F) after each of the frames (T, F)."""
    rows = [frames - frames[0]]  # the memory starts full of the first frame
    for source, lag in _FOLLOWS:
        share = 1 / (1 + lag * RATE)
        rows.append(lfilter([share], [1, share - 1], rows[source], axis=0))
    memory: Array = np.stack(rows, axis=1) + frames[0]
    return memory


def memory_step() -> Array:
    """Return the matrix (ROWS, ROWS + 1) that advances the memory with a new frame below it."""
    identity = np.eye(ROWS + 1)
    rows = [identity[ROWS]]
    for row, (source, lag) in enumerate(_FOLLOWS, 1):
        share = 1 / (1 + lag * RATE)
        rows.append(share * rows[source] + (1 - share) * identity[row])
    return np.array(rows)
