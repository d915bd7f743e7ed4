"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from kinecoach.coaching.wording import LANGUAGES
from kinecoach.errors import InputError
from kinecoach.lesson.prescription import Prescription
from kinecoach.lesson.text import read_toml

Command = TypeVar("Command", bound=Callable[..., object])
PATH = click.Path(path_type=Path)

learner = click.option("--learner", metavar="NAME", help="Who is practising.")
language = click.option(
    "--language", type=click.Choice(LANGUAGES), default="en", show_default=True, help="Of the cues."
)
no_browser = click.option("--no-browser", is_flag=True, help="Only print a page's address.")
prescription = click.option(
    "--prescription", "prescription_file", type=PATH, help="The learner's side, sets and limits."
)


def prescription_in(path: Path | None) -> Prescription:
    return read_toml(path, Prescription) if path else Prescription()


def output(what: str) -> Callable[[Command], Command]:
    return click.option("-o", "--output", required=True, type=PATH, help=what)


def keep_inputs(output: Path, *inputs: Path) -> None:
    """Refuse an output that would take the place of one of the inputs."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output} is an input; choose another name for the output")
