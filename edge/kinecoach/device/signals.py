"""A robot's signals, handed from the link to the frames, so that a recording has them too."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator

from kinecoach.exercises.tasks.spec import UNREADABLE
from kinecoach.link.messages import Signals
from kinecoach.motion.recording import Frame


class SignalInbox:
    """Reads each field of a message on its own, so that one bad field costs no other."""

    def __init__(self, names: Iterable[str]) -> None:
        """`names` are a task's `signals`."""
        # Two values of a switch can wait, so that a pulse between two frames is not lost.
        self._waiting = {name: deque[float](maxlen=1 if "." in name else 2) for name in names}
        self._lock = threading.Lock()  # a frame must get all three numbers of a place, or none

    def put(self, signals: Signals) -> None:
        """Take a message. Fields that the task does not name are passed over."""
        said = {UNREADABLE: 1.0} if signals is None else {}
        for name, value in (signals or {}).items():
            said |= self._numbers_of(name, value)
        with self._lock:
            for key, number in said.items():
                if (waiting := self._waiting.get(key)) is not None and [*waiting][-1:] != [number]:
                    waiting.append(number)

    def attached_to(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """Yield the frames, each with what has come since the one before."""
        for frame in frames:
            with self._lock:
                said = {name: own.popleft() for name, own in self._waiting.items() if own}
            yield frame._replace(signals=(frame.signals or {}) | said) if said else frame

    def _numbers_of(self, name: str, value: object) -> dict[str, float]:
        is_place = isinstance(value, list)
        values = value if isinstance(value, list) else [value]
        keys = [f"{name}.{axis}" for axis in "xyz"] if is_place else [name]
        # The comparison also keeps out NaN, and whole numbers that no float can hold.
        numbers = [float(one) for one in values if isinstance(one, int | float) and abs(one) < 1e30]
        if len(numbers) == len(values) == len(keys) and keys[0] in self._waiting:
            return dict(zip(keys, numbers, strict=True))
        return {name + UNREADABLE: 1.0}
