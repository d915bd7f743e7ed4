from pathlib import Path

import click

from kinecoach import files as file_errors
from kinecoach.cli.options import PATH, files, keep_inputs, output
from kinecoach.cli.preview import save_and_show
from kinecoach.errors import InputError
from kinecoach.formats import ReadOptions, read_recording
from kinecoach.keypose.model import PoseModel
from kinecoach.lesson.file import Lesson
from kinecoach.lesson.poses import lesson_of_poses, mark_in
from kinecoach.lesson.proposing import propose_poses
from kinecoach.lesson.rhythms import Demonstration, lesson_of_rhythm
from kinecoach.motion.cleaning import cleaned


@click.command()
@click.argument("takes", metavar="[NAME=]TAKE...", nargs=-1, required=True)
@click.option("--pose", "marks", metavar="NAME@SECONDS", multiple=True, help="A pose and its time.")
@click.option("--any-order", is_flag=True, help="Count each pose whenever it occurs.")
@click.option("--either-side", is_flag=True, help="Accept each pose's mirror image too.")
@click.option("--model", type=PATH, help="A model from `kinecoach export model`.")
@click.option("--rhythm", is_flag=True, help="Teach a repeated movement, from one or more experts.")
@files
@output("The lesson to write.")
def command(
    takes: tuple[str, ...],
    marks: tuple[str, ...],
    any_order: bool,
    either_side: bool,
    model: Path | None,
    rhythm: bool,
    reading: ReadOptions,
    output: Path,
) -> None:
    """Make a lesson from a demonstration.

    Without --pose, the poses are found for you. With --rhythm, each TAKE is an expert, named NAME
    or after the file; takes that share a name are one expert at several paces.
    """
    if rhythm and (marks or any_order or either_side or model):
        raise InputError("--rhythm cannot be combined with the options for poses")
    if not rhythm and len(takes) > 1:
        raise InputError("poses are taught from one take; several experts need --rhythm")
    named = [_expert_and_path(take) if rhythm else ("", Path(take)) for take in takes]
    keep_inputs(output, *(path for _, path in named), *filter(None, [model]))
    if rhythm:
        shown = (
            Demonstration(expert, str(path), read_recording(path, reading))
            for expert, path in named
        )
        lesson = lesson_of_rhythm(output.stem, shown)
    else:
        lesson = _teach_poses(
            output.stem, named[0][1], marks, any_order, either_side, model, reading
        )
    save_and_show(lesson, output)


def _teach_poses(
    name: str,
    path: Path,
    mark_texts: tuple[str, ...],
    any_order: bool,
    either_side: bool,
    model_path: Path | None,
    reading: ReadOptions,
) -> Lesson:
    marks = [mark_in(text) for text in mark_texts]
    model = None
    if model_path:
        with file_errors.reading(model_path):
            PoseModel(model := model_path.read_bytes())
    take = cleaned(read_recording(path, reading))
    marks = marks or propose_poses(take)
    return lesson_of_poses(
        name, take, marks, any_order=any_order, either_side=either_side, model=model
    )


def _expert_and_path(text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    return (
        (name, Path(path))
        if name and path and not Path(text).exists()
        else (Path(text).stem, Path(text))
    )
