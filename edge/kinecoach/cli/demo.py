"""The `demo` command, which runs a monitor and three simulated devices in one process."""

import sys
import threading
import time
from contextlib import ExitStack, suppress
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from kinecoach.cli import options, wiring
from kinecoach.coaching.lines import describe
from kinecoach.device.lessons import LessonStore
from kinecoach.device.session import Outputs
from kinecoach.device.station import Station
from kinecoach.device.stopping import Flag, stop_signals
from kinecoach.errors import InputError
from kinecoach.events import Event
from kinecoach.exercises.rhythms.teaching import Demonstration
from kinecoach.lesson.editing import joined
from kinecoach.lesson.file import Lesson, lesson_bytes
from kinecoach.lesson.poses import lesson_of_poses
from kinecoach.lesson.rhythms import lesson_of_rhythm
from kinecoach.link.address import ROOT, BrokerAddress
from kinecoach.link.client import Connection
from kinecoach.link.journal import Journal
from kinecoach.link.messages import Start
from kinecoach.link.uplink import Uplink
from kinecoach.motion.cleaning import cleaned
from kinecoach.settings import DeviceSettings, MonitorSettings
from kinecoach.sources.replay import Replay
from kinecoach.sources.simulated import scripts

# Each simulated device, its learner, and their script. The first one has the mirror.
_CAST = {
    "demo": ("Ada (simulated)", scripts.learner_with_mistakes),
    "demo-2": ("Ben (simulated)", scripts.tiring_learner),
    "demo-3": ("Cleo (simulated)", scripts.runner),
}


@click.command()
@click.option(
    "--seconds",
    type=click.FloatRange(0, min_open=True),
    help="Stop after this long.  [default: in a terminal at Ctrl-C, else after one session]",
)
@options.no_browser
def command(seconds: float | None, no_browser: bool) -> None:
    """Teach, coach and monitor, with a simulated teacher, learners and devices."""
    from kinecoach_monitor.broker import embedded_broker
    from kinecoach_monitor.service import monitoring

    click.echo("The teacher, learners and devices in this demo are simulated; no camera is used.")
    lesson = _lesson()
    click.echo(f"Taught from one demonstration each: {', '.join(lesson.plan.practised)}.")
    with ExitStack() as stack, stop_signals() as is_interrupted:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="kinecoach-demo-")))
        broker = stack.enter_context(embedded_broker())
        settings = MonitorSettings(db=str(folder / "monitor.sqlite"), port=0)
        monitor = stack.enter_context(monitoring(settings, Connection(broker)))
        monitor.library.add(lesson)
        monitor.hub.observers.append(_echo)
        click.echo(f"The coach's monitor: {monitor.page}")
        if not no_browser:
            click.launch(monitor.page)
        stations = [_device(name, lesson, broker, folder, stack, not no_browser) for name in _CAST]
        click.echo(f"What the monitor receives on {ROOT}/demo/# at {broker}:\n")
        for station, (learner, _) in zip(stations, _CAST.values(), strict=True):
            with suppress(InputError):  # somebody was quicker on the screen
                station.obey(Start(lesson=lesson.name, learner=learner))

        deadline, stays = (
            time.monotonic() + (seconds or inf),
            sys.stdout.isatty(),
        )
        while time.monotonic() < deadline and not is_interrupted():
            if not (seconds or stays or stations[0].is_busy):
                break
            time.sleep(0.1)


def _lesson() -> Lesson:
    take, marks = scripts.teacher_of_poses()
    shown = Demonstration("the teacher", "", scripts.teacher_of_running())
    poses = lesson_of_poses("poses", cleaned(take), marks, any_order=True)
    return joined("the demo", [poses, lesson_of_rhythm("running", [shown])])


def _echo(device: str, event: Event) -> None:
    if device == next(iter(_CAST)):
        click.echo(describe(event))


def _device(
    name: str,
    lesson: Lesson,
    broker: BrokerAddress,
    folder: Path,
    stack: ExitStack,
    is_opened: bool,
) -> Station:
    """At work in its own thread until the stack is closed."""
    learner, script = _CAST[name]
    LessonStore(folder / name).install(lesson_bytes(lesson))
    settings = DeviceSettings(id=name, state=str(folder / name), learners=[learner])
    outputs = Outputs(uplink=(uplink := Uplink(name, Journal(None), Connection(broker))))
    station = Station(settings, Replay(lambda: [script().rounded()]), outputs, uplink)
    if name == next(iter(_CAST)):
        wiring.add_voice(outputs, stack, "en")
        click.echo(
            f"The learner's mirror: {wiring.add_mirror(outputs, stack, 'en', is_opened, station)}"
        )
    thread = threading.Thread(target=station.serve, args=(is_stopped := Flag(),))
    thread.start()
    stack.callback(uplink.close, 5)
    stack.callback(thread.join)
    stack.callback(is_stopped.set)
    return station
