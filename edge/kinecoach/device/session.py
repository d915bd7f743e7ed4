"""Driving a coach, or only a recorder, from a source."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from math import inf
from typing import TYPE_CHECKING

from msgspec.structs import replace

from kinecoach.coaching.coach import Coach
from kinecoach.coaching.scene import Scene, bare_view
from kinecoach.device.recorder import Recorder
from kinecoach.device.signals import SignalInbox
from kinecoach.events import Attempt, Event, Step
from kinecoach.events.live import Live
from kinecoach.link.messages import Health, Opening
from kinecoach.motion.recording import Frame

if TYPE_CHECKING:
    from kinecoach.link.uplink import Uplink

_VIEW_EVERY = 0.025  # seconds
_CHECKPOINT_EVERY = 3.0  # seconds of the session; and after each attempt or step
_SMOOTHING = 0.05  # of the rate and the step time, a frame


@dataclass
class Outputs:
    """Who gets a session's events, and who its live picture. None of them may wait."""

    listeners: list[Callable[[Event], None]] = field(default_factory=list)
    viewers: list[Callable[[Live], None]] = field(default_factory=list)
    uplink: "Uplink | None" = None


class Session:
    def __init__(self, outputs: Outputs, recorder: Recorder | None = None) -> None:
        self._uplink, self._recorder = outputs.uplink, recorder
        self._listeners = outputs.listeners.copy()
        self._viewers = outputs.viewers.copy()
        if outputs.uplink:
            self._listeners.insert(0, outputs.uplink.send)
            self._viewers.append(outputs.uplink.show)
        self._viewed_at = -inf

    def coach(self, coach: Coach, frames: Iterable[Frame]) -> None:
        """The summary is given however the frames end."""
        scene, checkpoint_at = Scene(coach), _CHECKPOINT_EVERY
        if self._uplink:
            name, checksum = coach.lesson.name, coach.lesson.checksum
            opening = Opening(
                session=coach.session, title=name, checksum=checksum, learner=coach.learner
            )
            self._uplink.open(opening, replace(coach.summary(), interrupted=True))
            if coach.task:
                inbox = SignalInbox(coach.task.task.signals)
                self._uplink.on_signals, frames = inbox.put, inbox.attached_to(frames)
        try:
            for frame in self._watched(
                frames, Health(state="coaching", session=coach.session, tracker=coach.tracker[:100])
            ):
                events = coach.step(frame)
                self._tell(events)
                is_due = frame.time > checkpoint_at or any(
                    isinstance(e, Attempt | Step) for e in events
                )
                if self._uplink and events and is_due:
                    checkpoint_at = frame.time + _CHECKPOINT_EVERY
                    self._uplink.checkpoint(replace(coach.summary(), interrupted=True))
                self._show(scene.view)
        finally:
            self._tell(coach.finish())

    def record(self, name: str, title: str, frames: Iterable[Frame]) -> None:
        for frame in self._watched(frames, Health(state="recording", session=name)):
            self._show(lambda: bare_view(frame, name, title))  # noqa: B023 (called at once)

    def _watched(self, frames: Iterable[Frame], health: Health) -> Iterator[Frame]:
        """Records them, and times both their arrival and the work done on them."""
        if self._uplink:
            self._uplink.health = lambda: replace(health)
        before, period = None, 0.0
        try:
            for frame in frames:
                if self._recorder:
                    self._recorder.add(frame)
                if before is not None:
                    gap = frame.time - before
                    health.drops += max(round(gap / (period or gap)) - 1, 0)
                    period += _SMOOTHING * (min(gap, 2 * period) - period) if period else gap
                    health.fps = round(1 / period, 1)
                before, started = frame.time, time.perf_counter()
                yield frame
                health.step_ms += _SMOOTHING * (
                    1000 * (time.perf_counter() - started) - health.step_ms
                )
        finally:
            if self._uplink:
                self._uplink.health = Health
            if self._recorder:
                self._recorder.close()

    def _tell(self, events: list[Event]) -> None:
        for event in events:
            for listener in self._listeners:
                listener(event)

    def _show(self, view: Callable[[], Live | None]) -> None:
        if self._viewers and time.monotonic() >= self._viewed_at + _VIEW_EVERY and (live := view()):
            self._viewed_at, live.is_recorded = time.monotonic(), bool(self._recorder)
            for viewer in self._viewers:
                viewer(live)
