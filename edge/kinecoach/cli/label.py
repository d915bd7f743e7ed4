"""The `label` command, which serves the page for marking attempts."""

import socket
from contextlib import suppress
from pathlib import Path
from typing import Literal

import click

from kinecoach.cli import options
from kinecoach.cli.options import PATH
from kinecoach.errors import InputError
from kinecoach.lesson.file import load_lesson


@click.command()
@click.argument("data", type=PATH)
@click.option("--lesson", "lesson_name", metavar="LESSON", help="Propose attempts at its poses.")
@click.option("--mark", type=click.Choice(["climax", "onset"]), default="climax", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: a free one]")
@options.no_browser
@click.option("-o", "--output", type=PATH, help="The table to add to.  [default: DATA/labels.csv]")
def command(
    data: Path,
    lesson_name: str | None,
    mark: Literal["climax", "onset"],
    port: int,
    no_browser: bool,
    output: Path | None,
) -> None:
    """Mark attempts in DATA, a recording or a folder of them, on a local page."""
    from kinecoach_train.datasets.labelled import LABELS
    from kinecoach_train.labelling.labeller import Labeller
    from kinecoach_train.labelling.server import serve

    lesson = load_lesson(lesson_name) if lesson_name else None
    if lesson and not lesson.poses:
        raise InputError(f"{lesson_name} has no poses to propose")
    table = output or (data if data.is_dir() else data.parent) / LABELS
    labeller = Labeller(data, table, mark, lesson)
    with socket.create_server(("127.0.0.1", port)) as listener, suppress(KeyboardInterrupt):
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        click.echo(f"Labelling at {address} into {table}; Ctrl-C ends it")
        if not no_browser:
            click.launch(address)
        serve(labeller, listener)
