"""`kinecoach label` in a real browser."""

import re
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from kinecoach.sources.simulated import SimulatedLearner
from kinecoach_train.datasets.label_table import read_label_table
from tests.support import saved

NAME = "<b>squat</b>"


@pytest.fixture
def address(tmp_path):
    for name in ("anna", "ben"):
        learner = SimulatedLearner(seed=len(name))
        for _ in range(3):
            learner.stand(1).exercise("squat")
        saved(learner.stand(1).record(), tmp_path / f"{name}_1.csv")
    command = [sys.executable, "-m", "kinecoach", "label", tmp_path, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield re.search(r"http://\S+", server.stdout.readline())[0]
        server.send_signal(signal.SIGINT)
    assert server.returncode == 0


def test_marking_from_the_keyboard(address, page, tmp_path):
    page.goto(address)

    def press(*keys, then):
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator("#status")).to_have_text(then, timeout=20_000)

    press(then="3 proposals")
    page.fill("#new-pose", NAME)
    press(
        "Enter",
        "Shift+ArrowRight",
        "Shift+ArrowRight",
        "ArrowRight",
        "1",
        then="Saved 1 in labels.csv",
    )
    expect(page.locator("#marks")).to_contain_text(f"2.03 s {NAME}")
    press("p", then="2 proposals")
    press("ArrowDown", "Enter", "Enter", then="Saved 3 in labels.csv")
    press("Delete", then="Saved 2 in labels.csv")
    press("u", then="Saved 3 in labels.csv")
    press("]", then="3 proposals")
    press("a", then="Saved 3 in labels.csv")
    page.reload()
    press(then="0 proposals")

    table = read_label_table(tmp_path / "labels.csv")
    assert [(name, entry.person) for name, entry in table.items()] == [
        ("anna_1.csv", "anna"),
        ("ben_1.csv", "ben"),
    ]
    for entry in table.values():
        assert [mark.time for mark in entry.marks] == pytest.approx([2.1, 5.3, 8.5], abs=0.2)
        assert {(mark.pose, mark.kind) for mark in entry.marks} == {(NAME, "climax")}


def test_other_sites_and_bad_marks_are_refused(address, tmp_path):
    def status(method, path, body=None, **headers):
        connection = HTTPConnection(urlsplit(address).netloc)
        connection.request(method, path, body, headers)
        return connection.getresponse().status

    assert status("GET", "/api/overview") == 200
    assert status("GET", "/api/overview", Host="other.example") == 400
    assert status("POST", "/api/recordings/0/marks", b'{"person": "a", "marks": []}') == 405
    assert status("PUT", "/api/recordings/0/marks", b'{"person": "", "marks": []}') == 400
    assert status("GET", "/api/recordings/7") == 404
    assert not (tmp_path / "labels.csv").exists()
