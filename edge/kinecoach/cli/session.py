"""Driving a coach from a source until it ends or the user stops it."""

import signal
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from math import inf
from types import FrameType

import click

from kinecoach.coaching.coach import Coach
from kinecoach.coaching.scene import Scene
from kinecoach.events import Event
from kinecoach.events.live import Live
from kinecoach.motion.recording import Frame
from kinecoach.sound import Voice, find_player

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_VIEW_EVERY = 0.03  # seconds of the session


@dataclass
class Audience:
    """Who gets the events, and who the live picture. None of them may wait for anything."""

    listeners: list[Callable[[Event], None]] = field(default_factory=list)
    viewers: list[Callable[[Live], None]] = field(default_factory=list)

    def add_voice(self, stack: ExitStack, language: str) -> bool:
        """Whether this machine can make a sound."""
        if player := find_player():
            voice = Voice(player, language)
            stack.callback(voice.close)
            self.listeners.append(voice.hear)
        return bool(player)

    def add_mirror(self, stack: ExitStack, language: str, is_opened: bool) -> str:
        """Its address."""
        from kinecoach_monitor.mirror import Mirror

        mirror = Mirror(language)
        address = stack.enter_context(mirror.serving())
        self.listeners.append(mirror.hear)
        self.viewers.append(mirror.show)
        if is_opened:
            click.launch(address)
        return address

    def tell(self, events: list[Event]) -> None:
        for event in events:
            for listener in self.listeners:
                listener(event)


def run_session(coach: Coach, frames: Iterable[Frame], audience: Audience) -> None:
    """Ctrl-C or SIGTERM ends the session between two frames, so the summary is still whole."""
    is_busy = is_stopped = False

    def stop(_signal: int, _stack: FrameType | None) -> None:
        nonlocal is_stopped
        was_stopped, is_stopped = is_stopped, True
        if not (is_busy or was_stopped):
            raise KeyboardInterrupt  # out of the wait for the next frame

    handlers = {number: signal.signal(number, stop) for number in _STOP_SIGNALS}
    scene, viewed_at = Scene(coach), -inf
    try:
        for frame in frames:
            is_busy = True
            audience.tell(coach.step(frame))
            if (
                audience.viewers
                and frame.time >= viewed_at + _VIEW_EVERY
                and (live := scene.view())
            ):
                viewed_at = frame.time
                for viewer in audience.viewers:
                    viewer(live)
            is_busy = False
            if is_stopped:
                break
        is_busy = True
    except KeyboardInterrupt:
        pass
    try:
        audience.tell(coach.finish())
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
