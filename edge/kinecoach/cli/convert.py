"""The `convert` command, which turns any recording into skeletons."""

from pathlib import Path

import click

from kinecoach.cli import options
from kinecoach.cli.outputs import OPENSIM_EXPORT, SKELETON_CSV, protect, repeated_in
from kinecoach.formats import ReadOptions, read_recording
from kinecoach.formats.writing import recording_lines, write_recording
from kinecoach.motion.cleaning import cleaned


@click.command()
@click.argument("file", type=options.PATH)
@click.option("--raw", is_flag=True, help="Skip the cleaning.")
@options.files
@options.output("Skeleton CSV; or, by its suffix, .trc or .mot for OpenSim.")
def command(file: Path, raw: bool, reading: ReadOptions, output: Path) -> None:
    """Turn a recording or a video into level, cleaned skeletons."""
    # Tracking a video takes long, so a file of another kind is refused first.
    protect(output, lambda path: OPENSIM_EXPORT(path) or SKELETON_CSV(path), file)
    recording = read_recording(file, reading._replace(salvage=True))
    recording = recording if raw else cleaned(recording)
    # A skeleton CSV may be the only trace of its video, so only the same one replaces it.
    is_repeated = repeated_in(lambda: recording_lines(recording, output.suffix))
    protect(output, lambda path: OPENSIM_EXPORT(path) or is_repeated(path), file)
    write_recording(recording, output)
    tracked = recording.confidence.any(axis=1).sum()
    click.echo(
        f"{output}: {recording.times[-1]:.1f} s, {tracked} of {len(recording)} frames tracked"
    )
