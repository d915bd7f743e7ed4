"""Kill the broker, the monitor and the device at random moments; nothing journalled may be lost."""

import json
import subprocess
import threading
import time
from collections import Counter
from random import Random

from harness.processes import KINECOACH, eventually
from kinecoach.formats.writing import write_recording
from kinecoach.sources.simulated import SimulatedLearner


class Device:
    """One `kinecoach run`, and each event that it printed with the time of that."""

    def __init__(self, *options):
        command = [*KINECOACH, "run", "running", "--json", "--mute", *map(str, options)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.printed, self.killed_at = [], None
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def end(self, kill):
        if kill and self.process.poll() is None:
            self.process.kill()
            self.killed_at = time.monotonic()
        self.process.wait()
        self._reader.join()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                if line.endswith(b"\n"):
                    self.printed.append((time.monotonic(), json.loads(line)))


def soak(broker, monitor, folder, rounds, seed=0):
    """The counts of what happened, and how long before a kill the oldest lost event was printed."""
    random, kills = Random(seed), Counter()
    write_recording(SimulatedLearner().run(240).record(), long := folder / "long.csv")
    write_recording(SimulatedLearner().run(3).record(), short := folder / "short.csv")
    link = "--broker", broker.start(), "--state", folder / "state", "--device", "soak"
    monitor.start()
    devices = [Device("--source", long, *link)]
    for number in range(rounds):
        time.sleep(random.uniform(0.2, 3.0))
        victim = ("device", "broker", "monitor")[number] if number < 3 else random.choice([*kills])
        kills[victim] += 1
        if victim == "device" or devices[-1].process.poll() is not None:
            devices[-1].end(kill=True)
            devices.append(Device("--source", long, *link, *["--fast"] * (random.random() < 0.7)))
        if victim != "device":
            server = broker if victim == "broker" else monitor
            server.kill()
            time.sleep(random.uniform(0, 1))
            server.start() if server is broker else server.start(waits=False)
    devices[-1].end(kill=True)
    eventually(monitor.sessions)
    devices.append(Device("--source", short, "--fast", *link))
    devices[-1].end(kill=False)

    sessions = {one["session"]: monitor.events(one["session"]) for one in monitor.sessions()}
    for events in sessions.values():
        assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
        assert [event["type"] for event in events].index("summary") == len(events) - 1
    worst = 0.0
    for device in devices:
        for at, event in device.printed:
            if event not in sessions.get(event["session"], [])[event["seq"] - 1 : event["seq"]]:
                assert device.killed_at, "a device that ended by itself lost an event"
                worst = max(worst, device.killed_at - at)
    cut = sum(events[-1]["interrupted"] for events in sessions.values())
    counts = {
        "sessions": len(sessions),
        "interrupted": cut,
        "events": sum(map(len, sessions.values())),
    }
    return dict(kills) | counts, worst
