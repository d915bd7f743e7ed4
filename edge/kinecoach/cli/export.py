"""The `export` command, which makes the files that a device runs."""

from pathlib import Path

import click

from kinecoach.cli import options
from kinecoach.cli.options import PATH, output
from kinecoach.cli.outputs import ONNX_MODEL, TRACKER_NOTICE, protect
from kinecoach.files import replacing
from kinecoach.formats import read_recording
from kinecoach.motion.cleaning import cleaned
from kinecoach.settings import load_settings
from kinecoach.sources.simulated.scripts import learner_with_mistakes


@click.group()
def command() -> None:
    """Make the files that a device runs."""


@command.command()
@click.argument("trained", metavar="MODEL")
@click.option("--check-on", type=PATH, help="A recording.  [default: a simulated learner]")
@output("The ONNX file to write, for `teach --model`.")
def model(trained: str, check_on: Path | None, output: Path) -> None:
    """Export a trained MODEL as a streaming ONNX step, if it matches PyTorch on every frame."""
    from kinecoach_export.parity import ParityError, checked_onnx
    from kinecoach_train.keypose.saved import load_model

    protect(output, ONNX_MODEL, Path(trained), check_on)
    recording = cleaned(read_recording(check_on) if check_on else learner_with_mistakes())
    try:
        content, difference = checked_onnx(load_model(trained).model, recording)
    except ParityError as error:
        raise click.ClickException(f"not exported: {error}") from error
    with replacing(output) as file:
        file.write(content)
    click.echo(
        f"Saved {output} ({len(content) / 1e6:.2f} MB); over {len(recording)} frames "
        f"it is within {difference:.1e} of PyTorch"
    )


@command.command()
@click.option(
    "--wheel", type=PATH, help="The wheel of mediapipe 0.10.21.  [default: fetched by pip]"
)
@click.option("-o", "--output", type=PATH, help="A folder.  [default: where devices look for it]")
@options.force
@options.settings
def tracker(wheel: Path | None, output: Path | None, settings_file: Path | None) -> None:
    """Make the video tracker from Google's BlazePose weights. Once is enough."""
    from kinecoach_export.tracker import FILES, NOTICE, export_tracker

    folder = output or Path(load_settings(settings_file).camera.tracker_folder)
    is_ours = (folder / NOTICE).is_file() and TRACKER_NOTICE(folder / NOTICE)
    for name in FILES:
        protect(folder / name, lambda _: is_ours, wheel)
    export_tracker(folder, wheel)
    click.echo(f"Saved the tracker in {folder}; that folder can be copied to devices")
