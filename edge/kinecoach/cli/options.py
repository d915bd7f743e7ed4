"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from kinecoach.errors import InputError

Command = TypeVar("Command", bound=Callable[..., object])
PATH = click.Path(path_type=Path)


def output(what: str) -> Callable[[Command], Command]:
    return click.option("-o", "--output", required=True, type=PATH, help=what)


def keep_inputs(output: Path, *inputs: Path) -> None:
    """Refuse an output that would take the place of one of the inputs."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output} is an input; choose another name for the output")
