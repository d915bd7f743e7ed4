"""A robot's signals, handed from the link to the frames, so that a recording has them too."""

from collections import deque
from collections.abc import Iterable, Iterator

from kinecoach.link.messages import Signals
from kinecoach.motion.recording import Frame

_FURTHEST = 1000.0


class SignalInbox:
    def __init__(self, names: Iterable[str]) -> None:
        # Two values of a switch can wait, so that a pulse between two frames is not lost.
        self._waiting = {name: deque[float](maxlen=1 if "." in name else 2) for name in names}

    def put(self, signals: Signals) -> None:
        for name, value in signals.items():
            is_place = isinstance(value, list)
            numbers = value if isinstance(value, list) else [value]
            keys = [f"{name}.{axis}" for axis in "xyz"] if is_place else [name]
            if len(numbers) != len(keys) or max(map(abs, numbers)) > _FURTHEST:
                continue
            for key, number in zip(keys, numbers, strict=True):
                if (waiting := self._waiting.get(key)) is not None and [*waiting][-1:] != [number]:
                    waiting.append(float(number))

    def attached_to(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        for frame in frames:
            said = {name: waiting.popleft() for name, waiting in self._waiting.items() if waiting}
            yield frame._replace(signals=(frame.signals or {}) | said) if said else frame
