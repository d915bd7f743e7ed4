"""Opening the database, and bringing its tables up to date."""

import os
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError

from kinecoach.errors import InputError
from kinecoach.link.address import is_loopback
from kinecoach_monitor.store.schema import METADATA
from kinecoach_monitor.store.settling import settle_unbriefed

_WRITER = 0x6B696E65  # the number of the lock that PostgreSQL's writers take turns on


class Database:
    """A database is SQLite's or PostgreSQL's, behind the same transactions."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._writer = engine, threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Yield one consistent view."""
        with self._engine.connect() as connection:
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Yield a transaction. They take turns, so that none sees another half done."""
        with self._writer, self._engine.begin() as connection:
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:  # a restore can be another process
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITER})")
            yield connection

    def scrub(self) -> None:
        """Drop the old copies of deleted rows, which either database would keep for a while."""
        with self._writer, self._engine.connect() as connection:
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
            else:
                connection.execution_options(isolation_level="AUTOCOMMIT")
                connection.exec_driver_sql("ROLLBACK")  # the pool's ping has begun a transaction
                connection.exec_driver_sql(f"VACUUM {', '.join(METADATA.tables)}")


def insert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """Return an INSERT that can say what to do on a conflict."""
    return (sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert)(table)


@contextmanager
def opened(place: str, must_exist: bool = False) -> Iterator[Database]:
    """Open and migrate the database at `place`: a file for SQLite, or a postgresql:// address."""
    engine = _postgres(place) if "://" in place else _sqlite(Path(place), must_exist)
    shown = engine.url.database if engine.dialect.name == "sqlite" else engine.url.set(query={})
    try:
        database, settings = Database(engine), Config()
        folder = str(Path(__file__).with_name("migrations"))
        settings.set_main_option("script_location", folder.replace("%", "%%"))
        try:
            with database.writing() as connection:
                settings.attributes["connection"] = connection
                command.upgrade(settings, "head")
                settle_unbriefed(connection)
        except CommandError as error:
            raise InputError(f"{shown} is the database of a newer kinecoach") from error
        except DBAPIError as error:
            raise InputError(f"cannot use the database {shown}: {error.orig}") from error
        yield database
    finally:
        engine.dispose()


def _postgres(address: str) -> Engine:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise InputError("a database is a file's path, or postgresql://USER@HOST:PORT/NAME")
    driver = url.drivername if "+" in url.drivername else "postgresql+pg8000"
    url = url.set(drivername=driver, password=url.password or os.environ.get("PGPASSWORD"))
    is_own_driver = url.get_driver_name() == "pg8000"
    is_remote = not is_loopback(url.host or "localhost")
    secure = {"ssl_context": ssl.create_default_context()} if is_own_driver and is_remote else {}
    return create_engine(url, pool_pre_ping=True, hide_parameters=True, connect_args=secure)


def _sqlite(path: Path, must_exist: bool) -> Engine:
    if must_exist and not path.is_file():
        raise InputError(f"there is no database {path}")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
    except OSError as error:
        raise InputError(f"cannot use the database {path}: {error.strerror}") from error
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, hide_parameters=True, connect_args={"timeout": 30})

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        connection.isolation_level = None  # transactions are begun by Database
        for setting in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
            connection.execute(f"PRAGMA {setting}")

    return engine
