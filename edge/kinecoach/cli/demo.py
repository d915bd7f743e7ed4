import threading
from contextlib import ExitStack
from itertools import takewhile
from uuid import uuid4

import click

from kinecoach.cli import options
from kinecoach.cli.session import Audience, run_session
from kinecoach.coaching.coach import Coach
from kinecoach.coaching.lines import describe
from kinecoach.events import Event, Summary
from kinecoach.lesson.editing import joined
from kinecoach.lesson.poses import lesson_of_poses
from kinecoach.lesson.rhythms import Demonstration, lesson_of_rhythm
from kinecoach.link.address import ROOT
from kinecoach.link.publisher import Publisher
from kinecoach.motion.cleaning import cleaned
from kinecoach.sources import open_source
from kinecoach.sources.simulated.scripts import teacher_of_poses, teacher_of_running


@click.command()
@click.option("--seconds", type=click.FloatRange(0, min_open=True), help="Stop after this long.")
@options.no_browser
def command(seconds: float | None, no_browser: bool) -> None:
    """Teach, coach and listen over MQTT, with a simulated teacher and learner."""
    from kinecoach_monitor.broker import embedded_broker
    from kinecoach_monitor.subscriber import subscribed

    click.echo("The teacher and the learner in this demo are simulated; no camera is used.")
    take, marks = teacher_of_poses()
    running = lesson_of_rhythm("running", [Demonstration("the teacher", "", teacher_of_running())])
    poses = lesson_of_poses("poses", cleaned(take), marks, any_order=True)
    lesson = joined("the demo", [poses, running])
    click.echo(f"Taught from one demonstration each: {', '.join(dict(marks))} and running.")
    summarised = threading.Event()

    def show(topic: str, event: Event) -> None:
        click.echo(describe(event))
        if isinstance(event, Summary):
            summarised.set()

    with embedded_broker() as broker, subscribed(broker, show), ExitStack() as stack:
        publisher = Publisher(broker, "demo", lesson.name)
        audience = Audience([publisher.publish])
        audience.add_voice(stack, "en")
        click.echo(f"The learner's mirror: {audience.add_mirror(stack, 'en', not no_browser)}")
        click.echo(f"What a subscriber to {ROOT}/demo/# at {broker} receives:\n")
        tracker, frames = open_source("simulated", fast=False)
        if seconds:
            frames = takewhile(lambda frame: frame.time <= seconds, frames)
        coach = Coach(lesson, uuid4().hex, tracker, "a simulated learner")
        run_session(coach, frames, audience)
        publisher.close()
        if not summarised.wait(10):
            raise ConnectionError("the summary did not arrive")
