"""The `doctor` command, which checks a device."""

from pathlib import Path

import click

from kinecoach.cli import options
from kinecoach.coaching.lines import printable
from kinecoach.device.doctor import examine


@click.command()
@click.option("--source", help="kinect, webcam, or anything else for no camera.  [default: kinect]")
@options.link
def command(broker: str | None, settings_file: Path | None, **chosen: str | None) -> None:
    """Check this device, and say how to mend what fails."""
    settings, failures = options.device_settings(settings_file, **chosen), 0
    for subject, state, text, remedy in examine(settings, broker or settings.broker.url):
        click.echo(printable(f"{state:5} {subject:8} {text}"))
        if remedy:
            click.echo(f"{'':15}-> {remedy}")
        failures += state == "FAIL"
    if failures:
        raise click.ClickException(f"{failures} check{'s' * (failures > 1)} failed")
