"""Tones and speech, played off the frame loop by programs that the system already has."""

import shutil
import subprocess
import threading
import time
import wave
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from kinecoach.events import Attempt, Event, Feedback

_PLAYERS = ("aplay", "paplay", "afplay")
_STALE = 1.5  # seconds after which a cue that could not be started is dropped
_LONGEST = 20.0  # seconds for any one program
_RATE = 22_050
# From the least urgent to the most; notes in Hz.
_TONES = {
    "counted": (1320,),
    "reinforcing": (660, 990),
    "corrective": (520, 390),
    "danger": (1570, 1050, 1570, 1050),
}
_URGENCY = {kind: rank for rank, kind in enumerate(_TONES)}


class _Cue(NamedTuple):
    kind: str
    text: str
    given: float  # on the monotonic clock


def find_player() -> str | None:
    """Return the path of a program that can play a WAV file, or None if there is none."""
    return next(filter(None, map(shutil.which, _PLAYERS)), None)


class Voice:
    """Plays cues from a thread. At most one waits, and a danger cuts off whatever else plays."""

    def __init__(self, player: str, language: str, is_counting: bool = True) -> None:
        """With `is_counting`, each attempt gets a tick."""
        self._is_counting = is_counting
        self._player, self._language, self._speaker = player, language, shutil.which("espeak-ng")
        self._folder = TemporaryDirectory(prefix="kinecoach-")
        for kind, notes in _TONES.items():
            _write_tone(self._file(kind), notes)
        self._changed = threading.Condition()
        self._waiting: _Cue | None = None
        self._is_closed = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def hear(self, event: Event) -> None:
        """Queue an event's sound, if it has one and nothing more urgent waits."""
        if isinstance(event, Feedback):
            # That something cannot be watched must give way to a danger that can be seen.
            kind = "corrective" if event.unwatched else event.kind
            cue = _Cue(kind, event.text, time.monotonic())
        elif isinstance(event, Attempt) and self._is_counting:
            cue = _Cue("counted", "", time.monotonic())
        else:
            return
        with self._changed:
            if not self._waiting or _URGENCY[cue.kind] >= _URGENCY[self._waiting.kind]:
                self._waiting = cue
                self._changed.notify()

    def close(self) -> None:
        """Play the last cue, and then stop."""
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._thread.join()
        self._folder.cleanup()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._is_closed)
                cue, self._waiting = self._waiting, None
            if cue is None:
                return
            if time.monotonic() - cue.given < _STALE:
                with suppress(OSError):  # coaching goes on without sound
                    self._play(cue)

    def _play(self, cue: _Cue) -> None:
        if not self._run(cue, self._player, self._file(cue.kind)) or not (
            cue.text and self._speaker
        ):
            return
        # The words go through a file, so that they can never be taken for options.
        words, speech = Path(self._folder.name, "words.txt"), self._file("speech")
        words.write_text(cue.text, encoding="utf-8")
        if self._run(cue, self._speaker, "-v", self._language, "-f", words, "-w", speech):
            self._run(cue, self._player, speech)

    def _run(self, cue: _Cue, *command: str | Path) -> bool:
        """Whether it ran to its end."""
        deadline, quiet = time.monotonic() + _LONGEST, subprocess.DEVNULL
        with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as process:
            while process.poll() is None:
                waiting = self._waiting
                is_cut_off = waiting and waiting.kind == "danger" != cue.kind
                if is_cut_off or time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.01)
        return process.returncode == 0

    def _file(self, name: str) -> Path:
        return Path(self._folder.name, f"{name}.wav")


def _write_tone(path: Path, notes: tuple[int, ...]) -> None:
    times = np.arange(_RATE // 12) / _RATE
    samples = np.sin(2 * np.pi * np.outer(notes, times)) * np.hanning(len(times))
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, _RATE, 0, "NONE", ""))
        file.writeframes((samples * 20_000).astype("<i2").tobytes())
