"""A robot's signals, handed from the link to the frames, so that a recording has them too."""

from collections import deque
from collections.abc import Iterable, Iterator

from kinecoach.link.messages import Signals
from kinecoach.motion.recording import Frame


class SignalInbox:
    def __init__(self, names: Iterable[str]) -> None:
        # Two values of a switch can wait, so that a pulse between two frames is not lost.
        self._waiting = {name: deque[float](maxlen=1 if "." in name else 2) for name in names}

    def put(self, signals: Signals) -> None:
        for name, value in signals.items():
            parts = (
                zip((f"{name}.{axis}" for axis in "xyz"), value, strict=True)
                if isinstance(value, tuple)
                else [(name, value)]
            )
            for key, number in parts:
                if (waiting := self._waiting.get(key)) is not None and [*waiting][-1:] != [number]:
                    waiting.append(float(number))

    def attached_to(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        for frame in frames:
            said = {name: waiting.popleft() for name, waiting in self._waiting.items() if waiting}
            yield frame._replace(signals=(frame.signals or {}) | said) if said else frame
