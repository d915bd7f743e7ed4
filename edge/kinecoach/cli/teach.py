from contextlib import suppress
from pathlib import Path

import click

from kinecoach import files
from kinecoach.cli import options
from kinecoach.cli.options import PATH
from kinecoach.cli.outputs import protect_lesson
from kinecoach.cli.preview import save_and_show
from kinecoach.errors import InputError
from kinecoach.exercises.poses.budget import LARGEST_MODEL
from kinecoach.exercises.poses.model import PoseModel
from kinecoach.exercises.rhythms.teaching import Demonstration
from kinecoach.exercises.tasks.spec import Task
from kinecoach.formats import ReadOptions, read_recording
from kinecoach.lesson.poses import OtherTake, ShownMistake, lesson_of_poses, mark_in, propose_poses
from kinecoach.lesson.rhythms import lesson_of_rhythm
from kinecoach.lesson.tasks import lesson_of_task
from kinecoach.lesson.text import read_toml
from kinecoach.motion.cleaning import cleaned


@click.command()
@click.argument("takes", metavar="[NAME=]TAKE...", nargs=-1)
@click.option("--pose", "marks", metavar="NAME@SECONDS", multiple=True, help="A pose and its time.")
@click.option(
    "--mistake",
    "mistakes",
    metavar="WORDS@SECONDS|WORDS=TAKE",
    multiple=True,
    help="A mistake that is shown, and what to say to a learner who makes it.",
)
@click.option("--any-order", is_flag=True, help="Count each pose whenever it occurs.")
@click.option("--either-side", is_flag=True, help="Accept each pose's mirror image too.")
@click.option("--model", type=PATH, help="A model from `kinecoach export model`.")
@click.option("--rhythm", is_flag=True, help="Teach a repeated movement, from one or more experts.")
@click.option("--task", type=PATH, help="Teach work with a robot, from this TOML file.")
@options.files
@options.output("The lesson to write.")
def command(
    takes: tuple[str, ...],
    marks: tuple[str, ...],
    mistakes: tuple[str, ...],
    any_order: bool,
    either_side: bool,
    model: Path | None,
    rhythm: bool,
    task: Path | None,
    reading: ReadOptions,
    output: Path,
) -> None:
    """Make a lesson from a demonstration.

    Without --pose, the poses are found for you. Several takes are several people, or several goes,
    at the same poses: marks are in the first, and are found in the others. With --rhythm, each TAKE
    is an expert, named NAME or after the file; takes that share a name are one expert at several
    paces. With --task, a TAKE shows the poses, and the zones that have no centre.
    """
    if rhythm and (marks or mistakes or any_order or either_side or model or task):
        raise InputError("--rhythm cannot be combined with the options for poses or a task")
    if not takes and (marks or not task):
        raise InputError("give a TAKE: a recording of the demonstration")
    if task and (mistakes or len(takes) > 1):
        raise InputError("a task is taught from one take, with no --mistake")
    named = [_expert_and_path(take) if rhythm else ("", Path(take)) for take in takes]
    wrong = [_mistake_in(text) for text in mistakes]
    inputs = [path for _, path in named] + [path for _, path, _ in wrong]
    protect_lesson(output, *inputs, model, task, is_taught=True)
    if rhythm:
        shown = (
            Demonstration(name, str(path), read_recording(path, reading)) for name, path in named
        )
        save_and_show(lesson_of_rhythm(output.stem, shown), output)
        return
    poses, content = [mark_in(text) for text in marks], _checked(model) if model else None
    work = read_toml(task, Task) if task else None
    take = cleaned(read_recording(named[0][1], reading)) if named else None
    if work:
        lesson = lesson_of_task(work, take, poses, either_side, content)
    else:
        assert take
        besides = [time for _, path, time in wrong if time is not None and not path]
        lesson = lesson_of_poses(
            output.stem,
            take,
            poses or propose_poses(take, content, besides),
            any_order=any_order,
            either_side=either_side,
            model=content,
            others=[OtherTake(str(p), cleaned(read_recording(p, reading))) for _, p in named[1:]],
            mistakes=[
                ShownMistake(words, cleaned(read_recording(path, reading)) if path else take, time)
                for words, path, time in wrong
            ],
        )
    save_and_show(lesson, output)


def _checked(model: Path) -> bytes:
    with files.reading(model):
        if model.stat().st_size > LARGEST_MODEL:
            raise InputError(f"larger than the {LARGEST_MODEL >> 20} MB that a model can be")
        PoseModel(content := model.read_bytes())
    return content


def _mistake_in(text: str) -> tuple[str, Path | None, float | None]:
    """The words, the take if it is not the first, and the time."""
    rest, time = text, None
    with suppress(InputError):
        rest, time = mark_in(text)
    words, _, path = rest.rpartition("=")
    if words and (time is None or Path(path).is_file()):
        return words, Path(path), time
    if time is None:
        raise InputError(
            f"the mistake {text!r}: give its words and a time or a take, "
            "as in 'Sit deeper@9.5' or 'Sit deeper=shallow.csv'"
        )
    return rest, None, time


def _expert_and_path(text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    return (
        (name, Path(path))
        if name and path and not Path(text).exists()
        else (Path(text).stem, Path(text))
    )
