"""Fixtures for all tests."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from kinecoach.link.address import BrokerAddress

# Tests run two at a time; more threads than cores would only make them wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("KINECOACH_DATA", Path(__file__).parents[2] / "shared" / "data"))


def _absent(reason):
    """Skip on a developer's machine; in CI everything must be there."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    if not DATA.is_dir():
        _absent(f"the real recordings are not in {DATA}; set KINECOACH_DATA")
    return DATA


@pytest.fixture(scope="session")
def program():
    """program("mosquitto") is the path of an installed program."""

    def find(name):
        path = shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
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
    """A real broker on a free loopback port, from the shipped settings. Call `start()`."""

    class Broker:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = BrokerAddress(*probe.getsockname())
        process = None

        def start(self):
            settings = (Path(__file__).parents[1] / "deploy" / "mosquitto.conf").read_text()
            path = tmp_path / "mosquitto.conf"
            path.write_text(settings.replace("1883", str(self.address.port)))
            self.process = subprocess.Popen([executable, "-c", path], stderr=subprocess.DEVNULL)
            return self.address

    executable, broker = program("mosquitto"), Broker()
    yield broker
    if broker.process:
        broker.process.terminate()
        broker.process.wait()
