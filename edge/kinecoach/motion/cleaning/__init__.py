"""Repairing a body tracker's errors, in the same way for live frames and for files.

Each stage takes a frame and returns those that it has finished with. In steady tracking that
costs one frame of delay; a stage holds frames back for longer only while it is in doubt. Repaired
joints get the confidence PREDICTED, so they help to notice a movement but are never corrected.
"""

from dataclasses import replace
from typing import Protocol

from kinecoach.motion.cleaning.flips import FlipRepair
from kinecoach.motion.cleaning.gaps import GapBridge
from kinecoach.motion.cleaning.jitter import JitterFilter
from kinecoach.motion.cleaning.leaps import LeapGate
from kinecoach.motion.cleaning.swaps import SwapRepair
from kinecoach.motion.recording import Frame, Recording


class _Stage(Protocol):
    def step(self, frame: Frame) -> list[Frame]: ...
    def finish(self) -> list[Frame]: ...


class Cleaner:
    """Runs all the stages. Every frame comes out once, in order, with its time unchanged."""

    def __init__(self, is_prompt: bool = False) -> None:
        """With `is_prompt`, the first seconds do not wait until it is clear which way they face."""
        self._stages: list[_Stage] = [
            FlipRepair(is_prompt),
            SwapRepair(),
            LeapGate(),
            GapBridge(),
            JitterFilter(),
        ]

    def step(self, frame: Frame) -> list[Frame]:
        """Take the next frame, and return those that are now clean, which may be none."""
        frames = [frame]
        for stage in self._stages:
            frames = [done for frame in frames for done in stage.step(frame)]
        return frames

    def finish(self) -> list[Frame]:
        """Return the frames that are still held back."""
        frames: list[Frame] = []
        for stage in self._stages:
            frames = [done for frame in frames for done in stage.step(frame)] + stage.finish()
        return frames


def cleaned(recording: Recording) -> Recording:
    """Return a recording with its tracker's errors repaired, as they would be in a live session."""
    cleaner = Cleaner()
    frames = [done for frame in recording for done in cleaner.step(frame)]
    clean = Recording.from_frames(frames + cleaner.finish(), recording.tracker)
    return replace(clean, signals=recording.signals, others=recording.others)
