"""The `serve` command, which is a device's long-running form."""

from contextlib import ExitStack
from pathlib import Path

import click

from kinecoach.cli import options, wiring
from kinecoach.coaching.lines import describe
from kinecoach.device.session import Outputs
from kinecoach.device.station import Station
from kinecoach.device.stopping import stop_signals
from kinecoach.device.watchdog import with_heartbeat
from kinecoach.errors import InputError
from kinecoach.formats import ReadOptions
from kinecoach.sources import open_source


@click.command()
@click.option("--source", help="kinect, webcam; or simulated or a file, played anew each time.")
@options.screen
@click.option("--port", type=options.PORT, default=0, help="Of the screen.  [default: a free one]")
@options.link
def command(
    screen: bool,
    no_browser: bool,
    mute: bool,
    port: int,
    broker: str | None,
    settings_file: Path | None,
    **chosen: str | None,
) -> None:
    """Run as a device: start and stop sessions on command, from a monitor or the screen."""
    settings = options.device_settings(settings_file, **chosen)
    device, broker = settings.device, broker or settings.broker.url
    if not (broker or screen):
        raise InputError("nobody could start a session; give --broker, --screen or both")
    uplink = wiring.uplink_for(settings, broker)
    source = open_source(device.source, ReadOptions(camera=settings.camera))
    outputs = Outputs([lambda event: click.echo(describe(event))], uplink=uplink)
    station = Station(device, source, outputs, uplink)
    with ExitStack() as stack:
        stack.callback(source.close)
        if not (mute or wiring.add_voice(outputs, stack, device.language)):
            click.echo(options.NO_SOUND, err=True)
        if screen:
            page = wiring.add_mirror(outputs, stack, device.language, not no_browser, station, port)
            click.echo(f"The screen is at {page}")
        click.echo(f"{device.id} is waiting for a session; Ctrl-C ends it")
        with stop_signals() as is_stopped:
            station.serve(with_heartbeat(is_stopped))
    wiring.close_uplink(uplink, settings)
