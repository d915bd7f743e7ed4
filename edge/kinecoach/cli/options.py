"""Options that several commands share."""

import os
from collections.abc import Callable
from functools import reduce, wraps
from pathlib import Path
from typing import Any, TypeVar

import click
from msgspec.structs import replace

from kinecoach.cli.outputs import FORCE
from kinecoach.coaching.wording import LANGUAGES
from kinecoach.formats.conventions import FASTEST_RATE, SLOWEST_RATE
from kinecoach.formats.options import AXES, ReadOptions
from kinecoach.lesson.prescription import Prescription
from kinecoach.lesson.text import read_toml
from kinecoach.settings import Settings, load_settings

Command = TypeVar("Command", bound=Callable[..., object])
PATH = click.Path(path_type=Path)

PORT = click.IntRange(0, 65535)
NO_SOUND = "No sound: there is no aplay, paplay or afplay to play it."


def _together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda done, one: one(done), reversed(decorators), command)


def _name(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    if text and (len(text) > 100 or not text.isprintable()):
        raise click.BadParameter("a name is up to 100 printable characters")
    return (text or "").strip() or None


learner = click.option("--learner", metavar="NAME", callback=_name, help="Who is practising.")
language = click.option(
    "--language", type=click.Choice(LANGUAGES), help="Of the cues.  [default: en]"
)
no_browser = click.option("--no-browser", is_flag=True, help="Only print a page's address.")
settings = click.option(
    "--settings", "settings_file", type=PATH, envvar="KINECOACH_SETTINGS", help="A TOML file."
)
prescription = click.option(
    "--prescription", "prescription_file", type=PATH, help="The learner's side, sets and limits."
)


def screen(command: Command) -> Command:
    """Add the options for the virtual mirror, the sound and the language."""
    return _together(
        click.option("--screen", is_flag=True, help="Show the virtual mirror in a browser."),
        no_browser,
        click.option("--mute", is_flag=True, help="Make no sound."),
        language,
    )(command)


def link(command: Command) -> Command:
    """Add the options for the broker, the device's id, its state and the settings file."""
    return _together(
        click.option("--broker", metavar="mqtt[s]://HOST:PORT", help="Send the events there."),
        click.option("--device", "id", metavar="ID", help="In topics.  [default: the host's name]"),
        click.option("--state", metavar="DIR", help="For the journal, and a device's lessons."),
        settings,
    )(command)


def files(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options for reading recordings, which reach the command as one `reading`."""

    @wraps(command)
    def with_reading(
        rate: float | None, up: str | None, left_handed: bool, markers: Path | None, **others: Any
    ) -> None:
        named = read_toml(markers, dict[str, str | list[str]]) if markers else {}
        lists = {joint: [own] if isinstance(own, str) else own for joint, own in named.items()}
        path = others.get("settings_file") or os.environ.get("KINECOACH_SETTINGS")
        camera = load_settings(Path(path) if path else None).camera
        command(reading=ReadOptions(rate, up, left_handed, lists, camera), **others)

    rates = click.FloatRange(SLOWEST_RATE, FASTEST_RATE)
    return _together(
        click.option("--rate", type=rates, help="Frames a second, for a file with no clock."),
        click.option("--up", type=click.Choice(AXES), help="The file's axis; -y is a camera's."),
        click.option("--left-handed", is_flag=True, help="The file's axes are, as Unity's."),
        click.option("--markers", type=PATH, help="A TOML map from joints to the file's markers."),
    )(with_reading)


def device_settings(path: Path | None, **chosen: str | None) -> Settings:
    """Load the settings file, and put what the command line says in place of its device's keys."""
    stored, given = load_settings(path), {k: v for k, v in chosen.items() if v is not None}
    return replace(stored, device=replace(stored.device, **given))


def prescription_in(path: Path | None) -> Prescription:
    """Read and check a prescription. With no path, nothing is prescribed."""
    return read_toml(path, Prescription).checked() if path else Prescription()


def _note_force(context: click.Context, _option: click.Parameter, is_forced: bool) -> None:
    context.meta[FORCE] = is_forced


force = click.option(
    "--force",
    is_flag=True,
    expose_value=False,
    callback=_note_force,
    help="Write over a file that cannot be made again.",
)


def output(what: str) -> Callable[[Command], Command]:
    """Add `-o` and `--force`. The command must pass each file it writes to `outputs.protect`."""
    return _together(click.option("-o", "--output", required=True, type=PATH, help=what), force)
