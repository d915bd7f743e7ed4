from pathlib import Path

import click

from kinecoach.cli import options
from kinecoach.formats import ReadOptions, read_recording
from kinecoach.formats.writing import write_recording
from kinecoach.motion.cleaning import cleaned


@click.command()
@click.argument("file", type=options.PATH)
@click.option("--raw", is_flag=True, help="Skip the cleaning.")
@options.files
@options.output("Skeleton CSV; or, by its suffix, .trc or .mot for OpenSim.")
def command(file: Path, raw: bool, reading: ReadOptions, output: Path) -> None:
    """Turn a recording or a video into level, cleaned skeletons."""
    options.keep_inputs(output, file)
    recording = read_recording(file, reading._replace(salvage=True))
    recording = recording if raw else cleaned(recording)
    write_recording(recording, output)
    tracked = recording.confidence.any(axis=1).sum()
    click.echo(
        f"{output}: {recording.times[-1]:.1f} s, {tracked} of {len(recording)} frames tracked"
    )
