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
_CHECKPOINT_PAUSE = 0.2  # seconds; other events get one too, unless a replay runs flat out
_SMOOTHING = 0.05  # of the rate and the step time, a frame


@dataclass
class Outputs:
    """These get a session's events and its live picture. None of them may wait."""

    listeners: list[Callable[[Event], None]] = field(default_factory=list)
    viewers: list[Callable[[Live], None]] = field(default_factory=list)
    uplink: "Uplink | None" = None


class Session:
    """A session passes a source's frames to a coach or a recorder, and tells the outputs."""

    def __init__(self, outputs: Outputs, recorder: Recorder | None = None) -> None:
        self._uplink, self._recorder = outputs.uplink, recorder
        self._listeners = outputs.listeners.copy()
        self._viewers = outputs.viewers.copy()
        if outputs.uplink:
            self._viewers.append(outputs.uplink.show)
        self._viewed_at = -inf
        self._checkpoint_at = 0.0, -inf  # in the session, and on the monotonic clock

    def coach(self, coach: Coach, frames: Iterable[Frame], learner_id: str | None = None) -> None:
        """Coach until the frames end. The summary is given however they end."""
        scene = Scene(coach)
        if self._uplink:
            name, checksum = coach.lesson.name, coach.lesson.checksum
            opening = Opening(
                session=coach.session,
                title=name,
                checksum=checksum,
                learner=coach.learner,
                learner_id=learner_id,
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
                if self._uplink and self._is_checkpoint_due(frame.time, events):
                    self._checkpoint_at = frame.time, time.monotonic()
                    self._uplink.checkpoint(replace(coach.summary(), interrupted=True))
                self._show(scene.view)
        finally:
            self._tell(coach.finish())

    def record(self, name: str, title: str, frames: Iterable[Frame]) -> None:
        """Record a demonstration until the frames end."""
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

    def _is_checkpoint_due(self, now: float, events: list[Event]) -> bool:
        in_session, on_clock = self._checkpoint_at
        if now > in_session + _CHECKPOINT_EVERY or any(
            isinstance(event, Attempt | Step) for event in events
        ):
            return True
        return bool(events) and time.monotonic() > on_clock + _CHECKPOINT_PAUSE

    def _tell(self, events: list[Event]) -> None:
        # The journal gets all of them first: printing fails once the terminal has gone.
        if self._uplink:
            for event in events:
                self._uplink.send(event)
        for event in events:
            for listener in self._listeners:
                listener(event)

    def _show(self, view: Callable[[], Live | None]) -> None:
        if self._viewers and time.monotonic() >= self._viewed_at + _VIEW_EVERY and (live := view()):
            self._viewed_at, live.is_recorded = time.monotonic(), bool(self._recorder)
            for viewer in self._viewers:
                viewer(live)
