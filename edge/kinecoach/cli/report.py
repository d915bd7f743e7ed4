"""The `report` command."""

from pathlib import Path

import click

from kinecoach.cli import options
from kinecoach.cli.outputs import REPORT, REPORT_TABLE, protect
from kinecoach.coaching.coach import Coach
from kinecoach.formats import ReadOptions, read_recording
from kinecoach.lesson.file import load_lesson
from kinecoach.motion.cleaning import cleaned


@click.command()
@click.argument("lesson_name", metavar="LESSON")
@click.argument("takes", metavar="TAKE...", type=options.PATH, nargs=-1, required=True)
@options.learner
@options.prescription
@options.language
@options.files
@options.output("The page to write; four CSV tables go beside it.")
def command(
    lesson_name: str,
    takes: tuple[Path, ...],
    learner: str | None,
    prescription_file: Path | None,
    language: str | None,
    reading: ReadOptions,
    output: Path,
) -> None:
    """Judge recordings against LESSON, and write a printable report."""
    from kinecoach_monitor.reports import Session, tables, write_report

    paths = {kind: output.with_name(f"{output.stem}.{kind}.csv") for kind in tables.KINDS}
    for path in (output, *paths.values()):
        kind = REPORT if path == output else REPORT_TABLE
        protect(path, kind, Path(lesson_name), *takes, prescription_file)
    lesson, prescription = load_lesson(lesson_name), options.prescription_in(prescription_file)
    names = [take.name for take in takes]
    names = names if len(set(names)) == len(names) else [str(take) for take in takes]
    sessions, recordings = [], {}
    for name, take in zip(names, takes, strict=True):
        recording = read_recording(take, reading)
        coach = Coach(lesson, name, recording.tracker, learner, prescription, language or "en")
        sessions.append(Session(name, coach.replay(recording)))
        recordings[name] = cleaned(recording)
    write_report(lesson.name, sessions, output)
    tables.write_tables(sessions, recordings, paths)
    click.echo(f"Saved {output}, with {', '.join(path.name for path in paths.values())}")
