"""The `monitor` command, with `backup` and `restore`."""

import time
from contextlib import ExitStack
from pathlib import Path

import click
from msgspec.structs import replace

from kinecoach.cli import options
from kinecoach.cli.outputs import is_backup, protect
from kinecoach.coaching.lines import printable
from kinecoach.device.stopping import stop_signals
from kinecoach.files import reading, replacing
from kinecoach.link.address import BrokerAddress
from kinecoach.link.client import Connection
from kinecoach.settings import load_settings

_DB = click.option("--db", metavar="FILE|URL", help="SQLite file, or postgresql://… address.")


@click.group(invoke_without_command=True)
@click.option("--broker", metavar="URL", help="[default: an embedded one, on this machine only]")
@_DB
@click.option("--port", type=options.PORT, help="Of the pages.  [default: 8080]")
@click.option("--host", help="The address to listen on; beyond loopback it needs a login.")
@options.settings
def command(broker: str | None, settings_file: Path | None, **chosen: object) -> None:
    """Store what devices send, and serve the coach's pages."""
    if click.get_current_context().invoked_subcommand:
        if broker or settings_file or any(value is not None for value in chosen.values()):
            raise click.UsageError("give the options after `backup` or `restore`")
        return
    from kinecoach_monitor.broker import embedded_broker
    from kinecoach_monitor.service import broker_logins, login_of, monitoring

    settings = load_settings(settings_file)
    own = replace(settings.monitor, **{k: v for k, v in chosen.items() if v is not None})
    login, broker = login_of(own), broker or settings.broker.url
    with ExitStack() as stack, stop_signals() as is_stopped:
        logins = broker_logins(login, settings.broker) if login and not broker else []
        if broker:
            connection = Connection(BrokerAddress.parse(broker), settings.broker)
        else:
            connection = Connection(stack.enter_context(embedded_broker(1883, logins)))
        if logins:
            connection.client.username_pw_set(*logins[0])
        page = stack.enter_context(monitoring(own, connection, login)).page
        click.echo(f"The monitor is at {page}; devices connect with --broker {connection.address}")
        if logins:
            click.echo(
                f'They log in with username = "{logins[-1].username}" under [broker] in their '
                "settings, and its password in KINECOACH_BROKER_PASSWORD or password_file"
            )
        while not is_stopped():
            time.sleep(0.1)


@command.command()
@_DB
@options.settings
@options.output("The backup to write.")
def backup(db: str | None, settings_file: Path | None, output: Path) -> None:
    """Copy all that the monitor holds into one file; it may be running."""
    from kinecoach_monitor.store.backup import write_backup
    from kinecoach_monitor.store.database import opened

    db = db or load_settings(settings_file).monitor.db
    protect(output, is_backup, Path(db))
    with opened(db, must_exist=True) as database, replacing(output) as file:
        write_backup(database, file)
    click.echo(f"Saved {output}")


@command.command()
@click.argument("file", type=options.PATH)
@_DB
@options.settings
def restore(file: Path, db: str | None, settings_file: Path | None) -> None:
    """Add what a backup holds and the database lacks. Nothing is deleted, or brought back."""
    from kinecoach_monitor.store.database import opened
    from kinecoach_monitor.store.restoring import restore_backup

    db = db or load_settings(settings_file).monitor.db
    with opened(db) as database, reading(file), file.open("rb") as content:
        report = restore_backup(database, content)
    click.echo("\n".join(map(printable, report.lines())))
