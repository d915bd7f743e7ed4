from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from uuid import uuid4

import click
import msgspec

from kinecoach.cli import options, wiring
from kinecoach.cli.outputs import protect, recorded_from
from kinecoach.coaching.coach import Coach
from kinecoach.coaching.lines import describe
from kinecoach.device.learners import LearnerStore
from kinecoach.device.recorder import Recorder
from kinecoach.device.session import Outputs, Session
from kinecoach.device.stopping import stop_signals
from kinecoach.formats import ReadOptions
from kinecoach.formats.writing import SkeletonCsv
from kinecoach.lesson.file import load_lesson
from kinecoach.sources import open_source


@click.command()
@click.argument("lesson_name", metavar="LESSON")
@click.option("--source", required=True, help="kinect, webcam, simulated, a recording or a video.")
@click.option("--fast", is_flag=True, help="Replay flat out and silently, not in real time.")
@click.option("--json", "as_json", is_flag=True, help="Print each event as one line of JSON.")
@options.screen
@options.learner
@options.prescription
@click.option("--measure-only", is_flag=True, help="Give no cue but a warning.")
@click.option("--record", type=options.PATH, help="Keep the skeletons in this CSV file.")
@options.force
@options.link
@options.files
def command(
    lesson_name: str,
    source: str,
    fast: bool,
    as_json: bool,
    screen: bool,
    no_browser: bool,
    mute: bool,
    learner: str | None,
    prescription_file: Path | None,
    measure_only: bool,
    record: Path | None,
    broker: str | None,
    settings_file: Path | None,
    reading: ReadOptions,
    **chosen: str | None,
) -> None:
    """Coach a learner through LESSON: a file, or one of those in `kinecoach lesson list`."""
    settings = options.device_settings(settings_file, **chosen)
    lesson, learners = load_lesson(lesson_name), LearnerStore(Path(settings.device.state))
    signals = lesson.task.signals if lesson.task else ()
    layout = partial(SkeletonCsv.for_session, signals=signals)
    if record:
        is_repeated = recorded_from(source, reading, layout, bool(lesson.task))
        protect(record, is_repeated, Path(lesson_name), Path(source), prescription_file)
    outputs, written = Outputs(), msgspec.json.encode if as_json else describe
    with ExitStack() as stack:
        camera = stack.enter_context(closing(open_source(source, reading, fast, bool(lesson.task))))
        tracker, language = camera.tracker(), settings.device.language
        if broker or chosen["state"]:
            outputs.uplink = wiring.start_uplink(settings, broker, lesson, learners)
            stack.callback(wiring.close_uplink, outputs.uplink, settings)
            if broker and learner:
                wiring.await_learners(outputs.uplink, settings)
        known = learners.find(learner or "")
        prescription = wiring.prescription_for(known, prescription_file, measure_only)
        coach = Coach(lesson, uuid4().hex, tracker, known.name or None, prescription, language)
        is_counting = not prescription.measure_only
        if not (fast or mute or wiring.add_voice(outputs, stack, language, is_counting)):
            click.echo(options.NO_SOUND, err=True)
        if screen:
            page = wiring.add_mirror(outputs, stack, language, not no_browser)
            click.echo(f"The mirror is at {page}", err=True)
        outputs.listeners.append(lambda event: click.echo(written(event)))
        recorder = Recorder.to_file(record, layout(tracker)) if record else None
        with stop_signals() as is_stopped:
            Session(outputs, recorder).coach(coach, camera.frames(is_stopped), known.id)
    if recorder and recorder.has_failed:
        raise click.ClickException(f"{record} is incomplete")
