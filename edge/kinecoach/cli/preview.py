"""Showing a teacher what a lesson holds."""

import sys
from pathlib import Path

import click

from kinecoach.cli.outputs import picture_of
from kinecoach.coaching.lines import printable
from kinecoach.files import replacing
from kinecoach.lesson.checks import problems_of
from kinecoach.lesson.file import Lesson, save_lesson
from kinecoach.lesson.overview import (
    captions_of,
    figures_of,
    routine_of,
    watched_in_words,
    workplace_of,
)
from kinecoach.pictures.braille import sketch
from kinecoach.pictures.svg import sheet_svg, workplace_svg


def show(lesson: Lesson) -> None:
    figures, watched = figures_of(lesson), watched_in_words(lesson)
    for name, caption in captions_of(lesson).items():
        if sys.stdout.isatty():
            click.echo("\n".join(["", *sketch(figures[name])]))
        click.echo(printable(caption))
        for line in watched.get(name, []):
            click.echo(printable(f"  {line}"))
    click.echo(printable(routine_of(lesson)))
    for problem in problems_of(lesson):
        click.echo(printable(f"Check: {problem}."))


def save_and_show(lesson: Lesson, path: Path) -> None:
    """With a picture of its movements beside it."""
    save_lesson(lesson, path)
    picture = picture_of(path)
    with replacing(picture) as file:
        figures = {printable(name): figure for name, figure in figures_of(lesson).items()}
        file.write(
            (workplace_svg(*workplace_of(lesson)) if lesson.task else sheet_svg(figures)).encode()
        )
    show(lesson)
    click.echo(f"Saved {path}; its picture is {picture}")
