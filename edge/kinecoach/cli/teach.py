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
from kinecoach.exercises.tasks.spec import Task
from kinecoach.formats import ReadOptions, read_recording
from kinecoach.lesson.poses import lesson_of_poses, mark_in
from kinecoach.lesson.proposing import propose_poses
from kinecoach.lesson.rhythms import Demonstration, lesson_of_rhythm
from kinecoach.lesson.tasks import lesson_of_task
from kinecoach.lesson.text import read_toml
from kinecoach.motion.cleaning import cleaned


@click.command()
@click.argument("takes", metavar="[NAME=]TAKE...", nargs=-1)
@click.option("--pose", "marks", metavar="NAME@SECONDS", multiple=True, help="A pose and its time.")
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
    any_order: bool,
    either_side: bool,
    model: Path | None,
    rhythm: bool,
    task: Path | None,
    reading: ReadOptions,
    output: Path,
) -> None:
    """Make a lesson from a demonstration.

    Without --pose, the poses are found for you. With --rhythm, each TAKE is an expert, named NAME
    or after the file; takes that share a name are one expert at several paces. With --task, a TAKE
    shows the poses, and the zones that have no centre.
    """
    if rhythm and (marks or any_order or either_side or model or task):
        raise InputError("--rhythm cannot be combined with the options for poses or a task")
    if not takes and (marks or not task):
        raise InputError("give a TAKE: a recording of the demonstration")
    if not rhythm and len(takes) > 1:
        raise InputError("poses are taught from one take; several experts need --rhythm")
    named = [_expert_and_path(take) if rhythm else ("", Path(take)) for take in takes]
    protect_lesson(output, *(path for _, path in named), model, task, is_taught=True)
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
        poses = poses or propose_poses(take)
        lesson = lesson_of_poses(
            output.stem, take, poses, any_order=any_order, either_side=either_side, model=content
        )
    save_and_show(lesson, output)


def _checked(model: Path) -> bytes:
    with files.reading(model):
        if model.stat().st_size > LARGEST_MODEL:
            raise InputError(f"larger than the {LARGEST_MODEL >> 20} MB that a model can be")
        PoseModel(content := model.read_bytes())
    return content


def _expert_and_path(text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    return (
        (name, Path(path))
        if name and path and not Path(text).exists()
        else (Path(text).stem, Path(text))
    )
