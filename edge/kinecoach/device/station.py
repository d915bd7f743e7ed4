"""A device that waits for commands, from a monitor or from its own screen."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from queue import Empty, SimpleQueue
from uuid import uuid4

from kinecoach.coaching.coach import Coach
from kinecoach.device.learners import KnownLearner, LearnerStore
from kinecoach.device.lessons import LessonStore
from kinecoach.device.recorder import Recorder
from kinecoach.device.session import Outputs, Session
from kinecoach.device.stopping import Flag
from kinecoach.errors import InputError
from kinecoach.formats.writing import SkeletonCsv
from kinecoach.learners.names import name_key
from kinecoach.learners.roster import Roster
from kinecoach.link.messages import (
    Command,
    Enrol,
    Forget,
    Install,
    Opening,
    Record,
    Reply,
    Start,
    Stop,
)
from kinecoach.link.uplink import Uplink
from kinecoach.motion.recording import Frame
from kinecoach.settings import DeviceSettings
from kinecoach.sources import Source

_LONGEST_DEMONSTRATION = 1800.0  # seconds


class Station:
    """A station runs one session or recording at a time, with what its state folder holds."""

    def __init__(
        self,
        settings: DeviceSettings,
        source: Source,
        outputs: Outputs,
        uplink: Uplink,
    ) -> None:
        self._settings, self._source, state = settings, source, Path(settings.state)
        self._lessons, self._learners = LessonStore(state), LearnerStore(state)
        self._learners.load()
        self._outputs, self._uplink = outputs, uplink
        self._jobs: SimpleQueue[Callable[[Iterable[Frame]], None]] = SimpleQueue()
        self._stop_job: Flag | None = None  # None while idle
        self._obeying = threading.Lock()
        self._commands = ThreadPoolExecutor(1)

    @property
    def is_busy(self) -> bool:
        """This is true while a session or a recording is under way."""
        return self._stop_job is not None

    @property
    def choices(self) -> tuple[list[str], list[str]]:
        """These are the learners and the lessons that the screen offers."""
        names = {name_key(name): name for name in self._settings.learners + self._learners.offered}
        lessons = sorted(one.name for one in self._lessons.lessons)
        return [names[key] for key in sorted(names)], lessons

    def serve(self, is_stopped: Callable[[], bool]) -> None:
        """Work until stopped. The uplink is started here, and left for the caller to close."""
        self._uplink.problem = lambda: self._source.problem
        self._uplink.start(self._lessons.lessons, self._take, self._reconcile)
        while not is_stopped():
            with suppress(Empty):
                self._work(self._jobs.get(timeout=0.1), is_stopped)
        self._commands.shutdown()

    def obey(self, command: Command) -> None:
        """Carry out a command, or raise InputError with the reason for refusing it."""
        with self._obeying:
            if self.is_busy and isinstance(command, Start | Record | Install):
                raise InputError("a session or a recording is under way; stop it first")
            match command:
                case Start():
                    self._start(command)
                case Record():
                    self._record(command)
                case Stop():
                    if (stop := self._stop_job) is None:
                        raise InputError("nothing is under way")
                    stop.set()
                case Install():
                    self._lessons.install(command.lesson)
                    self._uplink.announce(self._lessons.lessons)
                case Enrol():
                    self._learners.prescribe(command.learner, command.prescription.checked())
                case Forget():
                    self._learners.forget(command.learner)

    def _reconcile(self, roster: Roster) -> None:
        self._learners.reconcile(roster)
        if self._lessons.remove(set(roster.deleted_lessons)):
            self._uplink.announce(self._lessons.lessons)

    def _take(self, command: Command) -> None:
        def answer() -> None:
            try:
                self.obey(command)
            except (InputError, OSError) as error:
                self._uplink.reply(Reply(command.id, str(error)))
            else:
                self._uplink.reply(Reply(command.id))

        with suppress(RuntimeError):  # shutting down
            self._commands.submit(answer)

    def _start(self, command: Start) -> None:
        lesson, known = self._lessons.lesson(command.lesson), self._learner_in(command)
        name, tracker, learner = uuid4().hex, self._source.tracker(), known.name or None
        coach = Coach(lesson, name, tracker, learner, known.prescription, self._settings.language)
        layout = SkeletonCsv.for_session(tracker, lesson.task.signals if lesson.task else ())
        opening = Opening(
            session=uuid4().hex,
            kind="recording",
            title=lesson.name,
            learner=learner,
            learner_id=known.id,
            of=name,
        )

        def job(frames: Iterable[Frame]) -> None:
            recorder = (
                Recorder.to_monitor(self._uplink, opening, layout) if command.record else None
            )
            Session(self._outputs, recorder).coach(coach, frames, known.id)

        self._begin(job)

    def _record(self, command: Record) -> None:
        opening = Opening(session=uuid4().hex, kind="recording", title=command.title)
        layout = SkeletonCsv(self._source.tracker())

        def job(frames: Iterable[Frame]) -> None:
            kept = takewhile(lambda frame: frame.time < _LONGEST_DEMONSTRATION, frames)
            recorder = Recorder.to_monitor(self._uplink, opening, layout)
            Session(self._outputs, recorder).record(opening.session, command.title, kept)

        self._begin(job)

    def _learner_in(self, command: Start) -> KnownLearner:
        if not command.learner:
            return KnownLearner("", local=command.prescription)
        if command.prescription:
            # It holds in memory all the same: a full disk keeps nobody from practising.
            with suppress(OSError, InputError):
                self._learners.prescribe(command.learner, command.prescription)
        return self._learners.find(command.learner)

    def _begin(self, job: Callable[[Iterable[Frame]], None]) -> None:
        self._stop_job = Flag()
        self._jobs.put(job)

    def _work(self, job: Callable[[Iterable[Frame]], None], is_stopped: Callable[[], bool]) -> None:
        stop_job = self._stop_job
        assert stop_job
        try:
            job(self._while_somebody(self._source.frames(lambda: stop_job() or is_stopped())))
        except (InputError, OSError) as error:
            logging.getLogger(__name__).warning("the session has ended early: %s", error)
        finally:
            self._stop_job = None

    def _while_somebody(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        seen_at = 0.0
        for frame in frames:
            seen_at = frame.time if frame.confidence.any() else seen_at
            if frame.time - seen_at > self._settings.idle_seconds:
                return
            yield frame
