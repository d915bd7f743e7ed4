"""`kinecoach run` loses no session to a kill, a closed terminal or a journal that fails."""

import json
import os
import pty
import signal
import subprocess

import pytest

from harness.processes import KINECOACH
from kinecoach.sources.simulated import SimulatedLearner
from tests.monitoring import device_on, monitor_on
from tests.support import events_in, impatient, saved


@pytest.fixture
def run(tmp_path):
    """The arguments of a `run` of 20 s that only fills the journal."""
    take = saved(SimulatedLearner().run(20).record(), tmp_path / "take.csv")
    options = "--json", "--mute", "--device", "gym", *impatient(tmp_path)
    return [*map(str, ("run", "running", "--source", take, *options))]


def delivered(mosquitto, folder):
    """The one session that the next start of the device sends, and its events."""
    broker = mosquitto.start()
    with monitor_on(broker, folder / "db") as pages:
        with device_on(broker, folder / "state"):
            pass
        (session,) = pages.sessions().values()
        assert session["complete"]
        return session, pages.events(session["session"])


def wait_for_cycles(lines, count):
    while count:
        count -= json.loads(next(lines))["type"] == "cycle"


def test_a_killed_session_is_listed_with_every_stored_cycle(mosquitto, run, tmp_path):
    with subprocess.Popen([*KINECOACH, *run], stdout=subprocess.PIPE) as device:
        wait_for_cycles(device.stdout, 5)
        device.kill()
    session, events = delivered(mosquitto, tmp_path)
    stored = sum(event["type"] == "cycle" for event in events)
    assert (session["interrupted"], stored >= 4) == (True, True)
    assert session["repetitions"] == events[-1]["rhythms"]["running"]["cycles"] == stored


def test_closing_the_terminal_ends_the_session_with_its_summary(mosquitto, run, tmp_path):
    ours, theirs = pty.openpty()
    with subprocess.Popen([*KINECOACH, *run], stdout=theirs, stderr=theirs) as device:
        os.close(theirs)
        with os.fdopen(ours, "rb") as terminal:
            wait_for_cycles(terminal, 2)
        device.send_signal(signal.SIGHUP)
    assert device.returncode >= 0
    session, events = delivered(mosquitto, tmp_path)
    assert (events[-1]["type"], session["interrupted"]) == ("summary", False)
    assert session["repetitions"] >= 2


@pytest.mark.parametrize("fault", ["cannot be opened", "cannot be written"])
def test_what_the_journal_cannot_take_still_goes_out_later(
    kinecoach, mosquitto, run, tmp_path, fault
):
    if fault == "cannot be opened":
        (tmp_path / "state/gym.journal").mkdir(parents=True)
    else:
        saved(SimulatedLearner().run(90).record(), tmp_path / "take.csv")
        impatient(tmp_path, "journal_megabytes = 0.1")
    result = kinecoach(*run, "--fast")
    assert fault in result.stderr
    assert "the next run sends them" in result.stderr
    if fault == "cannot be opened":
        (tmp_path / "state/gym.journal").rmdir()
    assert delivered(mosquitto, tmp_path)[1] == events_in(result.stdout)


def test_with_nowhere_to_write_it_says_what_is_lost_and_fails(
    kinecoach, run, tmp_path, monkeypatch
):
    (tmp_path / "state/gym.journal").mkdir(parents=True)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "take.csv"))
    result = kinecoach(*run, "--fast", status=1)
    assert f"{len(events_in(result.stdout))} messages are lost" in result.stderr
    assert "next run" not in result.stderr
