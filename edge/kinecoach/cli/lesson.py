from collections.abc import Iterator
from pathlib import Path

import click

from kinecoach.cli.options import PATH, files, force, output
from kinecoach.cli.outputs import protect_lesson
from kinecoach.cli.preview import save_and_show, show
from kinecoach.coaching.lines import printable
from kinecoach.coaching.personal import personalised
from kinecoach.errors import InputError
from kinecoach.formats import ReadOptions, read_recording
from kinecoach.lesson.built_in import CREDITS, DESCRIPTIONS
from kinecoach.lesson.editing import joined, with_plan
from kinecoach.lesson.file import load_lesson
from kinecoach.lesson.plan import Plan
from kinecoach.lesson.text import from_text, plan_as_text, read_toml

_LESSON = click.argument("name", metavar="LESSON")


@click.group()
def command() -> None:
    """List, inspect, edit, join and personalise lessons."""


@command.command("list")
def list_built_in() -> None:
    """Name the lessons that need no teaching."""
    for name, description in DESCRIPTIONS.items():
        click.echo(f"{name:20}{description}")
    click.echo(f"\n{click.wrap_text(CREDITS)}")


@command.command("show")
@_LESSON
def show_plan(name: str) -> None:
    """Print a lesson's plan as TOML, for `lesson edit`."""
    click.echo(plan_as_text(load_lesson(name).plan), nl=False)


@command.command()
@_LESSON
def check(name: str) -> None:
    """Show a lesson's movements, and what may go wrong with them."""
    show(load_lesson(name))


@command.command()
@_LESSON
@click.argument("plan_file", metavar="[PLAN.toml]", type=PATH, required=False)
@click.option("-o", "--output", type=PATH, help="The lesson to write.  [default: LESSON itself]")
@force
def edit(name: str, plan_file: Path | None, output: Path | None) -> None:
    """Give a lesson an edited plan, and check it. With no file, your editor opens."""
    lesson = load_lesson(name)
    if not (output or Path(name).is_file()):
        raise InputError(f"{name} is built in; name the edited copy with -o")
    output = output or Path(name)
    protect_lesson(output, plan_file)
    if plan_file:
        save_and_show(with_plan(lesson, read_toml(plan_file, Plan)), output)
        return
    for text in _edits_of(plan_as_text(lesson.plan)):
        try:
            edited = with_plan(lesson, from_text(text, Plan))
        except InputError as error:
            click.confirm(printable(f"{error}. Edit it again?"), default=True, abort=True, err=True)
        else:
            save_and_show(edited, output)
            return
    click.echo("Nothing was saved.")


@command.command()
@click.argument("names", metavar="LESSON...", nargs=-1, required=True)
@output("The lesson to write.")
def join(names: tuple[str, ...], output: Path) -> None:
    """Make one routine of several lessons, of poses or rhythms."""
    protect_lesson(output, *map(Path, names))
    save_and_show(joined(output.stem, [load_lesson(name) for name in names]), output)


@command.command()
@_LESSON
@click.argument("take", type=PATH)
@files
@output("The lesson to write.")
def personalise(name: str, take: Path, reading: ReadOptions, output: Path) -> None:
    """Make the best repetitions in a learner's TAKE the reference."""
    protect_lesson(output, Path(name), take)
    lesson, times = personalised(load_lesson(name), read_recording(take, reading), take.stem)
    for movement in lesson.plan.practised:
        origin = f"best at {times[movement]:.1f} s" if movement in times else "not seen, unchanged"
        click.echo(printable(f"{movement}: {origin}"))
    save_and_show(lesson, output)


def _edits_of(text: str) -> Iterator[str]:
    """A mistake does not cost the edits so far."""
    while (edited := click.edit(text, extension=".toml")) is not None:
        yield (text := edited)
