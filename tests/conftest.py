"""Fixtures for all tests."""

import gzip
import os
import shutil
import subprocess
import sys
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings

from harness.processes import MonitorProcess, Mosquitto, free_port

# Tests run two at a time; more threads than cores would only make them wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("KINECOACH_DATA", Path(__file__).parents[2] / "shared" / "data"))


def pytest_addoption(parser):
    parser.addoption("--accept", action="store_true", help="store the replays' events anew")


def _absent(reason):
    """Skip on a developer's machine; in CI everything must be there."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """Commands must neither read the developer's settings nor write into their folders."""
    for variable in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("KINECOACH_SETTINGS", raising=False)


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    if not DATA.is_dir():
        _absent(f"the real recordings are not in {DATA}; set KINECOACH_DATA")
    return DATA


@pytest.fixture
def unpacked(tmp_path):
    """unpacked(path) is a recording as the commands take it: a copy, if it is gzipped."""

    def unpack(path):
        if path.suffix != ".gz":
            return path
        (copy := tmp_path / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
        return copy

    return unpack


@pytest.fixture(scope="session")
def program():
    """program("mosquitto") is the path of an installed program."""

    def find(name):
        places = (
            os.environ["PATH"],
            "/usr/sbin",
            *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
        )
        path = shutil.which(name, path=os.pathsep.join(places))
        return path or _absent(f"{name} is not installed")

    return find


@pytest.fixture(scope="session")
def kinecoach():
    """Run the command as a user does, and check its exit status."""

    def run(*arguments, status=0):
        command = [sys.executable, "-m", "kinecoach", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=600)
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def tracker_folder(kinecoach, data, tmp_path_factory):
    """The video tracker, made as a user makes it."""
    kinecoach("export", "tracker", "-o", folder := tmp_path_factory.mktemp("tracker"))
    return folder


@pytest.fixture
def page(program):
    """A page in a real Chromium. Any script error or refused resource fails the test."""
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    executable, errors = program("chromium"), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=executable, args=quiet).new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on(
            "console", lambda line: errors.extend([line.text] * ("Security Policy" in line.text))
        )
        yield page
    assert errors == []


@pytest.fixture
def mosquitto(program, tmp_path):
    """A real broker on a free loopback port. Call `start()`."""
    broker = Mosquitto(program("mosquitto"), tmp_path)
    yield broker
    broker.kill()


@pytest.fixture
def monitor(mosquitto, tmp_path):
    """`kinecoach monitor` on that broker. Call `start()`."""
    process = MonitorProcess(mosquitto.address, tmp_path / "monitor.sqlite")
    yield process
    process.kill()


@pytest.fixture(scope="session")
def postgres(program):
    """The address of a real PostgreSQL server of our own, without a database's name."""
    programs = Path(program("pg_ctl")).parent
    # It refuses to run as root.
    user = {"user": "postgres"} if os.geteuid() == 0 else {}
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL, cwd=folder, **user)
        run(
            [
                programs / "initdb",
                "-D",
                "data",
                "-U",
                "coach",
                "-A",
                "trust",
                "-E",
                "UTF8",
                "--no-sync",
            ]
        )
        options = f"-p {(port := free_port())} -h 127.0.0.1 -k {folder} -F"
        run([programs / "pg_ctl", "-D", "data", "-l", "log", "-o", options, "start"])
        yield f"postgresql://coach@127.0.0.1:{port}"
        run([programs / "pg_ctl", "-D", "data", "-m", "immediate", "stop"])


@pytest.fixture(params=["sqlite", "postgresql"])
def new_database(request, tmp_path):
    """new_database() is the place of another empty database; the test runs on each kind."""
    names = (f"db{number}" for number in count())

    def make():
        name = next(names)
        if request.param == "sqlite":
            return str(tmp_path / name)
        from pg8000.native import Connection

        server = request.getfixturevalue("postgres")
        connect = partial(Connection, "coach", "127.0.0.1", port=int(server.rpartition(":")[2]))
        # Databases are emptied and used again, as each has hundreds of files to make and remove.
        with connect("postgres") as db:
            if not db.run("SELECT 1 FROM pg_database WHERE datname = :name", name=name):
                db.run(f"CREATE DATABASE {name}")
        with connect(name) as db:
            db.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        return f"{server}/{name}"

    return make
