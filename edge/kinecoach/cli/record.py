"""The `record` command, which saves a demonstration as skeletons."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import takewhile
from math import ceil, inf
from pathlib import Path

import click

from kinecoach.cli import options, wiring
from kinecoach.cli.outputs import protect, recorded_from
from kinecoach.coaching.scene import bare_view
from kinecoach.device.recorder import Recorder
from kinecoach.device.session import Outputs, Session
from kinecoach.device.stopping import stop_signals
from kinecoach.errors import InputError
from kinecoach.events.live import Live
from kinecoach.formats import ReadOptions
from kinecoach.formats.writing import SkeletonCsv
from kinecoach.motion.recording import Frame
from kinecoach.pictures.braille import sketch
from kinecoach.sources import open_source

_ROWS = 10


@click.command()
@click.option("--source", help="kinect, webcam, simulated or a recording.  [default: kinect]")
@click.option("--seconds", type=click.FloatRange(0, min_open=True), help="[default: until Ctrl-C]")
@click.option(
    "--countdown", type=click.FloatRange(0, 600), help="Seconds.  [default: 5 for a camera]"
)
@click.option("--screen", is_flag=True, help="Show the preview in a browser too.")
@options.no_browser
@options.settings
@options.output("The skeleton CSV to write.")
def command(
    seconds: float | None,
    countdown: float | None,
    screen: bool,
    no_browser: bool,
    settings_file: Path | None,
    output: Path,
    **chosen: str | None,
) -> None:
    """Record a demonstration as skeletons. No picture is kept."""
    settings = options.device_settings(settings_file, **chosen)
    name, outputs = settings.device.source, Outputs()
    reading = ReadOptions(camera=settings.camera)
    layout = partial(SkeletonCsv, has_others=name != "simulated")
    protect(output, recorded_from(name, reading, layout, seconds=seconds or inf), Path(name))
    if countdown is None:
        countdown = 5 * (name in ("kinect", "webcam"))
    with ExitStack() as stack:
        source = stack.enter_context(closing(open_source(name, reading)))
        click.echo(f"Tracker: {(tracker := source.tracker())}. Ctrl-C ends the recording.")
        if screen:
            click.echo(
                f"The preview is at {wiring.add_mirror(outputs, stack, 'en', not no_browser)}"
            )
        outputs.viewers += [_TerminalPreview()] if sys.stdout.isatty() else []
        with stop_signals() as is_stopped:
            for frame in takewhile(lambda one: one.time < countdown, source.frames(is_stopped)):
                for viewer in outputs.viewers:
                    viewer(bare_view(frame, "", f"Starting in {ceil(countdown - frame.time)}"))
            if is_stopped():
                raise click.Abort
            recorder, tracked = Recorder.to_file(output, layout(tracker)), [0, 0]
            frames = takewhile(lambda one: one.time < (seconds or inf), source.frames(is_stopped))
            Session(outputs, recorder).record("", output.stem, _counted(frames, tracked))
    if recorder.has_failed:
        raise click.ClickException(f"{output} is incomplete")
    if not tracked[1]:
        if output.is_file():
            output.unlink()  # it would only stand in the way of the next try
        raise InputError(
            f"nobody was seen, so {output} is not kept; the whole body must be in view"
        )
    click.echo(f"Saved {output}: somebody is in {tracked[1]} of its {sum(tracked)} frames")


def _counted(frames: Iterable[Frame], counts: list[int]) -> Iterator[Frame]:
    for frame in frames:
        counts[bool(frame.confidence.any())] += 1
        yield frame


class _TerminalPreview:
    def __init__(self) -> None:
        self._drawn_at = 0.0

    def __call__(self, live: Live) -> None:
        if time.monotonic() - self._drawn_at > 0.1:
            title = f"Recording, {live.t:.0f} s" if live.is_recorded else live.doing
            lines = ([""] * _ROWS + (sketch(live.learner) or ["Step into view"]))[-_ROWS:]
            back = f"\x1b[{_ROWS + 1}F" if self._drawn_at else ""
            click.echo(back + "".join(f"{line}\x1b[K\n" for line in (*lines, title)), nl=False)
            self._drawn_at = time.monotonic()
