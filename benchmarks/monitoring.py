"""The link and the monitor under load, on loopback, with a real Mosquitto and Chromium."""

import argparse
import gc
import shutil
import signal
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
from msgspec.structs import replace
from playwright.sync_api import sync_playwright

from harness.processes import MonitorProcess, Mosquitto, eventually
from kinecoach.coaching.coach import Coach
from kinecoach.device.session import Outputs, Session
from kinecoach.events import Cycle
from kinecoach.lesson.file import load_lesson
from kinecoach.link.client import Connection
from kinecoach.link.journal import Journal
from kinecoach.link.messages import Opening
from kinecoach.link.uplink import Uplink
from kinecoach.sources.simulated import SimulatedLearner
from kinecoach_monitor.store.database import opened
from kinecoach_monitor.store.intake import Envelope, Intake, Numbered

STRIDE = 0.7  # seconds


@contextmanager
def servers():
    with TemporaryDirectory() as name:
        broker = Mosquitto(shutil.which("mosquitto") or "/usr/sbin/mosquitto", Path(name))
        monitor = MonitorProcess(broker.start(), Path(name, "monitor.sqlite"))
        try:
            yield broker, monitor, Path(name)
        finally:
            monitor.kill()
            broker.kill()


def a_session(seconds=10):
    return Coach(load_lesson("running"), "s").replay(SimulatedLearner().run(seconds).record())


def running_devices(broker, folder, count, seconds):
    """Real uplinks and journals, each sending a recorded cycle every stride.

    It pauses once they are connected, and then yields when each message was given to its uplink.
    """
    *events, summary = a_session()
    cycle, given = next(one for one in events if isinstance(one, Cycle)), {}
    uplinks = [
        Uplink(f"d{n}", Journal(folder / f"{n}.journal"), Connection(broker.address))
        for n in range(count)
    ]
    for number, uplink in enumerate(uplinks):
        uplink.start([])
        uplink.open(
            Opening(session=f"s{number}", title="running"), replace(summary, session=f"s{number}")
        )
    yield
    start, strides = time.monotonic(), round(seconds / STRIDE)
    for seq in range(1, strides + 1):
        for number, uplink in enumerate(uplinks):
            time.sleep(max(start + STRIDE * (seq - 1 + number / count) - time.monotonic(), 0))
            given[f"s{number}/{seq}"] = time.time()
            uplink.send(replace(cycle, session=f"s{number}", seq=seq))
    for number, uplink in enumerate(uplinks):
        uplink.send(replace(summary, session=f"s{number}", seq=strides + 1))
    yield given
    assert not sum(uplink.close(30) for uplink in uplinks)


def fleet():
    with servers() as (broker, monitor, folder):
        monitor.start()
        devices = running_devices(broker, folder, 100, 60)
        next(devices)
        given, ended = next(devices), time.monotonic()
        while sum(one["complete"] for one in monitor.sessions()) < 100:
            time.sleep(0.02)
        lag = time.monotonic() - ended
        stat = Path(f"/proc/{monitor.process.pid}/stat").read_text().split()
        next(devices, None)
    ticks = int(stat[13]) + int(stat[14])
    print(
        f"100 devices for a minute: all {len(given)} cycles and 100 summaries were stored "
        f"{lag:.2f} s after the last; the monitor used {ticks / 100:.0f} s of CPU"
    )


def latency():
    note = """new MutationObserver((all) => all.forEach((change) => change.addedNodes.forEach(
      (line) => { (window.seen ??= {})[line.dataset.key] = Date.now() / 1000; }
    ))).observe(document.getElementById("lines"), { childList: true })"""
    with servers() as (broker, monitor, folder), sync_playwright() as playwright:
        monitor.start()
        devices = running_devices(broker, folder, 10, 60)
        next(devices)
        quiet = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=quiet
        ).new_page()
        page.goto(f"{monitor.page}/devices/d0")
        page.evaluate(note)
        page.wait_for_timeout(1000)
        given = next(devices)
        seen = page.evaluate("window.seen")
        next(devices, None)
    delays = [1000 * (seen[key] - at) for key, at in given.items() if key.startswith("s0/")]
    print(
        "From a device's event to the page, ten devices: median {:.0f} ms, 95% {:.0f} ms".format(
            *np.percentile(delays, [50, 95])
        )
    )


def fill(path, sessions, events, learners=100):
    """Copies of one session's events, spread over a year."""
    with opened(str(path)) as database:
        for first in range(0, sessions, 200):
            items = []
            for number in range(first, min(first + 200, sessions)):
                name, age = f"s{number}", 365 * 86_400 * number / sessions
                learner = f"learner {number % learners}"
                items.append(
                    (
                        f"d{number % 10}",
                        Opening(session=name, title="running", learner=learner, age=age),
                    )
                )
                for event in events:
                    body = msgspec.json.encode(replace(event, session=name))
                    items.append(
                        (
                            f"d{number % 10}",
                            Numbered(msgspec.json.decode(body, type=Envelope), body.decode()),
                        )
                    )
            with database.writing() as db:
                Intake(db, items)


def pages():
    paths = (
        "/",
        "/devices/d1",
        "/sessions",
        "/sessions?lesson=running&skip=9000",
        "/sessions?learner=learner+7",
    )
    paths += (
        "/sessions/s77",
        "/learners",
        "/learner?name=learner+7",
        "/lessons",
        "/api/sessions/s77/events",
    )
    paths += "/api/sessions", "/sessions/s77/chart.svg", "/sessions/s77/chart.svg?rhythm=running"
    paths += ("/learner/chart.svg?name=learner+7&movement=running",)
    with servers() as (_, monitor, _):
        fill(monitor.db, 10_000, a_session(20))
        monitor.start()
        print("With 10,000 sessions stored, ms (median, slowest of 10):")
        for path in paths:
            taken = []
            for _ in range(10):
                start = time.perf_counter()
                assert monitor.request(path)[0] == 200
                taken.append(1000 * (time.perf_counter() - start))
            print(f"  {np.median(taken):4.0f} {max(taken):4.0f}  {path}")


def frame_loop():
    """Frames come at ten times a camera's rate."""
    run, lesson = SimulatedLearner().run(120).record(), load_lesson("running")
    sys.setswitchinterval(0.0005)  # as the commands do

    def timed(taken):
        for frame in run:
            start = time.perf_counter()
            yield frame
            taken.append(time.perf_counter() - start)
            time.sleep(1 / 300)

    results = {}
    for state in ("no link", "broker up", "broker stalled", "broker down"):
        with servers() as (broker, monitor, folder):
            monitor.start()
            uplink = None
            if state != "no link":
                uplink = Uplink("d", Journal(folder / "journal"), Connection(broker.address))
                uplink.start([])
                time.sleep(1)
            if state in ("broker stalled", "broker down"):
                broker.process.send_signal(signal.SIGSTOP if "stalled" in state else signal.SIGKILL)
            gc.collect()
            Session(Outputs(uplink=uplink)).coach(Coach(lesson, "s"), timed(taken := []))
            if uplink:
                uplink.close(0)
        results[state] = np.percentile(taken, [50, 99])
    print("The frame loop's time against that with the broker up (median, 99%):")
    for state, times in results.items():
        print(f"  {state}: {(times / results['broker up']).round(2)}")


def reconnection():
    with servers() as (broker, _, _):
        (link := Connection(broker.address, is_quiet=True)).start(bool, print)
        waits = []
        for away in (0.5, 1.7, 3.2, 7.4, 20.1):
            eventually(link.client.is_connected)
            broker.kill()
            time.sleep(away)
            broker.start()
            start = time.monotonic()
            eventually(link.client.is_connected)
            waits.append(time.monotonic() - start)
        link.close()
    print(f"Connected again at most {max(waits):.1f} s after the broker was back")


if __name__ == "__main__":
    known = {f.__name__: f for f in (fleet, latency, pages, frame_loop, reconnection)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(known), default=list(known))
    for section in parser.parse_args().only:
        known[section]()
