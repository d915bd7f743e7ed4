import logging
import re
import socket
from uuid import uuid4

import click
import msgspec

from kinecoach.cli.session import run_session
from kinecoach.coaching.coach import Coach
from kinecoach.coaching.lines import describe
from kinecoach.events import Event
from kinecoach.lesson.file import load_lesson
from kinecoach.link.address import BrokerAddress
from kinecoach.link.publisher import Publisher
from kinecoach.sources import open_source


def _host_name() -> str:
    return re.sub(r"[^A-Za-z0-9_.-]", "-", socket.gethostname())[:64].strip("_.-") or "device"


@click.command()
@click.argument("lesson_name", metavar="LESSON")
@click.option("--source", required=True, help="A recording, or `simulated`.")
@click.option("--fast", is_flag=True, help="Replay flat out, not in real time.")
@click.option("--json", "as_json", is_flag=True, help="Print each event as one line of JSON.")
@click.option("--learner", metavar="NAME", help="Who is practising; goes into the summary.")
@click.option("--broker", metavar="mqtt[s]://HOST:PORT", help="Publish the events there too.")
@click.option("--device", metavar="ID", default=_host_name, help="In topics; the host's name.")
def command(
    lesson_name: str,
    source: str,
    fast: bool,
    as_json: bool,
    learner: str | None,
    broker: str | None,
    device: str,
) -> None:
    """Coach a learner through LESSON: a file, or the built-in `running`."""
    address = BrokerAddress.parse(broker) if broker else None
    lesson = load_lesson(lesson_name)
    tracker, frames = open_source(source, fast=fast)
    coach = Coach(lesson, uuid4().hex, tracker, learner)
    publisher = Publisher(address, device, lesson.name) if address else None

    def emit(event: Event) -> None:
        if publisher:
            publisher.publish(event)
        click.echo(msgspec.json.encode(event) if as_json else describe(event))

    try:
        run_session(coach, frames, emit)
    finally:
        if publisher and (unsent := publisher.close()):
            logging.getLogger(__name__).warning("%d events did not reach %s", unsent, address)
