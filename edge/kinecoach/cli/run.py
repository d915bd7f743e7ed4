import logging
import re
import socket
from contextlib import ExitStack
from pathlib import Path
from uuid import uuid4

import click
import msgspec
from msgspec.structs import replace

from kinecoach.cli import options
from kinecoach.cli.session import Audience, run_session
from kinecoach.coaching.coach import Coach
from kinecoach.coaching.lines import describe
from kinecoach.lesson.file import load_lesson
from kinecoach.link.address import BrokerAddress
from kinecoach.link.publisher import Publisher
from kinecoach.sources import open_source


def _host_name() -> str:
    return re.sub(r"[^A-Za-z0-9_.-]", "-", socket.gethostname())[:64].strip("_.-") or "device"


@click.command()
@click.argument("lesson_name", metavar="LESSON")
@click.option("--source", required=True, help="A recording, or `simulated`.")
@click.option("--fast", is_flag=True, help="Replay flat out and silently, not in real time.")
@click.option("--json", "as_json", is_flag=True, help="Print each event as one line of JSON.")
@click.option("--screen", is_flag=True, help="Show the virtual mirror in a browser.")
@options.no_browser
@click.option("--mute", is_flag=True, help="Make no sound.")
@options.language
@options.learner
@options.prescription
@click.option("--measure-only", is_flag=True, help="Give no cues at all.")
@click.option("--broker", metavar="mqtt[s]://HOST:PORT", help="Publish the events there too.")
@click.option("--device", metavar="ID", default=_host_name, help="In topics; the host's name.")
def command(
    lesson_name: str,
    source: str,
    fast: bool,
    as_json: bool,
    screen: bool,
    no_browser: bool,
    mute: bool,
    language: str,
    learner: str | None,
    prescription_file: Path | None,
    measure_only: bool,
    broker: str | None,
    device: str,
) -> None:
    """Coach a learner through LESSON: a file, or the built-in `running`."""
    address = BrokerAddress.parse(broker) if broker else None
    lesson, prescription = load_lesson(lesson_name), options.prescription_in(prescription_file)
    prescription = replace(prescription, measure_only=measure_only or prescription.measure_only)
    tracker, frames = open_source(source, fast=fast)
    coach = Coach(lesson, uuid4().hex, tracker, learner, prescription, language)
    audience, written = Audience(), msgspec.json.encode if as_json else describe
    with ExitStack() as stack:
        if address:
            publisher = Publisher(address, device, lesson.name)
            stack.callback(_close, publisher)
            audience.listeners.append(publisher.publish)
        if not (fast or mute or prescription.measure_only or audience.add_voice(stack, language)):
            click.echo("No sound: there is no aplay, paplay or afplay to play it.", err=True)
        if screen:
            page = audience.add_mirror(stack, language, not no_browser)
            click.echo(f"The mirror is at {page}", err=True)
        audience.listeners.append(lambda event: click.echo(written(event)))
        run_session(coach, frames, audience)


def _close(publisher: Publisher) -> None:
    if unsent := publisher.close():
        logging.getLogger(__name__).warning("%d events did not reach the broker", unsent)
