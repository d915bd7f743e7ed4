from pathlib import Path

import click

from kinecoach.cli.options import PATH, keep_inputs, output
from kinecoach.formats import read_recording
from kinecoach.formats.joint_table import write_skeleton_csv
from kinecoach.motion.cleaning import cleaned


@click.command()
@click.argument("file", type=PATH)
@output("The skeleton CSV to write.")
def command(file: Path, output: Path) -> None:
    """Turn a recording into a level, cleaned skeleton CSV."""
    keep_inputs(output, file)
    recording = cleaned(read_recording(file))
    write_skeleton_csv(recording, output)
    tracked = recording.confidence.any(axis=1).sum()
    click.echo(
        f"{output}: {recording.times[-1]:.1f} s, {tracked} of {len(recording)} frames tracked"
    )
