"""A monitor and devices inside the test's process, used through their pages and a real broker."""

import json
import re
import threading
from contextlib import contextmanager
from html import unescape
from http.client import HTTPConnection
from urllib.parse import urlencode

import msgspec

from harness.processes import eventually
from kinecoach.cli import wiring
from kinecoach.device.session import Outputs
from kinecoach.device.station import Station
from kinecoach.device.stopping import Flag
from kinecoach.events import Summary
from kinecoach.link.client import Connection
from kinecoach.link.messages import Opening, Start
from kinecoach.settings import DeviceSettings, MonitorSettings, Settings
from kinecoach.sources.replay import Replay
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach_monitor.service import monitoring
from kinecoach_monitor.store.database import opened
from kinecoach_monitor.store.intake import Envelope, Intake, Numbered

RUN = SimulatedLearner().run(3).record()


class Pages:
    """What a coach's browser asks of a monitor. Each request checks the status of its answer."""

    def __init__(self, address):
        self.address = address.rstrip("/")

    def get(self, path, **query):
        return self._ask("GET", f"{path}?{urlencode(query)}", None, {}, 200)

    def text(self, path, **query):
        return unescape(self.get(path, **query).decode())

    def post(self, path, status=200, file=None, **fields):
        parts = [
            f'name="{key}"\r\n\r\n{value}'.encode()
            for key, values in fields.items()
            for value in (values if isinstance(values, list) else [values])
        ]
        parts += [b'name="file"; filename="f"\r\n\r\n' + file] if file else []
        body = b"".join(b"--mark\r\nContent-Disposition: form-data; %s\r\n" % one for one in parts)
        kind = {"Content-Type": "multipart/form-data; boundary=mark"}
        return self._ask("POST", path, body + b"--mark--\r\n", kind, status)

    def about(self, name, action, status=200, **fields):
        """Send one of the forms on a learner's page, and return the text of the answer."""
        answer = self.post(f"/learner/{action}?{urlencode({'name': name})}", status, **fields)
        return unescape(answer.decode())

    def limit(self, name, degrees):
        return self.about(name, "prescribe", prescription=f"limits.knee_flexion.max = {degrees}")

    def delete(self, name):
        return self.about(name, "delete", confirmation=name)

    def backup(self):
        return self.post("/backup/download")

    def restore(self, backup):
        """The lines of its report."""
        answer = self.post("/backup/restore", file=backup).decode()
        return unescape(re.search(r'class="done">(.*?)</p>', answer)[1]).split("<br>")

    def learners(self):
        return re.findall(r'<td><a href="/learner\?[^"]*">(.*?)</a>', self.text("/learners"))

    def prescription(self, name):
        return re.search(r"'>(.*)</textarea>", self.text("/learner", name=name), re.S)[1]

    def sessions(self, **query):
        return {one["session"]: one for one in json.loads(self.get("/api/sessions", **query))}

    def events(self, session):
        return json.loads(self.get(f"/api/sessions/{session}/events"))

    def whole(self, session):
        """Wait until the session is complete, and return it."""
        eventually(lambda: self.sessions().get(session, {}).get("complete"))
        return self.sessions()[session]

    def _ask(self, method, path, body, headers, status):
        connection = HTTPConnection(self.address.removeprefix("http://"), timeout=30)
        connection.request(method, path, body, headers)
        with connection.getresponse() as response:
            content = response.read()
        connection.close()
        assert response.status == status, content
        return content


@contextmanager
def monitor_on(broker, database):
    with monitoring(MonitorSettings(db=str(database), port=0), Connection(broker)) as monitor:
        yield Pages(monitor.page)


class Device:
    """What `kinecoach serve` puts together, with a learner who runs for a moment each session."""

    def __init__(self, state, broker, name, take):
        own = DeviceSettings(id=name, state=str(state))
        self.uplink = wiring.uplink_for(Settings(device=own), broker and str(broker))
        self._events = []
        outputs = Outputs([self._events.append], uplink=self.uplink)
        self.station = Station(own, Replay(lambda: [take], fast=True), outputs, self.uplink)

    @property
    def offered(self):
        return self.station.choices[0]

    def practise(self, learner, lesson="running", **more):
        """Start a session as the screen does, and return its summary."""
        self._events.clear()
        self.station.obey(Start(lesson=lesson, learner=learner, **more))
        eventually(lambda: not self.station.is_busy)
        assert isinstance(self._events[-1], Summary)
        return self._events[-1]


@contextmanager
def device_on(broker, state, name="gym", take=RUN):
    """With no broker, the device is offline."""
    device, is_stopped = Device(state, broker, name, take), Flag()
    thread = threading.Thread(target=device.station.serve, args=(is_stopped,))
    thread.start()
    try:
        if broker:
            eventually(lambda: device.uplink.wait_for_roster(1))
        yield device
    finally:
        is_stopped.set()
        thread.join()
        device.uplink.close(10)


def knee_limit(summary):
    """The most knee flexion that a session allowed, or None."""
    limit = summary.limits.get("left_knee_flexion")
    return limit and limit.max


def files_with(text, *places):
    files = [one for place in places for one in place.parent.rglob("*") if one.is_file()]
    ours = [one for one in files if any(str(one).startswith(str(place)) for place in places)]
    return [one.name for one in ours if text.encode() in one.read_bytes()]


def alternating(right=65, rounds=2):
    """Knee lifts on alternate sides: the left knee bends to 90°, and the right to `right`."""
    other = {"left_hip_flexion": -85, "left_knee_flexion": -86}
    other |= {"right_hip_flexion": right - 5, "right_knee_flexion": right - 4}
    learner = SimulatedLearner().stand(1)
    for faults in ({}, other) * rounds:
        learner.exercise("knee_lift", faults=faults).stand(1)
    return learner.record()


def table_rows(page, kind):
    """The text in each cell of the first table of this class, without its headings."""
    table = re.search(rf'<table class="{kind}">(.*?)</table>', page, re.S)[1]
    return [
        [" ".join(re.sub("<.*?>", " ", cell).split()) for cell in re.split("<td.*?>", row)[1:]]
        for row in table.split("<tr")
        if "<td" in row
    ]


def figures(texts):
    return [int(one.replace("−", "-")) for one in re.findall(r"−?\d+", " ".join(texts))]


def store_session(database, events, learner="Anna", days_ago=0.0):
    """Put a session into a database, as if a device had sent it."""
    bodies = [msgspec.json.encode(one) for one in events]
    items = [Numbered(msgspec.json.decode(body, type=Envelope), body.decode()) for body in bodies]
    name = json.loads(bodies[0])["session"]
    opening = Opening(session=name, title="x", learner=learner, age=days_ago * 86_400)
    with opened(str(database)) as store, store.writing() as db:
        Intake(db, [("gym", item) for item in (opening, *items)])
