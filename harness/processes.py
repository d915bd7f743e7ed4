"""Real brokers and monitors on loopback, for benchmarks and tests."""

import json
import socket
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection

from kinecoach.link.address import BrokerAddress

KINECOACH = [sys.executable, "-m", "kinecoach"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(check, seconds=30):
    """The first true result of `check`."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(ConnectionError):
            if result := check():
                return result
        time.sleep(0.05)
    raise TimeoutError(f"still not true after {seconds} s")


class _Server:
    process = None

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def _launch(self, command, port, waits, **streams):
        self.process = subprocess.Popen([*map(str, command)], **streams)
        if waits:
            eventually(lambda: socket.create_connection(("127.0.0.1", port)).close() or True)


class Mosquitto(_Server):
    """With its default queue of 1,000 messages, and no persistence."""

    def __init__(self, executable, folder):
        self.address = BrokerAddress("127.0.0.1", free_port())
        self._executable, self._settings = executable, folder / "mosquitto.conf"

    def start(self, settings="allow_anonymous true"):
        # As root it would otherwise change to a user who cannot read the test's files.
        self._settings.write_text(
            f"user root\nlistener {self.address.port} 127.0.0.1\n{settings}\n"
        )
        command = self._executable, "-c", self._settings
        self._launch(command, self.address.port, True, stderr=subprocess.DEVNULL)
        return self.address


class MonitorProcess(_Server):
    def __init__(self, broker, db):
        self.port, self._broker, self.db = free_port(), broker, db
        self.page = f"http://127.0.0.1:{self.port}"

    def start(self, waits=True):
        options = "--broker", self._broker, "--db", self.db, "--port", self.port
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._launch([*KINECOACH, "monitor", *options], self.port, waits, **quiet)
        return self

    def request(self, path, method="GET", body=None, **headers):
        """The status and the content."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        form = {"Content-Type": "application/x-www-form-urlencoded"} if body else {}
        connection.request(method, path, body, form | headers)
        with connection.getresponse() as response:
            result = response.status, response.read()
        connection.close()
        return result

    def sessions(self):
        return json.loads(self.request("/api/sessions")[1])

    def events(self, session):
        status, content = self.request(f"/api/sessions/{session}/events")
        return json.loads(content) if status == 200 else []
